"""The guests are what the other tests take them for."""

import pytest

from machine import LINUX_6_12, PREEMPT_RT, Guest

CPU = "/sys/devices/system/cpu"


def test_status_and_both_streams_come_back(tuned):
    done = tuned.run("echo µs; seq 3000 >&2; exit 7", status=7)
    assert done.stdout == "µs\n"
    assert done.stderr.split() == [str(number) for number in range(1, 3001)]
    assert tuned.run("id -u", user="user").stdout == "1000\n"


def test_only_the_tuned_server_is_isolated(tuned, untuned):
    assert tuned.read(f"{CPU}/isolated") == "2-3,6-7"
    assert untuned.read(f"{CPU}/isolated") == ""
    assert tuned.read(f"{CPU}/cpu2/topology/thread_siblings_list") == "2-3"
    assert tuned.read(f"{CPU}/cpu2/cache/index3/shared_cpu_list") == "0-3"
    assert tuned.read("/sys/devices/system/node/has_cpu") == "0-1"
    assert tuned.read("/sys/devices/system/node/has_memory") == "0-2"


def test_a_real_time_loop_locks_up_the_one_cpu_guest(one_cpu):
    one_cpu.run("true")
    with pytest.raises(AssertionError, match="timed out"):
        one_cpu.run("chrt -f 1 sh -c 'while :; do :; done' & sleep 1", timeout=3)


@pytest.mark.parametrize("kernel, word", [(PREEMPT_RT, "PREEMPT_RT"), (LINUX_6_12, " 6.12.")])
def test_another_kernel_boots_with_its_disk(kernel, word):
    with Guest("-smp 1 -m 256M", kernel=kernel) as guest:
        assert word in guest.run("[ -b /dev/vda ] && uname -a").stdout
