"""lat_ctx against the original and perf: on one CPU, taking turns."""

import json
import math
import re

from measure import CPU, CTXBENCH, PINNED, Skipped, paired_ratio, report, timed
from peer import in_turn, program, theirs

GRID_SIZES = (0, 4, 8, 16, 32, 64)
GRID_COUNTS = "2 4 8 16 24 32 64 96"
# A host that changes speed between turns puts one pair 40% out, and the worst row is judged.
PAIRS = 101
GRID_PAIRS = 21
LARGE_SETS = {"-s 256 8": 41, "-s 1024 8": 99, "-s 4096 8": 61, "-s 16384 8": 101, "-s 65536 2": 61}


def report_rows(what: str, rows: dict[str, float], percent: int) -> bool:
    low, high = min(rows.values(), default=math.nan), max(rows.values(), default=math.nan)
    met = max(1 - low, high - 1) <= percent / 100
    report(f"{what}, ours/original", f"{low:.3f} to {high:.3f}", f"within {percent}%", met)
    if rows and not met:
        report("... the furthest row", max(rows, key=lambda row: abs(rows[row] - 1)))
    return met


def report_speed(what: str, time_ratio: float, times: int) -> None:
    faster = 1 / time_ratio
    report(f"{what}, times faster", f"{faster:.1f}", f"{times} or more", faster >= times)


def long_rows() -> None:
    """lat_ctx gives the original's figures"""
    for size, percent in ((0, 5), (16, 10), (64, 10)):
        _, rows = in_turn([f"-s {size} 2 4 16 96"], PAIRS)
        report_rows(f"rows for 2, 4, 16 and 96 at {size}k", rows, percent)


def bench_speed() -> None:
    """lat_ctx gives the same rows sooner than the original at its best"""
    grid = [f"-s {size} {GRID_COUNTS}" for size in GRID_SIZES]
    for what, commands, pairs, times, percent in (
        ("2 4 8 16", ["2 4 8 16"], PAIRS, 5, 5),
        ("the 48-point grid", grid, GRID_PAIRS, 3, 10),
    ):
        time_ratio, rows = in_turn(commands, pairs)
        report_speed(what, time_ratio, times)
        report_rows(f"{what}: rows", rows, percent)


def long_many_tasks() -> None:
    """Large rings and several rings, which the original is slow to set up"""
    for arguments, times in (("1000 4000", 4), ("-P 2 2 8", 10)):
        report_speed(arguments, in_turn([arguments], 1)[0], times)


def long_large_sets() -> None:
    """Large working sets. Near the size of the shared cache, neighbours move both programs' rows"""
    for arguments, pairs in LARGE_SETS.items():
        time_ratio, rows = in_turn([arguments], pairs)
        report_speed(arguments, time_ratio, 1)
        if not report_rows(f"{arguments}: row", rows, 10):
            for ratio in in_turn([arguments], pairs, theirs)[1].values():
                report(f"{arguments}: row, original/original", f"{ratio:.3f}")


def long_several_rings() -> None:
    """With -P too. A row and an interval at a time, or the host changes speed between turns"""
    _, rows = in_turn(["-P 2 -N 1 2", "-P 2 -N 1 8"], 7)
    report_rows("-P 2: rows for 2 and 8", rows, 15)


def two_hops_us() -> float:
    briefly = ("--min-time", "0.2s", "--max-time", "0.2s", "--keep-all")
    done = timed(CTXBENCH, "run", "--cpus", CPU, "--procs", 2, *briefly, "--format", "json")
    return 2 * float(json.loads(done.stdout)["points"][0]["hop_ns"]["median"]) / 1000


def figure(pattern: str, *command: object) -> float:
    done = timed(*PINNED, *command)
    found = re.search(pattern, done.stdout + done.stderr)
    if not found:
        raise Skipped(f"{command[0]} gave no figure: {done.stderr.strip()[:200]}")
    return float(found[1])


def bench_perf() -> None:
    """Two hops of a ring of two are one round trip of perf bench sched pipe"""
    command = (program("perf"), "bench", "sched", "pipe", "-l", 30000)
    ratio = paired_ratio(two_hops_us, lambda: figure(r"([\d.]+) usecs/op", *command), 9)
    report("ours/perf", f"{ratio:.3f}", "within 10%", abs(ratio - 1) <= 0.1)
