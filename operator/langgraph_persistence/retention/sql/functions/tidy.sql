-- Ends the guard period of the threads `ids`, and deletes what refused runs left in them.
CREATE OR REPLACE FUNCTION {{tidy}}(ids text[]) RETURNS void
{{functions/planned_once}}
{{functions/by_primary_key}} AS $$
BEGIN
    -- Subgraph calls whose root checkpoint was never saved. In a thread that is not pruned, such a
    -- call can be history, from a run with durability="exit".
    DELETE FROM {{schema}}.checkpoints WHERE ctid = ANY (ARRAY(
        SELECT unnest(call.rows)
        FROM (
            SELECT thread_id FROM {{ledger}} WHERE thread_id = ANY (ids) AND state = 'pruned'
        ) AS pruned (id), LATERAL (
            SELECT
                array_agg(ctid) AS rows,
                (array_agg(metadata -> 'parents' ->> '' ORDER BY checkpoint_id DESC))[1] AS root
            FROM {{schema}}.checkpoints
            WHERE thread_id = id AND strpos(checkpoint_ns, ':') > 0
            GROUP BY checkpoint_ns
        ) AS call
        WHERE root IS NOT NULL AND NOT {{prune/root_saved}}
    ));

    -- Blobs and writes that have waited all that time for a checkpoint.
    WITH history AS (
        SELECT thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
        FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids)
    ), blobs AS (
        DELETE FROM {{schema}}.checkpoint_blobs WHERE ctid = ANY (ARRAY(
            SELECT max(row) FROM (
                SELECT thread_id, checkpoint_ns, channel, version, ctid
                FROM {{schema}}.checkpoint_blobs WHERE thread_id = ANY (ids)
                UNION ALL
                SELECT thread_id, checkpoint_ns, key, value, NULL
                FROM history, jsonb_each_text(versions)
            ) AS named (thread_id, checkpoint_ns, channel, version, row)
            GROUP BY thread_id, checkpoint_ns, channel, version HAVING every(row IS NOT NULL)
        ))
    ), writes AS (
        DELETE FROM {{schema}}.checkpoint_writes WHERE ctid = ANY (ARRAY(
            {{prune/writes_by_checkpoint}} HAVING every(row IS NOT NULL)
        ))
    )
    -- The next sweep works out when to look again.
    UPDATE {{ledger}} SET swept_at = NULL, check_at = clock_timestamp() WHERE thread_id = ANY (ids);
END
$$;
REVOKE ALL ON FUNCTION {{tidy}} FROM PUBLIC;
