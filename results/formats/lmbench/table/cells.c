#include "results/formats/lmbench/table/cells.h"

#include <ctype.h>
#include <stdio.h>

#include "common/limits.h"
#include "common/parse.h"
#include "results/formats/csv/csv.h"

#define TAB_STOP 8
#define MOST_LABEL_WORDS 6
#define MOST_EXPONENT 15

/* "2p", "2 procs", "2-proc" */
static bool scan_processes(const char **cursor, uint64_t *count)
{
	if (!parse_digits(cursor, count))
		return false;
	*cursor += **cursor == ' ' || **cursor == '-';
	return scan_word(cursor, "processes") || scan_word(cursor, "procs") ||
	       scan_word(cursor, "proc") || scan_word(cursor, "p");
}

/* Only after a slash may it lack its unit. */
static bool scan_joined_size(const char **cursor, int64_t *bytes)
{
	const char *c = *cursor + MIN(strspn(*cursor, "/._-, "), strlen(" / "));
	const bool has_slash = **cursor == '/';

	if (!scan_size(&c, bytes) || isalnum((unsigned char)*c) || (is_digit(c[-1]) && !has_slash))
		return false;
	*cursor = c;
	return true;
}

/* What follows "lat_ctx". A count is one blank away, and a figure beside it has decimals. */
static bool scan_arguments(const char **cursor, uint64_t *count, int64_t *bytes)
{
	size_t counts = 0;
	bool has_size = false;

	for (const char *c = *cursor; *c++ == ' '; *cursor = c) {
		if (c[0] == '-' && is_letter(c[1])) {
			const bool is_size = c[1] == 's';

			c = skip_blanks(c + 2);
			has_size |= is_size;
			if (is_size && !scan_size(&c, bytes))
				return false;
			c += strcspn(c, " \t");
		} else if (!scan_word(&c, "processes")) {
			uint64_t number;

			if (!parse_digits(&c, &number) || is_letter(*c) || *c == '>' ||
			    (*c == '.' && is_digit(c[1])))
				break;
			*count = counts++ ? 0 : number;
		}
	}
	return counts || has_size;
}

static const char *start_of_number(const char *text, const char *end)
{
	while (end > text && is_digit(end[-1]))
		end--;
	return end;
}

/* `mark` is at the p of a count of processes, or at the underscore of lat_ctx. */
static bool scan_configuration(const char *text, const char *mark, struct configuration *found)
{
	const char *c = mark;
	uint64_t count = 0;

	*found = (struct configuration){ 0 };
	if (*mark == '_') {
		if (mark - text < 3 || !text_after(mark - 3, "lat_ctx"))
			return false;
		found->start = mark - 3;
		c += strlen("_ctx");
		found->is_command = *c == ' ';
		if (found->is_command ? !scan_arguments(&c, &count, &found->size_bytes)
				      : !*c++ || !parse_digits(&c, &count) ||
						!scan_joined_size(&c, &found->size_bytes))
			return false;
	} else {
		c -= c > text && (c[-1] == ' ' || c[-1] == '-');
		found->start = c = start_of_number(text, c);
		if (!scan_processes(&c, &count))
			return false;
		if (found->start - text > 2 && strncasecmp(found->start - 2, "k/", 2) == 0) {
			found->start = start_of_number(text, found->start - 2); /* "16K/2p" */
			if (!scan_size(&(const char *){ found->start }, &found->size_bytes))
				return false;
		} else if (!scan_joined_size(&c, &found->size_bytes) &&
			   (mark[-1] != '-' || c - mark != strlen("proc"))) {
			return false;
		}
	}
	found->end = c;
	found->processes = count ? (int64_t)count : UNKNOWN_COUNT;
	return count <= LIMIT_TASKS && (count || found->is_command) &&
	       (found->start == text || !isalnum((unsigned char)found->start[-1]));
}

