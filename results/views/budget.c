/* A cost at a rate, as a share of a core. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "results/views/view.h"

/* Three digits or a whole number, with no zeros after the point: "0.00003", "9", "1,250,000". */
static struct quantity number_text(double value)
{
	const double size = fabs(value);
	struct quantity out = { "unknown" };

	if (isnan(value))
		return out;
	if (size >= 1e-12 && size < 1e-4) { /* where %g would take to an exponent */
		snprintf(out.text, sizeof(out.text), "%.*f", 2 - (int)floor(log10(size)), value);
		for (char *last = strchr(out.text, '\0') - 1; *last == '0'; last--)
			*last = '\0';
		return out;
	}
	if (size >= 1e18 || size < 99.95) {
		snprintf(out.text, sizeof(out.text), "%.3g", value);
		return out;
	}
	snprintf(out.text, sizeof(out.text), "%.0f", value);
	for (size_t at = strlen(out.text); at > 3U + (value < 0);) {
		at -= 3;
		memmove(out.text + at + 1, out.text + at, strlen(out.text + at) + 1);
		out.text[at] = ',';
	}
	return out;
}

static void number_cell(struct table *table, struct column_spec column, double value,
			const char *suffix)
{
	table_figure(table, column, !isnan(value), "%s%s", number_text(value).text, suffix);
}

#define MOST_PIDS_NAMED 4U

static void service_add_subject(struct text *text, const struct budget *budget)
{
	if (budget->pid != UNKNOWN_COUNT)
		text_add(text, " in process %" PRId64, budget->pid);
	for (size_t i = 0; budget->pids.count > 1 && i < MIN(budget->pids.count, MOST_PIDS_NAMED);
	     i++)
		text_add(text, "%s%" PRId64, i ? ", " : " in processes ", budget->pids.items[i]);
	if (budget->pids.count > MOST_PIDS_NAMED)
		text_add(text, " and %zu more", budget->pids.count - MOST_PIDS_NAMED);
	if (budget->process_name)
		text_add(text, " (%s)", budget->process_name);
	if (budget->cgroup)
		text_add(text, " in cgroup %s", budget->cgroup);
	if (budget->command)
		text_add(text, " in the command %s", budget->command);
	if (budget->threads != UNKNOWN_COUNT)
		text_add(text, ", with %" PRId64 " thread%s", budget->threads,
			 names_plural((size_t)budget->threads));
	if (budget->process_count > 1)
		text_add(text, " seen in %" PRId64 " processes", budget->process_count);
}

static void add_cost_row(struct table *table, const struct budget *budget, const char *indent,
			 const char *name, double per_second, double each_ns)
{
	const double core_percent = budget_core_percent(each_ns, per_second);

	table_row(table);
	table_cell(table, COLUMN("event"), "%s%s", indent, name);
	number_cell(table, COLUMN("a second"), per_second, "");
	table_time(table, COLUMN("each"), each_ns);
	number_cell(table, COLUMN("of a core"), core_percent, "%");
	number_cell(table, COLUMN("of its CPU time", .optional = true),
		    budget_own_percent(budget, core_percent), "%");
}

static void add_costs(struct report *report, const struct budget *budget)
{
	struct table *table = report_table(report);

	list_for_each(part, budget->parts)
		add_cost_row(table, budget, "switches, ", part->name, part->per_second,
			     part->each_ns);
	add_cost_row(table, budget, "", "system calls", budget->syscalls_per_second,
		     budget->syscall_ns);
	add_cost_row(table, budget, "", "page faults", budget->faults_per_second, budget->fault_ns);
	report_fact(report, TONE_WARN, "missing", budget->missing);
	if (text_equal(budget->cost_source, BUDGET_GIVEN))
		report_item(report, TONE_FAINT, "missing",
			    "the cost of a system call and of a page fault: with --cost, nothing "
			    "is measured");
	else if (!isnan(budget->syscall_ns))
		report_note(report, TONE_FAINT,
			    "A system call counts as getppid: entering and leaving the kernel, "
			    "without the work that it asks for.");
}

static void add_busiest(struct report *report, const struct budget *budget)
{
	struct table *table = report_table(report);

	list_for_each(thread, budget->busiest) {
		table_row(table);
		table_text(table, COLUMN("busiest threads"), thread->name);
		table_count(table, COLUMN("pid", .spare = 1), thread->pid);
		table_count(table, COLUMN("tid"), thread->tid);
		number_cell(table, COLUMN("switches a second", .brief = "switches/s"),
			    thread->switches_per_second, "");
		number_cell(table, COLUMN("involuntary", .spare = 2),
			    thread->involuntary_per_second, "");
		table_number(table, COLUMN("CPU", .optional = true), thread->cpu_percent, 1, "%");
	}
}

static void service_add_tables(struct report *report, const struct budget *budget)
{
	if (!isnan(budget->cpu_percent))
		report_item(report, TONE_PLAIN, "CPU", "the service used %s%% of a core",
			    number_text(budget->cpu_percent).text);
	add_costs(report, budget);
	add_busiest(report, budget);
}

