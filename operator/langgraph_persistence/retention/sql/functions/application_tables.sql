CREATE OR REPLACE FUNCTION {{application_tables}}() RETURNS TABLE (
    table_name text, column_name text, is_uuid boolean, indexed boolean, row_security boolean, problem text
) LANGUAGE sql STABLE AS $$
SELECT
    quoted.table_name, quoted.column_name, base.type = 'uuid'::regtype,
    EXISTS (
        SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indkey[0] = a.attnum AND i.indisvalid
            AND (i.indpred IS NULL OR pg_get_expr(i.indpred, c.oid) = format('(%I IS NOT NULL)', wanted.field))
    ),
    row_security_active(c.oid),
    CASE
        WHEN c.oid IS NULL THEN format(
            'there is no table %s; check its spelling and case, and give its schema apart', quoted.table_name)
        WHEN c.relkind NOT IN ('r', 'p') THEN format('%s is not a table', quoted.table_name)
        WHEN a.attnum IS NULL THEN format('%s has no column %s', quoted.table_name, quoted.column_name)
        WHEN base.type NOT IN ('text'::regtype, 'varchar'::regtype, 'uuid'::regtype) THEN format(
            'the column %s of %s is %s, and must be text, varchar or uuid',
            quoted.column_name, quoted.table_name, a.atttypid::regtype)
        WHEN NOT has_schema_privilege(n.oid, 'USAGE') THEN format(
            'the role lacks a privilege; have this run: GRANT USAGE ON SCHEMA %I TO %I;', n.nspname, current_user)
        WHEN NOT (has_table_privilege(c.oid, 'DELETE') AND has_column_privilege(c.oid, a.attnum, 'SELECT'))
            THEN format('the role lacks a privilege; have this run: GRANT SELECT (%s), DELETE ON %s TO %I;',
                quoted.column_name, quoted.table_name, current_user)
    END
FROM {{policy}} p
CROSS JOIN LATERAL jsonb_array_elements(p.document #> '{rules, retention, threads, alsoDelete}')
    WITH ORDINALITY AS listed (entry, place)
CROSS JOIN LATERAL (
    SELECT coalesce(entry ->> 'schema', p.schema_name), entry ->> 'table', entry ->> 'column'
) AS wanted (namespace, relation, field)
CROSS JOIN LATERAL (
    SELECT format('%I.%I', wanted.namespace, wanted.relation), quote_ident(wanted.field)
) AS quoted (table_name, column_name)
LEFT JOIN pg_namespace n ON n.nspname = wanted.namespace COLLATE "C"
LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.relation COLLATE "C"
LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = wanted.field COLLATE "C" AND a.attnum > 0
LEFT JOIN LATERAL (
    SELECT CASE WHEN typtype = 'd' THEN typbasetype ELSE oid END FROM pg_type WHERE oid = a.atttypid
) AS base (type) ON true
-- A table reaches more tables by its foreign keys than any table that it refers to, so it comes first.
ORDER BY (
    WITH RECURSIVE reached (id) AS (
        SELECT c.oid UNION SELECT confrelid FROM reached JOIN pg_constraint ON conrelid = id AND contype = 'f'
    )
    SELECT count(*) FROM reached
) DESC, place
$$;
GRANT EXECUTE ON FUNCTION {{application_tables}} TO PUBLIC;
COMMENT ON FUNCTION {{application_tables}} IS
    'The policy''s alsoDelete tables, quoted and in the order to delete from, with what stops the caller from it.';
