#include "common/cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "common/cli/version.h"
#include "common/parse.h"
#include "common/text.h"

struct parser {
	const struct usage *usage;
	const struct option_group *groups;
	char *const *next;
	char *const *end;
};

struct found_option options_find(const struct option_group *groups, const char *name, char letter)
{
	for (const struct option_group *group = groups; group->options; group++)
		for (const struct option_spec *option = group->options; option->name; option++)
			if (name ? text_equal(option->name, name) : option->letter == letter)
				return (struct found_option){ option, group->target };
	return (struct found_option){ 0 };
}

static int unknown(const struct parser *parser, const char *word, struct error *err)
{
	SCOPED_FREE char *name = alloc_substring(word, strcspn(word, "="));
	struct nearest nearest = { .typed = name + strspn(name, "-") };

	choice_offer(&nearest, "help");
	choice_offer(&nearest, "version");
	for (const struct option_group *group = parser->groups; group->options; group++)
		for (const struct option_spec *option = group->options; option->name; option++)
			choice_offer(&nearest, option->name);
	if (nearest.best)
		error_format(err, "unknown option '%.80s'; did you mean '--%s'?", name,
			     nearest.best);
	else
		error_format(err, "unknown option '%.80s'; see '%s --help'", name,
			     parser->usage->name);
	return -EINVAL;
}

static int take_option(struct parser *parser, const char *word, struct error *err)
{
	const bool is_long = word[1] == '-';
	const size_t length = is_long ? strcspn(word, "=") : 2;
	const char *value = word[length] ? word + length + is_long : NULL;
	SCOPED_FREE char *name = is_long ? alloc_substring(word + 2, length - 2) : NULL;
	const struct found_option found = options_find(parser->groups, name, word[1]);
	const struct option_spec *option = found.option;

	if (!option)
		return unknown(parser, word, err);
	if (!option->value && value)
		return error_set(err, -EINVAL, "--%s takes no value", option->name);
	if (option->value && !value) {
		if (parser->next == parser->end || text_after(*parser->next, "--"))
			return error_set(err, -EINVAL, "--%s needs a value: %s", option->name,
					 option->value);
		value = *parser->next++;
	}

	const int rc = option->set((char *)found.target + option->offset, value, err);

	return rc < 0 ? error_wrap(err, rc, "--%s", option->name) : 0;
}

int options_parse(const struct usage *usage, const struct option_group *groups, int argc,
		  char *const *argv, struct word_list *operands, struct error *err)
{
	struct parser parser = { usage, groups, argv + 1, argv + argc };
	struct error later_error;
	bool only_operands = false;
	int rc = 0;

	while (parser.next < parser.end) {
		const char *word = *parser.next++;

		if (only_operands || word[0] != '-' || !word[1]) {
			if (operands)
				list_add_word(operands, word);
			else if (rc == 0)
				rc = error_set(err, -EINVAL, "unexpected '%.80s'; see '%s --help'",
					       word, usage->name);
		} else if (text_equal(word, "--")) {
			only_operands = true;
		} else if (rc < 0) {
			take_option(&parser, word, &later_error);
		} else if (text_equal(word, "--help") || text_equal(word, "-h")) {
			options_print_help(usage, groups);
			return OPTIONS_ANSWERED;
		} else if (text_equal(word, "--version")) {
			version_print(usage->name);
			return OPTIONS_ANSWERED;
		} else {
			rc = take_option(&parser, word, err);
		}
	}
	return rc;
}

int option_flag(void *field, UNUSED const char *value, UNUSED struct error *err)
{
	*(bool *)field = true;
	return 0;
}

int option_string(void *field, const char *value, struct error *err)
{
	*(const char **)field = value;
	return *value ? 0 : error_set(err, -EINVAL, "the value is empty");
}

int option_count(void *field, const char *value, struct error *err)
{
	return parse_count(value, 1, INT32_MAX, field, err);
}

int option_percent(void *field, const char *value, struct error *err)
{
	return parse_percent(value, field, err);
}

int option_time(void *field, const char *value, struct error *err)
{
	return parse_time(value, field, err);
}

int option_duration(void *field, const char *value, struct error *err)
{
	double *ns = field;
	const int rc = parse_time(value, ns, err);

	if (rc == 0 && (*ns <= 0 || *ns > 1e18))
		return error_set(err, -EINVAL, "'%s' must be above 0 and below 31 years", value);
	return rc;
}

int option_words(void *field, const char *value, struct error *err)
{
	return list_parse_words(value, field, err);
}
