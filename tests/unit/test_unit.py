"""Runs the programs of tests/unit/*_test.c, and reports each cmocka case as a test of its own."""

import functools
import re
from pathlib import Path

import pytest
from support import BUILD, ROOT, run

SOURCES = sorted(Path(__file__).parent.glob("*_test.c"))


def cases(source):
    """One worker takes all cases of a program, which then runs once."""
    text = source.read_text()
    marks = [pytest.mark.xdist_group(source.stem)]
    marks += [pytest.mark.ring] if "ring_run(" in text else []
    names = re.findall(r"^TEST\((\w+)\)", text, re.MULTILINE)
    return [pytest.param(source.stem, name, marks=marks) for name in (*names, "all")]


@functools.cache
def result(program):
    return run(BUILD / "tests" / program, status=None, cwd=ROOT, timeout=600)


@pytest.mark.parametrize("program, case", [case for source in SOURCES for case in cases(source)])
def test_unit(program, case):
    done = result(program)
    output = done.stdout + done.stderr
    if case == "all":  # this also finds a crash or a leak
        assert done.returncode == 0 and "[       OK ]" in output, output
    elif f"[  SKIPPED ] {case}\n" in output:
        pytest.skip(output.split(f"] {case}\n")[1].split("[  SKIPPED")[0].strip())
    else:
        assert f"[       OK ] {case}\n" in output, output
