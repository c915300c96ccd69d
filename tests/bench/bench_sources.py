"""Whether a traced spin test names what was planted, and what tracing costs."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import BUILD, CPU, CTXBENCH, Skipped, report, report_count, timed

SPIN = (CTXBENCH, "validate", "--force", "--cpus", CPU, "--test", "spin")
ELSEWHERE = ("taskset", "-c", min(os.sched_getaffinity(0)))
READ_ALL = "+dac_read_search"  # the build folder, wherever it is
WITHOUT_ROOT = ("setpriv", "--reuid=65534", f"--inh-caps={READ_ALL}", f"--ambient-caps={READ_ALL}")
PLANTED = 100
IPIS_PER_FLIP = 3

# It arrives, and is woken for each further turn. Being real-time, it is never preempted.
SLEEPER = f"""
import os, pathlib, time
pathlib.Path("/proc/self/comm").write_text("planted-task")
os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
os.sched_setaffinity(0, [{CPU}])
for _ in range({PLANTED - 1}):
    time.sleep(0.01)
os._exit(0)
"""


def require_tracing() -> None:
    if os.geteuid() != 0 or len(os.sched_getaffinity(0)) < 2:
        raise Skipped("needs root and two CPUs")


def start(*command: object) -> subprocess.Popen[str]:
    return subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True)


def send(kind: str, count: int, every_us: int) -> subprocess.Popen[str]:
    return start(*ELSEWHERE, BUILD / "tests" / "plant_ipis", kind, CPU, count, every_us)


def spin_around(plant: Callable[[], None]) -> Any:
    """The record of a spin test that begins before the planting, and ends after it."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "spin.json")
        with start(*SPIN, "--tail-time", "2m", "-o", saved) as spin:
            while not (saved.exists() and json.loads(saved.read_text()).get("latency")):
                if spin.poll() is not None:
                    raise RuntimeError(f"validate ended with status {spin.returncode}")
                time.sleep(0.2)
            plant()
            spin.terminate()
            spin.communicate()
        (record,) = json.loads(saved.read_text())["latency"]
    if "trace_note" in record:
        raise Skipped(record["trace_note"])
    return record


def bench_planted() -> None:
    """Planted interruptions that are charged to the right source and sender"""
    require_tracing()

    def plant() -> None:
        start(*ELSEWHERE, "timeout", "-s", "KILL", 10, sys.executable, "-c", SLEEPER).communicate()
        for kind in "counter", "stamps":
            sender = send(kind, PLANTED, 20_000)
            sender.communicate()
        time.sleep(0.1)

    record = spin_around(plant)
    sources = {source["name"]: source for source in record["sources"]}

    def sent(function: str) -> int:
        senders = sources.get(function, {}).get("senders", [])
        return sum(each["count"] for each in senders if each["name"] == "planted-sender")

    # Too many are as wrong as too few.
    for what, count in (
        ("by a task", sources.get("planted-task", {}).get("count", 0)),
        ("by IPIs that read a perf counter", sent("__perf_event_read")),
        ("by flips of a static key, through a kworker", sent("do_sync_core") // IPIS_PER_FLIP),
    ):
        report_count(what, PLANTED - abs(PLANTED - count), PLANTED, 98)
    total_ns = sum(source["total_ns"] for source in record["sources"])
    off = total_ns / (record["lost_percent"] / 100 * record["elapsed_ns"]) - 1
    report("the sources' total against the time lost", f"{off:+.2%}", "within 5%", abs(off) < 0.05)


def median_gap_ns(*prefix: object) -> float:
    """Of the gaps from 1 to 50 µs, nearly all of which are the sender's IPIs."""
    with send("counter", 10**6, 50) as sender:
        done = timed(*prefix, *SPIN, "--tail-time", "1s", "--format", "json")
        sender.kill()
    (record,) = json.loads(done.stdout)["latency"]
    if record.get("traced", False) == bool(prefix):
        raise Skipped("only root, and root always, must be able to trace")
    buckets = [each for each in record["histogram"] if 1e3 <= each["from"] < 50e3]
    rest = sum(each["count"] for each in buckets) / 2
    for each in buckets:
        if rest <= each["count"]:
            return float(each["from"] + (each["to"] - each["from"]) * rest / each["count"])
        rest -= each["count"]
    raise RuntimeError("no IPI was seen")


def bench_cost() -> None:
    """What tracing adds to one interruption, traced and untraced in turn"""
    require_tracing()
    pairs = [(median_gap_ns(), median_gap_ns(*WITHOUT_ROOT)) for _ in range(5)]
    added_us = statistics.median(traced - untraced for traced, untraced in pairs) / 1e3
    usual_us = statistics.median(untraced for _, untraced in pairs) / 1e3
    report(
        f"added to an IPI of {usual_us:.1f} µs", f"{added_us:.2f} µs", "under 2 µs", added_us < 2
    )


def report_memory(seconds: int) -> None:
    require_tracing()
    one, ten = (
        timed(*SPIN, "--tail-time", f"{each}s", limit_s=each + 60).peak_mb
        for each in (seconds, 10 * seconds)
    )
    what = f"memory in {10 * seconds} s over {one:.1f} MB in {seconds} s"
    report(what, f"{ten / one:.2f}", "1, within 5%", ten < 1.05 * one)


def bench_memory() -> None:
    """The memory of a traced spin test; ONLY=long_trace runs it for ten minutes"""
    report_memory(6)


def long_trace_memory() -> None:
    """The memory of a traced spin test"""
    report_memory(60)
