"""ctxbench compare, on documents whose figures the tests choose."""

import csv
import json
from xml.etree import ElementTree

import pytest
from made_up import fleet, host, matrix, point, result, unmeasured, wake_up
from support import CTXBENCH, document, refusal, run

STATUS = {"pass": 0, "regression": 1, "inconclusive": 3}


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Saves two sides, each a document, a list of points or a file's text; gives the command."""
    monkeypatch.chdir(tmp_path)

    def save(base, new):
        for name, side in (("base", base), ("new", new)):
            side = result(side) if isinstance(side, list) else side
            (tmp_path / name).write_text(side if isinstance(side, str) else json.dumps(side))
        return CTXBENCH, "compare", "base", "new"

    return save


def changes(command, *options, status):
    return document(*command, *options, status=status)["comparison"]["changes"]


def outcomes(command, status):
    return [(change["verdict"], change["cause"]) for change in changes(command, status=status)]


def cost(low, median, high, **fields):
    return point(switch_ns={"median": median, "ci_low": low, "ci_high": high}, runs=[], **fields)


def op(name, ns, **fields):
    figure = {"median": ns, "ci_low": ns - 1, "ci_high": ns + 1}
    return {"host": 0, "name": name, "status": "stable", "ns": figure, **fields}


@pytest.mark.parametrize(
    "new, verdict, low, high",
    [
        ((1000, 1100, 1104), "pass", -20, 38),
        ((400, 500, 600), "pass", -68, -25),
        ((1000, 1100, 1200), "inconclusive", -20, 50),
        ((1750, 1800, 2000), "inconclusive", 40, 150),
        ((1775, 1800, 2000), "regression", 42, 150),
    ],
)
def test_the_whole_interval_decides(files, new, verdict, low, high):
    command = files([cost(800, 1000, 1250)], [cost(*new)])
    (change,) = changes(command, "--threshold", "40%", status=STATUS[verdict])
    assert change["verdict"] == verdict
    assert change["change_percent"] == pytest.approx(new[1] / 10 - 100)
    assert [change["change_low_percent"], change["change_high_percent"]] == pytest.approx(
        [low, high]
    )


@pytest.mark.parametrize("ns, verdict", [(1149, "pass"), (1151, "regression")])
def test_too_few_runs_are_judged_by_medians_against_15_percent(files, ns, verdict):
    command = files([cost(None, 1000, None)], [cost(None, ns, None)])
    (change,) = changes(command, status=STATUS[verdict])
    assert change["by_medians"] and change["change_low_percent"] is None


def test_one_side_without_an_interval_leaves_the_other_its_own(files):
    (change,) = changes(files([cost(None, 1000, None)], [cost(1100, 1200, 1300)]), status=3)
    assert change["by_medians"] and change["change_low_percent"] == 10


PASS, REGRESSION = ("pass", "none"), ("regression", "none")
UNSTABLE, SPEED, CONTENDED = (("inconclusive", c) for c in ("unstable", "host-speed", "contended"))
NOISY = {"status": "unstable", "cv_percent": 15, "cause": "two-modes"}
SHARED = {"status": "unstable", "cause": "cpu-shared"}
FEW_RUNS = {"status": "unstable", "cause": "too-few-runs", "runs": [{"hop_ns": 1}] * 5}
SLOW_CORE = {"contended": True}


def variant(command):
    return {"variant": "on", "variant_command": command}


def clock(ghz, **fields):
    return {"clock_hz": ghz * 1e9, **fields}


def probe(us, **fields):
    return {"probe_quiet_ns": us * 1000, **fields}


