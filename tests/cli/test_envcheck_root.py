"""--root, given what support tools hand over."""

import shlex

import pytest

from support import ENVCHECK, refusal, run
from tuned_host import TARGETS, Host, describe

GATHERED = "must-gather.local.1/image-sha256-0/nodes"


@pytest.mark.parametrize("below", ["sosreport-db1-2026-01-01-abc", f"{GATHERED}/worker-0"])
def test_the_only_tree_below_a_folder_is_used(tmp_path, below):
    Host(tmp_path / below)
    assert describe("--root", tmp_path)["cpus_target"] == TARGETS
    assert below in run(ENVCHECK, "--root", tmp_path).stderr


def test_of_several_trees_none_is_guessed(tmp_path):
    for node in "worker-0", "worker-1":
        Host(tmp_path / GATHERED / node)
    message = refusal(ENVCHECK, "--root", tmp_path)
    assert f"{GATHERED}/worker-0, {GATHERED}/worker-1" in message


@pytest.mark.parametrize("names_folder", [False, True])
def test_an_archive_gets_the_command_that_unpacks_it(tmp_path, names_folder):
    archive = tmp_path / "given" / GATHERED / "worker 0/sysinfo.tgz"
    archive.parent.mkdir(parents=True)
    run("tar", "-czf", archive, "-C", Host(tmp_path / "source").root, ".")
    message = refusal(ENVCHECK, "--root", tmp_path / "given" if names_folder else archive)
    assert shlex.quote(str(archive)) in message
    run("sh", "-c", message[message.index("mkdir") :], cwd=tmp_path)
    assert describe("--root", tmp_path / "host")["cpus_target"] == TARGETS
