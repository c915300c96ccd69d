/* --help, from the option tables. */
#include "common/cli/options.h"

#include <stdio.h>
#include <string.h>

#include "common/text.h"

#define HELP_COLUMN 26
#define HELP_WIDTH 80

/* The cursor is at `indent` already. Newlines in `words` are kept, and so are runs of spaces. */
static void print_wrapped(const char *words, int indent)
{
	int column = indent;

	while (*words) {
		const size_t spaces = strspn(words, " ");
		const int length = (int)(spaces + strcspn(words + spaces, " \n"));

		if (column > indent && column + 1 + length > HELP_WIDTH)
			column = printf("\n%*s", indent, "") - 1;
		column += printf("%s%.*s", column > indent ? " " : "", length, words);
		words += length;
		if (*words == '\n')
			column = printf("\n%*s", indent, "") - 1;
		words += *words != '\0';
	}
	putchar('\n');
}

static void print_option(const struct option_spec *option, const void *target)
{
	SCOPED(text_free) struct text help = { 0 };
	int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");

	column += printf("--%s", option->name);
	if (option->value)
		column += printf(" %s", option->value);
	if (column + 2 > HELP_COLUMN) {
		putchar('\n');
		column = 0;
	}
	printf("%*s", HELP_COLUMN - column, "");
	text_add(&help, "%s", option->help);
	if (option->describe_default) {
		SCOPED_FREE char *usual =
			option->describe_default(target, (const char *)target + option->offset);

		text_add(&help, " (default %s)", usual);
	}
	for (size_t i = 0; option->choices && option->choices(i); i++)
		text_add(&help, "%s%s", i ? ", " : "\nvalues: ", option->choices(i));
	print_wrapped(text_string(&help), HELP_COLUMN);
}

static void print_most_used(const char *names, const struct option_group *groups)
{
	SCOPED_FREE char *copy = alloc_string(names);

	printf("\nMost used:\n");
	for (char *rest = copy, *name; (name = strsep(&rest, " "));) {
		const struct found_option found = options_find(groups, name, 0);

		print_option(found.option, found.target);
	}
}

void options_print_help(const struct usage *usage, const struct option_group *groups)
{
	printf("Usage: %s [OPTION]...%s%s\n\n", usage->name, usage->operands ? " " : "",
	       usage->operands ? usage->operands : "");
	print_wrapped(usage->about, 0);
	if (usage->most_used)
		print_most_used(usage->most_used, groups);
	for (const struct option_group *group = groups; group->options; group++) {
		printf("\n%s:\n", group->title);
		for (const struct option_spec *option = group->options; option->name; option++)
			if (!text_has_word(usage->refused, option->name, " "))
				print_option(option, group->target);
	}
	printf("\nGeneral:\n");
	print_option(&(struct option_spec){ "help", .help = "print this help", .letter = 'h' },
		     NULL);
	print_option(&(struct option_spec){ "version", .help = "print the version" }, NULL);
	printf("\nExamples:\n%s", usage->examples);
}
