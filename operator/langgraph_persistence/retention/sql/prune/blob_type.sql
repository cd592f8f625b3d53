-- The type of the blob that the checkpoint `c` names for the channel `name`; null if there is none.
(
    SELECT b.type FROM {{schema}}.checkpoint_blobs b
    WHERE b.thread_id = c.thread_id AND b.checkpoint_ns = c.checkpoint_ns AND b.channel = name
        AND b.version BETWEEN c.checkpoint -> 'channel_versions' ->> name
            AND c.checkpoint -> 'channel_versions' ->> name
    ORDER BY b.version LIMIT 1
)
