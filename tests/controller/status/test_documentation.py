"""The manual names every reason and every metric."""

from devkit import ROOT
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.queue import WorkQueue
from langgraph_persistence.controller.status.metrics import Metrics
from langgraph_persistence.spec.reports import Reason


def test_every_reason_is_explained():
    page = (ROOT / "docs" / "status.md").read_text()
    # The first is shown as JobFailed, and no Job can report the second.
    reasons = set(Reason) - {Reason.INTERRUPTED, Reason.THREAD_NOT_FOUND}
    assert [reason for reason in reasons if f"`{reason}`" not in page] == []


def test_every_metric_is_explained():
    page = (ROOT / "docs" / "monitoring.md").read_text()
    queue = WorkQueue()
    names = [family.name for family in Metrics(Cache(queue.add), queue).registry.collect()]
    ours = [name for name in names if name.startswith("lgpersist_")]
    assert ours
    assert [name for name in ours if f"`{name}" not in page] == []
