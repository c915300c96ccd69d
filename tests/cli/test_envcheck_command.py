"""envcheck's options, statuses and formats; the running host; captures."""

import os
import resource
import shutil
import subprocess
import sys
import threading
import xml.etree.ElementTree as ElementTree

import pytest
from support import CTXBENCH, ENVCHECK, ROOT, SANITIZED, refusal, run
from tuned_host import CMDLINE, CPU, TARGETS, Host, by_id, describe

CORE = ["isolation", "governor", "cstates", "irq-affinity", "sched-fifo"]
GOVERNOR = f"{CPU}/cpu2/cpufreq/scaling_governor"
FAIL = {GOVERNOR: "powersave"}
WARN = {f"{CPU}/intel_pstate/no_turbo": 0}
CORE_UNKNOWN = {"envcheck/sched-fifo": None}
OTHER_UNKNOWN = {"sys/devices/virtual/workqueue/cpumask": None}


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "host")


@pytest.mark.parametrize(
    "files, status, strict_status, verdict",
    [
        ({}, 0, 0, "PASS"),
        (WARN, 0, 1, "PASS"),
        (OTHER_UNKNOWN, 0, 1, "PASS"),
        (CORE_UNKNOWN, 3, 1, "INCONCLUSIVE"),
        (CORE_UNKNOWN | FAIL, 1, 1, "FAIL"),
    ],
)
def test_status_and_verdict(host, files, status, strict_status, verdict):
    host.change(files)
    assert run(ENVCHECK, "--root", host.root, status=status).stdout.startswith(f"{verdict}: ")
    strict = run(ENVCHECK, "--root", host.root, "--strict", status=strict_status)
    assert strict.stdout.startswith("FAIL" if strict_status else "PASS")


def test_nothing_but_unknowns_is_not_called_a_pass(host):
    done = run(ENVCHECK, "--root", host.change(OTHER_UNKNOWN).root, "--only", "workqueues")
    assert done.stdout.startswith("NOTHING FAILED: ")


def test_beside_a_measurement_the_verdict_says_that_it_is_about_tuning():
    options = ("--procs", "2", "--max-time", "50ms", "--format", "html")
    assert ": host tuning, for CPU " in run(CTXBENCH, "run", *options, status=None).stdout


def test_a_sleeping_task_on_a_target_is_listed():
    cpu = max(os.sched_getaffinity(0))
    with subprocess.Popen(["sleep", "60"]) as sleeper:
        os.sched_setaffinity(sleeper.pid, {cpu})
        try:
            check = by_id(describe("--only", "tasks", "--cpus", cpu))["tasks"]
        finally:
            sleeper.kill()
    assert {"pid": sleeper.pid, "tid": sleeper.pid, "name": "sleep", "cpus": str(cpu)} in check[
        "tasks"
    ]
    assert not [task for task in check["tasks"] if task["name"].startswith("ksoftirqd")]


def test_a_healthy_report_fits_a_screen(host):
    lines = run(ENVCHECK, "--verbose", "--root", host.root).stdout.splitlines()
    assert len(lines) <= 32 and max(map(len, lines[1:-1])) <= 80


def test_the_report_is_grouped_worst_first_and_shows_again(host, tmp_path):
    host.change(FAIL | WARN | OTHER_UNKNOWN)
    text = run(
        ENVCHECK, "--verbose", "--root", host.root, "-o", tmp_path / "saved.json", status=1
    ).stdout
    statuses = [line.split()[0] for line in text.splitlines()[2:-2] if not line.startswith(" ")]
    assert statuses == ["fail", "warn", "unknown"] + ["pass"] * 21 + ["info"] * 3
    assert run(CTXBENCH, "show", "--verbose", tmp_path / "saved.json", status=None).stdout == text


def test_junit_and_prometheus(host):
    host.change(FAIL | WARN | OTHER_UNKNOWN)
    for options, failures, skipped in (((), 1, 1), (("--strict",), 3, 0)):
        done = run(ENVCHECK, "--root", host.root, "--format", "junit", *options, status=1)
        suite = ElementTree.fromstring(done.stdout)
        counts = [len(suite.findall(f".//{tag}")) for tag in ("testcase", "failure", "skipped")]
        assert counts == [27, failures, skipped]
    done = run(ENVCHECK, "--root", host.root, "--format", "prometheus", status=1)
    series = [line for line in done.stdout.splitlines() if 'check="governor"' in line]
    assert len(series) == 4
    assert ['status="fail"' in line for line in series] == [line[-2:] == " 1" for line in series]


