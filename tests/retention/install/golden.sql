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

CREATE OR REPLACE FUNCTION langgraph_ttl.thread_expires_at(thread_id text, schema text DEFAULT NULL)
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
-- Version 1.
DECLARE
    deadline timestamptz;
BEGIN
    EXECUTE format('SELECT %s($1)', langgraph_ttl.schema_function('expires_at', schema))
    INTO deadline USING thread_id;
    RETURN deadline;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.thread_expires_at TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.thread_expires_at IS
    'When a thread is due, or NULL if it does not expire or does not exist.';

CREATE OR REPLACE FUNCTION langgraph_ttl.erase_thread(thread_id text, schema text DEFAULT NULL)
RETURNS boolean LANGUAGE plpgsql AS $$
-- Version 1.
DECLARE
    had_rows boolean;
BEGIN
    EXECUTE format('SELECT %s($1)', langgraph_ttl.schema_function('erase', schema))
    INTO had_rows USING thread_id;
    RETURN had_rows;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.erase_thread TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.erase_thread IS
    'Erases a thread and its alsoDelete rows, in the caller''s transaction. True if the thread had rows.';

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
    ADD remembered jsonb,
    ADD first_rule text,
    ADD first_metadata uuid[],
    ADD metadata uuid[],
    ADD matched_ttl interval,
    ADD matched_serial bigint,
    ADD matched_checksum bigint,
    ADD keep_last integer,
    ADD keep_for interval,
    ADD trim_at timestamptz,
    ADD dated_by_id boolean NOT NULL DEFAULT false;
UPDATE langgraph_ttl.ledger_efa1f375d76194fa SET
    override_ttl = CASE WHEN override_set_at IS NOT NULL THEN ttl END,
    override_prunes = CASE WHEN override_set_at IS NOT NULL THEN prunes END,
    started_at = CASE WHEN state IN ('live', 'pruned') THEN coalesce(started_at, 'infinity') END,
    state = CASE
        WHEN state = 'stray' AND removed_at IS NOT NULL THEN 'orphan_rows'
        WHEN state IN ('stray', 'forming') THEN 'awaiting_checkpoint'
        ELSE state
    END
WHERE override_set_at IS NOT NULL OR started_at IS NULL OR state IN ('stray', 'forming');
-- In format 1, an override took the place of the settings that the thread began with.
UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET (ttl, from_last_write, prunes) = (
    SELECT h.ttl, h.from_last_write IS TRUE, (h.prunes AND h.ttl IS NOT NULL) IS TRUE
    FROM (SELECT) AS one LEFT JOIN langgraph_ttl.history_efa1f375d76194fa h ON h.since <= l.started_at AND isfinite(l.started_at)
    ORDER BY h.since DESC LIMIT 1
) WHERE override_set_at IS NOT NULL;

CREATE TABLE langgraph_ttl.rules_efa1f375d76194fa (
    rule_set bigint,
    position integer,
    name text NOT NULL,
    ttl interval,
    id_prefix text NOT NULL,
    interrupted boolean NOT NULL,
    key_count integer NOT NULL,
    hashes uuid[] NOT NULL,
    PRIMARY KEY (rule_set, position)
);

ALTER TABLE langgraph_ttl.history_efa1f375d76194fa ADD replaced_at timestamptz, ADD rule_set bigint;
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
    ADD grace_threads bigint NOT NULL DEFAULT 0,
    ADD rule_set bigint,
    ADD shortest_ttl interval,
    ADD reads_metadata boolean NOT NULL DEFAULT false,
    ADD rule_keys text[] NOT NULL DEFAULT '{}',
    ADD unseen_keys text[] NOT NULL DEFAULT '{}',
    ADD keep_last integer,
    ADD keep_for interval,
    ADD trims_since timestamptz;
UPDATE langgraph_ttl.policy_efa1f375d76194fa SET
    shortest_ttl = ttl,
    sweeps_threads = document #> '{rules, checkpointer, ttl}' IS NOT NULL,
    -- Format 1 filled in first_ts for the threads that were there when it was switched on.
    threads_included_since = CASE WHEN document #> '{rules, retention, threads, includeExisting}' = 'true'
        THEN CASE WHEN date_from IS NULL AND include_existing THEN coalesce((
            SELECT max(started_at) FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE first_ts IS NOT NULL AND isfinite(started_at)
        ), '-infinity') ELSE now() END
    END;
ALTER TABLE langgraph_ttl.policy_efa1f375d76194fa DROP include_existing, DROP date_from, DROP rearm_from;

CREATE FUNCTION langgraph_ttl.sees_thread_efa1f375d76194fa(thread text) RETURNS boolean LANGUAGE sql AS 'SELECT false';
CREATE VIEW langgraph_ttl.ledger_view_efa1f375d76194fa WITH (security_barrier) AS
SELECT * FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE CASE (
    SELECT CASE WHEN has_table_privilege(checkpoints, 'SELECT') THEN row_security_active(checkpoints) END
    FROM to_regclass(format('%I.checkpoints', 'public')) AS checkpoints
) WHEN false THEN true WHEN true THEN langgraph_ttl.sees_thread_efa1f375d76194fa(thread_id) END;

CREATE VIEW langgraph_ttl.override_requests_efa1f375d76194fa AS
SELECT '' AS thread_id, 0::float8 AS minutes, '' AS strategy, false AS removes,
    0::bigint AS deletable, now() AS due_at
WHERE false;

CREATE VIEW langgraph_ttl.erase_requests_efa1f375d76194fa AS SELECT '' AS thread_id, 0::bigint AS deletable, false AS had_rows WHERE false;
COMMENT ON VIEW langgraph_ttl.erase_requests_efa1f375d76194fa IS
    'Holds nothing. An INSERT is checked with the caller''s rights, and then erases a thread.';

COMMENT ON VIEW langgraph_ttl.ledger_view_efa1f375d76194fa IS 'The ledger rows of the threads that the caller may read.';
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
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.rule_set IS 'Its rows in the table of rules. Null if it has none.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.shortest_ttl IS 'Of the default and the rules. Null if no thread gets a TTL.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.reads_metadata IS 'It has rules, or includeExisting may still follow earlier ones.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.unseen_keys IS 'Those of rule_keys that the last scan found in no new thread.';
COMMENT ON COLUMN langgraph_ttl.policy_efa1f375d76194fa.trims_since IS 'When keep_last and keep_for were last changed.';

COMMENT ON TABLE langgraph_ttl.history_efa1f375d76194fa IS 'Each thread setting that has been in force.';

COMMENT ON TABLE langgraph_ttl.rules_efa1f375d76194fa IS 'The rules of each such setting, in their order. A null ttl means never.';
COMMENT ON COLUMN langgraph_ttl.rules_efa1f375d76194fa.hashes IS 'metadata_hash() of each value that it accepts, for key_count keys.';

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
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.may_be_interrupted IS 'False if a check found no interrupt and no placeholder.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.removed_at IS 'The tombstone: when we last deleted, pruned or trimmed it.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.removed_ids IS 'Hashes of the newest 100 checkpoint ids that we removed.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.kept_ids IS 'The same for those that we kept and gave another parent.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.removed_step IS 'The step of the latest root checkpoint that we deleted.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.unsaved_id IS 'The newest unsaved checkpoint whose writes we deleted.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.has_leftovers IS 'It took a deleted id, under which a late run has written.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.remembered IS
    'Metadata that only removed checkpoints had, as {key: [checkpoint id, metadata_hash()]}.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.first_rule IS 'The rule that gave it ttl, if one did.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.first_metadata IS 'metadata_hashes() of its first checkpoint, once that is needed.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.metadata IS 'The hashes of newest_metadata(). Valid while checkpoint_count is.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.matched_ttl IS
    'What the rules gave it when the policy had matched_serial, and rule_checksum() was matched_checksum.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.keep_last IS 'With keep_for, the history settings that have reached it.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.trim_at IS 'From when it may have checkpoints to trim. A write sets it.';
COMMENT ON COLUMN langgraph_ttl.ledger_efa1f375d76194fa.dated_by_id IS 'Its times are from checkpoint ids, and still to be checked against ts.';

CREATE OR REPLACE FUNCTION langgraph_ttl.add_thread_efa1f375d76194fa(new record, max_wait text) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = 0 AS $$
DECLARE
    p langgraph_ttl.policy_efa1f375d76194fa;
    rule_name text;
BEGIN
    SELECT * INTO p FROM langgraph_ttl.policy_efa1f375d76194fa WHERE only_row AND sweeps_threads;
    IF NOT FOUND THEN
        RETURN false;
    ELSIF p.rule_set IS NOT NULL THEN
        SELECT * INTO rule_name, p.ttl FROM langgraph_ttl.first_ttl_efa1f375d76194fa(p.rule_set, p.ttl, new.thread_id, new.metadata);
    END IF;

    PERFORM set_config('lock_timeout', max_wait, true);
    INSERT INTO langgraph_ttl.ledger_efa1f375d76194fa (
        thread_id, state, started_at, written_at, last_checkpoint_id,
        first_rule, ttl, from_last_write, prunes, keep_last, keep_for, trim_at, check_at
    )
    SELECT
        new.thread_id,
        CASE WHEN new.checkpoint_ns = '' THEN 'live' ELSE 'awaiting_checkpoint' END,
        CASE WHEN new.checkpoint_ns = '' THEN clock_timestamp() END,
        -- keep_latest covers a thread with no TTL from its next write, which must then be recorded.
        clock_timestamp() + CASE WHEN p.prunes AND (rule_name, p.ttl) IS NULL THEN '0'
            ELSE langgraph_ttl.write_lead_efa1f375d76194fa(p.shortest_ttl) END,
        new.checkpoint_id,
        rule_name, p.ttl, p.from_last_write, p.prunes AND p.ttl IS NOT NULL,
        p.keep_last, p.keep_for, CASE WHEN p.keep_last IS NOT NULL THEN now() END,
        CASE WHEN p.keep_last IS NOT NULL THEN now() ELSE coalesce(clock_timestamp() + p.shortest_ttl, 'infinity') END
    WHERE NOT EXISTS (SELECT FROM langgraph_ttl.first_checkpoint_efa1f375d76194fa(new.thread_id))
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN true;
    END IF;

    -- The thread began where no trigger saw it, so its checkpoints date it.
    PERFORM langgraph_ttl.update_ledger_efa1f375d76194fa(ARRAY[new.thread_id]);
    RETURN false;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.add_thread_efa1f375d76194fa IS
    'Makes the ledger row for the thread of the checkpoint `new`. True if the thread begins with it.';

CREATE OR REPLACE FUNCTION langgraph_ttl.adopt_threads_efa1f375d76194fa(ids text[], OUT remaining text[]) LANGUAGE plpgsql AS $$
DECLARE
    p langgraph_ttl.policy_efa1f375d76194fa := (SELECT p FROM langgraph_ttl.policy_efa1f375d76194fa p WHERE only_row);
    low text := ids[1];
    high text := ids[cardinality(ids)];
BEGIN
    remaining := ids;
    -- Rules and history need more than the primary key tells.
    IF NOT p.preexisting OR p.reads_metadata OR p.keep_last IS NOT NULL THEN
        RETURN;
    END IF;
    WITH adopted AS (
        INSERT INTO langgraph_ttl.ledger_efa1f375d76194fa (
            thread_id, state, check_at, written_at, started_at, first_ts,
            last_checkpoint_id, checkpoint_count, dated_by_id
        )
        SELECT t.thread_id, t.state, least(t.check_at, d.due_at), t.written_at, t.started_at, t.first_ts,
            t.last_checkpoint_id, t.checkpoint_count, t.dated_by_id
        FROM (
            SELECT thread_id AS id, count(*), max(checkpoint_id) AS last_id,
                min(checkpoint_id) FILTER (WHERE checkpoint_ns = '') AS first_id
            FROM "public".checkpoints WHERE thread_id BETWEEN low AND high GROUP BY 1 OFFSET 0
        ) AS stored,
            LATERAL langgraph_ttl.adopted_row_efa1f375d76194fa(stored.id, stored.count, stored.first_id, stored.last_id) AS t,
            LATERAL langgraph_ttl.deadline_efa1f375d76194fa(ROW(t.*), p) AS d
        WHERE stored.id NOT IN (SELECT unnest(ARRAY(SELECT thread_id FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id BETWEEN low AND high)))
        -- Rows that are claimed together then share a page.
        ORDER BY 3
        RETURNING thread_id
    )
    SELECT ARRAY(SELECT unnest(ids) EXCEPT TABLE adopted) INTO remaining;
EXCEPTION WHEN unique_violation THEN
    -- A trigger has just added one of them.
END
$$;
COMMENT ON FUNCTION langgraph_ttl.adopt_threads_efa1f375d76194fa IS
    'In the first scan, adds those of the sorted `ids` that adopted_row() can date, and returns the others.';

