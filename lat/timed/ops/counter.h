/* The CPU's free-running counter: counter_read(), and COUNTER_LACKING where there is none. */
#pragma once

#include "common/base.h"

#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || \
	(defined(__riscv) && __riscv_xlen == 64)
#define COUNTER_LACKING NULL
#else
#define COUNTER_LACKING "ctxbench supports no cycle counter on this architecture"
#endif

/* With no barrier before it. */
static inline uint64_t counter_read(void)
{
	uint64_t ticks = 0;

#if defined(__x86_64__) || defined(__i386__)
	uint32_t low, high;

	__asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
	ticks = (uint64_t)high << 32 | low;
#elif defined(__aarch64__)
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#elif defined(__riscv) && __riscv_xlen == 64
	__asm__ volatile("rdtime %0" : "=r"(ticks));
#endif
	return ticks;
}
