"""What is derived from a document's figures and checks, as its JSON gives it."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from made_up import fleet, host, matrix, point, result, show
from support import CTXBENCH, ENVCHECK, FIXTURES, QUICK, document, run


def analysis(doc):
    return json.loads(show(doc, "json").stdout)["analysis"]


def check(status, **fields):
    return {"id": "turbo", "status": status, **fields}


def save(folder, **docs):
    for name, doc in docs.items():
        (folder / name).write_text(json.dumps(doc))
    return [folder / name for name in docs]


def failed_hosts(*paths):
    report = ElementTree.fromstring(run(CTXBENCH, "show", *paths, "--format", "junit").stdout)
    return [suite.get("hostname") for suite in report if suite.findall(".//failure")]


def test_the_odd_host_and_what_differs():
    doc = fleet([2000, 2100, 3400, 1950, 2050])
    doc["hosts"][2]["kernel"] = "5.15"
    hosts = analysis(doc)["hosts"]
    (odd,) = (h for h in hosts if h.get("odd"))
    assert (odd["name"], odd["shared_points"]) == ("db3", 2)
    assert odd["ratio"] == pytest.approx(3400 / 2050, rel=0.01)
    assert [d for h in hosts for d in h.get("departures", [])] == [
        {"kind": "host", "name": "kernel", "value": "5.15", "usual_value": "6.1.0"}
    ]


@pytest.mark.parametrize("costs", [[2000, 2100, 2200], [1000, 2000, 4000, 8000, 16000], [1, 9000]])
def test_no_host_is_odd_among_alike_or_scattered_ones_or_two(costs):
    assert not any(h.get("odd") for h in analysis(fleet(costs))["hosts"])


def test_of_two_hosts_the_first_is_the_reference():
    doc = fleet([1998, 3998])
    doc["points"][1:] = reversed(doc["points"][1:])
    assert [h["ratio"] for h in analysis(doc)["hosts"]] == pytest.approx([1, 2], rel=0.01)


@pytest.mark.parametrize("doubt", [{"status": "unstable"}, {"contended": True}])
def test_an_unstable_or_contended_host_is_not_ranked(doubt):
    doc = fleet([2000, 2100, 2050, 9000])
    for figure in doc["points"][-2:]:
        figure.update(doubt)
    assert ["ratio" in h for h in analysis(doc)["hosts"]] == [True, True, True, False]


def test_hosts_of_one_name_are_told_apart():
    hosts = [host("b"), host("a", kernel="6.2"), host(None, source="d/x.log"), host("a")]
    hosts += [host("c", source="1/f"), host("c", source="2/f"), host("d"), host("d")]
    names = [h["name"] for h in analysis(result([], hosts))["hosts"]]
    assert names == ["b", "a (6.2)", "x.log", "a (6.1.0)", "c (1/f)", "c (2/f)", "d #7", "d #8"]


def test_a_caption_comes_before_the_file():
    hosts = [host(name, source="f", labels={"caption": c}) for name in ("a", None) for c in "xy"]
    assert [h["name"] for h in analysis(result([], hosts))["hosts"]] == ["a (x)", "a (y)", "x", "y"]


def test_reproduce_takes_the_governor_of_the_targets():
    observed = "performance on CPUs 2-3; powersave on the others"
    checks = [{"id": "governor", "status": "warn", "observed": observed}]
    theirs = json.dumps(result([point()], [host(checks=checks, facts={"governor": "performance"})]))
    doc = document(CTXBENCH, "reproduce", "-", *QUICK, input=theirs, status=(0, 3))
    (governor,) = (c for c in doc["reproduction"]["conditions"] if c["name"] == "governor")
    assert governor["published"] == "performance"
    assert governor["measured"] == doc["hosts"][0].get("facts", {}).get("governor")


def test_the_rise_is_over_size_0_of_the_same_host_and_configuration():
    points = [point(2, 64, 2500, access="write"), point(2), point(4, 64), point(2, 64, host=1)]
    points.append(point(2, 16, 2300, status="unstable"))
    assert analysis(result(points, [host(), host("db2")]))["size_costs"] == [
        {"point": 0, "base_point": 1, "rise_ns": 220},
        {"point": 4, "base_point": 1, "rise_ns": 20, "in_doubt": True},
    ]


def test_the_best_pair_is_the_fastest_stable_one():
    cells = matrix([0, 4, 1, 5])
    cells[0]["status"] = "unstable"
    assert analysis(result(cells))["best_pairs"] == [
        {"host": 0, "point": 5, "cpus": [1, 5], "hop_ns": 4000}
    ]


def test_the_analysis_in_a_file_is_not_believed():
    stale = {"hosts": [], "best_pairs": [{"point": 99}]}
    assert analysis(result([point()], analysis=stale)) == analysis(result([point()]))


@pytest.mark.parametrize(
    "checks, strict, verdict",
    [
        ([], False, "unchecked"),
        ([check("warn"), check("unknown")], False, "pass"),
        ([check("warn")], True, "fail"),
        ([check("unknown", core=True)], False, "inconclusive"),
        ([check("unknown", core=True), check("fail")], False, "fail"),
    ],
)
def test_a_hosts_verdict(checks, strict, verdict):
    doc = result([], [host(checks=checks)], strict=strict)
    assert analysis(doc)["hosts"][0]["verdict"] == verdict


@pytest.mark.parametrize("only", ["turbo", "governor", "isolation"])
def test_envchecks_words_follow_its_status(only, tmp_path):
    done = run(ENVCHECK, "--only", only, "-o", tmp_path / "e.json", status=(0, 1, 3))
    verdict = json.loads((tmp_path / "e.json").read_text())["analysis"]["hosts"][0]["verdict"]
    assert verdict == {0: "pass", 1: "fail", 3: "inconclusive"}[done.returncode]
    assert done.stdout.startswith("INCONCLUSIVE") == (done.returncode == 3)


def test_one_files_strict_leaves_the_others_host_alone(tmp_path):
    strict = result([], [host("db1", checks=[check("warn")])], strict=True)
    paths = save(tmp_path, a=strict, b=result([], [host("db2", checks=[check("warn")])]))
    run(CTXBENCH, "show", *paths, "-o", tmp_path / "both.json")
    for shown in paths, [tmp_path / "both.json"]:
        hosts = document(CTXBENCH, "show", *shown)["analysis"]["hosts"]
        assert [h["verdict"] for h in hosts] == ["fail", "pass"]
        assert failed_hosts(*shown) == ["db1"]


def test_checks_fail_a_build_where_they_decided_the_status_of_their_own_file(tmp_path):
    def made_by(name, points, *command):
        return result(points, [host(name, checks=[check("fail")])], tool={"command": command})

    required, shown, checked = save(
        tmp_path,
        a=made_by("db1", [point()], "ctxbench", "run", "--require-tuned"),
        b=made_by("db2", [point()], "ctxbench", "run"),
        c=made_by("db3", [], "envcheck"),
    )
    assert failed_hosts(required) == ["db1"]
    assert failed_hosts(shown, required, checked) == ["db1", "db3"]


def test_a_renamed_program_keeps_its_subcommand(tmp_path):
    renamed = shutil.copy(CTXBENCH, tmp_path / "cb")
    words = ("run", "--procs", "2", *QUICK, "--require-tuned", "-o", tmp_path / "r.json")
    assert 'command="run"' in run(renamed, *words, "--format", "prometheus", status=None).stdout
    assert json.loads((tmp_path / "r.json").read_text())["hosts"][0]["require_tuned"]


@pytest.mark.parametrize("name", ["run", "envcheck", "ops", "compare"])
def test_the_subcommand_of_a_first_release_file_is_derived(name):
    shown = document(CTXBENCH, "show", FIXTURES / "version-1" / f"{name}.json")
    assert shown["tool"]["subcommand"] == name
