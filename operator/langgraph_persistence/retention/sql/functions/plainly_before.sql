CREATE OR REPLACE FUNCTION {{plainly_before}}(saved jsonb, moment timestamptz) RETURNS TABLE (before boolean)
LANGUAGE sql STABLE AS $$
SELECT raw LIKE ANY ('{2___-__-__T__:__:__%+00:00, 2___-__-__T__:__:__%Z}')
    AND raw COLLATE "C" < to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS') AS before
FROM (SELECT saved ->> 'ts' OFFSET 0) AS once (raw)
$$;
COMMENT ON FUNCTION {{plainly_before}} IS
    'True if a checkpoint''s ts is in UTC and, as text, before `moment`. Much quicker than checkpoint_time().';
