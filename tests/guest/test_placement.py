"""Every placement and memory policy, judged by where the members say they were."""

import pytest

from support import MEASURED, QUICK

ISOLATED = {2, 3, 6, 7}
RUN = f"ctxbench run {' '.join(QUICK)} --procs 2"


def points(guest, options, prefix="", user="root"):
    return guest.document(f"{prefix} {RUN} {options}", user=user, status=MEASURED)["points"]


def measured(point):
    assert point["status"] in ("stable", "unstable") and point["runs"], point
    return point


def relation(first, second):
    """Of two CPUs of the server in conftest.py."""
    if first == second:
        return "same-cpu"
    if first // 2 == second // 2:
        return "smt"
    return "same-llc" if first // 4 == second // 4 else "cross-node"


@pytest.mark.parametrize("host", ["tuned", "untuned"])
def test_every_placement_is_what_its_name_says(request, host):
    found = points(request.getfixturevalue(host), "--placement all")
    found = {point["placement"]: point for point in found}
    for placement in ("same-cpu", "smt", "same-llc", "cross-node"):
        cpus = measured(found[placement])["member_cpus"]
        assert relation(*cpus) == placement
        if host == "tuned":  # each socket has one isolated core
            assert set(cpus) & ISOLATED if placement == "same-llc" else set(cpus) <= ISOLATED
    assert found["cross-node"]["numa_distance"] == 21
    assert found["cross-llc"]["status"] == "skipped" and found["cross-llc"]["reason"]
    assert host == "untuned" or not set(measured(found["unpinned"])["member_cpus"]) & ISOLATED


def test_cross_llc_runs_where_smt_and_cross_node_cannot(two_sockets):
    found = points(two_sockets, "--placement cross-llc,smt,cross-node")
    assert sorted(measured(found[0])["member_cpus"]) == [0, 1]
    assert [point["status"] for point in found[1:]] == ["skipped", "skipped"]
    two_sockets.run(f"{RUN} --placement smt", status=2)


def test_members_alternate_and_spread_over_isolated_cpus(tuned):
    options = f"{' '.join(QUICK)} --procs 4 --cpus 2-3,6-7 --placement cross-node,spread"
    pair, spread = tuned.document(f"ctxbench run {options}", status=MEASURED)["points"]
    assert measured(pair)["member_cpus"][:2] == pair["member_cpus"][2:]
    assert sorted(measured(spread)["member_cpus"]) == sorted(ISOLATED)


@pytest.mark.parametrize("tasks", ["process", "thread"])
def test_working_sets_lie_where_the_policy_says(tuned, tasks):
    options = f"--cpus 6 --size 64k --tasks {tasks} --mem local,remote,interleave,node:0,node:2"
    nodes = {point["mem"]: measured(point)["member_nodes"] for point in points(tuned, options)}
    assert nodes == {
        "local": ["1", "1"],
        "remote": ["0", "0"],
        "interleave": ["0-2", "0-2"],
        "node:0": ["0", "0"],
        "node:2": ["2", "2"],  # it has no CPU
    }


