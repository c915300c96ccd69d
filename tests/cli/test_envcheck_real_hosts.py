"""Trees that other projects captured on real hosts, each partial in its own way."""

import pytest
from tuned_host import by_id, describe

# The online CPUs, the isolated ones, the nodes, and those of them that have CPUs.
LAYOUTS = {
    "rt-tuned-xeon": ("0-79", "", [0, 1], [0, 1]),
    "vm-sno": ("0-11", "", [0], [0]),
    "xeon-isolated-pmem": ("0-111", "4-7,60-63", [*range(6)], [*range(4)]),
    "alderlake-hybrid": ("0-15", "", [0], [0]),
    "epyc-7451": ("0-95", "", [*range(8)], [*range(8)]),
    "arm64-3class": ("0-7", "", [], []),
    "intel-hybrid-no-pmu": ("0-19", "", [0], [0]),
    "power9-gpu-nodes": ("0-15,88-103", "", [0, 8, *range(250, 256)], [0, 8]),
    "offline-cpu0-node0": ("4-20", "", [1], [1]),
    "synthetic-memoryless": ("0-7", "", [*range(11)], [*range(4)]),
}

VERDICTS = [
    ("rt-tuned-xeon", "0-4,11-79", "isolation", "fail", "lacks the 'domain' flag"),
    ("rt-tuned-xeon", "0-4,11-79", "cstates", "pass", "idle=poll"),
    ("rt-tuned-xeon", "0-4,11-79", "irq-affinity", "fail", "can be moved"),
    ("rt-tuned-xeon", "0-4,11-79", "tickless", "pass", "offload on CPUs 0-4,11-79"),
    ("rt-tuned-xeon", "45", "smt", "warn", "CPU 5,"),
    ("vm-sno", "3", "virtualization", "warn", "a guest"),
    ("vm-sno", "3", "smt", "pass", "no target shares"),
    ("xeon-isolated-pmem", "4-7,60-63", "isolation", "pass", ""),
    ("xeon-isolated-pmem", "4-7,60-63", "smt", "pass", "every sibling"),
    ("xeon-isolated-pmem", "4", "governor", "unknown", "scaling_governor is empty"),
    ("xeon-isolated-pmem", "4", "cstates", "fail", "C6 (133 µs)"),
    ("xeon-isolated-pmem", "4", "turbo", "warn", ""),
    ("alderlake-hybrid", "7-8", "core-class", "warn", "classes: CPU 8 "),
    ("alderlake-hybrid", "0", "governor", "fail", "powersave"),
    ("alderlake-hybrid", "0", "cstates", "fail", "C10 (230 µs)"),
    ("alderlake-hybrid", "0", "smt", "unknown", ""),
    ("epyc-7451", "0", "governor", "pass", ""),
    ("epyc-7451", "0", "cstates", "fail", "C2 (100 µs)"),
    ("epyc-7451", "0", "smt", "warn", "CPU 48,"),
    ("epyc-7451", "0", "tickless", "pass", "the tick runs"),
    ("epyc-7451", "0", "mitigations", "pass", "retpoline"),
    ("arm64-3class", "0-7", "core-class", "warn", "CPUs 0-6 are not in the fastest of 3"),
    ("arm64-3class", "3", "governor", "fail", "walt"),
    ("arm64-3class", "3", "cstates", "fail", "(1900 µs)"),
    ("intel-hybrid-no-pmu", "0-11", "core-class", "pass", "fastest of 2"),
    ("intel-hybrid-no-pmu", "12", "core-class", "warn", "maximum frequency"),
    ("intel-hybrid-no-pmu", "0", "cstates", "unknown", ""),
    ("power9-gpu-nodes", "88", "smt", "warn", "CPUs 89-91"),
    ("offline-cpu0-node0", "4", "numa", "unknown", "no listed node has CPU 4"),
    ("offline-cpu0-node0", "5", "tickless", "pass", "the tick runs"),
    ("synthetic-memoryless", "0", "numa", "warn", "no memory"),
]


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(trees, name):
    host = describe("--root", trees / name)
    nodes = host.get("nodes", [])
    assert (
        host["cpus_online"],
        host["cpus_isolated"],
        [node["id"] for node in nodes],
        [node["id"] for node in nodes if node["cpus"]],
    ) == LAYOUTS[name]


@pytest.mark.parametrize("name, cpus, check, status, words", VERDICTS)
def test_verdict(trees, name, cpus, check, status, words):
    result = by_id(describe("--root", trees / name, "--cpus", cpus, "--only", check))[check]
    assert result["status"] == status and words in result["observed"], result


def test_details(trees):
    epyc = describe("--root", trees / "epyc-7451")
    assert epyc["cpu_model"] == "AMD EPYC 7451 24-Core Processor"
    assert epyc["nodes"][0]["cpus"] == "0-5,48-53"
    assert [cache["size_bytes"] for cache in epyc["caches"]] == [32 << 10, 512 << 10, 8 << 20]
    tuned = describe("--root", trees / "rt-tuned-xeon")["boot_parameters"]
    assert "isolcpus=managed_irq,0-4,11-79" in tuned and "UUID" not in str(tuned)
