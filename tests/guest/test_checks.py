"""envcheck's verdicts on a real kernel."""

import pytest

ANY_VERDICT = (0, 1, 3)
HOG = "taskset -c 3 md5sum /dev/zero"


def checks(guest, options="", prefix="", user="root"):
    document = guest.document(f"{prefix} envcheck {options}", user=user, status=ANY_VERDICT)
    return {check["id"]: check for check in document["hosts"][0]["checks"]}


def check(guest, name, options="", **how):
    return checks(guest, f"--only {name} {options}", **how)[name]


def statuses(found):
    return {name: check["status"] for name, check in found.items()}


def test_a_tuned_host_raises_no_false_alarm(tuned):
    found = checks(tuned)
    for name in ("isolation", "sched-fifo", "smt", "tickless", "workqueues", "boot-params"):
        assert found[name]["status"] == "pass", found[name]
    assert found["irq-affinity"]["status"] == "pass", found["irq-affinity"]
    assert any("virtio" in irq["name"] for irq in found["irq-affinity"]["irqs"])  # a disk's queue
    assert found["governor"]["status"] == "unknown"  # the guest has no cpufreq
    assert "fail" not in statuses(found).values(), found


def test_the_same_cpus_fail_on_an_untuned_host(untuned):
    found = checks(untuned, "--cpus 2-3")
    assert found["isolation"]["status"] == "fail"
    assert "isolcpus=domain,managed_irq,2-3" in found["isolation"]["remedy"]
    assert found["workqueues"]["status"] in ("warn", "fail")
    untuned.run("envcheck --cpus 2-3", status=1)


def test_a_housekeeping_cpu_of_a_tuned_host_is_not_isolated(tuned):
    assert check(tuned, "isolation", "--cpus 3-4")["cpus"] == "4"


def test_an_isolated_cpuset_partition_is_recognised(untuned):
    with untuned.cgroup(cpuset_cpus="6-7", cpuset_cpus_partition="isolated") as enter:
        assert check(untuned, "isolation", "--cpus 6-7")["status"] == "pass"
        assert check(untuned, "isolation", prefix=enter)["status"] == "pass"
    with untuned.cgroup(cpuset_cpus="6-7", cpuset_cpus_partition="root"):
        assert check(untuned, "isolation", "--cpus 6-7")["status"] == "fail"


def test_validate_says_how_to_enter_the_partition_of_its_targets(untuned):
    with untuned.cgroup(cpuset_cpus="6-7", cpuset_cpus_partition="isolated"):
        done = untuned.run("ctxbench validate", status=2)
    assert "(6-7)" in done.stderr and "/sys/fs/cgroup/test/cgroup.procs" in done.stderr


def test_validate_takes_the_cpus_that_only_an_affinity_reserves(untuned):
    untuned.write("quick.ini", "[checks]\nrequire =\n[spin]\ntime = 100ms\nmax = 1m\n")
    untuned.run("taskset -pc 0-5 1")
    try:
        doc = untuned.document(
            "taskset -c 0-5 ctxbench validate --policy quick.ini --force", status=ANY_VERDICT
        )
    finally:
        untuned.run("taskset -pc 0-7 1")
    assert doc["hosts"][0]["cpus_target"] == "6-7"


def test_a_sibling_outside_the_partition_is_caught(untuned):
    with untuned.cgroup(cpuset_cpus="7", cpuset_cpus_partition="isolated") as enter:
        assert check(untuned, "smt", prefix=enter)["status"] in ("warn", "fail")


def test_an_interrupt_moved_onto_a_target_is_caught(tuned):
    with tuned.setting(f"/proc/irq/{tuned.irq('ttyS0')}/smp_affinity_list", 3):
        with tuned.background("sh -c 'while :; do echo > /dev/ttyS0; usleep 5000; done'") as job:
            job.wait_until(f"grep -qx 3 /proc/irq/{tuned.irq('ttyS0')}/effective_affinity_list")
            found = check(tuned, "irq-affinity")
    tuned.run("echo > /dev/ttyS0")  # the move back takes effect at the next interrupt
    assert found["status"] == "fail" and "ttyS0" in found["observed"]


def test_validate_lets_the_works_own_irq_stay(tuned):
    command = "ctxbench validate --cpus 3 --test spin --tail-time 100ms --force"
    with tuned.setting(f"/proc/irq/{tuned.irq('ttyS1')}/smp_affinity_list", 3):
        docs = [
            tuned.document(command + more, status=ANY_VERDICT) for more in ("", " --own-irqs ttyS1")
        ]
    rules = [{rule["rule"]: rule["status"] for rule in doc["validation"]["rules"]} for doc in docs]
    assert [found["irq-affinity"] for found in rules] == ["fail", "pass"]
    assert "own-irqs" not in rules[1]


