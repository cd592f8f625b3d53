"""Which policy may be installed and swept under, and its settings in the form that SQL reads."""

import json
from datetime import datetime
from typing import NamedTuple

from pydantic import ValidationError

from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.policy import Policy, Rules
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.ttl import StoreTTL, ThreadTTL


class ThreadSettings(NamedTuple):
    minutes: float | None
    from_last_write: bool
    prunes: bool
    rules: str
    """As JSON."""


class Reach(NamedTuple):
    """How far thread settings reach back, which depends on the policies before them."""

    included_since: datetime | None = None
    edited_at: datetime | None = None
    """When the settings last changed while `includeExisting` stayed on."""
    preexisting: bool = False
    """Whether threads that the ledger lacks are from before the first TTL, whatever `ts` says."""


class StoreSettings(NamedTuple):
    minutes: int | None
    refresh: bool
    enforce: bool
    include_existing: bool
    adds_expiry: bool
    """Whether the last two take effect."""


def thread_settings(rules: Rules) -> ThreadSettings:
    ttl, threads = rules.checkpointer.ttl or ThreadTTL(), rules.retention.threads
    prunes = ttl.strategy == "keep_latest"
    return ThreadSettings(
        minutes=ttl.default_ttl,
        from_last_write=prunes or threads.clock == "LastActivity",
        prunes=prunes,
        rules=json.dumps([rule.model_dump(exclude_none=True) for rule in threads.rules]),
    )


def changes_threads(old: Policy | None, rules: Rules) -> bool:
    return old is None or thread_settings(old.rules) != thread_settings(rules)


def next_reach(old: Policy | None, reach: Reach, rules: Rules, now: datetime) -> Reach:
    """The reach once `rules` replace `old`. Switching `includeExisting` on acts at once."""
    if not rules.retention.threads.include_existing:
        return reach._replace(included_since=None, edited_at=None)
    if reach.included_since is None:
        return reach._replace(included_since=now)
    return reach._replace(edited_at=now) if changes_threads(old, rules) else reach


def store_settings(rules: Rules) -> StoreSettings:
    ttl, store = rules.store.ttl or StoreTTL(), rules.retention.store
    asked = store.enforce_default or store.include_existing
    return StoreSettings(
        minutes=ttl.whole_minutes,
        refresh=ttl.refresh_on_read,
        enforce=store.enforce_default,
        include_existing=store.include_existing,
        adds_expiry=asked and ttl.default_ttl is not None and not rules.retention.dry_run,
    )


def parse(document: str | None) -> Policy | None:
    if document is None:
        return None
    try:
        return Policy.model_validate_json(document)
    except ValidationError:
        raise ProblemError(
            Reason.NEWER_SCHEMA,
            "the installed policy has settings that this release does not know; upgrade lgpersist",
        ) from None


def check_may_replace(old: Policy, new: Policy, *, take_over: bool) -> None:
    if _owner(old) != _owner(new):
        if not take_over:
            how = (
                "the langgraph-persistence.dev/take-over annotation"
                if new.revision
                else "--take-over"
            )
            raise ProblemError(
                Reason.OWNED_BY_ANOTHER,
                f"these tables follow the policy of {_owner(old)}; use {how} to replace it",
            )
        return
    was, now = old.revision, new.revision
    if was and now and (was.created, was.generation) > (now.created, now.generation):
        raise ProblemError(
            Reason.POLICY_SUPERSEDED,
            f"a newer policy of {_owner(old)} is installed "
            f"(created {was.created:%Y-%m-%d %H:%M:%S %Z}, generation {was.generation})",
        )


def to_sweep_under(policy: Policy | None, expected: Policy | None, schema: str) -> Policy:
    if policy is None:
        cause = "has no policy; install one with `lgpersist apply`"
    elif expected is None or policy == expected:
        return policy
    else:
        check_may_replace(policy, expected, take_over=False)
        cause = "has an older policy than this sweep's, as after a restore; nothing was deleted"
    raise ProblemError(Reason.POLICY_NOT_INSTALLED, f"schema {schema!r} {cause}")


def overtaken(newer: Policy | None) -> ProblemError:
    cause = f"replaced by the policy of {_owner(newer)}" if newer else "uninstalled"
    return ProblemError(
        Reason.POLICY_SUPERSEDED,
        f"this policy was {cause} before it had reached all that is stored",
    )


def _owner(policy: Policy) -> str:
    return f"the resource {policy.revision.owner}" if policy.revision else "a file applied by hand"
