"""One user of the application, who does random things to threads and store items."""

import random
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from langgraph.types import Command
from psycopg.types.json import Jsonb

from soak import graphs, policies
from soak.commands import DONE, Commands
from soak.model.facts import PLACEHOLDER, Span
from soak.session import RefusedError, Session, config, excuse, user_of

THREADS = [f"{shape}-{number}" for number in range(150) for shape in graphs.SHAPES]
BUSY_THREADS = 40
DURABILITIES: tuple[str, ...] = ("sync", "async", "exit")
# A refresh turns the first three into no time at all, and the last into a minute.
ITEM_SECONDS = (1, 2, 4, 40, None, None)


class Client:
    _in_use = {name: threading.Lock() for name in THREADS}
    bookmarks: dict[str, str] = {}
    """A past checkpoint of each thread, until the application deletes it."""
    texts_under_a_name: set[str] = set()
    """Those in threads of which a checkpoint has named the user."""

    def __init__(self, name: str, seed: int, commands: Commands) -> None:
        self.name, self.commands, self.tally = name, commands, commands.tally
        self.random = random.Random(f"{seed} {name}")
        self.subject = ""
        self._durabilities = DURABILITIES

    def work(self, stop: threading.Event, governed: bool = True) -> None:
        """Without `governed`, it does only what is possible before the first policy."""
        weights = {
            self.run_graph: 13,
            self.run_graph_async: 2,
            self.run_several_at_once: 0.7,
            self.run_from_the_past: 1,
            self.get_state: 3,
            self.delete_thread: 1.5,
            self.delete_threads_in_bulk: 0.2,
            self.put_item: 35,
            self.get_item: 32,
            self.search_items: 4,
            self.delete_item: 4,
        }
        if governed:
            weights |= {
                self.set_thread_ttl: 1.5,
                self.approve_late: 1,
                self.erase_thread: 0.1,
                self.erase_by_selector: 0.2,
                self.erase_in_transaction: 0.4,
                self.erase_namespace: 0.15,
                self.erase_during_run: 0.15,
                self.run_slow_node: 0.2,
            }
        self._repeat(weights, stop)

    def chat(self, stop: threading.Event) -> None:
        """For when no trigger can see. Then only an input checkpoint shows that an id is reused."""
        self._durabilities = ("sync", "async")
        self._repeat({self.run_graph: 10, self.delete_thread: 1}, stop)
        self._durabilities = DURABILITIES

    def _repeat(self, weights: dict[Any, float], stop: threading.Event) -> None:
        while not stop.is_set():
            connected_at, session = time.time(), None
            try:
                session = Session(self.commands.server)
                while not stop.is_set():
                    [operation] = self.random.choices(list(weights), list(weights.values()))
                    self.tally.count("operations", operation.__name__)
                    operation(session)
            except Exception as error:
                if fault := excuse(error, self.commands.server, connected_at):
                    self.tally.count("outcomes", fault)
                else:
                    trace = "".join(traceback.format_exception(error)).splitlines()[-12:]
                    detail = f"at {time.time():.3f}: {error!r}"
                    self.tally.object("application error", detail, self.subject, trace)
                stop.wait(0.5)
            finally:
                if session:
                    session.close()

    @contextmanager
    def _thread(self, among: list[str] | None = None) -> Iterator[str]:
        """One that no other client is using: LangGraph tears one that is deleted during a run."""
        among = among or (THREADS[:BUSY_THREADS] if self.random.random() < 0.6 else THREADS)
        while not self._in_use[name := self.random.choice(among)].acquire(blocking=False):
            pass
        self.subject = name
        try:
            yield name
        finally:
            self._in_use[name].release()

    def _invoke(
        self,
        session: Session,
        name: str,
        turn: graphs.Turn,
        invoke: Any = None,
        /,
        *,
        alone: bool = True,
        **start: str,
    ) -> None:
        graph, began = session.graph(name), time.time()
        # Later runs leave these out, so that pruning and trimming have to remember them.
        metadata = {"user": user_of(name), "plan": self.random.choice(policies.PLANS)}
        metadata = {key: metadata[key] for key in metadata if alone and self.random.random() < 0.4}
        durability = self.random.choice(self._durabilities)
        given: object = {"log": []}
        if not start and (state := graph.get_state(config(name))).created_at:
            self.bookmarks[name] = state.config["configurable"]["checkpoint_id"]
            if state.interrupts:
                given, turn.asks = Command(resume="yes"), True
                self.tally.count("outcomes", "interrupts resumed")
        session.connection.execute("INSERT INTO chats VALUES (%s) ON CONFLICT DO NOTHING", (name,))
        try:
            result = (invoke or graph.invoke)(
                given, config(name, **start, **metadata), context=turn, durability=durability
            )
        except RefusedError:
            self.tally.count("outcomes", "late writes refused")
            if alone and not start:
                self.commands.timeline.refusals.append((name, Span(began, time.time())))
            return
        if "user" in metadata:
            self.texts_under_a_name.update((result or {}).get("profile", {}).values())
        if not graphs.is_whole(result or {}):
            detail = f"a run ({durability}, {given}) returned {result} at {time.time():.3f}"
            self.tally.object("partial thread", detail, name)

    def run_graph(self, session: Session) -> None:
        with self._thread() as name:
            self._invoke(session, name, graphs.Turn(asks=self.random.random() < 0.25))

    def run_graph_async(self, session: Session) -> None:
        with self._thread() as name:
            turn = graphs.Turn(asks=self.random.random() < 0.25)
            self._invoke(session, name, turn, session.invoke_async)

    def run_several_at_once(self, session: Session) -> None:
        """Not with a DeltaChannel, whose runs from one checkpoint replay each other's writes."""
        among = [name for name in THREADS[:BUSY_THREADS] if not name.startswith("delta")]
        with self._thread(among) as name, ThreadPoolExecutor() as pool:
            runs = [
                pool.submit(self._invoke, session, name, graphs.Turn(), invoke, alone=False)
                for invoke in (None, session.invoke_async, session.invoke_async)
            ]
            for run in runs:
                run.result()

    def approve_late(self, session: Session) -> None:
        found = session.connection.execute(
            "SELECT thread_id FROM checkpoints GROUP BY 1 HAVING max(checkpoint_id) ^@ %s",
            (PLACEHOLDER,),
        ).fetchall()
        if not (
            expired := [
                row["thread_id"] for row in found if not self._in_use[row["thread_id"]].locked()
            ]
        ):
            return
        with self._thread(expired) as name:
            graph, ran = session.graph(name), threading.Event()
            before = graph.get_state(config(name)).config
            if not before["configurable"].get("checkpoint_id", "").startswith(PLACEHOLDER):
                return
            options = {"context": graphs.Turn(meanwhile=ran.set)}
            try:
                graph.invoke(Command(resume="yes"), config(name), **options)
            except RefusedError:
                if not ran.is_set():
                    self.tally.count("outcomes", "late approvals refused")
                    return
            # Unless it was erased just now, which leaves nothing.
            if session.saver.get_tuple(before):
                self.tally.object("late approval ran", f"at {time.time():.3f}", name)

    def run_slow_node(self, session: Session) -> None:
        pause = self.random.choice(policies.THREAD_SECONDS) + 1
        with self._thread() as name:
            self._invoke(session, name, graphs.Turn(meanwhile=lambda: time.sleep(pause)))

    def erase_during_run(self, session: Session) -> None:
        with self._thread() as name:
            self._invoke(session, name, graphs.Turn(meanwhile=lambda: self.commands.erase(name)))

    def run_from_the_past(self, session: Session) -> None:
        with self._thread(THREADS[: BUSY_THREADS * 2 : len(graphs.SHAPES)]) as name:
            start = {"checkpoint_id": self.bookmarks[name]} if name in self.bookmarks else {}
            self._invoke(session, name, graphs.Turn(), alone=True, **start)

    def get_state(self, session: Session) -> None:
        with self._thread() as name:
            session.graph(name).get_state(config(name))

    def delete_thread(self, session: Session) -> None:
        with self._thread() as name:
            self.bookmarks.pop(name, None)
            session.saver.delete_thread(name)

    def delete_threads_in_bulk(self, session: Session) -> None:
        with ExitStack() as held:
            names = [held.enter_context(self._thread(THREADS)) for _ in range(10)]
            for name in names:
                self.bookmarks.pop(name, None)
            session.saver.prune(names, strategy="delete")

    def erase_thread(self, session: Session) -> None:
        self.commands.erase(self.random.choice(THREADS[:BUSY_THREADS]))

    def erase_by_selector(self, session: Session) -> None:
        """The selector finds other threads too, on which other clients may be running."""
        with self._thread(THREADS[:BUSY_THREADS]) as name:
            profile = session.graph(name).get_state(config(name)).values.get("profile", {})
            user, others = user_of(name), self.random.sample(THREADS[:BUSY_THREADS], 3)
            selectors = [
                ("--metadata", f"user={user}", [each for each in THREADS if user_of(each) == user]),
                ("--id-prefix", name, [each for each in THREADS if each.startswith(name)]),
                ("--ids", "\r\n".join([name, *others]), [name, *others]),
            ]
            selector, texts = self.random.choice(selectors), set(profile.values())
            if selector[0] == "--metadata":
                texts &= self.texts_under_a_name
            if self.commands.erase_selected(*selector) == DONE:
                self.commands.timeline.erased_texts |= texts

    def erase_in_transaction(self, session: Session) -> None:
        name, connection = self.random.choice(THREADS[:BUSY_THREADS]), session.connection
        self.subject, undone = name, self.random.random() < 0.2
        with self.commands.erasing([name]) as erasure:
            with connection.transaction(force_rollback=undone):
                # So that the journal tells this from the application's own deletions.
                connection.execute(
                    "SELECT set_config('application_name', %s, true)", (erasure.actor,)
                )
                connection.execute("SELECT langgraph_ttl.erase_thread(%s)", (name,))
                time.sleep(self.random.choice((0, 0, 0.3)))
            erasure.confirmed = not undone

    def erase_namespace(self, session: Session) -> None:
        namespace = ".".join(self._item()[0])
        if self.commands.erase_selected("--store-namespace", namespace, [namespace]) == DONE:
            for table in "store", "store_vectors":
                left = f"SELECT FROM {table} WHERE prefix = %s"
                if session.connection.execute(left, (namespace,)).rowcount:
                    self.tally.object("erased but readable", f"in {table}", namespace)

    def set_thread_ttl(self, session: Session) -> None:
        seconds = self.random.choice((*policies.THREAD_SECONDS, 8, None))
        strategy = self.random.choice(("delete", "keep_latest", None))
        with self._thread() as name:
            session.connection.execute(
                "INSERT INTO soak.journal (kind, subject, detail) SELECT 'override', %s, %s"
                " FROM langgraph_ttl.set_thread_ttl(%s, %s, strategy => %s)",
                (
                    *(name, Jsonb({"seconds": seconds, "strategy": strategy})),
                    *(name, seconds and seconds / 60, strategy),
                ),
            )

    def _item(self) -> tuple[tuple[str, ...], str]:
        """Each client has its own, so that no deadlock is the application's own doing."""
        shelf, key = str(self.random.randrange(12)), str(int(self.random.expovariate(0.15)))
        self.subject = f"{self.name}.{shelf}/{key}"
        return (self.name, shelf), key

    def put_item(self, session: Session) -> None:
        seconds = self.random.choice(ITEM_SECONDS)
        value = {"seconds": seconds, "nonce": self.random.random()}
        session.store.put(*self._item(), value, ttl=seconds and seconds / 60)

    def get_item(self, session: Session) -> None:
        session.store.get(*self._item(), refresh_ttl=self.random.random() < 0.5)

    def search_items(self, session: Session) -> None:
        session.store.search(self._item()[0], limit=5, refresh_ttl=self.random.random() < 0.5)

    def delete_item(self, session: Session) -> None:
        session.store.delete(*self._item())
