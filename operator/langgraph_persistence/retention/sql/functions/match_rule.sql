CREATE OR REPLACE FUNCTION {{match_rule}}(
    of_set bigint, default_ttl interval, thread text, carried uuid[], as_it_is_now boolean
) RETURNS TABLE (rule text, ttl interval) LANGUAGE sql STABLE AS $$
SELECT matched.name AS rule, CASE WHEN matched.name IS NULL THEN default_ttl ELSE matched.ttl END AS ttl
FROM (SELECT) AS one LEFT JOIN LATERAL (
    SELECT r.name, r.ttl FROM {{rules}} r
    WHERE of_set IS NOT NULL AND r.rule_set = of_set AND CASE
        WHEN (r.key_count = 0 OR r.hashes && carried) IS NOT TRUE OR NOT starts_with(thread, r.id_prefix) THEN false
        -- A thread has one value for each key, so each key is counted once at most.
        WHEN r.key_count > 1
            AND r.key_count > (SELECT count(*) FROM unnest(carried) AS hash WHERE hash = ANY (r.hashes)) THEN false
        ELSE NOT r.interrupted OR as_it_is_now AND (SELECT waits FROM {{waits_at_interrupt}}(thread) AS latest)
    END
    ORDER BY r.position LIMIT 1
) AS matched ON true
$$;
COMMENT ON FUNCTION {{match_rule}} IS
    'The first rule that a thread with the metadata `carried` matches, and its TTL; or else the default. '
    'Without `as_it_is_now` it is for the first checkpoint, at which no thread waits.';
