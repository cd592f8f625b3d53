CREATE OR REPLACE FUNCTION {{record_write}}(new record, in_schema name, is_checkpoint boolean)
RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET row_security = off SET lock_timeout = 0 {{by_primary_key}} AS $$
DECLARE
    t {{ledger}};
    -- A change to the row can wait for another writer, so it gives up long before a deadlock would be
    -- found, and at once in an import. A sweep sees from the rows what went unrecorded.
    max_wait text := CASE WHEN clock_timestamp() < now() + interval '1 second' THEN '200ms' ELSE '1ms' END;
BEGIN
    IF in_schema <> {{schema_name}} THEN
        RETURN;
    ELSIF new.checkpoint_id LIKE {{placeholder_ids}} THEN
        IF is_checkpoint THEN
            RETURN;
        ELSIF new.channel = '__resume__' THEN
            -- A late approval. Left there, it would answer the next run's first interrupt.
            PERFORM {{refuse_late_write}}(new.thread_id);
        END IF;
    END IF;

    -- This waits for a sweep that is deleting the thread, and never for another writer.
    SELECT * INTO t FROM {{ledger}} WHERE thread_id = new.thread_id FOR KEY SHARE;
    IF NOT FOUND THEN
        IF NOT is_checkpoint OR {{add_thread}}(new, max_wait) THEN
            RETURN;
        END IF;
        SELECT * INTO t FROM {{ledger}} WHERE thread_id = new.thread_id FOR KEY SHARE;
        IF NOT FOUND THEN
            RETURN;
        END IF;
    END IF;

    PERFORM set_config('lock_timeout', max_wait, true);
    BEGIN
        IF is_checkpoint THEN
            IF {{record_checkpoint}}(new, t) THEN
                -- A thread has begun, and its row is complete.
                RETURN;
            END IF;
        ELSIF hashtext(new.checkpoint_id) = ANY (t.removed_ids) AND t.started_at > t.removed_at THEN
            -- A late run of the deleted thread writes into the one that took its id.
            UPDATE {{ledger}} SET has_leftovers = true, check_at = now()
            WHERE thread_id = t.thread_id AND NOT has_leftovers AND NOT EXISTS (
                SELECT FROM {{find_checkpoint}}(t.thread_id, new.checkpoint_ns, new.checkpoint_id)
            );
        END IF;
    EXCEPTION
        WHEN foreign_key_violation THEN RAISE;
        -- We can't see the tables (row security, a revoked right), so we conclude nothing from them.
        WHEN OTHERS THEN NULL;
    END;

    IF t.written_at > clock_timestamp() AND t.state NOT IN ('pruned', 'deleted', 'missing') THEN
        RETURN;
    END IF;
    BEGIN
        UPDATE {{ledger}} l SET
            written_at = clock_timestamp() + {{write_lead}}(least(l.ttl, l.override_ttl, p.shortest_ttl)),
            state = CASE l.state
                WHEN 'pruned' THEN 'live'
                WHEN 'deleted' THEN 'orphan_rows'
                WHEN 'missing' THEN 'awaiting_checkpoint'
                ELSE l.state
            END,
            started_at = CASE WHEN l.state <> 'deleted' THEN l.started_at END,
            checkpoint_count = NULL,
            -- keep_latest and history cover a thread from before the policy from its next write.
            ttl = coalesce(l.ttl, p.pruning_ttl),
            from_last_write = l.from_last_write OR l.ttl IS NULL AND p.pruning_ttl IS NOT NULL,
            prunes = l.prunes OR l.ttl IS NULL AND p.pruning_ttl IS NOT NULL,
            keep_last = p.keep_last, keep_for = p.keep_for,
            trim_at = CASE WHEN p.keep_last IS NOT NULL THEN least(l.trim_at, now()) END,
            check_at = least(l.check_at, CASE
                -- Under rules, a write can bring the deadline forward.
                WHEN l.state IN ('pruned', 'deleted', 'missing') OR p.keep_last IS NOT NULL OR p.reads_metadata
                    THEN now()
                WHEN l.ttl IS NULL THEN now() + p.pruning_ttl
            END)
        FROM (
            -- Read again, since another writer may have begun a new thread.
            SELECT *, CASE WHEN prunes AND (SELECT first_rule FROM {{ledger}} WHERE thread_id = t.thread_id) IS NULL
                THEN shortest_ttl END AS pruning_ttl
            FROM {{policy}} WHERE only_row
        ) AS p
        WHERE l.thread_id = t.thread_id;
    EXCEPTION WHEN OTHERS THEN
        -- As a rule another writer has the row, and records the same time. Our lock on it stays.
    END;
END
$$;
COMMENT ON FUNCTION {{record_write}} IS 'Records the row `new` as a write to its thread, or refuses it as late.';
