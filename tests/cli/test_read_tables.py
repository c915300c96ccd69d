"""Tables as people write them, and what tells two series apart."""

import pytest
from readers import read, refused, runs, series
from support import CTXBENCH, FIXTURES, document, run

FORMS = FIXTURES / "published-forms"
BOTH = [("old", [2.1, 5]), ("new", [2.4, 5.5])]


def shown(text):
    return series(document(CTXBENCH, "show", "-", input=text))


def block(usec):
    return f'"size=0k ovr=1.00\n2 {usec:.2f}\n'


@pytest.mark.parametrize(
    "name, expected",
    [
        ("starred-header.md", [("alpha", [1.2, 1.55, 2.1]), ("beta", [2.45, 2.9, 3.75])]),
        ("bold-header.md", [("alpha", [1.2, 2.1]), ("beta", [2.45, 3.75])]),
        ("deviation-rows.txt", [("6.6.0", [3.1, 3.4, 3.9]), ("6.6.0-mine", [2.8, 3, 3.6])]),
        ("figures-as-caption.md", [("Board one", [5, 6]), ("Board two", [9, 10])]),
        ("label-column.csv", [("bare", [1.1, 1.25]), ("guest", [2.15, 2.9])]),
        ("proc-columns.txt", [("6.1.0", [1.4, 1.75, 2.05]), ("6.6.0", [1.65, 1.9, 2.45])]),
        ("vendor-guide.rst", [("board-a", [4.5, 5.25]), ("board-b", [7.1, 9.4])]),
        ("lkp-stats.txt", [(None, [1.8, 4.6])]),
        ("command-rows.txt", [("stock", [3.2, 5.1]), ("mine", [4.45, 6.3])]),
        (
            "run-columns.txt",
            [("stock", [1.5, 1.54, 1.48, 1.52]), ("mine", [1.9, 1.86, 1.94, 1.9])],
        ),
        (
            "governor-log.txt",
            [
                ("cpupower frequency-set -g performance", [2, 2.2]),
                ("cpupower frequency-set -g powersave", [2.8, 3]),
            ],
        ),
        ("hz.csv", [("hz 250", [2]), ("hz 1000", [2.8])]),
        ("no-final-newline.csv", [(None, [2.29, 2.61, 3.1])]),
    ],
)
def test_published_forms(name, expected):
    assert series(document(CTXBENCH, "show", FORMS / name)) == expected


@pytest.mark.parametrize(
    "label, kb, processes",
    [
        *((label, 16, 8) for label in ("8p/16K", "8P/16", "8proc/16k", "8 procs, 16KB", "16K/8p")),
        *((label, 16, 8) for label in ("lat_ctx-8-16k", "lat_ctx_8_16K", "ctx_8p_16k", "8p16k")),
        ("lmbench3.CTX.96P.64K.latency.us", 64, 96),
        ("./lat_ctx -P 1 -s 1M 4", 1024, 4),
        ("lat_ctx 2", 0, 2),
    ],
)
@pytest.mark.parametrize(
    "table",
    [
        "test   old\n{}   2.10\n",
        "| test | old |\n|-|-|\n| **{}** | 2.10 |\n",
        "kernel | {} | 2p/4K\n-|-|-\nold | 2.10 |\n",
        "Runs of {}:\n\n  old\n  2.10\n",
        "{}: 2.10\n",
    ],
)
def test_a_label_names_its_configuration_wherever_it_stands(table, label, kb, processes):
    assert runs(read(table.format(label))) == [(kb, processes, 2.1)]


