CREATE OR REPLACE FUNCTION {{claim_threads}}(
    policy_serial bigint, pass text, check_all boolean,
    start timestamptz, cutoff timestamptz, most integer,
    OUT size integer, OUT reached timestamptz,
    OUT to_delete text[], OUT interrupted text[], OUT to_prune text[], OUT to_trim text[],
    OUT to_clean_up text[]
) LANGUAGE plpgsql AS $$
DECLARE
    p {{policy}} := (SELECT p FROM {{policy}} p WHERE only_row);
    ids text[];
    misdated_ids text[];
    checked boolean := pass <> 'other';
BEGIN
    IF (p.serial = policy_serial AND p.tables_version = {{tables_version}}()) IS NOT TRUE THEN
        RETURN;
    END IF;

    -- Threads that stay are claimed apart from those that go, so that a write to one never waits for
    -- a deletion. SKIP LOCKED: a locked row is being written, or our other connection has it.
    SELECT count(*), max(check_at),
        array_agg(thread_id) FILTER (WHERE action = 'delete'),
        array_agg(thread_id) FILTER (WHERE action = 'delete' AND may_be_interrupted AND (
            NOT dated_by_id OR EXISTS (
                SELECT FROM {{schema}}.checkpoint_writes w
                WHERE w.thread_id = t.thread_id AND channel = '__interrupt__' OFFSET 0
            )
        )),
        array_agg(thread_id) FILTER (WHERE action = 'prune'),
        array_agg(thread_id) FILTER (WHERE action = 'trim'),
        array_agg(thread_id) FILTER (WHERE action IS NULL),
        array_agg(thread_id) FILTER (WHERE misdated)
    INTO size, reached, to_delete, interrupted, to_prune, to_trim, ids, misdated_ids FROM (
        SELECT * FROM {{ledger}} t
        WHERE check_at BETWEEN start AND cutoff AND pass = (
            SELECT CASE
                WHEN d.due_at <= cutoff AND d.action <> 'forget' THEN 'remove'
                WHEN d.trim_at <= cutoff AND (d.cleanup_at <= cutoff) IS NOT TRUE THEN 'trim'
                ELSE 'other'
            END FROM {{deadline}}(ROW(t.*), p) AS d
        )
        ORDER BY check_at LIMIT most FOR UPDATE SKIP LOCKED
    ) AS t, LATERAL (
        SELECT pass <> 'other' AND dated_by_id AND EXISTS (SELECT FROM {{misdated}}(ROW(t.*))) AS misdated OFFSET 0
    ) AS dates, LATERAL (
        -- The usual cases need no more than this. Any other has no action yet.
        SELECT CASE
            WHEN pass = 'other' OR check_all OR misdated OR state <> 'live' OR p.reads_metadata AND (
                checkpoint_count IS NOT NULL AND matched_serial = p.serial
                AND matched_checksum = (SELECT checksum FROM {{rule_checksum}}(t.thread_id))
            ) IS NOT TRUE THEN NULL
            -- It is the thread that the ledger knows, so trimming removes no sign of a new use of its id.
            WHEN pass = 'trim' THEN (
                SELECT 'trim' FROM {{first_checkpoint}}(t.thread_id) AS first
                WHERE first.checkpoint_id <= t.last_checkpoint_id AND t.first_ts IS NOT NULL
            )
            WHEN checkpoint_count IS NULL OR override_set_at IS NOT NULL THEN NULL
            -- It has had no write since its last check. A deletion counts the checkpoints itself.
            WHEN NOT (p.prunes OR prunes) THEN 'delete'
            WHEN p.prunes THEN (
                SELECT 'prune' FROM {{schema}}.checkpoints c WHERE c.thread_id = t.thread_id
                HAVING count(*) = t.checkpoint_count AND max(c.checkpoint_id) = t.last_checkpoint_id
            )
        END AS action OFFSET 0
    ) AS usual;

    IF misdated_ids IS NOT NULL THEN
        UPDATE {{ledger}} t SET (started_at, first_ts, written_at, dated_by_id) = (
            SELECT greatest(t.started_at, first), greatest(t.first_ts, first), greatest(t.written_at, last), false
            FROM (SELECT max(ts) FILTER (WHERE is_first), max(ts) FROM {{misdated}}(t)) AS later (first, last)
        ) WHERE thread_id = ANY (misdated_ids);
    END IF;

    WHILE ids IS NOT NULL LOOP
        -- The rows decide. No write that a trigger sees can land between this check and the commit.
        -- Only to postpone a thread, or to drop a bare tombstone, we need not look at them.
        IF checked THEN
            PERFORM {{update_ledger}}(ids);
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
            FROM {{ledger}} t, LATERAL {{deadline}}(ROW(t.*), p) AS d WHERE t.thread_id = ANY (ids)
        ), postponed AS (
            UPDATE {{ledger}} l SET check_at = greatest(coalesce(d.due_at, 'infinity'), clock_timestamp())
            FROM decided d WHERE l.thread_id = d.thread_id AND d.action = 'wait'
        ), forgotten AS (
            DELETE FROM {{ledger}} WHERE ctid = ANY (ARRAY(SELECT location FROM decided WHERE action = 'forget'))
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
COMMENT ON FUNCTION {{claim_threads}} IS
    'Locks up to `most` ledger rows whose check_at has come, checks them, and says what to do with each. '
    'A sweep makes three passes: remove, other and trim. '
    '`size` is null if the policy or the tables have been replaced.';
