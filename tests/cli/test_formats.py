"""Every output format: its shape, what it refuses, and that users' text stays text."""

import copy
import json
import os
import random
import re
import shlex
from xml.etree import ElementTree

import pytest
from made_up import CACHES, fleet, host, matrix, point, result, show, unmeasured, wake_up
from support import CTXBENCH, FIXTURES, refusal, run

FORMATS = "text json csv markdown html lmbench bencher gha prometheus junit mail".split()
AWKWARD = '<b>&"it\\s" | *x* `y` [z](u)\n\033[2J\x7f\u009b\u202e日本'
MIXED = result(
    [
        point(2),
        point(4, status="unstable", reason="two modes"),
        point(2, 1024, ns=-100, overhead=90000, below_resolution=True),
        wake_up(),
        unmeasured("skipped", "no SMT", placement="smt"),
        point(8, status="failed", reason="a member died"),
    ]
)


def awkward():
    points = [point(n, kb, reason=AWKWARD) for n in (2, 4) for kb in (0, 4)]
    points += [point(transport=AWKWARD, status="unstable", reason=AWKWARD)]
    about = host(AWKWARD, kernel=AWKWARD, labels={AWKWARD: AWKWARD})
    doc = result(points, [about], findings=[{"id": "x", "text": AWKWARD}], started=AWKWARD)
    doc["tool"]["command"].append(AWKWARD)
    return doc


def series(doc):
    """Parses Prometheus's format strictly: {(name, labels): value}."""
    label = r'([a-z_]+)="((?:[^"\\\n]|\\["\\n])*)"'
    found, families = {}, []
    for line in show(doc, "prometheus").stdout.splitlines():
        if line.startswith("# TYPE "):
            assert line.split()[2] not in families
            families.append(line.split()[2])
        elif not line.startswith("# HELP "):
            match = re.fullmatch(rf"([a-z_0-9]+)(\{{(?:{label},?)+\}})? (\S+)", line)
            key = (match[1], frozenset(re.findall(label, match[2] or "")))
            assert match[1] == families[-1] and key not in found
            found[key] = float(match[5])
    return found


def test_each_extension_names_its_format(tmp_path):
    names = "txt JSON csv md html lmbench bmf.json gha.json prom xml mail".split()
    files = [tmp_path / f"12:30.v1.{name}" for name in names]
    show(MIXED, "text", *(word for file in files for word in ("-o", file)))
    for format, file in zip(FORMATS, files):
        assert file.read_bytes().decode().splitlines() == show(MIXED, format).stdout.splitlines()


def test_a_named_format_overrides_the_extension(tmp_path):
    show(MIXED, "text", "-o", f"gha:{tmp_path}/out.json")
    assert json.loads((tmp_path / "out.json").read_text())[0]["unit"] == "ns"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--format", "jsno"], "did you mean 'json'"),
        (["-o", "out.pdf"], "names no format"),
        (["-o", "htlm:out"], "did you mean 'html'"),
        (["-o", "json:"], "empty"),
        (["-o", "-"], "--format"),
        (["-o", "a.json", "-o", "gha:a.json"], "both json and gha"),
    ],
)
def test_a_bad_destination_is_refused(tmp_path, arguments, cause):
    assert cause in refusal(CTXBENCH, "show", "-", *arguments, cwd=tmp_path)


def test_a_format_that_refuses_costs_no_other_output_and_no_old_file(tmp_path):
    (tmp_path / "a.lmbench").write_text("old")
    outputs = ("-o", tmp_path / "a.lmbench", "-o", tmp_path / "a.json")
    done = show(fleet([2000, 2100]), "text", *outputs, status=2)
    assert "one host" in done.stderr and "db2" in done.stdout
    assert (tmp_path / "a.lmbench").read_text() == "old"
    assert len(json.loads((tmp_path / "a.json").read_text())["points"]) == 4


def test_json_writes_the_unknown_as_null_or_not_at_all():
    text = show(MIXED, "json").stdout
    stable, *_, skipped, _ = json.loads(text)["points"]
    assert stable["reason"] is None and stable["below_resolution"] is False
    assert "cross_cpu" not in stable and "priority" not in stable
    assert skipped["switch_ns"] is None and skipped["runs"] == []
    assert '{"hop_ns": 3560.0, "overhead_ns": 1300.0, "at_ns": 0.0, "disturbed": false},\n' in text


def test_bencher_keeps_other_figures_out_of_the_history_of_a_switch():
    entries = json.loads(show(MIXED, "bencher").stdout)
    bencher = {name: entry["measures"] for name, (entry,) in entries.items()}
    assert {name: entry["latency"]["value"] for name, entry in bencher.items()} == {
        "switch processes=2 size=0": 2280,
        "switch processes=4 size=0 (unstable)": 2280,
        "hop processes=2 size=1M": 89900,
        "hop processes=2 size=0 placement=same-llc": 9000,
    }
    name = "switch processes=2 size=0"
    assert bencher[name] == {"latency": {"value": 2280, "lower_value": 2260, "upper_value": 2310}}


