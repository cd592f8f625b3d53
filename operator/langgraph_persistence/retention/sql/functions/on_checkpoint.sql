CREATE OR REPLACE FUNCTION {{on_checkpoint}}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET enable_seqscan = off AS $$
DECLARE
    needs_nothing boolean;
BEGIN
    -- The usual case: a thread with no tombstone goes on, and the ledger has this moment as a write
    -- already. The lock keeps a sweep away until the commit, and never another writer.
    -- Every name is qualified, since a search_path of our own would cost a third as much again.
    SELECT removed_at IS NULL INTO needs_nothing FROM {{ledger}}
    WHERE thread_id OPERATOR(pg_catalog.=) NEW.thread_id
        AND written_at OPERATOR(pg_catalog.>) pg_catalog.clock_timestamp()
        AND state OPERATOR(pg_catalog.=) 'live'
        AND NEW.parent_checkpoint_id IS NOT NULL AND NOT NEW.metadata OPERATOR(pg_catalog.@>) '{"step": -1}'
    FOR KEY SHARE SKIP LOCKED;
    -- A trimmed thread always has a tombstone, and then its parent must be there. Only the primary key
    -- can serve this form of the lookup.
    IF NOT needs_nothing AND NEW.checkpoint_ns OPERATOR(pg_catalog.=) '' THEN
        SELECT (thread_id, checkpoint_ns, checkpoint_id)
            OPERATOR(pg_catalog.=) (NEW.thread_id, '', NEW.parent_checkpoint_id)
        INTO needs_nothing FROM {{schema}}.checkpoints
        WHERE (thread_id, checkpoint_ns, checkpoint_id)
            OPERATOR(pg_catalog.>=) (NEW.thread_id, '', NEW.parent_checkpoint_id)
        ORDER BY thread_id, checkpoint_ns, checkpoint_id LIMIT 1;
    END IF;
    IF needs_nothing IS NOT TRUE THEN
        PERFORM {{record_write}}(NEW, TG_TABLE_SCHEMA, true);
    END IF;
    RETURN NEW;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE;
    WHEN serialization_failure OR lock_not_available THEN
        -- We hold no lock on the ledger, so one on the parent keeps a sweep away instead. Above
        -- READ COMMITTED, this fails if the parent has just been removed.
        BEGIN
            PERFORM FROM {{schema}}.checkpoints
            WHERE thread_id OPERATOR(pg_catalog.=) NEW.thread_id
                AND checkpoint_ns OPERATOR(pg_catalog.=) NEW.checkpoint_ns
                AND checkpoint_id OPERATOR(pg_catalog.=) NEW.parent_checkpoint_id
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
REVOKE ALL ON FUNCTION {{on_checkpoint}} FROM PUBLIC;
COMMENT ON FUNCTION {{on_checkpoint}} IS 'The trigger before each checkpoint.';
