"""A contended figure, what an unstable one lacks, and two modes: in every format."""

import csv
import io
import json
import re

import pytest
from made_up import point, result, show
from support import CTXBENCH, QUICK, document

CONTENDED = result([point(2), point(4, contended=True)])
OPS = result([], ops=[dict(host=0, name="add", status="stable", contended=True, ns={"median": 1})])


def mode(share, ns):
    return dict(share=share, run_count=int(100 * share), hop_ns={"median": ns})


@pytest.mark.parametrize("doc", [CONTENDED, OPS], ids=["points", "ops"])
@pytest.mark.parametrize(
    "form", ["text", "markdown", "html", "junit", "prometheus", "bencher", "gha"]
)
def test_every_format_says_contended_and_only_then(doc, form):
    plain = json.loads(json.dumps(doc).replace('"contended": true', '"contended": false'))
    assert "contended" in show(doc, form).stdout
    assert "contended" not in show(plain, form).stdout


def test_only_the_contended_row_is_marked():
    rows = [line for line in show(CONTENDED).stdout.splitlines() if re.match(r" +\d", line)]
    assert ["contended" in row for row in rows] == [False, True]
    names = json.loads(show(CONTENDED, "bencher").stdout)
    assert [name.endswith(" (contended)") for name in names] == [False, True]
    entries = json.loads(show(CONTENDED, "gha").stdout)
    assert [entry.get("extra") for entry in entries] == [None, "contended"]
    table = csv.DictReader(io.StringIO(show(CONTENDED, "csv").stdout))
    assert [row["contended"] for row in table] == ["0", "1"]


@pytest.mark.parametrize("form", ["json", "csv", "lmbench"])
def test_the_mark_survives_a_round_trip(form, tmp_path):
    (tmp_path / "saved").write_text(show(CONTENDED, form).stdout)
    points = document(CTXBENCH, "show", tmp_path / "saved")["points"]
    assert [p["contended"] for p in points] == [False, True]


def test_a_grid_marks_the_contended_cell():
    cells = [
        point(n, size_bytes=size, contended=(n, size) == (4, 8192))
        for n in (2, 4, 8)
        for size in (4096, 8192)
    ]
    assert len(re.findall(r"\bc \d", show(result(cells)).stdout)) == 1


@pytest.mark.parametrize(
    "lacks, said",
    [("low-cv", "CV too high"), ("narrow-interval", "CI too wide"), ("free-cpu", "CPU shared")],
)
def test_an_unstable_row_says_what_it_lacks(lacks, said):
    assert f"unstable: {said}" in show(result([point(2, status="unstable", lacks=lacks)])).stdout


def test_too_few_runs_are_counted():
    runs = [{"hop_ns": 3000, "disturbed": i >= 12} for i in range(30)]
    doc = result([point(2, status="unstable", lacks="runs", runs=runs)])
    assert "unstable: 12 runs kept, 20 needed" in show(doc).stdout


def test_both_modes_are_shown_with_their_shares():
    modes = dict(mode="apart", one_cpu=mode(0.25, 3000), apart=mode(0.75, 9000))
    doc = result([point(2, placement="unpinned", **modes)])
    text = show(doc).stdout
    assert re.search(r"on one CPU +25% +25 .* 3\.00", text)
    assert re.search(r"apart \* +75% +75 .* 9\.00", text)
    assert re.search(r'share_ratio\{.*mode="one-cpu"\} 0.25', show(doc, "prometheus").stdout)
    assert "25% of the runs" in show(doc, "junit").stdout
    (row,) = csv.DictReader(io.StringIO(show(doc, "csv").stdout))
    assert (row["mode"], row["one_cpu_share"], row["apart_hop_ns"]) == ("apart", "0.25", "9000")


def test_each_quantity_of_a_run_reaches_the_table_csv_and_prometheus():
    doc = result([point(2, clock_hz=2.75e9, switch_cycles={"median": 6123})])
    assert re.search(r"6123 .* 2\.75", show(doc, "text", "--verbose").stdout)
    (row,) = csv.DictReader(io.StringIO(show(doc, "csv").stdout))
    assert (row["clock_hz"], row["switch_cycles"]) == ("2750000000", "6123")
    metrics = show(doc, "prometheus").stdout
    assert re.search(r"^ctxbench_point_clock_hz\{.*\} 2750000000$", metrics, re.MULTILINE)
    assert re.search(r"^ctxbench_switch_cycles\{.*\} 6123$", metrics, re.MULTILINE)


def test_a_contended_figure_never_counts_as_reproduced():
    theirs = json.dumps(result([point(2, contended=True)]))
    doc = document(CTXBENCH, "reproduce", "-", *QUICK, input=theirs, status=3)
    (row,) = doc["reproduction"]["figures"]
    assert row["contended"]
    row |= dict(unstable=False, agreement="within")
    assert "(contended)" in show(doc).stdout and "no figure can be judged" in show(doc).stdout
    row["contended"] = False
    assert "1 of 1 figure" in show(doc).stdout
