"""ctxbench run: its document, its table, its options and its statuses."""

import json
import os
import pty
import re
import statistics

import pytest
from processes import CPU, CPUS, Background, Held, as_ordinary_user, limited, realtime_guard
from processes import require
from support import CTXBENCH, MEASURED, QUICK, SANITIZED, document, preloaded, read_terminal
from support import refusal, run

pytestmark = pytest.mark.ring


def measure(*options, prefix=(), **more):
    return document(*prefix, CTXBENCH, "run", *QUICK, *options, status=3, **more)


def test_the_default_sweep():
    doc = measure()
    assert (doc["format"], doc["version"]) == ("ctxbench", 1)
    assert doc["rule"]["estimator"] == "core-width" and doc["rule"]["max_time_ns"] >= 25e9
    assert doc["tool"]["command"][:2] == ["ctxbench", "run"]
    checks = {check["id"] for check in doc["hosts"][0]["checks"]}
    assert checks >= {"isolation", "governor", "cstates", "irq-affinity", "sched-fifo"}
    assert [point["processes"] for point in doc["points"]] == [2, 4, 8, 16, 32]
    assert len({cpu for point in doc["points"] for cpu in point["member_cpus"]}) == 1
    for point in doc["points"]:
        expected = dict(size_bytes=0, access="read", placement="same-cpu", mem="local", rings=1)
        expected |= dict(transport="pipe", tasks="process", sched="other", method="paired")
        assert {key: point[key] for key in expected} == expected
        assert len(point["member_cpus"]) == point["processes"] and len(point["runs"]) == 3
        assert point["status"] == "unstable" and point["reason"] and not point["contended"]
        assert (point["cause"], point["lacks"]) in (
            ("too-few-runs", "runs"),
            ("cpu-shared", "runs"),
            ("cpu-shared", "free-cpu"),
        )
        assert point["switch_ns"].get("ci_low") is None
        assert point["switches_per_hop"] > 0.9 and point["probe_quiet_ns"] > 0


def test_the_figures_follow_from_the_runs():
    options = ("--procs", 2, "--min-time", 0, "--max-runs", 25)
    point = document(CTXBENCH, "run", *options, status=MEASURED)["points"][0]
    kept = [r for r in point["runs"] if not r["disturbed"]] or point["runs"]
    costs = [r["hop_ns"] - r["overhead_ns"] for r in kept]
    assert point["switch_ns"]["median"] == pytest.approx(statistics.median(costs))
    assert point["hop_ns"]["median"] == pytest.approx(statistics.median(r["hop_ns"] for r in kept))
    cycles = [(r["hop_ns"] - r["overhead_ns"]) * r["clock_hz"] / 1e9 for r in kept]
    assert point["switch_cycles"]["median"] == pytest.approx(statistics.median(cycles), abs=0.1)
    assert point["clock_hz"] == statistics.median(r["clock_hz"] for r in kept)
    for r in point["runs"]:
        assert r["disturbed"] == ("disturbance" in r)
        assert r["cpu_share"] >= 0.95 or r["disturbance"] == "cpu-shared"


def test_a_stable_point_gives_status_0():
    loose = ("--procs", 2, "--keep-all", "--cv", 100000, "--min-time", 0)
    point = document(CTXBENCH, "run", *loose)["points"][0]
    assert (point["status"], point["reason"], len(point["runs"])) == ("stable", None, 20)
    assert point["switch_ns"]["ci_low"] <= point["switch_ns"]["median"]


def test_checks_count_only_with_require_tuned():
    done = run(
        CTXBENCH, "run", *QUICK, "--procs", 2, "--require-tuned", "--format=json", status=None
    )
    checks = json.loads(done.stdout)["hosts"][0]["checks"]
    assert done.returncode == (1 if any(check["status"] == "fail" for check in checks) else 3)


def test_the_table_and_the_file(tmp_path):
    saved = tmp_path / "a.json"
    done = run(CTXBENCH, "run", "--verbose", *QUICK, "--procs", "2,3", "-o", saved, status=3)
    doc = json.loads(saved.read_text())
    assert [point["processes"] for point in doc["points"]] == [2, 3]
    assert done.stdout == run(CTXBENCH, "show", "--verbose", saved).stdout
    for check in doc["hosts"][0]["checks"]:
        assert check["status"] != "fail" or check["id"] in done.stdout
    assert "\033" not in done.stdout + done.stderr
    assert os.listdir(tmp_path) == ["a.json"]


def test_progress_is_drawn_on_a_terminal_and_erased():
    primary, secondary = pty.openpty()
    with Background(CTXBENCH, "run", *QUICK, stderr=secondary, env={"TERM": "xterm"}) as command:
        command.finish()
    os.close(secondary)
    drawn = read_terminal(primary)
    assert b" left, " in drawn and drawn.endswith(b"\r\033[K")


