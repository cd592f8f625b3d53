CREATE OR REPLACE FUNCTION {{add_thread}}(new record, max_wait text) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = 0 AS $$
DECLARE
    p {{policy}};
    rule_name text;
BEGIN
    SELECT * INTO p FROM {{policy}} WHERE only_row AND sweeps_threads;
    IF NOT FOUND THEN
        RETURN false;
    ELSIF p.rule_set IS NOT NULL THEN
        SELECT * INTO rule_name, p.ttl FROM {{first_ttl}}(p.rule_set, p.ttl, new.thread_id, new.metadata);
    END IF;

    PERFORM set_config('lock_timeout', max_wait, true);
    INSERT INTO {{ledger}} (
        thread_id, state, started_at, written_at, last_checkpoint_id,
        first_rule, ttl, from_last_write, prunes, keep_last, keep_for, trim_at, check_at
    )
    SELECT
        new.thread_id,
        CASE WHEN new.checkpoint_ns = '' THEN 'live' ELSE 'awaiting_checkpoint' END,
        CASE WHEN new.checkpoint_ns = '' THEN clock_timestamp() END,
        -- keep_latest covers a thread with no TTL from its next write, which must then be recorded.
        clock_timestamp() + CASE WHEN p.prunes AND (rule_name, p.ttl) IS NULL THEN '0'
            ELSE {{write_lead}}(p.shortest_ttl) END,
        new.checkpoint_id,
        rule_name, p.ttl, p.from_last_write, p.prunes AND p.ttl IS NOT NULL,
        p.keep_last, p.keep_for, CASE WHEN p.keep_last IS NOT NULL THEN now() END,
        CASE WHEN p.keep_last IS NOT NULL THEN now() ELSE coalesce(clock_timestamp() + p.shortest_ttl, 'infinity') END
    WHERE NOT EXISTS (SELECT FROM {{first_checkpoint}}(new.thread_id))
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN true;
    END IF;

    -- The thread began where no trigger saw it, so its checkpoints date it.
    PERFORM {{update_ledger}}(ARRAY[new.thread_id]);
    RETURN false;
END
$$;
COMMENT ON FUNCTION {{add_thread}} IS
    'Makes the ledger row for the thread of the checkpoint `new`. True if the thread begins with it.';
