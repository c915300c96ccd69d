"""ctxbench compare with the boot as the unit, against planted truths."""

import csv
import json
import math
import random
import re
from collections import Counter

import pytest
from made_up import host, on_terminal, point, result, unmeasured
from support import CTXBENCH, document, refusal, run
from wording import assert_golden

ANY = (0, 1, 3)
FIVE = [1000, 1020, 980, 1010, 990]


def cost(ns, processes=2, **fields):
    figure = {"median": ns, "ci_low": ns - 1, "ci_high": ns + 1}
    return point(processes, ns=ns, switch_ns=figure, **fields)


def times(factor, costs=FIVE):
    return [factor * ns for ns in costs]


@pytest.fixture
def sides(tmp_path, monkeypatch):
    """Saves a file for each boot, which is a cost, a point or a list of points."""
    monkeypatch.chdir(tmp_path)

    def save(base, new, base_hosts=(), new_hosts=()):
        for name, boots, hosts in ("old", base, base_hosts), ("new", new, new_hosts):
            (tmp_path / name).mkdir()
            for i, boot in enumerate(boots):
                points = boot if isinstance(boot, list) else [boot]
                points = [p if isinstance(p, dict) else cost(p) for p in points]
                own = {"kernel": f"6.12-{name}", "boot_id": f"{name}{i}"}
                own |= hosts[i] if i < len(hosts) else {}
                text = json.dumps(result(points, [host(**own)]))
                (tmp_path / name / f"{i}.json").write_text(text)
        return CTXBENCH, "compare", "old", "new"

    return save


def only_change(command, *options, status=ANY):
    (change,) = document(*command, *options, status=status)["comparison"]["changes"]
    return change


def interval(change, kind="change"):
    return [change[f"{kind}_low_percent"], change[f"{kind}_high_percent"]]


def test_the_interval_is_welchs_on_the_logarithms(sides):
    """The variances are 0.0001 and 0.0004, so there are 2.94 degrees of freedom and t is 3.219."""
    base, new = ([1000 * math.exp(x) for x in xs] for xs in ((-0.01, 0, 0.01), (0.08, 0.1, 0.12)))
    change = only_change(sides(base, new))
    reach = 3.219 * math.sqrt(0.0005 / 3)
    expected = [100 * math.expm1(0.1 + sign * reach) for sign in (-1, 1)]
    assert interval(change) == pytest.approx(expected, abs=0.02) == interval(change, "judged")
    assert change["change_percent"] == pytest.approx(100 * math.expm1(0.1))
    assert (change["base_boots"], change["new_boots"]) == (3, 3)


@pytest.mark.parametrize(
    "factor, threshold, direction, status",
    [
        (1, 15, "same", 0),
        (1.023, 15, "same", 0),
        (1.024, 15, "slower", 0),
        (0.976, 15, "faster", 0),
        (1.04, 1, "slower", 1),
        (1.04, 4, "slower", 3),
        (1, 2, "inconclusive", 3),
    ],
)
def test_the_direction_stands_beside_the_verdict(sides, factor, threshold, direction, status):
    change = only_change(sides(FIVE, times(factor)), "--threshold", threshold, status=status)
    assert change["direction"] == direction


@pytest.mark.parametrize("factor, direction", [(1.002, "same"), (1.004, "inconclusive")])
def test_same_means_within_5_percent_however_high_the_threshold(sides, factor, direction):
    wide = [1000, 1040, 961, 1020, 980]
    assert only_change(sides(wide, times(factor, wide)), status=0)["direction"] == direction


@pytest.mark.parametrize("percent, least, most", [(0, 0, 70), (6, 900, 1000)])
def test_1000_sets_of_five_boots_with_2_percent_between_them(sides, percent, least, most):
    chance = random.Random(1)

    def boots(ns):
        return [
            [cost(chance.gauss(ns, ns / 50), 2 + i, runs=[]) for i in range(1000)] for _ in FIVE
        ]

    changes = document(*sides(boots(1000), boots(1000 + 10 * percent)), status=ANY)["comparison"][
        "changes"
    ]
    assert least <= sum(c["direction"] in ("slower", "faster") for c in changes) <= most
    assert 930 <= sum(low <= percent <= high for low, high in map(interval, changes)) <= 980


