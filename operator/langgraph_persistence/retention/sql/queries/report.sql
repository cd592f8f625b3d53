-- name: read_only
SET TRANSACTION READ ONLY;

-- name: begin
SET TRANSACTION READ ONLY;
-- A report reads everything once, and holds no lock that a write needs.
SET LOCAL enable_seqscan = on;
SET LOCAL enable_bitmapscan = on;
SET LOCAL lock_timeout = '10s';
SET LOCAL work_mem = '64MB';
SET LOCAL max_parallel_workers_per_gather TO DEFAULT;
SET LOCAL parallel_tuple_cost = 0;
-- Planned with its values, the query drops all that the policy does not use.
SET LOCAL plan_cache_mode = force_custom_plan;
SET LOCAL enable_memoize = off;

-- name: stored_bytes
SELECT coalesce(sum(pg_total_relation_size(to_regclass(format('%I.%I', {{schema_name}}, name)))), 0)::bigint
FROM unnest($1::text[]) AS name

-- name: suggest_lz4
-- Whether most of a sample is compressed with pglz, and nothing shows that new values get lz4.
-- The application may have another role, and so other settings, than we do.
WITH size AS (
    SELECT attcompression, pg_relation_size(attrelid) AS bytes FROM pg_attribute
    WHERE attrelid = format('%I.checkpoint_blobs', {{schema_name}})::regclass AND attname = 'blob'
), sample AS (
    SELECT pg_column_compression(blob) AS method, pg_column_size(blob) AS bytes
    FROM {{schema}}.checkpoint_blobs
    TABLESAMPLE SYSTEM ((SELECT 100 / greatest(bytes / 2e6, 1) FROM size)) REPEATABLE (0)
)
SELECT EXISTS (
    SELECT FROM size, pg_settings
    WHERE name = 'default_toast_compression' AND setting = 'pglz' AND 'lz4' = ANY (enumvals)
        AND attcompression = ''
) AND (
    SELECT count(*) FILTER (WHERE method = 'lz4') = 0
        AND coalesce(sum(bytes) FILTER (WHERE method = 'pglz'), 0) > greatest(sum(bytes) / 2, 1e5)
    FROM sample
)

-- name: no_ledger
-- An empty ledger, for a database that we have not touched.
SELECT * FROM json_to_recordset('[]') AS t (
    thread_id text, state text, check_at timestamptz, written_at timestamptz, started_at timestamptz,
    first_ts timestamptz, ttl interval, from_last_write boolean, prunes boolean, removed_at timestamptz,
    override_set_at timestamptz, override_ttl interval, override_prunes boolean, unsaved_id text,
    last_checkpoint_id text, checkpoint_count integer, removed_ids integer[], kept_ids integer[],
    removed_step text, has_leftovers boolean, remembered jsonb, first_rule text, first_metadata uuid[],
    metadata uuid[], matched_ttl interval, matched_serial bigint, matched_checksum bigint,
    keep_last integer, keep_for interval, trim_at timestamptz, dated_by_id boolean
)

-- name: grace_ends_at
SELECT $1::timestamptz + {{grace_period}}

-- name: no_history
SELECT now(), NULL::interval, false, false, NULL::bigint WHERE false

-- name: history
SELECT since, ttl, from_last_write, prunes, rule_set FROM {{history}}

-- name: history_in_format_1
SELECT since, ttl, from_last_write, prunes, NULL FROM {{history}}

-- name: no_rules
SELECT * FROM rules_given WHERE false

-- name: rules
TABLE {{rules}}

-- name: ledger
TABLE {{ledger_view}}

-- name: ledger_in_format_1
-- As migration 2 will leave it.
SELECT
    thread_id, CASE WHEN state IN ('stray', 'forming') THEN 'awaiting_checkpoint' ELSE state END, check_at,
    written_at, CASE WHEN state IN ('live', 'pruned') THEN coalesce(started_at, 'infinity') END, first_ts,
    ttl, from_last_write, prunes, swept_at, own_since, CASE WHEN own_since IS NOT NULL THEN ttl END, prunes,
    unsaved_id, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
    false
FROM {{ledger_view}}

