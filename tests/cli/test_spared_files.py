"""A command that measures nothing does not destroy an earlier result."""

import os

import pytest
from made_up import host, point, result, show
from support import CTXBENCH, ENVCHECK, SANITIZED, document, run

FORMATS = {"json": "json", "csv": "csv", "md": "markdown", "txt": "text", "html": "html"}


@pytest.mark.parametrize("extension", FORMATS)
def test_a_plan_replaces_a_plan(tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    run(CTXBENCH, "run", "--dry-run", "--transport", "pipe", "-o", path)
    assert run(CTXBENCH, "run", "--dry-run", "--transport", "futex", "-o", path).stderr == ""
    assert "futex" in path.read_text()


@pytest.mark.parametrize("extension", FORMATS)
def test_a_plan_replaces_no_result_whatever_its_text(tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    labelled = host(labels={"note": "1 point planned. Nothing was measured."})
    good = show(result([point()], [labelled]), FORMATS[extension]).stdout
    path.write_text(good)
    done = run(CTXBENCH, "run", "--dry-run", "-o", path, status=2)
    assert path.name in done.stderr and "planned" in done.stdout
    assert path.read_text() == good


def test_a_run_that_measures_nothing_spares_results_and_reports_its_state(tmp_path):
    for name in "old.json", "old.xml":
        (tmp_path / name).write_text("earlier")
    files = ("-o", "old.json", "-o", "old.xml", "-o", "new.json")
    impossible = ("run", "--procs", 2, "--placement", "smt", "--cpus", min(os.sched_getaffinity(0)))
    assert "old.json" in run(CTXBENCH, *impossible, *files, cwd=tmp_path, status=2).stderr
    assert (tmp_path / "old.json").read_text() == "earlier"
    assert "skipped" in (tmp_path / "old.xml").read_text()
    assert "skipped" in (tmp_path / "new.json").read_text()


@pytest.mark.parametrize("command", [(ENVCHECK,), (CTXBENCH, "run", "--dry-run")])
def test_a_small_stack_is_refused_by_name(command):
    done = run("bash", "-c", 'ulimit -s 60 && exec "$@"', "bash", *command, status=2)
    assert "ulimit -s" in done.stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizers make frames larger")
@pytest.mark.parametrize("command", [(ENVCHECK,), (CTXBENCH, "run", "--dry-run")])
def test_a_stack_of_64_kib_is_enough(command):
    limited = ("bash", "-c", 'ulimit -s 64 && exec "$@"', "bash")
    assert document(*limited, *command, status=(0, 1, 3))["hosts"][0]["facts"]
