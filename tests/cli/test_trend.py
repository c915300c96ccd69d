"""ctxbench trend, on nights whose figures the tests choose."""

import csv
import datetime
import io
import json
import os
import random
import re
from xml.etree import ElementTree

import pytest
from made_up import host, point, result, unmeasured
from support import CTXBENCH, document, refusal, run
from wording import assert_golden


def date(night):
    return f"{datetime.date(2026, 11, 1) + datetime.timedelta(night)}T02:00:00Z"


def noisy(levels, seed=1, noise=0.02):
    chance = random.Random(seed)
    return [level * chance.gauss(1, noise) for level in levels]


@pytest.fixture
def nights(tmp_path, monkeypatch):
    """Saves a result for each cost or list of points. The kernel is new from the 20th night."""
    monkeypatch.chdir(tmp_path)

    def save(costs, name="db1", **fields):
        paths = [f"{name}-{night + 1}.json" for night in range(len(costs))]
        for night, (path, cost) in enumerate(zip(paths, costs)):
            labels = {"commit": f"c{night + 1}"}
            machine = host(name, kernel="6.1" if night < 19 else "6.2", labels=labels)
            points = cost if isinstance(cost, list) else [point(ns=cost, runs=[])]
            doc = {**result(points, [machine], started=date(night)), **fields}
            (tmp_path / path).write_text(json.dumps(doc))
        return paths

    return save


def trend(*words, status=0):
    return document(CTXBENCH, "trend", *words, status=status)["trend"]


def steps(paths):
    return [(step["file"], round(step["percent"], -1)) for step in trend(*paths)["changes"]]


STEP = [2000] * 19 + [2600] * 11


def test_a_step_is_dated_whatever_the_order_of_the_files(nights):
    found = trend(*sorted(nights(noisy(STEP)), reverse=True))
    (step,) = found["changes"]
    assert (step["name"], step["file"]) == ("processes=2 size=0", "db1-20.json")
    assert (step["started"], step["labels"]) == (date(19), {"commit": "c20"})
    assert step["percent"] == pytest.approx(30, abs=2)
    assert [(d["name"], d["base_value"], d["new_value"]) for d in step["differences"]] == [
        ("kernel", "6.1", "6.2"),
        ("commit", "c19", "c20"),
    ]
    assert found["drifts"] == []
    assert [value["started"] for value in found["series"][0]["values"]] == [*map(date, range(30))]


@pytest.mark.parametrize(
    "levels, expected",
    [
        ([2000] * 30, []),
        ([2000] * 10 + [3000] * 3 + [2000] * 17, [(11, 50), (14, -30)]),
        ([2000] * 28 + [2600] * 2, [(29, 30)]),
        ([2000] * 10 + [2400] * 10 + [2900] * 10, [(11, 20), (21, 20)]),
        ([9000] + [2000] * 10 + [9000] + [2000] * 10 + [500], []),
        ([2000] * 10 + [9000, 2000] + [2600] * 10, [(13, 30)]),
        ([2000] * 3 + [2600] * 3, [(4, 30)]),
        ([2000] * 200 + [2600] * 4 + [2000] * 200, [(201, 30), (205, -20)]),
        ([2000] * 10 + [0] * 3 + [2000] * 10, []),
    ],
    ids=["flat", "back", "newest", "stairs", "spikes", "spike-then-step", "few", "long", "zero"],
)
@pytest.mark.parametrize("noise", [0, 0.02])
def test_shapes(nights, levels, expected, noise):
    found = steps(nights(noisy(levels, noise=noise)))
    assert found == [(f"db1-{night}.json", percent) for night, percent in expected]


@pytest.mark.parametrize("ns, count", [(2055, 0), (2065, 1)])
def test_a_step_is_3_percent_or_more(nights, ns, count):
    assert len(steps(nights([2000] * 10 + [ns] * 10))) == count


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_slow_drift_is_not_cut_into_steps(nights, noise):
    paths = nights(noisy([2000 + 15 * night for night in range(31)], noise=noise))
    found = trend(*paths, "--threshold", "15", status=1)
    (drift,) = found["drifts"]
    assert drift["percent"] == pytest.approx(22.5, abs=3) and found["changes"] == []


