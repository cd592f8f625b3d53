-- name: lock_tables
-- Keeps the tables, and so their triggers, from being replaced under this transaction.
LOCK TABLE {{schema}}.checkpoints, {{schema}}.checkpoint_blobs, {{schema}}.checkpoint_writes
IN ROW EXCLUSIVE MODE;

-- name: begin_full_scan
-- If $1 says so, or if the triggers may have missed writes.
UPDATE {{policy}} SET unwatched = true, scan_cursor = '', tables_version = {{tables_version}}()
WHERE only_row AND ($1 OR tables_version IS DISTINCT FROM {{tables_version}}())

-- name: scan_share
-- How many threads a sweep is to check, so that each has its turn twice a day. A small ledger is
-- checked whole, and a large one every half hour at most.
SELECT p.*, clock_timestamp() AS now, edited_at + {{grace_period}} AS grace_ends_at, CASE
    WHEN size <= 2000 THEN 2000
    WHEN scanned_at < now() - interval '30 minutes'
        THEN size * least(1, extract(epoch FROM now() - scanned_at) / 43200)
    ELSE 0
END::bigint AS share
FROM {{policy}} p, (
    -- Until it has been vacuumed or analyzed, a page is taken to be full of short rows.
    SELECT pg_relation_size(oid) / 8192 * CASE WHEN reltuples > 0 THEN reltuples / relpages ELSE 50 END
    FROM pg_class WHERE oid = '{{ledger}}'::regclass
) AS ledger (size)

-- name: scan_page
-- Checks the next $1 threads that the tables or the ledger have, and moves the cursor past them.
WITH start AS MATERIALIZED (
    SELECT scan_cursor FROM {{policy}} WHERE only_row FOR UPDATE
), page AS MATERIALIZED (
    SELECT array_agg(thread_id) AS ids, count(*) AS size, max(thread_id) AS last FROM (
        (SELECT DISTINCT thread_id FROM {{schema}}.checkpoints
            WHERE thread_id >= (TABLE start) ORDER BY 1 LIMIT $1)
        UNION
        (SELECT DISTINCT thread_id FROM {{schema}}.checkpoint_blobs
            WHERE thread_id >= (TABLE start) ORDER BY 1 LIMIT $1)
        UNION
        (SELECT DISTINCT thread_id FROM {{schema}}.checkpoint_writes
            WHERE thread_id >= (TABLE start) ORDER BY 1 LIMIT $1)
        UNION
        (SELECT thread_id FROM {{ledger}} WHERE thread_id >= (TABLE start) ORDER BY 1 LIMIT $1)
        ORDER BY 1 LIMIT $1
    ) AS found
)
UPDATE {{policy}} SET scan_cursor = CASE WHEN size = $1 THEN last ELSE '' END, scanned_at = now()
FROM page, {{update_ledger}}(ids) AS checked WHERE only_row
RETURNING size, size < $1 AS finished, unwatched, checked.added, checked.busy

-- name: finish_scan
-- Counts the threads that the policy does not reach or reaches late, and checks the keys of the rules.
UPDATE {{policy}} p SET
    unwatched = false, preexisting = false,
    (existing_threads, undated_threads, undated_example, longer_ttl_threads, grace_threads) = (
        SELECT
            count(*) FILTER (WHERE (t.ttl IS NULL AND t.first_rule IS NULL OR t.started_at = 'infinity')
                AND (p.threads_included_since IS NULL OR p.shortest_ttl IS NULL)),
            count(*) FILTER (WHERE t.started_at = 'infinity'),
            min(t.thread_id) FILTER (WHERE t.started_at = 'infinity'),
            count(*) FILTER (WHERE d.delayed_by = 'earlier TTL'),
            count(*) FILTER (WHERE d.delayed_by = 'grace period')
        FROM {{ledger}} t, LATERAL {{deadline}}(t, p) AS d
        WHERE t.state IN ('live', 'pruned') AND t.override_set_at IS NULL
    ),
    unseen_keys = CASE WHEN rule_keys = '{}' THEN rule_keys ELSE ARRAY(
        SELECT key FROM (
            SELECT array_agg(thread_id) AS ids, array_agg(remembered) AS lost FROM (
                SELECT thread_id, remembered FROM {{ledger}}
                WHERE state IN ('live', 'pruned') AND isfinite(started_at)
                    AND started_at > (SELECT max(since) FROM {{history}})
                ORDER BY started_at DESC LIMIT {{new_threads}}
            ) AS newest
        ) AS new, {{unseen_keys}}(new.ids, new.lost, p.rule_keys)
    ) END
WHERE only_row

-- name: writers
-- The transactions that are saving checkpoints now.
SELECT virtualtransaction FROM pg_locks
WHERE relation = to_regclass(format('%I.checkpoints', {{schema_name}})) AND mode = 'RowExclusiveLock'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())

-- name: lock_threads
SELECT count(*) FROM (SELECT FROM {{ledger}} WHERE thread_id = ANY ($1) FOR UPDATE) AS locked

-- name: thread_exists
SELECT EXISTS (SELECT FROM {{schema}}.checkpoints
    WHERE thread_id = $1 AND checkpoint_id NOT LIKE {{placeholder_ids}})

-- name: remove_override
INSERT INTO {{override_requests}} (thread_id, removes) VALUES ($1, true)

-- name: postpone
-- Takes the threads $1 out of this sweep's range. They stay due, behind those that waited less.
UPDATE {{ledger}} SET check_at = clock_timestamp() WHERE thread_id = ANY ($1)

-- name: backlog
-- The threads that were due by $1 and are still there.
SELECT count(*), coalesce(extract(epoch FROM now() - min(d.due_at)), 0)::float8
FROM {{policy}} p, {{ledger}} t, LATERAL {{deadline}}(t, p) AS d
WHERE p.only_row AND t.check_at <= now() AND d.due_at <= $1 AND d.action <> 'forget' AND (
    EXISTS (SELECT FROM {{schema}}.checkpoints c WHERE c.thread_id = t.thread_id OFFSET 0)
    OR EXISTS (SELECT FROM {{schema}}.checkpoint_blobs b WHERE b.thread_id = t.thread_id OFFSET 0)
    OR EXISTS (SELECT FROM {{schema}}.checkpoint_writes w WHERE w.thread_id = t.thread_id OFFSET 0)
)

-- name: ended_tombstones
-- Where no sweep looks at threads: those erased over a week ago, and ids that never had a thread.
SELECT ARRAY(
    SELECT thread_id FROM {{ledger}} t, {{policy}} p
    WHERE NOT p.sweeps_threads AND t.written_at < now() - {{quiet_period}}
        AND coalesce(t.removed_at < now() - {{guard_period}}, t.state = 'deleted')
    LIMIT 500 FOR UPDATE OF t SKIP LOCKED
)

-- name: sort_ended_tombstones
SELECT
    array_agg(thread_id) FILTER (WHERE (state = 'deleted' OR started_at IS NULL) AND override_set_at IS NULL),
    array_agg(thread_id) FILTER (WHERE has_leftovers)
FROM {{ledger}} WHERE thread_id = ANY ($1)

-- name: drop_tombstones
WITH forgotten AS (
    DELETE FROM {{ledger}} WHERE thread_id = ANY ($1)
        AND (state = 'deleted' OR ttl IS NULL AND override_set_at IS NULL)
)
UPDATE {{ledger}} SET removed_at = NULL, removed_ids = NULL
WHERE thread_id = ANY ($1) AND NOT (state = 'deleted' OR ttl IS NULL AND override_set_at IS NULL)
