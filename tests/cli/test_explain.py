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
UNHURRIED = ("--max-time", "1m")  # or a stall of the host could cost a round
HIDDEN = explained(switch=None, wake_up=None, unknown_ns=2300)


def medians(explanation):
    return {part["name"]: part["ns"]["median"] for part in explanation["parts"] if part["ns"]}


@pytest.mark.ring
def test_the_parts_add_up_to_the_hop_without_root():
    doc = document(*as_ordinary_user(), *EXPLAIN, *QUICK, *UNHURRIED, status=3)
    found = doc["explanation"]
    unknown_ns = (found.get("unknown_ns") or {"median": 0})["median"]
    assert [part["name"] for part in found["parts"]] == list(PARTS)
    assert sum(medians(found).values()) + unknown_ns == pytest.approx(found["hop_ns"]["median"])
    assert found["perf_pipe_ns"]["median"] == pytest.approx(2 * found["hop_ns"]["median"])
    assert (doc["kind"], found["status"], found["rounds"]) == ("explanation", "unstable", 3)
    assert all(run["ns"] > 0 for run in doc["points"][0]["runs"])
    assert any(run["yields_per_hop"] > 0 for run in doc["points"][2]["runs"])


@pytest.mark.ring
def test_work_that_is_planted_beside_the_switch_is_not_in_the_calls():
    options = ("--with", "spin:200us", "--min-time", 0, "--max-runs", 9, "--keep-all", *UNHURRIED)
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
    options = dict(cwd=tmp_path, env=tools | {"HOME": str(tmp_path), "DEBUGINFOD_URLS": ""})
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
    tracked = json.loads(show(explained(), "gha").stdout)
    assert [each["name"] for each in tracked[:5]] == [f"part {name}" for name in PARTS]
    metrics = show(HIDDEN, "prometheus").stdout
    assert re.findall(r'part_seconds{.*part="(.*?)"', metrics) == [
        "kernel-entry",
        "pipe",
        "address-space",
    ]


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


def compare(folder, base, new, *options, status):
    """Each side is a list of results."""
    for side, results in ("base", base), ("new", new):
        (folder / side).mkdir(exist_ok=True)
        for number, result in enumerate(results):
            (folder / side / f"{number}.json").write_text(json.dumps(result))
    return run(CTXBENCH, "compare", "base", "new", *options, status=status, cwd=folder).stdout


def change_of(folder, base, new, status=(0, 1, 3)):
    compared = json.loads(compare(folder, base, new, "--format=json", status=status))
    (change,) = compared["comparison"]["changes"]
    return change


@pytest.mark.parametrize("name", PARTS)
def test_compare_judges_the_hop_and_names_the_part_that_grew(tmp_path, name):
    grown = explained(**{name: PARTS[name] + 1000})
    change = change_of(tmp_path, [explained()], [grown], status=1)
    assert (change["quantity"], change["main_part"]) == ("hop", name)
    found = {part["name"]: part["change_ns"]["median"] for part in change["parts"]}
    assert found == pytest.approx({part: 1000 * (part == name) for part in PARTS}, abs=0.01)
    assert change_of(tmp_path, [grown], [explained()], status=0)["main_part"] == name


@pytest.mark.parametrize(
    "new, named",
    [
        (dict(pipe=451), "pipe"),  # each CI is from -20 to +30 ns
        (dict(pipe=449), None),
        (dict(pipe=440, switch=1140), None),
        (dict(pipe=900, switch=600), None),
        (dict(pipe=910, switch=None, wake_up=None, unknown_ns=2800), "pipe"),
        (dict(pipe=890, switch=None, wake_up=None, unknown_ns=2800), None),
    ],
)
def test_a_part_is_named_only_on_evidence(tmp_path, new, named):
    assert change_of(tmp_path, [explained()], [explained(**new)]).get("main_part") == named


@pytest.mark.parametrize("caveat", [dict(contended=True), dict(status="unstable")])
@pytest.mark.parametrize("added_ns, named", [(0, None), (3000, "address-space")])
def test_a_slow_core_is_not_taken_for_a_part(tmp_path, caveat, added_ns, named):
    times = PARTS | {"address-space": PARTS["address-space"] + added_ns}
    slowed = explained(**{name: 1.4 * ns for name, ns in times.items()})
    slowed["explanation"] |= caveat
    for sides in ([explained()], [slowed]), ([slowed], [explained()]):
        change = change_of(tmp_path, *sides)
        assert (change["parts_slowed"], change.get("main_part")) == (True, named)


def test_perfs_figure_is_for_the_same_settings():
    assert "under the same settings" in show(explained(ring={"with": "ibpb"})).stdout


def test_a_part_that_one_boot_lacks_is_unknown(tmp_path):
    change = change_of(tmp_path, [explained(boot="a")], [explained(boot="b"), HIDDEN])
    unknown = [part["name"] for part in change["parts"] if not part["change_ns"]]
    assert unknown == ["switch", "wake-up"]


def test_over_several_boots_a_part_has_the_ci_between_boots(tmp_path):
    base = [explained(boot=f"a{n}", address_space=-101 + 100 * n) for n in range(3)]
    new = [explained(boot=f"b{n}", address_space=899 + 100 * n) for n in range(3)]
    change = change_of(tmp_path, base, new)
    reach = 2.776 * 100 * (2 / 3) ** 0.5  # Student's t for 4 degrees of freedom
    wanted = dict(median=1000, ci_low=1000 - reach, ci_high=1000 + reach)
    assert change["parts"][-1]["change_ns"] == pytest.approx(wanted, abs=2)
    assert change["main_part"] == "address-space"


def test_golden_comparison_of_parts(tmp_path):
    ibpb = explained(address_space=3300, pipe=500, ring={"with": "ibpb"})
    reboot = explained(boot="b2", wake_up=1300)
    scenes = {
        "with IBPB": compare(tmp_path, [explained()], [ibpb], status=1),
        "a small rise after a reboot": compare(tmp_path, [explained()], [reboot], status=0),
    }
    assert_golden("compared-parts", scenes)
