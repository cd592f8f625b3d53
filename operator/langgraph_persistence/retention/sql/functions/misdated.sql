CREATE OR REPLACE FUNCTION {{misdated}}(t {{ledger}}) RETURNS TABLE (is_first boolean, ts timestamptz)
LANGUAGE sql STABLE AS $$
SELECT is_first, own.ts FROM (
    -- Not by the primary key, whose pages a deletion has no other need to read.
    SELECT checkpoint_ns = '' AND parent_checkpoint_id IS NULL, checkpoint_id, checkpoint
    FROM {{schema}}.checkpoints WHERE thread_id = t.thread_id
        AND (checkpoint_ns = '' AND parent_checkpoint_id IS NULL OR checkpoint_id = t.last_checkpoint_id) IS TRUE
) AS ends (is_first, id, saved), LATERAL (
    SELECT own.ts FROM {{checkpoint_time}}(saved) AS own, {{id_time}}(id) AS by_id
    WHERE own.ts > by_id.ts AND (
        SELECT before FROM {{plainly_before}}(saved, CASE WHEN is_first THEN t.first_ts ELSE t.written_at END)
    ) IS NOT TRUE
    OFFSET 0
) AS own
$$;
COMMENT ON FUNCTION {{misdated}} IS
    'For a thread that was dated by its ids: its first and its last checkpoint, if their ts is later.';
