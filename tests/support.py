"""What all command-line tests share: where things are, and how to run a program."""

import contextlib
import fcntl
import json
import os
import struct
import subprocess
import termios
from datetime import datetime
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CTXBENCH_BUILD", ROOT / "build"))
LAT_CTX, ENVCHECK, CTXBENCH = (BUILD / "bin" / name for name in ("lat_ctx", "envcheck", "ctxbench"))
FIXTURES = ROOT / "tests" / "fixtures"
SANITIZED = (BUILD / "flags").exists() and "-fsanitize" in (BUILD / "flags").read_text()

# Stops a measuring command after a few runs. Its points may be stable or not: see MEASURED.
QUICK = ("--min-time", "0", "--max-runs", "3")
MEASURED = (0, 3)

# Noise can make lat_ctx leave a row out. This takes 10 ms from the overhead, and at most half of
# that from a row.
EVERY_ROW = {"LOOP_O": "10000"}

# A sanitizer's report must not pass for the status of a finding.
os.environ.setdefault("ASAN_OPTIONS", "exitcode=99")
os.environ.setdefault("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1")


def run(*command, status=0, env=None, timeout=120, **options):
    """Runs a command to its end. `status` is the one expected, several, or None for any."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    done = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        timeout=timeout,
        encoding="utf-8",
        errors="surrogateescape",
        **options,
    )
    expected = (status,) if isinstance(status, int) else status
    assert (
        expected is None or done.returncode in expected
    ), f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def document(*command, **options):
    """The result document that a command prints with --format json."""
    return json.loads(run(*command, "--format", "json", **options).stdout)


def refusal(*command, **options):
    """The one line with which a command refuses its job, with status 2 and no result."""
    done = run(*command, status=2, **options)
    assert done.stdout == "" and done.stderr.count("\n") == 1, done.stdout + done.stderr
    return done.stderr


def preloaded(name):
    """The environment that plants the fault of tests/preload/NAME.c in a command."""
    asan = os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(BUILD / "tests" / f"{name}.so"), "ASAN_OPTIONS": asan}


def reference_data(name):
    """A file of other projects, kept outside this repository; skips the test without it."""
    folder = Path(os.environ.get("CTXBENCH_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / name).exists():
        pytest.skip(f"no {name} in {folder}; CTXBENCH_DATA names the folder of reference data")
    return folder / name


def timestamp(started):
    """Seconds since 1970. Python reads the Z only from 3.11 on."""
    return datetime.fromisoformat(started.replace("Z", "+00:00")).timestamp()


def open_terminal(columns):
    """Both ends of a pseudo-terminal of that width."""
    primary, secondary = os.openpty()
    fcntl.ioctl(secondary, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    return primary, secondary


def read_terminal(primary):
    """All that was written to a pseudo-terminal, which one read may give only in part."""
    output = b""
    # EIO says that the other end has closed, and can overtake what was written just before that.
    for _ in range(2):
        with contextlib.suppress(OSError):
            while chunk := os.read(primary, 65536):
                output += chunk
    os.close(primary)
    return output
