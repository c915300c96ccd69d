"""CSV, written and read."""

import csv
import io
import json

import pytest
from readers import BLOCK, BLOCK_RUNS, read, refused, runs, saved, series
from support import CTXBENCH, document, refusal, run

SMALLEST = "size_kb,processes,usec\n16,2,2.29\n16,4,3.94\n16,8,14.10\n"
DOCUMENT = {
    "format": "ctxbench",
    "version": 1,
    "hosts": [
        {"name": "=1+1", "kernel": "6.1.0", "labels": {"commit": "@a;b", "note": 'a "b",\nc'}},
        {"name": "db", "checks": [{"id": "governor", "status": "fail", "observed": "-x"}]},
        {"name": "db"},
    ],
    "points": [
        {
            "host": 0,
            "processes": 2,
            "size_bytes": 100,
            "placement": "same-cpu",
            "member_cpus": [7, 7],
            "status": "stable",
            "below_resolution": True,
            "switch_ns": {"median": -12.5, "ci_low": -20.0, "ci_high": 1234.0},
            "hop_ns": {"median": 3580.0, "ci_low": 3570.0, "ci_high": 3590.0},
            "cv_percent": 1.25,
        },
        {"host": 1, "processes": 2, "size_bytes": 0, "status": "skipped", "reason": "no SMT"},
        {"host": 2, "processes": 2, "size_bytes": 0, "status": "failed", "reason": "\x1b[2J"},
    ],
    "ops": [{"host": 1, "name": "add", "status": "unstable", "ns": {"median": 0.31, "min": 0.3}}],
}


