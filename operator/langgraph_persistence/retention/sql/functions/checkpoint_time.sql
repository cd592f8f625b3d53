CREATE OR REPLACE FUNCTION {{checkpoint_time}}(saved jsonb) RETURNS TABLE (ts timestamptz)
LANGUAGE sql STABLE AS $$
-- A cast that fails would stop a whole batch, so only text that must succeed is cast: the first of
-- the month, with the days added afterwards. A time in the future counts as now.
SELECT CASE
    WHEN raw ~ ('^2[0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])[T ](?:[01][0-9]|2[0-3])'
        ':[0-5][0-9]:[0-5][0-9](?:[.][0-9]{1,9})?(?:Z|[+-](?:0[0-9]|1[0-4]):[0-5][0-9])$')
    THEN least(now(), overlay(raw PLACING '01' FROM 9)::timestamptz
        + (substr(raw, 9, 2)::integer - 1) * interval '24 hours')
END AS ts
FROM (SELECT saved ->> 'ts' OFFSET 0) AS once (raw) OFFSET 0
$$;
COMMENT ON FUNCTION {{checkpoint_time}} IS 'A checkpoint''s own time, or null if it can''t be read.';
