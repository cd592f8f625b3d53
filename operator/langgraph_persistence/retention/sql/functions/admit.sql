-- Checks where the checkpoint `new` comes from: it continues its thread, begins one, or is refused.
CREATE OR REPLACE FUNCTION {{admit}}(new record) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp {{functions/by_primary_key}} AS $$
DECLARE
    thread text := new.thread_id;
    ignored text;
BEGIN
    IF new.parent_checkpoint_id IS NOT NULL THEN
        PERFORM FROM {{schema}}.checkpoints
        WHERE thread_id = thread AND checkpoint_ns = new.checkpoint_ns
            AND checkpoint_id BETWEEN new.parent_checkpoint_id AND new.parent_checkpoint_id
        ORDER BY checkpoint_id LIMIT 1;
    ELSE
        -- The first checkpoint of a thread whose row was made a moment ago.
        UPDATE {{ledger}} SET state = 'live', started_at = clock_timestamp(),
            check_at = least(check_at, clock_timestamp() + ttl)
        WHERE thread_id = thread AND new.checkpoint_ns = '' AND state = 'forming'
            AND swept_at IS NULL AND started_at > clock_timestamp() - {{parts/lease}};
    END IF;
    IF NOT FOUND THEN
        PERFORM {{record}}(thread, CASE
            WHEN new.checkpoint_ns <> '' AND new.metadata -> 'parents' ? '' THEN 'subgraph'
            ELSE 'root'
        END);
        PERFORM {{guard}}(thread, new.checkpoint_ns, new.checkpoint_id,
            new.parent_checkpoint_id, new.metadata);
    END IF;
    ignored := {{functions/note_checkpoint}};
END
$$;
REVOKE ALL ON FUNCTION {{admit}} FROM PUBLIC;
