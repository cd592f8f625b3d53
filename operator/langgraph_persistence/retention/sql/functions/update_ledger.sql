CREATE OR REPLACE FUNCTION {{update_ledger}}(ids text[], OUT busy text[], OUT added integer)
LANGUAGE plpgsql AS $$
DECLARE
    p {{policy}} := (SELECT p FROM {{policy}} p WHERE only_row);
BEGIN
    WITH changes AS MATERIALIZED (
        SELECT (next).*, t.xmin AS version, max_written_at,
            least((next).check_at, d.due_at, d.cleanup_at) AS next_check_at
        FROM unnest(ids) AS id
        CROSS JOIN LATERAL (
            SELECT count(*), max(checkpoint_id) AS last_id
            FROM {{schema}}.checkpoints WHERE thread_id = id
        ) AS stored
        LEFT JOIN {{ledger}} t ON t.thread_id = id
        CROSS JOIN LATERAL (
            SELECT coalesce((SELECT c FROM {{corrected_row}}(t, p, id, stored.count, stored.last_id) c), t)
            OFFSET 0
        ) AS corrected (next)
        CROSS JOIN LATERAL {{deadline}}(next, p) AS d
        -- A write may stand further ahead than new settings allow. And keep_latest must see the next
        -- write to a thread that it does not cover yet.
        CROSS JOIN LATERAL (
            SELECT clock_timestamp() + CASE WHEN p.prunes AND t.ttl IS NULL THEN '0'
                ELSE {{write_lead}}(least(t.ttl, t.override_ttl, p.ttl))
            END
        ) AS lead (max_written_at)
        WHERE next IS DISTINCT FROM t OR t.check_at > least(d.due_at, d.cleanup_at)
            OR t.written_at > max_written_at
    ), inserted AS (
        INSERT INTO {{ledger}} (
            thread_id, state, check_at, written_at, started_at, first_ts,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted
        )
        SELECT thread_id, state, next_check_at, written_at, started_at, first_ts,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted
        FROM changes WHERE version IS NULL
        ON CONFLICT DO NOTHING RETURNING thread_id
    ), updated AS (
        UPDATE {{ledger}} l SET (
            state, check_at, written_at, started_at, first_ts, override_set_at,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted
        ) = (
            c.state, c.next_check_at, least(c.written_at, c.max_written_at), c.started_at, c.first_ts,
            c.override_set_at, c.ttl, c.from_last_write, c.prunes, c.last_checkpoint_id, c.checkpoint_count,
            c.may_be_interrupted
        )
        -- Only if no writer has the row, or has changed it since it was read.
        FROM changes c, LATERAL (
            SELECT FROM {{ledger}} WHERE thread_id = c.thread_id AND xmin = c.version
            FOR NO KEY UPDATE SKIP LOCKED
        ) AS locked
        WHERE l.thread_id = c.thread_id RETURNING l.thread_id
    )
    SELECT ARRAY(SELECT thread_id FROM changes EXCEPT TABLE inserted EXCEPT TABLE updated), count(*)
    INTO busy, added FROM inserted;
END
$$;
COMMENT ON FUNCTION {{update_ledger}} IS
    'Brings the ledger rows of the threads `ids` in line with their rows and with the policy.';
