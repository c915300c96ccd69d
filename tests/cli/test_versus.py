"""--versus: which points are compared, the status, and the answer in every format."""

import csv
import io
import json

import pytest
from made_up import host, point, result, show, unmeasured
from processes import CPU
from support import CTXBENCH, QUICK, document, refusal
from wording import assert_golden

pytestmark = pytest.mark.ring

RUN = (CTXBENCH, "run", "--cpus", CPU)


def figure(median, reach):
    return dict(median=median, ci_low=median - reach, ci_high=median + reach)


def against_first(verdict, switch_ns, hop_ns, reach=1.0, **more):
    return dict(
        point=0,
        pairs=84,
        verdict=verdict,
        switch_ns=figure(switch_ns, 25 * reach),
        switch_percent=figure(switch_ns / 25, reach),
        hop_ns=figure(hop_ns, 40 * reach),
        hop_percent=figure(hop_ns / 40, reach),
        **more,
    )


ANSWERS = result(
    [point(2)]
    + [
        point(2, versus=versus, **{"with": value})
        for value, versus in {
            "ibpb": against_first("slower", 3400, 3400, 2),
            "seccomp": against_first("slower", 10, 500, contended=True),
            "vector": against_first("same", 4, 4, 0.5),
            "ssbd": against_first("inconclusive", 40, 40, 3),
            "namespaces": against_first("faster", -200, -200),
        }.items()
    ]
)


def test_golden_versus():
    forms = ("text", "junit", "gha")
    assert_golden("versus", {form: show(ANSWERS, form).stdout for form in forms})


@pytest.mark.parametrize("form", ["text", "markdown", "html", "mail", "junit"])
def test_the_sentence_reaches_every_report(form):
    assert "(+136%, 95% CI 134 to 138)" in " ".join(show(ANSWERS, form).stdout.split())


def test_the_difference_reaches_every_format_for_programs():
    row = list(csv.DictReader(io.StringIO(show(ANSWERS, "csv").stdout)))[1]
    assert (row["versus_verdict"], row["versus_hop_percent_ci_low"]) == ("slower", "83")
    metrics = show(ANSWERS, "prometheus").stdout.splitlines()
    (ratio,) = [m for m in metrics if "hop_change_ratio{" in m and "ibpb" in m]
    assert ratio.endswith(" 0.85") and 'verdict="slower"' in ratio
    tracked = json.loads(show(ANSWERS, "bencher").stdout)
    (name,) = [name for name in tracked if name.startswith("switch") and "ibpb versus" in name]
    (entry,) = tracked[name]
    assert entry["measures"]["latency"] == dict(value=3400, lower_value=3350, upper_value=3450)


def test_references_survive_merging(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(result([point(4), point(8)], [host("other")])))
    (tmp_path / "b.json").write_text(json.dumps(ANSWERS))
    points = document(CTXBENCH, "show", tmp_path / "a.json", tmp_path / "b.json")["points"]
    assert [p["versus"]["point"] for p in points if "versus" in p] == [2] * 5


@pytest.mark.parametrize(
    "axis, values",
    [
        ("procs", "3,2"),
        ("size", "4,0"),
        ("access", "write,read"),
        ("placement", "unpinned,same-cpu"),
        ("mem", "interleave,local"),
        ("transport", "futex,pipe"),
        ("tasks", "thread,process"),
        ("sched", "batch,other"),
        ("rings", "2,1"),
        ("with", "seccomp,none"),
    ],
)
def test_every_axis_can_be_compared_and_its_first_value_is_the_reference(axis, values):
    options = ("--procs", 2) if axis != "procs" else ()
    doc = document(*RUN, *options, f"--{axis}", values, "--versus", axis, *QUICK, status=3)
    first, second = doc["points"]
    assert "versus" not in first and second["versus"]["precision_percent"] == 1
    assert (second["versus"]["point"], second["versus"]["verdict"]) == (0, "inconclusive")


def test_each_group_has_its_reference_and_its_runs_are_back_to_back():
    axes = ("--procs", "2,3", "--transport", "pipe,futex,unix", "--versus", "transport")
    points = document(*RUN, *axes, *QUICK, status=3)["points"]
    for one in points:
        if one["transport"] != "pipe":
            reference = points[one["versus"]["point"]]
            assert (reference["transport"], reference["processes"]) == ("pipe", one["processes"])
    order = [n for _, n in sorted((r["at_ns"], p["processes"]) for p in points for r in p["runs"])]
    assert all(len(set(order[turn : turn + 3])) == 1 for turn in range(0, 18, 3))


LENIENT = ("--procs", 2, "--keep-all", "--cv", 100000, "--min-time", 0, "--versus", "with")


def test_planted_work_is_slower_and_gives_status_0():
    options = ("--with", "none,spin:100us", "--precision", 100, "--max-runs", 40)
    versus = document(*RUN, *LENIENT, *options)["points"][1]["versus"]
    assert versus["verdict"] == "slower" and versus["switch_ns"]["median"] > 30_000


@pytest.mark.parametrize(
    "verdicts, status",
    [
        (["same"], 0),
        (["slower"], 0),
        (["inconclusive"], 3),
        (["skipped"], 3),
        (["skipped", "same"], 0),
    ],
)
def test_the_status_of_differences_between_stable_points(verdicts, status):
    def one(verdict):
        if verdict == "skipped":
            return unmeasured("skipped", versus=dict(point=0, pairs=0), **{"with": "ssbd"})
        return point(versus=against_first(verdict, 4, 4), **{"with": "ibpb"})

    metrics = show(result([point(), *map(one, verdicts)]), "prometheus").stdout.splitlines()
    assert [line[-1] for line in metrics if line.startswith("ctxbench_status")] == [str(status)]


def test_no_pair_that_can_be_measured_is_inconclusive():
    options = ("--procs", 2, "--keep-all", "--cv", 100000, "--min-time", 0, "--max-runs", 20)
    doc = document(*RUN, *options, "--placement", "same-cpu,smt", "--versus", "placement", status=3)
    assert [p["status"] for p in doc["points"]] == ["stable", "skipped"]


@pytest.mark.parametrize(
    "options, said",
    [
        ("--versus transprot", "did you mean 'transport'?"),
        ("--versus transport", "two or more values in --transport"),
        ("--precision 0", "percentage"),
    ],
)
def test_bad_input(options, said):
    assert said in refusal(*RUN, *options.split())
