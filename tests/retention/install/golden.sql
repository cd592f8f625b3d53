BEGIN;

CREATE SCHEMA langgraph_ttl;
COMMENT ON SCHEMA langgraph_ttl IS
    'Expiry of LangGraph threads and store items. `lgpersist uninstall` removes it.';

GRANT USAGE ON SCHEMA langgraph_ttl TO PUBLIC;

CREATE OR REPLACE FUNCTION langgraph_ttl.schema_function(name text, schema text) RETURNS regproc
LANGUAGE plpgsql STABLE AS $$
-- Version 1.
DECLARE
    target text := coalesce(schema, (
        SELECT n.nspname FROM pg_catalog.pg_class c
        JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE c.oid = pg_catalog.to_regclass('checkpoints')
    ));
    suffix text := left(encode(sha256(convert_to(target, 'UTF8')), 'hex'), 16);
    own regproc := to_regproc('langgraph_ttl.' || quote_ident(name || '_' || suffix));
BEGIN
    IF target IS NULL THEN
        RAISE undefined_table USING MESSAGE = 'no table "checkpoints" is on the search_path; '
            'run the saver''s setup() first, or pass schema';
    ELSIF own IS NULL THEN
        RAISE undefined_object USING MESSAGE = format(
            'schema "%s" has no TTL policy, or only that of an earlier release; apply one first', target);
    END IF;
    RETURN own;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.schema_function TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.schema_function IS
    'For the functions that all schemas share: the function `name` of one LangGraph schema, '
    'by default the one whose checkpoints are on the search_path.';

CREATE OR REPLACE FUNCTION langgraph_ttl.set_thread_ttl(
    thread_id text, minutes double precision, schema text DEFAULT NULL, strategy text DEFAULT NULL
) RETURNS timestamptz LANGUAGE plpgsql AS $$
-- Version 1.
DECLARE
    deadline timestamptz;
BEGIN
    EXECUTE format('SELECT %s($1, $2, $3)', langgraph_ttl.schema_function('override', schema))
    INTO deadline USING thread_id, minutes, strategy;
    RETURN deadline;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.set_thread_ttl TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.set_thread_ttl IS
    'Gives a thread a TTL of its own, in minutes from now, or NULL for never. Returns its deadline.';

-- LangGraph's tables may not be there yet, and one function may call another that comes later.
SET LOCAL check_function_bodies = off;

-- Each LangGraph schema has its own set of these objects, owned by the role that applied its policy.

CREATE TABLE langgraph_ttl.policy_efa1f375d76194fa (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    format integer NOT NULL,
    functions_digest text,
    schema_name text NOT NULL,
    document jsonb,
    serial bigint NOT NULL DEFAULT 0,

    -- The document's thread settings, in the form that SQL reads.
    ttl interval,
    from_last_write boolean NOT NULL DEFAULT false,
    prunes boolean NOT NULL DEFAULT false,
    include_existing boolean NOT NULL DEFAULT false,

    -- Passes over all threads that are under way, each as the id to go on from.
    date_from text,
    rearm_from text,
    -- The triggers were missing for a time, so the ledger may be out of date.
    unwatched boolean NOT NULL DEFAULT false,
    -- The tables were there before the first TTL, so their threads are exempt whatever `ts` says.
    preexisting boolean NOT NULL DEFAULT false,
    existing_threads bigint NOT NULL DEFAULT 0,
    undated_threads bigint NOT NULL DEFAULT 0,
    undated_example text,

    -- The document's store settings, each with the time since when it holds.
    item_minutes integer,
    item_refresh boolean NOT NULL DEFAULT true,
    item_ttl_since timestamptz,
    enforced_since timestamptz,
    included_since timestamptz,
    backfill_pending boolean NOT NULL DEFAULT false,
    expiring_item_seen_at timestamptz,

    last_sweep_at timestamptz
);
INSERT INTO langgraph_ttl.policy_efa1f375d76194fa (format, schema_name) VALUES (1, 'public');
GRANT SELECT (
    format, functions_digest, schema_name, document, serial, unwatched, preexisting, included_since
) ON langgraph_ttl.policy_efa1f375d76194fa TO PUBLIC;

-- Every thread setting there has been, for threads that are found after they began.
CREATE TABLE langgraph_ttl.history_efa1f375d76194fa (
    since timestamptz PRIMARY KEY,
    ttl interval,
    from_last_write boolean NOT NULL,
    prunes boolean NOT NULL
);
GRANT SELECT ON langgraph_ttl.history_efa1f375d76194fa TO PUBLIC;

-- One row for each thread. Its lock orders a sweep against a write.
CREATE TABLE langgraph_ttl.ledger_efa1f375d76194fa (
    -- Never later than the thread's deadline. A write leaves it alone and so touches no index.
    check_at timestamptz NOT NULL,
    written_at timestamptz NOT NULL,
    -- Null while we don't know: such a thread is never due under the policy.
    started_at timestamptz,
    -- The first checkpoint's own time, which `includeExisting` counts from.
    first_ts timestamptz,
    -- When we last deleted or pruned it: the tombstone that late writes are checked against.
    swept_at timestamptz,
    -- When it was given a TTL of its own. The three settings below are then that override.
    own_since timestamptz,
    -- The settings that it began with. A null ttl means that it does not expire.
    ttl interval,
    from_last_write boolean NOT NULL DEFAULT false,
    prunes boolean NOT NULL DEFAULT false,
    -- forming: written to, but the graph's own first checkpoint is still to come
    -- live:    has checkpoints
    -- pruned:  not written to since we pruned it
    -- deleted: has no rows
    -- stray:   has only blobs or writes, left over from a deletion
    state text NOT NULL,
    thread_id text PRIMARY KEY,
    -- The last checkpoint whose writes we deleted before any checkpoint was saved.
    unsaved_id text
) WITH (
    fillfactor = 80,
    autovacuum_vacuum_scale_factor = 0.02,
    -- Truncating takes an exclusive lock, which would stall every write of the application.
    vacuum_truncate = false
);
CREATE INDEX ON langgraph_ttl.ledger_efa1f375d76194fa (check_at);

-- Whoever may read the threads may read their deadlines, so a report needs no grant from us.
CREATE VIEW langgraph_ttl.ledger_view_efa1f375d76194fa WITH (security_barrier) AS
SELECT * FROM langgraph_ttl.ledger_efa1f375d76194fa
WHERE (SELECT has_table_privilege(to_regclass(format('%I.checkpoints', 'public')), 'SELECT'));
GRANT SELECT ON langgraph_ttl.ledger_view_efa1f375d76194fa TO PUBLIC;

-- Format 2: the ledger knows which checkpoints it has seen, so that it can be checked against them.
-- The application's writes wait for this transaction, so it rewrites few rows and no table.

-- The triggers of format 1 become those of format 2, with no write in between. Only the table that
-- loses its trigger is closed to readers, so that no reader holds one table while it waits for another.
CREATE FUNCTION langgraph_ttl.on_task_write_efa1f375d76194fa() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
DO $$
DECLARE
    g record;
BEGIN
    FOR g IN
        SELECT tgrelid::regclass AS on_table, relname FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid
        WHERE tgfoid IN (to_regproc('langgraph_ttl.on_part_efa1f375d76194fa'), to_regproc('langgraph_ttl.on_checkpoint_efa1f375d76194fa')) ORDER BY relname
    LOOP
        EXECUTE format('LOCK TABLE %s IN %s MODE', g.on_table,
            CASE g.relname WHEN 'checkpoint_blobs' THEN 'ACCESS EXCLUSIVE' ELSE 'SHARE ROW EXCLUSIVE' END);
        IF g.relname = 'checkpoint_writes' THEN
            EXECUTE format('CREATE OR REPLACE TRIGGER zz_langgraph_ttl BEFORE INSERT ON %s '
                'FOR EACH ROW WHEN (NEW.idx <= 0) EXECUTE FUNCTION langgraph_ttl.on_task_write_efa1f375d76194fa()', g.on_table);
        END IF;
    END LOOP;
END
$$;
DROP FUNCTION IF EXISTS langgraph_ttl.on_part_efa1f375d76194fa CASCADE;
DROP FUNCTION IF EXISTS langgraph_ttl.override_efa1f375d76194fa, langgraph_ttl.admit_efa1f375d76194fa, langgraph_ttl.touch_efa1f375d76194fa, langgraph_ttl.guard_efa1f375d76194fa, langgraph_ttl.record_efa1f375d76194fa, langgraph_ttl.enter_efa1f375d76194fa,
    langgraph_ttl.claim_efa1f375d76194fa, langgraph_ttl.delete_efa1f375d76194fa, langgraph_ttl.prune_efa1f375d76194fa, langgraph_ttl.tidy_efa1f375d76194fa;
DROP VIEW langgraph_ttl.ledger_view_efa1f375d76194fa;

ALTER TABLE langgraph_ttl.ledger_efa1f375d76194fa RENAME swept_at TO removed_at;
ALTER TABLE langgraph_ttl.ledger_efa1f375d76194fa RENAME own_since TO override_set_at;
ALTER TABLE langgraph_ttl.ledger_efa1f375d76194fa
    ADD override_ttl interval,
    ADD override_prunes boolean,
    ADD last_checkpoint_id text,
    ADD checkpoint_count integer,
    ADD may_be_interrupted boolean NOT NULL DEFAULT true,
    ADD removed_ids integer[],
    ADD kept_ids integer[],
    ADD removed_step text,
    ADD has_leftovers boolean NOT NULL DEFAULT false,
    ADD remembered jsonb;
UPDATE langgraph_ttl.ledger_efa1f375d76194fa SET
    override_ttl = CASE WHEN override_set_at IS NOT NULL THEN ttl END,
    override_prunes = CASE WHEN override_set_at IS NOT NULL THEN prunes END,
    ttl = CASE WHEN override_set_at IS NULL THEN ttl END,
    started_at = CASE WHEN state IN ('live', 'pruned') THEN coalesce(started_at, 'infinity') END,
    state = CASE
        WHEN state = 'stray' AND removed_at IS NOT NULL THEN 'orphan_rows'
        WHEN state IN ('stray', 'forming') THEN 'awaiting_checkpoint'
        ELSE state
    END
WHERE override_set_at IS NOT NULL OR started_at IS NULL OR state IN ('stray', 'forming');

ALTER TABLE langgraph_ttl.history_efa1f375d76194fa ADD replaced_at timestamptz;
UPDATE langgraph_ttl.history_efa1f375d76194fa h SET replaced_at = (SELECT min(since) FROM langgraph_ttl.history_efa1f375d76194fa WHERE since > h.since);

ALTER TABLE langgraph_ttl.policy_efa1f375d76194fa
    ADD functions_version integer NOT NULL DEFAULT 0,
    ADD sweeps_threads boolean NOT NULL DEFAULT false,
    ADD threads_included_since timestamptz,
    ADD edited_at timestamptz,
    ADD tables_version text,
    ADD scan_cursor text NOT NULL DEFAULT '',
    ADD scanned_at timestamptz NOT NULL DEFAULT now(),
    ADD longer_ttl_threads bigint NOT NULL DEFAULT 0,
    ADD grace_threads bigint NOT NULL DEFAULT 0;
