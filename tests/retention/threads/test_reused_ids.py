"""A thread that takes the id of a deleted one gets its own rule, and nothing of the other's."""

import pytest

from tests.retention.graphs import thread

PRUNED_AFTER_AN_HOUR = {"default_ttl": 60, "strategy": "keep_latest"}
PAID = {"name": "paid", "match": {"metadata": {"plan": "pro"}}}


@pytest.mark.parametrize("deleted_by", ["us", "the application"])
def test_thread_that_began_under_a_rule_with_no_ttl_is_never_pruned(app, retention, deleted_by):
    retention.apply(PRUNED_AFTER_AN_HOUR, for_threads={"rules": [PAID]})
    app.turn("reused")
    (retention.erase if deleted_by == "us" else app.saver.delete_thread)("reused")
    retention.wait(10)
    retention.sweep()

    for plan in "pro", "free":
        app.compile().invoke({"log": []}, thread("reused", plan=plan))
    retention.wait(120)
    assert retention.sweep().pruned == 0
    assert app.checkpoints("reused") == 6
