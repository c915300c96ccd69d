#include "results/report/report.h"

#include "common/utf8.h"

char *printable_take(char *text)
{
	return utf8_take(text, UTF8_KEEP_PRINTABLE);
}

char *printable_take_lines(char *text)
{
	return utf8_take(text, UTF8_KEEP_LINES);
}

char *printable_format(const char *format, va_list args)
{
	struct text text = { 0 };

	text_add_va(&text, format, args);
	return printable_take(text_take(&text));
}

/* wcwidth() needs a UTF-8 locale, which a static program or an initramfs does not have. */
static size_t character_width(uint32_t character)
{
	static const struct {
		uint32_t first, last;
		size_t width;
	} ranges[] = {
		{ 0x0300, 0x036f, 0 },	 { 0x1100, 0x115f, 2 }, { 0x200b, 0x200f, 0 },
		{ 0x2e80, 0xa4cf, 2 },	 { 0xac00, 0xd7a3, 2 }, { 0xf900, 0xfaff, 2 },
		{ 0xfe00, 0xfe0f, 0 },	 { 0xff00, 0xff60, 2 }, { 0x1f300, 0x1faff, 2 },
		{ 0x20000, 0x3fffd, 2 },
	};

	for (size_t i = 0; i < COUNT_OF(ranges) && character >= ranges[i].first; i++)
		if (character <= ranges[i].last)
			return ranges[i].width;
	return 1;
}

size_t printable_width(const char *text, size_t length)
{
	size_t width = 0;

	for (const char *end = text + length; text < end;)
		width += character_width(utf8_next(&text));
	return width;
}
