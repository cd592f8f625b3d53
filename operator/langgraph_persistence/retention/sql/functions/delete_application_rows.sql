CREATE OR REPLACE FUNCTION {{delete_application_rows}}(ids text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t record;
    uuids uuid[];
BEGIN
    FOR t IN SELECT * FROM {{application_tables}}() LOOP
        IF t.problem IS NOT NULL THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = 'alsoDelete: ' || t.problem;
        ELSIF t.is_uuid THEN
            -- An id in capitals or with no hyphens is that uuid too, unless it is another thread's id.
            uuids := coalesce(uuids, ARRAY(
                SELECT value FROM unnest(ids) AS id, LATERAL (
                    SELECT CASE WHEN id COLLATE "C" ~* '^[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}$' THEN id::uuid END
                    OFFSET 0
                ) AS parsed (value)
                WHERE value::text = id OR value IS NOT NULL
                    AND NOT EXISTS (SELECT FROM {{first_checkpoint}}(value::text))
            ));
            EXECUTE format('DELETE FROM %s WHERE %s = ANY ($1)', t.table_name, t.column_name) USING uuids;
        ELSE
            -- The second test is for a collation that ignores case.
            EXECUTE format('DELETE FROM %s WHERE %2$s = ANY ($1) AND %2$s COLLATE "C" = ANY ($1)',
                t.table_name, t.column_name) USING ids;
        END IF;
    END LOOP;
END
$$;
GRANT EXECUTE ON FUNCTION {{delete_application_rows}} TO PUBLIC;
COMMENT ON FUNCTION {{delete_application_rows}} IS
    'Deletes the alsoDelete rows of the threads `ids`, which are gone. It runs with the caller''s rights.';
