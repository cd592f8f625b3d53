CREATE OR REPLACE FUNCTION {{metadata_hashes}}(saved jsonb) RETURNS TABLE (hashes uuid[])
LANGUAGE sql STABLE AS $$
SELECT coalesce(array_agg(hash ORDER BY hash), '{}') AS hashes
FROM jsonb_each_text(CASE WHEN jsonb_typeof(saved) = 'object' THEN saved - {{langgraph_keys}} END) AS pair,
    LATERAL {{metadata_hash}}(pair.key, pair.value) AS hashed
WHERE pair.value IS NOT NULL
$$;
COMMENT ON FUNCTION {{metadata_hashes}} IS 'The metadata of one checkpoint, in the form that rules are matched with.';
