/* A traced ring. A view of its own opens the report with the worst hop and its cause. */
#include <inttypes.h>

#include "common/host/cpuset.h"
#include "results/analysis/judge.h"
#include "results/views/latency.h"

#define SPIKE_RATIO 2 /* to the median hop */

/* Adds "task make (PID 812)" or "interrupt do_sync_core from sniffer (PID 812)". */
static void add_source_name(struct text *text, const struct interference *source)
{
	text_add(text, "%s %s", source->kind, source->name);
	if (source->pid != UNKNOWN_COUNT)
		text_add(text, " (PID %" PRId64 ")", source->pid);
	if (source->senders.count)
		text_add(text, " from %s (PID %" PRId64 ")", source->senders.items->name,
			 source->senders.items->pid);
}

/* A trace that was stopped at once has too few hops for a median. */
static double usual_hop_ns(const struct trace *trace)
{
	return isnan(trace->hop_ns.p50) ? trace->untraced_hop_ns.p50 : trace->hop_ns.p50;
}

/* Returns the cause. Sources are blamed only if they took most of the hop's extra time. */
static const struct interference *add_cause(struct text *text, const struct trace *trace)
{
	const struct worst_hop *hop = trace->worst_hops.items;
	const double usual_ns = usual_hop_ns(trace);
	double taken_ns = 0;

	list_for_each(source, hop->sources)
		taken_ns += source->total_ns;
	if (hop->hop_ns <= SPIKE_RATIO * usual_ns) {
		text_add(text, ", which is no spike beside the median of %s",
			 units_time(usual_ns).text);
		return NULL;
	}
	if (!hop->sources.count || 2 * taken_ns < hop->hop_ns - fmax(usual_ns, 0)) {
		text_add(text, ", mostly for a cause that the tracer cannot see, such as a "
			       "hypervisor, firmware or an idle state");
		return NULL;
	}
	text_add(text, ": ");
	add_source_name(text, hop->sources.items);
	text_add(text, " took %s of it", units_time(hop->sources.items->total_ns).text);
	if (2 * hop->sources.items->total_ns < taken_ns)
		text_add(text, ", and %zu others took %s", hop->sources.count - 1,
			 units_time(taken_ns - hop->sources.items->total_ns).text);
	return hop->sources.items;
}

static void describe_trace(struct text *text, const struct trace *trace)
{
	text_add(text, "The worst hop took %s", units_time(trace->worst_hops.items->hop_ns).text);

	const struct interference *cause = add_cause(text, trace);
	const struct interference *busiest = trace->sources.items;

	if (!trace->sources.count || (cause && text_equal(cause->name, busiest->name)))
		return;
	text_add(text, "; over all hops, ");
	add_source_name(text, busiest);
	text_add(text, " took the most time, %s", units_time(busiest->total_ns).text);
}

static enum rule_status judge_watch(const struct trace_stop *stop)
{
	return judge_limit((struct range){ stop->max_hop_ns, stop->max_hop_ns }, stop->limit_ns,
			   true);
}

static void describe_watch(struct text *text, const struct trace *trace)
{
	const struct trace_stop *stop = trace->stop;

	if (!stop->stopped) {
		text_add(text, "No hop was over %s in %s; the longest took %s",
			 units_time(stop->limit_ns).text, units_time(stop->elapsed_ns).text,
			 units_time(stop->max_hop_ns).text);
		return;
	}
	text_add(text, "Stopped after %s by a hop of %s, over the limit of %s",
		 units_time(stop->elapsed_ns).text, units_time(stop->max_hop_ns).text,
		 units_time(stop->limit_ns).text);
	if (trace->worst_hops.count)
		add_cause(text, trace);
}

static void worst_hop_report(const struct document *doc, struct report *report)
{
	list_for_each(trace, doc->traces) {
		const char *host = host_name_among_many(doc, trace->host);
		SCOPED(text_free) struct text text = { 0 };

		if (!trace->stop && !trace->worst_hops.count)
			continue;
		if (host)
			text_add(&text, "%s: ", host);
		else if (doc->traces.count > 1 && trace->ring)
			text_add(&text, "%s: ", trace->ring);
		(trace->stop ? describe_watch : describe_trace)(&text, trace);
		report_verdict(report,
			       trace->stop ? tone_of_rule(judge_watch(trace->stop)) : TONE_PLAIN,
			       "%s.", text_string(&text));
	}
}

