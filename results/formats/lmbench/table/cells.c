#include "results/formats/lmbench/table/cells.h"

#include <ctype.h>
#include <stdio.h>

#include "common/limits.h"
#include "common/parse.h"
#include "results/formats/csv/csv.h"

#define TAB_STOP 8
#define MOST_LABEL_WORDS 6

#define COUNT "([0-9]{1,7})"
#define PROCESSES COUNT "[- ]?p(rocs?|rocesses)?"
#define SIZE "[0-9]+[km](i?b)?"
#define JOINT "[-/._, ]{0,3}"
#define LABEL(form)                                    \
	{                                              \
		"(^|[^a-z0-9])(" form ")($|[^a-z0-9])" \
	}

/* The first that fits at a place counts. */
static struct label_form {
	struct pattern pattern;
	size_t count, size; /* the groups that hold them; 0 for none */
} label_forms[] = {
	{ LABEL("lat_ctx[^ ]" COUNT JOINT "(" SIZE ")"), 3, 4 },
	{ LABEL("([0-9]+k)/" PROCESSES), 4, 3 },
	{ LABEL(PROCESSES JOINT "(" SIZE ")"), 3, 5 },
	{ LABEL(PROCESSES "/ ?([0-9]+)"), 3, 5 }, /* only after a slash may it lack its unit */
	{ LABEL(COUNT "-proc"), 3 },
};

/* What follows "lat_ctx". A count is one blank away, and a figure beside it has decimals. */
static bool scan_arguments(const char *c, struct configuration *found)
{
	size_t counts = 0;
	bool has_size = false;
	uint64_t count;

	for (; *c++ == ' '; found->end = c) {
		if (c[0] == '-' && is_letter(c[1])) {
			const bool is_size = c[1] == 's';

			c = skip_blanks(c + 2);
			has_size |= is_size;
			if (is_size && !scan_size(&c, &found->size_bytes))
				return false;
			c += strcspn(c, " \t");
		} else if (!scan_word(&c, "processes")) {
			if (!parse_digits(&c, &count) || count > LIMIT_TASKS || is_letter(*c) ||
			    *c == '>' || (*c == '.' && is_digit(c[1])))
				break;
			found->processes = counts++ || !count ? UNKNOWN_COUNT : (int64_t)count;
		}
	}
	return counts || has_size;
}

/* Every line of a log comes here, so most are dismissed without a pattern. */
static bool follows_count(const char *text, char letter)
{
	for (const char *p = text; *p && (p = strchr(p + 1, letter));)
		if (is_digit(p[-1]) || (p > text + 1 && is_digit(p[-2]) && strchr("- ", p[-1])))
			return true;
	return false;
}

bool configuration_find(const char *text, struct configuration *found)
{
	const char *program = find_by_mark(text, '_', "lat_ctx");
	const bool may_have_label = follows_count(text, 'p') || follows_count(text, 'P') ||
				    (program && program[strlen("lat_ctx")] != ' ');

	*found = (struct configuration){ 0 };
	for (; program && !found->start; program = strstr(program + 1, "lat_ctx")) {
		struct configuration command = { program, program, UNKNOWN_COUNT,
						 .is_command = true };

		if (scan_arguments(program + strlen("lat_ctx"), &command))
			*found = command;
	}
	for (struct label_form *form = label_forms;
	     may_have_label && form < label_forms + COUNT_OF(label_forms); form++) {
		const struct match match = match_of(text, &form->pattern);
		struct configuration label = { text + match.at[2].rm_so, text + match.at[2].rm_eo,
					       strtol(match.group[form->count], NULL, 10) };
		const char *size = form->size ? match.group[form->size] : "0";

		if (label.processes > 0 && label.processes <= LIMIT_TASKS &&
		    scan_size(&size, &label.size_bytes) &&
		    (!found->start || label.start < found->start))
			*found = label;
	}
	return found->start;
}

