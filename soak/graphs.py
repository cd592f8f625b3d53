"""The application: graphs whose state shows by itself whether any of it has been lost.

Every step adds one entry to `log` and one to `steps`, and only the very first sets `profile`.
LangGraph keeps the number in the checkpoint and the other two in blobs or writes, so a checkpoint
that has outlived those contradicts itself.
"""

import operator
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from langgraph.channels.delta import DeltaChannel
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

Builder = StateGraph[Any, Any, Any, Any]
Update = dict[str, Any]
SHAPES = ("plain", "branches", "subgraph", "delta")


@dataclass
class Turn:
    """What the working node does in this run."""

    asks: bool = False
    meanwhile: Callable[[], object] = lambda: None


def _extend(log: list[str], writes: Sequence[list[str]]) -> list[str]:
    return [*log, *(entry for write in writes for entry in write)]


class State(TypedDict, total=False):
    log: Annotated[list[str], operator.add]
    steps: Annotated[int, operator.add]
    profile: dict[str, str]


class DeltaState(TypedDict, total=False):
    log: Annotated[list[str], DeltaChannel(_extend, snapshot_frequency=5)]
    steps: Annotated[int, operator.add]
    profile: dict[str, str]


def is_whole(state: Mapping[str, Any]) -> bool:
    steps: int = state.get("steps", 0)
    return len(state.get("log", [])) == steps and ("profile" in state) == (steps > 0)


def _step(name: str) -> Update:
    return {"log": [name], "steps": 1}


def _greet(state: Any) -> Update:
    profile = {"private": secrets.token_hex(8)}
    return _step("greet") | ({} if state.get("steps") else {"profile": profile})


def _work(state: Any, runtime: Runtime[Turn]) -> Update:
    runtime.context.meanwhile()
    return _step(interrupt("go on?") if runtime.context.asks else "work")


def _chain(schema: type, *nodes: Any) -> Builder:
    builder: Builder = StateGraph(schema, context_schema=Turn)
    return builder.add_sequence(nodes).add_edge(START, nodes[0].__name__)


def build(shape: str) -> Builder:
    if shape == "subgraph":
        inner = _chain(State, _greet, _work).compile()

        def delegate(state: Any) -> Update:
            result = inner.invoke({"log": []})
            # A torn inner state shows as a miscount in the outer one.
            return _step("delegate") | {"steps": int(is_whole(result))}

        return _chain(State, _greet, delegate)
    builder = _chain(DeltaState if shape == "delta" else State, _greet, _work)
    if shape == "branches":
        builder.add_node("aside", lambda state: _step("aside"))
        builder.add_edge("_greet", "aside").add_edge("aside", END)
    return builder
