"""--with: what members run under. The cgroups are tested in tests/guest/test_with.py."""

import csv
import json
import os
import re
from pathlib import Path

import pytest
from made_up import point, result
from processes import CPU, CPUS, Held, as_ordinary_user
from support import BUILD, CTXBENCH, FIXTURES, MEASURED, QUICK, document, preloaded, refusal, run

pytestmark = pytest.mark.ring

RUN = (CTXBENCH, "run", "--procs", 2, "--cpus", CPU)


def planned(values, *options):
    return document(*RUN, "--dry-run", "--with", values, *options, status=(0, 2))["points"]


def measure(values, *options, prefix=()):
    command = (*prefix, *RUN, *QUICK, "--with", f"none,{values}", *options)
    return document(*command, status=MEASURED)["points"]


def require_value(value, *options):
    found = measure(value, *options)[1]
    if found["status"] == "skipped":
        pytest.skip(found["reason"])


def require_neighbour():
    if planned("neighbour")[0]["status"] == "skipped":
        pytest.skip("no CPU shares the cache")


def held(value, *options):
    return Held(*RUN, "--with", value, *options)


def tasks_of(job, tasks=2):
    return [task for pid in job.hold(tasks) for task in Path(f"/proc/{pid}/task").iterdir()]


def status_of(task, key):
    return re.search(rf"^{key}:\s*(.*)", (task / "status").read_text(), re.MULTILINE)[1]


def test_a_value_has_one_spelling():
    values = "spin:1000ns,spin:1us,spin:0,spin:.0015ms,vector+seccomp,seccomp+none+vector,none"
    assert [p["with"] for p in planned(values)] == [
        "spin:1us",
        "spin:0ns",
        "spin:1500ns",
        "seccomp+vector",
        "none",
    ]


@pytest.mark.parametrize(
    "value",
    ["secomp", "spin", "spin:5", "spin:2ms", "spin:-1us", "ssbd:1", "cgroup:0", "cgroup:33"]
    + ["ibpb+", "+", "spin:1us+spin:2us"],
)
def test_a_bad_value_is_refused(value):
    assert "--with" in refusal(*RUN, "--with", value)


@pytest.mark.parametrize("tasks", ["process", "thread"])
def test_each_value_is_measured_or_skipped_with_a_reason(tasks):
    values = "seccomp,ibpb,ssbd,vector,namespaces,spin:100ns,seccomp+vector+namespaces"
    for found in measure(values, "--tasks", tasks, "--size", 4):
        assert found["runs"] or (found["status"] == "skipped" and found["reason"]), found


def test_vector_works_wherever_there_is_avx():
    if os.uname().machine != "x86_64" or " avx " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("no AVX")
    assert measure("vector")[1]["runs"]


@pytest.mark.parametrize("tasks", ["process", "thread"])
@pytest.mark.parametrize(
    "value, key",
    [
        ("seccomp", "Seccomp_filters"),
        ("ibpb", "SpeculationIndirectBranch"),
        ("ssbd", "Speculation_Store_Bypass"),
    ],
)
def test_the_kernel_shows_it_for_the_members_alone(value, key, tasks):
    require_value(value)
    ours = status_of(Path("/proc/self"), key)
    with held(value, "--tasks", tasks) as job:
        assert ours not in [status_of(task, key) for task in tasks_of(job)]
        assert status_of(Path(f"/proc/{job.pid}"), key) == ours


@pytest.mark.parametrize("tasks", ["process", "thread"])
def test_no_two_members_share_a_namespace(tasks):
    require_value("namespaces", "--tasks", tasks)
    with held("namespaces", "--tasks", tasks) as job:
        everyone = [Path(f"/proc/{job.pid}"), *tasks_of(job)]
        for name in "mnt", "uts", "ipc", "net", "cgroup":
            assert len({os.readlink(task / "ns" / name) for task in everyone}) == 3


def test_threads_of_an_ordinary_user_cannot_have_namespaces():
    found = measure("namespaces", "--tasks", "thread", prefix=as_ordinary_user())
    assert [bool(p["runs"]) for p in found] == [True, False] and found[1]["status"] == "skipped"


