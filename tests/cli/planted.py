"""A known fault: a task that takes 500 µs of every 10 ms on the ring's CPU."""

import contextlib

import pytest
from processes import CPU, Background, realtime_guard
from support import BUILD

NAME, PERIOD_NS, BURST_NS = "planted-hog", 10e6, 500e3


@contextlib.contextmanager
def hog():
    with Background(*realtime_guard(), BUILD / "tests" / "plant_stalls", CPU) as task:
        if not task.stdout.readline():
            pytest.skip(task.stderr.read())
        yield
