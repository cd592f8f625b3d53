-- name: tables
-- The tables that bear LangGraph's names: their shape, and this role's rights on them.
SELECT
    c.relname::text AS name,
    format('%I.%I', n.nspname, c.relname) AS qualified,
    c.relkind = 'r' AND NOT c.relhassubclass AS ordinary,
    row_security_active(c.oid) AS row_security,
    c.relforcerowsecurity AS forced,
    ARRAY(
        SELECT a.attname || ' ' || format_type(a.atttypid, NULL) FROM pg_attribute a
        WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    ) AS columns,
    (
        SELECT ARRAY(SELECT pg_get_indexdef(i.indexrelid, n, false) FROM generate_series(1, i.indnkeyatts) n)
        FROM pg_index i WHERE i.indrelid = c.oid AND i.indisprimary
    ) AS primary_key,
    ARRAY(
        SELECT privilege FROM unnest('{SELECT, UPDATE, DELETE, TRIGGER}'::text[]) AS privilege
        WHERE has_table_privilege(c.oid, privilege)
    ) AS privileges,
    (
        -- After a schema is renamed, its triggers still belong to the old name.
        SELECT g.tgenabled IN ('O', 'A') AND g.tgfoid::regproc::text LIKE '%' || {{suffix}}
        FROM pg_trigger g WHERE g.tgrelid = c.oid AND g.tgname = 'zz_langgraph_ttl'
    ) AS trigger_works,
    has_schema_privilege(n.oid, 'USAGE') AS reachable,
    quote_ident(n.nspname) AS schema,
    quote_ident(current_user) AS role
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = {{schema_name}} AND c.relname = ANY ($1::text[]::name[])

-- name: objects
-- Which of our objects exist, and what this role may do about the rest.
SELECT
    n.oid IS NOT NULL AS has_schema,
    policy.oid IS NOT NULL AS has_policy,
    pg_has_role(policy.relowner, 'USAGE') AS owns_policy,
    policy.relowner::regrole::text AS policy_owner,
    -- A REVOKE takes rights from an owner too, and pg_restore --no-acl leaves a table with no list of them.
    has_table_privilege(policy.relowner, policy.oid, 'UPDATE') AND EXISTS (
        SELECT FROM pg_class
        WHERE relnamespace = n.oid AND relname = ('history_' || {{suffix}})::name AND relacl IS NOT NULL
    ) AS has_rights,
    n.oid IS NULL OR n.nspacl IS NULL AND pg_has_role(n.nspowner, 'USAGE') AS schema_lacks_rights,
    coalesce(has_schema_privilege(n.oid, 'CREATE'), has_database_privilege(current_database(), 'CREATE'))
        AS may_create,
    quote_ident(current_user) AS role,
    quote_ident(current_database()) AS database
FROM (SELECT) AS one
LEFT JOIN pg_namespace n ON n.nspname = 'langgraph_ttl'
LEFT JOIN pg_class policy ON policy.relnamespace = n.oid AND policy.relname = ('policy_' || {{suffix}})::name

-- name: possible_owners
-- Of the owner of LangGraph's tables, the role $1 and this role: those that this role can act as, and
-- that see every row. The triggers run with the rights of the role that owns our objects.
SELECT r.oid::regrole::text AS role, r.oid = coalesce(c.relowner, d.datdba) AS owns_tables
FROM pg_database d
LEFT JOIN pg_namespace n ON n.nspname = {{schema_name}}
LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'checkpoints'
JOIN pg_roles r ON r.oid = ANY (ARRAY[coalesce(c.relowner, d.datdba),
    to_regrole($1), quote_ident(current_user)::regrole])
WHERE d.datname = current_database() AND pg_has_role(r.oid, 'USAGE')
    AND pg_has_role(r.oid, CASE WHEN current_setting('server_version_num') < '16' THEN 'MEMBER' ELSE 'SET' END)
    -- An object's owner must be able to create it, or we must be able to allow that.
    AND NOT EXISTS (
        SELECT FROM pg_namespace WHERE nspname = 'langgraph_ttl'
            AND NOT has_schema_privilege(r.oid, oid, 'CREATE') AND NOT pg_has_role(nspowner, 'USAGE')
    )
    AND (c.oid IS NULL OR has_schema_privilege(r.oid, n.oid, 'USAGE')
        AND has_table_privilege(r.oid, c.oid, 'SELECT')
        AND (NOT c.relrowsecurity OR r.rolsuper OR r.rolbypassrls
            OR pg_has_role(r.oid, c.relowner, 'USAGE') AND NOT c.relforcerowsecurity))

