CREATE OR REPLACE FUNCTION {{check_override}}() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT (NEW.minutes > 0 AND NEW.minutes <= {{max_minutes}}) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'minutes is %s; give a number above 0 and up to {{max_minutes}}, or NULL for never', NEW.minutes);
    ELSIF NEW.strategy NOT IN ('delete', 'keep_latest') THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'strategy is %L; give ''delete'' or ''keep_latest''', NEW.strategy);
    END IF;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION {{check_override}} IS 'Checks the values in a request for an override.';
CREATE OR REPLACE TRIGGER check_first INSTEAD OF INSERT ON {{override_requests}}
FOR EACH ROW EXECUTE FUNCTION {{check_override}}();
