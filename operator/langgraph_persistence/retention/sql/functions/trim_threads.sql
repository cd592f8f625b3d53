CREATE OR REPLACE FUNCTION {{trim_threads}}(ids text[], pruning boolean, OUT shortened integer)
LANGUAGE plpgsql SET enable_bitmapscan = on SET enable_memoize = off {{by_primary_key}} AS $$
-- Only what a deleted checkpoint names goes, since a blob or a write may be waiting for its checkpoint.
-- Sets of rows are matched by EXCEPT or through unnest, since the planner can make a join quadratic on a huge thread.
DECLARE
    p {{policy}} := (SELECT p FROM {{policy}} p WHERE only_row);
    undated boolean;
    spared bigint;
BEGIN
    WITH tried AS MATERIALIZED (
        SELECT * FROM (
            -- An edit that keeps less reaches a thread with its next write.
            SELECT thread_id,
                CASE WHEN pruning THEN 1 ELSE greatest(t.keep_last, p.keep_last) END AS keep_last,
                CASE WHEN pruning THEN '0' ELSE greatest(t.keep_for, p.keep_for) END AS keep_for
            FROM {{ledger}} t WHERE thread_id = ANY (ids) OFFSET 0
        ) AS t, LATERAL {{plain_trim_plan}}(t.thread_id, t.keep_last, t.keep_for, pruning)
    ), plans AS MATERIALIZED (
        SELECT thread_id, to_keep, kept_ids, last_id, to_remove, removed_ids,
            to_relink, relinked_ids, new_parent_ids, new_counters, may_lose_keys
        FROM tried WHERE is_plain
        UNION ALL
        SELECT plan.* FROM (
            SELECT array_agg(thread_id), array_agg(keep_last), array_agg(keep_for) FROM tried WHERE NOT is_plain
        ) AS other (ids, keep_lasts, keep_fors), {{trim_plan}}(other.ids, keep_lasts, keep_fors, pruning) AS plan
    ), kept AS MATERIALIZED (
        SELECT thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
        FROM {{schema}}.checkpoints WHERE ctid = ANY (ARRAY(SELECT unnest(to_keep) FROM plans))
    ), removed AS (
        DELETE FROM {{schema}}.checkpoints WHERE ctid = ANY (ARRAY(SELECT unnest(to_remove) FROM plans))
        RETURNING thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
    ), finished_calls AS NOT MATERIALIZED (
        SELECT unnest(ARRAY(
            SELECT (thread_id, checkpoint_ns)::text FROM removed WHERE checkpoint_ns <> ''
            EXCEPT SELECT (thread_id, checkpoint_ns)::text FROM kept WHERE checkpoint_ns <> ''
        ))
    ), blobs AS (
        DELETE FROM {{schema}}.checkpoint_blobs WHERE thread_id = ANY (ids) AND (
            (thread_id, checkpoint_ns, channel, version) IN (
                SELECT unnest(array_agg(thread_id)), unnest(array_agg(checkpoint_ns)),
                    unnest(array_agg(channel)), unnest(array_agg(version))
                FROM (
                    SELECT thread_id, checkpoint_ns, channel, versions ->> channel AS version
                    FROM (SELECT *, jsonb_object_keys(versions) AS channel FROM removed) AS named
                    EXCEPT
                    SELECT thread_id, checkpoint_ns, channel, versions ->> channel
                    FROM (SELECT *, jsonb_object_keys(versions) AS channel FROM kept) AS named
                ) AS freed
            ) OR checkpoint_ns <> '' AND (thread_id, checkpoint_ns)::text IN (TABLE finished_calls)
        )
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
        -- Closes the gaps between the kept checkpoints.
        UPDATE {{schema}}.checkpoints c SET
            parent_checkpoint_id = new.parent_id,
            metadata = coalesce(jsonb_set(c.metadata, '{counters_since_delta_snapshot}', new.counters), c.metadata)
        FROM (
            SELECT unnest(to_relink), unnest(new_parent_ids), unnest(new_counters) FROM plans
        ) AS new (location, parent_id, counters)
        WHERE c.ctid = new.location
    ), tombstones AS (
        UPDATE {{ledger}} l SET
            state = CASE WHEN pruning THEN 'pruned' ELSE l.state END,
            removed_at = CASE WHEN pruning OR r.count > 0 THEN now() ELSE l.removed_at END,
            removed_ids = nullif((r.removed_ids[:100] || l.removed_ids)[:100], '{}'),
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
                    WHERE c.ctid = ANY (r.to_keep) AND NOT pruning AND greatest(l.keep_for, p.keep_for) > '0'
                        AND cardinality(r.kept_ids) > greatest(l.keep_last, p.keep_last)
                ) AS next
            )
        FROM (SELECT *, coalesce(cardinality(to_remove), 0) AS count FROM plans) AS r
        WHERE l.thread_id = r.thread_id AND l.thread_id = ANY (ids)
        RETURNING r.count, CASE WHEN pruning THEN r.kept_ids IS NOT NULL ELSE r.count > 0 END AS counts, l.trim_at
    )
    SELECT count(*) FILTER (WHERE counts), bool_or(trim_at = 'infinity'), sum(count) - (SELECT count(*) FROM removed)
    INTO shortened, undated, spared FROM tombstones;

    IF undated THEN
        RAISE 'a checkpoint has no readable time';
    ELSIF spared > 0 THEN
        RAISE 'a trigger or rule on the table checkpoints keeps some of its rows from being deleted';
    END IF;
END
$$;
COMMENT ON FUNCTION {{trim_threads}} IS
    'Removes the old checkpoints of the threads `ids`, whose ledger rows are locked and checked. With '
    '`pruning` it keeps one, and leaves the same rows as LangGraph''s prune. Returns the number of threads.';