@pytest.mark.parametrize(
    "text",
    [
        "| _Board_ | __2p/0K__ | __8p/16K__ |\n|-|-|-|\n| **old** | *2.10* | `5.00` |\n"
        "| new | 2.40 | 5.50 |\n",
        "| os | 2p/0K | 8p/16K |\n|-|-|-|\n| old | <b>2.10</b> | 5.00† |\n"
        "| new | 2.40<sup>1</sup> | 5.50 |\n",
        "os,2p/0K,8p/16K\nold,2.10E+00,5.00E+00\nnew,24.0e-1,5.50\n",
        "kernel  2p/0K  8p/16K\nold  2.10  5.00\n95% CI  0.1  0.2\nnew  2.40  5.50\n"
        "IQR  0.1  0.3\n",
        "os,size,procs,us\nold,0,2,2.1\nold sd,0,2,0.1\nold,16,8,5\nnew,0,2,2.4\nnew,16,8,5.5\n",
        "切换（ns，越小越好）\n| 指标 | old | new |\n|-|-|-|\n| 2p/0K | 2100 | 2400 |\n"
        "| 8p/16K | 5000 | 5500 |\n",
        "||Board||2p/0K||8p/16K||\n||old||2.10||5.00||\n||new||2.40||5.50||\n",
        "+--+--+--+\n| os | 2p/0K | 8p/16K |\n+==+==+==+\n| old | 2.10 | 5.00 |\n+--+--+--+\n"
        "| new | 2.40 | 5.50 |\n",
        "┌─┬─┬─┐\n│ test │ old │ new │\n├─┼─┼─┤\n│ 2p/0K │ 2.10 │ 2.40 │\n"
        "│ 8p/16K │ 5.00 │ 5.50 │\n└─┴─┴─┘\n",
        "kernel  2p/0K  8p/16K\nold  2.10  5.00\n stddev  0.10  0.20\nnew  2.40  5.50\n"
        " ±  0.1  0.3\n",
        "kernel  2p/0K  8p/16K\nold  2.10  5.00\nold (s.d.)  0.10  0.20\nnew  2.40  5.50\n"
        "average  2.25  5.25\n",
        "test  old  sd  new  sd\n2p/0K  2.10  0.11  2.40  0.12\n8p/16K  5.00  0.21  5.50  0.22\n",
        "test,old_mean,old_stddev,new_mean,new_stddev\n2p/0K,2.10,0.1,2.40,0.1\n"
        "8p/16K,5.00,0.2,5.50,0.2\n",
        "        old  new\nMin 2p/0K  2.00  2.30\nAmean 2p/0K  2.10  2.40\n"
        "Stddev 2p/0K  0.10  0.10\nAmean 8p/16K  5.00  5.50\n",
        "test  kernel  us\n2p/0K  old  2.10\n2p/0K  new  2.40\n8p/16K  old  5.00\n"
        "8p/16K  new  5.50\n",
        "kernel,test,latency\nold,2p/0K,2.10\nold,8p/16K,5.00\nnew,2p/0K,2.40\nnew,8p/16K,5.50\n",
        "| test | kernel | µs |\n|-|-|-|\n| 2p/0K | old | 2.10 |\n| | new | 2.40 |\n"
        "| 8p/16K | old | 5.00 |\n| | new | 5.50 |\n",
        "| test | unit | old | new |\n|-|-|-|-|\n| pipe | MB/s | 900 | 800 |\n"
        "| 2p/0K | ns | 2100 | 2400 |\n| 8p/16K | us | 5.00 | 5.50 |\n",
        "Host OS 2p/0K 8p/16K note\ndb1 Linux 6.1.0 2.10 5.00  old\n"
        "db1 Linux 6.1.0 2.40 5.50  new\n",
        "Host OS 2p/0K 8p/16K\ndb1 Linux 6.1.0 2.10 5.00 <- old\ndb1 Linux 6.1.0 2.40 5.50 (new)\n",
        "Host  OS  Build  2p/0K  8p/16K\ndb1  Linux 6.1.0  old  2.10  5.00\n"
        "db1  Linux 6.1.0  new  2.40  5.50\n",
        "Build  Host  OS  2p/0K  8p/16K\nold  db1  Linux 6.1.0  2.10  5.00\n"
        "new  db1  Linux 6.1.0  2.40  5.50\n",
        "host;os;2p/0K;8p/16K;build\ndb1;Linux 6.1;2,10;5,00;old\ndb1;Linux 6.1;2,40;5,50;new\n",
        "2p/0K old,2p/0K new,8p/16K old,8p/16K new\n2.10,2.40,5.00,5.50\n",
        "  old  new\n---- ----\n  %stddev  %change  %stddev\n     \\  |  \\\n"
        "  5.40  +2.0%  5.51  lmbench3.PIPE.latency.us\n"
        "  2.10 ± 2%  +14.3%  2.40 ±  3%  lmbench3.CTX.2P.0K.latency.us\n"
        "  5.00  +10.0%  5.50  lmbench3.CTX.8P.16K.latency.us\n",
        "old:\nlmbench3.PIPE.latency.us: 5.40\nCTX.2P.0K.latency.us: 2.10\n"
        "CTX.8P.16K.latency.us: 5.00\n"
        "new:\nlmbench3.PIPE.latency.us: 5.90\nCTX.2P.0K.latency.us: 2.40\n"
        "CTX.8P.16K.latency.us: 5.50\n",
        "$ lat_ctx -s 0 2 8\n\nprocs  old  new\n2  2.10  2.40\n8  5.00  5.50\n",
        "With lat_ctx -s 0 2 8:\n\n| kernel | 2 | 8 |\n|-|-|-|\n| old | 2.10 | 5.00 |\n"
        "| new | 2.40 | 5.50 |\n",
        "lat_ctx -s 0 2:\n  old  new\n  2.10  2.40\n\nlat_ctx -s 16 8:\n  old  new\n  5.00  5.50\n",
        "kernel  2p/0K  8p/16K\n  (ns)  (ns)\nold  2100  5000\nnew  2400  5500\n",
        "test  old  new\n2p/0K  2100  2400\n8p/16K  5000  5500\n\nAll times are in nanoseconds.\n",
        "test  old (ns)  new (us)\n2p/0K  2100  2.40\n8p/16K  5000  5.50\n",
        "test  old  new\n2p/0K  2100 ns  2.40us\n8p/16K  0.005 ms  5.50 µs\n",
        "test  old  new\n2p/0K  2.10 -> 2.40\n8p/16K  5.00 -> 5.50\n",
        "10:00:01 db1: test old new\n10:00:02 db1: 2p/0K 2.10 2.40\n"
        "10:00:03 db1: 8p/16K 5.00 5.50\n",
        "test  old  new\n2p/0K  2.10  2.40\n8p/16K  5.00  5.50\n\nBandwidth in MB/s\n"
        "test  old  new\npipe  900  800\n",
        "os  2p/0K  8p/16K\nold  2.10  5.00\nnew  2.40  5.50\n\nos  pipe  unix\nold  9.10  9.20\n",
    ],
)
def test_other_layouts(text):
    assert shown(text) == BOTH


