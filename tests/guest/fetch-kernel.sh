#!/usr/bin/env bash
# fetch-kernel.sh DIR: unpacks one of Debian's kernels into DIR/vmlinux and DIR/modules/RELEASE.
# DIR is named after the meta-package, which follows Debian's updates. Installs nothing.
# Without apt, KERNEL_DEBS names a folder that has the kernel's package as META-PACKAGE.deb.
set -euo pipefail

# Those that a kernel has built in are simply absent.
modules=(virtio virtio_ring virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci virtio_blk msr)

mkdir -p "$1"
folder=$(realpath "$1")
meta_package=${folder##*/}
work=$(mktemp -d "$folder/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

download() {
	local package
	package=$(apt-cache "$@" depends "$meta_package" | awk '/Depends: linux-image/ { print $2 }')
	[ -n "$package" ] && (cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" "$@" download "$package")
}

# The system's package lists may be missing or stale; lists of our own need no root.
download_with_fresh_lists() {
	local own=(-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
	mkdir -p "$work/lists/partial" "$work/cache"
	apt-get -qq -o APT::Sandbox::User="$(id -un)" "${own[@]}" update && download "${own[@]}"
}

if [ -n "${KERNEL_DEBS:-}" ]; then
	cp "$KERNEL_DEBS/$meta_package.deb" "$work/kernel.deb"
elif ! download 2> /dev/null && ! download_with_fresh_lists; then
	echo "$0: apt cannot download $meta_package; set KERNEL_DEBS to a folder with $meta_package.deb" >&2
	exit 1
fi

dpkg-deb --fsys-tarfile "$work"/*.deb |
	tar -x -C "$work" --wildcards '*/vmlinuz*' '*/virtio*.ko*' '*/msr.ko*'
find "$work" -name '*.ko.xz' -exec unxz {} +
image=$(find "$work" -type f -name 'vmlinuz-*' -print -quit)
release=${image##*/vmlinuz-}
rm -rf "$folder/modules"
mkdir -p "$folder/modules/$release"
for module in "${modules[@]}"; do
	find "$work" -name "$module.ko" -exec cp {} "$folder/modules/$release" \;
done

# An emulated CPU takes seconds to decompress the image, and QEMU can boot the ELF file inside it.
# The boot protocol's header says where that is.
field() { od -An -t "u$2" -j "$1" -N "$2" "$image"; }
setup_sectors=$(field 0x1f1 1) payload_offset=$(field 0x248 4) payload_bytes=$(field 0x24c 4)
dd if="$image" of="$work/payload" iflag=skip_bytes,count_bytes bs=1M status=none \
	skip=$(((setup_sectors + 1) * 512 + payload_offset)) count=$((payload_bytes - 4))
zstd -qdc "$work/payload" > "$work/vmlinux" # reads xz and gzip as well
mv "$work/vmlinux" "$folder/vmlinux"
