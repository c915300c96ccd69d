"""What the tests of packaging share."""

import os
import re
import shutil

import pytest

from support import BUILD, CTXBENCH, EVERY_ROW, MEASURED, QUICK, ROOT, document, run

PROGRAMS = ("ctxbench", "envcheck", "lat_ctx")


def version():
    return run(CTXBENCH, "--version").stdout.split()[2]


def least_versions():
    listed = make("--eval", "least:; @echo $(LEAST_VERSIONS)", "least").stdout
    return dict(entry.split("/") for entry in listed.split())


def need(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"no {tool}")


def make(*words, **options):
    """make in the checkout, with the variables of the make that runs the tests."""
    folder = os.path.relpath(BUILD, ROOT) if BUILD.is_relative_to(ROOT) else BUILD
    return run("make", "-s", "-C", ROOT, f"BUILD={folder}", *words, timeout=1800, **options)


def make_elsewhere(source, *words):
    """make in another copy of the source, as a user would start it."""
    fresh = ("env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "-u", "BUILD")
    return run(*fresh, "make", f"-j{os.cpu_count()}", "-C", source, *words, timeout=1800)


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def choices_of(program, *command):
    """What may come next, as the refusal of an unknown word lists it: not from --help."""
    if program == "lat_ctx":
        return []
    message = run(BUILD / "bin" / program, *command, "0000", status=2).stderr
    return re.search(r"(?:[\w-]+, )+[\w-]+", message).group().split(", ")


def every_command():
    return [(name, *rest) for name in PROGRAMS for rest in [(), *zip(choices_of(name))]]


def help_of(program, *command):
    return run(BUILD / "bin" / program, *command, "--help").stdout


def assert_does_the_main_job(folder, cwd):
    """The programs in `folder`, found through PATH, with no checkout in sight."""
    where = {"cwd": cwd, "env": {"PATH": str(folder), **EVERY_ROW}}

    rows = run("lat_ctx", "-N", "3", 2, 4, **where).stderr
    assert re.findall(r"^(\d+) \d+\.\d\d$", rows, re.M) == ["2", "4"], rows

    checks = document("envcheck", status=(0, 1, 3), **where)["hosts"][0]["checks"]
    assert {"isolation", "sched-fifo"} <= {check["id"] for check in checks}

    outputs = ("-o", "result.json", "-o", "result.html")
    table = run("ctxbench", "run", "--procs", "2,4", *QUICK, *outputs, status=MEASURED, **where)
    assert "switch" in table.stdout and "</html>" in (cwd / "result.html").read_text()

    points = document("ctxbench", "show", "result.json", **where)["points"]
    assert [point["processes"] for point in points] == [2, 4]
    assert all(point["hop_ns"]["median"] > 0 for point in points)

    assert run("ctxbench", "published", **where).stdout == run(CTXBENCH, "published").stdout
