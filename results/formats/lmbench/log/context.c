#include "results/formats/lmbench/log/context.h"

#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "common/text.h"
#include "results/formats/input/import.h"
#include "results/formats/lmbench/log/lines.h"
#include "results/formats/lmbench/table/cells.h"

#define NAME "([[:alnum:]._-]+)"

/* What follows `ssh`: options, a user and the host. A variable names no host. */
#define SSH "ssh +(-[bcFiJlmop] +[^ ]+ +|-[^ ]+ +)*([^ @]+@)?([[:alnum:]._-]*)"

/* "user@name:~$ ", "[user@name dir]# ", "user@name dir % "; SUSE's and Alpine's have no user. */
#define PROMPT                                                     \
	"(^[^@]*[^@ ]@" NAME "(([]: ][^ ]*)( [^ ]*){0,2})?|^" NAME \
	":(~|/[^/ ])[^ ]* ?)([$#]|[^0-9]%)( +|$)"

/*
 * Lines that say where the output after them comes from. The first that fits counts, and is tried
 * only on a line with its `mark`, since every line of a log comes here.
 */
static struct origin {
	const char *mark;
	struct pattern pattern;
	size_t groups[2]; /* that may hold the name of the host */
	bool is_file;	  /* ... or of a file */
} origins[] = {
	/* A file that is shown may have been measured anywhere. */
	{ NULL, { PROMPT "(z?cat|tail|head|grep|less|more)\\>" } },
	{ NULL, { "[$#%] +" SSH }, { 3 } },
	{ NULL, { PROMPT }, { 2, 6 } },
	{ "+ ssh ", { "\\+ " SSH }, { 3 } },
	{ "$ ssh ", { "\\$ " SSH }, { 3 } },
	{ "| ", { "(^| )" NAME " \\| .*( >>| => \\{)$" }, { 2 } }, /* Ansible */
	{ "=> {", { ": \\[" NAME ".* => \\{$" }, { 1 } },
	{ "[SUCCESS] ", { "^\\[[0-9][^ ]* [^ ]+ [^ ]+ ([^ @]+@)?" NAME }, { 2 } }, /* pssh */
	{ "[FAILURE] ", { "^\\[[0-9][^ ]* [^ ]+ [^ ]+ ([^ @]+@)?" NAME }, { 2 } },
	{ "<==", { "==> (.+) <==$" }, { 1 }, true }, /* head and tail */
};

/* From a command, or its last row, to rows without a header; and to a block, across prose. */
#define ROW_REACH_LINES 6
#define BLOCK_REACH_LINES 40

#define MOST_CONTINUED_LINES 16

void context_init(struct context *context)
{
	*context = (struct context){
		.configured = CONDITIONS_UNKNOWN,
		.unstable.axes = AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE),
		.contended.axes = AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE),
	};
	schema_init(&host_schema, &context->host);
}

void context_clear(struct context *context)
{
	schema_clear(&host_schema, &context->host);
	config_index_free(&context->unstable);
	config_index_free(&context->contended);
	text_free(&context->continued);
	context_init(context);
}

/* [lmbench3.0 results for SYSTEM NAME RELEASE ...], which is `uname -a`. */
static bool read_banner(struct context *context, const char *line)
{
	const char *c = find_by_mark(line, '[', "[lmbench");

	if (!c || (c = next_word(c), !scan_text(&c, "results for ")))
		return false;

	const char *name = next_word(c);
	const char *release = next_word(name);
	char *system = alloc_printf("%.*s%.*s", (int)(name - c), c, (int)strcspn(release, " \t]"),
				    release);

	context_clear(context);
	context->in_result_file = true;
	context->host.name = copy_word(name);
	context->host.kernel = import_kernel(system);
	free(system);
	return true;
}

static void add_row(struct config_index *rows, const char *label)
{
	struct configuration found;

	if (configuration_find(label, &found))
		config_index_add(
			rows, &(struct point){ .config = { found.processes, found.size_bytes } });
}

void context_mark_caveats(const struct context *context, struct point *point)
{
	point->contended |= config_index_find(&context->contended, point) != CONFIG_NONE;
	if (config_index_find(&context->unstable, point) != CONFIG_NONE)
		series_set_status(&point->series, FIGURE_UNSTABLE, SERIES_NO_CAUSE,
				  alloc_string("the header of its file says so"));
}

