CREATE OR REPLACE FUNCTION {{check_parent}}(
    new record, t {{ledger}}, came_back boolean, starts_over boolean
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    parent text := new.parent_checkpoint_id;
    -- For a subgraph with a memory of its own, which later runs read: the checkpoint that called it.
    caller text := CASE WHEN strpos(new.checkpoint_ns, ':') = 0 THEN new.metadata -> 'parents' ->> '' END;
    late boolean;
BEGIN
    IF hashtext(caller) = ANY (t.removed_ids) THEN
        late := NOT EXISTS (SELECT FROM {{find_checkpoint}}(t.thread_id, '', caller));
    ELSIF parent IS NOT NULL THEN
        -- LangGraph saves only the channels that changed, so the others would be lost with no error.
        late := (NOT came_back OR hashtext(parent) = ANY (t.removed_ids))
            AND NOT EXISTS (SELECT FROM {{find_checkpoint}}(t.thread_id, new.checkpoint_ns, parent));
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
        SELECT FROM {{find_checkpoint}}(t.thread_id, new.checkpoint_ns, new.checkpoint_id)
    ) THEN
        PERFORM {{refuse_late_write}}(t.thread_id);
    END IF;
END
$$;
COMMENT ON FUNCTION {{check_parent}} IS
    'Refuses the checkpoint `new` if it builds on what we removed from the thread `t`.';
