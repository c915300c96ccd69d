/* From made-up events and spikes to sources, senders and remedies. */
#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/text.h"
#include "harness/latency/record.h"
#include "harness/trace/replay.h"

enum {
	TARGET = 4,
	OTHER_CPU = 0,
	MEMBER = 10,
	WORKER = 20,
	SNIFFER = 812
};

#define FUNCTION UINT64_C(0xffffffff81000100)
#define WORK UINT64_C(0xffff888000000200)

struct bench {
	struct attribution attribution;
	struct replay *replay;
};

static void take_slice(void *attribution, const struct slice *slice)
{
	attribution_add_slice(attribution, slice);
}

static void happen(struct bench *bench, struct trace_event event)
{
	replay_event(bench->replay, &event);
}

static struct bench *new_bench(enum latency_test test)
{
	struct bench *bench = alloc_zeroed(1, sizeof(*bench));
	const struct cpuset cpus = cpuset_of(TARGET);

	bench->attribution.test = test;
	bench->attribution.began_ns = 100;
	bench->replay = replay_new(&cpus, take_slice, &bench->attribution);
	happen(bench, (struct trace_event){ 1, EVENT_SWITCH, TARGET, 0, MEMBER, .name = "ring" });
	happen(bench, (struct trace_event){ 2, EVENT_MEMBER, TARGET, MEMBER });
	return bench;
}

static void free_bench(struct bench **bench)
{
	replay_free((*bench)->replay);
	attribution_free(&(*bench)->attribution);
	free(*bench);
}

static void on_target(struct bench *bench, uint64_t at_ns, enum trace_event_kind kind, int other,
		      const char *name)
{
	struct trace_event event = { at_ns, kind, TARGET, MEMBER, other, .key = FUNCTION };

	snprintf(event.name, sizeof(event.name), "%s", name);
	happen(bench, event);
}

/* An interrupt of 1 µs, which calls `function` unless that is NULL. */
static void interrupt(struct bench *bench, uint64_t at_ns, const char *vector,
		      enum trace_event_kind call, const char *function)
{
	on_target(bench, at_ns, EVENT_INTERRUPT_ENTRY, 0, vector);
	if (function)
		on_target(bench, at_ns + 100, call, 0, function);
	on_target(bench, at_ns + 1000, EVENT_HANDLER_EXIT, 0, "");
}

static void tick(struct bench *bench, uint64_t at_ns)
{
	interrupt(bench, at_ns, "local_timer", EVENT_TIMER_FUNCTION, "tick_nohz_handler");
}

static const char *gap(struct bench *bench, uint64_t from_ns, uint64_t ns)
{
	return attribution_charge(&bench->attribution, from_ns, from_ns + ns, (double)ns);
}

static void release(struct latency *latency)
{
	schema_clear(&latency_schema, latency);
}

/* Each source is "kind name count total", and then "<name:pid:count" for each sender. */
static void expect_list(const struct interference_list *sources, const char *expected)
{
	SCOPED(text_free) struct text text = { 0 };

	list_for_each(source, *sources) {
		text_add_item(&text, ", ", "%s %s %d %.0f", source->kind, source->name,
			      (int)source->count, fmax(source->total_ns, 0));
		list_for_each(sender, source->senders)
			text_add(&text, " <%s:%d:%d", sender->name, (int)sender->pid,
				 (int)sender->count);
	}
	assert_string_equal(text_string(&text), expected);
}

static void expect(const struct bench *bench, uint64_t interruptions, const char *expected)
{
	SCOPED(release) struct latency latency;

	schema_init(&latency_schema, &latency);
	latency.sources = tally_sources(&bench->attribution.tally);
	expect_list(&latency.sources, expected);
	assert_int_equal(bench->attribution.interruptions, interruptions);
}

TEST(a_gap_without_an_event_is_outside_and_no_interruption)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	assert_string_equal(gap(bench, 1000, 700), "outside");
	expect(bench, 0, "outside outside 1 700");
}

TEST(an_interrupt_is_charged_its_way_in_and_out_but_no_longer_absence)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	tick(bench, 9000);
	assert_string_equal(gap(bench, 1000, 1000 + ATTRIBUTION_EDGE_NS), "tick");
	expect(bench, 1, "timer tick 1 11000");
	tick(bench, 109000);
	assert_string_equal(gap(bench, 101000, 1001 + ATTRIBUTION_EDGE_NS), "outside");
	expect(bench, 2, "timer tick 2 12000, outside outside 1 10001");
}

