CREATE OR REPLACE FUNCTION {{deadline}}(t {{ledger}}, p {{policy}}) RETURNS TABLE (
    action text, due_at timestamptz, cleanup_at timestamptz, trim_at timestamptz, delayed_by text
) LANGUAGE sql STABLE AS $$
SELECT
    CASE
        WHEN t.state IN ('deleted', 'missing') THEN 'forget'
        WHEN has_root AND terms.prunes THEN 'prune'
        ELSE 'delete'
    END AS action,
    CASE
        WHEN t.state = 'deleted' THEN coalesce(t.removed_at + {{guard_period}}, t.written_at)
        -- Its clock and its override wait a week for a restore.
        WHEN t.state = 'missing' THEN t.written_at + {{guard_period}}
        WHEN t.state = 'orphan_rows' THEN t.written_at + least({{quiet_period}}, greatest(t.ttl, p.shortest_ttl))
        WHEN t.state = 'pruned' AND terms.prunes THEN NULL
        -- A first run that is under way has no history to prune.
        WHEN NOT has_root AND terms.prunes AND t.checkpoint_count > 0 AND t.removed_at IS NULL THEN NULL
        WHEN ends_at < 'infinity' THEN greatest(ends_at, t.written_at + least({{quiet_period}}, terms.ttl))
        -- Subgraph checkpoints of a refused run, which no TTL would ever reach.
        WHEN NOT has_root AND NOT overridden AND t.removed_at IS NOT NULL
            THEN t.written_at + {{guard_period}}
    END AS due_at,
    CASE WHEN has_root AND t.removed_at IS NOT NULL THEN CASE
        WHEN t.has_leftovers THEN t.removed_at
        ELSE greatest(t.removed_at, t.written_at) + {{guard_period}}
    END END AS cleanup_at,
    CASE WHEN t.state = 'live' AND p.keep_last IS NOT NULL AND (NOT overridden OR t.override_ttl IS NOT NULL)
        THEN t.trim_at
    END AS trim_at,
    CASE WHEN has_root AND NOT overridden AND NOT unchecked AND ends_at > counted_from + policy.ttl THEN CASE
        WHEN included THEN 'grace period'
        WHEN t.ttl IS NULL AND t.first_rule IS NULL THEN NULL
        WHEN ends_at > counted_from + (
            SELECT ttl FROM {{ttl_by_rules}}(t.thread_id, t.first_metadata, t.metadata, p.rule_set, p.ttl, true) AS one
        ) THEN 'earlier TTL'
        ELSE 'first rule'
    END END AS delayed_by
FROM (
    SELECT *, CASE WHEN p.from_last_write THEN t.written_at ELSE created_at END AS counted_from FROM (
        SELECT
            t.state IN ('live', 'pruned') AS has_root,
            t.override_set_at IS NOT NULL
                AND (t.state IN ('live', 'pruned') OR t.started_at IS NULL OR t.override_ttl IS NULL) AS overridden,
            p.threads_included_since IS NOT NULL AND p.shortest_ttl IS NOT NULL AS included,
            p.reads_metadata AND (t.checkpoint_count IS NULL OR t.matched_serial IS DISTINCT FROM p.serial)
                AS unchecked,
            CASE
                WHEN t.state NOT IN ('live', 'pruned') THEN t.written_at
                WHEN t.started_at <= p.threads_included_since THEN coalesce(t.first_ts, t.started_at)
                ELSE t.started_at
            END AS created_at
    ) AS basics
    OFFSET 0
) AS facts
CROSS JOIN LATERAL (
    -- Until its metadata has been read, any rule may be its own. The rows are checked before it goes.
    SELECT CASE WHEN p.rule_set IS NULL OR unchecked THEN p.shortest_ttl ELSE t.matched_ttl END AS ttl
) AS policy
CROSS JOIN LATERAL (
    SELECT
        CASE WHEN overridden THEN t.override_prunes WHEN included THEN p.prunes ELSE t.prunes OR p.prunes END
            AS prunes,
        CASE WHEN overridden THEN t.override_ttl WHEN included THEN policy.ttl ELSE greatest(t.ttl, policy.ttl) END
            AS ttl,
        CASE
            WHEN overridden
                THEN t.override_ttl
                    + greatest(t.override_set_at, CASE WHEN t.override_prunes THEN t.written_at END)
            WHEN policy.ttl IS NULL OR t.started_at = 'infinity' THEN NULL
            -- Both the TTL that it began with and the current one must have passed.
            WHEN NOT included THEN greatest(counted_from + policy.ttl, coalesce(
                t.ttl + CASE WHEN t.from_last_write THEN t.written_at ELSE created_at END, 'infinity'
            ))
            -- Settings that were replaced under includeExisting protect it for another 24 hours.
            WHEN p.edited_at > now() - {{grace_period}} AND NOT unchecked THEN greatest(counted_from + policy.ttl, (
                SELECT max(least(h.replaced_at + {{grace_period}}, CASE WHEN p.prunes OR NOT h.prunes
                    THEN earlier.ttl + CASE WHEN h.from_last_write THEN t.written_at ELSE created_at END
                END))
                FROM {{history}} h,
                    LATERAL {{ttl_by_rules}}(t.thread_id, t.first_metadata, t.metadata, h.rule_set, h.ttl, true) AS earlier
                WHERE h.replaced_at > greatest(p.threads_included_since, now() - {{grace_period}},
                    CASE WHEN has_root THEN t.started_at ELSE t.written_at - interval '1 minute' END)
            ))
            ELSE counted_from + policy.ttl
        END AS ends_at
    OFFSET 0
) AS terms
$$;
COMMENT ON FUNCTION {{deadline}} IS
    'What happens to the ledger row `t` under the policy `p`, and when. Every deadline is decided here.';
