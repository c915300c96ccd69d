#!/usr/bin/env bash
# make-debian.sh DIR: this machine's release of Debian, with systemd, GRUB and tuned, as DIR/disk.img.
# QEMU starts DIR/grub.img as a kernel, so the disk needs no partitions and no boot sector.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin

mkdir -p "$1"
folder=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $release" | sed -n 1p)
if [ -z "$mirror" ]; then
	echo "$0: apt has no lists of Debian $release; run apt-get update, on Debian" >&2
	exit 1
fi

add() {
	install -D -m 644 /dev/stdin "$work/files/$1"
}

add etc/fstab <<< "/dev/vda / ext4 defaults 0 0"
add etc/hostname <<< guest
add etc/initramfs-tools/conf.d/small <<< MODULES=list
add usr/share/initramfs-tools/modules.d/disk <<< $'virtio_pci\nvirtio_blk'
add etc/systemd/system/guest-agent.service << EOF
[Unit]
After=multi-user.target
[Service]
WorkingDirectory=/tmp
ExecStart=/usr/bin/guest_agent /dev/ttyS1
[Install]
WantedBy=multi-user.target
EOF

# The copy is the new root without what is mounted in it.
# shellcheck disable=SC2016 # $1 is that root, in the hook's own shell
mmdebstrap --quiet --variant=apt --format=null \
	--include=systemd-sysv,udev,irqbalance,tuned,grub2-common,grub-pc-bin,zstd \
	--include=initramfs-tools,linux-image-cloud-amd64,linux-perf \
	--dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/doc/*' \
	--essential-hook="sync-in $work/files /" \
	--chrooted-customize-hook='systemctl enable guest-agent && systemctl disable tuned &&
		systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer &&
		cp -r /usr/lib/grub/i386-pc /boot/grub &&
		grub-mkimage -O i386-pc -p "(hd0)/boot/grub" -o /boot/grub.img biosdisk ext2' \
	--customize-hook='rm -f "$1"/var/cache/apt/archives/*.deb && cp -alx "$1" "$1.copy" &&
		mke2fs -q -t ext4 -d "$1.copy" "$1/disk.img" 1G && rm -r "$1.copy"' \
	--customize-hook="download /boot/grub.img $work/grub.img" \
	--customize-hook="download /disk.img $work/disk.img" \
	"$release" /dev/null "$mirror"
cp --sparse=always "$work/disk.img" "$work/grub.img" "$folder"
