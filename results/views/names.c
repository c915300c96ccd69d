#include "results/views/names.h"

#include <string.h>

const char *host_name(const struct document *doc, int64_t host)
{
	return (uint64_t)host < doc->analysis.hosts.count ? doc->analysis.hosts.items[host].name
							  : "unknown host";
}

const char *host_name_among_many(const struct document *doc, int64_t host)
{
	return doc->hosts.count > 1 && document_host(doc, host) ? host_name(doc, host) : NULL;
}

void names_add_labels(struct text *text, const char *separator, const struct host *host)
{
	list_for_each(label, host->labels)
		text_add_item(text, separator, "%s=%s", label->key, label->value ?: "");
}

void names_add_host(struct text *text, const char *name, const struct host *host)
{
	const char *const parts[] = { name, host->cpu_model, host->kernel, host->arch };

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (parts[i])
			text_add_item(text, " · ", "%s", parts[i]);
}

void names_host_note(struct report *report, const char *name, const struct host *host,
		     const char *more)
{
	SCOPED(text_free) struct text line = { 0 };

	names_add_host(&line, name, host);
	names_add_labels(&line, " · ", host);
	if (line.length)
		report_note(report, TONE_PLAIN, "%s%s", line.bytes, more);
}

/* Whether this word of a command line is itself a shell command, or an option with one. */
static bool holds_shell_command(const char *before, const char *word)
{
	return text_equal(before, "--variant") || text_equal(before, "--load") ||
	       text_after(word, "--variant=") || text_after(word, "--load=");
}

/* Spelt out as "\x0a" or "->" in plain quotes, such a word would be another command. */
static void add_exact_word(struct text *text, const char *word)
{
	SCOPED(text_free) struct text escaped = { 0 };
	bool is_plain = true;

	for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
		const bool is_printable = *at >= ' ' && *at <= '~';

		is_plain &= is_printable;
		text_add(&escaped, is_printable && !strchr("\\'", *at) ? "%c" : "\\%03o", *at);
	}
	if (is_plain)
		text_add_shell_word(text, word);
	else
		text_add(text, "$'%s'", escaped.bytes);
}

char *names_command(const struct document *doc)
{
	struct text text = { 0 };

	for (size_t i = 0; i < doc->tool.command.count; i++) {
		const char *word = doc->tool.command.items[i] ?: "";

		text_add(&text, "%s", i ? " " : "");
		if (i && holds_shell_command(doc->tool.command.items[i - 1], word))
			add_exact_word(&text, word);
		else
			text_add_shell_word(&text, word);
	}
	return printable_take(text_take(&text));
}

char *names_on_host(const struct document *doc, int64_t host, const char *name)
{
	const char *prefix = host_name_among_many(doc, host);

	return prefix ? alloc_printf("%s: %s", prefix, name) : alloc_printf("%s", name);
}

char *names_point_alone(const struct point *point, axis_set varying)
{
	if (point->per_cpu && point->member_cpus.count && !(varying & ~AXIS_BIT(AXIS_CPUS)))
		return alloc_printf("CPU %lld", (long long)point->member_cpus.items[0]);
	return config_label(point, varying ?: AXIS_BIT(point->matrix ? AXIS_CPUS : AXIS_PROCESSES));
}

char *names_point(const struct document *doc, const struct point *point, axis_set varying)
{
	SCOPED_FREE char *label = names_point_alone(point, varying);

	return names_on_host(doc, point->host, label);
}

char *names_benchmark(const struct point *point)
{
	return config_label(point, config_unusual(point));
}

void names_label_point(struct metric *metric, const struct point *point)
{
	/* A new label would end every series that an earlier release began. */
	const axis_set axes = AXES_ALL & ~config_as_in_older_files(point);

	axes_for_each(axis, axes) {
		SCOPED_FREE char *value = config_exact_value(point, axis);

		metric_label(metric, axis_spec(axis)->key, value);
	}
}

struct metric *point_metric(struct metrics *metrics, const struct point *point, double value,
			    const char *name, const char *help)
{
	struct metric *metric = metrics_add(metrics, point->host, value, name, help);

	names_label_point(metric, point);
	return metric;
}

struct metric *command_metric(struct metrics *metrics, const struct document *doc, int64_t host,
			      double value, const char *name, const char *help)
{
	struct metric *metric = metrics_add(metrics, host, value, name, help);

	metric_label(metric, "command", doc->tool.subcommand);
	return metric;
}

enum tone names_status_tone(enum figure_status status)
{
	static const enum tone tones[] = {
		[FIGURE_UNSTABLE] = TONE_WARN,	[FIGURE_STABLE] = TONE_GOOD,
		[FIGURE_SKIPPED] = TONE_FAINT,	[FIGURE_FAILED] = TONE_BAD,
		[FIGURE_IMPORTED] = TONE_PLAIN, [FIGURE_PLANNED] = TONE_PLAIN,
	};

	return tones[status];
}

const char *names_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

char *names_unique(struct map *seen, const struct document *doc, int64_t host, const char *name)
{
	SCOPED_FREE char *plain = printable_take(names_on_host(doc, host, name));
	const size_t count = ++*map_add(seen, plain, 0);

	return count > 1 ? alloc_printf("%s #%zu", plain, count) : alloc_string(plain);
}
