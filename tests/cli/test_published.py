"""ctxbench published, and ctxbench reproduce."""

import csv
import json
import os
import re

import pytest
from made_up import host, matrix, point, result
from support import CTXBENCH, MEASURED, QUICK, document, reference_data, refusal, run

STEADY = ("--min-time", "0", "--max-time", "100s", "--keep-all", "--cv", "100000")
MAIL = 'Without the patch:\n"size=0k ovr=1.00\n2 3.00\nWith the patch:\n"size=0k ovr=1.00\n2 2.00\n'


def ids(*words):
    return [entry["name"] for entry in document(CTXBENCH, "published", *words)["hosts"]]


def test_every_figure_of_the_reference_table_is_built_in():
    with reference_data("published.csv").open() as table:
        rows = list(csv.DictReader(table))
    listed = document(CTXBENCH, "published")
    built_in = []
    for figure in listed["reproduction"]["figures"]:
        entry = listed["hosts"][figure["host"]]
        traits = [entry["labels"]["system"], *map(entry.get, ("cpu_model", "arch", "kernel"))]
        numbers = [figure[key] for key in ("size_bytes", "processes", "published_ns")]
        built_in.append(([*traits, entry["source"], *numbers], figure))
    for row in rows:
        traits = [row[key] or None for key in ("system", "cpu", "arch", "kernel", "source")]
        ns = round(float(row["usec"]) * 1000, 3)
        wanted = [*traits, int(row["size_kb"]) * 1024, int(row["processes"]), ns]
        figures = [figure for key, figure in built_in if key == wanted]
        assert figures, row
        if ends := re.search(r"min ([\d.]+), max ([\d.]+)", row["conditions"]):
            found = [figures[0]["range_low_ns"] / 1000, figures[0]["range_high_ns"] / 1000]
            assert found == pytest.approx([float(end) for end in ends.groups()])
        if "pinning not stated" in row["conditions"]:
            assert "placement" not in listed["points"][figures[0]["published_index"]]


def test_each_id_finds_its_entry_alone_and_can_be_planned():
    for name in ids():
        assert ids(name) == [name]
        plan = document(CTXBENCH, "reproduce", name, "--dry-run")["points"]
        assert {(p["status"], p["method"]) for p in plan} == {("planned", "lat_ctx")}


def test_search_takes_every_word_in_either_case():
    assert ids("VISIONFIVE", "5.15") == ["visionfive-2"]
    assert "no published entry mentions 'zx81'" in refusal(CTXBENCH, "published", "zx81")


def test_the_list_has_a_line_for_each_entry_and_an_entry_has_its_source():
    lines = run(CTXBENCH, "published").stdout.splitlines()
    assert set(ids()) <= {line.split()[0] for line in lines if line}
    entry = run(CTXBENCH, "published", "ti-j7200").stdout
    assert re.search(r"128k +2 +5\.33 +5\.02–5\.55", entry)
    assert re.search("pinning +not stated", entry) and "https://github.com/TexasInstr" in entry


@pytest.mark.parametrize(
    "name, placement, sched, priority",
    [
        ("tuning-guide", "same-cpu", "fifo", 80),
        ("phytium-n90-vhe", "same-cpu", "other", None),
        ("visionfive-2", "unpinned", "other", None),
        ("ti-j7200-evm", "unpinned", "other", None),  # not stated
        ("nezha-d1", "same-cpu", "other", None),  # unpinned, on its only CPU
    ],
)
def test_the_plan_follows_the_source(name, placement, sched, priority):
    theirs = document(CTXBENCH, "published", name)["points"]
    ours = document(CTXBENCH, "reproduce", name, "--dry-run")["points"]
    assert [(p["size_bytes"], p["processes"]) for p in ours] == [
        (p["size_bytes"], p["processes"]) for p in theirs
    ]
    assert {(p["placement"], p["sched"], p.get("priority")) for p in ours} == {
        (placement, sched, priority)
    }


@pytest.mark.ring
def test_reproducing_an_entry(tmp_path):
    saved = tmp_path / "saved.json"
    text = run(CTXBENCH, "reproduce", "phytium-n90-vhe", *STEADY, "-o", saved).stdout
    doc = json.loads(saved.read_text())
    for figure in doc["reproduction"]["figures"]:
        ours, theirs = (
            doc["points"][figure[f"{side}_index"]] for side in ("measured", "published")
        )
        assert (ours["host"], ours["status"], theirs["host"]) == (0, "stable", 1)
        assert (ours["processes"], ours["size_bytes"]) == (
            theirs["processes"],
            theirs["size_bytes"],
        )
        ratio = ours["switch_ns"]["median"] / theirs["switch_ns"]["median"]
        assert figure["ratio"] == pytest.approx(ratio)
        ends = [ours["switch_ns"][end] / figure["published_ns"] for end in ("ci_low", "ci_high")]
        assert (figure["agreement"] == "within") == (0.85 <= ends[0] and ends[1] <= 1.15)
    standings = {c["name"]: c["standing"] for c in doc["reproduction"]["conditions"]}
    assert [standings[name] for name in ("pinning", "build_flags", "clock")] == [
        "same",
        "unstated",
        "unknown",
    ]
    assert text.startswith("phytium-n90-vhe: ") and text.count("not stated  ") == 1
    assert run(CTXBENCH, "show", saved).stdout == text


