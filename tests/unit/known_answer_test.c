/*
 * The number itself. Real rings run under a clock that only the test moves, so every figure has one
 * right value, however busy the host is.
 */
#include "tests/unit/unit.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "common/host/affinity.h"
#include "harness/converge/estimator.h"
#include "lat/methods/method.h"
#include "lat/ops/op.h"
#include "lat/ring/ring.h"

#define SWITCH_NS 2000U
#define OP_NS 7U
#define MOST_MEMBERS 16U

/* In shared memory. */
static struct fake {
	bool is_on;
	_Atomic uint64_t now_ns;
	_Atomic uint64_t walks;
	_Atomic long last_walker;
	uint64_t walk_ns;
	const uint64_t *steps_ns; /* optional: the clock moves by each, at a reading each */
} * fake;

static struct error err;

/* Takes the place of libc's. Each member is on the CPU for a quarter of the time. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	if (!fake || !fake->is_on)
		return (int)syscall(SYS_clock_gettime, clock, time);
	if (fake->steps_ns)
		fake->now_ns += *fake->steps_ns++;

	const uint64_t ns = fake->now_ns / (clock == CLOCK_THREAD_CPUTIME_ID ? 4 : 1);

	*time = (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
	return 0;
}

/* Takes longer after a switch: when another task walked last. */
static void walk(UNUSED struct working_set *set)
{
	const long walker = syscall(SYS_gettid);

	fake->now_ns += fake->walk_ns + (fake->last_walker != walker ? SWITCH_NS : 0);
	fake->last_walker = walker;
	fake->walks++;
}

static struct ring_spec spec_of(unsigned members)
{
	static const struct access known = { .walk = walk };
	static int cpus[MOST_MEMBERS];
	struct cpuset mask;

	assert_int_equal(affinity_get(&mask, &err), 0);
	for (size_t i = 0; i < MOST_MEMBERS; i++)
		cpus[i] = cpuset_last(&mask);
	return (struct ring_spec){ members, 1, .transport = &pipe_transport,
				   .working_set = { KIB, &known }, .cpus = cpus };
}

static int count_op(UNUSED struct op_state *state, uint64_t batches)
{
	fake->now_ns += batches * OP_BATCH * OP_NS;
	return 0;
}

struct request {
	struct ring_spec spec;
	bool as_lmbench;
};

static int take_run(const struct measurement *measurement, struct sample *sample, struct run *run,
		    struct error *why)
{
	static const struct lmbench_settings settings = { LMBENCH_REPETITIONS, .probed = true };
	static const struct op op = { "known", .loop = count_op };
	const struct request *request = measurement->context;
	const struct ring_spec *spec = &request->spec;
	struct member_report reports[MOST_MEMBERS];
	int rc;

	if (measurement->op)
		rc = timing_run(spec, &op, &sample->log, reports, why);
	else if (!request->as_lmbench)
		rc = paired_measure(spec, &sample->log, reports, why);
	else if ((rc = lmbench_overhead(spec, &settings, spec->members, &sample->log, why)) == 0)
		rc = lmbench_hop(spec, &settings, &sample->log, reports, why);
	if (rc == 0)
		sample_describe(sample, spec, reports, run);
	return rc;
}

/* One run, through the estimator, into the record. */
static void measure(struct request request, struct point *point, struct op_result *op)
{
	struct measurement measurement = { take_run, &request, point, op };
	struct cpu_speed speed = { 0 };

	assert_int_equal(measurement_run(&measurement, 0, &err), 0);
	for (size_t i = 0; i < measurement.samples.items[0].log.probes.count; i++)
		cpu_speed_add(&speed, &measurement.samples.items[0].log.probes.items[i], true);
	cpu_speed_update(&speed);
	estimator_classify(&measurement, &speed, WANT_FULL_SPEED);
	measurement_summarise(&measurement);
	measurement_free(&measurement);
	cpu_speed_free(&speed);
}

TEST(both_methods_give_the_known_hop_overhead_and_switch)
{
	static const unsigned counts[] = { 2, 3, MOST_MEMBERS };

	for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
		const unsigned members = counts[i / 2];
		struct point point;

		measure((struct request){ spec_of(members), i % 2 },
			schema_init(&point_schema, &point), NULL);
		assert_near(point.hop_ns.median, 1000 + SWITCH_NS, 0);
		assert_near(point.overhead_ns.median, 1000, 0);
		assert_near(point.switch_ns.median, SWITCH_NS, 0);
		assert_near(point.runs.items[0].cpu_share, fmin(members / 4.0, 1), 0.001);
		schema_clear(&point_schema, &point);
	}
}

