#include "results/formats/lmbench/log/command.h"

#include <stdlib.h>
#include <string.h>

#include "common/host/cpuset.h"
#include "common/host/sched_policy.h"
#include "common/parse.h"
#include "common/text.h"
#include "results/formats/lmbench/scan.h"

#define LONGEST_COMMAND 2048

const char *conditions_placement(const char *lmbench_sched)
{
	const char *value = lmbench_sched + strspn(lmbench_sched, " \"'");

	/* The first that fits. The original pins nothing for a value that it does not know. */
	static const struct {
		const char *start;
		const char *placement;
	} policies[] = {
		{ "CUSTOM_UNIQUE", "spread" },
		{ "CUSTOM_SPREAD", NULL }, /* pins nothing in the original, and spreads in ours */
		{ "CUSTOM", PLACEMENT_BALANCED },
		{ "SINGLE", "same-cpu" },
		{ "BALANCED", PLACEMENT_BALANCED },
		{ "UNIQUE", "spread" },
		{ "$", NULL },
	};

	for (size_t i = 0; i < COUNT_OF(policies); i++)
		if (scan_text(&value, policies[i].start))
			return policies[i].placement;
	return "unpinned";
}

bool conditions_equal(const struct conditions *a, const struct conditions *b)
{
	return a->size_bytes == b->size_bytes && a->rings == b->rings &&
	       text_equal(a->placement, b->placement) && text_equal(a->sched, b->sched) &&
	       a->priority == b->priority;
}

struct point *conditions_import(const struct conditions *conditions, struct import *import,
				int64_t host, int64_t processes, struct run run)
{
	struct point point;

	/* The point only lends its strings, which import_run() copies. */
	schema_init(&point_schema, &point);
	point.host = host;
	point.config.processes = processes;
	point.config.size_bytes = conditions->size_bytes;
	point.config.rings = conditions->rings;
	point.config.placement = (char *)conditions->placement;
	point.config.sched = (char *)conditions->sched;
	point.config.priority = conditions->priority;
	point.config.method = "lat_ctx";
	return import_run(import, &point, run);
}

const char *command_after_prompt(const char *line)
{
	static struct pattern prompt = {
		"^([^ ]*[0-9][]Z]* )?([$%]|\\++|(\\([^ ]*\\) )?[^ ]+[@:][^ ]*( [^ ]+)? "
		"?[$#%]|[~/][^ ]* ?[$#]|(ba)?sh-[0-9.]+[$#]) +"
	};
	regmatch_t match[PATTERN_GROUPS];

	line += strspn(line, "> \t");
	return strpbrk(line, "$#%+") && pattern_find(&prompt, line, match) ? line + match[0].rm_eo
									   : NULL;
}

static bool is_program(const char *word, const char *name)
{
	const char *slash = strrchr(word, '/');

	return text_equal(slash ? slash + 1 : word, name);
}

static int64_t count_or_unknown(const char *word)
{
	uint64_t count;

	return parse_count(word, 1, INT32_MAX, &count, NULL) < 0 ? UNKNOWN_COUNT : (int64_t)count;
}

void conditions_set_policy(struct conditions *conditions, const char *policy)
{
	for (size_t i = 0; sched_known_name(i); i++)
		if (scan_word(&policy, sched_known_name(i)))
			conditions->sched = sched_known_name(i);
	if (conditions->sched && *policy == ':')
		conditions->priority = count_or_unknown(policy + 1);
}

/* `words` ends with NULL, here and below. False unless an operand follows the options: "lat_ctx is
 * slow" is no command. */
static bool read_options(char *const *words, struct conditions *conditions)
{
	conditions->size_bytes = 0;
	conditions->rings = 1;
	for (; *words && (*words)[0] == '-' && (*words)[1]; words++) {
		const char letter = (*words)[1];
		const char *value = (*words)[2] ? *words + 2 : *++words;

		if (!value)
			return false;
		if (letter == 'P')
			conditions->rings = count_or_unknown(value);
		if (letter == 's' && (!scan_size(&value, &conditions->size_bytes) || *value))
			conditions->size_bytes = UNKNOWN_COUNT;
	}
	return *words &&
	       (is_digit(**words) || strchr("${", **words) || text_equal(*words, "processes"));
}

/* Within several CPUs the scheduler still chooses. */
static const char *placement_within(const char *cpus, bool is_list)
{
	struct cpuset set;

	if (!cpus)
		return NULL;
	if (!is_list)
		scan_text(&cpus, "0x");
	if ((is_list ? cpuset_parse_list(cpus, CPU_NONE, &set, NULL)
		     : cpuset_parse_mask(cpus, &set, NULL)) < 0)
		return NULL;
	return cpuset_count(&set) == 1 ? "same-cpu" : "unpinned";
}

static const char *read_taskset(char *const *words)
{
	bool is_list = false;

	for (; *words && **words == '-'; words++)
		is_list |= strchr(*words, 'c') != NULL;
	return placement_within(*words, is_list);
}

static void read_chrt(char *const *words, struct conditions *conditions)
{
	conditions->sched = "rr"; /* chrt's default */
	for (; *words && **words == '-'; words++) {
		const char letter = (*words)[strspn(*words, "-")];

		for (size_t i = 0; sched_known_name(i); i++)
			if (letter == sched_known_name(i)[0] && letter != 'r')
				conditions->sched = sched_known_name(i);
	}
	if (*words)
		conditions->priority = count_or_unknown(*words);
}

/* Reads the words of the simple command that come before `program`. */
static void read_wrappers(char *const *words, char *const *program, struct conditions *conditions)
{
	const char *by_variable = NULL;
	const char *by_mask = NULL;

	for (; words < program; words++) {
		if (text_after(*words, "LMBENCH_SCHED="))
			by_variable = conditions_placement(strchr(*words, '=') + 1);
		else if (is_program(*words, "taskset"))
			by_mask = read_taskset(words + 1);
		else if (is_program(*words, "chrt"))
			read_chrt(words + 1, conditions);
		else if (text_after(*words, "--physcpubind="))
			by_mask = placement_within(strchr(*words, '=') + 1, true);
		else if (is_program(*words, "numactl") && text_equal(words[1], "-C"))
			by_mask = placement_within(words[2], true);
	}
	conditions->placement =
		!by_variable || text_equal(by_mask, "same-cpu") ? by_mask : by_variable;
}

static bool read_words(char *const *words, struct conditions *command)
{
	char *const *start = words;
	size_t found = 0;

	*command = CONDITIONS_UNKNOWN;
	for (; *words; words++) {
		struct conditions conditions = CONDITIONS_UNKNOWN;

		if (text_equal(*words, "&&") || strchr(*words, ';'))
			start = words + 1;
		if (!is_program(*words, "lat_ctx") || !read_options(words + 1, &conditions))
			continue;
		read_wrappers(start, words, &conditions);

		/* Of two commands on one line, nothing says which printed what. */
		if (found++ && !conditions_equal(&conditions, command)) {
			*command = CONDITIONS_UNKNOWN;
			break;
		}
		*command = conditions;
	}
	return found;
}

bool command_line_parse(const char *line, struct conditions *command)
{
	char *copy = alloc_substring(line, LONGEST_COMMAND);
	LIST_OF(char *) words = { 0 };

	for (char *rest = copy; rest;) {
		char *word = strsep(&rest, " \t'\"`");

		if (*word)
			LIST_ADD(words, word);
	}
	LIST_ADD(words, NULL);

	const bool is_command = read_words(words.items, command);

	free(words.items);
	free(copy);
	return is_command;
}
