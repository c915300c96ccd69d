#include "results/formats/input/one_series.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/parse.h"
#include "common/text.h"
#include "results/formats/input/import.h"
#include "results/formats/lmbench/scan.h"

#define MOST_LISTED 10
#define WORD(words) "(^|[^a-z])(" words ")($|[^a-z])"

char *one_series_name(const struct document *doc, int64_t index)
{
	const struct host *host = &doc->hosts.items[index];
	const struct host *other = &doc->hosts.items[index ? 0 : doc->hosts.count - 1];
	const char *const parts[][2] = {
		{ host_label(host, LABEL_CAPTION), NULL },
		{ host->name, other->name },
		{ host->kernel, other->kernel },
		{ host->source, other->source },
	};
	struct text name = { 0 };

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (parts[i][0] && !text_equal(parts[i][0], parts[i][1]))
			text_add_item(&name, " ", "%s", parts[i][0]);
	if (!name.length)
		text_add(&name, "%s #%" PRId64, host->name ?: "series", index + 1);
	return text_take(&name);
}

char *one_series_list(const struct document *doc)
{
	struct text list = { 0 };

	for (size_t i = 0; i < MIN(doc->hosts.count, MOST_LISTED); i++) {
		SCOPED_FREE char *name = one_series_name(doc, (int64_t)i);

		text_add_item(&list, ", ", "%zu '%.60s'", i + 1, name);
	}
	text_add(&list, "%s", doc->hosts.count > MOST_LISTED ? "..." : "");
	return text_take(&list);
}

int64_t one_series_find(const struct document *doc, const char *word, struct error *err)
{
	size_t wholes = 0, parts = 0;
	int64_t whole = 0, part = 0;
	uint64_t number;

	for (int64_t i = 0; (size_t)i < doc->hosts.count; i++) {
		SCOPED_FREE char *name = one_series_name(doc, i);

		if (strcasecmp(name, word) == 0 && !wholes++)
			whole = i;
		if (strcasestr(name, word) && !parts++)
			part = i;
	}
	if (wholes == 1)
		return whole;
	if (parse_count(word, 1, doc->hosts.count, &number, err) == 0)
		return (int64_t)number - 1;
	if (parts == 1)
		return part;

	SCOPED_FREE char *list = one_series_list(doc);

	return error_set(err, -EINVAL, "--series '%s' fits %s series; there are: %s", word,
			 parts ? "more than one" : "no", list);
}

/* -1 if the name is that of a baseline, 1 if it is that of a change, or 0. */
static int side_of(const char *name)
{
	/* The first that fits, so that "before the patch" and "base+patch" are both right. */
	static struct {
		struct pattern pattern;
		int side;
	} sides[] = {
		{ { WORD("before|pre(patch)?|vorher|avant|antes") "|(^| )(Д|д)о( |$)|前" }, -1 },
		{ { WORD("after|post(patch)?|nachher|après|después|(П|п)осле") "|后|後" }, 1 },
		{ { WORD("without|w/o|un(patched|modified)|(no|not)[- ]?(patch(es|ed)?|fix)|"
			 "not applied|patch(es)? (off|disabled)|revert(ed)?|ohne|sans") "|^-" },
		  -1 },
		{ { WORD("patch(es|ed)?|modified|mine|my|fix(ed)?|proposed") "|^\\+" }, 1 },
		{ { WORD("old(er)?|base(line)?|vanilla|stock|orig(inal)?|previous|prev|default|tip|"
			 "ref(erence)?|mainline|upstream|master|control|good|alt") },
		  -1 },
		{ { WORD("new(er)?|with|changed?|candidate|optimi[sz]ed|bad|neu|mit") }, 1 },
	};

	/* "Front end", "back end" and "current". */
	SCOPED_FREE char *rest = without_matches(name, EXACT("(前|后|後)端|(当|目)前"));

	for (size_t i = 0; i < COUNT_OF(sides); i++)
		if (matches(rest, &sides[i].pattern))
			return sides[i].side;
	return 0;
}

