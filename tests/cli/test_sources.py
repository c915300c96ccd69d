"""validate names what interrupts a test. The analysis is tested in tests/unit, and a tuned host's
sources in tests/guest."""

import json
import os
import re
from pathlib import Path

import planted
import pytest
from processes import CPU, CPUS, Background, Held, as_ordinary_user, require, wait_for
from support import BUILD, CTXBENCH, QUICK, document, run, timestamp
from tracing import tracefs_left_as_found  # noqa: F401
from wording import assert_golden

pytestmark = pytest.mark.ring


@pytest.fixture
def validate(tmp_path):
    def command(section, rules):
        text = f"[checks]\ncpus = {CPU}\nrequire =\n[{section}]\nsched = other\n{rules}"
        (tmp_path / "site.ini").write_text(text)
        return CTXBENCH, "validate", "--force", *QUICK, "--policy", tmp_path / "site.ini"

    return command


def sources_of(record):
    return {source["name"]: source for source in record["sources"]}


@pytest.mark.parametrize("section", ["latency", "timer", "spin"])
def test_each_stall_is_charged_to_the_planted_task(tracefs, validate, section):
    command = (
        *validate(section, "time = 500ms\nmax-lost = 1%\n"),
        *["--trace"] * (section != "spin"),
    )
    with planted.hog(40_000, 10_000, "real-time") as task:
        (record,) = document(*command, status=1)["latency"]
        began_ns = timestamp(record["started"]) * 1e9
        margin_ns = 10e6  # at each end, since the calendar is not the test's clock
        stalls = planted.stalls_until(task, began_ns + record["elapsed_ns"] - margin_ns)
        lengths = [ns for start, ns in stalls if start > began_ns + margin_ns]
    hog = sources_of(record)[planted.NAME]
    assert (hog["kind"], record["traced"], "periods" in record) == ("task", True, False)
    assert record["lost_events"] or len(lengths) <= hog["count"]
    assert hog["count"] <= 2 * (len(lengths) + 2) and hog["remedy"]
    assert record["lost_events"] or hog["total_ns"] > 0.8 * 10e6 * len(lengths)
    assert planted.NAME in [spike.get("source") for spike in record["spikes"]]
    assert ("tracing_cost_ns" in record) == (section != "spin")
    if section != "timer" and not record["lost_events"]:
        lost_ns = record["lost_percent"] / 100 * record["elapsed_ns"]
        total_ns = sum(source["total_ns"] for source in record["sources"])
        assert total_ns == pytest.approx(lost_ns, rel=0.05)


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_an_ipi_is_named_with_its_sender(tracefs, validate):
    plant = (
        "taskset",
        "-c",
        CPUS[0],
        BUILD / "tests" / "plant_ipis",
        "counter",
        CPU,
        100_000,
        1000,
    )
    with Background(*plant) as sender:
        if not sender.stdout.readline():
            pytest.skip(sender.stderr.read())
        (record,) = document(*validate("spin", "time = 1s\n"))["latency"]
    if not record.get("traced") or re.search("sender|kptr", record.get("trace_note", "")):
        pytest.skip(record["trace_note"])
    ipi = sources_of(record)["__perf_event_read"]
    assert (ipi["kind"], ipi["senders"][0]["name"]) == ("ipi", "planted-sender")


def test_too_many_interruptions_end_a_long_soak_at_once(tracefs, validate):
    command = validate("spin", "time = 1h\nmax-interruptions = 0.001\n")
    with planted.hog():
        doc = document(*command, "--stop-on-fail", status=1)
    (rule,) = [rule for rule in doc["validation"]["rules"] if rule["status"] == "fail"]
    assert rule["rule"] == "max-interruptions" and "the main source is" in rule["observed"]


def test_in_a_time_namespace_the_sources_are_the_same(tracefs, validate):
    ahead = require("unshare", "--time", "--monotonic", 1000, "--fork")
    with planted.hog(40_000, 10_000, "real-time"):
        (record,) = document(*ahead, *validate("spin", "time = 500ms\n"))["latency"]
    assert sources_of(record)[planted.NAME]["total_ns"] > 0 and record["interruptions_per_s"] > 0


def elapsed_ns(saved):
    records = saved.exists() and json.loads(saved.read_text()).get("latency")
    return records[0].get("elapsed_ns", 0) if records else 0


