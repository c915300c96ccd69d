/* What is concluded from figures that the test chooses. */
#include "tests/unit/unit.h"

#include "common/text.h"
#include "harness/measure/ops/ops.h"

static struct document doc;

static int start(UNUSED void **state)
{
	document_init(&doc);
	LIST_ADD_RECORD(doc.hosts, &host_schema);
	return 0;
}

static int finish(UNUSED void **state)
{
	document_clear(&doc);
	return 0;
}

static struct op_result *measured(const char *name, double ns, const char *system_call)
{
	struct op_result *result = LIST_ADD_RECORD(doc.ops, &op_result_schema);

	result->name = alloc_string(name);
	result->status = FIGURE_STABLE;
	result->ns = (struct figure){ ns, ns * 0.99, ns * 1.01, ns * 0.98 };
	result->system_call = alloc_string(system_call);
	return result;
}

/* The latest with that id. */
static const char *finding(const char *id, enum guest guest)
{
	findings_draw(&doc, guest);
	for (size_t i = doc.findings.count; i--;)
		if (text_equal(doc.findings.items[i].id, id))
			return doc.findings.items[i].text;
	return NULL;
}

TEST(nothing_is_said_without_evidence)
{
	measured("add", 0.3, NULL);
	measured("cpuid", 2000, NULL)->status = FIGURE_FAILED;
	measured("readv", 20, NULL);
	findings_draw(&doc, GUEST_YES);
	assert_int_equal(doc.findings.count, 0);
}

TEST(the_proof_decides_the_route_and_not_the_time)
{
	measured("clock-vdso", 13, OP_CALL_MADE);
	measured("gettimeofday", 900, OP_CALL_NONE);
	measured("sched-getcpu", 2, NULL);
	assert_contains(finding("clock-route", GUEST_NO), "clock-vdso (13.0 ns) enters the kernel");
	assert_true(doc.findings.items[0].warning);
	assert_contains(finding("clock-route", GUEST_NO), "gettimeofday (900 ns) stays out");
	assert_contains(finding("getcpu-route", GUEST_NO), "may or may not enter");
}

TEST(a_cached_getpid_is_seen_by_proof_or_by_time)
{
	measured("getpid-syscall", 100, NULL);

	struct op_result *libc = measured("getpid-libc", 2, NULL);

	assert_contains(finding("getpid-cache", GUEST_NO), "by its time, libc caches");
	libc->system_call = alloc_string(OP_CALL_MADE);
	assert_contains(finding("getpid-cache", GUEST_NO), "libc does not cache getpid: a seccomp");
}

TEST(a_slow_instruction_traps_only_in_a_guest)
{
	measured("cpuid", 1500, NULL);
	measured("rdtscp", 12, NULL);
	assert_contains(finding("cpuid-trap", GUEST_YES), "cpuid traps to the hypervisor");
	assert_contains(finding("cpuid-trap", GUEST_NO), "slowed by microcode, or by");
	assert_contains(finding("rdtscp-trap", GUEST_YES), "no sign of a trap");
}

TEST(a_difference_within_the_intervals_is_noise)
{
	measured("getpid-syscall", 100, NULL);

	struct op_result *filtered = measured("getpid-seccomp", 130, NULL);

	assert_contains(finding("seccomp-cost", GUEST_NO), "adds 30.0 ns (30%)");
	filtered->ns.ci_low = 100;
	assert_contains(finding("seccomp-cost", GUEST_NO), "smaller than the noise");
}

TEST(batching_can_also_lose_and_unstable_figures_are_named)
{
	measured("read-each", 200, NULL);
	measured("readv", 20, NULL);
	measured("io-uring", 250, NULL)->status = FIGURE_UNSTABLE;
	assert_contains(
		finding("batching-gain", GUEST_NO),
		"readv saves 180 ns (90.0%); io-uring adds 50.0 ns (25.0%). (From unstable");
}

TEST(mitigations_are_named_only_where_the_check_could_read_them)
{
	struct check_result *check =
		LIST_ADD_RECORD(doc.hosts.items[0].checks, &check_result_schema);

	check->id = alloc_string("mitigations");
	check->observed = alloc_string("KPTI");
	measured("getpid-syscall", 300, NULL);
	assert_null(finding("mitigations-paid", GUEST_NO));
	check->status = CHECK_PASS;
	assert_contains(finding("mitigations-paid", GUEST_NO),
			": KPTI. A system call takes 300 ns");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(nothing_is_said_without_evidence),
		CASE(the_proof_decides_the_route_and_not_the_time),
		CASE(a_cached_getpid_is_seen_by_proof_or_by_time),
		CASE(a_slow_instruction_traps_only_in_a_guest),
		CASE(a_difference_within_the_intervals_is_noise),
		CASE(batching_can_also_lose_and_unstable_figures_are_named),
		CASE(mitigations_are_named_only_where_the_check_could_read_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
