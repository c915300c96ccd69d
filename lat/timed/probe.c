#include "lat/ring/probe.h"

#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"

#define ROUNDS 600U
#define ADDITIONS_PER_ROUND 20U
#define WARM_ROUNDS 100U
#define CALLS 40U
#define WARM_CALLS 8U
#define CLOCK_STEPS 3U
#define MOST_READS_A_STEP 100U
#define STEPS_A_TIMING 128U /* so that a step is under 1% of it */
#define MOST_GROWTH 32U

#ifdef __powerpc64__
#define ADDITION_CYCLES 2U
#else
#define ADDITION_CYCLES 1U
#endif

#if defined(__x86_64__) || defined(__i386__)
#define NOP ".byte 0x0f, 0x1f, 0x00\n" /* one-byte NOPs would overflow the micro-op cache */
#else
#define NOP "nop\n"
#endif

#define THRICE(code) code code code
#define TEN_TIMES(code) THRICE(THRICE(code)) code
#define HIDE(value) __asm__ volatile("" : "+r"(value))

/*
 * Both loops are written out, since a compiler may ignore a request to unroll. With the loop's own
 * count and branch, which cores fuse, a round of this one is 120 instructions.
 */
static __attribute__((noinline, aligned(64))) void run_nops(unsigned rounds)
{
	while (rounds--)
		__asm__ volatile(TEN_TIMES(TEN_TIMES(NOP)) TEN_TIMES(NOP) THRICE(THRICE(NOP)));
}

/* Each addition waits for the one before, and so takes as long whatever else the core runs. */
static __attribute__((noinline, aligned(64))) void run_additions(unsigned rounds)
{
	unsigned long sum = 0, step = 1;

	HIDE(step); /* some CPUs add a constant for free */
	while (rounds--) {
		TEN_TIMES(sum += step; HIDE(sum);)
		TEN_TIMES(sum += step; HIDE(sum);)
	}
}

static void run_calls(unsigned calls)
{
	while (calls--)
		syscall(SYS_getppid);
}

static uint64_t time_ns(void (*work)(unsigned rounds), unsigned rounds)
{
	const uint64_t start_ns = clock_now_ns();

	work(rounds);
	return clock_now_ns() - start_ns;
}

struct timer {
	uint64_t read_ns; /* what a timing of no work gives */
	uint64_t step_ns; /* the least by which it moves, which clock_getres() does not tell */
};

static struct timer measure_timer(void)
{
	struct timer timer = { UINT64_MAX, UINT64_MAX };

	for (unsigned i = 0; i < CLOCK_STEPS; i++) {
		const uint64_t start_ns = clock_now_ns();
		uint64_t ns = clock_now_ns() - start_ns;

		timer.read_ns = MIN(timer.read_ns, ns);
		for (unsigned reads = 0; !ns && reads < MOST_READS_A_STEP; reads++)
			ns = clock_now_ns() - start_ns;
		if (ns)
			timer.step_ns = MIN(timer.step_ns, ns);
	}
	return timer;
}

/* Of one round. The work grows, in `rounds`, if the timer is too coarse for it. */
static double round_ns(void (*work)(unsigned rounds), unsigned *rounds, const struct timer *timer)
{
	uint64_t ns = time_ns(work, *rounds);

	if (ns / STEPS_A_TIMING < timer->step_ns) {
		*rounds *= (unsigned)MIN(1 + STEPS_A_TIMING * timer->step_ns / MAX(ns, 1),
					 MOST_GROWTH);
		ns = time_ns(work, *rounds);
	}
	return ((double)ns - (double)timer->read_ns) / *rounds;
}

struct probe probe_take(void)
{
	unsigned additions = ROUNDS, nops = ROUNDS, calls = CALLS;

	/* Else a fresh process would be timed faulting in the code, and an idle CPU waking up. */
	run_calls(WARM_CALLS);
	run_nops(WARM_ROUNDS);
	run_additions(WARM_ROUNDS);

	const struct timer timer = measure_timer();

	if (timer.step_ns == UINT64_MAX)
		return (struct probe){ NAN, NAN, NAN };

	const double before_ns = round_ns(run_additions, &additions, &timer);
	const double nops_ns = round_ns(run_nops, &nops, &timer) * ROUNDS;
	const double call_ns = round_ns(run_calls, &calls, &timer);
	const double after_ns =
		(double)(time_ns(run_additions, additions) - timer.read_ns) / additions;
	/* An interrupt in the additions would make the NOPs look faster than the core can be. */
	const double cycle_ns = MIN(before_ns, after_ns) / (ADDITIONS_PER_ROUND * ADDITION_CYCLES);

	if (cycle_ns <= 0 || nops_ns <= 0 || call_ns <= 0)
		return (struct probe){ NAN, NAN, NAN };
	return (struct probe){ (float)(1e9 / cycle_ns),
			       (float)(PROBE_INSTRUCTIONS * cycle_ns / nops_ns),
			       (float)(call_ns / cycle_ns) };
}
