"""lat_ctx's output, wherever it sits."""

import csv
import gzip
import json

import pytest
from readers import BLOCK, BLOCK_RUNS, RESULT_FILE, read, refused, runs, saved
from support import CTXBENCH, document, reference_data, refusal, run

REAL_FILES = [
    "console-script-ansi-crlf.log",
    "raw-azure-perfkit.0",
    "raw-phytium-n90.0",
    "raw-visionfive2.0",
    "summary-lmbench1.1.txt",
    "summary-visionfive2.out",
]


def prefixed(pattern, text=BLOCK):
    return "".join(pattern.format(n + 8) + line for n, line in enumerate(text.splitlines(True)))


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_give_their_points(name):
    with reference_data(f"lmbench-files/{name}.expected.csv").open() as table:
        expected = [tuple(float(cell) for cell in row) for row in list(csv.reader(table))[1:]]
    assert runs(document(CTXBENCH, "show", reference_data(f"lmbench-files/{name}"))) == expected


def test_a_real_summary_of_blank_cells_is_refused():
    path = reference_data("lmbench-files/summary-qnx-blank.out")
    assert "line 55: the context switch cells" in refusal(CTXBENCH, "show", path)


def test_only_what_a_block_states_is_known():
    doc = read(BLOCK)
    point = doc["points"][0]
    assert (point["status"], point["method"]) == ("imported", "lat_ctx")
    assert (point["switch_ns"]["median"], point["overhead_ns"]["median"]) == (2290, 1330)
    assert not {"placement", "rings", "sched", "transport"} & point.keys()
    assert (doc["hosts"][0]["name"], doc["hosts"][0]["source"]) == (None, "standard input")


