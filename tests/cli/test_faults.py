"""Whatever goes wrong: a clear message, the documented status, no process left, files intact."""

import json
import os
import signal
import time

import pytest
from processes import CPU, PINNED, Background, Held, as_ordinary_user, as_process_one, limited
from processes import realtime_guard, require, stat_fields, wait_for, without_proc_and_sys
from support import CTXBENCH, LAT_CTX, QUICK, SANITIZED, document, run

pytestmark = pytest.mark.ring

EARLIER = "an earlier result\n"
ENDLESS = ("--procs", 2, "--min-time", "10m")

needs_proc = pytest.mark.skipif(SANITIZED, reason="the sanitizers need /proc and address space")


@pytest.fixture(
    params=[
        (transport, tasks)
        for transport in ("pipe", "futex", "eventfd", "unix")
        for tasks in ("process", "thread")
    ],
    ids="-".join,
)
def ring(request):
    """The start of a command line, for each kind of ring."""
    transport, tasks = request.param
    return (CTXBENCH, "run", "--cpus", CPU, "--transport", transport, "--tasks", tasks)


@pytest.fixture
def result(tmp_path):
    """A result file that is there already. Nothing may be left beside it."""
    path = tmp_path / "result.json"
    path.write_text(EARLIER)
    yield path
    assert os.listdir(tmp_path) == [path.name]


def has_runs(stdout):
    return all(point["runs"] for point in json.loads(stdout)["points"])


@pytest.mark.parametrize("sent, said", [(signal.SIGKILL, "killed"), (signal.SIGSTOP, "stopped")])
def test_a_member_is_lost(ring, result, sent, said):
    with Held(*ring, *ENDLESS, "-o", result) as command:
        member = command.hold()[-1]
        os.kill(member, sent)
        _, stderr = command.finish()
    assert command.returncode == 2 and f"(process {member}) was {said}" in stderr
    assert result.read_text() == EARLIER


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_parent_is_ended_in_its_first_run(ring, result, sent):
    with Held(*ring, *ENDLESS, "-o", result) as command:
        command.hold()
        command.send_signal(sent)
        command.finish()
    assert command.returncode == -sent and result.read_text() == EARLIER


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_what_was_measured_survives(result, sent):
    with Background(CTXBENCH, "run", *ENDLESS, "-o", result) as command:
        wait_for(lambda: result.read_text() != EARLIER, "the first save")
        os.killpg(command.pid, sent)
        stdout, stderr = command.finish()
    doc = json.loads(result.read_text())
    assert command.returncode == -sent and "member" not in stderr
    assert doc["partial"] and doc["points"][0]["runs"] and doc["points"][0]["status"] == "unstable"
    assert sent == signal.SIGKILL or "interrupted" in stdout


def test_the_run_that_ctrl_z_hit_is_not_a_result(ring):
    """That run is held for good, so only another can be the result."""
    with Held(*ring, "--procs", 2, "--max-runs", 1, "--format", "json") as command:
        command.hold()
        command.suspend()
        command.resume()
        stdout, _ = command.finish()
    assert command.returncode == 3 and len(json.loads(stdout)["points"][0]["runs"]) == 1


def test_too_few_descriptors(ring):
    options = (*ring, *QUICK, "--procs", 40, "--format", "json")
    if "futex" in ring:
        assert has_runs(run(*options, preexec_fn=limited(NOFILE=(32, 32)), status=3).stdout)
    else:
        assert "ulimit -Hn" in run(*options, preexec_fn=limited(NOFILE=(32, 32)), status=2).stderr


@needs_proc
def test_too_few_processes(ring):
    with Background(*as_ordinary_user(), "prlimit", "--nproc=10", *ring, "--procs", 40) as command:
        _, stderr = command.finish()
    assert command.returncode == 2 and "ulimit -u" in stderr


@needs_proc
def test_too_little_address_space(ring):
    with Background(
        "prlimit", f"--as={200 << 20}", *ring, "--procs", 2, "--size", "256M"
    ) as command:
        _, stderr = command.finish()
    assert command.returncode == 2 and "working set of 256M" in stderr


