#include "harness/trace/ledger.h"

#include "common/text.h"

/* Only a spin test never lets its CPU be idle. A timer test is woken by a timer of its own. */
void ledger_add_slice(struct ledger *ledger, const struct slice *slice)
{
	if (slice->actor == ACTOR_MEMBER ||
	    (slice->actor == ACTOR_IDLE && ledger->test != LATENCY_SPIN) ||
	    (ledger->test == LATENCY_TIMER && text_equal(slice->name, "hrtimer_wakeup")))
		return;
	LIST_ADD(ledger->waiting, *slice);
}

/* The index of the first waiting slice that ends after this time. */
static size_t first_after(const struct ledger *ledger, uint64_t at_ns)
{
	size_t low = 0, high = ledger->waiting.count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (ledger->waiting.items[middle].to_ns > at_ns)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* With a slow clock, an interrupt can be too short to be a spike. It then takes no time. */
static void count_visits_without_spike(struct ledger *ledger, size_t end)
{
	for (; ledger->test == LATENCY_SPIN && ledger->counted < end; ledger->counted++) {
		const struct slice *slice = &ledger->waiting.items[ledger->counted];

		if (slice->from_ns >= ledger->began_ns && slice->visit > ledger->counted_visit) {
			ledger->counted_visit = slice->visit;
			ledger->interruptions++;
			tally_add(&ledger->tally, slice, 0);
		}
	}
}

static double overlap_ns(const struct slice *slice, uint64_t from_ns, uint64_t to_ns)
{
	return (double)(MIN(slice->to_ns, to_ns) - MAX(slice->from_ns, from_ns));
}

static void charge_outside(struct ledger *ledger, double ns)
{
	tally_add(&ledger->tally,
		  &(struct slice){ .visit = ++ledger->outside_visits,
				   .kind = SOURCE_OUTSIDE,
				   .name = SOURCE_NAME_OUTSIDE },
		  ns);
}

const char *ledger_charge(struct ledger *ledger, uint64_t from_ns, uint64_t to_ns, double lost_ns)
{
	const struct slice *slices = ledger->waiting.items;
	const char *longest = NULL;
	double seen_ns = 0, longest_ns = 0;
	const size_t first = first_after(ledger, from_ns);
	size_t end = first;

	count_visits_without_spike(ledger, first);
	for (; end < ledger->waiting.count && slices[end].from_ns < to_ns; end++)
		seen_ns += overlap_ns(&slices[end], from_ns, to_ns);
	ledger->interruptions += seen_ns > 0;

	/* A CPU that comes back from a long absence finds the tick waiting, which is not to blame.
	 */
	const double outside_ns =
		seen_ns > 0 && lost_ns - seen_ns <= LEDGER_EDGE_NS ? 0 : lost_ns - seen_ns;

	for (size_t i = first; i < end; i++) {
		const double ns =
			overlap_ns(&slices[i], from_ns, to_ns) / seen_ns * (lost_ns - outside_ns);

		tally_add(&ledger->tally, &slices[i], ns);
		ledger->counted_visit = MAX(ledger->counted_visit, slices[i].visit);
		longest = ns > longest_ns ? slices[i].name : longest;
		longest_ns = fmax(longest_ns, ns);
	}
	if (from_ns < ledger->unknown_until_ns)
		return NULL;
	if (outside_ns > 0)
		charge_outside(ledger, outside_ns);
	return outside_ns > seen_ns ? SOURCE_NAME_OUTSIDE : longest;
}

void ledger_settle(struct ledger *ledger, uint64_t until_ns)
{
	const size_t first = first_after(ledger, until_ns);
	__typeof__(ledger->waiting) rest = { 0 };

	count_visits_without_spike(ledger, first);
	for (size_t i = first; i < ledger->waiting.count; i++)
		LIST_ADD(rest, ledger->waiting.items[i]);
	free(ledger->waiting.items);
	ledger->waiting = rest;
	ledger->counted = 0;
}

void ledger_free(struct ledger *ledger)
{
	tally_free(&ledger->tally);
	free(ledger->waiting.items);
}
