CREATE OR REPLACE FUNCTION {{first_checkpoint}}(thread text)
RETURNS TABLE (checkpoint_id text, checkpoint jsonb, metadata jsonb) LANGUAGE sql STABLE AS $$
SELECT c.checkpoint_id, c.checkpoint, c.metadata FROM {{schema}}.checkpoints c
WHERE c.thread_id = thread AND c.checkpoint_ns = '' AND c.checkpoint_id NOT LIKE {{placeholder_ids}}
ORDER BY c.checkpoint_id LIMIT 1
$$;
COMMENT ON FUNCTION {{first_checkpoint}} IS 'A thread''s oldest root checkpoint, apart from a placeholder.';