-- name: threads
-- What the thread settings $1 to $7 do with the stored threads. $8 says whether threads are swept at
-- all, $9 whether to read sizes, $10 whether the settings replace the installed ones, and $12 whether
-- threads may be dated by their ids. $11 is the one thread to read, if any.
WITH rules_given AS MATERIALIZED (
    SELECT 0::bigint AS rule_set, * FROM {{parse_rules}}($4::text::jsonb) AS parsed
), rules AS MATERIALIZED (
    TABLE rules_given UNION ALL {{rules_rows}}
), settings AS NOT MATERIALIZED (
    SELECT ttl, $2::boolean AS from_last_write, $3::boolean AS prunes,
        $5::timestamptz AS threads_included_since, $6::timestamptz AS edited_at, $7::boolean AS preexisting,
        CASE WHEN $4::text <> '[]' THEN 0::bigint END AS rule_set, EXISTS (TABLE rules) AS reads_metadata,
        least(ttl, (SELECT min(r.ttl) FROM rules_given r)) AS shortest_ttl, NULL::integer AS keep_last,
        -1::bigint AS serial
    FROM (SELECT make_interval(secs => $1::float8 * 60) AS ttl) AS given
), earlier (since, ttl, from_last_write, prunes, rule_set) AS ({{history_rows}}), history AS MATERIALIZED (
    SELECT *, lead(since) OVER (ORDER BY since) AS replaced_at FROM (
        TABLE earlier UNION ALL SELECT now(), ttl, from_last_write, prunes, rule_set FROM settings WHERE $10
    ) AS all_settings
), stored AS (
    -- A row takes about 120 bytes and its key, beside its values.
    SELECT thread_id AS id, count(checkpoint_id) AS count, max(checkpoint_id) AS last_id,
        min(checkpoint_id) FILTER (WHERE $12 AND is_root) AS first_id, count(*) > count(checkpoint_id) AS has_parts,
        ((120 + octet_length(thread_id)) * count(*) + CASE WHEN $9 THEN coalesce(sum(size), 0) ELSE 0 END)::float8 AS bytes
    FROM (
        SELECT thread_id, checkpoint_id, checkpoint_ns = '', pg_column_size(checkpoint) + pg_column_size(metadata), ctid
        FROM {{schema}}.checkpoints
        UNION ALL SELECT thread_id, NULL, false, pg_column_size(blob), ctid FROM {{schema}}.checkpoint_blobs
        UNION ALL SELECT thread_id, NULL, false, pg_column_size(blob), ctid FROM {{schema}}.checkpoint_writes
    ) AS every_row (thread_id, checkpoint_id, is_root, size, ctid)
    WHERE {{chosen}} AND {{tell_progress}} GROUP BY 1
)
SELECT
    stored.id AS thread_id, stored.count AS checkpoints, stored.bytes, fate.due_at,
    coalesce(thread.first_ts, nullif(thread.started_at, 'infinity'),
        CASE WHEN stored.count = 0 THEN thread.written_at END) AS born_at,
    fate.due_at IS NOT NULL AND d.action = 'prune' AS keeps_latest,
    CASE WHEN fate.due_at IS NOT NULL THEN d.delayed_by END AS delayed_by,
    CASE
        WHEN fate.due_at IS NOT NULL THEN NULL
        WHEN NOT $8 THEN 'NoPolicy'
        WHEN thread.override_set_at IS NOT NULL AND thread.override_ttl IS NULL THEN 'OwnTtlIsNever'
        WHEN thread.state = 'pruned' THEN 'AlreadyPruned'
        WHEN matched.ttl IS NULL AND matched.rule IS NOT NULL THEN 'RuleNeverExpires'
        WHEN matched.ttl IS NULL THEN 'NoDefaultTtl'
        WHEN thread.started_at = 'infinity' THEN 'UnreadableTime'
        WHEN thread.first_rule IS NOT NULL OR settings.threads_included_since IS NOT NULL
            THEN 'BeganWithNoTtl'
        ELSE 'BeganBeforePolicy'
    END AS exempt,
    thread.override_set_at IS NOT NULL AS overridden,
    CASE WHEN settings.threads_included_since IS NULL THEN thread.first_rule ELSE at_first.rule END AS first_rule,
    at_first.ttl > matched.ttl AS first_ttl_is_longer,
    CASE WHEN thread.override_set_at IS NULL THEN matched.rule END AS rule,
    thread.started_at > (SELECT max(since) FROM history) AS is_new, thread.remembered,
    -- A prune leaves about one checkpoint's share.
    stored.bytes * CASE WHEN d.action = 'prune' THEN 1 - 1.0 / greatest(stored.count, 1) ELSE 1 END AS freed
