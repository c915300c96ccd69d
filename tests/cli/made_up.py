"""Result documents with figures chosen by the test, and `ctxbench show` on them."""

import json
import os
import subprocess

from support import CTXBENCH, open_terminal, read_terminal, run

CACHES = [{"level": 1, "size_bytes": 32 << 10}, {"level": 2, "size_bytes": 512 << 10}]


def figure(median):
    return {"median": median, "ci_low": median - 20, "ci_high": median + 30}


def point(processes=2, size_kb=0, ns=2280.0, overhead=1300.0, **fields):
    """A stable point on CPU 7, of 20 kept runs and 3 disturbed ones."""
    runs = [
        {
            "hop_ns": ns + overhead + (900 if i >= 20 else i % 5 * 10 - 20),
            "overhead_ns": overhead,
            "at_ns": i * 1e8,
            "disturbed": i >= 20,
        }
        for i in range(23)
    ]
    return {
        "host": 0,
        "processes": processes,
        "size_bytes": size_kb * 1024,
        "access": "read",
        "placement": "same-cpu",
        "mem": "local",
        "transport": "pipe",
        "tasks": "process",
        "sched": "other",
        "rings": 1,
        "method": "paired",
        "member_cpus": [7, 7],
        "status": "stable",
        "switch_ns": figure(ns),
        "hop_ns": figure(ns + overhead),
        "overhead_ns": figure(overhead),
        "cv_percent": 1.2,
        "cv_all_runs_percent": 9.4,
        "switches_per_hop": 1.0,
        "runs": runs,
        **fields,
    }


def wake_up(placement="same-llc", cpus=(6, 7), hop=9000.0, **fields):
    return point(ns=hop - 1300, placement=placement, member_cpus=cpus, cross_cpu=True, **fields)


def unmeasured(status, reason=None, **fields):
    empty = dict.fromkeys(("switch_ns", "hop_ns", "overhead_ns", "member_cpus", "runs"))
    return {**point(status=status, reason=reason), **empty, **fields}


def matrix(cpus):
    """Every pair of `cpus`, of which neighbours are siblings and each four share a cache."""
    cells = []
    for i, a in enumerate(cpus):
        for j, b in enumerate(cpus[i + 1 :], i + 1):
            near = ("smt", 4000) if i // 2 == j // 2 else ("same-llc", 6000)
            relation, hop = near if i // 4 == j // 4 else ("cross-llc", 11000)
            cells.append(wake_up(relation, (a, b), hop, matrix=True))
    return cells


def host(name="db1", **fields):
    machine = {"kernel": "6.1.0", "arch": "x86_64", "cpu_model": "Test CPU"}
    return {"name": name, **machine, "boot_id": "first", **fields}


def result(points, hosts=None, **fields):
    return {
        "format": "ctxbench",
        "version": 1,
        "tool": {"version": "0.2.0", "command": ["ctxbench", "run", "--label", "why=a test"]},
        "started": "2026-01-01T00:00:00Z",
        "hosts": hosts or [host()],
        "points": points,
        **fields,
    }


def fleet(costs):
    """A host for each cost, with two points."""
    points = [point(count, ns=ns + count, host=i) for i, ns in enumerate(costs) for count in (2, 8)]
    return result(points, [host(f"db{i + 1}") for i in range(len(costs))])


def timer(cpu, worst_ns=9e3, **fields):
    """12 h of a timer test: 2 and 3 µs late, and once, after an hour, by `worst_ns`."""
    counts = {2e3: 215_999_000, 3e3: 999, worst_ns // 1e3 * 1e3: 1}
    return {
        "host": 0,
        "cpu": cpu,
        "test": "timer",
        "sched": "fifo:80",
        "period_ns": 200e3,
        "started": "2026-03-01T20:30:00.000000Z",
        "elapsed_ns": 43200e9,
        "samples": sum(counts.values()),
        "min_ns": 2100,
        "mean_ns": 2460,
        "max_ns": worst_ns,
        "limit_max_ns": 100e3,
        "histogram": [{"from": ns, "to": ns + 1e3, "count": n} for ns, n in counts.items()],
        "spikes": [{"at_ns": 3600e9, "ns": worst_ns}],
        **fields,
    }


def signoff(cpus, late=None, name="db1", status=None, **validation):
    """`late` has the worst delay of each CPU that breaks the limit."""
    status = status or ("fail" if late else "pass")
    rule = {"section": "timer", "rule": "max", "status": status, "wanted": "at most 100 µs"}
    return result(
        [],
        [host(name, nodes=[{"id": 1, "cpus": "0-63"}], facts={"preempt_rt": "1"})],
        latency=[timer(cpu, (late or {}).get(cpu, 9e3)) for cpu in cpus],
        validation={"verdict": status, "policy": "site.ini", "rules": [rule], **validation},
    )


PARTS = {"kernel-entry": 1000, "pipe": 400, "switch": 1100, "wake-up": 1200, "address-space": 300}


def explained(status="stable", unknown_ns=0, boot="b1", ring=None, **parts):
    """A result of `explain` with PARTS, or with others in their place. None is unknown."""
    times = PARTS | {name.replace("_", "-"): ns for name, ns in parts.items()}
    hop = sum(filter(None, times.values())) + unknown_ns
    overhead = times["kernel-entry"] + times["pipe"]
    explanation = {
        "status": status,
        "hop_ns": figure(hop),
        "unknown_ns": figure(unknown_ns) if unknown_ns else None,
        "perf_pipe_ns": figure(2 * hop),
        "parts": [
            {"name": name, "ns": figure(ns)} if ns else {"name": name, "reason": "yields differ"}
            for name, ns in times.items()
        ],
    }
    helper = point(tasks="thread", status="unstable", versus={"point": 0, "pairs": 20})
    points = [point(ns=hop - overhead, overhead=overhead), helper]
    points = [each | (ring or {}) for each in points]
    return result(points, [host(boot_id=boot)], kind="explanation", explanation=explanation)


def show(doc, format="text", *arguments, **options):
    command = (CTXBENCH, "show", "-", "--format", format, *arguments)
    return run(*command, input=json.dumps(doc), **options)


def on_terminal(path, columns, **env):
    """What `ctxbench show` writes to a terminal of that width."""
    ours, theirs = open_terminal(columns)
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    with subprocess.Popen([CTXBENCH, "show", path], stdout=theirs, env=env):
        os.close(theirs)
        output = read_terminal(ours)
    return output.decode().replace("\r\n", "\n")
