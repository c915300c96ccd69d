"""The main chart as a file of its own."""

import json
from xml.etree import ElementTree

import pytest
from made_up import CACHES, figure, fleet, host, matrix, point, result, show, unmeasured, wake_up
from support import CTXBENCH, ENVCHECK, FIXTURES, refusal, run

SIZES = (0, 16, 64, 1024)
SWEEP = result(
    [point(n, kb, 2000 + 10 * n * kb) for n in (2, 4, 8) for kb in SIZES],
    [host("<db&1>", caches=CACHES)],
)


def drawn(doc, *options):
    return ElementTree.fromstring(show(doc, "svg", *options).stdout)


def of_class(element, name):
    return [each for each in element.iter() if name in each.get("class", "").split()]


def texts(element, name):
    return [each.text for each in of_class(element, name)]


def tips(element):
    """What each dot of the data says under the pointer. Those of the legend say nothing."""
    return {dot[0].text: dot for dot in of_class(element, "dot") if len(dot)}


def height(dot):
    return -float(dot.get("d").split("m")[0].split()[1])


def test_it_stands_alone_with_its_legend_and_conditions(tmp_path):
    show(SWEEP, "text", "-o", tmp_path / "a.svg")
    source = (tmp_path / "a.svg").read_text()
    assert source == show(SWEEP, "svg").stdout and "var(" not in source
    svg = ElementTree.fromstring(source)
    assert svg.tag == "{http://www.w3.org/2000/svg}svg"
    assert {"size 64k", "8 processes"} <= set(texts(svg, "entry"))
    conditions = " ".join(texts(svg, "conditions"))
    assert all(part in conditions for part in ("<db&1>", "Test CPU", "6.1.0", "pipe", "2026-01-01"))


def test_panels_share_a_logarithmic_scale():
    by_count, by_size = map(tips, of_class(drawn(SWEEP), "panel"))
    assert height(by_count["size 64k, 8: 7.12 µs"]) == height(by_size["8 processes, 64k: 7.12 µs"])
    doc = result([point(n, ns=ns) for n, ns in ((2, 1000), (4, 10000), (8, 100000))])
    low, middle, high = map(height, tips(drawn(doc)).values())
    assert middle - low == pytest.approx(high - middle, abs=0.2)


def test_each_line_has_its_own_marker():
    dots = tips(drawn(fleet(range(2000, 2800, 100)))).values()
    assert len(dots) == 16 and len({dot.get("d").split("m", 1)[1] for dot in dots}) == 8


def test_caches_are_marked_for_several_counts_too():
    _, by_size = of_class(drawn(SWEEP), "panel")
    assert {"L1 (32k)", "L2 (512k)"} <= {each.text for each in by_size.iter()}


@pytest.mark.parametrize(
    "hop", [point(2, 1024, 3450, 32000, below_resolution=True), wake_up(hop=35450, size_kb=1024)]
)
def test_an_axis_has_one_quantity(hop):
    panels = of_class(drawn(result([point(2, 0), point(4, 0), point(4, 1024), hop])), "panel")
    times = {"switch cost": set(), "hop time": set()}
    for panel in panels:
        (quantity,) = {text.split(" (")[0] for text in texts(panel, "mid")} & set(times)
        times[quantity] |= {tip.split(": ")[1] for tip in tips(panel)}
    assert times["switch cost"] == {"2.28 µs"} and times["hop time"] - {"3.58 µs"} == {"35.5 µs"}


MIXED = result(
    [
        point(2, 0, switch_cycles=figure(7000)),
        point(2, 64, 3000, switch_cycles=figure(9000)),
        point(2, 4096, 4000, 110000, below_resolution=True, switch_cycles=figure(12000)),
    ]
)


@pytest.mark.parametrize(
    "options, values",
    [
        (("--chart", "size"), ["0: 2.28 µs", "64k: 3 µs"]),
        (("--chart-metric", "cycles"), ["0: 7000", "64k: 9000"]),
        (("--chart=size", "--chart-metric=hop"), ["0: 3.58 µs", "64k: 4.3 µs", "4M: 114 µs"]),
    ],
)
def test_one_panel_of_one_quantity(options, values):
    svg = drawn(MIXED, *options)
    (panel,) = of_class(svg, "panel")
    assert list(tips(panel)) == values and not of_class(svg, "title")
    assert any("Not drawn" in text for text in texts(svg, "entry")) == (len(values) < 3)
    assert "Test CPU" in svg.find("{*}desc").text


