"""The summary tables of LMbench 1, 2 and 3."""

import re
import textwrap

import pytest
from readers import read, refused, runs, series

HEAD = """Context switching - times in microseconds - smaller is better
-------------------------------------------------------------------------
Host                 OS  2p/0K 2p/16K 2p/64K 8p/16K 8p/64K 16p/16K 16p/64K
                         ctxsw  ctxsw  ctxsw ctxsw  ctxsw   ctxsw   ctxsw
--------- ------------- ------ ------ ------ ------ ------ ------- -------
"""
ROW = "db1       Linux 6.1.0-9 1.5000 2.5000   13.5   14.5  115.5 6.50000    17.5\n"
CELLS = [1.5, 2.5, 13.5, 14.5, 115.5, 6.5, 17.5]
COLUMNS = [(0, 2), (16, 2), (64, 2), (16, 8), (64, 8), (16, 16), (64, 16)]
LATENCIES = """
*Local* Communication latencies in microseconds - smaller is better
---------------------------------------------------------------------
Host                 OS 2p/0K  Pipe AF     UDP  RPC/   TCP  RPC/ TCP
                        ctxsw       UNIX         UDP         TCP conn
--------- ------------- ----- ----- ---- ----- ----- ----- ----- ----
db1       Linux 6.1.0-9 1.500  15.9 30.6  37.4        54.5        95.
"""
FILES = """
File & VM system latencies in microseconds - smaller is better
-------------------------------------------------------------------------------
Host                 OS   0K File      10K File     Mmap    Prot   Page
--------- ------------- ------ ------ ------ ------ ------- ----- -------
db1       Linux 6.1.0-9   11.1   12.1   13.1   14.1   12.3K 0.161    15.1
"""
SUMMARY = HEAD + ROW + LATENCIES + FILES
WHOLE = [14, 51, 30, 90, 185, 96, 204]
N = None


def expected(cells):
    return [(*column, cell) for column, cell in zip(COLUMNS, cells) if cell is not None]


def separated(mark, before="", after=""):
    titles = ["Host", "OS"] + [f"{count}p/{size}K" for size, count in COLUMNS]
    cells = ["db1", "Linux 6.1.0-9", "", *map(str, CELLS[1:])]
    return "".join(before + mark.join(row) + after + "\n" for row in (titles, ["---"] * 9, cells))


@pytest.mark.parametrize(
    "text",
    [
        SUMMARY,
        re.sub("(?m)^", "> > ", SUMMARY),
        re.sub("(?m)^", "localhost 10:00:01 ", SUMMARY),
        re.sub(" +", " ", SUMMARY),
        SUMMARY.replace("17.5", "17.5 =20"),
        SUMMARY.replace("\n", "\r\n\r\n"),
        SUMMARY.replace("db1       ", "db1\t  "),
        HEAD + ROW + "\nThat is 6% to 11% slower than on 2 of the other 5 hosts.\n",
        HEAD + ROW + "The overhead went up by some 5\n",
    ],
)
def test_a_summary_reads_the_same_wherever_it_sits(text):
    doc = read(text)
    assert runs(doc) == expected(CELLS)
    assert [(host["name"], host["kernel"]) for host in doc["hosts"]] == [("db1", "6.1.0-9")]


@pytest.mark.parametrize(
    "row, cells",
    [
        ("db1       Linux 6.1.0-9        2.5000          14.5", [N, 2.5, N, 14.5]),
        ("db1           SunOS 5.5     14     51     30     90    185      96", WHOLE[:6]),
        ("db1           SunOS 5.5   14     51     30    90    185      96     204", WHOLE),
        ("db1           SunOS 5.5            51            90", [N, 51, N, 90]),
        ("db1 SunOS 5.5 14 51 30 90 185 96 204", WHOLE),
        ("db1       Linux 6.1.0-9  12.3K   10.K   168.      -      5", [12300, 10000, 168, N, 5]),
        ("a-long-name-1 Linux 6.1.0-9 1.5000          13.5", [1.5, N, 13.5]),
        ("db1       Linux 6.1.0-9 1.5000 1234567.5          14.5", [1.5, 1234567.5, N, 14.5]),
        ("db1 Linux 6.1.0-9 1 2 3 4 5 6 7", [1, 2, 3, 4, 5, 6, 7]),
        ("patched 1.5 2 3 4 5 6 7", [1.5, 2, 3, 4, 5, 6, 7]),
        ("db1     2.6.31.12-smp 0.730 2 3 4 5 6 7", [0.73, 2, 3, 4, 5, 6, 7]),
    ],
)
def test_each_cell_goes_to_its_column(row, cells):
    assert runs(read(HEAD + row + "\n")) == expected(cells)


