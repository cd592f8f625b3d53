CREATE OR REPLACE FUNCTION {{adopt_threads}}(ids text[], OUT remaining text[]) LANGUAGE plpgsql AS $$
DECLARE
    p {{policy}} := (SELECT p FROM {{policy}} p WHERE only_row);
    low text := ids[1];
    high text := ids[cardinality(ids)];
BEGIN
    remaining := ids;
    -- Rules and history need more than the primary key tells.
    IF NOT p.preexisting OR p.reads_metadata OR p.keep_last IS NOT NULL THEN
        RETURN;
    END IF;
    WITH adopted AS (
        INSERT INTO {{ledger}} (
            thread_id, state, check_at, written_at, started_at, first_ts,
            last_checkpoint_id, checkpoint_count, dated_by_id
        )
        SELECT t.thread_id, t.state, least(t.check_at, d.due_at), t.written_at, t.started_at, t.first_ts,
            t.last_checkpoint_id, t.checkpoint_count, t.dated_by_id
        FROM (
            SELECT thread_id AS id, count(*), max(checkpoint_id) AS last_id,
                min(checkpoint_id) FILTER (WHERE checkpoint_ns = '') AS first_id
            FROM {{schema}}.checkpoints WHERE thread_id BETWEEN low AND high GROUP BY 1 OFFSET 0
        ) AS stored,
            LATERAL {{adopted_row}}(stored.id, stored.count, stored.first_id, stored.last_id) AS t,
            LATERAL {{deadline}}(ROW(t.*), p) AS d
        WHERE stored.id NOT IN (SELECT unnest(ARRAY(SELECT thread_id FROM {{ledger}} WHERE thread_id BETWEEN low AND high)))
        -- Rows that are claimed together then share a page.
        ORDER BY 3
        RETURNING thread_id
    )
    SELECT ARRAY(SELECT unnest(ids) EXCEPT TABLE adopted) INTO remaining;
EXCEPTION WHEN unique_violation THEN
    -- A trigger has just added one of them.
END
$$;
COMMENT ON FUNCTION {{adopt_threads}} IS
    'In the first scan, adds those of the sorted `ids` that adopted_row() can date, and returns the others.';
