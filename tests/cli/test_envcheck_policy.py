"""envcheck --policy, and envcheck policy."""

import json
import xml.etree.ElementTree as ElementTree

import pytest
from support import CTXBENCH, ENVCHECK, ROOT, document, refusal, run
from tuned_host import CPU, TARGETS, Host
from wording import assert_golden

CORE = ["isolation", "governor", "cstates", "irq-affinity", "sched-fifo"]
STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}
THP = "sys/kernel/mm/transparent_hugepage/enabled"
TURBO = {f"{CPU}/intel_pstate/no_turbo": 0}
POWERSAVE = {f"{CPU}/cpu2/cpufreq/scaling_governor": "powersave"}
SITE = """# The site's rules
[checks]
cpus = 2-3
require = isolation, governor, turbo
skip = virtualization
max-exit-latency = 2us

[facts]
nohz_full = targets
thp = never, madvise
preempt = full

[latency]
sched = fifo:90
time = 10m
max = 100us
"""


class Site(Host):
    def __init__(self, folder):
        super().__init__(folder / "db1")
        self.change({THP: "always [madvise] never"})
        self.file = folder / "site.ini"

    def command(self, policy, *options):
        self.file.write_bytes(policy if isinstance(policy, bytes) else policy.encode())
        return ENVCHECK, "--root", self.root, "--policy", self.file, *options

    def judge(self, policy, *options):
        done = run(*self.command(policy, *options), "--format", "json", status=(0, 1, 3))
        validation = json.loads(done.stdout)["validation"]
        assert done.returncode == STATUS[validation["verdict"]]
        return validation

    def unmet(self, policy, *options):
        rules = self.judge(policy, *options)["rules"]
        return {rule["rule"]: rule["status"] for rule in rules if rule["status"] != "pass"}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.mark.parametrize(
    "files, verdict, unmet",
    [
        ({}, "pass", {}),
        ({"envcheck/sched-fifo": None, f"{CPU}/cpu2/cpuidle/state2/disable": 0}, "pass", {}),
        (TURBO, "fail", {"turbo": "fail"}),
        ({THP: "[always] madvise never"}, "fail", {"thp": "fail"}),
        ({f"{CPU}/nohz_full": "3,6-7"}, "fail", {"nohz_full": "fail"}),
        ({THP: None}, "inconclusive", {"thp": "inconclusive"}),
        ({f"{CPU}/intel_pstate": None}, "inconclusive", {"turbo": "inconclusive"}),
        (POWERSAVE | {THP: None}, "fail", {"governor": "fail", "thp": "inconclusive"}),
        ({f"{CPU}/isolated": b"?"} | TURBO, "fail", {"isolation": "inconclusive", "turbo": "fail"}),
    ],
)
def test_only_the_rules_decide(site, files, verdict, unmet):
    site.change(files)
    assert (site.judge(SITE)["verdict"], site.unmet(SITE)) == (verdict, unmet)


def test_a_rule_says_what_was_wanted_and_seen_and_where(site):
    rules = site.change({f"{CPU}/nohz_full": "3,6-7"}).judge(SITE)["rules"]
    assert [rules[3][key] for key in ("rule", "cpus", "wanted", "observed")] == [
        "nohz_full",
        "2",
        "targets",
        "3,6-7",
    ]


@pytest.mark.parametrize(
    "rule, holds",
    [
        ("nohz_full = 6,7,2-3", True),
        ('nohz_full = "2-3", "6-7"', True),
        ('nohz_full = "2-3,6-7", "1"', False),
        ("nohz_full = 2-3", False),
        ("nohz_full = none", False),
        ("nmi_watchdog = off", True),
        ("nmi_watchdog = on", False),
        ("thp = MADVISE", True),
        ("clocksource = ts", False),
        ("governor = performance", False),
        ("governor = performance, powersave", True),
    ],
)
def test_values_of_facts(site, rule, holds):
    validation = site.change(POWERSAVE).judge(f"[checks]\nrequire =\n[facts]\n{rule}")
    assert validation["verdict"] == ("pass" if holds else "fail")


