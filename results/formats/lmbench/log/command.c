#include "results/formats/lmbench/log/command.h"

#include "common/host/cpuset.h"
#include "common/host/sched_policy.h"
#include "common/parse.h"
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
				int64_t host, struct run run)
{
	struct point point;

	/* The point only lends its strings, which import_run() copies. */
	schema_init(&point_schema, &point);
	point.host = host;
	point.config.processes = conditions->processes;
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
	struct pattern *prompt = EXACT("^[> \t]*([^ ]*[0-9][]Z]* )?([$%]|\\++|(\\([^ ]*\\) )?[^ "
				       "]+[@:][^ ]*( [^ ]+)? ?[$#%]|"
				       "[~/][^ ]* ?[$#]|(ba)?sh-[0-9.]+[$#]) +");

	return strpbrk(line, "$#%+") && matches(line, prompt)
		       ? line + match_of(line, prompt).at[0].rm_eo
		       : NULL;
}

char *commands_that_matter(const char *list, bool shows_figures)
{
	struct pattern *harmless = ANY_CASE(
		"^(sudo +)?((sleep|true|sync|clear|exit|history|date|uptime|uname|hostname|nproc|"
		"free|ps|top|ls[a-z]*|pwd|ssh|which|man|for|done|seq|(lat|bw)_[a-z_]+|[][]+|"
		"(export|unset) LMBENCH_SCHED)([ =].*)?|[a-z_]+=[^ ]*|"
		"(echo|printf|z?cat|tail|head|less|more|grep|awk|sort|wc)"
		"( [^|>]*( [|] (grep|awk|tail|head|less)[^|>]*)*)?|)$");
	struct pattern *shows_file = ANY_CASE("^(sudo +)?(z?cat|tail|head|less|more|grep) ");
	struct text commands = { 0 };

	for (const char *end = list; *end; list = end + 1) {
		end = list + strcspn(list, ";&");

		SCOPED_FREE char *copy = alloc_substring(list, (size_t)(end - list));
		const char *text = text_trim(copy + strspn(copy, "( "));
		const bool is_background = *text && text_after(end - 1, " &") && end[1] != '&';
		const bool is_source = shows_figures && matches(text, shows_file) &&
				       !matches(text, EXACT(" /(proc|sys)/"));

		if (is_background || is_source || !matches(text, harmless))
			text_add_item(&commands, ". ", "%s", text);
	}
	return text_take(&commands);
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

static void read_options(const char *options, struct conditions *conditions)
{
	const struct match rings = match_of(options, EXACT(" -P *([^ ]+)"));
	const struct match size = match_of(options, EXACT(" -s *([^ ]+)"));
	const char *value = size.found ? size.group[1] : "0";

	conditions->rings = rings.found ? count_or_unknown(rings.group[1]) : 1;
	if (!scan_size(&value, &conditions->size_bytes) || *value)
		conditions->size_bytes = UNKNOWN_COUNT;
}

/* By taskset or numactl. Within several CPUs the scheduler still chooses. */
static const char *placement_of(const char *wrappers)
{
	const struct match list = match_of(
		wrappers, EXACT("(taskset( +-[^ ]*)* +-[^ ]*c[^ ]* +|numactl +-C +|--physcpubind=)"
				"([^ -][^ ]*)"));
	const struct match mask = match_of(wrappers, EXACT("taskset( +-[^ ]*)* +(0[xX])?([^ ]+)"));
	struct cpuset set;

	if (list.found ? cpuset_parse_list(list.group[3], CPU_NONE, &set, NULL) < 0
		       : !mask.found || cpuset_parse_mask(mask.group[3], &set, NULL) < 0)
		return NULL;
	return cpuset_count(&set) == 1 ? "same-cpu" : "unpinned";
}

/* `wrappers` is what the simple command has before the program. */
static void read_wrappers(const char *wrappers, struct conditions *conditions)
{
	const struct match variable = match_of(wrappers, EXACT("LMBENCH_SCHED= ?([^ ]*)"));
	const struct match chrt =
		match_of(wrappers, EXACT("\\<chrt( +-+([bdfio])[^ ]*| +-[^ ]*)* +([^ ]+)"));

	conditions->placement = placement_of(wrappers);
	if (variable.found && !text_equal(conditions->placement, "same-cpu"))
		conditions->placement =
			conditions_placement(variable.group[1]) ?: conditions->placement;
	if (!chrt.found)
		return;
	conditions->sched = "rr"; /* chrt's default */
	conditions->priority = count_or_unknown(chrt.group[3]);
	for (size_t i = 0; sched_known_name(i); i++)
		if (*chrt.group[2] == *sched_known_name(i))
			conditions->sched = sched_known_name(i);
}

bool command_line_parse(const char *line, struct conditions *command)
{
	/* An operand must follow the options: "lat_ctx is slow" is no command. */
	struct pattern *call = EXACT("(^lat_ctx| lat_ctx|/" LAT_CTX_BUILD
				     ")(( +-[^ ] *[^ ]+)*) +([0-9${]|processes)");
	SCOPED_FREE char *words = alloc_substring(line, LONGEST_COMMAND);
	char *rest = words;

	for (char *quote = words; (quote = strpbrk(quote, "\t'\"`"));)
		*quote = ' ';
	*command = CONDITIONS_UNKNOWN;
	for (struct match found; (found = match_of(rest, call)).found; rest += found.at[0].rm_eo) {
		struct conditions conditions = CONDITIONS_UNKNOWN;

		rest[found.at[0].rm_so] = '\0';
		read_options(found.group[2], &conditions);
		read_wrappers(rest + match_of(rest, EXACT("^.*(;|&&)")).at[0].rm_eo, &conditions);

		/* Of two commands on one line, nothing says which printed what. */
		*command = rest == words || conditions_equal(&conditions, command)
				   ? conditions
				   : CONDITIONS_UNKNOWN;
	}
	return rest > words;
}