TEST(the_visits_of_one_gap_share_it_and_are_one_interruption)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	interrupt(bench, 2000, "eth0", 0, NULL);
	on_target(bench, 3000, EVENT_SWITCH, 99, "make");
	tick(bench, 4000);
	on_target(bench, 7000, EVENT_SWITCH, MEMBER, "ring");
	assert_string_equal(gap(bench, 1000, 10000), "make");
	expect(bench, 1, "task make 1 6000, irq eth0 1 2000, timer tick 1 2000");
}

TEST(a_ring_may_report_a_later_stall_first)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_RING);

	tick(bench, 1000);
	interrupt(bench, 5000, "eth0", 0, NULL);
	assert_string_equal(gap(bench, 5000, 1000), "eth0");
	attribution_settle(&bench->attribution, 500);
	assert_string_equal(gap(bench, 1000, 1000), "tick");
}

TEST(each_call_of_one_handler_is_a_source)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	on_target(bench, 1000, EVENT_INTERRUPT_ENTRY, 0, "local_timer");
	on_target(bench, 1100, EVENT_TIMER_FUNCTION, 0, "tick_sched_timer");
	on_target(bench, 1700, EVENT_TIMER_FUNCTION, 0, "watchdog_timer_fn");
	on_target(bench, 2000, EVENT_HANDLER_EXIT, 0, "");
	gap(bench, 1000, 1000);
	expect(bench, 1, "timer tick 1 700, timer watchdog_timer_fn 1 300");
}

TEST(a_call_without_a_traced_handler_still_counts)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	on_target(bench, 1500, EVENT_TIMER_FUNCTION, 0, "tick_sched_timer");
	gap(bench, 1000, 3000);
	expect(bench, 1, "timer tick 1 3000");
}

static void patch_text_from(struct bench *bench, uint64_t at_ns, int pid)
{
	happen(bench, (struct trace_event){ at_ns, EVENT_IPI_SENT, OTHER_CPU, pid, TARGET,
					    .name = "kworker/0:1", FUNCTION });
	interrupt(bench, at_ns + 500, "call_function", EVENT_IPI_FUNCTION, "do_sync_core");
	gap(bench, at_ns, 2000);
}

TEST(an_ipi_from_a_worker_is_put_down_to_the_task_that_queued_the_work)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	happen(bench, (struct trace_event){ 200, EVENT_WORK_QUEUED, OTHER_CPU, SNIFFER,
					    .name = "sniffer", WORK });
	happen(bench, (struct trace_event){ 300, EVENT_WORK_START, OTHER_CPU, WORKER,
					    .name = "netstamp_clear", WORK });
	patch_text_from(bench, 1000, WORKER);
	patch_text_from(bench, 4000, WORKER);
	happen(bench, (struct trace_event){ 7000, EVENT_WORK_END, OTHER_CPU, WORKER });
	patch_text_from(bench, 8000, WORKER);
	patch_text_from(bench, 11000, EVENT_IDLE_PID); /* as from an interrupt */
	expect(bench, 4, "ipi do_sync_core 4 8000 <sniffer:812:2 <kworker/0:1:20:1");
}

TEST(a_work_item_has_its_function_and_its_sender_also_after_a_preemption)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	happen(bench, (struct trace_event){ 200, EVENT_WORK_QUEUED, OTHER_CPU, SNIFFER,
					    .name = "sysctl", WORK });
	on_target(bench, 1000, EVENT_SWITCH, WORKER, "kworker/4:1");
	happen(bench, (struct trace_event){ 1200, EVENT_WORK_START, TARGET, WORKER,
					    .name = "refresh_vm_stats", WORK });
	on_target(bench, 2000, EVENT_SWITCH, MEMBER, "ring");
	on_target(bench, 5000, EVENT_SWITCH, WORKER, "kworker/4:1");
	on_target(bench, 5500, EVENT_SWITCH, MEMBER, "ring");
	gap(bench, 1000, 1000);
	gap(bench, 5000, 500);
	expect(bench, 2, "workqueue refresh_vm_stats 2 1500 <sysctl:812:2");
}