UPDATE langgraph_ttl.policy_efa1f375d76194fa SET
    sweeps_threads = document #> '{rules, checkpointer, ttl}' IS NOT NULL,
    -- Format 1 filled in first_ts for the threads that were there when it was switched on.
    threads_included_since = CASE WHEN document #> '{rules, retention, threads, includeExisting}' = 'true'
        THEN CASE WHEN date_from IS NULL AND include_existing THEN coalesce((
            SELECT max(started_at) FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE first_ts IS NOT NULL AND isfinite(started_at)
        ), '-infinity') ELSE now() END
    END;
ALTER TABLE langgraph_ttl.policy_efa1f375d76194fa DROP include_existing, DROP date_from, DROP rearm_from;

CREATE VIEW langgraph_ttl.ledger_view_efa1f375d76194fa WITH (security_barrier) AS
SELECT * FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE (
    SELECT has_table_privilege(checkpoints, 'SELECT') AND NOT row_security_active(checkpoints)
    FROM to_regclass(format('%I.checkpoints', 'public')) AS checkpoints
);

CREATE VIEW langgraph_ttl.override_requests_efa1f375d76194fa AS
SELECT '' AS thread_id, 0::float8 AS minutes, '' AS strategy, 0::bigint AS deletable, now() AS due_at
WHERE false;

COMMENT ON VIEW langgraph_ttl.ledger_view_efa1f375d76194fa IS 'The ledger, for roles that may read every thread.';
COMMENT ON VIEW langgraph_ttl.override_requests_efa1f375d76194fa IS
    'Holds nothing. An INSERT is checked with the caller''s rights, and then sets an override.';

COMMENT ON TABLE langgraph_ttl.policy_efa1f375d76194fa IS 'One row: the retention policy of one schema, and work in progress.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.serial IS 'Rises with each new policy. A sweep stops when it does.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.sweeps_threads IS 'Without it, only erased threads are in the ledger.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.threads_included_since IS 'When threads.includeExisting was switched on.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.edited_at IS 'The last edit of the thread settings while it stayed on.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.tables_version IS 'What tables_version() gave when the last full scan began.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.unwatched IS 'The scan that is under way must reach its end at once.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.scan_cursor IS 'The thread id from which the scan goes on.';

COMMENT ON TABLE langgraph_ttl.history_efa1f375d76194fa IS 'Each thread setting that has been in force.';

COMMENT ON TABLE langgraph_ttl.ledger_efa1f375d76194fa IS
    'One row for each thread: an index to LangGraph''s tables, checked against them before a deletion.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.state IS
'awaiting_checkpoint: has rows or an override, but no root checkpoint
live: has a root checkpoint
pruned: not written to since we pruned it
deleted: we deleted it; at most a placeholder is left
orphan_rows: we deleted it, and a late run has left pending writes
missing: its rows are gone, and we did not delete them';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.check_at IS 'Never later than the deadline. A write leaves it alone.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.written_at IS 'The last write, set a little ahead by write_lead().';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.started_at IS
    'Null until a thread begins under this id. Infinity if its checkpoints have no readable time.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.first_ts IS 'The first checkpoint''s own time, for includeExisting.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.ttl IS
    'With from_last_write and prunes, the settings that it began with. Null if it had no TTL.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.override_ttl IS 'Counts from override_set_at. Null means never.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.last_checkpoint_id IS 'The newest id, as last checked against the rows.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.checkpoint_count IS 'As last checked against the rows. A write clears it.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.may_be_interrupted IS 'False if that check found no interrupt and no placeholder.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.removed_at IS 'The tombstone: when we last deleted or pruned it.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.removed_ids IS 'Hashes of the newest 100 checkpoint ids that we removed.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.kept_ids IS 'The same for those that a prune kept and gave another parent.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.removed_step IS 'The step of the latest root checkpoint that we deleted.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.unsaved_id IS 'The newest unsaved checkpoint whose writes we deleted.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.has_leftovers IS 'It took a deleted id, under which a late run has written.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.remembered IS
    'Metadata that only removed checkpoints had, as {key: [checkpoint id, metadata_hash()]}.';

CREATE OR REPLACE FUNCTION langgraph_ttl.add_thread_efa1f375d76194fa(new record, max_wait text) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = 0 AS $$
BEGIN
    PERFORM set_config('lock_timeout', max_wait, true);
    INSERT INTO langgraph_ttl.ledger_efa1f375d76194fa (
        thread_id, state, started_at, written_at, last_checkpoint_id,
        ttl, from_last_write, prunes, check_at
    )
    SELECT
        new.thread_id,
        CASE WHEN new.checkpoint_ns = '' THEN 'live' ELSE 'awaiting_checkpoint' END,
        CASE WHEN new.checkpoint_ns = '' THEN clock_timestamp() END,
        clock_timestamp() + langgraph_ttl.write_lead_efa1f375d76194fa(p.ttl),
        new.checkpoint_id,
        p.ttl, p.from_last_write, p.prunes AND p.ttl IS NOT NULL,
        coalesce(clock_timestamp() + p.ttl, 'infinity')
    FROM langgraph_ttl.policy_efa1f375d76194fa p
    WHERE p.only_row AND p.sweeps_threads AND NOT EXISTS (SELECT FROM langgraph_ttl.first_checkpoint_efa1f375d76194fa(new.thread_id))
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN true;
    END IF;

    -- The thread began where no trigger saw it, so its checkpoints date it.
    PERFORM langgraph_ttl.update_ledger_efa1f375d76194fa(ARRAY[new.thread_id]) FROM langgraph_ttl.policy_efa1f375d76194fa WHERE only_row AND sweeps_threads;
    RETURN false;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.add_thread_efa1f375d76194fa IS
    'Makes the ledger row for the thread of the checkpoint `new`. True if the thread begins with it.';

CREATE OR REPLACE FUNCTION langgraph_ttl.check_override_efa1f375d76194fa() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    checkpoints text := format('%I.checkpoints', 'public');
BEGIN
    IF NOT has_table_privilege(checkpoints, 'DELETE') THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'a thread''s TTL deletes it, so setting one needs: GRANT DELETE ON %s TO %I',
            checkpoints, current_user);
    ELSIF NEW.thread_id IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'thread_id is NULL';
    ELSIF NOT (NEW.minutes > 0 AND NEW.minutes <= 525600000) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'minutes is %s; give a number above 0 and up to 525600000, or NULL for never', NEW.minutes);
    ELSIF NEW.strategy NOT IN ('delete', 'keep_latest') THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'strategy is %L; give ''delete'' or ''keep_latest''', NEW.strategy);
    END IF;

    -- Under row security, only a DELETE shows which rows the caller may delete. It is rolled back.
    NEW.deletable := NULL;
    IF row_security_active(checkpoints) THEN
        BEGIN
            PERFORM set_config('search_path', format('pg_catalog, %I, pg_temp', 'public'), true);
            DELETE FROM "public".checkpoints WHERE thread_id = NEW.thread_id;
            GET DIAGNOSTICS NEW.deletable = ROW_COUNT;
            RAISE SQLSTATE 'LGTTL';
        EXCEPTION WHEN SQLSTATE 'LGTTL' THEN
        END;
    END IF;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.check_override_efa1f375d76194fa IS 'Checks a request for an override, with the caller''s rights.';
CREATE OR REPLACE TRIGGER check_first INSTEAD OF INSERT ON langgraph_ttl.override_requests_efa1f375d76194fa
FOR EACH ROW EXECUTE FUNCTION langgraph_ttl.check_override_efa1f375d76194fa();

