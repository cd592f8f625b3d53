-- Locks up to `most` ledger rows that may be due by `cutoff`, from `start` on, and sorts them by what
-- to do. `size` is null if the policy is no longer `policy_serial`, or the ledger has missed writes.
CREATE OR REPLACE FUNCTION {{claim}}(
    policy_serial bigint, start timestamptz, cutoff timestamptz, most integer,
    OUT size integer, OUT reached timestamptz, OUT "delete" text[], OUT prune text[], OUT tidy text[]
) {{functions/planned_once}} AS $$
BEGIN
    PERFORM FROM {{policy}}
    WHERE serial = policy_serial AND date_from IS NULL AND {{parts/threads_watched}};
    IF NOT FOUND THEN
        RETURN;
    END IF;

    WITH claimed AS MATERIALIZED (
        SELECT t.ctid AS row, t.thread_id, t.check_at, least(v.due_at, tidy_at) AS due_at, CASE
            WHEN v.due_at <= cutoff THEN v.action
            WHEN tidy_at <= cutoff THEN 'tidy'
            WHEN v.due_at IS NOT NULL OR t.own_since IS NOT NULL AND t.state = 'forming'
                OR t.swept_at > now() - {{parts/guard_period}} OR {{parts/has_rows}} THEN 'wait'
            ELSE 'forget'
        END AS action
        FROM (
            SELECT ctid, * FROM {{ledger}}
            WHERE check_at BETWEEN start AND cutoff AND NOT {{parts/being_written}}
            -- A locked row is a thread being written, or one that our other connection has.
            ORDER BY check_at LIMIT most FOR UPDATE SKIP LOCKED
        ) AS t
        CROSS JOIN ({{parts/current_policy}}) AS p
        CROSS JOIN LATERAL ({{parts/verdict}} OFFSET 0) AS v
        -- A thread that took a deleted one's id may hold what a refused run left.
        CROSS JOIN LATERAL (
            SELECT CASE WHEN t.state = 'live' AND t.started_at > t.swept_at
                THEN t.written_at + {{parts/guard_period}}
            END AS tidy_at
        ) AS reused
    ), postponed AS (
        UPDATE {{ledger}} l SET check_at = coalesce(c.due_at, now() + {{parts/review_period}})
        FROM claimed c WHERE l.thread_id = c.thread_id AND c.action = 'wait'
    ), forgotten AS (
        DELETE FROM {{ledger}} WHERE ctid = ANY (ARRAY(SELECT row FROM claimed WHERE action = 'forget'))
    )
    SELECT
        count(*),
        max(check_at),
        array_agg(thread_id) FILTER (WHERE action = 'delete'),
        array_agg(thread_id) FILTER (WHERE action = 'prune'),
        array_agg(thread_id) FILTER (WHERE action = 'tidy')
    INTO size, reached, "delete", prune, tidy
    FROM claimed;
END
$$;
REVOKE ALL ON FUNCTION {{claim}} FROM PUBLIC;