@pytest.mark.parametrize(
    "table",
    [
        "run  old  new\n1  2.10  2.40\n2  2.20  2.50\nmean  2.15  2.45\nstdev  0.07  0.07\n",
        "old  new\nrun 1:  2.10  2.40\nrun 2:  2.20  2.50\n",
        "| # | old | new | change |\n|-|-|-|-|\n| 1 | 2.10 | 2.40 | +14% |\n"
        "| 2 | 2.20 | 2.50 | +14% |\n| **avg** | 2.15 | 2.45 | |\n",
        "old,new\n2.10,2.40\n2.20,2.50\n",
        "kernel  run1  run2  avg\nold  2.10  2.20  2.15\nnew  2.40  2.50  2.45\n",
        "old: 2.10 2.20\nnew: 2.40 2.50\n",
        "old:\n2.10\n2.20\n\nnew:\n2.40\n2.50\n",
        "old (ns)  new (ns)\n2100  2400\n2200  2500\n",
    ],
)
@pytest.mark.parametrize("title", ['Two runs each of "lat_ctx -s 16 4":', "### 4p/16K"])
def test_runs_under_a_title(title, table):
    doc = document(CTXBENCH, "show", "-", input=f"{title}\n\n{table}")
    assert series(doc) == [("old", [2.1, 2.2]), ("new", [2.4, 2.5])]
    assert {each[:2] for each in runs(doc)} == {(16, 4)}


