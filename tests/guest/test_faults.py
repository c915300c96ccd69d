"""What only a kernel of our own can do to a measurement."""

import json
import re

import pytest

from support import MEASURED, QUICK

RUN = f"ctxbench run {' '.join(QUICK)}"
ENDLESS = "ctxbench run --min-time 1h --max-time 2h"
LONG_RUNS = "--procs 2 --size 4M --access random"  # so that the shell finds their members
TRANSPORTS = ["pipe", "futex", "eventfd", "unix"]
RINGS = [f"--transport {name}" for name in TRANSPORTS] + ["--tasks thread"]
OUR_PROCESSES = "pidof ctxbench lat_ctx"
SWITCHES = "sed -n 's/^ctxt //p' /proc/stat"


def on_cpu(cpu):
    """True while a member is pinned there."""
    tasks = f"$(for pid in $({OUR_PROCESSES}); do echo /proc/$pid/task/*/status; done)"
    return f"grep -qs 'Cpus_allowed_list:.{cpu}$' /dev/null {tasks}"


def end_from_an_ordinary_shell(guest, command, under_way):
    """Were the guest locked up, the shell that sends the signal would never run."""
    with guest.background(command) as job:
        job.wait_until(under_way)
        guest.run(f"kill -TERM {job.pid}")
        job.wait(status=143)
    guest.wait_until(f"! {OUR_PROCESSES}")


@pytest.mark.parametrize("ring", RINGS)
def test_a_cpu_taken_offline_fails_the_point(two_sockets, ring):
    with two_sockets.background(f"{ENDLESS} {LONG_RUNS} --cpus 1 {ring} --format json") as job:
        job.wait_until(on_cpu(1))
        with two_sockets.setting("/sys/devices/system/cpu/cpu1/online", 0):
            done = job.wait(status=2)
    (point,) = json.loads(done.stdout)["points"]
    assert point["status"] == "failed" and "CPU 1" in point["reason"]
    two_sockets.run(OUR_PROCESSES, status=1)


@pytest.mark.parametrize(
    "command, status",
    [(f"{RUN} --procs 32 {ring}", 2) for ring in RINGS] + [("lat_ctx 32", 1)],
)
def test_a_pid_limit_is_named(two_sockets, command, status):
    with two_sockets.cgroup(pids_max=16) as enter:
        done = two_sockets.run(f"{enter} {command}", status=status)
        two_sockets.run(OUR_PROCESSES, status=1)
    assert "pids.max" in done.stdout + done.stderr


def test_working_sets_past_the_memory_limit_are_refused_at_once(two_sockets):
    with two_sockets.cgroup(memory_max="32M") as enter:
        done = two_sockets.run(f"{enter} {RUN} --procs 4 --size 16M", status=2)
        assert "oom_kill 0" in two_sockets.read("/sys/fs/cgroup/test/memory.events")
    assert "memory" in done.stderr


def test_a_member_killed_for_lack_of_memory_is_an_error(two_sockets):
    with two_sockets.cgroup(memory_max="32M") as enter:
        done = two_sockets.run(f"{enter} lat_ctx -s 16384 4", status=1)
        two_sockets.run(OUR_PROCESSES, status=1)
    assert re.search("killed|memory", done.stderr), done.stderr


@pytest.mark.parametrize(
    "command",
    [f"{ENDLESS} --procs 4 --sched fifo {ring}" for ring in RINGS]
    + [
        f"{ENDLESS} --procs 2 --sched rr --rings 2",
        f"{RUN} --procs 2 --sched fifo --tail-time 1h",
        f"chrt -f 90 {ENDLESS} --procs 2 --sched fifo",
    ],
)
def test_real_time_runs_leave_the_only_cpu_usable(one_cpu, command):
    switches = int(one_cpu.run(SWITCHES).stdout)
    end_from_an_ordinary_shell(one_cpu, command, f"[ $({SWITCHES}) -gt {switches + 10000} ]")


