/* Our own method: each interval has an overhead interval beside it, so both see the same host. */
#include "lat/methods/method.h"
#include "lat/ops/op.h"
#include "lat/ring/leader.h"

#define INTERVALS 5U
#define LONG_INTERVALS 3U /* of several rings, or of a working set this large: */
#define LARGE_SET_BYTES (512 * KIB)
#define OP_BATCHES 8U

static unsigned intervals_of(const struct ring_spec *spec)
{
	return spec->rings > 1 || spec->working_set.bytes >= LARGE_SET_BYTES ? LONG_INTERVALS
									     : INTERVALS;
}

/* After an untimed batch, which brings its code back into the caches. */
static void time_op(struct leader *leader, const struct op *op)
{
	struct op_state state = { 0 };
	uint64_t elapsed_ns = 0;
	struct error err;
	const int rc = op_repeat(op, &state, 1, NULL, &err)
			       ?: op_repeat(op, &state, OP_BATCHES, &elapsed_ns, &err);

	if (rc < 0)
		leader_fail(leader, rc, &err);
	leader_log(leader, INTERVAL_OP, (double)elapsed_ns / (OP_BATCHES * OP_BATCH));
}

static void lead(struct leader *leader, UNUSED void *context)
{
	const struct ring_spec *spec = leader_spec(leader);
	const bool shared = spec->rings > 1;

	leader_warm_up(leader, shared ? METHOD_SHARED_INTERVAL_NS / 4 : 0);

	const uint64_t laps = leader_interval_laps(leader, shared ? METHOD_SHARED_INTERVAL_NS : 0);
	const uint64_t hops = laps * spec->members;
	/* Without the scheduler, hops hardly vary, so half as many will do. */
	const uint64_t overhead_hops = howmany(leader_interval_laps(leader, 0), 2) * spec->members;

	leader_open_window(leader);
	leader_probe(leader);
	for (unsigned i = 0; i < intervals_of(spec); i++) {
		leader_log(leader, INTERVAL_HOP,
			   (double)leader_time_laps(leader, laps) / (double)hops);
		leader_probe(leader);
		if (leader_ring(leader) == 0)
			leader_log(leader, INTERVAL_OVERHEAD,
				   (double)leader_time_overhead(leader, overhead_hops) /
					   (double)overhead_hops);
		if (spec->op)
			time_op(leader, spec->op);
		leader_probe(leader);
		leader_rest(leader);
	}
	leader_close_window(leader);
}

int paired_measure(const struct ring_spec *spec, struct run_log *log, struct member_report *reports,
		   struct error *err)
{
	const struct ring_pass pass = {
		.lead = lead,
		.overhead_links = spec->members,
		.log = log,
		.intervals = INTERVAL_KINDS * intervals_of(spec),
	};

	return ring_run(spec, &pass, reports, err);
}
