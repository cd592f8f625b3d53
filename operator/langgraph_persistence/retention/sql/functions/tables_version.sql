CREATE OR REPLACE FUNCTION {{tables_version}}() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT string_agg(c.relfilenode || '/' || g.xmin, ' ' ORDER BY c.relname)
        FROM pg_class c JOIN pg_trigger g ON g.tgrelid = c.oid AND g.tgname = 'zz_langgraph_ttl'
        WHERE c.oid IN (
                to_regclass(format('%I.checkpoints', {{schema_name}})),
                to_regclass(format('%I.checkpoint_writes', {{schema_name}}))
            )
            AND g.tgenabled IN ('O', 'A')
            AND g.tgfoid IN ('{{on_checkpoint}}'::regproc, '{{on_task_write}}'::regproc)
            AND NOT row_security_active(c.oid)
        HAVING count(*) = 2
    );
END
$$;
COMMENT ON FUNCTION {{tables_version}} IS
    'Changes when the tables are replaced or emptied, or a trigger is switched off and on. '
    'Null unless both triggers are at work and the caller sees every row.';