def test_a_disk_that_fills_keeps_the_earlier_file_and_the_table(ring, result):
    full = limited(FSIZE=(1000, 1000))
    done = run(*ring, *QUICK, "--procs", 2, "-o", result, preexec_fn=full, status=2)
    assert f"cannot write '{result}'" in done.stderr and "unstable" in done.stdout
    assert result.read_text() == EARLIER


def test_a_disk_that_is_full_is_found_before_measuring(tmp_path):
    fill = 'mount -t tmpfs -o size=4k none "$0" && echo earlier > "$0/a.json" && "$@"'
    script = f'{fill}; status=$?; cat "$0"/* "$0"/.[a-z]* 2>/dev/null; exit $status'
    prefix = require("unshare", "--mount", "--map-root-user")
    command = (CTXBENCH, "run", *ENDLESS, "-o", tmp_path / "a.json")
    done = run(*prefix, "sh", "-c", script, tmp_path, *command, status=2)
    assert "No space left" in done.stderr and done.stdout == "earlier\n"


def test_a_closed_output_pipe_loses_no_file(ring, result):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(*ring, *QUICK, "--procs", 2, "-o", result, stdout=writer, status=2)
    os.close(writer)
    assert "standard output" not in done.stderr and has_runs(result.read_text())


def hostile_caller():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    os.close(0)


@pytest.mark.parametrize(
    "setting",
    [
        "signals",
        as_ordinary_user,
        as_process_one,
        pytest.param(without_proc_and_sys, marks=needs_proc),
    ],
)
def test_it_measures_in_odd_surroundings(ring, setting):
    prefix, start = ((), hostile_caller) if setting == "signals" else (setting(), None)
    options = (*QUICK, "--procs", 2, "--size", 4, "--format", "json")
    assert has_runs(run(*prefix, *ring, *options, preexec_fn=start, status=3).stdout)


def test_two_commands_on_one_cpu_notice_each_other():
    command = (CTXBENCH, "run", "--cpus", CPU, *QUICK, "--procs", 2, "--format", "json")
    with Held(*command) as first:
        first.hold()
        with Held(*command) as second:
            second.hold()
            for each in first, second:
                each.release()
                stdout, stderr = each.finish()
                assert "rival" in [finding["id"] for finding in json.loads(stdout)["findings"]]
                assert f"CPU {CPU}" in stderr


def test_lat_ctx_is_noticed_too():
    with Held(*PINNED, LAT_CTX, 2) as other:
        other.hold()
        doc = document(CTXBENCH, "run", "--cpus", CPU, *QUICK, "--procs", 2, status=3)
    assert "rival" in [finding["id"] for finding in doc["findings"]]


def test_a_run_that_outlasts_the_time_limit_is_ended():
    with Held(CTXBENCH, "run", "--procs", 2, "--max-time", "0.1s", "--format", "json") as command:
        (point,) = json.loads(command.finish()[0])["points"]
    assert command.returncode == 3 and (point["cause"], point["runs"]) == ("too-few-runs", [])


def test_time_spent_suspended_is_not_time_spent_measuring():
    rule = ("--min-time", "1s", "--keep-all", "--cv", 100000, "--format", "json")
    with Held(CTXBENCH, "run", "--procs", 2, *rule) as command:
        command.hold()
        command.suspend()
        time.sleep(1)
        command.resume()
        stdout, _ = command.finish()
    assert json.loads(stdout)["elapsed_ns"] > 2e9


def test_real_time_rings_stop_waiting_for_one_that_has_lost_a_member():
    warming_up = ("chrt", "-f", 80, LAT_CTX, "-P", 2, "-W", 1_000_000, "-N", 1000, 2)
    with Background(*realtime_guard(), *warming_up, env={"ENOUGH": "1000"}) as command:
        tasks = command.ring(5, 30)
        members = [pid for pid in tasks if int(stat_fields(pid)[1]) != command.pid]
        os.kill(members[1], signal.SIGSTOP)

        def all_asleep():
            before = [stat_fields(pid) for pid in members]
            time.sleep(0.1)  # longer than any rest
            assert all(before), "the rings went on until they were killed"
            return before == [stat_fields(pid) for pid in members]

        wait_for(all_asleep, "the other ring to give up")
        _, stderr = command.finish()
    assert command.returncode == 1 and "was stopped" in stderr
