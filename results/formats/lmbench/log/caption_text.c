#include "results/formats/lmbench/log/caption_text.h"

#include <ctype.h>
#include <unictype.h>
#include <unistr.h>

#include "results/formats/lmbench/scan.h"

/* Seconds since 1970, from 2017 to 2039; and how far apart those of one series may be. */
#define EARLIEST_STAMP_S 1500000000U
#define LATEST_STAMP_S 2200000000U
#define LONGEST_SERIES_S (31U * 86400U)

#define MOST_BARE_RUNS 100 /* "0" and "1000" are more likely settings */

/* Anchored, since regexec() would otherwise start again at each byte, and be slow. */
static struct pattern output = {
	.heeds_case = true,
	.text =
		/* A measurement; several; and the titles of LMbench's tables. */
	"^(.*((:[ \t]*|[0-9]m)[0-9]+\\.[0-9]+ ?([a-z]*sec(ond)?s?|[un]?s|[KMG]B/[a-z]+)$|"
	": ?[0-9.]+ ?([KMG]i?B/[a-z]+|[a-z]+/s(ec)?|(micro|nano)seconds)$|"
	"(latency|bandwidth|lat_|bw_)[^ ]*(:|  ) *[0-9]+\\.[0-9]+$|"
	"[0-9]\\.[0-9]+,?[ \t]+[0-9]+\\.[0-9]+([ ,]|$)| is better)|"
	/* The lines of perf stat and time. */
	"[0-9][0-9,.]*([ \t]{2}|[g-z][a-z]{3})|[0-9]+\\.[0-9]+ [a-z]*sec|"
	/* The kernel's messages, "strace: Process 12 attached", a prompt. */
	"\\[ *[0-9]+\\.[0-9]+\\]|[a-z][^ ]*: [^ ]+ ([^ ]*[0-9][^ ]* |[^ ]+ .*[0-9/])|"
	"[^ ]+:[~/][^ ]*> )"
};

#define DATE                                                                                 \
	"[0-9]{4}-[0-9]{2}-[0-9]{2}T?|[0-9]{1,4}/[0-9]{1,2}/[0-9]{2,4}|"                     \
	"\\<[0-3]?[0-9]\\.[01]?[0-9]\\.20[0-9]{2}\\>|[0-9]{4}年[0-9]{1,2}月[0-9]{1,2}日|" \
	"\\<((Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?([0-9]{1,2} )?"                               \
	"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +[0-9]{1,4}"

/* A time of day, a time stamp, or how long a run took. */
#define TIME                                                                       \
	"T?[0-9]{1,2}(:[0-9]{2}){1,2}([.,][0-9]+)?( ?[AP]M|Z| ?[+-][0-9:]{4,5})?|" \
	"\\<[0-9]{10}\\.[0-9]+\\>|"                                                \
	"\\<([Tt]ook|in|[Ee]lapsed( time)?):? +[0-9]+\\.[0-9]+ ?s(ec[a-z]*)?\\>"
#define MARKUP "</?(p|h[1-6]|pre|code|br|b|strong|div|li)( [^>]*)?>"

/* Bytes of another encoding count as letters, and so do the marks for yes and no. */
static bool is_letter_or_digit(ucs4_t character)
{
	if (character < 0x80)
		return is_letter((char)character) || is_digit((char)character);
	return u32_strchr(U"\ufffd✓✔✅☑✗✘✖❌☐", character) ||
	       uc_is_general_category(character, UC_LETTER) ||
	       uc_is_general_category(character, UC_MARK);
}

/* From the first letter or digit, of any script, to the last; and the character that ends it all.
 */
struct span {
	const char *start, *end;
	ucs4_t last;
};

static struct span words_of(const char *text)
{
	struct span span = { NULL, text };

	for (const char *at = text; *at;) {
		const char *start = at;

		span.last = (unsigned char)*at;
		at += span.last < 0x80 ? 1
				       : u8_mbtouc(&span.last, (const uint8_t *)at, strnlen(at, 4));
		if (!is_letter_or_digit(span.last))
			continue;
		span.start = span.start ? span.start : start;
		span.end = at;
	}
	return span;
}

enum text_kind text_kind_of(const char *text)
{
	const struct span span = words_of(text = skip_blanks(text));

	if (!span.start || text_after(text, "```"))
		return *text && strchr("-=~^", *text) ? TEXT_RULER : TEXT_BLANK;
	if (is_digit(*text) && strpbrk(text, " \t") && !text[strspn(text, "0123456789.,-K \t")])
		return TEXT_NUMBERS;
	if (strchr(span.end, ':') || span.last == L'：' || strchr("#=*", *text) ||
	    text_after(text, "--"))
		return TEXT_HEADING;
	if (strpbrk(text, DIGITS ":") ? matches(text, &output) : strstr(text, " is better") != NULL)
		return TEXT_OUTPUT;
	return uc_is_property_sentence_terminal(span.last) ? TEXT_SENTENCE : TEXT_PLAIN;
}