@pytest.mark.parametrize(
    "command, processes",
    [
        ("chrt -f 50 lat_ctx -W 2000000000", 2),  # it never gets past the overhead
        ("chrt -f 50 lat_ctx -N 1 -W 1000000", 3),
        ("chrt -f 50 lat_ctx -N 1 -W 1000000 -P 2", 5),
        ("chrt -r 50 lat_ctx -P 2", 5),
        ("env ENOUGH=1000000 chrt -f 50 lat_ctx -N 1", 3),
    ],
)
def test_lat_ctx_under_chrt_leaves_the_only_cpu_usable(one_cpu, command, processes):
    """The shell must get to run while the members exist, not only between two rings."""
    under_way = f"[ $({OUR_PROCESSES} | wc -w) -ge {processes} ]"
    end_from_an_ordinary_shell(one_cpu, command + " 2" * 100, under_way)


@pytest.mark.parametrize("member", ["$1", "$4"])
def test_a_stopped_member_does_not_leave_the_other_ring_spinning(one_cpu, member):
    """Members live for one run only, so the shell picks one without starting any program."""
    with one_cpu.background(f"{ENDLESS} --procs 2 --rings 2 --sched fifo") as job:
        one_cpu.wait_until(
            f"read -r members < /proc/{job.pid}/task/{job.pid}/children; set -- $members; "
            f"[ $# = 4 ] && read -r stat < /proc/{member}/stat && set -- $stat && "
            '[ "${41}" = 1 ] && kill -STOP $1; '  # that field is the policy, and 1 is SCHED_FIFO
            f"[ ! -e /proc/{job.pid} ]"
        )
        assert "was stopped" in job.wait(status=2).stderr
    one_cpu.run(OUR_PROCESSES, status=1)


def test_real_time_rings_finish_on_one_cpu(one_cpu):
    assert '"size=0k' in one_cpu.run("chrt -f 50 lat_ctx -N 1 -P 2 2").stderr
    one_cpu.run(f"{RUN} --procs 2 --sched fifo --transport {','.join(TRANSPORTS)}", status=MEASURED)


def test_setcap_gives_an_ordinary_user_real_time_rings(tuned):
    options = "--procs 2 --sched fifo --tasks process,thread --size 16k --mem remote"
    refused = tuned.run(f"{RUN} {options}", user="user", status=2)
    assert "CAP_SYS_NICE" in refused.stdout + refused.stderr
    tuned.run("mkdir -p capable; cp /usr/bin/ctxbench capable")
    tuned.run("setcap cap_sys_nice+p capable/ctxbench")
    document = tuned.document(f"capable/{RUN} {options}", user="user", status=MEASURED)
    assert [bool(point["runs"]) for point in document["points"]] == [True, True]


def test_the_capability_is_raised_for_one_call_only(one_cpu):
    one_cpu.run("cp /usr/bin/ask_fifo .; setcap cap_sys_nice+p ask_fifo")
    threads = one_cpu.run("./ask_fifo", user="user").stdout.splitlines()
    assert threads == ["fifo, lowered"] * 4
    assert one_cpu.run("ask_fifo", user="user").stdout == "other, lowered\n" * 4


def test_measuring_needs_neither_proc_nor_sys(two_sockets):
    two_sockets.run("mkdir bare; cp /usr/bin/lat_ctx /usr/bin/ctxbench bare")
    rows = two_sockets.run("chroot bare /lat_ctx -N 3 -s 4 2 4").stderr
    assert re.fullmatch(r'\n"size=4k ovr=[\d.]+\n(2 [\d.]+\n)?(4 [\d.]+\n)?', rows), rows
    document = two_sockets.document(f"chroot bare /{RUN} --procs 2", status=MEASURED)
    assert document["points"][0]["runs"]


@pytest.mark.parametrize("ring", ["--transport spin --placement spread", "--transport yield"])
def test_a_real_time_ring_that_polls_leaves_the_host_usable(two_sockets, ring):
    with two_sockets.setting("/proc/sys/kernel/sched_rt_runtime_us", -1):
        soak = f"{RUN} --procs 2 --sched fifo {ring} --tail-time 1h"
        end_from_an_ordinary_shell(two_sockets, soak, f"sleep 2; {on_cpu('[01]')}")