CREATE OR REPLACE FUNCTION langgraph_ttl.adopted_row_efa1f375d76194fa(
    stored_id text, stored_count bigint, stored_first_id text, stored_last_id text
) RETURNS SETOF langgraph_ttl.ledger_efa1f375d76194fa LANGUAGE sql STABLE AS $$
SELECT
    timestamptz 'infinity' AS check_at, last.ts AS written_at, first.ts AS started_at, first.ts AS first_ts,
    NULL::timestamptz AS removed_at, NULL::timestamptz AS override_set_at,
    NULL::interval AS ttl, false AS from_last_write, false AS prunes, 'live' AS state, stored_id AS thread_id,
    NULL AS unsaved_id, NULL::interval AS override_ttl, NULL::boolean AS override_prunes,
    stored_last_id AS last_checkpoint_id, stored_count::integer AS checkpoint_count, true AS may_be_interrupted,
    NULL::integer[] AS removed_ids, NULL::integer[] AS kept_ids, NULL AS removed_step, false AS has_leftovers,
    NULL::jsonb AS remembered, NULL AS first_rule, NULL::uuid[] AS first_metadata, NULL::uuid[] AS metadata,
    NULL::interval AS matched_ttl, NULL::bigint AS matched_serial, NULL::bigint AS matched_checksum,
    NULL::integer AS keep_last, NULL::interval AS keep_for, NULL::timestamptz AS trim_at, true AS dated_by_id
FROM langgraph_ttl.id_time_efa1f375d76194fa(stored_first_id) AS first, langgraph_ttl.id_time_efa1f375d76194fa(stored_last_id) AS last
WHERE first.ts > '2020-01-01 00:00Z' AND last.ts < now()
$$;
COMMENT ON FUNCTION langgraph_ttl.adopted_row_efa1f375d76194fa IS
    'The ledger row of a thread from before the first TTL, from the primary key alone. '
    'Returns nothing if its ids hold no time. See misdated().';

CREATE OR REPLACE FUNCTION langgraph_ttl.application_tables_efa1f375d76194fa() RETURNS TABLE (
    table_name text, column_name text, is_uuid boolean, indexed boolean, row_security boolean, problem text
) LANGUAGE sql STABLE AS $$
SELECT
    quoted.table_name, quoted.column_name, base.type = 'uuid'::regtype,
    EXISTS (
        SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indkey[0] = a.attnum AND i.indisvalid
            AND (i.indpred IS NULL OR pg_get_expr(i.indpred, c.oid) = format('(%I IS NOT NULL)', wanted.field))
    ),
    row_security_active(c.oid),
    CASE
        WHEN c.oid IS NULL THEN format(
            'there is no table %s; check its spelling and case, and give its schema apart', quoted.table_name)
        WHEN c.relkind NOT IN ('r', 'p') THEN format('%s is not a table', quoted.table_name)
        WHEN a.attnum IS NULL THEN format('%s has no column %s', quoted.table_name, quoted.column_name)
        WHEN base.type NOT IN ('text'::regtype, 'varchar'::regtype, 'uuid'::regtype) THEN format(
            'the column %s of %s is %s, and must be text, varchar or uuid',
            quoted.column_name, quoted.table_name, a.atttypid::regtype)
        WHEN NOT has_schema_privilege(n.oid, 'USAGE') THEN format(
            'the role lacks a privilege; have this run: GRANT USAGE ON SCHEMA %I TO %I;', n.nspname, current_user)
        WHEN NOT (has_table_privilege(c.oid, 'DELETE') AND has_column_privilege(c.oid, a.attnum, 'SELECT'))
            THEN format('the role lacks a privilege; have this run: GRANT SELECT (%s), DELETE ON %s TO %I;',
                quoted.column_name, quoted.table_name, current_user)
    END
FROM langgraph_ttl.policy_efa1f375d76194fa p
CROSS JOIN LATERAL jsonb_array_elements(p.document #> '{rules, retention, threads, alsoDelete}')
    WITH ORDINALITY AS listed (entry, place)
CROSS JOIN LATERAL (
    SELECT coalesce(entry ->> 'schema', p.schema_name), entry ->> 'table', entry ->> 'column'
) AS wanted (namespace, relation, field)
CROSS JOIN LATERAL (
    SELECT format('%I.%I', wanted.namespace, wanted.relation), quote_ident(wanted.field)
) AS quoted (table_name, column_name)
LEFT JOIN pg_namespace n ON n.nspname = wanted.namespace COLLATE "C"
LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.relation COLLATE "C"
LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = wanted.field COLLATE "C" AND a.attnum > 0
LEFT JOIN LATERAL (
    SELECT CASE WHEN typtype = 'd' THEN typbasetype ELSE oid END FROM pg_type WHERE oid = a.atttypid
) AS base (type) ON true
-- A table reaches more tables by its foreign keys than any table that it refers to, so it comes first.
ORDER BY (
    WITH RECURSIVE reached (id) AS (
        SELECT c.oid UNION SELECT confrelid FROM reached JOIN pg_constraint ON conrelid = id AND contype = 'f'
    )
    SELECT count(*) FROM reached
) DESC, place
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.application_tables_efa1f375d76194fa TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.application_tables_efa1f375d76194fa IS
    'The policy''s alsoDelete tables, quoted and in the order to delete from, with what stops the caller from it.';

CREATE OR REPLACE FUNCTION langgraph_ttl.check_may_delete_efa1f375d76194fa() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    checkpoints text := format('%I.checkpoints', 'public');
BEGIN
    IF NOT has_table_privilege(checkpoints, 'DELETE') THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            '%s needs: GRANT DELETE ON %s TO %I', TG_ARGV[0], checkpoints, current_user);
    ELSIF NEW.thread_id IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'thread_id is NULL';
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
COMMENT ON FUNCTION langgraph_ttl.check_may_delete_efa1f375d76194fa IS
    'Checks that the caller may delete the thread of a request, before a trigger with our rights acts on it.';
CREATE OR REPLACE TRIGGER check_rights INSTEAD OF INSERT ON langgraph_ttl.override_requests_efa1f375d76194fa
FOR EACH ROW EXECUTE FUNCTION langgraph_ttl.check_may_delete_efa1f375d76194fa('a thread''s TTL deletes it, so setting one');
CREATE OR REPLACE TRIGGER check_rights INSTEAD OF INSERT ON langgraph_ttl.erase_requests_efa1f375d76194fa
FOR EACH ROW EXECUTE FUNCTION langgraph_ttl.check_may_delete_efa1f375d76194fa('erasing a thread');

CREATE OR REPLACE FUNCTION langgraph_ttl.check_override_efa1f375d76194fa() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT (NEW.minutes > 0 AND NEW.minutes <= 525600000) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'minutes is %s; give a number above 0 and up to 525600000, or NULL for never', NEW.minutes);
    ELSIF NEW.strategy NOT IN ('delete', 'keep_latest') THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'strategy is %L; give ''delete'' or ''keep_latest''', NEW.strategy);
    END IF;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.check_override_efa1f375d76194fa IS 'Checks the values in a request for an override.';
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
FROM (SELECT saved ->> 'ts' OFFSET 0) AS once (raw) OFFSET 0
$$;
COMMENT ON FUNCTION langgraph_ttl.checkpoint_time_efa1f375d76194fa IS 'A checkpoint''s own time, or null if it can''t be read.';

CREATE OR REPLACE FUNCTION langgraph_ttl.claim_threads_efa1f375d76194fa(
    policy_serial bigint, pass text, check_all boolean,
    start timestamptz, cutoff timestamptz, most integer,
    OUT size integer, OUT reached timestamptz,
    OUT to_delete text[], OUT interrupted text[], OUT to_prune text[], OUT to_trim text[],
    OUT to_clean_up text[]
) LANGUAGE plpgsql AS $$
DECLARE
    p langgraph_ttl.policy_efa1f375d76194fa := (SELECT p FROM langgraph_ttl.policy_efa1f375d76194fa p WHERE only_row);
    ids text[];
    misdated_ids text[];
    checked boolean := pass <> 'other';
BEGIN
    IF (p.serial = policy_serial AND p.tables_version = langgraph_ttl.tables_version_efa1f375d76194fa()) IS NOT TRUE THEN
        RETURN;
    END IF;

    -- Threads that stay are claimed apart from those that go, so that a write to one never waits for
    -- a deletion. SKIP LOCKED: a locked row is being written, or our other connection has it.
    SELECT count(*), max(check_at),
        array_agg(thread_id) FILTER (WHERE action = 'delete'),
        array_agg(thread_id) FILTER (WHERE action = 'delete' AND may_be_interrupted AND (
            NOT dated_by_id OR EXISTS (
                SELECT FROM "public".checkpoint_writes w
                WHERE w.thread_id = t.thread_id AND channel = '__interrupt__' OFFSET 0
            )
        )),
        array_agg(thread_id) FILTER (WHERE action = 'prune'),
        array_agg(thread_id) FILTER (WHERE action = 'trim'),
        array_agg(thread_id) FILTER (WHERE action IS NULL),
        array_agg(thread_id) FILTER (WHERE misdated)
    INTO size, reached, to_delete, interrupted, to_prune, to_trim, ids, misdated_ids FROM (
        SELECT * FROM langgraph_ttl.ledger_efa1f375d76194fa t
        WHERE check_at BETWEEN start AND cutoff AND pass = (
            SELECT CASE
                WHEN d.due_at <= cutoff AND d.action <> 'forget' THEN 'remove'
                WHEN d.trim_at <= cutoff AND (d.cleanup_at <= cutoff) IS NOT TRUE THEN 'trim'
                ELSE 'other'
            END FROM langgraph_ttl.deadline_efa1f375d76194fa(ROW(t.*), p) AS d
        )
        ORDER BY check_at LIMIT most FOR UPDATE SKIP LOCKED
    ) AS t, LATERAL (
        SELECT pass <> 'other' AND dated_by_id AND EXISTS (SELECT FROM langgraph_ttl.misdated_efa1f375d76194fa(ROW(t.*))) AS misdated OFFSET 0
    ) AS dates, LATERAL (
        -- The usual cases need no more than this. Any other has no action yet.
        SELECT CASE
            WHEN pass = 'other' OR check_all OR misdated OR state <> 'live' OR p.reads_metadata AND (
                checkpoint_count IS NOT NULL AND matched_serial = p.serial
                AND matched_checksum = (SELECT checksum FROM langgraph_ttl.rule_checksum_efa1f375d76194fa(t.thread_id))
            ) IS NOT TRUE THEN NULL
            -- It is the thread that the ledger knows, so trimming removes no sign of a new use of its id.
            WHEN pass = 'trim' THEN (
                SELECT 'trim' FROM langgraph_ttl.first_checkpoint_efa1f375d76194fa(t.thread_id) AS first
                WHERE first.checkpoint_id <= t.last_checkpoint_id AND t.first_ts IS NOT NULL
            )
            WHEN checkpoint_count IS NULL OR override_set_at IS NOT NULL THEN NULL
            -- It has had no write since its last check. A deletion counts the checkpoints itself.
            WHEN NOT (p.prunes OR prunes) THEN 'delete'
            WHEN p.prunes THEN (
                SELECT 'prune' FROM "public".checkpoints c WHERE c.thread_id = t.thread_id
                HAVING count(*) = t.checkpoint_count AND max(c.checkpoint_id) = t.last_checkpoint_id
            )
        END AS action OFFSET 0
    ) AS usual;

    IF misdated_ids IS NOT NULL THEN
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa t SET (started_at, first_ts, written_at, dated_by_id) = (
            SELECT greatest(t.started_at, first), greatest(t.first_ts, first), greatest(t.written_at, last), false
            FROM (SELECT max(ts) FILTER (WHERE is_first), max(ts) FROM langgraph_ttl.misdated_efa1f375d76194fa(t)) AS later (first, last)
        ) WHERE thread_id = ANY (misdated_ids);
    END IF;

    WHILE ids IS NOT NULL LOOP
        -- The rows decide. No write that a trigger sees can land between this check and the commit.
        -- Only to postpone a thread, or to drop a bare tombstone, we need not look at them.
        IF checked THEN
            PERFORM langgraph_ttl.update_ledger_efa1f375d76194fa(ids);
        END IF;
        WITH decided AS MATERIALIZED (
            SELECT t.ctid AS location, t.thread_id, least(d.due_at, d.cleanup_at, d.trim_at) AS due_at,
                t.may_be_interrupted AND d.action = 'delete' AS may_be_interrupted,
                CASE
                    WHEN (least(d.due_at, d.cleanup_at) <= cutoff) IS NOT TRUE THEN CASE
                        WHEN (d.trim_at <= cutoff) IS NOT TRUE THEN 'wait'
                        WHEN pass = 'trim' THEN 'trim'
                        ELSE 'leave for a later pass'
                    END
                    WHEN t.state = 'deleted' AND NOT t.may_be_interrupted THEN 'forget'
                    WHEN NOT checked THEN 'check'
                    WHEN (d.due_at <= cutoff) IS NOT TRUE THEN 'clean up'
                    -- A placeholder goes before its tombstone.
                    WHEN d.action = 'forget' AND t.checkpoint_count > 0 THEN 'delete'
                    WHEN d.action = 'forget' OR pass = 'remove' THEN d.action
                    ELSE 'wait'
                END AS action
            FROM langgraph_ttl.ledger_efa1f375d76194fa t, LATERAL langgraph_ttl.deadline_efa1f375d76194fa(ROW(t.*), p) AS d WHERE t.thread_id = ANY (ids)
        ), postponed AS (
            UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET check_at = greatest(coalesce(d.due_at, 'infinity'), clock_timestamp())
            FROM decided d WHERE l.thread_id = d.thread_id AND d.action = 'wait'
        ), forgotten AS (
            DELETE FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE ctid = ANY (ARRAY(SELECT location FROM decided WHERE action = 'forget'))
        )
        SELECT
            to_delete || array_agg(thread_id) FILTER (WHERE action = 'delete'),
            interrupted || array_agg(thread_id) FILTER (WHERE action = 'delete' AND may_be_interrupted),
            to_prune || array_agg(thread_id) FILTER (WHERE action = 'prune'),
            to_trim || array_agg(thread_id) FILTER (WHERE action = 'trim'),
            array_agg(thread_id) FILTER (WHERE action = 'clean up'),
            array_agg(thread_id) FILTER (WHERE action = 'check')
        INTO to_delete, interrupted, to_prune, to_trim, to_clean_up, ids FROM decided;
        checked := true;
    END LOOP;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.claim_threads_efa1f375d76194fa IS
    'Locks up to `most` ledger rows whose check_at has come, checks them, and says what to do with each. '
    'A sweep makes three passes: remove, other and trim. '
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
        WHEN last.ts <= t.written_at
            + least(interval '1 minute', least(t.ttl, t.override_ttl, p.shortest_ttl) / 10)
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
    -- A thread that may be new gets the gentler of the settings that it had and those of its time.
    CASE
        WHEN next.began_at IS NOT NULL THEN began.ttl
        WHEN finding <> 'maybe new' THEN t.ttl
        WHEN (t.ttl, began.ttl) IS NOT NULL THEN greatest(t.ttl, began.ttl)
    END AS ttl,
    (next.began_at IS NULL AND t.from_last_write OR began.from_last_write) IS TRUE AS from_last_write,
    (next.began_at IS NULL AND t.prunes OR began.prunes) IS TRUE AS prunes,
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
    next.remembered,
    CASE WHEN next.began_at IS NULL THEN t.first_rule ELSE began.rule END AS first_rule,
    hashes.first_metadata, hashes.metadata,
    CASE WHEN p.rule_set IS NOT NULL THEN (
        SELECT ttl FROM langgraph_ttl.ttl_by_rules_efa1f375d76194fa(stored_id, hashes.first_metadata, hashes.metadata, p.rule_set, p.ttl, included)
            AS matched
    ) END AS matched_ttl,
    CASE WHEN p.reads_metadata THEN p.serial END AS matched_serial, checksum AS matched_checksum,
    t.keep_last, t.keep_for, t.trim_at, t.dated_by_id IS TRUE AS dated_by_id
