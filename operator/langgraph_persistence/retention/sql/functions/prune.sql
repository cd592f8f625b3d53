-- keep_latest for the threads `ids`, whose ledger rows are locked; returns how many had a checkpoint.
-- It leaves the rows that LangGraph's prune leaves: only what a deleted checkpoint names goes, since
-- a blob or a write may be waiting for its checkpoint.
-- Sets of rows are matched by grouping, since the planner can make a join quadratic on a huge thread.
CREATE OR REPLACE FUNCTION {{prune}}(ids text[], OUT pruned integer)
{{functions/planned_once}}
{{functions/by_primary_key}} SET enable_bitmapscan = on AS $$
DECLARE
    newest_format integer;
BEGIN
    WITH RECURSIVE heads AS MATERIALIZED (
        {{prune/heads}}
    ), walk AS (
        {{prune/walk}}
    ), kept AS (
        SELECT *, lead(checkpoint_id) OVER (PARTITION BY head ORDER BY depth) AS next_kept
        FROM (SELECT DISTINCT ON (head, row) * FROM walk WHERE needed ORDER BY head, row, depth) AS once
    ), history AS (
        DELETE FROM {{schema}}.checkpoints
        WHERE thread_id = ANY (ids)
            AND ctid NOT IN (SELECT unnest(ARRAY(SELECT row FROM kept WHERE row IS NOT NULL)))
        RETURNING thread_id, checkpoint_ns, checkpoint_id, checkpoint -> 'channel_versions' AS versions
    ), blobs AS (
        DELETE FROM {{schema}}.checkpoint_blobs WHERE ctid = ANY (ARRAY(
            SELECT max(row) FROM (
                SELECT thread_id, checkpoint_ns, channel, version, ctid, NULL::boolean
                FROM {{schema}}.checkpoint_blobs WHERE thread_id = ANY (ids)
                UNION ALL
                SELECT thread_id, checkpoint_ns, key, value, NULL, true
                FROM history, jsonb_each_text(versions)
                UNION ALL
                SELECT thread_id, checkpoint_ns, key, value, NULL, false
                FROM kept, jsonb_each_text(versions)
            ) AS named (thread_id, checkpoint_ns, channel, version, row, freed)
            GROUP BY thread_id, checkpoint_ns, channel, version
            HAVING bool_and(freed) OR {{prune/in_finished_call}}
        ))
    ), writes AS (
        DELETE FROM {{schema}}.checkpoint_writes WHERE ctid = ANY (ARRAY(
            {{prune/writes_by_checkpoint}} HAVING bool_or(row IS NULL) OR {{prune/in_finished_call}}
        ))
    ), relinked AS (
        {{prune/relink}}
    ), marked AS (
        UPDATE {{ledger}}
        SET state = 'pruned', swept_at = now(), check_at = now() + {{parts/guard_period}}
        WHERE thread_id = ANY (ids)
    )
    SELECT count(DISTINCT thread_id), max(format) INTO pruned, newest_format FROM heads;
    IF newest_format > 4 THEN
        RAISE 'its checkpoints are in format %, and this release knows what format 4 and older need; '
            'upgrade lgpersist', newest_format;
    END IF;
END
$$;
REVOKE ALL ON FUNCTION {{prune}} FROM PUBLIC;
