-- Format 2: the ledger knows which checkpoints it has seen, so that it can be checked against them.
-- The application's writes wait for this transaction, so it rewrites few rows and no table.

-- The triggers of format 1 become those of format 2, with no write in between. Only the table that
-- loses its trigger is closed to readers, so that no reader holds one table while it waits for another.
CREATE FUNCTION {{on_task_write}}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
DO $$
DECLARE
    g record;
BEGIN
    FOR g IN
        SELECT tgrelid::regclass AS on_table, relname FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid
        WHERE tgfoid IN (to_regproc('{{on_part}}'), to_regproc('{{on_checkpoint}}')) ORDER BY relname
    LOOP
        EXECUTE format('LOCK TABLE %s IN %s MODE', g.on_table,
            CASE g.relname WHEN 'checkpoint_blobs' THEN 'ACCESS EXCLUSIVE' ELSE 'SHARE ROW EXCLUSIVE' END);
        IF g.relname = 'checkpoint_writes' THEN
            EXECUTE format('CREATE OR REPLACE TRIGGER zz_langgraph_ttl BEFORE INSERT ON %s '
                'FOR EACH ROW WHEN (NEW.idx <= 0) EXECUTE FUNCTION {{on_task_write}}()', g.on_table);
        END IF;
    END LOOP;
END
$$;
DROP FUNCTION IF EXISTS {{on_part}} CASCADE;
DROP FUNCTION IF EXISTS {{override}}, {{admit}}, {{touch}}, {{guard}}, {{record}}, {{enter}},
    {{claim}}, {{delete}}, {{prune}}, {{tidy}};
DROP VIEW {{ledger_view}};

ALTER TABLE {{ledger}} RENAME swept_at TO removed_at;
ALTER TABLE {{ledger}} RENAME own_since TO override_set_at;
ALTER TABLE {{ledger}}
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
UPDATE {{ledger}} SET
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
UPDATE {{ledger}} l SET (ttl, from_last_write, prunes) = (
    SELECT h.ttl, h.from_last_write IS TRUE, (h.prunes AND h.ttl IS NOT NULL) IS TRUE
    FROM (SELECT) AS one LEFT JOIN {{history}} h ON h.since <= l.started_at AND isfinite(l.started_at)
    ORDER BY h.since DESC LIMIT 1
) WHERE override_set_at IS NOT NULL;

