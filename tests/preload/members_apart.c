/*
 * For LD_PRELOAD: does what the scheduler of a host with idle cores does to an unpinned ring. Each
 * child that may use several CPUs gets the one after that of the child before.
 */
#include <dlfcn.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned forks;
static bool is_child;

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
	cpu_set_t one;

	if (!is_child || pid || CPU_COUNT(cpuset) < 2)
		return (int)syscall(SYS_sched_setaffinity, pid, cpusetsize, cpuset);
	CPU_ZERO(&one);
	for (unsigned cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpuset) && seen++ == forks % (unsigned)CPU_COUNT(cpuset))
			CPU_SET(cpu, &one);
	return (int)syscall(SYS_sched_setaffinity, 0, sizeof(one), &one);
}

pid_t fork(void)
{
	pid_t (*next)(void);
	cpu_set_t allowed;

	*(void **)&next = dlsym(RTLD_NEXT, "fork");
	forks++;

	const pid_t pid = next();

	is_child |= pid == 0;
	if (pid == 0 && sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		sched_setaffinity(0, sizeof(allowed), &allowed);
	return pid;
}
