"""Writing loses nothing: no input, no other output, and no warning."""

import csv
import io
import json
import os
import re
import shutil
import subprocess

import pytest
from made_up import host, point, result, show
from readers import BLOCK, saved
from support import CTXBENCH, ENVCHECK, FIXTURES, MEASURED, QUICK, refusal, run

DOCUMENT = json.dumps(result([point()]))
POLICY = "# edited\n[checks]\nrequire = governor\n"
ENDLESS = ("--min-time", "1h", "--max-time", "2h")


@pytest.mark.parametrize(
    "arguments",
    [
        "show log.txt -o log.txt",
        "show log.txt -o json:./log.txt",
        "show log.txt -o hard.txt",
        "show soft.txt -o log.txt",
        "show b.json empty.txt -o empty.txt",
        "show b.json -o csv:b.json",
        "compare b.json b.json -o b.json",
        "reproduce b.json -o b.json",
        "run --baseline log.txt -o log.txt",
        "run --baseline log.txt -o lmbench:log.txt",
        "run --baseline two.json -o two.json",
        "run --baseline ops.json -o ops.json",
        "trace --baseline b.json --timeline b.json",
        "show later.json b.json -o later.json",
        "validate --policy site.ini -o text:site.ini",
        "show b.json -o a.json -o csv:./a.json",
        "show b.json -o a.json -o to-a.csv",
    ],
)
def test_an_output_never_destroys_an_input_or_another_output(tmp_path, arguments):
    inputs = {
        "log.txt": BLOCK,
        "b.json": DOCUMENT,
        "two.json": json.dumps(result([point(), point(host=1)], [host("db1"), host("db2")])),
        "ops.json": (FIXTURES / "version-1/ops.json").read_text(),
        "later.json": json.dumps({**result([point()]), "later": 1}),
        "site.ini": POLICY,
        "empty.txt": "notes",
    }
    for name, text in inputs.items():
        saved(tmp_path, text, name)
    os.link(tmp_path / "log.txt", tmp_path / "hard.txt")
    (tmp_path / "soft.txt").symlink_to("log.txt")
    (tmp_path / "to-a.csv").symlink_to("a.json")

    def files():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.exists()}

    before = files()
    refused = run(CTXBENCH, *arguments.split(), cwd=tmp_path, status=2)
    assert refused.stdout == "" and re.search("is an input|cannot hold both", refused.stderr)
    assert files() == before


def test_a_file_collects_the_hosts_of_others(tmp_path):
    everything = saved(tmp_path, DOCUMENT, "all.json")
    for name in "db2", "db3":
        other = saved(tmp_path, json.dumps(result([point()], [host(name)])), "new.json")
        run(CTXBENCH, "show", everything, other, "-o", everything)
    doc = json.loads(everything.read_text())
    assert [doc["hosts"][each["host"]]["name"] for each in doc["points"]] == ["db1", "db2", "db3"]


def test_envcheck_keeps_its_policy_and_its_capture(tmp_path):
    policy = saved(tmp_path, POLICY, "site.ini")
    assert "is an input" in refusal(ENVCHECK, "--policy", policy, "-o", f"text:{policy}")
    assert "exists" in refusal(ENVCHECK, "policy", "-o", policy)
    assert policy.read_text() == POLICY

    run(ENVCHECK, "capture", tmp_path / "db1")
    cpuinfo = tmp_path / "db1/proc/cpuinfo"
    before = cpuinfo.read_text()
    assert "is an input" in refusal(ENVCHECK, "--root", tmp_path / "db1", "-o", f"json:{cpuinfo}")
    assert cpuinfo.read_text() == before


@pytest.mark.parametrize("more", [(), ("--label", "a=b")], ids=["arithmetic", "on this host"])
def test_a_budget_with_a_given_cost_replaces_a_file(tmp_path, more):
    path = saved(tmp_path, DOCUMENT, "b.json")
    run(CTXBENCH, "budget", "--cost", "2us", "--rate", "1000", *more, "-o", path)
    assert json.loads(path.read_text())["kind"] == "budget"


def test_standard_input_is_an_input_too(tmp_path):
    log = saved(tmp_path, BLOCK, "log.txt")
    with log.open() as stream:
        refusal(CTXBENCH, "show", "-", "-o", log, stdin=stream)
    assert log.read_text() == BLOCK


def test_a_document_may_be_rewritten_and_a_baseline_rolled(tmp_path):
    path = saved(tmp_path, DOCUMENT, "b.json")
    run(CTXBENCH, "show", path, "-o", path)
    assert path.read_text() == show(json.loads(DOCUMENT), "json").stdout
    run(CTXBENCH, "run", "--baseline", path, "-o", path, *QUICK, status=MEASURED)
    assert json.loads(path.read_text())["rule"]["baseline"] == str(path)