FROM settings
CROSS JOIN stored
LEFT JOIN (SELECT * FROM ({{ledger_rows}}) AS ledger WHERE {{chosen}}) AS known ON known.thread_id = stored.id
CROSS JOIN LATERAL (
    SELECT thread_id, state, written_at, started_at, first_ts, ttl, from_last_write, prunes, removed_at,
        override_set_at, override_ttl, override_prunes, checkpoint_count, has_leftovers,
        remembered, first_rule, first_metadata, metadata, matched_ttl, matched_serial, trim_at
    FROM (
        SELECT * FROM {{adopted_row}}(stored.id, stored.count, stored.first_id, stored.last_id) AS adopted
        WHERE $12 AND known.thread_id IS NULL
        UNION ALL
        SELECT * FROM {{corrected_row}}(known, settings, stored.id, stored.count, stored.last_id) AS corrected
    ) AS checked
    UNION ALL
    SELECT known.thread_id, known.state, known.written_at, known.started_at, known.first_ts, known.ttl,
        known.from_last_write, known.prunes, known.removed_at, known.override_set_at, known.override_ttl,
        known.override_prunes, known.checkpoint_count, known.has_leftovers,
        known.remembered, known.first_rule, known.first_metadata, known.metadata, known.matched_ttl,
        known.matched_serial, known.trim_at
    LIMIT 1
) AS thread
CROSS JOIN LATERAL {{deadline}}(thread, settings) AS d
CROSS JOIN LATERAL {{match_rule}}(settings.rule_set, settings.ttl, stored.id, thread.metadata, true) AS matched
LEFT JOIN LATERAL (
    SELECT * FROM {{match_rule}}(settings.rule_set, settings.ttl, stored.id, thread.first_metadata, false) AS one
    WHERE $11 IS NOT NULL AND settings.threads_included_since IS NOT NULL OFFSET 0
) AS at_first ON true
CROSS JOIN LATERAL (SELECT CASE WHEN $8 THEN d.due_at END AS due_at OFFSET 0) AS fate
-- A placeholder counts as deleted.
WHERE (stored.last_id LIKE {{placeholder_ids}} AND NOT stored.has_parts) IS NOT TRUE

-- name: one_thread
SELECT thread_id, checkpoints, bytes::bigint AS size_bytes, due_at, rule, first_rule,
    CASE WHEN keeps_latest THEN 'prune' WHEN due_at IS NOT NULL THEN 'delete' END AS action,
    CASE
        WHEN exempt IS NOT NULL THEN exempt
        WHEN overridden THEN 'OwnTtl'
        WHEN delayed_by = 'grace period' THEN 'GracePeriod'
        WHEN delayed_by IS NOT NULL OR first_ttl_is_longer THEN 'FirstTtl'
        WHEN rule IS NOT NULL THEN 'Rule'
        ELSE 'DefaultTtl'
    END AS why
FROM ({{rows}}) AS found

-- name: items
-- Every stored item. Those with no expiry get $1 minutes if that is not null, and $2 says whether the
-- store is swept at all.
SELECT
    NULL AS thread_id, NULL::bigint AS checkpoints, bytes, CASE WHEN $2 THEN ends_at END AS due_at,
    created_at AS born_at, false AS keeps_latest, NULL AS delayed_by,
    CASE WHEN ends_at IS NULL THEN 'NoExpiry' WHEN NOT $2 THEN 'StoreNotSwept' END AS exempt,
    NULL AS rule, false AS is_new, NULL::jsonb AS remembered, bytes AS freed
FROM {{schema}}.store, LATERAL (
    SELECT 100 + pg_column_size(value) AS bytes,
        coalesce(expires_at, now() + make_interval(mins => $1)) AS ends_at
) AS item
WHERE {{tell_progress}}