/* In each of these patterns the second group is the word. "3 ms" is an amount, and no unit. */
#define MARKED(words)                                                   \
	"(^|[[(_.]|, |（|，|：|\\<in |\\<are |units?[:=] ?)(" words ")" \
	"([])/,:;]|）|，|\\.?$|\\. | [-(]| per)"
#define ANYWHERE(words) "(^|[^0-9] |[^-[:alnum:] ])(" words ")($|[^-[:alnum:]=])"
#define UNIT(ns, abbreviations, words)                   \
	{                                                \
		ns, { MARKED(abbreviations "|" words) }, \
		{                                        \
			ANYWHERE(words)                  \
		}                                        \
	}

#define TIME_SETTINGS "(sched_|slice|granul|period|quota|tick|slack|poll|timeout|interval)"
#define PER_TIME "1?[a-z]*( per |/)(m?s|sec|(milli|micro)?second|minute)|[a-z]+( per |/)(us|usec)"
#define SHORT_TIME "(m|u|µ|μ|n|milli|micro|nano)s(ec[a-z]*)?"

/* "(10 ms)" alone is more likely the value of a setting. */
#define SCALED                                                                               \
	"((x|×|\\*) ?|(units|ticks|steps|multiples) of )[0-9.]+ ?" SHORT_TIME "|" SHORT_TIME \
	" ?(x|×|\\*|/) ?10+\\>|"                                                            \
	"(10+ ?(n|nano)|(0[.,]0*1|1/10+) ?(u|µ|μ|micro))s(ec[a-z]*)?\\>|"                  \
	"(x|×) ?1000+\\>|(1e|10\\^)-[0-9]+ ?s(ec[a-z]*)?\\>|"                               \
	"(tens|hundreds|tenths|hundredths) of (an? )?[a-zµμ]*s(ec[a-z]*)?\\>"

static struct {
	double ns;			 /* 0 for no time, and NaN for a factor */
	struct pattern marked, anywhere; /* the second is optional */
} units[] = {
	{ 0, { MARKED(PER_TIME "|次/秒") }, { ANYWHERE(PER_TIME "|次/秒") } },
	{ 0, { "([[(]|\\<in )([km]?hz)\\>" }, { "(^| )(per sec(ond)?)\\>" } },
	{ 0, { "(switches|ctxsw|ops) (per [a-z]+)" } },
	{ 0, { "([[(]|\\<in )(" SCALED ")" } },
	UNIT(1e3, "us", "usecs?|µs|μs|µsecs?|microsec(ond)?s?|微秒"),
	UNIT(1, "ns", "nsecs?|nanosec(ond)?s?|纳秒"),
	UNIT(1e-3, "ps", "picosec(ond)?s?"),
	UNIT(1e6, "ms", "msecs?|millisec(ond)?s?|毫秒"),
	UNIT(1e9, "secs?", "seconds"),
	/* But not "CPU(s)". */
	{ 1e9, { "(^[[(]?|[^a-z]\\(|\\[|time[(_]|\\<in |units?[:=] ?)(s)($|[]),])" } },
	UNIT(0,
	     "cyc|clks?|[kmg]?ops|counts?|points|rate|insns|[kmg]i?b|bytes|[mnu]j|watts|"
	     "[a-z]+ (cycles|ticks|units|counts)",
	     "switch(ing)? rate|[km]?cycles|clocks|ticks|jiffies|instructions|misses|throughput|"
	     "scores?|周期|(higher|bigger|larger|more) is better"),
	UNIT(NAN, "pct",
	     "%|percent[a-z]*|factors?|ratios?|relative to|times "
	     "slower|speed-?up|normali[sz]ed"),
	{ 0, { "(units?: ?)([a-z]+)" }, { "(\\<times? in )([a-z]{4,}s)\\>" } },
};

struct unit unit_find(const char *text, bool is_certain)
{
	struct unit unit = { 0 };

