"""ctxbench budget for a service: descendants, several pids, a cgroup, a command."""

import contextlib
import json
import os
import signal
import sys
import time

import pytest
from made_up import show
from processes import Background, require, stat_fields, wait_for
from support import BUILD, CTXBENCH, QUICK, document, refusal, run

pytestmark = pytest.mark.ring

SERVER = BUILD / "tests" / "forking_server"
SHORT = ("--interval", "500ms", "--cost", "1us")


def sample(*options, command=(), perf=True, status=0):
    sandbox = () if perf else require(BUILD / "tests" / "forbid_call", "refuse", "perf_event_open")
    line = (*sandbox, CTXBENCH, "budget", "--format", "json", *options, "--", *command)
    doc = json.loads(run(*line, status=status).stdout)
    return doc, doc["budgets"][0]


def need_perf(found):
    if found["counted_by"] != "perf":
        pytest.skip(found["missing"])


def total(found, key="rate_per_second"):
    return found[key] * found["sampled_ns"] / 1e9


def findings(doc):
    return {finding["id"] for finding in doc.get("findings", [])}


@contextlib.contextmanager
def server(shape):
    with Background(SERVER, shape) as started:
        started.stdout.readline()
        yield started


@pytest.mark.parametrize("perf", [True, False])
def test_the_workers_of_a_forking_server_count(perf):
    with server("workers") as master:
        doc, found = sample("--pid", master.pid, *SHORT, perf=perf)
        workers = set(master.members())
    assert (found["process_count"], found["threads"]) == (3, 3) and total(found) > 10
    first, second = found["busiest"][:2]
    assert {first["pid"], second["pid"]} == workers and first["name"] == "worker"
    assert first["switches_per_second"] >= second["switches_per_second"]
    listed = sum(thread["switches_per_second"] for thread in found["busiest"])
    assert found["rate_per_second"] == pytest.approx(listed) and "incomplete" not in found
    assert found["own_percent"] == pytest.approx(100 * found["core_percent"] / found["cpu_percent"])
    assert json.loads(show(doc, "json").stdout)["budgets"] == [found]


def test_children_that_come_and_go_count():
    with server("churn") as master:
        doc, found = sample("--pid", master.pid, "--cost", "1us")
    need_perf(found)

    # For each wait of the parent, a child has napped ten times. So the parent is not the busiest.
    voluntary, _, ended = (part["per_second"] for part in found["parts"])
    assert ended > voluntary > 0 and "threads-ended" not in findings(doc)
    assert "busiest" not in found
    assert found["rate_per_second"] == pytest.approx(sum(p["per_second"] for p in found["parts"]))


def test_without_perf_events_it_says_what_is_missing():
    with server("churn") as master:
        doc, found = sample("--pid", master.pid, "--cost", "1us", perf=False)
    assert found["incomplete"] and "threads-ended" in findings(doc)
    assert found["counted_by"] == "proc" and "system calls" in found["missing"]
    assert "syscalls_per_second" not in found and found["faults_per_second"] >= 0


SHORT_THREADS = """
import threading, time
print(flush=True)
while True:
    threading.Thread(target=int).start()
    time.sleep(0.07)
"""


def test_threads_that_no_reading_sees_make_the_rate_a_lower_bound():
    with Background(sys.executable, "-c", SHORT_THREADS) as started:
        started.stdout.readline()
        doc, found = sample("--pid", started.pid, *SHORT, perf=False)
    assert found["incomplete"] and "threads-ended" in findings(doc)


@pytest.mark.parametrize("separator", [",", " ", "\n"])
def test_several_pids_count_once_each(separator):
    with server("workers") as one, server("threads") as other:
        pids = [one.pid, other.pid, one.members()[0], one.pid]
        _, found = sample("--pid", separator.join(map(str, pids)), *SHORT)
    assert (found["process_count"], found["threads"]) == (4, 6)


