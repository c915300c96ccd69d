/* The original's method: one overhead for all rows, and intervals back to back. */
#include "lat/methods/method.h"
#include "lat/ring/leader.h"

#define INTERVAL_NS (500 * NS_PER_US)
#define MANY_LAPS 24U

static double net_ns(const struct lmbench_settings *settings, uint64_t elapsed_ns,
		     uint64_t iterations)
{
	return ((double)elapsed_ns - settings->interval_cost_ns) / (double)iterations -
	       settings->iteration_cost_ns;
}

/*
 * Without ENOUGH, lat_ctx halves the intervals of a ring that makes many laps in them. A larger
 * ring is still settling while it is timed, and its row would come out 5 to 10% lower.
 */
static uint64_t interval_laps(const struct leader *leader, const struct lmbench_settings *settings,
			      uint64_t least_ns)
{
	const bool is_chosen = settings->interval_ns > 0;
	const uint64_t laps = leader_interval_laps(
		leader, MAX(is_chosen ? settings->interval_ns : INTERVAL_NS, (double)least_ns));

	return is_chosen || least_ns || settings->probed || laps < MANY_LAPS ? laps
									     : howmany(laps, 2);
}

static void probe_if_wanted(struct leader *leader, const struct lmbench_settings *settings)
{
	if (settings->probed)
		leader_probe(leader);
}

static void lead_overhead(struct leader *leader, void *context)
{
	const struct lmbench_settings *settings = context;

	/* A ring of one does the work of the overhead loop, so its laps are the hops to time. */
	leader_warm_up(leader, MAX(settings->warm_up_ns, INTERVAL_NS / 2));

	const uint64_t hops = interval_laps(leader, settings, 0);

	probe_if_wanted(leader, settings);
	for (unsigned i = 0; i < settings->repetitions; i++) {
		leader_log(leader, INTERVAL_OVERHEAD,
			   net_ns(settings, leader_time_overhead(leader, hops), hops));
		probe_if_wanted(leader, settings);
		leader_rest(leader);
	}
}

static void lead_hops(struct leader *leader, void *context)
{
	const struct lmbench_settings *settings = context;
	const struct ring_spec *spec = leader_spec(leader);
	const uint64_t least_ns = spec->rings > 1 ? METHOD_SHARED_INTERVAL_NS : 0;

	leader_warm_up(leader, MAX(settings->warm_up_ns, MAX(least_ns, INTERVAL_NS)));

	const uint64_t laps = interval_laps(leader, settings, least_ns);

	if (settings->probed)
		leader_open_window(leader);
	else
		leader_pass(leader, 2); /* as many as that costs: a large ring is still settling */
	probe_if_wanted(leader, settings);
	for (unsigned i = 0; i < settings->repetitions; i++) {
		leader_log(leader, INTERVAL_HOP,
			   net_ns(settings, leader_time_laps(leader, laps), laps) / spec->members);
		probe_if_wanted(leader, settings);
		leader_rest(leader);
	}
	if (settings->probed)
		leader_close_window(leader);
}

int lmbench_overhead(const struct ring_spec *spec, const struct lmbench_settings *settings,
		     unsigned links, struct run_log *log, struct error *err)
{
	struct lmbench_settings context = *settings;
	const struct ring_pass pass = { lead_overhead, &context, .overhead_links = links,
					.log = log, .intervals = settings->repetitions };
	struct ring_spec alone = *spec;

	alone.members = alone.rings = 1;
	return ring_run(&alone, &pass, NULL, err);
}

int lmbench_hop(const struct ring_spec *spec, const struct lmbench_settings *settings,
		struct run_log *log, struct member_report *reports, struct error *err)
{
	struct lmbench_settings context = *settings;
	const struct ring_pass pass = { lead_hops, &context, .log = log,
					.intervals = settings->repetitions };

	return ring_run(spec, &pass, reports, err);
}
