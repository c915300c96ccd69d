#include "results/formats/lmbench/log/captions.h"

#include <ctype.h>

/*
 * Some people write each caption below its figures. Read as headings, those would give "after" the
 * name "before". The sign is a line under the last figures that looks like those under the others.
 */

/* How a line is written, whatever it says. TEXT_BLANK if it can be no caption. */
struct line_form {
	enum text_kind kind;
	int opening, closing; /* its first and last character, where they are marks */
};

/* The first text below some figures. */
struct footer {
	bool is_awaited;
	size_t gap; /* lines between it and the figures */
	size_t line;
	struct line_form form;
	char *caption;
};

struct footers {
	struct line_form heading; /* of the first figures */
	struct footer first, latest;
	bool has_heading;	/* some caption is not the first text below the figures before */
	bool is_irregular;	/* they differ in form or in place */
	struct word_list texts; /* those that were read as the next figures' captions */
};

enum caption_side {
	CAPTIONS_ABOVE,
	CAPTIONS_BELOW,
	CAPTIONS_AMBIGUOUS,
};

/* From a line directly above a header to the first row. */
#define HEADER_LINES 2

static struct line_form line_form_of(const char *text)
{
	const enum text_kind kind = text_kind_of(text);
	const int opening = ispunct((unsigned char)*text) ? *text : '\0';
	const int closing = ispunct((unsigned char)last_of(text)) ? last_of(text) : '\0';

	if (kind < TEXT_PLAIN || *text == '$')
		return (struct line_form){ TEXT_BLANK };

	/* "after (patched)" is written like "before". */
	return (struct line_form){ kind, opening, closing == ')' && !opening ? '\0' : closing };
}

static bool same_form(struct line_form a, struct line_form b)
{
	return a.kind == b.kind && a.opening == b.opening && a.closing == b.closing;
}

/* Notes whether `caption`, of the figures that start on `line`, could be of the figures before. */
static void footers_add(struct footers *footers, const char *caption, size_t line)
{
	const struct footer latest = footers->latest;

	footers->first = footers->texts.count ? footers->first : latest;
	footers->has_heading |= !text_equal(caption, latest.caption);
	footers->is_irregular |= !same_form(latest.form, footers->first.form) ||
				 latest.gap != footers->first.gap ||
				 latest.line + latest.gap + HEADER_LINES > line;
	if (!footers->has_heading)
		list_add_word(&footers->texts, caption);
}

/* Call at the end, when the latest is below the last figures. */
static enum caption_side footers_side(const struct footers *footers)
{
	const struct footer first = footers->first, last = footers->latest;
	const bool is_alike = same_form(first.form, last.form);
	const bool points_down = first.form.closing == ':';

	if (!footers->texts.count || footers->has_heading || last.form.kind == TEXT_BLANK ||
	    (points_down && !is_alike))
		return CAPTIONS_ABOVE;

	/* A line above the first figures may be their caption, or the end of an introduction. */
	if (footers->heading.kind != TEXT_BLANK)
		return is_alike && last.gap == first.gap && !same_form(footers->heading, first.form)
			       ? CAPTIONS_AMBIGUOUS
			       : CAPTIONS_ABOVE;
	if (!is_alike)
		return first.gap || last.gap ? CAPTIONS_ABOVE : CAPTIONS_AMBIGUOUS;
	return footers->is_irregular || last.gap != first.gap || points_down ||
			       last.form.kind == TEXT_SENTENCE
		       ? CAPTIONS_AMBIGUOUS
		       : CAPTIONS_BELOW;
}

/* All that stands above one series of figures, and whether later figures belong to it. */

#define RECENT_LINES 128 /* more than a whole LMbench summary has above its context switches */
#define MOST_CAPTIONS 4
#define MOST_NAMED 12	  /* captions in one warning */
#define LONGEST_LABEL 200 /* of a longer caption, one sentence is enough */
#define NEARBY_SERIES 32  /* keeps a file of countless captions linear */

