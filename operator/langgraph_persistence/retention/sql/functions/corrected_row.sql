CREATE OR REPLACE FUNCTION {{corrected_row}}(
    t {{ledger}}, p {{policy}}, stored_id text, stored_count bigint, stored_last_id text
) RETURNS SETOF {{ledger}} LANGUAGE sql STABLE AS $$
SELECT
    coalesce(t.check_at, 'infinity') AS check_at,
    greatest(t.written_at, CASE
        WHEN finding = 'new' THEN coalesce(last.ts, now())
        -- Rows have come or gone, and we can't tell when.
        WHEN next.state IS DISTINCT FROM t.state
            AND (finding, t.state) IS DISTINCT FROM ('no root', 'orphan_rows')
            THEN now()
        WHEN stored_last_id IS NULL OR stored_last_id <= t.last_checkpoint_id THEN NULL
        -- The last few ids are never in the ledger, and the application's clock may be a little fast.
        WHEN last.ts <= t.written_at
            + least(interval '1 minute', least(t.ttl, t.override_ttl, p.shortest_ttl) / 10)
            THEN last.ts
        ELSE now()
    END) AS written_at,
    CASE
        WHEN finding = 'restored' THEN now()
        WHEN finding IN ('new', 'maybe new') OR t.started_at = 'infinity' AND finding = 'same'
            THEN CASE WHEN first_time.ts IS NULL OR last.ts IS NULL THEN 'infinity' ELSE first_time.ts END
        WHEN has_begun THEN t.started_at
    END AS started_at,
    CASE WHEN finding IN ('same', 'no root', 'no rows') THEN coalesce(t.first_ts, first_time.ts)
        ELSE first_time.ts
    END AS first_ts,
    t.removed_at,
    CASE
        WHEN finding = 'new' AND has_begun AND t.override_set_at < first_time.ts THEN NULL
        WHEN finding = 'maybe new' AND t.override_set_at < first_time.ts THEN first_time.ts
        ELSE t.override_set_at
    END AS override_set_at,
    -- A thread that may be new gets the gentler of the settings that it had and those of its time.
    CASE
        WHEN next.began_at IS NOT NULL THEN began.ttl
        WHEN finding <> 'maybe new' THEN t.ttl
        WHEN (t.ttl, began.ttl) IS NOT NULL THEN greatest(t.ttl, began.ttl)
    END AS ttl,
    (next.began_at IS NULL AND t.from_last_write OR began.from_last_write) IS TRUE AS from_last_write,
    (next.began_at IS NULL AND t.prunes OR began.prunes) IS TRUE AS prunes,
    next.state,
    stored_id AS thread_id,
    t.unsaved_id, t.override_ttl, t.override_prunes,
    greatest(stored_last_id, CASE WHEN first.checkpoint_id IS NULL THEN t.last_checkpoint_id END)
        AS last_checkpoint_id,
    stored_count::integer AS checkpoint_count,
    (first.checkpoint_id IS NULL AND stored_count > 0 OR t.written_at > now()) IS TRUE OR EXISTS (
        SELECT FROM {{schema}}.checkpoint_writes
        WHERE thread_id = stored_id AND checkpoint_ns = '' AND idx = {{interrupt_idx}} OFFSET 0
    ) AS may_be_interrupted,
    t.removed_ids, t.kept_ids, t.removed_step, t.has_leftovers IS TRUE AS has_leftovers,
    next.remembered,
    CASE WHEN next.began_at IS NULL THEN t.first_rule ELSE began.rule END AS first_rule,
    hashes.first_metadata, hashes.metadata,
    CASE WHEN p.rule_set IS NOT NULL THEN (
        SELECT ttl FROM {{ttl_by_rules}}(stored_id, hashes.first_metadata, hashes.metadata, p.rule_set, p.ttl, included)
            AS matched
    ) END AS matched_ttl,
    CASE WHEN p.reads_metadata THEN p.serial END AS matched_serial, checksum AS matched_checksum,
    t.keep_last, t.keep_for, t.trim_at, t.dated_by_id IS TRUE AS dated_by_id
