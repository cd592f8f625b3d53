CREATE OR REPLACE FUNCTION {{make_placeholders}}(ids text[])
RETURNS TABLE (thread_id text, latest_id text, id text, checkpoint jsonb, metadata jsonb)
LANGUAGE sql STABLE SET enable_indexscan = on SET enable_bitmapscan = off {{by_primary_key}} AS $$
-- LangGraph would run a late Command(resume=...) from the start, on empty state. On a finished
-- checkpoint it runs nothing. The id sorts before all others, so that any real checkpoint is later.
SELECT
    waiting.thread_id, latest.checkpoint_id, new.id,
    jsonb_build_object(
        'v', latest.checkpoint -> 'v', 'id', new.id, 'ts', now(), 'channel_values', '{}'::jsonb,
        'channel_versions', new.versions, 'versions_seen', jsonb_build_object('__start__', new.versions)
    ),
    jsonb_strip_nulls(jsonb_build_object(
        'source', 'loop', 'step', -2, 'parents', '{}'::jsonb,
        'delta_writes_versioned', latest.metadata -> 'delta_writes_versioned'
    ))
FROM unnest(ids) AS waiting (thread_id)
CROSS JOIN LATERAL (
    SELECT * FROM {{schema}}.checkpoints c WHERE c.thread_id = waiting.thread_id AND c.checkpoint_ns = ''
    ORDER BY c.checkpoint_id DESC LIMIT 1
) AS latest
CROSS JOIN LATERAL (
    SELECT
        rtrim({{placeholder_ids}}, '%') || right(gen_random_uuid()::text, 12) AS id,
        -- Python's versions are text, and those of LangGraph.js are numbers.
        jsonb_build_object('__start__', coalesce(latest.checkpoint -> 'channel_versions' -> '__start__',
            jsonb_path_query_first(latest.checkpoint, '$.channel_versions.*'))) AS versions
    OFFSET 0
) AS new
-- A placeholder outlasts what a late run has left beside it.
WHERE latest.checkpoint_id LIKE {{placeholder_ids}} OR (SELECT waits FROM {{waits_at_interrupt}}(waiting.thread_id))
$$;
COMMENT ON FUNCTION {{make_placeholders}} IS
    'For each of the threads `ids` that waits at an interrupt, an empty checkpoint to leave in its place.';
