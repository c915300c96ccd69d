"""ctxbench validate --load."""

import json
import os
import re
import shutil
import signal
import time

import pytest
from processes import CPU, CPUS, Background, as_ordinary_user, require, stat_fields, wait_for
from support import CTXBENCH, ROOT, document, refusal, run

pytestmark = [pytest.mark.ring, pytest.mark.skipif(len(CPUS) < 2, reason="it needs two CPUs")]


@pytest.fixture
def validate(tmp_path):
    """The command, with a policy that every host meets."""

    def command(length="50ms", limit="1h"):
        rules = f"[checks]\ncpus = {CPU}\nrequire =\n[timer]\nsched = other\nperiod = 10ms\n"
        (tmp_path / "site.ini").write_text(f"{rules}time = {length}\nmax = {limit}\n")
        return CTXBENCH, "validate", "--force", "--policy", tmp_path / "site.ini"

    return command


def load_rule(doc):
    return next(rule for rule in doc["validation"]["rules"] if rule["section"] == "load")


def pids_in(path, count):
    def read():
        pids = path.read_text().split("\n")[:-1] if path.exists() else []
        return len(pids) == count and [int(pid) for pid in pids]

    return wait_for(read, "the load")


def is_alive(pid):
    return (stat_fields(pid) or "Z")[0] != "Z"


def test_a_load_that_lasts_passes_and_is_shown(validate, tmp_path):
    load = "sleep 1000 # <b>"
    doc = document(*validate(), "--load", load, "-o", tmp_path / "a.html", "-o", tmp_path / "a.txt")
    assert doc["validation"]["load"] == load and load_rule(doc)["status"] == "pass"
    assert load in (tmp_path / "a.txt").read_text()
    assert "sleep 1000 # &lt;b&gt;" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize("started", ["plainly", "real-time", "with a capability"])
def test_it_gets_the_housekeeping_cpus_and_no_privilege(validate, tmp_path, started):
    prefix = as_ordinary_user() if started == "with a capability" else ()
    if started == "real-time":
        prefix = require("timeout", "-s", "KILL", "60", "chrt", "-f", "1")
    load = "cat /proc/self/status; chrt -p $$; readlink /proc/self/fd/0; echo seen; exec sleep 1000"
    with_input = ("sh", "-c", 'exec "$@" </dev/zero', "sh")
    command = (*with_input, *prefix, *validate("1h"), "--load", load)
    with Background(*command) as soak:
        seen = "".join(iter(lambda: soak.stderr.readline() or "seen\n", "seen\n"))
    status = dict(re.findall(r"(?m)^(\w+):\t(.*)$", seen))
    allowed = int(status["Cpus_allowed"].replace(",", ""), 16)
    assert allowed and not allowed >> CPU & 1
    assert int(status["CapAmb"], 16) == 0 and "SCHED_OTHER" in seen and "/dev/null" in seen
    if started == "with a capability":
        assert int(status["CapEff"], 16) == 0


@pytest.mark.parametrize(
    "load, how",
    [("true", "status 0"), ("no-such-program", "status 127"), ("sleep 1000 &", "status 0")],
)
def test_a_load_that_ends_at_once_is_no_pass(validate, load, how):
    """The test goes on until the load is known to have ended."""
    with Background(*validate("1h"), "--load", load, "--format", "json") as soak:
        assert any("the load has ended" in line for line in soak.stderr)
        soak.send_signal(signal.SIGINT)
        rule = load_rule(json.loads(soak.finish()[0]))
    assert rule["status"] == "inconclusive" and rule["observed"].endswith(how)


@pytest.mark.parametrize(
    "number, observed, limit, status",
    [("KILL", "by signal 9", "1h", 3), ("STOP", "suspended", "1h", 3), ("KILL", "", "1ns", 1)],
)
def test_a_load_that_is_lost_on_the_way_is_no_pass(validate, number, observed, limit, status):
    load = f"sleep 0.3; kill -{number} $$"
    doc = document(*validate("4s", limit), "--load", load, status=status)
    assert load_rule(doc)["status"] == "inconclusive" and observed in load_rule(doc)["observed"]


