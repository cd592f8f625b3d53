-- The latest checkpoint in each namespace of the threads `ids`.
SELECT
    c.ctid AS namespace, c.thread_id, c.checkpoint_ns, c.checkpoint_id,
    (c.checkpoint ->> 'v')::integer AS format,
    {{prune/resumed_from}} AS resumed_from,
    -- A subgraph call goes whole with the root checkpoint that it began from, once that is saved.
    strpos(c.checkpoint_ns, ':') > 0 AND coalesce((
        SELECT true FROM {{schema}}.checkpoints
        WHERE thread_id = id AND checkpoint_ns = '' AND checkpoint_id BETWEEN root AND root
        ORDER BY checkpoint_id LIMIT 1
    ) AND (
        SELECT root <> ALL ({{prune/resumed_from}}) FROM {{schema}}.checkpoints c
        WHERE c.thread_id = id AND c.checkpoint_ns = '' ORDER BY c.checkpoint_id DESC LIMIT 1
    ), false) AS finished
FROM unnest(ids) AS id, LATERAL (
    SELECT DISTINCT ON (checkpoint_ns)
        ctid, thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, checkpoint, metadata
    FROM {{schema}}.checkpoints WHERE thread_id = id
    ORDER BY checkpoint_ns DESC, checkpoint_id DESC
) AS c, LATERAL (SELECT c.metadata -> 'parents' ->> '' AS root) AS call