	for (size_t i = 0; i < COUNT_OF(units) && !*unit.name; i++) {
		const bool is_marked =
			is_certain || !units[i].anywhere.text || matches(text, &units[i].marked);
		const struct match match =
			match_of(text, is_marked ? &units[i].marked : &units[i].anywhere);

		if (!match.found)
			continue;
		unit.is_factor = isnan(units[i].ns);
		unit.ns = unit.is_factor ? 0 : units[i].ns;
		unit.at = match.at[2];
		snprintf(unit.name, sizeof(unit.name), "%.31s", match.group[2]);
	}
	return unit;
}

struct unit unit_in_text(const char *text, bool is_certain)
{
	/* "base_slice_ns", "CPU (MHz): 2400" and "size (KB)" are about something else. */
	struct pattern *foreign = ANY_CASE(
		TIME_SETTINGS "[a-z_]*_[a-z]+|(_[a-z]+|[[(][^]) ]*[])]) *([:=]|to|is|was) *"
			      "[0-9][^ ]*($|[,;:])|"
			      "([[(]|\\<in )([kmg]i?b|bytes)($|[]),.:;])");
	struct pattern *names_figures =
		ANY_CASE("\\):$|switch|ctx|figures|results|values|numbers|units?\\>|^[^a-z]*(all "
			 ")?(time|lat|in |m?s(ec|\\>)|milli)");
	SCOPED_FREE char *rest = without_matches(text, foreign);
	const struct unit unit = unit_find(rest, is_certain);

	/* So are most milliseconds and seconds: "ping (ms)", "it took ten seconds". */
	return unit.ns <= NS_PER_US || matches(rest, names_figures) ? unit : (struct unit){ 0 };
}

struct unit unit_stated(const char *cell)
{
	if (number_is_missing(cell))
		return (struct unit){ 0 };

	struct unit unit = unit_find(cell, true);

	if (!*unit.name)
		snprintf(unit.name, sizeof(unit.name), "%s", cell);
	return unit;
}

#define WHOLE(words) "(^[[(% ]*)(" words ")[])%.: ]*$"
#define LAST(words) "(^|[-_[(%, .])(" words ")[]).: ]*$"

#define DEVIATION                                                                      \
	"s\\.? ?d|s\\.e|std?[-_. ]*(dev(iation)?|err(or)?)|std|(standard )?deviation|" \
	"sigma|σ|variance|coeffvar|cv|rsd|iqr|[0-9]+ ?% ?ci|ci[-_ ]?[0-9]+|±|\\+/?-|标准差"
#define CHANGE "(rel|abs)?[. ]*(change|delta|diff|difference)|gain|loss|improvement|regression|Δ|∆"
#define SPREAD                                                                    \
	"total|sum|range|spread|err|error|dev|var|mad|ci|sem|runs|samples|count|" \
	"jitter|noise|cov|rms|margin|uncertainty"

static struct pattern statistics[] = {
	[STATISTIC_MEDIAN] = { LAST("median|p50") },
	[STATISTIC_MEAN] = { LAST("(a|h|g|geo)?mean|avg|average|平均值?") },
	[STATISTIC_EXTREME] = { LAST("min|max|minimum|maximum|best|worst|p9[0-9.]+") },
	[STATISTIC_NEVER] = { LAST(DEVIATION) "|" WHOLE(CHANGE "|" SPREAD) },
};

bool names_deviation(const char *text)
{
	return matches(text, ANY_CASE(LAST(DEVIATION)));
}

/* Takes that part out of `text`, with the marks that joined it to the rest. */
static void cut_out(char *text, regmatch_t part)
{
	size_t start = (size_t)part.rm_so;
	const char *rest = text + part.rm_eo + strspn(text + part.rm_eo, " -_.,)]:");

	if (!part.rm_eo)
		return;
	while (start && strchr(" -_.,([/", text[start - 1]))
		start--;
	if (start && *rest)
		text[start++] = ' ';
	memmove(text + start, rest, strlen(rest) + 1);
}