@pytest.mark.ring
def test_the_published_range_counts_where_there_is_one(tmp_path):
    listed = document(CTXBENCH, "published", "ti-j7200-evm")
    ranges = [(-1e12, 1e12), (1e11, 1e12), (-1e12, -1e11)]
    del listed["reproduction"]["figures"][3:]
    for figure, (low, high) in zip(listed["reproduction"]["figures"], ranges):
        figure.update(range_low_ns=low, range_high_ns=high)
    doc = document(CTXBENCH, "reproduce", "-", *QUICK, input=json.dumps(listed), status=3)
    figures = doc["reproduction"]["figures"]
    assert [figure["agreement"] for figure in figures] == ["within", "below", "above"]
    assert all(figure["unstable"] for figure in figures)
    text = run(CTXBENCH, "show", "-", input=json.dumps(doc)).stdout
    assert "(unstable)" in text and "no figure can be judged" in text


def test_reproducing_a_log_takes_its_command(tmp_path):
    log = '$ taskset -c 1 lat_ctx -P 2 -s 16 2 4\n\n"size=16k ovr=1.00\n2 2.00\n4 3.00\n'
    plan = document(CTXBENCH, "reproduce", "-", "--dry-run", input=log)["points"]
    assert [(p["processes"], p["size_bytes"], p["rings"], p["placement"]) for p in plan] == [
        (2, 16384, 2, "same-cpu"),
        (4, 16384, 2, "same-cpu"),
    ]


@pytest.mark.ring
def test_what_several_hosts_share_is_measured_once_and_the_rest_is_named():
    theirs = result([point(), point(host=1, ns=5000), *matrix([0, 1])], [host("a"), host("b")])
    doc = document(CTXBENCH, "reproduce", "-", *QUICK, input=json.dumps(theirs), status=MEASURED)
    figures = doc["reproduction"]["figures"]
    assert [(f["host"], f["measured_index"], f["published_ns"]) for f in figures] == [
        (1, 0, 2280),
        (2, 0, 5000),
    ]
    methods = [c for c in doc["reproduction"]["conditions"] if c["name"] == "method"]
    assert [(c["published"], c["measured"]) for c in methods] == [("paired", "lat_ctx")] * 2
    assert any("1 of 3" in finding["text"] for finding in doc["findings"])


@pytest.mark.ring
def test_the_same_cpu_model_is_not_called_different_hardware():
    ours = document(CTXBENCH, "run", "--procs", "2", *QUICK, status=MEASURED)
    if not ours["hosts"][0]["cpu_model"]:
        pytest.skip("this host does not name its CPU")
    text = run(CTXBENCH, "reproduce", "-", *QUICK, input=json.dumps(ours), status=MEASURED).stdout
    assert "the same CPU model" in text and "hardware differs" not in text


@pytest.mark.parametrize(
    "arguments, text, message",
    [
        ([], "", "name one file, or one id"),
        (["tuning-guide", "--placement", "same-cup"], "", "did you mean 'same-cpu'?"),
        (["tuning-guide", "--sched", "fifo:0"], "", "priority"),
        (["tuning-guide", "--rings", "0"], "", "--rings"),
        (["tuning-guide", "--series", "1"], "", "is for a file"),
        (["-", "--series", "patch"], MAIL, "1 'Without the patch', 2 'With the patch'"),
        (["-", "--series", "3"], MAIL, "fits no series"),
        (["tuning-gide"], "", "did you mean 'tuning-guide'?"),
        (["no/such/file.txt"], "", "neither a published id nor a file"),
        (["-"], json.dumps(result(matrix([0, 1]))), "no switch cost to reproduce"),
    ],
)
@pytest.mark.ring
def test_what_cannot_be_reproduced(arguments, text, message):
    assert message in refusal(CTXBENCH, "reproduce", *arguments, input=text)


@pytest.mark.ring
def test_the_time_limit_is_that_of_any_command():
    command = (CTXBENCH, "reproduce", "phytium-n90-vhe", *QUICK)
    assert document(*command, status=3)["rule"]["max_time_ns"] >= 25e9
    assert document(*command, "--max-time", "9s", status=3)["rule"]["max_time_ns"] == 9e9


def test_balanced_rings_get_a_cpu_each():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    log = '$ LMBENCH_SCHED=BALANCED lat_ctx -P 2 -s 0 2\n"size=0k ovr=1.33\n2 2.29\n'
    plan = run(CTXBENCH, "reproduce", "-", "--dry-run", "--format", "json", input=log)
    (planned,) = json.loads(plan.stdout)["points"]
    a, b, c, d = planned["member_cpus"]
    assert (planned["status"], planned["placement"]) == ("planned", "balanced")
    assert a == b != c == d


