"""Result documents, read and merged."""

import json

import pytest
from readers import BLOCK, read, refused, saved
from support import CTXBENCH, FIXTURES, document, run

POINT = {"host": 0, "processes": 2, "size_bytes": 0, "status": "stable"}
DOCUMENT = {
    "format": "ctxbench",
    "version": 1,
    "started": "2026-01-01T00:00:00Z",
    "hosts": [{"name": "café \U0001f600", "labels": {"commit": "abc123"}}],
    "points": [{**POINT, "switch_ns": {"median": 2280}, "runs": [{"hop_ns": 3580.5}]}],
    "ops": [{"host": 0, "name": "add", "status": "stable", "ns": {"median": 0.3}}],
    "findings": [{"host": 0, "id": "note", "text": "a finding"}],
}
NAMED_VALUES = ("labels", "facts", "mitigations")


def figure(ns):
    return {"median": ns, "ci_low": ns - 1, "ci_high": ns + 1}


def changed(**keys):
    return json.dumps({**DOCUMENT, **keys})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_document_reads_however_it_was_saved(tmp_path, encoding):
    text = json.dumps(DOCUMENT, ensure_ascii=False, indent=1, sort_keys=True).replace("\n", "\r\n")
    doc = document(CTXBENCH, "show", saved(tmp_path, text.encode(encoding)))
    assert doc == read(changed())
    assert (doc["hosts"][0]["name"], doc["started"]) == ("café \U0001f600", DOCUMENT["started"])
    assert doc["points"][0]["runs"][0]["hop_ns"] == 3580.5


def with_a_key_everywhere(value):
    if isinstance(value, list):
        return [with_a_key_everywhere(item) for item in value]
    if not isinstance(value, dict):
        return value
    inner = {k: v if k in NAMED_VALUES else with_a_key_everywhere(v) for k, v in value.items()}
    return {**inner, "later": {"é": [1, 0.1, None], "keys": len(value)}}


@pytest.mark.parametrize("path", sorted((FIXTURES / "version-1").iterdir()), ids=lambda p: p.name)
def test_the_keys_of_a_later_release_are_kept(tmp_path, path):
    later = with_a_key_everywhere(read(path.read_text()))
    file = saved(tmp_path, json.dumps(later), "later.json")
    run(CTXBENCH, "show", file, "-o", file)
    assert json.loads(file.read_text()) == later


@pytest.mark.parametrize("values", [("off", "on"), (64, 128), (False, True), (None, "on")])
def test_points_that_differ_in_an_unknown_key_stay_apart(tmp_path, values):
    points = [
        {**POINT, "huge": value, "joules": ns / 7, "switch_ns": figure(ns)}
        for value, ns in zip(values, (2000, 4000))
    ]
    base = saved(tmp_path, changed(points=points, ops=[]), "base")
    swapped = [{**point, "joules": 0.5} for point in reversed(points)]
    new = saved(tmp_path, changed(points=swapped, ops=[]), "new")
    done = run(CTXBENCH, "compare", base, new, "--format", "json")
    changes = json.loads(done.stdout)["comparison"]["changes"]
    assert [change["change_percent"] for change in changes] == [0, 0]
    assert "'huge'" in done.stderr and "joules" not in done.stderr


def test_a_point_with_an_unknown_axis_is_not_measured_without_it(tmp_path):
    base = saved(tmp_path, changed(points=[{**POINT, "huge": "on"}], ops=[]))
    (point,) = document(CTXBENCH, "run", "--dry-run", "--baseline", base, status=None)["points"]
    assert point["status"] == "skipped" and "huge=on" in point["reason"]


def test_an_unknown_word_is_kept_and_is_no_pass(tmp_path):
    point = {**POINT, "switch_ns": figure(2000)}
    later = changed(points=[{**point, "status": "settled", "cause": "thermal"}], ops=[])
    (back,) = read(later, warns="does not know the cause 'thermal'")["points"]
    assert (back["status"], back["cause"]) == ("settled", "thermal")
    base = saved(tmp_path, changed(points=[point], ops=[]))
    run(CTXBENCH, "compare", base, "-", input=later, status=3)


def test_a_document_that_is_not_utf8_gives_its_figures(tmp_path):
    text = changed().replace("abc123", "é").encode("latin-1")
    done = run(CTXBENCH, "show", saved(tmp_path, text), "--format", "json")
    assert "iconv" in done.stderr and json.loads(done.stdout)["points"] == read(changed())["points"]


def test_a_point_without_a_host_gets_one():
    doc = read(changed(hosts=[], ops=[], findings=[], points=[{"processes": 2}]))
    assert (doc["points"][0]["host"], len(doc["hosts"])) == (0, 1)


@pytest.mark.parametrize(
    "text, cause",
    [
        (changed(version=2, points="anything"), "a document of version 2"),
        ('{"points": [7], "version": 3, "format": "ctxbench"}', "a document of version 3"),
        (changed(version="1"), 'version: expected a whole number, 0 or more, found "1"'),
        (changed(version=None), "version: missing"),
        (changed(format="other"), "not a result document"),
        ("{}", "not a result document"),
        ("measuring...\n" + changed(), "line 2: a result document with other text before it"),
        (changed(points={}), "points: expected a list, found an object"),
        (changed(points=[None]), "points[0]: expected an object, found null"),
        (changed(points=[POINT, {"host": 0}]), "points[1].processes: missing"),
        (changed(points=[{**POINT, "processes": 2.5}]), "points[0].processes: expected a whole"),
        (changed(points=[{**POINT, "size_bytes": -1}]), "points[0].size_bytes: expected a whole"),
        (changed(points=[{**POINT, "host": 1}]), "points[0].host: there is no host 1"),
        (changed(ops=[{"host": 7, "name": "add"}]), "ops[0].host: there is no host 7"),
        (
            changed(points=[{**POINT, "runs": [{}, {"hop_ns": "1"}]}]),
            "points[0].runs[1].hop_ns: expected a number",
        ),
        (changed(hosts=[{"labels": {"a": []}}]), "hosts[0].labels.a: expected a string"),
        (json.dumps(DOCUMENT, indent=1)[:-9], "line 43: not valid JSON"),
        (changed()[:-1] + ', "points": []}', "duplicate"),
        (changed() + "\n\nmore", "line 3: not valid JSON"),
    ],
    ids=lambda text: text[-30:],
)
def test_refusals_name_the_place(text, cause):
    assert cause in refused(text)


def test_files_stand_side_by_side(tmp_path):
    paths = saved(tmp_path, BLOCK, "log"), *(saved(tmp_path, changed(), name) for name in "ab")
    doc = document(CTXBENCH, "show", *paths)
    assert [host["source"] for host in doc["hosts"]] == [str(path) for path in paths]
    assert [point["host"] for point in doc["points"]] == [0, 0, 0, 1, 2]
    assert [each["host"] for each in doc["ops"] + doc["findings"]] == [1, 2, 1, 2]
    assert "started" not in doc


def test_the_order_of_keys_does_not_matter():
    assert read(json.dumps(dict(reversed(DOCUMENT.items())))) == read(changed())
