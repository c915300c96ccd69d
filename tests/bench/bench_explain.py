"""--variant and explain: planted changes, repeatability, and agreement with perf."""

import json
import shutil
import statistics
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from bench_compare import build_shim
from measure import CPU, CTXBENCH, Skipped, report, report_count, timed
from peer import perf_pipe_ns

TRIES = 20
REPEATS = 5
PERF_RUNS = 15
RUN = (CTXBENCH, "run", "--cpus", CPU, "--procs", 2, "--format", "json")
EXPLAIN = (CTXBENCH, "explain", "--cpus", CPU)


def verdicts(first: str, second: str, env: dict[str, str], limit: str) -> Counter[str]:
    command = (*RUN, f"--variant=a={first}", f"--variant=b={second}", "--max-time", limit)
    results = (json.loads(timed(*command, env=env).stdout) for _ in range(TRIES))
    return Counter(result["points"][1]["versus"]["verdict"] for result in results)


def bench_variants(limit: str = "3s") -> None:
    """--variant, within 3 s: a command turns work in each hop on or off"""
    hop_ns = json.loads(timed(*RUN, "--max-time", "3s").stdout)["points"][0]["hop_ns"]["median"]
    with tempfile.TemporaryDirectory() as folder:
        switch = Path(folder, "switch")
        off, on = f": > {switch}", f"echo > {switch}"
        env = {
            "LD_PRELOAD": str(build_shim(Path(folder))),
            "INJECT_WORK_NS": f"{0.02 * hop_ns:.0f}",
            "INJECT_WORK_SWITCH": str(switch),
        }
        null, planted = (verdicts(off, second, env, limit) for second in (off, on))
    report_count("two identical variants: same", null["same"], TRIES, 16)
    report_count("one that plants 2%: slower", planted["slower"], TRIES, 18)


def long_variants() -> None:
    """--variant, within the default limit"""
    bench_variants("25s")


def explain(path: Path, *options: object) -> tuple[dict[str, Any], float]:
    seconds = timed(*EXPLAIN, *options, "-o", path).seconds
    return json.loads(path.read_text())["explanation"], seconds


def report_repeats(results: list[dict[str, Any]]) -> None:
    hop_ns = statistics.median(result["hop_ns"]["median"] for result in results)
    for same in zip(*(result["parts"] for result in results)):
        times = [part["ns"]["median"] for part in same if part["ns"]]
        if len(times) < len(same):
            report(f"{same[0]['name']} is known", f"{len(times)} of {len(same)}", "always")
        elif (middle := statistics.median(times)) > hop_ns / 5:
            worst = max(100 * abs(ns / middle - 1) for ns in times)
            what = f"{same[0]['name']} ({middle:.0f} ns), furthest from its median"
            report(what, f"{worst:.1f}%", "5% at most", worst <= 5)
    report("... of which contended", str(sum(result["contended"] for result in results)))


def bench_explain() -> None:
    """explain: its time, its parts again and again, and its figure for perf bench sched pipe"""
    results, seconds, ratios = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(REPEATS):
            result, took = explain(Path(folder, "parts.json"))
            results.append(result)
            seconds.append(took)
            if shutil.which("perf"):
                # perf gives a mean, which a slow period of the host raises. So its best run counts.
                ratios.append(result["perf_pipe_ns"]["median"] / min(perf_pipe_ns(5000, PERF_RUNS)))
    report(f"the slowest of {REPEATS}", f"{max(seconds):.1f} s", "< 5 s", max(seconds) < 5)
    report_repeats(results)
    if not ratios:
        raise Skipped("perf is not installed")
    ratio = statistics.median(ratios)
    report("ours / perf's, in turn", f"{ratio:.3f}", "within 10%", abs(ratio - 1) <= 0.1)


def bench_explain_ibpb() -> None:
    """compare finds what IBPB adds in the address space"""
    shares = []
    with tempfile.TemporaryDirectory() as folder:
        plain, ibpb = Path(folder, "plain.json"), Path(folder, "ibpb.json")
        planned = json.loads(timed(*RUN, "--with", "none,ibpb", "--dry-run").stdout)["points"][1]
        if planned["status"] == "skipped":
            raise Skipped(planned["reason"])
        for _ in range(3):
            explain(plain)
            explain(ibpb, "--with", "ibpb")
            compared = json.loads(timed(CTXBENCH, "compare", plain, ibpb, "--format=json").stdout)
            (change,) = compared["comparison"]["changes"]
            grown = change["parts"][-1]["change_ns"] or {"median": 0}
            shares.append(100 * grown["median"] / change["parts_change_ns"])
    share = statistics.median(shares)
    report("its share of the rise", f"{share:.0f}%", "90% or more", share >= 90)