@pytest.mark.parametrize(
    "base, new, ratio, outcome",
    [
        # Instability withholds a verdict only as far as it reaches.
        ({}, NOISY, 1, UNSTABLE),
        ({}, NOISY, 1.4, UNSTABLE),
        ({}, NOISY, 1.6, REGRESSION),
        ({}, NOISY, 0.8, PASS),
        (NOISY, {}, 1, UNSTABLE),
        (NOISY, {}, 1.6, REGRESSION),
        ({}, FEW_RUNS, 2.75, UNSTABLE),
        ({}, FEW_RUNS, 2.85, REGRESSION),
        ({}, {**NOISY, "runs": [{"hop_ns": 1}] * 19}, 1.6, UNSTABLE),
        ({}, {**NOISY, "cause": "host-speed"}, 1.6, UNSTABLE),
        ({}, {**NOISY, "cv_percent": 1}, 0.94, PASS),
        ({}, {**NOISY, "cv_percent": 1}, 0.96, UNSTABLE),
        ({}, NOISY, 0.87, PASS),
        ({}, NOISY, 0.89, UNSTABLE),
        # Interference can add any time, but never takes any off.
        ({}, SHARED, 9, UNSTABLE),
        ({}, SHARED, 0.8, PASS),
        (SHARED, {}, 0.2, UNSTABLE),
        (SHARED, {}, 1.6, REGRESSION),
        ({}, SLOW_CORE, 3, CONTENDED),
        ({}, SLOW_CORE, 1.1, PASS),
        (SLOW_CORE, {}, 0.9, CONTENDED),
        (SLOW_CORE, {}, 1.2, REGRESSION),
        (SLOW_CORE, SLOW_CORE, 1.02, PASS),
        (SLOW_CORE, SLOW_CORE, 1.03, CONTENDED),
        (SLOW_CORE, SLOW_CORE, 1.28, CONTENDED),
        (SLOW_CORE, SLOW_CORE, 1.3, REGRESSION),
        # The probe of files without a clock widens the interval on one side.
        (probe(10), probe(9), 2.08, REGRESSION),
        (probe(10), probe(8), 1, SPEED),
        (probe(10), probe(8), 0.8, PASS),
        (probe(10), probe(13), 1, PASS),
        (probe(10), probe(13), 1.3, SPEED),
        (probe(10), probe(13), 1.6, REGRESSION),
        # A pass holds in time and in cycles. What follows the clock can also fail in cycles.
        (clock(3), clock(2), 1.5, SPEED),
        (clock(3), clock(2), 1.12, PASS),
        (clock(3), clock(2), 1.14, ("inconclusive", "straddles")),
        (clock(2, size_kb=128), clock(3, size_kb=128), 1, REGRESSION),
        (clock(2, size_kb=129), clock(3, size_kb=129), 1, SPEED),
        (clock(3), clock(2), 1.9, REGRESSION),
        (clock(2), clock(3), 1, REGRESSION),
        (clock(3, size_kb=1024), clock(2, size_kb=1024), 1.5, SPEED),
        (clock(2, size_kb=1024), clock(3, size_kb=1024), 1, SPEED),
        (clock(3, size_kb=1024), clock(2, size_kb=1024), 1.9, REGRESSION),
        # At the same clock nothing is host speed: not slower system calls, whatever the probe says.
        (clock(3, **probe(10)), clock(3, overhead=2600, **probe(20)), 2, REGRESSION),
        (probe(10), clock(3, **probe(20)), 2, REGRESSION),
        ({"mode": "one-cpu"}, {"mode": "apart"}, 1, ("inconclusive", "incomparable")),
        (variant("echo 1"), variant("echo 1"), 2, REGRESSION),
        (variant("echo 1"), variant("echo 0"), 1, ("inconclusive", "incomparable")),
        ({}, {}, 0, ("inconclusive", "incomparable")),
        ({}, {}, -1, ("inconclusive", "incomparable")),
    ],
)
def test_a_caveat_counts_only_where_it_could_change_the_verdict(files, base, new, ratio, outcome):
    command = files([point(**base)], [point(ns=2280 * ratio, **new)])
    assert outcomes(command, STATUS[outcome[0]]) == [outcome]


@pytest.mark.parametrize(
    "other", [{"hosts": [host(cpu_model="Other CPU")]}, {"rule": {"estimator": "another"}}]
)
def test_probes_of_other_cpu_models_or_estimators_excuse_nothing(files, other):
    new = result([point(ns=4560, **probe(20))], **other)
    assert outcomes(files([point(**probe(10))], new), 1) == [REGRESSION]


def test_twice_the_time_at_half_the_clock_is_no_pass_and_names_the_clock(files):
    command = files([point(**clock(3))], [point(ns=4560, **clock(1.5))])
    assert "the clock fell by 50%" in run(*command, status=3).stdout


