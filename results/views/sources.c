#include "results/views/latency.h"

#include <inttypes.h>
#include <string.h>

#include "results/model/source.h"

#define MOST_SENDERS 3U
#define BRIEF_SENTENCES 3U
#define MOST_SENTENCES 10U
#define BRIEF_ROWS 8U

/* Counts are given unless one sender set off all. NULL if there is none. */
static char *senders_text(const struct interference *source, size_t most)
{
	struct text text = { 0 };

	for (size_t i = 0; i < MIN(source->senders.count, most); i++) {
		const struct interference_sender *sender = &source->senders.items[i];

		text_add_item(&text, ", ", "%s (PID %" PRId64, sender->name, sender->pid);
		if (sender->count != source->count)
			text_add(&text, ", %" PRId64 " time%s", sender->count,
				 names_plural((size_t)sender->count));
		text_add(&text, ")");
	}
	if (source->senders.count > most)
		text_add(&text, " and %zu more", source->senders.count - most);
	return text.bytes;
}

void sources_table(struct report *report, const struct interference_list *sources, size_t most,
		   double whole_ns)
{
	const size_t shown = MIN(sources->count, most);
	struct table *table = report_table(report);

	for (size_t i = 0; i < shown; i++) {
		const struct interference *source = &sources->items[i];
		SCOPED_FREE char *senders = senders_text(source, 1);

		table_row(table);
		table_text(table, COLUMN("name"), source->name);
		table_text(table, COLUMN("kind"), source->kind);
		table_figure(table, COLUMN("PID", .optional = true), source->pid != UNKNOWN_COUNT,
			     source->pids.count > 1 ? "%" PRId64 " and %zu more" : "%" PRId64,
			     source->pid, source->pids.count - 1);
		table_time(table, COLUMN("total", .optional = true), source->total_ns);
		table_number(table, COLUMN("share", .spare = 1, .optional = true),
			     100 * source->total_ns / whole_ns, 2, "%");
		table_count(table, COLUMN("times"), source->count);
		table_time(table, COLUMN("longest", .optional = true), source->longest_ns);
		table_text(table, COLUMN("set off by", .optional = true), senders);
		table_bar(table, COLUMN(""), source->total_ns / sources->items->total_ns);
	}
	if (shown < sources->count)
		report_note(report, TONE_FAINT, "%zu more took less time.", sources->count - shown);
}

char *source_phrase(const struct interference *source)
{
	const struct known_source *known = source_of(source);
	const char *phrase = known ? known->phrase : "";
	const bool takes_name = !known || phrase[strlen(phrase) - 1] == ' ';
	SCOPED_FREE char *senders = senders_text(source, MOST_SENDERS);
	struct text text = { 0 };

	text_add(&text, "%s%s", phrase, takes_name ? source->name : "");
	if (source->pid != UNKNOWN_COUNT && text_equal(source->kind, source_kind_name(SOURCE_TASK)))
		text_add(&text, " (PID %" PRId64 ")", source->pid);
	if (senders)
		text_add(&text, ", set off by %s", senders);
	return text_take(&text);
}

static void add_outside_counts(struct text *text, const struct cpu_activity *activity)
{
	if (activity->smis == UNKNOWN_COUNT)
		text_add(text, " SMIs: not counted.");
	else
		text_add(text, " SMIs: %" PRId64 ".", activity->smis);
	text_add(text, " Steal time: %s.",
		 activity->steal == 0 ? "0" : units_time(activity->steal).text);
}

static void add_sentence(struct report *report, const struct latency *latency,
			 const struct interference *source)
{
	SCOPED_FREE char *phrase = source_phrase(source);
	SCOPED(text_free) struct text text = { 0 };

	text_add(&text, "CPU %" PRId64 " was interrupted", latency->cpu);
	if (source->count != UNKNOWN_COUNT)
		text_add(&text, " %" PRId64 " time%s", source->count,
			 names_plural((size_t)source->count));
	text_add(&text, " by %s.", phrase);
	if (source->total_ns > 0)
		text_add(&text, " That took %s.", units_time(source->total_ns).text);
	if (latency->activity && text_equal(source->kind, source_kind_name(SOURCE_OUTSIDE)))
		add_outside_counts(&text, latency->activity);
	report_item(report, TONE_PLAIN, "source", "%s", text.bytes);
	report_item(report, TONE_FAINT, "remedy", "%s", source->remedy ?: "none is known");
}

void sources_report(struct report *report, const struct latency *latency)
{
	const struct interference_list *sources = &latency->sources;
	const struct interference *most_frequent = source_at_fault(latency, LIMIT_INTERRUPTIONS);
	const size_t most = report->is_verbose ? MOST_SENTENCES : BRIEF_SENTENCES;

	for (size_t i = 0; i < sources->count; i++)
		if (i < most || &sources->items[i] == most_frequent)
			add_sentence(report, latency, &sources->items[i]);
	if (sources->count > (report->is_verbose ? 0 : most))
		sources_table(report, sources, report->is_verbose ? SIZE_MAX : BRIEF_ROWS,
			      latency->elapsed_ns);
}

void sources_report_tracing(struct report *report, const struct latency *latency, bool is_first)
{
	if (is_first && latency->trace_note && latency->traced)
		report_item(report, TONE_FAINT, "tracing", "Not all is named: %s.",
			    latency->trace_note);
	else if (is_first && latency->trace_note)
		report_item(report, TONE_FAINT, "not traced",
			    "Only the counts of /proc are known, and no senders: %s.",
			    latency->trace_note);
	if (is_first && !isnan(latency->tracing_cost_ns))
		report_item(report, TONE_PLAIN, "tracing",
			    "Changed the median on CPU %" PRId64
			    " by %s; the figures include that.",
			    latency->cpu, units_time(latency->tracing_cost_ns).text);
	if (latency->lost_events > 0)
		report_item(report, TONE_WARN, "events",
			    "CPU %" PRId64 ": %" PRId64
			    " were lost, so some spikes have no source.",
			    latency->cpu, latency->lost_events);
}
