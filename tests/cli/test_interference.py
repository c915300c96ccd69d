"""A task that waits on the ring's CPU, at any priority."""

import contextlib
import re
import shutil

import pytest
from processes import CPU, CPUS, PINNED, Background, as_ordinary_user, limited, realtime_guard
from support import CTXBENCH, MEASURED, document

pytestmark = pytest.mark.ring

# Nothing but another task can keep a figure from being stable.
LENIENT = ("--cv", 100000, "--min-time", 0, "--max-runs", 21)
PRIORITIES = {"nice 0": (), "nice 19": ("nice", "-n", 19), "idle": ("chrt", "--idle", 0)}


@pytest.fixture
def hog(tmp_path):
    """Starts a busy loop named "hog" on the CPU."""
    (tmp_path / "hog").symlink_to(shutil.which("sh"))
    with contextlib.ExitStack() as stack:

        def start(priority):
            loop = (tmp_path / "hog", "-c", "echo; while :; do :; done")
            task = stack.enter_context(Background(*PINNED, *PRIORITIES[priority], *loop))
            task.stdout.readline()

        yield start


def assert_shared(series):
    assert (series["status"], series["cause"]) == ("unstable", "cpu-shared")
    assert series["lacks"] == "free-cpu" and len(series["runs"]) == 21
    assert all(r["disturbance"] == "cpu-shared" for r in series["runs"])


@pytest.mark.parametrize("priority", PRIORITIES)
def test_a_point_is_never_stable_and_the_task_is_named(hog, priority):
    hog(priority)
    options = ("--cpus", CPU, "--procs", 2, *LENIENT)
    doc = document(CTXBENCH, "run", *options, status=3)
    (point,) = doc["points"]
    assert_shared(point)
    # On a busy machine, another waiting task may be found first.
    assert re.search(rf"\(pid \d+\) on CPU {CPU}\b", point["reason"])


@pytest.mark.parametrize("priority", PRIORITIES)
def test_nor_is_an_operation(hog, priority):
    hog(priority)
    doc = document(CTXBENCH, "ops", "getppid", "context-switch", "--cpus", CPU, *LENIENT, status=3)
    assert len(doc["ops"]) == 2
    for op in doc["ops"]:
        assert_shared(op)


def test_nor_is_a_budget(hog):
    hog("nice 19")
    doc = document(CTXBENCH, "budget", "--rate", 1000, "--cpus", CPU, *LENIENT, status=3)
    assert doc["budgets"][0]["status"] == "unstable"
    assert_shared(doc["ops"][0])


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_it_is_seen_on_any_cpu_of_the_ring(hog):
    hog("nice 19")
    across = ("--procs", 2, "--placement", "spread", "--cpus", f"{CPUS[0]},{CPU}")
    assert_shared(document(CTXBENCH, "run", *across, *LENIENT, status=3)["points"][0])


def test_a_task_of_equal_priority_lowers_the_cpu_share(hog):
    hog("nice 0")
    # On any host, a run of this ring outlasts many time slices.
    options = ("--cpus", CPU, "--procs", 16, "--with", "spin:1ms", "--max-runs", 1)
    (point,) = document(CTXBENCH, "run", *options, status=3)["points"]
    assert min(r["cpu_share"] for r in point["runs"]) < 0.95


def test_it_does_not_slow_a_real_time_ring(hog):
    hog("nice 0")
    options = ("--cpus", CPU, "--procs", 2, "--sched", "fifo", *LENIENT)
    (point,) = document(*realtime_guard(), CTXBENCH, "run", *options, status=MEASURED)["points"]
    whole = [r for r in point["runs"] if r["cpu_share"] >= 0.95]
    assert whole and all(r.get("disturbance") != "cpu-shared" for r in whole)


def test_fifo_is_suggested_to_a_user_who_may_have_it(hog):
    def suggested(*prefix, **limits):
        options = ("--cpus", CPU, "--procs", 2, *LENIENT)
        doc = document(*prefix, CTXBENCH, "run", *options, status=3, preexec_fn=limited(**limits))
        return "try-fifo" in [finding["id"] for finding in doc.get("findings", [])]

    hog("nice 19")
    assert not suggested(*as_ordinary_user(), RTPRIO=(0, 0))
    assert suggested(*realtime_guard())
    signoff = ("validate", "--force", "--cpus", CPU, "--test", "ring", "--tail-time", "1ms")
    doc = document(*realtime_guard(), CTXBENCH, *signoff, *LENIENT, status=(1, 3))
    assert doc["points"][0]["cause"] == "cpu-shared" and "--sched fifo," not in str(doc)
