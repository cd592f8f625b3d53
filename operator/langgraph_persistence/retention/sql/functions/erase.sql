CREATE OR REPLACE FUNCTION {{erase}}(thread text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    erased boolean;
BEGIN
    -- An older snapshot would miss the checkpoints saved since, and leave a part of the thread.
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        RAISE invalid_transaction_state USING MESSAGE =
            'erase_thread must see every checkpoint; begin the transaction with ISOLATION LEVEL READ COMMITTED';
    END IF;
    INSERT INTO {{erase_requests}} VALUES (thread) RETURNING had_rows INTO erased;
    IF FOUND THEN
        PERFORM {{delete_application_rows}}(ARRAY[thread]);
    END IF;
    RETURN erased IS TRUE;
END
$$;
GRANT EXECUTE ON FUNCTION {{erase}} TO PUBLIC;
COMMENT ON FUNCTION {{erase}} IS 'What erase_thread() calls for this schema. It runs with the caller''s rights.';
