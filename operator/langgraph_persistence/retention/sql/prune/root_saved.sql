-- Whether the thread `id` has the checkpoint `root` of its own graph.
((
    SELECT true FROM {{schema}}.checkpoints
    WHERE thread_id = id AND checkpoint_ns = '' AND checkpoint_id BETWEEN root AND root
    ORDER BY checkpoint_id LIMIT 1
) IS TRUE)
