CREATE OR REPLACE FUNCTION {{adopted_row}}(
    stored_id text, stored_count bigint, stored_first_id text, stored_last_id text
) RETURNS SETOF {{ledger}} LANGUAGE sql STABLE AS $$
SELECT
    timestamptz 'infinity' AS check_at, last.ts AS written_at, first.ts AS started_at, first.ts AS first_ts,
    NULL::timestamptz AS removed_at, NULL::timestamptz AS override_set_at,
    NULL::interval AS ttl, false AS from_last_write, false AS prunes, 'live' AS state, stored_id AS thread_id,
    NULL AS unsaved_id, NULL::interval AS override_ttl, NULL::boolean AS override_prunes,
    stored_last_id AS last_checkpoint_id, stored_count::integer AS checkpoint_count, true AS may_be_interrupted,
    NULL::integer[] AS removed_ids, NULL::integer[] AS kept_ids, NULL AS removed_step, false AS has_leftovers,
    NULL::jsonb AS remembered, NULL AS first_rule, NULL::uuid[] AS first_metadata, NULL::uuid[] AS metadata,
    NULL::interval AS matched_ttl, NULL::bigint AS matched_serial, NULL::bigint AS matched_checksum,
    NULL::integer AS keep_last, NULL::interval AS keep_for, NULL::timestamptz AS trim_at, true AS dated_by_id
FROM {{id_time}}(stored_first_id) AS first, {{id_time}}(stored_last_id) AS last
WHERE first.ts > '2020-01-01 00:00Z' AND last.ts < now()
$$;
COMMENT ON FUNCTION {{adopted_row}} IS
    'The ledger row of a thread from before the first TTL, from the primary key alone. '
    'Returns nothing if its ids hold no time. See misdated().';
