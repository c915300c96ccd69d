"""What a report shows by default, what --verbose and --quiet change, and how it ends."""

import json
import re

import pytest
from made_up import host, on_terminal, point, result, show
from support import CTXBENCH, ENVCHECK, FIXTURES, run

BOOT = "add to the kernel command line, and reboot:\n  "


def check(id, status, boot_line=None, **fields):
    remedy = BOOT + boot_line if boot_line else f"fix-{id}"
    texts = {"summary": f"short-{id}", "observed": f"long-{id}", "why": f"why-{id}"}
    return {"id": id, "status": status, "remedy": remedy, "boot_line": boot_line, **texts, **fields}


def checked(*checks):
    passes = [check(f"fine{i}", "pass") for i in range(9)]
    return result([], [host(checks=[*checks, *passes])])


def test_checks_are_folded_between_two_verdicts():
    doc = checked(check("a", "fail"), check("b", "warn"), check("c", "unknown"))
    brief, verbose = show(doc).stdout, show(doc, "text", "--verbose").stdout
    for report in brief, verbose:
        assert report.splitlines()[0] == report.splitlines()[-1]
    assert all(word in brief for word in ("short-a", "fix-a", "short-b", "fine8"))
    for word in "long-a", "why-a", "fix-b", "long-c", "long-fine8":
        assert word in verbose and word not in brief


def test_many_warnings_wait_for_the_failures():
    warnings = [check(f"w{i}", "warn") for i in range(8)]
    failing = checked(check("a", "fail"), *warnings)
    assert "w7" in show(failing).stdout and "short-w7" not in show(failing).stdout
    for doc in checked(*warnings), {**failing, "strict": True}:
        assert "short-w7" in show(doc).stdout


def test_what_decides_the_verdict_is_not_folded():
    unknown = checked(check("a", "unknown", core=True), check("b", "warn"))
    assert all(word in show(unknown).stdout for word in ("short-a", "fix-a", "fix-b"))
    strict = {**checked(check("a", "unknown"), check("b", "warn")), "strict": True}
    assert all(word in show(strict).stdout for word in ("short-a", "fix-a", "fix-b"))


def test_one_boot_line_stands_for_those_of_the_failures():
    failed = [check(id, "fail", f"{id}=1", brief_remedy="see below") for id in "ab"]
    doc = checked(*failed)

    def boot_lines():
        return [line.strip() for line in show(doc).stdout.splitlines() if "=" in line]

    doc["hosts"][0]["boot_line"] = "a=1 b=1"
    assert boot_lines() == ["a=1 b=1"]
    doc = checked(*(check(id, "fail", f"{id}=1") for id in "ab"))
    assert boot_lines() == ["a=1", "b=1"]


def test_quiet_prints_the_verdict_and_leaves_files_whole(tmp_path):
    done = run(ENVCHECK, "--quiet", "-o", tmp_path / "all.txt", status=(0, 1, 3))
    whole = (tmp_path / "all.txt").read_text().splitlines()
    assert len(whole) > 5 and done.stdout.splitlines() == whole[-1:]
    assert "--quiet" in run(ENVCHECK, "--quiet", "--format", "json", status=2).stderr


def test_verbose_adds_columns_but_no_doubt():
    points = [point(2, contended=True), point(4, status="unstable", lacks="narrow-interval")]
    brief, verbose = (show(result(points), "text", *more).stdout for more in ([], ["--verbose"]))
    assert "overhead" in verbose and "overhead" not in brief
    assert "stable, contended" in brief and "unstable: CI too wide" in brief
    assert show(result(points), "json", "--verbose").stdout == show(result(points), "json").stdout


def test_tuning_is_one_line_above_the_result():
    checks = [check("isolation", "fail"), check("governor", "fail")]
    lines = show(result([point()], [host(checks=checks)])).stdout.splitlines()
    assert [i for i, line in enumerate(lines) if "isolation" in line or "governor" in line] == [
        len(lines) - 3
    ]
    assert lines[-1] == show(result([point()])).stdout.splitlines()[-1]
    required = show(result([point()], [host(checks=checks, require_tuned=True)])).stdout
    assert "short-governor" in required and required.splitlines()[-1].startswith("FAIL")


def test_a_trend_gives_one_line_for_a_cause(tmp_path):
    for day in "12":
        doc = result([point(2), point(4), point(8)], started=f"2026-01-0{day}T00:00:00Z")
        (tmp_path / day).write_text(json.dumps(doc))
    report = run(CTXBENCH, "trend", "1", "2", cwd=tmp_path).stdout
    assert sum(line.startswith("unknown") for line in report.splitlines()) == 1


def test_a_command_or_a_path_is_never_broken_inside_a_word(tmp_path):
    path = "/sys/" + "x" * 65
    doc = checked(check("a-long-name", "fail", remedy=f"cat {path}", summary=f"no file {path}"))
    (tmp_path / "doc.json").write_text(json.dumps(doc))
    lines = on_terminal(tmp_path / "doc.json", 80, NO_COLOR="1").splitlines()
    assert max(map(len, lines)) <= 80 and sum(path in line for line in lines) == 2
    doc = checked(check("a", "fail", remedy=f"cat {path}{path} | wc"))
    assert path + path in show(doc, "mail").stdout


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("version-1/*.json")), ids=lambda p: p.stem)
def test_html_has_one_verdict(path):
    assert run(CTXBENCH, "show", path, "--format", "html").stdout.count('class="verdict') == 1