def test_a_traced_ring_has_the_name_by_which_its_hops_are_left_out(tracefs, validate, tmp_path):
    saved = tmp_path / "a.json"
    with Background(*validate("latency", "time = 1h\n"), "--trace", "-o", saved) as soak:
        wait_for(lambda: elapsed_ns(saved), "the test to begin")
        names = [Path(f"/proc/{pid}/comm").read_text().strip() for pid in soak.members()]
        filters = tracefs("cat instances/*/events/sched/sched_switch/filter 2>&1 || true")
    assert sum(f'prev_comm!="{name}"' in filters for name in names) == 2


def blinded(tracefs, command, saved, script):
    """The record of a soak whose own instance the script changed, while a task woke often."""
    with Background(*command, "-o", saved) as soak:
        wait_for(lambda: elapsed_ns(saved), "the test to begin")
        with os.scandir(f"/proc/{soak.pid}/fd") as files:
            paths = [Path(os.path.realpath(file)) for file in files]
        (instance,) = [path.parent.name for path in paths if path.name == "trace_marker"]
        tracefs(f"cd instances/{instance} && {script}")
        with planted.hog(1000, 100):
            until_ns = elapsed_ns(saved) + 2e9
            wait_for(lambda: elapsed_ns(saved) > until_ns, "it to go on")
        soak.terminate()
        soak.finish()
    return json.loads(saved.read_text())["latency"][0]


def test_events_that_did_not_fit_are_counted(tracefs, validate, tmp_path):
    command = validate("spin", "time = 1h\n")
    record = blinded(tracefs, command, tmp_path / "a.json", "echo 4 > buffer_size_kb")
    assert record["lost_events"] > 0


def test_a_trace_that_was_turned_off_is_no_quiet_cpu(tracefs, validate, tmp_path):
    command = validate("spin", "time = 1h\n")
    record = blinded(tracefs, command, tmp_path / "a.json", "echo 0 > tracing_on")
    assert record["lost_events"] or "the trace lacks" in record["trace_note"]


def test_the_instance_is_gone_after_sigkill(tracefs, validate):
    with Held(*validate("spin", "time = 1h\n"), at=2000) as soak:
        soak.hold(1)
        ours = set(tracefs("ls instances").split())
        assert any(name.startswith("ctxbench_") for name in ours)
    wait_for(lambda: not ours <= set(tracefs("ls instances").split()), "the instance to go")


def test_an_ordinary_user_gets_counts_and_is_told_what_is_missing(validate):
    with planted.hog():
        (record,) = document(*as_ordinary_user(), *validate("spin", "time = 200ms\n"))["latency"]
    assert not record.get("traced") and record["trace_note"]
    assert record["interruptions_per_s"] > 0
    assert len(CPUS) < 2 or sources_of(record)[planted.NAME]["count"] > 0


def test_golden_sources(tmp_path):
    def source(kind, name, count, total_ns=None, **more):
        return {"kind": kind, "name": name, "count": count, "total_ns": total_ns, **more}

    def shown(**more):
        record = {"host": 0, "cpu": 4, "test": "spin", "sched": "other", "elapsed_ns": 60e9, **more}
        rule = {"rule": "max-interruptions", "section": "spin", "status": "fail", "cpus": "4"}
        doc = {"format": "ctxbench", "version": 1, "hosts": [{"name": "db1"}], "latency": [record]}
        doc["validation"] = {"verdict": "fail", "rules": [rule]}
        (tmp_path / "a.json").write_text(json.dumps(doc))
        text = run(CTXBENCH, "show", tmp_path / "a.json", status=None).stdout
        return text[text.index("The spin test") : text.index("P99 is")]

    sniffer, shell = {"name": "sniffer", "pid": 812, "count": 31}, {
        "name": "sh",
        "pid": 9,
        "count": 1,
    }
    traced = [
        source("task", "backup", 2, 4e6, pid=77, remedy="taskset -apc 0-1 77"),
        source("outside", "outside", 12, 2e6),
        source("ipi", "do_sync_core", 31, 9e4, senders=[sniffer], remedy="flip no static key"),
        source("workqueue", "new_work", 32, 5e4, senders=[sniffer, shell], pid=20),
        source("kind-of-later", "x", 1, 1e3),
    ]
    texts = {
        "traced": shown(
            traced=True, sources=traced, lost_events=7, activity={"smis": 3, "steal": 0}
        ),
        "counted": shown(trace_note="tracing needs root", sources=[source("irq", "eth0", 9)]),
    }
    assert_golden("sources", texts)
