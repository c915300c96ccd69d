"""make rpm. The package is installed into a temporary root."""

import os

import pytest

from shipping import (
    PROGRAMS,
    assert_does_the_main_job,
    files_under,
    least_versions,
    make,
    need,
    version,
)
from support import BUILD, ROOT, run


@pytest.fixture(scope="module")
def rpm():
    need("rpmbuild")
    make("rpm", "RPMFLAGS=--nodeps --define 'optflags -O0'")  # Debian's rpm knows no package
    (built,) = BUILD.glob(f"ctxbench-{version()}-*.rpm")
    return built


def test_it_installs_all_that_make_install_does_and_the_programs_work(rpm, prefix, tmp_path):
    if os.geteuid():
        pytest.skip("only root may install a package, even into a folder")
    run("rpm", "--root", tmp_path / "root", "--install", "--nodeps", rpm)
    installed = {name.removesuffix(".gz") for name in files_under(tmp_path / "root/usr")}
    assert files_under(prefix) <= installed
    assert_does_the_main_job(tmp_path / "root/usr/bin", tmp_path)
    assert {f"bin/{name}" for name in PROGRAMS} == {n for n in installed if n.startswith("bin/")}


def test_it_requires_the_libraries_that_it_links_and_starts_nothing(rpm):
    required = run("rpm", "--query", "--requires", "--package", rpm).stdout
    assert all(name in required for name in ("libjansson.so", "libnuma.so", "libtracefs.so"))
    assert run("rpm", "--query", "--scripts", "--package", rpm).stdout == ""


@pytest.mark.parametrize("options, left_out", [((), ""), (("--without", "tracefs"), "libtracefs")])
def test_the_spec_asks_for_every_library(options, left_out):
    need("rpmspec")
    spec = ROOT / "packaging/ctxbench.spec"
    asked = run("rpmspec", "--query", "--buildrequires", *options, spec).stdout.split()
    for name in least_versions():
        assert (f"pkgconfig({name})" in asked or f"{name}-devel" in asked) == (name != left_out)
