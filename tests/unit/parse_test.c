/* Numbers, lists and names as users type them. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "common/cli/choice.h"
#include "common/list.h"
#include "common/parse.h"
#include "common/text.h"
#include "common/units.h"
#include "common/utf8.h"

typedef int list_parser(const char *text, struct number_list *list, struct error *err);

static struct error err;

static void assert_list(list_parser *parse, const char *text, const char *expected)
{
	struct number_list list = { 0 };
	struct text found = { 0 };

	if (parse(text, &list, &err) < 0)
		text_add(&found, "%s", err.message);
	else
		for (size_t i = 0; i < list.count; i++)
			text_add_item(&found, " ", "%llu", (unsigned long long)list.items[i]);
	if (expected[0] >= '0' && expected[0] <= '9')
		assert_string_equal(text_string(&found), expected);
	else
		assert_contains(text_string(&found), expected);
	text_free(&found);
	list_free_numbers(&list);
}

TEST(counts_expand)
{
	assert_list(list_parse_counts, "2,4, 8", "2 4 8");
	assert_list(list_parse_counts, "2..5", "2 3 4 5");
	assert_list(list_parse_counts, "2..30:+8", "2 10 18 26");
	assert_list(list_parse_counts, "2..20:x2,4,3", "2 4 8 16 3");
}

TEST(sizes_are_binary_and_bare_ones_are_kilobytes)
{
	assert_list(list_parse_sizes, "0,16,64k,1M,100B", "0 16384 65536 1048576 100");
	assert_list(list_parse_sizes, "4k..16KiB:x2", "4096 8192 16384");
	assert_list(list_parse_sizes, "0..32:+16,1.5m", "0 16384 32768 1572864");
}

TEST(bad_lists_name_their_fault)
{
	assert_list(list_parse_counts, "2,,4", "empty item");
	assert_list(list_parse_counts, "8..2", "backwards");
	assert_list(list_parse_counts, "2-8", "'2-8' is not a count");
	assert_list(list_parse_counts, "2..8:+0", "not a step");
	assert_list(list_parse_counts, "2..8:x1", "'1' is not a whole number from 2");
	assert_list(list_parse_counts, "99999999999999999999", "not a count");
	assert_list(list_parse_counts, "2..4000000000", "limit of 100000 points");
	assert_list(list_parse_sizes, "0..64:x2", "cannot start at 0");
	assert_list(list_parse_sizes, "-1", "not a size");
	assert_list(list_parse_sizes, "0x10", "not a size");
	assert_list(list_parse_sizes, "4q", "not a size");
	assert_list(list_parse_sizes, "0.3B", "whole number of bytes");
}

TEST(times_need_a_unit)
{
	static const char *const bad[] = { "3", "", "s", "-1s", "nans", "1 s", "1e99s", "1,5s" };
	double ns;

	assert_int_equal(parse_time("1.8us", &ns, &err), 0);
	assert_near(ns, 1800, 1e-9);
	assert_int_equal(parse_time("2m", &ns, &err), 0);
	assert_near(ns, 120e9, 0);
	assert_int_equal(parse_time("0", &ns, &err), 0);
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_int_equal(parse_time(bad[i], &ns, &err), -EINVAL);
}

TEST(quantities_read_well)
{
	assert_string_equal(units_size(0).text, "0");
	assert_string_equal(units_size(1536 * KIB).text, "1536k");
	assert_string_equal(units_size(8 * MIB).text, "8M");
	assert_string_equal(units_time(999.7).text, "1.00 µs");
	assert_string_equal(units_time(-103.2).text, "-103 ns");
	assert_string_equal(units_time(299e9).text, "299 s");
	assert_string_equal(units_time(300e9).text, "5.00 min");
	assert_string_equal(units_time(3599e9).text, "1.00 h");
	assert_string_equal(units_time(43200e9).text, "12.0 h");
	assert_string_equal(units_time(NAN).text, "unknown");
	assert_string_equal(units_memory(1.5 * GIB).text, "1.5 GiB");
}

static const char *fruit(size_t index)
{
	return (const char *const[]){ "apple", "banana", NULL }[index];
}

TEST(a_misspelt_name_gets_the_nearest)
{
	assert_int_equal(choice_find(fruit, "fruit", "banana", &err), 1);
	assert_int_equal(choice_find(fruit, "fruit", "appel", &err), -EINVAL);
	assert_contains(err.message, "did you mean 'apple'?");
	assert_int_equal(choice_find(fruit, "fruit", "kiwi", &err), -EINVAL);
	assert_string_equal(err.message, "unknown fruit 'kiwi' (known: apple, banana)");
}

TEST(text_stays_text)
{
	struct text line = { 0 };
	char *repaired = utf8_repair("µ\xff\xc0\x80\xe2\x82");

	assert_string_equal(repaired, "µ\\xff\\xc0\\x80\\xe2\\x82");
	free(repaired);
	text_add_shell_word(&line, "it's $HOME");
	assert_string_equal(text_string(&line), "'it'\\''s $HOME'");
	text_free(&line);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_expand),
		cmocka_unit_test(sizes_are_binary_and_bare_ones_are_kilobytes),
		cmocka_unit_test(bad_lists_name_their_fault),
		cmocka_unit_test(times_need_a_unit),
		cmocka_unit_test(quantities_read_well),
		cmocka_unit_test(a_misspelt_name_gets_the_nearest),
		cmocka_unit_test(text_stays_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