def test_gha_gives_a_point_one_name_whatever_its_status():
    stable, unstable, *_ = json.loads(show(MIXED, "gha").stdout)
    figure = {"unit": "ns", "value": 2280, "range": "± 30"}
    assert stable == {"name": "switch processes=2 size=0", **figure}
    assert unstable == {"name": "switch processes=4 size=0", **figure, "extra": "unstable"}


def test_no_two_entries_share_a_name():
    doc = fleet([2000, 2100])
    doc["points"].append(doc["points"][0])
    assert len(json.loads(show(doc, "bencher").stdout)) == 5
    assert sum(name == "ctxbench_switch_seconds" for name, _ in series(doc)) == 5


@pytest.mark.parametrize("format", ["bencher", "gha", "lmbench"])
def test_a_format_of_figures_refuses_a_plan(format):
    done = show(result([unmeasured("planned")]), format, status=2)
    assert done.stdout == "" and format in done.stderr


def test_prometheus_has_seconds_and_the_status():
    found = [(name, dict(labels), value) for (name, labels), value in series(MIXED).items()]
    costs = [(at["status"], v) for name, at, v in found if name == "ctxbench_switch_seconds"]
    assert costs == [("stable", 2.28e-6), ("unstable", 2.28e-6), ("stable", -1e-7)]
    assert [v for name, _, v in found if name == "ctxbench_point_stable"] == [1, 0, 1, 1, 0, 0]


def test_junit_passes_only_stable_points():
    root = ElementTree.fromstring(show(MIXED, "junit").stdout)
    outcomes = [case[0].tag for case in root.iter("testcase")]
    assert outcomes == ["system-out", "skipped", "system-out", "system-out", "skipped", "error"]
    assert [root[0].get(key) for key in ("tests", "errors", "skipped")] == ["6", "1", "2"]
    assert set(root.keys()) == {"name", "tests", "failures", "errors"}


def test_lmbench_holds_what_lat_ctx_could_print_and_owns_up_to_the_rest():
    done = show(MIXED, "lmbench")
    assert done.stdout.startswith("[lmbench3.0 results for Linux db1 6.1.0 x86_64]\n")
    assert done.stdout.endswith('\n\n"size=0k ovr=1.30\n2 2.28\n4 2.28\n\n')
    assert "[CTXBENCH_UNSTABLE: 4p/0K]" in done.stdout
    for needed in (r"MB: \d+", "BENCHMARK_HARDWARE: (YES|NO)", "BENCHMARK_OS: (YES|NO)"):
        assert re.search(rf"(?m)^\[{needed}\]$", done.stdout)
    assert "left out 4 points" in done.stderr and "1 of the 2 rows are unstable" in done.stderr


def test_lmbench_is_read_by_getsummary(tmp_path):
    if "PEER_GETSUMMARY" not in os.environ:
        pytest.skip("PEER_GETSUMMARY does not name LMbench's scripts/getsummary")
    doc = result([point(n, kb, 1000 * n + 10 * kb) for kb in (0, 16) for n in (2, 8)])
    show(doc, "text", "-o", f"lmbench:{tmp_path}/db1.0")
    summary = run("sh", os.environ["PEER_GETSUMMARY"], "db1.0", cwd=tmp_path).stdout
    assert re.search(r"db1 +Linux 6.1.0 2.0000 2.1600 +8.1600", summary)


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "csv"])
def test_no_control_character_gets_through(format):
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", show(awkward(), format).stdout)


def test_text_stays_text_in_each_syntax():
    doc = awkward()
    assert json.loads(show(doc, "json").stdout)["hosts"][0]["labels"] == {AWKWARD: AWKWARD}
    suite = ElementTree.fromstring(show(doc, "junit").stdout)[0]
    assert suite.get("hostname").startswith(AWKWARD.split("\n")[0] + "\\x0a")
    assert any('<b>&\\"it\\\\s\\"' in dict(labels).get("host", "") for _, labels in series(doc))
    assert "<b>&" not in show(doc, "html").stdout
    markdown = show(doc, "markdown").stdout
    assert '&lt;b&gt;&amp;"it\\\\s" \\| \\*x\\* \\`y\\` \\[z\\](u)' in markdown
    rows = [line for line in markdown.splitlines() if line.startswith("|")]
    assert len({len(re.findall(r"(?<!\\)\|", row)) for row in rows}) == 1


