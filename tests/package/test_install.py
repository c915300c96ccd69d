"""make install, uninstall, static and dist."""

import re
import shutil
import tarfile

import pytest

from shipping import (
    PROGRAMS,
    assert_does_the_main_job,
    files_under,
    least_versions,
    make,
    make_elsewhere,
    need,
    version,
)
from support import ROOT, run


@pytest.fixture
def checkout():
    need("git")
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return ROOT


def test_everything_goes_under_destdir_and_prefix_whatever_the_umask(tmp_path):
    make("install", f"DESTDIR={tmp_path}", "PREFIX=/opt/x", umask=0o077)
    prefix = tmp_path / "opt/x"
    expected = {
        *(f"bin/{name}" for name in PROGRAMS),
        *(f"share/man/man1/{name}.1" for name in PROGRAMS),
        *(f"share/bash-completion/completions/{name}" for name in PROGRAMS),
        *(f"share/doc/ctxbench/docs/{name}" for name in files_under(ROOT / "docs")),
        *(f"share/doc/ctxbench/{name}" for name in ("README.md", "CHANGELOG.md", "LICENSE")),
        "share/ctxbench/measure.yml",
        "share/ctxbench/preempt-rt.ini",
        "share/ctxbench/trading.ini",
        "lib/systemd/system/ctxbench.service",
        "lib/systemd/system/ctxbench.timer",
    }
    assert files_under(tmp_path) == {f"opt/x/{name}" for name in expected}
    for path in prefix.rglob("*"):
        runs = path.is_dir() or path.parent.name == "bin"
        assert path.stat().st_mode & 0o777 == (0o755 if runs else 0o644), path
    unit = (prefix / "lib/systemd/system/ctxbench.service").read_text()
    assert '"/opt/x/bin/ctxbench"' in unit and str(tmp_path) not in unit


def test_uninstall_removes_what_was_installed_and_nothing_else(tmp_path):
    where = (f"DESTDIR={tmp_path}/a stage", "PREFIX=/usr")
    usr = tmp_path / "a stage/usr"
    make("install", *where)
    make("install", *where)
    (usr / "bin/other").touch()
    (usr / "share/ctxbench/inventory").touch()
    make("uninstall", *where)
    assert files_under(usr) == {"bin/other", "share/ctxbench/inventory"}
    assert not (usr / "share/doc/ctxbench").exists()
    make("uninstall", *where)


def test_a_folder_that_cannot_be_made_fails_the_install(tmp_path):
    (tmp_path / "file").touch()
    done = make("install", f"PREFIX={tmp_path}", f"MANDIR={tmp_path}/file/man", status=2)
    assert f"{tmp_path}/file" in done.stderr


def test_the_static_programs_need_no_library(static_programs, tmp_path):
    for name in PROGRAMS:
        assert "INTERP" not in run("readelf", "--segments", static_programs / name).stdout
    assert_does_the_main_job(static_programs, tmp_path)


def test_dist_holds_every_tracked_file_and_nothing_built(tarball, checkout):
    with tarfile.open(tarball) as archive:
        shipped = {member.name.split("/", 1)[1] for member in archive if not member.isdir()}

    def listed(*options):
        return set(run("git", "-C", checkout, "ls-files", "-z", *options).stdout.split("\0")[:-1])

    assert shipped - listed("--others", "--exclude-standard") == listed() - listed("--deleted")


def test_dist_gives_the_same_bytes_again_from_itself(tarball, tmp_path):
    run("tar", "-xf", tarball, "-C", tmp_path)
    source = tmp_path / f"ctxbench-{version()}"
    make_elsewhere(source, "dist")
    assert (source / "build" / tarball.name).read_bytes() == tarball.read_bytes()


def test_the_tarball_installs_with_the_users_compiler_and_flags(tarball, tmp_path):
    run("tar", "-xf", tarball, "-C", tmp_path)
    source, prefix = tmp_path / f"ctxbench-{version()}", tmp_path / "prefix"
    compiler, calls = tmp_path / "my-cc", tmp_path / "calls"
    compiler.write_text(f'#!/bin/sh\necho "$*" >> "{calls}"\nexec cc "$@"\n')
    compiler.chmod(0o755)

    flags = (f"CC={compiler}", "CFLAGS=-O0", "LDFLAGS=-Wl,-rpath,/from/ldflags")
    make_elsewhere(source, "install", f"PREFIX={prefix}", *flags)
    shutil.rmtree(source)

    for name in PROGRAMS:
        assert f"-o build/bin/{name} " in calls.read_text()
        assert run(prefix / "bin" / name, "--version").stdout.endswith(" -O0\n")
        assert "/from/ldflags" in run("readelf", "--dynamic", prefix / "bin" / name).stdout
    assert_does_the_main_job(prefix / "bin", tmp_path)