@pytest.mark.parametrize(
    "text, names",
    [
        ("Host 2p/0K\ndb1 2.0\ndb1 2.1\n\ndb1 2.4\ndb1 2.5\n", ["group 1", "group 2"]),
        ("Host 2p/0K\ndb1 2.0\ndb1 2.1\n-----\ndb1 2.4\ndb1 2.5\n", ["group 1", "group 2"]),
        ("2p/0K 2.0\n2p/0K 2.1\n\n2p/0K 2.4\n2p/0K 2.5\n", ["group 1", "group 2"]),
        ("os  2p/0K\nold  2.0\n     2.1\nnew  2.4\n     2.5\n", ["old", "new"]),
        ("Host,HZ,2p/0K\na,100,2.0\na,100,2.1\na,250,2.4\na,250,2.5\n", ["HZ 100", "HZ 250"]),
        (",size,procs,us\nold,0,2,2.0\nold,0,2,2.1\nnew,0,2,2.4\nnew,0,2,2.5\n", ["old", "new"]),
        ("pti,size,procs,us\n✓,0,2,2.0\n✓,0,2,2.1\n✗,0,2,2.4\n✗,0,2,2.5\n", ["✓", "✗"]),
        ("Host,2p/0K,GHz\na,2.0,3.2\na,2.1,3.2\na,2.4,2.6\na,2.5,2.6\n", ["GHz 3.2", "GHz 2.6"]),
        (
            f"$ cat old\n{block(2)}{block(2.1)}$ cat new\n{block(2.4)}{block(2.5)}",
            ["cat old", "cat new"],
        ),
        (
            "Host 2p/0K\n     ctxsw  ctxsw\ndb1 2.0\ndb1 2.1\nHost 2p/0K\n     ctxsw  ctxsw\n"
            "db1 2.4\ndb1 2.5\n",
            ["group 1", "group 2"],
        ),
        ("test  mean  mean\n2p/0K  2.0  2.4\n4p/0K  2.1  2.5\n", [None, "column 2"]),
        (
            f"$ lat_ctx 2\n{block(2)}{block(2.1)}$ bw_mem 1g rd &\n$ lat_ctx 2\n"
            f"{block(2.4)}{block(2.5)}",
            [None, "bw_mem 1g rd"],
        ),
        (
            "Host,date,2p/0K\na,1/2/26,2.0\na,1/2/26,2.1\na,3/4/26,2.4\na,3/4/26,2.5\n",
            ["1/2/26", "3/4/26"],
        ),
        ("Host,run,2p/0K\na,1,2.0\na,2,2.1\nb,1,2.4\nb,2,2.5\n", ["a", "b"]),
        ("size,procs,us\n0,2,2.0\n0,2,2.1\n\n0,2,2.4\n0,2,2.5\n", ["group 1", "group 2"]),
        ("# old\nsize,procs,us\n0,2,2.0\n0,2,2.1\n# new\n0,2,2.4\n0,2,2.5\n", ["old", "new"]),
        (
            "ghz,size,procs,us\n3.0,0,2,2.0\n3.0,0,2,2.1\n2.5,0,2,2.4\n2.5,0,2,2.5\n",
            ["ghz 3.0", "ghz 2.5"],
        ),
    ],
)
def test_rows_that_anything_tells_apart_are_series(text, names):
    assert series(read(text)) == list(zip(names, ([2, 2.1], [2.4, 2.5])))


@pytest.mark.parametrize(
    "text, named",
    [
        *(
            (f"| os | 2p/0K |\n|-|-|\n| old | 2.10 |\n| new | {cell} |\n", cell)
            for cell in ("~2.4", "<2.4", ">2.4", "~~2.40~~")
        ),
        ("os,2p/0K,8p/16K\nold,2.10,about 5.0\n", "about 5.0"),
        ("os  2p/0K  8p/16K\nold  2.10\nnewest  timeout  5.50\n", "timeout"),
        ("os  2p/0K\nold  2.10\n\n" + "some words\n" * 4 + "\nnew  2.40\n", "2.40"),
        ("size,procs,us,unit\n0,2,2.10,us\n0,4,900,misses\n", "misses"),
    ],
)
def test_what_looks_like_a_figure_and_is_not_used_is_named(text, named):
    assert runs(read(text, warns=named)) == [(0, 2, 2.1)]