@pytest.mark.parametrize(
    "fields, reason",
    [
        ({"placement": "balanced", "rings": 16000}, "16000 rings need"),
        ({"placement": "odd"}, "unknown placement 'odd'"),
        ({"sched": "deadline"}, "unknown scheduling policy 'deadline'"),
        ({"transport": "shm"}, "unknown transport 'shm'"),
    ],
)
def test_what_cannot_be_run_is_skipped_beside_what_can(fields, reason):
    theirs = json.dumps(result([point(**fields), point(4)]))
    plan = run(CTXBENCH, "reproduce", "-", "--dry-run", "--format", "json", input=theirs)
    skipped, planned = json.loads(plan.stdout)["points"]
    assert (skipped["status"], planned["status"]) == ("skipped", "planned")
    assert reason in skipped["reason"]


@pytest.mark.ring
def test_a_skipped_point_does_not_count_as_the_same_condition():
    theirs = json.dumps(result([point(transport="pigeon")]))
    done = run(CTXBENCH, "reproduce", "-", input=theirs, status=2)
    assert "nothing can be measured: unknown transport" in done.stderr
    assert re.search("unchecked .*pinning: same-cpu there", done.stdout)


def test_the_ranges_of_the_tuning_guide():
    figures = document(CTXBENCH, "published", "tuning-guide")["reproduction"]["figures"]
    ranges = [(each["processes"], each["range_low_ns"], each["range_high_ns"]) for each in figures]
    assert ranges == [(2, 1500, 2500), (4, 2000, 3000), (8, None, None), (16, 3000, 4000)]


@pytest.mark.parametrize("word, ns", [("1", 3000), ("without", 3000), ("with the patch", 2000)])
@pytest.mark.ring
def test_one_series_is_reproduced(word, ns):
    doc = document(
        CTXBENCH, "reproduce", "-", "--series", word, *QUICK, input=MAIL, status=MEASURED
    )
    assert [figure["published_ns"] for figure in doc["reproduction"]["figures"]] == [ns]


@pytest.mark.ring
def test_options_state_what_the_source_does_not_and_overrule_what_it_does():
    options = ("--placement", "same-cpu", "--sched", "batch", "--rings", "2", "--series", "1")
    text = "$ lat_ctx -s 0 2\n" + MAIL
    doc = document(CTXBENCH, "reproduce", "-", *options, *QUICK, input=text, status=MEASURED)
    assert [(p["placement"], p["sched"], p["rings"]) for p in doc["points"]] == [
        ("same-cpu", "batch", 2),
        ("same-cpu", "batch", 1),
    ]
    standings = {c["name"]: c["standing"] for c in doc["reproduction"]["conditions"]}
    assert [standings[name] for name in ("pinning", "sched", "rings")] == [
        "same",
        "same",
        "differs",
    ]


def test_a_policy_takes_its_priority_with_it():
    plan = document(CTXBENCH, "reproduce", "tuning-guide", "--sched", "other", "--dry-run")
    assert {(p["sched"], p.get("priority")) for p in plan["points"]} == {("other", None)}


@pytest.mark.ring
def test_conditions_name_mitigations_and_not_vulnerabilities():
    states = {
        "meltdown": "Mitigation: PTI",
        "mds": "Mitigation: Clear CPU buffers; SMT vulnerable",
        "srbds": "Not affected",
        "spectre_v2": "Mitigation: Retpolines; IBPB: conditional; STIBP: disabled; BHI: Vulnerable",
        "tsx_async_abort": "Mitigation: Clear CPU buffers; SMT disabled",
    }
    theirs = json.dumps(result([point()], [host(mitigations=states)]))
    doc = document(CTXBENCH, "reproduce", "-", *QUICK, input=theirs, status=MEASURED)
    (condition,) = [c for c in doc["reproduction"]["conditions"] if c["name"] == "mitigations"]
    assert condition["published"] == "PTI, Clear CPU buffers, Retpolines, IBPB: conditional"


@pytest.mark.parametrize(
    "arch, cpu, nearest",
    [
        ("x86_64", "AMD EPYC 9654 96-Core Processor", "ryzen-9950x"),
        ("x86_64", "Intel(R) Xeon(R) Gold 6338", "ice-lake-laptop"),
        ("riscv64", "unknown", None),
    ],
)
def test_without_an_id_the_nearest_entries_are_suggested(tmp_path, arch, cpu, nearest):
    files = {
        "proc/sys/kernel/arch": arch,
        "proc/cpuinfo": f"processor: 0\nmodel name: {cpu}",
        "sys/devices/system/cpu/online": "0",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    message = refusal(CTXBENCH, "reproduce", "--dry-run", "--root", tmp_path)
    entries = {entry["name"]: entry for entry in document(CTXBENCH, "published")["hosts"]}
    named = [word for word in message.split() if word in entries]
    assert [entries[name]["arch"] for name in named] == [arch] * 3
    assert nearest in (None, named[0])
