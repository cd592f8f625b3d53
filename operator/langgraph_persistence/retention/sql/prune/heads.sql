-- The latest checkpoint in each namespace of the threads `ids`.
SELECT
    c.ctid AS row, c.thread_id, c.checkpoint_ns, c.checkpoint_id, c.parent_checkpoint_id AS parent,
    c.checkpoint -> 'channel_versions' AS versions,
    (c.checkpoint ->> 'v')::integer AS format,
    {{prune/sender}} AS sender,
    (({{prune/delta_channels}}) ->> (c.thread_id, c.checkpoint_ns)::text)::text[] AS channels,
    -- A subgraph call goes whole with the root checkpoint that it began from, once that is saved.
    strpos(c.checkpoint_ns, ':') > 0 AND {{prune/root_saved}} AND (
        SELECT root <> c.checkpoint_id AND root IS DISTINCT FROM {{prune/sender}}
        FROM {{schema}}.checkpoints c
        WHERE c.thread_id = id AND c.checkpoint_ns = '' ORDER BY c.checkpoint_id DESC LIMIT 1
    ) AS finished
FROM unnest(ids) AS id, LATERAL (
    SELECT DISTINCT ON (checkpoint_ns)
        ctid, thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, checkpoint, metadata
    FROM {{schema}}.checkpoints WHERE thread_id = id
    ORDER BY checkpoint_ns DESC, checkpoint_id DESC
) AS c, LATERAL (SELECT c.metadata -> 'parents' ->> '' AS root) AS call
