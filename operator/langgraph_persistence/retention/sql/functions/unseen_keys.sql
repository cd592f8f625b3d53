CREATE OR REPLACE FUNCTION {{unseen_keys}}(ids text[], lost jsonb[], wanted text[]) RETURNS TABLE (key text)
LANGUAGE sql STABLE AS $$
SELECT key FROM unnest(wanted) AS key
WHERE cardinality(ids) > 0 AND NOT EXISTS (SELECT FROM unnest(lost) AS pairs WHERE pairs ? key) AND NOT EXISTS (
    SELECT FROM unnest(ids) AS id, LATERAL (
        SELECT FROM {{schema}}.checkpoints c WHERE c.thread_id = id AND c.metadata ? key LIMIT 1
    ) AS carrier
)
$$;
COMMENT ON FUNCTION {{unseen_keys}} IS
    'The metadata keys among `wanted` that the threads `ids` neither carry nor have in `lost`.';
