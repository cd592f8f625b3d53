"""A LangGraph agent with conversations and long-term memory. It needs no model and no API key.

POST a message to /THREAD_ID, or with metadata for retention rules to /THREAD_ID?plan=pro:
    remember TEXT            store it, with the default TTL
    always remember TEXT     store it for ever
    keep this conversation   exempt this thread from expiry
    anything else            get the turn's number and what is remembered
"""

import json
import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.postgres import PostgresStore
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

MEMORIES = ("memories",)

pool = ConnectionPool(
    os.environ["POSTGRES_URI"],
    kwargs={"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row},
    min_size=1,
    max_size=4,
    check=ConnectionPool.check_connection,  # to carry on after the database restarts
    open=True,
)
checkpointer = PostgresSaver(pool)
# The one line that the operator asks of an application. Threads need none.
store = PostgresStore(pool, ttl=json.loads(os.environ["LANGGRAPH_STORE"])["ttl"])


def answer(state: MessagesState, config) -> MessagesState:
    text = state["messages"][-1].content
    if text.startswith("remember "):
        store.put(MEMORIES, text.removeprefix("remember "), {})
        reply = "I will, for a while."
    elif text.startswith("always remember "):
        store.put(MEMORIES, text.removeprefix("always remember "), {}, ttl=None)
        reply = "I will, for ever."
    elif text == "keep this conversation":
        with pool.connection() as connection:
            thread_id = config["configurable"]["thread_id"]
            connection.execute("SELECT langgraph_ttl.set_thread_ttl(%s, NULL)", [thread_id])
        reply = "It will not expire."
    else:
        known = ", ".join(sorted(item.key for item in store.search(MEMORIES))) or "nothing"
        reply = f"This is turn {len(state['messages']) // 2 + 1}. I remember {known}."
    return {"messages": [("ai", reply)]}


graph = (
    StateGraph(MessagesState)
    .add_node(answer)
    .add_edge(START, "answer")
    .compile(checkpointer=checkpointer, store=store)
)


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        thread_id, _, query = self.path.strip("/").partition("?")
        thread = {"configurable": {"thread_id": thread_id}, "metadata": dict(parse_qsl(query))}
        state = graph.invoke({"messages": [("user", text)]}, thread)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{state['messages'][-1].content}\n".encode())


if __name__ == "__main__":
    # A container's first process ignores SIGTERM unless it has a handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    checkpointer.setup()
    store.setup()
    address = os.environ.get("LISTEN_HOST", "127.0.0.1"), int(os.environ.get("LISTEN_PORT", 8000))
    ThreadingHTTPServer(address, Chat).serve_forever()
