"""ctxbench run: large rings, and requests that are too large."""

import json
import statistics
from typing import Any

from measure import CTXBENCH, paired_ratio, report, timed


def measure(*options: object) -> list[dict[str, Any]]:
    return list(json.loads(timed(CTXBENCH, "run", *options, "--format", "json").stdout)["points"])


def bench_own_share() -> None:
    """Building and ending rings must not make their runs look disturbed"""
    for point in measure("--procs", "2,96,256", "--min-time", "3s", "--max-time", "3s"):
        share = statistics.median(run["cpu_share"] for run in point["runs"])
        what = f"median CPU share of {point['processes']} processes"
        report(what, f"{share:.3f}", "0.98 or more", share >= 0.98)


def bench_ring_size() -> None:
    """Building, running once and ending a ring is linear in its size"""

    def seconds(processes: int) -> float:
        """From the start of one run to the start of the next, so without the host checks."""
        (point,) = measure("--procs", processes, "--max-runs", 2)
        return float(point["runs"][1]["at_ns"] - point["runs"][0]["at_ns"]) / 1e9

    ratio = paired_ratio(lambda: seconds(4000), lambda: seconds(400), 3)
    report("4,000 processes / 400", f"{ratio:.1f}", "15 at most", ratio <= 15)


def bench_refusal() -> None:
    """A request past a limit is refused at once"""
    for options in ("--procs 1000000", "--size 1T", "--procs 2..9000000000"):
        seconds = timed("sh", "-c", f'"$0" run {options}; test $? -eq 2', CTXBENCH).seconds
        report(options, f"{seconds:.3f} s", "under 1 s", seconds < 1)
