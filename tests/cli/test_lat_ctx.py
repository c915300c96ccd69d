"""lat_ctx keeps the original's contract, and has none of its faults."""

import os
import pty
import re
import signal

import pytest
from processes import CPU, CPUS, PINNED, Held, as_process_one, limited, realtime_guard
from processes import wait_for, without_proc_and_sys
from support import EVERY_ROW, LAT_CTX, SANITIZED, read_terminal, run

pytestmark = pytest.mark.ring

BLOCK = re.compile(r'\n"size=(\d+)k ovr=(-?\d+\.\d\d)\n((?:\d+ \d+\.\d\d\n)*)')


def block(*command, env=EVERY_ROW, **options):
    """The size, the overhead and the rows of the one block that is all of the output."""
    done = run(*command, env=env, **options)
    match = BLOCK.fullmatch(done.stderr)
    assert match and done.stdout == "", done.stderr
    rows = [line.split() for line in match[3].splitlines()]
    return int(match[1]), float(match[2]), [(int(count), float(us)) for count, us in rows]


def counts(*command, **options):
    return [count for count, _ in block(*command, **options)[2]]


@pytest.mark.parametrize(
    "arguments, size, expected",
    [
        ("-P 1 -s 64 2 4 8 16 24 32 64 96", 64, [2, 4, 8, 16, 24, 32, 64, 96]),
        ("-s 128K processes 2", 128, [2]),
        ("-s 0 0k 2", 0, [2]),
        ("-P1 -s32k 4", 32, [4]),
        ("4k", 0, [4]),
        ("8 2 8", 0, [8, 2, 8]),
        ("-s 1M -N 1 2", 1024, [2]),
        ("-N 0 -W 1000 2", 0, [2]),
        ("-P 3 -N 2 2 5", 0, [2, 5]),
        ("-s 4 -- 2", 4, [2]),
    ],
)
def test_forms_that_people_type(arguments, size, expected):
    found_size, _, rows = block(LAT_CTX, *arguments.split())
    assert (found_size, [count for count, _ in rows]) == (size, expected)


@pytest.mark.parametrize(
    "arguments",
    ["", "processes", "0", "-x 2", "-P 0 2", "-s -1 2", "-N -1 2", "2 -s 64", "-s", "-s 1q 2"],
)
def test_usage(arguments):
    done = run(LAT_CTX, *arguments.split(), status=255)
    assert done.stderr.startswith("Usage: ") and done.stdout == ""
    assert not re.search(r"^\d", done.stderr, re.MULTILINE)


def test_loop_o_comes_off_each_iteration():
    _, overhead, rows = block(LAT_CTX, 2, 4, env={"LOOP_O": "100000.5"})
    assert overhead == pytest.approx(-100000, rel=0.05)
    assert [us for _, us in rows] == pytest.approx([50000, 75000], rel=0.1)


def test_timing_o_comes_off_each_interval():
    _, overhead, _ = block(LAT_CTX, 2, env={"TIMING_O": "2e9", "ENOUGH": "1"})
    assert overhead == pytest.approx(-2e9 / 200, rel=0.01)  # the shortest interval is 200 hops


def test_empty_variables_are_unset_and_bad_ones_are_named():
    assert counts(LAT_CTX, 2, env={**EVERY_ROW, "ENOUGH": "", "TIMING_O": " "}) == [2]
    assert "ENOUGH='soon'" in run(LAT_CTX, 2, env={"ENOUGH": "soon"}, status=1).stderr


def test_a_row_that_is_not_positive_is_left_out_and_explained_on_a_terminal():
    sinking = {"TIMING_O": "2e9", "ENOUGH": "20000"}
    assert counts(LAT_CTX, 1, env={}) in ([], [1])
    # An interval of the row has fewer hops than one of the overhead, so each loses more.
    assert counts(*PINNED, LAT_CTX, "-N", 3, 16, env=sinking) == []
    primary, secondary = pty.openpty()
    run(*PINNED, LAT_CTX, "-N", 3, 16, env=sinking, stderr=secondary)
    os.close(secondary)
    assert b"lat_ctx: no row for 16" in read_terminal(primary)


