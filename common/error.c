#include "common/error.h"

#include <stdarg.h>

#include "common/utf8.h"

static void append(struct error *err, const char *detail)
{
	if (!err)
		return;

	const size_t used = strlen(err->message);

	snprintf(err->message + used, sizeof(err->message) - used, ": %.*s",
		 (int)(sizeof(err->message) - 3), detail);
}

void error_format(struct error *err, const char *format, ...)
{
	va_list args;

	if (!err)
		return;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
}

void error_append_cause(struct error *err, int code)
{
	append(err, strerror(-code));
}

void error_prefix(struct error *err, const char *format, ...)
{
	struct error cause;
	va_list args;

	if (!err)
		return;
	cause = *err;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	append(err, cause.message);
}

void error_print(const struct error *err)
{
	fprintf(stderr, "%s: ", program_invocation_short_name);
	utf8_put_printable(err->message, stderr);
	fputc('\n', stderr);
}

void error_note(const char *format, ...)
{
	struct error note;
	va_list args;

	va_start(args, format);
	vsnprintf(note.message, sizeof(note.message), format, args);
	va_end(args);
	error_print(&note);
}
