/*
 * plant_stalls CPU: a planted fault. Under the name "planted-hog" and SCHED_FIFO, it takes 500 µs
 * of every 10 ms on that CPU. It prints a line once it has begun, and ends after a minute at most.
 */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "common/clock.h"
#include "common/host/affinity.h"
#include "common/parse.h"

#define PERIOD_NS (10 * NS_PER_MS)
#define BURST_NS (500 * NS_PER_US)
#define LIFE_NS (60 * NS_PER_S)

int main(int argc, char **argv)
{
	struct error err = { "usage: plant_stalls CPU" };
	uint64_t cpu;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "planted-hog");
	if (argc != 2 || parse_count(argv[1], 0, LIMIT_CPUS - 1, &cpu, &err) < 0 ||
	    affinity_pin((int)cpu, &err) < 0 ||
	    (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 90 }) < 0 &&
	     error_errno(&err, "SCHED_FIFO"))) {
		error_print(&err);
		return 1;
	}
	puts("planted");
	fflush(stdout);

	const uint64_t start_ns = clock_now_ns();

	for (uint64_t now_ns = start_ns; now_ns < start_ns + LIFE_NS;) {
		const struct timespec due = clock_timespec((now_ns / PERIOD_NS + 1) * PERIOD_NS);

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		for (const uint64_t woken_ns = now_ns = clock_now_ns();
		     now_ns < woken_ns + BURST_NS;)
			now_ns = clock_now_ns();
	}
	return 0;
}
