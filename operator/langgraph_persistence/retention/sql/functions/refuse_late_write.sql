CREATE OR REPLACE FUNCTION {{refuse_late_write}}(thread text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE foreign_key_violation USING
        MESSAGE = format('thread "%s" expired or was erased: langgraph_ttl removed the '
            'checkpoint that this run continues from, so saving it would lose state', thread),
        HINT = 'Start a new run on the thread, without a checkpoint_id.';
END
$$;
COMMENT ON FUNCTION {{refuse_late_write}} IS 'The one error that the triggers raise.';