@pytest.mark.parametrize(
    "row",
    [
        "db1 Linux 6.1.0-9 1.5 2.5 13.5",
        "db1 SunOS 5.5 14 51 30 90 185 96",
        "db1       Linux 6.1.0-9 1 2 3 4 5 6 7 8",
        "db1       Linux 6.1.0-9        2.5",
        "db1       Linux 6.1.0-9  5.11% 33.80%  0.11% 34.42% -52.1% -19.92% -22.69%",
        "db1       Linux 6.1.0-9 1.5000 2.5000   13.x   14.5  115.5 6.50000    17.5",
    ],
)
def test_a_row_that_could_be_read_in_two_ways_is_left_out(row):
    doc = read(HEAD + ROW + row + "\n", warns="line 7: left out")
    assert runs(doc) == expected(CELLS)


@pytest.mark.parametrize("text", [separated(" | ", "| ", " |"), separated("\t"), separated(",")])
def test_cells_between_separators(text):
    assert runs(read(text)) == expected([N] + CELLS[1:])


def test_rows_of_one_host_and_kernel_are_runs():
    doc = read(HEAD + ROW + ROW.replace("db1", "db2") + ROW + ROW.replace("6.1", "6.6"))
    assert len(doc["hosts"]) == 3
    assert [len(point["runs"]) for point in doc["points"]] == [2] * 7 + [1] * 14


def test_lmbench_1_0():
    doc = read(
        "Host                 OS  Mhz    Null    Null  Simple /bin/sh Mmap 2-proc 8-proc\n"
        "                             Syscall Process Process Process  lat  ctxsw  ctxsw\n"
        "--------- ------------- ---- ------- ------- ------- ------- ---- ------ ------\n"
        "sparc         SunOS 5.5   50      30   30.1K  140.2K    270K  500    170    200\n"
    )
    assert runs(doc) == [(0, 2, 170), (0, 8, 200)]
    assert doc["hosts"][0]["kernel"] == "SunOS 5.5"


def test_the_table_of_latencies_counts_only_without_the_other():
    assert runs(read(LATENCIES + FILES)) == [(0, 2, 1.5)]


def test_a_table_without_hosts():
    doc = read(" 2p/0K 8p/64K\n------ ------\n 2.19 2.3\n 2.39 2.51\n", warns="name no host")
    assert runs(doc) == [(0, 2, 2.19), (0, 2, 2.39), (64, 8, 2.3), (64, 8, 2.51)]


def test_minus_one_is_no_figure():
    doc = read(HEAD + ROW.replace("1.5000", "    -1"), warns="line 6: left out the -1 under 2p/0K")
    assert runs(doc) == expected([N] + CELLS[1:])


def test_a_table_without_figures_is_refused():
    assert "line 6: the context switch cells of" in refused(HEAD + "db1           QNX 6.4.1\n")
    assert "line 6: the context switch cells of" in refused(HEAD + "db1           SunOS 5.5\n")
    assert "line 3: a table of context switches without any row" in refused(HEAD + FILES)


WRAPPED = """\
> Host                 OS  2p/0K 2p/16K 2p/64K 8p/16K 8p/64K 16p/16K
> 16p/64K
>                          ctxsw  ctxsw  ctxsw ctxsw  ctxsw   ctxsw
> ctxsw
> --------- ------------- ------ ------ ------ ------ ------ -------
> -------
> db1            IRIX 6.2 1.0000 2.0000 3.0000 4.0000 5.0000 6.00000
> 7.00000
> db2        Linux 2.6.18   11.0   12.0   13.0   14.0   15.0    16.0 17.0
"""


