/* From a policy's file to its struct. Nothing that is not understood is let through. */
#include <ctype.h>
#include <sha2.h>
#include <strings.h>

#include "common/atomic_file.h"
#include "common/parse.h"
#include "envcheck/check/check.h"
#include "envcheck/policy/policy.h"
#include "results/formats/input/source.h"

#define COMMENT_MARKS "#;"
#define NO_BREAK_SPACE "\xc2\xa0" /* comes with text that was copied from a web page */

/* The heading of a section is an entry too, without a key. Names are in lower case. */
struct entry {
	unsigned line;
	char *section;
	char *key;
	char *value;
};

struct entries {
	struct entry *items; /* laid out as a LIST_OF() */
	size_t count;
};

/* The value without its quotes and blanks, which the caller frees: "2 us" is 2us. */
static char *squeezed(const char *value, const char *dropped)
{
	struct text kept = { 0 };

	for (const char *c = value; *c; c++)
		if (!strchr(dropped, *c))
			text_add_bytes(&kept, c, 1);
	return text_take(&kept);
}

/* Items may be in quotes, and a list may end with a comma. */
static void split(const char *value, const char *separators, struct word_list *items)
{
	SCOPED_FREE char *copy = squeezed(value, "\"'");

	for (char *rest = copy, *item; (item = strsep(&rest, separators));) {
		item += strspn(item, " \t");
		if (*text_trim(item) && !list_has_word(items, item))
			list_add_word(items, item);
	}
}

static int set_cpus(void *field, const char *value, struct error *err)
{
	char **list = field;
	struct cpuset cpus;

	*list = squeezed(value, "\"'");

	const int rc = cpuset_parse_list(*list, LIMIT_CPUS - 1, &cpus, err);

	return rc == 0 && cpuset_is_empty(&cpus) ? error_set(err, -EINVAL, "it names no CPU") : rc;
}

static int set_checks(void *field, const char *value, struct error *err)
{
	struct word_list *ids = field;
	SCOPED_FREE char *lower = text_lower(alloc_string(value));

	split(lower, ", \t", ids);
	for (size_t i = 0; i < ids->count; i++)
		if (choice_find(check_id, "check", ids->items[i], err) < 0)
			return -EINVAL;
	return 0;
}

static int set_irqs(void *field, const char *value, UNUSED struct error *err)
{
	split(value, ", \t", field);
	return 0;
}

static int set_time(void *field, const char *value, struct error *err)
{
	SCOPED_FREE char *time = squeezed(value, " \t\"'");

	return parse_time(time, field, err);
}

static int set_duration(void *field, const char *value, struct error *err)
{
	const int rc = set_time(field, value, err);

	return rc == 0 && *(double *)field == 0 ? error_set(err, -EINVAL, "it must be above 0")
						: rc;
}

static int set_share(void *field, const char *value, struct error *err)
{
	SCOPED_FREE char *percent = squeezed(value, " \t\"'");
	const int rc = parse_percent(percent, field, err);

	return rc == 0 && *(double *)field > 100
		       ? error_set(err, -EINVAL, "'%s' is more than all of the time", value)
		       : rc;
}

static int set_rate(void *field, const char *value, struct error *err)
{
	SCOPED_FREE char *number = squeezed(value, "\"'");

	if (parse_number(number, field, err) < 0 || *(double *)field < 0)
		return error_set(err, -EINVAL,
				 "'%s' is not a count for each second, such as 1 or 0.1", value);
	return 0;
}

/* As --sched takes it: "SCHED_FIFO" is fifo. */
static int set_sched(void *field, const char *value, struct error *err)
{
	SCOPED_FREE char *word = text_lower(squeezed(value, " \t\"'"));

	return sched_parse(text_after(word, "sched_") ?: word, field, err);
}

/* A real-time thread with a shorter one might never sleep. */
int policy_set_period(void *field, const char *value, struct error *err)
{
	const int rc = set_time(field, value, err);

	if (rc == 0 && (*(double *)field < 20e3 || *(double *)field > 1e9))
		return error_set(err, -EINVAL, "'%s' is not between 20us and 1s", value);
	return rc;
}

struct key {
	const char *name;
	option_setter *set;
	size_t offset;
};

static const struct key check_keys[] = {
	{ "cpus", set_cpus, offsetof(struct policy, cpus) },
	{ "require", set_checks, offsetof(struct policy, checks.required) },
	{ "skip", set_checks, offsetof(struct policy, checks.skip) },
	{ "own-irqs", set_irqs, offsetof(struct policy, checks.own_irqs) },
	{ "max-exit-latency", set_time, offsetof(struct policy, checks.idle_latency_ns) },
	{ 0 },
};

