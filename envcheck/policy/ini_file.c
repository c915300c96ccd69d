/* inih parses. It is handed the lines in a form that all its builds read alike. */
#include "envcheck/policy/ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "common/atomic_file.h"
#include "results/formats/input/source.h"

#define NO_BREAK_SPACE "\xc2\xa0" /* comes with text that was copied from a web page */

struct reader {
	struct ini_file *file;
	char *unread;
	unsigned line;
	char *rest;		 /* of a line that is too long for inih's buffer */
	bool continues;		 /* inih is being given more of the last value */
	bool after_heading;	 /* inih reports a section only with a key, so it is given one */
	LIST_OF(unsigned) lines; /* the file's line for each that inih was given */
};

static char *lower_case(const char *name)
{
	return text_lower(text_trim(alloc_string(name + strspn(name, " \t\v\f"))));
}

static struct ini_entry *last_value(const struct ini_file *file)
{
	struct ini_entry *last =
		file->entries.count ? &file->entries.items[file->entries.count - 1] : NULL;

	return last && last->key ? last : NULL;
}

static bool ends_with_comma(const struct ini_entry *entry)
{
	return *entry->value && entry->value[strlen(entry->value) - 1] == ',';
}

static int take_entry(void *context, const char *section, const char *key, const char *value)
{
	struct reader *reader = context;
	struct ini_entry *last = last_value(reader->file);

	if (reader->continues && last) {
		char *joined =
			alloc_printf("%s%s%s", last->value,
				     !*last->value || ends_with_comma(last) ? "" : ",", value);

		free(last->value);
		last->value = joined;
	} else {
		LIST_ADD(reader->file->entries,
			 ((struct ini_entry){ reader->line, lower_case(section),
					      *key || *value ? lower_case(key) : NULL,
					      alloc_string(value) }));
	}
	return 1;
}

/* The next line of the file, without its comment; NULL at the end. */
static char *next_line(struct reader *reader)
{
	char *line = reader->unread;
	char *end = line ? strpbrk(line, "\r\n") : NULL;

	reader->unread = end ? end + (text_after(end, "\r\n") ? 2 : 1) : NULL;
	if (!line)
		return NULL;
	if (end)
		*end = '\0';
	reader->line++;
	for (char *space; (space = strstr(line, NO_BREAK_SPACE));)
		memset(space, ' ', strlen(NO_BREAK_SPACE));
	end = line;
	while (*end && !(strchr("#;", *end) && (end == line || isspace((unsigned char)end[-1]))))
		end++;
	*end = '\0';
	return line;
}

/* inih would take any indented line for more of the last value, even an indented key. */
static bool is_continuation(const struct reader *reader, const char *line)
{
	const char *text = line + strspn(line, " \t");
	const struct ini_entry *last = last_value(reader->file);
	const bool is_key = isalpha((unsigned char)*text) && strpbrk(text, "=:");

	return last && *text && *text != '[' && !is_key && (text != line || ends_with_comma(last));
}

static bool is_heading_with_more(const char *line)
{
	const char *end = strchr(line, ']');

	return *line == '[' && end && end[1];
}

static char *give_line(char *buffer, int buffer_bytes, void *context)
{
	struct reader *reader = context;
	const size_t room = (size_t)buffer_bytes - sizeof(" \r\n");
	char no_key[] = "=";
	char *line = reader->after_heading ? no_key
		     : reader->rest	   ? reader->rest
					   : next_line(reader);

	if (!line)
		return NULL;
	reader->continues = reader->rest || is_continuation(reader, line);
	line = text_trim(line);

	const char *comma = strlen(line) > room ? memrchr(line, ',', room) : NULL;
	const size_t length = comma ? (size_t)(comma + 1 - line) : strlen(line);

	/* A line that cannot be split, or that inih would cut, is given as one that it refuses. */
	if (length > room || (!reader->continues && is_heading_with_more(line)))
		snprintf(buffer, (size_t)buffer_bytes, "[");
	else
		snprintf(buffer, (size_t)buffer_bytes, "%s%.*s", reader->continues ? " " : "",
			 (int)length, line);
	reader->rest = comma ? line + length : NULL;
	reader->after_heading = *line == '[';
	LIST_ADD(reader->lines, reader->line);
	return buffer;
}

static int parse(const char *path, struct text *text, struct ini_file *file, struct error *err)
{
	struct reader reader = { .file = file, .unread = text->bytes };
	const int bad = ini_parse_stream(give_line, &reader, take_entry, &reader);
	const unsigned line = bad > 0 ? reader.lines.items[bad - 1] : 0;

	free(reader.lines.items);
	if (bad < 0)
		alloc_fail();
	return bad ? error_set(err, -EINVAL,
			       "%s:%u: this line is neither [section] nor key = value", path, line)
		   : 0;
}

int ini_file_read(const char *path, struct ini_file *file, struct error *err)
{
	FILE *stream = fopen(path, "re");
	struct source source;

	*file = (struct ini_file){ 0 };
	if (!stream)
		return error_errno(err, "%s", path);
	atomic_file_protect(fileno(stream), NULL);

	int rc = source_open(&source, stream, err);

	if (rc == 0)
		rc = source_read_all(&source, err);
	rc = rc < 0 ? error_wrap(err, rc, "%s", path) : parse(path, &source.text, file, err);
	source_close(&source);
	fclose(stream);
	return rc;
}

void ini_file_free(struct ini_file *file)
{
	for (size_t i = 0; i < file->entries.count; i++) {
		free(file->entries.items[i].section);
		free(file->entries.items[i].key);
		free(file->entries.items[i].value);
	}
	free(file->entries.items);
}