def test_each_value_of_a_setting_is_a_series():
    text = "linux,size,procs,us\n5.4,0,2,2.0\n5.10,0,2,2.1\n5.15,0,2,2.2\n6.1,0,2,2.3\n"
    assert [usec for _, usec in series(read(text))] == [[2], [2.1], [2.2], [2.3]]


def test_the_groups_of_a_summary_are_series():
    doc = document(CTXBENCH, "show", FORMS / "row-groups.txt")
    assert [point["switch_ns"]["median"] for point in doc["points"][::7]] == [2010, 2610]


def test_a_table_with_a_gap_after_every_line_has_no_groups():
    assert series(read("Host 2p/0K\n\n---- ---\n\na 2.0\n\na 2.1\n")) == [("a", [2, 2.1])]


@pytest.mark.parametrize(
    "pattern, names",
    [
        ("$ {}\n$ lat_ctx 2", ("tuned-adm profile balanced", "tuned-adm profile powersave")),
        ("root@db1:~# {}\nroot@db1:~# lat_ctx 2", ("modprobe kvm", "rmmod kvm")),
        ("+ {}\n+ sync\n+ lat_ctx 2", ("./set-smt 0", "./set-smt 1")),
        ("# {}\n# lat_ctx 2", ("echo 0 > /proc/sys/a", "echo 1 > /proc/sys/a")),
        ("$ {}\n" + "$ make\n" * 5 + "$ lat_ctx 2", ("git checkout a", "git checkout b")),
        ("# {}\n# lat_ctx 2", ("cpupower idle-set -d 1", "cpupower idle-set -d 2")),
        ("$ {} && lat_ctx 2", ("swapon -a", "swapoff -a")),
        ("$ {} lat_ctx 2", ("nice -n 0", "nice -n 19")),
        ("$ sudo {} ./lat_ctx 2", ("taskset -c 0", "taskset -c 3")),
    ],
)
def test_a_command_between_blocks_tells_them_apart(pattern, names):
    text = "".join(f"{pattern.format(names[n % 2])}\n{block(2 + n / 10)}" for n in range(3))
    assert series(read(text)) == [(names[0], [2, 2.2]), (names[1], [2.1])]


@pytest.mark.parametrize(
    "text, unit",
    [
        ((FORMS / "table-cycles.txt").read_text(), "cycles"),
        ((FORMS / "table-per-second.txt").read_text(), "per second"),
        ("kernel  2p/0K (cycles)\nold  6000\n", "cycles"),
        ("test,old (ops/s),new (ops/s)\n2p/0K,500,250\n", "ops/s"),
        ("| test (TSC ticks) | old |\n|-|-|\n| 2p/0K | 6000 |\n", "ticks"),
        ("test  old  new\n2p/0K  6000 cycles  9000 cycles\n", "cycles"),
        ("test  old  new\n2p/0K  6000  9000\n(in CPU cycles)\n", "cycles"),
        ("Unit: instructions\nOn the big server\n\ntest  old  new\n2p/0K  6000  9000\n", "instr"),
        ("Context switching - bigger is better\nHost 2p/0K\ndb1 500\n", "bigger is better"),
        ("Context switch rate\ntest  old  new\n2p/0K  500  250\n", "switch rate"),
        ("Results [Mops]\ntest  old  new\n2p/0K  500  250\n", "Mops"),
        ("Cache misses per switch\ntest  old  new\n2p/0K  500  250\n", "misses"),
        ("| test | unit | old |\n|-|-|-|\n| 2p/0K | bogomarks | 500 |\n", "bogomarks"),
        ("os  2p/0K\nold  500\n\n(all figures are switches per second)\n", "per second"),
        ("os  2p/0K [1/s]\nold  500\n", "1/s"),
        (
            "Switching (ctxsw/sec)\n\n" + "It ran at night.\n" * 6 + "\nos  2p/0K\nold  500\n",
            "/sec",
        ),
        ("Rate (kHz)\ntest  old  new\n2p/0K  500  250\n", "kHz"),
        ("times in furlongs\ntest  old  new\n2p/0K  500  250\n", "furlongs"),
        ("lmbench3.CTX.2P.0K.latency.cycles: 6000\n", "cycles"),
        ("lat_ctx -s 0 2, in switches/sec:\n\nold  new\n500000  250000\n", "switches/sec"),
    ],
)
def test_a_unit_that_is_no_time_is_refused_by_name(text, unit):
    assert unit in refused(text) and "not times" in refused(text)