/* The captions come first, from the innermost. From the commands on, a part must match exactly. */
enum part {
	PART_PROSE = MOST_CAPTIONS, /* the rest of the captions' paragraphs */
	PART_COMMANDS,		    /* before lat_ctx, that may have changed the host */
	PART_WRAPPER,		    /* "nice -n 5", but not what gives a point its configuration */
	PART_CPUS,		    /* "taskset -c 3" */
	PART_PROGRAM,		    /* "old/lat_ctx" */
	PART_DATE,		    /* the nearest; a time of day is only the stamp of a run */
	PART_MARKS,		    /* its prefix, such as ">", unless that has names */
	PART_COUNT,
};

struct caption_series {
	struct caption parts[PART_COUNT]; /* without a text if not shown */
	size_t count;			  /* of captions */
	struct caption_subject subject;	  /* of its first figures */
	struct word_list merged; /* captions that were only alike, and were taken for one */
	size_t merged_line;
};

struct captioned_host {
	size_t series;
	char *names; /* in the prefix of its lines */
};

struct captions {
	struct recent_line lines[RECENT_LINES];
	size_t line_count;
	LIST_OF(struct caption_series) series;
	LIST_OF(struct captioned_host) hosts;
	size_t current;	     /* the latest series without a name in its prefix, plus one */
	struct shape prefix; /* of the latest figures */
	struct footers footers;
	struct word_list known; /* borrowed: the captions that a first reading found below */
	size_t passed;		/* how many of those */
};

struct recent_line *captions_line(struct captions *captions, size_t back)
{
	static struct recent_line forgotten;

	return back < RECENT_LINES
		       ? &captions->lines[(captions->line_count - 1 - back) % RECENT_LINES]
		       : &forgotten;
}

static void note_merged(struct caption_series *series, const char *caption)
{
	if (series->merged.count <= MOST_NAMED && !list_has_word(&series->merged, caption))
		list_add_word(&series->merged, caption);
}

/* If `later`, which starts on `line`, is more of `series`, then `series` takes note of it. */
static bool caption_series_continues(struct caption_series *series,
				     const struct caption_series *later, size_t line)
{
	struct caption_series learnt = *series;
	bool is_alike[PART_COUNT] = { false };

	if (series->count != later->count)
		return false;
	for (size_t i = PART_COUNT; i--;) {
		const char *was = series->parts[i].text, *is = later->parts[i].text;

		if (!was || !is || text_equal(was, is))
			continue;

		const enum caption_match match =
			i > PART_PROSE ? CAPTION_DIFFERS
				       : caption_compare(&learnt.parts[i], series->subject,
							 &later->parts[i], later->subject);

		if (match == CAPTION_DIFFERS)
			return false;
		is_alike[i] = match == CAPTION_ALIKE;
	}
	*series = learnt;
	if (!series->parts[PART_DATE].text && later->parts[PART_DATE].text) {
		note_merged(series, "(no date)");
		is_alike[PART_DATE] = true;
	}
	for (size_t i = 0; i < PART_COUNT; i++) {
		series->parts[i].text = series->parts[i].text ?: alloc_string(later->parts[i].text);
		if (!is_alike[i])
			continue;
		note_merged(series, series->parts[i].text);
		note_merged(series, later->parts[i].text);
		series->merged_line = series->merged_line ?: line;
	}
	return true;
}

static void caption_series_free(struct caption_series *series)
{
	for (size_t i = 0; i < PART_COUNT; i++)
		free(series->parts[i].text);
	list_free_words(&series->merged);
}

/* Also blanks, and the names of months and days. */
static const char *skip_numbers(const char *text)
{
	for (;; text += 3) {
		text += strspn(text, DIGITS ". ");
		if (strnlen(text, 3) < 3 || !is_part_of_date(text, 3))
			return text;
	}
}

static bool have_same_words(const char *a, const char *b)
{
	for (; a && b && *(a = skip_numbers(a)) == *(b = skip_numbers(b)); a++, b++)
		if (!*a)
			return true;
	return false;
}

/* The innermost caption that differs in a word, or else in a number; or MOST_CAPTIONS. */
static size_t first_difference(const struct caption_series *a, const struct caption_series *b)
{
	size_t found = MOST_CAPTIONS;

	for (size_t depth = 0; depth < MOST_CAPTIONS; depth++) {
		const char *own = a->parts[depth].text, *other = b->parts[depth].text;

		if (text_equal(own, other))
			continue;
		if (!have_same_words(own, other))
			return own && other ? depth : MIN(found, depth);
		found = MIN(found, depth);
	}
	return found;
}

