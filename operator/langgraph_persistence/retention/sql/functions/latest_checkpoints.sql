CREATE OR REPLACE FUNCTION {{latest_checkpoints}}(ids text[]) RETURNS TABLE (
    location tid, thread_id text, checkpoint_ns text, checkpoint_id text, parent_id text,
    versions jsonb, format integer, sends_parent_id text, delta_channels text[], finished_call boolean
) LANGUAGE sql STABLE AS $$
SELECT
    c.ctid, c.thread_id, c.checkpoint_ns, c.checkpoint_id, c.parent_checkpoint_id,
    c.checkpoint -> 'channel_versions', (c.checkpoint ->> 'v')::integer, c.sends_parent_id,
    -- The names of the namespace's DeltaChannels, or null if there is no sign of any.
    ((
        SELECT jsonb_object_agg(namespace, names::text) FROM (
            SELECT (c.thread_id, c.checkpoint_ns)::text, array_remove(array_agg(DISTINCT name), NULL)
            FROM {{schema}}.checkpoints c, LATERAL (
                SELECT jsonb_object_keys(c.metadata -> 'counters_since_delta_snapshot')
                UNION ALL
                -- A snapshot is a blob that stands behind the value `true`.
                SELECT name FROM jsonb_each(c.checkpoint -> 'channel_values') AS inline (name, value)
                WHERE value = 'true'
                    AND EXISTS (SELECT FROM {{find_blob}}(c.thread_id, c.checkpoint_ns, c.checkpoint, name))
                UNION ALL
                -- LangGraph.js says that there are some, but not which.
                SELECT NULL WHERE c.metadata ? 'delta_writes_versioned'
            ) AS sign (name)
            WHERE c.thread_id = ANY (ids) AND (
                c.metadata ?| '{counters_since_delta_snapshot, delta_writes_versioned}'
                OR c.checkpoint @? 'strict $.channel_values.* ? (@ == true)'
            )
            GROUP BY 1
        ) AS found (namespace, names)
    ) ->> (c.thread_id, c.checkpoint_ns)::text)::text[],
    -- A subgraph call goes whole with the root checkpoint that it began from, once that is saved.
    strpos(c.checkpoint_ns, ':') > 0 AND EXISTS (SELECT FROM {{find_checkpoint}}(id, '', caller_id))
        AND array_position(c.root_ids, caller_id) IS NULL
FROM unnest(ids) AS id, LATERAL (
    SELECT *, metadata -> 'parents' ->> '' AS caller_id,
        max(ARRAY[checkpoint_id, sends_parent_id]) FILTER (WHERE checkpoint_ns = '') OVER () AS root_ids
    FROM (
        SELECT DISTINCT ON (checkpoint_ns)
            ctid, thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, checkpoint, metadata
        FROM {{schema}}.checkpoints WHERE thread_id = id
        ORDER BY checkpoint_ns DESC, checkpoint_id DESC
    ) AS c, LATERAL (
        -- Before format 4, a checkpoint's pending sends are writes of its parent.
        SELECT CASE WHEN (c.checkpoint ->> 'v')::integer < 4 THEN (
            SELECT w.checkpoint_id FROM {{schema}}.checkpoint_writes w
            WHERE w.thread_id = c.thread_id AND w.checkpoint_ns = c.checkpoint_ns
                AND w.checkpoint_id = c.parent_checkpoint_id AND w.channel = '__pregel_tasks'
            ORDER BY w.task_id LIMIT 1
        ) END
    ) AS sends (sends_parent_id)
) AS c
$$;
COMMENT ON FUNCTION {{latest_checkpoints}} IS
    'The latest checkpoint in each namespace of the threads `ids`, and what it may need from earlier ones.';
