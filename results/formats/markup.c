/* Text inside HTML, SVG and XML. */
#include "results/formats/format.h"

void markup_put(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '&')
			fputs("&amp;", out);
		else if (*text == '<')
			fputs("&lt;", out);
		else if (*text == '>')
			fputs("&gt;", out);
		else if (*text == '"')
			fputs("&quot;", out);
		else
			fputc(*text, out);
	}
}

void markup_put_between(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	markup_put(out, text);
	fputs(after, out);
}
