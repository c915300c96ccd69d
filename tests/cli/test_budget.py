"""ctxbench budget: known answers, sampled rates, and the cost of requests."""

import json
import subprocess
import sys

import pytest
from made_up import show
from processes import Background, require, stat_fields, wait_for
from support import BUILD, CTXBENCH, QUICK, document, refusal, run

pytestmark = pytest.mark.ring

SHORT = ("--interval", "300ms", "--cost", "1us")

# Its first thread sleeps for good, so all the switching is the others'.
SLEEPERS = """
import threading, time
def nap():
    while True:
        time.sleep(0.001)
for _ in range(3):
    threading.Thread(target=nap).start()
print(flush=True)
time.sleep(1000)
"""

CHURN = """
import threading, time
print(flush=True)
while True:
    thread = threading.Thread(target=time.sleep, args=(0.2,))
    thread.start()
    thread.join()
"""


def budget(*options, **more):
    (only,) = document(CTXBENCH, "budget", *options, **more)["budgets"]
    return only


@pytest.mark.parametrize("cost, rate, percent", [("1.8us", 50000, "9"), ("750ns", 500000, "37.5")])
def test_known_answers(cost, rate, percent):
    options = ("--cost", cost, "--rate", rate)
    doc = document(CTXBENCH, "budget", *options)
    assert doc["budgets"][0]["core_percent"] == float(percent) and not doc["ops"]
    assert f" {percent}% " in show(doc).stdout


@pytest.mark.parametrize("cost, percent", [("0.32ns", "0.000032"), ("0.001ns", "0.0000001")])
def test_a_tiny_share_has_no_exponent(cost, percent):
    assert f" {percent}% " in run(CTXBENCH, "budget", "--rate", "1k", "--cost", cost).stdout


@pytest.mark.parametrize("ops, blamed", [("add,getppid", "getppid"), ("getppid,add:1e9", "add")])
def test_the_costliest_unstable_operation_gives_the_reason(ops, blamed):
    assert budget("--op", ops, *QUICK, status=3)["reason"].startswith(f"{blamed}: ")


@pytest.mark.parametrize("rate", ["1500000", "1,500,000", "1_500_000", "1.5M", "1500k/s", "1.5e6"])
def test_a_rate_is_read_as_people_write_it(rate):
    assert budget("--rate", rate, "--cost", "1us")["core_percent"] == 150


@pytest.mark.parametrize(
    "options, said",
    [
        *((("--rate", rate), "is not a rate") for rate in ("-1", "1,5", "5m", "nan", "")),
        (("--cost", "1.8"), "1.8"),
        (("--rate", 5, "--pid", 1), "with --rate"),
        (("--op", "add", "--pid", 1), "with --op"),
        (("--op", "add,mmap", "--cost", "1ns"), "names several"),
        (("--op", "getpid"), "known: add, cached-cpu"),
        (("--op", "add:0"), "the count of add"),
        (("--op", "add:"), "the count of add"),
        (("--interval", "0"), "10ms or more"),
    ],
)
def test_refusals(options, said):
    assert said in refusal(CTXBENCH, "budget", *options)


def test_the_host_s_rate_times_the_measured_cost():
    doc = document(CTXBENCH, "budget", "--interval", "100ms", *QUICK, status=3)
    (found,), (switch,) = doc["budgets"], doc["ops"]
    assert switch["name"] == "context-switch" and found["cost_ns"] == switch["ns"]
    assert found["status"] == switch["status"] == "unstable" and found["rate_source"] == "host"
    assert found["rate_per_second"] > 0 and found["sampled_ns"] >= 1e8
    if switch["ns"]["median"] > 0:
        share = found["rate_per_second"] * switch["ns"]["median"] / 1e7
        assert found["core_percent"] == pytest.approx(share)
    assert "unstable" in show(doc).stdout
    assert json.loads(show(doc, "json").stdout)["budgets"] == [found]