@pytest.mark.parametrize("setting", [None, "single", "UNIQUE"])
def test_pins_only_when_told(setting):
    expected = {
        None: [set(CPUS)] * 2,
        "single": [{CPUS[0]}] * 2,
        "UNIQUE": [{CPUS[0]}, {CPUS[1 % len(CPUS)]}],
    }[setting]
    env = {"LMBENCH_SCHED": setting} if setting else {}
    with Held(LAT_CTX, 2, env=env) as command:
        masks = [os.sched_getaffinity(pid) for pid in command.hold()]
    assert sorted(map(sorted, masks)) == sorted(map(sorted, expected))


@pytest.mark.parametrize("arguments", ["2 8", "-P 2 -N 2 1 2", "-W 200000 2"])
def test_finishes_under_sched_fifo_on_one_cpu(arguments):
    assert 2 in counts(*realtime_guard(), "chrt", "-f", 80, LAT_CTX, *arguments.split())


def test_as_process_one():
    assert counts(*as_process_one(), LAT_CTX, 2, 4) == [2, 4]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need /proc")
def test_without_proc_and_sys():
    env = {**EVERY_ROW, "LMBENCH_SCHED": "SINGLE"}
    assert counts(*without_proc_and_sys(), LAT_CTX, "-s", 16, 2, env=env) == [2]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers bring libraries of their own")
def test_needs_no_library_but_libc():
    needed = re.findall(r"NEEDED.*\[(lib\w+)", run("readelf", "-d", LAT_CTX).stdout)
    assert set(needed) - {"libpthread"} == {"libc"}  # a file of its own before glibc 2.34


def test_raises_the_soft_descriptor_limit_and_names_the_hard_one():
    assert counts(LAT_CTX, "-N", 1, 100, preexec_fn=limited(NOFILE=(32, 256))) == [100]
    done = run(LAT_CTX, 2, 100, preexec_fn=limited(NOFILE=(32, 64)), status=1)
    assert re.fullmatch(r"lat_ctx: .*hard limit of 64 \(RLIMIT_NOFILE.*\n", done.stderr)


@pytest.mark.skipif(SANITIZED, reason="thousands of sanitized processes take gigabytes")
def test_over_4000_processes():
    assert counts(LAT_CTX, "-P", 44, "-N", 1, 96) == [96]


@pytest.mark.parametrize(
    "arguments, limit", [("1000000", "32768 tasks"), ("-s 1T 2", "80% of the available memory")]
)
def test_limits_are_refused_by_name(arguments, limit):
    assert limit in run(LAT_CTX, *arguments.split(), status=1).stderr


@pytest.mark.parametrize("sent, said", [(signal.SIGKILL, "killed"), (signal.SIGSTOP, "stopped")])
def test_a_lost_member_is_an_error_and_no_row(sent, said):
    with Held(LAT_CTX, 3) as command:
        os.kill(command.hold(3)[1], sent)
        _, stderr = command.finish()
    assert command.returncode == 1
    assert re.fullmatch(rf'\n"size=.*\nlat_ctx: .* was {said}.*\n', stderr)


def test_a_ring_that_was_suspended_is_measured_anew():
    with Held(*PINNED, LAT_CTX, 2, env=EVERY_ROW) as command:
        before = command.hold()
        command.suspend()
        command.armed.touch()
        command.resume()
        wait_for(lambda: not command.armed.exists(), "another ring")
        after = command.hold()
        assert not set(before) & set(after) and os.sched_getaffinity(after[0]) == {CPU}
        command.release()
        _, stderr = command.finish()
    assert command.returncode == 0 and BLOCK.fullmatch(stderr)[3].startswith("2 ")