/* The limits, then these. The last is only for a test that has a period. */
static const struct key test_settings[] = {
	{ "sched", set_sched, offsetof(struct test_rules, sched) },
	{ "time", set_duration, offsetof(struct test_rules, time_ns) },
	{ "period", policy_set_period, offsetof(struct test_rules, period_ns) },
	{ 0 },
};

static struct key test_key_at(size_t index)
{
	static option_setter *const setters[] = {
		[LIMIT_IN_NS] = set_duration,
		[LIMIT_IN_PERCENT] = set_share,
		[LIMIT_PER_SECOND] = set_rate,
	};

	if (index >= LATENCY_LIMIT_COUNT)
		return test_settings[index - LATENCY_LIMIT_COUNT];
	return (struct key){ latency_limits[index].key, setters[latency_limits[index].unit],
			     offsetof(struct test_rules, limits) + index * sizeof(double) };
}

static const char *check_key(size_t index)
{
	return check_keys[index].name;
}

static const char *timer_key(size_t index)
{
	return test_key_at(index).name;
}

static const char *test_key(size_t index)
{
	return test_key_at(index).set == policy_set_period ? NULL : timer_key(index);
}

static const struct section {
	const char *name;
	const char *what; /* its keys are */
	choice_names *names;
	const struct key *keys; /* NULL for facts and tests */
} sections[] = {
	{ "checks", "key", check_key, check_keys },
	{ "facts", "fact", fact_name },
	{ "latency", "key", test_key },
	{ "timer", "key", timer_key },
	{ "spin", "key", test_key },
	{ 0 },
};

static const char *section_name(size_t index)
{
	return sections[index].name;
}

/* Replaces on, off and their like by the number that the kernel shows. */
static int parse_switch(const struct fact *fact, char **word, struct error *err)
{
	static const char *const spellings[] = { "off",	  "on",	  "no",	      "yes",
						 "false", "true", "disabled", "enabled" };

	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		if (strcasecmp(*word, spellings[i]) == 0) {
			free(*word);
			*word = alloc_printf("%zu", i % 2);
		}
	}
	if (!fact->values && !text_equal(*word, "0") && !text_equal(*word, "1"))
		return error_set(err, -EINVAL, "'%s' is not one of 0, 1, off or on", *word);
	return 0;
}

static int add_fact(const struct fact *fact, const char *value, struct policy *policy,
		    struct error *err)
{
	struct fact_rule *rule = LIST_PUSH(policy->checks.facts);
	struct cpuset cpus;
	int rc = 0;

	rule->fact = fact;
	split(value, fact->kind == FACT_CPUS ? "" : ",", &rule->allowed);
	if (!rule->allowed.count)
		return error_set(err, -EINVAL, "no value is given");
	for (size_t i = 0; rc == 0 && i < rule->allowed.count; i++) {
		char **word = &rule->allowed.items[i];

		if (fact->kind == FACT_SWITCH)
			rc = parse_switch(fact, word, err);
		else if (fact->kind == FACT_CPUS && strcasecmp(*word, POLICY_TARGETS) != 0 &&
			 strcasecmp(*word, FACT_NONE) != 0 &&
			 cpuset_parse_list(*word, CPU_NONE, &cpus, err) < 0)
			rc = error_set(err, -EINVAL,
				       "'%.80s' is not one of " POLICY_TARGETS ", " FACT_NONE
				       " or a list such as 2-7",
				       *word);
		else if (fact->kind == FACT_WORD && strpbrk(*word, " \t"))
			rc = error_set(err, -EINVAL, "'%.80s' is not one word", *word);
		if (rc == 0 && fact->values &&
		    choice_find_in(fact->values, "value", text_lower(*word), err) < 0)
			rc = -EINVAL;
	}
	return rc;
}

static int check_consistent(const struct check_options *checks, struct error *err)
{
	for (size_t i = 0; i < checks->skip.count; i++)
		if (list_has_word(&checks->required, checks->skip.items[i]))
			return error_set(err, -EINVAL, "'%s' is both required and skipped",
					 checks->skip.items[i]);
	return 0;
}

/* `entry` is one of those that start at `first`. */
static int take_entry(const struct entry *first, const struct entry *entry, struct policy *policy,
		      struct error *err)
{
	if (entry->key && !*entry->section)
		return error_set(err, -EINVAL, "'%s' must be under a heading such as [checks]",
				 entry->key);