def test_a_clone_installs(checkout, tmp_path):
    source, prefix = tmp_path / "clone", tmp_path / "prefix"
    run("git", "clone", "--quiet", checkout.as_uri(), source)
    make_elsewhere(source, "install", f"PREFIX={prefix}")
    assert run("git", "-C", source, "status", "--porcelain").stdout == ""
    shutil.rmtree(source)
    assert_does_the_main_job(prefix / "bin", tmp_path)


def with_old_library(name, version, folder, *words, status=0):
    """make, where pkg-config finds that version first."""
    (folder / f"{name}.pc").write_text(f"Name: {name}\nDescription: -\nVersion: {version}\n")
    env = {"PKG_CONFIG_PATH": str(folder)}
    return make(f"BUILD={folder}/build", *words, env=env, status=status)


def test_a_required_library_that_is_too_old_is_named_and_does_not_stop_lat_ctx(tmp_path):
    message = with_old_library("jansson", "2.7", tmp_path, "libraries", status=2).stderr
    assert "jansson is version 2.7, and 2.8 or later is needed" in message
    assert with_old_library("jansson", "2.7", tmp_path, "--dry-run", status=2).stderr == message
    assert with_old_library("jansson", "2.7", tmp_path, "--dry-run", "lat_ctx").stderr == ""
    assert with_old_library("jansson", "2.10", tmp_path, "libraries").stderr == ""


@pytest.mark.parametrize("version, is_used", [("1.2.5", False), ("1.6", True), ("1.10.1", True)])
def test_an_optional_library_that_is_too_old_is_left_out(tmp_path, version, is_used):
    message = with_old_library("libtracefs", version, tmp_path, "libraries").stderr
    assert (f"without an optional library: libtracefs is version {version}" in message) != is_used
    planned = with_old_library("libtracefs", version, tmp_path, "--dry-run").stdout
    assert ("-DHAVE_LIBTRACEFS" in planned) == is_used


@pytest.mark.parametrize("code, status", [("0x000903", 2), ("0x000904", 0), ("0x010000", 0)])
def test_libunistring_has_its_version_in_a_header(tmp_path, code, status):
    (tmp_path / "unistring").mkdir()
    (tmp_path / "unistring/version.h").write_text(f"#define _LIBUNISTRING_VERSION {code}\n")
    message = make(f"CPPFLAGS=-I{tmp_path}", "libraries", status=status).stderr
    assert ("libunistring is version 0.9.3, and 0.9.4 or later" in message) == bool(status)


def test_the_guide_has_the_least_versions_that_are_checked():
    guide = (ROOT / "docs/guide/install.md").read_text()
    stated = re.findall(r"^\| (?:lib)?(\w+)[^|]*\| ([\d.]+) \|", guide, re.M)
    assert dict(stated) == {k.removeprefix("lib"): v for k, v in least_versions().items()}


def test_timed_code_takes_the_users_headers_but_not_the_users_optimisation(tmp_path):
    flags = ("CPPFLAGS=-isystem /a -Wp,-D_FORTIFY_SOURCE=3", "CFLAGS=-I/b -O3 -march=native")
    target = tmp_path / "obj/lat/timed/ops/getcpu.o"
    command = make("--dry-run", f"BUILD={tmp_path}", *flags, target).stdout.splitlines()[-1]
    assert {"/a", "-I/b", "-O2"} <= set(command.split())
    assert not {"-O3", "-march=native", "-Wp,-D_FORTIFY_SOURCE=3"} & set(command.split())


def test_this_version_opens_the_changelog_and_has_fixtures():
    newest, *earlier = re.findall(r"^## ([\d.]+)", (ROOT / "CHANGELOG.md").read_text(), re.M)
    assert version() == newest and newest not in earlier
    assert (ROOT / "tests/fixtures/releases" / newest / "run.json").exists()