/* The sentence of `prose` in which it first differs from `other`. */
static void add_difference(struct text *label, const char *prose, const char *other)
{
	const char *start = prose;

	for (const char *at = prose; *at && *at == *other; at++, other++)
		if (text_after(at, ". "))
			start = at + 2;

	const char *end = strstr(start, ". ") ?: start + strlen(start);

	text_add_item(label, ", ", "%.*s", (int)(end - start), start);
}

/* The fewest captions, from the innermost outwards, that tell one from the series around it. */
static char *caption_series_label(const struct captions *captions, size_t index, bool is_named)
{
	const struct caption_series *all = captions->series.items;
	const struct caption *parts = all[index].parts;
	const size_t end = MIN(captions->series.count, index + NEARBY_SERIES);
	const char *others[PART_COUNT] = { NULL }; /* of a series that only this part tells apart */
	struct text label = { 0 };

	for (size_t i = index - MIN(index, NEARBY_SERIES); i < end; i++) {
		const size_t depth = first_difference(&all[index], &all[i]);

		for (size_t j = depth; j < (depth < MOST_CAPTIONS ? depth + 1 : PART_COUNT); j++)
			if (parts[j].text && *parts[j].text &&
			    !text_equal(parts[j].text, all[i].parts[j].text))
				others[j] = all[i].parts[j].text ?: "";
	}
	if (others[PART_PROSE])
		add_difference(&label, parts[PART_PROSE].text, others[PART_PROSE]);
	for (size_t depth = all[index].count; depth--;)
		if (others[depth] && strlen(parts[depth].text) > LONGEST_LABEL)
			add_difference(&label, parts[depth].text, others[depth]);
		else if (others[depth])
			caption_add_label(&label, &parts[depth]);
	for (enum part i = PART_COMMANDS; i < PART_MARKS; i++)
		if (others[i])
			add_difference(&label, parts[i].text, others[i]);
	if (others[PART_MARKS] && !is_named)
		text_add_item(&label, ", ", "marked %s", parts[PART_MARKS].text);
	return text_take(&label);
}

/* Names the captions that were merged though they are not the same. */
static void caption_series_warn(const struct caption_series *series, struct input_file *file)
{
	SCOPED(text_free) struct text names = { 0 };

	for (size_t i = 0; i < series->merged.count; i++)
		text_add_item(&names, ", ", i < MOST_NAMED ? "'%s'" : "and more",
			      series->merged.items[i]);
	if (names.length)
		input_warn(file, series->merged_line,
			   "merged the figures under %s as runs of one series. If they measure "
			   "different things, give them captions that differ in a word",
			   text_string(&names));
}

/* A walk up from some figures, for the captions, prose and commands that stand above them. */

#define TITLE_LINES 3 /* a longer paragraph without a colon or a full stop is a program's */
#define UNIT_REACH_LINES 12

struct walk {
	struct captions *captions;
	const struct shape *prefix;
	bool is_named; /* a line without the prefix is another host's */
	struct caption_series *found;
	enum text_kind below; /* the line under this one */
	bool below_counts;
	bool is_nearest;	    /* no text has come between this line and the figures */
	bool in_paragraph;	    /* the line under this one is a caption, or of its paragraph */
	bool in_prose;		    /* ... and a sentence ends in the lines below */
	struct line_form innermost; /* of the line of the first caption that was found */
};

/* NULL for a line of another host. */
static const char *text_at(const struct walk *walk, size_t back)
{
	const char *line = captions_line(walk->captions, back)->text;
	const char *text = shape_skip(walk->prefix, line) ?: walk->is_named ? NULL : line;

	return text ? text + strspn(text, " \t>|") : NULL;
}

/* The walk goes up, and what it finds stays in the order of the file. */
static void prepend(struct walk *walk, enum part part, const char *text, const char *separator)
{
	char *below = walk->found->parts[part].text;

	if (!*text)
		return;
	walk->found->parts[part].text =
		alloc_printf("%s%s%s", text, below ? separator : "", below ?: "");
	free(below);
}

static void add_caption(struct walk *walk, const char *text)
{
	SCOPED_FREE char *caption = caption_of(text);

	if (!walk->found->parts[PART_DATE].text && strpbrk(text, DIGITS)) {
		SCOPED_FREE char *date = caption_date(text);

		prepend(walk, PART_DATE, date, "");
	}
	if (*caption && !walk->found->count)
		walk->innermost = line_form_of(text);
	if (*caption)
		walk->found->parts[walk->found->count++].text = alloc_string(caption);
}

