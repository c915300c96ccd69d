#include "results/formats/lmbench/log/captions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "results/formats/lmbench/log/command.h"
#include "results/formats/lmbench/scan.h"

/* The latest lines of a log, and what each turned out to be. */

#define RECENT_LINES 128 /* more than a whole LMbench summary has above its context switches */
#define RECENT_TEXT_BYTES 200
#define RECENT_START_BYTES 800

struct recent_line {
	char text[RECENT_TEXT_BYTES];
	char start[RECENT_START_BYTES]; /* what a long line has before `text` */
	size_t number;
	enum line_role role;
};

/*
 * Some people write each caption below its figures. Read as headings, those would give "after" the
 * name "before". The sign is a line under the last figures that looks like those under the others.
 */

/* How a line is written, whatever it says. */
struct line_form {
	enum text_kind kind;
	int opening, closing; /* its first and last character, where they are marks */
};

/* The first text below some figures. */
struct footer {
	struct line_form form; /* TEXT_BLANK if it can be no caption */
	size_t gap;	       /* lines between it and the figures */
};

struct footers {
	struct line_form heading; /* of the first figures; TEXT_BLANK if they have none */
	struct footer first;
	size_t count;		/* those that were read as the next figures' captions */
	bool has_heading;	/* some caption is not the first text below the figures before */
	bool is_irregular;	/* they differ in form or in place */
	struct word_list texts; /* the caption below each group of figures, or NULL */
};

enum caption_side {
	CAPTIONS_ABOVE,
	CAPTIONS_BELOW,
	CAPTIONS_AMBIGUOUS,
};

/* From a line directly above a header to the first row. */
#define HEADER_LINES 2

static int mark_or_none(char c)
{
	return ispunct((unsigned char)c) ? c : '\0';
}

static struct line_form line_form_of(const char *text)
{
	const enum text_kind kind = text_kind_of(text);

	if (!*text || kind < TEXT_PLAIN || *text == '$')
		return (struct line_form){ TEXT_BLANK };

	const int opening = mark_or_none(*text), closing = mark_or_none(text[strlen(text) - 1]);

	/* "after (patched)" is written like "before". */
	return (struct line_form){ kind, opening, closing == ')' && !opening ? '\0' : closing };
}

static bool same_form(struct line_form a, struct line_form b)
{
	return a.kind == b.kind && a.opening == b.opening && a.closing == b.closing;
}

/* Notes a footer that was read as a caption, `distance` lines above the next figures' first row. */
static void footers_add(struct footers *footers, struct footer footer, size_t distance)
{
	if (!footers->count++)
		footers->first = footer;
	footers->is_irregular |= !same_form(footer.form, footers->first.form) ||
				 footer.gap != footers->first.gap ||
				 footer.gap + HEADER_LINES > distance;
}