TEST(a_sender_from_before_a_loss_is_not_blamed)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	happen(bench, (struct trace_event){ 200, EVENT_IPI_SENT, OTHER_CPU, SNIFFER, TARGET,
					    .name = "sniffer", FUNCTION });
	happen(bench, (struct trace_event){ 300, EVENT_LOST, OTHER_CPU });
	interrupt(bench, 1000, "call_function", EVENT_IPI_FUNCTION, "do_sync_core");
	gap(bench, 1000, 1000);
	expect(bench, 1, "ipi do_sync_core 1 1000");
}

TEST(a_sender_is_the_one_that_aimed_at_this_cpu)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	happen(bench, (struct trace_event){ 200, EVENT_IPI_SENT, OTHER_CPU, SNIFFER, TARGET,
					    .name = "waker" });
	happen(bench, (struct trace_event){ 300, EVENT_IPI_SENT, OTHER_CPU, 99, TARGET + 1,
					    .name = "bystander" });
	interrupt(bench, 1000, "reschedule", 0, NULL);
	gap(bench, 1000, 1000);
	expect(bench, 1, "ipi reschedule 1 1000 <waker:812:1");
}

TEST(a_task_from_before_a_loss_is_not_charged_with_what_follows)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	on_target(bench, 200, EVENT_SWITCH, 99, "make");
	on_target(bench, 900, EVENT_LOST, 0, "");
	tick(bench, 2000);
	gap(bench, 1000, 2000);
	expect(bench, 1, "timer tick 1 2000");
}

TEST(a_gap_whose_events_were_lost_is_not_called_outside)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	bench->attribution.unknown_until_ns = 2000;
	assert_null(gap(bench, 1999, 1));
	gap(bench, 2000, 500);
	expect(bench, 0, "outside outside 1 500");
}

TEST(a_visit_waits_for_its_spike_and_counts_without_one_only_within_the_test)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);

	bench->attribution.began_ns = 5000;
	tick(bench, 1000);
	tick(bench, 6000);
	tick(bench, 9000);
	attribution_settle(&bench->attribution, 8000);
	expect(bench, 1, "timer tick 1 0");
	gap(bench, 8500, 2000);
	attribution_settle(&bench->attribution, 20000);
	expect(bench, 2, "timer tick 2 2000");
	assert_int_equal(bench->attribution.waiting.count, 0);
}

TEST(idle_time_and_a_sleeper_s_timer_are_the_timer_test_s_own)
{
	static const char *const expected[] = {
		[LATENCY_TIMER] = "outside outside 1 4000",
		[LATENCY_SPIN] = "task <idle> 1 3000, timer hrtimer_wakeup 1 1000",
	};

	for (enum latency_test test = LATENCY_TIMER; test <= LATENCY_SPIN; test++) {
		SCOPED(free_bench) struct bench *bench = new_bench(test);

		on_target(bench, 1000, EVENT_SWITCH, EVENT_IDLE_PID, "swapper/4");
		interrupt(bench, 2000, "local_timer", EVENT_TIMER_FUNCTION, "hrtimer_wakeup");
		on_target(bench, 5000, EVENT_SWITCH, MEMBER, "ring");
		gap(bench, 1000, 4000);
		expect(bench, test == LATENCY_SPIN, expected[test]);
	}
}

TEST(ever_new_names_fill_no_memory_and_lose_no_time)
{
	SCOPED(free_bench) struct bench *bench = new_bench(LATENCY_SPIN);
	SCOPED(release) struct latency latency;
	const int more = 50;

	for (int i = 1; i <= (int)TALLY_MOST_SOURCES + more; i++) {
		SCOPED_FREE char *name = alloc_printf("job-%d", i);
		const uint64_t at_ns = 1000 * (uint64_t)i;

		on_target(bench, at_ns, EVENT_SWITCH, 1000 + i, name);
		on_target(bench, at_ns + 500, EVENT_SWITCH, MEMBER, "ring");
		gap(bench, at_ns, 500);
	}
	schema_init(&latency_schema, &latency);
	latency.sources = tally_sources(&bench->attribution.tally);
	assert_int_equal(latency.sources.count, TALLY_MOST_SOURCES + 1);
	assert_string_equal(latency.sources.items->name, SOURCE_NAME_OTHERS);
	assert_near(latency.sources.items->total_ns, 500 * more, 0);
}

static void charge(struct tally *tally, const char *name, int pid, struct sender sender, double ns)
{
	static uint64_t visits;
	struct slice slice = {
		.visit = ++visits, .actor = ACTOR_TASK, .number = pid, .sender = sender
	};

	snprintf(slice.name, sizeof(slice.name), "%s", name);
	tally_add(tally, &slice, ns);
}

