CREATE OR REPLACE FUNCTION {{sees_thread}}(thread text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM {{schema}}.checkpoints WHERE thread_id = thread);
END
$$;
COMMENT ON FUNCTION {{sees_thread}} IS 'Whether row security shows this thread to the caller.';
