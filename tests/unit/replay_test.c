/*
 * The estimator and the stopping rule on recordings of real hosts, by tests/tools/record_runs.c.
 * `replay_test FILE` only prints how the replays of that recording end.
 */
#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/quantile.h"
#include "tests/unit/scripted_host.h"

#define PROBES 11U
#define REPLAYS 10U

/* A line of a recording. */
struct recorded_run {
	double ms, cpu_share;
	struct probe probes[PROBES];
	double intervals_ns[PROBES - 1];
};

static LIST_OF(struct recorded_run) recording;
static size_t next_run;

static double read_number(FILE *file)
{
	char word[32];

	return fscanf(file, "%31s", word) == 1 ? strtod(word, NULL) : NAN;
}

static void read_recording(const char *path)
{
	FILE *file = fopen(path, "re");

	assert_non_null(file);
	assert_int_equal(fscanf(file, "%*[^\n]"), 0);
	recording.count = 0;
	for (struct recorded_run run; !isnan(run.ms = read_number(file));) {
		run.cpu_share = read_number(file);
		for (unsigned i = 0; i < PROBES; i++) {
			if (i)
				run.intervals_ns[i - 1] = read_number(file);
			run.probes[i].clock_hz = (float)(read_number(file) * 1e6);
			run.probes[i].instructions_per_cycle = (float)read_number(file);
			run.probes[i].call_cycles = (float)read_number(file);
		}
		LIST_ADD(recording, run);
	}
	fclose(file);
}

/* After its end, the recording starts again. */
static int replay_run(UNUSED const struct measurement *measurement, struct sample *sample,
		      struct run *run, UNUSED struct error *err)
{
	const struct recorded_run *recorded = &recording.items[next_run++ % recording.count];
	struct run_log *log = &sample->log;

	host.now_ns += recorded->ms * 1e6;
	run->cpu_share = recorded->cpu_share;
	sample->on_one_cpu = true;
	for (uint16_t i = 0; i < PROBES; i++) {
		if (i)
			LIST_ADD(
				log->intervals,
				((struct interval){ recorded->intervals_ns[i - 1],
						    i % 2 ? INTERVAL_HOP : INTERVAL_OVERHEAD, i }));
		LIST_ADD(log->probes, ((struct cpu_probe){ recorded->probes[i], 0, i }));
	}
	log->next_probe = PROBES;
	return 0;
}

static void prepare(size_t first_run)
{
	host_reset(NULL);
	host.take_run = replay_run;
	host.speed.usual_hz = 0;
	next_run = first_run;
}

static void replay_slow_start(double max_time_ns, bool keep_all)
{
	prepare(0);
	host.rule.max_time_ns = max_time_ns;
	host.rule.keep_all = keep_all;
	assert_int_equal(host_play(NULL, 1), 0);
}

TEST(a_recorded_slow_start_is_never_called_full_speed)
{
	const struct point *point = host.points;

	read_recording("tests/fixtures/runs/slow-then-full-speed.txt");
	replay_slow_start(2.5e9, false);
	assert_int_equal(point->status, FIGURE_STABLE);
	assert_false(point->contended);
	assert_near(point->switch_cycles.median, 7600, 200);
	replay_slow_start(1.5e9, false);
	assert_true(point->contended);
	assert_true(point->switch_cycles.median > 8800);
	replay_slow_start(1.5e9, true);
	assert_int_equal(point->status, FIGURE_STABLE); /* steady, and a fifth too high */
	assert_true(point->switch_cycles.median > 8800);
}

/* Without the estimator: the switch in cycles, between two probes that are near the widest. */
static double true_cycles(void)
{
	SCOPED_FREE double *values = alloc_zeroed(recording.count * PROBES, sizeof(*values));
	size_t count = 0;

	list_for_each(run, recording)
		for (unsigned i = 0; i < PROBES; i++)
			values[count++] = run->probes[i].instructions_per_cycle;

	const double least_width = 0.97 * quantile_of(values, count, 0.995);

	count = 0;
	list_for_each(run, recording)
		for (unsigned i = 0; i < PROBES - 1; i += 2)
			if (run->probes[i].instructions_per_cycle > least_width &&
			    run->probes[i + 1].instructions_per_cycle > least_width)
				values[count++] =
					(run->intervals_ns[i] - run->intervals_ns[i + 1]) *
					run->probes[i].clock_hz / 1e9;
	return quantile_median(values, count);
}

/* Of the replays. Wrong ones have a figure at full speed that is over 5% from the truth. */
struct outcomes {
	unsigned stable, at_full_speed, wrong;
	double seconds;
};

/* Five points, as in a bare run, from several places in the recording. */
static struct outcomes replay_bare_runs(const char *path)
{
	struct outcomes outcomes = { 0 };

	read_recording(path);

	const double truth = true_cycles();

	for (unsigned i = 0; i < REPLAYS; i++) {
		bool stable = true, contended = false, wrong = false;

		prepare(i * recording.count / REPLAYS);
		assert_int_equal(host_play(NULL, HOST_MOST_POINTS), 0);
		for (const struct point *point = host.points;
		     point < host.points + HOST_MOST_POINTS; point++) {
			stable &= point->status == FIGURE_STABLE;
			contended |= point->contended;
			wrong |= point->status == FIGURE_STABLE && !point->contended &&
				 fabs(point->switch_cycles.median / truth - 1) > 0.05;
		}
		outcomes.stable += stable;
		outcomes.at_full_speed += stable && !contended;
		outcomes.wrong += wrong;
		outcomes.seconds += host.now_ns / 1e9 / REPLAYS;
	}
	return outcomes;
}

TEST(a_recorded_busy_host_gives_stable_figures_and_only_right_ones)
{
	const struct outcomes outcomes = replay_bare_runs("tests/fixtures/runs/busy-host.txt");

	assert_in_range(outcomes.stable, 9, REPLAYS);
	assert_int_equal(outcomes.wrong, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_recorded_slow_start_is_never_called_full_speed),
		cmocka_unit_test(a_recorded_busy_host_gives_stable_figures_and_only_right_ones),
	};

	if (argc < 2)
		return cmocka_run_group_tests(tests, NULL, host_reset);

	const struct outcomes outcomes = replay_bare_runs(argv[1]);

	printf("{\"replays\": %u, \"stable\": %u, \"at_full_speed\": %u, \"wrong\": %u, "
	       "\"seconds\": %.1f}\n",
	       REPLAYS, outcomes.stable, outcomes.at_full_speed, outcomes.wrong, outcomes.seconds);
	return 0;
}
