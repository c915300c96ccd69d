#include "results/formats/lmbench/log/context.h"

#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "common/text.h"
#include "results/formats/input/import.h"
#include "results/formats/lmbench/log/lines.h"
#include "results/formats/lmbench/scan.h"

/* Lines that say where the output after them comes from: prompts, ssh, and the titles of tools. */

/* The caller frees both strings. Both are NULL if the output may come from anywhere. */
struct origin {
	char *host;
	char *file;
};

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

static size_t name_length(const char *text)
{
	return strspn(text, NAME_CHARACTERS);
}

static char *copy_name(const char *text)
{
	return name_length(text) ? alloc_substring(text, name_length(text)) : NULL;
}

/* `name` is the host's in "user@name:~$ ", "[user@name dir]# " or "user@name dir % ". */
static const char *after_prompt(const char *name)
{
	const char *c = name + name_length(name);

	if (c == name || !*c || !strchr(": ]$#", *c))
		return NULL;
	for (int blanks = 0; *c && blanks <= 2; blanks += is_blank(*c++))
		if (strchr("$#%", *c) && (*c != '%' || !is_digit(c[-1])) &&
		    (!c[1] || is_blank(c[1])))
			return skip_blanks(c + 1);
	return NULL;
}

/* `arguments` are those of ssh. */
static char *remote_host(const char *arguments)
{
	while (*arguments == '-') {
		const bool takes_value =
			strchr("bcFiJlmop", arguments[1]) && arguments[1] && is_blank(arguments[2]);

		arguments = next_word(takes_value ? next_word(arguments) : arguments);
	}

	const size_t user_length = strcspn(arguments, "@ \t");

	return copy_word(arguments[user_length] == '@' ? arguments + user_length + 1 : arguments);
}

/* SUSE's and Alpine's prompts have no user: "name:~ # ", "name:/root# ". */
static const char *name_in_prompt(const char *line)
{
	const char *at = strchr(line, '@');

	if (at)
		return at > line && !is_blank(at[-1]) ? at + 1 : NULL;

	const char *colon = is_letter(*line) ? strchr(line, ':') : NULL;
	const bool has_folder = colon && (colon[1] == '~' || (colon[1] == '/' && colon[2] != '/'));

	return has_folder && line + name_length(line) == colon ? line : NULL;
}

static bool find_prompt(const char *line, struct origin *origin)
{
	static const char *const viewers[] = {
		"cat", "zcat", "tail", "head", "grep", "less", "more"
	};
	const char *name = name_in_prompt(line);
	const char *command = name ? after_prompt(name) : NULL;

	if (!command)
		return false;

	/* A file that is shown may have been measured anywhere. */
	for (size_t i = 0; i < COUNT_OF(viewers); i++)
		if (scan_word(&command, viewers[i]))
			return true;
	origin->host =
		scan_text(&command, "ssh ") ? remote_host(skip_blanks(command)) : copy_name(name);
	return true;
}

/* After a bare prompt, or as `sh -x` echoes it. A variable names no host. */
static bool find_ssh(const char *line, struct origin *origin)
{
	const char *ssh = find_by_mark(line, '$', "$ ssh ") ?: find_by_mark(line, '+', "+ ssh ");

	if (!ssh)
		return false;

	char *host = remote_host(next_word(next_word(ssh)));

	origin->host = host ? copy_name(host) : NULL;
	free(host);
	return true;
}

static bool ends_with(const char *line, size_t length, const char *end)
{
	return length >= strlen(end) && memcmp(line + length - strlen(end), end, strlen(end)) == 0;
}

/* "db1 | CHANGED | rc=0 >>", "db1 | SUCCESS => {" or "ok: [db1] => {" */
static bool find_ansible(const char *line, size_t length, struct origin *origin)
{
	if (!ends_with(line, length, " >>") && !ends_with(line, length, " => {"))
		return false;

	const char *bracket = strstr(line, ": [");
	const char *name = strstr(line, " | ");

	while (name && name > line && !is_blank(name[-1]))
		name--;
	if (!name && bracket)
		name = bracket + strlen(": [");
	origin->host = name ? copy_name(name) : NULL;
	return origin->host;
}

/* "[1] 10:00:01 [SUCCESS] db1" */
static bool find_pssh(const char *line, struct origin *origin)
{
	if (line[0] != '[' || !is_digit(line[1]))
		return false;

	const char *c = next_word(next_word(line));

	if (scan_text(&c, "[SUCCESS] ") || scan_text(&c, "[FAILURE] "))
		origin->host = remote_host(c);
	return origin->host;
}

/* "==> db1.txt <==", as head and tail part several files. */
static bool find_file(const char *line, size_t length, struct origin *origin)
{
	const char *start = ends_with(line, length, " <==") ? strstr(line, "==> ") : NULL;
	const char *end = start ? line + length - strlen(" <==") : NULL;

	if (!start || !scan_text(&start, "==> ") || start >= end)
		return false;
	origin->file = alloc_substring(start, (size_t)(end - start));
	return true;
}

/* clush -b and dshbak put a name between two lines of 15 or 16 dashes. A heading has a capital. */
static bool find_ruled_name(const struct line *line, size_t length, struct origin_title *title,
			    struct origin *origin)
{
	const char *text = line->text;

	if ((length == 15 || length == 16) && strspn(text, "-") == length) {
		if (*title->name && line->number == title->ruler_line + 2)
			origin->host = alloc_string(title->name);
		*title = (struct origin_title){ .ruler_line = line->number };
	} else if (title->ruler_line && line->number == title->ruler_line + 1 &&
		   length < sizeof(title->name) && name_length(text) == length &&
		   (is_digit(*text) || *text >= 'a')) {
		memcpy(title->name, text, length + 1);
	}
	return origin->host;
}

/* False if the line says nothing of it. */
static bool origin_find(const struct line *line, struct origin_title *title, struct origin *origin)
{
	const char *text = line->text;
	const size_t length = strlen(text);

	return find_prompt(text, origin) || find_ssh(text, origin) ||
	       find_ansible(text, length, origin) || find_pssh(text, origin) ||
	       find_file(text, length, origin) || find_ruled_name(line, length, title, origin);
}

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

/* "4p/16K" */
static void add_row(struct config_index *rows, const char *value)
{
	struct point row = { 0 };
	uint64_t processes;

	if (!parse_digits(&value, &processes) || !scan_text(&value, "p/") ||
	    !scan_size(&value, &row.config.size_bytes))
		return;
	row.config.processes = (int64_t)MIN(processes, INT32_MAX);
	config_index_add(rows, &row);
}

void context_mark_doubts(const struct context *context, struct point *point)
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
	struct error ignored;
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
	if (text_equal(key, "SYNC_MAX") && parse_count(value, 1, INT32_MAX, &rings, &ignored) == 0)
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

static bool read_origin(struct context *context, const struct line *line)
{
	const char *exported = context->exported_placement;
	struct origin origin = { 0 };

	if (!origin_find(line, &context->title, &origin))
		return false;

	const bool same_shell = text_equal(origin.host, context->host.name);

	context_clear(context);
	context->exported_placement = same_shell ? exported : NULL;
	context->host.name = origin.host;
	context->host.source = origin.file;
	if (origin.file)
		host_set_label(&context->host, "log_file", origin.file);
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