@pytest.mark.parametrize(
    "load, status",
    [("timeout 0.5 yes >/dev/null & sleep 1000", 3), ("while :; do sleep 0.2; done & wait", 0)],
)
def test_a_shell_that_outlives_its_workers_is_no_load(validate, load, status):
    rule = load_rule(document(*validate("6s"), "--load", load, status=status))
    assert ("none of its processes ran" in rule["observed"]) == bool(status)


def test_ctrl_c_after_the_tests_is_no_pass(validate, tmp_path):
    """The load is ended just before the last checks, and holds them up until the signal is sent."""
    hold = "touch ended; until [ -e go ]; do sleep 0.01; done; exit"
    load = f"trap '{hold}' TERM; sleep 1000 & wait"
    with Background(*validate("1s"), "--load", load, "-o", "a.json", cwd=tmp_path) as soak:
        wait_for((tmp_path / "ended").exists, "the end of the tests")
        soak.send_signal(signal.SIGINT)
        (tmp_path / "go").touch()
        soak.finish()
    doc = json.loads((tmp_path / "a.json").read_text())
    unmet = [rule["rule"] for rule in doc["validation"]["rules"] if rule["status"] != "pass"]
    assert doc["partial"] and doc["validation"]["verdict"] == "inconclusive"
    assert unmet == ["after the tests"]


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_all_its_processes_end_with_us(validate, tmp_path, kill, number):
    load = "for i in 1 2; do (setsid sleep 1000 & echo $! >>pids); done; echo $$ >>pids; sleep 1000"
    with Background(*validate("1h"), "--load", load, cwd=tmp_path) as soak:
        pids = pids_in(tmp_path / "pids", 3)
        assert all(map(is_alive, pids))
        kill(soak.pid, number)
        soak.finish()
    wait_for(lambda: not any(map(is_alive, pids)), "the load to end")


def test_ctrl_z_suspends_the_load_with_the_tests(validate, tmp_path):
    load = "echo $$ >pids; while :; do sleep 0.1; done"
    with Background(*validate("3s"), "--load", load, "--format", "json", cwd=tmp_path) as soak:
        pids_in(tmp_path / "pids", 1)
        soak.suspend()
        time.sleep(1)
        soak.resume()
        assert load_rule(json.loads(soak.finish()[0]))["status"] == "pass"


def test_it_is_never_taken_from_a_file(validate, tmp_path):
    doc = document(*validate(), "--load", "sleep 1000")
    doc["validation"]["load"] = doc["tool"]["command"][-3] = f"touch {tmp_path}/ran"
    (tmp_path / "old.json").write_text(json.dumps(doc))
    run(CTXBENCH, "show", tmp_path / "old.json")
    assert "load" not in document(*validate(), "--baseline", tmp_path / "old.json")["validation"]
    command = validate()
    with open(tmp_path / "site.ini", "a") as site:
        site.write(f"load = touch {tmp_path}/ran\n")
    assert "load" in refusal(*command) and not (tmp_path / "ran").exists()


def test_it_needs_a_command_and_a_housekeeping_cpu(validate):
    assert "empty" in refusal(*validate(), "--load", " ")
    if len(CPUS) == os.cpu_count():
        every = ",".join(map(str, CPUS))
        assert "housekeeping CPU" in refusal(*validate(), "--cpus", every, "--load", "sleep 1")


def test_the_line_in_the_guide_works(validate, tmp_path):
    if not shutil.which("stress-ng"):
        pytest.skip("stress-ng is not installed")
    (load,) = re.findall(r"--load '(.*)'", (ROOT / "docs/guide/signoff.md").read_text())
    with Background(*validate("500ms"), "--load", load, cwd=tmp_path) as soak:
        soak.finish()
    assert soak.returncode == 0 and os.listdir(tmp_path) == ["site.ini"]