@pytest.mark.parametrize(
    "text",
    [
        prefixed("> "),
        prefixed("> >  "),
        prefixed("\t"),
        prefixed("# "),
        prefixed("+"),
        prefixed("{:6}\t"),
        prefixed("{0}.{0} "),
        prefixed("[{:5}.000123] "),
        prefixed("2026-01-01T00:00:{:02}.1234567Z "),
        prefixed("Dec 31 23:59:{:02} db1 bench[41]: ").replace("Dec 31 23:59:11", "Jan  1 0:0:0"),
        prefixed("bench\tRun it\t2026-01-01T00:00:{:02}Z "),
        prefixed("\x1b[32m[10:00:{:02}]\x1b[0m [INFO] "),
        prefixed("\x1b]0;a title\x07\x1b[?2004l\r"),
        '7:"size=16k ovr=1.33\n8-2 2.29\n9-4 3.94\n10-8 14.10\n',
        BLOCK.replace("\n", "\r\n"),
        BLOCK.replace("\n", "\r\r\n"),
        BLOCK.replace("\n", "\r"),
        BLOCK.replace("\n", "\n\n"),
        BLOCK.replace("\n", "\r\0\n"),
        BLOCK.replace(" ", "\u00a0").replace('"', "\u201c"),
        BLOCK.replace(" ", "\t"),
        BLOCK.replace(".", ","),
        BLOCK.replace("=", "=3D").replace("2.29", "2.29=20"),
        BLOCK.replace('"', ""),
        BLOCK.replace('\n"', "<pre>&quot;").rstrip() + "</pre>",
        BLOCK.replace("size", "\x1b[01;31m\x1b[Ksize\x1b[m\x1b[K"),
        BLOCK.replace("3.94", "3.94  # the best of 3"),
        BLOCK.replace("4 3.94", "[   12.345678] hrtimer: interrupt took 5 ns\n4 3.94"),
        BLOCK.replace("2 2.29", "strace: Process 12 attached\n2 2.29"),
        BLOCK.rstrip(),
        "Times in us, size in KB, many processes\n" + BLOCK,
        BLOCK.replace("\n", " "),
        "> " + BLOCK.replace("\n", " ") + "\n",
        "".join(json.dumps({"MESSAGE": line, "pid": 7}) + "\n" for line in BLOCK.splitlines()),
        "[mount: tmpfs on /run (rw,size=14143068k)]\n" + BLOCK + '\n"stride=16\n32 1.50\n',
        "| Host | Status |\n" + "noise\n" * 50_000 + BLOCK,
        "x" * 600_000 + "\n" + "noise\n" * 50_000 + BLOCK,
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_a_block_reads_the_same_wherever_it_sits(text):
    assert runs(read(text)) == BLOCK_RUNS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings(tmp_path, encoding):
    path = saved(tmp_path, ("\U0001f600 noise\n" * 20_000 + BLOCK).encode(encoding))
    assert runs(document(CTXBENCH, "show", path)) == BLOCK_RUNS


def test_a_long_log_of_any_script_is_utf8():
    assert runs(read("修改前\U0001f600\n" * 40_000 + BLOCK)) == BLOCK_RUNS


def test_every_block_of_a_long_log_is_read():
    assert len(runs(read(BLOCK.replace("\n", "\r\n") * 9000))) == 27_000


def test_the_oldest_header():
    doc = read('"size=0 ovr=179\n2 71\n4 104\n\n"size=4 ovr=205\n2 80\n')
    assert runs(doc) == [(0, 2, 71), (0, 4, 104), (4, 2, 80)]
    assert doc["points"][0]["overhead_ns"]["median"] == 179_000


@pytest.mark.parametrize("above", ['"size=16k ovr=1.33', "$ lat_ctx -s 16 2 4"])
def test_rows_in_words(above):
    text = f"{above}\n2 processes: 1.68 microseconds\n4 processes:  2.5 µs\n"
    assert runs(read(text)) == [(16, 2, 1.68), (16, 4, 2.5)]


def test_rows_in_words_do_not_get_a_size_from_nowhere():
    doc = read("2 processes: 1.68 microseconds\n", warns="line 1: no header or command gives")
    assert doc["points"][0]["size_bytes"] is None


@pytest.mark.parametrize("prefix", ["", "> > ", "{:6}\t", "10:00:{:02} db1: ", " |  "])
def test_a_row_alone_takes_its_size_from_its_command(prefix):
    assert runs(read(prefixed(prefix, "$ lat_ctx -s 1M 2 2>&1 | tail -1\n2 40.10\n"))) == [
        (1024, 2, 40.1)
    ]


def test_repeated_blocks_are_runs_in_order():
    doc = read("".join(f'\n"size=0k ovr=1.00\n2 {cost}\n' for cost in ("3.00", "2.80", "3.90")))
    assert runs(doc) == [(0, 2, 3), (0, 2, 2.8), (0, 2, 3.9)]
    assert [point["switch_ns"]["median"] for point in doc["points"]] == [3000]


def test_a_result_file_gives_host_and_conditions():
    doc = read(RESULT_FILE)
    host, point = doc["hosts"][0], doc["points"][0]
    assert (host["name"], host["kernel"], host["arch"]) == ("db1", "6.1.0-9", "x86_64")
    assert (point["rings"], point["placement"]) == (4, "same-cpu")
    assert runs(doc) == BLOCK_RUNS


@pytest.mark.parametrize(
    "old, new, hosts, points",
    [
        ("2999 MHz", "3001 MHz", 1, 3),
        ("SYNC_MAX: 4", "SYNC_MAX: 1", 1, 6),
        ("SINGLE", "DEFAULT", 1, 6),
        ("SINGLE", "BALANCED", 1, 6),
        ("db1", "db2", 2, 6),
        ("6.1.0-9", "6.6.0", 2, 6),
        ("#1 SMP", "#2 SMP", 2, 6),
    ],
)
def test_result_files_are_joined_only_where_they_agree(tmp_path, old, new, hosts, points):
    texts = RESULT_FILE, RESULT_FILE.replace(old, new)
    paths = [saved(tmp_path, text, f"db.{n}") for n, text in enumerate(texts)]
    for doc in read("".join(texts)), document(CTXBENCH, "show", *paths):
        assert (len(doc["hosts"]), len(doc["points"]), len(runs(doc))) == (hosts, points, 6)


def test_logs_that_name_no_host_stay_apart(tmp_path):
    paths = [saved(tmp_path, BLOCK, name) for name in ("before", "after")]
    doc = document(CTXBENCH, "show", *paths)
    assert [host["source"] for host in doc["hosts"]] == [str(path) for path in paths]
    assert [point["host"] for point in doc["points"]] == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("names", [("node1", "node2"), ("10.0.0.1", "10.0.0.2")])
def test_interleaved_hosts_stay_apart(names):
    logs = prefixed(names[0] + ": "), prefixed(names[1] + ": ", BLOCK.replace("16k", "0k"))
    doc = read("".join(a + b for a, b in zip(*(log.splitlines(True) for log in logs))))
    found = {(doc["hosts"][p["host"]]["name"], p["size_bytes"]) for p in doc["points"]}
    assert found == {(names[0], 16384), (names[1], 0)} and len(doc["points"]) == 6


def test_prompts_name_hosts():
    prompts = (
        "root@db1:~# lat_ctx -s 16 2 4 8",
        "[me@db2 bin]$ ./bench.sh",
        "me@desk:~$ ssh -p 22 root@db3 lat_ctx -s 16 2 4 8",
        "me@desk:~$ cat saved.txt",
    )
    doc = read("".join(f"{prompt}\n{BLOCK}" for prompt in prompts))
    assert [host["name"] for host in doc["hosts"]] == ["db1", "db2", "db3", None]


@pytest.mark.parametrize(
    "command, stated",
    [
        ("lat_ctx -s 16 2 4 8", {"rings": 1}),
        ("./lat_ctx -P4 -s16k processes 2", {"rings": 4}),
        ("lat_ctx -P $n -s $size 2", {}),
        ("taskset 0x4 lat_ctx -s 16 2", {"rings": 1, "placement": "same-cpu"}),
        ("taskset -c 0,1 lat_ctx -s 16 2", {"rings": 1, "placement": "unpinned"}),
        ("LMBENCH_SCHED=unique lat_ctx -s 16 2", {"rings": 1, "placement": "spread"}),
        ("LMBENCH_SCHED=BALANCED lat_ctx -s 16 2", {"rings": 1, "placement": "same-cpu"}),
        ("LMBENCH_SCHED=BALANCED lat_ctx -P2 -s16 2", {"rings": 2, "placement": "balanced"}),
        ("chrt -f 80 lat_ctx -s 16 2", {"rings": 1, "sched": "fifo", "priority": 80}),
        ("taskset -c 1 true; lat_ctx -s 16 2", {"rings": 1}),
        ("lat_ctx -P 4 -s 64 2", {}),
        ("lat_ctx -P 4 -s 16 2; lat_ctx -P 2 -s 16 2", {}),
        ("lat_ctx -P 4 -s 16 2\nlat_ctx -P 2 -s 16 2", {}),
        ("lat_ctx -P 4 -s 16 2" + "\ntext" * 50, {}),
    ],
)
def test_a_command_gives_the_conditions_of_its_own_block(command, stated):
    point = read(f"$ {command}\n{BLOCK}")["points"][0]
    assert {
        k: point[k] for k in ("rings", "placement", "sched", "priority") if k in point
    } == stated


def test_a_loop_gives_the_conditions_of_all_its_blocks():
    loop = read(f"$ for i in 1 2; do taskset 1 lat_ctx -s 16 2 4 8; done\n{BLOCK}{BLOCK}")
    assert [(p["placement"], len(p["runs"])) for p in loop["points"]] == [("same-cpu", 2)] * 3


@pytest.mark.parametrize(
    "more, warning",
    [
        ("16 3.1x\n", "line 6: left out '16 3.1x'"),
        ("16 0.00\n", "line 6: left out '16 0.00'"),
        ("16 processes: -1.5 microseconds\n", "line 6: left out"),
        ("16 nan\n", "line 6: left out '16 nan'"),
        ("16 3.10 4.20\n", "line 6: left out '16 3.10 4.20'"),
        ("16 3.10 ms\n", "line 6: left out '16 3.10 ms'"),
        ("16 1,234\n", "line 6: left out '16 1,234'"),
        ("16 3.1", "line 6: left out '16 3.1': the file ends"),
        ("After the patch:\n2 1.49\n", "line 7: left out '2 1.49': other text"),
        ("Pipe bandwidth\n64 1234.50\n", "line 7: left out '64 1234.50': other text"),
        ('"size=0k ovr=1.00\n', "line 6: a lat_ctx header without any row"),
        ('"size=0k ovr=1.00   "size=0k ovr=2.00\n2 1.00   2 3.00\n', "line 6: left out"),
        ('"size=0x ovr=1.00\n2 1.00\n', "line 6: left out"),
        ("forking 2 processes: 300 microseconds\n", "line 6: left out"),
        ("2 processes: 1680 nanoseconds\n", "line 6: left out"),
    ],
)
def test_what_is_doubtful_is_left_out_aloud(more, warning):
    doc = read(BLOCK + more, warns=warning)
    assert runs(doc) == BLOCK_RUNS
    assert warning in doc["findings"][0]["text"]


def test_warnings_are_counted_past_the_twentieth():
    assert len(read(BLOCK + "16 nan\n" * 50, warns="30 more")["findings"]) == 21


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "empty; lat_ctx writes to standard error"),
        ("Usage: lat_ctx\nno more\n", "no figures in lines 1 to 2"),
        ("results\n2 2.29\n4 3.94\n", "line 2: rows without a size"),
        ('\n"size=0k ovr=1.33\n', "line 2: a lat_ctx header without any row"),
    ],
)
def test_a_file_without_figures_is_refused(text, cause):
    assert f"standard input: {cause}" in refused(text)


