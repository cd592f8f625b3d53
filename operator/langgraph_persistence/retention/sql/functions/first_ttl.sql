CREATE OR REPLACE FUNCTION {{first_ttl}}(under_set bigint, otherwise interval, id text, first_metadata jsonb)
RETURNS TABLE (rule text, ttl interval) LANGUAGE sql STABLE AS $$
SELECT matched.rule, matched.ttl FROM (
    SELECT CASE WHEN under_set IS NOT NULL THEN (SELECT hashes FROM {{metadata_hashes}}(first_metadata) AS h) END
    OFFSET 0
) AS at_start (hashes), LATERAL {{match_rule}}(under_set, otherwise, id, at_start.hashes, false) AS matched
$$;
COMMENT ON FUNCTION {{first_ttl}} IS 'The TTL that a thread gets at its first checkpoint, and the rule that gives it.';
