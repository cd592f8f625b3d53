"""What each command says when it is done, in plain lines that suit a terminal and a log alike."""

from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic import AwareDatetime
lazy from rich.filesize import decimal

from langgraph_persistence.cli.output.text import count_with_noun, format_duration
from langgraph_persistence.spec.inventory import ThreadDetails
from langgraph_persistence.spec.policy import History, Rules
from langgraph_persistence.spec.reports import ApplyReport, Report, Stop, SweepReport


class ThreadTTLReport(Report):
    thread_id: str
    due_at: AwareDatetime | None
    exists: bool


class ThreadDeleteReport(Report):
    deleted: list[str]
    not_found: list[str]


class UninstallReport(Report):
    schemas: list[str]


INCLUDE_EXISTING = "--include-existing-threads"

_NOT_SWEPT = {
    Stop.SUSPENDED: "the policy is suspended",
    Stop.NOT_CONFIGURED: "the policy calls for no such sweep",
    Stop.NO_TABLES: "the schema has no LangGraph tables that can be swept",
}
_STOPPED_EARLY = {
    Stop.SWEEP_LIMIT: "Stopped at sweep_limit.",
    Stop.TIME_BUDGET: "Stopped when the time budget ran out.",
    Stop.POLICY_CHANGED: "Stopped because the policy changed.",
}
_WHY = {
    "DefaultTtl": "it follows default_ttl",
    "Rule": 'it matches the rule "{rule}"',
    "FirstTtl": "it keeps the longer TTL that it began with, {first}",
    "GracePeriod": "earlier settings protect it for 24 hours after an edit",
    "OwnTtl": "it has a TTL of its own",
    "OwnTtlIsNever": "its own TTL is never",
    "RuleNeverExpires": 'it matches the rule "{rule}", which has no TTL',
    "BeganWithNoTtl": "it began with no TTL",
    "BeganBeforePolicy": f"it began before the policy; see {INCLUDE_EXISTING}",
    "NoDefaultTtl": "the policy has no default_ttl",
    "NoPolicy": "no policy for threads is installed",
    "AlreadyPruned": "it was pruned and has had no write since",
    "UnreadableTime": "its checkpoints have no readable time",
}