@pytest.mark.parametrize("mode, unmet", [(0, {}), (1, {"ksm": "fail"}), (2, {})])
def test_ksm_is_off_unless_it_merges(site, mode, unmet):
    assert site.change({"sys/kernel/mm/ksm/run": mode}).unmet("[facts]\nksm = off") == unmet


@pytest.mark.parametrize(
    "rule, words",
    [
        ("nohz_full = targets", " nohz_full=2-3,6-7;"),
        ("nohz_full = 3, 2", " nohz_full=2-3;"),
        ("nohz_full = none", "without nohz_full="),
        ("rcu_nocbs = 1-3", " rcu_nocbs=1-3"),
        ("preempt = none, lazy", " preempt=none"),
        ("governor = Ondemand", " ondemand "),
        ("thp = NEVER", "echo never >"),
    ],
)
def test_a_remedy_has_the_wanted_value(site, rule, words):
    site.change({f"{CPU}/nohz_full": "3,6-7"})
    (broken,) = site.judge(f"[checks]\nrequire =\n[facts]\n{rule}")["rules"]
    assert words in broken["remedy"]


def test_what_is_required(site):
    def required(*arguments):
        return [rule["rule"] for rule in site.judge(*arguments)["rules"]]

    assert required("") == CORE
    assert required("[checks]\nskip = isolation") == CORE[1:]
    assert required("[checks]\nrequire = smt\nskip = numa", "--only", "numa,smt") == ["smt", "numa"]
    assert site.judge("[checks]\nrequire =")["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    "options, overridden",
    [
        ("--skip turbo", "turbo skipped"),
        ("--only turbo,governor", "isolation skipped"),
        ("--cpus 2", "--cpus 2"),
        ("--cpus 3,6-7 --skip turbo", "--cpus 3,6-7, turbo skipped"),
        ("--skip numa", None),
        ("--cpus 2-3,6", None),
    ],
)
def test_an_option_that_weakens_the_policy_allows_no_pass(site, options, overridden):
    validation = site.judge(SITE, *options.split())
    assert validation.get("overridden") == overridden
    assert validation["verdict"] == ("inconclusive" if overridden else "pass")
    done = run(*site.command(SITE, *options.split()), status=3 if overridden else 0)
    first_line = done.stdout.split("\n")[0]
    assert (f"(overridden: {overridden})" in first_line) == bool(overridden)
    assert site.change(POWERSAVE).judge(SITE, *options.split())["verdict"] == "fail"


@pytest.mark.parametrize(
    "rule, unmet",
    [
        ("max-exit-latency = 2us", {}),
        ("max-exit-latency = 1.9us", {"cstates": "fail"}),
        ("cpus = 2\nrequire = isolation", {}),
        ("cpus = 1-2\nrequire = isolation", {"isolation": "fail"}),
        ("require = turbo", {"turbo": "fail"}),
        ("cpus = 1\nskip = isolation, irq-affinity", {}),
    ],
)
def test_each_key_of_the_checks_has_its_effect(site, rule, unmet):
    assert site.change(TURBO).unmet(f"[checks]\n{rule}") == unmet


def test_each_fact_is_judged_by_its_own_value(site):
    facts = site.describe()["facts"]
    for name, value in facts.items():
        (rule,) = site.judge(f"[checks]\nrequire =\n[facts]\n{name} = {value}")["rules"]
        assert (rule["rule"], rule["observed"], rule["status"]) == (name, value, "pass")


def test_an_option_overrules_the_file(site):
    assert site.unmet("[checks]\nmax-exit-latency = 1us") == {"cstates": "fail"}
    assert site.unmet("[checks]\nmax-exit-latency = 1us", "--max-exit-latency", "5us") == {
        "max-exit-latency": "inconclusive"
    }
    assert site.unmet("", "--max-exit-latency", "2us") == {}
    assert "isolation" in site.unmet("[checks]\ncpus = 1")
    assert site.unmet("[checks]\ncpus = 1", "--cpus", TARGETS) == {"cpus": "inconclusive"}
    assert site.change(TURBO).unmet("", "--strict") == {}


