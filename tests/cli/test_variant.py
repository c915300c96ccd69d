"""--variant: when its commands run, with what, and that none is ever taken from a file."""

import json
import os
import signal

import pytest
from processes import CPU, Background, Held, as_ordinary_user, stat_fields, wait_for
from support import CTXBENCH, MEASURED, QUICK, document, refusal, run

pytestmark = pytest.mark.ring

RUN = (CTXBENCH, "run", "--cpus", CPU, "--procs", 2)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log"
    path.touch()
    return path


def logging(log, *names):
    """Variants that each add their name to the log."""
    return [f"--variant={name}=echo {name} >> {log}" for name in names]


def test_each_run_follows_its_command_and_the_first_runs_again(log):
    points = document(*RUN, *logging(log, "none", "b", "c"), *QUICK, status=3)["points"]
    runs = sorted((run["at_ns"], point["variant"]) for point in points for run in point["runs"])
    assert len(runs) == 9 and log.read_text().split() == [name for _, name in runs] + ["none"]
    assert [point.get("versus", {}).get("point") for point in points] == [None, 0, 0]
    assert points[1]["variant_command"] == f"echo b >> {log}"


def test_the_extra_passes_follow_it_too(log):
    options = ("--min-time", 0, "--max-runs", 1, "--tail-time", "10ms")
    run(*RUN, *logging(log, "a", "b"), *options, status=3)
    assert log.read_text().split()[2:] == ["a", "b", "a"]


def test_the_output_of_a_command_is_not_shown():
    done = run(
        *RUN, "--variant", "a=echo $((6*7))x; echo $((6*7))x >&2", *QUICK, "--format=json", status=3
    )
    assert "42x" not in done.stdout + done.stderr


def test_a_command_that_fails_ends_the_measurement_with_its_message(log):
    failing = "--variant=b=echo no such; echo feature >&2; exit 7"
    done = run(*RUN, *logging(log, "a"), failing, status=2)
    assert "--variant b: its command failed with status 7: no such; feature\n" in done.stderr
    assert log.read_text().split() in (["a"], ["a", "a"])


def test_a_command_that_is_killed_has_failed():
    assert "ended by signal 9" in run(*RUN, "--variant=a=kill -9 $$", *QUICK, status=2).stderr


def test_an_interrupt_does_not_stop_the_last_command(log):
    last = f"--variant=a=[ -s {log} ] && kill -INT $$; echo a >> {log}"
    run(*RUN, last, "--min-time", 0, "--max-runs", 1, status=3)
    assert log.read_text().split() == ["a", "a"]


def test_a_command_that_hangs_is_stopped_and_named():
    done = run(*RUN, "--variant=a=true", "--variant=b=sleep 600", "--max-time", "3s", status=3)
    assert "skipped" not in done.stdout
    assert "The command of --variant b had not ended" in done.stdout


def test_a_failure_to_restore_is_an_error(log):
    once = f"--variant=a=[ ! -s {log} ] && echo a > {log}"
    done = run(*RUN, once, "--min-time", 0, "--max-runs", 1, status=2)
    assert "the host may not be restored: --variant a" in done.stderr


@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGUSR1", "SIGKILL"])
@pytest.mark.parametrize("during", ["ring", "command"])
def test_the_first_command_runs_last_on_every_way_out(log, sent, during):
    def is_at_b():
        return log.read_text().endswith("b\n")

    a, b = logging(log, "a", "b")
    start, b = (Held, b) if during == "ring" else (Background, b + "; exec sleep 600")
    with start(*RUN, a, b, "--min-time", "10m") as command:
        if during == "ring":
            command.hold(when=is_at_b)
        wait_for(is_at_b, "the second variant")
        os.killpg(command.pid, signal.Signals[sent])
        command.finish()
    assert command.returncode == -signal.Signals[sent]
    assert log.read_text().endswith("b\na\n")


def test_what_a_command_starts_lasts_for_its_run_alone(log):
    with Held(*RUN, f"--variant=a=sleep 600 & echo $! >> {log}", *QUICK) as command:
        command.hold(tasks=3)
        assert stat_fields(log.read_text().split()[-1])
        command.release()
        command.finish()
    started = log.read_text().split()
    assert len(started) == 4 and not any(map(stat_fields, started))


def test_a_command_gets_none_of_our_capabilities():
    if not as_ordinary_user():
        pytest.skip("only root can hand out a capability")
    show = "--variant=a=grep CapEff /proc/self/status; false"
    assert "0000000000000000" in run(*as_ordinary_user(), *RUN, show, status=2).stderr


def test_a_dry_run_runs_nothing(log):
    points = document(*RUN, *logging(log, "a", "b"), "--dry-run")["points"]
    assert [point["variant"] for point in points] == ["a", "b"] and not log.read_text()


@pytest.mark.parametrize("names", [("a", "b"), ("none",)])
def test_no_command_is_run_from_a_file(log, tmp_path, names):
    saved = tmp_path / "saved.json"
    run(*RUN, *logging(log, *names), *QUICK, "-o", saved, status=MEASURED)
    log.write_text("")
    for option in "--resume", "--baseline":
        assert "give each --variant again" in refusal(CTXBENCH, "run", option, saved)
    other = [f"--variant={name}=true" for name in names]
    assert "another command" in refusal(CTXBENCH, "run", "--resume", saved, *other)
    run(CTXBENCH, "reproduce", saved, *QUICK, status=None)
    run(*RUN, "--baseline", saved, *QUICK, status=MEASURED)
    assert not log.read_text()

    run(CTXBENCH, "run", "--resume", saved, *logging(log, *names, "c"), *QUICK, status=3)
    assert [point["variant"] for point in json.loads(saved.read_text())["points"]] == [*names, "c"]


def test_variants_are_not_mixed_with_points_that_have_none(tmp_path):
    run(*RUN, *QUICK, "-o", tmp_path / "plain.json", status=MEASURED)
    resume = (CTXBENCH, "run", "--resume", tmp_path / "plain.json")
    assert "without a variant" in refusal(*resume, "--variant=a=true")


@pytest.mark.parametrize("variant", ["a=echo 'x; y' \"$(true)\" | cat", "a=: → 'é' \\n\n: 2"])
def test_a_printed_command_line_keeps_the_command_as_it_was(variant):
    mail = run(*RUN, "--variant", variant, *QUICK, "--format", "mail", status=3).stdout
    line = mail[mail.index("ctxbench run") :].replace("\\\n", "").splitlines()[0]
    assert variant in run("bash", "-c", f"printf '%s\\0' {line}").stdout.split("\0")


@pytest.mark.parametrize(
    "values, said",
    [
        (["true"], "is not NAME=COMMAND"),
        (["=true"], "is not NAME=COMMAND"),
        (["sysctl kernel.x=1"], "is not NAME=COMMAND"),
        (["a= "], "has no command"),
        (["a=true", "a=false"], "given twice"),
    ],
)
def test_bad_input(values, said):
    assert said in refusal(*RUN, *(f"--variant={value}" for value in values))