CREATE OR REPLACE FUNCTION langgraph_ttl.check_parent_efa1f375d76194fa(
    new record, t langgraph_ttl.ledger_efa1f375d76194fa, came_back boolean, starts_over boolean
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    parent text := new.parent_checkpoint_id;
    -- For a subgraph with a memory of its own, which later runs read: the checkpoint that called it.
    caller text := CASE WHEN strpos(new.checkpoint_ns, ':') = 0 THEN new.metadata -> 'parents' ->> '' END;
    late boolean;
BEGIN
    IF hashtext(caller) = ANY (t.removed_ids) THEN
        late := NOT EXISTS (SELECT FROM langgraph_ttl.find_checkpoint_efa1f375d76194fa(t.thread_id, '', caller));
    ELSIF parent IS NOT NULL THEN
        -- LangGraph saves only the channels that changed, so the others would be lost with no error.
        late := (NOT came_back OR hashtext(parent) = ANY (t.removed_ids))
            AND NOT EXISTS (SELECT FROM langgraph_ttl.find_checkpoint_efa1f375d76194fa(t.thread_id, new.checkpoint_ns, parent));
    ELSIF came_back THEN
        late := false;
    ELSIF new.checkpoint_ns <> '' THEN
        -- The caller may not be saved yet, but its id holds its step (bffe and bfff are -2 and -1).
        -- A late run counts on from the deleted thread's last step, and a new one from the start.
        late := (t.state = 'deleted' OR t.started_at IS NULL)
            AND substr(caller, 20, 4) > t.removed_step AND substr(caller, 20, 4) NOT IN ('bffe', 'bfff');
    ELSE
        -- A first run's writes can land, and be deleted, ahead of its first checkpoint. And a run that
        -- does not find the checkpoint that it was given may start over without naming it, which
        -- would replace the state of a thread that we pruned.
        late := new.checkpoint_id <= t.unsaved_id OR starts_over AND t.started_at < t.removed_at;
    END IF;

    -- A checkpoint that the thread once had may come back, and one that is there may be saved again.
    IF late AND hashtext(new.checkpoint_id) <> ALL (coalesce(t.removed_ids || t.kept_ids, '{}')) AND NOT EXISTS (
        SELECT FROM langgraph_ttl.find_checkpoint_efa1f375d76194fa(t.thread_id, new.checkpoint_ns, new.checkpoint_id)
    ) THEN
        PERFORM langgraph_ttl.refuse_late_write_efa1f375d76194fa(t.thread_id);
    END IF;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.check_parent_efa1f375d76194fa IS
    'Refuses the checkpoint `new` if it builds on what we removed from the thread `t`.';

CREATE OR REPLACE FUNCTION langgraph_ttl.checkpoint_time_efa1f375d76194fa(saved jsonb) RETURNS TABLE (ts timestamptz)
LANGUAGE sql STABLE AS $$
-- A cast that fails would stop a whole batch, so only text that must succeed is cast: the first of
-- the month, with the days added afterwards. A time in the future counts as now.
SELECT CASE
    WHEN raw ~ ('^2[0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])[T ](?:[01][0-9]|2[0-3])'
        ':[0-5][0-9]:[0-5][0-9](?:[.][0-9]{1,9})?(?:Z|[+-](?:0[0-9]|1[0-4]):[0-5][0-9])$')
    THEN least(now(), overlay(raw PLACING '01' FROM 9)::timestamptz
        + (substr(raw, 9, 2)::integer - 1) * interval '24 hours')
END AS ts
FROM (SELECT saved ->> 'ts' OFFSET 0) AS once (raw)
$$;
COMMENT ON FUNCTION langgraph_ttl.checkpoint_time_efa1f375d76194fa IS 'A checkpoint''s own time, or null if it can''t be read.';

CREATE OR REPLACE FUNCTION langgraph_ttl.claim_threads_efa1f375d76194fa(
    policy_serial bigint, removals boolean, check_all boolean,
    start timestamptz, cutoff timestamptz, most integer,
    OUT size integer, OUT reached timestamptz,
    OUT to_delete text[], OUT interrupted text[], OUT to_prune text[], OUT to_clean_up text[]
) LANGUAGE plpgsql AS $$
DECLARE
    p langgraph_ttl.policy_efa1f375d76194fa := (SELECT p FROM langgraph_ttl.policy_efa1f375d76194fa p WHERE only_row);
    ids text[];
    checked boolean := removals;
BEGIN
    IF (p.serial = policy_serial AND p.tables_version = langgraph_ttl.tables_version_efa1f375d76194fa()) IS NOT TRUE THEN
        RETURN;
    END IF;

    -- Threads that stay are claimed apart from those that go, so that a write to one never waits for
    -- a deletion. SKIP LOCKED: a locked row is being written, or our other connection has it.
    SELECT count(*), max(check_at),
        array_agg(thread_id) FILTER (WHERE known),
        array_agg(thread_id) FILTER (WHERE known AND may_be_interrupted),
        array_agg(thread_id) FILTER (WHERE NOT known)
    INTO size, reached, to_delete, interrupted, ids FROM (
        -- A thread that has had no write since its last check is checked again by the deletion itself.
        SELECT thread_id, check_at, may_be_interrupted, removals AND NOT check_all AND state = 'live'
            AND checkpoint_count IS NOT NULL AND NOT (p.prunes OR prunes OR override_set_at IS NOT NULL) AS known
        FROM langgraph_ttl.ledger_efa1f375d76194fa t
        WHERE check_at BETWEEN start AND cutoff AND removals = (
            SELECT (d.due_at <= cutoff AND d.action <> 'forget') IS TRUE FROM langgraph_ttl.deadline_efa1f375d76194fa(t, p) AS d
        )
        ORDER BY check_at LIMIT most FOR UPDATE SKIP LOCKED
    ) AS claimed;

    WHILE ids IS NOT NULL LOOP
        -- The rows decide. No write that a trigger sees can land between this check and the commit.
        -- Only to postpone a thread, or to drop a bare tombstone, we need not look at them.
        IF checked THEN
            PERFORM langgraph_ttl.update_ledger_efa1f375d76194fa(ids);
        END IF;
        WITH decided AS MATERIALIZED (
            SELECT t.ctid AS location, t.thread_id, least(d.due_at, d.cleanup_at) AS due_at,
                t.may_be_interrupted AND d.action = 'delete' AS may_be_interrupted,
                CASE
                    WHEN (least(d.due_at, d.cleanup_at) <= cutoff) IS NOT TRUE THEN 'wait'
                    WHEN t.state = 'deleted' AND NOT t.may_be_interrupted THEN 'forget'
                    WHEN NOT checked THEN 'check'
                    WHEN (d.due_at <= cutoff) IS NOT TRUE THEN 'clean up'
                    -- A placeholder goes before its tombstone.
                    WHEN d.action = 'forget' AND t.checkpoint_count > 0 THEN 'delete'
                    WHEN d.action = 'forget' OR removals THEN d.action
                    ELSE 'wait'
                END AS action
            FROM langgraph_ttl.ledger_efa1f375d76194fa t, LATERAL langgraph_ttl.deadline_efa1f375d76194fa(t, p) AS d WHERE t.thread_id = ANY (ids)
        ), postponed AS (
            UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET check_at = greatest(coalesce(d.due_at, 'infinity'), clock_timestamp())
            FROM decided d WHERE l.thread_id = d.thread_id AND d.action = 'wait'
        ), forgotten AS (
            DELETE FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE ctid = ANY (ARRAY(SELECT location FROM decided WHERE action = 'forget'))
        )
        SELECT
            to_delete || array_agg(thread_id) FILTER (WHERE action = 'delete'),
            interrupted || array_agg(thread_id) FILTER (WHERE action = 'delete' AND may_be_interrupted),
            array_agg(thread_id) FILTER (WHERE action = 'prune'),
            array_agg(thread_id) FILTER (WHERE action = 'clean up'),
            array_agg(thread_id) FILTER (WHERE action = 'check')
        INTO to_delete, interrupted, to_prune, to_clean_up, ids FROM decided;
        checked := true;
    END LOOP;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.claim_threads_efa1f375d76194fa IS
    'Locks up to `most` ledger rows whose check_at has come, checks them, and says what to do with each. '
    '`size` is null if the policy or the tables have been replaced.';

CREATE OR REPLACE FUNCTION langgraph_ttl.corrected_row_efa1f375d76194fa(
    t langgraph_ttl.ledger_efa1f375d76194fa, p langgraph_ttl.policy_efa1f375d76194fa, stored_id text, stored_count bigint, stored_last_id text
) RETURNS SETOF langgraph_ttl.ledger_efa1f375d76194fa LANGUAGE sql STABLE AS $$
SELECT
    coalesce(t.check_at, 'infinity') AS check_at,
    greatest(t.written_at, CASE
        WHEN finding = 'new' THEN coalesce(last.ts, now())
        -- Rows have come or gone, and we can't tell when.
        WHEN next.state IS DISTINCT FROM t.state
            AND (finding, t.state) IS DISTINCT FROM ('no root', 'orphan_rows')
            THEN now()
        WHEN stored_last_id IS NULL OR stored_last_id <= t.last_checkpoint_id THEN NULL
        -- The last few ids are never in the ledger, and the application's clock may be a little fast.
        WHEN last.ts <= t.written_at + least(interval '1 minute', least(t.ttl, t.override_ttl, p.ttl) / 10)
            THEN last.ts
        ELSE now()
    END) AS written_at,
    CASE
        WHEN finding = 'restored' THEN now()
        WHEN finding IN ('new', 'maybe new') OR t.started_at = 'infinity' AND finding = 'same'
            THEN CASE WHEN first_time.ts IS NULL OR last.ts IS NULL THEN 'infinity' ELSE first_time.ts END
        WHEN has_begun THEN t.started_at
    END AS started_at,
    CASE WHEN finding IN ('same', 'no root', 'no rows') THEN coalesce(t.first_ts, first_time.ts)
        ELSE first_time.ts
    END AS first_ts,
    t.removed_at,
    CASE
        WHEN finding = 'new' AND has_begun AND t.override_set_at < first_time.ts THEN NULL
        WHEN finding = 'maybe new' AND t.override_set_at < first_time.ts THEN first_time.ts
        ELSE t.override_set_at
    END AS override_set_at,
    CASE WHEN next.began_at IS NULL THEN t.ttl ELSE began.ttl END AS ttl,
    (CASE WHEN next.began_at IS NULL THEN t.from_last_write ELSE began.from_last_write END) IS TRUE
        AS from_last_write,
    (CASE WHEN next.began_at IS NULL THEN t.prunes ELSE began.prunes END) IS TRUE AS prunes,
    next.state,
    stored_id AS thread_id,
    t.unsaved_id, t.override_ttl, t.override_prunes,
    greatest(stored_last_id, CASE WHEN first.checkpoint_id IS NULL THEN t.last_checkpoint_id END)
        AS last_checkpoint_id,
    stored_count::integer AS checkpoint_count,
    (first.checkpoint_id IS NULL AND stored_count > 0 OR t.written_at > now()) IS TRUE OR EXISTS (
        SELECT FROM "public".checkpoint_writes
        WHERE thread_id = stored_id AND checkpoint_ns = '' AND idx = -3 OFFSET 0
    ) AS may_be_interrupted,
    t.removed_ids, t.kept_ids, t.removed_step, t.has_leftovers IS TRUE AS has_leftovers,
    CASE WHEN finding <> 'new' THEN t.remembered END AS remembered
FROM (
    -- Nothing more is read for a thread that is as the ledger knows it.
    SELECT (t.started_at IS NOT NULL AND t.state <> 'deleted') IS TRUE AS has_begun
    WHERE (t.state IN ('live', 'pruned') AND t.checkpoint_count = stored_count
        AND t.last_checkpoint_id = stored_last_id) IS NOT TRUE
    OFFSET 0
) AS differs
LEFT JOIN LATERAL langgraph_ttl.first_checkpoint_efa1f375d76194fa(stored_id) AS first ON true
LEFT JOIN LATERAL langgraph_ttl.checkpoint_time_efa1f375d76194fa(first.checkpoint) AS first_time ON true
LEFT JOIN LATERAL (
    SELECT own.ts FROM "public".checkpoints c, LATERAL langgraph_ttl.checkpoint_time_efa1f375d76194fa(c.checkpoint) AS own
    WHERE c.thread_id = stored_id AND c.checkpoint_id = stored_last_id LIMIT 1
) AS last ON true
CROSS JOIN LATERAL (
    SELECT CASE
        WHEN first.checkpoint_id IS NULL THEN CASE
            WHEN stored_last_id NOT LIKE '00000000-0000-6000-bffe-%'
                OR EXISTS (SELECT FROM "public".checkpoint_blobs WHERE thread_id = stored_id OFFSET 0)
                THEN 'no root'
            WHEN NOT EXISTS (SELECT FROM "public".checkpoint_writes WHERE thread_id = stored_id OFFSET 0)
                THEN 'no rows'
            -- A refused run leaves no blob without its checkpoint. A restore that is under way does.
            WHEN t.state IN ('deleted', 'orphan_rows') AND t.removed_at IS NOT NULL THEN 'late writes'
            ELSE 'no root'
        END
        WHEN NOT has_begun THEN CASE
            WHEN t.removed_at IS NULL THEN 'new'
            WHEN coalesce(first.checkpoint_id > t.last_checkpoint_id, first_time.ts > t.removed_at) THEN 'new'
            ELSE 'restored'
        END
        WHEN first.checkpoint_id <= t.last_checkpoint_id THEN 'same'
        -- Every checkpoint is newer than those that we knew. Either the id is in use again, or the
        -- application has pruned the thread. Only an input checkpoint proves the first.
        WHEN first.metadata -> 'step' IN ('-1', '-2')
            AND (t.last_checkpoint_id IS NOT NULL OR first_time.ts > t.written_at + interval '1 minute')
            THEN 'new'
        WHEN first_time.ts > t.written_at THEN 'maybe new'
        ELSE 'same'
    END AS finding
    OFFSET 0
) AS found
CROSS JOIN LATERAL (
    SELECT
        CASE
            WHEN finding = 'no root' THEN 'awaiting_checkpoint'
            WHEN finding = 'late writes' THEN 'orphan_rows'
            WHEN finding = 'no rows' THEN CASE
                WHEN has_begun THEN 'missing'
                WHEN t.override_set_at IS NOT NULL THEN 'awaiting_checkpoint'
                ELSE 'deleted'
            END
            WHEN finding = 'same' AND t.state = 'pruned' AND (stored_count <> t.checkpoint_count
                OR coalesce(stored_last_id <> t.last_checkpoint_id, last.ts > t.removed_at)) IS NOT TRUE
                THEN 'pruned'
            ELSE 'live'
        END AS state,
        -- Unless this is null, it gets the settings of that time.
        CASE
            WHEN finding = 'new' THEN coalesce(first_time.ts, '-infinity')
            WHEN finding = 'restored' THEN now()
            WHEN finding = 'no root' AND NOT has_begun AND t.state IS DISTINCT FROM 'awaiting_checkpoint'
                THEN now()
        END AS began_at
    OFFSET 0
) AS next
LEFT JOIN LATERAL (
    SELECT h.ttl, h.from_last_write, h.prunes AND h.ttl IS NOT NULL AS prunes FROM langgraph_ttl.history_efa1f375d76194fa h
    WHERE NOT p.preexisting AND h.since <= next.began_at ORDER BY h.since DESC LIMIT 1
) AS began ON true
$$;
COMMENT ON FUNCTION langgraph_ttl.corrected_row_efa1f375d76194fa IS
    'The ledger row `t`, null for an unknown thread, as the thread''s own rows say that it should be. '
    'Returns nothing if the number of its checkpoints and their newest id are as the ledger knows.';

CREATE OR REPLACE FUNCTION langgraph_ttl.deadline_efa1f375d76194fa(t langgraph_ttl.ledger_efa1f375d76194fa, p langgraph_ttl.policy_efa1f375d76194fa)
RETURNS TABLE (action text, due_at timestamptz, cleanup_at timestamptz, delayed_by text)
LANGUAGE sql STABLE AS $$
SELECT
    CASE
        WHEN t.state IN ('deleted', 'missing') THEN 'forget'
        WHEN has_root AND terms.prunes THEN 'prune'
        ELSE 'delete'
    END AS action,
    CASE
        WHEN t.state = 'deleted' THEN coalesce(t.removed_at + interval '168 hours', t.written_at)
        -- Its clock and its override wait a week for a restore.
        WHEN t.state = 'missing' THEN t.written_at + interval '168 hours'
        WHEN t.state = 'orphan_rows' THEN t.written_at + least(interval '5 minutes', greatest(t.ttl, p.ttl))
        WHEN t.state = 'pruned' AND terms.prunes THEN NULL
        -- A first run that is under way has no history to prune.
        WHEN NOT has_root AND terms.prunes AND t.checkpoint_count > 0 AND t.removed_at IS NULL THEN NULL
        WHEN ends_at < 'infinity' THEN greatest(ends_at, t.written_at + least(interval '5 minutes', terms.ttl))
        -- Subgraph checkpoints of a refused run, which no TTL would ever reach.
        WHEN NOT has_root AND NOT overridden AND t.removed_at IS NOT NULL
            THEN t.written_at + interval '168 hours'
    END AS due_at,
    CASE WHEN has_root AND t.removed_at IS NOT NULL THEN CASE
        WHEN t.has_leftovers THEN t.removed_at
        ELSE greatest(t.removed_at, t.written_at) + interval '168 hours'
    END END AS cleanup_at,
    CASE WHEN has_root AND NOT overridden AND ends_at > policy_end THEN CASE
        WHEN included THEN 'grace period' WHEN t.ttl IS NOT NULL THEN 'earlier TTL'
    END END AS delayed_by
FROM (
    SELECT
        t.state IN ('live', 'pruned') AS has_root,
        t.override_set_at IS NOT NULL
            AND (t.state IN ('live', 'pruned') OR t.started_at IS NULL OR t.override_ttl IS NULL) AS overridden,
        p.threads_included_since IS NOT NULL AND p.ttl IS NOT NULL AS included,
        CASE
            WHEN t.state NOT IN ('live', 'pruned') THEN t.written_at
            WHEN t.started_at <= p.threads_included_since THEN coalesce(t.first_ts, t.started_at)
            ELSE t.started_at
        END AS created_at
    OFFSET 0
) AS facts
CROSS JOIN LATERAL (
    SELECT p.ttl + CASE WHEN p.from_last_write THEN t.written_at ELSE created_at END AS policy_end
) AS current_policy
CROSS JOIN LATERAL (
    SELECT
        CASE WHEN overridden THEN t.override_prunes WHEN included THEN p.prunes ELSE t.prunes OR p.prunes END
            AS prunes,
        CASE WHEN overridden THEN t.override_ttl WHEN included THEN p.ttl ELSE greatest(t.ttl, p.ttl) END
            AS ttl,
        CASE
            WHEN overridden
                THEN t.override_ttl
                    + greatest(t.override_set_at, CASE WHEN t.override_prunes THEN t.written_at END)
            WHEN p.ttl IS NULL OR t.started_at = 'infinity' THEN NULL
            -- Both the TTL that it began with and the current one must have passed.
            WHEN NOT included THEN greatest(policy_end, coalesce(
                t.ttl + CASE WHEN t.from_last_write THEN t.written_at ELSE created_at END, 'infinity'
            ))
            -- Settings that were replaced under includeExisting protect it for another 24 hours.
            WHEN p.edited_at > now() - interval '24 hours' THEN greatest(policy_end, (
                SELECT max(least(h.replaced_at + interval '24 hours', CASE WHEN p.prunes OR NOT h.prunes
                    THEN h.ttl + CASE WHEN h.from_last_write THEN t.written_at ELSE created_at END
                END))
                FROM langgraph_ttl.history_efa1f375d76194fa h
                WHERE h.replaced_at > greatest(p.threads_included_since, now() - interval '24 hours',
                    CASE WHEN has_root THEN t.started_at ELSE t.written_at - interval '1 minute' END)
            ))
            ELSE policy_end
        END AS ends_at
    OFFSET 0
) AS terms
$$;
COMMENT ON FUNCTION langgraph_ttl.deadline_efa1f375d76194fa IS
    'What happens to the ledger row `t` under the policy `p`, and when. Every deadline is decided here.';

CREATE OR REPLACE FUNCTION langgraph_ttl.delete_threads_efa1f375d76194fa(
    ids text[], interrupted_ids text[], checked boolean, OUT deleted text[]
) LANGUAGE plpgsql
-- A bitmap scan reads each page once, and ahead of need.
SET enable_bitmapscan = on SET enable_indexscan = off AS $$
DECLARE
    placeholders jsonb;
    kept_ids text[] := '{}';
    miscounted text[];
    has_newer boolean;
BEGIN
    IF interrupted_ids IS NOT NULL THEN
        placeholders := (SELECT jsonb_agg(p) FROM langgraph_ttl.make_placeholders_efa1f375d76194fa(interrupted_ids) AS p);
    END IF;
    -- A role with no right to insert turns the latest checkpoint into the placeholder.
    IF placeholders IS NOT NULL
        AND NOT has_table_privilege(format('%I.checkpoints', 'public'), 'INSERT') THEN
        UPDATE "public".checkpoints c
        SET (checkpoint_id, parent_checkpoint_id, checkpoint, metadata) = (p.id, NULL, p.checkpoint, p.metadata)
        FROM jsonb_to_recordset(placeholders)
            AS p (thread_id text, latest_id text, id text, checkpoint jsonb, metadata jsonb)
        WHERE c.thread_id = p.thread_id AND c.checkpoint_ns = '' AND c.checkpoint_id = p.latest_id;
        kept_ids := ARRAY(SELECT p ->> 'id' FROM jsonb_array_elements(placeholders) AS p);
        placeholders := NULL;
    END IF;

    -- The same three statements as LangGraph's delete_thread, in its order. The first leaves a tombstone.
    WITH checkpoints AS (
        DELETE FROM "public".checkpoints WHERE thread_id = ANY (ids) AND checkpoint_id <> ALL (kept_ids)
        RETURNING thread_id, checkpoint_ns, checkpoint_id AS id
    ), removed AS (
        SELECT thread_id, count(id), max(id) AS last_id,
            max(id) FILTER (WHERE checkpoint_ns = '' AND id NOT LIKE '00000000-0000-6000-bffe-%') AS root_id,
            array_agg(hashtext(id) ORDER BY id COLLATE "C" DESC) FILTER (WHERE id IS NOT NULL) AS hashes,
            max(id) NOT LIKE '00000000-0000-6000-bffe-%'
                OR EXISTS (SELECT FROM "public".checkpoint_blobs b WHERE b.thread_id = r.thread_id OFFSET 0)
                OR EXISTS (SELECT FROM "public".checkpoint_writes w WHERE w.thread_id = r.thread_id OFFSET 0)
                AS had_rows
        FROM (TABLE checkpoints UNION ALL SELECT unnest(ids), NULL, NULL) AS r
        GROUP BY thread_id
    ), tombstones AS (
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET
            state = 'deleted',
            removed_at = CASE WHEN count > 0 OR had_rows THEN now() ELSE l.removed_at END,
            check_at = CASE WHEN count > 0 OR had_rows THEN now() + interval '168 hours' ELSE now() END,
            removed_ids = (hashes || l.removed_ids)[:100],
            removed_step = coalesce(substr(root_id, 20, 4), l.removed_step),
            unsaved_id = greatest(l.unsaved_id, CASE WHEN root_id IS NULL THEN (
                SELECT max(checkpoint_id) FROM "public".checkpoint_writes w
                WHERE w.thread_id = l.thread_id AND w.checkpoint_ns = ''
            ) END),
            first_ts = NULL, has_leftovers = false, override_set_at = NULL, override_ttl = NULL,
            remembered = NULL
        FROM removed r WHERE l.thread_id = r.thread_id
        RETURNING l.thread_id, had_rows, count <> l.checkpoint_count AS miscount,
            last_id > l.last_checkpoint_id AS newer
    )
    SELECT array_agg(thread_id) FILTER (WHERE had_rows), array_agg(thread_id) FILTER (WHERE miscount),
        bool_or(newer)
    INTO deleted, miscounted, has_newer FROM tombstones;

    -- The rows decide: what went must be what the ledger knew. The caller checks them and tries again.
    IF has_newer OR miscounted IS NOT NULL AND NOT checked THEN
        RAISE serialization_failure USING MESSAGE = 'a thread has checkpoints that no trigger saw';
    ELSIF miscounted IS NOT NULL THEN
        PERFORM FROM "public".checkpoints
        WHERE thread_id = ANY (miscounted) AND checkpoint_id <> ALL (kept_ids);
        IF FOUND THEN
            RAISE 'a trigger or rule on the table checkpoints keeps some of its rows from being deleted';
        END IF;
    END IF;
    DELETE FROM "public".checkpoint_blobs WHERE thread_id = ANY (ids);
    DELETE FROM "public".checkpoint_writes WHERE thread_id = ANY (ids);

    IF placeholders IS NOT NULL THEN
        INSERT INTO "public".checkpoints (thread_id, checkpoint_ns, checkpoint_id, checkpoint, metadata)
        SELECT thread_id, '', id, checkpoint, metadata
        FROM jsonb_to_recordset(placeholders) AS p (thread_id text, id text, checkpoint jsonb, metadata jsonb);
    END IF;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.delete_threads_efa1f375d76194fa IS
    'Deletes the threads `ids`, whose ledger rows are locked. Returns those that had rows.';

CREATE OR REPLACE FUNCTION langgraph_ttl.delete_unreferenced_rows_efa1f375d76194fa(ids text[]) RETURNS void
LANGUAGE plpgsql SET enable_sort = off SET enable_incremental_sort = off SET jit = off AS $$
DECLARE
    t langgraph_ttl.ledger_efa1f375d76194fa;
    -- Only rows with a checkpoint id before this one go. Null when the thread has long been quiet:
    -- until then, a newer row may be waiting for its checkpoint.
    before_id text;
BEGIN
    FOR t IN SELECT * FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = ANY (ids) LOOP
        before_id := (SELECT checkpoint_id FROM langgraph_ttl.first_checkpoint_efa1f375d76194fa(t.thread_id) WHERE t.has_leftovers);

        -- Subgraph calls whose caller was never saved. In a thread that is not pruned, such a call can
        -- be history, from a run with durability="exit".
        DELETE FROM "public".checkpoints WHERE ctid = ANY (ARRAY(
            SELECT unnest(locations) FROM (
                SELECT array_agg(ctid) AS locations,
                    (array_agg(metadata -> 'parents' ->> '' ORDER BY checkpoint_id DESC))[1] AS caller_id
                FROM "public".checkpoints
                WHERE thread_id = t.thread_id AND strpos(checkpoint_ns, ':') > 0 GROUP BY checkpoint_ns
            ) AS call
            WHERE caller_id IS NOT NULL AND coalesce(caller_id < before_id, t.state = 'pruned')
                AND NOT EXISTS (SELECT FROM langgraph_ttl.find_checkpoint_efa1f375d76194fa(t.thread_id, '', caller_id))
        ));
        -- A blob is committed together with the checkpoint that names it.
        DELETE FROM "public".checkpoint_blobs WHERE ctid = ANY (ARRAY(
            SELECT max(location) FROM (
                SELECT checkpoint_ns, channel, version, ctid FROM "public".checkpoint_blobs
                WHERE thread_id = t.thread_id
                UNION ALL
                SELECT checkpoint_ns, key, value, NULL
                FROM "public".checkpoints, jsonb_each_text(checkpoint -> 'channel_versions')
                WHERE thread_id = t.thread_id
            ) AS named (checkpoint_ns, channel, version, location)
            GROUP BY checkpoint_ns, channel, version HAVING every(location IS NOT NULL)
        ));
        DELETE FROM "public".checkpoint_writes w
        WHERE thread_id = t.thread_id AND (checkpoint_id < before_id) IS NOT FALSE
            AND NOT EXISTS (SELECT FROM langgraph_ttl.find_checkpoint_efa1f375d76194fa(w.thread_id, w.checkpoint_ns, w.checkpoint_id));
    END LOOP;

    -- The next sweep works out when to look again.
    UPDATE langgraph_ttl.ledger_efa1f375d76194fa SET
        removed_at = CASE WHEN has_leftovers THEN removed_at END,
        removed_ids = CASE WHEN has_leftovers THEN removed_ids END,
        has_leftovers = false, checkpoint_count = NULL, check_at = clock_timestamp()
    WHERE thread_id = ANY (ids);
END
$$;
COMMENT ON FUNCTION langgraph_ttl.delete_unreferenced_rows_efa1f375d76194fa IS
    'Deletes what refused runs left in the threads `ids`, and drops their tombstones if those have ended.';

CREATE OR REPLACE FUNCTION langgraph_ttl.find_blob_efa1f375d76194fa(thread text, ns text, saved jsonb, name text)
RETURNS TABLE (type text) LANGUAGE sql STABLE AS $$
-- By the primary key, in the way of find_checkpoint().
SELECT b.type FROM "public".checkpoint_blobs b
WHERE b.thread_id = thread AND b.checkpoint_ns = ns AND b.channel = name
    AND b.version BETWEEN saved -> 'channel_versions' ->> name AND saved -> 'channel_versions' ->> name
ORDER BY b.version LIMIT 1
$$;
COMMENT ON FUNCTION langgraph_ttl.find_blob_efa1f375d76194fa IS 'The blob that the checkpoint `saved` names for one channel.';

CREATE OR REPLACE FUNCTION langgraph_ttl.find_checkpoint_efa1f375d76194fa(thread text, ns text, id text)
RETURNS TABLE (location tid, parent_id text, checkpoint jsonb, metadata jsonb) LANGUAGE sql STABLE AS $$
-- The planner may take a huge thread for a small one, and then read all of it through the index on
-- thread_id to find one row. So sorting is switched off, and each such lookup asks for an order that
-- only the primary key has. It says BETWEEN where = would make that order moot.
SELECT c.ctid, c.parent_checkpoint_id, c.checkpoint, c.metadata FROM "public".checkpoints c
WHERE c.thread_id = thread AND c.checkpoint_ns = ns AND c.checkpoint_id BETWEEN id AND id
ORDER BY c.checkpoint_id LIMIT 1
$$;
COMMENT ON FUNCTION langgraph_ttl.find_checkpoint_efa1f375d76194fa IS 'One checkpoint, by its primary key.';

CREATE OR REPLACE FUNCTION langgraph_ttl.first_checkpoint_efa1f375d76194fa(thread text)
RETURNS TABLE (checkpoint_id text, checkpoint jsonb, metadata jsonb) LANGUAGE sql STABLE AS $$
SELECT c.checkpoint_id, c.checkpoint, c.metadata FROM "public".checkpoints c
WHERE c.thread_id = thread AND c.checkpoint_ns = '' AND c.checkpoint_id NOT LIKE '00000000-0000-6000-bffe-%'
ORDER BY c.checkpoint_id LIMIT 1
$$;
COMMENT ON FUNCTION langgraph_ttl.first_checkpoint_efa1f375d76194fa IS 'A thread''s oldest root checkpoint, apart from a placeholder.';

CREATE OR REPLACE FUNCTION langgraph_ttl.latest_checkpoints_efa1f375d76194fa(ids text[]) RETURNS TABLE (
    location tid, thread_id text, checkpoint_ns text, checkpoint_id text, parent_id text,
    versions jsonb, format integer, sends_parent_id text, delta_channels text[], finished_call boolean
) LANGUAGE sql STABLE AS $$
SELECT
    c.ctid, c.thread_id, c.checkpoint_ns, c.checkpoint_id, c.parent_checkpoint_id,
    c.checkpoint -> 'channel_versions', (c.checkpoint ->> 'v')::integer, c.sends_parent_id,
    -- The names of the namespace's DeltaChannels, or null if there is no sign of any.
    ((
        SELECT jsonb_object_agg(namespace, names::text) FROM (
            SELECT (c.thread_id, c.checkpoint_ns)::text, array_remove(array_agg(DISTINCT name), NULL)
            FROM "public".checkpoints c, LATERAL (
                SELECT jsonb_object_keys(c.metadata -> 'counters_since_delta_snapshot')
                UNION ALL
                -- A snapshot is a blob that stands behind the value `true`.
                SELECT name FROM jsonb_each(c.checkpoint -> 'channel_values') AS inline (name, value)
                WHERE value = 'true'
                    AND EXISTS (SELECT FROM langgraph_ttl.find_blob_efa1f375d76194fa(c.thread_id, c.checkpoint_ns, c.checkpoint, name))
                UNION ALL
                -- LangGraph.js says that there are some, but not which.
                SELECT NULL WHERE c.metadata ? 'delta_writes_versioned'
            ) AS sign (name)
            WHERE c.thread_id = ANY (ids) AND (
                c.metadata ?| '{counters_since_delta_snapshot, delta_writes_versioned}'
                OR c.checkpoint @? 'strict $.channel_values.* ? (@ == true)'
            )
            GROUP BY 1
        ) AS found (namespace, names)
    ) ->> (c.thread_id, c.checkpoint_ns)::text)::text[],
    -- A subgraph call goes whole with the root checkpoint that it began from, once that is saved.
    strpos(c.checkpoint_ns, ':') > 0 AND EXISTS (SELECT FROM langgraph_ttl.find_checkpoint_efa1f375d76194fa(id, '', caller_id))
        AND array_position(c.root_ids, caller_id) IS NULL
FROM unnest(ids) AS id, LATERAL (
    SELECT *, metadata -> 'parents' ->> '' AS caller_id,
        max(ARRAY[checkpoint_id, sends_parent_id]) FILTER (WHERE checkpoint_ns = '') OVER () AS root_ids
    FROM (
        SELECT DISTINCT ON (checkpoint_ns)
            ctid, thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, checkpoint, metadata
        FROM "public".checkpoints WHERE thread_id = id
        ORDER BY checkpoint_ns DESC, checkpoint_id DESC
    ) AS c, LATERAL (
        -- Before format 4, a checkpoint's pending sends are writes of its parent.
        SELECT CASE WHEN (c.checkpoint ->> 'v')::integer < 4 THEN (
            SELECT w.checkpoint_id FROM "public".checkpoint_writes w
            WHERE w.thread_id = c.thread_id AND w.checkpoint_ns = c.checkpoint_ns
                AND w.checkpoint_id = c.parent_checkpoint_id AND w.channel = '__pregel_tasks'
            ORDER BY w.task_id LIMIT 1
        ) END
    ) AS sends (sends_parent_id)
) AS c
$$;
COMMENT ON FUNCTION langgraph_ttl.latest_checkpoints_efa1f375d76194fa IS
    'The latest checkpoint in each namespace of the threads `ids`, and what it may need from earlier ones.';

CREATE OR REPLACE FUNCTION langgraph_ttl.make_placeholders_efa1f375d76194fa(ids text[])
RETURNS TABLE (thread_id text, latest_id text, id text, checkpoint jsonb, metadata jsonb)
LANGUAGE sql STABLE AS $$
-- LangGraph would run a late Command(resume=...) from the start, on empty state. On a finished
-- checkpoint it runs nothing. The id sorts before all others, so that any real checkpoint is later.
SELECT
    waiting.thread_id, latest.checkpoint_id, new.id,
    jsonb_build_object(
        'v', latest.checkpoint -> 'v', 'id', new.id, 'ts', now(), 'channel_values', '{}'::jsonb,
        'channel_versions', new.versions, 'versions_seen', jsonb_build_object('__start__', new.versions)
    ),
    jsonb_strip_nulls(jsonb_build_object(
        'source', 'loop', 'step', -2, 'parents', '{}'::jsonb,
        'delta_writes_versioned', latest.metadata -> 'delta_writes_versioned'
    ))
FROM unnest(ids) AS waiting (thread_id)
CROSS JOIN LATERAL (
    SELECT * FROM "public".checkpoints c WHERE c.thread_id = waiting.thread_id AND c.checkpoint_ns = ''
    ORDER BY c.checkpoint_id DESC LIMIT 1
) AS latest
CROSS JOIN LATERAL (
    SELECT
        rtrim('00000000-0000-6000-bffe-%', '%') || right(gen_random_uuid()::text, 12) AS id,
        -- Python's versions are text, and those of LangGraph.js are numbers.
        jsonb_build_object('__start__', coalesce(latest.checkpoint -> 'channel_versions' -> '__start__',
            jsonb_path_query_first(latest.checkpoint, '$.channel_versions.*'))) AS versions
    OFFSET 0
) AS new
-- Python keeps the write after a resume, so only the latest checkpoint tells. And a placeholder outlasts
-- what a late run has left beside it.
WHERE latest.checkpoint_id LIKE '00000000-0000-6000-bffe-%' OR EXISTS (
    SELECT FROM "public".checkpoint_writes w WHERE w.thread_id = waiting.thread_id AND w.checkpoint_ns = ''
        AND w.checkpoint_id = latest.checkpoint_id AND w.idx = -3 OFFSET 0
)
$$;
COMMENT ON FUNCTION langgraph_ttl.make_placeholders_efa1f375d76194fa IS
    'For each of the threads `ids` that waits at an interrupt, an empty checkpoint to leave in its place.';

CREATE OR REPLACE FUNCTION langgraph_ttl.metadata_hash_efa1f375d76194fa(name text, value text) RETURNS TABLE (hash uuid)
LANGUAGE sql STABLE AS $$
SELECT left(encode(sha256(convert_to(length(name) || ':' || name || value, 'UTF8')), 'hex'), 32)::uuid AS hash
$$;
COMMENT ON FUNCTION langgraph_ttl.metadata_hash_efa1f375d76194fa IS
    'Stands for one metadata key with its value as text. Metadata can hold secrets, so we store only this.';

CREATE OR REPLACE FUNCTION langgraph_ttl.on_checkpoint_efa1f375d76194fa() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET enable_seqscan = off AS $$
BEGIN
    -- The usual case: a thread with no tombstone goes on, and the ledger has this moment as a write
    -- already. The lock keeps a sweep away until the commit, and never another writer.
    -- Every name is qualified, since a search_path of our own would cost a third as much again.
    PERFORM FROM langgraph_ttl.ledger_efa1f375d76194fa
    WHERE thread_id OPERATOR(pg_catalog.=) NEW.thread_id
        AND written_at OPERATOR(pg_catalog.>) pg_catalog.clock_timestamp()
        AND state OPERATOR(pg_catalog.=) 'live' AND removed_at IS NULL
        AND NEW.parent_checkpoint_id IS NOT NULL AND NOT NEW.metadata OPERATOR(pg_catalog.@>) '{"step": -1}'
    FOR KEY SHARE SKIP LOCKED;
    IF NOT FOUND THEN
        PERFORM langgraph_ttl.record_write_efa1f375d76194fa(NEW, TG_TABLE_SCHEMA, true);
    END IF;
    RETURN NEW;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE;
    WHEN serialization_failure OR lock_not_available THEN
        -- We hold no lock on the ledger, so one on the parent keeps a sweep away instead. Above
        -- READ COMMITTED, this fails if the parent has just been removed.
        BEGIN
            PERFORM FROM "public".checkpoints
            WHERE thread_id OPERATOR(pg_catalog.=) NEW.thread_id
                AND checkpoint_ns OPERATOR(pg_catalog.=) NEW.checkpoint_ns
                AND checkpoint_id OPERATOR(pg_catalog.=) NEW.parent_checkpoint_id
            FOR KEY SHARE;
        EXCEPTION
            WHEN serialization_failure THEN RAISE;
            WHEN OTHERS THEN NULL;
        END;
        RETURN NEW;
    WHEN OTHERS THEN
        -- Whatever has happened to our rights or to the tables, the application's write goes on.
        RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION langgraph_ttl.on_checkpoint_efa1f375d76194fa FROM PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.on_checkpoint_efa1f375d76194fa IS 'The trigger before each checkpoint.';

CREATE OR REPLACE FUNCTION langgraph_ttl.on_item_efa1f375d76194fa() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    p record;
BEGIN
    IF NEW.expires_at IS NOT NULL THEN
        -- The JS store's own trigger, which sorts before ours, took our update for an edit.
        NEW.updated_at := OLD.updated_at;
        RETURN NEW;
    END IF;
    SELECT item_minutes, item_refresh INTO p FROM langgraph_ttl.policy_efa1f375d76194fa WHERE enforced_since IS NOT NULL;
    IF FOUND THEN
        NEW.expires_at := clock_timestamp() + make_interval(mins => p.item_minutes);
        -- The Python store refreshes exactly the items that have a ttl_minutes.
        IF p.item_refresh AND TG_ARGV[0] = 'python' THEN
            NEW.ttl_minutes := p.item_minutes;
        END IF;
    END IF;
    RETURN NEW;
EXCEPTION WHEN OTHERS THEN
    -- Whatever has happened to our rights or to the table, the application's write goes on.
    RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION langgraph_ttl.on_item_efa1f375d76194fa FROM PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.on_item_efa1f375d76194fa IS
    'The trigger before an item is written with no expiry, and before we give one to a stored item.';

CREATE OR REPLACE FUNCTION langgraph_ttl.on_task_write_efa1f375d76194fa() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET enable_seqscan = off AS $$
BEGIN
    -- As in on_checkpoint().
    PERFORM FROM langgraph_ttl.ledger_efa1f375d76194fa
    WHERE thread_id OPERATOR(pg_catalog.=) NEW.thread_id
        AND written_at OPERATOR(pg_catalog.>) pg_catalog.clock_timestamp() AND removed_at IS NULL
    FOR KEY SHARE SKIP LOCKED;
    IF NOT FOUND THEN
        PERFORM langgraph_ttl.record_write_efa1f375d76194fa(NEW, TG_TABLE_SCHEMA, false);
    END IF;
    RETURN NEW;
EXCEPTION
    WHEN foreign_key_violation THEN RAISE;
    WHEN OTHERS THEN RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION langgraph_ttl.on_task_write_efa1f375d76194fa FROM PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.on_task_write_efa1f375d76194fa IS 'The trigger before a task saves its writes, an interrupt or an error.';

CREATE OR REPLACE FUNCTION langgraph_ttl.override_efa1f375d76194fa(thread text, minutes double precision, strategy text)
RETURNS timestamptz LANGUAGE sql AS $$
INSERT INTO langgraph_ttl.override_requests_efa1f375d76194fa VALUES (thread, minutes, strategy) RETURNING due_at
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.override_efa1f375d76194fa TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.override_efa1f375d76194fa IS 'What set_thread_ttl() calls for this schema.';

CREATE OR REPLACE FUNCTION langgraph_ttl.prune_threads_efa1f375d76194fa(ids text[], OUT pruned integer)
LANGUAGE plpgsql SET enable_bitmapscan = on SET enable_sort = off SET enable_incremental_sort = off SET jit = off AS $$
-- It leaves the rows that LangGraph's prune leaves: only what a deleted checkpoint names goes, since
-- a blob or a write may be waiting for its checkpoint.
-- Sets of rows are matched by grouping, since the planner can make a join quadratic on a huge thread.
DECLARE
    newest_format integer;
BEGIN
    WITH RECURSIVE latest AS MATERIALIZED (
        SELECT * FROM langgraph_ttl.latest_checkpoints_efa1f375d76194fa(ids)
    ), finished_calls AS NOT MATERIALIZED (
        -- Through unnest, whose few estimated rows make this a hash lookup however many there are.
        SELECT * FROM unnest(
            ARRAY(SELECT thread_id FROM latest WHERE finished_call),
            ARRAY(SELECT checkpoint_ns FROM latest WHERE finished_call)
        )
    ), ancestors AS (
        -- Each latest checkpoint, and then its ancestors for as long as its state reads from them.
        -- A DeltaChannel's value is its last stored one and the writes since. `sought` are the channels
        -- whose stored value is still to come, and `unsure` says that there may be more than we know of.
        SELECT
            location AS head, thread_id, checkpoint_ns, sends_parent_id, delta_channels, 0 AS depth,
            location, checkpoint_id, parent_id, versions, true AS needed,
            CASE WHEN delta_channels IS NULL THEN parent_id ELSE checkpoint_id END AS next_id,
            nullif(delta_channels, '{}') AS sought, delta_channels IS NOT NULL AS unsure
        FROM latest WHERE NOT finished_call
        UNION ALL
        SELECT
            a.head, a.thread_id, a.checkpoint_ns, a.sends_parent_id, a.delta_channels, a.depth + 1,
            c.location, a.next_id, c.parent_id, c.checkpoint -> 'channel_versions',
            a.next_id = a.sends_parent_id OR c.location IS NOT NULL AND (a.unsure OR step.holds_a_part),
            c.parent_id, step.sought,
            -- A checkpoint that a run saved counts all of its DeltaChannels. One from update_state may not.
            a.unsure AND (c.metadata ->> 'source' = 'loop'
                OR c.metadata ? 'counters_since_delta_snapshot') IS NOT TRUE
        FROM ancestors a
        LEFT JOIN LATERAL langgraph_ttl.find_checkpoint_efa1f375d76194fa(a.thread_id, a.checkpoint_ns, a.next_id) AS c ON true
        CROSS JOIN LATERAL (
            SELECT array_agg(name) FILTER (WHERE NOT stored) AS sought, bool_or(stored OR (
                SELECT true FROM "public".checkpoint_writes
                WHERE thread_id = a.thread_id AND checkpoint_ns = a.checkpoint_ns
                    AND checkpoint_id = a.next_id AND channel = name
                ORDER BY task_id LIMIT 1
            )) AS holds_a_part
            FROM unnest(a.sought) AS name, LATERAL (
                -- Where a checkpoint marks a version as its own, only that one holds the value: some
                -- savers find a snapshot by nothing else.
                SELECT (c.checkpoint -> 'channel_values' -> name <> 'null'
                    OR (SELECT type FROM langgraph_ttl.find_blob_efa1f375d76194fa(a.thread_id, a.checkpoint_ns, c.checkpoint, name))
                        <> 'empty'
                    AND (a.thread_id, a.checkpoint_ns, name, c.checkpoint -> 'channel_versions' ->> name)::text
                    NOT IN (SELECT unnest(ARRAY(
                        SELECT (thread_id, checkpoint_ns, key, checkpoint -> 'channel_versions' ->> key)::text
                        FROM "public".checkpoints, jsonb_each(checkpoint -> 'channel_values') AS inline
                        WHERE thread_id = ANY (ids) AND inline.value <> 'null'
                    )))
                ) IS TRUE OFFSET 0
            ) AS value (stored)
        ) AS step
        WHERE a.next_id IS NOT NULL AND (a.unsure OR a.sought IS NOT NULL OR a.next_id = a.sends_parent_id)
            -- Parents can form a loop. Only a long walk is worth the counting.
            AND (a.depth < 1000
                OR a.depth <= (SELECT count(*) FROM "public".checkpoints WHERE thread_id = ANY (ids)))
    ), kept AS (
        SELECT *, lead(checkpoint_id) OVER (PARTITION BY head ORDER BY depth) AS kept_parent_id FROM (
            SELECT DISTINCT ON (head, location) * FROM ancestors WHERE needed ORDER BY head, location, depth
        ) AS once
    ), removed AS (
        DELETE FROM "public".checkpoints
        WHERE thread_id = ANY (ids)
            AND ctid NOT IN (SELECT unnest(ARRAY(SELECT location FROM kept WHERE location IS NOT NULL)))
        RETURNING thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
    ), blobs AS (
        DELETE FROM "public".checkpoint_blobs WHERE ctid = ANY (ARRAY(
            SELECT max(location) FROM (
                SELECT thread_id, checkpoint_ns, channel, version, ctid, NULL::boolean
                FROM "public".checkpoint_blobs WHERE thread_id = ANY (ids)
                UNION ALL
                SELECT thread_id, checkpoint_ns, key, value, NULL, true FROM removed, jsonb_each_text(versions)
                UNION ALL
                SELECT thread_id, checkpoint_ns, key, value, NULL, false FROM kept, jsonb_each_text(versions)
            ) AS named (thread_id, checkpoint_ns, channel, version, location, freed)
            GROUP BY thread_id, checkpoint_ns, channel, version
            HAVING bool_and(freed) OR checkpoint_ns <> '' AND (thread_id, checkpoint_ns) IN (TABLE finished_calls)
        ))
    ), writes AS (
        DELETE FROM "public".checkpoint_writes WHERE ctid = ANY (ARRAY(
            SELECT unnest(array_agg(location)) FROM (
                SELECT thread_id, checkpoint_ns, checkpoint_id, ctid
                FROM "public".checkpoint_writes WHERE thread_id = ANY (ids)
                UNION ALL
                SELECT thread_id, checkpoint_ns, checkpoint_id, NULL FROM removed
            ) AS named (thread_id, checkpoint_ns, checkpoint_id, location)
            GROUP BY thread_id, checkpoint_ns, checkpoint_id
            HAVING bool_or(location IS NULL)
                OR checkpoint_ns <> '' AND (thread_id, checkpoint_ns) IN (TABLE finished_calls)
        ))
    ), relinked AS (
        -- Closes the gaps between the kept checkpoints. The oldest gets a zero count for each DeltaChannel
        -- that it lacks, so that the next prune still knows of the channel.
        UPDATE "public".checkpoints c SET
            parent_checkpoint_id = k.kept_parent_id,
            metadata = CASE WHEN k.kept_parent_id IS NULL AND k.delta_channels <> '{}' THEN jsonb_set(
                c.metadata, '{counters_since_delta_snapshot}',
                (SELECT jsonb_object_agg(name, '[0, 0]'::jsonb) FROM unnest(k.delta_channels) AS name)
                    || coalesce(c.metadata -> 'counters_since_delta_snapshot', '{}')
            ) ELSE c.metadata END
        FROM kept k
        WHERE c.ctid = k.location AND (
            k.parent_id IS DISTINCT FROM k.kept_parent_id OR k.kept_parent_id IS NULL AND k.delta_channels <> '{}'
        )
        RETURNING c.thread_id, c.checkpoint_id
    ), tombstones AS (
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET
            state = 'pruned', removed_at = now(), checkpoint_count = l.checkpoint_count - r.count,
            removed_ids = (r.removed_ids || l.removed_ids)[:100], kept_ids = (r.kept_ids || l.kept_ids)[:100],
            check_at = now() + CASE WHEN l.has_leftovers THEN '0' ELSE interval '168 hours' END
        FROM (
            SELECT thread_id, count(id),
                array_agg(hashtext(id) ORDER BY id COLLATE "C" DESC) FILTER (WHERE id IS NOT NULL) AS removed_ids,
                array_agg(hashtext(kept_id)) FILTER (WHERE kept_id IS NOT NULL) AS kept_ids
            FROM (
                SELECT thread_id, checkpoint_id, NULL FROM removed
                UNION ALL SELECT thread_id, NULL, checkpoint_id FROM relinked
                UNION ALL SELECT unnest(ids), NULL, NULL
            ) AS changed (thread_id, id, kept_id)
            GROUP BY thread_id
        ) AS r
        WHERE l.thread_id = r.thread_id
    )
    SELECT count(DISTINCT thread_id), max(format) INTO pruned, newest_format FROM latest;
    IF newest_format > 4 THEN
        RAISE 'its checkpoints are in format %, and this release knows what format 4 and older need; '
            'upgrade lgpersist', newest_format;
    END IF;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.prune_threads_efa1f375d76194fa IS
    'keep_latest for the threads `ids`, whose ledger rows are locked and checked. Returns their number.';

CREATE OR REPLACE FUNCTION langgraph_ttl.record_checkpoint_efa1f375d76194fa(new record, t langgraph_ttl.ledger_efa1f375d76194fa) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    first_id text := (SELECT checkpoint_id FROM langgraph_ttl.first_checkpoint_efa1f375d76194fa(t.thread_id));
    is_input boolean := (new.metadata -> 'step' IN ('-1', '-2')) IS TRUE;
    -- It was saved once before, and is being restored. The ledger can lack the last few ids, but
    -- then the checkpoint is too old to be one that a run is saving now.
    came_back boolean := (new.checkpoint_id <= t.last_checkpoint_id OR NOT is_input AND (
        SELECT ts < least(t.written_at, now() - interval '5 seconds') FROM langgraph_ttl.checkpoint_time_efa1f375d76194fa(new.checkpoint)
    )) IS TRUE;
BEGIN
    IF t.removed_at > now() - interval '168 hours' THEN
        PERFORM langgraph_ttl.check_parent_efa1f375d76194fa(new, t, came_back, is_input AND first_id IS NOT NULL);
    END IF;

    IF new.checkpoint_ns <> '' THEN
        RETURN;
    ELSIF first_id IS NOT NULL THEN
        IF (t.state IN ('live', 'pruned') AND first_id <= t.last_checkpoint_id) IS NOT TRUE THEN
            -- The thread has checkpoints that no trigger saw, as after a restore.
            PERFORM langgraph_ttl.update_ledger_efa1f375d76194fa(ARRAY[t.thread_id]);
        END IF;
    ELSIF t.state = 'deleted' OR t.started_at IS NULL
        OR NOT came_back AND (is_input OR new.parent_checkpoint_id IS NULL) THEN
        -- A thread begins: a new one, or one that we deleted and that is being restored.
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET
            state = 'live',
            started_at = clock_timestamp(),
            first_ts = NULL,
            written_at = clock_timestamp() + langgraph_ttl.write_lead_efa1f375d76194fa(least(l.override_ttl, p.ttl)),
            last_checkpoint_id = greatest(l.last_checkpoint_id, new.checkpoint_id),
            checkpoint_count = NULL,
            (ttl, from_last_write, prunes) = (p.ttl, p.from_last_write, p.prunes AND p.ttl IS NOT NULL),
            -- An override that was waiting for this thread stays. An earlier thread's ends.
            override_set_at = CASE WHEN t.started_at IS NULL OR l.started_at IS NULL THEN l.override_set_at END,
            has_leftovers = l.removed_at IS NOT NULL AND l.state <> 'deleted' AND NOT came_back,
            check_at = now()
        FROM langgraph_ttl.policy_efa1f375d76194fa p WHERE p.only_row AND l.thread_id = t.thread_id;
    ELSE
        -- The application deleted the thread. If it is not being restored, a run is going on from it,
        -- which may or may not be a new use: it keeps its settings, and its clock starts again.
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa SET
            state = 'live',
            started_at = CASE WHEN came_back THEN started_at ELSE clock_timestamp() END,
            first_ts = CASE WHEN came_back THEN first_ts END,
            override_set_at = CASE WHEN came_back OR override_set_at IS NULL THEN override_set_at ELSE now() END,
            last_checkpoint_id = greatest(last_checkpoint_id, new.checkpoint_id),
            checkpoint_count = NULL,
            check_at = now()
        WHERE thread_id = t.thread_id;
    END IF;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.record_checkpoint_efa1f375d76194fa IS
    'Decides whether the checkpoint `new` continues the thread `t`, begins one or brings one back.';

CREATE OR REPLACE FUNCTION langgraph_ttl.record_write_efa1f375d76194fa(new record, in_schema name, is_checkpoint boolean)
RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET row_security = off SET lock_timeout = 0 SET enable_sort = off SET enable_incremental_sort = off SET jit = off AS $$
DECLARE
    t langgraph_ttl.ledger_efa1f375d76194fa;
    -- A change to the row can wait for another writer, so it gives up long before a deadlock would be
    -- found, and at once in an import. A sweep sees from the rows what went unrecorded.
    max_wait text := CASE WHEN clock_timestamp() < now() + interval '1 second' THEN '200ms' ELSE '1ms' END;
BEGIN
    IF in_schema <> 'public' THEN
        RETURN;
    ELSIF new.checkpoint_id LIKE '00000000-0000-6000-bffe-%' THEN
        IF is_checkpoint THEN
            RETURN;
        ELSIF new.channel = '__resume__' THEN
            -- A late approval. Left there, it would answer the next run's first interrupt.
            PERFORM langgraph_ttl.refuse_late_write_efa1f375d76194fa(new.thread_id);
        END IF;
    END IF;

    -- This waits for a sweep that is deleting the thread, and never for another writer.
    SELECT * INTO t FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = new.thread_id FOR KEY SHARE;
    IF NOT FOUND THEN
        IF NOT is_checkpoint OR langgraph_ttl.add_thread_efa1f375d76194fa(new, max_wait) THEN
            RETURN;
        END IF;
        SELECT * INTO t FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = new.thread_id FOR KEY SHARE;
        IF NOT FOUND THEN
            RETURN;
        END IF;
    END IF;

    PERFORM set_config('lock_timeout', max_wait, true);
    BEGIN
        IF is_checkpoint THEN
            PERFORM langgraph_ttl.record_checkpoint_efa1f375d76194fa(new, t);
        ELSIF hashtext(new.checkpoint_id) = ANY (t.removed_ids) AND t.started_at > t.removed_at THEN
            -- A late run of the deleted thread writes into the one that took its id.
            UPDATE langgraph_ttl.ledger_efa1f375d76194fa SET has_leftovers = true, check_at = now()
            WHERE thread_id = t.thread_id AND NOT has_leftovers AND NOT EXISTS (
                SELECT FROM langgraph_ttl.find_checkpoint_efa1f375d76194fa(t.thread_id, new.checkpoint_ns, new.checkpoint_id)
            );
        END IF;
    EXCEPTION
        WHEN foreign_key_violation THEN RAISE;
        -- We can't see the tables (row security, a revoked right), so we conclude nothing from them.
        WHEN OTHERS THEN NULL;
    END;

    IF t.written_at > clock_timestamp() AND t.state NOT IN ('pruned', 'deleted', 'missing') THEN
        RETURN;
    END IF;
    BEGIN
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET
            written_at = clock_timestamp() + langgraph_ttl.write_lead_efa1f375d76194fa(least(l.ttl, l.override_ttl, p.ttl)),
            state = CASE l.state
                WHEN 'pruned' THEN 'live'
                WHEN 'deleted' THEN 'orphan_rows'
                WHEN 'missing' THEN 'awaiting_checkpoint'
                ELSE l.state
            END,
            started_at = CASE WHEN l.state <> 'deleted' THEN l.started_at END,
            checkpoint_count = NULL,
            -- keep_latest covers a thread from before the policy from its next write.
            ttl = coalesce(l.ttl, p.pruning_ttl),
            from_last_write = l.from_last_write OR l.ttl IS NULL AND p.pruning_ttl IS NOT NULL,
            prunes = l.prunes OR l.ttl IS NULL AND p.pruning_ttl IS NOT NULL,
            check_at = least(l.check_at, CASE
                WHEN l.state IN ('pruned', 'deleted', 'missing') THEN now()
                WHEN l.ttl IS NULL THEN now() + p.pruning_ttl
            END)
        FROM (
            SELECT ttl, CASE WHEN prunes THEN ttl END AS pruning_ttl FROM langgraph_ttl.policy_efa1f375d76194fa WHERE only_row
        ) AS p
        WHERE l.thread_id = t.thread_id;
    EXCEPTION WHEN OTHERS THEN
        -- As a rule another writer has the row, and records the same time. Our lock on it stays.
    END;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.record_write_efa1f375d76194fa IS 'Records the row `new` as a write to its thread, or refuses it as late.';

CREATE OR REPLACE FUNCTION langgraph_ttl.refuse_late_write_efa1f375d76194fa(thread text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE foreign_key_violation USING
        MESSAGE = format('thread "%s" expired or was erased: langgraph_ttl removed the '
            'checkpoint that this run continues from, so saving it would lose state', thread),
        HINT = 'Start a new run on the thread, without a checkpoint_id.';
END
$$;
COMMENT ON FUNCTION langgraph_ttl.refuse_late_write_efa1f375d76194fa IS 'The one error that the triggers raise.';

CREATE OR REPLACE FUNCTION langgraph_ttl.save_override_efa1f375d76194fa() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET row_security = off SET enable_sort = off SET enable_incremental_sort = off SET jit = off AS $$
DECLARE
    p langgraph_ttl.policy_efa1f375d76194fa := (SELECT p FROM langgraph_ttl.policy_efa1f375d76194fa p WHERE only_row);
    lifetime interval := make_interval(secs => NEW.minutes * 60);
    stored bigint := 1;
BEGIN
    PERFORM FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = NEW.thread_id FOR NO KEY UPDATE;
    BEGIN
        PERFORM langgraph_ttl.update_ledger_efa1f375d76194fa(ARRAY[NEW.thread_id]);
        stored := (SELECT greatest(checkpoint_count, 1) FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = NEW.thread_id);
    EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
        -- We can't see the tables. The override holds all the same.
    END;
    IF NEW.deletable < stored OR TG_RELID <> 'langgraph_ttl.override_requests_efa1f375d76194fa'::regclass THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'row-level security applies, and this role has no thread "%s" that it may delete', NEW.thread_id);
    END IF;

    INSERT INTO langgraph_ttl.ledger_efa1f375d76194fa (thread_id, state, written_at, check_at)
    VALUES (NEW.thread_id, 'awaiting_checkpoint', clock_timestamp(), 'infinity') ON CONFLICT DO NOTHING;
    UPDATE langgraph_ttl.ledger_efa1f375d76194fa SET
        override_set_at = clock_timestamp(),
        override_ttl = lifetime,
        override_prunes = coalesce(NEW.strategy = 'keep_latest', CASE
            WHEN state NOT IN ('live', 'pruned') AND (started_at IS NOT NULL OR override_set_at IS NULL)
                THEN p.prunes
            WHEN override_set_at IS NOT NULL THEN override_prunes
            ELSE p.prunes OR prunes AND (p.threads_included_since IS NULL OR p.ttl IS NULL)
        END),
        -- With no root checkpoint, the override is for the thread that comes next.
        state = CASE WHEN state IN ('live', 'pruned') THEN state ELSE 'awaiting_checkpoint' END,
        started_at = CASE WHEN state IN ('live', 'pruned') THEN started_at END,
        written_at = least(written_at, clock_timestamp() + langgraph_ttl.write_lead_efa1f375d76194fa(lifetime)),
        check_at = least(check_at, clock_timestamp() + lifetime)
    WHERE thread_id = NEW.thread_id
    RETURNING override_set_at + override_ttl INTO STRICT NEW.due_at;
    RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION langgraph_ttl.save_override_efa1f375d76194fa FROM PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.save_override_efa1f375d76194fa IS 'Gives one thread a TTL of its own, after check_override().';
CREATE OR REPLACE TRIGGER then_save INSTEAD OF INSERT ON langgraph_ttl.override_requests_efa1f375d76194fa
FOR EACH ROW EXECUTE FUNCTION langgraph_ttl.save_override_efa1f375d76194fa();

CREATE OR REPLACE FUNCTION langgraph_ttl.tables_version_efa1f375d76194fa() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT string_agg(c.relfilenode || '/' || g.xmin, ' ' ORDER BY c.relname)
        FROM pg_class c JOIN pg_trigger g ON g.tgrelid = c.oid AND g.tgname = 'zz_langgraph_ttl'
        WHERE c.oid IN (
                to_regclass(format('%I.checkpoints', 'public')),
                to_regclass(format('%I.checkpoint_writes', 'public'))
            )
            AND g.tgenabled IN ('O', 'A')
            AND g.tgfoid IN ('langgraph_ttl.on_checkpoint_efa1f375d76194fa'::regproc, 'langgraph_ttl.on_task_write_efa1f375d76194fa'::regproc)
            AND NOT row_security_active(c.oid)
        HAVING count(*) = 2
    );
