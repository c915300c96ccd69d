#include "harness/trace/replay.h"

#include "common/text.h"

/* Only a spin test never lets its CPU be idle. A timer test is woken by a timer of its own. */
void attribution_add_slice(struct attribution *attribution, const struct slice *slice)
{
	if (slice->actor == ACTOR_MEMBER ||
	    (slice->actor == ACTOR_IDLE && attribution->test != LATENCY_SPIN) ||
	    (attribution->test == LATENCY_TIMER && text_equal(slice->name, "hrtimer_wakeup")))
		return;
	LIST_ADD(attribution->waiting, *slice);
}

/* The index of the first waiting slice that ends after this time. */
static size_t first_after(const struct attribution *attribution, uint64_t at_ns)
{
	size_t low = 0, high = attribution->waiting.count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (attribution->waiting.items[middle].to_ns > at_ns)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* With a slow clock, an interrupt can be too short to be a spike. It then takes no time. */
static void count_visits_without_spike(struct attribution *attribution, size_t end)
{
	for (; attribution->test == LATENCY_SPIN && attribution->counted < end;
	     attribution->counted++) {
		const struct slice *slice = &attribution->waiting.items[attribution->counted];

		if (slice->from_ns >= attribution->began_ns &&
		    slice->visit > attribution->counted_visit) {
			attribution->counted_visit = slice->visit;
			attribution->interruptions++;
			tally_add(&attribution->tally, slice, 0);
		}
	}
}

static double overlap_ns(const struct slice *slice, uint64_t from_ns, uint64_t to_ns)
{
	return (double)(MIN(slice->to_ns, to_ns) - MAX(slice->from_ns, from_ns));
}

static void charge_outside(struct attribution *attribution, double ns)
{
	tally_add(&attribution->tally,
		  &(struct slice){ .visit = ++attribution->outside_visits,
				   .kind = SOURCE_OUTSIDE,
				   .name = SOURCE_NAME_OUTSIDE },
		  ns);
}

const char *attribution_charge(struct attribution *attribution, uint64_t from_ns, uint64_t to_ns,
			       double lost_ns)
{
	const struct slice *slices = attribution->waiting.items;
	const char *longest = NULL;
	double seen_ns = 0, longest_ns = 0;
	const size_t first = first_after(attribution, from_ns);
	size_t end = first;

	count_visits_without_spike(attribution, first);
	for (; end < attribution->waiting.count && slices[end].from_ns < to_ns; end++)
		seen_ns += overlap_ns(&slices[end], from_ns, to_ns);
	attribution->interruptions += seen_ns > 0;

	/* A CPU that comes back from a long absence finds the tick waiting, which is not to blame.
	 */
	const double outside_ns =
		seen_ns > 0 && lost_ns - seen_ns <= ATTRIBUTION_EDGE_NS ? 0 : lost_ns - seen_ns;

	for (size_t i = first; i < end; i++) {
		const double ns =
			overlap_ns(&slices[i], from_ns, to_ns) / seen_ns * (lost_ns - outside_ns);

		tally_add(&attribution->tally, &slices[i], ns);
		attribution->counted_visit = MAX(attribution->counted_visit, slices[i].visit);
		longest = ns > longest_ns ? slices[i].name : longest;
		longest_ns = fmax(longest_ns, ns);
	}
	if (from_ns < attribution->unknown_until_ns)
		return NULL;
	if (outside_ns > 0)
		charge_outside(attribution, outside_ns);
	return outside_ns > seen_ns ? SOURCE_NAME_OUTSIDE : longest;
}

void attribution_settle(struct attribution *attribution, uint64_t until_ns)
{
	const size_t first = first_after(attribution, until_ns);
	__typeof__(attribution->waiting) rest = { 0 };

	count_visits_without_spike(attribution, first);
	for (size_t i = first; i < attribution->waiting.count; i++)
		LIST_ADD(rest, attribution->waiting.items[i]);
	free(attribution->waiting.items);
	attribution->waiting = rest;
	attribution->counted = 0;
}

void attribution_free(struct attribution *attribution)
{
	tally_free(&attribution->tally);
	free(attribution->waiting.items);
}