/* "(vanilla)" or "# vanilla" at the end of a header or a row, or NULL. */
static const char *remark_of(const char *text)
{
	return strstr(text, " #") ?: strstr(text, " (");
}

/* "vanilla: lat_ctx 2", "lat_ctx 2  # vanilla", "lat_ctx 2 gives on vanilla:" */
static void read_remark(struct walk *walk, const char *text)
{
	const char *program = strstr(text, "lat_ctx") ?: strstr(text, "size=") ?: strchr(text, '\0');
	const char *comment = *program == 's' ? remark_of(program) : strstr(program, " #");
	const char *colon = strstr(text, ": ");
	SCOPED_FREE char *before =
		colon && colon < program ? alloc_substring(text, (size_t)(colon - text)) : NULL;

	if (comment || before || last_of(text) == ':')
		add_caption(walk, comment ?: before ?: text);
}

static void add_commands(struct walk *walk, const char *list)
{
	const struct caption *parts = walk->found->parts;
	SCOPED_FREE char *commands =
		commands_that_matter(list, !parts[PART_PROGRAM].text && !parts[PART_COMMANDS].text);

	prepend(walk, PART_COMMANDS, commands, ". ");
}

#define PINNING "(taskset( -[^ ]+)*|numactl -C) [^ ]+"

/* How lat_ctx was run: two builds of it, say, are two things measured. */
static void read_invocation(struct walk *walk, const char *line)
{
	struct pattern *known =
		EXACT("^(sudo|time|env|do|command|ssh( -. [^ ]+)* [^ ]+|chrt( -[^ ]+)* [0-9]+) |"
		      "(LMBENCH_SCHED=[^ ]*|" PINNING ") |^[('\" ]|['\"].*");
	struct caption *parts = walk->found->parts;
	const char *command = command_after_prompt(line);
	const char *text = command ?: line;
	const struct match path =
		match_of(text, EXACT("(\\./)?(([^ \t'\"`;]*/)?" LAT_CTX_BUILD ") "));
	const struct match prompt =
		match_of(line, EXACT("^[^$#%]*[: ]([^] :$#%0-9][^] :$#%]*)]? ?[$#%] "));
	const bool is_relative =
		command && strchr(path.group[0], '/') && !strchr("/~", *path.group[0]);
	SCOPED_FREE char *before = alloc_substring(text, (size_t)path.at[0].rm_so);

	/* What a subshell does holds for this line only, as a wrapper does. */
	const regoff_t start = match_of(before, EXACT("^[^('\"]*[;&]")).at[0].rm_eo;

	if (!path.found || parts[PART_PROGRAM].text)
		return;
	parts[PART_PROGRAM].text = alloc_string(text_after(path.group[2], "./") ?: path.group[2]);
	if (is_relative)
		prepend(walk, PART_PROGRAM, prompt.group[1], "/");
	if (command) {
		const struct match cpus = match_of(before + start, EXACT(PINNING));
		SCOPED_FREE char *wrapper = without_matches(before + start, known);

		prepend(walk, PART_CPUS, cpus.group[0], "");
		parts[PART_WRAPPER].text = caption_of(wrapper);
	}
	before[start] = '\0';
	if (command || strstr(before, "cd "))
		add_commands(walk, before);
}

/* Two paragraphs may end alike, and differ further up. A program's short lines are no paragraph. */
static bool is_prose(const struct walk *walk, const char *text, enum text_kind kind)
{
	return walk->in_paragraph &&
	       (kind == TEXT_SENTENCE ||
		(kind == TEXT_PLAIN &&
		 (walk->in_prose || matches(text, EXACT("^([^ \t]+[ \t]+){4}")))));
}

static bool starts_paragraph(const struct walk *walk, size_t back)
{
	for (size_t above = back + 1; above <= back + TITLE_LINES; above++) {
		const char *text = text_at(walk, above);

		if (!text || captions_line(walk->captions, above)->role != ROLE_TEXT ||
		    *text == '$' || text_kind_of(text) != TEXT_PLAIN)
			return true;
	}
	return false;
}

