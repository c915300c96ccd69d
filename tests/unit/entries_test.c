/* The syntax of the published data files. */
#include "tests/unit/unit.h"

#include "results/model/host.h"
#include "results/published/catalogue.h"

TEST(keys_above_the_first_id_hold_for_that_file_alone)
{
	static const struct data_file files[] = {
		{ "a.ini", "\xef\xbb\xbf# a comment\nsource = a=b\npinning=same-cpu\n[one]\n"
			   "  system =  A board \nfigure = 16 2 8.53\nfigure = 1M\t4 5 4.5 6\n" },
		{ "b.ini", "[two]\nsystem = B\nsource = C\nfigure = 0 2 1" },
	};
	SCOPED(document_clear) struct document doc = { 0 };
	struct error err;

	assert_int_equal(entries_parse(files, COUNT_OF(files), NULL, NULL, &doc, &err), 0);
	assert_int_equal(doc.hosts.count, 2);

	const struct point *points = doc.points.items;
	const struct reproduced *rows = doc.reproduction->figures.items;

	assert_string_equal(doc.hosts.items->source, "a=b");
	assert_string_equal(host_label(doc.hosts.items, "system"), "A board");
	assert_string_equal(points[0].config.placement, "same-cpu");
	assert_int_equal(points[0].config.rings, UNKNOWN_COUNT);
	assert_int_equal(points[0].config.size_bytes, 16 * KIB);
	assert_near(points[0].switch_ns.median, 8530, 0);
	assert_true(isnan(rows[0].range_low_ns));
	assert_near(rows[1].range_high_ns, 6000, 0);
	assert_null(points[2].config.placement);
}

TEST(a_mistake_is_named_with_its_line)
{
	static const struct {
		const char *text;
		const char *message;
	} mistakes[] = {
		{ "[a]\nkernal = 6.1", "a.ini:2: unknown key" },
		{ "[a]\nkernel =", "a.ini:2: kernel has no value" },
		{ "[a]\n0 2 1.5", "a.ini:2: this is neither" },
		{ "[a]\nfigure = 0 2 1.5 1", "a.ini:2: a figure is SIZE" },
		{ "[a]\nfigure = 0 2 1,5", "'1,5'" },
		{ "[a]\nfigure = 0 2 1.5 2 3", "outside its own range" },
		{ "system=1\nsource=1\n[a]\nfigure=0 2 1\n[b]\nfigure=0 2 1\n[a]\ncpu=1",
		  "a.ini:8: the id a is taken" },
		{ "[A b]\ncpu=1", "a.ini:2: an [id] has only" },
		{ "figure = 0 2 1.5", "belongs under an [id]" },
		{ "[a]\nfigure = 0 2 1.5", "[a] needs a system, a source and a figure" },
	};

	for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
		SCOPED(document_clear) struct document doc = { 0 };
		struct error err;

		assert_int_equal(entries_parse(&(struct data_file){ "a.ini", mistakes[i].text }, 1,
					       NULL, NULL, &doc, &err),
				 -EINVAL);
		assert_contains(err.message, mistakes[i].message);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_above_the_first_id_hold_for_that_file_alone),
		cmocka_unit_test(a_mistake_is_named_with_its_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
