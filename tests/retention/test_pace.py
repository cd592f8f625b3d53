"""How batches are sized, on a clock that the test moves."""

from types import SimpleNamespace

import pytest

from langgraph_persistence.retention import pace


@pytest.fixture
def settle(monkeypatch):
    """Returns the size that batches of eight round trips come to."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(pace, "time", clock)

    def settle(each_row, round_trip=0.0):
        sizing = pace.Pace(size=250, most=2000, seconds=0.02)
        for _ in range(30):
            with sizing.batch(round_trip) as size:
                clock.now += size * each_row + 8 * round_trip
        return size

    return settle


def test_batches_fill_their_time_up_to_the_limit(settle):
    assert settle(each_row=50e-6) == pytest.approx(400, abs=2)
    assert settle(each_row=1e-6) == 2000


def test_distant_database_gets_larger_batches_not_smaller(settle):
    assert settle(each_row=50e-6, round_trip=0.005) > 3 * settle(each_row=50e-6)


def test_rows_that_take_seconds_come_a_few_at_a_time(settle):
    assert settle(each_row=1) == 2