TEST(an_operation_has_its_known_cost_and_cpu_share)
{
	struct op_result op;

	measure((struct request){ spec_of(1) }, NULL, schema_init(&op_result_schema, &op));
	assert_near(op.ns.median, OP_NS, 0);
	assert_near(op.runs.items[0].cpu_share, 0.25, 0.001);
	assert_int_equal(op.runs.items[0].disturbance, DISTURBANCE_CPU_SHARED);
	schema_clear(&op_result_schema, &op);
}

TEST(long_hops_get_fewer_laps_and_the_same_answer)
{
	fake->walk_ns = 5 * NS_PER_MS;
	for (int as_lmbench = 0; as_lmbench < 2; as_lmbench++) {
		struct point point;

		fake->walks = 0;
		measure((struct request){ spec_of(2), as_lmbench },
			schema_init(&point_schema, &point), NULL);
		assert_near(point.switch_ns.median, SWITCH_NS, 0);
		assert_in_range(fake->walks, 30, 70); /* 200 hops an interval would be thousands */
		schema_clear(&point_schema, &point);
	}
}

/* By each of these the clock moves, at a reading each. */
static void assert_probe_of(const uint64_t *steps_ns, size_t count)
{
	fake->steps_ns = steps_ns;

	const struct probe probe = probe_take();

	assert_ptr_equal(fake->steps_ns, steps_ns + count);
	fake->steps_ns = NULL;
	assert_near(probe.clock_hz, 3e9, 1e3);
	assert_near(probe.instructions_per_cycle, 4, 1e-5);
	assert_near(probe.call_cycles, 300, 1e-3);
	assert_near(probe_ns(&probe), 6000, 0.01);
}

TEST(the_probe_gives_the_clock_and_the_width_from_its_times)
{
	/* Three empty timings; additions that an interrupt hit; the NOPs; the calls; additions. */
	static const uint64_t steps_ns[] = {
		0, 30, 0, 20, 0, 30, 0, 9020, 0, 6020, 0, 4020, 0, 4020
	};

	assert_probe_of(steps_ns, COUNT_OF(steps_ns));
	assert_true(isnan(probe_take().clock_hz)); /* the clock stands still */
}

TEST(the_probe_grows_until_a_step_of_the_clock_is_lost_in_it)
{
	/* Three waits for a step of 100 ns. Then each work, and again at 12.8 µs or more. */
	static const uint64_t steps_ns[] = { 0,	    0, 0,    100, 0,	 100, 0,    0,
					     100,   0, 4100, 0,	  16000, 0,   5900, 0,
					     18000, 0, 4000, 0,	  16000, 0,   16000 };

	assert_probe_of(steps_ns, COUNT_OF(steps_ns));
}

/* Even beside a busy thread. Loops that the compiler left rolled up give about one. */
TEST(a_real_x86_core_runs_several_of_the_probes_instructions_a_cycle)
{
	unsigned wide = 0;

#ifndef __x86_64__
	skip();
#endif
	fake->is_on = false;
	for (unsigned i = 0; i < 1000; i++)
		wide += probe_take().instructions_per_cycle > 1.7;
	assert_in_range(wide, 500, 1000);
}

static int stop_at_once(UNUSED void *context, struct error *why)
{
	return error_set(why, -ETIME, "out of time");
}

static int note_member(void *count, UNUSED unsigned task, UNUSED const struct working_set *set,
		       UNUSED struct error *why)
{
	++*(_Atomic uint64_t *)count;
	return 0;
}

TEST(the_time_limit_holds_while_a_ring_is_forked)
{
	const struct member_hook hook = { note_member, .context = &fake->walks };
	const struct ring_spec spec = { 300, 1, .transport = &pipe_transport, .hooks = &hook,
					.tick = stop_at_once };
	struct run_log log = { 0 };

	assert_int_equal(paired_measure(&spec, &log, NULL, &err), -ETIME);
	assert_in_range(fake->walks, 0, 64);
}

static int start_fake_clock(UNUSED void **state)
{
	if (!fake)
		fake = shared_map(1, sizeof(*fake), &err);
	if (fake)
		*fake = (struct fake){ true, .walk_ns = 1000 };
	return fake ? 0 : -1;
}

#define FAKED(test) cmocka_unit_test_setup(test, start_fake_clock)

int main(void)
{
	const struct CMUnitTest tests[] = {
		FAKED(both_methods_give_the_known_hop_overhead_and_switch),
		FAKED(an_operation_has_its_known_cost_and_cpu_share),
		FAKED(long_hops_get_fewer_laps_and_the_same_answer),
		FAKED(the_probe_gives_the_clock_and_the_width_from_its_times),
		FAKED(the_probe_grows_until_a_step_of_the_clock_is_lost_in_it),
		FAKED(a_real_x86_core_runs_several_of_the_probes_instructions_a_cycle),
		FAKED(the_time_limit_holds_while_a_ring_is_forked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