def test_the_host_s_count_is_the_kernel_s():
    def count():
        with open("/proc/stat") as stat:
            return next(int(line.split()[1]) for line in stat if line.startswith("ctxt "))

    before = count()
    found = budget(*SHORT)
    assert 0 < round(found["rate_per_second"] * found["sampled_ns"] / 1e9) <= count() - before


def test_a_process_counts_with_all_its_threads():
    with Background(sys.executable, "-c", SLEEPERS) as sleepers:
        sleepers.stdout.readline()
        found = budget("--pid", sleepers.pid, *SHORT)
    rates = {part["name"]: part["per_second"] for part in found["parts"]}
    assert found["threads"] == 4 and found["pid"] == sleepers.pid
    assert rates["voluntary"] > 10 and set(rates) == {"voluntary", "involuntary"}
    assert found["rate_per_second"] == pytest.approx(sum(rates.values()))
    assert found["core_percent"] == pytest.approx(sum(p["share_percent"] for p in found["parts"]))


def test_what_a_process_did_before_the_sample_does_not_count():
    with Background("sleep", 1000) as idle:
        wait_for(lambda: stat_fields(idle.pid)[0] == "S", "it to fall asleep")
        found = budget("--pid", idle.pid, *SHORT)
    assert (found["process_name"], found["rate_per_second"]) == ("sleep", 0)


def test_threads_that_end_unseen_are_owned_up_to():
    sandbox = require(BUILD / "tests" / "forbid_call", "refuse", "perf_event_open")
    with Background(sys.executable, "-c", CHURN) as churn:
        churn.stdout.readline()
        doc = document(*sandbox, CTXBENCH, "budget", "--pid", churn.pid, "--cost", "1us")
    assert "threads-ended" in [finding["id"] for finding in doc["findings"]]


def failure(*command):
    """As refusal(), but there may first be a remark on another command on the same CPU."""
    done = run(*command, status=2)
    assert done.stdout == ""
    return done.stderr


def test_a_missing_process_and_a_zombie_are_refused():
    assert "2147483647" in failure(CTXBENCH, "budget", "--pid", 2**31 - 1)
    with subprocess.Popen(["true"]) as ended:
        wait_for(lambda: stat_fields(ended.pid)[0] == "Z", "it to end")
        assert str(ended.pid) in failure(CTXBENCH, "budget", "--pid", ended.pid)


def test_the_throughput_that_is_left():
    options = ("--op", "getppid:2", "--cost", "125ns", "--rate", "1M")
    found = budget(*options)
    assert (found["core_percent"], found["ceiling_per_second"]) == (25, 4e6)
    assert found["throughput_left_per_second"] == 800_000
    assert "800,000" in run(CTXBENCH, "budget", *options).stdout


def test_a_request_is_the_sum_of_its_operations():
    options = ("--op", "getppid:3,mmap:0.5", "--op", "getppid", "--rate", 1000, *QUICK)
    doc = document(CTXBENCH, "budget", *options, status=3)
    ns = {op["name"]: op["ns"]["median"] for op in doc["ops"]}
    (found,) = doc["budgets"]
    assert [(p["name"], p["count"]) for p in found["parts"]] == [("getppid", 4), ("mmap", 0.5)]
    assert found["cost_ns"]["median"] == pytest.approx(4 * ns["getppid"] + ns["mmap"] / 2)
    for format in ("text", "markdown", "html", "csv", "junit", "prometheus"):
        assert "request" in show(doc, format).stdout


def test_without_a_rate_of_requests_none_is_made_up():
    options = ("--op", "add", "--cost", "1us")
    found = budget(*options)
    assert found["rate_per_second"] is None and found["core_percent"] is None
    assert found["ceiling_per_second"] == 1e6
    assert "1,000,000" in run(CTXBENCH, "budget", *options).stdout


def test_a_request_with_a_part_missing_is_not_priced():
    sandbox = require(BUILD / "tests" / "forbid_call", "kill", "preadv")
    assert "readv" in failure(*sandbox, CTXBENCH, "budget", "--op", "add,readv")