static bool is_caption(const struct walk *walk, enum text_kind kind, size_t back)
{
	if (kind == TEXT_SENTENCE ||
	    (kind == TEXT_PLAIN && captions_line(walk->captions, back)->role == ROLE_RESULTS))
		return walk->is_nearest;
	if (kind != TEXT_PLAIN)
		return kind == TEXT_HEADING;

	/* Not the title of other figures, nor the start of a sentence that does not count. */
	if (walk->below == TEXT_NUMBERS || (walk->below >= TEXT_PLAIN && !walk->below_counts))
		return false;
	return walk->below == TEXT_RULER || starts_paragraph(walk, back);
}

/* A # may be a prompt or start a heading, and a command that sets a kernel file needs no prompt. */
static const char *command_of(const char *text)
{
	const bool is_command =
		(strchr("#cp", *text) &&
		 matches(text, EXACT("^(# [a-z./][^ ]* (.* )?--?[a-z]|(# )?(cd|pushd) [^ ]+$)"))) ||
		(strstr(text, "sys") &&
		 matches(text, EXACT("/sys/.*[>=|]|[>|].*/sys/|sysctl .*=")));

	return command_after_prompt(text) ?: is_command ? text + strspn(text, "# ") : NULL;
}

static void read_line(struct walk *walk, size_t back, const char *text)
{
	const enum line_role role = captions_line(walk->captions, back)->role;
	const char *command = command_of(text);
	const bool is_text =
		(role == ROLE_TEXT || role == ROLE_RESULTS) && *text != '$' && !command;
	const enum text_kind kind = is_text ? text_kind_of(text) : TEXT_BLANK;
	const bool counts = is_caption(walk, kind, back);

	walk->in_paragraph = counts || (role == ROLE_TEXT && is_prose(walk, text, kind));
	walk->in_prose = walk->in_paragraph && (walk->in_prose || kind == TEXT_SENTENCE);
	if (role == ROLE_COMMAND) {
		read_invocation(walk, text);
		read_remark(walk, text);
	} else if (command && !strstr(text, "lat_ctx")) {
		add_commands(walk, command);
	} else if (counts) {
		add_caption(walk, text);
	} else if (walk->in_paragraph) {
		prepend(walk, PART_PROSE, text, " ");
	}
	walk->is_nearest &= kind <= TEXT_RULER;
	walk->below = kind;
	walk->below_counts = counts;
}

/* Fills in `found`, which has its subject, for the figures that start on the latest line. */
static void find_captions(struct walk *walk)
{
	const size_t reach = MIN(walk->captions->line_count, RECENT_LINES - TITLE_LINES);
	const char *row = walk->found->subject.processes > 0 ? text_at(walk, 0) : NULL;

	if (row && is_digit(*row) && remark_of(row) && !strchr(row, '%'))
		add_caption(walk, remark_of(row));
	for (size_t back = 1; back < reach && walk->found->count < MOST_CAPTIONS; back++) {
		const char *text = text_at(walk, back);
		const enum line_role role = captions_line(walk->captions, back)->role;

		if (text && (role == ROLE_FIGURES || role == ROLE_BANNER))
			break;
		if (text)
			read_line(walk, back, text);
	}

	SCOPED_FREE char *prose = walk->found->parts[PART_PROSE].text;

	walk->found->parts[PART_PROSE].text = prose ? caption_of(prose) : NULL;
}

struct captions *captions_new(const struct word_list *footers)
{
	struct captions *captions = alloc_zeroed(1, sizeof(*captions));

	captions->known = *footers;
	return captions;
}

/* Call once the latest line has been read, and so has its role. */
static void look_for_footer(struct captions *captions)
{
	const struct recent_line *line = captions_line(captions, 0);
	struct footer *footer = &captions->footers.latest;

	if (line->role == ROLE_FIGURES) {
		free(footer->caption);
		*footer = (struct footer){ .is_awaited = true };
	}
	if (line->role == ROLE_FIGURES || !footer->is_awaited)
		return;

	const char *text = shape_skip(&captions->prefix, line->text) ?: line->text;

	text += strspn(text, " \t>|");
	footer->is_awaited = !text[strspn(text, " \t>|`-=")];
	footer->gap += footer->is_awaited;
	footer->line = line->number;
	if (!footer->is_awaited && line->role == ROLE_TEXT) {
		footer->caption = caption_of(text);
		footer->form = line_form_of(*footer->caption ? text : "");
	}
}

