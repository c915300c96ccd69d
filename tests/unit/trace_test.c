/* The analysis of traces, on recorded and on made-up events. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/parse.h"
#include "common/text.h"
#include "harness/trace/timeline.h"

#define TWO_MEMBERS "member 0 0 10 0 0\nmember 0 0 11 1 0\n"

static const char *kind_name(size_t index)
{
	static const char *const names[] = { "member",	"waking", "switch", "interrupt",
					     "softirq", "exit",	  "enter",  "return" };

	return index < COUNT_OF(names) ? names[index] : NULL;
}

/* The lines are described in the fixture. */
static void parse_line(char *line, struct trace_events *events, struct timed_hops *timed)
{
	const char *kind = strsep(&line, " ");
	const char *cursor = line;
	uint64_t numbers[5] = { 0 };
	struct error err;

	for (size_t i = 0; i < COUNT_OF(numbers) && parse_digits(&cursor, &numbers[i]); i++)
		cursor += *cursor == ' ';
	if (text_equal(kind, "hop")) {
		*LIST_PUSH(*timed) =
			(struct stamped_hop){ numbers[0], numbers[1], (unsigned)numbers[2] };
		return;
	}

	const int index = choice_find(kind_name, "kind", kind, &err);
	struct trace_event *event = LIST_PUSH(*events);

	assert_true(index >= 0);
	*event = (struct trace_event){ numbers[0],	(enum trace_event_kind)index,
				       (int)numbers[1], (int)numbers[2],
				       (int)numbers[3], numbers[4] };
	snprintf(event->name, sizeof(event->name), "%s", text_trim(line + (cursor - line)));
}

static struct trace analyse_stream(FILE *in, uint64_t whole_from_ns, uint64_t whole_until_ns)
{
	struct trace_events events = { .whole_from_ns = whole_from_ns,
				       .whole_until_ns = whole_until_ns };
	struct timed_hops timed = { 0 };
	struct trace trace;

	assert_non_null(in);
	for (char line[200]; fgets(line, sizeof(line), in);)
		if (line[0] != '#')
			parse_line(line, &events, &timed);
	fclose(in);

	const struct cpuset cpus = { { 0x7 } };
	struct timeline *timeline = timeline_replay(&cpus, &events, &timed);

	analysis_fill(schema_init(&trace_schema, &trace), timeline);
	timeline_free(timeline);
	free(events.items);
	free(timed.items);
	return trace;
}

static struct trace analyse(const char *text)
{
	return analyse_stream(fmemopen((char *)text, strlen(text), "r"), 0, UINT64_MAX);
}

static struct trace analyse_recording(uint64_t whole_from_ns, uint64_t whole_until_ns)
{
	return analyse_stream(fopen("tests/fixtures/trace/planted.events", "r"), whole_from_ns,
			      whole_until_ns);
}

static void expect_source(const struct interference_list *sources, size_t rank, const char *kind,
			  const char *name, int64_t count, double total_ns, double longest_ns)
{
	assert_true(rank < sources->count);
	assert_string_equal(sources->items[rank].kind, kind);
	assert_string_equal(sources->items[rank].name, name);
	assert_int_equal(sources->items[rank].count, count);
	assert_near(sources->items[rank].total_ns, total_ns, 0);
	assert_near(sources->items[rank].longest_ns, longest_ns, 0);
}

TEST(a_recorded_hog_leads_the_sources_and_explains_the_worst_hop)
{
	struct trace trace = analyse_recording(0, UINT64_MAX);
	const struct worst_hop *worst = trace.worst_hops.items;

	assert_int_equal(trace.sources.count, 2);
	expect_source(&trace.sources, 0, "task", "planted-hog", 1, 516606, 516606);
	expect_source(&trace.sources, 1, "interrupt", "local_timer", 1, 3965, 3965);
	assert_int_equal(trace.worst_hops.count, ANALYSIS_WORST_HOPS);
	assert_near(worst[0].hop_ns, 552019, 0);
	assert_near(worst[0].at_ns, 28071 - 5637, 0);
	assert_int_equal(worst[0].switches, 2);
	expect_source(&worst[0].sources, 0, "task", "planted-hog", 1, 516606, 516606);
	assert_near(worst[1].hop_ns, 6119, 0);
	assert_int_equal(worst[1].sources.count, 0);
	schema_clear(&trace_schema, &trace);
}

TEST(recorded_hops_are_taken_apart)
{
	struct trace trace = analyse_recording(0, UINT64_MAX);

	assert_int_equal(trace.hop_ns.samples, 13);
	assert_int_equal(trace.wake_to_run_ns.samples, 7);
	assert_near(trace.wake_to_run_ns.min, 2313, 0);
	assert_near(trace.wake_to_run_ns.max, 12659, 0);
	assert_int_equal(trace.on_cpu_ns.samples, 13);
	assert_near(trace.on_cpu_ns.max, 60459 - 41140, 0);
	assert_near(trace.switches.per_hop, 14.0 / 13, 0.001);
	assert_int_equal(trace.switches.extra, 1);
	assert_int_equal(trace.switches.hops_with_extra, 1);
	assert_int_equal(trace.switches.preempted_by_member, 7);
	assert_int_equal(trace.switches.preempted_by_other, 1);
	assert_int_equal(trace.schedule_ns.samples, 0);
	schema_clear(&trace_schema, &trace);
}

