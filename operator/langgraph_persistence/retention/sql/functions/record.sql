-- Records a write that does more than move the thread's last-write time. `kind` is 'part' for a
-- blob or a pending write, 'subgraph' for a subgraph's checkpoint and 'root' for any other.
CREATE OR REPLACE FUNCTION {{record}}(thread text, kind text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    t {{ledger}} := {{enter}}(thread, kind <> 'part');
BEGIN
    t.state := CASE
        WHEN t.state = 'pruned' OR kind = 'root' THEN 'live'
        WHEN t.state = 'deleted' AND t.swept_at IS NOT NULL THEN 'stray'
        WHEN t.state = 'deleted' THEN 'forming'
        ELSE t.state
    END;
    UPDATE {{ledger}} l SET
        state = t.state,
        written_at = {{parts/written_now}},
        started_at = t.started_at,
        first_ts = t.first_ts,
        own_since = t.own_since,
        -- keep_latest covers a thread from before the policy from its next write.
        ttl = CASE WHEN covers THEN p.ttl ELSE t.ttl END,
        from_last_write = covers OR t.from_last_write,
        prunes = covers OR t.prunes,
        check_at = least(l.check_at, clock_timestamp() + CASE
            WHEN t.state = 'stray' THEN interval '0'
            WHEN covers OR t.ttl IS NOT NULL OR p.include_existing THEN least(t.ttl, p.ttl)
        END)
    FROM {{policy}} p, LATERAL (
        SELECT t.ttl IS NULL AND t.own_since IS NULL AND p.prunes AND p.ttl IS NOT NULL AS covers
    ) AS keep_latest
    WHERE l.thread_id = thread
        -- `touch` has seen to a checkpoint's time, and an import must not update one row over and over.
        AND (kind = 'part' OR (l.state, l.started_at) IS DISTINCT FROM (t.state, t.started_at));
END
$$;
REVOKE ALL ON FUNCTION {{record}} FROM PUBLIC;