def test_a_drift_and_a_step_are_told_apart(nights):
    levels = [2000] * 20 + [3000 + 20 * night for night in range(30)]
    found = trend(*nights(noisy(levels, noise=0.01)))
    assert [step["file"] for step in found["changes"]] == ["db1-21.json"]
    assert [(d["base_file"], d["file"]) for d in found["drifts"]] == [
        ("db1-21.json", "db1-50.json")
    ]


def test_a_drift_may_fall_and_may_end_in_a_step(nights):
    (drift,) = trend(*nights([3000 * 0.99**night for night in range(20)] + [4000] * 5))["drifts"]
    assert (drift["file"], drift["percent"]) == ("db1-20.json", pytest.approx(-17.4, abs=0.1))


def test_a_drift_leaves_out_its_flat_start_and_end(nights):
    found = trend(
        *nights([2000] * 20 + [2000 * 1.01**night for night in range(30)] + [2670] * 20)
    )
    (drift,) = found["drifts"]
    first, last = (int(drift[key][4:-5]) for key in ("base_file", "file"))
    assert 19 <= first <= 22 and 49 <= last <= 52


def test_steps_are_listed_by_date_and_then_by_point(nights):
    costs = [
        [point(2 + i, ns=2000 if night < at else 4000) for i, at in enumerate((8, 4, 4, 6))]
        for night in range(12)
    ]
    paths = nights(costs)
    for night, path in enumerate(paths):
        os.rename(path, f"{12 - night}.json")
    found = trend(*(f"{night + 1}.json" for night in range(12)))
    assert [step["series"] for step in found["changes"]] == [1, 2, 3, 0]


def test_steps_are_listed_by_host_first(nights):
    paths = nights([2000] * 3 + [4000] * 6, "db2") + nights([2000] * 6 + [4000] * 3)
    assert steps(paths) == [("db1-7.json", 100), ("db2-4.json", 100)]


@pytest.mark.parametrize("hops, quantity, ns", [(3, "switch", 2280), (4, "hop", 3580)])
def test_a_history_keeps_to_the_main_figure_of_most_results(nights, hops, quantity, ns):
    costs = [[point(below_resolution=night < hops)] for night in range(6)]
    (history,) = trend(*nights(costs), "--threshold", "15")["series"]
    assert history["quantity"] == quantity
    assert [(value["ns"], value["kernel"]) for value in history["values"]] == [(ns, "6.1")] * 6


def test_hosts_and_points_are_kept_apart(nights):
    two = [[point(2), point(4, ns=ns)] for ns in noisy(STEP)]
    doc = document(CTXBENCH, "trend", *nights(two), *nights(noisy([9000] * 30), "db2"))
    assert [h["name"] for h in doc["hosts"]] == ["db1", "db2"] and len(doc["trend"]["series"]) == 3
    assert [(c["host"], c["name"]) for c in doc["trend"]["changes"]] == [(0, "processes=4 size=0")]


def test_unstable_nights_make_no_step_and_widen_the_range_of_commits(nights):
    costs = noisy(STEP)
    for night in 5, 6, 7, 18:
        costs[night] = [point(ns=9000, status="unstable")]
    (step,) = trend(*nights(costs))["changes"]
    assert (step["base_file"], step["file"]) == ("db1-18.json", "db1-20.json")


@pytest.mark.parametrize("state", [{"contended": True}, {"mode": "apart"}])
def test_nights_in_a_rarer_state_make_no_step(nights, state):
    usual, rare = [2000] * 10, [[point(ns=2800, **state)]] * 4
    assert steps(nights(usual + rare + usual)) == []
    assert steps(nights(rare + [2000] * 3 + [[point(ns=4200, **state)]] * 4)) == [
        ("db1-8.json", 50)
    ]


