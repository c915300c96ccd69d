"""The wording and layout of the reports, for the fixtures and for made-up results."""

import html
import json
import re

import pytest
from made_up import CACHES, fleet, host, matrix, point, result, show, unmeasured, wake_up
from support import CTXBENCH, FIXTURES, run
from wording import assert_golden


def assert_reports(name, scenes):
    """A scene is a document, or a list of points."""
    docs = {title: result(doc) if isinstance(doc, list) else doc for title, doc in scenes.items()}
    assert_golden(name, {title: show(doc).stdout for title, doc in docs.items()})


def headings(page):
    """What gives an HTML page its outline."""
    found = re.findall(r"<(h1|h2|figcaption)\b[^>]*>(.*?) ?<", page)
    return "".join(f"{tag}: {html.unescape(text)}\n" for tag, text in found)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("version-1/*.json")), ids=lambda p: p.stem)
def test_golden_fixture(path):
    text, junit, page = (
        run(CTXBENCH, "show", path, "--format", form).stdout for form in ("text", "junit", "html")
    )
    assert_golden(f"show-{path.stem}", {"text": text, "junit": junit, "html": headings(page)})


def test_golden_verbose():
    paths = [FIXTURES / f"version-1/{name}.json" for name in ("run", "trace", "reproduce")]
    scenes = {path.stem: run(CTXBENCH, "show", path, "--verbose").stdout for path in paths}
    assert_golden("verbose", scenes)


def test_golden_sweep_tables():
    imported = point(status="imported", placement="spread", hop_ns=None, runs=[])
    planned = unmeasured("planned", member_cpus=[3, 3], member_nodes=["1", "1"])
    scenes = {
        "one axis varies": [point(2), point(4, ns=3000, status="unstable", reason="two modes")],
        "a switch and a wake-up": [point(), wake_up()],
        "a wake-up alone": [wake_up()],
        "a negative cost": [point(ns=-120, overhead=9000, below_resolution=True)],
        "a failed point has no figure": [point(status="failed", reason="a member was on CPU 3")],
        "unpinned": [point(), point(ns=20000, placement="unpinned")],
        "several rings": [point(ns=2000), point(ns=5000, rings=2)],
        "imported, between CPUs": [imported],
        "sizes": result([point(2, kb, 2000 + kb) for kb in (0, 64, 512)], [host(caches=CACHES)]),
        "unfinished": result([point()], partial=True),
        "a plan": result(
            [planned, unmeasured("skipped", "one node", placement="cross-node")], estimated_ns=3e9
        ),
    }
    assert_reports("sweep-tables", scenes)


def test_golden_sweep_grids():
    sizes = [point(n, kb, 2000 + 10 * n * kb) for n in (2, 8) for kb in (0, 16, 64, 512)]
    sizes[5].update(status="unstable", switches_per_hop=1.3)
    policies = ({}, {"sched": "fifo", "priority": 80})
    scenes = {
        "the rise and the caches": result(sizes, [host(caches=CACHES)]),
        "a policy and its priority are one axis": [point(n, **s) for n in (2, 4) for s in policies],
        "a repeated point is not hidden": [
            *(point(n, kb) for n in (2, 4) for kb in (0, 16)),
            point(2, 0, ns=7770),
        ],
    }
    assert_reports("sweep-grids", scenes)


def test_golden_matrices():
    cells = matrix([0, 4, 1, 5])
    cells[0]["status"] = "unstable"
    scenes = {"in the order of the topology": cells, "sparse": matrix([0, 1, 2, 3])[:3]}
    assert_reports("matrices", scenes)


def test_golden_fleets():
    odd, unstable = fleet([2000, 2100, 3400, 1950, 2050]), fleet([2000, 2100, 2050, 9000])
    odd["hosts"][2]["kernel"] = "5.15"
    for figure in unstable["points"][-2:]:
        figure["status"] = "unstable"
    twins = [host(source="runs/old.json"), host(source="runs/new.json")]
    scenes = {
        "an odd host": odd,
        "alike": fleet([2000, 2100, 2200]),
        "scattered": fleet([1000, 2000, 4000, 8000, 16000]),
        "an unstable host": unstable,
        "two hosts of one name": {**fleet([2000, 2500]), "hosts": twins},
    }
    assert_reports("fleets", scenes)


def test_golden_hosts_beside_a_measurement():
    def failed(name, summary):
        return {"id": name, "status": "fail", "summary": summary, "observed": "at more length"}

    def measured(*hosts):
        return result([point(host=index) for index in range(len(hosts))], list(hosts))

    shared, own = failed("isolation", "not isolated"), failed("governor", "powersave")
    hosts = host("db1", checks=[shared]), host("db2", checks=[shared, own])
    tuned = ["cpu_dma_latency: held at 0", "irq-affinity: moved off the target CPUs (40 of 42)"]
    scenes = {
        "tuned": measured(host(tuned=tuned)),
        "both hosts fail": measured(*hosts),
        "two of three fail": measured(*hosts, host("db3")),
    }
    assert_reports("hosts", scenes)


def checked(name, thp="never", **statuses):
    checks = [
        {"id": id, "status": status, "core": True, "observed": "as seen"}
        | ({} if status == "pass" else {"remedy": "fix it"})
        for id, status in {
            "isolation": "pass",
            "governor": "pass",
            "smt": "pass",
            **statuses,
        }.items()
    ]
    return result([], [host(name, checks=checks, facts={"thp": thp})])


def test_golden_checks_of_many_hosts():
    docs = [checked("db1"), checked("db2", "always", governor="fail"), checked("db3", smt="warn")]
    docs.append(checked("db4", governor="unknown"))
    hosts = [doc["hosts"][0] for doc in docs]
    scenes = {"two": show(result([], hosts[:2])).stdout, "four": show(result([], hosts)).stdout}
    assert_golden(
        "check-grids", {**scenes, "html": headings(show(result([], hosts), "html").stdout)}
    )


def test_golden_comparisons(tmp_path):
    def compare(base, new):
        for name, side in (("base", base), ("new", new)):
            side = result(side) if isinstance(side, list) else side
            (tmp_path / name).write_text(side if isinstance(side, str) else json.dumps(side))
        return run(CTXBENCH, "compare", "base", "new", cwd=tmp_path, status=(0, 1, 3)).stdout

    tail = {"samples": 200000, "p50": 3600, "p99": 5000, "p999": 20000, "max": 90000}
    other = host(cpu_model="Other CPU", kernel="6.2", labels={"commit": "def"})
    scenes = {
        "each verdict": compare(
            [point(n) for n in (2, 3, 4, 5, 6)],
            [
                point(2),
                point(3, ns=4560, overhead=1200),
                point(4, ns=2620),
                point(5, status="unstable", reason="two modes"),
                point(7),
            ],
        ),
        "the host's speed": compare(
            [point(probe_quiet_ns=10000)], [point(ns=2800, probe_quiet_ns=12000)]
        ),
        "another clock, and a contended core": compare(
            [point(n, clock_hz=3e9) for n in (2, 4)],
            [
                point(ns=3420, overhead=1950, clock_hz=2e9),
                point(4, ns=3300, clock_hz=3e9, contended=True),
            ],
        ),
        "another host, unfinished": compare([point()], result([point()], [other], partial=True)),
        "an imported baseline": compare("size_kb,processes,usec\n0,2,2.28\n", [point()]),
        "tails": compare([point(tail_ns=tail)], [point(tail_ns={**tail, "p999": 60000})]),
    }
    scenes["drift"] = compare(checked("db1"), checked("db2", thp="always"))
    assert_golden("comparisons", scenes)
