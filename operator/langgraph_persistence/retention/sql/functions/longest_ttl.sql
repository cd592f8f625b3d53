CREATE OR REPLACE FUNCTION {{longest_ttl}}(t {{ledger}}, under_set bigint, otherwise interval)
RETURNS TABLE (ttl interval) LANGUAGE sql STABLE AS $$
SELECT CASE WHEN at_first.ttl IS NULL OR at_last.ttl IS NULL THEN NULL
    ELSE greatest(at_first.ttl, at_last.ttl) END AS ttl
FROM {{match_rule}}(under_set, otherwise, t.thread_id, t.first_metadata, false) AS at_first,
    {{match_rule}}(under_set, otherwise, t.thread_id, t.metadata, true) AS at_last
$$;
COMMENT ON FUNCTION {{longest_ttl}} IS
    'The TTL that the thread `t` would have if it had begun under these rules: a downgrade never shortens it.';