@pytest.mark.parametrize(
    "text",
    [
        "The 2p/0K case went from 1.50 to 2.00 on my host.\n",
        "$ lat_ctx -s 0 2\nSegmentation fault\n\nreal  0.51\nuser  0.10\n",
        "lat_ctx -s 0 2\nlat_sig catch\nSignal handler overhead: 1.25 microseconds\n",
        "$ lat_ctx -s 0 2  4  8\n",
    ],
)
def test_prose_and_other_output_give_no_figures(text):
    assert "no figures" in refused(text)


@pytest.mark.parametrize(
    "base, new",
    [
        ("Before", "After"),
        ("old", "new"),
        ("vanilla", "patched"),
        ("Without the patch", "With the patch"),
        ("base", "base+patch"),
        ("6.1", "6.1 with my fix"),
        ("baseline", "eevdf"),
        ("Patch reverted", "Patch applied"),
        ("base", "new (on top of base)"),
        ("PrePatch", "PostPatch"),
        ("修改前", "修改后"),
    ],
)
def test_the_captions_say_which_is_the_baseline(base, new):
    parts = [f"{base}:\n{block(2)}", f"{new}:\n{block(4)}"]
    for text in "".join(parts), "".join(reversed(parts)), f"test|{new}|{base}\n2p/0K|4.0|2.0\n":
        comparison = document(CTXBENCH, "compare", "-", input=text, status=1)["comparison"]
        assert (comparison["base_file"], comparison["new_file"]) == (base, new)


def test_other_captions_keep_their_order():
    run(CTXBENCH, "compare", "-", input=f"red:\n{block(2)}blue:\n{block(4)}", status=1)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("os  2p/0K  4p/0K\nold  1.5K  1.2M\n", [("old", [1500, 1200000])]),
        ("test  old (ps)\n2p/0K  2100000\n", [("old", [2.1])]),
        ("run  2p/0K\n1st  2.1\n2nd  2.4\n", [(None, [2.1, 2.4])]),
        ("After (ms):\nos  2p/0K\nnew  0.002\n", [("new", [2])]),
        ("test  old (s)\n2p/0K  0.5\n", [("old", [500000])]),
        ("test | old (ms)\n2p/0K | 2100 ns\n", [("old", [2.1])]),
        ("test  mean  median\n2p/0K  2.40  2.10\n", [(None, [2.1])]),
        ("test  a  b  c\n2p/0K  2.00  5.00  3.02\n", [("a", [2]), ("b", [5]), ("c", [3.02])]),
        ("os  2p/0K\nold  2.0\n\n       2.4\n", [("old", [2]), (None, [2.4])]),
        (
            "os  2p/0K\na  2.0\n(in ns)\nb  2100\nc  2400\n",
            [("a", [2]), ("in ns", [2.1]), ("in ns", [2.4])],
        ),
    ],
)
def test_what_a_cell_means(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text, cause",
    [
        ("test  old  new\n2p/0K  100  120\n4p/0K  100  90\n", "factors"),
        ("os     2p/0K       4p/0K\nold             2.10\n", "which column"),
        (
            "os     2p/0K   4p/0K\n-----  -----   -----\nsome text\nold             2.10\n",
            "which column",
        ),
    ],
)
def test_ambiguous_figures_are_refused(text, cause):
    assert cause in refused(text)


