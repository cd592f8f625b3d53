"""The application's own table, whose rows `alsoDelete` must take with a thread, and only then."""

from soak.model.facts import APPLICATION, Change, Span
from soak.model.timeline import Timeline
from soak.tally import Violation


class Chats:
    def __init__(self) -> None:
        self.listed: dict[str, Span] = {}
        """When each row was inserted."""
        self.owed: dict[str, Change] = {}
        """The deletions of threads whose rows have yet to follow."""
        self._ended: dict[str, str] = {}
        """The transaction that last deleted or erased each thread."""

    def thread_ended(self, change: Change, timeline: Timeline) -> None:
        name = change.subject
        self._ended[name] = change.transaction
        saw_the_row = name in self.listed and self.listed[name].latest < change.when.earliest
        if saw_the_row and all(_switched_on(change, timeline)):
            self.owed.setdefault(name, change)

    def replay(self, change: Change, timeline: Timeline) -> str | None:
        """Return what to count the change as, if anything."""
        name = change.subject
        if change.kind == "list":
            self.listed[name] = change.when
            return None
        del self.listed[name]
        if change.actor == APPLICATION:
            return None
        if name in self.owed and self.owed[name].transaction == change.transaction:
            del self.owed[name]
        its_thread_went = self._ended.get(name) == change.transaction
        if not (its_thread_went or timeline.erases(change.actor, name)):
            raise Violation("chat deleted without its thread", str(change))
        if not any(_switched_on(change, timeline)):
            raise Violation("deleted outside the policy", f"{change}, with no alsoDelete")
        return "chats deleted with their thread"


def _switched_on(change: Change, timeline: Timeline) -> list[bool]:
    policies = timeline.possible_rules(change.when)
    return [bool(rules.retention.threads.also_delete) for rules in policies]