def test_local_and_remote_are_each_members_own(tuned):
    local, remote = points(tuned, "--placement cross-node --size 64k --mem local,remote")
    homes = [str(cpu // 4) for cpu in measured(local)["member_cpus"]]
    assert local["member_nodes"] == homes
    assert measured(remote)["member_nodes"] == homes[::-1]


def test_memory_outside_the_cpuset_is_skipped_not_faked(untuned):
    with untuned.cgroup(cpuset_cpus="0-3", cpuset_mems="0") as enter:
        local, far = points(untuned, "--size 64k --mem local,node:2", prefix=enter)
    assert measured(local)["member_nodes"] == ["0", "0"]
    assert far["status"] == "skipped"


def test_an_isolated_partition_is_used_from_inside_and_refused_from_outside(untuned):
    with untuned.cgroup(cpuset_cpus="4-5", cpuset_cpus_partition="isolated") as enter:
        (inside,) = points(untuned, "--placement smt", prefix=enter)
        (outside,) = points(untuned, "")
        refused = untuned.run(f"{RUN} --cpus 4", status=2)
    assert sorted(measured(inside)["member_cpus"]) == [4, 5]
    assert not set(measured(outside)["member_cpus"]) & {4, 5}
    assert "cpuset" in refused.stdout + refused.stderr


def test_a_matrix_measures_each_pair_on_its_own_cpus(tuned):
    command = f"ctxbench matrix --cpus 1-3,6 {' '.join(QUICK)}"
    found = tuned.document(command, status=MEASURED)["points"]
    for point in found:
        assert relation(*measured(point)["member_cpus"]) == point["placement"]
    pairs = {tuple(sorted(point["member_cpus"])) for point in found}
    assert pairs >= {(1, 2), (1, 3), (1, 6), (2, 3), (2, 6), (3, 6)}


def test_all_memory_is_local_and_one_node_at_each_distance(tuned):
    found = points(tuned, "--cpus 6 --size 64k --mem all")
    assert [(p["mem"], p["mem_distance"], measured(p)["member_nodes"]) for p in found] == [
        ("local", 10, ["1", "1"]),
        ("remote:21", 21, ["0", "0"]),
        ("remote:40", 40, ["2", "2"]),
    ]


def kernel_memory_kb(guest, name):
    """By node. Reading stat_refresh folds in the counts that each CPU holds."""
    guest.run("cat /proc/sys/vm/stat_refresh")
    lines = guest.run(f"grep -hw {name} /sys/devices/system/node/node*/meminfo").stdout
    return [int(line.split()[3]) for line in lines.splitlines()]


@pytest.mark.parametrize(
    "mem, tasks, node", [("local", "process", 1), ("remote", "process", 0), ("remote", "thread", 0)]
)
def test_the_kernels_structures_follow_the_memory(tuned, mem, tasks, node):
    """The command itself starts on the other node. A kernel stack is 16 kB."""
    command = f"ctxbench run --cpus 6 --procs 100 --mem {mem} --tasks {tasks} --max-runs 1"
    names = ["KernelStack"] + ["PageTables"] * (tasks == "process")
    before = {name: kernel_memory_kb(tuned, name) for name in names}
    with tuned.background(f"taskset -c {4 - 4 * node} {command} --tail-time 10m") as job:
        count = "grep -lx ctx-member /proc/[0-9]*/task/*/comm 2>/dev/null"
        job.wait_until(
            f'a=$({count}); sleep 3; [ $(echo $a | wc -w) = 100 -a "$a" = "$({count})" ]'
        )
        for name in names:
            now = kernel_memory_kb(tuned, name)
            grown = [after - earlier for after, earlier in zip(now, before[name])]
            assert grown[node] > 1200 and grown[1 - node] < 400, (name, grown)
        allowed = tuned.run(f"grep Cpus_allowed_list /proc/{job.pid}/status").stdout.split()[1]
        assert allowed == str(4 - 4 * node)
    tuned.wait_until("! pidof ctxbench")


def test_an_isolated_cpu_in_use_is_spared(tuned):
    command = "ctxbench run --procs 2 --min-time 0 --max-runs 1"
    with tuned.background("taskset -c 7 md5sum /dev/zero"):
        tuned.wait_until("grep -q '^Cpus_allowed_list:.7$' /proc/$(pidof md5sum)/status")
        assert "md5sum" in tuned.run(f"{command} --cpus 7", status=2).stderr
        assert "md5sum" in tuned.run("ctxbench trace --cpus 7", status=2).stderr
        assert set(tuned.document(command, status=3)["points"][0]["member_cpus"]) <= {2, 3}
    # The shell and the pipeline of the command itself are no other work.
    assert tuned.run(f"taskset -c 7 sh -c '{command} --cpus 7 | cat; :'").stderr == ""
