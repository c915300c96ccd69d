"""Every build compiles without a warning, and its programs do their jobs."""

import re
import struct

import pytest

from support import EVERY_ROW, MEASURED, QUICK, ROOT, document, run

WHOLE = ("gcc", "clang", "minimal", "arm64")
EVERY = (*WHOLE, "musl", "arm32")

# libnuma.a and libtraceevent.a refer to these, in parts that we never call.
NOT_OURS = tuple(f"Using '{name}' in statically linked" for name in ("getaddrinfo", "dlopen"))


@pytest.mark.parametrize("name", EVERY)
def test_no_warning(cross, name):
    """-Werror stops the compiler's; this sees the assembler's and the linker's."""
    warnings = re.findall(r"^(?!make).*warning: (.*)", cross(name).messages, re.M | re.I)
    assert [text for text in warnings if not text.startswith(NOT_OURS)] == []


@pytest.mark.parametrize("name, bits, machine", [("arm64", 64, 183), ("arm32", 32, 40)])
def test_the_program_is_for_its_machine(cross, name, bits, machine):
    header = cross(name).path("lat_ctx").read_bytes()[:20]
    assert (header[4] * 32, struct.unpack("<H", header[18:])[0]) == (bits, machine)


@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_the_version_names_the_compiler(cross, name):
    assert f"Built with {name} " in run(*cross(name).command("ctxbench"), "--version").stdout


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("options", [(), ("-s", "16"), ("-P", "2")], ids=["bare", "size", "rings"])
def test_lat_ctx_prints_a_row_for_each_count(cross, name, options):
    done = run(*cross(name).command("lat_ctx"), "-N", "3", *options, 2, 4, env=EVERY_ROW)
    assert re.search(r'^"size=\d+k ovr=-?\d+\.\d\d$', done.stderr, re.M), done.stderr
    assert re.findall(r"^(\d+) -?\d+\.\d\d$", done.stderr, re.M) == ["2", "4"], done.stderr


@pytest.mark.parametrize("name", EVERY)
def test_lat_ctx_refuses_a_size_that_would_wrap_round(cross, name):
    done = run(*cross(name).command("lat_ctx"), "-s", 2**32 * 1024 + 1, 2, status=(1, 2))
    assert "size=" not in done.stderr and done.stderr.startswith("lat_ctx: ")


@pytest.mark.parametrize("name", WHOLE)
def test_ctxbench_measures_every_transport_and_reads_its_result(cross, name, tmp_path):
    ctxbench, saved = cross(name).command("ctxbench"), tmp_path / "result.json"
    axes = ("--procs", "2", "--transport", "pipe,futex,eventfd,unix", "--tasks", "process,thread")
    points = document(*ctxbench, "run", *axes, *QUICK, "-o", saved, status=MEASURED)["points"]
    assert len(points) == 8
    assert all(point["hop_ns"]["median"] > 0 for point in points)
    assert document(*ctxbench, "show", saved)["points"] == points


@pytest.mark.parametrize("name", WHOLE)
def test_envcheck_judges_the_core_checks(cross, name):
    host = document(*cross(name).command("envcheck"), status=(0, 1, 3))["hosts"][0]
    core = {"isolation", "governor", "cstates", "irq-affinity", "sched-fifo"}
    assert core <= {check["id"] for check in host["checks"]}


def test_the_minimal_build_links_no_optional_library(cross):
    libraries = run("ldd", cross("minimal").path("ctxbench")).stdout
    assert "libjansson" in libraries
    assert not re.search("liburing|libtrace", libraries)


def test_a_scheduling_policy_can_be_set_with_musl(cross, tmp_path):
    """Its own sched_setscheduler() always fails."""
    source, program = tmp_path / "batch.c", tmp_path / "batch"
    source.write_text(
        '#include <sched.h>\n#include "common/host/sched_policy.h"\n'
        "int main(void) { return -sched_set(SCHED_BATCH, 0); }\n"
    )
    archive = cross("musl").path("../lib/common.a")
    run("musl-gcc", "-static", "-D_GNU_SOURCE", "-iquote", ROOT, source, archive, "-o", program)
    assert run(program).returncode == 0
