CREATE OR REPLACE FUNCTION {{with_ancestors}}(ids text[], heads tid[], pruning boolean) RETURNS TABLE (
    location tid, thread_id text, checkpoint_ns text, checkpoint_id text,
    kept_parent_id text, delta_channels text[], readable boolean
) LANGUAGE sql STABLE AS $$
-- A DeltaChannel's value is its last stored one and the writes since. When pruning, only the ancestors
-- that hold a part of it stay. When trimming, a write may still be on its way, and each ancestor can be
-- forked in its turn, so all stay, back to one that holds every value itself.
WITH RECURSIVE delta AS MATERIALIZED (
    -- The names of each namespace's DeltaChannels. A namespace with no sign of any is left out.
    SELECT jsonb_object_agg(namespace, names::text) AS names FROM (
        SELECT (c.thread_id, c.checkpoint_ns)::text, array_remove(array_agg(DISTINCT name), NULL)
        FROM {{schema}}.checkpoints c, LATERAL (
            SELECT jsonb_object_keys(c.metadata -> 'counters_since_delta_snapshot')
            UNION ALL
            -- A snapshot is a blob that stands behind the value `true`.
            SELECT inline.name FROM jsonb_each(c.checkpoint -> 'channel_values') AS inline (name, value)
            WHERE value = 'true'
                AND EXISTS (SELECT FROM {{find_blob}}(c.thread_id, c.checkpoint_ns, c.checkpoint, inline.name) AS one)
            UNION ALL
            -- LangGraph.js says that there are some, but not which.
            SELECT NULL WHERE c.metadata ? 'delta_writes_versioned'
        ) AS sign (name)
        WHERE c.thread_id = ANY (ids) AND (
            c.metadata ?| {{delta_keys}}
            OR c.checkpoint @? 'strict $.channel_values.* ? (@ == true)'
        )
        GROUP BY 1
    ) AS found (namespace, names)
), ancestors AS (
    -- `sought` are the channels whose stored value is still to come, and `unsure` says that there may be
    -- more than we know of. When trimming, a row does not say how it was reached, so walks merge.
    SELECT
        CASE WHEN pruning THEN c.ctid END AS head, 0 AS depth, c.thread_id, c.checkpoint_ns,
        sends_parent_id, delta_channels,
        c.ctid AS location, c.checkpoint_id, c.parent_checkpoint_id AS parent_id, true AS needed,
        CASE WHEN delta_channels IS NULL THEN sends_parent_id ELSE c.checkpoint_id END AS next_id,
        nullif(delta_channels, '{}') AS sought, delta_channels IS NOT NULL AS unsure
    FROM {{schema}}.checkpoints c, LATERAL (
        SELECT CASE WHEN (TABLE delta) IS NOT NULL
                THEN ((TABLE delta) ->> (c.thread_id, c.checkpoint_ns)::text)::text[] END,
            -- Before format 4, a checkpoint's pending sends are writes of its parent.
            CASE WHEN c.checkpoint -> 'v' < '4' THEN (
                SELECT w.checkpoint_id FROM {{schema}}.checkpoint_writes w
                WHERE w.thread_id = c.thread_id AND w.checkpoint_ns = c.checkpoint_ns
                    AND w.checkpoint_id = c.parent_checkpoint_id AND w.channel = '__pregel_tasks'
                ORDER BY w.task_id LIMIT 1
            ) END
        OFFSET 0
    ) AS needs (delta_channels, sends_parent_id)
    WHERE c.ctid = ANY (heads)
    UNION
    SELECT
        a.head, a.depth + pruning::integer, a.thread_id, a.checkpoint_ns, a.sends_parent_id, a.delta_channels,
        c.location, a.next_id, c.parent_id,
        a.next_id = a.sends_parent_id
            OR c.location IS NOT NULL AND (NOT pruning OR a.unsure OR step.holds_a_part),
        c.parent_id, step.sought,
        -- A checkpoint that a run saved counts all of its DeltaChannels. One from update_state may not.
        (a.unsure OR NOT pruning AND a.delta_channels IS NOT NULL)
            AND (c.metadata ->> 'source' = 'loop' OR c.metadata ? 'counters_since_delta_snapshot') IS NOT TRUE
            -- New input can take a snapshot, and then has no counts. Any run's counts then give the names.
            AND (NOT pruning AND c.metadata ->> 'source' = 'input' AND (a.thread_id, a.checkpoint_ns)::text IN (
                SELECT unnest(ARRAY(
                    SELECT (thread_id, checkpoint_ns)::text FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids)
                        AND metadata ->> 'source' = 'loop' AND metadata ? 'counters_since_delta_snapshot'
                ))
            )) IS NOT TRUE
    FROM ancestors a
    LEFT JOIN LATERAL {{find_checkpoint}}(a.thread_id, a.checkpoint_ns, a.next_id) AS c ON true
    CROSS JOIN LATERAL (
        SELECT array_agg(wanted.name) FILTER (WHERE NOT stored) AS sought, bool_or(stored OR pruning AND (
            SELECT true FROM {{schema}}.checkpoint_writes
            WHERE thread_id = a.thread_id AND checkpoint_ns = a.checkpoint_ns
                AND checkpoint_id = a.next_id AND channel = wanted.name
            ORDER BY task_id LIMIT 1
        )) AS holds_a_part
        FROM unnest(CASE WHEN pruning THEN a.sought ELSE a.delta_channels END) AS wanted (name), LATERAL (
            -- Where a checkpoint marks a version as its own, only that one holds the value: some
            -- savers find a snapshot by nothing else.
            SELECT (c.checkpoint -> 'channel_values' -> wanted.name <> 'null'
                OR (SELECT type FROM {{find_blob}}(a.thread_id, a.checkpoint_ns, c.checkpoint, wanted.name) AS one)
                    <> 'empty'
                AND (a.thread_id, a.checkpoint_ns, wanted.name,
                    c.checkpoint -> 'channel_versions' ->> wanted.name)::text
                NOT IN (SELECT unnest(ARRAY(
                    SELECT (thread_id, checkpoint_ns, key, checkpoint -> 'channel_versions' ->> key)::text
                    FROM {{schema}}.checkpoints, jsonb_each(checkpoint -> 'channel_values') AS inline
                    WHERE thread_id = ANY (ids) AND inline.value <> 'null'
                )))
            ) IS TRUE OFFSET 0
        ) AS value (stored)
        -- A channel with no version was never written.
        WHERE pruning OR c.checkpoint -> 'channel_versions' ? wanted.name
    ) AS step
    WHERE a.next_id IS NOT NULL AND (a.unsure OR a.sought IS NOT NULL OR a.next_id = a.sends_parent_id)
        -- Parents can form a loop. Only a long walk is worth the counting.
        AND (a.depth < 1000
            OR a.depth <= (SELECT count(*) FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids)))
), kept AS MATERIALIZED (
    -- A parent that was never saved has no location, but its sends may be there.
    SELECT DISTINCT ON (location, unsaved) * FROM ancestors, LATERAL (
        SELECT CASE WHEN location IS NULL THEN ARRAY[thread_id, checkpoint_ns, checkpoint_id] END
    ) AS one (unsaved)
    WHERE needed ORDER BY location, unsaved, depth
)
SELECT location, thread_id, checkpoint_ns, checkpoint_id,
    CASE
        WHEN pruning THEN lead(checkpoint_id) OVER (PARTITION BY head ORDER BY depth)
        WHEN (thread_id, checkpoint_ns, parent_id) IN (
            SELECT unnest(array_agg(thread_id)), unnest(array_agg(checkpoint_ns)), unnest(array_agg(checkpoint_id))
            FROM kept
        ) THEN parent_id
    END AS kept_parent_id,
    delta_channels,
    (NOT pruning OR depth = 0 OR checkpoint_id = sends_parent_id) IS TRUE AS readable
FROM kept
$$;
COMMENT ON FUNCTION {{with_ancestors}} IS
    'The checkpoints `heads` of the threads `ids`, and the ancestors that their state is read from. '
    'One that is not `readable` stays only for its part of a value.';
