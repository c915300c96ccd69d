"""ctxbench ops: the list, its findings, and hosts that lack or forbid an operation."""

import json
import os
import platform
import re
import signal

import pytest
from made_up import host, result, show
from processes import CPU, Background, require, wait_for
from support import BUILD, CTXBENCH, QUICK, SANITIZED, document, refusal, run

pytestmark = pytest.mark.ring

NAMES = """add cached-cpu indirect-call cycle-counter clock-vdso gettimeofday clock-syscall
sched-getcpu getcpu-vdso getcpu-syscall rdtscp rdpid cpuid numa-node-of-cpu getpid-syscall
getpid-libc getppid getpid-seccomp read-1 write-null page-fault read-each readv mmap io-uring
context-switch""".split()
NOT_EVERYWHERE = """cycle-counter getcpu-vdso rdtscp rdpid cpuid numa-node-of-cpu getpid-seccomp
io-uring""".split()
ENDLESS = ("--min-time", "1h")
HAS_URING = "HAVE_LIBURING" in (BUILD / "flags").read_text()


def by_name(doc):
    return {op["name"]: op for op in doc["ops"]}


def findings(doc):
    return {finding["id"]: finding["text"] for finding in doc.get("findings", [])}


def sandbox(action, call):
    return require(BUILD / "tests" / "forbid_call", action, call)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ops")
    doc = document(CTXBENCH, "ops", *QUICK, status=3, cwd=folder, env={"TMPDIR": str(folder)})
    assert not os.listdir(folder)
    return doc


def test_every_operation_has_a_figure_or_a_reason(whole):
    assert [op["name"] for op in whole["ops"]] == NAMES and whole["points"] == []
    for op in whole["ops"]:
        if op["status"] == "skipped":
            assert op["name"] in NOT_EVERYWHERE and op["reason"] and not op["ns"]
            continue
        assert op["status"] == "unstable" and op["reason"]
        assert len(op["runs"]) == 3 and op["cpu"] == int(whole["hosts"][0]["cpus_target"])
        assert all(0 < r["cpu_share"] <= 1 and r["probe_ns"] > 0 for r in op["runs"])
        assert op["name"] == "context-switch" or 0 < op["ns"]["min"] <= op["ns"]["median"]


def test_ticks_and_multiples_follow_from_the_medians(whole):
    ops = by_name(whole)
    ns = {name: op["ns"]["median"] for name, op in ops.items() if op["ns"]}
    for name, median in ns.items():
        assert ops[name]["times_add"] == pytest.approx(median / ns["add"])
        assert ops[name]["times_syscall"] == pytest.approx(median / ns["getpid-syscall"])
        if "cycle-counter" in ns:
            assert 1e6 <= ops[name]["counter_hz"] < 1e10
            assert ops[name]["ticks"] == pytest.approx(median * ops[name]["counter_hz"] / 1e9)


def test_the_findings_are_drawn(whole):
    ops, said = by_name(whole), findings(whole)
    assert {"clock-route", "getcpu-route", "getpid-cache", "batching-gain"} <= set(said)
    assert ("cpuid-trap" in said) == (platform.machine() in ("x86_64", "i686"))
    (check,) = (check for check in whole["hosts"][0]["checks"] if check["id"] == "mitigations")
    assert (check["observed"] in said.get("mitigations-paid", "")) == (check["status"] == "pass")
    if ops["getpid-seccomp"]["status"] != "skipped":
        assert ops["getpid-libc"]["system_call"] == "made" and "seccomp-cost" in said
        assert ops["clock-vdso"]["system_call"] in ("none", "made")


def test_the_document_reads_back_whole_and_shows_in_every_format(whole):
    assert json.loads(show(whole, "json").stdout)["ops"] == whole["ops"]
    for format in ("text", "markdown", "html", "csv", "junit", "prometheus", "bencher"):
        assert "getpid-syscall" in show(whole, format).stdout


def test_only_what_is_named_is_listed_and_still_has_its_multiples():
    doc = document(CTXBENCH, "ops", "mmap,getppid", "mmap", "--cpus", CPU, *QUICK, status=3)
    assert [(op["name"], op["cpu"]) for op in doc["ops"]] == [("getppid", CPU), ("mmap", CPU)]
    assert all(op["times_add"] > 0 and op["times_syscall"] > 0 for op in doc["ops"])


def test_a_baseline_chooses_the_operations(whole, tmp_path):
    (tmp_path / "base.json").write_text(json.dumps({**whole, "ops": [by_name(whole)["getppid"]]}))
    doc = document(CTXBENCH, "ops", "--baseline", tmp_path / "base.json", *QUICK, status=3)
    assert list(by_name(doc)) == ["getppid"]


