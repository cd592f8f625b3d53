"""The policies that the soak draws from. Most delete within seconds; the rest must not."""

import random

from langgraph_persistence.spec.policy import Rules

THREAD_SECONDS = (1, 2, 4)
QUIET_SECONDS, GRACE_SECONDS = 1, 3
"""In place of 5 minutes and 24 hours. The two clocks differ only for a TTL above the first."""
HOUR = 3600
CHATS = [{"table": "chats", "column": "id"}]

FIRST = Rules.model_validate(
    {
        "checkpointer": {"ttl": {"default_ttl": min(THREAD_SECONDS) / 60}},
        "store": {"ttl": {"sweep_interval_minutes": 1}},
        "retention": {"threads": {"alsoDelete": CHATS}},
    }
)
LAST = Rules.model_validate(
    FIRST.model_dump() | {"retention": {"threads": {"includeExisting": True}}}
)
"""Reaches every thread with no override, so that nothing can hide behind an exemption."""


def draw(dice: random.Random) -> Rules:
    def chance(probability: float) -> bool:
        return dice.random() < probability

    seconds = dice.choice((*THREAD_SECONDS * 3, HOUR, None))
    threads = {
        "default_ttl": seconds and seconds / 60,
        "strategy": "keep_latest" if chance(0.3) else "delete",
    }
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
                },
                "store": {"enforceDefault": chance(0.3), "includeExisting": chance(0.1)},
                "dryRun": chance(0.07),
            },
            "suspend": chance(0.07),
        }
    )
