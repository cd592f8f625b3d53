-- Goes from each head to its ancestors, for as long as the latest state reads from them. A
-- DeltaChannel's value is its last stored one and the writes since. `sought` are the channels whose
-- stored value is still to come. `unsure` means that there may be more of them than we know.
SELECT
    namespace, thread_id, checkpoint_ns, resumed_from, channels, 0 AS depth,
    NULL::tid AS row, NULL::text AS checkpoint_id, NULL::jsonb AS versions, NULL::jsonb AS counts,
    false AS needed, checkpoint_id AS parent,
    nullif(channels, '{}') AS sought, channels IS NOT NULL AS unsure
FROM heads head, LATERAL ({{prune/delta_channels}}) AS delta (channels)
WHERE NOT finished
UNION ALL
SELECT
    w.namespace, w.thread_id, w.checkpoint_ns, w.resumed_from, w.channels, w.depth + 1,
    c.ctid, w.parent, c.checkpoint -> 'channel_versions',
    coalesce(c.metadata -> 'counters_since_delta_snapshot', '{}'),
    w.parent = ANY (w.resumed_from) OR c.ctid IS NOT NULL AND (w.unsure OR step.holds_a_part),
    c.parent_checkpoint_id,
    step.sought,
    -- A checkpoint that a run saved counts all of its DeltaChannels. One from update_state may not.
    w.unsure AND (
        c.metadata ->> 'source' = 'loop' OR c.metadata ? 'counters_since_delta_snapshot'
    ) IS NOT TRUE
FROM walk w
LEFT JOIN LATERAL (
    SELECT ctid, * FROM {{schema}}.checkpoints
    WHERE thread_id = w.thread_id AND checkpoint_ns = w.checkpoint_ns
        AND checkpoint_id BETWEEN w.parent AND w.parent
    ORDER BY checkpoint_id LIMIT 1
) AS c ON true
CROSS JOIN LATERAL (
    SELECT array_agg(name) FILTER (WHERE NOT stored) AS sought, bool_or(stored OR (
        SELECT true FROM {{schema}}.checkpoint_writes
        WHERE thread_id = c.thread_id AND checkpoint_ns = c.checkpoint_ns
            AND checkpoint_id = c.checkpoint_id AND channel = name
        ORDER BY task_id LIMIT 1
    )) AS holds_a_part
    FROM unnest(w.sought) AS name, LATERAL (SELECT {{prune/stored}} OFFSET 0) AS value (stored)
) AS step
WHERE w.parent IS NOT NULL AND (w.unsure OR w.sought IS NOT NULL OR w.parent = ANY (w.resumed_from))
    -- Parents can form a loop. Only a long walk is worth the counting.
    AND (w.depth < 1000 OR w.depth < (
        SELECT count(*) FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids)
    ))
