"""need-packages.sh with the real apt, dpkg, dnf and rpm, on empty packages in a temporary root."""

import os
import re
import shutil

import pytest

from shipping import need
from support import ROOT, run

SCRIPT = ROOT / "packaging/need-packages.sh"
TABLE = [
    line.split()[:4]
    for line in (ROOT / "packaging/packages.txt").read_text().splitlines()
    if line and not line.startswith("#")
]
TOOLS = "awk cat dirname env grep mkdir sed".split()


class Machine:
    """It has the packages of the group `build`, but for `missing`. Its repository lacks `lacks`."""

    def __init__(self, folder, packages, missing=(), lacks=(), uid=0):
        self.folder, self.bin, self.root = folder, folder / "bin", folder / "root"
        self.repository = folder / "repository"
        for made in (self.bin, self.root, self.repository):
            made.mkdir()
        for tool in TOOLS:
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.script("id", f"echo {uid}")
        self.script("sudo", f'echo "$1" >> {folder}/sudo\nexec "$@"')
        self.offer(path for name, path in packages.items() if name not in lacks)
        first_choices = {names[0] for names in self.rows()}
        self.set_up([packages[name] for name in first_choices - set(missing)])

    @classmethod
    def rows(cls):
        return [row[cls.column].split("|") for row in TABLE if row[0] == "build"]

    def script(self, name, body):
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def wrap(self, name, options="", variables=""):
        path = os.environ["PATH"]
        self.script(name, f'PATH="{path}" {variables} exec {shutil.which(name)} {options} "$@"')

    def offer(self, paths):
        for path in paths:
            shutil.copy(path, self.repository)
        self.index()

    def need(self, *groups, script=SCRIPT, status=0, **env):
        own = {"PATH": str(self.bin), "BUILD": f"{self.folder}/build", "NO_INSTALL": ""}
        done = run(script, *groups, status=status, env={**own, **env}, timeout=300)
        assert done.stdout == ""
        return done.stderr


class Apt(Machine):
    column, numa, uring, hint = 1, "libnuma-dev", "liburing-dev", "universe"
    renamed = ("pkgconf", "pkg-config")

    @classmethod
    def build(cls, folder, names):
        need("apt-get", "dpkg-scanpackages")
        for name in names:
            (folder / name / "DEBIAN").mkdir(parents=True)
            (folder / name / "DEBIAN/control").write_text(
                f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: -\nDescription: -\n"
            )
            run("dpkg-deb", "--build", folder / name)
        return {name: folder / f"{name}.deb" for name in names}

    def index(self):
        listing = run("dpkg-scanpackages", ".", cwd=self.repository).stdout
        (self.repository / "Packages").write_text(listing)

    def set_up(self, installed):
        for part in ("etc/apt", "var/lib/apt/lists", "var/cache/apt", "var/log/apt"):
            (self.root / part).mkdir(parents=True)
        (self.root / "etc/apt/sources.list").write_text(
            f"deb [trusted=yes] copy:{self.repository} ./\n"
        )
        where = (f"--root={self.root}", f"--log={self.root}/dpkg.log")
        run("dpkg", *where, "--install", *installed)
        with open(self.root / "var/lib/dpkg/status", "a") as status:
            status.write("Package: dpkg\nStatus: install ok installed\nVersion: 1\n")
            status.write("Architecture: all\nMaintainer: -\nDescription: -\n")
        (self.root / "var/lib/dpkg/info/dpkg.list").touch()
        (self.folder / "apt.conf").write_text(
            f'Dir "{self.root}"; APT::Sandbox::User "root";\n'
            f'DPkg::Options {{ "{where[0]}"; "{where[1]}"; }};\n'
        )
        for tool in ("apt-get", "apt-cache"):
            self.wrap(tool, variables=f"APT_CONFIG={self.folder}/apt.conf")
        self.wrap("dpkg-query", f"--admindir={self.root}/var/lib/dpkg")

    def has(self, name):
        return run(self.bin / "dpkg-query", "-s", name, status=(0, 1)).returncode == 0


class Dnf(Machine):
    column, numa, uring, hint = 2, "numactl-devel", "liburing-devel", "CRB"
    renamed = ("zlib-devel", "zlib-ng-compat-devel")

    @classmethod
    def build(cls, folder, names):
        need("dnf", "rpmbuild", "createrepo_c")
        head = "Name: empty\nVersion: 1\nRelease: 1\nSummary: -\nLicense: MIT\nBuildArch: noarch\n"
        each = "%package -n {0}\nSummary: -\n%description -n {0}\n%files -n {0}\n"
        spec = folder / "empty.spec"
        spec.write_text(head + "%description\n" + "".join(map(each.format, names)))
        run("rpmbuild", "-bb", "--define", f"_topdir {folder}", spec, env={"HOME": str(folder)})
        return {name: folder / f"RPMS/noarch/{name}-1-1.noarch.rpm" for name in names}

    def index(self):
        run("createrepo_c", self.repository)

    def set_up(self, installed):
        self.wrap("rpm", f"--root {self.root}")
        run(self.bin / "rpm", "--install", *installed)
        (self.folder / "dnf.conf").write_text("[main]\n")
        self.wrap(
            "dnf",
            f"--installroot {self.root} --releasever 9 --config {self.folder}/dnf.conf "
            f"--nogpgcheck --refresh --setopt reposdir=/dev/null "
            f"--repofrompath base,{self.repository}",
        )

    def has(self, name):
        return run(self.bin / "rpm", "-q", name, status=(0, 1)).returncode == 0