def test_the_rule_is_the_harness_s():
    lenient = ("--keep-all", "--cv", 100000, "--min-time", 0)
    (op,) = document(CTXBENCH, "ops", "getppid", *lenient)["ops"]
    assert op["status"] == "stable" and len(op["runs"]) >= 20
    assert op["ns"]["ci_low"] <= op["ns"]["ci_high"]


def test_an_unknown_name_gets_the_known_ones():
    message = refusal(CTXBENCH, "ops", "add", "getpid-sycall")
    assert "did you mean 'getpid-syscall'" in message and ", ".join(NAMES) in message
    assert set(NAMES) <= set(re.split(r"[\s,.]+", run(CTXBENCH, "ops", "--help").stdout))


@pytest.mark.parametrize(
    "action, call, name, reason",
    [
        ("kill", "preadv", "readv", "SIGSYS"),
        ("trap", "preadv", "readv", "SIGSYS"),
        ("refuse", "preadv", "readv", "Operation not permitted"),
        ("refuse", "memfd_create", "read-1", "Operation not permitted"),
        ("refuse", "io_uring_setup", "io-uring", "io_uring_disabled" if HAS_URING else "liburing"),
        ("kill", "seccomp", "getpid-seccomp", "SIGSYS"),
    ],
)
def test_what_a_sandbox_forbids_is_skipped(action, call, name, reason):
    ops = by_name(document(*sandbox(action, call), CTXBENCH, "ops", "add", name, *QUICK, status=3))
    assert ops[name]["status"] == "skipped" and reason in ops[name]["reason"]
    assert not ops[name]["ns"] and ops["add"]["ns"]["median"] > 0


def test_nothing_to_measure_is_an_error():
    done = run(*sandbox("kill", "preadv"), CTXBENCH, "ops", "readv", status=2)
    assert "nothing can be measured" in done.stderr and "skipped" in done.stdout


def test_without_seccomp_nothing_is_called_proved():
    doc = document(*sandbox("refuse", "seccomp"), CTXBENCH, "ops", "clock-vdso", *QUICK, status=3)
    assert "system_call" not in doc["ops"][0] and "may or may not" in findings(doc)["clock-route"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
def test_an_old_cpu_skips_the_instructions_that_it_lacks():
    if SANITIZED:
        pytest.skip("a sanitizer's shadow memory is too much for the emulator")
    try:
        old = ("qemu-x86_64", "-cpu", "core2duo", CTXBENCH)
        ops = by_name(document(*old, "ops", "rdtscp", "rdpid", "cpuid", *QUICK, status=3))
    except FileNotFoundError:
        pytest.skip("no qemu-x86_64")
    assert ops["rdpid"]["status"] == "skipped" and "rdpid" in ops["rdpid"]["reason"]
    assert ops["rdtscp"]["status"] == "skipped" and ops["cpuid"]["ns"]["median"] > 0


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_what_was_measured_survives_a_suspension_and_a_signal(tmp_path, sent):
    saved = tmp_path / "ops.json"
    with Background(CTXBENCH, "ops", "add", "context-switch", *ENDLESS, "-o", saved) as command:
        wait_for(command.members, "a run")
        command.suspend()
        command.resume()
        wait_for(saved.exists, "the first save")
        (os.killpg if sent == signal.SIGINT else os.kill)(command.pid, sent)
        command.finish()
    doc = json.loads(saved.read_text())
    assert command.returncode == -sent and os.listdir(tmp_path) == ["ops.json"]
    assert doc["partial"] and doc["points"] == []
    assert all(op["status"] == "unstable" and op["runs"] for op in doc["ops"])


def made_up_op(name, ns, **fields):
    figure = {"median": ns, "min": ns * 0.9}
    return {"host": 0, "name": name, "status": "stable", "ns": figure, **fields}


def test_a_row_has_the_figures_and_a_logarithmic_bar():
    counted = {"ticks": 300, "counter_hz": 3e9, "times_add": 100, "times_syscall": 1}
    ops = [made_up_op("a", 1), made_up_op("b", 10), made_up_op("getpid-syscall", 100, **counted)]
    text = show(result([], ops=ops), "text", "--verbose").stdout
    assert re.search(r"getpid-syscall +100\.0 +90\.0 +300 +100 +1\.00 +- +stable", text)
    assert "Ticks are not core cycles" in show(result([], ops=ops[2:]), "text", "--verbose").stdout
    short, middle, long = (len(bar) for bar in re.findall("█+", text))
    assert short < middle < long and abs((long - middle) - (middle - short)) <= 1


def test_a_failed_operation_shows_no_figure_and_hosts_stay_apart():
    ops = [made_up_op("add", 777, status="failed", reason="why"), made_up_op("add", 5, host=1)]
    doc = result([], [host("db1"), host("db2")], ops=ops)
    text = show(doc).stdout
    assert "777" not in text and "add: why" in text and "db2: 1 operation stable" in text
    assert "7.77" not in show(doc, "prometheus").stdout