def test_a_cgroup_counts_with_those_below_it(tmp_path):
    (tmp_path / "below").mkdir()
    with server("threads") as one, server("threads") as other:
        (tmp_path / "cgroup.procs").write_text(f"{one.pid}\n")
        (tmp_path / "below" / "cgroup.procs").write_text(f"0\n{other.pid}\n")
        _, found = sample("--cgroup", tmp_path, *SHORT)
    assert (found["rate_source"], found["process_count"], found["threads"]) == ("cgroup", 2, 6)
    assert total(found) > 10
    assert "no running" in run(CTXBENCH, "budget", "--cgroup", tmp_path, status=2).stderr


@pytest.mark.parametrize("perf", [True, False])
@pytest.mark.parametrize("shape, naps", [("workers", 300), ("threads", 300), ("churn", 600)])
def test_a_command_is_counted_from_start_to_end(shape, naps, perf):
    doc, found = sample("--cost", "1us", command=(SERVER, shape, naps), perf=perf)
    voluntary = found["parts"][0]["per_second"] * found["sampled_ns"] / 1e9

    # A nap can be over before it has switched, if the host stalls the CPU.
    assert 450 <= voluntary < 900 and "incomplete" not in found
    assert not findings(doc) & {"process-ended", "command-failed", "command-left-processes"}
    if "syscalls_per_second" in found:
        assert total(found, "syscalls_per_second") >= 600


@pytest.mark.parametrize("shape, op", [("workers", "context-switch"), ("threads", "thread-switch")])
def test_the_costs_are_measured_for_its_shape(shape, op):
    with server(shape) as started:
        doc, found = sample("--pid", started.pid, "--interval", "200ms", *QUICK, status=3)
    ns = {each["name"]: each["ns"]["median"] for each in doc["ops"]}
    assert (found["cost_ns"]["median"], found["fault_ns"]) == (ns[op], ns["page-fault"])
    assert found.get("syscall_ns") == ns.get("getppid")
    if ns[op] > 0:
        others = found["faults_per_second"] * ns["page-fault"]
        others += found.get("syscalls_per_second", 0) * ns.get("getppid", 0)
        assert found["total_core_percent"] == pytest.approx(found["core_percent"] + others / 1e7)


def test_a_command_is_ended_with_the_interval():
    doc, found = sample(*SHORT, command=(SERVER, "threads"))
    assert stat_fields(found["busiest"][0]["pid"]) is None and "command-failed" not in findings(doc)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_command_does_not_outlive_us(ending):
    with Background(CTXBENCH, "budget", "--", "sh", "-c", "echo ready; exec sleep 1000") as ours:
        while ours.stderr.readline() not in ("ready\n", ""):
            pass
        os.kill(ours.pid, ending)
        assert ours.wait() == -ending
        wait_for(lambda: not ours.members(), "the command to end")


@pytest.mark.parametrize("perf", [True, False])
def test_orphans_are_counted(perf, tmp_path):
    os.mkfifo(tmp_path / "done")
    script = f"(sh -c '{SERVER} churn 600; echo > done' &); cat done"
    _, found = sample(
        "--cost", "1us", command=("env", "-C", tmp_path, "sh", "-c", script), perf=perf
    )
    assert total(found) >= 450 and "incomplete" not in found


def test_children_that_are_discarded_make_a_lower_bound():
    _, found = sample("--cost", "1us", command=(SERVER, "discards", 600), perf=False)
    assert found["incomplete"] and "busiest" not in found


DAEMON = f"setsid -f sh -c '{SERVER} threads; :'"


@pytest.mark.parametrize("interval, least_ns", [((), 1e9), (("--interval", "1500ms"), 1.5e9)])
def test_a_command_that_daemonises_is_followed_and_then_ended(interval, least_ns):
    doc, found = sample("--cost", "1us", *interval, command=("sh", "-c", DAEMON))
    assert found["sampled_ns"] >= 0.99 * least_ns and total(found) > 20
    assert "command-left-processes" in findings(doc)
    assert stat_fields(found["busiest"][0]["pid"]) is None