def test_the_change_and_its_range_are_both_in_time(files):
    command = files([point(**clock(3))], [point(ns=2280 / 0.91, **clock(2.73))])
    (change,) = changes(command, status=0)
    assert (change["change_percent"], change["clock_percent"]) == pytest.approx(
        (100 / 9.1 * 0.9, -9)
    )
    assert -3 < change["judged_low_percent"] < 0 < 9.9 < change["judged_high_percent"] < 13
    assert "Change and range are in time" in " ".join(run(*command).stdout.split())


def test_a_regression_in_cycles_alone_says_so(files):
    command = files([point(**clock(2))], [point(**clock(3))])
    (change,) = changes(command, status=1)
    assert change["in_cycles"] and change["change_percent"] == 0
    assert change["judged_low_percent"] < 50 < change["judged_high_percent"]
    assert "(in cycles), at +50.0%" in " ".join(run(*command, status=1).stdout.split())


@pytest.mark.parametrize("highest, verdict", [(2.18, "pass"), (2.2, "inconclusive")])
def test_without_a_ci_the_range_goes_from_the_lowest_run_to_the_highest(files, highest, verdict):
    head = '"size=0k ovr=1.00\n2 2.00\n'
    command = files(head + "2 2.10\n", f"{head}2 2.00\n2 {highest}\n")
    (change,) = changes(command, status=STATUS[verdict])
    assert change["change_high_percent"] == pytest.approx(50 * highest - 100)


def test_disturbed_runs_do_not_widen_that_range(files):
    side = [point(ns=2000, switch_ns={"median": 2000})]
    (change,) = changes(files(side, side), status=0)
    assert change["change_high_percent"] == pytest.approx(100 * (2020 / 1980 - 1))


@pytest.mark.parametrize(
    "base, new, outcome",
    [
        ([point(4)], [], ("inconclusive", "missing")),
        ([point(4)], [unmeasured("skipped", processes=4)], ("inconclusive", "missing")),
        ([point(4)], [point(4, status="failed")], ("inconclusive", "missing")),
        ([point(4, status="failed")], [point(4)], ("inconclusive", "missing")),
        ([], [point(4)], ("unjudged", "added")),
        ([unmeasured("skipped", processes=4)], [point(4)], ("unjudged", "added")),
        ([unmeasured("skipped", processes=4)], [], ("unjudged", "skipped")),
        ([cost(-9, 0, 9, processes=4)], [point(4)], ("inconclusive", "incomparable")),
    ],
)
def test_points_without_two_figures(files, base, new, outcome):
    command = files([point(), *base], [point(), *new])
    assert outcomes(command, STATUS.get(outcome[0], 0)) == [("pass", "none"), outcome]


def test_a_regression_outranks_an_inconclusive_point(files):
    command = files([point(2), point(4)], [point(2, ns=4560)])
    assert outcomes(command, 1) == [REGRESSION, ("inconclusive", "missing")]


def test_points_match_by_configuration_and_not_by_order_or_cpu(files):
    base = [point(2), point(2, transport="futex", ns=1000), point(2, size_kb=64, ns=5000)]
    new = [{**p, "member_cpus": [3, 3]} for p in reversed(base)]
    found = changes(files(base, new), status=0)
    assert [(c["base_index"], c["new_index"]) for c in found] == [(0, 5), (1, 4), (2, 3)]
    assert not any("unstated" in change for change in found)


def test_matrix_cells_match_by_their_cpus(files):
    found = changes(files(matrix([0, 1, 2]), matrix([0, 1, 3])), status=3)
    assert [c["cause"] for c in found] == ["none", "missing", "missing", "added", "added"]


def test_hop_time_and_overhead_stand_beside_the_switch_cost(files):
    command = files([point(ns=1000, overhead=2000)], [point(ns=1300, overhead=1850)])
    (change,) = changes(command, status=1)
    assert [change[part]["percent"] for part in ("hop", "overhead")] == [5, -7.5]


def test_where_either_side_goes_by_hop_time_both_do(files):
    base = [point(ns=90, overhead=10000, below_resolution=True), wake_up(hop=9000)]
    found = changes(files(base, [point(ns=1200, overhead=9000), wake_up(hop=12000)]), status=1)
    assert [(c["quantity"], c["base_ns"], c["new_ns"], c["verdict"]) for c in found] == [
        ("hop", 10090, 10200, "pass"),
        ("hop", 9000, 12000, "regression"),
    ]


SMALLEST_CSV = "size_kb,processes,usec\n0,2,2.28\n"


