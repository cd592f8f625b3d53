"""Cron schedules whose longest gap is at most the interval that was asked for."""

from langgraph_persistence.manifests.meta import digest

HOUR = 60
DAY = 24 * HOUR
_PERIODS = [
    *(minutes for minutes in range(1, HOUR) if HOUR % minutes == 0),
    *(minutes for minutes in range(HOUR, DAY + 1, HOUR) if DAY % minutes == 0),
]


def period(interval_minutes: int) -> int:
    """Cron steps restart each hour and each day, so only their divisors give even gaps."""
    return max(minutes for minutes in _PERIODS if minutes <= interval_minutes)


def long_period(interval_minutes: int) -> int:
    """As `period`, but also whole days up to a week, and a month."""
    days = interval_minutes // DAY
    return (31 if days >= 31 else min(days, 7)) * DAY or period(interval_minutes)


def long_cron(interval_minutes: int, seed: str) -> str:
    """For work whose runs are counted, where daily in place of weekly would not do."""
    minute, hour, *_ = cron(interval_minutes, seed).split()
    days = long_period(interval_minutes) // DAY
    if days == 31:
        return f"{minute} {hour} 1 * *"
    return f"{minute} {hour} * * {f'*/{days}' if days > 1 else '*'}"


def cron(interval_minutes: int, seed: str) -> str:
    """The seed picks the offset, so that a fleet does not fire at once."""
    step = period(interval_minutes)
    hour, minute = divmod(int(digest(seed), 16) % step, HOUR)
    if step == 1:
        return "* * * * *"
    if step < HOUR:
        return f"{minute}-59/{step} * * * *"
    if step == HOUR:
        return f"{minute} * * * *"
    if step < DAY:
        return f"{minute} {hour}-23/{step // HOUR} * * *"
    return f"{minute} {hour} * * *"