struct table_label label_parse(const char *text)
{
	struct pattern *run =
		ANY_CASE("(^|[^a-z])(" RUN_WORDS "[-_ #]*[0-9]+|^#[0-9]+|^[0-9]+(st|nd|rd|th))$");
	struct pattern *no_name =
		ANY_CASE("^((lmbench[0-9]?|lat_ctx|ctxsw|ctx|context|switch(ing)?|"
			 "latency|times?|result|value)[-_. /]*)+$");
	struct table_label label = { .conditions = CONDITIONS_UNKNOWN };
	struct configuration found;

	snprintf(label.name, sizeof(label.name), "%s", text);
	text = label.name;
	if (configuration_find(text, &found)) {
		if (found.is_command)
			command_line_parse(text, &label.conditions);
		label.has_configuration = true;
		label.conditions.processes = found.processes;
		label.conditions.size_bytes = found.size_bytes;
		cut_out(label.name, (regmatch_t){ (regoff_t)(found.start - text),
						  (regoff_t)(found.end - text) });
	}
	label.unit = unit_find(label.name, false);
	cut_out(label.name, label.unit.at);
	for (enum statistic kind = STATISTIC_NEVER; kind && !label.statistic; kind--) {
		const struct match match = match_of(label.name, &statistics[kind]);

		/* "M1 Max" is a name. */
		if (kind == STATISTIC_EXTREME && match.at[0].rm_so &&
		    isupper((unsigned char)*match.group[2]))
			break;
		label.statistic = match.found ? kind : STATISTIC_NONE;
		cut_out(label.name, match.at[0]);
	}
	cut_out(label.name, match_of(label.name, run).at[2]);
	if (matches(label.name, no_name))
		*label.name = '\0';
	return label;
}

enum column_role column_role_of(const char *title)
{
	static struct pattern titles[] = {
		[COLUMN_HOST] = { "^host ?(name)?$" },
		[COLUMN_SYSTEM] = { "^os$" },
		[COLUMN_NAME] = { "^(kernel|metric|linux|version|release|test|benchmark|name|"
				  "config|"
				  "commit)\\>" },
		[COLUMN_PROCESSES] = { "^[n#_ ]*(proc|procs|processes|tasks)$" },
		[COLUMN_SIZE] = { "^size\\>" },
		[COLUMN_UNIT] = { "^units?\\>" },
		[COLUMN_RUN] = { "^([#in]|no\\.?|nr|id|index|seq|pid|sample)$|"
				 "(^|[^a-z])(" RUN_WORDS "|timestamp)"
				 "[-_ ]?(#|no|nr|id|number)?$" },
		[COLUMN_MEASURED] = { "^(null|simple|/bin/sh|mmap|pipe|af|udp|rpc|tcp|fork|exec|"
				      "process|real|user|sys|elapsed|duration|ovr|overhead|cycles)"
				      "($|[^-a-z])|(lat|bw)_[^c]|bandwidth|load average" },
	};

	for (enum column_role role = COLUMN_HOST; role < COUNT_OF(titles); role++)
		if (matches(title, &titles[role]))
			return role;
	return COLUMN_OTHER;
}

bool names_setting(const char *title)
{
	const struct table_label label = label_parse(title);

	return *title && !label.statistic &&
	       (label.unit.ns == 0 || matches(title, ANY_CASE(TIME_SETTINGS))) &&
	       column_role_of(title) < COLUMN_RUN;
}

/* "±", or the start of a remark on a figure. */
static bool starts_margin(const char *text)
{
	return text_after(text, "±") || text_after(text, "+-") || text_after(text, "+/-");
}

static enum cell_kind parse_figure(struct cell *cell)
{
	const char *c = cell->text;

