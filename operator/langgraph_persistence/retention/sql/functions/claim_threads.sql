CREATE OR REPLACE FUNCTION {{claim_threads}}(
    policy_serial bigint, removals boolean, start timestamptz, cutoff timestamptz, most integer,
    OUT size integer, OUT reached timestamptz,
    OUT to_delete text[], OUT to_prune text[], OUT to_clean_up text[]
) LANGUAGE plpgsql AS $$
DECLARE
    p {{policy}} := (SELECT p FROM {{policy}} p WHERE only_row);
    ids text[];
BEGIN
    IF (p.serial = policy_serial AND p.tables_version = {{tables_version}}()) IS NOT TRUE THEN
        RETURN;
    END IF;

    -- Threads that stay are claimed apart from those that go, so that a write to one never waits for
    -- a deletion. SKIP LOCKED: a locked row is being written, or our other connection has it.
    SELECT count(*), max(check_at), array_agg(thread_id) INTO size, reached, ids FROM (
        SELECT t.thread_id, t.check_at FROM {{ledger}} t
        WHERE t.check_at BETWEEN start AND cutoff AND removals = (
            SELECT (d.due_at <= cutoff AND d.action <> 'forget') IS TRUE FROM {{deadline}}(t, p) AS d
        )
        ORDER BY t.check_at LIMIT most FOR UPDATE SKIP LOCKED
    ) AS claimed;
    IF size = 0 THEN
        RETURN;
    END IF;

    -- The rows decide. No write that a trigger sees can land between this check and the commit.
    PERFORM {{update_ledger}}(ids);

    WITH decided AS MATERIALIZED (
        SELECT t.thread_id, coalesce(least(d.due_at, d.cleanup_at), 'infinity') AS due_at, CASE
            WHEN d.due_at <= cutoff THEN CASE
                WHEN d.action = 'forget' THEN CASE
                    WHEN t.checkpoint_count > 0 THEN 'delete' ELSE 'forget'  -- A placeholder goes first.
                END
                WHEN removals THEN d.action
                ELSE 'wait'
            END
            WHEN d.cleanup_at <= cutoff THEN 'clean up'
            ELSE 'wait'
        END AS action
        FROM {{ledger}} t, LATERAL {{deadline}}(t, p) AS d WHERE t.thread_id = ANY (ids)
    ), postponed AS (
        UPDATE {{ledger}} l SET check_at = greatest(d.due_at, clock_timestamp())
        FROM decided d WHERE l.thread_id = d.thread_id AND d.action = 'wait'
    ), forgotten AS (
        DELETE FROM {{ledger}}
        WHERE thread_id = ANY (ARRAY(SELECT thread_id FROM decided WHERE action = 'forget'))
    )
    SELECT
        array_agg(thread_id) FILTER (WHERE action = 'delete'),
        array_agg(thread_id) FILTER (WHERE action = 'prune'),
        array_agg(thread_id) FILTER (WHERE action = 'clean up')
    INTO to_delete, to_prune, to_clean_up FROM decided;
END
$$;
COMMENT ON FUNCTION {{claim_threads}} IS
    'Locks up to `most` ledger rows whose check_at has come, checks them, and says what to do with each. '
    '`size` is null if the policy or the tables have been replaced.';