def test_files_that_are_not_text(tmp_path):
    assert "zcat" in refusal(CTXBENCH, "show", saved(tmp_path, gzip.compress(BLOCK.encode())))
    assert "Is a directory" in refusal(CTXBENCH, "show", tmp_path)
    assert "cannot open" in refusal(CTXBENCH, "show", tmp_path / "none")
    assert "name a file" in refusal(CTXBENCH, "show")


def test_the_limit_on_size(tmp_path):
    with (tmp_path / "large").open("wb") as large:
        large.truncate((256 << 20) + 1)
    assert "256 MiB" in refusal(CTXBENCH, "show", tmp_path / "large")
    endless = f"yes {'x' * 4000} | '{CTXBENCH}' show -"
    assert "256 MiB" in run("sh", "-c", endless, status=2).stderr


def test_our_own_lmbench_format_reads_back():
    text = run(CTXBENCH, "show", "-", "--format", "lmbench", input=RESULT_FILE).stdout
    doc = read(text)
    assert (runs(doc), doc["hosts"][0]["name"]) == (BLOCK_RUNS, "db1")


@pytest.mark.parametrize(
    "title",
    [
        "{} | CHANGED | rc=0 >>",
        "ok: [{}] => {{",
        "[1] 10:00:01 [SUCCESS] {}\nStderr:",
        "---------------\n{}\n---------------",
        "+ ssh -p 22 root@{} lat_ctx -s 16 2 4 8",
        "$ ssh {}\n$ lat_ctx -s 16 2 4 8",
        "{}:~ # lat_ctx -s 16 2 4 8",
        "{}:/root# lat_ctx -s 16 2 4 8",
    ],
)
def test_hosts_that_a_tool_or_a_prompt_names_stay_apart(title):
    doc = read("".join(f"{title.format(name)}\n{BLOCK}" for name in ("db1", "db2", "db1")))
    assert [host["name"] for host in doc["hosts"]] == ["db1", "db2"]
    assert [len(point["runs"]) for point in doc["points"]] == [2, 2, 2, 1, 1, 1]


