"""Which blocks are runs of one point, and which are different series."""

import pytest
from readers import read, refused, saved, series
from support import CTXBENCH, FIXTURES, document, refusal, run

FORMS = FIXTURES / "published-forms"


def block(usec, kb=0):
    return f'\n"size={kb}k ovr=1.00\n2 {usec:.2f}\n'


def under(*captions):
    """A block under each caption, of 2.0, 2.1, 2.2... microseconds."""
    return "".join(caption + block(2 + n / 10) for n, caption in enumerate(captions))


@pytest.mark.parametrize(
    "name, expected",
    [
        ("before-after-hash.txt", [("before", [20]), ("after", [2])]),
        (
            "two-captions.txt",
            [("On the two-socket server", [150]), ("On the desktop it gives", [2])],
        ),
        ("pinned-mail.txt", [("Before", [3]), ("After", [2.4])]),
        ("copies-64.txt", [("db1", [25, 26, 27, 28, 29, 30, 31])]),
        ("one-line.txt", [(None, [1.5, 2.25])]),
        ("transposed.md", [("old", [2.1, 5]), ("new", [2.4, 5.5])]),
        (
            "wrapped-table.txt",
            [("6.1.0", [1, 2, 3, 4, 5, 6, 7]), ("6.6.0", [1.1, 2.1, 3.1, 4.1, 5.1, 60, 70])],
        ),
        ("other-names.csv", [("db1", [1.5, 2.9])]),
        ("no-header-quoted.txt", [(None, [0.75])]),
        ("docker-json.log", [(None, [2, 3])]),
        ("zero.txt", [(None, [1])]),
    ],
)
def test_forms_that_people_publish(name, expected):
    assert series(document(CTXBENCH, "show", FORMS / name)) == expected


@pytest.mark.parametrize("name", ["percent.txt", "cut-short.log"])
def test_forms_without_a_figure(name):
    assert run(CTXBENCH, "show", FORMS / name, status=2).stdout == ""


@pytest.mark.parametrize(
    "pattern",
    [
        "{}:\n",
        "{}\n",
        "{}",
        "# {}\n\n$ ./lat_ctx -s 0 2\n",
        "== {} ==\n",
        "{}\n------\n",
        "**{}**\n```\n",
        "[{}]\n",
        "{}: lat_ctx -s 0 2\n",
        "$ lat_ctx -s 0 2  # {}\n",
        "{}:\nSimple syscall: 0.1052 microseconds\nPipe latency: 5.5 microseconds\n",
        "{}:\nContext switches:\n",
        "{}\nRun 1:\n",
        "2026-01-02 10:00:01 {}\n",
        "$ uname -r\n{}\n$ lat_ctx -s 0 2\n",
        "{}：\n",
        "<h2>{}</h2>\n<pre>",
    ],
)
@pytest.mark.parametrize(
    "names",
    [
        ("vorher", "nachher"),
        ("修改前", "修改后"),
        ("до патча", "после патча"),
        ("Linux 6.1", "Linux 6.6"),
        ("2.4.10 on 8 CPUs", "2.2.16-22 on 8 CPUS"),
        ("nosmt=0", "nosmt=1"),
        ("db1", "db2"),
        ("commit 1234567890", "commit 1234567891"),
        ("with 1 CPU", "with 2 CPU"),
        ("Kernel = Linux 6.1.0", "Kernel = Linux 6.6.0"),
        ("slice 3.0 ms", "slice 6.0 ms"),
    ],
)
def test_different_captions_are_different_series(pattern, names):
    doc = read(under(*(pattern.format(name) for name in names)))
    assert series(doc) == [(names[0], [2]), (names[1], [2.1])]


