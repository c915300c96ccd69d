#include "results/formats/lmbench/log/context.h"

#include <inttypes.h>

#include "common/parse.h"
#include "results/formats/lmbench/scan.h"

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
	{ "] ",
	  { "^\\[[0-9][^ ]* [^ ]+ \\[(SUCCESS|FAILURE)] ([^ @]+@)?" NAME },
	  { 3 } },				     /* pssh */
	{ "<==", { "==> (.+) <==$" }, { 1 }, true }, /* head and tail */
};

#define ORIGIN_SIGNS "$#%+|{<U" /* each of those lines has one */

/* From a command, or its last row, to rows without a header; and to a block, across prose. */
#define ROW_REACH_LINES 6
#define BLOCK_REACH_LINES 40

void context_init(struct context *context)
{
	*context = (struct context){ .configured = CONDITIONS_UNKNOWN };
	schema_init(&host_schema, &context->host);
}

void context_clear(struct context *context)
{
	schema_clear(&host_schema, &context->host);
	map_free(&context->settings);
	context_init(context);
}

/* [lmbench3.0 results for SYSTEM NAME RELEASE ...], which is `uname -a`. */
static bool read_banner(struct context *context, const char *line)
{
	const struct match banner = match_of(
		line, EXACT("\\[lmbench[^ ]* +results for +([^] ]* ?) *([^] ]*) *([^] ]*)"));
	SCOPED_FREE char *system = alloc_printf("%s%s", banner.group[1], banner.group[3]);

	if (!banner.found)
		return false;
	context_clear(context);
	context->in_result_file = true;
	context->host.name = alloc_string(*banner.group[2] ? banner.group[2] : NULL);
	context->host.kernel = import_kernel(system);
	return true;
}

static bool lists_point(const struct context *context, const char *key, const struct point *point)
{
	SCOPED_FREE char *setting =
		alloc_printf("%s: %" PRId64 "p/%" PRId64 "K", key, point->config.processes,
			     point->config.size_bytes / (int64_t)KIB);

	return map_find(&context->settings, setting);
}

void context_mark_caveats(const struct context *context, struct point *point)
{
	point->contended |= lists_point(context, "CTXBENCH_CONTENDED", point);
	if (lists_point(context, "CTXBENCH_UNSTABLE", point))
		series_set_status(&point->series, FIGURE_UNSTABLE, SERIES_NO_CAUSE,
				  alloc_string("the header of its file says so"));
}

/* [KEY: value] */
static void read_setting(struct context *context, const char *line)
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
	const struct match setting = match_of(line, EXACT("\\[(([A-Z_]+): *(.*[^ ])) *]$"));
	const char *key = setting.group[2], *value = setting.group[3];
	uint64_t rings;

	if (text_after(key, "CTXBENCH_"))
		map_add(&context->settings, setting.group[1], 0);
	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (text_equal(key, labels[i].key))
			host_set_label(&context->host, labels[i].label, value);
	if (text_equal(key, "MACHINE") && !context->host.arch)
		context->host.arch = alloc_string(value);
	if (text_equal(key, "LMBENCH_SCHED"))
		context->configured.placement = conditions_placement(value);
	if (text_equal(key, "CTXBENCH_POLICY"))
		conditions_set_policy(&context->configured, value);
	if (text_equal(key, "SYNC_MAX") && parse_count(value, 1, INT32_MAX, &rings, NULL) == 0)
		context->configured.rings = (int64_t)rings;
}

/* clush -b and dshbak put a name between two lines of 15 or 16 dashes. A heading has a capital. */
static bool ends_ruled_name(struct captions *captions, const char *line)
{
	return *line == '-' && text_equal(line, captions_line(captions, 2)->text) &&
	       matches(line, EXACT("^-{15,16}$")) &&
	       matches(captions_line(captions, 1)->text, EXACT("^[0-9a-z][^ :]*$"));
}

/* `name` is "" if the output may come from anywhere. */
static void start_origin(struct context *context, const char *name, bool is_file)
{
	const char *exported = context->exported_placement;
	const bool same_shell = text_equal(name, context->host.name ?: "");

	context_clear(context);
	context->exported_placement = same_shell ? exported : NULL;
	if (is_file)
		host_set_label(&context->host, "log_file",
			       context->host.source = alloc_string(name));
	else
		context->host.name = alloc_string(*name ? name : NULL);
}

static bool read_origin(struct context *context, const char *line)
{
	const bool may_be_prompt = strpbrk(line, "$#%") &&
				   (strchr(line, '@') || strstr(line, ":~") || strstr(line, ":/"));

	for (struct origin *origin = origins; origin < origins + COUNT_OF(origins); origin++) {
		if (!(origin->mark ? strstr(line, origin->mark) != NULL : may_be_prompt))
			continue;

		const struct match match = match_of(line, &origin->pattern);
		const size_t group = origin->groups[!*match.group[origin->groups[0]]];

		if (!match.found)
			continue;
		start_origin(context, group ? match.group[group] : "", origin->is_file);
		return true;
	}
	return false;
}

static void read_export(struct context *context, const char *line)
{
	const char *export = strstr(line, "export LMBENCH_SCHED=");

	if (export)
		context->exported_placement = conditions_placement(strchr(export, '=') + 1);
	else if (strstr(line, "unset LMBENCH_SCHED"))
		context->exported_placement = NULL;
}

/* `whole` has all the lines of the command, and `line` is the last. */
static bool read_command(struct context *context, const struct recent_line *whole, size_t line)
{
	const char *program = find_by_mark(whole->text, '_', "lat_ctx");
	struct conditions command;

	if (!program || !command_line_parse(whole->text, &command))
		return false;
	if (context->exported_placement && !strstr(whole->text, "LMBENCH_SCHED=") &&
	    !text_equal(command.placement, "same-cpu"))
		command.placement = context->exported_placement;

	/* In a listing of commands, the last need not be the one whose output comes first. */
	if (context->command_line && whole->number == context->command_line + 1 &&
	    !conditions_equal(&command, &context->command))
		command = CONDITIONS_UNKNOWN;
	context->command = command;
	context->command_shape = shape_of(whole->text, program);
	context->command_line = context->command_end = line;
	return true;
}

enum line_role context_read(struct context *context, struct captions *captions,
			    const struct line *line)
{
	const char *text = line->text;
	enum line_role role = ROLE_TEXT;

	if (find_by_mark(text, '[', "[lmbench") && read_banner(context, text))
		return ROLE_BANNER;
	if (context->in_result_file && last_of(text) == ']')
		read_setting(context, text);
	if (ends_ruled_name(captions, text)) {
		start_origin(context, captions_line(captions, 1)->text, false);
		return ROLE_OTHER;
	}
	if (strpbrk(text, ORIGIN_SIGNS) && read_origin(context, text))
		role = ROLE_OTHER;
	if (find_by_mark(text, 'B', "LMBENCH_SCHED"))
		read_export(context, text);

	/* perf stat repeats the command after its output, without what perf itself ran under. */
	if (find_by_mark(text, '\'', "stats for '"))
		return ROLE_OTHER;
	if (read_command(context, captions_line(captions, 0), line->number))
		return ROLE_COMMAND;

	/* What follows is another command's. */
	if (text_after(skip_blanks(text), "$ "))
		context->command_line = 0;
	return role;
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
