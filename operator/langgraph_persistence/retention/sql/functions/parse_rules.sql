CREATE OR REPLACE FUNCTION {{parse_rules}}(document jsonb) RETURNS TABLE (
    "position" integer, name text, ttl interval, id_prefix text, interrupted boolean, key_count integer, hashes uuid[]
) LANGUAGE sql STABLE AS $$
SELECT
    place::integer AS position, rule ->> 'name' AS name,
    make_interval(secs => (rule ->> 'ttlMinutes')::float8 * 60) AS ttl,
    coalesce(rule -> 'match' ->> 'idPrefix', '') AS id_prefix, rule -> 'match' ? 'interrupted' AS interrupted,
    accepted.key_count::integer AS key_count, coalesce(accepted.hashes, '{}') AS hashes
FROM jsonb_array_elements(document) WITH ORDINALITY AS listed (rule, place), LATERAL (
    SELECT count(DISTINCT pair.key) AS key_count, array_agg(hash) AS hashes
    FROM jsonb_each(rule -> 'match' -> 'metadata') AS pair, jsonb_array_elements_text(pair.value) AS one (text),
        LATERAL {{metadata_hash}}(pair.key, one.text) AS hashed
) AS accepted
$$;
COMMENT ON FUNCTION {{parse_rules}} IS 'The rows of the table of rules, from retention.threads.rules.';
