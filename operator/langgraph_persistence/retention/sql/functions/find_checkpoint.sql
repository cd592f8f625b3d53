CREATE OR REPLACE FUNCTION {{find_checkpoint}}(thread text, ns text, id text)
RETURNS TABLE (location tid, parent_id text, checkpoint jsonb, metadata jsonb) LANGUAGE sql STABLE AS $$
-- The planner may take a huge thread for a small one, and then read all of it through the index on
-- thread_id to find one row. So sorting is switched off, and each such lookup asks for an order that
-- only the primary key has. It says BETWEEN where = would make that order moot.
SELECT c.ctid AS location, c.parent_checkpoint_id AS parent_id, c.checkpoint, c.metadata
FROM {{schema}}.checkpoints c
WHERE c.thread_id = thread AND c.checkpoint_ns = ns AND c.checkpoint_id BETWEEN id AND id
ORDER BY c.checkpoint_id LIMIT 1
$$;
COMMENT ON FUNCTION {{find_checkpoint}} IS 'One checkpoint, by its primary key.';
