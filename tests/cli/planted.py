"""A known fault: a task that takes the ring's CPU, by default for 500 µs of every 10 ms."""

import contextlib

import pytest
from processes import CPU, Background, realtime_guard
from support import BUILD

NAME, PERIOD_NS, BURST_NS = "planted-hog", 10e6, 500e3


@contextlib.contextmanager
def hog(*how):
    """`how` is as tests/tools/plant_stalls.c takes it."""
    with Background(*realtime_guard(), BUILD / "tests" / "plant_stalls", CPU, *how) as task:
        if not task.stdout.readline():
            pytest.skip(task.stderr.read())
        yield task


def stalls_until(task, end_ns):
    """The start and length of each random stall that was over by then, by the calendar."""
    for line in task.stdout:
        start_ns, length_ns = map(int, line.split())
        if start_ns + length_ns > end_ns:
            return
        yield start_ns, length_ns
