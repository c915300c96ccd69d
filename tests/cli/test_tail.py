"""ctxbench run --tail, --tail-time, --max-p999 and --counters."""

import json
import os
import signal
import time
from pathlib import Path

import made_up
import planted
import pytest
from processes import CPU, CPUS, Held, as_ordinary_user, realtime_guard, stat_fields, wait_for
from support import CTXBENCH, MEASURED, QUICK, document, refusal, run
from wording import assert_golden

pytestmark = pytest.mark.ring

RUN = (CTXBENCH, "run", "--cpus", CPU, "--procs", 2, *QUICK)
STEADY = ("--keep-all", "--cv", 100000, "--max-runs", 100)  # so the tail decides the status
PERCENTILES = ("min", "p50", "p90", "p99", "p999", "p9999", "max")


def tail_of(*options, prefix=(), status=MEASURED):
    return document(*prefix, *RUN, *options, status=status)["points"][0]["tail_ns"]


def soak(*options):
    """A command that can be held in its tail pass."""
    return Held(*RUN, *options, "--format", "json", at=Held.IN_A_TAIL)


def suspend_and_release(command, members, seconds):
    """Ctrl-Z, in a hop that ends as soon as the ring is continued."""
    command.suspend()
    wait_for(lambda: all(stat_fields(pid)[0] == "T" for pid in members), "the members to stop")
    command.release()
    time.sleep(seconds)
    for pid in members:  # first, or the supervisor may end them before they have seen that hop
        os.kill(pid, signal.SIGCONT)
    wait_for(lambda: any(stat_fields(pid)[0] == "Z" for pid in members), "the leader to end")
    command.resume()


def test_the_default_pass_supports_every_percentile(tmp_path):
    saved, page = tmp_path / "tail.json", tmp_path / "tail.html"
    text = run(*RUN, "--tail", "-o", saved, "-o", page, status=MEASURED).stdout
    (point,) = json.loads(saved.read_text())["points"]
    tail = point["tail_ns"]
    assert len(point["runs"]) == 3 and tail["samples"] >= 100_000
    assert [tail[key] for key in PERCENTILES] == sorted(tail[key] for key in PERCENTILES)
    assert sum(bucket["count"] for bucket in tail["histogram"]) == tail["samples"]
    assert tail["samples"] * tail["mean"] <= tail["elapsed"] * 1.001
    assert tail["clock_cost"] > 0 and tail["clock_resolution"] > 0
    assert tail["activity"]["cpus"] == str(CPU) and tail["activity"]["steal"] >= 0
    assert max(spike["ns"] for spike in tail["spikes"]) == tail["max"]
    assert text == run(CTXBENCH, "show", saved).stdout and "P99.9" in text
    assert page.read_text().count("<svg") >= 3  # the histogram, the percentiles and the spikes
    assert json.loads(run(CTXBENCH, "show", saved, "--format", "json", status=None).stdout)[
        "points"
    ] == [point]


def test_every_time_of_a_tail_is_in_nanoseconds():
    """One hop is held for a time that this test takes with its own clock."""
    began_ns = time.monotonic_ns()
    with soak("--tail", "--max-p999", "10s") as command:
        command.hold()
        time.sleep(0.2)
        command.release()
        (point,) = json.loads(command.finish()[0])["points"]
    whole_ns, tail = time.monotonic_ns() - began_ns, point["tail_ns"]
    assert 0.2e9 <= tail["max"] < tail["elapsed"] <= tail["activity"]["elapsed"] < whole_ns
    assert tail["max_p999"] == 10e9 and 0 <= tail["activity"]["steal"] < whole_ns

    # No host is fast enough for 10 ns a hop, or slow enough for 100 µs a reading of its clock.
    assert 10 < tail["min"] <= tail["p50"] <= tail["p9999"] <= tail["max"]
    assert 1 <= tail["clock_cost"] < 100e3 and 1 <= tail["clock_resolution"] <= 10e6
    covered_ns = tail["elapsed"] * tail["observed_percent"] / 100
    assert tail["mean"] * tail["samples"] == pytest.approx(covered_ns, rel=0.01)
    assert tail["spike_threshold"] == pytest.approx(2 * point["hop_ns"]["median"], abs=1)

    first, last = tail["histogram"][0], tail["histogram"][-1]
    assert first["from"] <= tail["min"] <= first["to"] and last["from"] <= tail["max"] <= last["to"]
    worst = max(tail["spikes"], key=lambda spike: spike["ns"])
    assert worst["ns"] == tail["max"]
    assert 1e6 < max(spike["at"] for spike in tail["spikes"]) < tail["elapsed"]


@pytest.mark.parametrize(
    "options",
    [
        ("--transport", "pipe,futex,eventfd,unix", "--tasks", "process,thread"),
        ("--procs", "3,300", "--size", "4k"),
        ("--rings", 2, "--max-runs", 1),
        ("--placement", "unpinned", "--cpus", ",".join(map(str, CPUS[-2:]))),
    ],
)
def test_every_kind_of_ring_has_a_tail(options):
    for point in document(*RUN, *options, "--tail-time", "30ms", status=MEASURED)["points"]:
        tail = point["tail_ns"]
        assert tail["samples"] > 0
        assert tail["elapsed"] >= 30e6 and "reason" not in tail