@pytest.mark.parametrize("state", [{"contended": True}, {"mode": "apart"}])
def test_the_plain_state_wins_a_tie(nights, state):
    (history,) = trend(*nights([[point(ns=2800, **state)], 2000] * 3))["series"]
    assert history["first_ns"] == pytest.approx(2000)


def test_operations_have_a_history(nights, tmp_path):
    paths = nights([[]] * 8)
    for night, path in enumerate(paths):
        op = {"name": "getpid", "status": "stable", "ns": {"median": 100 if night < 4 else 200}}
        (tmp_path / path).write_text(json.dumps(result([], ops=[op], started=date(night))))
    assert steps(paths) == [("db1-5.json", 100)]


UNSTABLE = [point(status="unstable")]
FAILED, SKIPPED = [unmeasured("failed")], [unmeasured("skipped")]
BOTH = [point(), point(4)]


def contended(ns):
    return [point(ns=ns, contended=True)]


def on_cpu(cpu, ns, **fields):
    return [point(ns=ns, member_cpus=[cpu, cpu], **fields)]


def unpinned(ns):
    """Five nights, in which the members end on any CPUs."""
    return [on_cpu(cpu, ns, placement="unpinned") for cpu in (0, 1, 0, 2, 3)]


def failed_on(cpu):
    return [unmeasured("failed", member_cpus=[cpu, cpu])]


IN_TURN = [2000, on_cpu(3, 2000)] + [2000] * 5
BOTH_ON_TWO_CPUS = BOTH + [point(4, member_cpus=[3, 3])]


def stays(*levels):
    """Five nights at each level, with a move to another CPU between the lists."""
    return [on_cpu(cpu, ns) for cpu, stay in enumerate(levels) for ns in stay for _ in range(5)]