FROM (
    -- Nothing more is read for a thread that is as the ledger knows it.
    SELECT (t.started_at IS NOT NULL AND t.state <> 'deleted') IS TRUE AS has_begun, checksum
    FROM (
        SELECT CASE WHEN p.reads_metadata THEN (SELECT checksum FROM langgraph_ttl.rule_checksum_efa1f375d76194fa(stored_id) AS one) END OFFSET 0
    ) AS rows_now (checksum)
    WHERE (t.state IN ('live', 'pruned') AND t.checkpoint_count = stored_count
        AND t.last_checkpoint_id = stored_last_id AND (NOT p.reads_metadata
            OR (t.matched_serial, t.matched_checksum) = (p.serial, checksum))) IS NOT TRUE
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
        END AS began_at,
        CASE WHEN finding <> 'new' THEN t.remembered END AS remembered
    OFFSET 0
) AS next
CROSS JOIN LATERAL (
    SELECT
        coalesce(CASE WHEN next.began_at IS NULL THEN t.first_metadata END, CASE
            WHEN p.reads_metadata AND first.checkpoint_id IS NOT NULL
            THEN (SELECT hashes FROM langgraph_ttl.metadata_hashes_efa1f375d76194fa(first.metadata) AS at_first)
        END) AS first_metadata,
        CASE WHEN p.reads_metadata
            THEN ARRAY(SELECT hash FROM langgraph_ttl.newest_metadata_efa1f375d76194fa(stored_id, next.remembered) AS newest ORDER BY 1)
        END AS metadata,
        p.threads_included_since IS NOT NULL AS included
    OFFSET 0
) AS hashes
LEFT JOIN LATERAL (
    SELECT given.rule, given.ttl, h.from_last_write, h.prunes AND given.ttl IS NOT NULL AS prunes FROM (
        SELECT * FROM langgraph_ttl.history_efa1f375d76194fa WHERE NOT p.preexisting
            AND since <= CASE finding WHEN 'maybe new' THEN first_time.ts ELSE next.began_at END
        ORDER BY since DESC LIMIT 1
    ) AS h, LATERAL langgraph_ttl.first_ttl_efa1f375d76194fa(h.rule_set, h.ttl, stored_id, first.metadata) AS given
    OFFSET 0
) AS began ON true
$$;
COMMENT ON FUNCTION langgraph_ttl.corrected_row_efa1f375d76194fa IS
    'The ledger row `t`, null for an unknown thread, as the thread''s own rows say that it should be. '
    'Returns nothing if the number of its checkpoints, their newest id and its match are as the ledger knows.';

CREATE OR REPLACE FUNCTION langgraph_ttl.deadline_efa1f375d76194fa(t langgraph_ttl.ledger_efa1f375d76194fa, p langgraph_ttl.policy_efa1f375d76194fa) RETURNS TABLE (
    action text, due_at timestamptz, cleanup_at timestamptz, trim_at timestamptz, delayed_by text
) LANGUAGE sql STABLE AS $$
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
        WHEN t.state = 'orphan_rows' THEN t.written_at + least(interval '5 minutes', greatest(t.ttl, p.shortest_ttl))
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
    CASE WHEN t.state = 'live' AND p.keep_last IS NOT NULL AND (NOT overridden OR t.override_ttl IS NOT NULL)
        THEN t.trim_at
    END AS trim_at,
    CASE WHEN has_root AND NOT overridden AND NOT unchecked AND ends_at > counted_from + policy.ttl THEN CASE
        WHEN included THEN 'grace period'
        WHEN t.ttl IS NULL AND t.first_rule IS NULL THEN NULL
        WHEN ends_at > counted_from + (
            SELECT ttl FROM langgraph_ttl.ttl_by_rules_efa1f375d76194fa(t.thread_id, t.first_metadata, t.metadata, p.rule_set, p.ttl, true) AS one
        ) THEN 'earlier TTL'
        ELSE 'first rule'
    END END AS delayed_by
FROM (
    SELECT *, CASE WHEN p.from_last_write THEN t.written_at ELSE created_at END AS counted_from FROM (
        SELECT
            t.state IN ('live', 'pruned') AS has_root,
            t.override_set_at IS NOT NULL
                AND (t.state IN ('live', 'pruned') OR t.started_at IS NULL OR t.override_ttl IS NULL) AS overridden,
            p.threads_included_since IS NOT NULL AND p.shortest_ttl IS NOT NULL AS included,
            p.reads_metadata AND (t.checkpoint_count IS NULL OR t.matched_serial IS DISTINCT FROM p.serial)
                AS unchecked,
            CASE
                WHEN t.state NOT IN ('live', 'pruned') THEN t.written_at
                WHEN t.started_at <= p.threads_included_since THEN coalesce(t.first_ts, t.started_at)
                ELSE t.started_at
            END AS created_at
    ) AS basics
    OFFSET 0
) AS facts
CROSS JOIN LATERAL (
    -- Until its metadata has been read, any rule may be its own. The rows are checked before it goes.
    SELECT CASE WHEN p.rule_set IS NULL OR unchecked THEN p.shortest_ttl ELSE t.matched_ttl END AS ttl
) AS policy
CROSS JOIN LATERAL (
    SELECT
        CASE WHEN overridden THEN t.override_prunes WHEN included THEN p.prunes ELSE t.prunes OR p.prunes END
            AS prunes,
        CASE WHEN overridden THEN t.override_ttl WHEN included THEN policy.ttl ELSE greatest(t.ttl, policy.ttl) END
            AS ttl,
        CASE
            WHEN overridden
                THEN t.override_ttl
                    + greatest(t.override_set_at, CASE WHEN t.override_prunes THEN t.written_at END)
            WHEN policy.ttl IS NULL OR t.started_at = 'infinity' THEN NULL
            -- Both the TTL that it began with and the current one must have passed.
            WHEN NOT included THEN greatest(counted_from + policy.ttl, coalesce(
                t.ttl + CASE WHEN t.from_last_write THEN t.written_at ELSE created_at END, 'infinity'
            ))
            -- Settings that were replaced under includeExisting protect it for another 24 hours.
            WHEN p.edited_at > now() - interval '24 hours' AND NOT unchecked THEN greatest(counted_from + policy.ttl, (
                SELECT max(least(h.replaced_at + interval '24 hours', CASE WHEN p.prunes OR NOT h.prunes
                    THEN earlier.ttl + CASE WHEN h.from_last_write THEN t.written_at ELSE created_at END
                END))
                FROM langgraph_ttl.history_efa1f375d76194fa h,
                    LATERAL langgraph_ttl.ttl_by_rules_efa1f375d76194fa(t.thread_id, t.first_metadata, t.metadata, h.rule_set, h.ttl, true) AS earlier
                WHERE h.replaced_at > greatest(p.threads_included_since, now() - interval '24 hours',
                    CASE WHEN has_root THEN t.started_at ELSE t.written_at - interval '1 minute' END)
            ))
            ELSE counted_from + policy.ttl
        END AS ends_at
    OFFSET 0
) AS terms
$$;
COMMENT ON FUNCTION langgraph_ttl.deadline_efa1f375d76194fa IS
    'What happens to the ledger row `t` under the policy `p`, and when. Every deadline is decided here.';

