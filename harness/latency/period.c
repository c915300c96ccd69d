/*
 * A period is tried by counting the spikes that another follows one period later. Unlike a
 * spectrum or a phase fit, that needs neither even sampling nor a steady phase, so the gaps between
 * chunks, rests and Ctrl-Z only cost it a few pairs.
 */
#include "harness/latency/record.h"

#include "common/quantile.h"

#define SHORTEST_PERIOD_NS 100e3
#define TOLERANCE 0.02	    /* of the period, either way */
#define CANDIDATE_STEP 1.01 /* between periods that are tried */
#define LEAST_PERIODS 4	    /* within the spikes' span */
#define LEAST_SURPRISE 16   /* -ln of the chance of so many pairs; some 10,000 periods are tried */
#define LEAST_COVERAGE 0.25 /* of the periods in the span, the part that has a pair */
#define FUNDAMENTAL_SHARE 0.7 /* of the best excess, which a multiple of the period may have */
#define ECHO_OCTAVES 2	      /* between the sizes of spikes that may have one source */
#define MATCH_TOLERANCE 0.005
#define MOST_TICKS 8U
#define LAP_TOLERANCE 0.05
#define SHORTEST_THROTTLING_NS 1e6

struct spike_band {
	const struct spike *spikes;
	size_t count;
	double span_ns;
	double *gaps_ns; /* these two are filled by pair_up() */
	double *sizes_ns;
};

static size_t pair_up(const struct spike_band *band, double period_ns)
{
	const struct spike *spikes = band->spikes;
	size_t pairs = 0;

	for (size_t i = 0, next = 0; i < band->count; i++) {
		const double due_ns = (double)spikes[i].at_ns + period_ns;

		while (next + 1 < band->count &&
		       (double)(spikes[next].at_ns + spikes[next + 1].at_ns) / 2 <= due_ns)
			next++;
		if (fabs((double)spikes[next].at_ns - due_ns) > TOLERANCE * period_ns)
			continue;
		band->gaps_ns[pairs] = (double)(spikes[next].at_ns - spikes[i].at_ns);
		band->sizes_ns[pairs++] = (double)spikes[i].ns;
	}
	return pairs;
}

/*
 * The chance that a spike is paired by accident. Real noise comes in bursts, so it is the larger of
 * what the mean rate gives and what nearby periods get.
 */
static double chance_of_pair(const struct spike_band *band, double period_ns)
{
	const double count = (double)band->count;
	const size_t nearby = pair_up(band, 0.87 * period_ns) + pair_up(band, 1.13 * period_ns);

	return fmax(-expm1(-count / band->span_ns * 2 * TOLERANCE * period_ns),
		    (double)nearby / 2 / count);
}

/* The pairs beyond chance; 0 unless the Chernoff bound makes so many a surprise. */
static double excess_pairs(const struct spike_band *band, double period_ns)
{
	const double count = (double)band->count;
	const double chance = chance_of_pair(band, period_ns);
	const double share = (double)pair_up(band, period_ns) / count;

	if (share <= chance)
		return 0;

	const double surprise = count * (share * log(share / chance) +
					 (1 - share) * log((1 - share) / (1 - chance)));

	return surprise >= LEAST_SURPRISE ? count * (share - chance) : 0;
}

static double candidate_ns(size_t candidate)
{
	return SHORTEST_PERIOD_NS * pow(CANDIDATE_STEP, (double)candidate);
}

/* NaN if no candidate stands out. */
static double rough_period_ns(const struct spike_band *band)
{
	LIST_OF(double) excesses = { 0 };
	double period_ns = NAN;
	double best = 0;

	while (candidate_ns(excesses.count) * LEAST_PERIODS <= band->span_ns) {
		const double excess = excess_pairs(band, candidate_ns(excesses.count));

		LIST_ADD(excesses, excess);
		best = fmax(best, excess);
	}
	for (size_t i = 0; best > 0 && i < excesses.count && isnan(period_ns); i++)
		if (excesses.items[i] >= FUNDAMENTAL_SHARE * best)
			period_ns = candidate_ns(i);
	free(excesses.items);
	return period_ns;
}

