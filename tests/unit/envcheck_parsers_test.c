/* The kernel's text formats, parsed from buffers. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "common/host/host_files.h"
#include "envcheck/host/activity.h"
#include "envcheck/host/kernel/kernel.h"
#include "envcheck/host/subject.h"

static void assert_cpus(const struct cpuset *cpus, const char *expected)
{
	char *list = cpuset_format_list(cpus);

	assert_string_equal(list, expected);
	free(list);
}

static struct interrupts parse_table(const char *text)
{
	struct interrupts table;
	struct error err;

	assert_int_equal(interrupts_parse(text, &table, &err), 0);
	return table;
}

TEST(columns_are_mapped_by_their_labels)
{
	struct interrupts table = parse_table("  CPU1  CPU5\n"
					      " 10: 4000000000 7  GICv3 27 Level  arch_timer\n"
					      " 14: 1 2  IO-APIC 4-edge  ttyS0, 8250 aux\n"
					      "IPI0:2768808080 9  Rescheduling interrupts\n"
					      "Err: 3\n");
	const struct cpuset five = cpuset_of(5);

	assert_int_equal(table.rows.count, 3);
	assert_false(table.rows.items[0].is_device);
	assert_true(table.rows.items[1].is_device);
	assert_string_equal(table.rows.items[1].name, "ttyS0, 8250 aux");
	assert_int_equal(interrupts_on(&table, &table.rows.items[1], &five), 2);
	assert_int_equal(table.rows.items[2].irq, INTERRUPT_NAMED);
	assert_int_equal(table.rows.items[2].counts[0], 2768808080U);
	interrupts_free(&table);
}

TEST(a_table_that_is_cut_short_is_refused)
{
	static const char *const texts[] = {
		"",
		"CPU0 CP",
		"CPU0 CPU1\n",
		"CPU0 CPU1\n 1",
		"CPU0 CPU1\n 1: 5\n",
		"CPU0 CPU1\n 1: 5 6 IO-AP",
		"CPU1 CPU0\n 1: 5 6 x\n",
		"CPU9999\n 1: 5 x\n",
	};
	struct interrupts table;
	struct error err;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		assert_int_equal(interrupts_parse(texts[i], &table, &err), -EBADMSG);
}

TEST(rises_survive_wraps_resets_and_hotplug)
{
	struct interrupts before = parse_table("CPU0 CPU2\n 1: 4294967295 50 a\n 3: 900 0 c\n");
	struct interrupts after =
		parse_table("CPU0 CPU1 CPU2\n 1: 4 77 53 a\n 2: 6 0 0 b\n 3: 2 0 0 c\n");

	interrupts_subtract(&after, &before);
	assert_memory_equal(after.rows.items[0].counts, ((uint32_t[]){ 5, 0, 3 }), 12);
	assert_int_equal(after.rows.items[1].counts[0], 6);
	assert_int_equal(after.rows.items[2].counts[0], 2);
	interrupts_free(&before);
	interrupts_free(&after);
}

TEST(the_command_line_is_split_as_the_kernel_splits_it)
{
	struct cmdline cmdline;

	cmdline_parse("x=\"a idle=halt\" \"nohz-full=1 2\" preempt=none preempt=\"full\" nosmt "
		      "tuned.non_isolcpus=3 -- isolcpus=4",
		      &cmdline);
	assert_null(cmdline_value(&cmdline, "idle"));
	assert_string_equal(cmdline_value(&cmdline, "nohz_full"), "1 2");
	assert_string_equal(cmdline_value(&cmdline, "preempt"), "full");
	assert_string_equal(cmdline_value(&cmdline, "nosmt"), "");
	assert_null(cmdline_value(&cmdline, "isolcpus"));
	cmdline_free(&cmdline);
}

TEST(isolation_follows_the_kernels_rules)
{
	static const struct {
		const char *line, *domain, *nohz;
		bool faulty;
	} cases[] = {
		{ "isolcpus=1-N:2/4", "1-2,5-6", "", false },
		{ "isolcpus=managed_irq,2-7", "", "", false },
		{ "isolcpus=nohz,domain,2", "2", "2", false },
		{ "isolcpus=domian,2", "2", "", true },
		{ "isolcpus=managed-irq,2", "", "", true },
		{ "isolcpus=N", "", "", true },
		{ "isolcpus=2-8", "", "", true },
		{ "isolcpus=0-7", "1-7", "", true },
		{ "isolcpus=2 nohz_full=3", "2", "3", false },
		{ "nohz_full=3 isolcpus=nohz,domain,2", "", "3", true },
	};
	struct cpuset all;
	struct error err;

	assert_int_equal(cpuset_parse_list("0-7", CPU_NONE, &all, &err), 0);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct isolation_request request;
		struct cmdline cmdline;

		cmdline_parse(cases[i].line, &cmdline);
		cmdline_isolation(&cmdline, &all, &all, (struct isolation_rules){ 0 }, &request);
		assert_cpus(&request.domain, cases[i].domain);
		assert_cpus(&request.nohz, cases[i].nohz);
		assert_int_equal(request.faults.length > 0, cases[i].faulty);
		text_free(&request.faults);
		cmdline_free(&cmdline);
	}
}

TEST(cpuinfo_describes_the_cpu_that_is_asked_for)
{
	struct cpuinfo info;

	cpuinfo_parse("processor\t: 0\ncpu family\t: 6\nmodel name\t: Big\nflags\t: pcid\n\n"
		      "processor\t: 1\ncpu family\t: 6\nmodel name\t: Small\nflags\t: invpcid lm\n",
		      1, &info);
	assert_string_equal(info.model, "Small");
	assert_false(cpuinfo_has_flag(&info, "pcid"));
	assert_true(cpuinfo_has_flag(&info, "lm"));
	cpuinfo_free(&info);
}

TEST(waiting_and_steal_are_not_busy_time)
{
	struct cpu_times times;
	struct error err;

	assert_int_equal(proc_stat_parse("cpu 1\ncpu2 1 2 4 8 16 32 64 128 256 0\n", &times, &err),
			 0);
	assert_int_equal(times.count, 3);
	assert_int_equal(times.items[2].busy, 103);
	assert_int_equal(times.items[2].steal, 128);
	assert_int_equal(times.items[2].total, 255);
	free(times.items);
}

TEST(memory_fields_are_whole_words)
{
	assert_int_equal(meminfo_field_bytes("inactive_file 1\nactive_file 2\n", "active_file"), 2);
	assert_int_equal(meminfo_field_bytes("Node 3 MemTotal:   4 kB\n", "MemTotal:"), 4096);
	assert_int_equal(meminfo_field_bytes("MemFree: 4 kB\n", "MemTotal:"), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(columns_are_mapped_by_their_labels),
		cmocka_unit_test(a_table_that_is_cut_short_is_refused),
		cmocka_unit_test(rises_survive_wraps_resets_and_hotplug),
		cmocka_unit_test(the_command_line_is_split_as_the_kernel_splits_it),
		cmocka_unit_test(isolation_follows_the_kernels_rules),
		cmocka_unit_test(cpuinfo_describes_the_cpu_that_is_asked_for),
		cmocka_unit_test(waiting_and_steal_are_not_busy_time),
		cmocka_unit_test(memory_fields_are_whole_words),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
