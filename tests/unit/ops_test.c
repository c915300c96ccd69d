/* The operations themselves, and try_op(), which keeps them from crashing the program. */
#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>

#include "lat/ops/op.h"

#define TRIES 40U
#define GROWTH 16U

static struct error err;

/* Interruptions only ever add time, so the least of many tries holds on a busy machine too. */
static double least_ns(const struct op *op, struct op_state *opened, uint64_t batches)
{
	uint64_t least = UINT64_MAX;

	for (unsigned i = 0; i < TRIES; i++) {
		uint64_t elapsed_ns = 0;

		if (op_repeat(op, opened, batches, &elapsed_ns, &err) < 0)
			return NAN;
		least = MIN(least, elapsed_ns);
	}
	return (double)least;
}

/* An operation must have a process of its own, and try_op() gives it one. */
static const struct op *growing;

static int check_growth(struct op_state *opened, struct error *why)
{
	uint64_t batches = 1;

	if (op_open(growing, opened, why) < 0)
		return -EINVAL;
	while (batches < 4096 && least_ns(growing, opened, batches) < 5000)
		batches *= 2;

	const double few_ns = least_ns(growing, opened, batches);
	const double many_ns = least_ns(growing, opened, GROWTH * batches);
	const double each_ns = many_ns / (double)(GROWTH * batches * OP_BATCH);

	/* No CPU does 50 of anything in a nanosecond: a loop with its work removed would. */
	if (many_ns > few_ns * GROWTH / 4 && each_ns > 0.02)
		return 0;
	return error_set(why, -ERANGE, "%.0f ns, and %.0f ns for %u times as many; %.3f ns each",
			 few_ns, many_ns, GROWTH, each_ns);
}

static int do_nothing(UNUSED struct op_state *opened, UNUSED uint64_t batches)
{
	return 0;
}

static int try_growth(const struct op *op)
{
	growing = op;
	return try_op_run(&(struct op){ "growth", .open = check_growth, .loop = do_nothing }, &err);
}

TEST(time_grows_with_the_count)
{
	size_t tried = 0;

	for (size_t i = 0; op_at(i); i++) {
		if (!op_at(i)->loop || try_op_run(op_at(i), &err) < 0)
			continue;
		if (try_growth(op_at(i)) < 0)
			fail_msg("%s: %s", op_name(i), err.message);
		tried++;
	}
	assert_true(tried >= 15);
}

TEST(a_loop_without_work_would_be_found_out)
{
	assert_true(try_growth(&(struct op){ "empty", .loop = do_nothing }) < 0);
}

TEST(each_page_is_a_fault_every_time)
{
	struct rusage before, after;
	struct op_state opened = { 0 };

	getrusage(RUSAGE_SELF, &before);
	for (int i = 0; i < 3; i++)
		assert_int_equal(op_repeat(&page_fault_op, &opened, 64, NULL, &err), 0);
	getrusage(RUSAGE_SELF, &after);
	assert_in_range(after.ru_minflt - before.ru_minflt, 3 * 64 * OP_BATCH, 4 * 64 * OP_BATCH);
}

static int fatal_signal;

static int die(UNUSED struct op_state *opened, UNUSED uint64_t batches)
{
	return raise(fatal_signal);
}

static int try_signal(int number)
{
	fatal_signal = number;
	return try_op_run(&(struct op){ "fatal", .loop = die }, &err);
}

TEST(a_fault_is_a_reason_to_skip)
{
	assert_int_equal(try_signal(SIGILL), -EOPNOTSUPP);
	assert_contains(err.message, "lacks the instruction");
	assert_int_equal(try_signal(SIGSEGV), -EOPNOTSUPP);
	assert_contains(err.message, "SIGSEGV");
	assert_int_equal(try_signal(SIGSYS), -EOPNOTSUPP);
	assert_contains(err.message, "seccomp");
}

TEST(a_kill_from_outside_is_not)
{
	assert_int_equal(try_signal(SIGKILL), -ECHILD);
	assert_contains(err.message, "killed by signal 9");
}

static int disable_counter(UNUSED struct op_state *opened, struct error *why)
{
	if (prctl(PR_SET_TSC, (unsigned long)PR_TSC_SIGSEGV) < 0)
		return error_set(why, -EINVAL, "no switch");
	return 0;
}

TEST(a_disabled_counter_is_skipped)
{
	const struct op op = { "disabled", cycle_counter_op.lacking, .open = disable_counter,
			       .loop = cycle_counter_op.loop };

	assert_int_equal(try_op_run(&op, &err), -EOPNOTSUPP);
	if (op.lacking || strstr(err.message, "no switch"))
		skip();
	assert_contains(err.message, "SIGSEGV");
}

TEST(the_filter_tells_a_system_call_from_none)
{
	if (try_op_run(&getpid_seccomp_op, &err) < 0)
		skip();
	assert_int_equal(try_op_makes_system_call(&add_op, &err), 0);
	assert_int_equal(try_op_makes_system_call(&getpid_syscall_op, &err), 1);
	assert_int_equal(try_op_makes_system_call(&clock_syscall_op, &err), 1);
	assert_int_equal(try_op_makes_system_call(&getcpu_syscall_op, &err), 1);
}

TEST(the_vdso_is_read_without_the_dynamic_linker)
{
	long (*clock)(clockid_t, struct timespec *) =
		(long (*)(clockid_t, struct timespec *))vdso_find("__vdso_clock_gettime");
	struct timespec now = { 0 };

	assert_null(vdso_find("__vdso_no_such_thing"));
	if (!clock || sizeof(long) != sizeof(time_t))
		skip();
	else
		clock(CLOCK_REALTIME, &now);
	assert_near((double)now.tv_sec, (double)time(NULL), 60);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(time_grows_with_the_count),
		cmocka_unit_test(a_loop_without_work_would_be_found_out),
		cmocka_unit_test(each_page_is_a_fault_every_time),
		cmocka_unit_test(a_fault_is_a_reason_to_skip),
		cmocka_unit_test(a_kill_from_outside_is_not),
		cmocka_unit_test(a_disabled_counter_is_skipped),
		cmocka_unit_test(the_filter_tells_a_system_call_from_none),
		cmocka_unit_test(the_vdso_is_read_without_the_dynamic_linker),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