@pytest.mark.parametrize(
    "costs, threshold, status",
    [
        (STEP, "25", 1),
        (STEP, "35", 0),
        (STEP + [2000] * 5, "25", 0),
        (STEP[::-1], "5", 0),
        ([2000] * 9 + [4000], "25", 3),
        ([2000] * 9 + [UNSTABLE], "25", 0),
        ([2000] * 9 + [UNSTABLE] * 3, "25", 3),
        ([2000, 4000], "25", 3),
        ([2000, 2000], "25", 3),
        ([2000] * 3, "25", 0),
        # Without noise, each of these levels is known to 0.3%.
        ([2000] * 12 + [2600] * 12, "29", 1),
        ([2000] * 12 + [2600] * 12, "29.4", 3),
        ([2000] * 12 + [2600] * 12, "30.6", 3),
        ([2000] * 12 + [2600] * 12, "31", 0),
        ([2000, 2600, 3400, 4400, 5700, 7400], "15", 1),
        ([2000] * 10 + [2600] * 2, "25", 1),
        ([2000] * 2 + [2600] * 10, "25", 1),
        ([2000] * 20 + [4000] * 3 + [2000] * 3, "25", 0),
        # One result at either end.
        ([2000] * 9 + [2490], "25", 0),
        ([2000] * 9 + [2510], "25", 3),
        ([1610] + [2000] * 9, "25", 0),
        ([1590] + [2000] * 9, "25", 3),
        ([4000] + [2000] * 9, "25", 0),
        # Results that are not used.
        ([2000] * 9 + [UNSTABLE] * 2, "25", 0),
        ([2000] * 9 + [4000, UNSTABLE], "25", 3),
        ([2000] * 9 + [4000, FAILED], "25", 3),
        ([2000] * 9 + [FAILED], "25", 3),
        ([2000] * 9 + [FAILED, UNSTABLE], "25", 3),
        ([2000] * 9 + [FAILED, 2000], "25", 0),
        ([on_cpu(2, 2000) + on_cpu(3, 2000)] * 9 + [FAILED + on_cpu(3, 2000)], "25", 3),
        ([on_cpu(2, 2000), on_cpu(3, 2000)] * 5 + [failed_on(2), on_cpu(3, 2000)], "25", 3),
        ([on_cpu(2, 2000), on_cpu(3, 2000)] * 5 + [failed_on(2), on_cpu(2, 2000)], "25", 0),
        ([2000] * 20 + [4000, 2000] * 3, "25", 3),
        ([2000] * 20 + [4000, 2000] * 3 + [2000], "25", 0),
        ([2000] * 20 + [2400, 2000] * 3, "25", 0),
        ([[point(ns=-50, below_resolution=True)]] * 9 + [2000] * 10, "25", 3),
        ([2000] * 9 + [contended(4000)], "25", 3),
        ([2000] * 9 + [contended(2000)] * 3, "25", 3),
        ([2000] * 3 + [contended(2000)] * 9, "25", 3),
        ([contended(2000)] * 3 + [2000] * 9, "25", 0),
        ([contended(2000)] * 9, "25", 0),
        ([UNSTABLE] + [contended(2000)] * 9, "25", 0),
        # A rise before or after a move to a faster CPU.
        (stays([4000], [2000, 2510]), "25", 3),
        (stays([4000], [2000, 2490]), "25", 0),
        (stays([2000, 2510], [2000]), "25", 3),
        (stays([2000, 2490], [2000]), "25", 0),
        (stays([2000, 2300], [2000, 2300]), "25", 3),
        (stays([2000, 4000], [4000, 2000]), "25", 0),
        (stays([2000], [4000], [2000]), "25", 0),
        (unpinned(2000) * 3 + unpinned(2000)[:1] * 15, "25", 0),
        (unpinned(2000) + unpinned(4000)[1:], "25", 1),
        # A repeat, or a visit to another CPU, that is too short for a level.
        ([2000] * 9 + [[point(ns=2000), point(ns=2510)]], "25", 3),
        ([2000] * 9 + [[point(ns=2000), point(ns=2490)]], "25", 0),
        ([2000] * 9 + [[point(ns=2000), point(ns=4000)]] * 2, "25", 3),
        ([2000] * 9 + [[point(ns=2000), point(ns=4000)], 2000], "25", 0),
        (IN_TURN + [on_cpu(4, 4000)] * 2, "25", 3),
        (IN_TURN + [on_cpu(4, 4000), UNSTABLE], "25", 3),
        ([2000, on_cpu(3, 2000), 2000] + [on_cpu(4, 4000)] * 5, "25", 3),
        ([2000, on_cpu(3, 2000), 2000] + [on_cpu(4, 2000)] * 5, "25", 0),
        ([2000] + [on_cpu(3, 4000)] * 2 + [2000] * 9, "25", 0),
        ([2000] + [on_cpu(3, 1000)] * 2 + [2000] * 9, "25", 0),
        ([2000, on_cpu(3, 1000), on_cpu(3, 2000)] + [2000] * 9, "25", 3),
        ([2000, on_cpu(3, 2000), FAILED] + [2000] * 9, "25", 0),
        (IN_TURN + [on_cpu(4, 4000), FAILED], "25", 3),
        (IN_TURN + [on_cpu(4, 2000), FAILED], "25", 3),
        (IN_TURN + [on_cpu(4, 4000), on_cpu(4, 2000, status="unstable")], "25", 3),
        (IN_TURN + [on_cpu(4, 4000), on_cpu(4, 2000)], "25", 0),
        ([on_cpu(4, 2000, status="unstable"), on_cpu(4, 1000)] + IN_TURN, "25", 3),
        ([on_cpu(4, 1000), on_cpu(4, 1000)] + IN_TURN, "25", 3),
        # A point that is no longer measured, is measured less often, or is new.
        ([2000] * 9 + [SKIPPED] * 2, "25", 0),
        ([2000] * 9 + [SKIPPED] * 3, "25", 3),
        ([BOTH] * 9 + [2280] * 2, "25", 0),
        ([BOTH] * 9 + [2280] * 3, "25", 3),
        ([2280, 2280, BOTH] * 3 + [2280] * 8, "25", 0),
        ([2280, 2280, BOTH] * 3 + [2280] * 9, "25", 3),
        ([[point(), unmeasured("skipped", processes=4)]] * 9, "25", 0),
        ([2280] * 9 + [BOTH] * 2, "25", 0),
        ([BOTH] * 2 + [2280] * 2, "25", 0),
        ([BOTH] * 2 + [2280] * 3, "25", 3),
        ([2280] * 9 + [BOTH], "25", 0),
        ([BOTH] + [2280] * 6, "25", 0),
        ([BOTH] + [2280] * 7, "25", 3),
        ([2280] * 9 + [BOTH_ON_TWO_CPUS], "25", 0),
        ([BOTH_ON_TWO_CPUS] * 2 + [2280] * 2, "25", 0),
        ([2280] * 9 + [[point(), point(4, ns=0)]] * 2, "25", 0),
        ([2280] * 9 + [[point(), point(4, status="unstable")]] * 2, "25", 0),
        ([2280] * 9 + [[point(), unmeasured("failed", processes=4)]], "25", 0),
        ([2280] * 9 + [BOTH, [point(), unmeasured("failed", processes=4)]], "25", 3),
        ([[point(), point(4, member_cpus=[c, c])] for c in (2, 3, 2)] + [2280] * 2, "25", 0),
        ([[point(), point(4, member_cpus=[c, c])] for c in (2, 3, 2)] + [2280] * 3, "25", 3),
        ([2000] * 9 + [[]] * 6, "25", 0),
        ([2000] * 9 + [[]] * 7, "25", 3),
        ([2280] * 9 + [BOTH, [point(), point(4, ns=4000)]], "25", 3),
        ([[point(), point(4, status="unstable")]] * 3, "25", 3),
    ],
)
def test_the_threshold_judges_the_newest_level_against_the_first(nights, costs, threshold, status):
    paths = nights(costs)
    junit = run(
        CTXBENCH, "trend", *paths, "--threshold", threshold, "--format=junit", status=status
    )
    assert len(ElementTree.fromstring(junit.stdout).findall(".//failure")) == (status == 1)
    assert trend(*paths)["overall"] == "unjudged"


