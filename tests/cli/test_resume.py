"""--resume, and what an interruption may replace."""

import copy
import json
import signal

import pytest
from made_up import point, show
from processes import CPU, CPUS, Background, Held, wait_for
from support import CTXBENCH, MEASURED, QUICK, document, refusal, run

pytestmark = pytest.mark.ring

ENDLESS = ("--min-time", "1h")


@pytest.fixture(scope="module")
def measured():
    return document(CTXBENCH, "run", "--procs", 2, *QUICK, "--label", "a=1", status=MEASURED)


def planted(processes=2, **fields):
    """A stable point with a figure that no ring gives."""
    return point(processes, ns=777777.0, member_cpus=[CPU] * processes, **fields)


def versus(**fields):
    change = {"median": 50, "ci_low": 49.9, "ci_high": 50.1}
    settled = {"point": 0, "precision_percent": 1, "pairs": 23, "verdict": "slower"}
    return {**settled, "hop_percent": change, **fields}


@pytest.fixture
def saved(measured, tmp_path):
    """Writes a result of this host, with these points and as if from these options."""

    def save(points, *options, **fields):
        doc = {**copy.deepcopy(measured), "points": points, **fields}
        doc["tool"]["command"] = ["ctxbench", "run", *map(str, options)]
        (tmp_path / "sweep.json").write_text(json.dumps(doc))
        return tmp_path / "sweep.json"

    return save


def load(path):
    return json.loads(path.read_text())


def resume(path, *options, status=MEASURED):
    run(CTXBENCH, "run", "--resume", path, *QUICK, *options, status=status)
    return load(path)


def plan(path, *options):
    return document(CTXBENCH, "run", "--resume", path, "--dry-run", *options)["points"]


def is_planted(point):
    return point["switch_ns"]["median"] == 777777 and len(point["runs"]) == 23


def test_stable_points_are_kept_and_the_others_measured(saved, measured):
    path = saved([planted(2), planted(3, status="unstable")], partial=True)
    doc = resume(path, "--procs", "2,4", "--label", "b=2")
    assert [(p["processes"], is_planted(p)) for p in doc["points"]] == [
        (2, True),
        (3, False),
        (4, False),
    ]
    assert doc["points"][2]["member_cpus"] == [CPU] * 4
    (host,) = doc["hosts"]
    assert host["labels"] == {"a": "1", "b": "2"} and not doc.get("partial")
    assert doc["started"] == measured["started"] and doc["elapsed_ns"] > measured["elapsed_ns"]
    assert [each.name for each in path.parent.iterdir()] == [path.name]


def test_new_points_get_the_cpu_of_the_earlier_ones(saved):
    for cpu in CPUS[0], CPU:
        path = saved([{**planted(), "member_cpus": [cpu, cpu]}])
        assert plan(path, "--procs", 3)[1]["member_cpus"] == [cpu] * 3


def test_a_finished_sweep_stays_as_it_is(saved):
    path = saved([planted(2), planted(4)])
    assert resume(path, status=0)["points"] == resume(path, status=0)["points"]
    assert all(map(is_planted, load(path)["points"]))


def test_an_axis_that_is_not_given_keeps_its_values(saved):
    path = saved([planted(2, transport="futex"), planted(4, sched="batch")])
    points = plan(path, "--size", "0,8")
    assert [(p["processes"], p["size_bytes"], p["transport"], p["status"]) for p in points] == [
        (2, 0, "futex", "stable"),
        (4, 0, "pipe", "stable"),
        (2, 8192, "futex", "planned"),
        (4, 8192, "pipe", "planned"),
    ]
    assert points[3]["sched"] == "batch"
    points = plan(saved([planted(sched="fifo", priority=90)]), "--sched", "fifo:90,fifo:10")
    assert [p["priority"] for p in points] == [90, 10]


@pytest.mark.parametrize(
    "key, value",
    [
        ("name", "another"),
        ("kernel", "2.6.32"),
        ("kernel_build", "#2 SMP"),
        ("cpu_model", "Other CPU"),
        ("boot_parameters", ["mitigations=off", "nosmt"]),
        ("facts", {"hz": "7"}),
        ("tuned", ["governor"]),
    ],
)
def test_another_host_is_refused(saved, measured, key, value):
    path = saved([planted()], hosts=[{**measured["hosts"][0], key: value}])
    before = path.read_text()
    said = run(CTXBENCH, "run", "--resume", path, "--procs", 4, status=2).stderr.split(path.name)[1]
    assert {"facts": "hz", "tuned": "--tune"}.get(key, key) in said and path.read_text() == before


