#include "harness/converge/rounds.h"

#include <stdlib.h>

#include "common/random.h"
#include "harness/converge/estimator.h"

#define SEARCH_PERIOD_NS 500e6
#define REVIEW_GROWTH 50U /* a review costs as much as all runs so far, so wait for 2% more */
#define NEW_RUNS_ONE_IN 5U
#define MOST_TURNS_A_ROUND 4U

static double now_ns(const struct rounds *rounds)
{
	return rounds->world->now_ns(rounds->world->context);
}

static enum figure_status status_of(const struct measurement *measurement)
{
	return measurement_series(measurement)->status;
}

static bool is_dropped(const struct measurement *measurement)
{
	return !series_was_run(measurement_series(measurement));
}

static bool is_open(const struct rounds *rounds, const struct measurement *measurement)
{
	const uint64_t max_runs = rounds->rule->max_runs;

	return !is_dropped(measurement) &&
	       (status_of(measurement) == FIGURE_UNSTABLE || measurement->is_awaited ||
		rounds->holds_all) &&
	       (!max_runs || measurement->samples.count < max_runs);
}

static double run_cost_ns(const struct measurement *measurement)
{
	return measurement->spent_ns / (double)MAX(measurement->samples.count, 1);
}

/* The kept runs that it lacks, or that it needs until it is next judged. */
static double runs_wanted(const struct measurement *measurement)
{
	const double kept = (double)series_kept_runs(measurement_series(measurement));

	return kept < SERIES_LEAST_KEPT_RUNS ? SERIES_LEAST_KEPT_RUNS - kept
					     : kept / NEW_RUNS_ONE_IN;
}

static void classify(const struct rounds *rounds, const struct measurement *measurement)
{
	estimator_classify(measurement, rounds->speed,
			   rounds->rule->keep_all ? WANT_ALL : WANT_FULL_SPEED);
}

static void judge(const struct rounds *rounds, struct measurement *measurement, bool is_early)
{
	struct series *series = measurement_series(measurement);

	series->lacks =
		rule_lack(rounds->rule, series, measurement_summarise(measurement), is_early);
	series_set_status(series, series->lacks ? FIGURE_UNSTABLE : FIGURE_STABLE, SERIES_NO_CAUSE,
			  NULL);
	for (size_t i = 0; i < series->runs.count; i++)
		measurement->samples.items[i].was_kept = !series->runs.items[i].disturbed;
}

/*
 * Judging after every run would let a noisy series pass on its first lucky CV, so an unstable one
 * waits until a fifth of its kept runs are others than last time, be they new or classified anew.
 * A stable one is judged again on any change: that can only take the verdict back.
 */
static bool is_due(const struct measurement *measurement)
{
	const struct series *series = measurement_series(measurement);
	const size_t kept = series_kept_runs(series);
	size_t changed = 0;

	for (size_t i = 0; i < series->runs.count; i++)
		changed +=
			measurement->samples.items[i].was_kept == series->runs.items[i].disturbed;
	if (series->status == FIGURE_STABLE)
		return changed > 0;
	return series->status == FIGURE_UNSTABLE && kept >= SERIES_LEAST_KEPT_RUNS &&
	       (changed * NEW_RUNS_ONE_IN >= kept || series->lacks == LACKS_RUNS);
}

/* The limit, from the cost of a round; and the end, from the runs that each still needs. */
static void estimate_times(struct rounds *rounds)
{
	double round_ns = 0, left_ns = 0;

	for (size_t i = 0; i < rounds->count; i++) {
		const struct measurement *measurement = &rounds->measurements[i];
		const double kept = (double)series_kept_runs(measurement_series(measurement));

		if (is_dropped(measurement))
			continue;
		round_ns += run_cost_ns(measurement);
		if (is_open(rounds, measurement))
			left_ns += runs_wanted(measurement) * measurement->spent_ns / fmax(kept, 1);
	}
	rounds->limit_ns = rule_time_limit_ns(rounds->rule, round_ns);
	rounds->expected_ns =
		fmin(rounds->limit_ns, fmax(rounds->rule->min_time_ns, now_ns(rounds) + left_ns));
}

static void review(struct rounds *rounds)
{
	cpu_speed_update(rounds->speed);

	const bool is_early = now_ns(rounds) < RULE_EARLY_NS;
	const bool may_judge =
		now_ns(rounds) >= rounds->rule->min_time_ns &&
		!(is_early && !rounds->rule->keep_all && cpu_speed_may_rise(rounds->speed));

	rounds->holds_all = false;
	for (size_t i = 0; i < rounds->count; i++) {
		classify(rounds, &rounds->measurements[i]);
		if (may_judge && is_due(&rounds->measurements[i]))
			judge(rounds, &rounds->measurements[i], is_early);
		rounds->holds_all |=
			is_early && status_of(&rounds->measurements[i]) == FIGURE_UNSTABLE;
	}
	groups_judge(rounds->measurements, rounds->count);
	rounds->runs_at_review = rounds->runs;
	estimate_times(rounds);
}