/* Every line of a log comes here, so most marks are dismissed at once. */
bool configuration_find(const char *text, struct configuration *found)
{
	for (const char *mark = text; *mark && (mark = strpbrk(mark + 1, "pP_"));)
		if ((*mark == '_'
			     ? mark[1] == 'c'
			     : is_digit(mark[-1]) || (mark > text + 1 && is_digit(mark[-2]))) &&
		    scan_configuration(text, mark, found))
			return true;
	return false;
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

#define PER_TIME "1?[a-z]*( per |/)(m?s|sec|(milli|micro)?second|minute)|[a-z]+( per |/)(us|usec)"

static struct {
	double ns; /* 0 for no time, and NaN for a factor */
	struct pattern marked, anywhere;
} units[] = {
	{ 0, { MARKED(PER_TIME "|次/秒") }, { ANYWHERE(PER_TIME "|次/秒") } },
	{ 0, { "([[(]|\\<in )([km]?hz)\\>" }, { "(^| )(per sec(ond)?)\\>" } },
	UNIT(1e3, "us", "usecs?|µs|μs|µsecs?|microsec(ond)?s?|微秒"),
	UNIT(1, "ns", "nsecs?|nanosec(ond)?s?|纳秒"),
	UNIT(1e-3, "ps", "picosec(ond)?s?"),
	UNIT(1e6, "ms", "msecs?|millisec(ond)?s?|毫秒"),
	UNIT(1e9, "s|secs?", "seconds"),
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

/* `match` is where it stands. */
static struct unit find_unit(const char *text, bool is_certain, regmatch_t match[PATTERN_GROUPS])
{
	struct unit unit = { 0 };

	for (size_t i = 0; i < COUNT_OF(units) && !*unit.name; i++) {
		if (!pattern_find(&units[i].marked, text, match) &&
		    (is_certain || !pattern_find(&units[i].anywhere, text, match)))
			continue;
		unit.is_factor = isnan(units[i].ns);
		unit.ns = unit.is_factor ? 0 : units[i].ns;
		snprintf(unit.name, sizeof(unit.name), "%.*s", match[2].rm_eo - match[2].rm_so,
			 text + match[2].rm_so);
	}
	return unit;
}

struct unit unit_find(const char *text, bool is_certain)
{
	regmatch_t match[PATTERN_GROUPS];

	return find_unit(text, is_certain, match);
}

struct unit unit_stated(const char *cell)
{
	struct unit unit = unit_find(cell, true);

	if (!*unit.name && !csv_is_missing(cell))
		snprintf(unit.name, sizeof(unit.name), "%s", cell);
	return unit;
}

#define WHOLE(words) "(^[[(% ]*)(" words ")[])%.: ]*$"
#define LAST(words) "(^|[-_[(%, .])(" words ")[]).: ]*$"

#define DEVIATION                                                                      \
	"s\\.? ?d|s\\.e|std?[-_. ]*(dev(iation)?|err(or)?)|std|(standard )?deviation|" \
	"sigma|σ|variance|coeffvar|cv|rsd|iqr|[0-9]+ ?% ?ci|ci[-_ ]?[0-9]+|±|\\+/?-|标准差"
#define CHANGE "(rel|abs)?[. ]*(change|delta|diff|difference)|gain|loss|improvement|regression|Δ|∆"
#define SPREAD "total|sum|range|spread|err|error|dev|var|mad|ci|sem|runs|samples"

static struct pattern statistics[] = {
	[STATISTIC_MEDIAN] = { LAST("median|p50") },
	[STATISTIC_MEAN] = { LAST("(a|h|g|geo)?mean|avg|average|平均值?") },
	[STATISTIC_EXTREME] = { LAST("min|max|minimum|maximum|best|worst|p9[0-9.]+") },
	[STATISTIC_NEVER] = { LAST(DEVIATION) "|" WHOLE(CHANGE "|" SPREAD) },
};

bool names_deviation(const char *text)
{
	static struct pattern deviation = { LAST(DEVIATION) };

	return pattern_find(&deviation, text, NULL);
}

/* Takes that part out of `text`, with the marks that joined it to the rest. */
static void cut_out(char *text, size_t start, size_t end)
{
	while (start && strchr(" -_.,([/", text[start - 1]))
		start--;
	end += strspn(text + end, " -_.,)]:");
	if (start && text[end])
		text[start++] = ' ';
	memmove(text + start, text + end, strlen(text + end) + 1);
}

struct table_label label_parse(const char *text)
{
	static struct pattern run = {
		"(^|[^a-z])((run|iteration|iter|trial|round)[-_ #]*[0-9]+|^#[0-9]+)$"
	};
	static struct pattern no_name = { "^((lmbench[0-9]?|lat_ctx|ctxsw|ctx|context|switch(ing)?|"
					  "latency|times?|result|value)[-_. /]*)+$" };
	struct table_label label = { alloc_string(text), .processes = UNKNOWN_COUNT,
				     .conditions = CONDITIONS_UNKNOWN };
	struct configuration found;
	regmatch_t match[PATTERN_GROUPS];

	if (configuration_find(text, &found)) {
		if (found.is_command)
			command_line_parse(text, &label.conditions);
		label.has_configuration = true;
		label.processes = found.processes;
		label.conditions.size_bytes = found.size_bytes;
		cut_out(label.name, (size_t)(found.start - text), (size_t)(found.end - text));
	}
	label.unit = find_unit(label.name, false, match);
	if (*label.unit.name)
		cut_out(label.name, (size_t)match[2].rm_so, (size_t)match[2].rm_eo);
	for (enum statistic kind = STATISTIC_NEVER; kind && !label.statistic; kind--) {
		if (!pattern_find(&statistics[kind], label.name, match))
			continue;
		/* "M1 Max" is a name. */
		if (kind == STATISTIC_EXTREME && match[0].rm_so &&
		    isupper((unsigned char)label.name[match[2].rm_so]))
			break;
		label.statistic = kind;
		cut_out(label.name, (size_t)match[0].rm_so, (size_t)match[0].rm_eo);
	}
	if (pattern_find(&run, label.name, match))
		cut_out(label.name, (size_t)match[2].rm_so, (size_t)match[2].rm_eo);
	if (pattern_find(&no_name, label.name, match))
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
		[COLUMN_RUN] = { "^([#in]|no\\.?|nr|id|index|seq|pid|try|pass|sample|attempt)$|"
				 "(^|[^a-z])(run|iter|iteration|trial|round|rep|repeat|repetition|"
				 "date|timestamp)"
				 "[-_ ]?(#|no|nr|id|number)?$" },
		[COLUMN_MEASURED] = { "^(null|simple|/bin/"
				      "sh|mmap|pipe|af|udp|rpc|tcp|fork|exec|process|"
				      "real|user|sys|elapsed|duration|ovr|overhead)($|[^-a-z])|"
				      "(lat|bw)_[^c]|bandwidth|load average" },
	};

	for (enum column_role role = COLUMN_HOST; role < COUNT_OF(titles); role++)
		if (pattern_find(&titles[role], title, NULL))
			return role;
	return COLUMN_OTHER;
}

/* "±", or the start of a remark on a figure. */
static bool starts_margin(const char *text)
{
	return text_after(text, "±") || text_after(text, "+-") || text_after(text, "+/-");
}

static enum cell_kind parse_figure(struct cell *cell)
{
	const char *c = cell->text;
	struct microseconds figure;

	cell->decimals = 0;
	if (!c[strspn(c, "-")] || csv_is_missing(c))
		return CELL_BLANK;

	const bool is_best = scan_text(&c, "*");
	const char *number = c + strspn(c, "([+ ");
	const bool is_change = number > c || scan_text(&number, "±") || scan_text(&number, "x");

	if (!scan_microseconds(&number, &figure))
		return CELL_TEXT;
	cell->number = figure.ns / NS_PER_US *
		       (scan_word(&number, "K")	  ? 1e3
			: scan_word(&number, "M") ? 1e6
						  : 1);
	cell->decimals = figure.decimals;
	if (toupper((unsigned char)*number) == 'E' && strchr("+-", number[1] ?: ' ') &&
	    is_digit(number[2])) {
		const long exponent = strtol(number + 1, (char **)&number, 10);

		cell->number *= pow(10, (double)MIN(exponent, MOST_EXPONENT));
	}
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

/* The length of the markup, or the sign of a footnote, at `text`; or 0. */
static size_t emphasis_length(const char *text)
{
	static struct pattern markup = { "^(</?(b|i|u|em|strong|code)>|<sup>[^<]*</sup>|†|‡)" };
	regmatch_t match[PATTERN_GROUPS];

	if (strchr("*`\"", *text))
		return 1;
	return strchr("<\xe2", *text) && pattern_find(&markup, text, match) ? (size_t)match->rm_eo
									    : 0;
}

/* A star before a figure, and none after it, is LMbench's mark. ">5" is no quotation. */
static char *without_emphasis(char *text)
{
	char *to = text += *text == '>' && is_digit(text[1]) ? 0 : strspn(text, "> ");
	const bool is_best = *text == '*' && is_digit(text[1]) && !strchr(text + 1, '*');

	for (const char *from = text; *from;) {
		const size_t length = is_best ? 0 : emphasis_length(from);

		from += length;
		if (!length)
			*to++ = *from++;
	}
	while (to > text && strchr(": ", to[-1]))
		to--;
	for (; to - text > 2 && *text == '_' && to[-1] == '_'; to--)
		text++;
	*to = '\0';
	return text + strspn(text, " ");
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
		return starts_margin(word->text) ||
		       pattern_find(&open_margin, before->text, NULL) ||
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
		cell_extend(&cell, without_emphasis(word));
		if (!text_equal(cell.text, "-") && pattern_find(&mark, cell.text, NULL)) {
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
	for (size_t i = 0; i < record.starts.count; i++)
		cell_extend(LIST_PUSH(cells),
			    without_emphasis(record.cells.bytes + record.starts.items[i]));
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
		span.decimals = MAX(span.decimals, cell->decimals);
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

	SCOPED_FREE char *name = label_parse(first[-1].text).name;

	return *name;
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