TEST(the_worst_task_and_sender_are_named_however_many_came_before)
{
	SCOPED(tally_free) struct tally tally = { 0 };
	SCOPED(release) struct latency latency;

	for (int i = 1; i <= 2 * (int)TALLY_MOST_SOURCES; i++) {
		struct sender sender = { i };

		snprintf(sender.name, sizeof(sender.name), "job-%d", i);
		charge(&tally, sender.name, i, (struct sender){ 0 }, 1);
		charge(&tally, "sh", i, sender, 1);
	}
	for (int i = 0; i < 3; i++) {
		charge(&tally, "late", 7000, (struct sender){ 0 }, 1000);
		charge(&tally, "sh", 8000, (struct sender){ SNIFFER, "sniffer" }, 2000);
	}
	schema_init(&latency_schema, &latency);
	latency.sources = tally_sources(&tally);

	const struct interference *sh = latency.sources.items;

	assert_string_equal(sh[1].name, "late");
	assert_near(sh[1].longest_ns, 1000, 0);
	assert_int_equal(sh->pid, 8000);
	assert_int_equal(sh->pids.count, TALLY_MOST_TASKS);
	assert_string_equal(sh->senders.items->name, "sniffer");
	assert_int_equal(sh->senders.count, TALLY_MOST_TASKS);
}

TEST(of_senders_with_one_name_the_pid_is_that_of_the_main_one)
{
	SCOPED(tally_free) struct tally tally = { 0 };
	SCOPED(release) struct latency latency;
	static const int pids[] = { 5, SNIFFER, SNIFFER, SNIFFER, 6 };

	for (size_t i = 0; i < COUNT_OF(pids); i++)
		charge(&tally, "x", 1, (struct sender){ pids[i], "python3" }, 1);
	schema_init(&latency_schema, &latency);
	latency.sources = tally_sources(&tally);
	expect_list(&latency.sources, "task x 5 5 <python3:812:5");
}

static void expect_remedy(const struct host *host, const char *kind, const char *name,
			  const char *expected)
{
	SCOPED_FREE char *remedy = source_remedy(
		&(struct interference){ (char *)kind, (char *)name, .pid = 812 }, host);

	assert_contains(remedy ?: "(none)", expected);
}

TEST(a_remedy_is_the_step_of_the_check_that_covers_the_source)
{
	struct check_result checks[] = {
		{ "irq-affinity",
		  .remedy = "echo 0 > a   # eth0\necho 0 > b   # nvme\nenvcheck tune" },
		{ "tasks", .remedy = "taskset -apc 0 PID   # each" },
		{ "tick", .remedy = "boot with:\n  nohz_full=4" },
		{ "watchdogs", .remedy = "sysctl kernel.soft_watchdog=0" },
	};
	const struct host host = { .checks = { checks, COUNT_OF(checks) } };

	expect_remedy(&host, "irq", "nvme", "echo 0 > b");
	expect_remedy(&host, "irq", "ahci", "envcheck tune");
	expect_remedy(&host, "irq", "eth", "envcheck tune");
	expect_remedy(&host, "irq", "vme", "envcheck tune");
	expect_remedy(&host, "task", "idle", "taskset -apc 0 812");
	expect_remedy(&host, "task", "make", "taskset -apc 0 812");
	expect_remedy(&host, "timer", "tick", "boot with:\n  nohz_full=4");
	expect_remedy(&host, "nmi", "NMI", "nmi_watchdog=0");
	expect_remedy(&host, "softirq", "HI", "(none)");
}

/* Ten seconds and 10 ms of setting up, with 300 interrupts, of which 100 have two rows. */
static struct latency counted(int64_t spikes, double threshold_ns)
{
	static const struct named_count rows[] = { { "LOC", 150 }, { "CAL", 150 }, { "TLB", 100 } };
	struct latency latency;

	schema_init(&latency_schema, &latency);
	latency.elapsed_ns = 10e9;
	latency.spike_count = spikes;
	latency.spike_threshold_ns = threshold_ns;
	latency.activity = schema_new(&cpu_activity_schema);
	latency.activity->elapsed = 10.01e9;
	latency.activity->interrupts = 400;
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		LIST_ADD(latency.activity->interrupt_sources,
			 ((struct named_count){ alloc_string(rows[i].name), rows[i].count }));
	counted_sources_fill(&latency, 0);
	return latency;
}