	int index = choice_find(section_name, "section", entry->section, err);
	const struct latency_test_spec *spec = latency_test_of_section(entry->section);
	struct test_rules *test = spec ? &policy->tests[spec - latency_tests] : NULL;

	if (test)
		test->is_stated = true;
	if (index < 0 || !entry->key)
		return MIN(index, 0);

	const struct section *section = &sections[index];

	index = choice_find(section->names, section->what, entry->key, err);
	if (index < 0)
		return error_wrap(err, index, "[%s]", section->name);
	for (; first < entry; first++)
		if (text_equal(first->key, entry->key) &&
		    text_equal(first->section, entry->section))
			return error_set(err, -EINVAL, "'%s' was given already, on line %u",
					 entry->key, first->line);

	if (test && index < LATENCY_LIMIT_COUNT && latency_limits[index].is_only_for_spin &&
	    test != &policy->tests[LATENCY_SPIN])
		return error_set(
			err, -EINVAL,
			"'%s' belongs in [spin]: the other tests enter the kernel themselves",
			entry->key);

	const struct key of_test = test ? test_key_at((size_t)index) : (struct key){ 0 };
	const struct key *key = section->keys ? &section->keys[index] : NULL;
	const int rc = test  ? of_test.set((char *)test + of_test.offset, entry->value, err)
		       : key ? key->set((char *)policy + key->offset, entry->value, err)
			     : add_fact(fact_at((size_t)index), entry->value, policy, err);

	policy->has_require |= key && key->offset == offsetof(struct policy, checks.required);
	return rc < 0 ? error_wrap(err, rc, "%s", entry->key)
		      : check_consistent(&policy->checks, err);
}

static char *lower_case(const char *name)
{
	return text_lower(squeezed(name, " \t"));
}

static bool names_a_rule(const char *word)
{
	for (const struct section *section = sections; section->name; section++)
		if (choice_find(section->names, "key", word, NULL) >= 0)
			return true;
	return false;
}

/*
 * Whether a line without "=" is more of the list before it, and not a rule that has lost its "=".
 * A list of checks needs no comma at the break, since each of its words is looked up.
 */
static bool continues(const struct entry *last, const char *line)
{
	SCOPED_FREE char *word = text_lower(alloc_substring(line, strcspn(line, " \t,")));

	if (choice_find(check_id, "check", word, NULL) >= 0)
		return text_equal(last->key, "require") || text_equal(last->key, "skip");
	return last->key && !names_a_rule(word) &&
	       (!*last->value || last->value[strlen(last->value) - 1] == ',' || *line == ',');
}

/* False if the line is not understood. It has neither a comment nor blanks at its ends. */
static bool add_line(struct entries *entries, unsigned number, char *line)
{
	struct entry *last = entries->count ? &entries->items[entries->count - 1] : NULL;
	char *rest = line;
	const char *name = strsep(&rest, *line == '[' ? "]" : "=:");

	if (*line == '[') {
		LIST_ADD(*entries, ((struct entry){ number, lower_case(name + 1) }));
		rest = rest ? text_trim(rest) : NULL;
		return rest && strchr(COMMENT_MARKS, *rest);
	}
	if (rest) {
		LIST_ADD(*entries,
			 ((struct entry){ number, alloc_string(last ? last->section : ""),
					  lower_case(name), alloc_string(text_trim(rest)) }));
		return true;
	}
	if (!last || !continues(last, line))
		return false;

	SCOPED_FREE char *start = last->value;

	last->value = alloc_printf("%s%s%s", start,
				   *start && start[strlen(start) - 1] != ',' ? "," : "", line);
	return true;
}

/*
 * Not inih: outside Debian it takes "# comment" for part of a value and an indented key for more of
 * the last one, and it cuts lines at 200 bytes. A policy must mean the same on every host.
 */
static int parse(const char *path, char *text, struct entries *entries, struct error *err)
{
	unsigned number = 1;

	for (char *space = text; (space = strstr(space, NO_BREAK_SPACE));)
		memset(space, ' ', strlen(NO_BREAK_SPACE));
	for (char *end = text; (end = strchr(end, '\r'));)
		*end = end[1] == '\n' ? ' ' : '\n';

	SCOPED_FREE char *lines = alloc_string(text); /* the result keeps the text */

	for (char *line, *rest = lines; (line = strsep(&rest, "\n")); number++) {
		for (char *mark = line; (mark = strpbrk(mark, COMMENT_MARKS)); mark++)
			if (mark == line || isblank((unsigned char)mark[-1]))
				*mark = '\0';
		line = text_trim(line);
		if (*line && !add_line(entries, number, line))
			return error_set(err, -EINVAL,
					 "%s:%u: this line is neither [section] nor key = value",
					 path, number);
	}
	return 0;
}