@pytest.mark.parametrize("days, status", [(6, 0), (7, 3)])
def test_a_host_that_has_stopped_reporting_is_no_pass(nights, days, status):
    paths = nights([2000] * 3) + nights([2000] * (3 + days), "db2")
    trend(*paths, "--threshold", "15", status=status)


@pytest.mark.parametrize("in_one_file", [False, True])
def test_cpus_that_are_measured_in_turn_have_a_history_each(nights, in_one_file):
    pairs = [(on_cpu(2, 2000), on_cpu(3, ns)) for ns in [2000] * 5 + [4000] * 5]
    costs = [a + b for a, b in pairs] if in_one_file else [one for two in pairs for one in two]
    found = trend(*nights(costs), "--threshold", "15", status=1)
    assert [(history["name"], history["verdict"]) for history in found["series"]] == [
        ("processes=2 size=0 cpus=2", "pass"),
        ("processes=2 size=0 cpus=3", "regression"),
    ]


def test_a_point_that_a_result_repeats_has_a_second_history(nights):
    costs = [[point(ns=2000), point(ns=ns)] for ns in [2000] * 5 + [4000] * 5]
    found = trend(*nights(costs), "--threshold", "15", status=1)
    assert [(history["name"], history["verdict"]) for history in found["series"]] == [
        ("processes=2 size=0", "pass"),
        ("processes=2 size=0 #2", "regression"),
    ]


def test_a_variant_whose_command_has_changed_is_no_pass(nights):
    costs = [[point(variant="on", variant_command=command)] for command in "aaabbb"]
    trend(*nights(costs), "--threshold", "15", status=3)


def test_a_step_names_a_change_of_the_variants_command(nights):
    old, new = [point(variant="on", variant_command="a")], [
        point(ns=4560, variant="on", variant_command="b")
    ]
    found = trend(*nights([old] * 4 + [new] * 4), "--threshold", "15", status=3)
    command = found["changes"][0]["differences"][0]
    assert (command["name"], command["base_value"], command["new_value"]) == (
        "variant_command",
        "a",
        "b",
    )
    assert "different commands" in found["series"][0]["reason"]


