#!/bin/busybox sh
# shellcheck shell=dash
# The guest's /init: mounts what a distribution would, then serves the tests.
set -e
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs tmpfs /tmp
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t debugfs debugfs /sys/kernel/debug
mount -t tracefs tracefs /sys/kernel/tracing
echo '+cpuset +cpu +memory +pids' > /sys/fs/cgroup/cgroup.subtree_control
hostname guest

# A disk with a queue for each CPU, as servers have: its interrupts cannot be moved.
depmod
modprobe virtio_pci || true # built into later kernels
modprobe virtio_blk

cd /tmp
exec guest_agent /dev/ttyS1 < /dev/null