@pytest.mark.parametrize(
    "captions",
    [
        ("", "", ""),
        ("Results:", "", ""),
        ("Results:", "Results:", "That was noisy.\n\nResults:"),
        ("$ ./lat_ctx -s 0 2", "$ lat_ctx -s 0 2", ""),
        ("", "$ bin/lat_ctx -s 0 2", "$ ./bin/lat_ctx -s 0 2"),
        ("3 Jan 2026 00:01", "3 Jan 2026 00:02", "3 Jan 2026 23:59"),
        ("Took 0.5 s", "Took 0.6 s", "Elapsed time 0.7 s"),
        ("Done in 0.5 s", "Done in 0.6 s", "Done in 0.7 s"),
        ("at 23:59:58", "at 23:59:59", "at 0:00:01"),
        (
            "Sat Jan 31 09:59:58 UTC 2026",
            "Sat Jan 31 09:59:59 UTC 2026",
            "Sat Jan 31 10:00:01 UTC 2026",
        ),
        ("# 2026-01-02T03:04:05Z", "# 2026-01-02T03:04:09Z", ""),
        ("", "\nreal\t0m0.512s\nuser\t0m0.100s\n", "\nreal\t0m0.498s\nuser\t0m0.090s\n"),
        ("", "[  12.345678] hrtimer: interrupt took 5 ns\n", "$ sleep 1\n"),
        ("", "Pipe latency: 5.5 microseconds\n", "make[2]: Leaving directory '/tmp/a'\n"),
        ("", "  CC  a.o\n" * 9, "  CC  b.o\n" * 9),
        (
            "",
            "\n Performance counter stats for './bench':\n\n  1,234   cs\n\n"
            " 0.51234 seconds time elapsed\n",
            "0.01user 0.20system 0:00.51elapsed 40%CPU\n"
            "0inputs+0outputs (0major+71minor)pagefaults 0swaps\n",
        ),
    ],
)
def test_repeats_stay_together(captions):
    doc = read(under(*captions))
    assert series(doc) == [(None, [2, 2.1, 2.2])] and len(doc["points"]) == 1


@pytest.mark.parametrize(
    "captions, expected",
    [
        (
            ("Old: at 1a2 ok", "New: at 5d6 ok"),
            [("Old: at 1a2 ok", [2]), ("New: at 5d6 ok", [2.1])],
        ),
        (("A:", "", "B:", ""), [("A", [2, 2.1]), ("B", [2.2, 2.3])]),
        (("Hello:\nA:", "B:", "A:", "B:"), [("A", [2, 2.2]), ("B", [2.1, 2.3])]),
        (("A:\nRun 1:", "Run 2:", "B:\nRun 1:", "Run 2:"), [("A", [2, 2.1]), ("B", [2.2, 2.3])]),
        (
            ("A, run 1", "B, run 1", "A, run 2", "B, run 2"),
            [("A, run N", [2, 2.2]), ("B, run N", [2.1, 2.3])],
        ),
        (
            ("A:\nx:", "y:", "B:\nx:", "y:"),
            [("A, x", [2]), ("A, y", [2.1]), ("B, x", [2.2]), ("B, y", [2.3])],
        ),
        (("A:\n1 2\nB:\n1 2\nA:", "B:"), [("A", [2]), ("B", [2.1])]),
        (
            ("", "With the patch it is faster."),
            [(None, [2]), ("With the patch it is faster", [2.1])],
        ),
        (
            ("On the server\nit is:", "On the laptop\nit is:"),
            [("On the server", [2]), ("On the laptop", [2.1])],
        ),
        (("", "$ echo 1 > /proc/sys/a\n"), [(None, [2]), ("echo 1 > /proc/sys/a", [2.1])]),
    ],
)
def test_captions_nest_and_return(captions, expected):
    warns = "merged" if "run 1" in captions[0].lower() else None
    assert series(read(under(*captions), warns)) == expected


@pytest.mark.parametrize(
    "pattern, names",
    [
        ("{}:", ("try 1", "try 2", "try 3")),
        ("{}:", ("Results", "results")),
        ("{}", ("run7", "run9", "run12")),
        ("{}", ("Durchlauf 1 von 3", "Durchlauf 2 von 3")),
        ("{} 10:00", ("Pass #1 at", "Pass #2 at")),
        ("{}", ("第1次", "第2次", "第3次")),
        ("{}:", ("1st try", "2nd try", "3rd try")),
        ("--- {} ---", ("0", "1", "2")),
        ("# {}", ("1767323045", "1767323049")),
    ],
)
def test_captions_that_are_only_alike_are_named_when_merged(pattern, names):
    doc = read(under(*map(pattern.format, names)), warns="merged")
    (finding,) = doc["findings"]
    assert series(doc) == [(None, [2, 2.1, 2.2][: len(names)])]
    assert all(f"'{name}'" in finding["text"] for name in names)


FILLER = "and it was otherwise idle for the whole time\n"


