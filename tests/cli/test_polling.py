"""The transports that do not block: yield and spin."""

import pytest
from made_up import result, show, wake_up
from processes import CPU, CPUS, realtime_guard
from support import CTXBENCH, MEASURED, QUICK, document, refusal
from tuned_host import Host

two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
PAIR = ("--cpus", f"{CPUS[0]},{CPU}")


def test_each_is_planned_only_where_it_can_work(tmp_path):
    axes = ("--transport", "yield,spin", "--procs", "2,3,5", "--rings", "1,2", "--placement", "all")
    doc = document(CTXBENCH, "run", "--dry-run", "--root", Host(tmp_path).root, *axes)
    planned = {
        (p["transport"], p["placement"], p["processes"], p["rings"])
        for p in doc["points"]
        if p["status"] == "planned"
    }
    assert planned == {
        ("yield", "same-cpu", 2, 1),
        *(("spin", pair, 2, 1) for pair in ("smt", "cross-node", "spread")),
        ("spin", "spread", 3, 1),
        ("spin", "spread", 2, 2),
    }
    assert all(p["reason"] for p in doc["points"] if p["status"] != "planned")


@pytest.mark.ring
@pytest.mark.parametrize("tasks", ["process", "thread"])
def test_a_yield_is_one_switch_and_the_overhead_has_none(tasks):
    """Each hop is a switch without a sleep. Overhead intervals that switched would add a half."""
    axes = ("--procs", 2, "--transport", "yield", "--sched", "fifo", "--tasks", tasks)
    doc = document(*realtime_guard(), CTXBENCH, "run", *axes, *QUICK, status=MEASURED)
    for each in doc["points"][0]["runs"]:
        assert 0.9 < each["involuntary_per_hop"] <= each["switches_per_hop"] < 1.1


@two_cpus
@pytest.mark.ring
def test_a_matrix_has_each_transport():
    doc = document(
        CTXBENCH, "matrix", *PAIR, "--transport", "pipe,spin,pipe", *QUICK, status=MEASURED
    )
    assert [(p["transport"], p["matrix"], len(p["runs"])) for p in doc["points"]] == [
        ("pipe", True, 3),
        ("spin", True, 3),
    ]


def test_a_matrix_refuses_a_transport_that_cannot_work():
    assert "one CPU" in refusal(CTXBENCH, "matrix", "--transport", "spin,yield")
    assert "did you mean 'spin'" in refusal(CTXBENCH, "matrix", "--transport", "spinn")


@pytest.mark.parametrize("matrix", [False, True])
@pytest.mark.parametrize("ns, shown", [(34, "0.034"), (99, "0.099"), (104, "0.10")])
def test_a_hand_off_is_shown_with_two_digits(matrix, ns, shown):
    cell = wake_up(hop=ns, transport="spin", matrix=matrix)
    assert shown in show(result([cell]), "text").stdout.split()