def test_a_step_names_a_change_of_the_tool(nights):
    paths = nights([2000] * 4 + [4000] * 4, tool={"name": "ctxbench", "version": "1.1"})
    nights([2000] * 4, tool={"name": "ctxbench", "version": "1.0"})
    (step,) = trend(*paths)["changes"]
    assert ("1.0", "1.1") in [(d["base_value"], d["new_value"]) for d in step["differences"]]


@pytest.mark.parametrize("before, after", [("a", "a"), ("a", None), (None, "a")])
def test_a_step_does_not_name_a_command_that_stayed_or_is_unknown(nights, before, after):
    old = [point(ns=2000, variant="on", variant_command=before)]
    new = [point(ns=4000, variant="on", variant_command=after)]
    (step,) = trend(*nights([old] * 4 + [new] * 4))["changes"]
    assert "variant_command" not in [each["name"] for each in step["differences"]]


@pytest.mark.parametrize("states_its_cpu", [True, False])
def test_an_operation_has_a_history_for_each_cpu_in_turn(nights, tmp_path, states_its_cpu):
    paths = nights([[]] * 8)
    for night, path in enumerate(paths):
        cpu, targets = (night % 2, "0-1") if states_its_cpu else (None, str(night % 2))
        op = {"name": "getpid", "status": "stable", "cpu": cpu, "ns": {"median": 100}}
        doc = result([], [host(cpus_target=targets)], ops=[op], started=date(night))
        (tmp_path / path).write_text(json.dumps(doc))
    assert [each["name"] for each in trend(*paths)["series"]] == ["getpid cpus=0", "getpid cpus=1"]


@pytest.mark.parametrize("later, status", [(2, 0), (3, 3)])
def test_without_dates_a_single_result_is_overdue_after_three_more(nights, later, status):
    trend(*nights([BOTH] + [2280] * later, started=None), "--threshold", "15", status=status)


def test_a_move_to_another_cpu_keeps_the_history(nights):
    assert steps(nights([on_cpu(2, 2000)] * 5 + [on_cpu(3, 4000)] * 5)) == [("db1-6.json", 100)]


def test_points_that_differ_in_an_unknown_key_have_a_history_each(nights):
    two = [point(hugepages="off"), point(ns=4560, hugepages="on")]
    found = trend(*nights([two] * 3 + [two[::-1]] * 3), "--threshold", "15")
    assert [history["newest_ns"] for history in found["series"]] == pytest.approx([2280, 4560])


def test_the_column_newest_is_the_newest_result(nights):
    heading, row = run(CTXBENCH, "trend", *nights([2000] * 9 + [2040])).stdout.splitlines()[1:3]
    assert row[: heading.index("newest") + len("newest")].endswith("2.04 µs")


def clocked(ns, ghz, size_kb=0):
    return [point(ns=ns, size_kb=size_kb, clock_hz=ghz * 1e9, runs=[])]


@pytest.mark.parametrize(
    "costs, reason",
    [
        ([2000] * 9 + [4000], "db1-10.json is over the threshold, but is not yet a level"),
        ([2000] * 12 + [2505] * 12, "the range, +24.5% to +26.0%, includes the threshold"),
        ([clocked(2000, 3)] * 5 + [clocked(3000, 2)] * 5, "the clock fell by 33%"),
        (stays([2000, 4000], [2000]), "only through a move to other CPUs"),
        ([2000] * 9 + [UNSTABLE] * 4, "the last 4 results are unstable"),
    ],
)
def test_the_reason_names_what_keeps_a_history_from_passing(nights, costs, reason):
    assert reason in trend(*nights(costs), "--threshold", "25", status=3)["series"][0]["reason"]


def test_a_history_states_the_range_that_was_judged(nights):
    (history,) = trend(*nights([2000] * 12 + [2600] * 12))["series"]
    ends = history["change_low_percent"], history["change_high_percent"]
    assert ends == pytest.approx((29.2, 30.8), abs=0.1)


