CREATE OR REPLACE FUNCTION {{expires_at}}(thread text) RETURNS timestamptz
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp {{by_primary_key}} AS $$
DECLARE
    t {{ledger}};
    p {{policy}};
    stored record;
BEGIN
    -- All with the caller's rights, so it learns only of threads that it may read.
    SELECT count(*), max(checkpoint_id) AS last_id INTO stored
    FROM {{schema}}.checkpoints WHERE thread_id = thread AND checkpoint_id NOT LIKE {{placeholder_ids}};
    SELECT ttl, from_last_write, prunes, rule_set, shortest_ttl, reads_metadata,
        threads_included_since, edited_at, preexisting
    INTO p.ttl, p.from_last_write, p.prunes, p.rule_set, p.shortest_ttl, p.reads_metadata,
        p.threads_included_since, p.edited_at, p.preexisting
    FROM {{policy}} WHERE sweeps_threads AND stored.count > 0;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    p.serial := -1; -- No row has this, so the rules are matched again.
    SELECT * INTO t FROM {{ledger_view}} WHERE thread_id = thread;
    t := coalesce((SELECT c FROM {{corrected_row}}(t, p, thread, stored.count, stored.last_id) c), t);
    RETURN (SELECT due_at FROM {{deadline}}(t, p));
END
$$;
GRANT EXECUTE ON FUNCTION {{expires_at}} TO PUBLIC;
COMMENT ON FUNCTION {{expires_at}} IS 'What thread_expires_at() calls for this schema.';
