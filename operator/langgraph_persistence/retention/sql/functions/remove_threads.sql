CREATE OR REPLACE FUNCTION {{remove_threads}}(
    action text, ids text[], interrupted_ids text[], checked boolean, also_delete boolean
) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    gone record;
BEGIN
    IF action = 'clean up' THEN
        PERFORM {{delete_unreferenced_rows}}(ids);
        RETURN 0;
    ELSIF action <> 'delete' THEN
        RETURN {{trim_threads}}(ids, action = 'prune');
    END IF;
    gone := {{delete_threads}}(ids, interrupted_ids, checked);
    IF also_delete AND gone.ended IS NOT NULL THEN
        PERFORM {{delete_application_rows}}(gone.ended);
    END IF;
    RETURN coalesce(cardinality(gone.deleted), 0);
END
$$;
COMMENT ON FUNCTION {{remove_threads}} IS 'Does to the threads `ids` what claim_threads() said, and counts them.';
