-- Closes the gaps between the kept checkpoints. The oldest gets a zero count for each DeltaChannel
-- that it lacks, so that the next prune still knows of the channel.
UPDATE {{schema}}.checkpoints c SET
    parent_checkpoint_id = k.next_kept,
    metadata = CASE WHEN k.next_kept IS NULL AND k.channels <> '{}' THEN jsonb_set(
        c.metadata, '{counters_since_delta_snapshot}',
        (SELECT jsonb_object_agg(name, '[0, 0]'::jsonb) FROM unnest(k.channels) AS name)
            || coalesce(c.metadata -> 'counters_since_delta_snapshot', '{}')
    ) ELSE c.metadata END
FROM kept k
WHERE c.ctid = k.row
    AND (k.parent IS DISTINCT FROM k.next_kept OR k.next_kept IS NULL AND k.channels <> '{}')