/* `last` is below the last figures; `ends_file` if no text follows it. */
static enum caption_side footers_side(const struct footers *footers, struct footer last,
				      bool ends_file)
{
	const struct footer first = footers->first;
	const bool is_alike = same_form(first.form, last.form);
	const bool points_down = first.form.closing == ':';

	if (!footers->count || footers->has_heading || last.form.kind == TEXT_BLANK ||
	    (points_down && !(is_alike && ends_file)))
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

#define MOST_CAPTIONS 4
#define NEARBY_SERIES 32 /* keeps a file of countless captions linear */

/* The captions come first, from the innermost. From the commands on, a part must match exactly. */
enum part {
	PART_PROSE = MOST_CAPTIONS, /* the rest of the captions' paragraphs */
	PART_COMMANDS,		    /* before lat_ctx, that may have changed the host */
	PART_WRAPPER,		    /* "nice -n 5", but not what gives a point its configuration */
	PART_CPUS,		    /* "taskset -c 3" */
	PART_PROGRAM,		    /* "old/lat_ctx" */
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
	size_t current;		  /* the latest series without a name in its prefix, plus one */
	size_t last_figures;	  /* the `line_count` of the latest figures; 0 if there were none */
	size_t last_text;	  /* ... and of the first or second text below them */
	struct shape prefix;	  /* of the latest figures */
	struct recent_line below; /* the first text below them */
	size_t below_at;	  /* its `line_count` */
	char *folder;		  /* where the latest `cd` led */
	struct footers footers;
	struct word_list known; /* borrowed: the captions that a first reading found below */
	size_t passed;		/* how many of those */
};

#define LINE_AT(captions, back) \
	(&(captions)->lines[((captions)->line_count - 1 - (back)) % RECENT_LINES])

const char *captions_line(const struct captions *captions, size_t back)
{
	return back < MIN(captions->line_count, RECENT_LINES) ? LINE_AT(captions, back)->text : "";
}

enum line_role captions_role(const struct captions *captions, size_t back)
{
	return LINE_AT(captions, back)->role;
}

void captions_mark(struct captions *captions, size_t back, enum line_role role)
{
	LINE_AT(captions, back)->role = role;
}

#define MOST_NAMED 12 /* captions in one warning */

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

/* What `series` does not say anew still holds. */
static void caption_series_inherit(struct caption_series *series,
				   const struct caption_series *before)
{
	series->count = MAX(series->count, before->count);
	for (size_t i = 0; i < PART_COUNT; i++)
		series->parts[i].text =
			series->parts[i].text ?: alloc_string(before->parts[i].text);
}

static bool have_same_words(const char *a, const char *b)
{
	for (; a && b && *(a += strspn(a, "0123456789.")) == *(b += strspn(b, "0123456789."));
	     a++, b++)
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
		if (others[depth])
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

/* A walk up from some figures, for the captions, prose and program that stand above them. */

#define TITLE_LINES 3 /* a longer paragraph without a colon or a full stop is a program's */

#define PROSE_WORDS 5

struct walk {
	struct captions *captions;
	const struct shape *prefix;
	bool is_named; /* a line without the prefix is another host's */
	struct caption_series *found;
	enum text_kind below; /* the line under this one */
	bool below_counts;
	bool is_nearest;   /* no text has come between this line and the figures */
	bool in_paragraph; /* the line under this one is a caption, or of its paragraph */
	bool in_prose;	   /* ... and a sentence ends in the lines below */
	bool in_command;   /* the line under this one is a part of a command */
	bool is_relative;  /* the path of the program that was found */
	char *folder;	   /* where the `cd` commands on the way lead; NULL if there were none */
	bool is_subshell;  /* ... which hold for one line only */
	struct line_form innermost; /* of the line of the first caption that was found */
};

/* NULL for a line of another host. */
static const char *text_at(const struct walk *walk, size_t back)
{
	const char *line = captions_line(walk->captions, back);
	const char *text = shape_skip(walk->prefix, line);

	if (!text && walk->is_named)
		return NULL;
	text = text ? text : line;
	return text + strspn(text, " \t>|");
}

/* The walk goes up, and what it finds stays in the order of the file. */
static void prepend(char **whole, const char *text, size_t length, const char *separator)
{
	SCOPED_FREE char *below = *whole;

	*whole = alloc_printf("%.*s%s%s", (int)length, text, below ? separator : "", below ?: "");
}

static void add_caption(struct walk *walk, const char *text)
{
	const struct caption caption = caption_of(text);

	if (*caption.text && !walk->found->count)
		walk->innermost = line_form_of(text);
	if (*caption.text)
		walk->found->parts[walk->found->count++] = caption;
	else
		free(caption.text);
}

/* "(vanilla)" or "# vanilla" at the end of a header or a row, or NULL. */
static const char *remark_of(const char *text)
{
	return strstr(text, " #") ?: strstr(text, " (");
}

/* "vanilla: lat_ctx 2", "lat_ctx 2  # vanilla", "lat_ctx 2 gives on vanilla:" */
static void read_command(struct walk *walk, const char *text)
{
	const char *program = strstr(text, "lat_ctx") ?: strstr(text, "size=");
	const char *comment = !program		? NULL
			      : *program == 's' ? remark_of(program)
						: strstr(program, " #");
	const char *colon = strstr(text, ": ");

	if (comment) {
		add_caption(walk, comment);
	} else if (colon && program && colon < program) {
		SCOPED_FREE char *before = alloc_substring(text, (size_t)(colon - text));

		add_caption(walk, before);
	} else if (*text && text[strlen(text) - 1] == ':') {
		add_caption(walk, text);
	}
}

static void add_command(struct walk *walk, const char *command, size_t length)
{
	static struct pattern harmless = {
		"^(sudo +)?((sleep|true|sync|clear|exit|history|date|uptime|uname|hostname|nproc|"
		"free|ps|top|ls[a-z]*|pwd|cd|pushd|popd|ssh|which|man|for|done|seq|(lat|bw)_[a-z_]+"
		"|"
		"[][]+|(export|unset) LMBENCH_SCHED)([ =].*)?|[a-z_]+=[^ ]*|"
		"(echo|printf|z?cat|tail|head|less|more|grep|awk|sort|wc)"
		"( [^|>]*( [|] (grep|awk|tail|head|less)[^|>]*)*)?|)$"
	};
	static struct pattern shows_file = { "^(sudo +)?(z?cat|tail|head|less|more|grep) " };
	char **commands = &walk->found->parts[PART_COMMANDS].text;
	SCOPED_FREE char *copy = alloc_substring(command, length);
	const char *text = text_trim(copy);
	const bool is_background =
		length && text_after(command + length - 1, " &") && command[length + 1] != '&';

	/* With no lat_ctx below it, "cat old.txt" is where the figures come from. */
	if (!is_background && pattern_find(&harmless, text, NULL) &&
	    (walk->in_command || walk->found->parts[PART_PROGRAM].text || *commands ||
	     strstr(text, " /proc/") || strstr(text, " /sys/") ||
	     !pattern_find(&shows_file, text, NULL)))
		return;
	prepend(commands, text, strlen(text), ". ");
}

/* Each simple command up to `end`. Returns the start of the last one, which it leaves out. */
static const char *add_commands(struct walk *walk, const char *start, const char *end)
{
	const char *last = NULL;

	for (const char *at = end;; at--) {
		if (at > start && !strchr(";&", at[-1]))
			continue;
		if (last)
			add_command(walk, at + strspn(at, "( "),
				    strcspn(at + strspn(at, "( "), ";&"));
		last = last ?: at;
		if (at == start)
			return last;
	}
}

/* What stands between a prompt and the `program`. */
static void read_wrapper(struct walk *walk, const char *line, const char *program)
{
	static struct pattern known = {
		"(^| )(sudo|time|env|do|command|ssh( -. [^ ]+)* [^ ]+|chrt( -[^ ]+)* [0-9]+|"
		"LMBENCH_SCHED=[^ ]*|(taskset( -[^ ]+)*|numactl -C) [^ ]+|[('\"]) "
	};
	const char *command = command_after_prompt(line);
	regmatch_t match[PATTERN_GROUPS];

	if (!command || command > program)
		return;
	command = add_commands(walk, command, program);
	command += strspn(command, "( ");

	SCOPED_FREE char *wrapper = alloc_substring(command, (size_t)MAX(program - command, 0));
	struct caption *parts = walk->found->parts;

	while (pattern_find(&known, wrapper, match)) {
		char *start = wrapper + match[2].rm_so, *end = wrapper + match[0].rm_eo;

		if (!parts[PART_CPUS].text &&
		    (text_after(start, "taskset") || text_after(start, "numactl")))
			parts[PART_CPUS].text = alloc_substring(start, (size_t)(end - start) - 1);
		memmove(start, end, strlen(end) + 1);
	}
	wrapper[strcspn(wrapper, "'\"")] = '\0';
	parts[PART_WRAPPER].text = alloc_string(text_trim(wrapper));
}

/* Two builds of lat_ctx are two things measured. */
static void read_program(struct walk *walk, const char *text)
{
	const char *name = strstr(text, "lat_ctx "), *start = name;

	if (!name || walk->found->parts[PART_PROGRAM].text)
		return;
	while (start > text && !strchr(" \t'\"`;", start[-1]))
		start--;
	read_wrapper(walk, text, start);
	walk->is_relative = name > start && name[-1] == '/' && !strchr("/~$", *start);
	start = name > start && name[-1] == '/' ? text_after(start, "./") ?: start : name;
	walk->found->parts[PART_PROGRAM].text =
		alloc_substring(start, (size_t)(name - start) + strlen("lat_ctx"));
}

/* "./lat_ctx" is another program in another folder. */
static void read_folder(struct walk *walk, const char *text)
{
	for (size_t left = (size_t)((strstr(text, "lat_ctx ") ?: strchr(text, '\0')) - text);
	     left--;) {
		const char *at = text + left;
		const char *path = text_after(at, "popd") ? ".." : text_after(at, "cd ") ?: text_after(at, "pushd ");

		if (!path || (at > text && !strchr(" \t(;&'\"", at[-1])) ||
		    (walk->folder && strchr("/~$", *walk->folder)))
			continue;
		path += strspn(path, " \t'\"");

		const size_t length = strcspn(path, " \t;&|)'\"");

		prepend(&walk->folder, path, length - (length > 1 && path[length - 1] == '/'), "/");
		walk->is_subshell |= strcspn(text, "('\"") < left;
	}
}

/* The way up is left out, so that "cd old" and a later "cd ../old" lead to one place. */
static void place_program(struct walk *walk)
{
	char **latest = &walk->captions->folder;
	const char *folder = walk->folder ?: *latest;
	const bool stays = walk->folder && !walk->is_subshell;

	while (folder && (text_after(folder, "./") || text_after(folder, "../")))
		folder = strchr(folder, '/') + 1;
	if (walk->is_relative && folder && folder[strspn(folder, ".")])
		prepend(&walk->found->parts[PART_PROGRAM].text, folder, strlen(folder), "/");
	free(stays ? *latest : walk->folder);
	*latest = stays ? walk->folder : *latest;
}

static size_t count_words(const char *text)
{
	size_t count = 0;

	for (; *text; text = next_word(text))
		count++;
	return count;
}

/* Two paragraphs may end alike, and differ further up. A program's short lines are no paragraph. */
static void read_paragraph(struct walk *walk, size_t back, enum text_kind kind, bool counts)
{
	const struct recent_line *line = LINE_AT(walk->captions, back);
	char **prose = &walk->found->parts[PART_PROSE].text;
	const char *text = text_at(walk, back);
	const bool is_prose =
		!counts && walk->in_paragraph && line->role == ROLE_TEXT &&
		(kind == TEXT_SENTENCE ||
		 (kind == TEXT_PLAIN && (walk->in_prose || count_words(text) >= PROSE_WORDS)));

	walk->in_paragraph = counts || is_prose;
	walk->in_prose = walk->in_paragraph && (walk->in_prose || kind == TEXT_SENTENCE);
	if (is_prose)
		prepend(prose, text, strlen(text), " ");
	if (walk->in_paragraph && *line->start)
		prepend(prose, line->start, strlen(line->start), " ");
}

static bool starts_paragraph(const struct walk *walk, size_t back)
{
	for (size_t above = back + 1; above <= back + TITLE_LINES; above++) {
		const char *text = text_at(walk, above);

		if (!text || captions_role(walk->captions, above) != ROLE_TEXT || *text == '$' ||
		    text_kind_of(text) != TEXT_PLAIN)
			return true;
	}
	return false;
}

static bool is_caption(const struct walk *walk, enum text_kind kind, size_t back)
{
	if (kind == TEXT_SENTENCE ||
	    (kind == TEXT_PLAIN && captions_role(walk->captions, back) == ROLE_RESULTS))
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
	static struct pattern command = {
		"^# [a-z./][^ ]* (.* )?--?[a-z]|/sys/.*[>=|]|[>|].*/sys/|sysctl .*=", true
	};

	return command_after_prompt(text)
		       ?: strpbrk(text, "#/=") && pattern_find(&command, text, NULL)
			  ? text + strspn(text, "# ")
			  : NULL;
}

static void read_line(struct walk *walk, size_t back, const char *text)
{
	const enum line_role role = captions_role(walk->captions, back);
	const bool is_continued =
		walk->in_command && *text && text[strlen(text) - 1] == '\\' && !strstr(text, ":\\");
	const char *command = command_of(text);
	const bool is_text = (role == ROLE_TEXT || role == ROLE_RESULTS) && !is_continued &&
			     *text != '$' && !command;
	const enum text_kind kind = is_text ? text_kind_of(text) : TEXT_BLANK;
	const bool counts = is_caption(walk, kind, back);

	walk->in_command = role == ROLE_COMMAND || is_continued;
	if (walk->in_command)
		read_program(walk, text);
	else if (command && !strstr(text, "lat_ctx")) {
		SCOPED_FREE char *list = alloc_printf("%s;", command);

		add_commands(walk, list, list + strlen(list));
	}
	if (!is_text)
		read_folder(walk, text);
	read_paragraph(walk, back, kind, counts);
	if (role == ROLE_COMMAND)
		read_command(walk, text);
	else if (counts)
		add_caption(walk, text);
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
		const enum line_role role = captions_role(walk->captions, back);

		if (text && (role == ROLE_FIGURES || role == ROLE_BANNER))
			break;
		if (text)
			read_line(walk, back, text);
	}
	place_program(walk);

	SCOPED_FREE char *prose = walk->found->parts[PART_PROSE].text;

	walk->found->parts[PART_PROSE].text = prose ? caption_of(prose).text : NULL;
}

struct captions *captions_new(const struct word_list *footers)
{
	struct captions *captions = alloc_zeroed(1, sizeof(*captions));

	captions->known = *footers;
	return captions;
}

/* Call once the latest line has been read, and so has its role. */
static void look_below_figures(struct captions *captions)
{
	const struct recent_line *line = LINE_AT(captions, 0);

	if (line->role == ROLE_FIGURES)
		captions->last_figures = captions->line_count;

	/* Only the first two texts below figures matter, and a log has thousands. */
	if (line->role == ROLE_FIGURES || (captions->below_at >= captions->last_figures &&
					   captions->last_text > captions->below_at))
		return;

	const char *text = shape_skip(&captions->prefix, line->text) ?: line->text;

	if (!text[strspn(text, " \t>|`-=")])
		return;
	captions->last_text = captions->line_count;
	if (captions->below_at < captions->last_figures) {
		captions->below = *line;
		captions->below_at = captions->line_count;
	}
}

/* The footer of the latest figures. The caller frees `*caption`, which is NULL if there is none. */
static struct footer take_footer(const struct captions *captions, char **caption)
{
	const char *text =
		shape_skip(&captions->prefix, captions->below.text) ?: captions->below.text;

	*caption = NULL;
	if (captions->below_at <= captions->last_figures || captions->below.role != ROLE_TEXT)
		return (struct footer){ 0 };
	text += strspn(text, " \t>|");
	*caption = caption_of(text).text;
	return (struct footer){ line_form_of(**caption ? text : ""),
				captions->below_at - captions->last_figures - 1 };
}

/* Of a long line the end is kept, from the start of a character. */
void captions_remember(struct captions *captions, const struct line *line)
{
	const size_t length = strlen(line->text);
	size_t skipped = length - MIN(length, RECENT_TEXT_BYTES - 1);

	look_below_figures(captions);

	struct recent_line *kept = &captions->lines[captions->line_count++ % RECENT_LINES];

	while (skipped && (line->text[skipped] & 0xc0) == 0x80)
		skipped++;
	kept->number = line->number;
	kept->role = ROLE_TEXT;
	*(char *)mempcpy(kept->start, line->text, MIN(skipped, RECENT_START_BYTES - 1)) = '\0';
	memcpy(kept->text, line->text + skipped, length - skipped + 1);
}

/* Notes whether the captions just found could be those of the figures before. */
static void note_footer(struct captions *captions, const struct caption_series *found,
			struct line_form innermost)
{
	char *caption;

	if (!captions->series.count && found->count)
		captions->footers.heading = innermost;
	if (!captions->series.count || !found->count)
		return;

	const struct footer footer = take_footer(captions, &caption);

	if (text_equal(caption, found->parts[found->count - 1].text))
		footers_add(&captions->footers, footer, captions->line_count - captions->below_at);
	else
		captions->footers.has_heading = true;
	captions->footers.is_irregular |= found->count > 1;
	LIST_ADD(captions->footers.texts, caption);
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

size_t captions_series(struct captions *captions, const struct shape *prefix, size_t *own,
		       struct caption_subject subject)
{
	static const struct caption_series nothing = { .parts[PART_PROSE].text = "",
						       .parts[PART_COMMANDS].text = "" };
	struct caption_series found = { .subject = subject };
	struct walk walk = { captions, prefix, own, &found, .is_nearest = true };
	size_t *current = own ? own : &captions->current;
	const size_t count = captions->series.count, line = LINE_AT(captions, 0)->number;

	found.parts[PART_MARKS].text = alloc_string(own ? "" : prefix->text);
	find_captions(&walk);
	if (captions->known.count)
		use_footer(captions, &found);
	else
		note_footer(captions, &found, walk.innermost);
	captions->prefix = *prefix;
	caption_series_inherit(&found, *current ? &captions->series.items[*current - 1] : &nothing);

	bool is_known = *current && caption_series_continues(&captions->series.items[*current - 1],
							     &found, line);

	for (size_t i = count - MIN(count, NEARBY_SERIES); !is_known && i < count; i++) {
		is_known = caption_series_continues(&captions->series.items[i], &found, line);
		*current = i + 1;
	}
	if (is_known) {
		caption_series_free(&found);
	} else {
		LIST_ADD(captions->series, found);
		*current = count + 1;
	}
	return *current - 1;
}

const char *captions_innermost(const struct captions *captions, size_t series)
{
	return captions->series.items[series].parts[0].text ?: "";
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

static enum caption_side captions_side(struct captions *captions)
{
	char *caption;

	look_below_figures(captions);
	if (!captions->footers.count || !captions->hosts.count)
		return CAPTIONS_ABOVE;

	const struct footer footer = take_footer(captions, &caption);

	LIST_ADD(captions->footers.texts, caption);
	return footers_side(&captions->footers, footer, captions->last_text == captions->below_at);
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
	struct document *doc = file->doc;
	const enum caption_side side = captions_side(captions);
	const bool is_ambiguous =
		side == CAPTIONS_AMBIGUOUS || (side == CAPTIONS_BELOW && !footers);

	if (is_ambiguous)
		input_warn(file, captions->below.number,
			   "'%s' is below the last figures, so the captions may belong to the "
			   "figures above them. The series have numbers for names, and may be "
			   "grouped wrongly; put each caption above its figures",
			   captions->footers.texts.items[captions->footers.texts.count - 1]);
	if (captions->known.count)
		input_warn(file, captions->below.number,
			   "'%s' is below the last figures, and the first have no caption above "
			   "them, so each block has the caption below it",
			   captions->known.items[captions->known.count - 1]);
	if (side == CAPTIONS_BELOW && footers)
		*footers = captions->footers.texts;
	else
		list_free_words(&captions->footers.texts);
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
	free(captions->folder);
	free(captions);
}
