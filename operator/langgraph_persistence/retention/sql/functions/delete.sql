-- Deletes the threads `ids`, whose ledger rows are locked, and returns those that had no rows.
CREATE OR REPLACE FUNCTION {{delete}}(ids text[], OUT empty text[])
{{functions/planned_once}}
-- A bitmap scan reads each page once, and ahead of need.
SET enable_bitmapscan = on SET enable_indexscan = off AS $$
BEGIN
    WITH checkpoints AS (
        DELETE FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids) RETURNING thread_id
    ), absent AS (
        SELECT ARRAY(
            SELECT thread_id FROM (SELECT unnest(ids) EXCEPT TABLE checkpoints) AS t (thread_id)
            WHERE NOT {{parts/has_rows}}
        ) AS thread_ids
    ), blobs AS (
        DELETE FROM {{schema}}.checkpoint_blobs WHERE thread_id = ANY (ids)
    ), writes AS (
        DELETE FROM {{schema}}.checkpoint_writes WHERE thread_id = ANY (ids)
    ), buried AS (
        UPDATE {{ledger}} l SET
            state = 'deleted',
            own_since = NULL,
            unsaved_id = CASE WHEN l.state IN ('forming', 'stray') THEN greatest(l.unsaved_id, (
                SELECT max(checkpoint_id) FROM {{schema}}.checkpoint_writes w
                WHERE w.thread_id = l.thread_id AND w.checkpoint_ns = ''
            )) ELSE l.unsaved_id END,
            swept_at = CASE WHEN l.thread_id = ANY (absent.thread_ids) THEN l.swept_at ELSE now() END,
            check_at = now() + {{parts/guard_period}}
        FROM absent WHERE l.thread_id = ANY (ids)
    )
    SELECT thread_ids INTO empty FROM absent;
END
$$;
REVOKE ALL ON FUNCTION {{delete}} FROM PUBLIC;
