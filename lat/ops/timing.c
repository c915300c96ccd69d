#include "lat/ops/op.h"

#include <math.h>

#include "common/clock.h"
#include "lat/ring/leader.h"
#include "lat/timed/ops/counter.h"

#define INTERVALS 5U
#define SHORTEST_INTERVAL_NS (80 * NS_PER_US) /* reading the clock is then lost in it */
#define INTERVAL_NS (120 * NS_PER_US)
#define MOST_GROWTH 16U
#define COUNTER_SPAN_NS (5 * NS_PER_MS)
#define COUNTER_TRIES 16U

/*
 * Lengthens the count until two intervals in a row are long enough. After one alone, an interrupt
 * could have left it far too small.
 */
static int calibrate(const struct op *op, struct op_state *state, uint64_t *batches,
		     struct error *err)
{
	for (unsigned long_enough = 0; long_enough < 2;) {
		uint64_t elapsed_ns;
		const int rc = op_repeat(op, state, *batches, &elapsed_ns, err);

		if (rc < 0)
			return rc;
		long_enough = elapsed_ns >= SHORTEST_INTERVAL_NS ? long_enough + 1 : 0;
		if (!long_enough)
			*batches = howmany(*batches * INTERVAL_NS,
					   MAX(elapsed_ns, INTERVAL_NS / MOST_GROWTH));
	}
	return 0;
}

static void time_op(struct leader *leader, void *context)
{
	const struct op *op = *(const struct op **)context;
	struct op_state state;
	struct error err;
	uint64_t batches = 1, elapsed_ns;
	int rc = op_open(op, &state, &err);

	if (rc == 0)
		rc = op_repeat(op, &state, 1, &elapsed_ns, &err); /* faults the code in */
	if (rc == 0)
		rc = calibrate(op, &state, &batches, &err);
	if (rc < 0)
		leader_fail(leader, rc, &err);
	leader_open_window(leader);
	leader_probe(leader);
	for (unsigned i = 0; i < INTERVALS; i++) {
		rc = op_repeat(op, &state, batches, &elapsed_ns, &err);
		if (rc < 0)
			leader_fail(leader, rc, &err);
		leader_log(leader, INTERVAL_OP, (double)elapsed_ns / (double)(batches * OP_BATCH));
		leader_probe(leader);
	}
	leader_close_window(leader);
}

struct instant {
	uint64_t ns;
	uint64_t ticks;
};

/* Of several tries, the one that nothing came between. */
static struct instant read_both(void)
{
	struct instant best = { 0 };
	uint64_t narrowest_ns = UINT64_MAX;

	for (unsigned i = 0; i < COUNTER_TRIES; i++) {
		const uint64_t before_ns = clock_now_ns();
		const uint64_t ticks = counter_read();
		const uint64_t width_ns = clock_now_ns() - before_ns;

		if (width_ns < narrowest_ns) {
			narrowest_ns = width_ns;
			best = (struct instant){ before_ns + width_ns / 2, ticks };
		}
	}
	return best;
}

/* It spins, since an old counter stops while its CPU sleeps. */
static void time_counter(UNUSED struct leader *leader, void *context)
{
	double *hz = context;
	const struct instant first = read_both();

	while (clock_now_ns() < first.ns + COUNTER_SPAN_NS)
		;

	const struct instant last = read_both();
	const double seconds = (double)(last.ns - first.ns) / NS_PER_S;

	*hz = last.ticks > first.ticks ? (double)(last.ticks - first.ticks) / seconds : NAN;
}

int timing_run(const struct ring_spec *spec, const struct op *op, struct run_log *log,
	       struct member_report *report, struct error *err)
{
	const struct ring_pass pass = { time_op, &op, .log = log, .intervals = INTERVALS };

	return ring_run(spec, &pass, report, err);
}

int timing_counter_hz(const struct ring_spec *spec, double *hz, struct error *err)
{
	double *shared_hz = shared_map(1, sizeof(*shared_hz), err);

	if (!shared_hz)
		return -ENOMEM;

	const int rc = ring_run(spec, &(struct ring_pass){ time_counter, shared_hz }, NULL, err);

	*hz = rc == 0 ? *shared_hz : NAN;
	shared_unmap(shared_hz);
	return rc;
}
