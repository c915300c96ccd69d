"""--dry-run, and the placements that it chooses on real hosts' trees."""

import json
import re

import pytest
from processes import CPU
from support import CTXBENCH, FIXTURES, document, refusal, run


def plan(tree, *options):
    command = (CTXBENCH, "run", "--dry-run", "--root", tree, "--procs", 2, *options)
    return document(*command)["points"]


def seats(tree, *options):
    """{placement: its pair of CPUs}, with the distance after cross-node; skips are left out."""
    return {
        f"{point['placement']}{point.get('numa_distance', '')}": point["member_cpus"]
        for point in plan(tree, "--placement", "all", *options)
        if point["status"] == "planned" and point["placement"] != "unpinned"
    }


def test_a_dry_run_measures_nothing():
    options = (
        "--dry-run",
        "--cpus",
        CPU,
        "--procs",
        "2..4",
        "--size",
        "0,1M",
        "--placement",
        "same-cpu,smt",
    )
    doc = document(CTXBENCH, "run", *options, "--min-time", "1h")
    assert [point["status"] for point in doc["points"]] == ["planned"] * 6 + ["skipped"] * 6
    assert doc["points"][2]["member_cpus"] == [CPU] * 4
    assert doc["estimated_ns"] == 3600e9 and not any(point["runs"] for point in doc["points"])
    assert "SMT" in run(CTXBENCH, "run", *options).stdout


def test_a_value_given_twice_is_one_point():
    options = ("--procs", "2,2..3", "--sched", "fifo,fifo:80", "--access", "stride:1k,stride:1024")
    assert len(document(CTXBENCH, "run", "--dry-run", *options)["points"]) == 2


def test_a_tree_without_cpus(tmp_path):
    assert "no CPU" in refusal(CTXBENCH, "run", "--dry-run", "--root", tmp_path)


def test_isolated_cores_on_four_nodes(trees):
    found = seats(trees / "xeon-isolated-pmem")
    isolated = {4, 5, 6, 7, 60, 61, 62, 63}
    assert abs(found["smt"][0] - found["smt"][1]) == 56
    crossing = [pair for name, pair in found.items() if name.startswith("cross-node")]
    assert len(crossing) == 2 and all(a % 4 != b % 4 for a, b in crossing)
    assert all(set(pair) <= isolated for pair in [found["same-cpu"], found["smt"], *crossing])


def test_nodes_without_cpus(trees):
    options = ("--size", 64, "--cpus", 4, "--mem", "local,node:5,interleave,node:6")
    points = plan(trees / "xeon-isolated-pmem", *options)
    assert [p.get("member_nodes") for p in points] == [["0"] * 2, ["5"] * 2, ["0-5"] * 2, None]


def test_sparse_nodes_and_smt4(trees):
    found = seats(trees / "power9-gpu-nodes")
    assert found["smt"][0] // 4 == found["smt"][1] // 4
    ((near, far),) = [sorted(pair) for name, pair in found.items() if name.startswith("cross-node")]
    assert near <= 15 and 88 <= far <= 103
    (point,) = plan(trees / "power9-gpu-nodes", "--size", 4, "--cpus", 0, "--mem", "remote")
    assert point["member_nodes"] == ["8", "8"]


