-- Closes the gaps between the kept checkpoints. The oldest gets a zero count for each DeltaChannel
-- that it lacks, so that the next prune still knows of the channel.
UPDATE {{schema}}.checkpoints c SET
    parent_checkpoint_id = k.next_kept,
    metadata = CASE WHEN lacks_counts THEN c.metadata || jsonb_build_object(
        'counters_since_delta_snapshot',
        (SELECT jsonb_object_agg(name, '[0, 0]'::jsonb) FROM unnest(k.channels) AS name) || k.counts
    ) ELSE c.metadata END
FROM kept k, LATERAL (SELECT k.next_kept IS NULL AND NOT k.counts ?& k.channels) AS oldest (lacks_counts)
WHERE c.ctid = k.row AND (k.parent IS DISTINCT FROM k.next_kept OR lacks_counts)
