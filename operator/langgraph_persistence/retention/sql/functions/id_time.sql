CREATE OR REPLACE FUNCTION {{id_time}}(id text) RETURNS TABLE (ts timestamptz)
LANGUAGE sql STABLE AS $$
-- A version 6 UUID begins with 48 bits that count 409.6 microseconds from the year 1582. LangGraph takes
-- a checkpoint's id and its ts one after the other, so the result is set 10 ms ahead.
SELECT CASE WHEN id LIKE '________-____-6___-____-____________'
        AND ltrim(convert_to(digits, 'UTF8'), '0123456789abcdef') = ''
    THEN to_timestamp(('x' || digits)::bit(48)::bigint * 0.0004096::float8 - 12219292799.99)
END AS ts
FROM (SELECT substr(id, 1, 8) || substr(id, 10, 4) OFFSET 0) AS once (digits) OFFSET 0
$$;
COMMENT ON FUNCTION {{id_time}} IS 'The time in a checkpoint id, or null if it is no version 6 UUID.';
