CREATE OR REPLACE FUNCTION {{delete_threads}}(
    ids text[], interrupted_ids text[], checked boolean, OUT deleted text[], OUT ended text[]
) LANGUAGE plpgsql
-- A bitmap scan reads each page once, and ahead of need.
SET enable_bitmapscan = on SET enable_indexscan = off AS $$
DECLARE
    placeholders jsonb;
    kept_ids text[] := '{}';
    miscounted text[];
    has_newer boolean;
BEGIN
    IF interrupted_ids IS NOT NULL THEN
        placeholders := (SELECT jsonb_agg(p) FROM {{make_placeholders}}(interrupted_ids) AS p);
    END IF;
    -- A role with no right to insert turns the latest checkpoint into the placeholder.
    IF placeholders IS NOT NULL
        AND NOT has_table_privilege(format('%I.checkpoints', {{schema_name}}), 'INSERT') THEN
        UPDATE {{schema}}.checkpoints c
        SET (checkpoint_id, parent_checkpoint_id, checkpoint, metadata) = (p.id, NULL, p.checkpoint, p.metadata)
        FROM jsonb_to_recordset(placeholders)
            AS p (thread_id text, latest_id text, id text, checkpoint jsonb, metadata jsonb)
        WHERE c.thread_id = p.thread_id AND c.checkpoint_ns = '' AND c.checkpoint_id = p.latest_id;
        kept_ids := ARRAY(SELECT p ->> 'id' FROM jsonb_array_elements(placeholders) AS p);
        placeholders := NULL;
    END IF;

    -- The same three statements as LangGraph's delete_thread, in its order. The first leaves a tombstone.
    WITH checkpoints AS (
        DELETE FROM {{schema}}.checkpoints WHERE thread_id = ANY (ids) AND checkpoint_id <> ALL (kept_ids)
        RETURNING thread_id, checkpoint_ns, checkpoint_id AS id
    ), removed AS (
        SELECT thread_id, count(id), max(id) AS last_id,
            max(id) FILTER (WHERE checkpoint_ns = '' AND id NOT LIKE {{placeholder_ids}}) AS root_id,
            array_agg(hashtext(id) ORDER BY id COLLATE "C" DESC) FILTER (WHERE id IS NOT NULL) AS hashes,
            max(id) NOT LIKE {{placeholder_ids}}
                OR EXISTS (SELECT FROM {{schema}}.checkpoint_blobs b WHERE b.thread_id = r.thread_id OFFSET 0)
                OR EXISTS (SELECT FROM {{schema}}.checkpoint_writes w WHERE w.thread_id = r.thread_id OFFSET 0)
                AS had_rows
        FROM (TABLE checkpoints UNION ALL SELECT unnest(ids), NULL, NULL) AS r
        GROUP BY thread_id
    ), tombstones AS (
        UPDATE {{ledger}} l SET
            state = 'deleted',
            removed_at = CASE WHEN count > 0 OR had_rows THEN now() ELSE l.removed_at END,
            check_at = CASE WHEN count > 0 OR had_rows THEN now() + {{guard_period}} ELSE now() END,
            removed_ids = (hashes || l.removed_ids)[:100],
            removed_step = coalesce(substr(root_id, 20, 4), l.removed_step),
            unsaved_id = greatest(l.unsaved_id, CASE WHEN root_id IS NULL THEN (
                SELECT max(checkpoint_id) FROM {{schema}}.checkpoint_writes w
                WHERE w.thread_id = l.thread_id AND w.checkpoint_ns = ''
            ) END),
            first_ts = NULL, has_leftovers = false, override_set_at = NULL, override_ttl = NULL,
            remembered = NULL, first_rule = NULL, first_metadata = NULL, metadata = NULL,
            matched_serial = NULL, matched_checksum = NULL, trim_at = NULL, dated_by_id = false,
            may_be_interrupted = l.may_be_interrupted AND (NOT l.dated_by_id OR l.thread_id = ANY (interrupted_ids)) IS TRUE
        FROM removed r WHERE l.thread_id = r.thread_id
        RETURNING l.thread_id, had_rows, root_id, count <> l.checkpoint_count AS miscount,
            last_id > l.last_checkpoint_id AS newer
    )
    SELECT array_agg(thread_id) FILTER (WHERE had_rows), array_agg(thread_id) FILTER (WHERE miscount),
        bool_or(newer), array_agg(thread_id) FILTER (WHERE root_id IS NOT NULL)
    INTO deleted, miscounted, has_newer, ended FROM tombstones;

    -- The rows decide: what went must be what the ledger knew. The caller checks them and tries again.
    IF has_newer OR miscounted IS NOT NULL AND NOT checked THEN
        RAISE serialization_failure USING MESSAGE = 'a thread has checkpoints that no trigger saw';
    ELSIF miscounted IS NOT NULL THEN
        PERFORM FROM {{schema}}.checkpoints
        WHERE thread_id = ANY (miscounted) AND checkpoint_id <> ALL (kept_ids);
        IF FOUND THEN
            RAISE 'a trigger or rule on the table checkpoints keeps some of its rows from being deleted';
        END IF;
    END IF;
    DELETE FROM {{schema}}.checkpoint_blobs WHERE thread_id = ANY (ids);
    DELETE FROM {{schema}}.checkpoint_writes WHERE thread_id = ANY (ids);

    IF placeholders IS NOT NULL THEN
        INSERT INTO {{schema}}.checkpoints (thread_id, checkpoint_ns, checkpoint_id, checkpoint, metadata)
        SELECT thread_id, '', id, checkpoint, metadata
        FROM jsonb_to_recordset(placeholders) AS p (thread_id text, id text, checkpoint jsonb, metadata jsonb);
    END IF;
END
$$;
COMMENT ON FUNCTION {{delete_threads}} IS
    'Deletes the threads `ids`, whose ledger rows are locked. Returns those that had rows, '
    'and those that were more than leftovers or a placeholder.';
