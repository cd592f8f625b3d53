-- The writes of the threads `ids`, grouped by checkpoint for a HAVING to choose from. A group has a
-- null `row` if its checkpoint is in `history`.
SELECT unnest(array_agg(row)) FROM (
    SELECT thread_id, checkpoint_ns, checkpoint_id, ctid
    FROM {{schema}}.checkpoint_writes WHERE thread_id = ANY (ids)
    UNION ALL
    SELECT thread_id, checkpoint_ns, checkpoint_id, NULL FROM history
) AS named (thread_id, checkpoint_ns, checkpoint_id, row)
GROUP BY thread_id, checkpoint_ns, checkpoint_id
