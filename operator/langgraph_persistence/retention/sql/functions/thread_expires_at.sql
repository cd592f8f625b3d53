CREATE OR REPLACE FUNCTION langgraph_ttl.thread_expires_at(thread_id text, schema text DEFAULT NULL)
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
-- Version {{version}}.
DECLARE
    deadline timestamptz;
BEGIN
    EXECUTE format('SELECT %s($1)', langgraph_ttl.schema_function('expires_at', schema))
    INTO deadline USING thread_id;
    RETURN deadline;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.thread_expires_at TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.thread_expires_at IS
    'When a thread is due, or NULL if it does not expire or does not exist.';
