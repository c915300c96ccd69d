"""ctxbench explain: its rings on this host, and its result in every format."""

import csv
import io
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from made_up import PARTS, explained, show
from processes import CPU, Held, as_ordinary_user, require
from support import CTXBENCH, MEASURED, QUICK, ROOT, document, refusal, run
from wording import assert_golden

EXPLAIN = (CTXBENCH, "explain", "--cpus", CPU)
HIDDEN = explained(switch=None, wake_up=None, unknown_ns=2300)


def medians(explanation):
    return {part["name"]: part["ns"]["median"] for part in explanation["parts"] if part["ns"]}


@pytest.mark.ring
def test_the_parts_add_up_to_the_hop_without_root():
    doc = document(*as_ordinary_user(), *EXPLAIN, *QUICK, status=3)
    found = doc["explanation"]
    unknown_ns = (found.get("unknown_ns") or {"median": 0})["median"]
    assert [part["name"] for part in found["parts"]] == list(PARTS)
    assert sum(medians(found).values()) + unknown_ns == pytest.approx(found["hop_ns"]["median"])
    assert found["perf_pipe_ns"]["median"] == pytest.approx(2 * found["hop_ns"]["median"])
    assert (doc["kind"], found["status"], found["rounds"]) == ("explanation", "unstable", 3)
    assert all(run["ns"] > 0 for run in doc["points"][0]["runs"])
    assert all(run["yields_per_hop"] > 0.9 for run in doc["points"][2]["runs"])


@pytest.mark.ring
def test_work_that_is_planted_beside_the_switch_is_not_in_the_calls():
    options = ("--with", "spin:200us", "--min-time", 0, "--max-runs", 5, "--keep-all")
    found = document(*EXPLAIN, *options, status=3)["explanation"]
    assert medians(found)["kernel-entry"] + medians(found)["pipe"] < found["hop_ns"]["median"] / 4


@pytest.mark.ring
@pytest.mark.parametrize("tasks", ["process", "thread"])
def test_the_members_have_a_name_of_their_own(tasks):
    with Held(CTXBENCH, "run", "--procs", 2, "--tasks", tasks, *QUICK) as command:
        files = [
            file for pid in command.hold() for file in Path(f"/proc/{pid}/task").glob("*/comm")
        ]
        assert [file.read_text() for file in files] == ["ctx-member\n"] * 2
        assert Path(f"/proc/{command.pid}/comm").read_text() == "ctxbench\n"


@pytest.mark.ring
def test_the_guides_perf_lines_show_the_ring(tmp_path):
    require("perf", "record", "-o", tmp_path / "try.data", "--")
    guide = (ROOT / "docs" / "guide" / "kernel-change.md").read_text()
    record, report = re.search(
        r"^(perf record .*)\n(perf report .*)$", guide, re.MULTILINE
    ).groups()
    tools = {"PATH": f"{CTXBENCH.parent}:{Path(shutil.which('perf')).parent}:/usr/bin:/bin"}
    options = dict(cwd=tmp_path, env=tools | {"HOME": str(tmp_path)})
    run("sh", "-c", record, status=MEASURED, **options)
    shown = run("sh", "-c", report.replace("symbol", "comm,symbol"), **options).stdout
    assert "comm: ctx-member" in shown and re.search(r"^ +\d+\.\d+% ", shown, re.MULTILINE)


def test_golden_explanations():
    cases = {"whole": explained(), "with unknown parts": HIDDEN}
    assert_golden("explanations", {name: show(doc).stdout for name, doc in cases.items()})


@pytest.mark.parametrize("form", ["text", "markdown", "html", "mail"])
def test_every_report_has_perfs_figure(form):
    assert "8.00 usecs/op" in " ".join(show(explained(), form).stdout.split())


def test_the_svg_is_one_stacked_bar():
    boxes = ElementTree.fromstring(show(explained(), "svg").stdout).findall(".//{*}rect[@x]")
    bar = [(float(box.get("x")), float(box.get("width"))) for box in boxes[::2]]
    assert len({box.get("y") for box in boxes[::2]}) == 1
    assert [x for x, _ in bar[1:]] == pytest.approx([x + width for x, width in bar[:-1]], abs=0.2)
    scale = sum(width for _, width in bar) / sum(PARTS.values())
    assert [width / scale for _, width in bar] == pytest.approx(list(PARTS.values()), abs=2)


def test_the_parts_reach_the_formats_for_programs():
    rows = csv.DictReader(io.StringIO(show(explained(), "csv").stdout))
    assert {row["name"]: float(row["ns"]) for row in rows} == PARTS
    assert json.loads(show(explained(), "bencher").stdout)["part pipe"]["latency"]["value"] == 400
    metrics = show(HIDDEN, "prometheus").stdout
    assert re.findall(r'part_seconds{.*part="(.*?)"', metrics) == ["kernel-entry", "pipe", "address-space"]


@pytest.mark.parametrize(
    "doc, status", [(explained(), 0), (HIDDEN, 3), (explained(status="unstable"), 3)]
)
def test_the_status(doc, status):
    assert re.search(r"^ctxbench_status.* (\d)$", show(doc, "prometheus").stdout, re.M)[1] == str(
        status
    )


def test_each_host_keeps_its_parts_in_a_merge(tmp_path):
    for name, pipe in ("a", 400), ("b", 900):
        (tmp_path / name).write_text(json.dumps(explained(pipe=pipe)))
    hosts = document(CTXBENCH, "show", tmp_path / "a", tmp_path / "b")["hosts"]
    assert [medians(host["explanation"])["pipe"] for host in hosts] == [400, 900]


def test_bad_input():
    assert "did you mean 'ibpb'" in refusal(*EXPLAIN, "--with", "ibbp")
    assert "--with" in refusal(*EXPLAIN, "--with", "none,ibpb")