def test_a_step_names_a_change_of_the_clock(nights):
    (step,) = trend(*nights([clocked(2000, 3)] * 5 + [clocked(3000, 2)] * 5))["changes"]
    clock = step["differences"][0]
    assert (clock["name"], clock["base_value"], clock["new_value"]) == (
        "clock",
        "3.00 GHz",
        "2.00 GHz",
    )


@pytest.mark.parametrize(
    "before, after, status",
    [
        ((2000, 3), (3000, 2), 3),
        ((2000, 3), (2200, 2.7), 0),
        ((2000, 3), (3900, 2), 1),
        ((2000, 2), (2000, 3), 1),
        ((2000, 3), (3000, 3), 1),
        ((2000, 3, 1024), (3000, 2, 1024), 3),
    ],
)
def test_the_threshold_allows_for_the_clock_as_compare_does(nights, before, after, status):
    paths = nights([clocked(*before)] * 5 + [clocked(*after)] * 5)
    run(CTXBENCH, "compare", paths[0], paths[-1], "--threshold", "15", status=status)
    trend(*paths, "--threshold", "15", status=status)


def test_the_clock_of_another_cpu_model_makes_no_regression(nights, tmp_path):
    paths = nights([clocked(2000, 2)] * 5 + [clocked(2000, 3)] * 5)
    for path in map(tmp_path.joinpath, paths[5:]):
        path.write_text(path.read_text().replace("Test CPU", "Another CPU"))
    trend(*paths, "--threshold", "15", status=0)


@pytest.mark.parametrize("last, status", [((3000, 2), 3), ((2000, 4), 0)])
def test_one_night_at_another_clock_is_no_regression(nights, last, status):
    trend(*nights([clocked(2000, 3)] * 9 + [clocked(*last)]), "--threshold", "15", status=status)


@pytest.mark.parametrize("probes, status", [([150] * 5, 3), ([100] * 4 + [150], 1)])
def test_without_a_clock_the_median_probe_shows_a_slower_host(nights, probes, status):
    slower = [[point(ns=3000, probe_quiet_ns=probe)] for probe in probes]
    paths = nights([[point(ns=2000, probe_quiet_ns=100)]] * 5 + slower)
    trend(*paths, "--threshold", "15", status=status)


def test_results_of_one_date_all_count_in_the_order_given(nights):
    assert steps(nights(noisy(STEP), started=date(0))) == [("db1-20.json", 30)]


def test_one_result_without_a_date_puts_all_in_the_order_given(nights):
    paths = nights(STEP)
    nights([2000], started=None)
    assert steps(paths[::-1]) == [("db1-19.json", -20)]


def test_results_without_dates_keep_the_order_given(nights):
    doc = document(CTXBENCH, "trend", *nights(STEP, started=None)[::-1])
    assert [(c["file"], c["percent"] < 0) for c in doc["trend"]["changes"]] == [
        ("db1-19.json", True)
    ]
    assert [finding["warning"] for finding in doc["findings"]] == [True]
    assert trend(*nights([2000] * 5, started=None), "--threshold", "15")["overall"] == "pass"


def test_a_copy_counts_once_and_a_bad_file_hides_no_other(nights, tmp_path):
    paths = nights(STEP)
    (tmp_path / "base.json").write_text((tmp_path / paths[0]).read_text())
    (tmp_path / "cut.json").write_text('{"format": "ctx')
    (tmp_path / "checks.json").write_text(json.dumps(result([])))
    words = (*paths, "base.json", "cut.json", "checks.json", "--format", "json")
    done = run(CTXBENCH, "trend", *words, status=2)
    doc = json.loads(done.stdout)
    assert len(doc["trend"]["series"][0]["values"]) == 30 and len(doc["trend"]["changes"]) == 1
    assert [finding["warning"] for finding in doc["findings"]] == [True, True]
    assert "cut.json" in done.stderr
    assert trend(*paths, "cut.json", "--threshold", "15", status=2)["overall"] == "regression"
    assert "no file holds" in refusal(CTXBENCH, "trend", "checks.json")
    assert "nightly/*.json" in refusal(CTXBENCH, "trend")