@pytest.mark.parametrize("name", ["run", "trace"])
def test_verbose_has_the_other_percentiles_and_the_histograms(name):
    brief, verbose = (
        run(CTXBENCH, "show", FIXTURES / f"version-1/{name}.json", *more).stdout
        for more in ([], ["--verbose"])
    )
    assert "P99.9" in brief
    for word in "P90", "P99.99", "log scale":
        assert word in verbose and word not in brief


@pytest.mark.parametrize("name", ["compare", "ops", "reproduce", "run", "trace"])
def test_html_has_a_chart_before_any_table(name):
    page = run(CTXBENCH, "show", FIXTURES / f"version-1/{name}.json", "--format", "html").stdout
    assert page.index("<figure") < page.index("<table")


@pytest.mark.parametrize(
    "days, ticks",
    [
        (["2026-11-01", "2026-11-03", "2026-11-05"], ["01 Nov", "05 Nov"]),
        (["2026-11-01", "2026-11-02"], ["01 Nov 00:00", "02 Nov 00:00"]),
        (["2026-01-01", "2028-01-01"], ["01 Jan 2026"]),
    ],
)
def test_a_history_comes_first_and_is_drawn_by_date(tmp_path, days, ticks):
    for day in days:
        (tmp_path / day).write_text(json.dumps(result([point()], started=f"{day}T00:00:00Z")))
    page = run(CTXBENCH, "trend", *days, "--format", "html", cwd=tmp_path).stdout
    assert all(page.index(f">{tick}<") < page.index("<table") for tick in ticks)


def test_a_ratio_in_doubt_is_not_in_the_verdict():
    doc = json.loads((FIXTURES / "version-1/reproduce.json").read_text())
    (figure,) = doc["reproduction"]["figures"]
    ratio = f"{figure['ratio']:.2f}"
    assert ratio not in show(doc).stdout.splitlines()[-1]
    figure["unstable"] = False
    assert ratio in show(doc).stdout.splitlines()[-1]


def test_a_contended_operation_is_named_in_the_verdict():
    doc = json.loads((FIXTURES / "version-1/ops.json").read_text())
    for op in doc["ops"]:
        op.update(status="stable", contended=True)
    assert "contended" in show(doc).stdout.splitlines()[-1]


@pytest.mark.parametrize(
    "clocks, words", [((3e9, 3.14e9), "at 3.07 GHz"), ((3e9, 3.16e9), "at 3.00–3.16 GHz")]
)
def test_the_measured_clock_is_above_the_table(clocks, words):
    points = [point(2 << i, clock_hz=hz) for i, hz in enumerate(clocks)]
    assert words in " ".join(show(result(points)).stdout.split())


def test_a_long_help_opens_with_a_few_options():
    listed = re.findall(r"^  ([a-z]+)  +[a-z]", run(CTXBENCH, "--help").stdout, re.M)
    assert {"run", "validate", "show"} <= set(listed)
    for command in listed:
        _, _, first, *others = run(CTXBENCH, command, "--help").stdout.split("\n\n")
        rows = re.findall(r"^  -.*", "\n".join(others), re.M)
        if len(rows) > 12:
            opening = re.findall(r"^  -.*", first, re.M)
            assert first.startswith("Most used:") and 2 <= len(opening) <= 5, command
            assert set(opening) <= set(rows)


def test_a_long_remedy_keeps_its_indentation(tmp_path):
    doc = checked(check("a", "fail", remedy=f"short\n{'long ' * 30}"))
    (tmp_path / "doc.json").write_text(json.dumps(doc))
    screen = on_terminal(tmp_path / "doc.json", 80, NO_COLOR="1")
    assert re.findall(r"^( *)(?:short|long)", screen, re.M) == ["    "] * 2


def test_a_long_verdict_is_printed_once():
    screen = on_terminal(FIXTURES / "version-1/reproduce.json", 40, NO_COLOR="1")
    whole = run(CTXBENCH, "show", FIXTURES / "version-1/reproduce.json").stdout
    verdict = whole.splitlines()[-1]
    assert len(verdict) > 40 and " ".join(screen.split()).count(verdict) == 1
    assert " ".join(screen.split()).endswith(verdict)


def test_a_column_that_does_not_fit_is_named():
    path = FIXTURES / "version-1/run.json"
    assert "A wider terminal also shows: " in on_terminal(path, 40, NO_COLOR="1")
    assert "wider terminal" not in on_terminal(path, 200, NO_COLOR="1")


@pytest.mark.parametrize("kept, words", [(1, "1 run kept"), (9, "9 runs kept")])
def test_bars_make_room_for_a_long_status(tmp_path, kept, words):
    few = point(4, status="unstable", lacks="runs", runs=[{"hop_ns": 3000}] * kept)
    (tmp_path / "doc.json").write_text(json.dumps(result([point(2), few])))
    piped = run(CTXBENCH, "show", tmp_path / "doc.json").stdout
    for report in piped, on_terminal(tmp_path / "doc.json", 80, NO_COLOR="1"):
        assert words in report
        assert max(len(line) for line in report.splitlines() if "█" in line) == 80


@pytest.mark.parametrize(
    "command, refused, beside",
    [
        ("validate", "--tune", "--force"),
        ("validate", "--require-tuned", "--force"),
        ("trace", "--rings", "--with"),
        ("matrix", "yield", "spin"),
    ],
)
def test_help_leaves_out_what_the_command_refuses(command, refused, beside):
    words = run(CTXBENCH, command, "--help").stdout.replace(",", "").split()
    assert beside in words and refused not in words
    assert refused in run(CTXBENCH, "run", "--help").stdout.replace(",", "").split()


def test_the_list_of_checks_fits_in_80_columns():
    assert 60 < max(map(len, run(ENVCHECK, "--list").stdout.splitlines())) <= 80