def test_the_listing_the_manual_and_the_report_name_the_same_checks(host):
    rows = [line.split() for line in run(ENVCHECK, "--list").stdout.splitlines()]
    assert [row[0] for row in rows] == list(host.checks())
    assert [row[0] for row in rows if row[1] == "core"] == CORE
    manual = (ROOT / "docs/reference/checks.md").read_text()
    assert [row[0] for row in rows if f"### `{row[0]}`" not in manual] == []


def test_only_and_skip(host):
    assert list(host.checks("--only", "smt,governor", "--only", "numa", "--skip", "smt")) == [
        "governor",
        "numa",
    ]
    run(ENVCHECK, "--root", host.change(FAIL).root, "--skip", "governor")


@pytest.mark.parametrize(
    "options, words",
    [
        (["--only", "govenor"], "did you mean 'governor'"),
        (["--only", "smt", "--skip", "smt"], "no check"),
        (["--cpus", "3-1"], "not a CPU list"),
        (["--cpus", "7-9"], "CPUs 8-9 are not online"),
        (["--cpus", ","], "names no CPU"),
        (["--max-exit-latency", "5"], "--max-exit-latency"),
        (["--list", "--format", "json"], "--list"),
        (["-o", "/nonexistent/out.json"], "/nonexistent"),
    ],
)
def test_bad_options_are_refused(host, options, words):
    assert words in refusal(ENVCHECK, "--root", host.root, *options)


def test_what_is_no_host_is_refused(tmp_path):
    assert "No such file" in refusal(ENVCHECK, "--root", tmp_path / "absent")
    assert "no CPU" in refusal(ENVCHECK, "--root", tmp_path)
    assert "did you mean 'capture'" in refusal(ENVCHECK, "captrue")
    assert "one directory" in refusal(ENVCHECK, "capture")


NOTHING_RESERVED = {f"{CPU}/isolated": "", f"{CPU}/nohz_full": "", "proc/cmdline": "quiet"}


def test_default_targets(host):
    assert host.describe()["cpus_target"] == TARGETS
    assert host.describe("--cpus", "6-N")["cpus_target"] == "6-7"
    assert host.change(NOTHING_RESERVED).describe()["cpus_target"] == "7"


def test_only_tuning_parameters_reach_the_output(host):
    line = f'{CMDLINE} token=hunter2 a="b idle=hunter2" isolcpu=hunter2 nosmt -- audit=hunter2'
    described = host.change({"proc/cmdline": line}).describe()
    assert described["boot_parameters"] == CMDLINE.split()[1:] + ["nosmt"]
    assert "hunter2" not in str(described)


def test_nothing_of_the_running_host_leaks_into_a_tree(tmp_path):
    (tmp_path / CPU).mkdir(parents=True)
    (tmp_path / CPU / "online").write_text("0-1\n")
    (tmp_path / "proc").symlink_to("/proc")
    (tmp_path / CPU / "isolated").symlink_to("../" * 20 + CPU + "/isolated")
    described = describe("--root", tmp_path)
    assert [described[key] for key in ("name", "kernel", "cpu_model", "cpus_isolated")] == [
        None
    ] * 4
    assert {check["status"] for check in described["checks"]} == {"unknown"}


def test_a_hosts_text_stays_text(host):
    host.change({"envcheck/runnable-tasks": "2 8 a long name with \x1b[2J in it\nend"})
    text = run(ENVCHECK, "--root", host.root).stdout
    assert "[2J in it" in text and "\x1b" not in text


def test_the_running_host_is_described():
    described = describe()
    assert (described["name"], described["kernel"]) == (os.uname().nodename, os.uname().release)
    assert all(check["observed"] for check in described["checks"])


def test_a_busy_task_on_a_target_is_named(tmp_path):
    cpu = max(os.sched_getaffinity(0))
    (tmp_path / "hog").symlink_to(shutil.which("sh"))
    loop = ["timeout", "-s", "KILL", "20", "taskset", "-c", str(cpu), tmp_path / "hog", "-c"]
    with subprocess.Popen(loop + ["echo; while :; do :; done"], stdout=subprocess.PIPE) as hog:
        hog.stdout.readline()
        try:
            run(ENVCHECK, "capture", "--cpus", cpu, tmp_path / "saved")
        finally:
            hog.terminate()
    assert by_id(describe("--root", tmp_path / "saved"))["load"]["status"] == "warn"
    found = (tmp_path / "saved/envcheck/runnable-tasks").read_text().splitlines()
    assert any(line.split()[::2] == [str(cpu), "hog"] for line in found)


