CREATE OR REPLACE FUNCTION {{waits_at_interrupt}}(thread text) RETURNS TABLE (waits boolean)
LANGUAGE sql STABLE AS $$
-- Python keeps the write after a resume, so only the latest checkpoint tells.
SELECT EXISTS (
    SELECT FROM {{schema}}.checkpoint_writes w
    WHERE w.thread_id = thread AND w.checkpoint_ns = '' AND w.idx = {{interrupt_idx}} AND w.checkpoint_id = (
        SELECT c.checkpoint_id FROM {{schema}}.checkpoints c WHERE c.thread_id = thread AND c.checkpoint_ns = ''
        ORDER BY c.checkpoint_id DESC LIMIT 1
    )
) AS waits
$$;
COMMENT ON FUNCTION {{waits_at_interrupt}} IS 'Whether a thread''s latest checkpoint waits at interrupt().';
