-- name: search
SET TRANSACTION READ ONLY;
-- A search holds no lock that a write needs. It is planned with its values, which makes a long list
-- of them one hash lookup.
SET LOCAL lock_timeout = '10s';
SET LOCAL plan_cache_mode = force_custom_plan;

-- name: one_pass
SET LOCAL enable_seqscan = on;
SET LOCAL enable_indexscan = off;
SET LOCAL max_parallel_workers_per_gather TO DEFAULT;

-- name: with_indexes
SET LOCAL enable_indexscan = on;

-- name: by_metadata
-- The threads of which a checkpoint passes one of the tests, each a key with its values.
SELECT array_agg(DISTINCT thread_id COLLATE "C") FROM {{schema}}.checkpoints
WHERE CASE WHEN {{tell_progress}} THEN {{tests}} END

-- name: by_remembered_metadata
-- The threads of which a removed checkpoint had one of the keys $1 with its value in $2. The ledger
-- knows that of the newest checkpoint to carry a key, and of the thread's first.
WITH wanted AS MATERIALIZED (
    SELECT hash FROM unnest($1::text[], $2::text[]) AS pair (key, value), LATERAL {{metadata_hash}}(key, value)
)
SELECT array_agg(thread_id) FROM (
    SELECT thread_id, last_checkpoint_id, unnest(first_metadata) AS hash
    FROM {{ledger_view}} WHERE first_metadata IS NOT NULL
    UNION ALL
    SELECT thread_id, last_checkpoint_id, (value ->> 1)::uuid
    FROM {{ledger_view}}, jsonb_each(remembered) WHERE remembered IS NOT NULL
) AS known
-- Unless another thread has taken the id where no trigger saw it.
WHERE CASE WHEN hash IN (TABLE wanted) THEN NOT EXISTS (
    SELECT FROM {{first_checkpoint}}(thread_id) AS first
    WHERE first.checkpoint_id > last_checkpoint_id AND first.metadata -> 'step' IN ('-1', '-2')
) END

-- name: stored_threads
-- Those of the ids $1 that have rows, apart from a placeholder.
SELECT ARRAY(
    SELECT id FROM unnest($1::text[]) AS id
    WHERE EXISTS (SELECT FROM {{schema}}.checkpoints
            WHERE thread_id = id AND checkpoint_id NOT LIKE {{placeholder_ids}} OFFSET 0)
        OR EXISTS (SELECT FROM {{schema}}.checkpoint_blobs WHERE thread_id = id OFFSET 0)
        OR EXISTS (SELECT FROM {{schema}}.checkpoint_writes WHERE thread_id = id OFFSET 0)
)

-- name: not_in_ledger
SELECT ARRAY(SELECT unnest($1::text[]) EXCEPT SELECT thread_id FROM {{ledger}} WHERE thread_id = ANY ($1))

-- name: collation
-- The locale by which the column $2 of the table $1 sorts, or null if it has rules of its own. The
-- catalogs' columns are read by name, since each major version has others.
SELECT CASE
    WHEN current_setting('server_encoding') <> 'UTF8' THEN NULL
    WHEN c.collprovider <> 'd' THEN CASE WHEN own ->> 'collicurules' IS NULL THEN
        coalesce(own ->> 'colllocale', own ->> 'colliculocale', own ->> 'collcollate') END
    WHEN db ->> 'daticurules' IS NULL THEN coalesce(db ->> 'datlocale', db ->> 'daticulocale', db ->> 'datcollate')
END
FROM pg_attribute a JOIN pg_collation c ON c.oid = a.attcollation, pg_database d, to_jsonb(c) AS own, to_jsonb(d) AS db
WHERE a.attrelid = format('%I.%I', {{schema_name}}, $1::text)::regclass AND a.attname = $2::text
    AND d.datname = current_database()

-- name: prefixes_in_ranges
-- The values that start with one of $1, which lie from its $2 up to its $3 in the primary key.
SELECT array_agg(value) FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (start, low, high), LATERAL (
    SELECT DISTINCT t.{{column}} FROM {{schema}}.{{table}} t
    WHERE t.{{column}} >= low AND t.{{column}} < high AND starts_with(t.{{column}} COLLATE "C", start)
) AS found (value)

-- name: prefixes_anywhere
SELECT array_agg(DISTINCT {{column}} COLLATE "C") FROM {{schema}}.{{table}}
WHERE {{column}} COLLATE "C" ^@ ANY ($1::text[])

-- name: count_items
SELECT count(*) FROM {{schema}}.store WHERE {{column}} = ANY ($1::text[])

-- name: delete_items
-- Up to $2 items of the namespaces $1. Their vectors follow by LangGraph's foreign key.
WITH picked AS MATERIALIZED (
    SELECT {{column}}, key FROM {{schema}}.store WHERE {{column}} = ANY ($1::text[]) LIMIT $2
), deleted AS (
    DELETE FROM {{schema}}.store s USING picked p WHERE (s.{{column}}, s.key) = (p.{{column}}, p.key) RETURNING 1
)
SELECT (SELECT count(*) FROM picked) AS picked, count(*) AS deleted FROM deleted

-- name: durable
-- A receipt must outlast a crash, whatever the role's own setting is.
SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off';

-- name: application_tables
SELECT *, quote_ident(current_user) AS role FROM {{application_tables}}()
