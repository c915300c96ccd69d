"""The ring, timer and spin tests against planted stalls, and in turn with Debian's rt-tests."""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from measure import BUILD, CPU, CTXBENCH, Skipped, report, timed

VALIDATE = (CTXBENCH, "validate", "--cpus", CPU, "--min-time", 0, "--max-runs", 3, "--force")
SCHED = {"ring": "fifo:10", "timer": "fifo:80", "spin": "other"}
SECTION = {"ring": "latency", "timer": "timer", "spin": "spin"}
STALLS, STALL_US = 200, 5000


def require(*programs: str) -> None:
    if os.geteuid() != 0 or len(os.sched_getaffinity(0)) < 2:
        raise Skipped("needs root and two CPUs")
    for program in programs:
        if not shutil.which(program):
            raise Skipped(f"{program} is not installed")


def validate(test: str, seconds: float, rules: str = "") -> Any:
    with tempfile.NamedTemporaryFile("w") as policy:
        policy.write(f"[checks]\nrequire =\n[{SECTION[test]}]\nsched = {SCHED[test]}\n")
        policy.write(f"time = {seconds}s\n{rules}\n")
        policy.flush()
        return json.loads(timed(*VALIDATE, "--policy", policy.name, "--format", "json").stdout)


@contextlib.contextmanager
def planted(*how: object) -> Iterator[IO[str]]:
    command = [str(word) for word in (BUILD / "tests" / "plant_stalls", CPU, *how)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as task:
        try:
            assert task.stdout and task.stdout.readline()
            yield task.stdout
        finally:
            task.kill()


def seen_lengths(test: str, begun_by: str) -> list[float]:
    """For each stall, what the test saw of it, as a share."""
    with planted(20_000, STALL_US, begun_by) as lines:
        (record,) = validate(test, 2)["latency"]
        began_ns = datetime.fromisoformat(record["started"]).timestamp() * 1e9
        shares = []
        for line in lines:
            start_ns, length_ns = map(int, line.split())
            at_ns = start_ns - began_ns
            if at_ns + length_ns > record["elapsed_ns"]:
                break
            middle_ns = at_ns + length_ns / 2
            around = [s["ns"] for s in record["spikes"] if 0 < middle_ns - s["at_ns"] < s["ns"]]
            if at_ns > 0:
                shares.append(max(around, default=0) / length_ns)
        return shares


def bench_single_stalls() -> None:
    """200 stalls of 5 ms at random moments, half of them begun by an ordinary task"""
    require()
    for test in SCHED:
        shares: list[float] = []
        for begun_by in "real-time", "ordinary":
            found: list[float] = []
            while len(found) < STALLS // 2:
                found += seen_lengths(test, begun_by)
            shares += found[: STALLS // 2]
        seen, close = sum(s > 0 for s in shares), sum(abs(s - 1) <= 0.1 for s in shares)
        report(f"{test}: seen", str(seen), f"all {STALLS}", seen == STALLS)
        report(f"{test}: length within 10%", str(close), f"all {STALLS}", close == STALLS)


def bench_time_taken() -> None:
    """The CPU is taken for 5% of the time"""
    require()
    for test in SCHED:
        rises, failed = [], 0
        for _ in range(5):
            (quiet,) = validate(test, 0.5)["latency"]
            with planted(9_973, 499):  # no multiple of the timer's period
                doc = validate(test, 0.5, "max-p99 = 100us")
            rises.append(doc["latency"][0]["lost_percent"] - quiet["lost_percent"])
            failed += doc["validation"]["verdict"] == "fail"
        rise = statistics.median(rises)
        report(f"{test}: fails max-p99 = 100us", f"{failed} of 5", "all", failed == 5)
        report(f"{test}: lost_percent rises by", f"{rise:.2f}", "4 to 6", 4 <= rise <= 6)


def rt_test(*command: object) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "result.json")
        timed(*command, "-q", f"--json={path}")
        return json.loads(path.read_text())["thread"]["0"]


def cyclictest_median_us() -> float:
    options = ("-m", "-p", 80, "-i", 100, "-l", 10_000, "-t", 1, "-a", CPU, "-h", 1000)
    thread = rt_test("cyclictest", "--default-system", *options)
    counts = thread["histogram"].items()
    return statistics.median_grouped(int(us) + 0.5 for us, n in counts for _ in range(n))


def bench_timer_median() -> None:
    """The timer's median at 100 µs, against cyclictest's"""
    require("cyclictest")
    off_us = statistics.median(
        validate("timer", 1, "period = 100us")["latency"][0]["p50_ns"] / 1e3
        - cyclictest_median_us()
        for _ in range(7)
    )
    report("ours less its, median of 7", f"{off_us:+.2f} µs", "within 1 µs", abs(off_us) <= 1)


def bench_spin_loop() -> None:
    """The spin loop, and a planted stall of 50 ms against oslat"""
    require("oslat")
    (record,) = validate("spin", 1)["latency"]
    loop_ns = record["mean_ns"] * (1 - record["lost_percent"] / 100)
    report("one turn of the loop", f"{loop_ns:.0f} ns", "under 40 ns", loop_ns < 40)
    main_cpu = min(os.sched_getaffinity(0))
    with planted(400_000, 50_000):
        off = statistics.median(
            validate("spin", 1)["latency"][0]["max_ns"]
            / (1e3 * rt_test("oslat", "-c", CPU, "-C", main_cpu, "-D", 1)["max"])
            - 1
            for _ in range(3)
        )
    report("our maximum against its, median of 3", f"{off:+.1%}", "within 5%", abs(off) <= 0.05)
