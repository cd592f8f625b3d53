CREATE OR REPLACE FUNCTION {{add_thread}}(new record, max_wait text) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = 0 AS $$
BEGIN
    PERFORM set_config('lock_timeout', max_wait, true);
    INSERT INTO {{ledger}} (
        thread_id, state, started_at, written_at, last_checkpoint_id,
        ttl, from_last_write, prunes, check_at
    )
    SELECT
        new.thread_id,
        CASE WHEN new.checkpoint_ns = '' THEN 'live' ELSE 'awaiting_checkpoint' END,
        CASE WHEN new.checkpoint_ns = '' THEN clock_timestamp() END,
        clock_timestamp() + {{write_lead}}(p.ttl),
        new.checkpoint_id,
        p.ttl, p.from_last_write, p.prunes AND p.ttl IS NOT NULL,
        coalesce(clock_timestamp() + p.ttl, 'infinity')
    FROM {{policy}} p
    WHERE p.only_row AND p.sweeps_threads AND NOT EXISTS (SELECT FROM {{first_checkpoint}}(new.thread_id))
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN true;
    END IF;

    -- The thread began where no trigger saw it, so its checkpoints date it.
    PERFORM {{update_ledger}}(ARRAY[new.thread_id]) FROM {{policy}} WHERE only_row AND sweeps_threads;
    RETURN false;
END
$$;
COMMENT ON FUNCTION {{add_thread}} IS
    'Makes the ledger row for the thread of the checkpoint `new`. True if the thread begins with it.';
