CREATE OR REPLACE FUNCTION {{needed_checkpoints}}(
    ids text[], keep_lasts integer[], keep_fors interval[], pruning boolean
) RETURNS TABLE (
    location tid, thread_id text, checkpoint_ns text, checkpoint_id text,
    kept_parent_id text, delta_channels text[]
) LANGUAGE sql STABLE AS $$
-- Sets are matched through unnest, whose few estimated rows make it a hash lookup however many there are.
WITH newest AS MATERIALIZED (
    -- In each namespace, the last keep_last checkpoints and those younger than keep_for.
    SELECT c.* FROM unnest(ids, keep_lasts, keep_fors) AS thread (id, keep_last, keep_for), LATERAL (
        SELECT *, max(checkpoint_id) FILTER (WHERE checkpoint_ns = '' AND NOT stays) OVER () AS last_old_root
        FROM (
            SELECT location, thread_id, checkpoint_ns, checkpoint_id, caller_id,
                lead(true, keep_last) OVER namespace IS NULL OR keep_for > '0' AND (
                    SELECT young FROM {{schema}}.checkpoints c, LATERAL {{is_young}}(c.checkpoint, keep_for) AS one
                    WHERE c.ctid = stored.location
                ) AS stays,
                lead(true) OVER namespace IS NULL AS is_latest
            FROM (
                SELECT c.ctid AS location, c.thread_id, c.checkpoint_ns, c.checkpoint_id,
                    CASE WHEN strpos(c.checkpoint_ns, ':') > 0 THEN c.metadata -> 'parents' ->> '' END AS caller_id
                FROM {{schema}}.checkpoints c WHERE c.thread_id = thread.id
                ORDER BY c.checkpoint_ns, c.checkpoint_id OFFSET 0
            ) AS stored
            WINDOW namespace AS (PARTITION BY checkpoint_ns ORDER BY checkpoint_id) OFFSET 0
        ) AS judged
    ) AS c
    WHERE c.stays
), roots AS MATERIALIZED (
    SELECT kept.* FROM (
        SELECT ARRAY(SELECT location FROM newest WHERE checkpoint_ns = '') OFFSET 0
    ) AS chosen (locations), LATERAL {{with_ancestors}}(ids, chosen.locations, pruning) AS kept
), subgraphs AS (
    -- A subgraph call goes whole with the root checkpoint that it began from. With durability="exit"
    -- that one is never saved: the call then goes with the next, and LangGraph's prune leaves it.
    SELECT location FROM newest s WHERE checkpoint_ns <> '' AND (
        caller_id <= last_old_root
        AND (thread_id, caller_id)::text NOT IN (
            SELECT unnest(ARRAY(SELECT (thread_id, checkpoint_id)::text FROM roots WHERE readable))
        )
        AND (NOT pruning OR EXISTS (SELECT FROM {{find_checkpoint}}(s.thread_id, '', s.caller_id) AS one))
    ) IS NOT TRUE
    UNION
    -- A fork from a root checkpoint reads the memory that a subgraph had at that time.
    SELECT memory.location FROM newest s, jsonb_array_elements_text((
        SELECT jsonb_object_agg(thread_id, root_ids)
        FROM (SELECT thread_id, jsonb_agg(checkpoint_id) AS root_ids FROM roots GROUP BY 1) AS by_thread
    ) -> s.thread_id) AS root (id), LATERAL (
        SELECT c.ctid AS location FROM {{schema}}.checkpoints c
        WHERE c.thread_id = s.thread_id AND c.checkpoint_ns = s.checkpoint_ns AND c.checkpoint_id < root.id
        ORDER BY c.checkpoint_id DESC LIMIT 1
    ) AS memory
    WHERE NOT pruning AND s.is_latest AND s.checkpoint_ns <> '' AND strpos(s.checkpoint_ns, ':') = 0
)
SELECT location, thread_id, checkpoint_ns, checkpoint_id, kept_parent_id, delta_channels FROM (
    TABLE roots
    UNION ALL
    SELECT kept.* FROM (SELECT ARRAY(TABLE subgraphs) OFFSET 0) AS chosen (locations),
        LATERAL {{with_ancestors}}(ids, chosen.locations, pruning) AS kept
) AS needed
$$;
COMMENT ON FUNCTION {{needed_checkpoints}} IS
    'The checkpoints that stay when the threads `ids` are trimmed, each to its own count and age.';
