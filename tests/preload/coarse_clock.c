/* For LD_PRELOAD: the monotonic clock moves in steps of 100 ns, as Hyper-V's does. */
#include <dlfcn.h>
#include <time.h>

#define STEP_NS 100

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	static int (*next)(clockid_t, struct timespec *);

	if (!next)
		*(void **)&next = dlsym(RTLD_NEXT, "clock_gettime");

	const int rc = next(clock_id, tp);

	if (rc == 0 && clock_id == CLOCK_MONOTONIC)
		tp->tv_nsec -= tp->tv_nsec % STEP_NS;
	return rc;
}
