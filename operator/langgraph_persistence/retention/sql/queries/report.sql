-- name: begin
SET TRANSACTION READ ONLY;
-- A report reads everything once, and holds no lock that a write needs.
SET LOCAL enable_seqscan = on;
SET LOCAL enable_bitmapscan = on;
SET LOCAL lock_timeout = '10s';
SET LOCAL work_mem = '64MB';

-- name: stored_bytes
SELECT coalesce(sum(pg_total_relation_size(to_regclass(format('%I.%I', {{schema_name}}, name)))), 0)::bigint
FROM unnest($1::text[]) AS name

-- name: no_ledger
-- An empty ledger, for a database that we have not touched.
SELECT * FROM json_to_recordset('[]') AS t (
    thread_id text, state text, check_at timestamptz, written_at timestamptz, started_at timestamptz,
    first_ts timestamptz, ttl interval, from_last_write boolean, prunes boolean, removed_at timestamptz,
    override_set_at timestamptz, override_ttl interval, override_prunes boolean, unsaved_id text,
    last_checkpoint_id text, checkpoint_count integer, removed_ids integer[], kept_ids integer[],
    removed_step text, has_leftovers boolean, remembered jsonb
)

-- name: grace_ends_at
SELECT $1::timestamptz + {{grace_period}}

-- name: no_history
SELECT now(), NULL::interval, false, false WHERE false

-- name: history
SELECT since, ttl, from_last_write, prunes FROM {{history}}

-- name: ledger
TABLE {{ledger_view}}

-- name: ledger_in_format_1
-- As migration 2 will leave it.
SELECT
    thread_id, CASE WHEN state IN ('stray', 'forming') THEN 'awaiting_checkpoint' ELSE state END, check_at,
    written_at, CASE WHEN state IN ('live', 'pruned') THEN coalesce(started_at, 'infinity') END, first_ts,
    ttl, from_last_write, prunes, swept_at, own_since, CASE WHEN own_since IS NOT NULL THEN ttl END, prunes,
    unsaved_id, NULL, NULL, NULL, NULL, NULL, false, NULL
FROM {{ledger_view}}

-- name: threads
-- What the thread settings $1 to $6 do with every stored thread. $7 says whether threads are swept at
-- all, $8 whether to read sizes, and $9 whether the settings replace the installed ones.
WITH earlier (since, ttl, from_last_write, prunes) AS ({{history_rows}}), history AS MATERIALIZED (
    SELECT *, lead(since) OVER (ORDER BY since) AS replaced_at FROM (
        TABLE earlier UNION ALL SELECT now(), make_interval(secs => $1::float8 * 60), $2, $3 WHERE $9
    ) AS settings
), stored AS (
    -- A row takes about 120 bytes and its key, beside its values.
    SELECT thread_id AS id, sum(count)::bigint AS count, max(last_id) AS last_id, sum(bytes) AS bytes,
        bool_or(count = 0) AS has_parts
    FROM (
        SELECT thread_id, count(*) AS count, max(checkpoint_id) AS last_id,
            sum(120 + octet_length(thread_id)
                + CASE WHEN $8 THEN pg_column_size(checkpoint) + pg_column_size(metadata) ELSE 0 END) AS bytes
        FROM {{schema}}.checkpoints GROUP BY 1
        UNION ALL
        SELECT thread_id, 0, NULL, sum(120 + octet_length(thread_id)
            + CASE WHEN $8 THEN coalesce(pg_column_size(blob), 0) ELSE 0 END)
        FROM {{schema}}.checkpoint_blobs GROUP BY 1
        UNION ALL
        SELECT thread_id, 0, NULL, sum(120 + octet_length(thread_id)
            + CASE WHEN $8 THEN coalesce(pg_column_size(blob), 0) ELSE 0 END)
        FROM {{schema}}.checkpoint_writes GROUP BY 1
    ) AS sizes GROUP BY 1
)
SELECT
    stored.id AS thread_id, stored.count AS checkpoints, stored.bytes, fate.due_at,
    coalesce(thread.first_ts, nullif(thread.started_at, 'infinity'),
        CASE WHEN stored.count = 0 THEN thread.written_at END) AS born_at,
    fate.due_at IS NOT NULL AND d.action = 'prune' AS keeps_latest,
    CASE WHEN fate.due_at IS NOT NULL THEN d.delayed_by END AS delayed_by,
    CASE
        WHEN fate.due_at IS NOT NULL THEN NULL
        WHEN NOT $7 THEN 'NoPolicy'
        WHEN thread.override_set_at IS NOT NULL AND thread.override_ttl IS NULL THEN 'OwnTtlIsNever'
        WHEN thread.state = 'pruned' THEN 'AlreadyPruned'
        WHEN settings.ttl IS NULL THEN 'NoDefaultTtl'
        WHEN thread.started_at = 'infinity' THEN 'UnreadableTime'
        ELSE 'BeganBeforePolicy'
    END AS exempt,
    -- A prune leaves about one checkpoint's share.
    stored.bytes * CASE WHEN d.action = 'prune' THEN 1 - 1.0 / greatest(stored.count, 1) ELSE 1 END AS freed