def test_what_a_file_does_not_state_matches_any_and_is_named(files):
    command = files(SMALLEST_CSV, [point(), wake_up(hop=9000), point(4)])
    found = changes(command, status=1)
    assert [(c["quantity"], c["verdict"]) for c in found[:2]] == [
        ("switch", "pass"),
        ("switch", "regression"),
    ]
    assert "placement" in found[0]["unstated"] and found[2]["cause"] == "added"


def test_a_cost_below_resolution_is_not_held_against_an_imported_one(files):
    command = files(SMALLEST_CSV, [point(ns=90, overhead=10000, below_resolution=True)])
    assert outcomes(command, 3) == [("inconclusive", "incomparable")]


def test_a_point_with_an_exact_twin_has_no_other_partner(files):
    both = [point(), point(ns=9000, placement=None, status="imported")]
    assert outcomes(files(both, both), 0) == [("pass", "none")] * 2


def test_a_repeated_point_is_paired_in_order(files):
    twice = [point(ns=2000), point(ns=4000)]
    assert outcomes(files(twice, twice), 0) == [("pass", "none")] * 2
    assert [verdict for verdict, _ in outcomes(files(twice[:1], twice), 1)] == [
        "pass",
        "regression",
    ]


def test_two_lat_ctx_logs(files):
    command = files('"size=0k ovr=1.00\n2 2.00\n4 3.00\n', '"size=0k ovr=1.00\n2 2.10\n4 4.50\n')
    assert [c["change_percent"] for c in changes(command, status=1)] == pytest.approx([5, 50])


def test_operations_match_by_name(files):
    base = [op("a", 100), op("b", 100), op("c", 100, probe_quiet_ns=10), op("d", 100)]
    new = [op("c", 100, probe_quiet_ns=8), op("b", 130), op("a", 101)]
    found = changes(files(result([], ops=base), result([], ops=new)), status=1)
    assert [(c["name"], c["verdict"], c["cause"]) for c in found] == [
        ("a", "pass", "none"),
        ("b", "regression", "none"),
        ("c", "inconclusive", "host-speed"),
        ("d", "inconclusive", "missing"),
    ]


TAIL = {"samples": 200000, "p50": 3600, "p99": 5000, "p999": 23000, "max": 90000}


def test_a_tail_is_judged_on_request_and_else_pointed_out(files):
    command = files([point(tail_ns=TAIL)], [point(tail_ns={**TAIL, "p999": 90000})])
    assert [c["unjudged_changes"] for c in changes(command, status=0)] == [["p999"]]
    found = changes(command, "--metric=max,p999,p99", "--metric=switch", "-oc.xml", status=1)
    assert [(c["quantity"], c["verdict"]) for c in found] == [
        ("switch", "pass"),
        ("p99", "pass"),
        ("p999", "regression"),
        ("max", "pass"),
    ]
    assert not any("unjudged_changes" in change for change in found)
    (failed,) = ElementTree.parse("c.xml").findall(".//testcase[failure]")
    assert failed.get("name") == "processes=2 size=0 (P99.9)"


@pytest.mark.parametrize("scale, verdict", [(1, "inconclusive"), (1000, "regression")])
def test_a_percentile_has_an_interval_from_its_histogram(files, scale, verdict):
    def tail(factor):
        edges = [(3000, 4000, 9980), (4000, 44000, 20)]
        buckets = [{"from": a * factor, "to": b * factor, "count": n * scale} for a, b, n in edges]
        return {"samples": 10000 * scale, "p999": 24000 * factor, "histogram": buckets}

    command = files([point(tail_ns=tail(1))], [point(tail_ns=tail(1.3))])
    (change,) = changes(command, "--metric", "p999", status=STATUS[verdict])
    assert change["verdict"] == verdict
    play = 2000 / scale * 2 * (9.99 * scale) ** 0.5  # ns between two hops, by two deviations
    high = 100 * (1.3 * (24000 + play) / (24000 - play) - 1)
    assert change["change_high_percent"] == pytest.approx(high, rel=1e-3)


@pytest.mark.parametrize("tail", [None, {**TAIL, "p999": None}, {**TAIL, "reason": "cut short"}])
def test_a_missing_percentile_is_no_pass(files, tail):
    for sides in (TAIL, tail), (tail, TAIL):
        command = (*files(*([point(tail_ns=side)] for side in sides)), "--metric", "p999")
        assert outcomes(command, 3) == [("inconclusive", "missing")]