void captions_remember(struct captions *captions, const struct line *line)
{
	struct recent_line *above = captions_line(captions, 0);
	const char *text = line->text;

	look_for_footer(captions);

	struct recent_line *kept = &captions->lines[captions->line_count++ % RECENT_LINES];
	char *end = kept->text;

	kept->number = line->number;
	kept->role = ROLE_TEXT;

	/* As in a shell, a backslash at the end of a command joins it to the next line. */
	if (strchr(above->text, '\\') && matches(above->text, ANY_CASE("[a-z].*[^:]\\\\$"))) {
		end = stpcpy(kept->text, above->text);
		end[-1] = ' ';
		kept->number = above->number;
		*above->text = '\0';
		text += strspn(text,
			       " \t>"); /* the shell's second prompt, or a mail's quote marks */
	}
	*(char *)mempcpy(end, text, strnlen(text, LONGEST_TEXT - 1 - (size_t)(end - kept->text))) =
		'\0';
}

/* On the second reading, each group of figures gets the caption that the first found below it. */
static void use_footer(struct captions *captions, struct caption_series *found)
{
	captions->passed += found->count > 0;
	for (; found->count; found->parts[found->count].text = NULL)
		free(found->parts[--found->count].text);
	if (captions->passed < captions->known.count)
		found->parts[found->count++].text =
			alloc_string(captions->known.items[captions->passed]);
}

/* The series that `found` continues, or else becomes. `latest` is tried first, unless it is none.
 */
static size_t add_series(struct captions *captions, struct caption_series *found, size_t latest)
{
	static const struct caption_series nothing = { .parts[PART_PROSE].text = "",
						       .parts[PART_COMMANDS].text = "" };
	const size_t count = captions->series.count, line = captions_line(captions, 0)->number;
	struct caption_series *all = captions->series.items;
	const struct caption_series *before = latest < count ? &all[latest] : &nothing;

	/* What is not said anew still holds. */
	found->count = MAX(found->count, before->count);
	for (size_t i = 0; i < PART_COUNT; i++)
		found->parts[i].text = found->parts[i].text ?: alloc_string(before->parts[i].text);

	size_t same = latest < count && caption_series_continues(&all[latest], found, line) ? latest
											    : count;

	for (size_t i = count - MIN(count, NEARBY_SERIES); same == count && i < count; i++)
		same = caption_series_continues(&all[i], found, line) ? i : count;
	if (same == count)
		LIST_ADD(captions->series, *found);
	else
		caption_series_free(found);
	return same;
}

size_t captions_series(struct captions *captions, const struct shape *prefix, size_t *own,
		       struct caption_subject subject)
{
	struct caption_series found = { .subject = subject };
	struct walk walk = { captions, prefix, own, &found, .is_nearest = true };
	size_t *current = own ? own : &captions->current;

	found.parts[PART_MARKS].text = alloc_string(own ? "" : prefix->text);
	find_captions(&walk);
	if (captions->known.count) {
		use_footer(captions, &found);
	} else if (!captions->series.count) {
		captions->footers.heading = walk.innermost;
	} else if (found.count) {
		footers_add(&captions->footers, found.parts[found.count - 1].text,
			    captions_line(captions, 0)->number);
		captions->footers.is_irregular |= found.count > 1;
	}
	captions->prefix = *prefix;
	*current = add_series(captions, &found, *current - 1) + 1;
	return *current - 1;
}

/* Not a word of the prose or of a script. */
static bool states_unit(const char *text)
{
	struct pattern *statement =
		ANY_CASE("(\\(|\\[|（)[^]()_.]*(\\)|]|）)|\\<units?[:=] *[a-z]+|[a-z]+ is better|"
			 "(switches|ctxsw|ops)( per |/)[a-z]+|"
			 "(^[^a-z]*|(times?|figures|results|values|numbers|latency|latencies|cost|"
			 "switch|switches|switching|are|measured|,) )in [^ _]+( |$)");

	return !strpbrk(command_after_prompt(text) ?: text, "${}@") && matches(text, statement);
}

