CREATE OR REPLACE FUNCTION {{write_lead}}(ttl interval) RETURNS interval LANGUAGE sql IMMUTABLE AS $$
SELECT least(interval '5 seconds', ttl / 10)
$$;
COMMENT ON FUNCTION {{write_lead}} IS
    'How far ahead a write is recorded. The writes that follow within this time change no row.';
