CREATE OR REPLACE FUNCTION {{metadata_hash}}(name text, value text) RETURNS TABLE (hash uuid)
LANGUAGE sql STABLE AS $$
SELECT left(encode(sha256(convert_to(length(name) || ':' || name || value, 'UTF8')), 'hex'), 32)::uuid AS hash
$$;
COMMENT ON FUNCTION {{metadata_hash}} IS
    'Stands for one metadata key with its value as text. Metadata can hold secrets, so we store only this.';