static void note_run(struct rounds *rounds, struct sample *sample)
{
	for (size_t i = 0; i < sample->log.probes.count; i++)
		cpu_speed_add(rounds->speed, &sample->log.probes.items[i],
			      sample_shows_clock(sample));
	sample->others_ran = rounds->others_ran;
	rounds->others_ran = rounds->world->others_runnable(rounds->world->context);
	sample->others_ran |= rounds->others_ran;
	rounds->runs++;
	if (now_ns(rounds) >= rounds->searched_at_ns + SEARCH_PERIOD_NS)
		interference_search(rounds);
	if (rounds->world->between_runs)
		rounds->world->between_runs(rounds->world->context);
}

/* Returns an error only if it ends the rounds. */
static int take_run(struct rounds *rounds, struct measurement *measurement, struct error *err)
{
	const double start_ns = now_ns(rounds);

	if (rounds->world->interrupted(rounds->world->context))
		return error_set(err, -EINTR, "interrupted");
	if (rounds->runs && start_ns >= rounds->limit_ns)
		return -ETIME;

	const int rc = measurement_run(measurement, start_ns, err);

	if (rc == -EINTR || rc == -ETIME)
		return rc;
	if (rc < 0) {
		const bool skipped = rc == -EOPNOTSUPP;

		series_set_status(
			measurement_series(measurement), skipped ? FIGURE_SKIPPED : FIGURE_FAILED,
			skipped ? SERIES_UNSUPPORTED : SERIES_ERROR, alloc_string(err->message));
		return rc == -ECHILD || rc == -ETIMEDOUT ? rc : 0;
	}
	measurement->spent_ns += now_ns(rounds) - start_ns;
	note_run(rounds, &measurement->samples.items[measurement->samples.count - 1]);
	return 0;
}

/*
 * What its wanted runs would cost. A group takes its turn as one: a run of each of its members, one
 * straight after the other.
 */
static double cost_left_ns(const struct rounds *rounds, const struct measurement *first,
			   uint64_t *most_turns)
{
	const uint64_t max_runs = rounds->rule->max_runs ? rounds->rule->max_runs : UINT64_MAX;
	double cost_ns = 0;

	*most_turns = 0;
	for (const struct measurement *each = first->reference ? NULL : first; each;
	     each = each->next_in_group) {
		if (is_open(rounds, each)) {
			cost_ns += runs_wanted(each) * run_cost_ns(each);
			*most_turns = MIN(max_runs - each->samples.count, MOST_TURNS_A_ROUND);
		}
	}
	return cost_ns;
}

/*
 * Puts a round's turns into `order`, shuffled, so that drift falls on all alike. Once they can be
 * judged, those nearest to their end get several turns. They then end sooner, and leave the time to
 * the rest; else, at the limit, all would be a few runs short together.
 */
static size_t draw_round(struct rounds *rounds, size_t *order)
{
	const bool by_cost = now_ns(rounds) >= rounds->rule->min_time_ns;
	double most_cost_ns = 0;
	size_t count = 0;
	uint64_t turns;

	rounds->open = 0;
	for (size_t i = 0; i < rounds->count; i++) {
		most_cost_ns =
			fmax(most_cost_ns, cost_left_ns(rounds, &rounds->measurements[i], &turns));
		rounds->open += is_open(rounds, &rounds->measurements[i]);
	}
	for (size_t i = 0; i < rounds->count; i++) {
		const double cost_ns = cost_left_ns(rounds, &rounds->measurements[i], &turns);

		turns = MIN(turns, by_cost && cost_ns > 0 ? (uint64_t)(most_cost_ns / cost_ns) : 1);
		while (turns--)
			random_insert(&rounds->seed, order, &count, i);
	}
	return count;
}

static int take_turn(struct rounds *rounds, size_t first, size_t *order, struct error *err)
{
	size_t count = 0;
	int rc = 0;

	/* Runs are paired by their number, so a group runs whole or not at all. */
	for (const struct measurement *each = &rounds->measurements[first]; each;
	     each = each->next_in_group)
		if (!is_dropped(each))
			random_insert(&rounds->seed, order, &count,
				      (size_t)(each - rounds->measurements));
	for (size_t i = 0; i < count && rc == 0; i++)
		rc = take_run(rounds, &rounds->measurements[order[i]], err);
	return rc;
}

