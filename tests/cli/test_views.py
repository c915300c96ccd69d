"""What the text report says about sweeps, plans, matrices and many hosts."""

import json
import re

import pytest
from made_up import (
    CACHES,
    host,
    matrix,
    on_terminal,
    point,
    result,
    show,
    unmeasured,
    wake_up,
)
from support import CTXBENCH, FIXTURES, document, run


def lines(doc):
    """The report's lines, with single spaces and without bars."""
    text = re.sub("[▏▎▍▌▋▊▉█]", "", show(doc).stdout)
    return [" ".join(line.split()) for line in text.splitlines()]


def test_equal_reasons_are_folded():
    skipped = [unmeasured("skipped", "no SMT", processes=n, placement="smt") for n in range(2, 9)]
    points = [
        point(n, status="unstable", reason="drift" if n % 3 else "modes") for n in range(2, 9)
    ]
    points[0]["reason"] = skipped[1]["reason"] = "odd"
    skipped[1]["status"] = "unstable"
    report = lines(result(points + skipped))
    assert "unstable processes=3,6 placement=same-cpu: modes" in report
    assert "unstable processes=2 placement=same-cpu, processes=3 placement=smt: odd" in report
    assert "skipped placement=smt: no SMT" in lines(result(points[2:] + skipped[2:]))


def test_unstable_points_get_a_line_for_each_cause():
    causes = {2: "drift", 4: "two-modes", 8: "drift"}
    points = [point(n, status="unstable", cause=c, reason=f"{c} {n}") for n, c in causes.items()]
    assert [line for line in lines(result(points)) if line.startswith("unstable")] == [
        "unstable processes=2,8: drift 2 (as measured for processes=2)",
        "unstable processes=4: two-modes 4",
    ]


@pytest.mark.parametrize("columns", [80, 120])
@pytest.mark.parametrize(
    "points",
    [
        [point(n, status="unstable", reason="long " * 40) for n in (2, 32)],
        [point(n, kb, 123450) for n in range(2, 30) for kb in (0, 64)],
        [point(), wake_up("cross-node", numa_distance=21)],
        matrix(list(range(48))),
    ],
    ids=["table", "grid", "placements", "matrix"],
)
def test_a_terminal_is_not_overrun(tmp_path, points, columns):
    (tmp_path / "r.json").write_text(json.dumps(result(points)))
    coloured = on_terminal(tmp_path / "r.json", columns)
    plain = on_terminal(tmp_path / "r.json", columns, NO_COLOR="1")
    assert "\033[" in coloured and "\033" not in plain
    assert re.sub("\033\\[[0-9;]*m", "", coloured).split() == plain.split()
    assert max(map(len, plain.splitlines())) <= columns


def test_placements_stand_side_by_side_only_where_there_are_two():
    page = show(result([*(point(n) for n in range(2, 20)), wake_up(processes=19)]), "html").stdout
    table = page.split("Placements side by side")[1].split("</table>")[0]
    assert re.findall(r"processes=\d+", table) == ["processes=19"]


def test_a_chart_of_one_size_has_no_cache_marks():
    doc = result([point(), point(4, 64), wake_up()], [host(caches=CACHES)])
    chart = show(doc, "html").stdout.split("Hop time against working set")[1].split("</svg>")[0]
    assert "full" not in chart


def test_a_page_is_titled_by_what_it_shows(tmp_path):
    path = tmp_path / "night.json"
    path.write_text(json.dumps(result([point()])))
    for words, title in ((("compare", path, path), "comparison"), (("published",), "published")):
        assert f"<title>ctxbench: {title}" in run(CTXBENCH, *words, "--format", "html").stdout


def test_the_published_list_has_no_table_of_labels():
    labelled = result([point()], [host(name, labels={"rack": "4"}) for name in ("db1", "db2")])
    assert ">labels<" in show(labelled, "html").stdout
    assert ">labels<" not in run(CTXBENCH, "published", "--format", "html").stdout


@pytest.mark.parametrize(
    "name, kind",
    [
        ("budget", "budget"),
        ("compare", "comparison"),
        ("envcheck", "checks"),
        ("matrix", "figures"),
        ("plan", "plan"),
        ("reproduce", "reproduction"),
        ("trace", "trace"),
    ],
)
def test_a_file_of_an_earlier_release_gets_its_kind(name, kind):
    assert document(CTXBENCH, "show", FIXTURES / f"version-1/{name}.json")["kind"] == kind


@pytest.mark.parametrize(
    "kind", ["checks", "signoff", "comparison", "trend", "published", "reproduction"]
)
def test_a_kind_that_does_not_fit_is_not_believed(kind):
    assert lines(result([point()], kind=kind)) == lines(result([point()]))


def test_a_plan_does_not_hide_the_figures_beside_it():
    files = [FIXTURES / f"version-1/{name}.json" for name in ("plan", "run")]
    report = run(CTXBENCH, "show", *files).stdout
    assert "Nothing was measured" not in report and "stable" in report
