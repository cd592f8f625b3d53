CREATE OR REPLACE FUNCTION {{trim_plan}}(ids text[], keep_lasts integer[], keep_fors interval[], pruning boolean)
RETURNS TABLE (
    thread_id text, to_keep tid[], kept_ids text[], last_id text, to_remove tid[], removed_ids integer[],
    to_relink tid[], relinked_ids integer[], new_parent_ids text[], new_counters jsonb[], may_lose_keys boolean
) LANGUAGE plpgsql STABLE STRICT AS $$
#variable_conflict use_column
-- Being STABLE, it sees the same rows as the statement that calls it. Being PL/pgSQL, it is planned only if it runs.
DECLARE
    problem text;
BEGIN
    FOR thread_id, to_keep, kept_ids, last_id, to_remove, removed_ids,
        to_relink, relinked_ids, new_parent_ids, new_counters, problem
    IN SELECT thread_id,
            array_agg(location) FILTER (WHERE stays), array_agg(id) FILTER (WHERE stays), max(id) FILTER (WHERE stays),
            array_agg(location) FILTER (WHERE NOT stays),
            array_agg(hashtext(id) ORDER BY id COLLATE "C" DESC) FILTER (WHERE NOT stays),
            array_agg(location) FILTER (WHERE changes), array_agg(hashtext(id)) FILTER (WHERE changes),
            array_agg(kept_parent_id) FILTER (WHERE changes), array_agg(counters) FILTER (WHERE changes),
            max(fault)
        FROM (
            SELECT *, stays AND (parent_id IS DISTINCT FROM kept_parent_id OR counters IS NOT NULL) AS changes FROM (
                SELECT c.thread_id, c.ctid AS location, c.checkpoint_id AS id, c.parent_checkpoint_id AS parent_id,
                    k.location IS NOT NULL AS stays, k.kept_parent_id,
                    -- After a prune, the oldest gets a zero count for each DeltaChannel that it lacks, so that
                    -- the next prune still knows of the channel.
                    CASE WHEN pruning AND k.kept_parent_id IS NULL AND k.delta_channels <> '{}' THEN
                        (SELECT jsonb_object_agg(name, '[0, 0]'::jsonb) FROM unnest(k.delta_channels) AS name)
                            || coalesce(c.metadata -> 'counters_since_delta_snapshot', '{}')
                    END AS counters,
                    CASE
                        WHEN k.location IS NULL THEN NULL
                        WHEN (c.checkpoint ->> 'v')::integer > 4 THEN format('its checkpoints are in format %s, and this '
                            'release knows what format 4 and older need; upgrade lgpersist', c.checkpoint ->> 'v')
                        WHEN jsonb_typeof(c.checkpoint -> 'channel_versions') IS DISTINCT FROM 'object'
                            THEN 'a checkpoint has no channel_versions'
                    END AS fault
                -- A full join is never a nested loop, which would be quadratic on a huge thread.
                FROM (SELECT ctid, * FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids)) AS c
                FULL JOIN {{needed_checkpoints}}(ids, keep_lasts, keep_fors, pruning) AS k ON k.location = c.ctid
                OFFSET 0
            ) AS joined
        ) AS judged
        WHERE thread_id IS NOT NULL GROUP BY thread_id
    LOOP
        IF problem IS NOT NULL THEN
            RAISE '%', problem;
        END IF;
        may_lose_keys := true;
        RETURN NEXT;
    END LOOP;
END
$$;
COMMENT ON FUNCTION {{trim_plan}} IS
    'For each of the threads `ids`: which checkpoints are kept, removed, and given a new parent or new counters. '
    '`may_lose_keys` is false if the latest checkpoint has every metadata key that the removed ones have.';
