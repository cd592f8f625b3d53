-- The DeltaChannels in the namespace of `head`; null if there is no sign of one.
SELECT array_remove(array_agg(DISTINCT name), NULL)
FROM (
    SELECT thread_id, checkpoint_ns, checkpoint, metadata FROM {{schema}}.checkpoints
    WHERE thread_id = head.thread_id AND checkpoint_ns = head.checkpoint_ns AND (
        metadata ?| '{counters_since_delta_snapshot, delta_writes_versioned}'
        OR checkpoint @? 'strict $.channel_values.* ? (@ == true)'
    )
    ORDER BY checkpoint_id
) AS c, LATERAL (
    SELECT jsonb_object_keys(c.metadata -> 'counters_since_delta_snapshot')
    UNION ALL
    -- A snapshot is a blob that stands behind the value `true`.
    SELECT name FROM jsonb_each(c.checkpoint -> 'channel_values') AS inline (name, value)
    WHERE value = 'true' AND {{prune/blob_type}} IS NOT NULL
    UNION ALL
    -- LangGraph.js says that there are some, but not which.
    SELECT NULL WHERE c.metadata ? 'delta_writes_versioned'
) AS sign (name)