-- name: our_objects
-- What this schema has in langgraph_ttl, in an order in which it can be dropped. A trigger that has
-- our rights goes before the one that checks the caller's.
(SELECT 'FUNCTION' AS kind, oid::regprocedure::text AS name,
    prorettype = 'trigger'::regtype AS is_trigger FROM pg_proc
WHERE pronamespace = to_regnamespace('langgraph_ttl') AND right(proname, 16) = {{suffix}}
ORDER BY prosecdef DESC)
UNION ALL
(SELECT CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END, oid::regclass::text, false FROM pg_class
WHERE relnamespace = to_regnamespace('langgraph_ttl') AND right(relname, 16) = {{suffix}}
    AND relkind IN ('v', 'r')
ORDER BY relkind DESC)

-- name: shared_objects
-- The schema, and the functions $1, that all LangGraph schemas share. What another role made stays
-- theirs. The functions call each other, so they are one role's as a whole.
SELECT
    pg_has_role(n.nspowner, 'USAGE') AS owns_schema,
    n.nspowner::regrole::text AS schema_owner,
    has_database_privilege(current_database(), 'CREATE') AS may_create_schemas,
    EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid) AS in_use,
    f.*
FROM pg_namespace n, LATERAL (
    SELECT
        coalesce(array_agg(oid::regprocedure::text), '{}') AS functions,
        (array_agg(proowner::regrole::text ORDER BY oid))[1] AS functions_owner,
        coalesce(every(pg_has_role(proowner, 'USAGE')), true) AS owns_functions,
        coalesce(max(substring(prosrc FROM '-- Version ([0-9]+)')::integer), 0) AS functions_version
    FROM pg_proc WHERE pronamespace = n.oid AND proname = ANY ($1::text[]::name[])
) AS f
WHERE n.nspname = 'langgraph_ttl'

-- name: policy_tables
SELECT format('langgraph_ttl.%I', relname) FROM pg_class
WHERE relnamespace = to_regnamespace('langgraph_ttl') AND relkind = 'r' AND relname ~ '^policy_[0-9a-f]{16}$'

-- name: read_format
-- What any role may read of the policy row, in every format. Its other columns can hold thread ids.
SELECT format, functions_digest, document, serial, preexisting, included_since, now() FROM {{policy}}

-- name: read_versions
-- What any role may read from format 2 on.
SELECT functions_version, threads_included_since, edited_at FROM {{policy}}

-- name: read_policy
SELECT *, clock_timestamp() AS now, edited_at + {{grace_period}} AS grace_ends_at FROM {{policy}}

-- name: lock_installers
-- One installer at a time in a database. The lock timeout keeps this wait from deadlocking with
-- a CREATE INDEX CONCURRENTLY in setup().
SELECT pg_advisory_xact_lock(hashtext('langgraph_ttl'));

-- name: lock_policy
-- Only our own batches hold this up, and the application's triggers can still read the policy.
SET LOCAL lock_timeout = '10s';
LOCK TABLE {{policy}} IN EXCLUSIVE MODE;
SET LOCAL lock_timeout = {{lock_timeout}};

-- name: stop_autovacuum
-- This lock lets the application read and write, so we can wait for it: past deadlock_timeout, when
-- autovacuum gives way to us, but not twice that, when a CREATE INDEX CONCURRENTLY in setup()
-- could be the one to find a deadlock with us, and fail.
SELECT set_config('lock_timeout', (setting::bigint * 3 / 2)::text, true)
FROM pg_settings WHERE name = 'deadlock_timeout';
LOCK TABLE {{tables}} IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = {{lock_timeout}};

-- name: create_schema
CREATE SCHEMA langgraph_ttl;
COMMENT ON SCHEMA langgraph_ttl IS
    'Expiry of LangGraph threads and store items. `lgpersist uninstall` removes it.';

-- name: open_schema
GRANT USAGE ON SCHEMA langgraph_ttl TO PUBLIC;

-- name: create_trigger_on_checkpoints
-- Named to fire last, on the row as the application's own triggers leave it.
CREATE OR REPLACE TRIGGER zz_langgraph_ttl BEFORE INSERT ON {{schema}}.checkpoints
FOR EACH ROW EXECUTE FUNCTION {{on_checkpoint}}();

-- name: create_trigger_on_checkpoint_writes
-- Once for each task, and for interrupts, resumes and errors, whose idx is negative.
CREATE OR REPLACE TRIGGER zz_langgraph_ttl BEFORE INSERT ON {{schema}}.checkpoint_writes
FOR EACH ROW WHEN (NEW.idx <= 0) EXECUTE FUNCTION {{on_task_write}}();