@pytest.mark.parametrize("seed", range(12))
def test_any_field_may_be_unknown_or_absurd(tmp_path, seed):
    chance = random.Random(seed)
    doc = [MIXED, fleet([2000, 2100, 3000]), result(matrix([0, 1, 2, 3]))][seed % 3]
    doc = copy.deepcopy(doc)
    for record in doc["hosts"]:
        record["caches"] = CACHES
    for record in doc["points"] + doc["hosts"]:
        for key in chance.sample(sorted(set(record) - {"processes", "host", "status"}), 4):
            record[key] = None
        for key in ("switch_ns", "hop_ns"):
            if record.get(key) and chance.random() < 0.3:
                record[key]["median"] = chance.choice([0, -5.0, 1e300, 1e-300])
    formats = [name for name in FORMATS if name not in ("lmbench", "json", "csv")]
    show(doc, "json", *(word for name in formats for word in ("-o", f"{name}:{tmp_path}/{name}")))
    for name in formats:
        assert not re.search(r"\bnan\b|\(null\)", (tmp_path / name).read_text()), name


def test_lmbench_reads_back_with_its_unstable_rows_and_its_policy():
    fifo = {"sched": "fifo", "priority": 80}
    doc = result([point(2, **fifo), point(4, status="unstable", **fifo), point(4, 16, **fifo)])
    back = run(CTXBENCH, "show", "-", "--format", "json", input=show(doc, "lmbench").stdout)
    points = json.loads(back.stdout)["points"]
    assert [each["status"] for each in points] == ["imported", "unstable", "imported"]
    assert all(fifo.items() <= each.items() for each in points)


@pytest.mark.parametrize("placement, value", [("spread", "UNIQUE"), ("balanced", "BALANCED")])
def test_lmbench_keeps_an_imported_placement(placement, value):
    doc = result([point(status="imported", placement=placement, rings=2)])
    assert f"[LMBENCH_SCHED: {value}]" in show(doc, "lmbench").stdout


def test_json_numbers_are_reals_of_ten_digits():
    dice = random.Random(1)
    values = [0, 2280, 0.1, 0.00005, -0.25, -1e-7, 9999999999, 9999999999.5, 1e10, 1234.567890123]
    values += [round(dice.uniform(-1, 1) * 10 ** (i % 13), i % 7) for i in range(400)]
    doc = result([point(cv_percent=each, runs=[]) for each in values])
    numbers = [each["cv_percent"] for each in json.loads(show(doc, "json").stdout)["points"]]
    assert numbers == [float(f"{each:.10g}") for each in values]
    assert all(isinstance(number, float) for number in numbers)


def test_released_csv_columns_keep_their_names():
    for name, header in json.loads((FIXTURES / "released-csv-headers.json").read_text()).items():
        table = run(CTXBENCH, "show", FIXTURES / "version-1" / f"{name}.json", "--format", "csv")
        assert set(table.stdout.splitlines()[0].split(",")) >= set(header.split(","))


@pytest.mark.parametrize("name", "budget compare matrix ops plan reproduce run trace".split())
def test_mail_is_narrow_ascii_with_the_set_up_and_no_advice(name):
    path = FIXTURES / "version-1" / f"{name}.json"
    doc = json.loads(path.read_text())
    mail = run(CTXBENCH, "show", path, "--format", "mail").stdout
    assert mail.isascii() and max(map(len, mail.splitlines())) <= 76
    assert shlex.join(doc["tool"]["command"]) in mail.replace("\\\n", "")
    assert doc["tool"]["version"] in mail and "envcheck" not in mail
    for about in doc["hosts"][:1]:
        assert all(about[key] in mail for key in ("name", "kernel", "cpu_model"))


@pytest.mark.parametrize(
    "label, printed",
    [
        ("a’; touch b; ’", "a<U+2019>; touch b; <U+2019>"),
        ("a≠b “c”", "a<U+2260>b <U+201C>c<U+201D>"),
        ("it's a long label, " * 9, "it's a long label, " * 9),
        ("ends in a backslash\\", "ends in a backslash\\"),
        ("a" * 70 + "\\'s long label" * 9, "a" * 70 + "\\'s long label" * 9),
        ("two\nlines " * 12, "two\\x0alines " * 12),
    ],
)
def test_a_shell_reads_the_command_of_a_mail_word_for_word(label, printed):
    before, after = ["ctxbench", "run", "--label"], ["--size", "0,16,64"] * 6
    mail = show(result([point()], tool={"command": [*before, label, *after]}), "mail").stdout
    command = mail[mail.index("ctxbench run") :].split("\n\n")[0].split("\nHost:")[0]
    words = run("sh", "-c", f"printf '%s\\n' {command}").stdout.splitlines()
    assert words == [*before, printed, *after]


def test_mail_folds_and_spells_out_any_text():
    facts = {"governor": "powersave", "schedstats": "0", "sched_ext": "scx_lavd"}
    about = host("café-日本", kernel="6" * 200, facts=facts)
    mail = show(
        result([point(n, kb) for n in range(2, 40) for kb in (0, 4)], [about]), "mail"
    ).stdout
    assert mail.isascii() and [line for line in mail.splitlines() if len(line) > 76] == ["6" * 200]
    assert "cafe-<U+65E5><U+672C>" in mail
    assert "governor=powersave sched_ext=scx_lavd" in mail and "schedstats" not in mail
