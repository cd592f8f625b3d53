CREATE OR REPLACE FUNCTION {{erase_requested_thread}}() RETURNS trigger
-- The application's DELETE triggers on LangGraph's tables get the search_path that a sweep gives them.
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, {{schema}}, pg_temp
SET row_security = off SET enable_seqscan = off {{by_primary_key}} AS $$
DECLARE
    stored bigint := (SELECT count(*) FROM {{schema}}.checkpoints WHERE thread_id = NEW.thread_id);
BEGIN
    -- This transaction has just deleted the thread, and a trigger on an alsoDelete table calls back.
    -- If the thread expired at an interrupt, its placeholder must stay.
    PERFORM FROM {{ledger}} WHERE thread_id = NEW.thread_id AND state = 'deleted' AND removed_at = now();
    IF FOUND THEN
        RETURN NULL;
    ELSIF NEW.deletable < greatest(stored, 1) OR TG_RELID <> '{{erase_requests}}'::regclass THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'row-level security applies, and this role has no thread "%s" that it may delete', NEW.thread_id);
    END IF;

    LOOP
        PERFORM FROM {{ledger}} WHERE thread_id = NEW.thread_id FOR UPDATE;
        EXIT WHEN FOUND;
        -- A writer can't see a ledger row that we add before we commit, so it must wait for the table.
        IF stored > 0 AND {{tables_version}}() IS NOT NULL THEN
            LOCK TABLE {{schema}}.checkpoints IN SHARE ROW EXCLUSIVE MODE;
        END IF;
        PERFORM {{update_ledger}}(ARRAY[NEW.thread_id]);
    END LOOP;
    PERFORM {{update_ledger}}(ARRAY[NEW.thread_id]);
    NEW.had_rows := (SELECT deleted IS NOT NULL FROM {{delete_threads}}(ARRAY[NEW.thread_id], NULL, true));
    RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION {{erase_requested_thread}} FROM PUBLIC;
COMMENT ON FUNCTION {{erase_requested_thread}} IS
    'Erases one thread from LangGraph''s tables and leaves its tombstone, after check_may_delete().';
CREATE OR REPLACE TRIGGER then_erase INSTEAD OF INSERT ON {{erase_requests}}
FOR EACH ROW EXECUTE FUNCTION {{erase_requested_thread}}();
