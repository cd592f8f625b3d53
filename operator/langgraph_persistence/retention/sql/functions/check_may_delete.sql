CREATE OR REPLACE FUNCTION {{check_may_delete}}() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    checkpoints text := format('%I.checkpoints', {{schema_name}});
BEGIN
    IF NOT has_table_privilege(checkpoints, 'DELETE') THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            '%s needs: GRANT DELETE ON %s TO %I', TG_ARGV[0], checkpoints, current_user);
    ELSIF NEW.thread_id IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'thread_id is NULL';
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
COMMENT ON FUNCTION {{check_may_delete}} IS
    'Checks that the caller may delete the thread of a request, before a trigger with our rights acts on it.';
CREATE OR REPLACE TRIGGER check_rights INSTEAD OF INSERT ON {{override_requests}}
FOR EACH ROW EXECUTE FUNCTION {{check_may_delete}}('a thread''s TTL deletes it, so setting one');
CREATE OR REPLACE TRIGGER check_rights INSTEAD OF INSERT ON {{erase_requests}}
FOR EACH ROW EXECUTE FUNCTION {{check_may_delete}}('erasing a thread');
