"""ctxbench trace, in an instance of its own. What touches the whole host is in tests/guest."""

import itertools
import json
import os
import signal
from pathlib import Path

import planted
import pytest
from processes import CPU, CPUS, Held, as_ordinary_user, realtime_guard, require, wait_for
from support import CTXBENCH, MEASURED, QUICK, document, refusal, run
from tracing import HAS_LIBRARY, TRACEFS, tracefs_left_as_found  # noqa: F401
from wording import assert_golden

pytestmark = pytest.mark.ring

TRACE = (CTXBENCH, "trace", "--cpus", CPU, "--time-schedule", "off", *QUICK)
SHORT = (*TRACE, "--hops", 2000)


def held(*options):
    """Each member of a traced ring reads the clock at least twice as often as this."""
    return Held(*SHORT, *options, at=500)


def recording(command):
    """Holds the traced ring, and gives its members."""

    def has_an_instance():
        files = Path(f"/proc/{command.pid}/fd").iterdir()
        return any("instances/ctxbench_" in os.path.realpath(file) for file in files)

    return command.hold(when=has_an_instance)


def overlaps(events, read):
    """The slices that end after the next of their track begins, for a reader of these numbers."""
    slices = sorted(
        (event["pid"], event["tid"], read(event["ts"]), read(event["dur"]))
        for event in events
        if event["ph"] == "X"
    )
    return [a for a, b in itertools.pairwise(slices) if a[:2] == b[:2] and a[2] + a[3] > b[2]]


def test_a_planted_task_leads_the_sources(tracefs, tmp_path):
    """The ring is real-time, so that the machine's other load cannot take the lead."""
    saved, timeline = tmp_path / "trace.json", tmp_path / "timeline.json"
    options = ("--sched", "fifo:10", "--hops", 30000, "-o", saved, "--timeline", timeline)
    with planted.hog():
        text = run(*realtime_guard(), *TRACE, *options, status=MEASURED).stdout
    (trace,) = json.loads(saved.read_text())["traces"]
    first = trace["intruders"][0]
    assert (first["name"], first["kind"]) == (planted.NAME, "task") and planted.NAME in text
    assert first["count"] >= 2 and first["longest_ns"] > 0.8 * planted.BURST_NS
    assert len(trace["worst_hops"]) == 10
    assert any(
        each["name"] == planted.NAME for hop in trace["worst_hops"] for each in hop["intruders"]
    )
    events = json.loads(timeline.read_text())["traceEvents"]
    assert {planted.NAME, "member 0", "member 1", "hop to 1"} <= {event["name"] for event in events}
    assert sum(event.get("cat") == "hop" for event in events) == trace["hop_ns"]["samples"]
    assert not overlaps(events, lambda us: us) and not overlaps(events, lambda us: int(us * 1000))


@pytest.mark.parametrize("begun_by", ["real-time", "ordinary"])
def test_a_planted_spike_stops_the_trace_and_is_named(tracefs, begun_by):
    """It is longer than any that a hypervisor makes. An ordinary task begins it in a rest."""
    options = ("--sched", "fifo:10", "--hops", 2000, "--stop-at", "200ms", "--max-time", "20s")
    with planted.hog(700_000, 250_000, begun_by):
        (trace,) = document(*realtime_guard(), *TRACE, *options, status=1)["traces"]
        spike, *others = trace["worst_hops"]
        source = spike["intruders"][0]
        assert Path(f"/proc/{source['pid']}/comm").read_text().strip() == planted.NAME
    assert trace["stop"]["stopped"] and trace["stop"]["max_hop_ns"] == spike["hop_ns"]
    assert spike["hop_ns"] > 200e6 and all(hop["hop_ns"] <= 200e6 for hop in others)
    assert source["name"] == planted.NAME and source["pids"] == [source["pid"]]


