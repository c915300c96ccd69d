#include "lat/ring/run_log.h"

#include <stdlib.h>

#include "common/quantile.h"

void run_log_append(struct run_log *log, const struct run_log *more)
{
	for (size_t i = 0; i < more->intervals.count; i++) {
		struct interval interval = more->intervals.items[i];

		interval.next_probe += log->next_probe;
		LIST_ADD(log->intervals, interval);
	}
	for (size_t i = 0; i < more->probes.count; i++) {
		struct cpu_probe probe = more->probes.items[i];

		probe.number = (uint16_t)(probe.number + log->next_probe);
		LIST_ADD(log->probes, probe);
	}
	log->next_probe += more->next_probe;
	log->realtime = more->realtime;
	log->window_ns += more->window_ns;
	log->window_hops += more->window_hops;
}

double run_log_median_ns(const struct run_log *log, enum interval_kind kind, probe_set probes)
{
	LIST_OF(double) times_ns = { 0 };

	list_for_each(interval, log->intervals)
		if (interval->kind == kind && interval_is_between(interval, probes))
			LIST_ADD(times_ns, interval->ns);

	const double median_ns = quantile_median(times_ns.items, times_ns.count);

	free(times_ns.items);
	return median_ns;
}

void run_log_free(struct run_log *log)
{
	free(log->intervals.items);
	free(log->probes.items);
	*log = (struct run_log){ 0 };
}
