CREATE OR REPLACE FUNCTION langgraph_ttl.set_thread_ttl(
    thread_id text, minutes double precision, schema text DEFAULT NULL, strategy text DEFAULT NULL
) RETURNS timestamptz LANGUAGE plpgsql AS $$
-- Version {{version}}.
DECLARE
    deadline timestamptz;
BEGIN
    EXECUTE format('SELECT %s($1, $2, $3)', langgraph_ttl.schema_function('override', schema))
    INTO deadline USING thread_id, minutes, strategy;
    RETURN deadline;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.set_thread_ttl TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.set_thread_ttl IS
    'Gives a thread a TTL of its own, in minutes from now, or NULL for never. Returns its deadline.';
