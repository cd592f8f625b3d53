"""The backup Job's two programs, beside `pg_dump` to a file and then an upload of that file.

All read the same managed database over TLS, and write to the same S3 server.
"""

import random
import subprocess
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.conversations import Agent
from benchmarks.data import TURNS
from benchmarks.lab import connect, lgpersist, peak_mebibytes
from benchmarks.race import US
from devkit.backup_pod import BackupPod
from devkit.database_pod import PASSWORD, DatabasePod
from devkit.postgres import programs
from devkit.processes import children
from devkit.s3 import BUCKET, S3Server
from langgraph_persistence.retention.install.layout import THREAD_TABLES

_SPEC = {"checkpointer": {"ttl": {"default_ttl": 43200}}}
_GZIP = "pg_dump -Fc, then upload"


class _Result(NamedTuple):
    seconds: float
    size: int
    memory: str = ""


def run(gigabytes: float, rounds: int) -> None:
    with DatabasePod() as database, S3Server() as s3:
        database.start()
        stored = _fill(database.uri, gigabytes * 1e9)
        ways = {
            US: partial(_ours, database, s3),
            _GZIP: partial(_dump_and_upload, database, s3),
            "the same with -Z zstd": partial(_dump_and_upload, database, s3, "-Z", "zstd"),
        }
        results: dict[str, list[_Result]] = defaultdict(list)
        for number in range(rounds):
            for name, way in ways.items():
                # gzip takes minutes, and is far behind.
                if name != _GZIP or number == rounds - 1:
                    results[name].append(way())
    print(f"\nA backup of {stored / 1e9:.2f} GB, until it is in the object store")
    ours = median(each.seconds for each in results[US])
    for name in ways:
        times = sorted(each.seconds for each in results[name])
        print(
            f"  {name:<28}{median(times):7.1f} s ({times[0]:.1f} to {times[-1]:.1f})"
            f"{median(times) / ours:7.2f}x{results[name][0].size / 1e6:8.0f} MB"
        )
    print(f"  peak memory: {'; '.join(each.memory for each in results[US])}", flush=True)


def _fill(uri: str, size: float) -> int:
    """Conversations that overlap in time, and copies too far apart for a compressor to match."""
    with connect(uri) as connection:
        agent = Agent(connection)
        turns = [str(thread) for thread, length in enumerate(TURNS) for _ in range(length)]
        for thread_id in random.Random(1).sample(turns, len(turns)):
            agent.turn(thread_id)
        copies = []
        for table in THREAD_TABLES:
            connection.execute(f"CREATE TEMP TABLE first_{table} AS TABLE {table}")
            _, *rest = connection.execute(f"TABLE {table} LIMIT 0").description or []
            columns = ", ".join(["md5(thread_id || %s::text)", *(each.name for each in rest)])
            copies.append(f"INSERT INTO {table} SELECT {columns} FROM first_{table}")
        measure = "SELECT pg_database_size(current_database()) AS bytes"
        while (stored := connection.execute(measure).fetchall()[0]["bytes"]) < size:
            for copy in copies:
                connection.execute(copy, [stored])
        connection.execute("VACUUM ANALYZE")
    lgpersist("apply", "-", uri=uri, spec=_SPEC)
    return int(stored)


def _ours(database: DatabasePod, s3: S3Server) -> _Result:
    began = time.perf_counter()
    pod = BackupPod(database, f"s3://{BUCKET}/ours", s3.variables).back_up(keep=1)
    uploader, script = pod.ours.daemon.process, pod.postgres.daemon.process
    upload = dump = 0.0
    while uploader.poll() is None:
        with suppress(OSError, KeyError):  # The process has just ended.
            upload = peak_mebibytes(Path(f"/proc/{uploader.pid}/status"))
            for pid in children(script.pid):
                dump = max(dump, peak_mebibytes(Path(f"/proc/{pid}/status")))
        time.sleep(0.05)
    seconds = time.perf_counter() - began
    return _Result(seconds, pod.wait()["sizeBytes"], f"{upload:.0f} + {dump:.0f} MiB")


def _dump_and_upload(database: DatabasePod, s3: S3Server, *options: str) -> _Result:
    file = database.directory / "peer.dump"
    address = f"host=127.0.0.1 port={database.port} user=app dbname=app sslmode=require"
    began = time.perf_counter()
    subprocess.run(
        [programs(18) / "pg_dump", "-Fc", *options, "-f", file, address],
        env={"PGPASSWORD": PASSWORD},
        check=True,
    )
    s3.store("peer").put(file.name, file)
    result = _Result(time.perf_counter() - began, file.stat().st_size)
    file.unlink()
    return result
