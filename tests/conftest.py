"""What holds for every test run: a known start for commands, and a last line of totals."""

import os
import signal

import pytest
from support import reference_data, run

# Commands would inherit an ignored signal, as under nohup. A handler becomes the default at exec.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGTSTP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):  # the controller counts for all of xdist's workers
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, skipped = len(stats.get("passed", [])), len(stats.get("skipped", []))
    failed = len(stats.get("failed", [])) + len(stats.get("error", []))
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    if "CTXBENCH_TALLY" in os.environ:
        with open(os.environ["CTXBENCH_TALLY"], "a") as tally:
            print(passed, failed, file=tally)


@pytest.fixture(scope="session")
def trees(tmp_path_factory):
    """Copies of real hosts, and small trees that are made after public reports, by name."""
    folder = tmp_path_factory.mktemp("trees")
    for archive in ("hosts.tar.xz", "cases/hosts.tar.xz"):
        run("tar", "-xf", reference_data(archive), "-C", folder)
    return folder
