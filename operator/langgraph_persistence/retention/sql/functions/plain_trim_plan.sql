CREATE OR REPLACE FUNCTION {{plain_trim_plan}}(thread text, keep_last integer, keep_for interval, pruning boolean)
RETURNS TABLE (
    is_plain boolean, to_keep tid[], kept_ids text[], last_id text, to_remove tid[], removed_ids integer[],
    to_relink tid[], relinked_ids integer[], new_parent_ids text[], new_counters jsonb[], may_lose_keys boolean
) LANGUAGE sql STABLE AS $$
SELECT is_plain, locations[:staying], ids[:staying], ids[1], locations[staying + 1:], hashes[staying + 1:],
    orphans.to_relink, orphans.relinked_ids, NULL::text[], NULL::jsonb[],
    EXISTS (
        SELECT FROM {{schema}}.checkpoints
        WHERE ctid = ANY (locations[staying + 1:]) AND CASE WHEN jsonb_typeof(metadata) = 'object' THEN
            metadata - (SELECT {{langgraph_keys}} || ARRAY(
                SELECT jsonb_object_keys(jsonb_strip_nulls(metadata)) FROM {{schema}}.checkpoints
                WHERE ctid = locations[1] AND jsonb_typeof(metadata) = 'object'
            )) <> '{}'
        END
    )
FROM (
    SELECT array_agg(ctid) AS locations, array_agg(checkpoint_id) AS ids, array_agg(hashtext(checkpoint_id)) AS hashes,
        array_agg(parent_checkpoint_id) AS parent_ids,
        least(greatest(keep_last, count(*) FILTER (WHERE is_young)), count(*))::integer AS staying,
        every((checkpoint_ns = '' AND NOT metadata ?| {{delta_keys}} AND checkpoint @?
            'strict $ ? (@.v == 4 && @.channel_versions.type() == "object" && !exists(@.channel_values.* ? (@ == true)))'
        ) IS TRUE) IS NOT FALSE AND (
            max(checkpoint_id) FILTER (WHERE keep_for > '0' AND NOT is_young) > min(checkpoint_id) FILTER (WHERE is_young)
        ) IS NOT TRUE AS is_plain
    FROM (
        SELECT ctid, *, keep_for > '0' AND (SELECT young FROM {{is_young}}(checkpoint, keep_for) AS age) AS is_young
        FROM {{schema}}.checkpoints WHERE thread_id = thread ORDER BY checkpoint_ns DESC, checkpoint_id DESC OFFSET 0
    ) AS newest_first
) AS stored, LATERAL (
    SELECT array_agg(locations[at]) AS to_relink, array_agg(hashes[at]) AS relinked_ids FROM (
        SELECT generate_series(1, staying) AS at, unnest(parent_ids[:staying]) AS parent_id,
            (SELECT ids[staying]) AS first_id
    ) AS one
    WHERE parent_id < first_id OR pruning AND parent_id IS NOT NULL
) AS orphans
$$;
COMMENT ON FUNCTION {{plain_trim_plan}} IS
    'As trim_plan(), but quicker, and right only if the thread `is_plain`: it has no subgraph, no sign of a '
    'DeltaChannel and no other format, and its times rise with its ids. It then needs just its newest checkpoints.';
