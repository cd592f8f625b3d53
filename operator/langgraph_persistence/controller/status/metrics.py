"""Prometheus metrics. Those of resources are read from their status, so a restart resets none."""

from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.queue import WorkQueue
from langgraph_persistence.controller.status.publish import read_status
from langgraph_persistence.manifests.cronjob import TARGETS
from langgraph_persistence.spec.status import BackupStatus, SweeperStatus

_PER_SWEEPER: dict[str, tuple[str, Callable[[SweeperStatus], float | None]]] = {
    "lgpersist_sweep_last_success_timestamp_seconds": (
        "When a sweep last succeeded.",
        lambda state: state.last_success_time.timestamp() if state.last_success_time else None,
    ),
    "lgpersist_deleted_total": ("Threads or items deleted.", lambda state: state.deleted_total),
    "lgpersist_pruned_total": ("Threads pruned.", lambda state: state.pruned_total),
    "lgpersist_trimmed_total": ("Histories shortened.", lambda state: state.trimmed_total),
    "lgpersist_backlog": ("What was due and survived the last sweep.", lambda state: state.backlog),
    "lgpersist_oldest_overdue_seconds": (
        "How long the oldest of the backlog had been due at the last sweep.",
        lambda state: state.oldest_overdue_seconds,
    ),
    "lgpersist_stored_bytes": ("Disk space of the swept tables.", lambda state: state.stored_bytes),
}

_OF_BACKUPS: dict[str, tuple[str, Callable[[BackupStatus], float | None]]] = {
    "lgpersist_backup_last_success_timestamp_seconds": (
        "When a backup was last complete.",
        lambda state: state.last_success_time.timestamp() if state.last_success_time else None,
    ),
    "lgpersist_backup_bytes": ("Size of the newest backup.", lambda state: state.size_bytes),
}


class Metrics(Collector):
    def __init__(self, cache: Cache, queue: WorkQueue) -> None:
        self._cache = cache
        self.registry = registry = CollectorRegistry()
        self.errors = Counter(
            "lgpersist_reconcile_errors", "Reconciles in which a request failed.", registry=registry
        )
        self.duration = Histogram(
            "lgpersist_reconcile_duration_seconds", "Time of one reconcile.", registry=registry
        )
        depth = Gauge("lgpersist_queue_depth", "Resources waiting their turn.", registry=registry)
        depth.set_function(lambda: len(queue))
        ProcessCollector(registry=registry)
        registry.register(self)

    def collect(self) -> Iterator[Metric]:
        statuses = [(cached.owner, read_status(cached)) for cached in self._cache.resources()]
        conditions = GaugeMetricFamily(
            "lgpersist_condition",
            "1 for each condition that a resource has.",
            labels=["namespace", "name", "type", "status", "reason"],
        )
        for key, status in statuses:
            for each in status.conditions:
                conditions.add_metric([*key, each.type, each.status, each.reason], 1)
        yield conditions
        for name, (text, read_backup) in _OF_BACKUPS.items():
            gauge = GaugeMetricFamily(name, text, labels=["namespace", "name"])
            for key, status in statuses:
                if status.backup and (value := read_backup(status.backup)) is not None:
                    gauge.add_metric(key, value)
            yield gauge
        for name, (text, read) in _PER_SWEEPER.items():
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = kind(name, text, labels=["namespace", "name", "target"])
            for key, status in statuses:
                for target in TARGETS:
                    state = status.sweeper(target)
                    if state.schedule and (value := read(state)) is not None:
                        family.add_metric([*key, target], value)
            yield family
