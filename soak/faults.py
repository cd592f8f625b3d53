"""The faults. Each says whether it landed: a kill that came too late is not counted."""

import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from devkit.processes import wait_until
from langgraph_persistence.spec.policy import Rules
from langgraph_persistence.spec.reports import Target
from soak import policies, witness
from soak.client import BUSY_THREADS, THREADS
from soak.commands import DONE, KILLED, Commands
from soak.model.facts import Span
from soak.model.timeline import deletes

TARGETS: tuple[Target, ...] = ("threads", "threads", "store")
AIMS = 5


class Faults:
    def __init__(self, seed: int, commands: Commands) -> None:
        self.commands, self.server, self.timeline = commands, commands.server, commands.timeline
        self.random = random.Random(f"{seed} faults")
        self._policies = random.Random(f"{seed} policies")
        self.dumped: Span | None = None
        """When the dump was taken that this round will end by restoring."""
        self.tables_dumped: Span | None = None

    def deck(self) -> list[tuple[str, Callable[[], bool]]]:
        """One of each kind, shuffled."""
        disk = "disk filled" if self.server.disk else "all writes to disk refused"
        kinds = {
            "sweep killed at work": self.kill_sweep,
            "install killed at work": self.kill_install,
            "erasure killed at work": self.kill_erasure,
            "two sweeps at once": self.twin_sweeps,
            "two installs at once": self.twin_installs,
            "sweep with an older policy": self.stale_sweep,
            "install of an older policy": self.stale_install,
            "connections cut": lambda: self._during_a_sweep(self.server.cut_connections),
            "PostgreSQL crashed": lambda: self._during_a_sweep(self.server.crash),
            disk: lambda: self._during_a_sweep(self._fill_disk),
            "policy changed": self.change_policy,
            "dumped and restored": self.dump,
            "tables alone dumped and restored": self.dump_tables,
        }
        return self.random.sample(list(kinds.items()), len(kinds))

    def install(self, rules: Rules | None = None) -> None:
        """Install these rules, or else the newest again, and retry as the controller would."""
        generation = self.commands.propose(rules) if rules else self.timeline.newest
        wait_until(lambda: self.commands.apply(generation) == DONE, "the policy to install", 300)

    def change_policy(self) -> bool:
        self.install(policies.draw(self._policies))
        return True

    def kill_sweep(self) -> bool:
        for _ in range(AIMS):
            target, delay = self.random.choice(TARGETS), self._delay()
            if self.commands.sweep(target, self.timeline.newest, kill_after=delay) == KILLED:
                return True
        return False

    def kill_install(self) -> bool:
        for _ in range(AIMS):
            generation = self.commands.propose(policies.draw(self._policies))
            end = self.commands.apply(generation, kill_after=self._delay())
            if end == KILLED:
                # The application and the sweeps go on under whatever it left.
                time.sleep(0.5)
                break
        self.install()
        return end == KILLED

    def kill_erasure(self) -> bool:
        """It is then run again, as the manual says."""
        for _ in range(AIMS):
            prefix = self.random.choice(THREADS[:BUSY_THREADS])
            selector = "--id-prefix", prefix, [name for name in THREADS if name.startswith(prefix)]
            if self.commands.erase_selected(*selector, kill_after=self._delay()) == KILLED:
                self.commands.erase_selected(*selector)
                return True
        return False

    def twin_sweeps(self) -> bool:
        target = self.random.choice(TARGETS)
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.commands.sweep, [target] * 2, [self.timeline.newest] * 2))
        return True

    def twin_installs(self) -> bool:
        """Of one policy, or of two that race."""
        first = second = self.commands.propose(policies.draw(self._policies))
        if self.random.random() < 0.5:
            second = self.commands.propose(policies.draw(self._policies))
        with ThreadPoolExecutor() as pool:
            ends = list(pool.map(self.commands.apply, (second, first)))
        if ends[0] != DONE:
            self.install()
        return True

    def stale_sweep(self) -> bool:
        self.commands.sweep(self.random.choice(TARGETS), self._older())
        return True

    def stale_install(self) -> bool:
        self.commands.apply(self._older())
        return True

    def dump(self) -> bool:
        self.dumped = self.server.dump()
        return True

    def dump_tables(self) -> bool:
        self.tables_dumped = self.server.dump_tables()
        return True

    def install_one_that_sweeps(self) -> None:
        """Unless the newest policy has thread sweeps that delete."""
        rules = self.timeline.rules[self.timeline.newest]
        while not (deletes(rules) and rules.checkpointer.ttl):
            self.install(rules := policies.draw(self._policies))

    def _fill_disk(self) -> None:
        began = time.time()
        self.server.fill_disk(1.5)
        self.timeline.blind.append(Span(began, time.time()))

    def _delay(self) -> float:
        """Mostly inside the first transaction, and sometimes in or between later ones."""
        return self.random.expovariate(1 / self.random.choice((0.003, 0.03)))

    def _older(self) -> int:
        return self.random.randrange(1, self.timeline.newest)

    def _during_a_sweep(self, fault: Callable[[], None]) -> bool:
        with self.server.admin() as admin:
            witness.await_work(admin, "sweep-%", 1)
        fault()
        return True