def test_a_table_that_a_mail_program_wrapped():
    assert [usec for _, _, usec in runs(read(WRAPPED))] == [*range(1, 8), *range(11, 18)]
    gap = read(WRAPPED.replace("2.0000", " " * 6), warns="line 7: left out 'db1")
    assert [usec for _, _, usec in runs(gap)] == [*range(11, 18)]


@pytest.mark.parametrize("width", [30, 40, 50, 60, 72])
@pytest.mark.parametrize("quote", ["", "> "])
def test_a_table_wrapped_at_any_width(width, quote):
    lines = (HEAD + ROW + ROW.replace("db1", "db2")).splitlines()
    text = "".join(
        quote + part + "\n"
        for line in lines
        for part in textwrap.wrap(line, width, break_long_words=False)
    )
    assert series(read(text)) == [("db1", CELLS), ("db2", CELLS)]


@pytest.mark.parametrize("table", [HEAD + ROW, FILES + "\n" + SUMMARY])
def test_tables_under_captions(table):
    assert series(read(f"{table}\n{table}"))[0][0] == "db1"
    doc = read(f"Before:\n{table}\nWith the patch:\n{table}")
    assert series(doc) == [("Before", CELLS), ("With the patch", CELLS)]


def test_captions_between_the_rows():
    assert series(read(f"{HEAD}old\n{ROW}new:\n{ROW}")) == [("old", CELLS), ("new", CELLS)]


@pytest.mark.parametrize(
    "text",
    [
        "test,old,new\n2p/0K,2.10,2.40\n8p/16K,5.00,5.50\n",
        '"test","old","new"\n"2p/0K","2.10","2.40"\n"8p/16K","5.00","5.50"\n',
        "test old new\n2p/0K 2.10 ± 0.02 2.40±0.03\n8p/16K 5.00 +- 0.10 5.50 +/- 0.2\n",
        "test old new change\n2p/0K 2.10 2.40 14.3 %\n8p/16K 5.00 5.50 10 %\n",
        "\told\tnew\n===\n\n1. sh proc\t6530\t7117\n---\n2p/0K\t2.10\t2.40\n8p/16K\t5.00\t5.50\n",
        "test;old;new\n2p/0K;2,10;2,40\n8p/16K;5,00;5,50\n",
        "\told\tnew\n1. 2p/0K ctxsw\t\t2.10\t2.40\n2. 8p/16K ctxsw\t5.00\t5.50\t\n",
        "== == ==\n测试项  old  new  差异\n== == ==\n2p/0K ctxsw\t2.10\t 2.40\t 14.3%\n"
        "8p/16K ctxsw\t5\t5.5\t-10%\n",
        ">        old   new\n> 2p/0K  2.10  2.40 (+14.3%)\n> 8p/16K 5.00  5.50 ( 10.0%)\n",
        "        old          new\n2p/0K   2.10 (  0.00%)  2.40 (-14.29%)\n"
        "8p/16K  5.00 (  0.00%)  5.50 (-10.00%)\n",
        "test old new\nnull call 0.41 0.44\nstat 25 29\n\n"
        "Context switching - smaller is better\n2p/0K 2.10 2.40\n8p/16K 5.00 5.50\n",
        "| test | old | new | change |\n|--|--|--|--|\n| `2p/0K` | 2.10 us | **2.40** | +14% |\n"
        "| `8p/16K` | 5.00 us | **5.50** | 1.1x |\n",
        "| | old | new |\n|--|--|--|\n| Pipe | 9.1 | 9.2 |\n| 2p/0K | 2.10 | 2.40 (+14%) |\n"
        "| 8p/16K | 5.00 | 5.50 (+10%) |\n",
        "in nanoseconds\ntest old new\n2p/0K 2100 2400\n8p/16K 5000 5500\n",
        "| kernel | 2p/0K ctxsw | 8p/16K ctxsw |\n|--|--|--|\n| old | 2.10 | 5.00 |\n"
        "| new | 2.40 | 5.50 |\n",
        "kernel  2p/0K change 8p/16K change\nold 2.10 - 5.00 -\nnew 2.40 +14% 5.50 +10%\n",
        ">      2p/0K 8p/16K\n> old   2.10   5.00\n> new   2.40   5.50\n",
        "kernel,2p/0K,8p/16K\nold,2.10,5.00\nnew,2.40,5.50\n",
    ],
)
def test_a_table_lies_either_way_round(text):
    assert series(read(text)) == [("old", [2.1, 5]), ("new", [2.4, 5.5])]