def format_time(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def describe_policy(rules: Rules) -> Iterator[str]:
    yield f"Threads: {_thread_rule(rules)}."
    threads = rules.retention.threads
    for rule in threads.rules:
        ttl = format_duration(rule.ttl_minutes) if rule.ttl_minutes else "never expires"
        yield f'Rule "{rule.name}": {ttl}.'
    if threads.history:
        scope = "" if threads.include_existing else ", from each thread's next write"
        yield f"History: trimmed to {describe_history(threads.history)}{scope}."
    if tables := threads.also_delete:
        yield f"A deleted thread's rows in {', '.join(map(str, tables))} go with it."
    yield f"Store items: {_store_rule(rules)}."
    if rules.retention.dry_run:
        yield "Dry run: sweeps only report what is due."
    if rules.suspend:
        yield "Suspended: sweeps do nothing."


def describe_history(history: History) -> str:
    last = f"the last {count_with_noun(history.keep_last, 'checkpoint')}"
    minutes = history.keep_minutes
    return f"{last} and those younger than {format_duration(minutes)}" if minutes else last


def _thread_rule(rules: Rules) -> str:
    ttl, settings = rules.thread_ttl, rules.retention.threads
    if ttl is None:
        return "never swept"
    if ttl.default_ttl is None:
        return f"kept, unless given a TTL of their own{' or by a rule' if settings.rules else ''}"
    pruned = ttl.strategy == "keep_latest"
    action = "pruned to their latest state" if pruned else "deleted"
    start = "last write" if pruned or settings.clock == "LastActivity" else "creation"
    scope = ", existing ones too" if settings.include_existing else ""
    return f"{action} {format_duration(ttl.default_ttl)} after their {start}{scope}"


def _store_rule(rules: Rules) -> str:
    ttl, settings = rules.store.ttl, rules.retention.store
    if ttl is None:
        return "never swept"
    rule = "no default TTL"
    if ttl.whole_minutes is not None:
        start = "use" if ttl.refresh_on_read else "write"
        rule = f"expire {format_duration(ttl.whole_minutes)} after their last {start}"
        rule += "" if settings.enforce_default else ", if written with the TTL"
        rule += ", existing ones too" if settings.include_existing else ""
    if ttl.sweep_interval_minutes is None:
        rule += "; never swept, as sweep_interval_minutes is not set"
    return rule


def describe_apply(report: ApplyReport, rules: Rules) -> Iterator[str]:
    yield f'The policy is in force in the schema "{report.schema_name}".'
    yield from describe_policy(rules)
    for name, ttl, tables in (
        ("checkpoint", rules.thread_ttl, report.thread_tables),
        ("store", rules.store.ttl, report.store_tables),
    ):
        if ttl and tables == "Absent":
            yield f"No {name} tables yet: a sweep picks them up after the application's setup()."
    if report.existing_threads and not rules.retention.threads.include_existing:
        threads = count_with_noun(report.existing_threads, "thread")
        yield f"Not covered: {threads} from before the policy."
    yield from report.describe_delays(INCLUDE_EXISTING)
    if report.items_given_expiry:
        yield f"Gave {count_with_noun(report.items_given_expiry, 'stored item')} an expiry."


def describe_sweep(report: SweepReport) -> Iterator[str]:
    noun = "thread" if report.target == "threads" else "store item"
    if report.stopped in _NOT_SWEPT and not report.handled:
        yield f"No {noun}s swept: {_NOT_SWEPT[report.stopped]}."
    elif report.dry_run:
        yield f"Dry run: {count_with_noun(report.backlog, noun)} due, nothing deleted."
    else:
        others = ("pruned", report.pruned), ("trimmed", report.trimmed)
        also = "".join(f" and {verb} {count:,}" for verb, count in others if count)
        sentences = [
            f"Deleted {count_with_noun(report.deleted, noun)}{also} in {report.seconds:.2f} s."
        ]
        if report.stopped in _STOPPED_EARLY:
            sentences.append(_STOPPED_EARLY[report.stopped])
        if report.failed:
            sentences.append(f"{report.failed:,} could not be handled.")
        if report.backlog:
            sentences.append(f"{report.backlog:,} still due.")
        yield " ".join(sentences)


def describe_thread(thread: ThreadDetails) -> Iterator[str]:
    checkpoints = count_with_noun(thread.checkpoints, "checkpoint")
    yield f'Thread "{thread.thread_id}" has {checkpoints} and takes {decimal(thread.size_bytes)}.'
    fate = "It does not expire"
    if thread.due_at:
        verb = "pruned" if thread.action == "prune" else "deleted"
        fate = f"It is due to be {verb} at {format_time(thread.due_at)}"
    first = f'under the rule "{thread.first_rule}"' if thread.first_rule else "under the default"
    yield f"{fate}, as {_WHY[thread.why].format(rule=thread.rule, first=first)}."
    if thread.rule and "{rule}" not in _WHY[thread.why]:
        yield f'It now matches the rule "{thread.rule}".'
    if thread.due_at and thread.sweeps_held:
        yield "Sweeps are suspended or a dry run, so it stays until they go on."


def describe_override(report: ThreadTTLReport, removed: bool) -> Iterator[str]:
    action = f"is due at {format_time(report.due_at)}" if report.due_at else "never expires"
    if report.exists:
        yield f'Thread "{report.thread_id}" {action}.'
    else:
        action = "follows the policy" if removed else action
        yield f'There is no thread "{report.thread_id}" yet. One that begins with this id {action}.'


def describe_deletion(report: ThreadDeleteReport) -> Iterator[str]:
    yield f"Deleted {count_with_noun(len(report.deleted), 'thread')}."
    for thread_id in report.not_found:
        yield f'Nothing was stored for "{thread_id}".'


def describe_uninstall(report: UninstallReport) -> Iterator[str]:
    for schema in report.schemas:
        yield f'Removed the policy and its triggers from the schema "{schema}".'
    if not report.schemas:
        yield "No policy was installed."
