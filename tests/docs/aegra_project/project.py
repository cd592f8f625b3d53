"""What Aegra serves in the recipe's test: one graph, and users who name themselves."""

from langgraph.graph import START, MessagesState, StateGraph
from langgraph_sdk import Auth

builder = StateGraph(MessagesState)
builder.add_node("reply", lambda state: {"messages": [("ai", "Hello")]})
graph = builder.add_edge(START, "reply").compile()

auth = Auth()


@auth.authenticate
async def authenticate(headers):
    return {"identity": headers["x-user"]}
