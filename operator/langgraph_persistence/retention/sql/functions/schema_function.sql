CREATE OR REPLACE FUNCTION langgraph_ttl.schema_function(name text, schema text) RETURNS regproc
LANGUAGE plpgsql STABLE AS $$
-- Version {{version}}.
DECLARE
    target text := coalesce(schema, (
        SELECT n.nspname FROM pg_catalog.pg_class c
        JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE c.oid = pg_catalog.to_regclass('checkpoints')
    ));
    suffix text := left(encode(sha256(convert_to(target, 'UTF8')), 'hex'), 16);
    own regproc := to_regproc('langgraph_ttl.' || quote_ident(name || '_' || suffix));
BEGIN
    IF target IS NULL THEN
        RAISE undefined_table USING MESSAGE = 'no table "checkpoints" is on the search_path; '
            'run the saver''s setup() first, or pass schema';
    ELSIF own IS NULL THEN
        RAISE undefined_object USING MESSAGE = format(
            'schema "%s" has no TTL policy, or only that of an earlier release; apply one first', target);
    END IF;
    RETURN own;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.schema_function TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.schema_function IS
    'For the functions that all schemas share: the function `name` of one LangGraph schema, '
    'by default the one whose checkpoints are on the search_path.';