static char *caption_without(const char *text, struct pattern *ignored)
{
	SCOPED_FREE char *rest = without_matches(text, ignored);
	const struct span span = words_of(rest);
	const char *start = span.start ?: span.end;
	const bool closes = *span.end == ')' && memchr(start, '(', (size_t)(span.end - start));
	const bool ends_in_sign = span.start && *span.end == '+' && span.end[1] != '+';

	/* One sign is a part of the name: "-patch" and "+patch", or "6.1-rc1" and "6.1-rc1+". */
	if (span.start && start == rest + 1 && strchr("+-", *rest))
		start--;
	return alloc_substring(start, (size_t)(span.end - start) + closes + ends_in_sign);
}

char *caption_of(const char *text)
{
	char *undated = caption_without(text, EXACT(DATE "|" TIME "|" MARKUP));

	if (!*undated || !strpbrk(text, DIGITS) || matches(text, EXACT("[0-9]:[0-9]{2}")))
		return undated;
	free(undated);
	return caption_with_date(text);
}

char *caption_with_date(const char *text)
{
	return caption_without(text, EXACT(TIME "|" MARKUP));
}

char *caption_date(const char *text)
{
	SCOPED_FREE char *caption = caption_with_date(text);

	return alloc_string(match_of(caption, EXACT(DATE)).group[0]);
}

/* "Run 2", "2nd try", "第2次", or numbers alone from 0 or 1. But "server 2" is not "server 1". */
static bool counts_runs(const char *before, uint64_t was, uint64_t is, const char *after)
{
	return (!*before && !*after && was <= 1 && is < MOST_BARE_RUNS) ||
	       matches(before, ANY_CASE("(^|[^a-z])" RUN_WORDS "[^a-z0-9]*$")) ||
	       matches(after, ANY_CASE("^( " RUN_WORDS "\\>|次|回)"));
}

/* Steps over "12" or "2nd". */
static uint64_t take_number(const char **cursor)
{
	char *end;
	const uint64_t number = strtoull(*cursor, &end, 10);

	*cursor = end;
	(void)(scan_word(cursor, "st") || scan_word(cursor, "nd") || scan_word(cursor, "rd") ||
	       scan_word(cursor, "th"));
	return number;
}

/* Ten digits may as well be a commit's id, but two of those are hardly ever so close. */
static bool are_time_stamps(uint64_t was, uint64_t is)
{
	return was >= EARLIEST_STAMP_S && was < LATEST_STAMP_S && is - was < LONGEST_SERIES_S;
}

enum caption_match caption_compare(struct caption *first, struct caption_subject first_subject,
				   const struct caption *later,
				   struct caption_subject later_subject)
{
	uint64_t numbers_vary = 0;
	enum caption_match match = CAPTION_SAME;
	const char *a = first->text, *b = later->text;

	for (uint64_t bit = 1; *a || *b;) {
		if (!is_digit(*a) || !is_digit(*b)) {
			if (*a != *b)
				match = CAPTION_ALIKE;
			if (tolower((unsigned char)*a++) != tolower((unsigned char)*b++))
				return CAPTION_DIFFERS;
			continue;
		}

		SCOPED_FREE char *before = alloc_substring(first->text, (size_t)(a - first->text));
		const uint64_t was = take_number(&a), is = take_number(&b);
		const bool names_subject = ((int64_t)was == first_subject.size_kb &&
					    (int64_t)is == later_subject.size_kb) ||
					   ((int64_t)was == first_subject.processes &&
					    (int64_t)is == later_subject.processes);

		if (was != is && !names_subject && !are_time_stamps(was, is) &&
		    !counts_runs(before, was, is, a))
			return CAPTION_DIFFERS;
		if (was != is && !names_subject)
			match = CAPTION_ALIKE;
		if (was != is)
			numbers_vary |= bit;
		bit <<= 1;
	}
	first->numbers_vary |= numbers_vary;
	return match;
}

void caption_add_label(struct text *label, const struct caption *caption)
{
	uint64_t bit = 1;

	text_add_item(label, ", ", "%s", "");
	for (const char *at = caption->text; *at;) {
		const size_t digits = strspn(at, "0123456789");
		const bool varies = digits && (caption->numbers_vary & bit);

		text_add_bytes(label, varies ? "N" : at, varies ? 1 : MAX(digits, 1));
		at += MAX(digits, 1);
		bit <<= digits > 0;
	}
}