def test_a_check_that_is_named_searches_all_tasks_however_long_it_takes():
    slowly = ("strace", "-o", os.devnull, "-e", "inject=read:delay_enter=500", ENVCHECK)
    done = threading.Event()
    for _ in range(300):
        threading.Thread(target=done.wait).start()
    try:
        found = describe(
            "--only", "load,tasks", command=("env", "LSAN_OPTIONS=detect_leaks=0", *slowly)
        )
    finally:
        done.set()
    assert ["too many" in check["observed"] for check in found["checks"]] == [False, False]


def test_the_check_agrees_with_the_kernel():
    ask = "import os; os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(80)); os._exit(0)"
    granted = run("timeout", "-s", "KILL", "20", sys.executable, "-c", ask, status=None)
    check = by_id(describe("--only", "sched-fifo"))["sched-fifo"]
    assert (check["status"] == "pass") == (granted.returncode == 0)


def test_a_refusal_in_a_user_namespace_is_explained():
    inside = ["prlimit", "--rtprio=0", "unshare", "--map-root-user"]
    if run(*inside, "true", status=None).returncode:
        pytest.skip("no user namespaces here")
    check = by_id(describe("--only", "sched-fifo", command=inside + [ENVCHECK]))["sched-fifo"]
    assert check["status"] == "fail" and "user namespace" in check["observed"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need /proc")
def test_without_proc_and_sys_the_affinity_mask_gives_the_cpus():
    hide = 'mount -t tmpfs none /proc && mount -t tmpfs none /sys && exec "$@"'
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, "sh"]
    if run(*inside, "true", status=None).returncode:
        pytest.skip("no mount namespaces here")
    described = describe(command=inside + [ENVCHECK])
    assert described["cpus_online"] and described["cpus_isolated"] is None
    assert [by_id(described)[name]["status"] for name in CORE[:4]] == ["unknown"] * 4


def test_a_capture_replays_to_the_same_verdicts(tmp_path):
    cpu = min(os.sched_getaffinity(0))
    run(ENVCHECK, "capture", "--cpus", cpu, tmp_path / "new" / "folder")
    (tmp_path / "new" / "folder").rename(tmp_path / "moved")
    replayed, live = describe("--root", tmp_path / "moved"), describe("--cpus", cpu)
    assert replayed == describe("--root", tmp_path / "moved")
    for described in (replayed, live):
        described.pop("source", None)
        sampled = [
            by_id(described)[name]
            for name in ("cstates", "irq-affinity", "load", "tasks", "tick", "smi")
        ]
        for check in sampled + [by_id(described)["virtualization"]]:
            known = check["status"] != "unknown"
            check.clear()
            check["known"] = known
    assert replayed == live


def test_a_capture_can_be_asked_about_any_cpu(tmp_path):
    run(ENVCHECK, "capture", tmp_path)
    for cpu in sorted(os.sched_getaffinity(0))[:4]:
        replayed = by_id(describe("--root", tmp_path, "--cpus", cpu, "--max-exit-latency", "0"))
        live = by_id(describe("--cpus", cpu))
        for name, check in replayed.items():
            assert ("is missing" in check["observed"]) == ("is missing" in live[name]["observed"])


def test_a_capture_holds_only_tuning_parameters_and_cgroup_mounts(tmp_path):
    run(ENVCHECK, "capture", tmp_path)
    kept = (tmp_path / "proc/cmdline").read_text().split(" -- ")[0].split()
    assert kept[0] == "[redacted]" and not [word for word in kept if word.startswith("root=")]
    assert all("cgroup" in line for line in (tmp_path / "proc/mounts").read_text().split("\n")[:-2])


def test_a_capture_overwrites_nothing(tmp_path):
    (tmp_path / "mine").write_text("precious")
    assert "not empty" in refusal(ENVCHECK, "capture", tmp_path)
    assert "Not a directory" in refusal(ENVCHECK, "capture", tmp_path / "mine")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_half_a_capture_is_never_judged(tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert "too large" in refusal(ENVCHECK, "capture", tmp_path, preexec_fn=small_files)
    assert "unfinished capture" in refusal(ENVCHECK, "--root", tmp_path)


def test_what_a_capture_could_not_read_stays_unreadable(host):
    host.change({GOVERNOR: None, "envcheck/unreadable": f"13 /{GOVERNOR}"})
    assert f"{GOVERNOR} is unreadable: Permission denied" in host.checks()["governor"]["observed"]
