CREATE OR REPLACE FUNCTION {{rule_checksum}}(thread text) RETURNS TABLE (checksum bigint)
LANGUAGE sql STABLE AS $$
SELECT coalesce(sum(jsonb_hash(c.metadata)), 0) + (SELECT waits::integer FROM {{waits_at_interrupt}}(thread) AS latest)
    AS checksum
FROM {{schema}}.checkpoints c WHERE c.thread_id = thread
$$;
COMMENT ON FUNCTION {{rule_checksum}} IS
    'Changes with all that rules read from a thread''s rows, also when an UPDATE that no trigger sees does it.';