	cell->number.decimals = 0;
	if (!c[strspn(c, "-")] || number_is_missing(c))
		return CELL_BLANK;

	const bool is_best = scan_text(&c, "*");
	const char *number = c + strspn(c, "([+ ");
	const bool is_change = number > c || scan_text(&number, "±") || scan_text(&number, "x");

	if (number_scan(&number, NULL, &cell->number, NULL) < 0)
		return CELL_TEXT;
	cell->number.value *= scan_word(&number, "K") ? 1e3 : scan_word(&number, "M") ? 1e6 : 1;
	c = skip_blanks(number);
	if (*c == '%' || (number[-1] != '.' && scan_word(&c, "x")) || scan_text(&c, "×") ||
	    (is_change && strchr(")]", *c)))
		return CELL_CHANGE;

	const size_t length = starts_margin(c) ? 0 : strcspn(c, " ([");
	SCOPED_FREE char *unit = alloc_substring(c, *c == '(' ? SIZE_MAX : length);

	cell->unit =
		*unit && !strpbrk(unit, "0123456789") ? unit_find(unit, true) : (struct unit){ 0 };
	c = skip_blanks(c + length);
	if (is_change || (length && strlen(cell->unit.name) != length) ||
	    (!strchr("([", *c) && !starts_margin(c)))
		return CELL_TEXT;
	return is_best ? CELL_BEST : CELL_NUMBER;
}

bool cell_looks_like_figure(const struct cell *cell)
{
	return cell->kind == CELL_TEXT && !is_letter(*cell->text) &&
	       strcspn(cell->text, "0123456789") < MIN(strlen(cell->text), sizeof("≈ "));
}

void cell_extend(struct cell *cell, const char *word)
{
	SCOPED_FREE char *before = cell->text;

	cell->text = before && *before ? alloc_printf("%s %s", before, word) : alloc_string(word);
	cell->kind = parse_figure(cell);
	cell->has_configuration = configuration_find(cell->text, &(struct configuration){ 0 });
}

/* A star before a figure, and none after it, is LMbench's mark. ">5" is no quotation. */
static void add_without_emphasis(struct cell *cell, const char *text)
{
	struct pattern *markup = ANY_CASE("[*`\"]|</?(b|i|u|em|strong|code)>|<sup>[^<]*</sup>|†|‡");

	text += *text == '>' && is_digit(text[1]) ? 0 : strspn(text, "> ");

	const bool is_best = *text == '*' && is_digit(text[1]) && !strchr(text + 1, '*');
	SCOPED_FREE char *plain = is_best ? alloc_string(text) : without_matches(text, markup);
	char *start = plain, *end = strchr(plain, '\0');

	while (end > start && strchr(": ", end[-1]))
		end--;
	for (; end - start > 2 && *start == '_' && end[-1] == '_'; end--)
		start++;
	*end = '\0';
	cell_extend(cell, start + strspn(start, " "));
}

static const char *end_of_word(const char *at, char separator)
{
	struct configuration found = { 0 };
	const bool has_configuration = configuration_find(at, &found);

	for (; *at && *at != '\t' && (*at != ' ' || (separator == AT_GAPS && !is_blank(at[1])));
	     at++)
		if (has_configuration && at == found.start)
			at = found.end - 1;
		else if (*at == '(' || *at == '[')
			at = strpbrk(at, ")]") ?: at;
	return at;
}

/* Whether a word is a part of the cell before it. */
static bool continues(const struct cell *before, const struct cell *word)
{
	static struct pattern open_margin = { "(±|\\+/?-)$" };
	const bool is_unit = is_letter(*word->text) || (*word->text & 0x80) || *word->text == '%';

	if (before->kind >= CELL_NUMBER)
		return starts_margin(word->text) || matches(before->text, &open_margin) ||
		       (is_unit && text_equal(unit_find(word->text, true).name, word->text));
	return (strchr("([", *word->text) && word->kind == CELL_TEXT) ||
	       text_equal(word->text, "ctxsw");
}

