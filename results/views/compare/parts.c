/* The parts of a hop, before and after. */
#include <stdio.h>

#include "results/views/compare/comparison.h"
#include "results/views/names.h"

static struct quantity signed_time(double ns)
{
	struct quantity time = units_time(ns);

	if (ns > 0)
		snprintf(time.text, sizeof(time.text), "+%.30s", units_time(ns).text);
	return time;
}

static void add_row(struct table *table, const struct part_change *part, bool is_main)
{
	const struct figure *ns = &part->change_ns;

	table_row(table);
	table_text(table, COLUMN("part of a hop"), part->name);
	table_number(table, COLUMN("base ns"), part->base_ns, 0, "");
	table_number(table, COLUMN("new ns"), part->new_ns, 0, "");
	if (isnan(ns->median))
		table_figure(table, COLUMN("change", TONE_FAINT), true, "unknown");
	else
		table_figure(table, COLUMN("change", is_main ? TONE_WARN : TONE_PLAIN), true,
			     "%+ld", lround(ns->median));
	table_figure(table, COLUMN("range"), !isnan(ns->ci_low), "%+ld to %+ld", lround(ns->ci_low),
		     lround(ns->ci_high));
}

static char *sentence(const struct change *change)
{
	const bool is_clear =
		change->direction == DIRECTION_SLOWER || change->direction == DIRECTION_FASTER;

	list_for_each(part, change->parts)
		if (text_equal(part->name, change->main_part))
			return alloc_printf(
				"The part that %s most is %s: %s of %s.%s",
				change->parts_change_ns > 0 ? "grew" : "shrank",
				hop_part_spec(part->name).phrase,
				signed_time(part->change_ns.median).text,
				signed_time(change->parts_change_ns).text,
				is_clear ? "" : " But the host or the boot may be the cause.");
	return alloc_string(is_clear ? "It is not clear which part of the hop changed."
				     : "The hop did not clearly change, so no part is named.");
}

void changes_parts(struct report *report, const struct document *doc, bool name_hosts)
{
	list_for_each(change, doc->comparison->changes) {
		if (!change->parts.count)
			continue;

		SCOPED_FREE char *answer = sentence(change);
		SCOPED_FREE char *verdict =
			names_on_host(doc, name_hosts ? change->host : UNKNOWN_COUNT, answer);

		if (name_hosts)
			report_note(report, TONE_PLAIN, "%s:", host_name(doc, change->host));

		struct table *table = report_table(report);

		list_for_each(part, change->parts)
			add_row(table, part, text_equal(part->name, change->main_part));
		if (change->parts_slowed)
			report_note(report, TONE_WARN,
				    "Some parts are contended or unstable, and may be up to twice "
				    "too high. The ranges allow for that.");
		report_verdict(report, TONE_PLAIN, "%s", verdict);
	}
}