@pytest.mark.parametrize("status", ["fail", "pass"])
def test_a_check_that_failed_for_the_kept_points_stays_failed(saved, measured, status):
    (host,) = measured["hosts"]
    checks = [{**check, "status": status, "observed": "planted"} for check in host["checks"]]
    path = saved([planted()], hosts=[{**host, "checks": checks}])
    checks = resume(path, status=0)["hosts"][0]["checks"]
    if status == "fail":
        assert {check["status"] for check in checks} == {"fail"}
    else:
        assert "planted" not in {check["observed"] for check in checks}


@pytest.mark.parametrize("estimator, waits", [("core-width", True), ("another", False)])
def test_new_points_wait_for_the_speed_of_the_kept_ones(saved, measured, estimator, waits):
    path = saved([planted(probe_quiet_ns=1.0)], rule={**measured["rule"], "estimator": estimator})
    old, new = resume(path, "--procs", 3, "--max-runs", 10)["points"]
    assert (old["probe_quiet_ns"] == 1) == waits
    assert not waits or all(each["disturbed"] for each in new["runs"])


def test_only_the_json_of_one_sweep_is_resumed(saved, measured):
    for fields in {"hosts": measured["hosts"] * 2}, {"tool": {"subcommand": "trace"}}:
        assert "is not" in refusal(CTXBENCH, "run", "--resume", saved([planted()], **fields))
    path = saved([])
    path.write_text(show(measured, "csv").stdout)
    assert "is not" in refusal(CTXBENCH, "run", "--resume", path)


def test_the_options_of_the_sweep_go_on_but_not_its_limits_or_files(saved, tmp_path):
    earlier = ("--cv", 7, "--keep-all", "--max-time=1ms", "-o", tmp_path / "x.csv", "--tune")
    path = saved([planted()], *earlier)
    for _ in range(2):
        rule = resume(path, "--procs", 3)["rule"]
        assert rule["cv_percent"] == 7 and rule["keep_all"] and rule["max_time_ns"] > 1e9
    assert resume(path, "--cv", 10)["rule"]["cv_percent"] == 10
    assert not (tmp_path / "x.csv").exists()


@pytest.mark.parametrize("cv, status", [(1.21, "stable"), (1.19, "planned")])
def test_a_stricter_cv_is_asked_of_the_earlier_points(saved, cv, status):
    assert plan(saved([planted()]), "--cv", cv)[0]["status"] == status


@pytest.mark.parametrize(
    "difference, options, statuses",
    [
        (versus(), (), ["stable"] * 2),
        (versus(verdict="inconclusive"), (), ["planned"] * 2),
        (versus(), ("--precision", 0.01), ["planned"] * 2),
        (versus(), ("--transport", "unix"), ["planned"] * 3),
        (versus(), ("--procs", 3), ["stable"] * 2 + ["planned"] * 2),
    ],
)
def test_a_group_of_versus_is_measured_as_a_whole(saved, difference, options, statuses):
    path = saved([planted(), planted(transport="futex", versus=difference)], "--versus=transport")
    assert [p["status"] for p in plan(path, *options)] == statuses


def test_a_difference_from_another_reference_is_not_kept(saved):
    first = [planted(), planted(transport="futex", versus=versus())]
    for reference, status in (2, "stable"), (1, "planned"):
        second = [planted(3), planted(3, transport="futex", versus=versus(point=reference))]
        points = plan(saved(first + second), "--versus", "transport")
        assert [p["status"] for p in points] == ["stable", "stable", status, status]


def test_new_groups_get_the_same_reference(saved):
    path = saved([planted(), planted(transport="futex", versus=versus())], "--versus=transport")
    *_, reference, new = plan(path, "--transport", "unix", "--procs", 3)
    assert (reference["processes"], reference["transport"]) == (3, "pipe")
    assert (new["processes"], new["transport"], new["versus"]["point"]) == (3, "unix", 2)


def test_a_stable_figure_outlives_an_unstable_one_and_is_not_paired_with_new_runs(saved):
    path = saved([planted(), planted(transport="futex", versus=versus())], "--versus=transport")
    reference, old, new = resume(path, "--transport", "unix", "--keep-all")["points"]
    assert is_planted(reference) and is_planted(old) and old["versus"]["pairs"] == 23
    assert new["versus"]["pairs"] == 3 and abs(new["versus"]["hop_ns"]["median"]) < 700000


