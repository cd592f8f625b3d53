-- Records a write to a thread, and takes a lease on it.
CREATE OR REPLACE FUNCTION {{touch}}(thread text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp {{functions/by_primary_key}} AS $$
DECLARE
    ignored text;
BEGIN
    -- Set before the row is, so that the row covers the whole lease. If that fails, this is rolled back.
    ignored := set_config('langgraph_ttl.tick_{{key}}', {{parts/tick}}, false)
        || set_config('langgraph_ttl.thread_{{key}}', thread, false)
        || set_config('langgraph_ttl.checkpoint_{{key}}', '', false);
    -- A long transaction, such as an import, gets no lease: a lock for each of its threads would
    -- fill the lock table. Nor may it update a row over and over, which it could never clean up.
    IF clock_timestamp() > now() + {{parts/lease}} THEN
        ignored := set_config('langgraph_ttl.thread_{{key}}', '', false)
            || set_config('langgraph_ttl.tick_{{key}}', '', false);
        PERFORM FROM {{ledger}}
        WHERE thread_id = thread AND xmin = pg_current_xact_id()::xid
            AND written_at > clock_timestamp();
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;

    UPDATE {{ledger}} SET written_at = {{parts/written_now}}
    WHERE thread_id = thread AND state IN ('live', 'forming') AND (
        -- Otherwise keep_latest covers the thread from this write on, which `record` sees to.
        ttl IS NOT NULL OR own_since IS NOT NULL
        OR NOT EXISTS (SELECT FROM {{policy}} p WHERE p.prunes AND p.ttl IS NOT NULL)
    );
    IF NOT FOUND THEN
        {{functions/insert_row}};
        IF NOT FOUND THEN
            PERFORM {{record}}(thread, 'part');
        END IF;
    END IF;
END
$$;
REVOKE ALL ON FUNCTION {{touch}} FROM PUBLIC;
