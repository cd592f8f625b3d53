"""All that runs against PostgreSQL: installing a policy, sweeping under it, and reporting."""

from langgraph_persistence.retention.connection.session import Database
from langgraph_persistence.retention.install.objects import script
from langgraph_persistence.retention.install.uninstall import uninstall
from langgraph_persistence.retention.install_policy import apply
from langgraph_persistence.retention.pace import Progress
from langgraph_persistence.retention.report.inventory import inventory
from langgraph_persistence.retention.report.one_thread import describe_thread
from langgraph_persistence.retention.run_erasure import erase, find_to_erase
from langgraph_persistence.retention.run_sweep import sweep
from langgraph_persistence.retention.threads.commands import delete_threads, set_thread_ttl

__all__ = [
    "Database",
    "Progress",
    "apply",
    "delete_threads",
    "describe_thread",
    "erase",
    "find_to_erase",
    "inventory",
    "script",
    "set_thread_ttl",
    "sweep",
    "uninstall",
]
