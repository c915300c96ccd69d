"""The main job: measuring commands end with stable figures on this host, and only right ones."""

import json
import os
import shutil
import statistics
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from measure import BUILD, CPU, CTXBENCH, PINNED, ROOT, Skipped
from measure import cv_percent, report, report_count, timed
from peer import perf_pipe_ns

PRIORITIES = {"nice 0": (), "nice 19": ("nice", "-n", "19"), "SCHED_IDLE": ("chrt", "--idle", "0")}
GRID = ("--size", "0,4,8,16,32,64", "--procs", "2,4,8,16,24,32,64,96")


@dataclass(frozen=True)
class Try:
    seconds: float
    peak_mb: float
    figures: list[dict[str, Any]]  # the points and operations that were measured here

    @property
    def stable(self) -> int:
        return sum(figure["status"] == "stable" for figure in self.figures)

    @property
    def at_full_speed(self) -> int:
        return self.stable - sum(bool(figure["contended"]) for figure in self.figures)


def attempt(*words: object, env: Mapping[str, str] | None = None) -> Try:
    """`env` is for ctxbench alone: members_apart would also pin the child of what times it."""
    variables = (f"{name}={value}" for name, value in (env or {}).items())
    done = timed("env", *variables, CTXBENCH, *words, "--format", "json")
    doc = json.loads(done.stdout)
    figures = doc.get("points", []) + doc.get("ops", [])
    return Try(done.seconds, done.peak_mb, [f for f in figures if f["status"] != "imported"])


round_trips_ns: list[float] = []  # all that perf has given, of which the best is full speed


def witnessed(take: Callable[[], Try], count: int) -> list[Try]:
    """Takes the tries, and says how quiet the host was between them, going by perf alone."""
    first = len(round_trips_ns)
    tries = []
    for number in range(count + 1):
        if shutil.which("perf"):
            round_trips_ns.extend(perf_pipe_ns(500, 100 // (count + 1)))
        tries += [take()] if number < count else []
    if around := round_trips_ns[first:]:
        best = min(round_trips_ns)
        quiet = statistics.mean(ns < 1.15 * best for ns in around)
        report(
            f"the host: perf's runs within 15% of its best, {best / 1000:.2f} µs", f"{quiet:.0%}"
        )
    return tries


def beside_a_busy_loop(priority: tuple[str, ...]) -> Try:
    with subprocess.Popen([*PINNED, *priority, "sh", "-c", "while :; do :; done"]) as loop:
        try:
            return attempt("run", "--cpus", CPU, "--procs", 2, "--max-time", "4s")
        finally:
            loop.kill()


def report_bare(tries: list[Try]) -> None:
    full = [one for one in tries if one.at_full_speed == len(one.figures)]
    seconds = statistics.median(one.seconds for one in tries)
    peak_mb = max(one.peak_mb for one in tries)
    stable = sum(one.stable == len(one.figures) for one in tries)
    report_count("bare runs with every point stable", stable, len(tries), len(tries))
    report_count("... and at full speed", len(full), len(tries), 15)
    report("... median time", f"{seconds:.1f} s", "under 2 s", seconds < 2)
    report("... largest process", f"{peak_mb:.1f} MB", "under 20 MB", peak_mb < 20)
    for same in zip(*(one.figures for one in tries)):
        points = [p for p in same if p["status"] == "stable" and not p["contended"]]
        what = f"... {same[0]['processes']} processes"
        if len(points) < 2:
            report(what, "no figures", "two or more")
            continue
        times = [point["switch_ns"]["median"] for point in points]
        median = statistics.median(times)
        off = max(abs(ns / median - 1) for ns in times)
        cv = cv_percent([point["switch_cycles"]["median"] for point in points])
        report(f"{what}: furthest from {median / 1000:.2f} µs", f"{off:.1%}", "10%", off <= 0.1)
        report(f"{what}: CV in cycles", f"{cv:.2f}%", "under 1.2%", cv < 1.2)


def preload(name: str) -> dict[str, str]:
    return {"LD_PRELOAD": str(BUILD / "tests" / f"{name}.so")}


def bench_bare() -> None:
    """20 bare runs"""
    report_bare(witnessed(lambda: attempt("run"), 20))


def bench_grid() -> None:
    """LMbench's grid of 6 sizes and 8 counts"""
    (one,) = witnessed(lambda: attempt("run", *GRID, "--max-time", "60s"), 1)
    report_count("stable points", one.stable, len(one.figures), len(one.figures))
    report("... at full speed", f"{one.at_full_speed}")
    report("... time", f"{one.seconds:.1f} s", "under 25 s", one.seconds < 25)


def bench_replays() -> None:
    """Bare runs, replayed from ten places in the recording of a busy host"""
    done = timed(BUILD / "tests" / "replay_test", ROOT / "tests/fixtures/runs/busy-host.txt")
    found = json.loads(done.stdout)
    report_count("stable within the default limit", found["stable"], found["replays"], 9)
    report("steady but wrong", f"{found['wrong']}", "none", found["wrong"] == 0)


def kept_share(env: Mapping[str, str]) -> float:
    briefly = ("--min-time", "400ms", "--max-time", "400ms")
    (point,) = attempt("run", "--procs", 2, "--cpus", CPU, *briefly, env=env).figures
    kept = sum(not run["disturbed"] for run in point["runs"])
    return 0 if point["contended"] else kept / len(point["runs"])


def bench_coarse_clock() -> None:
    """Runs kept at full speed, with and without a clock of 100 ns steps, in turn"""
    pairs = [(kept_share({}), kept_share(preload("coarse_clock"))) for _ in range(15)]
    fine, coarse = (statistics.mean(shares) for shares in zip(*pairs))
    met = fine > 0 and coarse >= 0.8 * fine
    report("coarse against fine", f"{coarse:.0%}, {fine:.0%}", "within a fifth", met)


def bench_apart() -> None:
    """reproduce, with the members of its unpinned ring on different CPUs"""
    if len(os.sched_getaffinity(0)) < 2:
        raise Skipped("needs two CPUs")
    words = ("reproduce", "numa-2008-after")
    tries = witnessed(lambda: attempt(*words, env=preload("members_apart")), 10)
    apart = [one for one in tries if one.figures[0].get("mode") == "apart"]
    report_count("stable and apart", sum(one.stable for one in apart), len(tries), 9)
    report("... at full speed", f"{sum(one.at_full_speed for one in apart)}")
    report("... median time", f"{statistics.median(one.seconds for one in tries):.1f} s")


def report_command(*words: str, least: int | None = None) -> None:
    tries = witnessed(lambda: attempt(*words), 5)
    stable = sum(one.stable >= (least or len(one.figures)) for one in tries)
    what = " ".join(words) + (f", {least} figures or more" if least else "")
    report_count(f"{what}: stable", stable, len(tries), 4)
    report("... median time", f"{statistics.median(one.seconds for one in tries):.1f} s")


def bench_commands() -> None:
    """Five tries of each other command"""
    report_command("matrix")
    report_command("reproduce", "tuning-guide")
    report_command("ops", least=24)


def bench_busy_loop() -> None:
    """A run beside a busy loop on its CPU"""
    for name, words in PRIORITIES.items():
        stable = beside_a_busy_loop(words).stable
        report(f"stable beside a busy loop at {name}", f"{stable} of 1", "never", stable == 0)
