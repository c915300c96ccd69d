#include "tests/unit/unit.h"

#include <stdlib.h>

#include "results/formats/format.h"
#include "results/formats/svg/drawing.h"
#include "results/views/latency.h"

/* Frees the report. */
static void assert_text(struct report *report, size_t width, const char *expected)
{
	char *text = NULL;
	size_t length = 0;
	FILE *out = open_memstream(&text, &length);

	report_finish(report);
	text_put_report(&(struct screen){ out, width }, report);
	fclose(out);
	assert_string_equal(text, expected);
	free(text);
	report_free(report);
}

TEST(items_hang_and_wrap_and_long_code_stays_indented)
{
	struct report report = { 0 };

	report_item(&report, TONE_BAD, "fail", "the governor of CPU 7 is powersave");
	report_code(&report, "cpupower -c 7 frequency-set -g performance\n\033");
	report.detail = true;
	report_note(&report, TONE_PLAIN, "for HTML alone");
	report.detail = false;
	report_item(&report, TONE_FAINT, "unknown", "turbo");
	assert_text(&report, 32,
		    "fail     the governor of CPU 7\n"
		    "         is powersave\n"
		    "    cpupower -c 7 frequency-set -g performance\n"
		    "    \\x1b\n"
		    "unknown  turbo\n");
}

TEST(wide_characters_keep_the_columns_straight)
{
	struct report report = { 0 };
	struct table *table = report_table(&report);

	table_row(table);
	table_text(table, COLUMN("host"), "日本語");
	table_time(table, COLUMN("time"), 2280);
	table_row(table);
	table_text(table, COLUMN("host"), "db1");
	table_time(table, COLUMN("time"), NAN);
	assert_text(&report, 80, "host       time\n日本語  2.28 µs\ndb1           -\n");
}

TEST(a_histogram_shows_one_sample_in_a_million)
{
	struct distribution_bucket buckets[] = { { 1024, 1152, 999999 }, { 1280, 1408, 1 } };
	const struct distribution hops = { .histogram = { buckets, COUNT_OF(buckets) } };
	struct report report = { 0 };

	distribution_report(&report, &hops, "hops", 10);
	assert_text(&report, 80,
		    "   from       to    hops     share  log scale\n"
		    "1.02 µs  1.15 µs  999999  100.000%  ████████████████\n"
		    "1.15 µs  1.28 µs       0    0.000%\n"
		    "1.28 µs  1.41 µs       1   <0.001%  ▉\n");
}

static struct chart *add_times(struct report *report, double first_ns, double second_ns)
{
	struct chart *chart = report_chart(report, (struct chart_axis){ "run" },
					   (struct chart_axis){ .unit = CHART_NS }, "times");

	chart_series(chart, SERIES_STEMS, "<spikes>");
	chart_dot(chart, 1, first_ns, false);
	chart_dot(chart, 2, second_ns, false);
	return chart;
}

TEST(neighbours_share_a_scale_that_is_logarithmic_past_a_decade)
{
	struct report report = { 0 };
	struct panels panels = { 0 };

	add_times(&report, 1000, 2000);
	add_times(&report, 9000, 10001);
	report_heading(&report, "apart");
	add_times(&report, 1000, 10000);
	for (size_t i = 0; i < 2; i++) {
		panels_advance(&panels, &report, i);
		assert_true(panels.y.axis.log && panels.y.least == 1000 && panels.y.most == 20000);
	}
	panels_advance(&panels, &report, 3);
	assert_true(!panels.y.axis.log && panels.y.least == 0 && panels.y.most == 10000);
	report_free(&report);
}

TEST(a_logarithmic_axis_keeps_a_place_for_what_is_not_above_zero)
{
	struct report report = { 0 };

	chart_dot(add_times(&report, 1000, 100000), 3, -5, false);

	const struct drawing drawing = drawing_of_block(&report, 0, &(struct panels){ 0 }, false);

	assert_contains(drawing.elements, "≤ 0");
	assert_contains(drawing.elements, "M496.0 270.0V270.0");
	assert_contains(drawing.elements, "&lt;spikes&gt;");
	free(drawing.elements);
	report_free(&report);
}

TEST(a_long_label_at_the_end_of_an_axis_stays_in_the_picture)
{
	SCOPED(report_free) struct report report = { 0 };
	struct chart *chart =
		report_chart(&report, (struct chart_axis){ .unit = CHART_TIME_OF_DAY },
			     (struct chart_axis){ .unit = CHART_NS }, "spikes");

	chart->x_from = 99.75;
	chart->x_to = 101;

	const struct drawing drawing = drawing_of_block(&report, 0, &(struct panels){ 0 }, false);

	/* Its tick is at 496 of 520, and half of the label takes 36.3. */
	assert_contains(drawing.elements, "x=\"483.7\" y=\"287.0\">00:01:41.00<");
	free(drawing.elements);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(items_hang_and_wrap_and_long_code_stays_indented),
		cmocka_unit_test(wide_characters_keep_the_columns_straight),
		cmocka_unit_test(a_histogram_shows_one_sample_in_a_million),
		cmocka_unit_test(neighbours_share_a_scale_that_is_logarithmic_past_a_decade),
		cmocka_unit_test(a_logarithmic_axis_keeps_a_place_for_what_is_not_above_zero),
		cmocka_unit_test(a_long_label_at_the_end_of_an_axis_stays_in_the_picture),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
