CREATE OR REPLACE FUNCTION {{kept_checkpoints}}(
    ids text[], keep_lasts integer[], keep_fors interval[], pruning boolean
) RETURNS TABLE (
    location tid, thread_id text, checkpoint_ns text, checkpoint_id text,
    kept_parent_id text, delta_channels text[], may_lose_keys boolean
) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
-- Being STABLE, it sees the same rows as the statement that calls it.
DECLARE
    first_kept_ids text[];
    lose_keys boolean[];
    is_plain boolean[];
BEGIN
    -- A plain thread has no subgraph, no sign of a DeltaChannel and no older format, and its times rise with its ids.
    SELECT array_agg(in_order[greatest(cardinality(in_order) - greatest(keep_last, young) + 1, 1)]),
        array_agg(loses_keys), array_agg(plain IS TRUE AND (last_old_id > first_young_id) IS NOT TRUE)
    INTO first_kept_ids, lose_keys, is_plain
    FROM unnest(ids, keep_lasts, keep_fors) AS thread (id, keep_last, keep_for), LATERAL (
        SELECT {{langgraph_keys}} || ARRAY(
            SELECT jsonb_object_keys(jsonb_strip_nulls(metadata)) FROM (
                SELECT metadata FROM {{schema}}.checkpoints WHERE thread_id = thread.id AND checkpoint_ns = ''
                ORDER BY checkpoint_id DESC LIMIT 1
            ) AS latest WHERE jsonb_typeof(metadata) = 'object'
        ) OFFSET 0
    ) AS latest (keys), LATERAL (
        SELECT array_agg(checkpoint_id) AS in_order, count(*) FILTER (WHERE is_young)::integer AS young,
            min(checkpoint_id) FILTER (WHERE is_young) AS first_young_id,
            max(checkpoint_id) FILTER (WHERE keep_for > '0' AND NOT is_young) AS last_old_id,
            bool_or(CASE WHEN jsonb_typeof(metadata) = 'object' THEN metadata - keys <> '{}' END) AS loses_keys,
            every((checkpoint_ns = '' AND NOT metadata ?| {{delta_keys}}
                AND checkpoint @? 'strict $ ? (@.v == 4 && !exists(@.channel_values.* ? (@ == true)))') IS TRUE) AS plain
        FROM (
            SELECT checkpoint_ns, checkpoint_id, checkpoint, metadata,
                keep_for > '0' AND (SELECT young FROM {{is_young}}(checkpoint, keep_for) AS age) AS is_young
            FROM {{schema}}.checkpoints WHERE thread_id = thread.id ORDER BY checkpoint_ns, checkpoint_id OFFSET 0
        ) AS stored
    ) AS found;

    RETURN QUERY SELECT c.*, NULL::text[], loses_keys IS TRUE
    FROM unnest(ids, first_kept_ids, lose_keys, is_plain) AS thread (id, first_id, loses_keys, plain), LATERAL (
        SELECT ctid, thread_id, checkpoint_ns, checkpoint_id,
            CASE WHEN parent_checkpoint_id >= first_id AND NOT pruning THEN parent_checkpoint_id END
        FROM {{schema}}.checkpoints WHERE thread_id = thread.id AND checkpoint_ns = '' AND checkpoint_id >= first_id
        ORDER BY checkpoint_id OFFSET 0
    ) AS c WHERE plain;

    IF false = ANY (is_plain) THEN
        SELECT array_agg(id), array_agg(keep_last), array_agg(keep_for) INTO ids, keep_lasts, keep_fors
        FROM unnest(ids, keep_lasts, keep_fors, is_plain) AS thread (id, keep_last, keep_for, plain) WHERE NOT plain;
        RETURN QUERY SELECT *, true FROM {{needed_checkpoints}}(ids, keep_lasts, keep_fors, pruning);
    END IF;
END
$$;
COMMENT ON FUNCTION {{kept_checkpoints}} IS
    'As needed_checkpoints(), but quicker for a plain thread, which needs no more than its newest ones. '
    '`may_lose_keys` is false if the latest checkpoint has every metadata key that the others have.';
