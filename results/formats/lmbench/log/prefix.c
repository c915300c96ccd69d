#include "results/formats/lmbench/log/prefix.h"

#include "results/formats/lmbench/scan.h"

static bool is_part_of_date(const char *word, size_t length)
{
	static const char words[] = "JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun";

	for (const char *known = words; length == 3 && *known; known += 3)
		if (memcmp(word, known, 3) == 0)
			return true;
	return length == 2 && (memcmp(word, "AM", 2) == 0 || memcmp(word, "PM", 2) == 0);
}

/* The length of the IPv4 address at `text`, or 0. */
static size_t address_length(const char *text)
{
	const char *c = text + strspn(text, DIGITS);

	for (int dots = 0; dots < 3; dots++) {
		if (*c != '.' || !is_digit(c[1]))
			return 0;
		c += 1 + strspn(c + 1, DIGITS);
	}
	return (size_t)(c - text);
}

/* Steps over a name, a number or one other byte. True for a name. */
static bool step(const char **cursor, char *stand_in)
{
	const char *start = *cursor;
	const char *c = start + 1;
	bool is_name = false;

	/* grep -n marks the line that matched with one and the lines after it with the other. */
	*stand_in = (char)(*start == ':' ? '-' : *start);
	if (*start == '&' && text_after(start, "&gt;")) {
		c = start + strlen("&gt;"); /* a quoted mail, as a web archive has it */
		*stand_in = '>';
	} else if (is_letter(*start)) {
		while (is_letter(*c) || is_digit(*c) ||
		       (*c && strchr("._-", *c) && (is_letter(c[1]) || is_digit(c[1]))))
			c++;
		is_name = !is_part_of_date(start, (size_t)(c - start));
		*stand_in = '0';
	} else if (is_digit(*start)) {
		is_name = address_length(start) > 0;
		c = start + (is_name ? address_length(start) : strspn(start, DIGITS));

		/* The T and the Z of ISO 8601, or the unit of a duration. */
		while (!is_name && is_letter(*c))
			c += 1 + strspn(c + 1, DIGITS);
		*stand_in = '0';
	}
	*cursor = c;
	return is_name;
}

bool shape_extend(struct shape *shape, const char **cursor)
{
	const char *start = skip_blanks(*cursor);
	const char *end = start;
	char stand_in;

	if (!*start)
		return false;

	const bool is_name = step(&end, &stand_in);
	const size_t length = is_name ? (size_t)(end - start) : 1;

	if (shape->length + length >= SHAPE_BYTES)
		return false;
	memcpy(shape->text + shape->length, is_name ? start : &stand_in, length);
	shape->length += length;
	shape->text[shape->length] = '\0';
	*cursor = end;
	return true;
}

struct shape shape_of(const char *line, const char *end)
{
	struct shape shape = { 0 };

	while (skip_blanks(line) < end && shape_extend(&shape, &line))
		continue;
	return shape;
}

const char *shape_skip(const struct shape *shape, const char *line)
{
	struct shape found = { 0 };

	while (found.length < shape->length && shape_extend(&found, &line))
		continue;
	return text_equal(found.text, shape->text) ? line : NULL;
}

char *prefix_names(const char *line, const char *end)
{
	struct text names = { 0 };
	char stand_in;

	while (line < end) {
		const char *start = line;

		if (step(&line, &stand_in))
			text_add_item(&names, " ", "%.*s", (int)(line - start), start);
	}
	return text_take(&names);
}
