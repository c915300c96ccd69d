"""--variant, with a scheduler feature of a real kernel."""

import re

from support import MEASURED, ROOT

FEATURES = "/sys/kernel/debug/sched/features"
GUIDE = (ROOT / "docs" / "guide" / "kernel-change.md").read_text()
EXAMPLE = re.search(r"```sh\n(features=.*?)\n```", GUIDE, re.DOTALL)[1]


def test_the_guides_feature_is_in_force_for_its_own_runs_and_is_restored(one_cpu):
    """Without the feature, a member that is woken never preempts the one that woke it."""
    before = one_cpu.read(FEATURES)
    options = "--min-time 0 --max-runs 5 --keep-all"
    on, off = one_cpu.document(f"{EXAMPLE} {options}", status=MEASURED)["points"]
    preempted = [[run["involuntary_per_hop"] for run in point["runs"]] for point in (on, off)]
    print(preempted)
    assert min(preempted[0]) > 0.25 > max(preempted[1]), preempted
    assert one_cpu.read(FEATURES) == before


def test_the_feature_is_restored_after_sigkill(one_cpu):
    before = one_cpu.read(FEATURES)
    stays_off = "; exec sleep 600"
    with one_cpu.background(
        f"ctxbench run --procs 2 --variant 'on=echo WAKEUP_PREEMPTION > {FEATURES}' "
        f"--variant 'off=echo NO_WAKEUP_PREEMPTION > {FEATURES}{stays_off}'"
    ) as job:
        job.wait_until(f"grep -q NO_WAKEUP_PREEMPTION {FEATURES}")
        one_cpu.run(f"kill -KILL -{job.pid}")
        job.wait(status=None)
        one_cpu.wait_until("! pidof ctxbench")
    assert one_cpu.read(FEATURES) == before
