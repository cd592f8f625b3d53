"""Whole commands, start-up included, as a new user meets them on a database that is full."""

from functools import partial

from benchmarks import data, floor, peers, threads
from benchmarks.lab import Lab, connect, lgpersist, script
from benchmarks.race import FLOOR, US, Times, contest, race

_DUE = 30
_POLICY = threads.spec("delete", _DUE)


def run(lab: Lab, count: int, rounds: int) -> dict[str, dict[str, float]]:
    threads.prepare(lab, count, lengths=[3] * 100)
    print(f"\n== Commands on {count:,} threads of three turns, {_DUE}% of them due")
    results = {"report": _reports("report FILE, with nothing installed", lab, rounds, "-")}
    results["first clean-up"] = _first_clean_up(lab, rounds)

    lgpersist("apply", "-", uri=lab.uri, spec=_POLICY)
    days = data.DAYS - _DUE
    scan = {"scan on checkpoint_id": lambda connection: peers.scan_ids(connection, days)}
    title = "The first sweep, without start-up"
    race(title, lab, "threads", scan, rounds, partial(floor.threads, days))
    _held_by_a_foreign_key(lab, rounds)

    threads.switch_policy(lab, never_due := threads.spec("delete", 0))
    lgpersist("sweep", "threads", uri=lab.uri)
    lab.settle()
    _reports("report, in steady use", lab, rounds)
    idle = Times()
    for _ in range(rounds):
        idle.add(US, lgpersist("sweep", "threads", uri=lab.uri))
        idle.add("script", script("clean_up", data.DAYS, uri=lab.uri))
        idle.add("apply again", lgpersist("apply", "-", uri=lab.uri, spec=never_due))
        idle.add("render", lgpersist("render", "-", spec=never_due))
        idle.add("--help", lgpersist("--help"))
    idle.show("A sweep with nothing due, and other quick commands")
    return results


def growth(lab: Lab, count: int) -> None:
    """One call of each command, to compare between sizes."""
    threads.prepare(lab, count, lengths=[1] * 100)
    print(f"\n{count:,} threads of one turn, {_DUE}% of them due")
    for args in ("report", "-"), ("apply", "-"), ("report",), *[("sweep", "threads")] * 2:
        done = lgpersist(*args, uri=lab.uri, spec=_POLICY)
        print(f"  {' '.join(args):<28}{done.seconds:8.3f} s, {done.mebibytes:.0f} MiB", flush=True)


def _reports(title: str, lab: Lab, rounds: int, *file: str) -> dict[str, float]:
    times = Times()
    for _ in range(rounds):
        times.add(US, lgpersist("report", *file, uri=lab.uri, spec=_POLICY))
        times.add("one query", script("sizes", uri=lab.uri))
    return times.show(title)


def _first_clean_up(lab: Lab, rounds: int) -> dict[str, float]:
    applying = Times()

    def ours(uri: str) -> float:
        applied = lgpersist("apply", "-", uri=uri, spec=_POLICY)
        applying.add(US, applied)
        swept = lgpersist("sweep", "threads", "--json", uri=uri)
        applying.add("our start-up", swept.seconds - swept.report["seconds"])
        return applied.seconds + swept.seconds

    def theirs(uri: str) -> float:
        return script("clean_up", data.DAYS - _DUE, uri=uri).seconds

    title = "The first clean-up: apply, then a sweep"
    times = contest(title, lab, "threads", {US: ours, "script": theirs}, rounds)
    for _ in range(rounds):
        with lab.copy() as uri:
            applying.add(FLOOR, floor.adoption(uri))
    applying.show("apply alone")
    return times.show(title)


def _held_by_a_foreign_key(lab: Lab, rounds: int) -> None:
    """Both sides have the key, whose checks are most of a deletion."""
    times = Times()
    for _ in range(rounds):
        for name, share in (US, 0.01), ("with none held", 0):
            with lab.copy() as uri, connect(uri) as connection:
                due = peers.due_by_table(connection, data.DAYS - _DUE)
                held = sorted(due)[: round(len(due) * share) * 97 : 97]
                connection.execute("""
                    CREATE TABLE bookmarks (thread_id text, ns text, id text,
                        PRIMARY KEY (thread_id, ns, id),
                        FOREIGN KEY (thread_id, ns, id) REFERENCES checkpoints)
                """)
                connection.execute(
                    "INSERT INTO bookmarks SELECT thread_id, '', max(checkpoint_id) "
                    "FROM checkpoints WHERE thread_id = ANY (%s) GROUP BY 1",
                    [held],
                )
                swept = lgpersist("sweep", "threads", "--json", uri=uri)
            if (swept.report["failed"], swept.report["deleted"]) != (
                len(held),
                len(due) - len(held),
            ):
                raise AssertionError(f"{len(held)} of {len(due)} are held, but: {swept.output}")
            times.add(name, swept)
    times.show("A sweep of which a foreign key holds 1%")
