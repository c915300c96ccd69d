"""trend and compare against a planted truth, with seeded noise. Each point is one attempt."""

import datetime
import json
import random
from collections import Counter

import pytest
from made_up import result
from support import CTXBENCH, document

TRIES = 200


def judged(*words):
    return document(CTXBENCH, *words, "--threshold", "15", status=(0, 1, 3))


def trend(folder, levels, noise):
    chance = random.Random(1)
    for night, level in enumerate(levels):
        costs = [1000 * level * chance.gauss(1, noise) for _ in range(TRIES)]
        points = [
            {"processes": 2 + i, "status": "stable", "switch_ns": {"median": ns}}
            for i, ns in enumerate(costs)
        ]
        started = f"{datetime.date(2026, 1, 1) + datetime.timedelta(night)}T02:00:00Z"
        (folder / f"{night}.json").write_text(json.dumps(result(points, started=started)))
    return judged("trend", *folder.iterdir())["trend"]


def verdicts(rows):
    assert len(rows) == TRIES
    return Counter(row["verdict"] for row in rows)


OVER = {
    "the last 3 of 10": [2] * 7 + [2.5] * 3,
    "the last 3 of 30": [2] * 27 + [2.5] * 3,
    "all but 3 of 30": [2] * 3 + [2.5] * 27,
    "a drift": [2 + night / 29 / 1.5 for night in range(30)],
    "ever faster": [2, 2.6, 3.4, 4.4, 5.7, 7.4],
    "all but the first": [2] + [4] * 30,
}


@pytest.mark.parametrize("noise", [0.02, 0.05, 0.08])
@pytest.mark.parametrize("shape", OVER)
def test_a_trend_that_is_over_the_threshold_never_passes(tmp_path, shape, noise):
    """Except where noise of 8% happens to cancel the rise, so that the results are flat."""
    histories = trend(tmp_path, OVER[shape], noise)["series"]
    assert verdicts(histories)["pass"] <= (noise > 0.05)
    for history in histories:
        costs = [value["ns"] for value in history["values"]]
        assert history["verdict"] != "pass" or sum(costs[-3:]) < 1.05 * sum(costs[:3])


@pytest.mark.parametrize("before, after", [(7, 3), (27, 3), (3, 27)])
def test_a_rise_just_over_the_threshold_passes_in_5_of_100_at_most(tmp_path, before, after):
    """This keeps the interval from being narrower, and so a noisy flat history from passing."""
    found = verdicts(trend(tmp_path, [2] * before + [2.32] * after, 0.08)["series"])
    assert found["pass"] <= 0.05 * TRIES


@pytest.mark.parametrize("nights, noise", [(3, 0.02), (10, 0.02), (10, 0.04), (30, 0.04)])
def test_a_flat_trend_passes_in_95_of_100(tmp_path, nights, noise):
    found = verdicts(trend(tmp_path, [2] * nights, noise)["series"])
    assert found["pass"] >= 0.95 * TRIES and found["regression"] == 0


def test_a_clear_step_is_a_regression_in_95_of_100(tmp_path):
    found = verdicts(trend(tmp_path, [2] * 20 + [2.6] * 5, 0.03)["series"])
    assert found["regression"] >= 0.95 * TRIES


@pytest.mark.parametrize("noise", [0.01, 0.03])
@pytest.mark.parametrize("flat", [2, 4, 10])
def test_a_rise_over_two_nights_names_only_nights_that_changed(tmp_path, flat, noise):
    levels = [2] * flat + [2.6] + [3.4] * flat
    found = trend(tmp_path, levels, noise)
    blamed = Counter(
        levels[int(step["base_started"][8:10]) - 1] < levels[int(step["started"][8:10]) - 1]
        for step in found["changes"]
        if abs(step["percent"]) > 15
    )
    assert blamed[False] == 0 and blamed[True] >= 0.95 * TRIES


def compare(folder, ratio, noise):
    """Two logs of lat_ctx, each with five values for every point."""
    chance = random.Random(1)
    for name, level in ("base", 2), ("new", 2 * ratio):
        rows = [
            f"{2 + i} {level * chance.gauss(1, noise):.3f}" for i in range(TRIES) for _ in range(5)
        ]
        (folder / name).write_text('"size=0k ovr=1.00\n' + "\n".join(rows) + "\n")
    return verdicts(judged("compare", folder / "base", folder / "new")["comparison"]["changes"])


@pytest.mark.parametrize("noise", [0.02, 0.1, 0.2])
def test_the_spread_of_five_values_counts(tmp_path, noise):
    assert compare(tmp_path, 1.25, noise)["pass"] == 0
    unchanged = compare(tmp_path, 1, noise)
    assert unchanged["regression"] == 0 and (noise > 0.02 or unchanged["pass"] >= 0.95 * TRIES)