/* What follows a comma or a bracket counts less: "new (on top of base)". */
static int weighted_side(const char *name)
{
	SCOPED_FREE char *start = alloc_substring(name, strcspn(name, "([,"));

	return 2 * side_of(start) ?: side_of(name);
}

/* The side of those words of `name` that `other` does not have. */
static int own_side(const char *name, const char *other)
{
	SCOPED(text_free) struct text own = { 0 };

	for (size_t length; *name; name += length) {
		length = MAX(strcspn(name, " ,+-_()"), 1);

		SCOPED_FREE char *word = alloc_substring(name, length);

		if (!strcasestr(other, word) || (own.length && length == 1))
			text_add(&own, "%s", word);
	}
	return weighted_side(skip_blanks(text_string(&own)));
}

/* A number that grows with the first date of that format in `name`; 0 if it has none. */
static int day_in(const char *name, const char *format)
{
	for (const char *at = name; *at; at += MAX(strspn(at, DIGITS), 1)) {
		struct tm date = { 0 };

		if (strptime(at, format, &date))
			return ((1900 + date.tm_year) * 12 + date.tm_mon) * 31 + date.tm_mday;
	}
	return 0;
}

/* 1 if the second has the older date, UNKNOWN_COUNT if it may have, or else 0. */
static int64_t older_of(const char *first, const char *second)
{
	static const struct {
		const char *format;
		bool is_certain;
	} dates[] = {
		{ "20%y-%m-%d", true },
		{ "20%y/%m/%d", true },
		{ "20%y年%m月%d日", true },
		{ "%d.%m.20%y", true },
		{ "%d %b 20%y", true },
		{ "%d-%b-20%y", true },
		{ "%d-%b-%y", true },
		{ "%b %d, 20%y", true },
		{ "%b %d 20%y", true },
		{ "%b 20%y", true },
		{ "%d/%m/%Y" },
		{ "%m/%d/%Y" },
		{ "%b %d" },
		{ "%d %b" },
		{ "20%y%m%d" },
		{ "20%y" },
	};

	for (size_t i = 0; i < COUNT_OF(dates); i++) {
		const int a = day_in(first, dates[i].format), b = day_in(second, dates[i].format);

		if (a && b && dates[i].is_certain)
			return a > b;
		if (b && a > b)
			return UNKNOWN_COUNT;
	}
	return 0;
}

int64_t one_series_baseline(const struct document *doc)
{
	SCOPED_FREE char *first = one_series_name(doc, 0), *second = one_series_name(doc, 1);
	const int own = own_side(first, second);
	const int lead =
		weighted_side(first) - weighted_side(second) ?: own - own_side(second, first);

	if (lead)
		return lead > 0;
	return own ? UNKNOWN_COUNT : older_of(first, second);
}

#define COPY_ITEMS_OF_HOST(list, schema)                                                      \
	for (size_t i = 0; i < from->list.count; i++) {                                       \
		const int64_t owner = from->list.items[i].host;                               \
                                                                                              \
		if (owner != host && (owner != UNKNOWN_COUNT || !with_common))                \
			continue;                                                             \
		schema_copy(schema, LIST_ADD_RECORD(to->list, schema), &from->list.items[i]); \
		to->list.items[to->list.count - 1].host = 0;                                  \
	}

void one_series_copy(struct document *to, const struct document *from, int64_t host,
		     bool with_common)
{
	document_init(to);
	to->kind = from->kind;
	to->partial = from->partial;
	schema_copy(&host_schema, LIST_ADD_RECORD(to->hosts, &host_schema),
		    &from->hosts.items[host]);
	COPY_ITEMS_OF_HOST(points, &point_schema)
	COPY_ITEMS_OF_HOST(ops, &op_result_schema)
	COPY_ITEMS_OF_HOST(findings, &finding_schema)
}
