"""A LangGraph application for any release. Usage: app.py MODE COMMAND NAME..., as app.mjs."""

import asyncio
import json
import operator
import os
import sys
from typing import Annotated, TypedDict

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import START, StateGraph
from langgraph.store.postgres import AsyncPostgresStore, PostgresStore
from langgraph.types import Command, interrupt

mode, command, *names = sys.argv[1:]
uri = os.environ["POSTGRES_URI"]
options = {"ttl": json.loads(os.environ.get("STORE_TTL", "{}"))}
if os.environ.get("VECTORS"):
    options["index"] = {
        "dims": 3,
        "embed": lambda texts: [[float(len(t)), 1.0, 2.0] for t in texts],
    }
start = {"checkpoint_id": "removed"} if command == "late" else {}
given = Command(resume="yes") if command == "resume" else {"log": ["hi"]}
run_options = {"durability": "exit"} if mode == "exit" else {}


class State(TypedDict, total=False):
    log: Annotated[list, operator.add]
    profile: str


def reply(state):
    word = interrupt("question") if os.environ.get("ASK") else "hello"
    return {"log": [word]} | ({} if "profile" in state else {"profile": "gold"})


builder = StateGraph(State).add_node("reply", reply).add_edge(START, "reply")


def run():
    with (
        PostgresSaver.from_conn_string(uri) as saver,
        PostgresStore.from_conn_string(uri, **options) as store,
    ):
        saver.setup()
        store.setup()
        for name in names:
            config = {"configurable": {"thread_id": name, **start}}
            yield builder.compile(saver).invoke(given, config, **run_options)
            store.put(("user", "notes"), name, {"text": name})


async def run_async():
    results = []
    async with (
        AsyncPostgresSaver.from_conn_string(uri) as saver,
        AsyncPostgresStore.from_conn_string(uri, **options) as store,
    ):
        await saver.setup()
        await store.setup()
        for name in names:
            config = {"configurable": {"thread_id": name, **start}}
            results.append(await builder.compile(saver).ainvoke(given, config))
            await store.aput(("user", "notes"), name, {"text": name})
    return results


try:
    results = asyncio.run(run_async()) if mode == "async" else list(run())
except Exception as error:
    results = [str(error)]
print(json.dumps(results[-1] if results else None, default=str))