FROM (
    -- Nothing more is read for a thread that is as the ledger knows it.
    SELECT (t.started_at IS NOT NULL AND t.state <> 'deleted') IS TRUE AS has_begun, checksum
    FROM (
        SELECT CASE WHEN p.reads_metadata THEN (SELECT checksum FROM {{rule_checksum}}(stored_id) AS one) END OFFSET 0
    ) AS rows_now (checksum)
    WHERE (t.state IN ('live', 'pruned') AND t.checkpoint_count = stored_count
        AND t.last_checkpoint_id = stored_last_id AND (NOT p.reads_metadata
            OR (t.matched_serial, t.matched_checksum) = (p.serial, checksum))) IS NOT TRUE
    OFFSET 0
) AS differs
LEFT JOIN LATERAL {{first_checkpoint}}(stored_id) AS first ON true
LEFT JOIN LATERAL {{checkpoint_time}}(first.checkpoint) AS first_time ON true
LEFT JOIN LATERAL (
    SELECT own.ts FROM {{schema}}.checkpoints c, LATERAL {{checkpoint_time}}(c.checkpoint) AS own
    WHERE c.thread_id = stored_id AND c.checkpoint_id = stored_last_id LIMIT 1
) AS last ON true
CROSS JOIN LATERAL (
    SELECT CASE
        WHEN first.checkpoint_id IS NULL THEN CASE
            WHEN stored_last_id NOT LIKE {{placeholder_ids}}
                OR EXISTS (SELECT FROM {{schema}}.checkpoint_blobs WHERE thread_id = stored_id OFFSET 0)
                THEN 'no root'
            WHEN NOT EXISTS (SELECT FROM {{schema}}.checkpoint_writes WHERE thread_id = stored_id OFFSET 0)
                THEN 'no rows'
            -- A refused run leaves no blob without its checkpoint. A restore that is under way does.
            WHEN t.state IN ('deleted', 'orphan_rows') AND t.removed_at IS NOT NULL THEN 'late writes'
            ELSE 'no root'
        END
        WHEN NOT has_begun THEN CASE
            WHEN t.removed_at IS NULL THEN 'new'
            WHEN coalesce(first.checkpoint_id > t.last_checkpoint_id, first_time.ts > t.removed_at) THEN 'new'
            ELSE 'restored'
        END
        WHEN first.checkpoint_id <= t.last_checkpoint_id THEN 'same'
        -- Every checkpoint is newer than those that we knew. Either the id is in use again, or the
        -- application has pruned the thread. Only an input checkpoint proves the first.
        WHEN first.metadata -> 'step' IN ('-1', '-2')
            AND (t.last_checkpoint_id IS NOT NULL OR first_time.ts > t.written_at + interval '1 minute')
            THEN 'new'
        WHEN first_time.ts > t.written_at THEN 'maybe new'
        ELSE 'same'
    END AS finding
    OFFSET 0
) AS found
CROSS JOIN LATERAL (
    SELECT
        CASE
            WHEN finding = 'no root' THEN 'awaiting_checkpoint'
            WHEN finding = 'late writes' THEN 'orphan_rows'
            WHEN finding = 'no rows' THEN CASE
                WHEN has_begun THEN 'missing'
                WHEN t.override_set_at IS NOT NULL THEN 'awaiting_checkpoint'
                ELSE 'deleted'
            END
            WHEN finding = 'same' AND t.state = 'pruned' AND (stored_count <> t.checkpoint_count
                OR coalesce(stored_last_id <> t.last_checkpoint_id, last.ts > t.removed_at)) IS NOT TRUE
                THEN 'pruned'
            ELSE 'live'
        END AS state,
        -- Unless this is null, it gets the settings of that time.
        CASE
            WHEN finding = 'new' THEN coalesce(first_time.ts, '-infinity')
            WHEN finding = 'restored' THEN now()
            WHEN finding = 'no root' AND NOT has_begun AND t.state IS DISTINCT FROM 'awaiting_checkpoint'
                THEN now()
        END AS began_at,
        CASE WHEN finding <> 'new' THEN t.remembered END AS remembered
    OFFSET 0
) AS next
CROSS JOIN LATERAL (
    SELECT
        coalesce(CASE WHEN next.began_at IS NULL THEN t.first_metadata END, CASE
            WHEN p.reads_metadata AND first.checkpoint_id IS NOT NULL
            THEN (SELECT hashes FROM {{metadata_hashes}}(first.metadata) AS at_first)
        END) AS first_metadata,
        CASE WHEN p.reads_metadata
            THEN ARRAY(SELECT hash FROM {{newest_metadata}}(stored_id, next.remembered) AS newest ORDER BY 1)
        END AS metadata,
        p.threads_included_since IS NOT NULL AS included
    OFFSET 0
) AS hashes
LEFT JOIN LATERAL (
    SELECT given.rule, given.ttl, h.from_last_write, h.prunes AND given.ttl IS NOT NULL AS prunes FROM (
        SELECT * FROM {{history}} WHERE NOT p.preexisting
            AND since <= CASE finding WHEN 'maybe new' THEN first_time.ts ELSE next.began_at END
        ORDER BY since DESC LIMIT 1
    ) AS h, LATERAL {{first_ttl}}(h.rule_set, h.ttl, stored_id, first.metadata) AS given
    OFFSET 0
) AS began ON true
$$;
COMMENT ON FUNCTION {{corrected_row}} IS
    'The ledger row `t`, null for an unknown thread, as the thread''s own rows say that it should be. '
    'Returns nothing if the number of its checkpoints, their newest id and its match are as the ledger knows.';