struct unit captions_unit(struct captions *captions, size_t header_back, bool is_table)
{
	struct unit unit = { 0 };
	bool is_nearest = is_table;

	for (size_t back = 1, texts = 0;
	     back <= UNIT_REACH_LINES && texts <= TITLE_LINES && !*unit.name; back++) {
		const struct recent_line *line = captions_line(captions, header_back + back);
		const enum text_kind kind = text_kind_of(line->text);

		if (line->role == ROLE_FIGURES || kind == TEXT_NUMBERS ||
		    (line->role == ROLE_RESULTS && *line->text) ||
		    (!is_table && kind == TEXT_OUTPUT && strpbrk(line->text, DIGITS) &&
		     line->role != ROLE_COMMAND))
			break;
		if (kind > TEXT_RULER && (is_table || states_unit(line->text)))
			unit = unit_in_text(line->text, !is_nearest);
		is_nearest &= kind <= TEXT_RULER;
		texts += is_table && kind > TEXT_RULER && kind != TEXT_SENTENCE;
	}
	return unit;
}

bool captions_deny_pinning(const struct captions *captions, size_t series)
{
	return matches(captions->series.items[series].parts[0].text ?: "",
		       ANY_CASE("unpinn|(without|no[a-z-]*)[ \t]*(pinn|taskset)"));
}

int64_t captions_host(struct captions *captions, struct import *import, const struct host *host,
		      const char *names, size_t series)
{
	SCOPED_FREE char *distinction = alloc_printf("%zu %s", series, names);
	const int64_t index = import_host(import, host, distinction);

	if ((size_t)index == captions->hosts.count)
		LIST_ADD(captions->hosts, ((struct captioned_host){ series, alloc_string(names) }));
	return index;
}

/* Where there is only one host, its prefix is as likely to be "INFO" as a name. */
static void name_host(const struct captions *captions, struct host *host,
		      const struct captioned_host *about, bool is_ambiguous)
{
	const char *names = captions->hosts.count > 1 && *about->names ? about->names : NULL;

	if (names && host->name)
		host_set_label(host, "log_prefix", names);
	host->name = host->name ?: alloc_string(names);

	const char *own = host_label(host, LABEL_CAPTION);
	SCOPED_FREE char *label =
		is_ambiguous ? alloc_printf("series %zu", about->series + 1)
			     : caption_series_label(captions, about->series, host->name);
	SCOPED_FREE char *whole = alloc_printf("%s%s%s", label, own ? ", " : "", own ?: "");

	if (*label && !text_equal(label, host->name))
		host_set_label(host, LABEL_CAPTION, whole);
}

void captions_finish(struct captions *captions, struct input_file *file, struct word_list *footers)
{
	const struct footer *last = &captions->footers.latest;
	struct document *doc = file->doc;

	look_for_footer(captions);

	const enum caption_side side =
		captions->hosts.count ? footers_side(&captions->footers) : CAPTIONS_ABOVE;
	const bool is_ambiguous =
		side == CAPTIONS_AMBIGUOUS || (side == CAPTIONS_BELOW && !footers);

	if (is_ambiguous)
		input_warn(file, last->line,
			   "'%.200s' is below the last figures, so the captions may belong to the "
			   "figures above them. The series have numbers for names, and may be "
			   "grouped wrongly; put each caption above its figures",
			   last->caption);
	if (captions->known.count)
		input_warn(
			file, last->line,
			"'%.200s' is below the last figures, and the first have no caption above "
			"them, so each block has the caption below it",
			captions->known.items[captions->known.count - 1]);
	if (side == CAPTIONS_BELOW && footers) {
		*footers = captions->footers.texts;
		list_add_word(footers, last->caption);
	} else {
		list_free_words(&captions->footers.texts);
	}
	for (size_t i = 0; doc->points.count && i < captions->series.count; i++)
		caption_series_warn(&captions->series.items[i], file);
	for (size_t i = 0; i < captions->hosts.count; i++) {
		name_host(captions, &doc->hosts.items[i], &captions->hosts.items[i], is_ambiguous);
		free(captions->hosts.items[i].names);
	}
	for (size_t i = 0; i < captions->series.count; i++)
		caption_series_free(&captions->series.items[i]);
	free(captions->series.items);
	free(captions->hosts.items);
	free(last->caption);
	free(captions);
}