-- name: create_trigger_on_store
-- Only for retention.store.enforceDefault and includeExisting. On UPDATE too: when the JS store
-- overwrites an item, it sets the expiry from its own argument.
CREATE OR REPLACE TRIGGER zz_langgraph_ttl BEFORE INSERT OR UPDATE ON {{schema}}.store
FOR EACH ROW WHEN (NEW.expires_at IS NULL OR current_setting('langgraph_ttl.backfill', true) = 'on')
EXECUTE FUNCTION {{on_item}}('{{client}}');

-- name: grant_to_all
-- None of this shows a thread to a role that may not read it.
GRANT SELECT (
    format, functions_digest, functions_version, schema_name, document, serial, unwatched, preexisting,
    included_since, threads_included_since, edited_at, sweeps_threads, ttl, from_last_write, prunes,
    rule_set, shortest_ttl, reads_metadata
) ON {{policy}} TO PUBLIC;
GRANT SELECT ON {{history}}, {{rules}}, {{ledger_view}} TO PUBLIC;
GRANT SELECT, INSERT ON {{override_requests}}, {{erase_requests}} TO PUBLIC;

-- name: mark_installed
UPDATE {{policy}} SET format = {{format}}, functions_version = {{version}}, functions_digest = '{{digest}}';

-- name: write_thread_settings
-- Puts the settings $3 to $6 in force, and if $2 says that they are new, in the history as of $1.
WITH new AS MATERIALIZED (
    SELECT make_interval(secs => $3::float8 * 60) AS ttl,
        CASE WHEN NOT $2 THEN rule_set WHEN $6::text <> '[]' THEN serial + 1 END AS rule_set
    FROM {{policy}}
), given AS MATERIALIZED (
    SELECT * FROM {{parse_rules}}($6::text::jsonb)
), replaced AS (
    UPDATE {{history}} SET replaced_at = $1 WHERE replaced_at IS NULL AND $2
), added AS (
    INSERT INTO {{history}} SELECT $1, ttl, $4, $5, NULL, rule_set FROM new WHERE $2
), added_rules AS (
    INSERT INTO {{rules}} SELECT new.rule_set, given.* FROM new, given WHERE $2
)
UPDATE {{policy}} SET
    ttl = new.ttl, from_last_write = $4, prunes = $5,
    sweeps_threads = $7, threads_included_since = $8, edited_at = $9, preexisting = $10,
    rule_set = new.rule_set,
    shortest_ttl = least(new.ttl, (SELECT min(ttl) FROM given)),
    reads_metadata = new.rule_set IS NOT NULL OR reads_metadata AND $8::timestamptz IS NOT NULL,
    rule_keys = $11,
    -- Deadlines may have come forward. If this apply is cut short, the next sweep scans in its place.
    tables_version = NULL
FROM new

-- name: write_history_settings
UPDATE {{policy}} SET keep_last = $1, keep_for = new.keep_for, trims_since = clock_timestamp()
FROM make_interval(secs => $2::float8 * 60) AS new (keep_for)
WHERE ({{policy}}.keep_last, {{policy}}.keep_for) IS DISTINCT FROM ($1::integer, new.keep_for)

-- name: write_policy
-- Puts the policy $1 in force, with its store settings $2 to $6.
UPDATE {{policy}} p SET
    document = $1::text::jsonb,
    serial = p.serial + 1,
    item_minutes = $2,
    item_refresh = $3,
    item_ttl_since = CASE WHEN $2::integer IS NOT NULL THEN coalesce(p.item_ttl_since, now()) END,
    enforced_since = CASE WHEN $4 AND $6 THEN coalesce(p.enforced_since, now()) END,
    -- It outlasts a dry run, or ending that would take in the items kept for ever since.
    included_since = CASE WHEN $5 THEN coalesce(p.included_since, CASE WHEN $6 THEN now() END) END,
    backfill_pending = p.backfill_pending OR $5 AND $6 AND p.included_since IS NULL

-- name: has_had_ttl
-- In any format.
SELECT EXISTS (SELECT FROM {{history}} h WHERE ttl IS NOT NULL OR to_jsonb(h) ->> 'rule_set' IS NOT NULL)

-- name: drop_policy
-- Without a digest, the next apply makes the functions again if this removal is cut short.
UPDATE {{policy}} SET document = NULL, serial = serial + 1, functions_digest = NULL

-- name: delete_placeholders
-- Without the triggers, a placeholder would store a late approval for the next run to find.
DELETE FROM {{schema}}.checkpoints c USING {{ledger}} t
WHERE t.state NOT IN ('live', 'pruned') AND c.thread_id = t.thread_id AND c.checkpoint_ns = ''
    AND c.checkpoint_id LIKE {{placeholder_ids}} AND NOT EXISTS (SELECT FROM {{first_checkpoint}}(t.thread_id))

-- name: skip_body_checks
-- LangGraph's tables may not be there yet, and one function may call another that comes later.
SET LOCAL check_function_bodies = off;
