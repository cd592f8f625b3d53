"""The example agent as a local process, with the variables that its pod would get."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from socket import create_connection

import httpx

from devkit import ROOT
from devkit.cluster import Cluster
from devkit.demo.narrator import show
from devkit.processes import Daemon, free_ports

EXAMPLE = ROOT / "examples" / "agent"
Chat = Callable[..., None]


@contextmanager
def running_agent(cluster: Cluster, uri: str) -> Iterator[Chat]:
    """Gives a function that says something in a thread, and shows the answer."""
    [port] = free_ports(1)
    settings = {
        **cluster.get("configmap", "agent-ttl")["data"],
        "POSTGRES_URI": uri,
        "LISTEN_PORT": str(port),
        "PATH": os.defpath,
    }

    def listens() -> bool:
        with suppress(ConnectionError), create_connection(("127.0.0.1", port)):
            return True
        return False

    def chat(thread: str, text: str, shown: bool = True) -> None:
        reply = httpx.post(
            f"http://127.0.0.1:{port}/{thread}", content=text, trust_env=False, timeout=60
        ).raise_for_status()
        if shown:
            show(f"{thread + ':':7}{text:38}agent: {reply.text}")

    agent = Daemon(
        [sys.executable, EXAMPLE / "agent.py"], cluster.directory / "agent.log", env=settings
    )
    try:
        agent.wait_until(listens)
        yield chat
    finally:
        agent.stop()
