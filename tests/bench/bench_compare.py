"""The gate: how fast it is, and how often it is right."""

import json
import os
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from bench_formats import sweep
from measure import CPU, CTXBENCH, ENVCHECK, ROOT, Skipped, report, report_count, timed

SETS = 2000
RAISE = 0.25
MEASURE = (
    CTXBENCH,
    "run",
    "--procs",
    2,
    "--cpus",
    CPU,
    "--min-time",
    "1s",
    "--max-time",
    "10s",
)

Change = dict[str, Any]


def bench_compare_speed() -> None:
    """Comparing two large sweeps."""
    with tempfile.TemporaryDirectory() as folder:
        small, large = (sweep(Path(folder, f"{n}.json"), n) for n in (10_000, 40_000))
        for name in ("text", "json"):
            few, many = (timed(CTXBENCH, "compare", f, f, "--format", name) for f in (small, large))
            growth = many.seconds / few.seconds
            what = f"10,000 points a side, as {name}"
            report(what, f"{few.seconds:.2f} s", "< 2 s", few.seconds < 2)
            report("40,000 against that", f"{growth:.1f}x", "< 6x", growth < 6)


def save_fleet(path: Path, count: int, points: list[Change]) -> Path:
    hosts = [{"name": f"db{i}"} for i in range(count)]
    all_points = [{**point, "host": i} for i in range(count) for point in points]
    path.write_text(
        json.dumps({"format": "ctxbench", "version": 1, "hosts": hosts, "points": all_points})
    )
    return path


def bench_compare_hosts() -> None:
    """Comparing two large fleets."""
    points = [{"processes": 2, "status": "stable", "switch_ns": {"median": 2280.5}}]
    with tempfile.TemporaryDirectory() as folder:
        fleets = [save_fleet(Path(folder, f"{n}.json"), n, points) for n in (10_000, 40_000)]
        for name in ("text", "json"):
            few, many = (timed(CTXBENCH, "compare", f, f, "--format", name) for f in fleets)
            growth = many.seconds / few.seconds
            report(f"10,000 hosts a side, as {name}", f"{few.seconds:.2f} s")
            report("40,000 against that", f"{growth:.1f}x", "< 6x", growth < 6)


def changes_between_boots(folder: Path, percent: float) -> list[Change]:
    """Each point is a set of its own, in a file for each boot."""
    chance = random.Random(percent)
    for side, ns in ("old", 2000), ("new", 2000 + 20 * percent):
        (folder / side).mkdir(exist_ok=True)
        for boot in range(5):
            costs = ({"median": chance.gauss(ns, ns / 50)} for _ in range(SETS))
            points = [
                {"processes": 2 + i, "status": "stable", "switch_ns": cost}
                for i, cost in enumerate(costs)
            ]
            save_fleet(folder / side / f"{boot}.json", 1, points)
    done = timed(CTXBENCH, "compare", folder / "old", folder / "new", "--format", "json")
    changes: list[Change] = json.loads(done.stdout)["comparison"]["changes"]
    return changes


def bench_compare_boots() -> None:
    """Generated sets of five boots a side, with 2% between boots."""
    with tempfile.TemporaryDirectory() as folder:
        sets = {percent: changes_between_boots(Path(folder), percent) for percent in (0, 6)}
    false = 100 * sum(c["direction"] in ("slower", "faster") for c in sets[0]) / SETS
    found = 100 * sum(c["direction"] == "slower" for c in sets[6]) / SETS
    held = 100 * statistics.mean(
        c["change_low_percent"] <= truth <= c["change_high_percent"]
        for truth, changes in sets.items()
        for c in changes
    )
    report("no change: slower or faster", f"{false:.1f} of 100", "<= 7", false <= 7)
    report("6%: slower", f"{found:.1f} of 100", ">= 90", found >= 90)
    report("the CI holds the truth", f"{held:.1f} of 100", ">= 93", held >= 93)


def bench_check_grid() -> None:
    """Showing the checks of 1,000 hosts, each in a file of its own."""
    doc = json.loads(timed(ENVCHECK, "--format", "json").stdout)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.json") for i in range(1000)]
        for i, path in enumerate(paths):
            doc["hosts"][0]["name"] = f"db{i}"
            path.write_text(json.dumps(doc))
        for name in ("text", "html"):
            seconds = timed(CTXBENCH, "show", *paths, "--format", name).seconds
            report(f"as {name}", f"{seconds:.2f} s", "< 3 s", seconds < 3)


def build_shim(folder: Path) -> Path:
    shim, source = folder / "inject_work.so", Path(__file__).with_name("inject_work.c")
    flags = [
        "-O2",
        "-shared",
        "-fPIC",
        "-D_GNU_SOURCE",
        "-U_FORTIFY_SOURCE",
        f"-I{ROOT}",
    ]
    compiler = os.environ.get("CC", "cc").split()
    if subprocess.run([*compiler, *flags, "-o", str(shim), str(source), "-ldl"]).returncode:
        raise Skipped("the shim that injects the work did not build")
    return shim


def measure_baseline(path: Path, env: dict[str, str]) -> float:
    """Gives its switch cost. Like the recipe, it wants one that is stable and not contended."""
    for _ in range(3):
        timed(*MEASURE, "-o", path, env=env)
        point = json.loads(path.read_text())["points"][0]
        if point["status"] == "stable" and not point.get("contended"):
            break
    return float(point["switch_ns"]["median"])


def one_pair(folder: Path, shim: Path | None) -> Change:
    """NEW gets one attempt. Both runs carry the shim, and only the second its work."""
    base, new = folder / "base.json", folder / "new.json"
    env = {"LD_PRELOAD": str(shim)} if shim else {}
    cost_ns = measure_baseline(base, env)
    if shim:
        env["INJECT_WORK_NS"] = str(RAISE * cost_ns)
    timed(*MEASURE, "--baseline", base, "-o", new, env=env)
    compared = json.loads(timed(CTXBENCH, "compare", base, new, "--format", "json").stdout)
    change: Change = compared["comparison"]["changes"][0]
    return change


def outcomes(changes: list[Change]) -> Counter[str]:
    """The verdicts, with each cause of an inconclusive one counted apart."""
    counts = Counter(
        c["cause"] if c["verdict"] == "inconclusive" else c["verdict"] for c in changes
    )
    for outcome, count in counts.most_common():
        report(f"pairs that ended as {outcome}", f"{count} of {len(changes)}")
    return counts


def report_unchanged(pairs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        counts = outcomes([one_pair(Path(folder), None) for _ in range(pairs)])
    report(
        "regressions",
        f"{counts['regression']} of {pairs}",
        "none",
        counts["regression"] == 0,
    )
    report_count("passed", counts["pass"], pairs, 17 * pairs // 20)


def report_injected(pairs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shim = build_shim(Path(folder))
        changes = [one_pair(Path(folder), shim) for _ in range(pairs)]
    counts = outcomes(changes)
    rises = [c["change_percent"] for c in changes if c["change_percent"] is not None]
    report("median rise", f"{statistics.median(rises):+.1f}%")
    report_count("caught", counts["regression"], pairs, 18 * pairs // 20)
    report("passed", f"{counts['pass']} of {pairs}", "none", counts["pass"] == 0)


def bench_compare_gate() -> None:
    """The gate on unchanged code, then with 25% of the switch cost injected into the ring."""
    report_unchanged(4)
    report_injected(4)


def long_compare_gate() -> None:
    """The gate on 20 unchanged pairs, then on 20 with 25% of the switch cost injected."""
    report_unchanged(20)
    report_injected(20)