def test_several_caches_on_a_node(trees):
    found = seats(trees / "epyc-7451")
    cache, node = (
        {name: {cpu % 48 // n for cpu in pair} for name, pair in found.items()} for n in (3, 6)
    )
    assert len(cache["same-llc"]) == 1 and len({cpu % 48 for cpu in found["same-llc"]}) == 2
    assert len(cache["cross-llc"]) == 2 and len(node["cross-llc"]) == 1


def test_offline_cpus_are_never_chosen(trees):
    found = seats(trees / "offline-cpu0-node0")
    assert "smt" not in found and not any(name.startswith("cross-node") for name in found)
    assert all(4 <= cpu <= 20 for pair in found.values() for cpu in pair)
    refusal(CTXBENCH, "run", "--dry-run", "--root", trees / "offline-cpu0-node0", "--cpus", 0)


@pytest.mark.parametrize(
    "name, fast",
    [("alderlake-hybrid", range(8)), ("intel-hybrid-no-pmu", range(12)), ("arm64-3class", [7])],
)
def test_hybrid_hosts_get_a_fast_core(trees, name, fast):
    assert seats(trees / name)["same-cpu"][0] in fast


def test_across_classes_there_is_no_switch_cost(trees):
    (point,) = plan(trees / "arm64-3class", "--placement", "spread", "--cpus", "0,7")
    assert point["cross_cpu"] and point["mixed_classes"]


def test_a_memoryless_node_is_not_local(trees):
    local, own = plan(
        trees / "synthetic-memoryless", "--size", 4, "--cpus", 0, "--mem", "local,node:0"
    )
    assert int(local["member_nodes"][0]) >= 5 and "no memory" in own["reason"]


def test_isolated_cpus_represent_their_groups(trees):
    cells = document(CTXBENCH, "matrix", "--dry-run", "--root", trees / "xeon-isolated-pmem")[
        "points"
    ]
    for cell in cells:
        assert cell["placement"] == "same-llc" or {cpu % 56 for cpu in cell["member_cpus"]} <= {
            4,
            5,
            6,
            7,
        }


def test_idle_cpus_represent_their_groups(tmp_path):
    cpu = "sys/devices/system/cpu"
    files = {f"{cpu}/cpu{n}/topology/thread_siblings_list": n for n in range(20)}
    files[f"{cpu}/online"] = "0-19"
    for when, ticks in ("before", 0), ("after", 20):
        rows = (f"cpu{n} {ticks * (n < 5)} 0 0 {ticks * (n >= 5)} 0 0 0 0" for n in range(20))
        files[f"envcheck/{when}/proc/stat"] = "\n".join(["cpu  0 0 0 0 0 0 0 0", *rows])
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    (cell,) = document(CTXBENCH, "matrix", "--dry-run", "--root", tmp_path)["points"]
    assert cell["member_cpus"] == [5, 6]


def test_a_dry_run_replaces_only_a_plan(tmp_path):
    command = (CTXBENCH, "run", "--dry-run", "-o", tmp_path / "a.json", "-o", tmp_path / "b.json")
    (tmp_path / "a.json").write_text("a result")
    run(*command, "--procs", 2, status=2)
    assert "a.json' is left as it is" in run(*command, "--procs", 77, status=2).stderr
    assert (tmp_path / "a.json").read_text() == "a result"
    assert '"processes": 77' in (tmp_path / "b.json").read_text()


def test_a_large_matrix(trees):
    command = (CTXBENCH, "matrix", "--dry-run", "--root", trees / "epyc-7451")
    cells = document(*command)["points"]
    assert {cell["placement"] for cell in cells} == {"smt", "same-llc", "cross-llc", "cross-node"}
    assert len(cells) < 200 and len(document(*command, "--all-pairs")["points"]) == 96 * 95 // 2


def test_a_long_plan_is_not_cut_to_the_usual_limit():
    command = (CTXBENCH, "run", "--dry-run", "--procs", "2,64", "--size", "16M")
    assert 25e9 < document(*command)["estimated_ns"] < 300e9 and run(*command).stderr == ""
    assert document(*command, "--max-time", "9s")["estimated_ns"] == 9e9


def saved(tmp_path, *points):
    path = tmp_path / "saved.json"
    doc = json.loads((FIXTURES / "version-1" / "run.json").read_text())
    doc["points"] = [{**doc["points"][0], **point} for point in points]
    path.write_text(json.dumps(doc))
    return path


def test_a_skipped_point_keeps_its_whole_configuration(tmp_path):
    far = {"placement": "cross-node", "transport": "carrier-pigeon"}
    baseline = saved(tmp_path, {**far, "numa_distance": 21}, {**far, "numa_distance": 32}, {})
    points = document(CTXBENCH, "run", "--dry-run", "--baseline", baseline)["points"]
    assert [(p["status"], p.get("numa_distance")) for p in points] == [
        ("skipped", 21),
        ("skipped", 32),
        ("planned", None),
    ]


def test_all_memory_is_local_and_each_distance(trees):
    points = plan(trees / "xeon-isolated-pmem", "--size", 4, "--cpus", 4, "--mem", "all,local")
    assert [(p["mem"], p["mem_distance"], p["member_nodes"][0]) for p in points] == [
        ("local", 10, "0"),
        ("remote:11", 11, "2"),
        ("remote:17", 17, "4"),
        ("remote:21", 21, "1"),
        ("remote:28", 28, "5"),
    ]


@pytest.mark.parametrize("mem", ["remote:17", "local,remote:17", "all"])
def test_the_cpus_are_ones_with_memory_at_that_distance(trees, mem):
    points = plan(trees / "xeon-isolated-pmem", "--placement", "same-cpu,smt", "--mem", mem)
    assert {p["status"] for p in points} == {"planned"}
    assert [p["mem_distance"] for p in points if p["mem"] == "remote:17"] == [17, 17]
    seats = {(p["placement"], *p["member_cpus"]) for p in points}
    assert len(seats) == 2 and all(cpu % 56 in (4, 5, 6, 7) for s in seats for cpu in s[1:])


def test_a_ring_spreads_over_the_cpus_with_memory_at_that_distance(trees):
    options = ("--placement", "spread", "--mem", "local,remote:17")
    local, remote = plan(trees / "xeon-isolated-pmem", *options)
    assert (remote["status"], remote["mem_distance"]) == ("planned", 17)
    assert local["member_cpus"] == remote["member_cpus"] == [62, 60]


def test_a_distance_does_not_cost_the_other_points_their_isolated_cpu(trees):
    options = ("--cpus", "0,7", "--mem", "local,remote:17,remote:99")
    points = plan(trees / "xeon-isolated-pmem", *options)
    assert [p.get("member_cpus") for p in points] == [[7, 7], [0, 0], None]


def test_the_plan_states_its_memory():
    options = ("--procs", "2,8", "--rings", 2, "--size", "4k,2M")
    assert "Memory needed: 32 MiB" in run(CTXBENCH, "run", "--dry-run", *options).stdout


def test_working_sets_must_fit_their_node(trees):
    host = trees / "xeon-isolated-pmem"
    node = document(CTXBENCH, "run", "--dry-run", "--root", host)["hosts"][0]["nodes"][1]
    most_kb = int(node["memory_bytes"] * 0.8 / 2 / 1024)
    sizes = ("--size", f"{most_kb},{most_kb + 1}")
    points = plan(host, "--cpus", 4, "--mem", "node:1,remote:21", *sizes)
    assert [p["status"] for p in points] == ["planned", "skipped"] * 2


def test_without_remote_memory_all_says_so(trees):
    points = plan(trees / "alderlake-hybrid", "--size", 4, "--mem", "all")
    assert [(p["mem"], p["status"]) for p in points] == [
        ("local", "planned"),
        ("remote", "skipped"),
    ]


@pytest.mark.parametrize(
    "host, said", [("xeon-isolated-pmem", True), ("offline-cpu0-node0", False)]
)
def test_remote_says_when_it_is_one_distance_of_several(trees, host, said):
    command = (CTXBENCH, "run", "--dry-run", "--root", trees / host, "--mem", "local,remote")
    findings = document(*command, "--size", 4).get("findings", [])
    assert [finding["id"] for finding in findings] == ["nearest-remote"] * said


@pytest.mark.parametrize(
    "command, defaults",
    [
        ("run", {"procs": "2,4,8,16,32", "min-time": "1s", "max-time": "25s"}),
        ("trace", {"procs": "2", "min-time": "1s", "max-time": "5s", "with": "none"}),
        ("ops", {"min-time": "1s", "max-time": "9s"}),
    ],
)
def test_help_prints_the_commands_own_defaults(command, defaults):
    text = " ".join(run(CTXBENCH, command, "--min-time", "7s", "--help").stdout.split())
    for option, value in defaults.items():
        assert re.search(rf"--{option} [A-Z]+ .*?\(default ([^ )]+)", text)[1] == value


@pytest.mark.parametrize("given, warned", [((), False), (("--min-time", "2s"), True)])
def test_only_a_min_time_that_was_given_is_warned_about(given, warned):
    done = run(CTXBENCH, "trace", "--max-time", "500ms", "--rings", 2, *given, status=2)
    assert ("--min-time" in done.stderr) == warned