def test_only_missing_tails_are_taken(saved):
    path = saved([planted(2), planted(3)])
    tails = [p["tail_ns"] for p in resume(path, "--tail-time", "20ms")["points"]]
    doc = load(path)
    doc["points"][1]["tail_ns"]["reason"] = "interrupted"
    path.write_text(json.dumps(doc))
    whole, cut, new = (p["tail_ns"] for p in resume(path, "--procs", 4)["points"])
    assert whole == tails[0] and cut != tails[1] and "reason" not in cut and new["samples"]
    longer = resume(path, "--tail-time", "200ms", "--max-p999", "1ns", status=1)["points"]
    assert all(p["tail_ns"]["samples"] > whole["samples"] for p in longer[:1])


def test_a_point_gets_no_tail_from_another_cpu(saved):
    path = saved([{**planted(), "member_cpus": [CPU + 1] * 2}])
    said = run(CTXBENCH, "run", "--resume", path, "--cpus", CPU, "--tail", status=2).stderr
    assert "cannot have its CPUs" in said


def interrupt(*options):
    with Held(CTXBENCH, "run", *options, *ENDLESS) as command:
        command.hold(3)
        command.send_signal(signal.SIGINT)
        command.release()
        return command.finish()[1]


def test_a_shorter_attempt_loses_no_runs(saved):
    path = saved([planted(2), planted(3, status="unstable")], partial=True)
    for _ in range(2):
        interrupt("--resume", path)
        assert load(path)["partial"] and all(map(is_planted, load(path)["points"]))


def test_a_checkpoint_keeps_the_stable_points_that_are_measured_again(saved):
    pair = [planted(), planted(transport="futex", versus=versus(verdict="inconclusive"))]
    path = saved(pair, "--versus=transport", partial=True)
    before = path.read_text()
    with Background(CTXBENCH, "run", "--resume", path, *ENDLESS) as command:
        wait_for(lambda: path.read_text() != before, "a checkpoint")
        command.kill()
    assert load(path)["partial"] and all(map(is_planted, load(path)["points"]))


def test_the_cells_of_a_matrix_keep_their_cpus(saved):
    cells = [point(placement="smt", matrix=True, member_cpus=pair) for pair in ([0, 1], [2, 9999])]
    points = plan(saved(cells), "--transport", "futex")
    assert [(p["transport"], p["matrix"]) for p in points[2:]] == [("futex", True)] * 2
    assert [p["status"] for p in points[:2]] == ["stable"] * 2 and points[3]["status"] == "skipped"


def test_a_skipped_cell_stays_a_cell(saved):
    path = saved([point(placement="smt", matrix=True, member_cpus=[CPU, 9999])])
    resume(path, "--transport", "yield", status=None)
    assert [p.get("matrix") for p in plan(path, "--transport", "futex")] == [True] * 3


@pytest.mark.parametrize("is_its_own", [True, False])
def test_progress_is_taken_up_only_from_the_same_sweep(saved, measured, is_its_own):
    started = measured["started"] if is_its_own else "2001-01-01T00:00:00Z"
    progress = saved([planted(2), planted(3)], "--resume=x", partial=True, started=started)
    progress.rename(progress.with_name("sweep.json.partial"))
    assert len(plan(saved([planted(2)]))) == 1 + is_its_own


def test_additions_to_a_complete_sweep_wait_beside_it(saved):
    path = saved([planted()])
    before, beside = path.read_text(), path.with_name("sweep.json.partial")
    assert beside.name in interrupt("--resume", path, "--procs", 3)
    assert path.read_text() == before and load(beside)["partial"]
    assert [(p["processes"], is_planted(p)) for p in resume(path)["points"]] == [
        (2, True),
        (3, False),
    ]
    assert not beside.exists()


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_a_baseline_is_replaced_only_by_a_complete_result(saved, end):
    path = saved([planted()])
    before, beside = path.read_text(), path.with_name("sweep.json.partial")
    roll = (CTXBENCH, "run", "--baseline", path, "-o", path)
    with Background(*roll, *ENDLESS) as command:
        wait_for(beside.exists, "a checkpoint")
        command.send_signal(end)
        command.finish()
    assert path.read_text() == before and load(beside)["partial"]
    assert plan(path)[0]["status"] == "stable"  # another measurement is no progress of this one
    run(*roll, *QUICK, status=MEASURED)
    assert not is_planted(load(path)["points"][0]) and not beside.exists()


def test_a_sweep_that_is_resumed_after_a_reboot_belongs_to_no_boot(saved, measured):
    (host,) = measured["hosts"]
    assert resume(saved([planted()]))["hosts"][0]["boot_id"] == host["boot_id"]
    doc = resume(saved([planted()], hosts=[{**host, "boot_id": "an earlier one"}]))
    assert is_planted(doc["points"][0]) and "boot_id" not in doc["hosts"][0]
