"""The gate on real measurements: `run --baseline`, and the CI recipe of the manual."""

import json
import re

import pytest
from made_up import point, result
from support import BUILD, CTXBENCH, MEASURED, QUICK, ROOT, document, run

pytestmark = pytest.mark.ring

# Whatever this host does, the point is stable after 20 runs.
LENIENT = "--procs 2 --min-time 0 --max-time 100s --keep-all --cv 100000"


@pytest.fixture
def night(tmp_path):
    """Runs the recipe, exactly as the page has it."""
    page = (ROOT / "docs/guide/kernel-change.md").read_text()
    (script,) = re.findall(r"```sh\n(#!/bin/sh\n# gate\.sh.*?)```", page, re.DOTALL)

    def run_recipe(options, status, commit="abc"):
        env = {
            "PATH": f"{tmp_path}:{BUILD / 'bin'}:/usr/bin:/bin",
            "RUN_OPTIONS": options,
            "COMMIT": commit,
        }
        return run("sh", "-c", script, cwd=tmp_path, env=env, status=status).stdout

    return run_recipe


def plant_baseline(folder, ns, **fields):
    """So far from any real cost that the verdict is sure; by hop time, which is above 0."""
    figure = {"median": ns, "ci_low": ns, "ci_high": ns}
    (folder / "gate").mkdir()
    planted = result([point(switch_ns=figure, hop_ns=figure, below_resolution=True, **fields)])
    (folder / "gate" / "base.json").write_text(json.dumps(planted))


def test_recipe_keeps_the_first_stable_result_as_its_baseline(night, tmp_path):
    base = tmp_path / "gate" / "base.json"
    night(" ".join(QUICK), 3)
    assert not base.exists()
    night(LENIENT, 0)
    first = base.read_text()
    assert "abc → def" in night(LENIENT, (0, 1, 3), commit="def")
    assert base.read_text() == first


def plant_measurement(folder, **fields):
    """From now on, `ctxbench run` gives this point, whatever this host does."""
    (folder / "planted.json").write_text(json.dumps(result([point(**fields)])))
    (folder / "ctxbench").write_text(
        f'#!/bin/sh\n[ "$1" = run ] && set -- show planted.json -o gate/new.json\n'
        f'exec {CTXBENCH} "$@"'
    )
    (folder / "ctxbench").chmod(0o755)


def test_recipe_takes_no_contended_baseline(night, tmp_path):
    plant_measurement(tmp_path, contended=True)
    night("", 3)
    assert not (tmp_path / "gate" / "base.json").exists()


@pytest.mark.parametrize("ns, status, verdict", [(1e12, 0, "pass"), (1e-3, 1, "regression")])
def test_recipe_gives_the_verdict(night, tmp_path, ns, status, verdict):
    plant_baseline(tmp_path, ns)
    plant_measurement(tmp_path)
    assert "attempt 2" not in night("", status)
    page = (tmp_path / "gate.html").read_text()
    assert verdict in re.search(r'class="verdict.*', page)[0].lower()
    assert 'name="comparison"' in (tmp_path / "gate.xml").read_text()


def test_recipe_tries_again_while_it_cannot_tell(night, tmp_path):
    plant_baseline(tmp_path, 1e12, status="unstable", cause="cpu-shared")
    assert "attempt 3" in night(" ".join(QUICK), 3)


def test_recipe_stops_at_an_error(night, tmp_path):
    plant_baseline(tmp_path, 1e12)
    assert "attempt 2" not in night("--procs many", 2)


def test_baseline_gives_the_points_unless_an_axis_is_given(tmp_path):
    base, new = tmp_path / "base.json", tmp_path / "new.json"
    axes = ("--procs", "2,3", "--size", "4", "--transport", "futex", "--tasks", "thread")
    run(CTXBENCH, "run", *axes, *QUICK, "-o", base, status=MEASURED)
    run(CTXBENCH, "run", "--baseline", base, *QUICK, "-o", new, status=MEASURED)
    changes = document(CTXBENCH, "compare", base, new, status=(0, 1, 3))["comparison"]["changes"]
    assert [(c["base_index"], c["new_index"]) for c in changes] == [(0, 2), (1, 3)]
    plan = document(CTXBENCH, "run", "--baseline", base, "--procs", "5", "--dry-run")
    assert [(p["processes"], p["transport"]) for p in plan["points"]] == [(5, "pipe")]


def test_a_lat_ctx_log_can_be_the_baseline(tmp_path):
    base, new = tmp_path / "base.log", tmp_path / "new.json"
    base.write_text('"size=4k ovr=1.00\n2 2.00\n')
    run(CTXBENCH, "run", "--baseline", base, *QUICK, "-o", new, status=MEASURED)
    (change,) = document(CTXBENCH, "compare", base, new, status=(0, 1, 3))["comparison"]["changes"]
    assert (change["name"], change["base_ns"]) == ("processes=2 size=4k method=lat_ctx", 2000)


def test_baseline_waits_for_a_speed_that_never_comes(tmp_path):
    base, new = tmp_path / "base.json", tmp_path / "new.json"
    earlier = document(CTXBENCH, "run", *LENIENT.split())
    earlier["points"][0]["probe_quiet_ns"] /= 100
    base.write_text(json.dumps(earlier))
    limits = ("--min-time", "0", "--max-runs", "40", "--cv", "100000")
    run(CTXBENCH, "run", "--baseline", base, *limits, "-o", new, status=MEASURED)
    (measured,) = json.loads(new.read_text())["points"]
    assert measured["status"] == "unstable" or measured["contended"]
    run(CTXBENCH, "compare", base, new, status=(0, 3))
