-- The ids that a run reads to go on from the checkpoint `c`. Before format 4, its pending sends are
-- among its parent's writes.
CASE WHEN (c.checkpoint ->> 'v')::integer < 4 AND (
    SELECT true FROM {{schema}}.checkpoint_writes w
    WHERE w.thread_id = c.thread_id AND w.checkpoint_ns = c.checkpoint_ns
        AND w.checkpoint_id = c.parent_checkpoint_id AND w.channel = '__pregel_tasks'
    ORDER BY w.task_id LIMIT 1
) THEN ARRAY[c.checkpoint_id, c.parent_checkpoint_id] ELSE ARRAY[c.checkpoint_id] END
