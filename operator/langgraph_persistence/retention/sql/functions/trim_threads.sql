CREATE OR REPLACE FUNCTION {{trim_threads}}(ids text[], pruning boolean, OUT shortened integer)
LANGUAGE plpgsql SET enable_bitmapscan = on {{by_primary_key}} AS $$
-- Only what a deleted checkpoint names goes, since a blob or a write may be waiting for its checkpoint.
-- Sets of rows are matched by grouping or through unnest, since the planner can make a join quadratic on a huge thread.
DECLARE
    p {{policy}} := (SELECT p FROM {{policy}} p WHERE only_row);
    keep_lasts integer[];
    keep_fors interval[];
    problem text;
BEGIN
    -- An edit that keeps less reaches a thread with its next write.
    SELECT array_agg(thread_id),
        array_agg(CASE WHEN pruning THEN 1 ELSE greatest(t.keep_last, p.keep_last) END),
        array_agg(CASE WHEN pruning THEN '0' ELSE greatest(t.keep_for, p.keep_for) END)
    INTO ids, keep_lasts, keep_fors FROM {{ledger}} t WHERE thread_id = ANY (ids);

    WITH kept AS MATERIALIZED (
        SELECT k.*, c.* FROM {{kept_checkpoints}}(ids, keep_lasts, keep_fors, pruning) AS k, LATERAL (
            SELECT parent_checkpoint_id AS parent_id, checkpoint -> 'channel_versions' AS versions,
                (checkpoint ->> 'v')::integer AS format
            FROM {{schema}}.checkpoints WHERE ctid = k.location OFFSET 0
        ) AS c
    ), removed AS (
        DELETE FROM {{schema}}.checkpoints
        WHERE thread_id = ANY (ids) AND ctid NOT IN (SELECT unnest(ARRAY(SELECT location FROM kept)))
        RETURNING thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
    ), finished_calls AS NOT MATERIALIZED (
        SELECT unnest(ARRAY(
            SELECT (thread_id, checkpoint_ns)::text FROM removed WHERE checkpoint_ns <> ''
            EXCEPT SELECT (thread_id, checkpoint_ns)::text FROM kept WHERE checkpoint_ns <> ''
        ))
    ), blobs AS (
        DELETE FROM {{schema}}.checkpoint_blobs WHERE ctid = ANY (ARRAY(
            SELECT max(location) FROM (
                SELECT thread_id, checkpoint_ns, channel, version, ctid, NULL::boolean
                FROM {{schema}}.checkpoint_blobs WHERE thread_id = ANY (ids)
                UNION ALL
                SELECT thread_id, checkpoint_ns, channel, versions ->> channel, NULL, freed FROM (
                    SELECT thread_id, checkpoint_ns, versions, jsonb_object_keys(versions), true FROM removed
                    UNION ALL
                    SELECT thread_id, checkpoint_ns, versions, jsonb_object_keys(versions), false FROM kept
                ) AS used (thread_id, checkpoint_ns, versions, channel, freed)
            ) AS named (thread_id, checkpoint_ns, channel, version, location, freed)
            GROUP BY thread_id, checkpoint_ns, channel, version
            HAVING bool_and(freed)
                OR checkpoint_ns <> '' AND (thread_id, checkpoint_ns)::text IN (TABLE finished_calls)
        ))
    ), writes AS (
        DELETE FROM {{schema}}.checkpoint_writes w WHERE thread_id = ANY (ids) AND CASE
            WHEN (thread_id, checkpoint_ns, checkpoint_id) IN (
                SELECT unnest(array_agg(thread_id)), unnest(array_agg(checkpoint_ns)), unnest(array_agg(checkpoint_id))
                FROM kept
            ) THEN false
            WHEN (thread_id, checkpoint_ns, checkpoint_id) IN (
                SELECT unnest(array_agg(thread_id)), unnest(array_agg(checkpoint_ns)), unnest(array_agg(checkpoint_id))
                FROM removed
            ) THEN true
            ELSE checkpoint_ns <> '' AND (thread_id, checkpoint_ns)::text IN (TABLE finished_calls)
                -- Writes are saved in the background, and these came after their checkpoint was trimmed.
                OR NOT pruning AND hashtext(checkpoint_id)
                    = ANY ((SELECT removed_ids FROM {{ledger}} t WHERE t.thread_id = w.thread_id)::integer[])
        END
    ), relinked AS (
        -- Closes the gaps between the kept checkpoints. After a prune, the oldest gets a zero count for
        -- each DeltaChannel that it lacks, so that the next prune still knows of the channel.
        UPDATE {{schema}}.checkpoints c SET
            parent_checkpoint_id = k.kept_parent_id,
            metadata = CASE WHEN needs_counts THEN jsonb_set(
                c.metadata, '{counters_since_delta_snapshot}',
                (SELECT jsonb_object_agg(name, '[0, 0]'::jsonb) FROM unnest(k.delta_channels) AS name)
                    || coalesce(c.metadata -> 'counters_since_delta_snapshot', '{}')
            ) ELSE c.metadata END
        FROM (
            SELECT *, pruning AND kept_parent_id IS NULL AND delta_channels <> '{}' AS needs_counts FROM kept
        ) AS k
        WHERE c.ctid = k.location AND (k.parent_id IS DISTINCT FROM k.kept_parent_id OR needs_counts)
        RETURNING c.thread_id, c.checkpoint_id
    ), changes AS (
        SELECT thread_id, count(*) FILTER (WHERE fate = 'removed') AS count,
            array_agg(hashtext(id) ORDER BY id COLLATE "C" DESC) FILTER (WHERE fate = 'removed') AS removed_ids,
            array_agg(hashtext(id)) FILTER (WHERE fate = 'relinked') AS relinked_ids,
            array_agg(id) FILTER (WHERE fate = 'kept') AS kept_ids,
            array_agg(location) FILTER (WHERE fate = 'kept') AS kept_locations,
            max(id) FILTER (WHERE fate = 'kept') AS last_id, bool_or(may_lose_keys) AS may_lose_keys
        FROM (
            SELECT thread_id, checkpoint_id, 'removed', NULL::tid, false FROM removed
            UNION ALL SELECT thread_id, checkpoint_id, 'relinked', NULL, false FROM relinked
            UNION ALL SELECT thread_id, checkpoint_id, 'kept', location, may_lose_keys FROM kept
            UNION ALL SELECT unnest(ids), NULL, NULL, NULL, false
        ) AS changed (thread_id, id, fate, location, may_lose_keys)
        GROUP BY thread_id
    ), tombstones AS (
        UPDATE {{ledger}} l SET
            state = CASE WHEN pruning THEN 'pruned' ELSE l.state END,
            removed_at = CASE WHEN pruning OR r.count > 0 THEN now() ELSE l.removed_at END,
            removed_ids = (r.removed_ids || l.removed_ids)[:100],
            kept_ids = (r.relinked_ids || l.kept_ids)[:100],
            checkpoint_count = l.checkpoint_count - r.count,
            dated_by_id = false,
            -- As in update_ledger(), which a thread that simply went on does not pass through.
            written_at = least(l.written_at, clock_timestamp()),
            last_checkpoint_id = greatest(l.last_checkpoint_id, (
                SELECT r.last_id FROM {{id_time}}(r.last_id) WHERE ts <= l.written_at
            )),
            -- This statement still sees the checkpoints that it deletes.
            first_metadata = coalesce(l.first_metadata, (
                SELECT hashes FROM {{first_checkpoint}}(l.thread_id) AS first, {{metadata_hashes}}(first.metadata)
            )),
            remembered = CASE WHEN r.count = 0 OR NOT r.may_lose_keys AND l.remembered IS NULL THEN l.remembered ELSE (
                SELECT jsonb_object_agg(key, ARRAY[checkpoint_id, hash::text])
                FROM {{newest_metadata}}(l.thread_id, l.remembered) WHERE checkpoint_id <> ALL (r.kept_ids)
            ) END,
            (trim_at, check_at) = (
                SELECT next_at, greatest(clock_timestamp(), least(next_at, CASE
                    WHEN pruning AND NOT l.has_leftovers THEN now() + {{guard_period}}
                    ELSE (SELECT least(due_at, cleanup_at, now() + {{guard_period}}) FROM {{deadline}}(l, p))
                END))
                FROM (
                    -- When the next checkpoint becomes old enough. Infinity if its time can't be read.
                    SELECT CASE WHEN bool_or(ts IS NULL) THEN 'infinity'
                        ELSE min(ts + keep_for) FILTER (WHERE ts + keep_for >= now()) END AS next_at
                    FROM greatest(l.keep_for, p.keep_for) AS keep_for,
                        {{schema}}.checkpoints c, LATERAL {{checkpoint_time}}(c.checkpoint)
                    WHERE c.ctid = ANY (r.kept_locations) AND NOT pruning AND greatest(l.keep_for, p.keep_for) > '0'
                        AND cardinality(r.kept_ids) > greatest(l.keep_last, p.keep_last)
                ) AS next
            )
        FROM changes r WHERE l.thread_id = r.thread_id AND l.thread_id = ANY (ids)
        RETURNING CASE WHEN pruning THEN r.kept_ids IS NOT NULL ELSE r.count > 0 END AS counts, l.trim_at
    )
    SELECT (SELECT count(*) FROM tombstones WHERE counts), max(CASE
        WHEN format > 4 THEN format('its checkpoints are in format %s, and this release knows what format 4 '
            'and older need; upgrade lgpersist', format)
        WHEN jsonb_typeof(versions) IS DISTINCT FROM 'object' THEN 'a checkpoint has no channel_versions'
        WHEN EXISTS (SELECT FROM tombstones WHERE trim_at = 'infinity') THEN 'a checkpoint has no readable time'
    END) INTO shortened, problem FROM kept;
    IF problem IS NOT NULL THEN
        RAISE '%', problem;
    END IF;
END
$$;
COMMENT ON FUNCTION {{trim_threads}} IS
    'Removes the old checkpoints of the threads `ids`, whose ledger rows are locked and checked. With '
    '`pruning` it keeps one, and leaves the same rows as LangGraph''s prune. Returns the number of threads.';
