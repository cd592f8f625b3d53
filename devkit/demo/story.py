"""What the demo does. It waits for each outcome that it tells of, and fails without it."""

import json
import sys
from pathlib import Path
from typing import Any

import psycopg

from devkit.cluster import Cluster
from devkit.demo.agent import EXAMPLE, Chat, running_agent
from devkit.demo.narrator import console, heading, kubectl, say, show
from devkit.processes import run, wait_until

RESOURCE = """\
apiVersion: langgraph-persistence.dev/v1alpha1
kind: LangGraphPersistence
metadata: {name: agent}
spec:
  database:
    external: {secretRef: {name: agent-app}}
  checkpointer:
    ttl: {default_ttl: 0.25, sweep_interval_minutes: 1}
  store:
    ttl: {default_ttl: 1, sweep_interval_minutes: 1}
"""
EDIT = {
    "checkpointer": {"ttl": {"default_ttl": 43200, "sweep_interval_minutes": 60}},
    "store": {"ttl": {"default_ttl": 10080, "sweep_interval_minutes": 120}},
}
HISTORY = {"retention": {"threads": {"history": {"keepLast": 10, "keepMinutes": 0}}}}
CRONJOBS = "get cronjobs -o custom-columns=NAME:.metadata.name,SCHEDULE:.spec.schedule"
SETTINGS = "get configmap agent-ttl -o jsonpath={.data.LANGGRAPH_STORE}"


def tell(cluster: Cluster, uri: str) -> None:
    apply_the_resource(cluster, uri)
    heading("An agent that talks and remembers")
    say("examples/agent is a real LangGraph graph, with the standard Postgres saver and store.")
    cluster.kubectl("apply", "-f", EXAMPLE / "deployment.yaml")
    with running_agent(cluster, uri) as chat:
        console.print()
        chat("alice", "remember the parking spot")
        chat("alice", "what do you know?")
        chat("bob", "always remember the birthday")
        chat("bob", "keep this conversation")
        show_data(uri)
        watch_expiry(cluster, uri)
        say("Alice starts afresh, and Bob carries on:\n")
        chat("alice", "what do you know?")
        chat("bob", "what do you know?")
        edit_the_ttls(cluster)
        trim_history(cluster, uri, chat)


def apply_the_resource(cluster: Cluster, uri: str) -> None:
    heading("One resource")
    say(
        "The two ttl blocks are those of langgraph.json, in minutes: here a thread lives for 15 "
        "seconds and a memory for a minute. Without `database`, the operator would also run "
        "PostgreSQL."
    )
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "agent-app"}}
    cluster.apply({**secret, "stringData": {"uri": uri}})
    kubectl(cluster, "apply -f -", RESOURCE)
    kubectl(cluster, "wait --for=condition=Ready lgpersist/agent --timeout=2m")
    say("A Job has put the policy in the database. There are two sweepers, and the store's TTL:")
    kubectl(cluster, CRONJOBS)
    kubectl(cluster, SETTINGS)


def watch_expiry(cluster: Cluster, uri: str) -> None:
    def deleted(target: str) -> int:
        return int(cluster.get("lgpersist/agent")["status"][target]["deletedTotal"])

    heading("Expiry")
    say(
        "Kubernetes fires the sweepers each minute. Waiting for the first after Alice's deadline..."
    )
    wait_until(lambda: deleted("threads"), "a thread to be swept", 180)
    show_data(uri)
    say(
        "Waiting for the parking spot's minute to end. An annotation then asks for a sweep at once."
    )
    unexpired = "SELECT FROM store WHERE expires_at > now()"
    wait_until(lambda: not query(uri, unexpired), "the item to expire")
    kubectl(cluster, "annotate lgpersist agent langgraph-persistence.dev/sweep-now=1")
    wait_until(lambda: deleted("store"), "an item to be swept")
    show_data(uri)
    kubectl(cluster, "get lgpersist")
    show(f"Deleted so far, by its status: {deleted('threads')} thread, {deleted('store')} item")


def edit_the_ttls(cluster: Cluster) -> None:
    heading("A TTL change rolls out")
    say("Now 30 days for threads and 7 for memories.")
    kubectl(cluster, f"patch lgpersist agent --type=merge -p '{json.dumps({'spec': EDIT})}'")
    kubectl(cluster, "wait --for=condition=Ready lgpersist/agent --timeout=2m")
    say("The database has the new policy, and the schedules and the store's settings follow:")
    kubectl(cluster, CRONJOBS)
    kubectl(cluster, SETTINGS)
    wait_until(lambda: len(cluster.list("replicasets")) == 2, "the agent to be restarted")
    say(
        "The agent's Deployment has the label langgraph-persistence.dev/uses=agent, so it is "
        "restarted once to read them. (With no node, its pods stay Pending.)"
    )
    kubectl(cluster, "rollout history deployment/agent")


def trim_history(cluster: Cluster, uri: str, chat: Chat) -> None:
    def trimmed() -> int:
        return int(cluster.get("lgpersist/agent")["status"]["threads"]["trimmedTotal"])

    heading("A thread that is always in use")
    say("Each step saves all messages again. Carol takes 60 turns, and the report shows the cost:")
    for turn in range(60):
        chat("carol", f"question {turn}", shown=False)
    command = ["lgpersist", "report", "--keep-last", "10"]
    report = run(
        [Path(sys.executable).with_name(command[0]), *command[1:]], env={"POSTGRES_URI": uri}
    )
    console.print()
    show(f"$ {' '.join(command)}", "bold")
    show(next(section for section in report.split("\n\n") if section.startswith("History")))
    kubectl(cluster, f"patch lgpersist agent --type=merge -p '{json.dumps({'spec': HISTORY})}'")
    kubectl(cluster, "wait --for=condition=Ready lgpersist/agent --timeout=2m")
    chat("carol", "still there?")
    kubectl(cluster, "annotate --overwrite lgpersist agent langgraph-persistence.dev/sweep-now=2")
    wait_until(trimmed, "a thread to be trimmed")
    show_data(uri)
    say("Her latest state is whole:\n")
    chat("carol", "and now?")


def query(uri: str, statement: str) -> list[tuple[Any, ...]]:
    with psycopg.connect(uri) as database:
        return database.execute(statement).fetchall()


def show_data(uri: str) -> None:
    threads = query(uri, "SELECT thread_id, count(*) FROM checkpoints GROUP BY 1 ORDER BY 1")
    items = query(uri, "SELECT key, expires_at IS NULL FROM store ORDER BY 1")
    say("In the database:")
    show("threads:  " + ", ".join(f"{name} ({count} checkpoints)" for name, count in threads))
    show(
        "memories: " + ", ".join(f"{key} ({'kept' if kept else 'expires'})" for key, kept in items)
    )
