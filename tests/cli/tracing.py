"""The host's tracefs, for the tests of commands that make an instance in it."""

from pathlib import Path

import pytest
from processes import require, wait_for
from support import BUILD, run

TRACEFS = "/sys/kernel/tracing"
HAS_LIBRARY = "-DHAVE_LIBTRACEFS" in (BUILD / "flags").read_text()


@pytest.fixture(name="tracefs")
def tracefs_left_as_found():
    """Runs a shell script in tracefs. Afterwards, all there must be as it was."""
    if not HAS_LIBRARY:
        pytest.skip("built without libtracefs")
    enter = f"{{ [ -d {TRACEFS}/instances ] || mount -t tracefs none {TRACEFS}; }} && cd {TRACEFS}"
    shell = require("unshare", "--mount", "sh", "-c", f'{enter} && eval "$0"')

    def inside(script):
        return run(*shell, script).stdout

    def state():
        files = "current_tracer tracing_on set_event trace_clock tracing_cpumask buffer_size_kb"
        mounted = TRACEFS in Path("/proc/mounts").read_text()
        return inside(f"ls instances | grep -v ^ctxbench_; cat {files}"), mounted

    before = state()
    yield inside
    # After SIGKILL, the guardian needs a moment.
    wait_for(lambda: "ctxbench_" not in inside("ls instances"), "our instances to go")
    assert state() == before
