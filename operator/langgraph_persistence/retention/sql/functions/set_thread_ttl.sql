CREATE OR REPLACE FUNCTION langgraph_ttl.set_thread_ttl(
    thread_id text, minutes double precision, schema text DEFAULT NULL, strategy text DEFAULT NULL
) RETURNS timestamptz LANGUAGE plpgsql AS $$
-- Version {{version}}. All schemas of a database share this function, so it only finds the schema's own.
DECLARE
    target text := coalesce(schema, (
        SELECT n.nspname FROM pg_catalog.pg_class c
        JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE c.oid = pg_catalog.to_regclass('checkpoints')
    ));
    override regproc := to_regproc(
        'langgraph_ttl.override_' || left(encode(sha256(convert_to(target, 'UTF8')), 'hex'), 16));
    deadline timestamptz;
BEGIN
    IF target IS NULL THEN
        RAISE undefined_table USING MESSAGE = 'no table "checkpoints" is on the search_path; '
            'run the saver''s setup() first, or pass schema';
    ELSIF override IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('schema "%s" has no TTL policy; apply one first', target);
    END IF;
    EXECUTE format('SELECT %s($1, $2, $3)', override) INTO deadline USING thread_id, minutes, strategy;
    RETURN deadline;
END
$$;
GRANT EXECUTE ON FUNCTION langgraph_ttl.set_thread_ttl TO PUBLIC;
COMMENT ON FUNCTION langgraph_ttl.set_thread_ttl IS
    'Gives a thread a TTL of its own, in minutes from now, or NULL for never. Returns its deadline.';
