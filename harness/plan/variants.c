#include "harness/plan/variants.h"

#include <string.h>

#include "common/text.h"
#include "results/model/config.h"

int variants_add(variant_list *variants, const char *text, struct error *err)
{
	const size_t length = strcspn(text, "=");

	/* Without its name, "sysctl kernel.a=1" would run the command "1". */
	if (!length || !text[length] || strcspn(text, " \t\n") < length)
		return error_set(err, -EINVAL, "'%s' is not NAME=COMMAND, with one word as NAME",
				 text);

	SCOPED_FREE char *name = alloc_substring(text, length);
	const char *command = text + length + 1;

	if (!command[strspn(command, " \t\n")])
		return error_set(err, -EINVAL, "'%s' has no command; %s=true does nothing", name,
				 name);
	if (variants_find(variants, name))
		return error_set(err, -EINVAL, "'%s' is given twice", name);
	LIST_ADD(*variants, ((struct variant){ alloc_string(name), command }));
	return 0;
}

const struct variant *variants_find(const variant_list *variants, const char *name)
{
	list_for_each(variant, *variants)
		if (text_equal(variant->name, name))
			return variant;
	return NULL;
}

int variants_require(const variant_list *variants, const char *name, struct error *err)
{
	if (variants_find(variants, name) || text_equal(name, axis_spec(AXIS_VARIANT)->usual))
		return 0;
	return error_set(err, -EOPNOTSUPP, "the command of the variant '%s' is not run from a file",
			 name);
}

int variants_check_earlier(const variant_list *variants, const struct point *point,
			   struct error *err)
{
	SCOPED_FREE char *name = config_value(point, AXIS_VARIANT);
	const struct variant *given = variants_find(variants, name);

	if (!point->variant_command && !(config_unusual(point) & AXIS_BIT(AXIS_VARIANT)))
		return variants->count ? error_set(err, -EINVAL,
						   "the file has points without a variant, so "
						   "--variant cannot be added")
				       : 0;
	if (!given)
		return error_set(
			err, -EINVAL,
			"the file has points of the variant '%s'. No command is run from a "
			"file, so give each --variant again",
			name);
	if (!text_equal(given->command, point->variant_command))
		return error_set(err, -EINVAL, "the variant '%s' has another command in the file",
				 name);
	return 0;
}

void variants_free(variant_list *variants)
{
	list_for_each(variant, *variants)
		free(variant->name);
	free(variants->items);
	*variants = (variant_list){ 0 };
}
