"""Who is blamed for a late move, given what the kernel reported while it was awaited."""

from types import SimpleNamespace

import pytest

from arena.process import deadline
from arena.process.load import Usage


@pytest.mark.parametrize(("worked", "is_in_time"), [(0.005, True), (0.028, False)])
def test_a_thread_that_ends_keeps_the_wait_that_it_was_in(monkeypatch, worked, is_in_time):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(deadline, "perf_counter", lambda: clock.now)
    monkeypatch.setattr(deadline, "threads_of", lambda pid: {})
    monkeypatch.setattr(deadline, "stolen_times", list)
    meter = SimpleNamespace(latest={}, own_threads={})
    meter.sample = lambda: setattr(meter, "latest", samples.pop(0)) or meter.latest
    samples = [{7: Usage(0.005, 0.02, b"R")}, {7: Usage(0.005 + worked, 0.021, b"R")}, {}]

    wait = deadline.Deadline(0.0, 0.020, meter)
    for clock.now in (0.028, 0.057):
        wait.tick()
        wait._measure()
    clock.now = 0.058
    wait.tick()
    assert (wait.settle() <= 0.020) == is_in_time