def test_the_boots_that_it_asks_for_decide(sides, tmp_path):
    def spread(count):
        """Logarithms with a standard deviation of exactly 2%."""
        middle = (count - 1) / 2
        deviation = math.sqrt(count * (count + 1) / 12)
        return [1000 * math.exp(0.02 * (i - middle) / deviation) for i in range(count)]

    def with_boots(count):
        for name in "old", "new":
            run("rm", "-rf", tmp_path / name)
        return only_change(sides(spread(count), times(1.02, spread(count))), "--threshold", 1e-3)

    more = with_boots(5)["more_boots"]
    assert with_boots(5 + more - 1)["direction"] == "inconclusive"
    decided = with_boots(5 + more)
    assert decided["direction"] == "slower" and "more_boots" not in decided


def test_results_of_one_boot_count_once(sides):
    first = [{"boot_id": "a"}] * 3
    change = only_change(sides([800, 1000, 1250, 1000], FIVE, first))
    assert (change["base_boots"], change["base_ns"]) == (2, pytest.approx(1000))


def test_results_of_one_boot_count_once_in_any_order(sides):
    assert (
        only_change(sides(FIVE, FIVE, [{"boot_id": boot} for boot in "ababa"]))["base_boots"] == 2
    )


def test_the_clock_is_the_mean_of_the_boots(sides):
    base, new = ([cost(1000, clock_hz=hz) for hz in two] for two in ((2e9, 4.5e9), (3e9, 3e9)))
    assert only_change(sides(base, new))["clock_percent"] == pytest.approx(0, abs=0.01)


def test_a_file_without_a_boot_id_is_a_boot_but_only_once(sides):
    sides(FIVE, FIVE, *[[{"boot_id": None}] * 5] * 2)
    change = only_change((CTXBENCH, "compare", "old", "./old/0.json", "--to", "new/1.json", "new"))
    assert (change["base_boots"], change["new_boots"]) == (5, 5)


def test_a_merged_file_keeps_its_boots(sides, tmp_path):
    apart = only_change(sides(FIVE, times(1.04)))
    for name in "old", "new":
        run(CTXBENCH, "show", *sorted((tmp_path / name).iterdir()), "-o", f"{name}.json")
    assert interval(only_change((CTXBENCH, "compare", "old.json", "new.json"))) == interval(apart)


@pytest.mark.parametrize(
    "ns, boot, verdict, cause",
    [
        (1140, "old0", "pass", "none"),
        (1090, "other", "pass", "none"),
        (1095, "other", "inconclusive", "one-boot"),
        (1095, None, "inconclusive", "one-boot"),
        (1205, "other", "inconclusive", "one-boot"),
        (1215, "other", "regression", "none"),
    ],
)
def test_one_boot_a_side_allows_5_percent(sides, ns, boot, verdict, cause):
    change = only_change(sides([1000], [ns], new_hosts=[{"boot_id": boot}]))
    assert (change["verdict"], change["cause"]) == (verdict, cause)


def test_one_boot_is_taken_to_vary_as_the_other_side_does(sides):
    change = only_change(sides(FIVE, [1000]))
    assert interval(change) == pytest.approx([-4.7, 4.9], abs=0.05)


def test_one_boot_is_no_surer_than_its_own_interval(sides):
    unsure = point(ns=1000, switch_ns={"median": 1000, "ci_low": 800, "ci_high": 1250})
    assert only_change(sides(FIVE, [unsure]), status=3)["judged_high_percent"] > 25


def test_boots_that_agree_exactly_keep_their_own_uncertainty(sides):
    change = only_change(sides([point(ns=1000)] * 3, [point(ns=1005)] * 3))
    assert change["direction"] == "same"


def test_a_boot_that_the_host_disturbed_is_left_out(sides):
    change = only_change(sides(FIVE, [*FIVE, cost(1800, contended=True)]), status=0)
    assert (change["direction"], change["new_boots"], change["disturbed_results"]) == (
        "same",
        5,
        1,
    )