/* The hash is of the bytes before they are decoded, and a pipe can be read only once. */
struct hashed_file {
	FILE *file;
	SHA2_CTX hash;
};

static ssize_t read_hashed(void *cookie, char *bytes, size_t size)
{
	struct hashed_file *hashed = cookie;
	const size_t length = fread(bytes, 1, size, hashed->file);

	SHA256Update(&hashed->hash, (const uint8_t *)bytes, length);
	return ferror(hashed->file) ? -1 : (ssize_t)length;
}

static int read_entries(struct policy *policy, struct entries *entries, struct error *err)
{
	const char *path = policy->path;
	struct hashed_file hashed = { fopen(path, "re") };
	struct source source;

	if (!hashed.file)
		return error_errno(err, "%s", path);

	FILE *stream = fopencookie(&hashed, "r", (cookie_io_functions_t){ read_hashed });

	if (!stream)
		alloc_fail();
	atomic_file_protect(fileno(hashed.file), NULL);
	SHA256Init(&hashed.hash);

	int rc = source_open(&source, stream, err);

	if (rc == 0)
		rc = source_read_all(&source, err);
	if (rc < 0)
		error_prefix(err, "%s", path);
	else if (source.text.length)
		rc = parse(path, source.text.bytes, entries, err);
	if (source.is_not_utf8)
		error_note("%s: " SOURCE_NOT_UTF8, path);
	policy->text = alloc_string(text_string(&source.text));
	policy->sha256 =
		alloc_string(SHA256End(&hashed.hash, (char[SHA256_DIGEST_STRING_LENGTH]){ 0 }));
	source_close(&source);
	fclose(stream);
	fclose(hashed.file);
	return rc;
}

int policy_read(const char *path, struct policy *policy, struct error *err)
{
	struct entries entries = { 0 };

	*policy = (struct policy){
		.path = alloc_string(path),
		.checks = check_defaults,
	};

	int rc = path ? read_entries(policy, &entries, err) : 0;

	for (struct test_rules *test = policy->tests; test < policy->tests + LATENCY_TEST_COUNT;
	     test++) {
		test->time_ns = test->period_ns = NAN;
		for (size_t i = 0; i < LATENCY_LIMIT_COUNT; i++)
			test->limits[i] = NAN;
	}
	for (size_t i = 0; rc == 0 && i < entries.count; i++) {
		rc = take_entry(entries.items, &entries.items[i], policy, err);
		if (rc < 0)
			error_prefix(err, "%s:%u", path, entries.items[i].line);
	}
	if (rc == 0 && path && !entries.count)
		error_note("%s has no rules, so only the core checks are required", path);
	for (size_t i = 0; !policy->has_require && check_at(i); i++)
		if (check_at(i)->core && !list_has_word(&policy->checks.skip, check_id(i)))
			list_add_word(&policy->checks.required, check_id(i));
	policy->own_irq_count = policy->checks.own_irqs.count;
	policy->own_idle_latency_ns = policy->checks.idle_latency_ns;
	list_for_each(entry, entries) {
		free(entry->section);
		free(entry->key);
		free(entry->value);
	}
	free(entries.items);
	return rc;
}

static void add_words(struct word_list *words, const struct word_list *more)
{
	list_for_each(word, *more)
		if (!list_has_word(words, *word))
			list_add_word(words, *word);
}

void policy_overrule(struct policy *policy, const struct check_options *given)
{
	add_words(&policy->checks.only, &given->only);
	add_words(&policy->checks.required, &given->only);
	if (given->only.count || given->skip.count)
		list_free_words(&policy->checks.skip);
	add_words(&policy->checks.skip, &given->skip);
	add_words(&policy->checks.own_irqs, &given->own_irqs);
	if (!isnan(given->idle_latency_ns))
		policy->checks.idle_latency_ns = given->idle_latency_ns;
}

void policy_free(struct policy *policy)
{
	check_options_free(&policy->checks);
	free(policy->cpus);
	free(policy->sha256);
	free(policy->text);
	free(policy->path);
}
