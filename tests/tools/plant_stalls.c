/*
 * plant_stalls CPU [EVERY_US BURST_US [real-time|ordinary]]: a planted fault, named "planted-hog".
 * It takes 500 µs of every 10 ms on that CPU under SCHED_FIFO, prints a line once it has begun, and
 * ends after a minute at most.
 *
 * With the last word, the stalls come at random moments, and each is printed: its start by the
 * calendar and its length, in ns. An ordinary task raises its own priority for each stall.
 */
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "common/clock.h"
#include "common/host/affinity.h"
#include "common/parse.h"
#include "common/random.h"
#include "common/text.h"

#define LIFE_NS (60 * NS_PER_S)
#define PRIORITY 90

static int set_priority(int priority)
{
	return sched_setscheduler(0, priority ? SCHED_FIFO : SCHED_OTHER,
				  &(struct sched_param){ priority });
}

/* Gives the time that it really took, which a hypervisor can make longer. */
static uint64_t stall(uint64_t ns)
{
	const uint64_t start_ns = clock_now_ns();
	uint64_t taken_ns = 0;

	while (taken_ns < ns)
		taken_ns = clock_now_ns() - start_ns;
	return taken_ns;
}

static void plant_at_random(uint64_t every_ns, uint64_t burst_ns, int resting_priority)
{
	uint64_t seed = clock_now_ns();

	for (const uint64_t end_ns = seed + LIFE_NS; clock_now_ns() < end_ns;) {
		set_priority(resting_priority);
		clock_sleep_ns(every_ns / 2 + random_next(&seed) % every_ns);
		set_priority(PRIORITY);

		const uint64_t date_ns = clock_read_ns(CLOCK_REALTIME);

		printf("%" PRIu64 " %" PRIu64 "\n", date_ns, stall(burst_ns));
		fflush(stdout);
	}
}

static void plant_on_time(uint64_t every_ns, uint64_t burst_ns)
{
	for (const uint64_t end_ns = clock_now_ns() + LIFE_NS; clock_now_ns() < end_ns;) {
		clock_sleep_until((clock_now_ns() / every_ns + 1) * every_ns);
		stall(burst_ns);
	}
}

int main(int argc, char **argv)
{
	struct error err = { "usage: plant_stalls CPU [EVERY_US BURST_US [real-time|ordinary]]" };
	uint64_t cpu, every_us = 10000, burst_us = 500;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "planted-hog");
	if (argc < 2 || parse_count(argv[1], 0, LIMIT_CPUS - 1, &cpu, &err) < 0 ||
	    (argc > 3 && (parse_count(argv[2], 1, UINT32_MAX, &every_us, &err) < 0 ||
			  parse_count(argv[3], 1, every_us - 1, &burst_us, &err) < 0)) ||
	    affinity_pin((int)cpu, &err) < 0 ||
	    (set_priority(PRIORITY) < 0 && error_errno(&err, "SCHED_FIFO"))) {
		error_print(&err);
		return 1;
	}
	puts("planted");
	fflush(stdout);
	if (argc > 4)
		plant_at_random(every_us * NS_PER_US, burst_us * NS_PER_US,
				text_equal(argv[4], "ordinary") ? 0 : PRIORITY);
	else
		plant_on_time(every_us * NS_PER_US, burst_us * NS_PER_US);
	return 0;
}
