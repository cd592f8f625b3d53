-- Refuses a checkpoint, one with no saved parent, that builds on what we removed. LangGraph saves
-- only the channels that changed, so such a checkpoint would lose the others without an error.
CREATE OR REPLACE FUNCTION {{guard}}(thread text, ns text, id text, parent text, meta jsonb)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM {{ledger}} t
    WHERE t.thread_id = thread AND t.swept_at > clock_timestamp() - {{parts/guard_period}}
        AND CASE
            -- Saving a checkpoint again is no new step.
            WHEN (
                SELECT true FROM {{schema}}.checkpoints
                WHERE thread_id = thread AND checkpoint_ns = ns AND checkpoint_id BETWEEN id AND id
                ORDER BY checkpoint_id LIMIT 1
            ) THEN false
            WHEN parent IS NOT NULL THEN true
            -- A first run's writes can land, and be deleted, ahead of its first checkpoint.
            WHEN ns = '' AND id <= t.unsaved_id THEN true
            -- A run that does not find the checkpoint it was given may begin afresh without naming
            -- it (a DeltaChannel with durability="exit", or LangGraph 0.3). That would replace the
            -- state of a thread that we pruned: one which began before we swept it.
            ELSE ns = '' AND meta -> 'step' IN ('-1', '-2')
                AND (t.started_at > t.swept_at) IS NOT TRUE
        END;
    IF FOUND THEN
        RAISE foreign_key_violation USING
            MESSAGE = format('thread "%s" expired or was erased: langgraph_ttl removed the '
                'checkpoint that this run continues from, so saving it would lose state', thread),
            HINT = 'Start a new run on the thread, without a checkpoint_id.';
    END IF;
END
$$;
REVOKE ALL ON FUNCTION {{guard}} FROM PUBLIC;
