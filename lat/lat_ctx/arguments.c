#include "lat/lat_ctx/arguments.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/list.h"
#include "common/parse.h"
#include "common/text.h"

#define MOST_REPETITIONS 1000000U
#define MOST_MICROSECONDS 1e12

static int set_option(struct arguments *arguments, char letter, const char *value,
		      struct error *err)
{
	uint64_t count = 0;
	int rc;

	switch (letter) {
	case 'P':
		return parse_count(value, 1, INT32_MAX, &arguments->rings, err);
	case 'W':
		rc = parse_count(value, 0, (uint64_t)MOST_MICROSECONDS, &count, err);
		arguments->settings.warm_up_ns = count * NS_PER_US;
		return rc;
	case 'N':
		rc = parse_count(value, 0, MOST_REPETITIONS, &count, err);
		arguments->settings.repetitions = (unsigned)MAX(count, 1);
		return rc;
	default:
		rc = parse_size(value, KIB, &arguments->size_bytes, err);
		if (rc == 0 && arguments->size_bytes % KIB)
			return error_set(err, -EINVAL, "'%s' is not a whole number of kilobytes",
					 value);
		return rc;
	}
}

/* A count is the operand's leading digits. Guides show "processes" and "0k", which have none. */
static int add_operand(struct arguments *arguments, const char *word, struct error *err)
{
	const char *digits = word + (word[0] == '+');
	uint64_t count = 0;

	if (word[0] == '-')
		return error_set(err, -EINVAL, "'%s' comes after a count; options go first", word);
	if (isdigit((unsigned char)*digits) && !parse_digits(&digits, &count))
		count = UINT64_MAX;
	if (count)
		*LIST_PUSH(arguments->counts) = count;
	return 0;
}

int arguments_parse(struct arguments *arguments, int argc, char *const *argv, struct error *err)
{
	int at = 1;

	*arguments = (struct arguments){ .rings = 1, .settings.repetitions = LMBENCH_REPETITIONS };
	for (; at < argc && !text_equal(argv[at], "--"); at++) {
		const char *word = argv[at];

		arguments->wants_help = text_equal(word, "--help");
		arguments->wants_version = text_equal(word, "--version");
		if (arguments->wants_help || arguments->wants_version)
			return 0;
		if (word[0] != '-' || arguments->counts.count) {
			if (add_operand(arguments, word, err) < 0)
				return -EINVAL;
			continue;
		}
		if (!word[1] || !strchr("PWNs", word[1]))
			return error_set(err, -EINVAL, "unknown option '%s'", word);
		if (!word[2] && ++at == argc)
			return error_set(err, -EINVAL, "%s needs a value", word);
		if (set_option(arguments, word[1], word[2] ? word + 2 : argv[at], err) < 0)
			return error_wrap(err, -EINVAL, "-%c", word[1]);
	}
	for (at++; at < argc; at++)
		if (add_operand(arguments, argv[at], err) < 0)
			return -EINVAL;
	if (!arguments->counts.count)
		return error_set(err, -EINVAL, "no count of processes was given");
	return 0;
}

/* The suite's scripts export these empty when they have no value. */
static int read_microseconds(const char *name, double *ns, struct error *err)
{
	SCOPED_FREE char *copy = alloc_string(getenv(name));
	const char *text = copy ? text_trim(copy) : "";
	double microseconds = 0;
	int rc = *text ? parse_number(text, &microseconds, err) : 0;

	if (rc < 0 || microseconds < 0 || microseconds > MOST_MICROSECONDS)
		rc = error_set(err, -EINVAL, "%s='%s' is not a number of microseconds", name, text);
	*ns = microseconds * NS_PER_US;
	return rc;
}

int arguments_read_environment(struct lmbench_settings *settings, struct error *err)
{
	if (read_microseconds("ENOUGH", &settings->interval_ns, err) < 0 ||
	    read_microseconds("TIMING_O", &settings->interval_cost_ns, err) < 0)
		return -EINVAL;
	return read_microseconds("LOOP_O", &settings->iteration_cost_ns, err);
}

#define BLANKS " \t\r\n"

struct scheme {
	const char *name;
	enum {
		BY_NOTHING,
		BY_RING,
		BY_TASK
	} index;
	bool reversed;
	bool listed;
};

static const struct scheme schemes[] = {
	{ "SINGLE", BY_NOTHING },
	{ "BALANCED", BY_RING },
	{ "BALANCED_SPREAD", BY_RING, .reversed = true },
	{ "UNIQUE", BY_TASK },
	{ "UNIQUE_SPREAD", BY_TASK, .reversed = true },
	{ "CUSTOM", BY_RING, .listed = true },
	{ "CUSTOM_UNIQUE", BY_TASK, .listed = true },
	{ "CUSTOM_SPREAD", BY_TASK, .listed = true },
};

/* Steps `*setting` over the name. */
static const struct scheme *find_scheme(const char **setting)
{
	const char *name = *setting + strspn(*setting, BLANKS);
	const size_t length = strcspn(name, BLANKS);

	*setting = name + length;
	for (size_t i = 0; i < COUNT_OF(schemes); i++)
		if (strlen(schemes[i].name) == length &&
		    strncasecmp(name, schemes[i].name, length) == 0)
			return &schemes[i];
	return NULL;
}

/* False unless `text` is only numbers. */
static bool read_entries(const char *text, struct number_list *entries)
{
	uint64_t entry;

	while (*(text += strspn(text, BLANKS ","))) {
		if (!parse_digits(&text, &entry))
			return false;
		*LIST_PUSH(*entries) = entry;
	}
	return true;
}

/* Reverses as many low bits as `highest` has. */
static uint64_t reverse_bits(uint64_t value, unsigned highest)
{
	uint64_t reversed = 0;

	for (; highest; highest >>= 1, value >>= 1)
		reversed = reversed << 1 | (value & 1);
	return reversed;
}

int *lmbench_sched_choose(const char *setting, unsigned members, unsigned rings, unsigned online,
			  const struct cpuset *mask)
{
	const struct scheme *scheme = setting ? find_scheme(&setting) : NULL;
	const unsigned mask_count = cpuset_count(mask);
	SCOPED(list_free_numbers) struct number_list entries = { 0 };
	int *cpus = NULL;

	if (scheme && online && mask_count && read_entries(setting, &entries) &&
	    scheme->listed == (entries.count > 0))
		cpus = alloc_zeroed((size_t)members * rings, sizeof(*cpus));
	for (unsigned task = 0; cpus && task < members * rings; task++) {
		uint64_t index = scheme->index == BY_TASK   ? task
				 : scheme->index == BY_RING ? task / members
							    : 0;

		if (entries.count)
			index = entries.items[index % entries.count];
		if (scheme->reversed)
			index = reverse_bits(index, online - 1);
		cpus[task] = cpuset_nth(mask, (unsigned)(index % online % mask_count));
	}
	return cpus;
}
