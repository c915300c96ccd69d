"""What a sign-off gives to people and to their tools: cyclictest's layouts, charts and tables."""

import hashlib
import html
import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from made_up import on_terminal, point, result, show, signoff, timer
from processes import CPU, Background, wait_for
from support import CTXBENCH, ENVCHECK, document, refusal, run
from wording import assert_golden

LAYOUTS = ["cyclictest", "rt-tests"]
VALIDATE = (CTXBENCH, "validate", "--force", "--cpus", CPU, "--sched", "other")


def footer(histogram):
    return dict(re.findall(r"(?m)^# ([\w ]+): ?(.*)$", histogram))


def test_the_histogram_has_a_row_for_each_microsecond_and_a_column_for_each_cpu():
    text = show(signoff([4, 5], late={4: 999_900, 5: 1_000_000}), "cyclictest").stdout
    rows = [line for line in text.splitlines() if line[:1].isdigit()]
    assert text.startswith("# Histogram\n000000 000000\t000000\n") and len(rows) == 1000
    assert [row for row in rows if not row.endswith(" 000000\t000000")] == [
        "000002 215999000\t215999000",
        "000003 000999\t000999",
        "000999 000001\t000000",
    ]
    assert footer(text) == {
        "Total": "216000000 215999999",
        "Min Latencies": "00002 00002",
        "Avg Latencies": "00002 00002",
        "Max Latencies": "00999 01000",
        "Histogram Overflows": "00000 00001",
        "Histogram Overflow at cycle number": "",
        "Thread 0": "",
        "Thread 1": "18000000",
    }


def test_the_json_has_each_cpu_as_a_thread():
    found = json.loads(show(signoff([4, 5], late={5: 170_900}), "rt-tests").stdout)
    assert found["num_threads"] == 2 and found["sysinfo"]["realtime"] == 1
    assert found["end_time"] == "Mon, 02 Mar 2026 08:30:00 +0000"
    assert found["thread"]["1"] == {
        "histogram": {"2": 215999000, "3": 999, "170": 1},
        **{"cycles": 216000000, "min": 2, "max": 170, "avg": 2.46, "cpu": 5, "node": 1},
    }


@pytest.mark.parametrize(
    "status, partial, code",
    [("pass", False, 0), ("fail", False, 1), ("inconclusive", False, 3), ("pass", True, 2)],
)
def test_the_return_code_is_0_only_for_a_pass(status, partial, code):
    doc = signoff([4], status=status) | {"partial": partial}
    assert json.loads(show(doc, "rt-tests").stdout)["return_code"] == code


@pytest.mark.ring
def test_both_layouts_are_those_of_cyclictest(tmp_path):
    if not shutil.which("cyclictest"):
        pytest.skip("rt-tests is not installed")
    options = "--default-system --policy=other -q -h 1000 -l 20 -i 200 -t 1".split()
    peer = run("cyclictest", *options, f"--json={tmp_path}/peer.json", status=None)
    if peer.returncode:
        pytest.skip(f"cyclictest cannot run here: {peer.stderr.strip()}")
    if json.loads((tmp_path / "peer.json").read_text())["rt_test_version:"] != "2.40":
        pytest.skip("our layouts are those of rt-tests 2.4")
    outputs = ("--format", "cyclictest", "-o", f"rt-tests:{tmp_path}/ours.json")
    ours = run(*VALIDATE, "--test", "timer", "--tail-time", "20ms", *outputs, status=(0, 1, 3))

    def lines(text):
        return re.sub(r"\d+", "0", text[text.index("# Histogram") : text.index("# Thread 0:")])

    def shape(value):
        if not isinstance(value, dict):
            return type(value)
        return {key: key == "histogram" or shape(each) for key, each in value.items()}

    assert lines(ours.stdout) == lines(peer.stdout)
    found, wanted = (json.loads((tmp_path / f"{n}.json").read_text()) for n in ("ours", "peer"))
    assert shape(found) == shape(wanted)
    counted = sum(int(footer(ours.stdout)[key]) for key in ("Total", "Histogram Overflows"))
    assert counted == found["thread"]["0"]["cycles"] >= 100


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_result_without_one_timer_test_is_refused(layout):
    spin = signoff([4]) | {"latency": [timer(4, test="spin")]}
    two = result([], [{"name": "a"}, {"name": "b"}], latency=[timer(4), timer(4, host=1)])
    for doc, cause in ((result([point()]), "timer test"), (spin, "timer test"), (two, "one host")):
        assert cause in refusal(CTXBENCH, "show", "-", "--format", layout, input=json.dumps(doc))
    for command in ((*VALIDATE, "--test", "spin"), (CTXBENCH, "run", "--force"), (ENVCHECK,)):
        assert "timer test" in refusal(*command, "--format", layout)


@pytest.mark.ring
def test_an_old_pass_is_replaced_before_the_timer_test_has_begun(tmp_path):
    path = tmp_path / "last.rt-tests"
    show(signoff([4]), "text", "-o", path)
    with Background(*VALIDATE, "--test", "ring,timer", "--tail-time", "1h", "-o", path):
        wait_for(lambda: json.loads(path.read_text())["return_code"], "the first save")
    assert json.loads(path.read_text())["thread"] == {}


def test_a_hyphen_before_a_colon_is_still_part_of_a_name(tmp_path):
    show(signoff([4]), "text", "-o", "db-one:2.json", cwd=tmp_path)
    assert json.loads((tmp_path / "db-one:2.json").read_text())["kind"] == "signoff"


def drawings(doc):
    return [
        ElementTree.fromstring(svg)
        for svg in re.findall(r"<svg.*?</svg>", show(doc, "html").stdout, re.S)
    ]