bool period_find(const struct spike *spikes, size_t count, struct spike_period *found)
{
	if (count <= LEAST_PERIODS)
		return false;

	const struct spike_band band = {
		spikes,
		count,
		(double)(spikes[count - 1].at_ns - spikes[0].at_ns),
		alloc_zeroed(count, sizeof(double)),
		alloc_zeroed(count, sizeof(double)),
	};
	double period_ns = rough_period_ns(&band);
	size_t pairs = 0;

	/* The first candidate to catch the pairs has them at the edge of its tolerance. */
	for (unsigned pass = 0; pass < 3 && !isnan(period_ns); pass++) {
		pairs = pair_up(&band, period_ns);
		period_ns = quantile_median(band.gaps_ns, pairs);
	}
	*found = (struct spike_period){ period_ns, quantile_median(band.sizes_ns, pairs),
					(int64_t)pairs };
	free(band.gaps_ns);
	free(band.sizes_ns);
	return (double)pairs >= LEAST_COVERAGE * band.span_ns / period_ns;
}

ASCENDING(by_time, struct spike, at_ns)

/* Fills `band` from two octaves, for the time that both remember. Returns how many there are. */
static size_t gather(const struct spike_octave *two, struct spike *band)
{
	uint64_t since_ns = 0;
	uint64_t busy_until_ns = 0;
	size_t count = 0;
	size_t kept = 0;

	for (const struct spike_octave *octave = two; octave < two + 2; octave++) {
		for (size_t i = 0; i < MIN(octave->count, SAMPLE_LOG_RECENT); i++)
			band[count++] = octave->recent[i];
		if (octave->count > SAMPLE_LOG_RECENT)
			since_ns = MAX(since_ns,
				       octave->recent[octave->count % SAMPLE_LOG_RECENT].at_ns);
	}
	qsort(band, count, sizeof(*band), by_time);
	for (size_t i = 0; i < count; i++) {
		const struct spike spike = band[i];

		/* Slow hops back to back are one event, and their length is no period. */
		if (spike.at_ns >= since_ns && spike.at_ns > busy_until_ns)
			band[kept++] = spike;
		busy_until_ns = MAX(busy_until_ns, spike.at_ns + spike.ns);
	}
	return kept;
}

static bool is_near(double ns, double to_ns, double tolerance)
{
	return fabs(ns - to_ns) <= tolerance * to_ns;
}

static const char *match_of(const struct spike_period *found, const struct known_periods *known)
{
	if (is_near(found->period, known->tick_ns, MATCH_TOLERANCE))
		return "tick";
	if (is_near(found->period, known->throttling_ns, MATCH_TOLERANCE) &&
	    found->spike >= SHORTEST_THROTTLING_NS)
		return "rt-throttling";
	if (is_near(found->period, known->supervisor_ns, MATCH_TOLERANCE))
		return "supervisor";
	for (unsigned ticks = 2; ticks <= MOST_TICKS; ticks++)
		if (is_near(found->period, ticks * known->tick_ns, MATCH_TOLERANCE))
			return "tick-multiple";
	return is_near(found->period, known->lap_ns, LAP_TOLERANCE) ? "lap" : NULL;
}

/* A band that holds only some spikes of a source can show a multiple of its period. */
static bool is_echo(const struct spike_period *echo, const struct spike_period *source)
{
	const double multiple = round(echo->period / source->period);

	return is_near(echo->period, multiple * source->period, TOLERANCE) &&
	       fabs(log2(echo->spike / source->spike)) < ECHO_OCTAVES &&
	       (multiple > 1 || echo->count <= source->count);
}

static void add_period(struct spike_periods *periods, const struct spike_period *found)
{
	struct spike_period *known = periods->items;
	size_t kept = 0;

	for (size_t i = 0; i < periods->count; i++)
		if (is_echo(found, &known[i]))
			return;
	for (size_t i = 0; i < periods->count; i++)
		if (!is_echo(&known[i], found))
			known[kept++] = known[i];
	periods->count = kept;
	LIST_ADD(*periods, *found);
}

void period_search(const struct sample_log *log, const struct known_periods *known,
		   struct spike_periods *periods)
{
	/* Bands overlap, so that spikes of about one size are together in at least one. */
	for (size_t octave = SAMPLE_LOG_OCTAVES - 1; octave-- > 0;) {
		struct spike band[2 * SAMPLE_LOG_RECENT];
		struct spike_period found;

		if (period_find(band, gather(&log->octaves[octave], band), &found))
			add_period(periods, &found);
	}
	for (size_t i = 0; i < periods->count; i++)
		periods->items[i].matches = alloc_string(match_of(&periods->items[i], known));
}
