#!/usr/bin/env bash
# fresh-root.sh RELEASE TARBALL: runs the README's two commands in a new minimal Debian root, which
# has make and nothing else of ours. It uses this host's Debian mirror, and leaves nothing behind.
set -euo pipefail

release=$1 tarball=$(realpath "$2")
# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"

mmdebstrap --quiet --variant=minbase --include=make "$release" "$work/root" "$mirror"
mkdir "$work/root/src"
tar -x -f "$tarball" -C "$work/root/src" --strip-components=1

# pivot_root, because the kernel gives a chroot no user namespace. The mounts end with the command.
# shellcheck disable=SC2016
unshare --mount --propagation private sh -ec '
	mount --bind "$1" "$1" && cd "$1"
	for folder in dev proc sys; do mount --rbind "/$folder" "$folder"; done
	pivot_root . mnt && umount -l /mnt && cd /src
	exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -c "make run && make test"' sh "$work/root"