CREATE TABLE {{rules}} (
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

ALTER TABLE {{history}} ADD replaced_at timestamptz, ADD rule_set bigint;
UPDATE {{history}} h SET replaced_at = (SELECT min(since) FROM {{history}} WHERE since > h.since);

ALTER TABLE {{policy}}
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
UPDATE {{policy}} SET
    shortest_ttl = ttl,
    sweeps_threads = document #> '{rules, checkpointer, ttl}' IS NOT NULL,
    -- Format 1 filled in first_ts for the threads that were there when it was switched on.
    threads_included_since = CASE WHEN document #> '{rules, retention, threads, includeExisting}' = 'true'
        THEN CASE WHEN date_from IS NULL AND include_existing THEN coalesce((
            SELECT max(started_at) FROM {{ledger}} WHERE first_ts IS NOT NULL AND isfinite(started_at)
        ), '-infinity') ELSE now() END
    END;
ALTER TABLE {{policy}} DROP include_existing, DROP date_from, DROP rearm_from;

CREATE FUNCTION {{sees_thread}}(thread text) RETURNS boolean LANGUAGE sql AS 'SELECT false';
CREATE VIEW {{ledger_view}} WITH (security_barrier) AS
SELECT * FROM {{ledger}} WHERE CASE (
    SELECT CASE WHEN has_table_privilege(checkpoints, 'SELECT') THEN row_security_active(checkpoints) END
    FROM to_regclass(format('%I.checkpoints', {{schema_name}})) AS checkpoints
) WHEN false THEN true WHEN true THEN {{sees_thread}}(thread_id) END;

CREATE VIEW {{override_requests}} AS
SELECT '' AS thread_id, 0::float8 AS minutes, '' AS strategy, false AS removes,
    0::bigint AS deletable, now() AS due_at
WHERE false;

CREATE VIEW {{erase_requests}} AS SELECT '' AS thread_id, 0::bigint AS deletable, false AS had_rows WHERE false;
COMMENT ON VIEW {{erase_requests}} IS
    'Holds nothing. An INSERT is checked with the caller''s rights, and then erases a thread.';

COMMENT ON VIEW {{ledger_view}} IS 'The ledger rows of the threads that the caller may read.';
COMMENT ON VIEW {{override_requests}} IS
    'Holds nothing. An INSERT is checked with the caller''s rights, and then sets an override.';

COMMENT ON TABLE {{policy}} IS 'One row: the retention policy of one schema, and work in progress.';
COMMENT ON COLUMN {{policy}}.serial IS 'Rises with each new policy. A sweep stops when it does.';
COMMENT ON COLUMN {{policy}}.sweeps_threads IS 'Without it, only erased threads are in the ledger.';
COMMENT ON COLUMN {{policy}}.threads_included_since IS 'When threads.includeExisting was switched on.';
COMMENT ON COLUMN {{policy}}.edited_at IS 'The last edit of the thread settings while it stayed on.';
COMMENT ON COLUMN {{policy}}.tables_version IS 'What tables_version() gave when the last full scan began.';
COMMENT ON COLUMN {{policy}}.unwatched IS 'The scan that is under way must reach its end at once.';
COMMENT ON COLUMN {{policy}}.scan_cursor IS 'The thread id from which the scan goes on.';
COMMENT ON COLUMN {{policy}}.rule_set IS 'Its rows in the table of rules. Null if it has none.';
COMMENT ON COLUMN {{policy}}.shortest_ttl IS 'Of the default and the rules. Null if no thread gets a TTL.';
COMMENT ON COLUMN {{policy}}.reads_metadata IS 'It has rules, or includeExisting may still follow earlier ones.';
COMMENT ON COLUMN {{policy}}.unseen_keys IS 'Those of rule_keys that the last scan found in no new thread.';
COMMENT ON COLUMN {{policy}}.trims_since IS 'When keep_last and keep_for were last changed.';

COMMENT ON TABLE {{history}} IS 'Each thread setting that has been in force.';

COMMENT ON TABLE {{rules}} IS 'The rules of each such setting, in their order. A null ttl means never.';
COMMENT ON COLUMN {{rules}}.hashes IS 'metadata_hash() of each value that it accepts, for key_count keys.';

COMMENT ON TABLE {{ledger}} IS
    'One row for each thread: an index to LangGraph''s tables, checked against them before a deletion.';
COMMENT ON COLUMN {{ledger}}.state IS
'awaiting_checkpoint: has rows or an override, but no root checkpoint
live: has a root checkpoint
pruned: not written to since we pruned it
deleted: we deleted it; at most a placeholder is left
orphan_rows: we deleted it, and a late run has left pending writes
missing: its rows are gone, and we did not delete them';
COMMENT ON COLUMN {{ledger}}.check_at IS 'Never later than the deadline. A write leaves it alone.';
COMMENT ON COLUMN {{ledger}}.written_at IS 'The last write, set a little ahead by write_lead().';
COMMENT ON COLUMN {{ledger}}.started_at IS
    'Null until a thread begins under this id. Infinity if its checkpoints have no readable time.';
COMMENT ON COLUMN {{ledger}}.first_ts IS 'The first checkpoint''s own time, for includeExisting.';
COMMENT ON COLUMN {{ledger}}.ttl IS
    'With from_last_write and prunes, the settings that it began with. Null if it had no TTL.';
COMMENT ON COLUMN {{ledger}}.override_ttl IS 'Counts from override_set_at. Null means never.';
COMMENT ON COLUMN {{ledger}}.last_checkpoint_id IS 'The newest id, as last checked against the rows.';
COMMENT ON COLUMN {{ledger}}.checkpoint_count IS 'As last checked against the rows. A write clears it.';
COMMENT ON COLUMN {{ledger}}.may_be_interrupted IS 'False if a check found no interrupt and no placeholder.';
COMMENT ON COLUMN {{ledger}}.removed_at IS 'The tombstone: when we last deleted, pruned or trimmed it.';
COMMENT ON COLUMN {{ledger}}.removed_ids IS 'Hashes of the newest 100 checkpoint ids that we removed.';
COMMENT ON COLUMN {{ledger}}.kept_ids IS 'The same for those that we kept and gave another parent.';
COMMENT ON COLUMN {{ledger}}.removed_step IS 'The step of the latest root checkpoint that we deleted.';
COMMENT ON COLUMN {{ledger}}.unsaved_id IS 'The newest unsaved checkpoint whose writes we deleted.';
COMMENT ON COLUMN {{ledger}}.has_leftovers IS 'It took a deleted id, under which a late run has written.';
COMMENT ON COLUMN {{ledger}}.remembered IS
    'Metadata that only removed checkpoints had, as {key: [checkpoint id, metadata_hash()]}.';
COMMENT ON COLUMN {{ledger}}.first_rule IS 'The rule that gave it ttl, if one did.';
COMMENT ON COLUMN {{ledger}}.first_metadata IS 'metadata_hashes() of its first checkpoint, once that is needed.';
COMMENT ON COLUMN {{ledger}}.metadata IS 'The hashes of newest_metadata(). Valid while checkpoint_count is.';
COMMENT ON COLUMN {{ledger}}.matched_ttl IS
    'What the rules gave it when the policy had matched_serial, and rule_checksum() was matched_checksum.';
COMMENT ON COLUMN {{ledger}}.keep_last IS 'With keep_for, the history settings that have reached it.';
COMMENT ON COLUMN {{ledger}}.trim_at IS 'From when it may have checkpoints to trim. A write sets it.';
COMMENT ON COLUMN {{ledger}}.dated_by_id IS 'Its times are from checkpoint ids, and still to be checked against ts.';
