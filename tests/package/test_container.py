"""The Containerfile. Its programs run in a chroot, where there is no compiler, shell or library."""

import json
import os

import pytest

from shipping import PROGRAMS, files_under, need, version
from support import ROOT, run


@pytest.fixture(scope="module")
def buildah(static_programs, tmp_path_factory):
    need("buildah")
    if os.geteuid():
        pytest.skip("a chroot needs root")
    store = tmp_path_factory.mktemp("containers")
    where = ("--storage-driver", "vfs", "--root", store / "root", "--runroot", store / "run")

    def call(*words, **options):
        return run("buildah", *where, *words, env={"BUILDAH_ISOLATION": "chroot"}, **options)

    call("build", "-t", "ctxbench", "-f", ROOT / "packaging/Containerfile", static_programs)
    return call


@pytest.fixture
def container(buildah):
    return buildah("from", "--pull=false", "localhost/ctxbench").stdout.strip()


def test_the_image_has_the_programs_and_nothing_else(buildah, container, tmp_path):
    tree = tmp_path / buildah("mount", container).stdout.strip()
    assert files_under(tree) == {f"usr/bin/{name}" for name in PROGRAMS}
    assert version() in buildah("run", container, "envcheck", "--version").stdout


def test_a_host_can_be_signed_off_from_it(buildah, container, tmp_path):
    (tmp_path / "site.ini").write_text(
        "[checks]\nrequire =\n[latency]\nmax = 1min\n[timer]\nsched = other\n[spin]\nmax = 1ns\n"
    )
    validate = "ctxbench validate --force --policy /out/site.ini --tail-time 100ms -o /out/a.json"
    buildah("run", "--volume", f"{tmp_path}:/out", container, *validate.split(), status=1)
    signoff = json.loads((tmp_path / "a.json").read_text())
    assert {entry["test"] for entry in signoff["latency"] if entry["samples"]} == {
        "ring",
        "timer",
        "spin",
    }
    failed = [rule for rule in signoff["validation"]["rules"] if rule["status"] == "fail"]
    assert {(rule["section"], rule["rule"]) for rule in failed} == {("spin", "max")}
