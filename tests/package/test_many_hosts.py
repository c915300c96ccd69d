"""The Ansible playbook, over a local connection, and the systemd units."""

import json
import os
import re
import shlex
import sys

import pytest

from shipping import files_under, need
from support import CTXBENCH, QUICK, ROOT, document, run

QUICKLY = " ".join((*QUICK, "--cpus", str(max(os.sched_getaffinity(0)))))


@pytest.fixture
def play(tmp_path, static_programs):
    """play(inventory, **variables) runs the playbook in tmp_path; hosts work in tmp_path/work."""
    need("ansible-playbook")
    (tmp_path / "work").mkdir()

    def start(inventory, status=0, **variables):
        (tmp_path / "inventory").write_text(inventory)
        variables = {
            "ansible_python_interpreter": sys.executable,
            "ansible_remote_tmp": str(tmp_path / "remote"),
            "ansible_pipelining": True,
            "ctxbench_programs": os.path.relpath(static_programs, tmp_path),
            "ctxbench_work_dir": str(tmp_path / "work"),
            "ctxbench_at_once": 1,
            **variables,
        }
        return run(
            *("ansible-playbook", "--connection", "local", "--inventory", "inventory"),
            *("--extra-vars", json.dumps(variables), ROOT / "packaging/ansible/measure.yml"),
            cwd=tmp_path,
            # PWD is stale, as it is when a program other than a shell starts Ansible.
            env={"HOME": str(tmp_path), "PWD": "/", "LC_ALL": "C.UTF-8"},
            status=status,
            timeout=600,
        ).stdout

    return start


def test_the_playbook_collects_each_hosts_documents(play, tmp_path):
    printed = play(
        f"db1 ctxbench_options='--procs 2 {QUICKLY}' envcheck_options='--only isolation'\n"
        f"db2 ctxbench_options='--procs 4 {QUICKLY}'\n"
        "db3 ctxbench_options='--procs 2'\n"
    )
    (results,) = (tmp_path / "build/hosts").iterdir()
    assert files_under(results) == {
        f"{job}/{host}.json" for job in ("run", "envcheck") for host in ("db1", "db2")
    } | {"envcheck/db3.json"}
    assert f"ctxbench show {results}/run/*.json" in printed
    assert list((tmp_path / "work").iterdir()) == []

    fleet = document(CTXBENCH, "show", *sorted(results.glob("run/*.json")))
    assert [point["processes"] for point in fleet["points"]] == [2, 4]
    checks = document(CTXBENCH, "show", results / "envcheck/db1.json")["hosts"][0]["checks"]
    assert [check["id"] for check in checks] == ["isolation"]


def test_the_playbook_goes_on_when_a_host_fails_and_says_why(play, tmp_path):
    printed = play(
        f"bad ctxbench_options='--prcs --cpus 0'\ngood ctxbench_options='--procs 2 {QUICKLY}'\n",
        ctxbench_results="my results",
        status=2,
    )
    assert "'--prcs'" in printed and re.search(r"^bad .*failed=1", printed, re.M)
    assert files_under(tmp_path / "my results") == {
        "envcheck/bad.json",
        "envcheck/good.json",
        "run/good.json",
    }
    assert list((tmp_path / "work").iterdir()) == []


def test_the_playbook_validates_by_a_policy(play, tmp_path):
    (tmp_path / "my site.ini").write_text("[checks]\nrequire =\n[latency]\ntime=50ms\nmax=1ns\n")
    printed = play(
        "db1 ctxbench_policy='my site.ini'\ndb2 ctxbench_policy=missing.ini\n",
        ctxbench_options=QUICKLY,
        ctxbench_results="out",
        status=2,
    )
    assert files_under(tmp_path / "out") == {"envcheck/db1.json", "validate/db1.json"}
    signoff = json.loads((tmp_path / "out/validate/db1.json").read_text())
    assert signoff["validation"]["verdict"] == "fail" and "missing.ini" in printed
    assert list((tmp_path / "work").iterdir()) == []


def test_the_playbook_says_how_to_get_the_programs(play):
    assert "make static" in play("db1\n", ctxbench_programs="nowhere", status=2)


def test_systemd_accepts_the_units(prefix):
    need("systemd-analyze")
    units = sorted((prefix / "lib/systemd/system").iterdir())
    done = run("systemd-analyze", "verify", "--man=no", *units)
    assert len(units) == 2 and "ctxbench" not in done.stderr


@pytest.mark.parametrize("options", ["", "--procs 2", f"--procs 2 {QUICKLY}"])
def test_the_service_measures_only_a_named_cpu(prefix, tmp_path, options):
    unit = (prefix / "lib/systemd/system/ctxbench.service").read_text().replace("\\\n", " ")
    settings = re.findall(r"^(\w+)=(.*)", unit, re.M)
    assignments = [shlex.split(text)[0] for key, text in settings if key == "Environment"]
    variables = dict(assignment.split("=", 1) for assignment in assignments)
    variables["TEXTFILE_DIR"] = str(tmp_path / "textfiles")
    variables["CTXBENCH_OPTIONS"] = options
    fine = (0, *map(int, dict(settings)["SuccessExitStatus"].split()))
    umask = int(dict(settings)["UMask"], 8)

    for key, command in settings:
        if key.startswith("ExecStart"):  # their quotes and variables mean the same to a shell
            run("sh", "-c", command, env=variables, status=fine, umask=umask)

    (written,) = (tmp_path / "textfiles").iterdir()
    assert written.name == "ctxbench.prom" and written.stat().st_mode & 0o004
    metrics = set(re.findall(r"^(\w+)\{", written.read_text(), re.M))
    assert "ctxbench_check_status" in metrics
    assert ("ctxbench_switch_seconds" in metrics) == ("--cpus" in options)