static void service_add_total(struct text *text, const struct budget *budget)
{
	const bool has_syscalls = !isnan(budget->syscalls_per_second * budget->syscall_ns);
	const bool has_faults = !isnan(budget->faults_per_second * budget->fault_ns);

	if (isnan(budget->total_core_percent))
		return;
	text_add(text, " With %s, it is %s%% of a core",
		 !has_syscalls ? "page faults"
		 : has_faults  ? "system calls and page faults"
			       : "system calls",
		 number_text(budget->total_core_percent).text);
	if (!isnan(budget->total_own_percent))
		text_add(text, " and %s%% of that time",
			 number_text(budget->total_own_percent).text);
	text_add(text, ".");
}

static bool is_of_requests(const struct budget *budget)
{
	return text_equal(budget->event, BUDGET_REQUEST);
}

static void add_rate(struct report *report, const struct budget *budget)
{
	SCOPED(text_free) struct text text = { 0 };

	if (isnan(budget->rate_per_second))
		return;
	text_add(&text, "%s%s %s a second", budget->incomplete ? "at least " : "",
		 number_text(budget->rate_per_second).text,
		 is_of_requests(budget) ? "requests" : "switches");
	service_add_subject(&text, budget);
	if (text_equal(budget->rate_source, BUDGET_HOST))
		text_add(&text, " on the whole host");
	if (!isnan(budget->sampled_ns))
		text_add(&text, ", sampled for %s", units_time(budget->sampled_ns).text);
	if (text_equal(budget->rate_source, BUDGET_GIVEN))
		text_add(&text, ", as given");
	report_item(report, TONE_PLAIN, "rate", "%s", text_string(&text));
}

static void add_cost(struct report *report, const struct budget *budget)
{
	const struct figure *cost = &budget->cost_ns;
	SCOPED(text_free) struct text text = { 0 };

	if (isnan(cost->median)) {
		report_fact(report, TONE_WARN, "missing", budget->reason);
		return;
	}
	text_add(&text, "%s a %s", units_time(cost->median).text,
		 is_of_requests(budget) ? "request" : "switch");
	if (budget->threaded && text_equal(budget->cost_source, BUDGET_MEASURED))
		text_add(&text, " between threads");
	if (!isnan(cost->ci_low) && !isnan(cost->ci_high))
		text_add(&text, " (%s to %s)", units_time(cost->ci_low).text,
			 units_time(cost->ci_high).text);
	if (text_equal(budget->cost_source, BUDGET_GIVEN))
		text_add(&text, ", as given");
	else
		text_add(&text, ", measured, %s%s", figure_status_name(budget->status),
			 budget->contended ? ", contended" : "");
	report_item(report, TONE_PLAIN, "cost", "%s", text_string(&text));
	report_fact(report, names_status_tone(budget->status), figure_status_name(budget->status),
		    budget->reason);
}

static void add_parts(struct report *report, const struct budget *budget)
{
	struct table *table = report_table(report);

	list_for_each(part, budget->parts) {
		const double count = is_of_requests(budget) ? part->count : NAN;

		table_row(table);
		table_text(table, COLUMN(is_of_requests(budget) ? "operation" : "switches"),
			   part->name);
		table_time(table, COLUMN("each"), part->each_ns);
		number_cell(table, COLUMN("count", .optional = true), count, "");
		table_time(table, COLUMN("a request", .optional = true), count * part->each_ns);
		number_cell(table, COLUMN("a second", .optional = true), part->per_second, "");
		number_cell(table, COLUMN("of a core", .optional = true), part->share_percent, "%");
	}
}

/* For requests whose rate was not given. */
static void add_usual_rates(struct report *report, double cost_ns)
{
	static const double rates[] = { 1e3, 1e4, 1e5, 1e6 };
	struct table *table = report_table(report);

	for (size_t i = 0; i < COUNT_OF(rates); i++) {
		table_row(table);
		number_cell(table, COLUMN("requests a second"), rates[i], "");
		number_cell(table, COLUMN("of a core"), budget_core_percent(cost_ns, rates[i]),
			    "%");
		number_cell(table, COLUMN("throughput left"),
			    budget_throughput_left(cost_ns, rates[i]), "");
	}
}

