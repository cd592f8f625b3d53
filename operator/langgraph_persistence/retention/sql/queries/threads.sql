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

-- name: ids_hold_the_time
-- Whether the ids of a sample of checkpoints say what their ts says. All of a small table is read.
SELECT every((own.ts - by_id.ts BETWEEN '-1 second' AND '1 minute') IS TRUE) IS TRUE
FROM {{schema}}.checkpoints c TABLESAMPLE SYSTEM ((
    SELECT 100 / greatest(pg_relation_size(format('%I.checkpoints', {{schema_name}})) / 5e5, 1)
)) REPEATABLE (0), LATERAL {{checkpoint_time}}(c.checkpoint) AS own, LATERAL {{id_time}}(c.checkpoint_id) AS by_id
WHERE by_id.ts IS NOT NULL

-- name: next_page
-- The $1 threads from the cursor on that the tables or the ledger have, in $2 parts. Each part is an
-- array as text, which the client hands back unread.
SELECT p.xmin AS version, p.unwatched, size, ids[size] AS last, checkpoints, ARRAY(
    SELECT ids[size * (part - 1) / $2 + 1 : size * part / $2]::text FROM generate_series(1, $2::integer) AS part
) AS parts FROM {{policy}} p, LATERAL (
    SELECT coalesce(array_agg(thread_id), '{}') AS ids, count(*) AS size, sum(count)::bigint AS checkpoints FROM (
        SELECT thread_id, max(count) AS count FROM (
            (SELECT thread_id, count(*) FROM {{schema}}.checkpoints
                WHERE thread_id >= scan_cursor GROUP BY 1 ORDER BY 1 LIMIT $1)
            UNION ALL
            (SELECT DISTINCT ON (thread_id) thread_id, 0::bigint FROM {{schema}}.checkpoint_blobs
                WHERE thread_id >= scan_cursor ORDER BY 1 LIMIT $1)
            UNION ALL
            (SELECT DISTINCT ON (thread_id) thread_id, 0::bigint FROM {{schema}}.checkpoint_writes
                WHERE thread_id >= scan_cursor ORDER BY 1 LIMIT $1)
            UNION ALL
            (SELECT thread_id, 0::bigint FROM {{ledger}} WHERE thread_id >= scan_cursor ORDER BY 1 LIMIT $1)
        ) AS anywhere GROUP BY 1 ORDER BY 1 LIMIT $1
    ) AS found
) AS page WHERE only_row

-- name: check_part
SELECT * FROM {{update_ledger}}($1::text::text[], $2)

-- name: move_cursor
-- Unless the policy row has changed since it had the version $1: the page is then read again.
UPDATE {{policy}} SET scan_cursor = $2, scanned_at = now() WHERE only_row AND xmin = $1 RETURNING true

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
        FROM {{ledger}} t, LATERAL (
            SELECT CASE WHEN t.ttl IS NOT NULL OR t.first_rule IS NOT NULL OR p.edited_at IS NOT NULL
                THEN (SELECT delayed_by FROM {{deadline}}(ROW(t.*), ROW(p.*)))
            END
        ) AS d (delayed_by)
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

-- name: waiting
-- The ledger rows that a sweep which began at $1 has to look at.
SELECT count(*) FROM {{ledger}} WHERE check_at <= $1

-- name: backlog
-- The threads that were due by $1 and are still there.
SELECT count(*), coalesce(extract(epoch FROM now() - min(d.due_at)), 0)::float8
FROM {{policy}} p, {{ledger}} t, LATERAL {{deadline}}(ROW(t.*), ROW(p.*)) AS d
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
