"""ctxbench trend: how often it is right, and how fast it is."""

import datetime
import json
import random
import tempfile
from pathlib import Path
from typing import Any

from measure import CPU, CTXBENCH, report, timed

MONTHS, NIGHTS, NOISE = 200, 30, 0.02


def save_night(folder: Path, night: int, doc: dict[str, Any]) -> Path:
    path = folder / f"{night}.json"
    started = f"{datetime.date(2026, 1, 1) + datetime.timedelta(night)}T02:00:00Z"
    path.write_text(json.dumps({**doc, "started": started}, indent=1))
    return path


def steps_of_months(folder: Path, step_nights: list[int]) -> list[list[str]]:
    """The files at which each month steps. A month is one point, and a series of its own."""
    chance = random.Random(1)
    paths = []
    for night in range(NIGHTS):
        costs = [(2200 if night >= at else 2000) * chance.gauss(1, NOISE) for at in step_nights]
        points = [
            {"processes": 2 + month, "status": "stable", "switch_ns": {"median": ns}}
            for month, ns in enumerate(costs)
        ]
        doc = {"format": "ctxbench", "version": 1, "hosts": [{"name": "a"}], "points": points}
        paths.append(save_night(folder, night, doc))
    changes = json.loads(timed(CTXBENCH, "trend", *paths, "--format=json").stdout)["trend"][
        "changes"
    ]
    return [[Path(c["file"]).stem for c in changes if c["series"] == i] for i in range(MONTHS)]


def bench_trend_steps() -> None:
    """Generated months of 30 nights, with 2% noise."""
    planted = [3 + month % (NIGHTS - 5) for month in range(MONTHS)]
    with tempfile.TemporaryDirectory() as folder:
        found = steps_of_months(Path(folder), planted)
        false = sum(map(bool, steps_of_months(Path(folder), [NIGHTS] * MONTHS)))
    right = sum(steps == [str(night)] for steps, night in zip(found, planted))
    what = "a 10% step dated to the night, and no other"
    report(what, f"{right} of {MONTHS}", ">= 9 in 10", 10 * right >= 9 * MONTHS)
    report("flat months with a step", f"{false} of {MONTHS}", "<= 1 in 20", 20 * false <= MONTHS)


def bench_trend_growth() -> None:
    """One long history, in a file for each night, and merged into one file."""
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        folder, paths = Path(name), []
        for night in range(10_000):
            cost = {"median": 2000 * chance.gauss(1, NOISE)}
            points = [{"processes": 2, "status": "stable", "switch_ns": cost}]
            doc = {"format": "ctxbench", "version": 1, "hosts": [{"name": "a"}], "points": points}
            paths.append(save_night(folder, night, doc))
        files = [paths[:2500], paths]
        merged = [[folder / "few.json"], [folder / "many.json"]]
        for parts, (whole,) in zip(files, merged):
            timed(CTXBENCH, "show", *parts, "-o", whole)
        for what, inputs in ("files", files), ("merged results", merged):
            few, many = (timed(CTXBENCH, "trend", *each).seconds for each in inputs)
            report(f"10,000 {what}", f"{many:.2f} s")
            report("... against 2,500", f"{many / few:.1f}x", "< 6x", many < 6 * few)


def bench_trend_speed() -> None:
    """1,000 nights of 48 points, each with 20 runs as `ctxbench run` writes them."""
    words = ("--procs", 2, "--cpus", CPU, "--min-time", 0, "--max-runs", 20, "--keep-all")
    real = timed(CTXBENCH, "run", *words, "--format", "json").stdout
    doc = json.loads(real)
    doc["points"] = [{**doc["points"][0], "processes": n, "status": "stable"} for n in range(2, 50)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = timed(CTXBENCH, "show", save_night(folder, 0, doc), "--format", "json").stdout
        paths = [folder / f"{night}.json" for night in range(1000)]
        for night, path in enumerate(paths):
            day = datetime.date(2026, 1, 1) + datetime.timedelta(night)
            path.write_text(text.replace("2026-01-01T", f"{day}T"))
        done = timed(CTXBENCH, "trend", *paths)
    what = f"trend, of {len(text) / 1000:.0f} MB in all"
    report(what, f"{done.seconds:.2f} s", "< 5 s", done.seconds < 5)
    report("its peak memory", f"{done.peak_mb:.0f} MB")