TEST(without_a_trace_the_counts_of_proc_give_a_range)
{
	SCOPED(release) struct latency noisy = counted(5000, 300);
	SCOPED(release) struct latency quiet = counted(0, 1000), slow = counted(0, 1001);

	expect_list(&noisy.sources,
		    "timer local_timer 150 0, ipi call_function 50 0, ipi flush_tlb_func 100 0");
	assert_near(noisy.interruptions_per_s, 30, 0);
	assert_near(noisy.least_interruptions_per_s, 27, 0.1);
	assert_near(quiet.interruptions_per_s, 0, 0);
	assert_near(slow.interruptions_per_s, 30, 0);
}

TEST(without_a_trace_only_a_task_that_is_confined_to_the_cpu_is_a_source)
{
	SCOPED(release) struct latency latency;

	schema_init(&latency_schema, &latency);
	latency.activity = schema_new(&cpu_activity_schema);
	LIST_ADD(latency.activity->tasks,
		 ((struct task_activity){ alloc_string("roaming"), 5, 900, 3, false }));
	LIST_ADD(latency.activity->tasks,
		 ((struct task_activity){ alloc_string("pinned"), 6, 500, 2, true }));
	counted_sources_fill(&latency, 0);
	expect_list(&latency.sources, "task pinned 2 500");
}

TEST(too_many_interruptions_are_not_put_down_to_the_outside)
{
	struct interference sources[] = {
		{ "outside", "outside", .count = 900 },
		{ "task", "backup", .count = 4 },
		{ "timer", "tick", .count = 10 },
	};
	const struct latency latency = { .sources = { sources, COUNT_OF(sources) } };

	assert_string_equal(source_at_fault(&latency, LIMIT_INTERRUPTIONS)->name, "tick");
}

TEST(interrupts_that_the_trace_lacks_may_be_interruptions)
{
	for (uint64_t lacking = 0; lacking <= 1; lacking++) {
		SCOPED(release) struct latency latency = counted(5000, 300);

		latency.interruptions_per_s = 2;
		latency.least_interruptions_per_s = NAN;
		counted_sources_check(&latency, 300 - lacking);
		assert_near(latency.interruptions_per_s, lacking ? 2.1 : 2, 1e-9);
		assert_int_equal(latency.least_interruptions_per_s == 2, lacking);
		assert_int_equal(latency.trace_note != NULL, lacking);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_gap_without_an_event_is_outside_and_no_interruption),
		cmocka_unit_test(an_interrupt_is_charged_its_way_in_and_out_but_no_longer_absence),
		cmocka_unit_test(the_visits_of_one_gap_share_it_and_are_one_interruption),
		cmocka_unit_test(a_ring_may_report_a_later_stall_first),
		cmocka_unit_test(each_call_of_one_handler_is_a_source),
		cmocka_unit_test(a_call_without_a_traced_handler_still_counts),
		cmocka_unit_test(an_ipi_from_a_worker_is_put_down_to_the_task_that_queued_the_work),
		cmocka_unit_test(
			a_work_item_has_its_function_and_its_sender_also_after_a_preemption),
		cmocka_unit_test(a_sender_from_before_a_loss_is_not_blamed),
		cmocka_unit_test(a_gap_whose_events_were_lost_is_not_called_outside),
		cmocka_unit_test(
			a_visit_waits_for_its_spike_and_counts_without_one_only_within_the_test),
		cmocka_unit_test(idle_time_and_a_sleeper_s_timer_are_the_timer_test_s_own),
		cmocka_unit_test(ever_new_names_fill_no_memory_and_lose_no_time),
		cmocka_unit_test(the_worst_task_and_sender_are_named_however_many_came_before),
		cmocka_unit_test(of_senders_with_one_name_the_pid_is_that_of_the_main_one),
		cmocka_unit_test(interrupts_that_the_trace_lacks_may_be_interruptions),
		cmocka_unit_test(a_sender_is_the_one_that_aimed_at_this_cpu),
		cmocka_unit_test(a_task_from_before_a_loss_is_not_charged_with_what_follows),
		cmocka_unit_test(
			without_a_trace_only_a_task_that_is_confined_to_the_cpu_is_a_source),
		cmocka_unit_test(too_many_interruptions_are_not_put_down_to_the_outside),
		cmocka_unit_test(a_remedy_is_the_step_of_the_check_that_covers_the_source),
		cmocka_unit_test(without_a_trace_the_counts_of_proc_give_a_range),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
