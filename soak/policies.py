"""The policies that the soak draws from. Most delete within seconds; the rest must not."""

import random

from langgraph_persistence.spec.policy import Rules

THREAD_SECONDS = (1, 2, 4)
QUIET_SECONDS, GRACE_SECONDS = 1, 3
"""In place of 5 minutes and 24 hours. The two clocks differ only for a TTL above the first."""
HOUR = 3600
CHATS = [{"table": "chats", "column": "id"}]
PLANS = ("free", "pro", "team")
MATCHES: dict[str, dict[str, object]] = {
    "assistants": {"idPrefix": "plain-1"},
    "paid": {"metadata": {"plan": ["pro", "team"]}},
    "approvals": {"interrupted": True},
    "trials": {"idPrefix": "delta-", "metadata": {"plan": "free"}},
}
"""None of them hides another, so they can come in any order."""

FIRST = Rules.model_validate(
    {
        "checkpointer": {"ttl": {"default_ttl": min(THREAD_SECONDS) / 60}},
        "store": {"ttl": {"sweep_interval_minutes": 1}},
        "retention": {
            "threads": {"alsoDelete": CHATS, "history": {"keepLast": 2, "keepMinutes": 0}}
        },
    }
)
LAST = Rules.model_validate(
    FIRST.model_dump() | {"retention": {"threads": {"includeExisting": True}}}
)
"""Reaches every thread with no override, so that nothing can hide behind an exemption."""


def draw(dice: random.Random) -> Rules:
    def chance(probability: float) -> bool:
        return dice.random() < probability

    def minutes() -> float | None:
        seconds = dice.choice((*THREAD_SECONDS * 3, HOUR, None))
        return seconds and seconds / 60

    threads = {
        "default_ttl": minutes(),
        "strategy": "keep_latest" if chance(0.3) else "delete",
    }
    rules = [
        {"name": name, "match": MATCHES[name], "ttlMinutes": minutes()}
        for name in dice.sample(list(MATCHES), dice.randint(1, len(MATCHES)))
    ]
    history = {"keepLast": dice.choice((1, 1, 2, 5)), "keepMinutes": dice.choice((0, 0, 1)) / 60}
    store = {
        "default_ttl": dice.choice((0.2, 1, 1.5, None)),
        "refresh_on_read": chance(0.7),
        "sweep_interval_minutes": 1 if chance(0.9) else None,
    }
    return Rules.model_validate(
        {
            "checkpointer": {"ttl": threads if chance(0.95) else None},
            "store": {"ttl": store if chance(0.95) else None},
            "retention": {
                "threads": {
                    "clock": dice.choice(("Created", "LastActivity")),
                    "includeExisting": chance(0.4),
                    "alsoDelete": CHATS if chance(0.7) else None,
                    "rules": rules if chance(0.6) else [],
                    "history": history if chance(0.6) else None,
                },
                "store": {"enforceDefault": chance(0.3), "includeExisting": chance(0.1)},
                "dryRun": chance(0.07),
            },
            "suspend": chance(0.07),
        }
    )
