CREATE OR REPLACE FUNCTION {{ttl_by_rules}}(
    id text, first_hashes uuid[], newest_hashes uuid[], under_set bigint, otherwise interval, from_its_start boolean
) RETURNS TABLE (ttl interval) LANGUAGE sql STABLE AS $$
SELECT CASE WHEN from_its_start AND at_last.ttl IS NOT NULL THEN (
    SELECT CASE WHEN at_first.ttl IS NOT NULL THEN greatest(at_first.ttl, at_last.ttl) END
    FROM {{match_rule}}(under_set, otherwise, id, first_hashes, false) AS at_first
) ELSE at_last.ttl END AS ttl
FROM {{match_rule}}(under_set, otherwise, id, newest_hashes, true) AS at_last
$$;
COMMENT ON FUNCTION {{ttl_by_rules}} IS
    'The TTL that a set of rules gives a thread now. With `from_its_start`, as if it had begun under them: '
    'a downgrade then never shortens it.';