@pytest.mark.parametrize(
    "pattern, names",
    [
        ("[{}]", ("kernel: old", "kernel: new")),
        ("$ taskset -c 1 ./{} -s 0 2", ("old/lat_ctx", "new/lat_ctx")),
        ("Results:\n$ {} -s 0 2", ("lat_ctx", "/opt/new/lat_ctx")),
        ("{}:", ("timeout 0.5 s", "timeout 2.5 s")),
        ("{}:", ("sleep time 0.5 s", "sleep time 2.5 s")),
        ("{}", ("IBPB ✅", "IBPB ❌")),
        ("{}", ("IBPB ✓", "IBPB ✗")),
        ("{}", ("4815162342", "9021073355")),
        ("{}", ("12abcdef01", "34fedcba98")),
        ("{}.\nHere are the results.", ("This is the old one", "This is the new one")),
        ("Hello. {}.\nThe results:", ("This is the old one", "This is the new one")),
        ("{}. It ran\n" + FILLER * 6 + "as usual.", ("Old kernel", "New kernel")),
        ("{}. It ran " + FILLER.replace("\n", " ") * 6 + "too.", ("Old kernel", "New kernel")),
    ],
)
def test_small_differences_make_series(pattern, names):
    doc = read(under(*map(pattern.format, names)))
    assert series(doc) == [(names[0], [2]), (names[1], [2.1])]


@pytest.mark.parametrize(
    "pattern",
    [
        "cd {} && ./lat_ctx -s 0 2",
        "$ (cd ./{}/; taskset -c 1 ./lat_ctx -s 0 2)",
        "$ cd ../{}\n$ ./lat_ctx -s 0 2",
        "me@db1:~$ pushd '{}'\nme@db1:~$ ./lat_ctx -s 0 2 && cd ..",
        "+ cd ..\n+ cd {}\n+ ./lat_ctx -s 0 2",
    ],
)
def test_a_program_in_another_folder_is_another_series(pattern):
    doc = read(under(*map(pattern.format, ("old", "new", "old"))))
    (old, old_runs), (new, new_runs) = series(doc)
    assert ("old" in old, old_runs, "new" in new, new_runs) == (True, [2, 2.2], True, [2.1])


@pytest.mark.parametrize(
    "first, second, expected",
    [
        ("$ cd old && ./lat_ctx 2", "$ ./lat_ctx 2", [None]),
        ("$ cd old && /bin/lat_ctx 2", "$ cd new && /bin/lat_ctx 2", ["cd old", "cd new"]),
        ("$ (cd old && ./lat_ctx 2)", "$ ./lat_ctx 2", ["cd old", None]),
        ("$ pushd old; ./lat_ctx 2", "$ popd; ./lat_ctx 2", ["pushd old", "popd"]),
        ("cd old\n./lat_ctx 2", "cd ../new\n./lat_ctx 2", ["cd old", "cd ../new"]),
    ],
)
def test_a_folder_holds_as_in_a_shell(first, second, expected):
    assert [name for name, _ in series(read(under(first, second)))] == expected


@pytest.mark.parametrize("pattern", ["{}\n", "({})\n", "\n^^^ {}\n\n", "# {}\n"])
def test_captions_below_their_blocks(pattern):
    text = block(2) + block(2.1) + pattern.format("before") + block(2.4) + pattern.format("after")
    assert series(read(text, warns="below")) == [("before", [2, 2.1]), ("after", [2.4])]


def test_repeated_captions_below_their_blocks():
    rows = [(2, "before"), (2.1, "before"), (2.4, "after"), (2.5, "after"), (2.2, "before")]
    doc = read("".join(f"{block(usec)}{name}\n" for usec, name in rows), warns="below")
    assert series(doc) == [("before", [2, 2.1, 2.2]), ("after", [2.4, 2.5])]
    assert len(doc["findings"]) == 1


@pytest.mark.parametrize(
    "top, middle, end, names",
    [
        ("", "patched\n", "\nThanks\n", None),
        ("", "That was before.\n", "That was after.\n", None),
        ("", "(before)\n", "after\n", None),
        ("My results:\n", "before\n", "after\n", None),
        ("", "patched:\n", "\nThanks\n", [None, "patched"]),
        ("before\n", "after\n", "Thanks\n", ["before", "after"]),
    ],
)
def test_captions_that_may_be_on_either_side_give_no_names(top, middle, end, names):
    doc = read(top + block(2) + middle + block(2.4) + end, warns=None if names else "below")
    assert series(doc) == list(zip(names or ["series 1", "series 2"], ([2], [2.4])))


