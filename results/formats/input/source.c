#include "results/formats/input/source.h"

#include <byteswap.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistr.h>

#include "common/limits.h"

#define PIECE_BYTES ((size_t)(128 * KIB))
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HOLE_BYTES 4

static int too_large(struct error *err)
{
	return error_set(err, -EFBIG, "larger than the limit of %" PRIu64 " MiB for an input file",
			 LIMIT_INPUT_BYTES / MIB);
}

static int refuse_archive(const char *head, struct error *err)
{
	static const struct {
		const char *signature;
		const char *message;
	} archives[] = {
		{ "\x1f\x8b", "compressed with gzip; use: zcat FILE | ctxbench show -" },
		{ "\xfd\x37zXZ", "compressed with xz; use: xzcat FILE | ctxbench show -" },
		{ "\x28\xb5\x2f\xfd", "compressed with zstd; use: zstdcat FILE | ctxbench show -" },
		{ "BZh9", "compressed with bzip2; use: bzcat FILE | ctxbench show -" },
		{ "PK\3\4", "a workbook or a zip archive; save it as CSV, or unpack it" },
		{ "\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV" },
		{ "%PDF-", "a PDF file; use: pdftotext -layout FILE - | ctxbench show -" },
		{ "\177ELF", "a program, not its output" },
	};

	for (size_t i = 0; i < COUNT_OF(archives); i++)
		if (text_after(head, archives[i].signature))
			return error_set(err, -EINVAL, "%s", archives[i].message);
	return 0;
}

/* A piece ends where a character does. */
static int read_piece(struct source *source, struct error *err)
{
	SCOPED_FREE char *piece = alloc_resize(NULL, PIECE_BYTES + sizeof(ucs4_t), 1);
	size_t length = fread(piece, 1, PIECE_BYTES, source->stream);

	source->at_end = length < PIECE_BYTES;
	while (!source->at_end && length < PIECE_BYTES + sizeof(ucs4_t) &&
	       (ungetc(getc(source->stream), source->stream) & 0xc0) == 0x80)
		piece[length++] = (char)getc(source->stream);
	if (ferror(source->stream))
		return error_errno(err, "cannot read it");
	text_add_bytes(&source->text, piece, length);
	source->bytes_read += length;
	return source->bytes_read > LIMIT_INPUT_BYTES ? too_large(err) : 0;
}

/* u8_check() takes a byte at a time, so it starts at the first word that is not ASCII. */
static bool is_utf8(const char *text, const char *end)
{
	for (uint64_t word; end - text >= (ptrdiff_t)sizeof(word); text += sizeof(word))
		if (memcpy(&word, text, sizeof(word)), word & UINT64_C(0x8080808080808080))
			break;
	return !u8_check((const uint8_t *)text, (size_t)(end - text));
}

/*
 * Makes the text from `start` on one C string. A serial console sends a NUL after a return, but a
 * hole that a crash has left must not join two numbers.
 */
static void check_text(struct source *source, size_t start)
{
	struct text *text = &source->text;
	const char *const end = text->bytes + text->length;
	char *to = text->bytes + start;

	source->is_not_utf8 |= !is_utf8(to, end);
	to += strlen(to);
	for (const char *from = to; from < end;) {
		const char *hole = from;

		while (from < end && !*from)
			from++;
		if (from - hole >= HOLE_BYTES)
			*to++ = ' ';

		const size_t length = strlen(from);

		to = (char *)memmove(to, from, length) + length;
		from += length;
	}
	*to = '\0';
	text->length = (size_t)(to - text->bytes);
}

/* Not iconv(), which loads a module of libc, and so fails in a static program. */
static int decode(struct source *source, size_t unit_bytes, struct error *err)
{
	int rc = 0;

	while (rc == 0 && !source->at_end)
		rc = read_piece(source, err);
	if (rc < 0)
		return rc;

	uint16_t *utf16 = (void *)source->text.bytes;
	uint32_t *utf32 = (void *)source->text.bytes;
	const size_t count = source->text.length / unit_bytes;
	const bool is_swapped = (unit_bytes == 2 ? *utf16 : *utf32) != 0xfeff;
	size_t length = 0;

	for (size_t i = 0; is_swapped && i < count; i++)
		if (unit_bytes == 2)
			utf16[i] = bswap_16(utf16[i]);
		else
			utf32[i] = bswap_32(utf32[i]);

	SCOPED_FREE uint8_t *utf8 = unit_bytes == 2 ? u16_to_u8(utf16, count, NULL, &length)
						    : u32_to_u8(utf32, count, NULL, &length);

	if (!utf8)
		return error_errno(err, "cannot read it as UTF-%zu", 8 * unit_bytes);
	source->text.length = 0;
	text_add_bytes(&source->text, (char *)utf8, length);
	return 0;
}

static bool starts_with(const struct text *text, const char *mark, size_t length)
{
	return text->length >= length && memcmp(text->bytes, mark, length) == 0;
}

static void discard(struct text *text, size_t bytes)
{
	text->length -= bytes;
	memmove(text->bytes, text->bytes + bytes, text->length + 1);
}

int source_open(struct source *source, FILE *stream, struct error *err)
{
	struct text *text = &source->text;
	struct stat about;

	*source = (struct source){ .stream = stream };
	if (fileno(stream) >= 0 && fstat(fileno(stream), &about) == 0 && S_ISREG(about.st_mode) &&
	    (uint64_t)about.st_size > LIMIT_INPUT_BYTES)
		return too_large(err);

	int rc = read_piece(source, err) ?: refuse_archive(text_string(text), err);

	if (starts_with(text, "\xff\xfe\0\0", 4) || starts_with(text, "\0\0\xfe\xff", 4))
		rc = rc ?: decode(source, 4, err);
	else if (starts_with(text, "\xff\xfe", 2) || starts_with(text, "\xfe\xff", 2))
		rc = rc ?: decode(source, 2, err);
	if (rc < 0)
		return rc;
	if (text_after(text->bytes, BYTE_ORDER_MARK))
		discard(text, strlen(BYTE_ORDER_MARK));
	check_text(source, 0);
	return 0;
}

void source_close(struct source *source)
{
	text_free(&source->text);
}

int source_advance(struct source *source, size_t used_bytes, struct error *err)
{
	discard(&source->text, used_bytes);

	const size_t start = source->text.length;
	const int rc = read_piece(source, err);

	check_text(source, start);
	return rc;
}

int source_read_all(struct source *source, struct error *err)
{
	int rc = 0;

	while (rc == 0 && !source->at_end)
		rc = source_advance(source, 0, err);
	return rc;
}