@pytest.mark.parametrize("ns, boots, status", [(2030, 5, 0), (2050, 8, 3)])
def test_a_boot_too_slow_for_its_disturbance_counts(sides, ns, boots, status):
    """The host's speed explains a factor of 2, and the slowest other boot has 1020."""
    slow = cost(ns, status="unstable", cause="host-speed")
    assert only_change(sides(FIVE, [*FIVE, *[slow] * 3]), status=status)["new_boots"] == boots


def test_the_mail_has_causes_but_no_advice(sides, tmp_path):
    reason = "CPU shared: make was using the same CPU; stop it, or choose another CPU with --cpus"
    command = sides(FIVE, [cost(1000, status="unstable", cause="cpu-shared", reason=reason)] * 2)
    path = tmp_path / "new" / "0.json"
    advice = {"id": "try-fifo", "warning": True, "text": "Try --sched fifo."}
    path.write_text(json.dumps({**json.loads(path.read_text()), "findings": [advice]}))
    for words in (*command, "--threshold", 1), (CTXBENCH, "show", path):
        text, mail = (
            " ".join(run(*words, "--format", form, status=ANY).stdout.split())
            for form in ("text", "mail")
        )
        assert reason in text and "--sched fifo" in text
        assert "the same CPU" in mail and not re.search("--cpus|--sched|Findings", mail)


def test_a_boot_that_is_merely_unstable_counts(sides):
    noisy = cost(2000, status="unstable", cause="two-modes")
    change = only_change(sides(FIVE, [*FIVE, noisy, noisy]), status=3)
    assert (change["direction"], change["new_boots"]) == ("inconclusive", 7)


def test_contention_in_every_boot_is_no_regression(sides):
    change = only_change(sides(FIVE, [cost(ns, contended=True) for ns in times(1.5)]), status=3)
    assert (change["direction"], change["cause"]) == ("inconclusive", "contended")


def test_contention_counts_in_whichever_boot_it_was(sides):
    new = [cost(5000, contended=True), cost(5000, status="unstable", cause="host-speed")]
    assert only_change(sides(FIVE, new), status=3)["new_contended"]


def test_a_slower_clock_is_no_slower_kernel(sides):
    base = [cost(ns, clock_hz=3e9) for ns in FIVE]
    change = only_change(sides(base, [cost(ns, clock_hz=2.8e9) for ns in times(3 / 2.8)]))
    assert change["direction"] == "inconclusive"


def test_a_failure_in_one_boot_is_no_pass(sides):
    change = only_change(sides(FIVE, [*FIVE, unmeasured("failed")]), status=3)
    assert change["reason"] == "failed in 1 of NEW's results"


def test_points_and_hosts_are_kept_apart(sides):
    boots = [[cost(ns), cost(3 * ns, 8)][:: 1 if i % 2 else -1] for i, ns in enumerate(FIVE * 2)]
    hosts = [{"name": f"db{i // 5}"} for i in range(10)]
    changes = document(*sides(boots, boots, hosts, hosts))["comparison"]["changes"]
    found = Counter((round(c["new_ns"], -1), c["new_boots"], c["direction"]) for c in changes)
    assert found == {(1000, 5, "same"): 2, (3000, 5, "same"): 2}


def counted(ns, switches, **events):
    events = [{"name": name, "status": "counted", "per_hop": n} for name, n in events.items()]
    return cost(ns, switches_per_hop=switches, counters={"events": events})


def test_counts_are_shown_where_they_changed(sides):
    base = [counted(ns, 1, cycles=5 * ns, instructions=4000, migrations=0) for ns in FIVE]
    new = [counted(ns, 1.3, cycles=5.1 * ns, instructions=4080, migrations=0.001) for ns in FIVE]
    command = sides(base, new)
    counts = {c["name"]: c["new_per_hop"] for c in only_change(command)["counts"]}
    assert counts == pytest.approx({"switches": 1.3, "instructions": 4080})
    (row,) = csv.DictReader(run(*command, "--format", "csv").stdout.splitlines())
    assert (row["direction"], row["new_boots"]) == ("same", "5")


