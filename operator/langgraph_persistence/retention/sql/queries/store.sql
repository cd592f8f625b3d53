-- name: lock_table
LOCK TABLE {{schema}}.store IN ROW EXCLUSIVE MODE;

-- name: expired
-- How many items had expired by $1, and the table's size in pages.
SELECT count(*), pg_relation_size(format('%I.store', {{schema_name}})) / current_setting('block_size')::bigint
FROM {{schema}}.store WHERE expires_at <= $1

-- name: delete
-- Deletes up to $4 items between the positions $1 and $2 that had expired by $3, but not the rows $5,
-- unless the policy is no longer the one numbered $6. Their vectors follow by LangGraph's foreign key.
WITH policy AS (
    SELECT serial = $6 AS in_force FROM {{policy}}
), deleted AS (
    DELETE FROM {{schema}}.store WHERE (TABLE policy) AND ctid = ANY (ARRAY(
        -- IS TRUE keeps the planner from the index on expires_at, unless that is the position.
        SELECT ctid FROM {{schema}}.store
        WHERE {{position}} BETWEEN $1 AND $2 AND (expires_at <= $3) IS TRUE AND ctid <> ALL ($5::tid[])
        -- SKIP LOCKED: a locked item is being refreshed or rewritten, or our other connection has it.
        {{order_by}} LIMIT $4 FOR UPDATE SKIP LOCKED
    ))
    RETURNING {{position}} AS position
)
SELECT (TABLE policy) AS in_force, count(*) AS size, max(position) AS reached FROM deleted

-- name: next_expired
-- The item that `delete` has just failed on.
SELECT ctid FROM {{schema}}.store
WHERE {{position}} BETWEEN $1 AND $2 AND (expires_at <= $3) IS TRUE AND ctid <> ALL ($5::tid[])
{{order_by}} LIMIT $4 FOR UPDATE SKIP LOCKED

-- name: backlog
-- The expired items that are still there. An expiry can be minus infinity.
SELECT count(*), coalesce(extract(epoch FROM now() - min(greatest(expires_at, 'epoch'))), 0)::float8
FROM {{schema}}.store WHERE {{position}} BETWEEN $1 AND $2 AND (expires_at <= $3) IS TRUE

-- name: backfill
-- Gives the default TTL to those of $3 items from ($1, $2) on that the policy covers and the
-- trigger missed: from before includeExisting, or written under enforceDefault to a new table.
WITH page AS MATERIALIZED (
    SELECT {{namespace}} AS namespace, key FROM {{schema}}.store
    WHERE ({{namespace}}, key) >= ($1, $2) ORDER BY 1, 2 LIMIT $3
), last AS (
    SELECT * FROM page ORDER BY 1 DESC, 2 DESC LIMIT 1
), given AS (
    UPDATE {{schema}}.store s SET expires_at = now() + make_interval(mins => p.item_minutes) {{set_refresh}}
    FROM (SELECT * FROM {{policy}} WHERE only_row LIMIT 1) AS p
    WHERE (s.{{namespace}}, s.key) >= ($1, $2)
        AND (s.{{namespace}}, s.key) <= ((SELECT namespace FROM last), (SELECT key FROM last))
        AND s.expires_at IS NULL
        AND (coalesce(s.updated_at, '-infinity') <= p.included_since OR s.updated_at >= p.enforced_since)
    RETURNING 1
)
SELECT
    (SELECT count(*) FROM page) AS size, (SELECT count(*) FROM given) AS given,
    (SELECT namespace FROM last), (SELECT key FROM last)

-- name: set_backfill_pending
UPDATE {{policy}} SET backfill_pending = $1

-- name: expiry_writes
-- `seen_at` is the latest write that carried an expiry. `missing` says that items are being written
-- with none, and none with one for a whole TTL: a few kept for ever among others that expire are no
-- fault. It reads about a thousand pages at most.
SELECT seen_at, EXISTS (
    SELECT FROM {{schema}}.store TABLESAMPLE SYSTEM ((
        SELECT least(100, 100 * 1000 * 8192.0 / greatest(pg_relation_size(oid), 1))
        FROM to_regclass(format('%I.store', {{schema_name}})) AS oid
    ))
    WHERE since < now() AND expires_at IS NULL AND updated_at > since
) AS missing
FROM {{policy}} p, LATERAL (
    SELECT greatest(p.expiring_item_seen_at, max(updated_at) FILTER (WHERE updated_at > p.item_ttl_since)) FROM (
        SELECT updated_at FROM {{schema}}.store WHERE expires_at IS NOT NULL ORDER BY expires_at DESC LIMIT 100
    ) AS latest
) AS seen (seen_at), greatest(p.item_ttl_since, seen_at + make_interval(mins => p.item_minutes)) AS since

-- name: remember_expiry_write
-- Before the sweep deletes the evidence.
UPDATE {{policy}} SET expiring_item_seen_at = $1
