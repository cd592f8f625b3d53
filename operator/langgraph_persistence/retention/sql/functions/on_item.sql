CREATE OR REPLACE FUNCTION {{on_item}}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    p record;
BEGIN
    IF NEW.expires_at IS NOT NULL THEN
        -- The JS store's own trigger, which sorts before ours, took our update for an edit.
        NEW.updated_at := OLD.updated_at;
        RETURN NEW;
    END IF;
    SELECT item_minutes, item_refresh INTO p FROM {{policy}} WHERE enforced_since IS NOT NULL;
    IF FOUND THEN
        NEW.expires_at := clock_timestamp() + make_interval(mins => p.item_minutes);
        -- The Python store refreshes exactly the items that have a ttl_minutes.
        IF p.item_refresh AND TG_ARGV[0] = 'python' THEN
            NEW.ttl_minutes := p.item_minutes;
        END IF;
    END IF;
    RETURN NEW;
EXCEPTION WHEN OTHERS THEN
    -- Whatever has happened to our rights or to the table, the application's write goes on.
    RETURN NEW;
END
$$;
REVOKE ALL ON FUNCTION {{on_item}} FROM PUBLIC;
COMMENT ON FUNCTION {{on_item}} IS
    'The trigger before an item is written with no expiry, and before we give one to a stored item.';
