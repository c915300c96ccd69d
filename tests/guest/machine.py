"""A Linux guest under QEMU's software emulation, which runs shell scripts for a test."""

import ctypes
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import BUILD

__tracebackhide__ = True  # a failure is shown at the line of the test

IMAGES = BUILD / "guest"
KERNELS = Path(os.environ.get("GUEST_KERNELS", IMAGES / "kernels"))
STOCK, PREEMPT_RT, LINUX_6_12 = "amd64", "rt-amd64", "6.12-amd64"  # as in guest.mk
USERS = {"root": 0, "user": 1000}
PR_SET_PDEATHSIG = 1

# An emulated CPU may stand still for seconds on a loaded host: the kernel must not take that for
# a broken timer or a lock-up. The emulated serial line interrupts faster than PREEMPT_RT's thread
# can answer, and would be turned off as broken.
BOOT_LINE = (
    "console=ttyS0 quiet panic=-1 no_timer_check tsc=reliable nowatchdog noirqdebug "
    "cryptomgr.notests"
)


def tsc_khz():
    """The guest reads the host's counter. On a busy host it can misjudge its rate 40-fold."""
    bogomips = re.search(r"^bogomips\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return round(float(bogomips[1]) * 500)


def die_with_parent():
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def completed(script, returncode, stdout, stderr, status):
    expected = (status,) if isinstance(status, int) else status
    assert (
        expected is None or returncode in expected
    ), f"{script}\nstatus {returncode}\n{stdout}\n{stderr}"
    return subprocess.CompletedProcess(script, returncode, stdout, stderr)


class Job:
    """A command that runs while the test goes on: see Guest.background()."""

    def __init__(self, guest, command):
        self.guest, self.command = guest, command
        self.folder = guest.run("mktemp -d").stdout.strip()
        script = shlex.quote(f"echo $$ > pid; exec {command}")
        guest.run(
            f"cd {self.folder}; "
            f"(setsid sh -c {script} > stdout 2> stderr; echo $? > end; mv end status) &"
        )
        guest.wait_until(f"[ -s {self.folder}/pid ]")
        self.pid = int(guest.read(f"{self.folder}/pid"))

    def wait_until(self, condition):
        """As Guest.wait_until(), but fails if the command ends first."""
        self.guest.wait_until(f"[ -e {self.folder}/status ] || {{ {condition}; }}")
        if self.guest.run(f"[ -e {self.folder}/status ]", status=None).returncode == 0:
            self.wait(status=())

    def wait(self, status=0):
        """As Guest.run()."""
        done = self.guest.run(
            f"cd {self.folder} || exit; until [ -e status ]; do sleep 0.1; done; "
            "cat stdout; cat stderr >&2; exit $(cat status)",
            status=None,
        )
        return completed(self.command, done.returncode, done.stdout, done.stderr, status)


class Guest:
    """Boots when it is first used, and afresh after a script that did not end."""

    boot_timeout_s = 300

    def __init__(self, hardware, boot_line="", kernel=STOCK):
        self.hardware, self.boot_line = hardware, boot_line
        self.kernel = KERNELS / f"linux-image-{kernel}" / "vmlinux"
        self.qemu = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.power_off()

    def run(self, script, user="root", status=0, timeout=120):
        """Runs a script in /tmp with busybox's sh, and returns a CompletedProcess.

        `user` is "root" or "user". `status` is the one expected, several, or None for any; death by
        a signal is 128 plus its number. Jobs in the background go on after the script has ended.
        """
        returncode, stdout, stderr = self._exchange(script, USERS[user], timeout)
        stdout, stderr = (output.decode(errors="surrogateescape") for output in (stdout, stderr))
        return completed(script, returncode, stdout, stderr, status)

    def document(self, command, **options):
        """The result document that a command prints with --format json."""
        return json.loads(self.run(f"{command} --format json", **options).stdout)

    def read(self, path):
        return self.run(f"cat {shlex.quote(path)}").stdout.strip()

    def write(self, path, value):
        self.run(f"echo {shlex.quote(str(value))} > {shlex.quote(path)}")

    @contextmanager
    def setting(self, path, value):
        """Changes a file of /proc or /sys for the length of a `with` block."""
        old = self.read(path)
        self.write(path, value)
        try:
            yield
        finally:
            self.write(path, old)

    def irq(self, name):
        """The number of the interrupt that a device of this name has."""
        return int(self.run(f"grep -m 1 ' {name}$' /proc/interrupts").stdout.split(":")[0])

    def wait_until(self, condition):
        """Returns once a shell command succeeds."""
        self.run(f"until {condition}; do sleep 0.1; done")

    @contextmanager
    def background(self, command):
        """Starts a command in a process group of its own; it is killed after the `with` block."""
        job = Job(self, command)
        try:
            yield job
        finally:
            self.run(f"[ -e {job.folder}/status ] || kill -KILL -{job.pid}", status=None)
            job.wait(status=None)

    @contextmanager
    def cgroup(self, **settings):
        """A cgroup, given as cpuset_cpus="2-3". Yields the words that move a script into it."""
        folder = "/sys/fs/cgroup/test"
        self.run(f"mkdir {folder}")
        try:
            for name, value in settings.items():
                self.write(f"{folder}/{name.replace('_', '.')}", value)
            yield f"echo $$ > {folder}/cgroup.procs;"
        finally:
            # After rmdir, the kernel returns a partition's CPUs late, and resets affinities then.
            if "cpuset_cpus_partition" in settings:
                self.run(f"[ ! -e {folder} ] || echo member > {folder}/cpuset.cpus.partition")
            self.wait_until(f"[ ! -e {folder} ] || rmdir {folder}")

    def power_off(self):
        if self.qemu:
            self.qemu.kill()  # it has no disk to flush
            self.qemu.wait()
            self.replies.close()
            self.port.close()
            self.folder.cleanup()
            self.qemu = None

    def _system(self):
        """QEMU's options for the kernel, and for the block device "disk"."""
        if not (IMAGES / "initramfs.cpio").exists():
            pytest.skip("no guest image; make test-guest builds it")
        return (
            ["-blockdev", "null-co,node-name=disk,read-zeroes=on"]
            + ["-kernel", self.kernel, "-initrd", IMAGES / "initramfs.cpio"]
            + ["-append", f"{BOOT_LINE} tsc_early_khz={tsc_khz()} {self.boot_line}"]
        )

    def _boot(self):
        system = self._system()
        self.folder = tempfile.TemporaryDirectory()
        self.console = Path(self.folder.name) / "console"
        self.port, far_end = socket.socketpair()
        self.replies = self.port.makefile("rb")
        with far_end, self.console.open("wb") as console:
            self.qemu = subprocess.Popen(
                ["qemu-system-x86_64", "-accel", "tcg,thread=single", "-cpu", "Nehalem"]
                + ["-nodefaults", "-no-user-config", "-no-reboot", "-display", "none"]
                + ["-nic", "none", "-serial", "stdio", "-serial", "chardev:port"]
                + ["-chardev", f"socket,id=port,fd={far_end.fileno()}"]
                + system
                + ["-device", "virtio-blk-pci,drive=disk"]
                + self.hardware.split(),
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                pass_fds=[far_end.fileno()],
                preexec_fn=die_with_parent,
            )
        self.port.settimeout(self.boot_timeout_s)
        while self._read_line() != b"ready\n":
            pass

    def _read_line(self):
        line = self.replies.readline()
        if not line:
            raise ConnectionError("the guest has stopped")
        return line

    def _exchange(self, script, uid, timeout):
        """The protocol is described in tests/tools/guest_agent.c."""
        request = script.encode()
        try:
            if not self.qemu:
                self._boot()
            self.port.settimeout(timeout)
            self.port.sendall(b"%d %d\n%s" % (uid, len(request), request))
            status, *sizes = map(int, self._read_line().split())
            return status, *map(self.replies.read, sizes)
        except OSError as cause:
            if not self.qemu:
                raise
            console = self.console.read_text(errors="replace")[-4000:]
            self.power_off()
            raise AssertionError(f"{script}\n{cause}; the guest's console:\n{console}") from None