def test_a_watch_without_a_spike_keeps_its_last_hops(tracefs):
    options = ("--hops", 100, "--stop-at", "1m", "--max-time", "1500ms")
    (trace,) = document(*TRACE, *options, status=MEASURED)["traces"]
    stop = trace["stop"]
    assert not stop["stopped"] and stop["elapsed_ns"] >= 1.5e9 and stop["hops"] > 100
    assert trace["hop_ns"]["samples"] == 100 and trace["hop_ns"]["max"] <= stop["max_hop_ns"]
    assert trace["lost_events"] == 0 and trace["switches"]["per_hop"] > 0.99


def test_an_interrupted_watch_says_how_far_it_got(tracefs):
    with held("--stop-at", "1m", "--format", "json") as command:
        schedstat = Path(f"/proc/{recording(command)[0]}/schedstat")
        command.release()
        wait_for(lambda: int(schedstat.read_text().split()[2]) > 20_000, "some hops")
        command.terminate()
        stdout, _ = command.finish()
    assert "watch-interrupted" in [finding["id"] for finding in json.loads(stdout)["findings"]]


def test_every_kind_of_ring_is_taken_apart(tracefs):
    options = ("--transport", "pipe,futex", "--tasks", "process,thread", "--procs", 3)
    traces = document(*SHORT, *options, status=MEASURED)["traces"]
    assert len(traces) == 4
    for trace in traces:
        assert trace["hop_ns"]["samples"] == trace["untraced_hop_ns"]["samples"] == 2000
        assert trace["lost_events"] == 0 and 0.99 < trace["switches"]["per_hop"] < 2.5
        assert trace["wake_to_run_ns"]["samples"] > 0 and trace["on_cpu_ns"]["samples"] > 1900
        assert trace["tracing_cost_ns"] == trace["hop_ns"]["p50"] - trace["untraced_hop_ns"]["p50"]
        assert trace["untraced_drift_ns"] < trace["untraced_hop_ns"]["p50"]
        assert trace["schedule_ns"]["samples"] == 0 and "off" in trace["schedule_reason"]


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_a_wake_up_is_followed_to_another_cpu(tracefs):
    cpus = f"{CPUS[-2]},{CPUS[-1]}"
    (trace,) = document(*SHORT, "--cpus", cpus, "--placement", "spread", status=MEASURED)["traces"]
    assert trace["wake_to_run_ns"]["samples"] > 0
    assert trace["wake_to_run_ns"]["max"] <= 2 * trace["hop_ns"]["max"]


def test_members_are_known_inside_a_pid_namespace(tracefs):
    prefix = require("unshare", "--pid", "--fork", "--kill-child", "--mount-proc")
    (trace,) = document(*prefix, *SHORT, status=MEASURED)["traces"]
    assert trace["switches"]["per_hop"] > 0.99


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_instance_outlives_the_command(tracefs, sent):
    with held() as command:
        recording(command)
        os.killpg(command.pid, sent)
        command.finish()
    assert command.returncode == -sent


def test_the_guardian_is_named_for_tracing(tracefs):
    with held() as command:
        recording(command)
        children = Path(f"/proc/{command.pid}/task/{command.pid}/children").read_text().split()
        name = Path(f"/proc/{children[0]}/comm").read_text()
        command.terminate()
        command.finish()
    assert name == "trace-guardian\n"


def test_no_instance_outlives_a_member(tracefs):
    with held() as command:
        os.kill(recording(command)[-1], signal.SIGKILL)
        _, stderr = command.finish()
    assert command.returncode == 2 and "killed" in stderr


def test_a_trace_that_ctrl_z_hit_is_taken_again(tracefs):
    with held("--format", "json") as command:
        recording(command)  # and for good, so only another ring can give the result
        command.suspend()
        run(*SHORT, status=MEASURED)  # a second run must leave the first one's instance alone
        command.resume()
        stdout, _ = command.finish()
    (trace,) = json.loads(stdout)["traces"]
    assert command.returncode in MEASURED and trace["switches"]["per_hop"] > 0.99


