CREATE OR REPLACE FUNCTION {{find_blob}}(thread text, ns text, saved jsonb, name text)
RETURNS TABLE (type text) LANGUAGE sql STABLE AS $$
-- By the primary key, in the way of find_checkpoint().
SELECT b.type FROM {{schema}}.checkpoint_blobs b
WHERE b.thread_id = thread AND b.checkpoint_ns = ns AND b.channel = name
    AND b.version BETWEEN saved -> 'channel_versions' ->> name AND saved -> 'channel_versions' ->> name
ORDER BY b.version LIMIT 1
$$;
COMMENT ON FUNCTION {{find_blob}} IS 'The blob that the checkpoint `saved` names for one channel.';
