/* The clock that every measurement uses. */
#pragma once

#include <time.h>

#include "common/base.h"

static inline uint64_t clock_read_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

/* The CPU time of a process, with that of its threads that have ended. 0 if it has gone. */
static inline uint64_t clock_process_ns(pid_t pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : clock_read_ns(clock);
}

static inline struct timespec clock_timespec(uint64_t ns)
{
	return (struct timespec){ .tv_sec = (time_t)(ns / NS_PER_S),
				  .tv_nsec = (long)(ns % NS_PER_S) };
}

/* Returns early if a signal handler runs. */
static inline void clock_sleep_ns(uint64_t ns)
{
	const struct timespec length = clock_timespec(ns);

	nanosleep(&length, NULL);
}

/* Sleeps until clock_now_ns() reaches `due_ns`, and gives the time at which it woke. */
static inline uint64_t clock_sleep_until(uint64_t due_ns)
{
	const struct timespec due = clock_timespec(due_ns);
	uint64_t now_ns;

	do {
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		now_ns = clock_now_ns();
	} while (now_ns < due_ns);
	return now_ns;
}
