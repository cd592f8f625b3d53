-- Each head that stays, and then its ancestors for as long as the latest state reads from them.
-- A DeltaChannel's value is its last stored one and the writes since. `sought` are the channels
-- whose stored value is still to come, and `unsure` says that there may be more than we know of.
SELECT
    row AS head, thread_id, checkpoint_ns, sender, channels, 0 AS depth,
    row, checkpoint_id, parent, versions, true AS needed,
    -- The search for DeltaChannels begins at the head itself.
    CASE WHEN channels IS NULL THEN parent ELSE checkpoint_id END AS next,
    nullif(channels, '{}') AS sought, channels IS NOT NULL AS unsure
FROM heads WHERE NOT finished
UNION ALL
SELECT
    w.head, w.thread_id, w.checkpoint_ns, w.sender, w.channels, w.depth + 1,
    c.ctid, w.next, c.parent_checkpoint_id, c.checkpoint -> 'channel_versions',
    w.next = w.sender OR c.ctid IS NOT NULL AND (w.unsure OR step.holds_a_part),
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
        AND checkpoint_id BETWEEN w.next AND w.next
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
WHERE w.next IS NOT NULL AND (w.unsure OR w.sought IS NOT NULL OR w.next = w.sender)
    -- Parents can form a loop. Only a long walk is worth the counting.
    AND (w.depth < 1000 OR w.depth <= (
        SELECT count(*) FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids)
    ))
