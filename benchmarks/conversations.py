"""A chat agent whose messages are English prose, since compression depends on the text.

The sentences are drawn from the language reference that comes with Python.
"""

import random
import re
from pydoc_data.topics import topics
from typing import Any

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, MessagesState, StateGraph

from benchmarks.lab import Connection

_SENTENCES = sorted(set(re.split(r"(?<=[.?:]) ", " ".join(" ".join(topics.values()).split()))))
_QUESTION_WORDS, _ANSWER_WORDS = 12, 150


class Agent:
    """Three nodes add a message each in every turn. The same seed gives the same words."""

    def __init__(self, connection: Connection, seed: int = 1) -> None:
        self._dice = random.Random(seed)
        (saver := PostgresSaver(connection)).setup()
        builder = StateGraph(MessagesState).add_sequence([(name, self._node) for name in "abc"])
        self._graph = builder.add_edge(START, "a").compile(saver)

    def turn(self, thread_id: str) -> None:
        question: Any = {"messages": [("user", self._text(_QUESTION_WORDS))]}
        self._graph.invoke(question, {"configurable": {"thread_id": thread_id}})

    def _node(self, state: MessagesState) -> dict[str, Any]:
        return {"messages": [("ai", self._text(_ANSWER_WORDS))]}

    def _text(self, length: int) -> str:
        words: list[str] = []
        while len(words) < length:
            words += self._dice.choice(_SENTENCES).split()
        return " ".join(words[:length])