def test_the_hop_time_is_judged_on_request_and_else_pointed_out(files):
    command = files([point(), wake_up()], [point(overhead=3000), wake_up()])
    assert [c.get("unjudged_changes") for c in changes(command, status=0)] == [["hop"], None]
    found = changes(command, "--metric", "switch,hop", status=1)
    assert [(c["quantity"], c["verdict"]) for c in found] == [
        ("switch", "pass"),
        ("hop", "regression"),
        ("hop", "pass"),
    ]


def test_what_differs_between_the_hosts(files):
    def side(kernel, state, status, **labels):
        checks = [
            {"id": "governor", "status": status, "observed": "seen"},
            {"id": "load", "status": "pass", "observed": kernel},
        ]
        mitigations = {"meltdown": state, "mds": "Not affected"}
        described = host(kernel=kernel, mitigations=mitigations, checks=checks, labels=labels)
        return result([point()], [described])

    base = side("6.1", "Vulnerable", "pass", commit="abc", rack="7")
    command = files(base, side("6.2", "Mitigation: PTI", "fail", commit="def", rack="7", cc="gcc"))
    found = document(*command)["comparison"]["differences"]
    assert [(d["kind"], d["name"], d["base_value"], d["new_value"]) for d in found] == [
        ("host", "kernel", "6.1", "6.2"),
        ("mitigation", "meltdown", "Vulnerable", "Mitigation: PTI"),
        ("check", "governor", "pass: seen", "fail: seen"),
        ("label", "commit", "abc", "def"),
        ("label", "cc", None, "gcc"),
    ]


def test_facts_and_stopping_rules_that_differ(files):
    def side(ibpb, **rule):
        facts = {"spec_indirect_branch": ibpb, "hz": "250", ibpb: "known on one side"}
        return result([point()], [host(facts=facts)], rule={"cv_percent": 10, **rule})

    command = files(side("enabled"), side("disabled", cv_percent=50, keep_all=True, baseline="b"))
    found = document(*command)["comparison"]["differences"]
    assert [(d["kind"], d["name"], d["base_value"], d["new_value"]) for d in found] == [
        ("fact", "spec_indirect_branch", "enabled", "disabled"),
        ("fact", "enabled", "known on one side", None),
        ("fact", "disabled", None, "known on one side"),
        ("rule", "cv_percent", "10", "50"),
        ("rule", "keep_all", "false", "true"),
    ]


def checked(*hosts):
    checks = [{"id": "governor", "status": "pass"}]
    return result([], [host(**{"checks": checks, "facts": {"thp": "never"}, **h}) for h in hosts])


@pytest.mark.parametrize(
    "new, drifted",
    [
        ({"name": "db2", "labels": {"rack": "4"}}, []),
        ({"facts": {"thp": "always"}}, ["thp"]),
        ({"facts": {"ksm": "0"}}, ["thp", "ksm"]),
        ({"name": "db2", "facts": {}}, []),
        (
            {"kernel": "6.2", "checks": [{"id": "governor", "status": "fail"}]},
            ["kernel", "governor"],
        ),
    ],
)
def test_two_files_of_checks_give_status_1_for_drift(files, tmp_path, new, drifted):
    command = (*files(checked({}), checked(new)), "-oc.xml", "-oc.csv")
    found = document(*command, status=int(bool(drifted)))["comparison"]["differences"]
    assert [d["name"] for d in found if d.get("drift")] == drifted
    assert len(ElementTree.parse("c.xml").findall(".//failure")) == bool(drifted)
    with open("c.csv") as table:
        assert [row["name"] for row in csv.DictReader(table) if row["drift"] == "1"] == drifted


@pytest.mark.parametrize(
    "base, new, status",
    [("0xf0", "0x00F0", 0), ("0xf0", "240", 0), ("0xf0", "0xf1", 1), ("1", "1-3", 1), ("", "0", 1)],
)
def test_facts_that_are_numbers_are_compared_as_numbers(files, base, new, status):
    run(*files(*(checked({"facts": {"microcode": v}}) for v in (base, new))), status=status)