FROM (
    SELECT make_interval(secs => $1::float8 * 60), $2::boolean, $3::boolean,
        $4::timestamptz, $5::timestamptz, $6::boolean
) AS settings (ttl, from_last_write, prunes, threads_included_since, edited_at, preexisting)
CROSS JOIN stored
LEFT JOIN ({{ledger_rows}}) AS known ON known.thread_id = stored.id
CROSS JOIN LATERAL (
    SELECT thread_id, state, written_at, started_at, first_ts, ttl, from_last_write, prunes, removed_at,
        override_set_at, override_ttl, override_prunes, checkpoint_count, has_leftovers
    FROM {{corrected_row}}(known, settings, stored.id, stored.count, stored.last_id) AS corrected
    UNION ALL
    SELECT known.thread_id, known.state, known.written_at, known.started_at, known.first_ts, known.ttl,
        known.from_last_write, known.prunes, known.removed_at, known.override_set_at, known.override_ttl,
        known.override_prunes, known.checkpoint_count, known.has_leftovers
    LIMIT 1
) AS thread
CROSS JOIN LATERAL {{deadline}}(thread, settings) AS d
CROSS JOIN LATERAL (SELECT CASE WHEN $7 THEN d.due_at END AS due_at OFFSET 0) AS fate
-- A placeholder counts as deleted.
WHERE (stored.last_id LIKE {{placeholder_ids}} AND NOT stored.has_parts) IS NOT TRUE

-- name: items
-- Every stored item. Those with no expiry get $1 minutes if that is not null, and $2 says whether the
-- store is swept at all.
SELECT
    NULL AS thread_id, NULL::bigint AS checkpoints, bytes, CASE WHEN $2 THEN ends_at END AS due_at,
    created_at AS born_at, false AS keeps_latest, NULL AS delayed_by,
    CASE WHEN ends_at IS NULL THEN 'NoExpiry' WHEN NOT $2 THEN 'StoreNotSwept' END AS exempt, bytes AS freed
FROM {{schema}}.store, LATERAL (
    SELECT 100 + pg_column_size(value) AS bytes,
        coalesce(expires_at, now() + make_interval(mins => $1)) AS ends_at
) AS item

-- name: summary
-- Sums up `threads` or `items`: by fate, by which of the horizons each expires within, and by age.
WITH held AS MATERIALIZED ({{rows}})
SELECT
    (SELECT coalesce(json_agg(groups), '[]') FROM (
        SELECT
            exempt, keeps_latest, delayed_by, checkpoints = 0 AS without_checkpoint,
            width_bucket(due_at, (
                SELECT array_agg(now() + make_interval(mins => horizon) + '1 microsecond')
                FROM unnest({{horizons}}::integer[]) AS horizon
            )) AS bucket,
            coalesce(born_at, '-infinity') < now() - make_interval(secs => {{older_than}}::float8 * 60) AS older,
            count(*) AS count, sum(bytes)::float8 AS bytes, sum(freed)::float8 AS freed,
            extract(epoch FROM now() - min(greatest(due_at, 'epoch')))::float8 AS overdue_seconds
        FROM held GROUP BY 1, 2, 3, 4, 5, 6
    ) AS groups) AS groups,
    (SELECT coalesce(json_agg(largest), '[]') FROM (
        SELECT thread_id, checkpoints, bytes AS size_bytes, due_at
        FROM held WHERE thread_id IS NOT NULL ORDER BY bytes DESC, thread_id LIMIT 10
    ) AS largest) AS largest
