-- Whether the checkpoint `c` holds a value of the channel `name`. Where a checkpoint marks that
-- version as its own, only that one counts: some savers find a snapshot by nothing else.
(
    c.checkpoint -> 'channel_values' -> name <> 'null'
    OR {{prune/blob_type}} <> 'empty'
        AND (c.thread_id, c.checkpoint_ns, name, c.checkpoint -> 'channel_versions' ->> name)::text
        NOT IN (SELECT unnest(ARRAY(
            SELECT (thread_id, checkpoint_ns, key, checkpoint -> 'channel_versions' ->> key)::text
            FROM {{schema}}.checkpoints, jsonb_each(checkpoint -> 'channel_values') AS inline
            WHERE thread_id = ANY (ids) AND inline.value <> 'null'
        )))
) IS TRUE