def paths(drawing, kind):
    return [path.get("d") for path in drawing.iter("path") if path.get("class") == kind]


def numbers(pattern, text):
    return [float(number) for number in re.findall(pattern + r"([\d.]+)", text)]


@pytest.mark.parametrize("worst_ns, crosses", [(99_500, False), (101_500, True), (40e6, True)])
def test_a_line_and_a_spike_cross_the_limit_only_if_a_sample_did(worst_ns, crosses):
    plot, spikes = drawings(signoff([4, 5], late={5: worst_ns}))
    limit_x = numbers("M", paths(plot, "rule limit")[0])[0]
    assert [max(numbers("H", line)) > limit_x for line in paths(plot, "steps")] == [False, crosses]
    assert [bool(dots) for dots in paths(spikes, "cloud large")] == [False, crosses]


def test_counts_are_logarithmic_and_spikes_have_their_time_of_day():
    plot, spikes = drawings(signoff([4]))
    most, some, _, one, _ = numbers("V", paths(plot, "steps")[0])
    assert (one - some) / (one - most) == pytest.approx(3 / 8.334, abs=0.01)
    ticks = {text.text: float(text.get("x")) for text in spikes.iter("text")}
    hour = (ticks["00:00"] - ticks["22:00"]) / 2
    at = numbers("M", paths(spikes, "cloud")[0])[0]
    assert at == pytest.approx(ticks["22:00"] - hour / 2, abs=0.3)


def test_of_many_cpus_all_are_drawn_and_the_worst_are_named():
    def legend(cpus):
        plot = drawings(signoff(cpus, late={7: 170e3}))[0]
        assert "".join(paths(plot, "steps")).count("M") == 2 * len(cpus)
        return [text.text for text in plot.iter("text") if text.get("class") == "entry"]

    assert legend(range(8)) == [f"CPU {cpu}" for cpu in range(8)]
    assert legend(range(9)) == ["CPU 7", "CPU 0", "CPU 1", "CPU 2", "5 other CPUs"]


@pytest.mark.parametrize("value", [None, 0, -5.0, 1e300, 1e-300])
def test_any_figure_of_a_test_may_be_unknown_or_absurd(tmp_path, value):
    keys = [key for key in timer(0) if key.endswith("_ns")]
    doc = signoff([0]) | {"latency": [timer(i, **{key: value}) for i, key in enumerate(keys)]}
    doc["latency"] += [timer(9, test="spin", started=None) | dict.fromkeys(keys, value)]
    formats = [*LAYOUTS, "html", "svg"]
    show(doc, "text", *(word for name in formats for word in ("-o", f"{name}:{tmp_path}/{name}")))
    for name in formats:
        assert not re.search(r"\b(nan|inf)\b|\(null\)", (tmp_path / name).read_text()), name
    json.loads((tmp_path / "rt-tests").read_text())


@pytest.mark.ring
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_page_has_the_policy_and_the_hash_of_its_file(tmp_path, encoding):
    site = tmp_path / "site.ini"
    site.write_bytes("# <b>café</b>\r\n[spin]\r\ntime = 10ms\r\n".encode(encoding))
    doc = document(*VALIDATE, "--policy", site, status=(0, 1, 3))
    digest = hashlib.sha256(site.read_bytes()).hexdigest()
    page = show(doc, "html").stdout
    assert doc["validation"]["policy_sha256"] == digest and digest in page and "<b>" not in page
    assert re.search("# <b>café</b> *\n\\[spin\\] *\ntime = 10ms", html.unescape(page))


def test_the_parts_of_a_page_are_named_by_cpu():
    doc = signoff([7]) | {"points": [point(per_cpu=True, member_cpus=[n, n]) for n in (6, 7)]}
    page = show(doc, "html").stdout
    assert "<figcaption>CPU 6" in page and "processes=2" not in page and "cpus=6" not in page


@pytest.mark.parametrize("sched, blamed", [({}, False), ({"sched": "fifo", "priority": 1}, True)])
def test_only_a_real_time_ring_is_said_to_be_throttled(sched, blamed):
    periods = [{"period": 1e9, "spike": 50e6, "count": 9, "matches": "rt-throttling"}]
    text = show(result([point(tail_ns={"samples": 9, "periods": periods}, **sched)])).stdout
    assert "every 1.00 s" in text and ("RT throttling" in text) == blamed


def test_golden_signoffs_of_many_hosts(tmp_path):
    def report(*docs):
        for i, doc in enumerate(docs):
            (tmp_path / f"{i}.json").write_text(json.dumps(doc))
        files = [tmp_path / f"{i}.json" for i in range(len(docs))]
        run(CTXBENCH, "show", *files, "-o", tmp_path / "all.json")
        return on_terminal(tmp_path / "all.json", 80, NO_COLOR="1")

    good, bad = signoff([4, 5], name="db1"), signoff([4, 5], {5: 170e3}, "db2")
    unknown = signoff([2], name="db3", status="inconclusive")
    others = [signoff([2], name=f"db{n}", policy_sha256=64 * str(n)) for n in (4, 5)]
    scenes = {"each verdict": report(good, unknown, bad), "two policies": report(*others)}
    assert_golden("signoffs", scenes)


@pytest.mark.ring
def test_a_late_timer_is_traced_by_its_own_test_and_not_by_a_ring(tmp_path):
    (tmp_path / "site.ini").write_text("[checks]\nrequire =\n[timer]\ntime = 20ms\nmax = 1ns\n")
    doc = document(*VALIDATE, "--policy", tmp_path / "site.ini", status=1)
    (broken,) = [rule for rule in doc["validation"]["rules"] if rule["status"] == "fail"]
    assert "--trace" in broken["remedy"]