def test_an_ordinary_user_is_told_what_else_ran():
    with planted.hog():
        tail = tail_of("--tail-time", "500ms", prefix=as_ordinary_user())
        suspects = tail["activity"]["suspects"]
        (hog, *_) = (task for task in suspects if task["name"] == planted.NAME)
        assert Path(f"/proc/{hog['pid']}/comm").read_text().strip() == planted.NAME
    assert hog["confined"] and hog["count"] >= 10
    assert 10 * planted.BURST_NS < hog["run_ns"] < tail["activity"]["elapsed"] / 2
    times = [task["run_ns"] for task in suspects]
    assert times == sorted(times, reverse=True) and times[-1] > 0


def test_a_planted_task_breaks_a_limit_that_few_hops_are_over():
    """It takes 5% of the time, in far less than 0.1% of the hops."""
    options = ("--sched", "fifo:10", "--tail-time", "500ms", "--max-p999", "400us")
    with planted.hog():
        tail = tail_of(*STEADY, *options, prefix=realtime_guard(), status=1)
    slow = sum(bucket["count"] for bucket in tail["histogram"] if bucket["to"] > 400e3)
    assert slow >= 20 and tail["p99_by_time"] > 400e3 and tail["max"] >= planted.BURST_NS


@pytest.mark.parametrize("limit, ns, status", [("1ns", 1, 1), ("10s", 10e9, 0)])
def test_the_limit_is_an_acceptance_test(tmp_path, limit, ns, status):
    report = tmp_path / "junit.xml"
    tail = tail_of(*STEADY, "--max-p999", limit, "-o", report, status=status)
    assert tail["max_p999"] == ns and (tail["p999_by_time"] > ns) == (status == 1)
    assert ("<failure" in report.read_text()) == (status == 1)


def test_too_few_hops_leave_the_limit_undecided():
    options = ("--with", "spin:100us", "--tail-time", "1ms", "--max-p999", "10s")
    tail = tail_of(*STEADY, *options, status=3)
    assert "p999" not in tail and tail["max"] > 0


@pytest.mark.parametrize("option", ["--tail-time", "--max-p999"])
@pytest.mark.parametrize("value", ["0", "5", "-1s", "soon", "99999999d"])
def test_a_bad_time_is_refused(option, value):
    assert option in refusal(*RUN, option, value)


def test_a_dry_run_counts_the_soak():
    assert document(*RUN, "--tail-time", "1h", "--dry-run")["estimated_ns"] >= 3600e9


@pytest.mark.parametrize("tasks", ["process", "thread"])
def test_the_hop_that_ctrl_z_hit_is_no_result(tasks):
    with soak("--tasks", tasks, "--tail") as command:
        suspend_and_release(command, command.hold(), 1.5)
        stdout, _ = command.finish()
    tail = json.loads(stdout)["points"][0]["tail_ns"]
    assert command.returncode in MEASURED and tail["max"] < 1.5e9 and tail["samples"] >= 100_000


def test_a_soak_keeps_its_hops_through_ctrl_z_and_ctrl_c():
    with soak("--tail-time", "1h", "--max-p999", "1s") as command:
        members = command.hold()
        time.sleep(2)
        suspend_and_release(command, members, 0)
        wait_for(lambda: set(command.members()) - set(members), "a new ring")
        command.send_signal(signal.SIGINT)
        stdout, _ = command.finish()
    tail = json.loads(stdout)["points"][0]["tail_ns"]
    assert command.returncode == -signal.SIGINT and tail["reason"] == "interrupted"
    assert tail["samples"] > 0 and tail["max"] < 2e9


def test_a_member_killed_in_a_soak_is_an_error():
    with soak("--tail") as command:
        os.kill(command.hold()[-1], signal.SIGKILL)
        stdout, stderr = command.finish()
    (point,) = json.loads(stdout)["points"]
    assert command.returncode == 2 and "killed" in stderr
    assert point["runs"] and "killed" in point["tail_ns"]["reason"]


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_a_ring_that_was_moved_has_no_tail():
    with soak("--tail") as command:
        for member in command.hold():
            os.sched_setaffinity(member, {CPUS[0]})
        command.release()
        stdout, stderr = command.finish()
    tail = json.loads(stdout)["points"][0]["tail_ns"]
    assert command.returncode == 2 and f"not on CPU {CPU}" in stderr and "p50" not in tail


def test_a_real_time_soak_rests_and_rests_are_no_hops():
    tail = tail_of("--sched", "fifo:10", "--tail-time", "1s", prefix=realtime_guard())
    resting_ns = tail["elapsed"] - tail["samples"] * tail["mean"]
    assert resting_ns > 0.07 * tail["samples"] * tail["p50"]  # the hops' own time, without stalls


def counters_of(*options, prefix=()):
    done = run(*prefix, *RUN, "--counters", *options, "--format", "json", status=None)
    counters = [point["counters"] for point in json.loads(done.stdout)["points"]]
    return done, [{event["name"]: event for event in each["events"]} for each in counters]


