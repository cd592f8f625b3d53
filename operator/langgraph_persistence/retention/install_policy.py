"""`lgpersist apply`: puts a policy in force."""

from functools import partial

from langgraph_persistence.retention.connection.session import Database, Session
from langgraph_persistence.retention.install import layout, objects, policies
from langgraph_persistence.retention.install.layout import Layout
from langgraph_persistence.retention.pace import Budget, Progress, silent
from langgraph_persistence.retention.store import expiry
from langgraph_persistence.retention.threads import application_tables, commands, scan
from langgraph_persistence.spec.policy import Policy
from langgraph_persistence.spec.reports import ApplyReport, Reason


async def apply(
    database: Database, policy: Policy, *, take_over: bool = False, progress: Progress = silent
) -> ApplyReport:
    """Installs `policy`, and returns once it holds for all that is stored. Safe to run again."""
    rules = policy.rules
    async with database.session() as session:
        tables = await session.transact(partial(layout.inspect, session))
        report = ApplyReport(
            schema_name=session.schema,
            thread_tables=tables.threads.state,
            store_tables=tables.store.state,
        )
        if rules.thread_ttl:
            tables.threads.require(*scan.PRIVILEGES)
        if rules.store.ttl:
            if tables.store.problem and tables.store.problem.reason == Reason.STORE_TOO_OLD:
                report.warnings.append(tables.store.problem)
            else:
                tables.store.require(*expiry.privileges(rules))

        # First, so that a corrected TTL rescues threads before any slow pass begins.
        serial = await session.transact(partial(_write, session, policy, tables, take_over))

        if rules.thread_ttl and tables.threads.tables:
            await scan.scan_all(session, tables.threads, progress, report)
        elif not (rules.suspend or rules.retention.dry_run):
            await commands.forget_erased(session, tables.threads)
        if rules.store.ttl and tables.store.tables:
            given = await expiry.catch_up(session, tables, serial, Budget(), progress)
            report.items_given_expiry = given
        # Only a warning: the application may make its tables after its database is ready.
        if tables.threads.tables:
            report.warnings += await application_tables.check(session, rules, deleting=False)
        await session.transact(partial(_confirm, session, serial))
        return report


async def _write(session: Session, policy: Policy, tables: Layout, take_over: bool) -> int:
    """Returns the policy's serial number."""
    await objects.install(session, tables.threads)
    await session.run("install.lock_policy")
    row, rules = await session.row("install.read_policy"), policy.rules
    old, serial = policies.parse(row["document"]), int(row["serial"])
    if old == policy:
        return serial
    if old is not None:
        policies.check_may_replace(old, policy, take_over=take_over)
    threads = rules.retention.threads
    had_ttl = await session.value("install.has_had_ttl")
    preexisting = row["preexisting"] if had_ttl else bool(tables.threads.tables)
    reach = policies.Reach(row["threads_included_since"], row["edited_at"], preexisting)
    await session.run(
        "install.write_thread_settings",
        row["now"],
        policies.changes_threads(old, rules),
        *policies.thread_settings(rules),
        rules.thread_ttl is not None,
        *policies.next_reach(old, reach, rules, row["now"]),
        threads.rule_keys,
    )
    history = (threads.history.keep_last, threads.history.keep_minutes) if threads.history else None
    await session.run("install.write_history_settings", *history or (None, None))
    document = policy.model_dump_json(exclude_defaults=True)
    await session.run("install.write_policy", document, *policies.store_settings(rules))
    return serial + 1


async def _confirm(session: Session, serial: int) -> None:
    row = await session.row("install.read_policy")
    if row["serial"] != serial:
        raise policies.overtaken(policies.parse(row["document"]))
    await session.run("session.flush")
