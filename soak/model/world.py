"""Every thread and item that the model knows."""

from collections.abc import Iterable

from soak.model.chats import Chats
from soak.model.facts import Change
from soak.model.items import Item
from soak.model.threads import Thread
from soak.model.timeline import Timeline
from soak.tally import Tally, Violation


class World:
    def __init__(self) -> None:
        self.threads: dict[str, Thread] = {}
        self.items: dict[str, Item] = {}
        self.chats = Chats()

    def replay(self, changes: Iterable[Change], timeline: Timeline, tally: Tally) -> None:
        for change in changes:
            name = change.subject
            subject: Thread | Item | Chats
            if change.kind in ("put", "refresh", "drop"):
                subject = self.items.setdefault(name, Item())
            elif change.kind in ("list", "unlist"):
                subject = self.chats
            else:
                subject = self.threads.setdefault(name, Thread(name))
            try:
                if outcome := subject.replay(change, timeline):
                    tally.count("outcomes", outcome)
                if outcome in ("threads deleted", "threads erased"):
                    self.chats.thread_ended(change, timeline)
            except Violation as violation:
                tally.object(violation.rule, violation.detail, name, self.story(name, timeline))

    def story(self, name: str, timeline: Timeline) -> list[str]:
        """What to read first when a violation names this thread or item."""
        subject = self.threads.get(name) or self.items.get(name)
        if subject is None:
            return []
        lines = [str(change) for change in subject.history]
        lines += timeline.describe(subject.history[0].when.earliest)
        return [*lines, str(subject.life)] if isinstance(subject, Thread) else lines
