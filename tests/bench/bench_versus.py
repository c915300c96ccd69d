"""What --versus can resolve, with a known amount of work planted in each hop."""

import json
import math
import statistics
from collections import Counter
from typing import Any

from measure import CTXBENCH, report, report_count, timed

WITHIN_5_S = ("--max-time", "4.5s")  # the host checks take the rest


def points(*options: object) -> list[dict[str, Any]]:
    done = timed(CTXBENCH, "run", "--procs", 2, *options, "--format", "json")
    return list(json.loads(done.stdout)["points"])


def versus(value: str, *options: object) -> dict[str, Any]:
    return dict(points("--with", f"none,{value}", "--versus", "with", *options)[1]["versus"])


def verdicts(tries: int, value: str, *options: object) -> Counter[str]:
    return Counter(versus(value, *options)["verdict"] for _ in range(tries))


def report_planted(tries: int) -> None:
    hop_ns = points()[0]["hop_ns"]["median"]
    most_wrong = math.ceil(tries / 10)
    for percent, limit, options in (2, "5 s", WITHIN_5_S), (1, "the default limit", ()):
        spin = f"spin:{hop_ns * percent / 100:.0f}ns"
        found = verdicts(tries, spin, *options)["slower"]
        what = f"{percent}% ({spin}), within {limit}: slower"
        report_count(what, found, tries, tries - most_wrong)
    null = verdicts(tries, "spin:0ns", *WITHIN_5_S)
    false = null["slower"] + null["faster"]
    report_count("spin:0ns, within 5 s: same", null["same"], tries, tries * 4 // 5)
    report(
        "... a false change", f"{false} of {tries}", f"{most_wrong} at most", false <= most_wrong
    )
    read = [versus("spin:1us", *WITHIN_5_S)["switch_ns"] for _ in range(3)]
    read_ns = statistics.median([each["median"] for each in read if each] or [math.nan])
    report("spin:1us is read as", f"{read_ns:.0f} ns", "within 15%", abs(read_ns - 1000) <= 150)


def bench_planted() -> None:
    """A planted share of a hop is found, and nothing else is"""
    report_planted(5)


def long_planted() -> None:
    """A planted share of a hop is found, and nothing else is: 20 tries"""
    report_planted(20)


def long_costs() -> None:
    """What each --with value adds to a switch and to a hop; cgroup would change this host"""
    values = "none,seccomp,ibpb,ssbd,vector,namespaces,neighbour"
    for point in points("--with", values, "--versus", "with", "--max-time", "40s")[1:]:
        if point["status"] in ("skipped", "failed"):
            report(f"{point['with']}: {point['reason']}", point["status"])
            continue
        found = point["versus"]
        if not (found["switch_ns"] and found["switch_percent"] and found["hop_percent"]):
            report(f"{point['with']}: too few pairs", "unknown")
            continue
        for what in "switch", "hop":
            percent = found[f"{what}_percent"]
            interval = f"{percent['ci_low']:+.1f} to {percent['ci_high']:+.1f}%"
            caveat = ", contended" if found["contended"] else ""
            added = f"{found[f'{what}_ns']['median']:+.0f} ns"
            report(f"{point['with']}: {what}, 95% CI {interval}{caveat}", added)