@pytest.mark.parametrize("command", [["trend", "--threshold", "15"], ["show"]])
def test_a_file_that_cannot_be_read_is_an_error_in_every_output(nights, tmp_path, command):
    (tmp_path / "cut.json").write_text('{"format": "ctx')
    outputs = ("-o", "junit:t.xml", "-o", "t.prom", "-o", "t.json")
    text = run(CTXBENCH, *command, *nights([2000] * 9), "cut.json", *outputs, status=2).stdout
    assert text.endswith("Error: 1 file could not be read.\n") and "Pass" not in text
    (error,) = ElementTree.parse("t.xml").findall(".//error")
    assert "cut.json" in error.text
    assert re.search(r"^ctxbench_status\S* 2$", (tmp_path / "t.prom").read_text(), re.MULTILINE)
    assert '"pass"' not in re.findall(r'"overall": *(".*?")', (tmp_path / "t.json").read_text())


@pytest.mark.parametrize("merged", ["all.json", "all.csv"])
def test_merged_files_keep_the_dates(nights, merged):
    run(CTXBENCH, "show", *sorted(nights(STEP)), "-o", merged)
    assert [step["started"] for step in trend(merged)["changes"]] == [date(19)]


def test_single_runs_are_skipped_without_harm(nights, tmp_path):
    label = '"runs": [1, 2]'
    doc = result([point(), point(4, ns=3000)], [host(labels={"commit": label})])
    text = json.dumps(doc, indent=1)
    (tmp_path / "a.json").write_text(text)
    values = [series["values"][0] for series in trend("a.json")["series"]]
    assert [(value["ns"], value["commit"]) for value in values] == [(2280, label), (3000, label)]
    (tmp_path / "a.json").write_text(text[:-1] + "]")
    assert f"line {len(text.splitlines())}:" in refusal(CTXBENCH, "trend", "a.json")


def test_the_csv_of_one_result_has_its_date(nights):
    text = run(CTXBENCH, "show", *nights([2000]), "--format", "csv").stdout
    assert [row["started"] for row in csv.DictReader(io.StringIO(text))] == [date(0)]


def test_every_format_carries_the_trend(nights, tmp_path):
    outputs = [f"-o{name}" for name in ("t.json", "t.csv", "t.prom", "t.html")]
    text = run(CTXBENCH, "trend", *nights(STEP), *outputs).stdout
    assert run(CTXBENCH, "show", "t.json").stdout == text
    rows = list(csv.DictReader(io.StringIO((tmp_path / "t.csv").read_text())))
    assert [(r["started"], r["commit"]) for r in rows if r["step_percent"]] == [(date(19), "c20")]
    assert "ctxbench_trend_change_ratio{" in (tmp_path / "t.prom").read_text()
    assert (tmp_path / "t.html").read_text().count("<svg") == 1


def test_show_does_not_take_nights_for_a_fleet(nights):
    analysis = document(CTXBENCH, "show", *nights(STEP))["analysis"]
    assert analysis["most_results"] == 30 and not any(h.get("odd") for h in analysis["hosts"])


def test_golden_trends(nights):
    def report(*words):
        return run(CTXBENCH, *words, status=(0, 1, 3)).stdout

    sweeps = [
        [point(2, ns=ns), point(4, ns=ns + 400), point(8, ns=3000 + 20 * night)]
        for night, ns in enumerate(noisy(STEP))
    ]
    sweeps[7][0]["status"] = "unstable"
    scenes = {"a step and a drift": report("trend", "--threshold", "20", *nights(sweeps))}
    scenes["as mail"] = report("trend", *nights(STEP), "--format", "mail").split("Made with")[0]
    scenes["two hosts"] = report("trend", *nights([2000] * 9 + [4000]), *nights([2000] * 2, "db2"))
    scenes["show suggests it"] = report("show", *nights(STEP)[17:21])
    assert_golden("trends", scenes)
