"""The manual's bisection recipe, with real measurements."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import bench_compare
from measure import BUILD, ROOT, report, report_count

COMMITS, RISE = 16, 0.30


def blame(folder: Path, bad_commit: int, work_ns: float, shim: Path) -> str:
    """Each commit holds a script that runs a command with that commit's work in every switch."""
    tree = folder / f"tree-{bad_commit}"
    tree.mkdir()
    env = {
        **os.environ,
        "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
        "BUILD": "true",
        "RUN_UNDER": "sh under",
        "RUN_OPTIONS": " ".join(map(str, bench_compare.MEASURE[2:])),
    }

    def sh(command: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            command, shell=True, cwd=tree, env=env, capture_output=True, text=True
        )

    sh("git init && git config user.name bench && git config user.email bench@example.invalid")
    for number in range(1, COMMITS + 1):
        work = work_ns if number >= bad_commit else 0
        (tree / "under").write_text(f'LD_PRELOAD={shim} INJECT_WORK_NS={work} exec "$@"\n')
        sh(f"git add . && git commit --allow-empty -m {number}")
    start = f"git branch bad && git checkout HEAD~{COMMITS - 1} && ../bisect.sh base"
    if sh(f"{start} && git bisect start bad HEAD && git bisect run ../bisect.sh").returncode:
        return "none"
    return sh("git log -1 --format=%s refs/bisect/bad").stdout.strip()


def report_bisections(*bad_commits: int) -> None:
    page = (ROOT / "docs/guide/kernel-change.md").read_text()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        script = folder / "bisect.sh"
        script.write_text(re.findall(r"```sh\n(#!/bin/sh\n# bisect\.sh.*?)```", page, re.DOTALL)[0])
        script.chmod(0o755)
        shim = bench_compare.build_shim(folder)
        base = bench_compare.measure_baseline(folder / "base.json", {"LD_PRELOAD": str(shim)})
        blamed = [blame(folder, bad_commit, RISE * base, shim) for bad_commit in bad_commits]
    right = sum(found == str(bad_commit) for found, bad_commit in zip(blamed, bad_commits))
    wrong = len(bad_commits) - right - blamed.count("none")
    report_count(
        "the right commit", right, len(bad_commits), len(bad_commits) - len(bad_commits) // 10
    )
    report("a wrong commit", f"{wrong} of {len(bad_commits)}")


def bench_bisect() -> None:
    """git bisect run over 16 commits, one of which raises the switch cost by 30%"""
    report_bisections(5, 12)


def long_bisect() -> None:
    """git bisect run over 16 commits, with the rise in each of ten places"""
    report_bisections(2, 3, 5, 7, 8, 9, 11, 12, 14, 16)
