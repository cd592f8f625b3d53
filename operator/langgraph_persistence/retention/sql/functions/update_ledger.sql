CREATE OR REPLACE FUNCTION {{update_ledger}}(
    ids text[], by_id boolean DEFAULT false, OUT busy text[], OUT added integer
) LANGUAGE plpgsql AS $$
DECLARE
    p {{policy}} := (SELECT p FROM {{policy}} p WHERE only_row);
BEGIN
    IF by_id THEN
        ids := {{adopt_threads}}(ids);
    END IF;
    WITH changes AS MATERIALIZED (
        SELECT next.*, t.xmin AS version, history.*,
            least(next.check_at, d.due_at, d.cleanup_at, d.trim_at, history.next_trim_at) AS next_check_at
        FROM unnest(ids) AS id
        CROSS JOIN LATERAL (
            SELECT count(*), max(checkpoint_id) AS last_id
            FROM {{schema}}.checkpoints WHERE thread_id = id
        ) AS stored
        LEFT JOIN {{ledger}} t ON t.thread_id = id
        -- With ROW(), the planner passes each column as it is, and builds no row to take apart again.
        CROSS JOIN LATERAL (
            SELECT * FROM {{corrected_row}}(ROW(t.*), p, id, stored.count, stored.last_id)
            UNION ALL SELECT t.*
            LIMIT 1
        ) AS next
        CROSS JOIN LATERAL {{deadline}}(ROW(next.*), p) AS d
        -- The history settings reach a thread through a write that no trigger saw, or includeExisting.
        LEFT JOIN LATERAL (
            SELECT p.keep_last AS next_keep_last, p.keep_for AS next_keep_for,
                CASE WHEN stored.count > p.keep_last THEN least(next.started_at, p.trims_since) END AS next_trim_at
            WHERE p.keep_last IS NOT NULL AND (next.written_at > greatest(t.written_at, p.trims_since)
                OR p.threads_included_since IS NOT NULL
                    AND (t.keep_last, t.keep_for) IS DISTINCT FROM (p.keep_last, p.keep_for))
        ) AS history ON true
        WHERE ROW(next.*) IS DISTINCT FROM ROW(t.*) OR t.check_at > least(d.due_at, d.cleanup_at, d.trim_at)
            OR t.written_at > clock_timestamp() OR next_keep_last IS NOT NULL
    ), inserted AS (
        INSERT INTO {{ledger}} (
            thread_id, state, check_at, written_at, started_at, first_ts,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted,
            first_rule, first_metadata, metadata, matched_ttl, matched_serial, matched_checksum,
            keep_last, keep_for, trim_at
        )
        SELECT thread_id, state, next_check_at, written_at, started_at, first_ts,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted,
            first_rule, first_metadata, metadata, matched_ttl, matched_serial, matched_checksum,
            next_keep_last, next_keep_for, next_trim_at
        FROM changes WHERE version IS NULL
        ON CONFLICT DO NOTHING RETURNING thread_id
    ), updated AS (
        UPDATE {{ledger}} l SET (
            state, check_at, started_at, first_ts, override_set_at,
            ttl, from_last_write, prunes, last_checkpoint_id, checkpoint_count, may_be_interrupted,
            remembered, first_rule, first_metadata, metadata, matched_ttl, matched_serial, matched_checksum
        ) = (
            c.state, c.next_check_at, c.started_at, c.first_ts, c.override_set_at,
            c.ttl, c.from_last_write, c.prunes, c.last_checkpoint_id, c.checkpoint_count, c.may_be_interrupted,
            c.remembered, c.first_rule, c.first_metadata, c.metadata, c.matched_ttl, c.matched_serial, c.matched_checksum
        ),
            -- With no lead, the next write is recorded, and so undoes this check.
            written_at = least(c.written_at, clock_timestamp()),
            keep_last = coalesce(c.next_keep_last, c.keep_last), keep_for = coalesce(c.next_keep_for, c.keep_for),
            trim_at = least(c.next_trim_at, c.trim_at)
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
    'Brings the ledger rows of the threads `ids` in line with their rows and with the policy. '
    'With `by_id`, adopt_threads() comes first.';
