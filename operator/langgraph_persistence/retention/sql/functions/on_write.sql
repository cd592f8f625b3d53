CREATE OR REPLACE FUNCTION {{on_write}}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET lock_timeout = 0 SET enable_seqscan = off AS $$
DECLARE
    t {{ledger}};
    max_wait text;
BEGIN
    IF NEW.checkpoint_id LIKE {{placeholder_ids}} THEN
        IF TG_TABLE_NAME = 'checkpoints' THEN
            RETURN NEW;
        ELSIF NEW.channel = '__resume__' THEN
            -- A late approval. Left there, it would answer the next run's first interrupt.
            PERFORM {{refuse_late_write}}(NEW.thread_id);
        END IF;
    END IF;

    -- This lock waits for a sweep that is deleting the thread, and never for another writer.
    SELECT * INTO t FROM {{ledger}} WHERE thread_id = NEW.thread_id FOR KEY SHARE;

    -- The usual case: a thread with no tombstone goes on, and its write is recorded already.
    IF t.written_at > clock_timestamp() AND t.state = 'live'
        AND (t.removed_at IS NULL OR t.removed_at < now() - {{guard_period}}) THEN
        IF TG_TABLE_NAME <> 'checkpoints' THEN
            RETURN NEW;
        ELSIF NEW.parent_checkpoint_id IS NOT NULL AND NEW.metadata -> 'step' <> '-1' THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_TABLE_SCHEMA <> {{schema_name}} OR NOT FOUND AND TG_TABLE_NAME <> 'checkpoints' THEN
        RETURN NEW;
    END IF;

    -- A change to the row can wait for another writer, so it gives up long before a deadlock would
    -- be found, and at once in an import. A sweep sees from the rows what went unrecorded.
    max_wait := CASE WHEN clock_timestamp() < now() + interval '1 second' THEN '200ms' ELSE '1ms' END;
    IF NOT FOUND THEN
        IF {{add_thread}}(NEW, max_wait) THEN
            RETURN NEW;
        END IF;
        SELECT * INTO t FROM {{ledger}} WHERE thread_id = NEW.thread_id FOR KEY SHARE;
    END IF;
    IF t.thread_id IS NOT NULL THEN
        PERFORM {{record_write}}(NEW, TG_TABLE_NAME = 'checkpoints', t, max_wait);
    END IF;
    RETURN NEW;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE;
    WHEN serialization_failure OR lock_not_available THEN
        -- We hold no lock on the ledger, so a lock on the parent keeps a sweep away instead. Above
        -- READ COMMITTED, this fails if the parent has just been removed.
        BEGIN
            PERFORM FROM {{schema}}.checkpoints
            WHERE thread_id = NEW.thread_id AND checkpoint_ns = NEW.checkpoint_ns
                AND checkpoint_id = NEW.parent_checkpoint_id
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
REVOKE ALL ON FUNCTION {{on_write}} FROM PUBLIC;
COMMENT ON FUNCTION {{on_write}} IS 'The trigger before each checkpoint, and each task''s writes.';