static void worst_hop_rules(const struct document *doc, struct rule_results *results)
{
	list_for_each(trace, doc->traces) {
		SCOPED(text_free) struct text text = { 0 };

		if (!trace->stop)
			continue;
		describe_watch(&text, trace);
		rule_results_printf(results, "traces", trace->host, "stop-at",
				    judge_watch(trace->stop), "%s", text_string(&text));
	}
}

const struct view worst_hop_view = { worst_hop_report, NULL, worst_hop_rules };

#define HISTOGRAM_ROWS 10U
#define MOST_SOURCES_OF_HOP 4U
#define BRIEF_SOURCES 5U
#define MOST_DRIFT 0.25 /* of the cost of tracing */

struct part {
	const char *name;
	const char *counted; /* NULL for a part without a histogram */
	const struct distribution *times;
};

static void add_parts(struct report *report, const struct part *parts, size_t count)
{
	struct table *table = report_table(report);

	for (size_t i = 0; i < count; i++) {
		if (parts[i].times->samples <= 0)
			continue;
		table_row(table);
		table_text(table, COLUMN("part"), parts[i].name);
		distribution_cells(table, parts[i].times, "count");
	}
}

static void add_notes(struct report *report, const struct trace *trace)
{
	const struct trace_switches *switches = &trace->switches;

	if (trace->stop)
		report_item(report, TONE_PLAIN, "watched",
			    "%" PRId64 " hops, which cover %.1f%% of %s. The figures here are of "
			    "the last %" PRId64 ".",
			    trace->stop->hops, trace->stop->observed_percent,
			    units_time(trace->stop->elapsed_ns).text, trace->hop_ns.samples);
	if (report->is_verbose && !isnan(switches->per_hop))
		report_item(report, TONE_PLAIN, "switches",
			    "%.2f a hop, with %" PRId64 " extra in %" PRId64 " hop%s. Members were "
			    "preempted %" PRId64 " time%s by each other, and %" PRId64
			    " by other tasks.",
			    switches->per_hop, switches->extra, switches->hops_with_extra,
			    names_plural((size_t)switches->hops_with_extra),
			    switches->preempted_by_member,
			    names_plural((size_t)switches->preempted_by_member),
			    switches->preempted_by_other);
	if (trace->schedule_reason)
		report_item(report, TONE_FAINT, "schedule()", "Not timed: %s.",
			    report->is_verbose ? trace->schedule_reason : "--verbose says why");
	else if (trace->schedule_method && report->is_verbose)
		report_item(report, TONE_PLAIN, "schedule()",
			    "Timed by %s tracing, from its entry in one member to %s in the next.",
			    trace->schedule_method,
			    text_equal(trace->schedule_method, "function")
				    ? "finish_task_switch(), just before it returns,"
				    : "its return");
	if (!isnan(trace->tracing_cost_ns))
		report_item(report, TONE_PLAIN, "tracing",
			    "Changed the median hop by %s (%+.0f%%); the parts include that.",
			    units_time(trace->tracing_cost_ns).text,
			    100 * trace->tracing_cost_ns / trace->untraced_hop_ns.p50);
	if (fabs(trace->untraced_drift_ns) > MOST_DRIFT * fabs(trace->tracing_cost_ns))
		report_item(
			report, TONE_WARN, "unsteady",
			"That cost is uncertain: the untraced hop itself changed by %s from before "
			"the trace to after it.",
			units_time(trace->untraced_drift_ns).text);
	if (trace->lost_events > 0)
		report_item(report, TONE_WARN, "events",
			    "%" PRId64 " recorded and %" PRId64
			    " lost; the hops from the first loss on are left out.",
			    trace->events, trace->lost_events);
	else if (trace->lost_events == 0 && report->is_verbose)
		report_item(report, TONE_PLAIN, "events", "%" PRId64 " recorded, none lost.",
			    trace->events);
}

/* Each of the traced CPUs had all of the hops' time to give. NaN if a file does not name them. */
static double cpu_time_ns(const struct trace *trace)
{
	const struct cpuset cpus = cpuset_of_list(trace->cpus);

	return cpuset_is_empty(&cpus) ? NAN : trace->elapsed_ns * cpuset_count(&cpus);
}

