CREATE OR REPLACE FUNCTION {{save_override}}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET row_security = off {{by_primary_key}} AS $$
DECLARE
    p {{policy}} := (SELECT p FROM {{policy}} p WHERE only_row);
    lifetime interval := make_interval(secs => NEW.minutes * 60);
    stored bigint := 1;
BEGIN
    PERFORM FROM {{ledger}} WHERE thread_id = NEW.thread_id FOR NO KEY UPDATE;
    BEGIN
        PERFORM {{update_ledger}}(ARRAY[NEW.thread_id]);
        stored := (SELECT greatest(checkpoint_count, 1) FROM {{ledger}} WHERE thread_id = NEW.thread_id);
    EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
        -- We can't see the tables. The override holds all the same.
    END;
    IF NEW.deletable < stored OR TG_RELID <> '{{override_requests}}'::regclass THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'row-level security applies, and this role has no thread "%s" that it may delete', NEW.thread_id);
    END IF;

    IF NEW.removes THEN
        UPDATE {{ledger}} SET override_set_at = NULL, override_ttl = NULL, check_at = least(check_at, now())
        WHERE thread_id = NEW.thread_id;
        RETURN NEW;
    END IF;

    INSERT INTO {{ledger}} (thread_id, state, written_at, check_at)
    VALUES (NEW.thread_id, 'awaiting_checkpoint', clock_timestamp(), 'infinity') ON CONFLICT DO NOTHING;
    UPDATE {{ledger}} SET
        override_set_at = clock_timestamp(),
        override_ttl = lifetime,
        override_prunes = coalesce(NEW.strategy = 'keep_latest', CASE
            WHEN state NOT IN ('live', 'pruned') AND (started_at IS NOT NULL OR override_set_at IS NULL)
                THEN p.prunes
            WHEN override_set_at IS NOT NULL THEN override_prunes
            ELSE p.prunes OR prunes AND (p.threads_included_since IS NULL OR p.shortest_ttl IS NULL)
        END),
        -- With no root checkpoint, the override is for the thread that comes next.
        state = CASE WHEN state IN ('live', 'pruned') THEN state ELSE 'awaiting_checkpoint' END,
        started_at = CASE WHEN state IN ('live', 'pruned') THEN started_at END,
        written_at = least(written_at, clock_timestamp() + {{write_lead}}(lifetime)),
        check_at = least(check_at, clock_timestamp() + lifetime, trim_at)
    WHERE thread_id = NEW.thread_id
    RETURNING override_set_at + override_ttl INTO STRICT NEW.due_at;
    RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION {{save_override}} FROM PUBLIC;
COMMENT ON FUNCTION {{save_override}} IS 'Gives one thread a TTL of its own or takes it away, after check_override().';
CREATE OR REPLACE TRIGGER then_save INSTEAD OF INSERT ON {{override_requests}}
FOR EACH ROW EXECUTE FUNCTION {{save_override}}();
