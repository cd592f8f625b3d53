-- name: begin
-- Opens every transaction of ours. The settings are local, since PgBouncer shares sessions, and they
-- replace whatever the role or the database has.
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL statement_timeout = 0;
SET LOCAL search_path = pg_catalog, pg_temp;
SET LOCAL row_security = on;
SET LOCAL lock_timeout = {{lock_timeout}};
-- A frozen client must not sit on locks that the application waits for.
SET LOCAL idle_in_transaction_session_timeout = '20s';
-- A batch is a few index lookups, whatever the statistics claim about threads of uneven size.
SET LOCAL enable_indexscan = on;
SET LOCAL enable_nestloop = on;
SET LOCAL enable_seqscan = off;
SET LOCAL enable_bitmapscan = off;
SET LOCAL enable_sort = on;
-- What a batch runs is in functions, which a connection plans once. Prepared statements would do the
-- same, but they do not pass PgBouncer.
SET LOCAL plan_cache_mode = force_generic_plan;
SET LOCAL jit = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL work_mem = '16MB';

-- name: no_transaction_timeout
-- PostgreSQL 17 and later.
SET LOCAL transaction_timeout = 0;

-- name: no_idle_timeout
-- One connection may wait for the other. Behind a pooler, whose process id is its own, the server's
-- session is not ours to change.
SELECT pg_catalog.set_config('idle_session_timeout', '0', false)
WHERE pg_catalog.pg_backend_pid() OPERATOR(pg_catalog.=) {{server_pid}};

-- name: own_path
SET LOCAL search_path TO DEFAULT;

-- name: schemas_on_path
SELECT pg_catalog.current_schemas(false)::pg_catalog.text[]

-- name: batch
-- A batch is atomic without waiting for the disk. The work's last commit flushes all before it.
SET LOCAL synchronous_commit = off;
-- So that a deferred constraint of the application's fails the row, not the batch's commit.
SET CONSTRAINTS ALL IMMEDIATE;
-- A change of policy waits for this batch, and the next batch waits for the change.
LOCK TABLE {{policy}} IN ROW SHARE MODE;

-- name: application_path
-- The application's own triggers find their tables as they do in its sessions.
SET LOCAL search_path TO DEFAULT;
SELECT pg_catalog.set_config('search_path', pg_catalog.concat_ws(', ',
    'pg_catalog', pg_catalog.quote_ident({{schema_name}}),
    nullif(pg_catalog.current_setting('search_path'), '')
), true);

-- name: flush
-- A write whose commit waits for the disk, and so for every batch before it, whatever the role's
-- own setting is.
SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off';
UPDATE {{policy}} SET last_sweep_at = now()

-- name: estimated_rows
-- Of the tables $1. Until one has been vacuumed or analyzed, a row is taken to have 500 bytes.
SELECT coalesce(sum(pg_relation_size(oid) / 8192 * CASE WHEN reltuples > 0 THEN reltuples / relpages ELSE 16 END), 0)::float8
FROM pg_class WHERE relnamespace = to_regnamespace(quote_ident({{schema_name}})) AND relname = ANY ($1::text[]::name[])

-- name: send_notices
SET LOCAL client_min_messages = notice;

-- name: failed_trigger
-- The application's trigger whose function the error context $1 names.
SELECT format('the trigger %I on %s', g.tgname, g.tgrelid::regclass)
FROM pg_trigger g JOIN pg_proc f ON f.oid = g.tgfoid JOIN pg_class c ON c.oid = g.tgrelid
WHERE c.relnamespace = to_regnamespace(quote_ident({{schema_name}})) AND NOT g.tgisinternal
    AND g.tgname <> 'zz_langgraph_ttl' AND strpos($1, quote_ident(f.proname) || '()') > 0
ORDER BY c.relname = ANY ($2::text[]::name[]) DESC LIMIT 1