def test_a_refused_filter_skips_only_its_point():
    sandbox = (BUILD / "tests" / "forbid_call", "refuse", "seccomp")
    found = measure("seccomp", prefix=sandbox)
    assert [bool(p["runs"]) for p in found] == [True, False] and found[1]["status"] == "skipped"


@pytest.mark.parametrize("answer, measured", [("refuse", False), ("unknown", True)])
def test_the_filter_turns_on_no_mitigation(answer, measured):
    """It asks with SPEC_ALLOW, and goes without only where the kernel does not know that flag."""
    require_value("seccomp")
    sandbox = (BUILD / "tests" / "forbid_call", answer, "seccomp-spec-allow")
    assert bool(measure("seccomp", prefix=sandbox)[1]["runs"]) == measured
    ops = document(*sandbox, CTXBENCH, "ops", "getpid-seccomp", *QUICK, status=(2, 3))["ops"]
    assert bool(ops[0]["ns"]) == measured


def test_spin_is_in_the_hop_and_not_in_the_overhead():
    """Far more than any hop, so that this holds on a slow and busy machine."""
    _, spun = measure("spin:200us", "--keep-all")
    assert spun["hop_ns"]["min"] > 100e3 and spun["overhead_ns"]["min"] < 50e3


def test_the_neighbour_has_another_cpu_and_ends_with_the_command():
    require_neighbour()
    with held("neighbour") as job:
        (neighbour,) = [t for t in tasks_of(job, 3) if status_of(t, "Name") == "ctx-neighbour"]
        assert int(status_of(neighbour, "Cpus_allowed_list")) in set(CPUS) - {CPU}
        job.kill()
        job.finish()


def test_unpinned_members_have_no_neighbour():
    assert planned("neighbour", "--placement", "unpinned")[0]["status"] == "skipped"


def test_an_older_result_ran_with_nothing(tmp_path):
    old = FIXTURES / "version-1" / "run.json"
    assert {p["with"] for p in document(CTXBENCH, "show", old)["points"]} == {"none"}
    base, new = tmp_path / "base.json", tmp_path / "new.json"
    base.write_text(json.dumps(result([point()])))
    sweep = [point(**{"with": "none"}), point(ns=6000, **{"with": "ibpb"})]
    new.write_text(json.dumps(result(sweep)))
    changes = document(CTXBENCH, "compare", base, new)["comparison"]["changes"]
    assert [c["new_index"] for c in changes if c.get("base_index") is not None] == [1]


def test_it_reaches_the_formats_and_renames_no_plain_point(tmp_path):
    path = tmp_path / "sweep.json"
    path.write_text(json.dumps(result([point(), point(**{"with": "spin:1us"})])))

    def shown(form):
        return run(CTXBENCH, "show", path, "--format", form).stdout

    assert [row["with"] for row in csv.DictReader(shown("csv").splitlines())] == [
        "none",
        "spin:1us",
    ]
    assert set(re.findall(r'with="(.*?)"', shown("prometheus"))) == {"spin:1us"}
    assert set(re.findall(r"with=([\w:]+)", shown("bencher"))) == {"spin:1us"}
    assert len(re.findall(r"^2 ", shown("lmbench"), re.MULTILINE)) == 1


def test_a_run_without_its_neighbour_does_not_count():
    require_neighbour()
    options = ("--with", "neighbour", *QUICK)
    (found,) = document(*RUN, *options, env=preloaded("idle_neighbour"), status=3)["points"]
    verdicts = [(r["cpu_share"], r["disturbed"], r.get("disturbance")) for r in found["runs"]]
    assert verdicts == [(0, True, "cpu-shared")] * 3


def test_nor_does_a_tail():
    require_neighbour()
    options = ("--with", "neighbour", *QUICK, "--tail-time", "10ms")
    (found,) = document(*RUN, *options, env=preloaded("idle_neighbour"), status=2)["points"]
    assert "neighbour" in found["tail_ns"]["reason"] and "p50" not in found["tail_ns"]