def test_packet_steering_onto_a_target_is_caught(untuned):
    with untuned.setting("/sys/class/net/lo/queues/rx-0/rps_cpus", 8):
        assert "rps_cpus" in check(untuned, "irq-affinity", "--cpus 3")["observed"]


def test_a_tracing_instance_is_named(tuned):
    instance = "/sys/kernel/tracing/instances/forgotten"
    tuned.run(f"mkdir {instance}")
    try:
        assert "forgotten" not in check(tuned, "scheduler")["observed"]
        tuned.run(f"echo sched:sched_process_exit > {instance}/set_event")
        found = check(tuned, "scheduler")
    finally:
        tuned.run(f"rmdir {instance}")
    assert found["status"] == "warn" and "forgotten" in found["observed"]


def test_an_ordinary_user_is_told_why_sched_fifo_is_refused(tuned):
    found = check(tuned, "sched-fifo", user="user")
    assert found["status"] == "fail"
    assert "RLIMIT_RTPRIO" in found["observed"] and "setcap" in found["remedy"]


def test_root_of_a_user_namespace_is_told_that_it_does_not_count(tuned):
    found = check(tuned, "sched-fifo", prefix="unshare -r", user="user")
    assert found["status"] == "fail" and "namespace" in found["observed"]


def test_setcap_lets_an_ordinary_user_pass(tuned):
    tuned.run("mkdir -p capable; cp /usr/bin/envcheck capable")
    tuned.run("setcap cap_sys_nice+p capable/envcheck")
    assert check(tuned, "sched-fifo", prefix="PATH=/tmp/capable", user="user")["status"] == "pass"


def test_rt_throttling_follows_the_sysctl(tuned):
    assert check(tuned, "rt-throttling")["status"] == "warn"
    with tuned.setting("/proc/sys/kernel/sched_rt_runtime_us", -1):
        assert check(tuned, "rt-throttling")["status"] == "pass"


def test_a_cpu_quota_is_caught(tuned):
    assert check(tuned, "cpu-quota")["status"] == "pass"
    with tuned.cgroup(cpu_max="50000 100000") as enter:
        assert check(tuned, "cpu-quota", prefix=enter)["status"] in ("warn", "fail")


def test_a_busy_task_on_a_target_is_named(two_sockets):
    with two_sockets.background("taskset -c 1 md5sum /dev/zero") as job:
        job.wait_until(f"grep -q md5sum /proc/{job.pid}/comm")
        found = check(two_sockets, "load", "--cpus 1", prefix="taskset -c 0")
    assert found["status"] in ("warn", "fail")
    assert "md5sum" in found["observed"]


def test_kpti_is_seen_where_it_is_on(tuned, untuned):
    assert "KPTI" in check(tuned, "mitigations")["observed"]
    assert check(tuned, "mitigations")["observed"] != check(untuned, "mitigations")["observed"]


@pytest.mark.parametrize("host, user", [("tuned", "root"), ("untuned", "user")])
def test_a_capture_replays_to_the_same_verdicts(request, host, user):
    guest = request.getfixturevalue(host)
    live = statuses(checks(guest, user=user))
    guest.run("envcheck capture captured", user=user)
    replayed = statuses(checks(guest, "--root captured"))
    for sampled in (
        "load",
        "virtualization",
        "tasks",
        "tick",
    ):  # these were watched at another moment
        del live[sampled], replayed[sampled]
    assert replayed == live


def tick_is_stopped(answer):
    """A condition on the kernel's own record of CPU 3."""
    return f"sed -n '/^cpu: 3/,/tick_stopped/p' /proc/timer_list | grep -q 'stopped *: {answer}'"


def test_the_tick_stops_only_on_a_nohz_full_cpu(tuned):
    assert check(tuned, "tick", "--cpus 4")["status"] == "warn"
    with tuned.background(HOG) as job:
        job.wait_until(f"grep -q md5sum /proc/{job.pid}/comm && {tick_is_stopped(1)}")
        assert check(tuned, "tick", "--cpus 3")["status"] == "pass"


def test_a_tick_that_nohz_full_does_not_stop_is_caught(tuned):
    with tuned.background(HOG) as one, tuned.background(HOG) as two:  # two tasks need the tick
        for job in one, two:
            job.wait_until(f"grep -q md5sum /proc/{job.pid}/comm && {tick_is_stopped(0)}")
        assert check(tuned, "tick", "--cpus 3")["status"] == "warn"