END
$$;
COMMENT ON FUNCTION langgraph_ttl.tables_version_efa1f375d76194fa IS
    'Changes when the tables are replaced or emptied, or a trigger is switched off and on. '
    'Null unless both triggers are at work and the caller sees every row.';

CREATE OR REPLACE FUNCTION langgraph_ttl.update_ledger_efa1f375d76194fa(ids text[], OUT busy text[], OUT added integer)
LANGUAGE plpgsql AS $$
DECLARE
    p langgraph_ttl.policy_efa1f375d76194fa := (SELECT p FROM langgraph_ttl.policy_efa1f375d76194fa p WHERE only_row);
BEGIN
    WITH changes AS MATERIALIZED (
        SELECT (next).*, t.xmin AS version, max_written_at,
            least((next).check_at, d.due_at, d.cleanup_at) AS next_check_at
        FROM unnest(ids) AS id
        CROSS JOIN LATERAL (
            SELECT count(*), max(checkpoint_id) AS last_id
            FROM "public".checkpoints WHERE thread_id = id
        ) AS stored
        LEFT JOIN langgraph_ttl.ledger_efa1f375d76194fa t ON t.thread_id = id
        CROSS JOIN LATERAL (
            SELECT coalesce((SELECT c FROM langgraph_ttl.corrected_row_efa1f375d76194fa(t, p, id, stored.count, stored.last_id) c), t)
            OFFSET 0
        ) AS corrected (next)
        CROSS JOIN LATERAL langgraph_ttl.deadline_efa1f375d76194fa(next, p) AS d
        -- A write may stand further ahead than new settings allow. And keep_latest must see the next
        -- write to a thread that it does not cover yet.
        CROSS JOIN LATERAL (
            SELECT clock_timestamp() + CASE WHEN p.prunes AND t.ttl IS NULL THEN '0'
                ELSE langgraph_ttl.write_lead_efa1f375d76194fa(least(t.ttl, t.override_ttl, p.ttl))
            END
        ) AS lead (max_written_at)
        WHERE next IS DISTINCT FROM t OR t.check_at > least(d.due_at, d.cleanup_at)
            OR t.written_at > max_written_at
    ), inserted AS (
        INSERT INTO langgraph_ttl.ledger_efa1f375d76194fa (
            thread_id, state, check_at, written_at, started_at, first_ts,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted
        )
        SELECT thread_id, state, next_check_at, written_at, started_at, first_ts,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted
        FROM changes WHERE version IS NULL
        ON CONFLICT DO NOTHING RETURNING thread_id
    ), updated AS (
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET (
            state, check_at, written_at, started_at, first_ts, override_set_at,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted
        ) = (
            c.state, c.next_check_at, least(c.written_at, c.max_written_at), c.started_at, c.first_ts,
            c.override_set_at, c.ttl, c.from_last_write, c.prunes, c.last_checkpoint_id, c.checkpoint_count,
            c.may_be_interrupted
        )
        -- Only if no writer has the row, or has changed it since it was read.
        FROM changes c, LATERAL (
            SELECT FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = c.thread_id AND xmin = c.version
            FOR NO KEY UPDATE SKIP LOCKED
        ) AS locked
        WHERE l.thread_id = c.thread_id RETURNING l.thread_id
    )
    SELECT ARRAY(SELECT thread_id FROM changes EXCEPT TABLE inserted EXCEPT TABLE updated), count(*)
    INTO busy, added FROM inserted;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.update_ledger_efa1f375d76194fa IS
    'Brings the ledger rows of the threads `ids` in line with their rows and with the policy.';

