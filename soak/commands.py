"""Runs `lgpersist` as a Job would, tells the timeline, and objects to a failure with no cause."""

import itertools
import json
import math
import multiprocessing
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from tempfile import NamedTemporaryFile

from langgraph_persistence.spec.policy import Policy, Revision, Rules
from langgraph_persistence.spec.reports import Reason, Target
from soak import child
from soak.model.facts import Erasure, Span
from soak.model.timeline import Timeline
from soak.server import Server
from soak.tally import Tally

DONE, KILLED = "done", "killed"
HUNG_SECONDS = 300
CREATED = datetime(2026, 1, 1, tzinfo=UTC)

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(child.PRELOADED)


class Commands:
    """Each command returns DONE, KILLED or the reason for its failure."""

    def __init__(self, server: Server, timeline: Timeline, tally: Tally) -> None:
        self.server, self.timeline, self.tally = server, timeline, tally
        self._numbers = itertools.count(1)

    def propose(self, rules: Rules) -> int:
        return self.timeline.propose(rules, time.time())

    def apply(self, generation: int, kill_after: float | None = None) -> str:
        now = time.time()
        superseded = generation < min(self.timeline.possible(Span(now, now)))
        end = self._run(self._name("apply"), ["apply"], generation, kill_after)
        if end == DONE and superseded:
            self.tally.object("older policy installed", f"generation {generation} at {now:.3f}")
        elif end == DONE:
            self.timeline.confirm(generation, time.time())
        return end

    def sweep(self, target: Target, generation: int | None, kill_after: float | None = None) -> str:
        actor = self._name("sweep")
        self.timeline.sweeps[actor] = generation
        return self._run(actor, ["sweep", target], generation, kill_after)

    def erase(self, thread_id: str) -> str:
        with self.erasing([thread_id]) as erasure:
            return self._erase(erasure, ["thread", "delete", thread_id], None)

    def erase_selected(
        self, option: str, value: str, names: list[str], kill_after: float | None = None
    ) -> str:
        """`names` are all the threads or namespaces that the selector can find."""
        with self.erasing(names) as erasure, NamedTemporaryFile("w") as file:
            erasure.by_metadata = option == "--metadata"
            if option == "--ids":
                print(value, file=file, flush=True)
                value = file.name
            return self._erase(erasure, ["erase", option, value, "--yes"], kill_after)

    @contextmanager
    def erasing(self, names: list[str]) -> Iterator[Erasure]:
        erasure = Erasure(self._name("erase"), Span(time.time(), math.inf))
        for name in names:
            self.timeline.erasures[name].append(erasure)
        try:
            yield erasure
        finally:
            erasure.when = erasure.when._replace(latest=time.time())

    def _erase(self, erasure: Erasure, arguments: list[str], kill_after: float | None) -> str:
        end = self._run(erasure.actor, arguments, None, kill_after)
        erasure.confirmed = end == DONE
        return end

    def _name(self, command: str) -> str:
        return f"{command}-{next(self._numbers)}"

    def _run(
        self, actor: str, arguments: list[str], generation: int | None, kill_after: float | None
    ) -> str:
        report = self.server.postgres.directory / actor
        log = report.with_suffix(".log")
        environment = {
            "POSTGRES_URI": self.server.uri(actor),
            "LGPERSIST_REPORT_FILE": str(report),
            "LGPERSIST_DEBUG": "1",
        }
        if generation is not None:
            revision = Revision(owner="soak/agent", created=CREATED, generation=generation)
            policy = Policy(rules=self.timeline.rules[generation], revision=revision)
            environment["LGPERSIST_POLICY"] = policy.model_dump_json()
        doom = None if kill_after is None else child.Doom(self.server.admin_uri, actor, kill_after)
        process = _processes.Process(target=child.lgpersist, args=(arguments, environment, doom))
        began = time.time()
        process.start()
        process.join(HUNG_SECONDS)
        if process.exitcode is None:
            process.kill()
            end = "hung"
        elif report.exists() and report.stat().st_size:
            end = json.loads(report.read_text()).get("error", {}).get("reason", DONE)
        elif process.exitcode == -signal.SIGKILL and doom:
            end = KILLED
        else:
            end = f"exit status {process.exitcode}"
        if not self._explained(end, generation, Span(began, time.time())):
            output = log.read_text().splitlines()
            self.tally.object("command failed", f"{arguments} at {began:.3f}: {end}", actor, output)
        self.tally.count("commands", f"{' '.join(arguments[:2])}: {end}")
        report.unlink(missing_ok=True)
        log.unlink()
        return end

    def _explained(self, end: str, generation: int | None, when: Span) -> bool:
        if end in (Reason.POLICY_NOT_INSTALLED, Reason.POLICY_SUPERSEDED):
            return self.timeline.possible(when) != {generation}
        if end in (Reason.DATABASE_UNREACHABLE, Reason.DATABASE_ERROR):
            return self.server.troubled("connection", when) or self.server.troubled("disk", when)
        return end in (DONE, KILLED, Reason.DATABASE_BUSY)