@pytest.mark.parametrize(
    "command",
    [
        "$ taskset -c 1 \\\n    ./lat_ctx -s 0 2",
        "$ taskset \\\n> -c 1 \\\n> lat_ctx -s 0 \\\n> 2",
        "taskset -c 1 \\\n  lat_ctx -s 0 2 \\\n  2>&1",
    ],
)
def test_a_command_goes_on_after_a_backslash(command):
    doc = read(under(f"old:\n{command}", "new:", "third:\n$ lat_ctx -s 0 2"))
    assert [point.get("placement") for point in doc["points"]] == ["same-cpu", "same-cpu", None]
    assert [name for name, _ in series(doc)] == ["old", "new", "third"]


def test_a_caption_that_names_the_size_is_no_series():
    doc = read("".join(f"Size {kb}k:" + block(2, kb) for kb in (0, 16, 64)))
    assert (len(doc["hosts"]), len(doc["points"])) == (1, 3)


@pytest.mark.parametrize(
    "prefix", ["> ", "# ", "Jan 12 10:00:01 db1 bench[41]: ", "[   12.000001] "]
)
def test_captions_behind_a_prefix(prefix):
    text = "".join(prefix + line for line in under("old:", "new:").splitlines(True))
    assert series(read(text)) == [("old", [2]), ("new", [2.1])]


def test_blocks_that_are_marked_differently_stay_apart():
    text = "".join(mark + line for mark in "-+" for line in block(2).splitlines(True))
    assert series(read(text)) == [("marked -", [2]), ("marked +", [2])]


def test_rows_without_a_header_under_captions():
    text = "$ lat_ctx -s 0 2 | tail -1\nold:\n2 1.64\n2 1.62\n\nnew:\n2 1.57\n"
    assert series(read(text)) == [("old", [1.64, 1.62]), ("new", [1.57])]


@pytest.mark.parametrize("pattern", ["{}:\n", "{}\n\n"])
def test_result_files_under_captions(pattern):
    whole = (
        (FORMS / "one-empty-run" / "db1.1").read_text().replace("\n\n", "\n" + "1.0 2.0\n" * 300)
    )
    doc = read("".join(pattern.format(name) + whole for name in ("old", "new", "new")))
    assert series(doc) == [("old", [2]), ("new", [2, 2])]


@pytest.mark.parametrize(
    "caption, second",
    [
        ("After:", "same-cpu"),
        ("", "same-cpu"),
        ("No patch, pinned:", "same-cpu"),
        ("Without pinning:", None),
        ("$ ./other.sh", None),
    ],
)
def test_a_command_holds_for_the_blocks_below_it(caption, second):
    doc = read(under("$ taskset -c 1 lat_ctx -s 0 2\nBefore:", caption))
    assert [point.get("placement") for point in doc["points"] for _ in point["runs"]] == [
        "same-cpu",
        second,
    ]


@pytest.mark.parametrize(
    "text, warns",
    [
        (block(23.87) + block(1.49), True),
        (block(2) + block(2.6), False),
        (block(2) * 40 + block(9), False),
        ("size_kb,processes,usec\n0,2,2\n0,2,4\n", True),
        ("Host 2p/0K\ndb1 2.0\ndb1 4.0\n", True),
    ],
)
def test_runs_that_disagree_are_pointed_out(text, warns):
    doc = read(text, warns="disagree" if warns else None)
    assert [finding["host"] for finding in doc.get("findings", [])] == [0] * warns


def test_result_files_that_disagree_are_pointed_out(tmp_path):
    head = "[lmbench3.0 results for Linux db1 6.1.0]\n[MACHINE: x86_64]\n"
    paths = [saved(tmp_path, head + block(usec), f"db1.{usec}") for usec in (2, 9)]
    assert "db1: the 2 runs" in run(CTXBENCH, "show", *paths).stderr


def test_a_file_without_figures_does_not_hide_the_others(tmp_path):
    empty, whole = sorted((FORMS / "one-empty-run").iterdir())
    doc = document(CTXBENCH, "show", empty, tmp_path, whole, tmp_path / "none", status=2)
    assert series(doc) == [("db1", [2])]
    assert [str(empty) in each["text"] for each in doc["findings"]] == [True, False, False]
    assert run(CTXBENCH, "show", empty, tmp_path, status=2).stdout == ""