@pytest.mark.parametrize(
    "saved",
    [
        SITE.replace("\n", "\r\n").encode("utf-8-sig"),
        SITE.replace("\n", "\r\n").encode("utf-16"),
        SITE.replace("\n", "\r").replace("2us", "2 µs").encode(),
        SITE.replace("\n", "\n  ").replace(" = ", "=").rstrip(),
        SITE.replace("\n", "   # why" + ", and why" * 40 + "\n"),
        SITE.replace(", ", ",\n    ").replace("turbo", "turbo,"),
        SITE.replace(", ", ",\n"),
        SITE.replace("governor, ", "governor  # why\n  "),
        SITE.replace("site's", "café's").encode("cp1252"),
        SITE.replace(" ", "\xa0").replace("turbo", "Turbo"),
        SITE.replace("governor, ", "governor, " * 60),
        SITE.replace("fifo", "FIFO").replace("never", "Never"),
        SITE.replace("fifo", "SCHED_FIFO"),
        SITE.replace("[facts]", "[ Facts ]").replace(
            "thp = never, madvise", 'THP: "never, madvise"'
        ),
    ],
    ids=range(14),
)
def test_a_file_as_people_save_it_reads_the_same(site, saved):
    file = dict.fromkeys(("policy_text", "policy_sha256"))
    assert site.judge(saved) | file == site.judge(SITE) | file


@pytest.mark.parametrize(
    "old, new, line, named",
    [
        ("[facts]", "[fact]", 8, "'facts'"),
        ("max = 100us", "max = 100us\n[limits]", 17, "'limits'"),
        ("require", "requires", 4, "'require'"),
        ("governor", "govenor", 4, "'governor'"),
        ("nohz_full", "nohz-full", 9, "'nohz_full'"),
        ("max =", "max-p9999 =", 16, "'max-p999'"),
        ("targets", "target", 9, "'target'"),
        ("2us", "2", 6, "max-exit-latency"),
        ("2-3", "3-2", 3, "cpus"),
        ("fifo:90", "fifo:100", 14, "sched"),
        ("= full", "=", 11, "preempt"),
        ("never,", "nevr,", 10, "'never'"),
        ("madvise", "madvice", 10, "'madvise'"),
        ("= full", "= ful", 11, "'full'"),
        ("preempt = full", "ksm = 2", 11, "'2'"),
        ("preempt = full", "numa_balancing = 4", 11, "'4'"),
        ("preempt = full", "ksm = never", 11, "'never'"),
        ("preempt = full", "thp = always", 11, "line 10"),
        ("virtualization", "turbo", 5, "'turbo'"),
        ("[checks]", "", 3, "[checks]"),
        ("turbo\nskip =", "turbo, " * 60 + "\n\n[facts\n", 6, "[section]"),
        ("[facts]", "[facts] ksm = 1", 8, "[section]"),
        ("preempt = full", "preempt full", 11, "key = value"),
        ("preempt = full", "  preempt full", 11, "key = value"),
        ("madvise\npreempt = full", "madvise,\n\tpreempt full", 11, "key = value"),
        ("thp = never, madvise", "clocksource = tsc\n  thp never", 11, "key = value"),
        ("thp = never, madvise", "clocksource = tsc,\n  tph never", 10, "'tph never'"),
        ("skip = virtualization", "  skip virtualization", 5, "key = value"),
        ("skip = virtualization", "own-irqs = eth0\n  turbo off", 6, "key = value"),
        ("skip = virtualization", "own-irqs = eth0,\n  max-p99 10us", 6, "key = value"),
        ("max = 100us", "  max 100us", 16, "key = value"),
    ],
)
def test_a_mistake_is_refused_with_its_line(site, old, new, line, named):
    message = refusal(*site.command(SITE.replace(old, new, 1)))
    assert f"{site.file}:{line}: " in message and named in message.split("(known")[0]


def test_a_policy_that_cannot_be_read_or_applied_is_refused(site):
    assert "absent.ini" in refusal(ENVCHECK, "--policy", site.root / "absent.ini")
    assert str(site.root) in refusal(ENVCHECK, "--policy", site.root)
    assert "not online" in refusal(*site.command("[checks]\ncpus = 7-9"))