def test_an_instance_of_a_killed_run_is_cleared_and_no_other(tracefs):
    tracefs("mkdir instances/ctxbench_0badf00d instances/ctxbench_by_hand")
    try:
        run(*SHORT, status=MEASURED)
    finally:
        tracefs("rmdir instances/ctxbench_by_hand")


def test_without_the_privilege_it_says_which(tracefs):
    assert "needs root" in refusal(*as_ordinary_user(), *SHORT)


@pytest.mark.skipif(HAS_LIBRARY, reason="built with libtracefs")
def test_without_the_library_it_names_the_package():
    assert "libtracefs-dev" in refusal(*SHORT)


@pytest.mark.parametrize(
    "options, said",
    [
        (("--rings", 2), "one ring"),
        (("--procs", "2,4", "--timeline", "t.json"), "one point"),
        (("--timeline", "t.json", "-o", "t.json"), "both"),
        (("--timeline", "./t.json", "-o", "t.json"), "both"),
        (("--timeline", "-"), "needs a file"),
        (("--timeline", "missing/t.json"), "missing"),
        (("--time-schedule", "kprob"), "kprobe"),
        (("--stop-at", "0"), "--stop-at"),
        (("--stop-at", "1ms", "--procs", "2,4"), "one point"),
        (("--hops", 5), "--hops"),
    ],
)
def test_bad_options_are_refused_at_once(options, said, tmp_path):
    assert said in refusal(*TRACE, *options, cwd=tmp_path)
    assert not os.listdir(tmp_path)


def shown(tmp_path, **trace):
    path = tmp_path / "made-up.json"
    traces = [{"host": 0, **trace}]
    path.write_text(
        json.dumps({"format": "ctxbench", "version": 1, "hosts": [{}], "traces": traces})
    )
    return run(CTXBENCH, "show", path).stdout


def test_a_share_is_of_all_the_traced_cpus(tmp_path):
    busy = {"kind": "task", "name": "make", "count": 3, "total_ns": 3e6, "longest_ns": 1e6}
    assert " 75.00%" in shown(tmp_path, cpus="0-3", elapsed_ns=1e6, intruders=[busy])


@pytest.mark.parametrize("drift, unsure", [(-600, True), (100, False)])
def test_a_cost_of_tracing_that_the_host_drowns_is_unsure(tmp_path, drift, unsure):
    text = shown(
        tmp_path, untraced_hop_ns={"p50": 4000}, tracing_cost_ns=1000, untraced_drift_ns=drift
    )
    assert "+25%" in text and ("uncertain" in text) == unsure


def test_golden_opening_sentences(tmp_path):
    def task(name, total_ns):
        return {"kind": "task", "name": name, "pid": 812, "total_ns": total_ns}

    def opening(hop_ns, sources, **more):
        worst = [{"hop_ns": hop_ns, "intruders": sources}]
        text = shown(tmp_path, hop_ns={"p50": 4000}, worst_hops=worst, **more)
        return text.split("\n\n")[0] + "\n"

    make, irq = task("make", 480e3), {"kind": "interrupt", "name": "eth0", "total_ns": 9e3}
    stop = {"limit_ns": 1e5, "elapsed_ns": 72e9, "max_hop_ns": 5e5, "stopped": True}
    calm = {**stop, "stopped": False, "max_hop_ns": 31e3}
    sentences = {
        "a task": opening(5e5, [make, irq], intruders=[make]),
        "many": opening(5e5, [task(name, 16e4) for name in "abc"]),
        "unexplained": opening(5e5, [irq], intruders=[make]),
        "no spike": opening(6e3, []),
        "stopped": opening(5e5, [make], stop=stop),
        "not stopped": opening(9e3, [], stop=calm),
    }
    assert_golden("trace-openings", sentences)
