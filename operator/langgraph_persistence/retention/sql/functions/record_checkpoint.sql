CREATE OR REPLACE FUNCTION {{record_checkpoint}}(new record, t {{ledger}}, OUT begins boolean)
LANGUAGE plpgsql AS $$
DECLARE
    first_id text := (SELECT checkpoint_id FROM {{first_checkpoint}}(t.thread_id));
    is_input boolean := (new.metadata -> 'step' IN ('-1', '-2')) IS TRUE;
    -- It was saved once before, and is being restored. The ledger can lack the last few ids, but
    -- then the checkpoint is too old to be one that a run is saving now.
    came_back boolean := (new.checkpoint_id <= t.last_checkpoint_id OR NOT is_input AND (
        SELECT ts < least(t.written_at, now() - interval '5 seconds') FROM {{checkpoint_time}}(new.checkpoint)
    )) IS TRUE;
BEGIN
    IF t.removed_at > now() - {{guard_period}} THEN
        PERFORM {{check_parent}}(new, t, came_back, is_input AND first_id IS NOT NULL);
    END IF;

    IF new.checkpoint_ns <> '' THEN
        RETURN;
    ELSIF first_id IS NOT NULL THEN
        IF (t.state IN ('live', 'pruned') AND first_id <= t.last_checkpoint_id) IS NOT TRUE THEN
            -- The thread has checkpoints that no trigger saw, as after a restore.
            PERFORM {{update_ledger}}(ARRAY[t.thread_id]);
        END IF;
    ELSIF t.state = 'deleted' OR t.started_at IS NULL
        OR NOT came_back AND (is_input OR new.parent_checkpoint_id IS NULL) THEN
        -- A thread begins: a new one, or one that we deleted and that is being restored.
        UPDATE {{ledger}} l SET
            state = 'live',
            started_at = clock_timestamp(),
            first_ts = NULL,
            -- As in add_thread().
            written_at = clock_timestamp() + CASE WHEN p.prunes AND (began.rule, began.ttl) IS NULL THEN '0'
                ELSE {{write_lead}}(least(l.override_ttl, p.shortest_ttl)) END,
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
        FROM {{policy}} p, LATERAL {{first_ttl}}(p.rule_set, p.ttl, t.thread_id, new.metadata) AS began
        WHERE p.only_row AND l.thread_id = t.thread_id;
        begins := true;
    ELSE
        -- The application deleted the thread. If it is not being restored, a run is going on from it,
        -- which may or may not be a new use: it keeps its settings, and its clock starts again.
        UPDATE {{ledger}} SET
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
COMMENT ON FUNCTION {{record_checkpoint}} IS
    'Decides whether the checkpoint `new` continues the thread `t`, begins one or brings one back.';