def facts(**values):
    return [{"kernel": "6.12", "facts": {"hz": "250", **values}}] * 2


def test_a_developers_settings_differ_but_the_boot_does_not(sides):
    base = facts(sched_features="HRTICK WAKEUP_PREEMPTION", nice="0")
    new = facts(sched_features="HRTICK NO_WAKEUP_PREEMPTION", nice="-5", aslr="0")
    differences = document(*sides([1000], [1000], base, new))["comparison"]["differences"]
    assert [(d["name"], d["base_value"], d["new_value"]) for d in differences] == [
        ("sched_features", "WAKEUP_PREEMPTION", "NO_WAKEUP_PREEMPTION"),
        ("nice", "0", "-5"),
    ]


def test_a_warning_of_every_boot_is_given_once_a_side(sides, tmp_path):
    command = sides(FIVE, FIVE)
    for path in tmp_path.glob("*/*.json"):
        warning = {"id": "busy", "warning": True, "text": "The CPU was busy."}
        path.write_text(json.dumps({**json.loads(path.read_text()), "findings": [warning]}))
    assert [finding["host"] for finding in document(*command)["findings"]] == [0, 5]


def test_another_build_on_one_side_is_pointed_out(sides):
    doc = document(*sides(FIVE, FIVE, new_hosts=[{"kernel_build": "#1"}, {"kernel_build": "#2"}]))
    (finding,) = doc["findings"]
    assert "new/1.json" in finding["text"] and "'#1' and '#2'" in finding["text"]


@pytest.mark.parametrize(
    "words, message",
    [
        ("old new new", "put --to between"),
        ("--to new", "between the files of BASE"),
        ("old --to new --to new", "give it once"),
        ("old .", "has no *.json file"),
        ("old gone --to new", "cannot open gone"),
        ("old new/0.json --to new/1.json", "2 hosts that could be the baseline"),
        ("old new/1.json --to ./new", "./new/1.json is on both sides"),
        ("old --to old/0.json", "old/0.json is on both sides"),
        ("old --to new both", "is a comparison"),
    ],
)
def test_refusals(sides, words, message):
    run(
        *sides(FIVE, FIVE, new_hosts=[{}] + [{"kernel": "other"}] * 4),
        "-o",
        "json:both",
    )
    assert message in refusal(CTXBENCH, "compare", *words.split())


def test_golden_wording(sides, tmp_path):
    def boot(i, factors):
        settings = {
            "sched": "fifo",
            "priority": 50,
            "transport": "futex",
            "clock_hz": 3e9,
        }
        rows = zip((2, 4, 8, 16), factors, (1, 1, 1, 4))
        return [
            cost(
                f * (1000 + wide * (FIVE[i] - 1000)),
                n,
                switches_per_hop=max(f, 1.1),
                **settings,
            )
            for n, f, wide in rows
        ]

    base, new = ([boot(i, fs) for i in range(5)] for fs in ([1] * 4, (1.3, 0.95, 1, 1.04)))
    command = sides(base, new, *[[{"facts": {"hz": "250", "nice": "0"}}] * 5] * 2)
    run(*command, "-o", "saved.json", status=1)
    mail = run(*command, "--format", "mail", status=1).stdout
    scenes = {
        "80 columns": on_terminal(tmp_path / "saved.json", 80, NO_COLOR="1"),
        "mail": mail,
        "one boot": run(CTXBENCH, "compare", "old/0.json", "new/0.json", status=1).stdout,
    }
    assert max(map(len, scenes["80 columns"].splitlines())) <= 80
    assert mail.count("Settings:") == 1
    assert_golden("boots", scenes)


def test_boots_in_which_a_variant_had_another_command_are_not_pooled(sides):
    old, odd = (cost(1000, variant="on", variant_command=command) for command in ("a", "b"))
    (change,) = document(*sides([old] * 3, [old, odd, old]), status=3)["comparison"]["changes"]
    assert change["cause"] == "incomparable"