@pytest.mark.parametrize(
    "arguments",
    [
        "ops --format lmbench",
        "budget --interval 1h -o a.lmbench",
        "budget --interval 1h --cost 2us --format gha",
        "run --transport futex --format lmbench",
        "run --dry-run --format bencher",
        "run --dry-run -o a.svg",
        "budget --interval 1h -o a.svg",
    ],
)
def test_a_format_that_cannot_hold_the_result_is_refused_at_once(tmp_path, arguments):
    message = refusal(CTXBENCH, *arguments.split(), *ENDLESS, cwd=tmp_path, timeout=60)
    assert "cannot hold this result" in message


@pytest.mark.parametrize("format", "csv junit bencher gha lmbench prometheus".split())
def test_a_warning_goes_to_standard_error_if_the_format_has_no_place_for_it(tmp_path, format):
    findings = [
        {"id": "keep-all", "warning": True, "text": "a doubt"},
        {"id": "x", "text": "a note"},
    ]
    doc = result([point()], findings=findings)
    assert show(doc, format).stderr == "ctxbench: a doubt\n"
    assert show(doc, "json", "-o", f"{format}:{tmp_path}/out").stderr == "ctxbench: a doubt\n"
    assert show(doc, "json").stderr == ""


def test_prometheus_carries_warnings():
    doc = result([point()], findings=[{"host": 0, "id": "keep-all", "warning": True, "text": "x"}])
    lines = show(doc, "prometheus").stdout.splitlines()
    (line,) = [line for line in lines if line.startswith("ctxbench_warning{")]
    assert 'id="keep-all"' in line and line.endswith(" 1")


@pytest.mark.ring
def test_renaming_the_program_changes_no_label(tmp_path):
    for program, arguments in (ENVCHECK, ["--only", "smt"]), (CTXBENCH, ["ops", "add", *QUICK]):
        labels = []
        for path in program, shutil.copy(program, tmp_path / "renamed"):
            text = run(path, *arguments, "--format", "prometheus", status=None).stdout
            labels.append({part.split('"')[0] for part in text.split('command="')[1:]})
        assert labels == [{"envcheck" if program == ENVCHECK else "ops"}] * 2


def test_a_fifo_without_a_reader_holds_nothing_back(tmp_path):
    os.mkfifo(tmp_path / "fifo.json")
    command = [CTXBENCH, "show", saved(tmp_path, DOCUMENT), "-o", "fifo.json", "-o", "a.json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline()
            written = (tmp_path / "a.json").read_text()
            assert (tmp_path / "fifo.json").read_text() == written
            assert child.wait(60) == 0
        finally:
            child.kill()


@pytest.mark.parametrize("call", ["fsync", "rename,renameat,renameat2"])
def test_being_killed_leaves_no_draft_for_good(tmp_path, call):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    command = [CTXBENCH, "show", saved(tmp_path, DOCUMENT), "-o", saved(tmp_path, "old", "a.json")]
    run("strace", "-o", os.devnull, "-e", f"inject={call}:signal=KILL", *command, status=(-9, 137))
    assert (tmp_path / "a.json").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2 + (call != "fsync")
    run(*command)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.json", "input"]


def test_a_closed_pipe_needs_no_message():
    reader, writer = os.pipe()
    os.close(reader)
    done = run(CTXBENCH, "published", stdout=writer, status=2)
    os.close(writer)
    assert done.stderr == ""


def test_a_mail_address_is_no_link_in_markdown():
    markdown = show(result([point()], [host(labels={"by": "me@db1.example"})]), "markdown").stdout
    assert "me@<!-- -->db1.example" in markdown


@pytest.mark.parametrize("keys", [("a\x1b", "a\\x1b"), ("a", "a ", "A")])
def test_no_two_labels_share_a_csv_column(keys):
    labels = {key: f"value {n}" for n, key in enumerate(keys)}
    text = show(result([point()], [host(labels=labels)]), "csv").stdout
    (row,) = csv.DictReader(io.StringIO(text))
    assert set(labels.values()) <= set(row.values())
    back = json.loads(run(CTXBENCH, "show", "-", "--format", "json", input=text).stdout)
    assert sorted(back["hosts"][0]["labels"].values()) == sorted(labels.values())


@pytest.mark.parametrize(
    "text",
    [
        lambda: '{"format": "ctxbench", "x": [' + "{}," * 2_000_000 + "{}]}",
        lambda: "size_kb,processes,usec\n" + "".join(f"{n},2,1\n" for n in range(100_001)),
        lambda: '"size=0k ovr=1\n' + "2 1\n" * 1_000_002,
    ],
)
def test_a_small_file_that_would_take_much_memory_is_refused(text):
    assert "the limit" in refusal(CTXBENCH, "show", "-", input=text())


def test_our_own_csv_claims_no_number_of_runs():
    table = show(result([point(n, kb) for n in (2, 4) for kb in (0, 4)]), "csv").stdout
    assert " 0 runs" not in run(CTXBENCH, "show", "-", input=table).stdout