@pytest.mark.parametrize(
    "command", [("show",), ("reproduce", "--dry-run"), ("run", "--dry-run", "--baseline")]
)
def test_the_input_format_overrules_detection(tmp_path, command):
    path = saved(tmp_path, '{"job": 7}\ntext\n' + block(2, 16))
    assert "--input-format" in run(CTXBENCH, *command, path, status=2).stderr
    doc = document(CTXBENCH, *command, path, "--input-format", "lmbench")
    assert [point["size_bytes"] for point in doc["points"]] == [16384]
    assert (
        "--input-format"
        not in run(CTXBENCH, *command, path, "--input-format", "csv", status=2).stderr
    )


def test_captions_in_another_encoding_still_differ(tmp_path):
    path = saved(tmp_path, under("修改前", "修改后").encode("gbk"))
    assert [usec for _, usec in series(document(CTXBENCH, "show", path))] == [[2], [2.1]]


def test_a_caption_on_the_line_of_the_header():
    assert series(read(f"old: {block(2).lstrip()}new: {block(3).lstrip()}")) == [
        ("old", [2]),
        ("new", [3]),
    ]


@pytest.mark.parametrize(
    "name, options, sides, percents, status",
    [
        ("before-after-hash.txt", (), ("before", "after"), [-90], 0),
        ("before-after-hash.txt", ("--series", "aft,1"), ("after", "before"), [900], 1),
        ("transposed.md", (), ("old", "new"), [14.29, 10], 3),
        ("wrapped-table.txt", (), ("6.1.0", "6.6.0"), [10, 5, 3.33, 2.5, 2, 900, 900], 1),
    ],
)
def test_two_series_of_one_file_are_compared(name, options, sides, percents, status):
    comparison = document(CTXBENCH, "compare", FORMS / name, *options, status=status)["comparison"]
    assert (comparison["base_file"], comparison["new_file"]) == sides
    assert [round(change["change_percent"], 2) for change in comparison["changes"]] == percents


@pytest.mark.parametrize(
    "captions, options, cause",
    [
        (["a:"], (), "only one series"),
        (["a:", "b:", "c:"], (), "1 'a', 2 'b', 3 'c'"),
        (["a:", "b:"], ("--series", "a,1"), "twice"),
        (["a:", "b:"], ("--series", "a,z"), "fits no series"),
    ],
)
def test_one_file_needs_two_series(captions, options, cause):
    assert cause in refusal(CTXBENCH, "compare", "-", *options, input=under(*captions))


def test_the_mail_of_a_comparison_keeps_both_figures():
    mail = run(CTXBENCH, "compare", FORMS / "pinned-mail.txt", "--format", "mail").stdout
    assert "3.00 us" in mail and "2.40 us" in mail


@pytest.mark.parametrize("names", [("6.1.0-rc1", "6.1.0-rc1+"), ("-patch", "+patch")])
def test_a_sign_tells_captions_apart(names):
    doc = read(under(*(f"{name}:" for name in names)))
    assert series(doc) == [(names[0], [2]), (names[1], [2.1])]


@pytest.mark.parametrize("pattern", ["{}:", "# {} 10:00", "Results of {} 10:00:01"])
@pytest.mark.parametrize("date", ["2026-01-0{}", "0{}.01.2026", "2026年1月{}日", "{} Jan 2026"])
def test_another_day_is_another_series(pattern, date):
    first, second = date.format(5), date.format(8)
    doc = read(under(*(pattern.format(day) for day in (first, first, second))))
    assert series(doc) == [(first, [2, 2.1]), (second, [2.2])]


@pytest.mark.parametrize(
    "pattern, names",
    [
        ("{}:", ("Results of 2026-03-02", "Results")),
        ("{}:", ("Built 2026-01-01, run 2026-03-02", "Built 2026-01-01, run 2026-04-02")),
        ("{}:\n2026-03-02 10:00", ("Kernel of 2026-01-01", "Kernel of 2026-02-01")),
        ("Report of 2026-04-01:\n{}:", ("2026-01-01", "2026-02-01")),
    ],
)
def test_every_date_in_a_caption_counts(pattern, names):
    doc = read(under(*(pattern.format(name) for name in names)))
    assert series(doc) == [(names[0], [2]), (names[1], [2.1])]