TEST(hops_after_a_loss_are_left_out)
{
	struct trace trace = analyse_recording(0, 60000);

	assert_int_equal(trace.hop_ns.samples, 6);
	assert_int_equal(trace.sources.count, 0);
	schema_clear(&trace_schema, &trace);
}

TEST(hops_whose_events_were_overwritten_are_left_out)
{
	struct trace trace = analyse_recording(28071, UINT64_MAX);

	assert_in_range(trace.hop_ns.samples, 1, 12);
	assert_near(trace.worst_hops.items[0].at_ns, 0, 0);
	assert_string_equal(trace.worst_hops.items[0].sources.items[0].name, "planted-hog");
	schema_clear(&trace_schema, &trace);
}

TEST(schedule_is_timed_across_the_switch_and_never_across_a_sleep)
{
	struct trace trace = analyse(TWO_MEMBERS "hop 50 9000 1\n"
						 "enter 100 0 10\n"
						 "enter 120 1 77\n" /* another CPU */
						 "switch 150 0 10 11 0 ring\n"
						 "return 190 0 11\n"
						 "enter 1000 0 11\n" /* by way of idle */
						 "switch 1050 0 11 0 0 swapper\n"
						 "switch 5000 0 0 10 1 ring\n"
						 "return 5040 0 10\n"
						 "enter 6000 0 10\n" /* with no switch */
						 "return 6010 0 10\n");

	assert_int_equal(trace.schedule_ns.samples, 1);
	assert_near(trace.schedule_ns.max, 90, 0);
	assert_int_equal(trace.sources.count, 0);
	schema_clear(&trace_schema, &trace);
}

TEST(nested_sources_are_charged_their_own_time_only)
{
	struct trace trace =
		analyse(TWO_MEMBERS "hop 50 2000 1\n"
				    "exit 60 0 10\n" /* its entry came before the trace */
				    "switch 100 0 10 99 1 a daemon\n"
				    "softirq 200 0 99 0 0 NET_RX\n"
				    "interrupt 300 0 99 0 0 eth0\n"
				    "exit 350 0 99\n"
				    "exit 500 0 99\n"
				    "switch 1000 0 99 98 0 a daemon\n"
				    "switch 1100 0 98 11 0 ring\n");

	assert_int_equal(trace.sources.count, 3);
	expect_source(&trace.sources, 0, "task", "a daemon", 2, 700, 600);
	assert_int_equal(trace.sources.items[0].pid, 99);
	assert_int_equal(trace.sources.items[0].pids.count, 2);
	assert_int_equal(trace.sources.items[1].pid, UNKNOWN_COUNT);
	expect_source(&trace.sources, 1, "softirq", "NET_RX", 1, 250, 250);
	expect_source(&trace.sources, 2, "interrupt", "eth0", 1, 50, 50);
	schema_clear(&trace_schema, &trace);
}

TEST(what_runs_while_the_ring_rests_is_no_interference)
{
	struct trace trace = analyse(TWO_MEMBERS "hop 50 100 0\nhop 1000 1100 1\n"
						 "waking 90 0 10 11\n"
						 "switch 200 0 10 99 0 daemon\n"
						 "switch 1030 0 99 11 0 ring\n");

	expect_source(&trace.sources, 0, "task", "daemon", 1, 30, 30);
	assert_int_equal(trace.wake_to_run_ns.samples, 0);
	assert_near(trace.elapsed_ns, 150, 0);
	schema_clear(&trace_schema, &trace);
}

TEST(a_hop_is_blamed_only_on_what_was_in_its_way)
{
	struct trace trace = analyse(TWO_MEMBERS "member 0 2 12 2 0\n"
						 "hop 50 1000 1\n"
						 "switch 10 0 0 10 0 ring\n"
						 "switch 20 2 0 12 0 ring\n"
						 "switch 60 2 12 98 0 bystander\n"
						 "switch 61 1 0 97 0 early\n"
						 "switch 64 1 97 0 0 swapper\n"
						 "waking 65 0 10 11\n"
						 "switch 70 0 10 96 0 late\n"
						 "switch 800 1 0 99 0 cause\n"
						 "switch 900 1 99 11 0 ring\n");

	expect_source(&trace.sources, 0, "task", "bystander", 1, 940, 940);
	assert_int_equal(trace.worst_hops.items[0].sources.count, 1);
	expect_source(&trace.worst_hops.items[0].sources, 0, "task", "cause", 1, 100, 100);
	schema_clear(&trace_schema, &trace);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_recorded_hog_leads_the_sources_and_explains_the_worst_hop),
		cmocka_unit_test(recorded_hops_are_taken_apart),
		cmocka_unit_test(hops_after_a_loss_are_left_out),
		cmocka_unit_test(hops_whose_events_were_overwritten_are_left_out),
		cmocka_unit_test(schedule_is_timed_across_the_switch_and_never_across_a_sleep),
		cmocka_unit_test(nested_sources_are_charged_their_own_time_only),
		cmocka_unit_test(what_runs_while_the_ring_rests_is_no_interference),
		cmocka_unit_test(a_hop_is_blamed_only_on_what_was_in_its_way),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
