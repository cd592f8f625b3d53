"""All that runs against PostgreSQL: installing a policy, sweeping under it, and reporting."""

lazy from langgraph_persistence.retention.connection.session import Database
lazy from langgraph_persistence.retention.install.objects import script
lazy from langgraph_persistence.retention.install.uninstall import uninstall
lazy from langgraph_persistence.retention.install_policy import apply
lazy from langgraph_persistence.retention.pace import Progress
lazy from langgraph_persistence.retention.report.inventory import inventory
lazy from langgraph_persistence.retention.report.one_thread import describe_thread
lazy from langgraph_persistence.retention.run_erasure import erase, find_to_erase
lazy from langgraph_persistence.retention.run_sweep import sweep
lazy from langgraph_persistence.retention.threads.commands import delete_threads, set_thread_ttl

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
