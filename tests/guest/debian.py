"""A guest with Debian on its disk, which GRUB boots and systemd runs: see make-debian.sh."""

import shutil
import subprocess

from machine import BOOT_LINE, BOOT_TIMEOUT_S, IMAGES, Guest, tsc_khz
from support import BUILD, run

PROGRAMS = [BUILD / "static" / name for name in ("bin/envcheck", "tests/guest_agent")]


class Debian(Guest):
    """Its disk is a copy in `folder`, and keeps what is written across reboot()."""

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
        files = {f"/usr/bin/{program.name}": program for program in PROGRAMS}
        files["/boot/grub/grub.cfg"] = folder / "first.cfg"
        files["/etc/default/grub"] = folder / "defaults"
        script = "".join(
            f'cd {place.rpartition("/")[0]}\nrm {place}\nwrite "{file}" {place.rpartition("/")[2]}\n'
            for place, file in files.items()
        )
        debugfs = shutil.which("debugfs", path="/usr/sbin:/sbin")
        subprocess.run(
            [debugfs, "-w", "-f", "-", self.disk], input=script.encode(), capture_output=True
        ).check_returncode()

    def reboot(self):
        self.run("systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot")
        self.qemu.wait(BOOT_TIMEOUT_S)
        self.power_off()

    def _system(self):
        disk = f"file,node-name=disk,filename={self.disk},cache.no-flush=on"
        return ["-blockdev", disk, "-kernel", IMAGES / "debian/grub.img"]
