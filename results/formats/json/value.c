#include "results/formats/json/json.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"
#include "common/utf8.h"

static bool is_all_printable(const char *string)
{
	while (*string)
		if (!utf8_is_printable(utf8_next(&string)))
			return false;
	return true;
}

/* JSON allows DEL, the C1 controls and the marks that reorder text, but a terminal obeys them. */
void json_put_string(FILE *out, const char *string)
{
	char *valid = string ? utf8_repair(string) : NULL;
	json_t *value = valid ? json_string(valid) : json_null();
	const size_t escapes = valid && !is_all_printable(string) ? JSON_ENSURE_ASCII : 0;
	char *encoded = json_dumps(value, JSON_ENCODE_ANY | escapes);

	if (!encoded)
		alloc_fail();
	for (char *rest = encoded; rest;) {
		fputs(strsep(&rest, "\x7f"), out);
		fputs(rest ? "\\u007F" : "", out);
	}
	free(encoded);
	json_decref(value);
	free(valid);
}

/* Always with a point or an exponent, for readers that tell integers from reals. */
void json_put_number(FILE *out, double number)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%.10g", number);
	if (isfinite(number))
		fprintf(out, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
	else
		fputs("null", out);
}