static int go_round(struct rounds *rounds, struct error *err)
{
	size_t *order = alloc_zeroed(rounds->count, MOST_TURNS_A_ROUND * sizeof(*order));
	size_t *group_order = alloc_zeroed(rounds->count, sizeof(*group_order));
	int rc = 0;

	for (bool reviewed = false; rc == 0;) {
		const size_t turns = draw_round(rounds, order);

		if (!rounds->open && reviewed)
			break;
		if (!rounds->open)
			interference_search(rounds); /* which may open a measurement again */
		for (size_t i = 0; i < turns && rc == 0; i++)
			rc = take_turn(rounds, order[i], group_order, err);
		reviewed = !rounds->open;
		if (rc == 0 && (reviewed || rounds->runs - rounds->runs_at_review >
						    rounds->runs / REVIEW_GROWTH))
			review(rounds);
	}
	free(order);
	free(group_order);
	return rc;
}

/* Full speed did not come in time. The slower runs will do if they are the majority, and steady. */
static void try_contended(const struct rounds *rounds, struct measurement *measurement)
{
	static const enum wanted_speed choices[] = { WANT_CONTENDED, WANT_USUAL_CONTENDED };
	struct series *series = measurement_series(measurement);
	const size_t at_full_speed = series_kept_runs(series);

	for (size_t i = 0; i < COUNT_OF(choices) && !series->contended; i++) {
		estimator_classify(measurement, rounds->speed, choices[i]);
		judge(rounds, measurement, false);
		series->contended =
			series->status == FIGURE_STABLE && series_kept_runs(series) > at_full_speed;
	}
	if (!series->contended) {
		classify(rounds, measurement);
		judge(rounds, measurement, false);
	}
}

/* A ring that leaves its CPUs idle has no CPU share to show that they were free. */
static bool is_unchecked(const struct rounds *rounds, const struct measurement *measurement)
{
	return rounds->cpus_unchecked && !rounds->rule->keep_all &&
	       !measurement->samples.items[0].on_one_cpu;
}

/* `unfinished` is why an open measurement cannot be judged, or none if it has reached a limit. */
static void conclude(const struct rounds *rounds, struct measurement *measurement,
		     enum series_cause unfinished)
{
	struct series *series = measurement_series(measurement);

	if (series->status == FIGURE_STABLE || (!is_dropped(measurement) && !unfinished))
		judge(rounds, measurement, false);
	if (series->status == FIGURE_UNSTABLE && !unfinished && !rounds->rule->keep_all)
		try_contended(rounds, measurement);
	if (series->status == FIGURE_STABLE && is_unchecked(rounds, measurement)) {
		series->contended = false;
		series->lacks = LACKS_FREE_CPU;
		series_set_status(
			series, FIGURE_UNSTABLE, SERIES_CPU_UNCHECKED,
			alloc_string(
				"CPU perhaps shared: this cannot be checked without /proc/stat"));
	} else if (series->status == FIGURE_UNSTABLE && unfinished) {
		series_set_status(
			series, FIGURE_UNSTABLE, unfinished,
			alloc_string(unfinished == SERIES_INTERRUPTED
					     ? "interrupted: it had not yet met the stopping rule"
					     : "unfinished: it was still being measured when this "
					       "was saved"));
	} else if (series->status == FIGURE_UNSTABLE) {
		cause_find(rounds, measurement);
	}
	if (series->status != FIGURE_UNSTABLE || unfinished)
		series->lacks = LACKS_NOTHING;
}

static void conclude_all(struct rounds *rounds, enum series_cause unfinished)
{
	cpu_speed_update(rounds->speed);
	for (size_t i = 0; i < rounds->count; i++) {
		classify(rounds, &rounds->measurements[i]);
		measurement_summarise(&rounds->measurements[i]);
	}
	groups_judge(rounds->measurements, rounds->count);
	for (size_t i = 0; i < rounds->count; i++)
		conclude(rounds, &rounds->measurements[i], unfinished);
}

void rounds_snapshot(struct rounds *rounds)
{
	conclude_all(rounds, SERIES_UNFINISHED);
}

int rounds_run(struct rounds *rounds, struct error *err)
{
	rounds->limit_ns = rule_time_limit_ns(rounds->rule, INFINITY);
	rounds->expected_ns = fmin(rounds->rule->min_time_ns, rounds->limit_ns);
	for (size_t i = 0; i < rounds->count; i++)
		measurement_series(&rounds->measurements[i])->status = FIGURE_UNSTABLE;

	const int rc = go_round(rounds, err);

	if (rc != 0 && rc != -EINTR)
		interference_search(rounds);
	if (rc == 0 || rc == -ETIME) {
		conclude_all(rounds, SERIES_NO_CAUSE);
		return 0;
	}
	conclude_all(rounds, rc == -EINTR ? SERIES_INTERRUPTED : SERIES_UNFINISHED);
	return rc;
}
