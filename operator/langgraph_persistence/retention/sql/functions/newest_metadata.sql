CREATE OR REPLACE FUNCTION {{newest_metadata}}(thread text, lost jsonb)
RETURNS TABLE (key text, checkpoint_id text, hash uuid) LANGUAGE sql STABLE AS $$
SELECT key, newest[1] AS checkpoint_id, newest[2]::uuid AS hash FROM (
    SELECT key, max(carried) AS newest FROM (
        SELECT pair.key, ARRAY[run.checkpoint_id, hash::text] AS carried FROM (
            -- The checkpoints of one run all carry the same.
            SELECT c.metadata - {{langgraph_keys}} AS pairs, max(c.checkpoint_id) AS checkpoint_id
            FROM {{schema}}.checkpoints c
            WHERE c.thread_id = thread AND jsonb_typeof(c.metadata) = 'object' GROUP BY 1
        ) AS run, jsonb_each_text(run.pairs) AS pair, LATERAL {{metadata_hash}}(pair.key, pair.value) AS hashed
        WHERE pair.value IS NOT NULL
        UNION ALL
        SELECT key, ARRAY[value ->> 0, value ->> 1] FROM jsonb_each(lost)
    ) AS every_value GROUP BY key
) AS by_key
$$;
COMMENT ON FUNCTION {{newest_metadata}} IS
    'For each key, the newest value that a thread''s checkpoints carry, or that the ledger remembers in `lost`.';
