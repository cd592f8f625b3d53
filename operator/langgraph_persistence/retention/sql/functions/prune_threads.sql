CREATE OR REPLACE FUNCTION {{prune_threads}}(ids text[], OUT pruned integer)
LANGUAGE plpgsql SET enable_bitmapscan = on {{by_primary_key}} AS $$
-- It leaves the rows that LangGraph's prune leaves: only what a deleted checkpoint names goes, since
-- a blob or a write may be waiting for its checkpoint.
-- Sets of rows are matched by grouping, since the planner can make a join quadratic on a huge thread.
DECLARE
    newest_format integer;
BEGIN
    WITH RECURSIVE latest AS MATERIALIZED (
        SELECT * FROM {{latest_checkpoints}}(ids)
    ), finished_calls AS NOT MATERIALIZED (
        -- Through unnest, whose few estimated rows make this a hash lookup however many there are.
        SELECT * FROM unnest(
            ARRAY(SELECT thread_id FROM latest WHERE finished_call),
            ARRAY(SELECT checkpoint_ns FROM latest WHERE finished_call)
        )
    ), ancestors AS (
        -- Each latest checkpoint, and then its ancestors for as long as its state reads from them.
        -- A DeltaChannel's value is its last stored one and the writes since. `sought` are the channels
        -- whose stored value is still to come, and `unsure` says that there may be more than we know of.
        SELECT
            location AS head, thread_id, checkpoint_ns, sends_parent_id, delta_channels, 0 AS depth,
            location, checkpoint_id, parent_id, versions, true AS needed,
            CASE WHEN delta_channels IS NULL THEN parent_id ELSE checkpoint_id END AS next_id,
            nullif(delta_channels, '{}') AS sought, delta_channels IS NOT NULL AS unsure
        FROM latest WHERE NOT finished_call
        UNION ALL
        SELECT
            a.head, a.thread_id, a.checkpoint_ns, a.sends_parent_id, a.delta_channels, a.depth + 1,
            c.location, a.next_id, c.parent_id, c.checkpoint -> 'channel_versions',
            a.next_id = a.sends_parent_id OR c.location IS NOT NULL AND (a.unsure OR step.holds_a_part),
            c.parent_id, step.sought,
            -- A checkpoint that a run saved counts all of its DeltaChannels. One from update_state may not.
            a.unsure AND (c.metadata ->> 'source' = 'loop'
                OR c.metadata ? 'counters_since_delta_snapshot') IS NOT TRUE
        FROM ancestors a
        LEFT JOIN LATERAL {{find_checkpoint}}(a.thread_id, a.checkpoint_ns, a.next_id) AS c ON true
        CROSS JOIN LATERAL (
            SELECT array_agg(name) FILTER (WHERE NOT stored) AS sought, bool_or(stored OR (
                SELECT true FROM {{schema}}.checkpoint_writes
                WHERE thread_id = a.thread_id AND checkpoint_ns = a.checkpoint_ns
                    AND checkpoint_id = a.next_id AND channel = name
                ORDER BY task_id LIMIT 1
            )) AS holds_a_part
            FROM unnest(a.sought) AS name, LATERAL (
                -- Where a checkpoint marks a version as its own, only that one holds the value: some
                -- savers find a snapshot by nothing else.
                SELECT (c.checkpoint -> 'channel_values' -> name <> 'null'
                    OR (SELECT type FROM {{find_blob}}(a.thread_id, a.checkpoint_ns, c.checkpoint, name))
                        <> 'empty'
                    AND (a.thread_id, a.checkpoint_ns, name, c.checkpoint -> 'channel_versions' ->> name)::text
                    NOT IN (SELECT unnest(ARRAY(
                        SELECT (thread_id, checkpoint_ns, key, checkpoint -> 'channel_versions' ->> key)::text
                        FROM {{schema}}.checkpoints, jsonb_each(checkpoint -> 'channel_values') AS inline
                        WHERE thread_id = ANY (ids) AND inline.value <> 'null'
                    )))
                ) IS TRUE OFFSET 0
            ) AS value (stored)
        ) AS step
        WHERE a.next_id IS NOT NULL AND (a.unsure OR a.sought IS NOT NULL OR a.next_id = a.sends_parent_id)
            -- Parents can form a loop. Only a long walk is worth the counting.
            AND (a.depth < 1000
                OR a.depth <= (SELECT count(*) FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids)))
    ), kept AS (
        SELECT *, lead(checkpoint_id) OVER (PARTITION BY head ORDER BY depth) AS kept_parent_id FROM (
            SELECT DISTINCT ON (head, location) * FROM ancestors WHERE needed ORDER BY head, location, depth
        ) AS once
    ), removed AS (
        DELETE FROM {{schema}}.checkpoints
        WHERE thread_id = ANY (ids)
            AND ctid NOT IN (SELECT unnest(ARRAY(SELECT location FROM kept WHERE location IS NOT NULL)))
        RETURNING thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
    ), blobs AS (
        DELETE FROM {{schema}}.checkpoint_blobs WHERE ctid = ANY (ARRAY(
            SELECT max(location) FROM (
                SELECT thread_id, checkpoint_ns, channel, version, ctid, NULL::boolean
                FROM {{schema}}.checkpoint_blobs WHERE thread_id = ANY (ids)
                UNION ALL
                SELECT thread_id, checkpoint_ns, key, value, NULL, true FROM removed, jsonb_each_text(versions)
                UNION ALL
                SELECT thread_id, checkpoint_ns, key, value, NULL, false FROM kept, jsonb_each_text(versions)
            ) AS named (thread_id, checkpoint_ns, channel, version, location, freed)
            GROUP BY thread_id, checkpoint_ns, channel, version
            HAVING bool_and(freed) OR checkpoint_ns <> '' AND (thread_id, checkpoint_ns) IN (TABLE finished_calls)
        ))
    ), writes AS (
        DELETE FROM {{schema}}.checkpoint_writes WHERE ctid = ANY (ARRAY(
            SELECT unnest(array_agg(location)) FROM (
                SELECT thread_id, checkpoint_ns, checkpoint_id, ctid
                FROM {{schema}}.checkpoint_writes WHERE thread_id = ANY (ids)
                UNION ALL
                SELECT thread_id, checkpoint_ns, checkpoint_id, NULL FROM removed
            ) AS named (thread_id, checkpoint_ns, checkpoint_id, location)
            GROUP BY thread_id, checkpoint_ns, checkpoint_id
            HAVING bool_or(location IS NULL)
                OR checkpoint_ns <> '' AND (thread_id, checkpoint_ns) IN (TABLE finished_calls)
        ))
    ), relinked AS (
        -- Closes the gaps between the kept checkpoints. The oldest gets a zero count for each DeltaChannel
        -- that it lacks, so that the next prune still knows of the channel.
        UPDATE {{schema}}.checkpoints c SET
            parent_checkpoint_id = k.kept_parent_id,
            metadata = CASE WHEN k.kept_parent_id IS NULL AND k.delta_channels <> '{}' THEN jsonb_set(
                c.metadata, '{counters_since_delta_snapshot}',
                (SELECT jsonb_object_agg(name, '[0, 0]'::jsonb) FROM unnest(k.delta_channels) AS name)
                    || coalesce(c.metadata -> 'counters_since_delta_snapshot', '{}')
            ) ELSE c.metadata END
        FROM kept k
        WHERE c.ctid = k.location AND (
            k.parent_id IS DISTINCT FROM k.kept_parent_id OR k.kept_parent_id IS NULL AND k.delta_channels <> '{}'
        )
        RETURNING c.thread_id, c.checkpoint_id
    ), tombstones AS (
        UPDATE {{ledger}} l SET
            state = 'pruned', removed_at = now(), checkpoint_count = l.checkpoint_count - r.count,
            removed_ids = (r.removed_ids || l.removed_ids)[:100], kept_ids = (r.kept_ids || l.kept_ids)[:100],
            check_at = now() + CASE WHEN l.has_leftovers THEN '0' ELSE {{guard_period}} END
        FROM (
            SELECT thread_id, count(id),
                array_agg(hashtext(id) ORDER BY id COLLATE "C" DESC) FILTER (WHERE id IS NOT NULL) AS removed_ids,
                array_agg(hashtext(kept_id)) FILTER (WHERE kept_id IS NOT NULL) AS kept_ids
            FROM (
                SELECT thread_id, checkpoint_id, NULL FROM removed
                UNION ALL SELECT thread_id, NULL, checkpoint_id FROM relinked
                UNION ALL SELECT unnest(ids), NULL, NULL
            ) AS changed (thread_id, id, kept_id)
            GROUP BY thread_id
        ) AS r
        WHERE l.thread_id = r.thread_id
    )
    SELECT count(DISTINCT thread_id), max(format) INTO pruned, newest_format FROM latest;
    IF newest_format > 4 THEN
        RAISE 'its checkpoints are in format %, and this release knows what format 4 and older need; '
            'upgrade lgpersist', newest_format;
    END IF;
END
$$;
COMMENT ON FUNCTION {{prune_threads}} IS
    'keep_latest for the threads `ids`, whose ledger rows are locked and checked. Returns their number.';
