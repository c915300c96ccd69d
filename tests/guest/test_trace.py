"""ctxbench trace on a kernel with kprobes and function tracing, which are the whole host's."""

import json

import pytest

from support import MEASURED

TRACE = "ctxbench trace --cpus 1 --min-time 0 --max-runs 1"
TRACEFS = "/sys/kernel/tracing"
STATE = (
    f"cd {TRACEFS}; ls instances; "
    "cat kprobe_events enabled_functions current_tracer tracing_on set_event set_ftrace_filter"
)
PROBING = f"grep -qs schedule_return {TRACEFS}/instances/*/set_event"


@pytest.fixture
def guest(two_sockets):
    """Its tracer must be left as it was found."""
    before = two_sockets.run(STATE).stdout
    yield two_sockets
    assert two_sockets.run(STATE).stdout == before


@pytest.mark.parametrize("asked, used", [("auto", "kprobe"), ("function", "function")])
def test_schedule_is_timed_without_the_sleep(guest, asked, used):
    options = f"--hops 500 --procs 4 --sched fifo --time-schedule {asked}"
    (trace,) = guest.document(f"{TRACE} {options}", status=MEASURED)["traces"]
    assert trace["schedule_method"] == used and trace["lost_events"] == 0
    assert trace["schedule_ns"]["samples"] > 0.9 * trace["hop_ns"]["samples"]
    # Within one task, it would span the other three members' hops.
    assert trace["schedule_ns"]["p50"] < trace["hop_ns"]["p50"]


def test_between_cpus_schedule_leads_to_idle(guest):
    options = "--hops 200 --cpus 0-1 --placement spread"
    (trace,) = guest.document(f"{TRACE} {options}", status=MEASURED)["traces"]
    assert trace["schedule_ns"]["samples"] == 0 and "no switch" in trace["schedule_reason"]


def test_a_planted_task_leads_the_sources(guest):
    with guest.background("plant_stalls 1") as hog:
        hog.wait_until(f"[ -s {hog.folder}/stdout ]")
        (trace,) = guest.document(f"{TRACE} --hops 2000", status=MEASURED)["traces"]
    tasks = [each["name"] for each in trace["intruders"] if each["kind"] == "task"]
    assert tasks[0] == "planted-hog"


def test_a_planted_spike_stops_the_trace_and_is_named(guest):
    """An emulated CPU can stand still by itself, so the spike is long: 2 s of SCHED_FIFO."""
    burn = "sh -c 'echo $$ >> /tmp/spikes; while :; do :; done'"
    spike = f"taskset -c 0 timeout -s KILL 2 chrt -f 50 taskset -c 1 {burn}"
    with guest.background(f"{TRACE} --hops 1000 --stop-at 600ms --sched fifo:10 -o t.json") as job:
        job.wait_until(f"grep -qs '^overrun: [1-9]' {TRACEFS}/instances/*/per_cpu/cpu1/stats")
        guest.run(f"{spike} || true")
        job.wait(status=1)
        (trace,) = json.loads(guest.read(f"{job.folder}/t.json"))["traces"]
    source = trace["worst_hops"][0]["intruders"][0]
    assert trace["stop"]["stopped"] and str(source["pid"]) in guest.read("/tmp/spikes").split()


@pytest.mark.parametrize("sent, status", [("TERM", 143), ("KILL", 137)])
def test_no_kprobe_outlives_the_command(guest, sent, status):
    with guest.background(f"{TRACE} --hops 1000 --stop-at 1m") as job:
        job.wait_until(PROBING)
        guest.run(f"kill -{sent} -{job.pid}")
        job.wait(status=status)
    guest.wait_until(f"! grep -q . {TRACEFS}/kprobe_events")


def test_what_a_killed_run_left_is_cleared_and_nothing_else(guest):
    guest.run(
        f"cd {TRACEFS}; mkdir instances/ctxbench_0badf00d; "
        "echo p:ctxbench_0badf00d/schedule_entry schedule >> kprobe_events; "
        "echo p:theirs/schedule_entry schedule >> kprobe_events; "
        "echo 1 > instances/ctxbench_0badf00d/events/ctxbench_0badf00d/enable"
    )
    guest.run(f"{TRACE} --hops 100", status=MEASURED)
    guest.run(f"echo -:theirs/schedule_entry >> {TRACEFS}/kprobe_events")


def test_an_ordinary_user_is_told_what_is_missing(guest):
    assert "needs root" in guest.run(TRACE, user="user", status=2).stderr


def test_a_real_time_soak_leaves_the_only_cpu_usable(one_cpu):
    soak = "ctxbench run --procs 2 --sched fifo --min-time 0 --max-runs 1 --tail-time 1h"
    switches = "sed -n 's/^ctxt //p' /proc/stat"
    in_the_soak = int(one_cpu.run(switches).stdout) + 10000  # more than any run takes
    with one_cpu.background(f"{soak} --format json") as job:
        job.wait_until(f"[ $({switches}) -gt {in_the_soak} ]")
        one_cpu.run(f"kill -TERM {job.pid}")
        assert '"tail_ns"' in job.wait(status=143).stdout