@pytest.mark.parametrize(
    "text",
    [
        "Results for these kernel(s):",
        "CPU(s): 8",
        "ping (ms) was fine",
        "base_slice_ns",
        "slice_ns: 100",
        "CPU (MHz): 2400",
        "Memory (MB)",
        "Each run lasts ten seconds:",
    ],
)
def test_the_unit_of_something_else_is_not_that_of_the_figures(text):
    table = "os  2p/0K  4p/0K\nold  2.1  5.0\nnew  2.4  5.5\n"
    assert shown(f"{text}\n{table}") == shown(f"{table}\n{text}\n") == BOTH
    assert runs(read(f"{text}\n{block(2)}")) == [(0, 2, 2)]


@pytest.mark.parametrize(
    "text",
    [
        "os  2p/0K  4p/0K\n    (ns)  (us)\nold  2100  5.0\nnew  2400  5.5\n",
        "|os|2p/0K|4p/0K|\n|-|-|-|\n| |ns|ns|\n|old|2100|5000|\n|new|2400|5500|\n",
        "os,2p/0K,4p/0K\nunit,ns,ns\nold,2100,5000\nnew,2400,5500\n",
        "test   old   new\n       ns    ns\n2p/0K  2100  2400\n4p/0K  5000  5500\n",
        "|test|old|new|\n|-|-|-|\n| |ns|us|\n|2p/0K|2100|2.4|\n|4p/0K|5000|5.5|\n",
        "os  2p/0K  2p/0K  4p/0K\n    mean  sd  mean\nold  2.1  0.1  5.0\nnew  2.4  0.2  5.5\n",
        "lat_ctx_time_ns\nos  2p/0K  4p/0K\nold  2100  5000\nnew  2400  5500\n",
        "|2p/0K|2p/0K|4p/0K|4p/0K|\n|-|-|-|-|\n|old (ns)|new|old|new|\n|2100|2.4|5.0|5.5|\n",
        "    old           new\n2p/0K  4p/0K  2p/0K  4p/0K\n2.1    5.0    2.4    5.5\n",
        "old,,new,\n2p/0K,4p/0K,2p/0K,4p/0K\n2.1,5.0,2.4,5.5\n",
        "Times in ms\nos  2p/0K  4p/0K\nold  0.0021  0.005\nnew  0.0024  0.0055\n",
        "| os | 2p/0K | 4p/0K |\n--- | --- | ---\nold | 2.1 | 5.0\n| new | 2.4 | 5.5 |\n",
        "os | 2p/0K | 4p/0K\n--- | --- | ---\n| old | 2.1 | 5.0 |\nnew | 2.4 | 5.5\n",
        "| | old | new\n--- | --- | ---\n2p/0K | 2.1 | 2.4\n4p/0K | 5.0 | 5.5\n",
        "| old | new\n--- | --- | ---\n2p/0K | 2.1 | 2.4\n4p/0K | 5.0 | 5.5\n",
        "run  2p/0K  4p/0K\nold  2.1  5.0\nnew  2.4  5.5\n",
        "os  2p/0K  4p/0K\nold  2.1  5.0\njitter  0.1  0.2\nnew  2.4  5.5\n",
    ],
)
def test_second_headers_outer_bars_and_named_runs(text):
    assert shown(text) == BOTH


