"""Erasure against a query for each user, and the commands that should read only their own rows."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

from langgraph.checkpoint.postgres import PostgresSaver

from benchmarks import data, threads
from benchmarks.lab import Lab, connect, lgpersist
from benchmarks.race import fingerprint
from devkit.processes import wait_until

ERASED_USERS = 100

_OTHER_SESSIONS = """
SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
    AND backend_type IN ('client backend', 'parallel worker')
"""
_ROWS_READ = """
SELECT t.relname, greatest(reltuples, 0)::bigint AS stored, seq_tup_read + coalesce(
    (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid), 0) AS read
FROM pg_stat_user_tables t JOIN pg_class c ON c.oid = t.relid
"""


def run(lab: Lab, count: int, rounds: int) -> None:
    """With a rule, so that the ledger holds hashes of every thread's metadata to search too."""
    users = count // data.THREADS_PER_USER
    data.fill_threads(lab.uri, count, user_id="user-")
    spec = threads.spec("delete", 0)
    paid = {"name": "paid", "match": {"metadata": {"plan": "pro"}}}
    spec["retention"]["threads"]["rules"] = [paid]
    lgpersist("apply", "-", uri=lab.uri, spec=spec)
    lab.settle()
    _erase_users(
        lab, count, [f"user-{n * users // ERASED_USERS}" for n in range(ERASED_USERS)], rounds
    )
    _look_up(lab)


def _erase_users(lab: Lab, count: int, users: list[str], rounds: int) -> None:
    selectors = [f"--metadata=user_id={user}" for user in users]
    ours, theirs = [], []
    for _ in range(rounds):
        with lab.copy() as uri:
            ours.append(lgpersist("erase", *selectors, "--yes", "--json", uri=uri))
            read = _rows_read(uri)
            with connect(uri) as connection:
                left = fingerprint(connection, "threads")
        with lab.copy() as uri, connect(uri) as connection:
            saver, began = PostgresSaver(connection), time.perf_counter()
            for user in users:
                query = (
                    "SELECT DISTINCT thread_id FROM checkpoints WHERE metadata ->> 'user_id' = %s"
                )
                for row in connection.execute(query, [user]).fetchall():
                    saver.delete_thread(row["thread_id"])
            theirs.append(time.perf_counter() - began)
            if fingerprint(connection, "threads") != left:
                raise AssertionError("the erasure and its peer left different rows")

    times = {"lgpersist erase": [each.seconds for each in ours], "a query for each user": theirs}
    erased = len(ours[0].report["threadIds"])
    print(f"\n{count:,} threads, {len(users)} users: {erased:,} erased, the same rows left")
    for name, seconds in times.items():
        spread = f"({min(seconds):.3f} to {max(seconds):.3f})"
        ratio = median(seconds) / median(times["lgpersist erase"])
        print(f"  {name:<28}{median(seconds):8.3f} s {spread:<22}{ratio:7.2f}x")
    print(f"  start-up included, peak memory {max(each.mebibytes for each in ours):.0f} MiB")
    print(f"  {read['checkpoints'][0] / read['checkpoints'][1]:.2f} passes over the checkpoints")


def _look_up(lab: Lab) -> None:
    with connect(lab.uri) as connection:
        [row] = connection.execute(
            "SELECT min(thread_id) AS id FROM checkpoints WHERE thread_id > '7'"
        )
    thread_id = row["id"]

    def expires_at(uri: str) -> None:
        with connect(uri) as connection:
            connection.execute("SELECT langgraph_ttl.thread_expires_at(%s)", [thread_id])

    works: dict[str, Callable[..., object]] = {
        "erase --id-prefix": partial(lgpersist, "erase", f"--id-prefix={thread_id[:4]}", "--yes"),
        "thread show": partial(lgpersist, "thread", "show", thread_id),
        "thread_expires_at": expires_at,
    }
    print("\nRows and index entries read, in LangGraph's tables and ours")
    for name, work in works.items():
        with lab.copy() as uri:
            work(uri=uri)
            tables = _rows_read(uri).values()
        read, stored = map(sum, zip(*tables, strict=True))
        print(f"  {name:<28}{read:8,} of {stored:,}", flush=True)


def _rows_read(uri: str) -> dict[str, tuple[int, int]]:
    """By table, how many have been read since the copy was made, and about how many there are."""
    with connect(uri) as connection:
        # A session hands in its counts as it ends.
        wait_until(lambda: not connection.execute(_OTHER_SESSIONS).rowcount, "sessions to end")
        rows = connection.execute(_ROWS_READ).fetchall()
    return {row["relname"]: (int(row["read"]), row["stored"]) for row in rows}