def test_without_perf_events_a_command_that_daemonises_gives_a_lower_bound():
    _, found = sample(*SHORT, command=("sh", "-c", DAEMON), perf=False)
    assert found["incomplete"]


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL])
def test_no_descendant_is_left_running(ending):
    child = "sh -c 'echo $$; exec sleep 1000'"
    script = f"{child} & setsid -f {child}; wait"
    options = ("--cost", "1us", *(() if ending else ("--interval", "2s")))
    with Background(CTXBENCH, "budget", *options, "--", "sh", "-c", script) as ours:
        pids = [int(ours.stderr.readline()) for _ in range(2)]
        if ending:
            os.killpg(ours.pid, ending)
        assert ours.wait() == -(ending or 0)
        if ending != signal.SIGKILL:
            assert not any(map(stat_fields, pids))
        wait_for(lambda: not any(map(stat_fields, pids)), "the descendants to end")


def test_the_time_under_ctrl_z_is_no_part_of_the_sample(tmp_path):
    options = ("--cost", "1us", "-o", tmp_path / "b.json")
    started = time.monotonic()
    with Background(CTXBENCH, "budget", *options, "--", SERVER, "threads") as ours:
        assert ours.stderr.readline() == "ready\n"
        ours.suspend()
        time.sleep(2)
        ours.resume()
        os.kill(ours.pid, signal.SIGINT)
        ours.finish()
    doc = json.loads((tmp_path / "b.json").read_text())
    assert doc["budgets"][0]["sampled_ns"] / 1e9 < time.monotonic() - started - 1.5
    assert "command-stopped" in findings(doc)


@pytest.mark.parametrize("sample_is_over", [False, True])
def test_ctrl_c_keeps_the_sample(sample_is_over, tmp_path):
    file = tmp_path / "b.json"
    command = (SERVER, "threads", *([100] if sample_is_over else []))
    with Background(CTXBENCH, "budget", "--min-time", "1h", "-o", file, "--", *command) as ours:
        assert ours.stderr.readline() == "ready\n"
        if sample_is_over:
            wait_for(lambda: not ours.members(), "the command to end")
        os.killpg(ours.pid, signal.SIGINT)
        assert "switches a second" in ours.finish()[0] and ours.returncode == -signal.SIGINT
    doc = json.loads(file.read_text())
    (found,) = doc["budgets"]
    assert doc["partial"] and found["rate_per_second"] > 0 and found["status"] == "unstable"
    assert found["core_percent"] is None and "command-failed" not in findings(doc)


def test_a_command_that_fails_is_reported():
    doc, found = sample("--cost", "1us", command=("sh", "-c", "exit 7", "--help"))
    assert "command-failed" in findings(doc) and found["command"] == "sh -c 'exit 7' --help"
    done = run(CTXBENCH, "budget", "--", "/no/such/program", status=2)
    assert "cannot run '/no/such/program'" in done.stderr and not done.stdout


@pytest.mark.parametrize(
    "options, said",
    [
        (("--pid", 1, "--", "true"), "only one of"),
        (("--rate", 5, "--cgroup", "x"), "with --rate"),
        (("--pid", "1,,2"), "--pid"),
        (("true",), "unexpected"),
    ],
)
def test_refusals(options, said):
    assert said in refusal(CTXBENCH, "budget", *options)


def test_a_missing_cgroup_is_named():
    assert "no cgroup 'no-such'" in run(CTXBENCH, "budget", "--cgroup", "no-such", status=2).stderr


@pytest.mark.parametrize("format", ["text", "html"])
def test_with_a_given_cost_no_host_check_is_printed(format):
    doc = document(CTXBENCH, "budget", "--interval", "10ms", "--cost", "1us")
    doc["hosts"][0]["checks"] = [{"id": "a-check", "status": "fail"}]
    assert "a-check" not in show(doc, format).stdout
    doc["hosts"][0]["require_tuned"] = True
    assert "a-check" in show(doc, format).stdout