@pytest.mark.parametrize(
    "text",
    [
        "|slice_ns|2p/0K|\n|-|-|\n|750|2.1|\n|3000|2.4|\n",
        "size_kb,processes,usec,slice_ns\n0,2,2.1,750\n0,2,2.4,3000\n",
    ],
)
def test_a_setting_may_be_a_time(text):
    assert shown(text) == [("slice_ns 750", [2.1]), ("slice_ns 3000", [2.4])]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("|os|2p/0K|4p/0K|\n|-|-|-|\n|unit|cycles|cycles|\n|old|2100|5000|\n", "cycles"),
        ("|os|2p/0K (x10 ns)|\n|-|-|\n|old|210|\n", "x10 ns"),
        ("Host  2p/0K (10 ns)  4p/0K (10 ns)\nold  210  220\n", "10 ns"),
        ("Context switching [0.1 us]\nos  2p/0K\nold  21\n", "0.1 us"),
        ("Times in tenths of a microsecond:\nos  2p/0K\nold  21\n", "tenths of a microsecond"),
        ("|os|2p/0K (10 nanoseconds)|\n|-|-|\n|old|210|\n", "10 nanoseconds"),
        ("|os|2p/0K (us x 100)|\n|-|-|\n|old|210|\n", "us x 100"),
        ("size_kb,processes,tenths of us\n0,2,21\n", "usec"),
        ("Context switching (1e-9 s)\nos  2p/0K\nold  2100\n", "1e-9 s"),
        ("os  2p/0K (x1000)  4p/0K (x1000)\nold  21  22\n", "x1000"),
        ("In units of 0.1 us:\nos  2p/0K\nold  21\n", "units of 0.1 us"),
        ("size_kb,processes,switches/us\n0,2,0.5\n", "usec"),
    ],
)
def test_a_title_that_states_no_time_is_refused(text, cause):
    assert cause in refused(text)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "header", ['os,"2p/0K\n(ns)","4p/0K\n(ns)"\n', 'os,2p/0K,4p/0K\n,"ns\n","ns\n"\n']
)
def test_a_quoted_cell_may_have_a_line_break(header, end):
    text = f"{header}old,2100,2500\n".replace("\n", end)
    assert shown(text) == [("old", [2.1, 2.5])]


@pytest.mark.parametrize("separator", ",;\t")
def test_the_first_cell_may_have_a_line_break(separator):
    text = '"2p/0K\n(ns)","4p/0K\n(ns)"\n2100,2500\n'.replace(",", separator)
    assert shown(text) == [(None, [2.1, 2.5])]


def test_a_column_of_cycles_tells_no_rows_apart():
    assert shown("size_kb,processes,usec,cycles\n0,2,2.1,6300\n0,2,2.2,6600\n") == [
        (None, [2.1, 2.2])
    ]


def test_a_cell_with_a_line_break_may_span_two_pieces_of_a_long_file():
    start = 'os,"2p/0K\n(n'
    text = "\n" * (128 * 1024 - len(start)) + start + 's)","4p/0K\n(ns)"\nold,2100,2500\n'
    assert shown(text) == [("old", [2.1, 2.5])]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n", "\r"])
def test_the_lines_of_a_cell_count_in_messages(end):
    text = 'os,"2p/0K\n(us)","4p/0K\n(us)"\nold,2.1,0\n'.replace("\n", end)
    assert "line 4: left out" in run(CTXBENCH, "show", "-", input=text).stderr


@pytest.mark.parametrize(
    "text",
    [
        'IFS=","\nos  2p/0K  4p/0K\nold  2.1  5.0\nnew  2.4  5.5\nIFS=",:"\n',
        'echo "a," b\nos  2p/0K  4p/0K\nold  2.1  5.0\nnew  2.4  5.5\nIFS=",:"\n',
        'The 13" one\nos  2p/0K  4p/0K\nold  2.1  5.0\nnew  2.4  5.5\nNext is the 15"\n',
        'a,"b\nos  2p/0K  4p/0K\nold  2.1  5.0\nnew  2.4  5.5\n' + "\n" * 200 + 'c"\n',
        'os\t2p/0K\t4p/0K\tnote\nold\t2.1\t5.0\t"\nnew\t2.4\t5.5\t"\n',
        '"I got this\nos  2p/0K  4p/0K\nold  2.1  5.0\nnew  2.4  5.5\n"\n',
    ],
)
def test_other_quotation_marks_join_no_lines(text):
    assert shown(text) == BOTH


@pytest.mark.parametrize("title", ["cpu", "group"])
def test_a_column_that_only_operations_have_tells_rows_apart(title):
    text = f"size_kb,processes,usec,{title}\n0,2,2.1,0\n0,2,2.4,1\n"
    assert shown(text) == [(f"{title} 0", [2.1]), (f"{title} 1", [2.4])]


def test_a_date_between_the_rows_of_a_csv_names_their_series():
    text = "# 2026-01-02\nsize_kb,processes,usec\n0,2,2.1\n# 2026-02-02\n0,2,2.5\n"
    assert shown(text) == [("2026-01-02", [2.1]), ("2026-02-02", [2.5])]