CREATE OR REPLACE FUNCTION langgraph_ttl.write_lead_efa1f375d76194fa(ttl interval) RETURNS interval LANGUAGE sql IMMUTABLE AS $$
SELECT least(interval '5 seconds', ttl / 10)
$$;
COMMENT ON FUNCTION langgraph_ttl.write_lead_efa1f375d76194fa IS
    'How far ahead a write is recorded. The writes that follow within this time change no row.';

-- None of this shows a thread to a role that may not read it.
GRANT SELECT (
    format, functions_digest, functions_version, schema_name, document, serial, unwatched, preexisting,
    included_since, threads_included_since, edited_at
) ON langgraph_ttl.policy_efa1f375d76194fa TO PUBLIC;
GRANT SELECT ON langgraph_ttl.history_efa1f375d76194fa, langgraph_ttl.ledger_view_efa1f375d76194fa TO PUBLIC;
GRANT SELECT, INSERT ON langgraph_ttl.override_requests_efa1f375d76194fa TO PUBLIC;

UPDATE langgraph_ttl.policy_efa1f375d76194fa SET format = 2, functions_version = 1, functions_digest = '1f9e31bc666d97aa6fd362dcd6a3694f5d139ee7c78b24360c8d81e6f918a85c';

-- Named to fire last, on the row as the application's own triggers leave it.
CREATE OR REPLACE TRIGGER zz_langgraph_ttl BEFORE INSERT ON "public".checkpoints
FOR EACH ROW EXECUTE FUNCTION langgraph_ttl.on_checkpoint_efa1f375d76194fa();

-- Once for each task, and for interrupts, resumes and errors, whose idx is negative.
CREATE OR REPLACE TRIGGER zz_langgraph_ttl BEFORE INSERT ON "public".checkpoint_writes
FOR EACH ROW WHEN (NEW.idx <= 0) EXECUTE FUNCTION langgraph_ttl.on_task_write_efa1f375d76194fa();

-- Only for retention.store.enforceDefault and includeExisting. On UPDATE too: when the JS store
-- overwrites an item, it sets the expiry from its own argument.
CREATE OR REPLACE TRIGGER zz_langgraph_ttl BEFORE INSERT OR UPDATE ON "public".store
FOR EACH ROW WHEN (NEW.expires_at IS NULL OR current_setting('langgraph_ttl.backfill', true) = 'on')
EXECUTE FUNCTION langgraph_ttl.on_item_efa1f375d76194fa('python');

COMMIT;