@pytest.mark.parametrize("names", [("6.1", "6.6"), ("2.5.55", "2.5.56"), ("no patch", "my patch")])
def test_the_names_of_columns(names):
    doc = read("Results:\n\n        {}  {}\n2p/0K  2.10  2.40\n".format(*names))
    assert series(doc) == [(names[0], [2.1]), (names[1], [2.4])]


@pytest.mark.parametrize(
    "changes", [("0.30", "0.50"), ("1.14", "1.10"), ("14.3", "10.0"), ("-12.5", "-9.1")]
)
def test_changes_without_a_sign_of_it_are_told_by_their_values(changes):
    turned = "test old new x\n2p/0K 2.10 2.40 {}\n8p/16K 5.00 5.50 {}\n"
    upright = "kernel 2p/0K 8p/16K\nold 2.10 5.00\nnew 2.40 5.50\nx {} {}\n"
    for text in turned, upright:
        doc = read(text.format(*changes), warns="left out 'x'")
        assert series(doc) == [("old", [2.1, 5]), ("new", [2.4, 5.5])]


@pytest.mark.parametrize(
    "text",
    [
        HEAD.replace("times in microseconds", "factor slower than the best") + ROW,
        HEAD + ROW + "db2       Linux 6.1.0-9     *1    1.5     *3    1.2    1.1     1.0     1.3\n",
        "Change in percent\n 2p/0K 8p/16K\n 5.1 3.3\n",
        "test old new\n2p/0K 100% 114%\n8p/16K 100% 110%\n",
        "Test alt neu\n2p/0K 1.00 1.14\n8p/16K 1.00 1.10\n",
        "Kern 2p/0K 8p/16K\nalt 100 100\nneu 114 110\n",
        "test  change (%)\n2p/0K  14.3\n8p/16K  10.0\n",
    ],
)
def test_factors_and_percentages_are_not_times(text):
    assert "factors or percentages" in refused(text)


@pytest.mark.parametrize(
    "loads, expected", [((64, 64), [64]), ((1, 64), [1, 64]), ((1, 2, 4), [None]), (("",), [None])]
)
def test_the_stated_load_gives_the_rings(loads, expected):
    text = "Host                 OS Description  Mhz  tlb   mem   scal\n" + " " * 54 + "load\n"
    text += "".join(f"db1       Linux 6.1.0-9   x86_64-gnu 2500   64 1.000 {n:>5}\n" for n in loads)
    doc = read(f"{text}\n{HEAD}{ROW}{ROW}")
    assert [point.get("rings") for point in doc["points"][::7]] == expected


@pytest.mark.parametrize("cut", [2, 4, 9, 20])
def test_a_row_that_is_cut_short_is_left_out(cut):
    assert runs(read(HEAD + ROW + ROW[:-cut], warns="line 7: left out")) == expected(CELLS)
    assert runs(read(HEAD + ROW.rstrip())) == expected(CELLS)


@pytest.mark.parametrize(
    "row", ["8p/16K 5.00 5", "8p/16K 5.00", "8p/16K 5.x 5.50\n", "8p/16K 0 -1\n"]
)
def test_a_doubtful_row_of_a_turned_table(row):
    doc = read("test old new\n2p/0K 2.10 2.40\n" + row, warns="left out")
    assert series(doc) == [("old", [2.1]), ("new", [2.4])]
