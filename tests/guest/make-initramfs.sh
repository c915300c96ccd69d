#!/usr/bin/env bash
# make-initramfs.sh OUTPUT KERNELS PROGRAM...: busybox, each kernel's modules and the programs.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin

output=$1 kernels=$2
shift 2
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

# add FOLDER PROGRAM: copies a program, and the shared libraries of one that is not static.
add() {
	install -D -s "$2" "$tree/$1/${2##*/}"
	{ ldd "$2" 2> /dev/null || true; } | awk '{ for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }' |
		while read -r library; do
			install -D "$library" "$tree$library"
		done
}

mkdir "$tree"/{dev,etc,lib,proc,run,sys,tmp}
cp -r "$kernels"/*/modules "$tree/lib"
install "$(dirname "$0")/init.sh" "$tree/init"
printf '%s\n' root:x:0:0::/:/bin/sh user:x:1000:1000::/tmp:/bin/sh > "$tree/etc/passwd"
add bin "$(command -v busybox)"
for program in "$(command -v chrt)" "$(command -v setcap)" "$@"; do
	add usr/bin "$program"
done

chmod -R u=rwX,go=rX "$tree"
(cd "$tree" && find . | cpio --quiet -o -H newc -R 0:0) > "$output"