-- name: summary
-- Sums up `threads` or `items`: by fate, by which of the horizons each expires within, and by age.
WITH held AS MATERIALIZED ({{rows}})
SELECT
    (SELECT coalesce(json_agg(groups), '[]') FROM (
        SELECT
            exempt, rule, keeps_latest, delayed_by, checkpoints = 0 AS without_checkpoint,
            width_bucket(due_at, (
                SELECT array_agg(now() + make_interval(mins => horizon) + '1 microsecond')
                FROM unnest({{horizons}}::integer[]) AS horizon
            )) AS bucket,
            coalesce(born_at, '-infinity') < now() - make_interval(secs => {{older_than}}::float8 * 60) AS older,
            count(*) AS count, sum(bytes)::float8 AS bytes, sum(freed)::float8 AS freed,
            extract(epoch FROM now() - min(greatest(due_at, 'epoch')))::float8 AS overdue_seconds
        FROM held GROUP BY 1, 2, 3, 4, 5, 6, 7
    ) AS groups) AS groups,
    (SELECT coalesce(json_agg(largest), '[]') FROM (
        SELECT thread_id, checkpoints, bytes::bigint AS size_bytes, due_at
        FROM held WHERE thread_id IS NOT NULL ORDER BY bytes DESC, thread_id LIMIT 10
    ) AS largest) AS largest,
    (SELECT coalesce(json_agg(sample), '[]') FROM (
        -- The thread at each of 200 even steps through all bytes, from the shortest thread to the longest.
        SELECT thread_id, bytes::float8, exempt IS DISTINCT FROM 'OwnTtlIsNever' AS may_be_trimmed,
            (ceil(so_far / step) - ceil((so_far - bytes) / step)) / 200 AS share
        FROM (
            SELECT thread_id, bytes, exempt,
                sum(bytes::float8) OVER (ORDER BY checkpoints, bytes::float8 ROWS UNBOUNDED PRECEDING) AS so_far,
                (SELECT (sum(bytes) + 1)::float8 / 200 FROM held) AS step
            FROM held WHERE thread_id IS NOT NULL AND {{with_sample}}
        ) AS lined_up
        WHERE ceil(so_far / step) > ceil((so_far - bytes) / step)
    ) AS sample) AS sample,
    ARRAY(
        SELECT key FROM (
            SELECT array_agg(thread_id) AS ids, array_agg(remembered) AS lost FROM (
                SELECT thread_id, remembered FROM held
                WHERE cardinality({{rule_keys}}::text[]) > 0 AND (is_new OR {{proposed}})
                ORDER BY born_at DESC LIMIT {{new_threads}}
            ) AS newest
        ) AS new, LATERAL {{unseen_keys}}(new.ids, new.lost, {{rule_keys}}::text[]) AS unseen
    ) AS unseen_keys

-- name: by_primary_key
-- See find_checkpoint.sql.
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL enable_seqscan = off;
SET LOCAL enable_sort = off;
SET LOCAL enable_incremental_sort = off;

-- name: kept_bytes
-- What stays of each of the threads $1 when it is trimmed to $2 checkpoints and $3 minutes.
WITH settings AS MATERIALIZED (
    SELECT array_agg($2::integer) AS counts, array_agg(make_interval(secs => $3::float8 * 60)) AS ages
    FROM unnest($1::text[])
), kept AS MATERIALIZED (
    SELECT k.thread_id, k.checkpoint_ns, k.checkpoint_id, c.*
    FROM settings, LATERAL {{needed_checkpoints}}($1::text[], settings.counts, settings.ages, false) AS k, LATERAL (
        SELECT pg_column_size(checkpoint) + pg_column_size(metadata) AS size,
            checkpoint -> 'channel_versions' AS versions
        FROM {{schema}}.checkpoints WHERE ctid = k.location OFFSET 0
    ) AS c
)
SELECT thread_id, sum(bytes)::float8 FROM (
    SELECT thread_id, sum(120 + octet_length(thread_id) + size) AS bytes FROM (
        SELECT thread_id, checkpoint_ns, checkpoint_id, NULL, size, true FROM kept
        UNION ALL
        SELECT thread_id, checkpoint_ns, key, value, NULL, true FROM kept, jsonb_each_text(versions)
        UNION ALL
        SELECT thread_id, checkpoint_ns, channel, version, coalesce(pg_column_size(blob), 0), false
        FROM {{schema}}.checkpoint_blobs WHERE thread_id = ANY ($1)
        UNION ALL
        SELECT thread_id, checkpoint_ns, checkpoint_id, NULL, coalesce(pg_column_size(blob), 0), false
        FROM {{schema}}.checkpoint_writes WHERE thread_id = ANY ($1)
    ) AS named (thread_id, checkpoint_ns, name, version, size, stays)
    GROUP BY thread_id, checkpoint_ns, name, version HAVING bool_or(stays)
) AS parts GROUP BY 1
