CREATE OR REPLACE FUNCTION langgraph_ttl.erase_thread(thread_id text, schema text DEFAULT NULL)
RETURNS boolean LANGUAGE plpgsql AS $$
-- Version {{version}}.
DECLARE
    had_rows boolean;
BEGIN
    EXECUTE format('SELECT %s($1)', langgraph_ttl.schema_function('erase', schema))
    INTO had_rows USING thread_id;
    RETURN had_rows;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.erase_thread TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.erase_thread IS
    'Erases a thread and its alsoDelete rows, in the caller''s transaction. True if the thread had rows.';
