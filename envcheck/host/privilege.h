/* What this process may do: asking for it, and trying a call in a child that is thrown away. */
#pragma once

#include "common/child.h"
#include "envcheck/host/sysroot/sysroot.h"

/*
 * sched_setscheduler() for the calling thread alone. If that is refused, and CAP_SYS_NICE is
 * permitted but not effective, it is raised in this thread for one more try. Returns 0 or -errno.
 *
 * After `setcap cap_sys_nice+p PROGRAM`, the kernel makes the program and its children
 * non-dumpable. They keep their own memory policy and perf events, but may not inspect one another
 * (perf_event_open() or move_pages() on another pid), and /proc/self belongs to root.
 */
int privilege_set_scheduler(int policy, int priority);
/* Whether CAP_SYS_NICE is permitted. */
bool privilege_may_raise_nice(void);

/* Sets `*refusal` to 0 or an errno; a child that a filter kills gives EPERM. Fails if none ran. */
int try_fifo(int priority, int *refusal);

/* The same for any call, as a finding of sysroot_observe(). `attempt` returns the errno. */
int try_call_observe(struct sysroot *root, const char *name, child_work *attempt, int *refusal,
		     struct error *err);
