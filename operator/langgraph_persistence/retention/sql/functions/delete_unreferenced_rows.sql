CREATE OR REPLACE FUNCTION {{delete_unreferenced_rows}}(ids text[]) RETURNS void
LANGUAGE plpgsql {{by_primary_key}} AS $$
DECLARE
    t {{ledger}};
    -- Only rows with a checkpoint id before this one go. Null when the thread has long been quiet:
    -- until then, a newer row may be waiting for its checkpoint.
    before_id text;
BEGIN
    FOR t IN SELECT * FROM {{ledger}} WHERE thread_id = ANY (ids) LOOP
        before_id := (SELECT checkpoint_id FROM {{first_checkpoint}}(t.thread_id) WHERE t.has_leftovers);

        -- Subgraph calls whose caller was never saved. In a thread that is not pruned, such a call can
        -- be history, from a run with durability="exit".
        DELETE FROM {{schema}}.checkpoints WHERE ctid = ANY (ARRAY(
            SELECT unnest(locations) FROM (
                SELECT array_agg(ctid) AS locations,
                    (array_agg(metadata -> 'parents' ->> '' ORDER BY checkpoint_id DESC))[1] AS caller_id
                FROM {{schema}}.checkpoints
                WHERE thread_id = t.thread_id AND strpos(checkpoint_ns, ':') > 0 GROUP BY checkpoint_ns
            ) AS call
            WHERE caller_id IS NOT NULL AND coalesce(caller_id < before_id, t.state = 'pruned')
                AND NOT EXISTS (SELECT FROM {{find_checkpoint}}(t.thread_id, '', caller_id))
        ));
        -- A blob is committed together with the checkpoint that names it.
        DELETE FROM {{schema}}.checkpoint_blobs WHERE ctid = ANY (ARRAY(
            SELECT max(location) FROM (
                SELECT checkpoint_ns, channel, version, ctid FROM {{schema}}.checkpoint_blobs
                WHERE thread_id = t.thread_id
                UNION ALL
                SELECT checkpoint_ns, key, value, NULL
                FROM {{schema}}.checkpoints, jsonb_each_text(checkpoint -> 'channel_versions')
                WHERE thread_id = t.thread_id
            ) AS named (checkpoint_ns, channel, version, location)
            GROUP BY checkpoint_ns, channel, version HAVING every(location IS NOT NULL)
        ));
        DELETE FROM {{schema}}.checkpoint_writes w
        WHERE thread_id = t.thread_id AND (checkpoint_id < before_id) IS NOT FALSE
            AND NOT EXISTS (SELECT FROM {{find_checkpoint}}(w.thread_id, w.checkpoint_ns, w.checkpoint_id));
    END LOOP;

    -- The next sweep works out when to look again.
    UPDATE {{ledger}} SET
        removed_at = CASE WHEN has_leftovers THEN removed_at END,
        removed_ids = CASE WHEN has_leftovers THEN removed_ids END,
        has_leftovers = false, checkpoint_count = NULL, check_at = least(clock_timestamp(), trim_at)
    WHERE thread_id = ANY (ids);
END
$$;
COMMENT ON FUNCTION {{delete_unreferenced_rows}} IS
    'Deletes what refused runs left in the threads `ids`, and drops their tombstones if those have ended.';
