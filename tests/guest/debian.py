"""A guest with Debian on its disk, which GRUB boots and systemd runs: see make-debian.sh."""

import shutil
import subprocess

from machine import BOOT_LINE, IMAGES, Guest, tsc_khz
from support import BUILD, run

PROGRAMS = [BUILD / "static" / name for name in ("bin/envcheck", "tests/guest_agent")]


class Debian(Guest):
    """Its disk is a copy in `folder`, and keeps what is written across reboot()."""

    boot_timeout_s = 900

    def __init__(self, hardware, folder):
        super().__init__(hardware)
        self.disk = folder / "disk.img"
        run("cp", "--sparse=always", IMAGES / "debian/disk.img", self.disk)
        line = f"{BOOT_LINE.replace(' nowatchdog', '')} tsc_early_khz={tsc_khz()}"
        (folder / "first.cfg").write_text(
            f"linux /vmlinuz root=/dev/vda ro {line}\ninitrd /initrd.img\nboot\n"
        )
        (folder / "defaults").write_text(
            "GRUB_TIMEOUT=0\nGRUB_TERMINAL=console\nGRUB_DISABLE_LINUX_UUID=true\n"
            f'GRUB_CMDLINE_LINUX="{line}"\n'
        )
        (folder / "patience").write_text(
            "[Manager]\nDefaultTimeoutStartSec=infinity\nDefaultDeviceTimeoutSec=infinity\n"
        )
        files = {f"/usr/bin/{program.name}": program for program in PROGRAMS}
        files["/boot/grub/grub.cfg"] = folder / "first.cfg"
        files["/etc/default/grub"] = folder / "defaults"
        files["/etc/systemd/system.conf"] = folder / "patience"  # for a loaded host
        script = ""
        for place, file in files.items():
            parent, _, name = place.rpartition("/")
            script += f'cd {parent}\nrm {name}\nwrite "{file}" {name}\n'
        debugfs = shutil.which("debugfs", path="/usr/sbin:/sbin")
        subprocess.run(
            [debugfs, "-w", "-f", "-", self.disk], input=script.encode(), capture_output=True
        ).check_returncode()

    def run(self, script, timeout=900, **options):
        return super().run(script, timeout=timeout, **options)

    def reboot(self):
        self.run("systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot")
        self.qemu.wait(self.boot_timeout_s)
        self.power_off()

    def _system(self):
        disk = f"file,node-name=disk,filename={self.disk},cache.no-flush=on"
        return ["-blockdev", disk, "-kernel", IMAGES / "debian/grub.img"]