def test_words_name_a_series_rather_than_months():
    text = under("Patched:\nResults of Mon Jan  5", "Vanilla:\nResults of Thu Mar 12")
    assert series(read(text)) == [("Patched", [2]), ("Vanilla", [2.1])]


def test_figures_without_a_date_join_dated_ones_with_a_warning():
    shown = run(CTXBENCH, "show", "-", input=under("", "2026-01-02T10:00:00"))
    assert "line 6: merged the figures under '(no date)', '2026-01-02'" in shown.stderr


@pytest.mark.parametrize(
    "pattern",
    [
        "{0}\n2 2.00 (old)\n2 2.40 (new)\n",
        "{0}\n2 2.00  # old\n{0}\n2 2.40  # new\n",
        "{0} (old)\n2 2.00\n{0} (new)\n2 2.40\n",
    ],
)
def test_a_remark_beside_the_figures_is_a_caption(pattern):
    assert series(read(pattern.format('"size=0k ovr=1.00'))) == [("old", [2]), ("new", [2.4])]


def test_a_row_that_ends_at_its_decimal_point_is_left_out():
    assert series(read(block(2) + "4 3.\n" + block(2.1), warns="cut short")) == [(None, [2, 2.1])]


@pytest.mark.parametrize(
    "head", ["| test | a (ms) | b (ms) |", "Times in milliseconds\n| test | a | b |"]
)
def test_a_table_in_milliseconds(head):
    doc = read(head + "\n|-|-|-|\n| 2p/0K | 0.002 | 0.003 |\n")
    assert [usec for _, usec in series(doc)] == [[2], [3]]


def test_a_column_of_changes_between_the_times():
    doc = read("| test | a | Δ | b |\n|-|-|-|-|\n| 2p/0K | 2.40 | 0.30 | 2.10 |\n", warns="changes")
    assert series(doc) == [("a", [2.4]), ("b", [2.1])]


@pytest.mark.parametrize("word", ["SMT", "CPU", "HT", "patch", "Kernel"])
def test_a_number_after_an_abbreviation_or_a_subject_counts_no_runs(word):
    doc = read(under(f"{word} 0:", f"{word} 1:"))
    assert series(doc) == [(f"{word} 0", [2]), (f"{word} 1", [2.1])]


@pytest.mark.parametrize(
    "above, unit",
    [
        ("Times in cycles", "cycles"),
        ("All figures are in TSC ticks.", "ticks"),
        ("old (6.1) [cycles]", "cycles"),
        ("Unit: ticks\n$ lat_ctx -s 0 2", "ticks"),
        ("Context switches per second:", "per second"),
        ("switches/sec, higher is better\nold:", "switches/sec"),
        ("$ lat_ctx -s 0 2  # (cycles)", "cycles"),
    ],
)
def test_a_unit_above_the_blocks_that_is_no_time_refuses_them(above, unit):
    message = refused(under(above, "new:"))
    assert unit in message and "not times" in message


def test_a_unit_holds_until_another_is_stated():
    doc = read(under("old (ns):", "new:", "in cycles:", "third (us):"), warns="says 'ns'")
    assert [usec for _, usec in series(doc)] == [[0.002], [pytest.approx(0.0021)], [2.3]]
    assert doc["points"][0]["overhead_ns"]["median"] == 1
    assert "cycles" in doc["findings"][1]["text"]


@pytest.mark.parametrize(
    "above",
    [
        "With a larger base_slice_ns:",
        "Sizes in KB:",
        "With a longer slice (10 ms):",
        "After the ticks patch:",
        "It is a gain in throughput. The tick\nrate, and all else, is the same.",
        "Memory latency (ns)\n0.5 1.20\n",
        "Bandwidth (MB/s)\nPipe bandwidth: 900.00 MB/sec",
        "x='{ @a = hist(nsecs - 1); }'",
        "In cycles:" + "\n" * 11,
    ],
)
def test_a_unit_of_something_else_does_not_apply_to_a_block(above):
    assert series(read(under(above))) == [(None, [2])]


def test_the_quotation_mark_of_a_header_opens_no_cell():
    doc = read(under("Desktop:", 'On the 13", it is:'))
    assert series(doc) == [("Desktop", [2]), ('On the 13", it is', [2.1])]


def test_a_row_that_states_its_unit_keeps_it():
    text = "In nanoseconds:\n$ lat_ctx -s 0 2\n2 processes: 1.68 microseconds\n"
    assert series(read(text)) == [(None, [1.68])]


