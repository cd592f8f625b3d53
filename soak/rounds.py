"""The course of a soak: an application with no policy, then rounds of faults, then a last sweep."""

import copy
import math
import random
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial

from soak import policies, witness
from soak.checks import Inspection
from soak.client import Client
from soak.commands import DONE, Commands
from soak.faults import TARGETS, Faults
from soak.model.facts import Span
from soak.model.terms import sweeps_threads
from soak.model.timeline import Timeline
from soak.model.world import World
from soak.server import Server
from soak.session import Session
from soak.tally import Tally

CLIENTS = 6
Worker = Callable[[threading.Event], None]


class Soak:
    def __init__(self, server: Server, tally: Tally, seed: int, pace: int, ends_at: float) -> None:
        """`pace` is the number of operations from one fault to the next."""
        self.server, self.tally, self.pace, self.ends_at = server, tally, pace, ends_at
        self.timeline, self.world = Timeline(), World()
        self.commands = Commands(server, self.timeline, tally)
        self.faults = Faults(seed, self.commands)
        self.clients = [Client(f"client{n}", seed, self.commands) for n in range(CLIENTS)]
        self.random = random.Random(f"{seed} sweeps")

    def begin(self) -> None:
        """Threads and items from before the policy, which is then installed under their feet."""
        with closing(Session(self.server)) as session, self.server.admin() as admin:
            session.saver.setup()
            session.store.setup()
            session.connection.execute("CREATE TABLE chats (id text PRIMARY KEY)")
            witness.install(admin)
        self.server.add_role()
        with _running([partial(client.work, governed=False) for client in self.clients]):
            self._await_operations(self.tally.total("operations") + max(self.pace, 200))
            self.faults.kill_install()
            self.faults.install(policies.FIRST)

    def round(self) -> None:
        began = time.time()
        with _running([self._sweep_often, *(client.work for client in self.clients)]):
            start = self.tally.total("operations")
            for number, (kind, fault) in enumerate(self.faults.deck(), 1):
                if self._goes_on() and fault():
                    self.tally.count("faults", kind)
                self._await_operations(start + number * self.pace)
        at_the_start = copy.deepcopy(self.world)
        self._settle(began)
        # The later dump first: one from a future that the database has lost is an import.
        tables, whole = self.faults.tables_dumped, self.faults.dumped
        if tables and whole and tables > whole and not self.tally.violations:
            self._restore_tables()
        if whole and not self.tally.violations:
            self._restore(at_the_start)
        unseen = {
            "writes with the triggers off": self.server.triggers_off,
            "role revoked, and replaced": self.server.role_revoked,
        }
        for kind, blindness in unseen.items():
            if not self.tally.violations:
                self._write_unseen(blindness)
                self.tally.count("faults", kind)
        if self.faults.tables_dumped and not self.tally.violations:
            self._restore_tables()

    def end(self) -> None:
        began = time.time()
        self.faults.install(policies.LAST)
        time.sleep(policies.GRACE_SECONDS + min(policies.THREAD_SECONDS))
        self._settle(began)

    def _restore(self, at_the_start: World) -> None:
        """The dump holds the journal too, up to its own moment, so the model goes back with it."""
        assert self.faults.dumped
        self.server.restore()
        self._forget_the_past()
        began = time.time()
        self.timeline.restore(self.faults.dumped, began)
        self.world, self.faults.dumped = at_the_start, None
        with self.server.admin() as admin:
            self.world.replay(witness.drain(admin), self.timeline, Tally())
        self.commands.sweep("threads", self.timeline.newest)
        self.faults.install()
        self._settle(began)

    def _write_unseen(self, blindness: Callable[[], AbstractContextManager[None]]) -> None:
        """Threads are used, fall due by the ledger, and are then written where it can't see.

        No sweep runs meanwhile: with no trigger, nothing orders a write against a deletion.
        """
        began = time.time()
        self.faults.install_one_that_sweeps()
        self._chat(0.3)
        time.sleep(self.random.choice(policies.THREAD_SECONDS[:2]))
        with blindness():
            since = time.time()
            self._chat(0.4)
        self.timeline.blind.append(Span(since, time.time()))
        self._settle(began)

    def _chat(self, seconds: float) -> None:
        with _running([client.chat for client in self.clients]):
            time.sleep(seconds)

    def _restore_tables(self) -> None:
        """As the manual says, what the application has deleted since is then deleted again."""
        began, self.faults.tables_dumped = time.time(), None
        self.server.restore_tables()
        self._forget_the_past()
        with self.server.admin() as admin, closing(Session(self.server)) as session:
            for name, rows in witness.thread_rows(admin).items():
                thread = self.world.threads.get(name)
                wanted = thread and (thread.life.has_root or thread.deleted_by_us)
                if not (wanted and any(row.is_root_checkpoint for row in rows)):
                    session.saver.delete_thread(name)
            witness.drain(admin)
            stored, checkpoints = witness.thread_rows(admin), witness.checkpoints(admin)
        for name, thread in self.world.threads.items():
            first_ts = min((each.ts for each in checkpoints[name].values()), default=math.inf)
            if outcome := thread.restore(stored[name], first_ts, began, self.timeline):
                self.tally.count("outcomes", outcome)
        self._settle(began)

    def _forget_the_past(self) -> None:
        Client.bookmarks.clear()
        Client.texts_under_a_name.clear()
        self.timeline.erased_texts.clear()

    def _settle(self, began: float) -> None:
        self.server.await_silence()
        swept_at = time.time()
        # Twice: on a slow machine even a sweep's own second connection can make it give way.
        for target in sorted(set(TARGETS)) * 2:
            if (end := self.commands.sweep(target, self.timeline.newest)) != DONE:
                self.tally.object("command failed", f"sweep {target}, with no fault on: {end}")
        with self.server.admin() as admin:
            changes = witness.drain(admin)
        self.world.replay(changes, self.timeline, self.tally)
        Inspection(self.commands, self.world).run(changes, began, swept_at)
        for violation in self.tally.violations:
            violation.story = violation.story or self.world.story(violation.subject, self.timeline)
        # An apply finds all that the sweeps have not, so the next round may count on that.
        if sweeps_threads(self.timeline.rules[self.timeline.newest]):
            self.faults.install()
            for thread in self.world.threads.values():
                thread.life.found_by(time.time())

    def _sweep_often(self, stop: threading.Event) -> None:
        """As a CronJob does, with its policy, or as cron does, with none."""
        while not stop.wait(self.random.uniform(0, 0.5)):
            given = self.timeline.newest if self.random.random() < 0.7 else None
            self.commands.sweep(self.random.choice(TARGETS), given)

    def _goes_on(self) -> bool:
        return not self.tally.violations and time.monotonic() < self.ends_at

    def _await_operations(self, total: int) -> None:
        while self._goes_on() and self.tally.total("operations") < total:
            time.sleep(0.05)


@contextmanager
def _running(workers: list[Worker]) -> Iterator[None]:
    stop = threading.Event()
    with ThreadPoolExecutor(len(workers)) as pool:
        futures = [pool.submit(worker, stop) for worker in workers]
        try:
            yield
        finally:
            stop.set()
    for future in futures:
        future.result()
