CREATE OR REPLACE FUNCTION {{is_young}}(saved jsonb, age interval) RETURNS TABLE (young boolean)
LANGUAGE sql STABLE AS $$
SELECT CASE
    WHEN (SELECT before FROM {{plainly_before}}(saved, limits.since) AS quick) THEN false
    ELSE (SELECT ts >= limits.since FROM {{checkpoint_time}}(saved) AS own) IS NOT FALSE
END AS young
FROM (SELECT now() - age AS since) AS limits
$$;
COMMENT ON FUNCTION {{is_young}} IS 'Whether a checkpoint is no older than `age`, or its time can''t be read.';