def as_csv(text):
    return run(CTXBENCH, "show", "-", "--format", "csv", input=text).stdout


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    "text",
    [
        SMALLEST,
        SMALLEST.rstrip(),
        "\ufeff" + SMALLEST.replace("\n", "\r\n") + "\x1a",
        SMALLEST.replace("\n", "\r"),
        SMALLEST.replace(",", "\t"),
        SMALLEST.replace(",", " , "),
        "sep=;\n" + SMALLEST.replace(",", ";").replace(".", ","),
        'The 5" board, March,\n,,\n\n' + SMALLEST.replace("\n", ",,\n,,\n"),
        SMALLEST.replace("size_kb,processes,usec", '"Size\n(KB)",PROCS,µs'),
        SMALLEST.replace("size_kb,processes,usec", "Working set (KiB),numProcs,ctx switch [µs]"),
        "ws_bytes,n_tasks,cost_ns\n16384,2,2290\n16384,4,3940\n16384,8,14100\n",
        SMALLEST.replace("16,4", "size_kb,processes,usec\n16,4"),
        'USEC,Processes,Size_KB\n"2,29",2,16k\n3940 ns,4.0,16 KB\n1.41E+01,\'8,16\n',
        ",size_bytes,processes,switch_ns\n0,16384,2,2290\n1,16384,4,3940\n2,16384,8,14100\n",
    ],
)
def test_the_smallest_file_however_it_was_saved(text):
    doc = read(text)
    assert runs(doc) == BLOCK_RUNS
    assert {(point["status"], point.get("method")) for point in doc["points"]} == {
        ("imported", None)
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_the_byte_order_mark_gives_the_encoding(tmp_path, encoding):
    text = "\ufeffhost\tsize_kb\tprocesses\tµs\ncafé–\U0001f600\t0\t2\t2,5\n"
    doc = document(CTXBENCH, "show", saved(tmp_path, text.encode(encoding)))
    assert (doc["hosts"][0]["name"], runs(doc)) == ("café–\U0001f600", [(0, 2, 2.5)])


@pytest.mark.parametrize("encoding, names", [("gbk", ("修改前", "修改后")), ("cp1252", "éè")])
def test_text_that_is_not_utf8_gives_its_figures_and_a_message(tmp_path, encoding, names):
    text = "variant,size_kb,processes,usec\n{},0,2,2.10\n{},0,2,2.90\n".format(*names)
    doc = document(CTXBENCH, "show", saved(tmp_path, text.encode(encoding)))
    assert [usec for _, usec in series(doc)] == [[2.1], [2.9]]
    assert "not UTF-8" in doc["findings"][0]["text"] and "iconv" in doc["findings"][0]["text"]


@pytest.mark.parametrize(
    "lines, values",
    [
        ("0;2;1.234\n0;4;2,5", [1234, 2.5]),
        ("0;2;1.234\n0;4;2.5", [1.234, 2.5]),
        ("0;2;1,234\n0;4;2.5", [1234, 2.5]),
        ("0;2;1,234", [1.234]),
        ("0;2;1.234,5\n0;4;1\u202f234,5\n0;8;1'234.5\n0;9;+0,5", [1234.5] * 3 + [0.5]),
    ],
)
def test_the_file_shows_what_its_marks_mean(lines, values):
    assert [each[2] for each in runs(read(f"size_kb;processes;usec\n{lines}\n"))] == values


@pytest.mark.parametrize(
    "text, cause",
    [
        ("size_kb;processes;usec\n0;2;1.234\n", "line 2: column 'usec': in '1.234' the '.' could"),
        (SMALLEST + "16,16,2,29\n", "line 5: 4 cells under a header of 3"),
        (SMALLEST + "16,16,fast\n", "line 5: column 'usec': 'fast' is not a number"),
        (SMALLEST + "16,16,1.2.3\n", "'1.2.3' is not a number"),
        (SMALLEST + "16,16,1e999\n", "'1e999' is not a number"),
        (SMALLEST + "16,16,2 Mar\n", "'2 Mar' is not a number"),
        (SMALLEST + "16,2.5,1\n", "line 5: column 'processes': '2.5' is not a whole number"),
        (SMALLEST + "16,0,1\n", "at least one process"),
        (SMALLEST + '16,16,"1\n', "line 5: a quotation mark is never closed"),
        ("title\nprocesses,usec\n2,1\n", "line 2: no column 'size_kb'"),
        ("size_kb,processes,old_us,new_us\n0,2,1,2\n", "line 1: no column 'usec'"),
        ("size_kb,processes,overhead in us\n0,2,1\n", "line 1: no column 'usec'"),
        ("size_kb,processes,time\n0,2,1\n", "line 1: no column 'usec'"),
        ("size_kb,processes,usec,USEC\n0,2,1,1\n", "columns 3 ('usec') and 4 ('USEC') mean the"),
        ("size_kb,processes,usec,unit\n0,2,6000,cycles\n", "unit"),
        ("size_kb,processes,usec\n", "line 1: a header, but no row"),
    ],
)
def test_refusals(text, cause):
    assert cause in refused(text)


@pytest.mark.parametrize(
    "text, warning",
    [
        (SMALLEST + "Total,14,20.33\n", "line 5: left out 'Total,14,20.33'"),
        (SMALLEST + "16,,20.33\n", "line 5: left out '16,,20.33'"),
        (SMALLEST + "# 16,16,1\n", "line 5: left out '# 16,16,1'"),
        (SMALLEST + "16,1", "line 5: left out '16,1'"),
        (SMALLEST + "16,16,2.", "line 5: left out '16,16,2.'"),
        (SMALLEST + "16,16,0\n", "line 5: left out '16,16,0'"),
        (SMALLEST + "16,16,−0.5\n", "line 5: left out '16,16,−0.5'"),
        (SMALLEST + "16,16,#N/A\n", "line 5: left out a row without a time"),
        (SMALLEST.replace("usec", "usec,notes"), "line 1: left out the unknown column 'notes'"),
        (BLOCK + SMALLEST, "line 6: left out LMbench's output above"),
        ("0,2,1.5\n" + SMALLEST, "line 1: left out a row of numbers above the header"),
    ],
)
def test_what_is_left_out_is_named(text, warning):
    assert runs(read(text, warns=warning)) == BLOCK_RUNS


@pytest.mark.parametrize(
    "title, cells, captions",
    [
        ("variant", ("old", "new"), ["old", "new"]),
        ("variant", ("", "patched"), [None, "patched"]),
        ("smt", ("0", "1"), ["smt 0", "smt 1"]),
        ("run", ("1", "2"), [None]),
        ("stddev", ("0.11", "0.12"), [None]),
        ("when", ("2026-01-02 10:00", "2026-01-02 10:05"), [None]),
        ("date", ("2026-01-02", "2026-02-03"), ["2026-01-02", "2026-02-03"]),
        ("date", ("02.01.2026", "03.02.2026"), ["02.01.2026", "03.02.2026"]),
        ("date", ("20260102", "20260203"), ["date 20260102", "date 20260203"]),
        ("timestamp", ("2026-01-02T10:00Z", "2026-02-03T10:00Z"), ["2026-01-02", "2026-02-03"]),
    ],
)
def test_an_unknown_column_that_tells_rows_apart_is_their_caption(title, cells, captions):
    text = "size_kb,processes,usec,{}\n0,2,2.0,{}\n0,2,2.4,{}\n".format(title, *cells)
    doc = read(text, warns="unknown column" if captions == [None] else None)
    assert [host["labels"].get("caption") for host in doc["hosts"]] == captions
    assert len(doc["points"]) == len(captions)


@pytest.mark.parametrize("count, hosts", [(8, 8), (9, 1)])
def test_many_numbers_that_are_all_new_are_no_setting(count, hosts):
    text = "size_kb,processes,usec,temp\n" + "".join(f"0,2,2.0,{40 + n}\n" for n in range(count))
    assert len(read(text, warns="'temp'" if hosts == 1 else None)["hosts"]) == hosts


def test_a_last_time_without_decimals_is_read_with_a_warning():
    assert runs(read(SMALLEST + "16,16,2", warns="may be cut short"))[-1] == (16, 16, 2)


def test_the_words_and_columns_of_a_later_release_are_not_misread():
    head = "size_kb,processes,usec,status,huge,joules\n"
    doc = read(head + "0,2,1,settled,off,1\n0,2,2,stable,on,1\n", warns="unknown status 'settled'")
    assert [(p["host"], p["status"]) for p in doc["points"]] == [(0, "unstable"), (1, "stable")]


def test_remarks_on_different_points_make_no_series():
    doc = read("size_kb,processes,usec,notes\n0,2,2,fine\n0,4,3,odd\n", warns="unknown column")
    assert len(doc["hosts"]) == 1


def test_repeated_rows_are_runs_and_hosts_stay_apart():
    doc = read("host,size_kb,processes,usec\na 1,0,2,3\nb,0,2,9\na\u00a01,0,2,4\n")
    assert [(p["host"], p["switch_ns"]["median"]) for p in doc["points"]] == [(0, 3500), (1, 9000)]


def test_a_log_becomes_the_smallest_columns_and_comes_back():
    text = as_csv(BLOCK)
    assert [(row["size_kb"], row["processes"], row["usec"]) for row in rows(text)] == [
        ("16", "2", "2.29"),
        ("16", "4", "3.94"),
        ("16", "8", "14.1"),
    ]
    assert read(text)["points"] == read(BLOCK)["points"]


def test_points_and_ops_survive_the_trip():
    before = read(json.dumps(DOCUMENT))
    after = read(as_csv(json.dumps(DOCUMENT)))
    before["points"][2]["reason"] = "\\x1b[2J"
    assert (after["points"], after["ops"]) == (before["points"], before["ops"])
    assert [(host["name"], host["labels"]) for host in after["hosts"]] == [
        (host["name"], host["labels"]) for host in before["hosts"]
    ]


def test_no_cell_is_a_formula_or_a_control_sequence():
    text = as_csv(json.dumps(DOCUMENT))
    first = rows(text)[0]
    assert (first["host"], first["label:commit"], first["usec"]) == ("'=1+1", "'@a;b", "-0.0125")
    assert '"\'@a;b"' in text and "\x1b" not in text


def test_checks_make_a_table_of_their_own():
    text = as_csv(json.dumps({**DOCUMENT, "points": [], "ops": []}))
    assert [(r["host"], r["id"], r["status"], r["observed"]) for r in rows(text)] == [
        ("db", "governor", "fail", "'-x")
    ]
    assert "no column 'size_kb'" in refused(text)


def test_an_empty_document_makes_no_table():
    empty = '{"format": "ctxbench", "version": 1}'
    assert "no figures" in refusal(CTXBENCH, "show", "-", "--format", "csv", input=empty)


def test_a_markdown_table():
    table = "| size_kb | processes | usec |\n|---|:-:|--:|\n| 16 | 2 | 2.29 |\n"
    assert runs(read(table)) == [(16, 2, 2.29)]


def test_joined_files_stay_apart_where_they_have_the_same_point():
    header = "procs,size_kb,switch_us\n"
    doc = document(CTXBENCH, "show", "-", input=f"{header}2,0,1.5\n{header}2,0,3.0\n")
    assert [(p["host"], p["switch_ns"]["median"]) for p in doc["points"]] == [(0, 1500), (1, 3000)]
    doc = document(CTXBENCH, "show", "-", input=f"{header}2,0,1.5\n{header}4,0,3.0\n")
    assert [(p["host"], p["processes"]) for p in doc["points"]] == [(0, 2), (0, 4)]


@pytest.mark.parametrize("title, kb", [("size (MB)", 2048), ("size (KB)", 2), ("bytes", 2 / 1024)])
def test_the_title_of_the_sizes_gives_their_unit(title, kb):
    assert runs(read(f"{title},processes,usec\n2,4,1.5\n")) == [(kb, 4, 1.5)]