def assert_baseline_in_either_order(base, new):
    for text in f"{base}:{block(2)}{new}:{block(4)}", f"{new}:{block(4)}{base}:{block(2)}":
        assert "+100" in run(CTXBENCH, "compare", "-", input=text, status=1).stdout


@pytest.mark.parametrize(
    "base, new",
    [
        ("baseline kernel", "baseline kernel + series"),
        ("vanilla, after warm-up", "patched, after warm-up"),
        ("old default", "new default"),
        ("mainline", "mainline with RFC"),
        ("my box, old kernel", "my box, new kernel"),
        ("old fixed freq", "new fixed freq"),
        ("patch not applied", "patch applied"),
        ("before", "patched, without turbo"),
        ("优化前的结果", "优化结果"),
        ("原始内核", "修改后"),
        ("之前", "当前"),
        ("До", "После"),
        ("vanilla", "с доработкой"),
    ],
)
def test_words_that_both_captions_have_mark_no_baseline(base, new):
    assert_baseline_in_either_order(base, new)


@pytest.mark.parametrize(
    "base, new",
    [
        ("2025-12-31", "2026-01-01"),
        ("2026-01-31 10:00", "2026-02-01 09:00"),
        ("next 2026/01/05", "next 2026/01/12"),
        ("2026年1月5日", "2026年3月2日"),
        ("05.01.2026", "02.03.2026"),
        ("Results of 25 Dec 2025", "Results of 5 Jan 2026"),
        ("January 5, 2026", "March 2, 2026"),
        ("Dec 2025", "Jan 2026"),
        ("25-Dec-25", "5-Jan-26"),
        ("vanilla, 2026-03-02", "patched, 2026-01-05"),
    ],
)
def test_the_older_date_is_the_baseline_unless_words_say_more(base, new):
    assert_baseline_in_either_order(base, new)


@pytest.mark.parametrize(
    "old, new",
    [
        ("01/02/2026", "03/04/2026"),
        ("01/20/2026", "03/14/2026"),
        ("Mon Jan  5 10:00:00 UTC 2026", "Mon Mar  2 10:00:00 UTC 2026"),
        ("Thu Dec 25 10:00:00 UTC 2025", "Fri Jan  2 10:00:00 UTC 2026"),
        ("next-20260105", "next-20260302"),
    ],
)
def test_a_date_that_may_be_the_newer_is_no_baseline(old, new):
    run(CTXBENCH, "compare", "-", input=f"{old}{block(2)}{new}{block(4)}", status=1)
    assert "--series" in refusal(CTXBENCH, "compare", "-", input=f"{new}{block(4)}{old}{block(2)}")


def test_two_baselines_need_a_choice():
    text = f"feature without lock:{block(4)}master:{block(2)}"
    assert "--series" in refusal(CTXBENCH, "compare", "-", input=text)
    run(CTXBENCH, "compare", "-", "--series", "master,feature", input=text, status=1)


@pytest.mark.parametrize(
    "pattern, names, captions",
    [
        ("server {}:", (1, 2), "server {}"),
        ("mitigations {}:", (0, 1), "mitigations {}"),
        ("{}:", (0, 1000), "{}"),
        ("me@db1:~/{}$ ./lat_ctx -s 0 2", ("old", "new"), "~/{}/lat_ctx"),
        ("[me@db1 {}]$ ./lat_ctx -s 0 2", ("old", "new"), "{}/lat_ctx"),
        ("$ ./lat_ctx.{} -s 0 2", ("old", "new"), "lat_ctx.{}"),
    ],
)
def test_numbers_folders_and_builds_make_series(pattern, names, captions):
    doc = read(under(*map(pattern.format, names)))
    assert series(doc) == [(captions.format(names[0]), [2]), (captions.format(names[1]), [2.1])]


def test_a_clock_in_the_prompt_is_no_folder():
    text = under("10:00:01 $ ./lat_ctx -s 0 2", "10:00:02 $ ./lat_ctx -s 0 2")
    assert series(read(text)) == [(None, [2, 2.1])]


def test_the_folder_does_not_matter_to_an_installed_program():
    text = under("me@db1:~/a$ lat_ctx -s 0 2", "me@db1:~/b$ lat_ctx -s 0 2")
    assert series(read(text)) == [("db1", [2, 2.1])]
