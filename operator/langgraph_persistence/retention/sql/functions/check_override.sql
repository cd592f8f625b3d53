CREATE OR REPLACE FUNCTION {{check_override}}() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    checkpoints text := format('%I.checkpoints', {{schema_name}});
BEGIN
    IF NOT has_table_privilege(checkpoints, 'DELETE') THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'a thread''s TTL deletes it, so setting one needs: GRANT DELETE ON %s TO %I',
            checkpoints, current_user);
    ELSIF NEW.thread_id IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'thread_id is NULL';
    ELSIF NOT (NEW.minutes > 0 AND NEW.minutes <= {{max_minutes}}) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'minutes is %s; give a number above 0 and up to {{max_minutes}}, or NULL for never', NEW.minutes);
    ELSIF NEW.strategy NOT IN ('delete', 'keep_latest') THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'strategy is %L; give ''delete'' or ''keep_latest''', NEW.strategy);
    END IF;

    -- Under row security, only a DELETE shows which rows the caller may delete. It is rolled back.
    NEW.deletable := NULL;
    IF row_security_active(checkpoints) THEN
        BEGIN
            PERFORM set_config('search_path', format('pg_catalog, %I, pg_temp', {{schema_name}}), true);
            DELETE FROM {{schema}}.checkpoints WHERE thread_id = NEW.thread_id;
            GET DIAGNOSTICS NEW.deletable = ROW_COUNT;
            RAISE SQLSTATE 'LGTTL';
        EXCEPTION WHEN SQLSTATE 'LGTTL' THEN
        END;
    END IF;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION {{check_override}} IS 'Checks a request for an override, with the caller''s rights.';
CREATE OR REPLACE TRIGGER check_first INSTEAD OF INSERT ON {{override_requests}}
FOR EACH ROW EXECUTE FUNCTION {{check_override}}();
