/* From a timeline to the figures of a trace. Pure functions. */
#include "harness/trace/timeline.h"

static uint64_t length_ns(const struct stamped_hop *hop)
{
	return hop->to_ns - hop->from_ns;
}

void analysis_summarise_hops(struct distribution *distribution, const struct stamped_hop *hops,
			     size_t count)
{
	SCOPED_FREE struct histogram *histogram = alloc_zeroed(1, sizeof(*histogram));

	for (size_t i = 0; i < count; i++)
		histogram_add(histogram, length_ns(&hops[i]));
	distribution_summarise(distribution, histogram);
}

/* `cpus` is NULL, or has for each span the CPUs on which it counts. */
static uint64_t overlap_ns(const struct slice *slice, const struct hop_span *spans,
			   const struct cpuset *cpus, size_t count)
{
	uint64_t sum_ns = 0;

	for (size_t i = 0; i < count; i++) {
		const uint64_t from_ns = MAX(slice->from_ns, spans[i].from_ns);
		const uint64_t to_ns = MIN(slice->to_ns, spans[i].to_ns);

		if (to_ns > from_ns && (!cpus || cpuset_has(&cpus[i], slice->cpu)))
			sum_ns += to_ns - from_ns;
	}
	return sum_ns;
}

static struct interference_list rank_sources(const struct timeline *timeline,
					     const struct hop_span *spans,
					     const struct cpuset *cpus, size_t span_count)
{
	SCOPED(tally_free) struct tally tally = { .is_by_actor = true };

	list_for_each(slice, timeline->slices) {
		const uint64_t ns =
			slice->actor >= ACTOR_TASK ? overlap_ns(slice, spans, cpus, span_count) : 0;

		if (ns)
			tally_add(&tally, slice, (double)ns);
	}
	return tally_sources(&tally);
}

/* Where a member ran during a span; empty if the trace does not show it. */
static struct cpuset cpus_of(const struct timeline *timeline, unsigned member, struct hop_span span)
{
	struct cpuset cpus = { 0 };

	list_for_each(slice, timeline->slices)
		if (slice->actor == ACTOR_MEMBER && slice->number == (int)member &&
		    overlap_ns(slice, &span, NULL, 1))
			cpuset_add(&cpus, slice->cpu);
	return cpus;
}

/*
 * Only what is in the token's way delays a hop: on the sender's CPU until the wake-up, and on the
 * receiver's from then on. A receiver that needed no waking can have been held up all along.
 */
static struct interference_list rank_sources_of_hop(const struct timeline *timeline,
						    const struct stamped_hop *hop)
{
	const struct hop_span whole = { hop->from_ns, hop->to_ns };
	const uint64_t woken_ns = timeline->woken_ns[hop - timeline->hops];
	const struct hop_span legs[] = { { hop->from_ns, woken_ns }, { woken_ns, hop->to_ns } };
	const unsigned sender = (hop->to_member ? hop->to_member : timeline->members) - 1;
	const struct cpuset cpus[] = {
		cpus_of(timeline, sender, whole),
		cpus_of(timeline, hop->to_member, whole),
	};
	const struct cpuset both = cpuset_or(&cpus[0], &cpus[1]);

	if (cpuset_is_empty(&cpus[0]) || cpuset_is_empty(&cpus[1]))
		return rank_sources(timeline, &whole, NULL, 1);
	return woken_ns ? rank_sources(timeline, legs, cpus, COUNT_OF(legs))
			: rank_sources(timeline, &whole, &both, 1);
}

static void list_worst_hops(struct trace *trace, const struct timeline *timeline)
{
	const struct stamped_hop *worst[ANALYSIS_WORST_HOPS + 1];
	size_t count = 0;

	for (size_t i = 0; i < timeline->hop_count; i++) {
		size_t at = count;

		for (; at && length_ns(worst[at - 1]) < length_ns(&timeline->hops[i]); at--)
			worst[at] = worst[at - 1];
		worst[at] = &timeline->hops[i];
		count = MIN(count + 1, ANALYSIS_WORST_HOPS);
	}
	for (size_t i = 0; i < count; i++) {
		const struct stamped_hop *hop = worst[i];
		const struct worst_hop entry = {
			.at_ns = (double)(hop->from_ns - timeline->hops[0].from_ns),
			.hop_ns = (double)length_ns(hop),
			.to_member = hop->to_member,
			.switches = timeline->switches[hop - timeline->hops],
			.sources = rank_sources_of_hop(timeline, hop),
		};

		LIST_ADD(trace->worst_hops, entry);
	}
}

static struct trace_switches count_switches(const struct timeline *timeline)
{
	struct trace_switches switches = {
		.preempted_by_member = (int64_t)timeline->preempted_by_member,
		.preempted_by_other = (int64_t)timeline->preempted_by_other,
	};
	double total = 0;

	for (size_t i = 0; i < timeline->hop_count; i++) {
		total += timeline->switches[i];
		switches.extra += MAX(timeline->switches[i], 1) - 1;
		switches.hops_with_extra += timeline->switches[i] > 1;
	}
	switches.per_hop = round(1e3 * total / (double)timeline->hop_count) / 1e3;
	return switches;
}

void analysis_fill(struct trace *trace, const struct timeline *timeline)
{
	trace->elapsed_ns = 0;
	for (size_t i = 0; i < timeline->hop_count; i++)
		trace->elapsed_ns += (double)length_ns(&timeline->hops[i]);
	analysis_summarise_hops(&trace->hop_ns, timeline->hops, timeline->hop_count);
	distribution_summarise(&trace->wake_to_run_ns, &timeline->wake_to_run);
	distribution_summarise(&trace->on_cpu_ns, &timeline->on_cpu);
	distribution_summarise(&trace->schedule_ns, &timeline->schedule);
	trace->switches = count_switches(timeline);
	trace->sources = rank_sources(timeline, timeline->spans.items, NULL, timeline->spans.count);
	list_worst_hops(trace, timeline);
}