def test_every_transport_with_processes_and_threads():
    points = measure(
        "--procs", 3, "--transport", "pipe,futex,eventfd,unix", "--tasks", "process,thread"
    )["points"]
    assert len({(point["transport"], point["tasks"]) for point in points}) == 8
    assert all(p["overhead_ns"]["median"] > 0 and p["switches_per_hop"] > 0.9 for p in points)


def test_every_access_walks_its_working_set():
    def least_overhead_ns(point):
        return min(r["overhead_ns"] for r in point["runs"])

    options = ("--procs", 2, "--size", "0,1M", "--access", "read,write,stride:64,random")
    points = measure(*options)["points"]
    for empty, full in zip(points[::2], points[1::2]):
        assert (empty["size_bytes"], full["size_bytes"]) == (0, 1 << 20)
        assert least_overhead_ns(full) > least_overhead_ns(empty)
        assert "member_nodes" not in empty and len(full["member_nodes"]) == 2
    assert [point["access"] for point in points[::2]] == ["read", "write", "stride:64", "random"]


def test_several_rings():
    (point,) = measure("--procs", 2, "--rings", 3, "--cpus", CPU, "--max-runs", 1)["points"]
    assert point["rings"] == 3 and point["member_cpus"] == [CPU] * 6


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_unpinned_runs_have_a_mode_and_no_share():
    (point,) = measure("--procs", 2, "--placement", "unpinned", "--keep-all")["points"]
    assert point["probe_quiet_ns"] > 0 and set(point["member_cpus"]) <= set(CPUS)
    assert not any("cpu_share" in r for r in point["runs"])
    for mode in "one-cpu", "apart":
        count = sum(r["mode"] == mode for r in point["runs"])
        found = point.get(mode.replace("-", "_"), {"share": 0, "run_count": 0})
        assert (found["run_count"], found["share"]) == (count, pytest.approx(count / 3))


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
@pytest.mark.parametrize(
    "command", [("run", "--procs", 2, "--placement", "unpinned"), ("reproduce", "numa-2008-after")]
)
def test_both_methods_see_that_members_are_apart(command):
    rule = ("--keep-all", "--cv", 100000, "--min-time", 0, "--max-runs", 20)
    doc = document(CTXBENCH, *command, *rule, env=preloaded("members_apart"), status=MEASURED)
    (point,) = (point for point in doc["points"] if point["status"] != "imported")
    assert point["mode"] == "apart" and point["apart"]["run_count"] == 20
    assert all(r["mode"] == "apart" and r.get("disturbance") != "migration" for r in point["runs"])


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_across_cpus_a_hop_is_called_a_wake_up():
    options = ("--procs", 4, "--placement", "spread", "--cpus", f"{CPUS[0]},{CPU}")
    (point,) = measure(*options)["points"]
    assert point["cross_cpu"] and point["member_cpus"] == [CPUS[0], CPU] * 2
    assert "wake-up" in run(CTXBENCH, "run", *QUICK, *options, status=3).stdout


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_matrix():
    doc = document(CTXBENCH, "matrix", *QUICK, "--cpus", f"{CPUS[0]},{CPU}", status=3)
    (cell,) = doc["points"]
    assert cell["matrix"] and sorted(cell["member_cpus"]) == [CPUS[0], CPU]
    assert cell["hop_ns"]["median"] > 0
    assert "two CPUs" in refusal(CTXBENCH, "matrix", "--cpus", CPU)


def test_what_the_host_cannot_do_is_skipped_and_the_rest_goes_on():
    options = ("--procs", 2, "--cpus", CPU, "--size", 4)
    measured, skipped = measure(*options, "--mem", "local,node:1000")["points"]
    assert measured["runs"] and (skipped["status"], skipped["runs"]) == ("skipped", [])
    assert "node 1000" in skipped["reason"] and skipped["switch_ns"] is None
    assert (
        "nothing can be measured"
        in run(CTXBENCH, "run", *options, "--placement", "smt", status=2).stderr
    )


def test_real_time_policies():
    options = (
        "--procs",
        2,
        "--cpus",
        CPU,
        "--sched",
        "batch,fifo,rr:5",
        "--rings",
        "1,2",
        "--max-runs",
        1,
    )
    points = measure(*options, prefix=realtime_guard())["points"]
    assert [(p["sched"], p.get("priority")) for p in points[:3]] == [
        ("batch", None),
        ("fifo", 80),
        ("rr", 5),
    ]
    assert all(point["runs"] for point in points)


def test_members_really_have_their_policy():
    with Held(CTXBENCH, "run", "--procs", 2, "--sched", "batch") as command:
        assert {os.sched_getscheduler(pid) for pid in command.hold()} == {os.SCHED_BATCH}


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
@pytest.mark.skipif(SANITIZED, reason="LeakSanitizer does not work under ptrace")
@pytest.mark.parametrize("sched, moved", [("other", 3), ("fifo", 0)])
def test_members_end_off_the_measured_cpu_unless_real_time(sched, moved):
    aside = next(cpu for cpu in CPUS if cpu != CPU)
    guard = realtime_guard() if sched == "fifo" else ()
    tracer = require(*guard, "taskset", "-c", aside, "strace", "-e", "sched_setaffinity")
    options = ("--cpus", CPU, "--procs", 4, "--sched", sched, "--max-runs", 1)
    calls = run(*tracer, CTXBENCH, "run", *options, status=3).stderr
    moves = re.findall(r"sched_setaffinity\([1-9]\d*, \d+, \[(\d+)(?:,? \.\.\.)?\]\)", calls)
    # The leader ends by itself, and may be gone already.
    assert moves[:3] == [str(aside)] * moved