@pytest.fixture(scope="module", params=[Apt, Dnf])
def kind(request):
    if os.geteuid():
        pytest.skip("only root may install a package, even into a folder")
    return request.param


@pytest.fixture(scope="module")
def packages(kind, tmp_path_factory):
    return kind.build(tmp_path_factory.mktemp("packages"), sum(kind.rows(), []))


@pytest.fixture
def machine(kind, packages, tmp_path):
    return lambda **how: kind(tmp_path, packages, **how)


def test_it_installs_what_is_missing_and_is_then_silent(machine, kind):
    host = machine(missing=[kind.numa, kind.uring])
    assert re.search(f"(apt-get|dnf) .*install .*{kind.numa} {kind.uring}\n", host.need("build"))
    assert host.has(kind.numa) and host.has(kind.uring) and not (host.folder / "sudo").exists()
    assert host.need("build") == ""


def test_an_ordinary_user_goes_through_sudo(machine, kind):
    host = machine(missing=[kind.numa], uid=1000)
    assert re.search("^sudo .*install ", host.need("build"), re.M)
    assert host.has(kind.numa) and (host.folder / "sudo").exists()


def test_no_install_only_prints_a_command_that_works(machine, kind):
    host = machine(missing=[kind.numa])
    printed = host.need("build", NO_INSTALL="1")
    assert not host.has(kind.numa)
    run("/bin/sh", "-c", printed.splitlines()[-1], env={"PATH": str(host.bin)})
    assert host.has(kind.numa)


@pytest.mark.parametrize("obstacle", ["no sudo", "no repository"])
@pytest.mark.parametrize("package, status", [("uring", 0), ("numa", 1)])
def test_only_a_required_package_stops_the_build(machine, kind, obstacle, package, status):
    host = machine(missing=[getattr(kind, package)], uid=1000)
    if obstacle == "no sudo":
        (host.bin / "sudo").unlink()
    else:
        shutil.rmtree(host.repository)
    assert getattr(kind, package) in host.need("build", status=status).splitlines()[-1]


def test_a_required_package_that_is_not_on_offer_is_an_error_until_it_is(machine, kind, packages):
    host = machine(missing=[kind.numa], lacks=[kind.numa])
    for _ in range(2):
        printed = host.need("build", status=1)
        assert f"in no enabled repository: {kind.numa}\n" in printed and kind.hint in printed
    host.offer([packages[kind.numa]])
    host.need("build")
    assert host.has(kind.numa)


def test_an_optional_package_that_is_not_on_offer_is_asked_for_once(machine, kind):
    host = machine(missing=[kind.numa, kind.uring], lacks=[kind.uring])
    assert f"optional {kind.uring}" in host.need("build") and host.has(kind.numa)
    assert host.need("build") == ""


def test_what_one_group_can_do_without_is_still_required_by_another(machine, tmp_path):
    host = machine()
    script = shutil.copy(SCRIPT, tmp_path)
    (tmp_path / "packages.txt").write_text("a gone gone optional\nb gone gone required\n")
    host.need("a", script=script)
    assert "in no enabled repository: gone" in host.need("b", script=script, status=1)


def test_a_package_may_go_by_another_name(machine, kind):
    usual, other = kind.renamed
    host = machine(missing=[usual], lacks=[usual])
    host.need("build")
    assert host.has(other) and host.need("build") == ""


def test_another_distribution_is_left_to_the_compiler(tmp_path):
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    assert run(SCRIPT, "build", env={"PATH": str(tmp_path)}).stderr == ""


def test_an_unknown_group_is_an_error():
    assert 'no group "biuld"' in run(SCRIPT, "biuld", status=2).stderr


def test_every_group_that_a_makefile_asks_for_is_in_the_table():
    makefiles = [ROOT / "GNUmakefile", *ROOT.glob("packaging/*.mk"), *ROOT.glob("tests/**/*.mk")]
    asked = re.findall(r"\$\(NEED\) ([a-z ]+)", "".join(path.read_text() for path in makefiles))
    assert {"build", "test"} <= set(" ".join(asked).split()) <= {row[0] for row in TABLE}
    assert {row[3] for row in TABLE} == {"required", "optional"}


@pytest.mark.parametrize("target", ["all", "install", "static", "dist"])
def test_building_never_installs_a_package(target, tmp_path):
    planned = run("make", "--dry-run", "-C", ROOT, f"BUILD={tmp_path}", target).stdout
    assert planned and SCRIPT.name not in planned