/* The caller frees it. */
static char *conclusion(const struct budget *budget)
{
	const double percent = budget->core_percent;
	struct text text = { 0 };

	if (!isnan(percent))
		text_add(&text, "%s %s%s%% of a core",
			 is_of_requests(budget) ? "These operations take" : "Switching takes",
			 budget->incomplete		     ? "at least "
			 : budget->status == FIGURE_UNSTABLE ? "about "
							     : "",
			 number_text(percent).text);
	else if (!isnan(budget->ceiling_per_second))
		text_add(&text, "This cost alone fills a core at %s a second",
			 number_text(budget->ceiling_per_second).text);
	else
		text_add(&text, "The share of a core is unknown");
	if (!isnan(percent) && budget->cpus > 1)
		text_add(&text, ", or %s%% of the host's %lld CPUs",
			 number_text(percent / (double)budget->cpus).text, (long long)budget->cpus);
	if (!isnan(budget->own_percent))
		text_add(&text, ", which is %s%s%% of the service's CPU time",
			 budget->incomplete ? "about " : "", number_text(budget->own_percent).text);
	text_add(&text, ".");
	service_add_total(&text, budget);
	if (budget->status == FIGURE_UNSTABLE)
		text_add(&text, " The cost was %s.",
			 isnan(budget->cost_ns.median) ? "not measured" : "unstable");
	else if (budget->contended)
		text_add(&text, " The cost was measured while the core was not at full speed.");
	if (!isnan(budget->throughput_left_per_second))
		text_add(&text,
			 " A core that serves %s requests a second without them is left with %s.",
			 number_text(budget->rate_per_second).text,
			 number_text(budget->throughput_left_per_second).text);
	return text_take(&text);
}

static void add_budget(struct report *report, const struct document *doc,
		       const struct budget *budget)
{
	const char *host = host_name_among_many(doc, budget->host);
	SCOPED_FREE char *verdict = conclusion(budget);

	report_heading(report, "Budget%s%s", host ? " of " : "", host ? host : "");
	add_rate(report, budget);
	add_cost(report, budget);
	if (budget->counted_by)
		service_add_tables(report, budget);
	else
		add_parts(report, budget);
	if (isnan(budget->rate_per_second))
		add_usual_rates(report, budget->cost_ns.median);
	else if (!isnan(budget->ceiling_per_second))
		report_note(report, TONE_FAINT, "This cost alone would fill a core at %s a second.",
			    number_text(budget->ceiling_per_second).text);
	if (text_equal(budget->cost_source, BUDGET_MEASURED))
		report_note(report, TONE_FAINT,
			    "The cost was measured with warm caches; real work pays to refill them "
			    "too.");
	report_verdict(report, names_status_tone(budget->status), "%s%s%s", host ? host : "",
		       host ? ": " : "", verdict);
}

static void budget_report(const struct document *doc, struct report *report)
{
	list_for_each(budget, doc->budgets)
		add_budget(report, doc, budget);
}

static void budget_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(budget, doc->budgets) {
		const size_t first = metrics->list.count;
		const int64_t host = budget->host;

		metrics_add(metrics, host, budget->core_percent / 100, "ctxbench_budget_core_ratio",
			    "The share of one core that the cost takes at the rate.");
		metrics_add(metrics, host, budget->rate_per_second,
			    "ctxbench_budget_rate_per_second", "The rate of switches or requests.");
		metrics_add(metrics, host, budget->cost_ns.median, "ctxbench_budget_cost_ns",
			    "The cost of one switch or request.");
		metrics_add(metrics, host, budget->throughput_left_per_second,
			    "ctxbench_budget_throughput_left_per_second",
			    "The requests that a fully busy core can still serve.");
		metrics_add(metrics, host, budget->cpu_percent / 100,
			    "ctxbench_budget_service_cpu_ratio",
			    "The service's own CPU time, as a share of one core.");
		metrics_add(metrics, host, budget->own_percent / 100, "ctxbench_budget_own_ratio",
			    "The share of the service's CPU time that switching takes.");
		metrics_add(metrics, host, budget->syscalls_per_second,
			    "ctxbench_budget_syscalls_per_second",
			    "The rate of the service's system calls.");
		metrics_add(metrics, host, budget->faults_per_second,
			    "ctxbench_budget_faults_per_second",
			    "The rate of the service's page faults.");
		metrics_add(metrics, host, budget->total_core_percent / 100,
			    "ctxbench_budget_total_core_ratio",
			    "The share of one core, with system calls and page faults.");
		for (size_t i = first; i < metrics->list.count; i++) {
			struct metric *metric = &metrics->list.items[i];

			metric_label(metric, "event", budget->event);
			metric_label(metric, "rate_source", budget->rate_source);
			metric_label(metric, "process", budget->process_name);
			metric_label(metric, "cgroup", budget->cgroup);
			metric_label(metric, "status", figure_status_name(budget->status));
			metric_label(metric, "contended", budget->contended ? "true" : NULL);
		}
	}
}

static void budget_rules(const struct document *doc, struct rule_results *results)
{
	list_for_each(budget, doc->budgets) {
		SCOPED_FREE char *verdict = conclusion(budget);

		rule_result_explain(rule_results_add_figure(
					    results, "budget", budget->host,
					    is_of_requests(budget) ? BUDGET_REQUEST : BUDGET_SWITCH,
					    &budget->cost_ns, budget->status, budget->reason),
				    verdict);
	}
}

const struct view budget_view = { budget_report, budget_metrics, budget_rules };