def test_a_refused_policy_is_an_error_that_says_why():
    command = (*as_ordinary_user(), CTXBENCH, "run", "--sched", "other,fifo", "--cpus", CPU)
    said = refusal("timeout", "-s", "KILL", 60, *command, preexec_fn=limited(RTPRIO=(0, 0)))
    assert "fifo" in said and "RLIMIT_RTPRIO" in said


def test_a_ring_works_under_a_low_soft_limit_of_descriptors():
    options = ("--procs", 100, "--tasks", "process,thread", "--max-runs", 1)
    assert all(p["runs"] for p in measure(*options, preexec_fn=limited(NOFILE=(64, 512)))["points"])


def test_labels_stay_text():
    labels = ("--label", "commit=a=b,c", "--label", 'x="\033[31m')
    assert measure("--procs", 2, *labels)["hosts"][0]["labels"] == {
        "commit": "a=b,c",
        "x": '"\033[31m',
    }


def test_a_baseline_gives_its_points_and_its_speed(tmp_path):
    base = measure("--procs", 3, "--size", 8, "--transport", "pipe,futex")
    for point in base["points"]:
        point["probe_quiet_ns"] = 1.0
    (tmp_path / "base.json").write_text(json.dumps(base))
    points = measure("--baseline", tmp_path / "base.json")["points"]
    assert [(p["processes"], p["size_bytes"], p["transport"]) for p in points] == [
        (3, 8192, "pipe"),
        (3, 8192, "futex"),
    ]
    assert all(r["disturbed"] for point in points for r in point["runs"])

    of_another_cpu = base | {"hosts": [base["hosts"][0] | {"cpu_model": "another"}]}
    of_the_first_release = base | {"rule": {"cv_percent": 10}}
    for other in of_another_cpu, of_the_first_release:
        (tmp_path / "base.json").write_text(json.dumps(other))
        doc = measure("--baseline", tmp_path / "base.json", "--procs", 2)
        assert len(doc["points"]) == 1 and "baseline-level" in [f["id"] for f in doc["findings"]]


@pytest.mark.parametrize(
    "options, said",
    [
        ("--procs 1", "the least is 2"),
        ("--procs 2,x", "'x' is not a count"),
        ("--procs", "needs a value"),
        ("--proc 2", "did you mean '--procs'?"),
        ("--placement same-cup", "did you mean 'same-cpu'?"),
        ("--transport pip", "did you mean 'pipe'?"),
        ("--sched fifo:100", "from 1 to 99"),
        ("--sched other:5", "takes no priority"),
        ("--access stride", "stride:64"),
        ("--mem node", "node:1"),
        ("--cpus 8000", "8000"),
        ("--cv 0", "percentage"),
        ("--max-time 3", "with a unit"),
        ("--label x", "KEY=VALUE"),
        ("--format jsno", "did you mean 'json'?"),
        ("--root /", "--dry-run"),
        ("--baseline /no/such/file", "/no/such/file"),
        ("-o /no/such/folder/a.json", "/no/such/folder/a.json"),
        ("extra", "unexpected 'extra'"),
        ("--procs 1000000", "32768 tasks"),
        ("--procs 20000 --rings 2", "32768 tasks"),
        ("--size 1T", "80% of the available memory"),
        ("--procs 2..9000000000", "100000 points"),
        ("--procs 2..1000 --size 0..1000", "100000 points"),
    ],
)
def test_bad_input_gets_one_clear_line(options, said):
    assert said in refusal(CTXBENCH, "run", *options.split())


def test_the_output_says_what_keep_all_let_in():
    options = ("--cpus", CPU, "--procs", 2, "--keep-all", "--max-runs", 1)
    with Background("taskset", "-c", CPU, "sh", "-c", "echo; while :; do :; done") as hog:
        hog.stdout.readline()
        doc = measure(*options)
    (only,) = doc["points"][0]["runs"]
    assert (only["disturbed"], only["disturbance"]) == (False, "cpu-shared")
    assert "1 of 1" in {f["id"]: f["text"] for f in doc["findings"]}["keep-all"]


def test_a_baseline_point_that_cannot_be_run_is_skipped(tmp_path):
    base = measure("--procs", "2,3")
    base["points"][0]["transport"] = "carrier-pigeon"
    (tmp_path / "base.json").write_text(json.dumps(base))
    skipped, measured = measure("--baseline", tmp_path / "base.json")["points"]
    assert "carrier-pigeon" in skipped["reason"] and measured["runs"]
