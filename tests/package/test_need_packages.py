"""need-packages.sh, on a PATH that has mocks for the package managers and sudo."""

import re
import shutil

import pytest

from support import ROOT, run

SCRIPT = ROOT / "packaging/need-packages.sh"
TABLE = [
    line.split()[:4]
    for line in (ROOT / "packaging/packages.txt").read_text().splitlines()
    if line and not line.startswith("#")
]

# $STATE holds `installed`, `offered` (`known` only after a refresh), `uid`, `calls`, and a file
# named fail-STEP for each step that is to fail.
MANAGER = """
for word; do
    case $word in
    update | makecache)
        echo "${AS:-}refresh" >> "$STATE/calls"
        [ -e "$STATE/fail-refresh" ] && exit 100
        exec cp "$STATE/offered" "$STATE/known" ;;
    list) for name; do :; done; exec grep -qxF "$name" "$STATE/known" ;;
    install) names= ;;
    -*) options="${options:-} $word " ;;
    *) names="${names:-} $word" ;;
    esac
done
echo "${AS:-}install$names" >> "$STATE/calls"
case $options in *" -y "*) ;; *) exit 1 ;; esac
[ "${0##*/}" = dnf ] || [ "$DEBIAN_FRONTEND" = noninteractive ] || exit 1
[ -e "$STATE/fail-install" ] && exit 100
printf '%s\\n' $names >> "$STATE/installed"
"""
QUERY = """
for name; do grep -qxF -- "$name" "$STATE/installed" && echo "%s$name"; done
[ "$*" = "-W dpkg" ]
"""
MOCKS = {
    "apt": {
        "apt-get": MANAGER,
        "dpkg-query": QUERY % "installed ",
        "apt-cache": 'grep -qxF "$2" "$STATE/known" && echo "  Candidate: 1.0"',
    },
    "dnf": {"dnf": MANAGER, "rpm": QUERY % ""},
    "neither": {},
}
COMMON = {"id": 'cat "$STATE/uid"', "sudo": 'AS="sudo " exec "$@"'}


class Machine:
    """One with every package of the table installed, but for those that a test removes."""

    def __init__(self, folder, manager):
        self.folder, self.bin = folder, folder / "bin"
        self.bin.mkdir()
        for tool in "awk cat cp dirname env grep mkdir sed".split():
            (self.bin / tool).symlink_to(shutil.which(tool))
        for name, body in {**COMMON, **MOCKS[manager]}.items():
            (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
            (self.bin / name).chmod(0o755)
        names = "".join(row[2 if manager == "dnf" else 1].split("|")[0] + "\n" for row in TABLE)
        for name, text in {"installed": names, "offered": names, "known": "", "uid": "0"}.items():
            self.write(name, text)
        self.numa = "numactl-devel" if manager == "dnf" else "libnuma-dev"
        self.uring = "liburing-devel" if manager == "dnf" else "liburing-dev"

    def write(self, name, text=""):
        (self.folder / name).write_text(text)

    def remove(self, listing, *names):
        kept = set((self.folder / listing).read_text().split()) - set(names)
        self.write(listing, "".join(f"{name}\n" for name in kept))

    def need(self, *groups, status=0, **env):
        """What the script printed, and what it asked the package manager to do."""
        self.write("calls")
        own = {"PATH": str(self.bin), "STATE": str(self.folder), "BUILD": f"{self.folder}/build"}
        done = run(SCRIPT, *groups, status=status, env={**own, "NO_INSTALL": "", **env})
        assert done.stdout == ""
        return done.stderr, (self.folder / "calls").read_text().splitlines()


@pytest.fixture(params=["apt", "dnf"])
def machine(request, tmp_path):
    return Machine(tmp_path, request.param)


def test_it_is_silent_when_nothing_is_missing(machine):
    assert machine.need(*{row[0] for row in TABLE}) == ("", [])


def test_it_prints_and_installs_what_the_groups_lack(machine):
    machine.remove("installed", machine.numa, machine.uring, "time")
    printed, calls = machine.need("build", "test")
    assert calls == ["refresh", f"install {machine.numa} {machine.uring}"]
    assert re.search(f"(apt-get|dnf) .*install .*{machine.numa} {machine.uring}\n", printed)
    assert machine.need("build", "test") == ("", [])


def test_an_ordinary_user_goes_through_sudo(machine):
    machine.write("uid", "1000")
    machine.remove("installed", machine.numa)
    printed, calls = machine.need("build")
    assert calls == ["sudo refresh", f"sudo install {machine.numa}"]
    assert re.search("^sudo .*install ", printed, re.M)


def test_no_install_only_prints_a_command_that_works(machine):
    machine.remove("installed", machine.numa)
    printed, calls = machine.need("build", NO_INSTALL="1")
    assert calls == []
    own = {"PATH": str(machine.bin), "STATE": str(machine.folder)}
    run("/bin/sh", "-c", printed.splitlines()[-1], env=own)
    assert machine.need("build") == ("", [])


@pytest.mark.parametrize("obstacle", ["no sudo", "fail-install", "fail-refresh"])
def test_only_a_required_package_stops_the_build(machine, obstacle):
    machine.write("uid", "1000")
    if obstacle == "no sudo":
        (machine.bin / "sudo").unlink()
    else:
        machine.write(obstacle)
    machine.remove("installed", machine.uring)
    assert f"without the optional {machine.uring}" in machine.need("build")[0]
    machine.remove("installed", machine.numa)
    assert f"NO_INSTALL=1: {machine.numa}" in machine.need("build", status=1)[0]


def test_one_dead_repository_does_not_stop_the_install(machine):
    machine.write("fail-refresh")
    machine.write("known", machine.numa)
    machine.remove("installed", machine.numa)
    assert machine.need("build")[1] == ["refresh", f"install {machine.numa}"]


def test_what_the_distribution_lacks_is_asked_for_once(machine):
    machine.remove("installed", machine.numa, machine.uring)
    machine.remove("offered", machine.uring)
    printed, calls = machine.need("build")
    assert f"does not offer {machine.uring}" in printed
    assert calls == ["refresh", f"install {machine.numa}"]
    assert machine.need("build") == ("", [])


def test_a_package_may_go_by_another_name(tmp_path):
    machine = Machine(tmp_path, "apt")
    machine.remove("installed", "pkgconf")
    machine.write("offered", "pkg-config")
    assert machine.need("build")[1] == ["refresh", "install pkg-config"]
    assert machine.need("build") == ("", [])


def test_another_distribution_is_left_to_the_compiler(tmp_path):
    assert Machine(tmp_path, "neither").need("build") == ("", [])


def test_an_unknown_group_is_an_error(machine):
    assert 'no group "biuld"' in machine.need("biuld", status=2)[0]


def test_every_group_that_a_makefile_asks_for_is_in_the_table():
    makefiles = [ROOT / "GNUmakefile", *ROOT.glob("packaging/*.mk"), *ROOT.glob("tests/**/*.mk")]
    asked = re.findall(r"\$\(NEED\) ([a-z ]+)", "".join(path.read_text() for path in makefiles))
    assert {"build", "test"} <= set(" ".join(asked).split()) <= {row[0] for row in TABLE}
    assert {row[3] for row in TABLE} == {"required", "optional"}


@pytest.mark.parametrize("target", ["all", "install", "static", "dist"])
def test_building_never_installs_a_package(target, tmp_path):
    planned = run("make", "--dry-run", "-C", ROOT, f"BUILD={tmp_path}", target).stdout
    assert planned and SCRIPT.name not in planned
