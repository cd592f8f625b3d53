"""PostgreSQL settings for a managed database that is filled and swept all day."""

from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.fields import to_bytes

MIB = 2**20
ASSUMED_MEMORY = "512Mi"

FIXED_SETTINGS: dict[str, int | str] = {
    # Space that a sweep frees is reused only after a vacuum, and the default waits until a fifth
    # of a table is dead.
    "autovacuum_vacuum_scale_factor": "0.02",
    "autovacuum_vacuum_insert_scale_factor": "0.05",
    "autovacuum_analyze_scale_factor": "0.05",
    "autovacuum_naptime": "20s",
    "autovacuum_vacuum_cost_limit": 1000,
    "random_page_cost": "1.1",
    # LangGraph's queries are short: compiling one costs more than running it.
    "jit": "off",
    # A pod that vanishes sends no reset, and its locks would be held for two hours.
    "tcp_keepalives_idle": 60,
    "tcp_keepalives_interval": 10,
    # Huge pages that the node has but the pod was not granted end in a bus error.
    "huge_pages": "off",
}


def parameters(managed: Managed) -> dict[str, int | str]:
    resources = managed.resources
    memory = to_bytes(resources.limits.memory or resources.requests.memory or ASSUMED_MEMORY) // MIB

    def share(divisor: int, least: int, most: int) -> str:
        return f"{min(max(memory // divisor, least), most)}MB"

    return {
        "shared_buffers": share(4, 16, 65_536),
        "effective_cache_size": share(2, 32, 1_048_576),
        "maintenance_work_mem": share(16, 8, 2048),
        "work_mem": share(256, 2, 64),
        **FIXED_SETTINGS,
        **managed.parameters,
    }