@pytest.mark.parametrize(
    "files, unmet",
    [
        ({}, {}),
        (TURBO, {}),
        (TURBO | POWERSAVE, {"governor": "fail"}),
        ({"envcheck/sched-fifo": None}, {"sched-fifo": "inconclusive"}),
    ],
)
def test_a_host_meets_its_own_policy_but_for_the_core_checks(site, files, unmet):
    done = run(ENVCHECK, "policy", "--root", site.change(files).root)
    assert site.unmet(done.stdout) == unmet
    assert all(name in done.stderr for name in unmet)


def test_the_policy_of_an_untuned_host_is_met_once_it_is_tuned(site):
    preference = f"{CPU}/cpu2/cpufreq/energy_performance_preference"
    site.change(POWERSAVE | {f"{CPU}/isolated": "", preference: "power"})
    written = run(ENVCHECK, "policy", "--root", site.root, "--cpus", 2).stdout
    assert site.unmet(written).keys() == {"isolation", "governor"}
    site.change(dict.fromkeys([*POWERSAVE, preference], "performance"))
    assert site.change({f"{CPU}/isolated": TARGETS}).unmet(written) == {}


def test_own_irqs_are_a_key_and_an_option_that_adds_to_them_is_an_override(site):
    site.change({"proc/irq/40/smp_affinity_list": 2, "proc/irq/40/effective_affinity_list": 2})
    written = run(ENVCHECK, "policy", "--root", site.root, "--own-irqs", "can0,eth0").stdout
    assert site.unmet(written) == site.unmet(written, "--own-irqs", "eth0") == {}
    assert site.unmet("[checks]\nown-irqs = can0") == {"irq-affinity": "fail"}
    assert site.unmet("[checks]", "--own-irqs", "eth0") == {"own-irqs": "inconclusive"}


def test_the_golden_hosts_policy_finds_drift(site):
    run(ENVCHECK, "policy", "--root", site.root, "-o", site.file)
    policy = site.file.read_text()
    site.change(TURBO | {"proc/sys/kernel/nmi_watchdog": 1})
    assert site.unmet(policy).keys() == {"turbo", "watchdogs", "nmi_watchdog"}


def test_the_running_host_meets_the_facts_of_its_own_policy(tmp_path):
    run(ENVCHECK, "policy", "-o", tmp_path / "own.ini")
    doc = document(ENVCHECK, "--policy", tmp_path / "own.ini", status=(0, 1, 3))
    facts = [rule["status"] for rule in doc["validation"]["rules"] if rule["section"] == "facts"]
    assert set(facts) == {"pass"}


@pytest.mark.parametrize("name", ["trading", "preempt-rt"])
def test_the_examples_are_valid(site, name):
    text = (ROOT / "packaging" / "policies" / f"{name}.ini").read_text()
    assert "fail" not in site.change({THP: "[never]"}).unmet(text, "--cpus", TARGETS).values()


def test_the_verdict_reaches_junit_and_prometheus_and_survives_a_merge(site, tmp_path):
    site.change(TURBO | {f"{CPU}/cpu2/cpuidle/state2/disable": 0})
    outputs = [f"-o{tmp_path}/a.json", f"-ojunit:{tmp_path}/a.xml", "--format=prometheus"]
    series = run(*site.command(SITE, *outputs), status=1).stdout.splitlines()
    (broken,) = [line for line in series if 'rule="turbo"' in line and line.endswith(" 1")]
    assert 'status="fail"' in broken
    failed = ElementTree.parse(tmp_path / "a.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in failed] == ["turbo"]
    run(*site.command("[checks]\nrequire = smt", "-o", tmp_path / "b.json"))
    both = document(CTXBENCH, "show", tmp_path / "a.json", tmp_path / "b.json", status=None)
    assert [host["verdict"] for host in both["analysis"]["hosts"]] == ["fail", "pass"]


def test_golden_wording(site):
    scenes = {"a policy": run(ENVCHECK, "policy", "--root", site.change(TURBO).root).stdout}
    site.change({THP: "[always] madvise never", f"{CPU}/nohz_full": b"?"})
    site.command(SITE)
    done = run(ENVCHECK, "--root", "db1", "--policy", "site.ini", cwd=site.file.parent, status=1)
    assert_golden("policy", scenes | {"its report": done.stdout})