static void add_sources(struct report *report, const struct trace *trace)
{
	report_heading(report, "What else ran during %s of hops",
		       units_time(trace->elapsed_ns).text);
	if (trace->sources.count)
		sources_table(report, &trace->sources,
			      report->is_verbose ? SIZE_MAX : BRIEF_SOURCES, cpu_time_ns(trace));
	else
		report_note(report, TONE_GOOD, "Nothing else ran on the ring's CPUs.");
}

/* What the sources leave unexplained is named only where it is more than an ordinary hop. */
static void add_sources_of_hop(struct table *table, const struct worst_hop *hop, double usual_ns)
{
	double rest_ns = hop->hop_ns - usual_ns;
	SCOPED(text_free) struct text text = { 0 };

	for (size_t i = 0; i < hop->sources.count; i++) {
		const struct interference *source = &hop->sources.items[i];

		rest_ns -= source->total_ns;
		if (i >= MOST_SOURCES_OF_HOP)
			continue;
		text_add(&text, "%s", i ? ", " : "");
		add_source_name(&text, source);
		text_add(&text, " %s", units_time(source->total_ns).text);
	}
	if (hop->sources.count > MOST_SOURCES_OF_HOP)
		text_add(&text, ", %zu more", hop->sources.count - MOST_SOURCES_OF_HOP);
	if (rest_ns > fmax(usual_ns, hop->hop_ns / 4))
		text_add_item(&text, ", ", "unexplained %s", units_time(rest_ns).text);
	table_text(table, PROSE("what delayed it"), text.bytes ?: "nothing else");
}

static void add_worst_hops(struct report *report, const struct trace *trace)
{
	if (!trace->worst_hops.count)
		return;
	report_heading(report, "Worst hops");

	struct table *table = report_table(report);

	list_for_each(hop, trace->worst_hops) {
		table_row(table);
		table_time(table, COLUMN("hop"), hop->hop_ns);
		table_time(table, COLUMN("at"), hop->at_ns);
		table_count(table, COLUMN("to member", .spare = 2), hop->to_member);
		table_count(table, COLUMN("switches", .spare = 1), hop->switches);
		add_sources_of_hop(table, hop, trace->hop_ns.p50);
	}
}

static void add_trace(struct report *report, const struct document *doc, const struct trace *trace)
{
	const struct part parts[] = {
		{ "hop, untraced", NULL, &trace->untraced_hop_ns },
		{ "hop", NULL, &trace->hop_ns },
		{ "wake-up to running", "wake-ups", &trace->wake_to_run_ns },
		{ "time on the CPU", "turns", &trace->on_cpu_ns },
		{ "inside schedule()", "switches", &trace->schedule_ns },
	};
	const char *host = host_name_among_many(doc, trace->host);

	report_heading(report, "Trace of %s on CPU %s%s%s", trace->ring ? trace->ring : "a ring",
		       trace->cpus ? trace->cpus : "unknown", host ? " of " : "", host ? host : "");
	add_parts(report, parts, COUNT_OF(parts));
	add_notes(report, trace);
	for (size_t i = 0; report->is_verbose && i < COUNT_OF(parts); i++) {
		if (!parts[i].counted || !parts[i].times->histogram.count)
			continue;
		report_heading(report, "Histogram: %s", parts[i].name);
		distribution_report(report, parts[i].times, parts[i].counted, HISTOGRAM_ROWS);
	}
	add_sources(report, trace);
	if (report->is_verbose)
		add_worst_hops(report, trace);
	else
		report_note(report, TONE_FAINT,
			    "More percentiles, histograms and the worst hops: --verbose.");
}

static void trace_report(const struct document *doc, struct report *report)
{
	list_for_each(trace, doc->traces)
		add_trace(report, doc, trace);
}

static void trace_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(trace, doc->traces) {
		list_for_each(source, trace->sources) {
			struct metric *metric = metrics_add(
				metrics, trace->host, source->total_ns, "ctxbench_intruder_ns",
				"The time that a source of interference took from a traced ring.");

			metric_label(metric, "ring", trace->ring);
			metric_label(metric, "kind", source->kind);
			metric_label(metric, "name", source->name);
		}
	}
}

const struct view trace_view = { trace_report, trace_metrics };
