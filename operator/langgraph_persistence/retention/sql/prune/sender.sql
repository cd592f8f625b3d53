-- The parent of the checkpoint `c`, if that holds its pending sends, as before format 4.
CASE WHEN (c.checkpoint ->> 'v')::integer < 4 THEN (
    SELECT w.checkpoint_id FROM {{schema}}.checkpoint_writes w
    WHERE w.thread_id = c.thread_id AND w.checkpoint_ns = c.checkpoint_ns
        AND w.checkpoint_id = c.parent_checkpoint_id AND w.channel = '__pregel_tasks'
    ORDER BY w.task_id LIMIT 1
) END
