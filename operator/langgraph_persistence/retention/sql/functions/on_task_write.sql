CREATE OR REPLACE FUNCTION {{on_task_write}}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET enable_seqscan = off AS $$
BEGIN
    -- As in on_checkpoint().
    PERFORM FROM {{ledger}}
    WHERE thread_id OPERATOR(pg_catalog.=) NEW.thread_id
        AND written_at OPERATOR(pg_catalog.>) pg_catalog.clock_timestamp()
        AND (removed_at IS NULL OR state OPERATOR(pg_catalog.=) 'live' AND started_at OPERATOR(pg_catalog.<) removed_at)
    FOR KEY SHARE SKIP LOCKED;
    IF NOT FOUND THEN
        PERFORM {{record_write}}(NEW, TG_TABLE_SCHEMA, false);
    END IF;
    RETURN NEW;
EXCEPTION
    WHEN foreign_key_violation THEN RAISE;
    WHEN OTHERS THEN RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION {{on_task_write}} FROM PUBLIC;
COMMENT ON FUNCTION {{on_task_write}} IS 'The trigger before a task saves its writes, an interrupt or an error.';
