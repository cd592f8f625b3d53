-- For the threads `ids`, a map from each namespace with a sign of DeltaChannels to their names.
SELECT jsonb_object_agg(namespace, names::text) FROM (
    SELECT (c.thread_id, c.checkpoint_ns)::text, array_remove(array_agg(DISTINCT name), NULL)
    FROM {{schema}}.checkpoints c, LATERAL (
        SELECT jsonb_object_keys(c.metadata -> 'counters_since_delta_snapshot')
        UNION ALL
        -- A snapshot is a blob that stands behind the value `true`.
        SELECT name FROM jsonb_each(c.checkpoint -> 'channel_values') AS inline (name, value)
        WHERE value = 'true' AND {{prune/blob_type}} IS NOT NULL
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