def test_a_fact_that_one_host_does_not_show_is_unknown(files):
    command = files(checked({}), checked({"facts": {"thp": "never", "tracer": "nop"}}))
    (found,) = document(*command, status=1)["comparison"]["differences"]
    assert (found["name"], found["base_value"], found["new_value"]) == ("tracer", None, "nop")
    assert "unknown → nop" in run(*command, status=1).stdout


def test_a_checked_host_without_a_partner_is_no_pass(files):
    run(*files(checked({}, {"name": "db2"}), checked({})), status=3)
    assert "no points" in refusal(*files(checked({}), [point()]))


def test_namesakes_are_paired_by_kernel_and_caption(files):
    doc = fleet([1000, 2000, 4000])
    doc["hosts"] = [host(kernel="6.2"), *(host(labels={"caption": c}) for c in "ba")]
    found = changes(files(doc, doc), status=0)
    assert {(c["base_host"], c["host"]) for c in found} == {(0, 3), (1, 4), (2, 5)}


def test_many_hosts_are_paired_by_name(files):
    new = fleet([9000, 2000])
    new["hosts"].reverse()
    command = files(fleet([2000, 4000, 2000]), new)
    verdicts = [verdict for verdict, _ in outcomes(command, 1)]
    assert verdicts == ["regression"] * 2 + ["pass"] * 2 + ["inconclusive"] * 2


def test_one_baseline_serves_many_hosts(files):
    verdicts = [verdict for verdict, _ in outcomes(files(fleet([2000]), fleet([2000, 4000])), 1)]
    assert verdicts == ["pass"] * 2 + ["regression"] * 2


TWINS = {**fleet([1000, 2000]), "hosts": [host(boot_id=None)] * 2}


@pytest.mark.parametrize(
    "base, new, message",
    [
        ([point(2)], [point(4)], "no points in common: one has 'processes=2 size=0'"),
        ([point()], [point(method="lat_ctx")], "method=lat_ctx'; 'ctxbench run --baseline"),
        ([unmeasured("skipped")], [unmeasured("skipped")], "all that they share was skipped"),
        (fleet([1, 2]), result([point()], [host("web")]), "none has a name"),
        (TWINS, [point()], "2 hosts that could be the baseline of db1"),
        ([point()], [], "new holds no points"),
        ([point()], '{"format": ', "new: line 1"),
    ],
)
def test_files_that_cannot_be_compared(files, base, new, message):
    assert message in refusal(*files(base, new))


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["base"], "two files"),
        (["-", "-"], "only one"),
        (["base", "gone"], "cannot open gone"),
        (["base", "new", "--threshold", "-3"], "--threshold"),
        (["base", "new", "--metric", "p9999"], "p999"),
    ],
)
def test_bad_usage(files, arguments, message):
    files([point()], [point()])
    assert message in refusal(CTXBENCH, "compare", *arguments)


def test_an_unfinished_file_is_pointed_out(files):
    assert "did not finish" in run(*files([point()], result([point()], partial=True))).stdout


def test_every_format_carries_the_verdicts(files, tmp_path):
    command = files([point(2), point(4), point(8)], [point(2), point(4, ns=4560)])
    outputs = [f"-o{name}" for name in ("c.json", "c.csv", "junit:c.xml", "c.prom", "c.html")]
    text = run(*command, *outputs, status=1).stdout
    assert run(CTXBENCH, "show", "c.json").stdout == text
    with open("c.csv", encoding="utf-8-sig") as table:
        assert [row["verdict"] for row in csv.DictReader(table)] == list(STATUS)
    cases = ElementTree.parse("c.xml").findall(".//testsuite[@name='comparison']/testcase")
    assert [[part.tag for part in case][:1] for case in cases[1:]] == [["failure"], ["skipped"]]
    assert (
        'ctxbench_comparison_verdicts{verdict="regression"} 1' in (tmp_path / "c.prom").read_text()
    )
    assert "Regression at a threshold of 15%" in (tmp_path / "c.html").read_text()


@pytest.mark.parametrize("status, verdict", [("stable", "pass"), ("imported", "regression")])
def test_only_an_imported_point_matches_any_value_of_an_axis_that_it_lacks(files, status, verdict):
    sweep = [point(), point(ns=3420, transport="unix")]
    command = files([point(transport=None, status=status)], sweep)
    found = changes(command, status=STATUS[verdict])
    paired = [change["new_index"] for change in found if change.get("base_index") is not None]
    assert len(paired) == (2 if status == "imported" else 1)