def test_files_that_tail_printed_stay_apart():
    doc = read(f"==> a.txt <==\n{BLOCK}\n==> b.txt <==\n{BLOCK}")
    assert [host["source"] for host in doc["hosts"]] == ["a.txt", "b.txt"]


def test_an_exported_placement_holds_until_it_is_changed():
    steps = ("export LMBENCH_SCHED=SINGLE", "export LMBENCH_SCHED=UNIQUE", "unset LMBENCH_SCHED")
    doc = read("".join(f"me@db1:~$ {step}\nme@db1:~$ lat_ctx -s 16 2\n{BLOCK}" for step in steps))
    assert [point.get("placement") for point in doc["points"][::3]] == ["same-cpu", "spread", None]


@pytest.mark.parametrize(
    "pattern, quote", [('- {{"lvl": "target", "msg": "{}"}}\n', '\\"'), ("&gt; {}<br>\n", "&quot;")]
)
def test_a_header_whose_quotation_mark_is_escaped(pattern, quote):
    text = "".join(pattern.format(line) for line in BLOCK.replace('"', quote).splitlines())
    assert runs(read(text)) == BLOCK_RUNS


def test_an_escaped_quoting_mark_is_no_host():
    doc = read("me@db1:~$ true\n" + BLOCK + "$ ssh db2\n" + prefixed("&gt; "))
    assert [(host["name"], host.get("labels") or {}) for host in doc["hosts"]] == [
        ("db1", {}),
        ("db2", {}),
    ]


def test_an_export_holds_only_in_its_own_shell():
    run_on = 'me@{}:~$ lat_ctx -s 0 2\n"size=0k ovr=1.00\n2 2.00\n'.format
    doc = read("me@db1:~$ export LMBENCH_SCHED=SINGLE\n" + run_on("db1") + run_on("db2"))
    assert [point.get("placement") for point in doc["points"]] == ["same-cpu", None]