CREATE OR REPLACE FUNCTION langgraph_ttl.delete_application_rows_efa1f375d76194fa(ids text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t record;
    uuids uuid[];
BEGIN
    FOR t IN SELECT * FROM langgraph_ttl.application_tables_efa1f375d76194fa() LOOP
        IF t.problem IS NOT NULL THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = 'alsoDelete: ' || t.problem;
        ELSIF t.is_uuid THEN
            -- An id in capitals or with no hyphens is that uuid too, unless it is another thread's id.
            uuids := coalesce(uuids, ARRAY(
                SELECT value FROM unnest(ids) AS id, LATERAL (
                    SELECT CASE WHEN id COLLATE "C" ~* '^[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}$' THEN id::uuid END
                    OFFSET 0
                ) AS parsed (value)
                WHERE value::text = id OR value IS NOT NULL
                    AND NOT EXISTS (SELECT FROM langgraph_ttl.first_checkpoint_efa1f375d76194fa(value::text))
            ));
            EXECUTE format('DELETE FROM %s WHERE %s = ANY ($1)', t.table_name, t.column_name) USING uuids;
        ELSE
            -- The second test is for a collation that ignores case.
            EXECUTE format('DELETE FROM %s WHERE %2$s = ANY ($1) AND %2$s COLLATE "C" = ANY ($1)',
                t.table_name, t.column_name) USING ids;
        END IF;
    END LOOP;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.delete_application_rows_efa1f375d76194fa TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.delete_application_rows_efa1f375d76194fa IS
    'Deletes the alsoDelete rows of the threads `ids`, which are gone. It runs with the caller''s rights.';

CREATE OR REPLACE FUNCTION langgraph_ttl.delete_threads_efa1f375d76194fa(
    ids text[], interrupted_ids text[], checked boolean, OUT deleted text[], OUT ended text[]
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
            remembered = NULL, first_rule = NULL, first_metadata = NULL, metadata = NULL,
            matched_serial = NULL, matched_checksum = NULL, trim_at = NULL, dated_by_id = false,
            may_be_interrupted = l.may_be_interrupted AND (NOT l.dated_by_id OR l.thread_id = ANY (interrupted_ids)) IS TRUE
        FROM removed r WHERE l.thread_id = r.thread_id
        RETURNING l.thread_id, had_rows, root_id, count <> l.checkpoint_count AS miscount,
            last_id > l.last_checkpoint_id AS newer
    )
    SELECT array_agg(thread_id) FILTER (WHERE had_rows), array_agg(thread_id) FILTER (WHERE miscount),
        bool_or(newer), array_agg(thread_id) FILTER (WHERE root_id IS NOT NULL)
    INTO deleted, miscounted, has_newer, ended FROM tombstones;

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
    'Deletes the threads `ids`, whose ledger rows are locked. Returns those that had rows, '
    'and those that were more than leftovers or a placeholder.';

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
        has_leftovers = false, checkpoint_count = NULL, check_at = least(clock_timestamp(), trim_at)
    WHERE thread_id = ANY (ids);
END
$$;
COMMENT ON FUNCTION langgraph_ttl.delete_unreferenced_rows_efa1f375d76194fa IS
    'Deletes what refused runs left in the threads `ids`, and drops their tombstones if those have ended.';

CREATE OR REPLACE FUNCTION langgraph_ttl.erase_efa1f375d76194fa(thread text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    erased boolean;
BEGIN
    -- An older snapshot would miss the checkpoints saved since, and leave a part of the thread.
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        RAISE invalid_transaction_state USING MESSAGE =
            'erase_thread must see every checkpoint; begin the transaction with ISOLATION LEVEL READ COMMITTED';
    END IF;
    INSERT INTO langgraph_ttl.erase_requests_efa1f375d76194fa VALUES (thread) RETURNING had_rows INTO erased;
    IF FOUND THEN
        PERFORM langgraph_ttl.delete_application_rows_efa1f375d76194fa(ARRAY[thread]);
    END IF;
    RETURN erased IS TRUE;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.erase_efa1f375d76194fa TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.erase_efa1f375d76194fa IS 'What erase_thread() calls for this schema. It runs with the caller''s rights.';

CREATE OR REPLACE FUNCTION langgraph_ttl.erase_requested_thread_efa1f375d76194fa() RETURNS trigger
-- The application's DELETE triggers on LangGraph's tables get the search_path that a sweep gives them.
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, "public", pg_temp
SET row_security = off SET enable_seqscan = off SET enable_sort = off SET enable_incremental_sort = off SET jit = off AS $$
DECLARE
    stored bigint := (SELECT count(*) FROM "public".checkpoints WHERE thread_id = NEW.thread_id);
BEGIN
    -- This transaction has just deleted the thread, and a trigger on an alsoDelete table calls back.
    -- If the thread expired at an interrupt, its placeholder must stay.
    PERFORM FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = NEW.thread_id AND state = 'deleted' AND removed_at = now();
    IF FOUND THEN
        RETURN NULL;
    ELSIF NEW.deletable < greatest(stored, 1) OR TG_RELID <> 'langgraph_ttl.erase_requests_efa1f375d76194fa'::regclass THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'row-level security applies, and this role has no thread "%s" that it may delete', NEW.thread_id);
    END IF;

    LOOP
        PERFORM FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = NEW.thread_id FOR UPDATE;
        EXIT WHEN FOUND;
        -- A writer can't see a ledger row that we add before we commit, so it must wait for the table.
        IF stored > 0 AND langgraph_ttl.tables_version_efa1f375d76194fa() IS NOT NULL THEN
            LOCK TABLE "public".checkpoints IN SHARE ROW EXCLUSIVE MODE;
        END IF;
        PERFORM langgraph_ttl.update_ledger_efa1f375d76194fa(ARRAY[NEW.thread_id]);
    END LOOP;
    PERFORM langgraph_ttl.update_ledger_efa1f375d76194fa(ARRAY[NEW.thread_id]);
    NEW.had_rows := (SELECT deleted IS NOT NULL FROM langgraph_ttl.delete_threads_efa1f375d76194fa(ARRAY[NEW.thread_id], NULL, true));
    RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION langgraph_ttl.erase_requested_thread_efa1f375d76194fa FROM PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.erase_requested_thread_efa1f375d76194fa IS
    'Erases one thread from LangGraph''s tables and leaves its tombstone, after check_may_delete().';
CREATE OR REPLACE TRIGGER then_erase INSTEAD OF INSERT ON langgraph_ttl.erase_requests_efa1f375d76194fa
FOR EACH ROW EXECUTE FUNCTION langgraph_ttl.erase_requested_thread_efa1f375d76194fa();

CREATE OR REPLACE FUNCTION langgraph_ttl.expires_at_efa1f375d76194fa(thread text) RETURNS timestamptz
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_sort = off SET enable_incremental_sort = off SET jit = off AS $$
DECLARE
    t langgraph_ttl.ledger_efa1f375d76194fa;
    p langgraph_ttl.policy_efa1f375d76194fa;
    stored record;
BEGIN
    -- All with the caller's rights, so it learns only of threads that it may read.
    SELECT count(*), max(checkpoint_id) AS last_id INTO stored
    FROM "public".checkpoints WHERE thread_id = thread AND checkpoint_id NOT LIKE '00000000-0000-6000-bffe-%';
    SELECT ttl, from_last_write, prunes, rule_set, shortest_ttl, reads_metadata,
        threads_included_since, edited_at, preexisting
    INTO p.ttl, p.from_last_write, p.prunes, p.rule_set, p.shortest_ttl, p.reads_metadata,
        p.threads_included_since, p.edited_at, p.preexisting
    FROM langgraph_ttl.policy_efa1f375d76194fa WHERE sweeps_threads AND stored.count > 0;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    p.serial := -1; -- No row has this, so the rules are matched again.
    SELECT * INTO t FROM langgraph_ttl.ledger_view_efa1f375d76194fa WHERE thread_id = thread;
    t := coalesce((SELECT c FROM langgraph_ttl.corrected_row_efa1f375d76194fa(t, p, thread, stored.count, stored.last_id) c), t);
    RETURN (SELECT due_at FROM langgraph_ttl.deadline_efa1f375d76194fa(t, p));
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.expires_at_efa1f375d76194fa TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.expires_at_efa1f375d76194fa IS 'What thread_expires_at() calls for this schema.';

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
SELECT c.ctid AS location, c.parent_checkpoint_id AS parent_id, c.checkpoint, c.metadata
FROM "public".checkpoints c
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

CREATE OR REPLACE FUNCTION langgraph_ttl.first_ttl_efa1f375d76194fa(under_set bigint, otherwise interval, id text, first_metadata jsonb)
RETURNS TABLE (rule text, ttl interval) LANGUAGE sql STABLE AS $$
SELECT matched.rule, matched.ttl FROM (
    SELECT CASE WHEN under_set IS NOT NULL THEN (SELECT hashes FROM langgraph_ttl.metadata_hashes_efa1f375d76194fa(first_metadata) AS h) END
    OFFSET 0
) AS at_start (hashes), LATERAL langgraph_ttl.match_rule_efa1f375d76194fa(under_set, otherwise, id, at_start.hashes, false) AS matched
$$;
COMMENT ON FUNCTION langgraph_ttl.first_ttl_efa1f375d76194fa IS 'The TTL that a thread gets at its first checkpoint, and the rule that gives it.';

CREATE OR REPLACE FUNCTION langgraph_ttl.id_time_efa1f375d76194fa(id text) RETURNS TABLE (ts timestamptz)
LANGUAGE sql STABLE AS $$
-- A version 6 UUID begins with 48 bits that count 409.6 microseconds from the year 1582. LangGraph takes
-- a checkpoint's id and its ts one after the other, so the result is set 10 ms ahead.
SELECT CASE WHEN id LIKE '________-____-6___-____-____________'
        AND ltrim(convert_to(digits, 'UTF8'), '0123456789abcdef') = ''
    THEN to_timestamp(('x' || digits)::bit(48)::bigint * 0.0004096::float8 - 12219292799.99)
END AS ts
FROM (SELECT substr(id, 1, 8) || substr(id, 10, 4) OFFSET 0) AS once (digits) OFFSET 0
$$;
COMMENT ON FUNCTION langgraph_ttl.id_time_efa1f375d76194fa IS 'The time in a checkpoint id, or null if it is no version 6 UUID.';

CREATE OR REPLACE FUNCTION langgraph_ttl.is_young_efa1f375d76194fa(saved jsonb, age interval) RETURNS TABLE (young boolean)
LANGUAGE sql STABLE AS $$
SELECT CASE
    WHEN (SELECT before FROM langgraph_ttl.plainly_before_efa1f375d76194fa(saved, limits.since) AS quick) THEN false
    ELSE (SELECT ts >= limits.since FROM langgraph_ttl.checkpoint_time_efa1f375d76194fa(saved) AS own) IS NOT FALSE
END AS young
FROM (SELECT now() - age AS since) AS limits
$$;
COMMENT ON FUNCTION langgraph_ttl.is_young_efa1f375d76194fa IS 'Whether a checkpoint is no older than `age`, or its time can''t be read.';

CREATE OR REPLACE FUNCTION langgraph_ttl.make_placeholders_efa1f375d76194fa(ids text[])
RETURNS TABLE (thread_id text, latest_id text, id text, checkpoint jsonb, metadata jsonb)
LANGUAGE sql STABLE SET enable_indexscan = on SET enable_bitmapscan = off SET enable_sort = off SET enable_incremental_sort = off SET jit = off AS $$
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
-- A placeholder outlasts what a late run has left beside it.
WHERE latest.checkpoint_id LIKE '00000000-0000-6000-bffe-%' OR (SELECT waits FROM langgraph_ttl.waits_at_interrupt_efa1f375d76194fa(waiting.thread_id))
$$;
COMMENT ON FUNCTION langgraph_ttl.make_placeholders_efa1f375d76194fa IS
    'For each of the threads `ids` that waits at an interrupt, an empty checkpoint to leave in its place.';

CREATE OR REPLACE FUNCTION langgraph_ttl.match_rule_efa1f375d76194fa(
    of_set bigint, default_ttl interval, thread text, carried uuid[], as_it_is_now boolean
) RETURNS TABLE (rule text, ttl interval) LANGUAGE sql STABLE AS $$
SELECT matched.name AS rule, CASE WHEN matched.name IS NULL THEN default_ttl ELSE matched.ttl END AS ttl
FROM (SELECT) AS one LEFT JOIN LATERAL (
    SELECT r.name, r.ttl FROM langgraph_ttl.rules_efa1f375d76194fa r
    WHERE of_set IS NOT NULL AND r.rule_set = of_set AND CASE
        WHEN (r.key_count = 0 OR r.hashes && carried) IS NOT TRUE OR NOT starts_with(thread, r.id_prefix) THEN false
        -- A thread has one value for each key, so each key is counted once at most.
        WHEN r.key_count > 1
            AND r.key_count > (SELECT count(*) FROM unnest(carried) AS hash WHERE hash = ANY (r.hashes)) THEN false
        ELSE NOT r.interrupted OR as_it_is_now AND (SELECT waits FROM langgraph_ttl.waits_at_interrupt_efa1f375d76194fa(thread) AS latest)
    END
    ORDER BY r.position LIMIT 1
) AS matched ON true
$$;
COMMENT ON FUNCTION langgraph_ttl.match_rule_efa1f375d76194fa IS
    'The first rule that a thread with the metadata `carried` matches, and its TTL; or else the default. '
    'Without `as_it_is_now` it is for the first checkpoint, at which no thread waits.';

CREATE OR REPLACE FUNCTION langgraph_ttl.metadata_hash_efa1f375d76194fa(name text, value text) RETURNS TABLE (hash uuid)
LANGUAGE sql STABLE AS $$
SELECT left(encode(sha256(convert_to(length(name) || ':' || name || value, 'UTF8')), 'hex'), 32)::uuid AS hash
$$;
COMMENT ON FUNCTION langgraph_ttl.metadata_hash_efa1f375d76194fa IS
    'Stands for one metadata key with its value as text. Metadata can hold secrets, so we store only this.';

CREATE OR REPLACE FUNCTION langgraph_ttl.metadata_hashes_efa1f375d76194fa(saved jsonb) RETURNS TABLE (hashes uuid[])
LANGUAGE sql STABLE AS $$
SELECT coalesce(array_agg(hash ORDER BY hash), '{}') AS hashes
FROM jsonb_each_text(CASE WHEN jsonb_typeof(saved) = 'object' THEN saved - '{source, step, parents, writes, counters_since_delta_snapshot, delta_writes_versioned}'::text[] END) AS pair,
    LATERAL langgraph_ttl.metadata_hash_efa1f375d76194fa(pair.key, pair.value) AS hashed
WHERE pair.value IS NOT NULL
$$;
COMMENT ON FUNCTION langgraph_ttl.metadata_hashes_efa1f375d76194fa IS 'The metadata of one checkpoint, in the form that rules are matched with.';

CREATE OR REPLACE FUNCTION langgraph_ttl.misdated_efa1f375d76194fa(t langgraph_ttl.ledger_efa1f375d76194fa) RETURNS TABLE (is_first boolean, ts timestamptz)
LANGUAGE sql STABLE AS $$
SELECT is_first, own.ts FROM (
    -- Not by the primary key, whose pages a deletion has no other need to read.
    SELECT checkpoint_ns = '' AND parent_checkpoint_id IS NULL, checkpoint_id, checkpoint
    FROM "public".checkpoints WHERE thread_id = t.thread_id
        AND (checkpoint_ns = '' AND parent_checkpoint_id IS NULL OR checkpoint_id = t.last_checkpoint_id) IS TRUE
) AS ends (is_first, id, saved), LATERAL (
    SELECT own.ts FROM langgraph_ttl.checkpoint_time_efa1f375d76194fa(saved) AS own, langgraph_ttl.id_time_efa1f375d76194fa(id) AS by_id
    WHERE own.ts > by_id.ts AND (
        SELECT before FROM langgraph_ttl.plainly_before_efa1f375d76194fa(saved, CASE WHEN is_first THEN t.first_ts ELSE t.written_at END)
    ) IS NOT TRUE
    OFFSET 0
) AS own
$$;
COMMENT ON FUNCTION langgraph_ttl.misdated_efa1f375d76194fa IS
    'For a thread that was dated by its ids: its first and its last checkpoint, if their ts is later.';

CREATE OR REPLACE FUNCTION langgraph_ttl.needed_checkpoints_efa1f375d76194fa(
    ids text[], keep_lasts integer[], keep_fors interval[], pruning boolean
) RETURNS TABLE (
    location tid, thread_id text, checkpoint_ns text, checkpoint_id text,
    kept_parent_id text, delta_channels text[]
) LANGUAGE sql STABLE AS $$
-- Sets are matched through unnest, whose few estimated rows make it a hash lookup however many there are.
WITH newest AS MATERIALIZED (
    -- In each namespace, the last keep_last checkpoints and those younger than keep_for.
    SELECT c.* FROM unnest(ids, keep_lasts, keep_fors) AS thread (id, keep_last, keep_for), LATERAL (
        SELECT *, max(checkpoint_id) FILTER (WHERE checkpoint_ns = '' AND NOT stays) OVER () AS last_old_root
        FROM (
            SELECT location, thread_id, checkpoint_ns, checkpoint_id, caller_id,
                lead(true, keep_last) OVER namespace IS NULL OR keep_for > '0' AND (
                    SELECT young FROM "public".checkpoints c, LATERAL langgraph_ttl.is_young_efa1f375d76194fa(c.checkpoint, keep_for) AS one
                    WHERE c.ctid = stored.location
                ) AS stays,
                lead(true) OVER namespace IS NULL AS is_latest
            FROM (
                SELECT c.ctid AS location, c.thread_id, c.checkpoint_ns, c.checkpoint_id,
                    CASE WHEN strpos(c.checkpoint_ns, ':') > 0 THEN c.metadata -> 'parents' ->> '' END AS caller_id
                FROM "public".checkpoints c WHERE c.thread_id = thread.id
                ORDER BY c.checkpoint_ns, c.checkpoint_id OFFSET 0
            ) AS stored
            WINDOW namespace AS (PARTITION BY checkpoint_ns ORDER BY checkpoint_id) OFFSET 0
        ) AS judged
    ) AS c
    WHERE c.stays
), roots AS MATERIALIZED (
    SELECT kept.* FROM (
        SELECT ARRAY(SELECT location FROM newest WHERE checkpoint_ns = '') OFFSET 0
    ) AS chosen (locations), LATERAL langgraph_ttl.with_ancestors_efa1f375d76194fa(ids, chosen.locations, pruning) AS kept
), subgraphs AS (
    -- A subgraph call goes whole with the root checkpoint that it began from. With durability="exit"
    -- that one is never saved: the call then goes with the next, and LangGraph's prune leaves it.
    SELECT location FROM newest s WHERE checkpoint_ns <> '' AND (
        caller_id <= last_old_root
        AND (thread_id, caller_id)::text NOT IN (
            SELECT unnest(ARRAY(SELECT (thread_id, checkpoint_id)::text FROM roots WHERE readable))
        )
        AND (NOT pruning OR EXISTS (SELECT FROM langgraph_ttl.find_checkpoint_efa1f375d76194fa(s.thread_id, '', s.caller_id) AS one))
    ) IS NOT TRUE
    UNION
    -- A fork from a root checkpoint reads the memory that a subgraph had at that time.
    SELECT memory.location FROM newest s, jsonb_array_elements_text((
        SELECT jsonb_object_agg(thread_id, root_ids)
        FROM (SELECT thread_id, jsonb_agg(checkpoint_id) AS root_ids FROM roots GROUP BY 1) AS by_thread
    ) -> s.thread_id) AS root (id), LATERAL (
        SELECT c.ctid AS location FROM "public".checkpoints c
        WHERE c.thread_id = s.thread_id AND c.checkpoint_ns = s.checkpoint_ns AND c.checkpoint_id < root.id
        ORDER BY c.checkpoint_id DESC LIMIT 1
    ) AS memory
    WHERE NOT pruning AND s.is_latest AND s.checkpoint_ns <> '' AND strpos(s.checkpoint_ns, ':') = 0
)
SELECT location, thread_id, checkpoint_ns, checkpoint_id, kept_parent_id, delta_channels FROM (
    TABLE roots
    UNION ALL
    SELECT kept.* FROM (SELECT ARRAY(TABLE subgraphs) OFFSET 0) AS chosen (locations),
        LATERAL langgraph_ttl.with_ancestors_efa1f375d76194fa(ids, chosen.locations, pruning) AS kept
) AS needed
$$;
COMMENT ON FUNCTION langgraph_ttl.needed_checkpoints_efa1f375d76194fa IS
    'The checkpoints that stay when the threads `ids` are trimmed, each to its own count and age.';

CREATE OR REPLACE FUNCTION langgraph_ttl.newest_metadata_efa1f375d76194fa(thread text, lost jsonb)
RETURNS TABLE (key text, checkpoint_id text, hash uuid) LANGUAGE sql STABLE AS $$
SELECT key, newest[1] AS checkpoint_id, newest[2]::uuid AS hash FROM (
    SELECT key, max(carried) AS newest FROM (
        SELECT pair.key, ARRAY[run.checkpoint_id, hash::text] AS carried FROM (
            -- The checkpoints of one run all carry the same.
            SELECT c.metadata - '{source, step, parents, writes, counters_since_delta_snapshot, delta_writes_versioned}'::text[] AS pairs, max(c.checkpoint_id) AS checkpoint_id
            FROM "public".checkpoints c
            WHERE c.thread_id = thread AND jsonb_typeof(c.metadata) = 'object' GROUP BY 1
        ) AS run, jsonb_each_text(run.pairs) AS pair, LATERAL langgraph_ttl.metadata_hash_efa1f375d76194fa(pair.key, pair.value) AS hashed
        WHERE pair.value IS NOT NULL
        UNION ALL
        SELECT key, ARRAY[value ->> 0, value ->> 1] FROM jsonb_each(lost)
    ) AS every_value GROUP BY key
) AS by_key
$$;
COMMENT ON FUNCTION langgraph_ttl.newest_metadata_efa1f375d76194fa IS
    'For each key, the newest value that a thread''s checkpoints carry, or that the ledger remembers in `lost`.';

CREATE OR REPLACE FUNCTION langgraph_ttl.on_checkpoint_efa1f375d76194fa() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET enable_seqscan = off AS $$
DECLARE
    needs_nothing boolean;
BEGIN
    -- The usual case: a thread with no tombstone goes on, and the ledger has this moment as a write
    -- already. The lock keeps a sweep away until the commit, and never another writer.
    -- Every name is qualified, since a search_path of our own would cost a third as much again.
    SELECT removed_at IS NULL INTO needs_nothing FROM langgraph_ttl.ledger_efa1f375d76194fa
    WHERE thread_id OPERATOR(pg_catalog.=) NEW.thread_id
        AND written_at OPERATOR(pg_catalog.>) pg_catalog.clock_timestamp()
        AND state OPERATOR(pg_catalog.=) 'live'
        AND NEW.parent_checkpoint_id IS NOT NULL AND NOT NEW.metadata OPERATOR(pg_catalog.@>) '{"step": -1}'
    FOR KEY SHARE SKIP LOCKED;
    -- A trimmed thread always has a tombstone, and then its parent must be there. Only the primary key
    -- can serve this form of the lookup.
    IF NOT needs_nothing AND NEW.checkpoint_ns OPERATOR(pg_catalog.=) '' THEN
        SELECT (thread_id, checkpoint_ns, checkpoint_id)
            OPERATOR(pg_catalog.=) (NEW.thread_id, '', NEW.parent_checkpoint_id)
        INTO needs_nothing FROM "public".checkpoints
        WHERE (thread_id, checkpoint_ns, checkpoint_id)
            OPERATOR(pg_catalog.>=) (NEW.thread_id, '', NEW.parent_checkpoint_id)
        ORDER BY thread_id, checkpoint_ns, checkpoint_id LIMIT 1;
    END IF;
    IF needs_nothing IS NOT TRUE THEN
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
        AND written_at OPERATOR(pg_catalog.>) pg_catalog.clock_timestamp()
        AND (removed_at IS NULL OR state OPERATOR(pg_catalog.=) 'live' AND started_at OPERATOR(pg_catalog.<) removed_at)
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

CREATE OR REPLACE FUNCTION langgraph_ttl.parse_rules_efa1f375d76194fa(document jsonb) RETURNS TABLE (
    "position" integer, name text, ttl interval, id_prefix text, interrupted boolean, key_count integer, hashes uuid[]
) LANGUAGE sql STABLE AS $$
SELECT
    place::integer AS position, rule ->> 'name' AS name,
    make_interval(secs => (rule ->> 'ttlMinutes')::float8 * 60) AS ttl,
    coalesce(rule -> 'match' ->> 'idPrefix', '') AS id_prefix, rule -> 'match' ? 'interrupted' AS interrupted,
    accepted.key_count::integer AS key_count, coalesce(accepted.hashes, '{}') AS hashes
FROM jsonb_array_elements(document) WITH ORDINALITY AS listed (rule, place), LATERAL (
    SELECT count(DISTINCT pair.key) AS key_count, array_agg(hash) AS hashes
    FROM jsonb_each(rule -> 'match' -> 'metadata') AS pair, jsonb_array_elements_text(pair.value) AS one (text),
        LATERAL langgraph_ttl.metadata_hash_efa1f375d76194fa(pair.key, one.text) AS hashed
) AS accepted
$$;
COMMENT ON FUNCTION langgraph_ttl.parse_rules_efa1f375d76194fa IS 'The rows of the table of rules, from retention.threads.rules.';

CREATE OR REPLACE FUNCTION langgraph_ttl.plain_trim_plan_efa1f375d76194fa(thread text, keep_last integer, keep_for interval, pruning boolean)
RETURNS TABLE (
    is_plain boolean, to_keep tid[], kept_ids text[], last_id text, to_remove tid[], removed_ids integer[],
    to_relink tid[], relinked_ids integer[], new_parent_ids text[], new_counters jsonb[], may_lose_keys boolean
) LANGUAGE sql STABLE AS $$
SELECT is_plain, locations[:staying], ids[:staying], ids[1], locations[staying + 1:], hashes[staying + 1:],
    orphans.to_relink, orphans.relinked_ids, NULL::text[], NULL::jsonb[],
    EXISTS (
        SELECT FROM "public".checkpoints
        WHERE ctid = ANY (locations[staying + 1:]) AND CASE WHEN jsonb_typeof(metadata) = 'object' THEN
            metadata - (SELECT '{source, step, parents, writes, counters_since_delta_snapshot, delta_writes_versioned}'::text[] || ARRAY(
                SELECT jsonb_object_keys(jsonb_strip_nulls(metadata)) FROM "public".checkpoints
                WHERE ctid = locations[1] AND jsonb_typeof(metadata) = 'object'
            )) <> '{}'
        END
    )
FROM (
    SELECT array_agg(ctid) AS locations, array_agg(checkpoint_id) AS ids, array_agg(hashtext(checkpoint_id)) AS hashes,
        array_agg(parent_checkpoint_id) AS parent_ids,
        least(greatest(keep_last, count(*) FILTER (WHERE is_young)), count(*))::integer AS staying,
        every((checkpoint_ns = '' AND NOT metadata ?| '{counters_since_delta_snapshot, delta_writes_versioned}' AND checkpoint @?
            'strict $ ? (@.v == 4 && @.channel_versions.type() == "object" && !exists(@.channel_values.* ? (@ == true)))'
        ) IS TRUE) IS NOT FALSE AND (
            max(checkpoint_id) FILTER (WHERE keep_for > '0' AND NOT is_young) > min(checkpoint_id) FILTER (WHERE is_young)
        ) IS NOT TRUE AS is_plain
    FROM (
        SELECT ctid, *, keep_for > '0' AND (SELECT young FROM langgraph_ttl.is_young_efa1f375d76194fa(checkpoint, keep_for) AS age) AS is_young
        FROM "public".checkpoints WHERE thread_id = thread ORDER BY checkpoint_ns DESC, checkpoint_id DESC OFFSET 0
    ) AS newest_first
) AS stored, LATERAL (
    SELECT array_agg(locations[at]) AS to_relink, array_agg(hashes[at]) AS relinked_ids FROM (
        SELECT generate_series(1, staying) AS at, unnest(parent_ids[:staying]) AS parent_id,
            (SELECT ids[staying]) AS first_id
    ) AS one
    WHERE parent_id < first_id OR pruning AND parent_id IS NOT NULL
) AS orphans
$$;
COMMENT ON FUNCTION langgraph_ttl.plain_trim_plan_efa1f375d76194fa IS
    'As trim_plan(), but quicker, and right only if the thread `is_plain`: it has no subgraph, no sign of a '
    'DeltaChannel and no other format, and its times rise with its ids. It then needs just its newest checkpoints.';

CREATE OR REPLACE FUNCTION langgraph_ttl.plainly_before_efa1f375d76194fa(saved jsonb, moment timestamptz) RETURNS TABLE (before boolean)
LANGUAGE sql STABLE AS $$
SELECT raw LIKE ANY ('{2___-__-__T__:__:__%+00:00, 2___-__-__T__:__:__%Z}')
    AND raw COLLATE "C" < to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS') AS before
FROM (SELECT saved ->> 'ts' OFFSET 0) AS once (raw)
$$;
COMMENT ON FUNCTION langgraph_ttl.plainly_before_efa1f375d76194fa IS
    'True if a checkpoint''s ts is in UTC and, as text, before `moment`. Much quicker than checkpoint_time().';

CREATE OR REPLACE FUNCTION langgraph_ttl.record_checkpoint_efa1f375d76194fa(new record, t langgraph_ttl.ledger_efa1f375d76194fa, OUT begins boolean)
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
            -- As in add_thread().
            written_at = clock_timestamp() + CASE WHEN p.prunes AND (began.rule, began.ttl) IS NULL THEN '0'
                ELSE langgraph_ttl.write_lead_efa1f375d76194fa(least(l.override_ttl, p.shortest_ttl)) END,
            last_checkpoint_id = greatest(l.last_checkpoint_id, new.checkpoint_id),
            checkpoint_count = NULL,
            (first_rule, ttl, from_last_write) = (began.rule, began.ttl, p.from_last_write),
            prunes = p.prunes AND began.ttl IS NOT NULL,
            first_metadata = NULL, remembered = NULL,
            keep_last = p.keep_last, keep_for = p.keep_for,
            trim_at = CASE WHEN p.keep_last IS NOT NULL THEN now() END,
            -- An override that was waiting for this thread stays. An earlier thread's ends.
            override_set_at = CASE WHEN t.started_at IS NULL OR l.started_at IS NULL THEN l.override_set_at END,
            has_leftovers = l.removed_at IS NOT NULL AND l.state <> 'deleted' AND NOT came_back,
            check_at = now()
        FROM langgraph_ttl.policy_efa1f375d76194fa p, LATERAL langgraph_ttl.first_ttl_efa1f375d76194fa(p.rule_set, p.ttl, t.thread_id, new.metadata) AS began
        WHERE p.only_row AND l.thread_id = t.thread_id;
        begins := true;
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
            IF langgraph_ttl.record_checkpoint_efa1f375d76194fa(new, t) THEN
                -- A thread has begun, and its row is complete.
                RETURN;
            END IF;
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
            written_at = clock_timestamp() + langgraph_ttl.write_lead_efa1f375d76194fa(least(l.ttl, l.override_ttl, p.shortest_ttl)),
            state = CASE l.state
                WHEN 'pruned' THEN 'live'
                WHEN 'deleted' THEN 'orphan_rows'
                WHEN 'missing' THEN 'awaiting_checkpoint'
                ELSE l.state
            END,
            started_at = CASE WHEN l.state <> 'deleted' THEN l.started_at END,
            checkpoint_count = NULL,
            -- keep_latest and history cover a thread from before the policy from its next write.
            ttl = coalesce(l.ttl, p.pruning_ttl),
            from_last_write = l.from_last_write OR l.ttl IS NULL AND p.pruning_ttl IS NOT NULL,
            prunes = l.prunes OR l.ttl IS NULL AND p.pruning_ttl IS NOT NULL,
            keep_last = p.keep_last, keep_for = p.keep_for,
            trim_at = CASE WHEN p.keep_last IS NOT NULL THEN least(l.trim_at, now()) END,
            check_at = least(l.check_at, CASE
                -- Under rules, a write can bring the deadline forward.
                WHEN l.state IN ('pruned', 'deleted', 'missing') OR p.keep_last IS NOT NULL OR p.reads_metadata
                    THEN now()
                WHEN l.ttl IS NULL THEN now() + p.pruning_ttl
            END)
        FROM (
            -- Read again, since another writer may have begun a new thread.
            SELECT *, CASE WHEN prunes AND (SELECT first_rule FROM langgraph_ttl.ledger_efa1f375d76194fa WHERE thread_id = t.thread_id) IS NULL
                THEN shortest_ttl END AS pruning_ttl
            FROM langgraph_ttl.policy_efa1f375d76194fa WHERE only_row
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

CREATE OR REPLACE FUNCTION langgraph_ttl.remove_threads_efa1f375d76194fa(
    action text, ids text[], interrupted_ids text[], checked boolean, also_delete boolean
) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    gone record;
BEGIN
    IF action = 'clean up' THEN
        PERFORM langgraph_ttl.delete_unreferenced_rows_efa1f375d76194fa(ids);
        RETURN 0;
    ELSIF action <> 'delete' THEN
        RETURN langgraph_ttl.trim_threads_efa1f375d76194fa(ids, action = 'prune');
    END IF;
    gone := langgraph_ttl.delete_threads_efa1f375d76194fa(ids, interrupted_ids, checked);
    IF also_delete AND gone.ended IS NOT NULL THEN
        PERFORM langgraph_ttl.delete_application_rows_efa1f375d76194fa(gone.ended);
    END IF;
    RETURN coalesce(cardinality(gone.deleted), 0);
END
$$;
COMMENT ON FUNCTION langgraph_ttl.remove_threads_efa1f375d76194fa IS 'Does to the threads `ids` what claim_threads() said, and counts them.';

CREATE OR REPLACE FUNCTION langgraph_ttl.rule_checksum_efa1f375d76194fa(thread text) RETURNS TABLE (checksum bigint)
LANGUAGE sql STABLE AS $$
SELECT coalesce(sum(jsonb_hash(c.metadata)), 0) + (SELECT waits::integer FROM langgraph_ttl.waits_at_interrupt_efa1f375d76194fa(thread) AS latest)
    AS checksum
FROM "public".checkpoints c WHERE c.thread_id = thread
$$;
COMMENT ON FUNCTION langgraph_ttl.rule_checksum_efa1f375d76194fa IS
    'Changes with all that rules read from a thread''s rows, also when an UPDATE that no trigger sees does it.';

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

    IF NEW.removes THEN
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa SET override_set_at = NULL, override_ttl = NULL, check_at = least(check_at, now())
        WHERE thread_id = NEW.thread_id;
        RETURN NEW;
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
            ELSE p.prunes OR prunes AND (p.threads_included_since IS NULL OR p.shortest_ttl IS NULL)
        END),
        -- With no root checkpoint, the override is for the thread that comes next.
        state = CASE WHEN state IN ('live', 'pruned') THEN state ELSE 'awaiting_checkpoint' END,
        started_at = CASE WHEN state IN ('live', 'pruned') THEN started_at END,
        written_at = least(written_at, clock_timestamp() + langgraph_ttl.write_lead_efa1f375d76194fa(lifetime)),
        check_at = least(check_at, clock_timestamp() + lifetime, trim_at)
    WHERE thread_id = NEW.thread_id
    RETURNING override_set_at + override_ttl INTO STRICT NEW.due_at;
    RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION langgraph_ttl.save_override_efa1f375d76194fa FROM PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.save_override_efa1f375d76194fa IS 'Gives one thread a TTL of its own or takes it away, after check_override().';
CREATE OR REPLACE TRIGGER then_save INSTEAD OF INSERT ON langgraph_ttl.override_requests_efa1f375d76194fa
FOR EACH ROW EXECUTE FUNCTION langgraph_ttl.save_override_efa1f375d76194fa();

CREATE OR REPLACE FUNCTION langgraph_ttl.sees_thread_efa1f375d76194fa(thread text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM "public".checkpoints WHERE thread_id = thread);
END
$$;
COMMENT ON FUNCTION langgraph_ttl.sees_thread_efa1f375d76194fa IS 'Whether row security shows this thread to the caller.';

CREATE OR REPLACE FUNCTION langgraph_ttl.sweep_batch_efa1f375d76194fa(
    policy_serial bigint, pass text, check_all boolean, start timestamptz, cutoff timestamptz, most integer,
    also_delete boolean, fatal_states text[], INOUT group_size integer,
    OUT size integer, OUT reached timestamptz, OUT done jsonb, OUT failures jsonb
) LANGUAGE plpgsql AS $$
DECLARE
    claimed record := langgraph_ttl.claim_threads_efa1f375d76194fa(policy_serial, pass, check_all, start, cutoff, most);
    action text;
    ids text[];
    part text[];
    total integer;
    context text;
BEGIN
    SELECT claimed.size, claimed.reached, '{}', '[]' INTO size, reached, done, failures;
    FOR action, ids IN VALUES ('delete', claimed.to_delete), ('prune', claimed.to_prune),
        ('trim', claimed.to_trim), ('clean up', claimed.to_clean_up)
    LOOP
        total := 0;
        IF group_size IS NULL AND ids IS NOT NULL THEN
            total := langgraph_ttl.remove_threads_efa1f375d76194fa(action, ids, claimed.interrupted, check_all, also_delete);
        END IF;
        -- Some thread can't be removed. The groups shrink until it is alone, and then grow again.
        WHILE group_size IS NOT NULL AND cardinality(ids) > 0 LOOP
            part := ids[:group_size];
            BEGIN
                total := total + langgraph_ttl.remove_threads_efa1f375d76194fa(action, part, nullif(
                    ARRAY(SELECT unnest(claimed.interrupted) INTERSECT SELECT unnest(part)), '{}'
                ), check_all, also_delete);
                group_size := least(group_size + 1 + group_size / 4, 10000);
            EXCEPTION WHEN OTHERS THEN
                IF SQLSTATE ^@ ANY (fatal_states) THEN
                    RAISE;
                END IF;
                group_size := (cardinality(part) + 2) / 3;
                CONTINUE WHEN cardinality(part) > 1;
                GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
                failures := failures || jsonb_build_array(jsonb_build_array(part[1], SQLSTATE, SQLERRM, context));
                -- It stays due, but out of this sweep's range and behind those that waited less.
                UPDATE langgraph_ttl.ledger_efa1f375d76194fa SET check_at = clock_timestamp() WHERE thread_id = part[1];
            END;
            ids := ids[cardinality(part) + 1:];
        END LOOP;
        done := done || jsonb_build_object(action, total);
    END LOOP;
    group_size := nullif(group_size, 10000);
END
$$;
COMMENT ON FUNCTION langgraph_ttl.sweep_batch_efa1f375d76194fa IS
    'One transaction of a sweep: claims threads and removes them. With a `group_size`, a thread that fails '
    'is left and reported, unless the error''s code begins with one of `fatal_states`.';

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

CREATE OR REPLACE FUNCTION langgraph_ttl.trim_plan_efa1f375d76194fa(ids text[], keep_lasts integer[], keep_fors interval[], pruning boolean)
RETURNS TABLE (
    thread_id text, to_keep tid[], kept_ids text[], last_id text, to_remove tid[], removed_ids integer[],
    to_relink tid[], relinked_ids integer[], new_parent_ids text[], new_counters jsonb[], may_lose_keys boolean
) LANGUAGE plpgsql STABLE STRICT AS $$
#variable_conflict use_column
-- Being STABLE, it sees the same rows as the statement that calls it. Being PL/pgSQL, it is planned only if it runs.
DECLARE
    problem text;
BEGIN
    FOR thread_id, to_keep, kept_ids, last_id, to_remove, removed_ids,
        to_relink, relinked_ids, new_parent_ids, new_counters, problem
    IN SELECT thread_id,
            array_agg(location) FILTER (WHERE stays), array_agg(id) FILTER (WHERE stays), max(id) FILTER (WHERE stays),
            array_agg(location) FILTER (WHERE NOT stays),
            array_agg(hashtext(id) ORDER BY id COLLATE "C" DESC) FILTER (WHERE NOT stays),
            array_agg(location) FILTER (WHERE changes), array_agg(hashtext(id)) FILTER (WHERE changes),
            array_agg(kept_parent_id) FILTER (WHERE changes), array_agg(counters) FILTER (WHERE changes),
            max(fault)
        FROM (
            SELECT *, stays AND (parent_id IS DISTINCT FROM kept_parent_id OR counters IS NOT NULL) AS changes FROM (
                SELECT c.thread_id, c.ctid AS location, c.checkpoint_id AS id, c.parent_checkpoint_id AS parent_id,
                    k.location IS NOT NULL AS stays, k.kept_parent_id,
                    -- After a prune, the oldest gets a zero count for each DeltaChannel that it lacks, so that
                    -- the next prune still knows of the channel.
                    CASE WHEN pruning AND k.kept_parent_id IS NULL AND k.delta_channels <> '{}' THEN
                        (SELECT jsonb_object_agg(name, '[0, 0]'::jsonb) FROM unnest(k.delta_channels) AS name)
                            || coalesce(c.metadata -> 'counters_since_delta_snapshot', '{}')
                    END AS counters,
                    CASE
                        WHEN k.location IS NULL THEN NULL
                        WHEN (c.checkpoint ->> 'v')::integer > 4 THEN format('its checkpoints are in format %s, and this '
                            'release knows what format 4 and older need; upgrade lgpersist', c.checkpoint ->> 'v')
                        WHEN jsonb_typeof(c.checkpoint -> 'channel_versions') IS DISTINCT FROM 'object'
                            THEN 'a checkpoint has no channel_versions'
                    END AS fault
                -- A full join is never a nested loop, which would be quadratic on a huge thread.
                FROM (SELECT ctid, * FROM "public".checkpoints WHERE thread_id = ANY (ids)) AS c
                FULL JOIN langgraph_ttl.needed_checkpoints_efa1f375d76194fa(ids, keep_lasts, keep_fors, pruning) AS k ON k.location = c.ctid
                OFFSET 0
            ) AS joined
        ) AS judged
        WHERE thread_id IS NOT NULL GROUP BY thread_id
    LOOP
        IF problem IS NOT NULL THEN
            RAISE '%', problem;
        END IF;
        may_lose_keys := true;
        RETURN NEXT;
    END LOOP;
END
$$;
COMMENT ON FUNCTION langgraph_ttl.trim_plan_efa1f375d76194fa IS
    'For each of the threads `ids`: which checkpoints are kept, removed, and given a new parent or new counters. '
    '`may_lose_keys` is false if the latest checkpoint has every metadata key that the removed ones have.';

CREATE OR REPLACE FUNCTION langgraph_ttl.trim_threads_efa1f375d76194fa(ids text[], pruning boolean, OUT shortened integer)
LANGUAGE plpgsql SET enable_bitmapscan = on SET enable_memoize = off SET enable_sort = off SET enable_incremental_sort = off SET jit = off AS $$
-- Only what a deleted checkpoint names goes, since a blob or a write may be waiting for its checkpoint.
-- Sets of rows are matched by EXCEPT or through unnest, since the planner can make a join quadratic on a huge thread.
DECLARE
    p langgraph_ttl.policy_efa1f375d76194fa := (SELECT p FROM langgraph_ttl.policy_efa1f375d76194fa p WHERE only_row);
    undated boolean;
    spared bigint;
BEGIN
    WITH tried AS MATERIALIZED (
        SELECT * FROM (
            -- An edit that keeps less reaches a thread with its next write.
            SELECT thread_id,
                CASE WHEN pruning THEN 1 ELSE greatest(t.keep_last, p.keep_last) END AS keep_last,
                CASE WHEN pruning THEN '0' ELSE greatest(t.keep_for, p.keep_for) END AS keep_for
            FROM langgraph_ttl.ledger_efa1f375d76194fa t WHERE thread_id = ANY (ids) OFFSET 0
        ) AS t, LATERAL langgraph_ttl.plain_trim_plan_efa1f375d76194fa(t.thread_id, t.keep_last, t.keep_for, pruning)
    ), plans AS MATERIALIZED (
        SELECT thread_id, to_keep, kept_ids, last_id, to_remove, removed_ids,
            to_relink, relinked_ids, new_parent_ids, new_counters, may_lose_keys
        FROM tried WHERE is_plain
        UNION ALL
        SELECT plan.* FROM (
            SELECT array_agg(thread_id), array_agg(keep_last), array_agg(keep_for) FROM tried WHERE NOT is_plain
        ) AS other (ids, keep_lasts, keep_fors), langgraph_ttl.trim_plan_efa1f375d76194fa(other.ids, keep_lasts, keep_fors, pruning) AS plan
    ), kept AS MATERIALIZED (
        SELECT thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
        FROM "public".checkpoints WHERE ctid = ANY (ARRAY(SELECT unnest(to_keep) FROM plans))
    ), removed AS (
        DELETE FROM "public".checkpoints WHERE ctid = ANY (ARRAY(SELECT unnest(to_remove) FROM plans))
        RETURNING thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
    ), finished_calls AS NOT MATERIALIZED (
        SELECT unnest(ARRAY(
            SELECT (thread_id, checkpoint_ns)::text FROM removed WHERE checkpoint_ns <> ''
            EXCEPT SELECT (thread_id, checkpoint_ns)::text FROM kept WHERE checkpoint_ns <> ''
        ))
    ), blobs AS (
        DELETE FROM "public".checkpoint_blobs WHERE thread_id = ANY (ids) AND (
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
        DELETE FROM "public".checkpoint_writes w WHERE thread_id = ANY (ids) AND CASE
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
                    = ANY ((SELECT removed_ids FROM langgraph_ttl.ledger_efa1f375d76194fa t WHERE t.thread_id = w.thread_id)::integer[])
        END
    ), relinked AS (
        -- Closes the gaps between the kept checkpoints.
        UPDATE "public".checkpoints c SET
            parent_checkpoint_id = new.parent_id,
            metadata = coalesce(jsonb_set(c.metadata, '{counters_since_delta_snapshot}', new.counters), c.metadata)
        FROM (
            SELECT unnest(to_relink), unnest(new_parent_ids), unnest(new_counters) FROM plans
        ) AS new (location, parent_id, counters)
        WHERE c.ctid = new.location
    ), tombstones AS (
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET
            state = CASE WHEN pruning THEN 'pruned' ELSE l.state END,
            removed_at = CASE WHEN pruning OR r.count > 0 THEN now() ELSE l.removed_at END,
            removed_ids = nullif((r.removed_ids[:100] || l.removed_ids)[:100], '{}'),
            kept_ids = (r.relinked_ids || l.kept_ids)[:100],
            checkpoint_count = l.checkpoint_count - r.count,
            dated_by_id = false,
            -- As in update_ledger(), which a thread that simply went on does not pass through.
            written_at = least(l.written_at, clock_timestamp()),
            last_checkpoint_id = greatest(l.last_checkpoint_id, (
                SELECT r.last_id FROM langgraph_ttl.id_time_efa1f375d76194fa(r.last_id) WHERE ts <= l.written_at
            )),
            -- This statement still sees the checkpoints that it deletes.
            first_metadata = coalesce(l.first_metadata, (
                SELECT hashes FROM langgraph_ttl.first_checkpoint_efa1f375d76194fa(l.thread_id) AS first, langgraph_ttl.metadata_hashes_efa1f375d76194fa(first.metadata)
            )),
            remembered = CASE WHEN r.count = 0 OR NOT r.may_lose_keys AND l.remembered IS NULL THEN l.remembered ELSE (
                SELECT jsonb_object_agg(key, ARRAY[checkpoint_id, hash::text])
                FROM langgraph_ttl.newest_metadata_efa1f375d76194fa(l.thread_id, l.remembered) WHERE checkpoint_id <> ALL (r.kept_ids)
            ) END,
            (trim_at, check_at) = (
                SELECT next_at, greatest(clock_timestamp(), least(next_at, CASE
                    WHEN pruning AND NOT l.has_leftovers THEN now() + interval '168 hours'
                    ELSE (SELECT least(due_at, cleanup_at, now() + interval '168 hours') FROM langgraph_ttl.deadline_efa1f375d76194fa(l, p))
                END))
                FROM (
                    -- When the next checkpoint becomes old enough. Infinity if its time can't be read.
                    SELECT CASE WHEN bool_or(ts IS NULL) THEN 'infinity'
                        ELSE min(ts + keep_for) FILTER (WHERE ts + keep_for >= now()) END AS next_at
                    FROM greatest(l.keep_for, p.keep_for) AS keep_for,
                        "public".checkpoints c, LATERAL langgraph_ttl.checkpoint_time_efa1f375d76194fa(c.checkpoint)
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
COMMENT ON FUNCTION langgraph_ttl.trim_threads_efa1f375d76194fa IS
    'Removes the old checkpoints of the threads `ids`, whose ledger rows are locked and checked. With '
    '`pruning` it keeps one, and leaves the same rows as LangGraph''s prune. Returns the number of threads.';

CREATE OR REPLACE FUNCTION langgraph_ttl.ttl_by_rules_efa1f375d76194fa(
    id text, first_hashes uuid[], newest_hashes uuid[], under_set bigint, otherwise interval, from_its_start boolean
) RETURNS TABLE (ttl interval) LANGUAGE sql STABLE AS $$
SELECT CASE WHEN from_its_start AND at_last.ttl IS NOT NULL THEN (
    SELECT CASE WHEN at_first.ttl IS NOT NULL THEN greatest(at_first.ttl, at_last.ttl) END
    FROM langgraph_ttl.match_rule_efa1f375d76194fa(under_set, otherwise, id, first_hashes, false) AS at_first
) ELSE at_last.ttl END AS ttl
FROM langgraph_ttl.match_rule_efa1f375d76194fa(under_set, otherwise, id, newest_hashes, true) AS at_last
$$;
COMMENT ON FUNCTION langgraph_ttl.ttl_by_rules_efa1f375d76194fa IS
    'The TTL that a set of rules gives a thread now. With `from_its_start`, as if it had begun under them: '
    'a downgrade then never shortens it.';

CREATE OR REPLACE FUNCTION langgraph_ttl.unseen_keys_efa1f375d76194fa(ids text[], lost jsonb[], wanted text[]) RETURNS TABLE (key text)
LANGUAGE sql STABLE AS $$
SELECT key FROM unnest(wanted) AS key
WHERE cardinality(ids) > 0 AND NOT EXISTS (SELECT FROM unnest(lost) AS pairs WHERE pairs ? key) AND NOT EXISTS (
    SELECT FROM unnest(ids) AS id, LATERAL (
        SELECT FROM "public".checkpoints c WHERE c.thread_id = id AND c.metadata ? key LIMIT 1
    ) AS carrier
)
$$;
COMMENT ON FUNCTION langgraph_ttl.unseen_keys_efa1f375d76194fa IS
    'The metadata keys among `wanted` that the threads `ids` neither carry nor have in `lost`.';

CREATE OR REPLACE FUNCTION langgraph_ttl.update_ledger_efa1f375d76194fa(
    ids text[], by_id boolean DEFAULT false, OUT busy text[], OUT added integer
) LANGUAGE plpgsql AS $$
DECLARE
    p langgraph_ttl.policy_efa1f375d76194fa := (SELECT p FROM langgraph_ttl.policy_efa1f375d76194fa p WHERE only_row);
BEGIN
    IF by_id THEN
        ids := langgraph_ttl.adopt_threads_efa1f375d76194fa(ids);
    END IF;
    WITH changes AS MATERIALIZED (
        SELECT next.*, t.xmin AS version, history.*,
            least(next.check_at, d.due_at, d.cleanup_at, d.trim_at, history.next_trim_at) AS next_check_at
        FROM unnest(ids) AS id
        CROSS JOIN LATERAL (
            SELECT count(*), max(checkpoint_id) AS last_id
            FROM "public".checkpoints WHERE thread_id = id
        ) AS stored
        LEFT JOIN langgraph_ttl.ledger_efa1f375d76194fa t ON t.thread_id = id
        -- With ROW(), the planner passes each column as it is, and builds no row to take apart again.
        CROSS JOIN LATERAL (
            SELECT * FROM langgraph_ttl.corrected_row_efa1f375d76194fa(ROW(t.*), p, id, stored.count, stored.last_id)
            UNION ALL SELECT t.*
            LIMIT 1
        ) AS next
        CROSS JOIN LATERAL langgraph_ttl.deadline_efa1f375d76194fa(ROW(next.*), p) AS d
        -- The history settings reach a thread through a write that no trigger saw, or includeExisting.
        LEFT JOIN LATERAL (
            SELECT p.keep_last AS next_keep_last, p.keep_for AS next_keep_for,
                CASE WHEN stored.count > p.keep_last THEN least(next.started_at, p.trims_since) END AS next_trim_at
            WHERE p.keep_last IS NOT NULL AND (next.written_at > greatest(t.written_at, p.trims_since)
                OR p.threads_included_since IS NOT NULL
                    AND (t.keep_last, t.keep_for) IS DISTINCT FROM (p.keep_last, p.keep_for))
        ) AS history ON true
        WHERE ROW(next.*) IS DISTINCT FROM ROW(t.*) OR t.check_at > least(d.due_at, d.cleanup_at, d.trim_at)
            OR t.written_at > clock_timestamp() OR next_keep_last IS NOT NULL
    ), inserted AS (
        INSERT INTO langgraph_ttl.ledger_efa1f375d76194fa (
            thread_id, state, check_at, written_at, started_at, first_ts,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted,
            first_rule, first_metadata, metadata, matched_ttl, matched_serial, matched_checksum,
            keep_last, keep_for, trim_at
        )
        SELECT thread_id, state, next_check_at, written_at, started_at, first_ts,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted,
            first_rule, first_metadata, metadata, matched_ttl, matched_serial, matched_checksum,
            next_keep_last, next_keep_for, next_trim_at
        FROM changes WHERE version IS NULL
        ON CONFLICT DO NOTHING RETURNING thread_id
    ), updated AS (
        UPDATE langgraph_ttl.ledger_efa1f375d76194fa l SET (
            state, check_at, started_at, first_ts, override_set_at,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted,
            remembered, first_rule, first_metadata, metadata, matched_ttl, matched_serial, matched_checksum
        ) = (
            c.state, c.next_check_at, c.started_at, c.first_ts, c.override_set_at,
            c.ttl, c.from_last_write, c.prunes, c.last_checkpoint_id, c.checkpoint_count, c.may_be_interrupted,
            c.remembered, c.first_rule, c.first_metadata, c.metadata, c.matched_ttl, c.matched_serial, c.matched_checksum
        ),
            -- With no lead, the next write is recorded, and so undoes this check.
            written_at = least(c.written_at, clock_timestamp()),
            keep_last = coalesce(c.next_keep_last, c.keep_last), keep_for = coalesce(c.next_keep_for, c.keep_for),
            trim_at = least(c.next_trim_at, c.trim_at)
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
    'Brings the ledger rows of the threads `ids` in line with their rows and with the policy. '
    'With `by_id`, adopt_threads() comes first.';

CREATE OR REPLACE FUNCTION langgraph_ttl.waits_at_interrupt_efa1f375d76194fa(thread text) RETURNS TABLE (waits boolean)
LANGUAGE sql STABLE AS $$
-- Python keeps the write after a resume, so only the latest checkpoint tells.
SELECT EXISTS (
    SELECT FROM "public".checkpoint_writes w
    WHERE w.thread_id = thread AND w.checkpoint_ns = '' AND w.idx = -3 AND w.checkpoint_id = (
        SELECT c.checkpoint_id FROM "public".checkpoints c WHERE c.thread_id = thread AND c.checkpoint_ns = ''
        ORDER BY c.checkpoint_id DESC LIMIT 1
    )
) AS waits
$$;
COMMENT ON FUNCTION langgraph_ttl.waits_at_interrupt_efa1f375d76194fa IS 'Whether a thread''s latest checkpoint waits at interrupt().';

CREATE OR REPLACE FUNCTION langgraph_ttl.with_ancestors_efa1f375d76194fa(ids text[], heads tid[], pruning boolean) RETURNS TABLE (
    location tid, thread_id text, checkpoint_ns text, checkpoint_id text,
    kept_parent_id text, delta_channels text[], readable boolean
) LANGUAGE sql STABLE AS $$
-- A DeltaChannel's value is its last stored one and the writes since. When pruning, only the ancestors
-- that hold a part of it stay. When trimming, a write may still be on its way, and each ancestor can be
-- forked in its turn, so all stay, back to one that holds every value itself.
WITH RECURSIVE delta AS MATERIALIZED (
    -- The names of each namespace's DeltaChannels. A namespace with no sign of any is left out.
    SELECT jsonb_object_agg(namespace, names::text) AS names FROM (
        SELECT (c.thread_id, c.checkpoint_ns)::text, array_remove(array_agg(DISTINCT name), NULL)
        FROM "public".checkpoints c, LATERAL (
            SELECT jsonb_object_keys(c.metadata -> 'counters_since_delta_snapshot')
            UNION ALL
            -- A snapshot is a blob that stands behind the value `true`.
            SELECT inline.name FROM jsonb_each(c.checkpoint -> 'channel_values') AS inline (name, value)
            WHERE value = 'true'
                AND EXISTS (SELECT FROM langgraph_ttl.find_blob_efa1f375d76194fa(c.thread_id, c.checkpoint_ns, c.checkpoint, inline.name) AS one)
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
), ancestors AS (
    -- `sought` are the channels whose stored value is still to come, and `unsure` says that there may be
    -- more than we know of. When trimming, a row does not say how it was reached, so walks merge.
    SELECT
        CASE WHEN pruning THEN c.ctid END AS head, 0 AS depth, c.thread_id, c.checkpoint_ns,
        sends_parent_id, delta_channels,
        c.ctid AS location, c.checkpoint_id, c.parent_checkpoint_id AS parent_id, true AS needed,
        CASE WHEN delta_channels IS NULL THEN sends_parent_id ELSE c.checkpoint_id END AS next_id,
        nullif(delta_channels, '{}') AS sought, delta_channels IS NOT NULL AS unsure
    FROM "public".checkpoints c, LATERAL (
        SELECT CASE WHEN (TABLE delta) IS NOT NULL
                THEN ((TABLE delta) ->> (c.thread_id, c.checkpoint_ns)::text)::text[] END,
            -- Before format 4, a checkpoint's pending sends are writes of its parent.
            CASE WHEN c.checkpoint -> 'v' < '4' THEN (
                SELECT w.checkpoint_id FROM "public".checkpoint_writes w
                WHERE w.thread_id = c.thread_id AND w.checkpoint_ns = c.checkpoint_ns
                    AND w.checkpoint_id = c.parent_checkpoint_id AND w.channel = '__pregel_tasks'
                ORDER BY w.task_id LIMIT 1
            ) END
        OFFSET 0
    ) AS needs (delta_channels, sends_parent_id)
    WHERE c.ctid = ANY (heads)
    UNION
    SELECT
        a.head, a.depth + pruning::integer, a.thread_id, a.checkpoint_ns, a.sends_parent_id, a.delta_channels,
        c.location, a.next_id, c.parent_id,
        a.next_id = a.sends_parent_id
            OR c.location IS NOT NULL AND (NOT pruning OR a.unsure OR step.holds_a_part),
        c.parent_id, step.sought,
        -- A checkpoint that a run saved counts all of its DeltaChannels. One from update_state may not.
        (a.unsure OR NOT pruning AND a.delta_channels IS NOT NULL)
            AND (c.metadata ->> 'source' = 'loop' OR c.metadata ? 'counters_since_delta_snapshot') IS NOT TRUE
            -- New input can take a snapshot, and then has no counts. Any run's counts then give the names.
            AND (NOT pruning AND c.metadata ->> 'source' = 'input' AND (a.thread_id, a.checkpoint_ns)::text IN (
                SELECT unnest(ARRAY(
                    SELECT (thread_id, checkpoint_ns)::text FROM "public".checkpoints WHERE thread_id = ANY (ids)
                        AND metadata ->> 'source' = 'loop' AND metadata ? 'counters_since_delta_snapshot'
                ))
            )) IS NOT TRUE
    FROM ancestors a
    LEFT JOIN LATERAL langgraph_ttl.find_checkpoint_efa1f375d76194fa(a.thread_id, a.checkpoint_ns, a.next_id) AS c ON true
    CROSS JOIN LATERAL (
        SELECT array_agg(wanted.name) FILTER (WHERE NOT stored) AS sought, bool_or(stored OR pruning AND (
            SELECT true FROM "public".checkpoint_writes
            WHERE thread_id = a.thread_id AND checkpoint_ns = a.checkpoint_ns
                AND checkpoint_id = a.next_id AND channel = wanted.name
            ORDER BY task_id LIMIT 1
        )) AS holds_a_part
        FROM unnest(CASE WHEN pruning THEN a.sought ELSE a.delta_channels END) AS wanted (name), LATERAL (
            -- Where a checkpoint marks a version as its own, only that one holds the value: some
            -- savers find a snapshot by nothing else.
            SELECT (c.checkpoint -> 'channel_values' -> wanted.name <> 'null'
                OR (SELECT type FROM langgraph_ttl.find_blob_efa1f375d76194fa(a.thread_id, a.checkpoint_ns, c.checkpoint, wanted.name) AS one)
                    <> 'empty'
                AND (a.thread_id, a.checkpoint_ns, wanted.name,
                    c.checkpoint -> 'channel_versions' ->> wanted.name)::text
                NOT IN (SELECT unnest(ARRAY(
                    SELECT (thread_id, checkpoint_ns, key, checkpoint -> 'channel_versions' ->> key)::text
                    FROM "public".checkpoints, jsonb_each(checkpoint -> 'channel_values') AS inline
                    WHERE thread_id = ANY (ids) AND inline.value <> 'null'
                )))
            ) IS TRUE OFFSET 0
        ) AS value (stored)
        -- A channel with no version was never written.
        WHERE pruning OR c.checkpoint -> 'channel_versions' ? wanted.name
    ) AS step
    WHERE a.next_id IS NOT NULL AND (a.unsure OR a.sought IS NOT NULL OR a.next_id = a.sends_parent_id)
        -- Parents can form a loop. Only a long walk is worth the counting.
        AND (a.depth < 1000
            OR a.depth <= (SELECT count(*) FROM "public".checkpoints WHERE thread_id = ANY (ids)))
), kept AS MATERIALIZED (
    -- A parent that was never saved has no location, but its sends may be there.
    SELECT DISTINCT ON (location, unsaved) * FROM ancestors, LATERAL (
        SELECT CASE WHEN location IS NULL THEN ARRAY[thread_id, checkpoint_ns, checkpoint_id] END
    ) AS one (unsaved)
    WHERE needed ORDER BY location, unsaved, depth
)
SELECT location, thread_id, checkpoint_ns, checkpoint_id,
    CASE
        WHEN pruning THEN lead(checkpoint_id) OVER (PARTITION BY head ORDER BY depth)
        WHEN (thread_id, checkpoint_ns, parent_id) IN (
            SELECT unnest(array_agg(thread_id)), unnest(array_agg(checkpoint_ns)), unnest(array_agg(checkpoint_id))
            FROM kept
        ) THEN parent_id
    END AS kept_parent_id,
    delta_channels,
    (NOT pruning OR depth = 0 OR checkpoint_id = sends_parent_id) IS TRUE AS readable
FROM kept
$$;
COMMENT ON FUNCTION langgraph_ttl.with_ancestors_efa1f375d76194fa IS
    'The checkpoints `heads` of the threads `ids`, and the ancestors that their state is read from. '
    'One that is not `readable` stays only for its part of a value.';

CREATE OR REPLACE FUNCTION langgraph_ttl.write_lead_efa1f375d76194fa(ttl interval) RETURNS interval LANGUAGE sql IMMUTABLE AS $$
SELECT least(interval '5 seconds', ttl / 10)
$$;
COMMENT ON FUNCTION langgraph_ttl.write_lead_efa1f375d76194fa IS
    'How far ahead a write is recorded. The writes that follow within this time change no row.';

-- None of this shows a thread to a role that may not read it.
GRANT SELECT (
    format, functions_digest, functions_version, schema_name, document, serial, unwatched, preexisting,
    included_since, threads_included_since, edited_at, sweeps_threads, ttl, from_last_write, prunes,
    rule_set, shortest_ttl, reads_metadata
) ON langgraph_ttl.policy_efa1f375d76194fa TO PUBLIC;
GRANT SELECT ON langgraph_ttl.history_efa1f375d76194fa, langgraph_ttl.rules_efa1f375d76194fa, langgraph_ttl.ledger_view_efa1f375d76194fa TO PUBLIC;
GRANT SELECT, INSERT ON langgraph_ttl.override_requests_efa1f375d76194fa, langgraph_ttl.erase_requests_efa1f375d76194fa TO PUBLIC;

UPDATE langgraph_ttl.policy_efa1f375d76194fa SET format = 2, functions_version = 1, functions_digest = '92e2ec9b16e5264fec7d5faf9684a5739dbff1801d467c263421aa1494e654bd';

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
