"""What the tail pass costs, and whether it agrees with the main figure."""

import json
import os
import statistics
import tempfile

from measure import BUILD, CPU, CTXBENCH, Skipped, report, timed

RUN = (CTXBENCH, "run", "--cpus", CPU, "--procs", 2, "--format", "json")
PROCESSES = 3  # the supervisor and two members


def bench_stamping() -> None:
    """Time stamping, on the shortest hop of the default run"""
    added = float(timed(BUILD / "tests" / "stamp_cost", CPU).stdout) - 1
    report("added to a hop", f"{added:+.1%}", "under 5%", added < 0.05)


def bench_agreement() -> None:
    """The mean of the tail pass against the hop time"""
    # The pass sets nothing aside, so only the second hop time sees the host as it does.
    for what, options in ("the kept runs", ()), ("all runs", ("--keep-all",)):
        ratios = []
        for _ in range(9):
            done = timed(*RUN, "--min-time", "500ms", "--max-time", "1s", "--tail", *options)
            (point,) = json.loads(done.stdout)["points"]
            ratios.append(point["tail_ns"]["mean"] / point["hop_ns"]["median"])
        off = statistics.median(ratios) - 1
        report(f"against {what}, median of 9", f"{off:+.1%}", "within 10%", abs(off) < 0.10)


def bench_soak() -> None:
    """A soak of 10 s"""
    done = timed(*RUN, "--min-time", "0", "--max-runs", 20, "--tail-time", "10s")
    hops = json.loads(done.stdout)["points"][0]["tail_ns"]["samples"]
    bound_mb = PROCESSES * done.peak_mb
    what = f"memory for {hops:,} hops, as {PROCESSES} times the largest process"
    report(what, f"{bound_mb:.1f} MB", "under 32 MB", bound_mb < 32)


def report_growth(minute_s: int, tests: list[str]) -> None:
    briefly = ("--cpus", CPU, "--min-time", 0, "--max-runs", 20)
    commands = {
        "validate": ("validate", *briefly, "--force", "--test", ",".join(tests), "--tail-time"),
        "trace --stop-at": ("trace", *briefly, "--stop-at", "1h", "--max-time"),
    }
    for name, words in commands.items():
        if words[0] == "trace" and os.geteuid() != 0:
            raise Skipped("tracing needs root")
        parts = len(tests) if words[0] == "validate" else 1
        with tempfile.TemporaryDirectory() as folder:
            saved = ("-o", f"{folder}/a.json", "-o", f"{folder}/a.html")
            one, ten = (
                timed(CTXBENCH, *words, f"{s / parts}s", *saved, limit_s=s + 120).peak_mb
                for s in (minute_s, 10 * minute_s)
            )
        what = f"{name}: memory in {10 * minute_s:g} s over {one:.1f} MB in {minute_s:g} s"
        report(what, f"{ten / one:.2f}", "1, within 5%", ten < 1.05 * one)


def bench_memory_growth() -> None:
    """Memory in 30 s against 3 s"""
    report_growth(3, ["spin"])


def long_memory_growth() -> None:
    """Memory in ten minutes against one"""
    report_growth(60, ["ring", "timer", "spin"])
