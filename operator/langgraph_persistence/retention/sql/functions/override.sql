CREATE OR REPLACE FUNCTION {{override}}(thread text, minutes double precision, strategy text)
RETURNS timestamptz LANGUAGE sql AS $$
INSERT INTO {{override_requests}} VALUES (thread, minutes, strategy) RETURNING due_at
$$;
GRANT EXECUTE ON FUNCTION {{override}} TO PUBLIC;
COMMENT ON FUNCTION {{override}} IS 'What set_thread_ttl() calls for this schema.';