static void apply_setting(struct context *context, const char *key, const char *value)
{
	/* Not the clock's speed, which is measured, and differs between runs on one host. */
	static const struct {
		const char *key;
		const char *label;
	} labels[] = {
		{ "VERSION", "kernel_build" },
		{ "PROCESSORS", "processors" },
		{ "MOTHERBOARD", "motherboard" },
	};
	uint64_t rings;

	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (text_equal(key, labels[i].key))
			host_set_label(&context->host, labels[i].label, value);
	if (text_equal(key, "MACHINE") && !context->host.arch)
		context->host.arch = alloc_string(value);
	if (text_equal(key, "LMBENCH_SCHED"))
		context->configured.placement = conditions_placement(value);
	if (text_equal(key, "CTXBENCH_POLICY"))
		conditions_set_policy(&context->configured, value);
	if (text_equal(key, "CTXBENCH_UNSTABLE"))
		add_row(&context->unstable, value);
	else if (text_equal(key, "CTXBENCH_CONTENDED"))
		add_row(&context->contended, value);
	if (text_equal(key, "SYNC_MAX") && parse_count(value, 1, INT32_MAX, &rings, NULL) == 0)
		context->configured.rings = (int64_t)rings;
}

/* [KEY: value] */
static void read_setting(struct context *context, const char *line)
{
	const char *end = line + strlen(line);

	if (end == line || *--end != ']')
		return;
	for (const char *open = strchr(line, '['); open; open = strchr(open + 1, '[')) {
		const char *key = open + 1;
		const size_t length = strspn(key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");

		if (!length || key[length] != ':')
			continue;

		char *setting = alloc_substring(key, (size_t)(end - key));
		const char *value = text_trim(setting + length + 1);

		setting[length] = '\0';
		if (*value)
			apply_setting(context, setting, value);
		free(setting);
		return;
	}
}

/* clush -b and dshbak put a name between two lines of 15 or 16 dashes. A heading has a capital. */
static char *find_ruled_name(struct origin_title *title, const struct line *line)
{
	const size_t dashes = strspn(line->text, "-");
	char *name = NULL;

	if ((dashes == 15 || dashes == 16) && !line->text[dashes]) {
		if (*title->name && line->number == title->ruler_line + 2)
			name = alloc_string(title->name);
		*title = (struct origin_title){ .ruler_line = line->number };
	} else if (title->ruler_line && line->number == title->ruler_line + 1 &&
		   !strpbrk(line->text, " :") && (is_digit(*line->text) || *line->text >= 'a')) {
		snprintf(title->name, sizeof(title->name), "%s", line->text);
	}
	return name;
}

/* `*name` stays NULL if the output may come from anywhere. */
static const struct origin *find_origin(const char *line, char **name)
{
	const char *sign = strpbrk(line, "$#%+|{<S");
	const bool may_be_prompt = sign && strpbrk(sign, "$#%") &&
				   (strchr(line, '@') || strstr(line, ":~") || strstr(line, ":/"));
	regmatch_t match[PATTERN_GROUPS];

	for (struct origin *origin = origins;
	     (sign || strstr(line, "[FAIL")) && origin < origins + COUNT_OF(origins); origin++) {
		if (!(origin->mark ? strstr(line, origin->mark) != NULL : may_be_prompt) ||
		    !pattern_find(&origin->pattern, line, match))
			continue;

		const regmatch_t found = match[origin->groups[match[origin->groups[0]].rm_so < 0]];

		if (origin->groups[0] && found.rm_eo > found.rm_so)
			*name = alloc_substring(line + found.rm_so,
						(size_t)(found.rm_eo - found.rm_so));
		return origin;
	}
	return NULL;
}

static bool read_origin(struct context *context, const struct line *line)
{
	const char *exported = context->exported_placement;
	char *name = find_ruled_name(&context->title, line);
	const struct origin *origin = name ? NULL : find_origin(line->text, &name);

	if (!name && !origin)
		return false;

	const bool same_shell = text_equal(name, context->host.name);

	context_clear(context);
	context->exported_placement = same_shell ? exported : NULL;
	if (origin && origin->is_file)
		host_set_label(&context->host, "log_file", context->host.source = name);
	else
		context->host.name = name;
	return true;
}

static void read_export(struct context *context, const char *line)
{
	if (!find_by_mark(line, 'B', "LMBENCH_SCHED"))
		return;

	const char *export = strstr(line, "export LMBENCH_SCHED=");

	if (export)
		context->exported_placement = conditions_placement(strchr(export, '=') + 1);
	else if (strstr(line, "unset LMBENCH_SCHED"))
		context->exported_placement = NULL;
}

/* perf stat repeats the command after its output, without what perf itself ran under. */
static bool is_from_perf(const char *line)
{
	return strchr(line, '\'') && strstr(line, "stats for '");
}

/* `text` is the whole command, which ends on `line`. */
static bool read_whole_command(struct context *context, const struct line *line, const char *text)
{
	const size_t first_line = line->number - context->continued_lines;
	struct conditions command;

	if (!find_by_mark(text, '_', "lat_ctx") || is_from_perf(text) ||
	    !command_line_parse(text, &command))
		return false;
	if (context->exported_placement && !strstr(text, "LMBENCH_SCHED=") &&
	    !text_equal(command.placement, "same-cpu"))
		command.placement = context->exported_placement;

	/* In a listing of commands, the last need not be the one whose output comes first. */
	if (context->command_line && first_line == context->command_line + 1 &&
	    !conditions_equal(&command, &context->command))
		command = CONDITIONS_UNKNOWN;
	context->command = command;
	context->command_shape = shape_of(text, strstr(text, "lat_ctx"));
	context->command_line = context->command_end = line->number;
	return true;
}

/* As in a shell, a backslash at the end of a line joins it to the next. */
static bool read_command(struct context *context, const struct line *line)
{
	const size_t length = strlen(line->text);
	const bool goes_on = length && line->text[length - 1] == '\\';
	struct text *whole = &context->continued;

	if (!goes_on && !context->continued_lines)
		return read_whole_command(context, line, line->text);

	/* Without the shell's second prompt, or a mail's quote marks. */
	const size_t skipped = context->continued_lines ? strspn(line->text, " \t>") : 0;

	text_add(whole, "%.*s ", (int)(length - skipped - goes_on), line->text + skipped);

	const bool is_command = read_whole_command(context, line, text_string(whole));

	if (!goes_on || ++context->continued_lines > MOST_CONTINUED_LINES) {
		text_free(whole);
		context->continued_lines = 0;
	}
	return is_command;
}

enum line_role context_read(struct context *context, const struct line *line)
{
	if (read_banner(context, line->text))
		return ROLE_BANNER;
	if (context->in_result_file)
		read_setting(context, line->text);

	const bool is_elsewhere = read_origin(context, line);

	read_export(context, line->text);
	if (read_command(context, line))
		return ROLE_COMMAND;

	/* What follows is another command's. */
	const char *start = skip_blanks(line->text);

	if (start[0] == '$' && start[1] == ' ')
		context->command_line = 0;
	return is_elsewhere || is_from_perf(line->text) ? ROLE_OTHER : ROLE_TEXT;
}

bool context_awaits_block(const struct context *context, size_t line)
{
	return context->command_line && line <= context->command_end + ROW_REACH_LINES;
}

struct conditions context_start_block(const struct context *context, size_t line,
				      int64_t size_bytes)
{
	const int64_t asked_bytes = context->command.size_bytes;
	const bool is_its_block = context->command_line &&
				  line <= context->command_end + BLOCK_REACH_LINES &&
				  (asked_bytes == size_bytes || asked_bytes == UNKNOWN_COUNT ||
				   size_bytes == UNKNOWN_COUNT);
	struct conditions conditions = is_its_block ? context->command : context->configured;

	if (size_bytes != UNKNOWN_COUNT)
		conditions.size_bytes = size_bytes;
	if (conditions.rings <= 1 && text_equal(conditions.placement, PLACEMENT_BALANCED))
		conditions.placement = "same-cpu";
	return conditions;
}

void context_continue_block(struct context *context, size_t line)
{
	if (line <= context->command_end + BLOCK_REACH_LINES)
		context->command_end = line;
}
