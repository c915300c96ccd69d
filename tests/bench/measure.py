"""What all benchmarks share: timing a command, taking turns, and printing a figure."""

import os
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CTXBENCH_BUILD", ROOT / "build"))
LAT_CTX, ENVCHECK, CTXBENCH = (BUILD / "bin" / name for name in ("lat_ctx", "envcheck", "ctxbench"))
CPU = max(os.sched_getaffinity(0))
PINNED = ("taskset", "-c", str(CPU))


class Skipped(Exception):
    """This host lacks what a benchmark needs."""


@dataclass(frozen=True)
class Timed:
    seconds: float
    peak_mb: float
    status: int
    stdout: str
    stderr: str


def timed(*command: object, env: Mapping[str, str] | None = None, limit_s: int = 300) -> Timed:
    """Runs a command under GNU time, since a child of Python starts with Python's memory."""
    with tempfile.NamedTemporaryFile("r") as peak:
        wrapper = ["timeout", "-s", "KILL", str(limit_s), "time", "-q", "-f", "%M", "-o", peak.name]
        start = time.perf_counter()
        done = subprocess.run(
            wrapper + [str(word) for word in command],
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if done.returncode not in (0, 1, 3):
            raise RuntimeError(f"{command} ended with status {done.returncode}: {done.stderr}")
        return Timed(seconds, int(peak.read()) / 1024, done.returncode, done.stdout, done.stderr)


def paired_ratio(ours: Callable[[], float], theirs: Callable[[], float], pairs: int) -> float:
    """The median of ours/theirs, taking turns so that the host's swings fall on both."""
    ratios = []
    for pair in range(pairs):
        first, second = (ours, theirs) if pair % 2 else (theirs, ours)
        values = {first: first(), second: second()}
        ratios.append(values[ours] / values[theirs])
    return statistics.median(ratios)


def cv_percent(values: list[float]) -> float:
    return 100 * statistics.stdev(values) / statistics.mean(values)


verdicts: Counter[str] = Counter()


def report(what: str, figure: str, target: str = "", met: bool | None = None) -> None:
    """A figure with a target always gets a verdict: one that could not be told is missed."""
    verdict = "" if not target else "met" if met else "MISSED"
    verdicts[verdict] += 1
    print(f"  {what:<62} {figure:>14}  {target:<18} {verdict}".rstrip(), flush=True)


def report_count(what: str, count: int, of: int, least: int) -> None:
    report(what, f"{count} of {of}", f"{least} or more", count >= least)
