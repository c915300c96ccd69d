"""compare --bisect, and the recipes of the manual on a repository with a planted step.

Each commit holds the result that it "measures", so that the answer is sure on a busy machine.
`make bench ONLY=bisect` does the same with real measurements.
"""

import json
import re

import pytest
from made_up import point, result
from support import BUILD, CTXBENCH, ROOT, run

pytestmark = pytest.mark.ring

GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
UNSTABLE = point(ns=2400, status="unstable")


def write_script(path, text):
    path.write_text(text if text.startswith("#!") else f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def bisect(tmp_path):
    """Commits a result for each point, or none for None, and gives what git blames."""
    for script in re.findall(
        r"```sh\n(#!.*?)```", (ROOT / "docs/guide/kernel-change.md").read_text(), re.DOTALL
    ):
        write_script(tmp_path / re.search(r"# (\w+\.sh):", script)[1], script)
    tree = tmp_path / "tree"
    run(*GIT, "init", tree)
    write_script(tmp_path / "under", "cat result.json; ! grep -q unstable result.json || exit 3")

    def blame(points, **variables):
        for number, figure in enumerate(points, 1):
            (tree / "result.json").write_text(json.dumps(result([figure])) if figure else "")
            run(*GIT, "add", ".", cwd=tree)
            run(*GIT, "commit", "--allow-empty", "-m", f"commit {number}", cwd=tree)
        env = {"PATH": f"{tmp_path}:{BUILD / 'bin'}:/usr/bin:/bin", "RUN_UNDER": "under"}
        options = {"cwd": tree, "env": {**env, "BUILD": "test -s result.json", **variables}}
        run(*GIT, "branch", "bad", cwd=tree)
        run(*GIT, "checkout", f"HEAD~{len(points) - 1}", cwd=tree)
        run("../bisect.sh", "base", **options)
        run(*GIT, "bisect", "start", "bad", "HEAD", cwd=tree)
        if run(*GIT, "bisect", "run", "../bisect.sh", status=None, **options).returncode:
            return None
        return run(*GIT, "log", "-1", "--format=%s", "refs/bisect/bad", cwd=tree).stdout.strip()

    return blame


def history():
    return [point(ns=2000)] * 10 + [point(ns=2600)] * 6


def test_undecided_and_broken_commits_are_not_blamed(bisect):
    points = history()
    points[1] = points[3] = points[7] = UNSTABLE
    points[5] = points[8] = None
    assert bisect(points) == "commit 11"


def test_an_error_stops_the_bisection(bisect):
    assert bisect(history(), THRESHOLD="much") is None


@pytest.mark.parametrize("boots, blamed", [("true", "commit 11"), ("[ ! -e ../booted ]", None)])
def test_each_kernel_is_measured_only_once_it_runs(bisect, tmp_path, boots, blamed):
    make = 'case "$*" in *kernelrelease) echo 6.1$LOCALVERSION;; '
    make += "*deb-pkg) cp result.json ../linux-image-6.1${LOCALVERSION}_1.deb;; esac"
    ssh = 'case "$2" in dpkg*) echo "$2" | grep -o "6.1-g[0-9a-f]*" | head -1 >../loaded;; '
    ssh += f"systemctl) {boots} && cp ../loaded ../booted && cp ../kernel.deb ../running;; "
    ssh += "uname) cat ../booted;; ctxbench) cat ../running;; esac"
    for name, text in ("make", make), ("ssh", ssh), ("scp", "cp $1 ../kernel.deb"), ("sleep", ":"):
        write_script(tmp_path / name, text)
    assert bisect(history(), BUILD="../boot.sh lab", RUN_UNDER="ssh lab") == blamed


@pytest.mark.parametrize(
    "new, words, status",
    [
        (point(ns=2000), [], 0),
        (point(ns=2600), [], 1),
        (UNSTABLE, [], 125),
        (point(4), [], 128),
        (point(ns=2000), ["--no-such-option"], 128),
    ],
)
def test_gits_statuses(tmp_path, new, words, status):
    (tmp_path / "base").write_text(json.dumps(result([point(ns=2000)])))
    command = (CTXBENCH, "compare", *words, "--bisect", tmp_path / "base", "-")
    run(*command, input=json.dumps(result([new])), status=status)
    with open("/dev/full", "w") as full:
        run(*command, input=json.dumps(result([new])), stdout=full, status=128)