def test_counters_are_for_each_hop_and_never_made_up():
    _, points = counters_of("--tasks", "process,thread")
    for events in points:
        assert {"cycles", "instructions", "cache-misses", "branch-misses"} < set(events)
        for event in events.values():
            assert (event["per_hop"] is None) == (event["status"] != "counted")
        if events["switches"]["status"] != "counted":
            pytest.skip(f"software counters are {events['switches']['status']} here")
        assert 0.99 < events["switches"]["per_hop"] < 2.5
        assert events["migrations"]["per_hop"] == 0 and events["page-faults"]["per_hop"] < 0.1


def test_counters_without_the_privilege_say_which():
    paranoid = Path("/proc/sys/kernel/perf_event_paranoid")
    if not paranoid.exists() or int(paranoid.read_text()) < 2:
        pytest.skip("anybody may count in this kernel")
    done, (events,) = counters_of(prefix=as_ordinary_user())
    assert done.returncode == 2 and "perf_event_paranoid" in done.stderr
    assert events["switches"]["status"] == "not permitted"
    assert "hop_ns" not in json.loads(done.stdout)["points"][0]["counters"]


def test_a_comparison_does_not_repeat_the_passes_after_its_verdict(tmp_path):
    saved = tmp_path / "tail.json"
    run(*RUN, "--tail-time", "30ms", "--counters", "-o", saved, status=None)
    text, page = (
        run(CTXBENCH, "compare", saved, saved, "--format", form, status=None).stdout
        for form in ("text", "html")
    )
    assert "Tails of single hops" in text
    for heading in "Tail of single hops", "Single hops: ", "Counters":
        assert heading in page and heading not in text


def shown(tmp_path, **fields):
    path = tmp_path / "made-up.json"
    points = [{"host": 0, "processes": 2, "status": "imported", **fields}]
    path.write_text(
        json.dumps({"format": "ctxbench", "version": 1, "hosts": [{}], "points": points})
    )
    for format in ("html", "prometheus", "junit", "csv"):
        run(CTXBENCH, "show", path, "--format", format)
    return run(CTXBENCH, "show", path, "--verbose").stdout


def test_golden_remarks(tmp_path):
    def beside_a_hop_of_2_us(mean):
        return shown(tmp_path, hop_ns={"median": 2000}, tail_ns={"mean": mean})

    period = {"period": 4e6, "spike": 2e4, "matches": "tick"}
    ticking = {"mean": 2000, "p999": 50000, "interference": True, "periods": [period]}
    by_time = {"p999": 2900, "p99_by_time": 2500, "p999_by_time": 3000, "max_p999": 4000}
    events = [
        {"name": "cycles", "status": "counted", "per_hop": 5200, "running_percent": 66.7},
        {"name": "dtlb-misses", "status": "not supported"},
    ]
    scenes = {
        "interference with a known period": shown(tmp_path, tail_ns=ticking),
        "a mean far above the hop time": beside_a_hop_of_2_us(2600),
        "a mean far below it": beside_a_hop_of_2_us(1600),
        "a mean near it": beside_a_hop_of_2_us(2190),
        "no mean": beside_a_hop_of_2_us(None),
        "multiplexed counters": shown(tmp_path, counters={"events": events}),
        "over the limit": shown(tmp_path, tail_ns={"p999": 3000, "max_p999": 2000}),
        "within the limit": shown(tmp_path, tail_ns={"p999": 3000, "max_p999": 4000}),
        "over the limit by time": shown(tmp_path, tail_ns=by_time | {"p999_by_time": 9000}),
        "a clock too coarse": shown(tmp_path, tail_ns=by_time | {"clock_resolution": 1500}),
        "too few hops for the limit": shown(tmp_path, tail_ns={"samples": 9, "max_p999": 4000}),
    }
    assert_golden("tail-remarks", scenes)


@pytest.mark.parametrize(
    "first, last_line",
    [
        ({"tail_ns": {"p999": 5000, "max_p999": 4000}}, "over the limit"),
        ({"tail_ns": {"p999": 3995, "max_p999": 4000}}, "undecided"),
        ({"tail_ns": {"p999": 3000, "max_p999": 4000, "reason": "still running"}}, "undecided"),
        ({"tail_ns": {"p999": 3000, "max_p999": 4000, "clock_resolution": 1e3}}, "undecided"),
        ({"status": "unstable"}, "unstable"),
    ],
)
def test_a_limit_that_is_met_is_not_the_last_word_if_something_else_is_no_pass(first, last_line):
    within = made_up.point(4, tail_ns={"p999": 3000, "max_p999": 4000})
    text = made_up.show(made_up.result([made_up.point(**first), within])).stdout
    assert last_line in text.splitlines()[-1]


def test_a_tail_with_absurd_figures_is_still_shown(tmp_path):
    buckets = [{"from": -5, "to": 1e308, "count": 2}, {"from": 1e308, "to": 0, "count": 2**62}]
    tail = {"histogram": buckets, "spikes": [{}], "periods": [{}], "activity": {}, "samples": 0}
    assert "interrupts unknown" in shown(tmp_path, tail_ns=tail)
