/* From a policy's file to its struct. Nothing that is not understood is let through. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/cli/options.h"
#include "common/host/sched_policy.h"
#include "common/parse.h"
#include "envcheck/check/check.h"
#include "envcheck/policy/ini_file.h"
#include "envcheck/policy/policy.h"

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

static int parse_cpus(const char *value, char **list, struct error *err)
{
	struct cpuset cpus;

	*list = squeezed(value, "\"'");

	const int rc = cpuset_parse_list(*list, LIMIT_CPUS - 1, &cpus, err);

	return rc == 0 && cpuset_is_empty(&cpus) ? error_set(err, -EINVAL, "it names no CPU") : rc;
}

static int set_cpus(void *field, const char *value, struct error *err)
{
	return parse_cpus(value, field, err);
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

/* As --sched takes it: "SCHED_FIFO" is fifo. */
static char *sched_word(const char *value)
{
	char *word = text_lower(squeezed(value, " \t\"'"));
	const char *name = text_after(word, "sched_");

	return name ? memmove(word, name, strlen(name) + 1) : word;
}

static int set_sched(void *field, const char *value, struct error *err)
{
	*(char **)field = sched_word(value);
	return sched_parse(*(char **)field, &(struct sched_setting){ 0 }, err);
}

struct key {
	const char *name;
	option_setter *set;
	size_t offset;
};

#define KEY(name, set, member)                             \
	{                                                  \
		name, set, offsetof(struct policy, member) \
	}

static const struct key check_keys[] = {
	KEY("cpus", set_cpus, cpus),
	KEY("require", set_checks, checks.required),
	KEY("skip", set_checks, checks.skip),
	KEY("max-exit-latency", set_time, checks.idle_latency_ns),
	{ 0 },
};

static const struct key latency_keys[] = {
	KEY("sched", set_sched, latency.sched),
	KEY("time", set_duration, latency.time_ns),
	KEY("max-p99", set_duration, latency.max_p99_ns),
	KEY("max-p999", set_duration, latency.max_p999_ns),
	KEY("max", set_duration, latency.max_ns),
	{ 0 },
};

static const char *check_key(size_t index)
{
	return check_keys[index].name;
}

static const char *latency_key(size_t index)
{
	return latency_keys[index].name;
}

static const struct section {
	const char *name;
	const char *what; /* its keys are */
	choice_names *names;
	const struct key *keys; /* NULL for facts */
} sections[] = {
	{ "checks", "key", check_key, check_keys },
	{ "facts", "fact", fact_name },
	{ "latency", "key", latency_key, latency_keys },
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
	struct fact_rule *rule = ARRAY_PUSH(policy->facts.items, policy->facts.count);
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
static int take_entry(const struct ini_entry *first, const struct ini_entry *entry,
		      struct policy *policy, struct error *err)
{
	if (entry->key && !*entry->section)
		return error_set(err, -EINVAL, "'%s' must be under [checks], [facts] or [latency]",
				 entry->key);

	int index = choice_find(section_name, "section", entry->section, err);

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

	const struct key *key = section->keys ? &section->keys[index] : NULL;
	const int rc = key ? key->set((char *)policy + key->offset, entry->value, err)
			   : add_fact(fact_at((size_t)index), entry->value, policy, err);

	policy->has_require |= key && key->offset == offsetof(struct policy, checks.required);
	return rc < 0 ? error_wrap(err, rc, "%s", entry->key)
		      : check_consistent(&policy->checks, err);
}

int policy_read(const char *path, struct policy *policy, struct error *err)
{
	struct ini_file file = { 0 };
	int rc = path ? ini_file_read(path, &file, err) : 0;

	*policy = (struct policy){
		.path = alloc_string(path),
		.checks.idle_latency_ns = DEFAULT_EXIT_LATENCY_NS,
		.latency = { NULL, NAN, NAN, NAN, NAN },
	};
	for (size_t i = 0; rc == 0 && i < file.entries.count; i++) {
		rc = take_entry(file.entries.items, &file.entries.items[i], policy, err);
		if (rc < 0)
			error_prefix(err, "%s:%u", path, file.entries.items[i].line);
	}
	if (rc == 0 && path && !file.entries.count)
		error_note("%s has no rules, so only the core checks are required", path);
	for (size_t i = 0; !policy->has_require && check_at(i); i++)
		if (check_at(i)->core)
			list_add_word(&policy->checks.required, check_id(i));
	ini_file_free(&file);
	return rc;
}

static void replace_words(struct word_list *words, const struct word_list *by)
{
	list_free_words(words);
	for (size_t i = 0; i < by->count; i++)
		list_add_word(words, by->items[i]);
}

void policy_overrule(struct policy *policy, const struct check_options *given)
{
	if (given->only.count) {
		replace_words(&policy->checks.only, &given->only);
		replace_words(&policy->checks.required, &given->only);
	}
	if (given->only.count || given->skip.count)
		replace_words(&policy->checks.skip, &given->skip);
	if (!isnan(given->idle_latency_ns))
		policy->checks.idle_latency_ns = given->idle_latency_ns;
}

void policy_free(struct policy *policy)
{
	for (size_t i = 0; i < policy->facts.count; i++)
		list_free_words(&policy->facts.items[i].allowed);
	free(policy->facts.items);
	list_free_words(&policy->checks.only);
	list_free_words(&policy->checks.required);
	list_free_words(&policy->checks.skip);
	free(policy->latency.sched);
	free(policy->cpus);
	free(policy->path);
}