static long advance(long column, const char *from, const char *to)
{
	for (; from < to; from++)
		column += *from == '\t' ? TAB_STOP - column % TAB_STOP : (*from & 0xc0) != 0x80;
	return column;
}

static struct cells split_at_blanks(const char *line, char separator)
{
	static struct pattern mark = { "^(-+>|=>|→|[-=~|\\]{0,1}|↑|↓)$" };
	struct cells cells = { 0 };
	long column = 0;

	for (const char *start; *(start = skip_blanks(line));) {
		const char *end = end_of_word(start, separator);
		SCOPED_FREE char *word = alloc_substring(start, (size_t)(end - start));
		struct cell cell = { .start = advance(column, line, start) };
		struct cell *before = cells.count ? &cells.items[cells.count - 1] : NULL;

		cell.end = column = advance(cell.start, start, end);
		line = end;
		add_without_emphasis(&cell, word);
		if (!text_equal(cell.text, "-") && matches(cell.text, &mark)) {
			free(cell.text);
		} else if (before && continues(before, &cell)) {
			cell_extend(before, cell.text);
			free(cell.text);
		} else {
			LIST_ADD(cells, cell);
		}
	}
	return cells;
}

static struct cells split_at_marks(const char *line, char separator)
{
	SCOPED(csv_record_free) struct csv_record record = { 0 };
	struct csv_cursor cursor = { line, 1, separator };
	struct cells cells = { 0 };

	if (csv_record_read(&cursor, &record, NULL) < 0)
		return cells;
	list_for_each(cell, record.cells)
		add_without_emphasis(LIST_PUSH(cells), *cell);
	return cells;
}

static void find_figures(struct cells *cells)
{
	struct cells span = { 0 };
	bool follows_label = false;

	cells->label = cells->start = cells->end = cells->count;
	for (size_t i = 0; i < cells->count; i++) {
		const struct cell *cell = &cells->items[i];

		follows_label |= cell->has_configuration;
		cells->label = cell->has_configuration ? MIN(cells->label, i) : cells->label;
		if (cell->kind == CELL_TEXT) {
			span = (struct cells){ .start = i + 1 };
			continue;
		}
		span.figures += cell->kind != CELL_BLANK;
		span.decimals = MAX(span.decimals, cell->number.decimals);
		if (span.figures && (follows_label || span.figures >= cells->figures)) {
			*cells = (struct cells){ cells->items, cells->count, cells->label,
						 span.start,   i + 1,	     span.figures,
						 span.decimals };
			follows_label = false;
		}
	}
}

/* A remark stands apart from the figures or in brackets, and so does a name after the label. */
static bool is_prose(const struct cells *cells)
{
	const struct cell *first = cells->items + cells->start, *after = cells->items + cells->end;

	if (cells->end < cells->count && cells->end != cells->label &&
	    after->start == after[-1].end + 1 && !strchr("(<#[", *after->text))
		return true;
	if (cells->label + 1 >= cells->start || first->start != first[-1].end + 1)
		return cells->label == cells->count && cells->start > MOST_LABEL_WORDS;
	return *label_parse(first[-1].text).name;
}

struct cells cells_split(const char *line, char separator)
{
	const bool is_spaced = separator == AT_BLANKS || separator == AT_GAPS;
	struct cells cells = (is_spaced ? split_at_blanks : split_at_marks)(line, separator);

	find_figures(&cells);
	cells.is_prose = is_spaced && cells.figures && is_prose(&cells);
	return cells;
}

bool has_gap(const char *text)
{
	text += strspn(text, "> \t");
	return strstr(text, "  ") || strchr(text, '\t');
}

void cells_free(struct cells *cells)
{
	for (size_t i = 0; i < cells->count; i++)
		free(cells->items[i].text);
	free(cells->items);
	*cells = (struct cells){ 0 };
}
