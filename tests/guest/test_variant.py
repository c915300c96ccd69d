"""--variant, with a scheduler feature of a real kernel."""

import re

from support import MEASURED, ROOT

FEATURES = "/sys/kernel/debug/sched/features"
GUIDE = (ROOT / "docs" / "guide" / "kernel-change.md").read_text()
EXAMPLE = re.search(r"```sh\n(features=.*?)\n```", GUIDE, re.DOTALL)[1]


def test_the_guides_feature_holds_for_each_run_and_is_restored(one_cpu):
    """Each command first notes the setting that the run before it had."""
    before = one_cpu.read(FEATURES)
    noting = EXAMPLE.replace("=echo", "=grep -o '[NO_]*WAKEUP_PREEMPTION' $features >> $log; echo")
    script = f"log=/tmp/features.log; {noting} --min-time 0 --max-runs 4"
    points = one_cpu.document(script, status=MEASURED)["points"]
    settings = {"on": "WAKEUP_PREEMPTION", "off": "NO_WAKEUP_PREEMPTION"}
    runs = sorted((run["at_ns"], point["variant"]) for point in points for run in point["runs"])
    assert len(runs) == 8 and points[1]["versus"]["point"] == 0
    assert one_cpu.read("/tmp/features.log").split()[1:] == [settings[name] for _, name in runs]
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
        one_cpu.wait_until("! pidof ctxbench variant-guard")
    assert one_cpu.read(FEATURES) == before


def test_compare_names_a_feature_and_a_tunable_that_changed(one_cpu):
    before = one_cpu.read(FEATURES)
    save = "envcheck --only governor --format json > /tmp/{}.json || true"
    one_cpu.run(save.format("on"))
    with one_cpu.setting("/sys/kernel/debug/sched/migration_cost_ns", "123456"):
        one_cpu.run(f"echo NO_WAKEUP_PREEMPTION > {FEATURES}; {save.format('off')}")
        one_cpu.run(f"echo WAKEUP_PREEMPTION > {FEATURES}")
    doc = one_cpu.document("ctxbench compare /tmp/on.json /tmp/off.json", status=1)
    assert {d["name"]: d["new_value"] for d in doc["comparison"]["differences"]} == {
        "sched_features": "NO_WAKEUP_PREEMPTION",
        "sched_tunables": "migration_cost_ns=123456",
    }
    assert one_cpu.read(FEATURES) == before