def test_one_panel_has_a_line_for_every_other_configuration():
    points = [point(n, kb, transport=t) for n in (2, 4) for kb in (0, 4) for t in ("pipe", "unix")]
    svg = drawn(result(points), "--chart", "procs")
    assert len(tips(svg)) == 8 and {"size 0, pipe", "size 4k, unix"} <= set(texts(svg, "entry"))
    rows = texts(drawn(result(points), "--chart", "transport"), "end")
    assert len(rows) == 8 and rows[:2] == ["2 processes, size 0, pipe", "2 processes, size 0, unix"]


@pytest.mark.parametrize(
    "format, options, cause",
    [
        ("svg", ("--chart", "rings"), "same value"),
        ("svg", ("--chart-metric", "cycles"), "cycles"),
        ("text", ("--chart", "size"), "svg"),
    ],
)
def test_a_panel_that_cannot_be_drawn(format, options, cause):
    assert cause in show(SWEEP, format, *options, status=2).stderr


@pytest.mark.parametrize("second", [{"processes": 4}, {"transport": "futex"}])
def test_contended_is_told_from_unstable(second):
    svg = drawn(result([point(status="unstable"), point(ns=3000, contended=True, **second)]))
    assert ["hollow" in dot.get("class") for dot in tips(svg).values()] == [True, False]
    assert texts(svg, "note") == ["c", "c"]  # the dot's, and the legend's


def test_a_matrix_is_its_heat_map():
    cells = matrix([0, 1, 2])
    cells[0]["contended"], cells[1]["status"] = True, "unstable"
    assert sorted(texts(drawn(result(cells)), "cell")) == sorted(["4.00c", "6.00?", "6.00"] * 2)
    assert "4.00c" in show(result(cells)).stdout


def test_one_point_is_its_runs():
    assert of_class(drawn(result([point()])), "cloud")[0].get("d").count("M") == 20


def test_a_comparison_is_its_changes(tmp_path):
    for name, ns in ("a", 2000), ("b", 3000):
        (tmp_path / name).write_text(json.dumps(result([point(2, ns=ns), point(4)])))
    done = run(CTXBENCH, "compare", "a", "b", "--format", "svg", cwd=tmp_path, status=1)
    (panel,) = of_class(ElementTree.fromstring(done.stdout), "panel")
    assert [tip.split()[0] for tip in tips(panel)] == ["+50.0%", "+0.0%"]
    assert len(of_class(panel, "whisker")) == 2


def test_the_differences_of_an_experiment_are_its_main_chart():
    def versus(verdict, percent):
        change = {"median": percent, "ci_low": percent - 5, "ci_high": percent + 5}
        ns = dict.fromkeys(change, 30 * percent)
        both = {"switch_ns": ns, "hop_ns": ns, "switch_percent": change, "hop_percent": change}
        return {"point": 0, "pairs": 40, "verdict": verdict, **both}

    futex = point(transport="futex", versus=versus("faster", -40))
    eventfd = point(transport="eventfd", versus=versus("inconclusive", 2))
    panels = of_class(drawn(result([point(), futex, eventfd, point(4)])), "panel")
    assert len(panels) == 2
    for panel in panels:
        dots = tips(panel)
        assert [tip.split(" (")[0] for tip in dots] == ["-1.20 µs", "+60.0 ns"]
        assert ["hollow" in dot.get("class") for dot in dots.values()] == [False, True]
        assert len(of_class(panel, "whisker")) == 2


@pytest.mark.parametrize("name", "compare matrix ops reproduce run trace".split())
def test_released_results_have_a_chart(name):
    done = run(CTXBENCH, "show", FIXTURES / "version-1" / f"{name}.json", "--format", "svg")
    assert of_class(ElementTree.fromstring(done.stdout), "panel")


def test_without_a_chart_no_file_is_made(tmp_path):
    done = show(result([unmeasured("skipped")]), "json", "-o", tmp_path / "a.svg", status=2)
    assert "no chart" in done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", [(CTXBENCH, "budget"), (ENVCHECK,)])
def test_a_command_without_a_chart_refuses_at_once(tmp_path, command):
    assert "no chart" in refusal(*command, "-o", tmp_path / "a.svg")
