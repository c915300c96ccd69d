"""The manual pages say all that --help says."""

import re

import pytest

from shipping import PROGRAMS, every_command, help_of, need, version
from support import ROOT, run


def text_of(page):
    need("mandoc")
    printed = run("mandoc", "-T", "utf8", "-O", "width=1000", page).stdout
    return " ".join(re.sub(".\b", "", printed).split())


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_page_is_well_formed(prefix, program):
    need("mandoc")
    page = prefix / f"share/man/man1/{program}.1"
    run("mandoc", "-T", "lint", "-W", "warning", page)
    assert f"ctxbench {version()}" in text_of(page) and "\n@" not in page.read_text()


@pytest.mark.parametrize("command", every_command(), ids=" ".join)
def test_every_row_of_help_is_in_the_page(prefix, command):
    page = text_of(prefix / f"share/man/man1/{command[0]}.1")
    lines = help_of(*command).splitlines()
    rows = [line for line in lines if line.startswith(" ")]
    if len(command) > 1:
        rows += [lines[0].removeprefix("Usage: "), lines[2], " ".join(command).upper()]
    assert len(rows) > 5
    assert [row for row in rows if " ".join(row.split()) not in page] == []


@pytest.mark.parametrize("command", every_command(), ids=" ".join)
def test_help_fits_in_80_columns(command):
    assert [line for line in help_of(*command).splitlines() if len(line) > 80] == []


def test_shared_options_are_spelt_out_once(prefix):
    page = text_of(prefix / "share/man/man1/ctxbench.1")
    assert page.count("--format FORMAT") == 1 and "Output As for ctxbench run." in page


def test_a_program_for_another_machine_still_gets_a_page(tmp_path):
    foreign, page = tmp_path / "lat_ctx", tmp_path / "lat_ctx.1"
    foreign.write_bytes(b"\x7fELF" + bytes(60))
    foreign.chmod(0o755)
    done = run(ROOT / "packaging/man/render.sh", "1.2.3", 0, foreign)
    page.write_text(done.stdout)
    assert "EMULATOR" in done.stderr
    assert "OPTIONS See lat_ctx --help." in text_of(page)
