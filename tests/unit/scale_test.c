#include "tests/unit/unit.h"

#include "common/text.h"
#include "results/formats/svg/drawing.h"

static struct scale scale_over(enum chart_unit unit, bool log, double least, double most)
{
	struct scale scale = scale_start((struct chart_axis){ NULL, unit, log });

	scale_include(&scale, least);
	scale_include(&scale, most);
	scale_finish(&scale, 5);
	return scale;
}

static void assert_ticks(struct scale scale, const char *expected)
{
	struct text ticks = { 0 };

	for (size_t i = 0; i < scale.tick_count; i++)
		text_add_item(&ticks, ", ", "%s", scale_label(&scale, scale.ticks[i]).text);
	assert_string_equal(text_string(&ticks), expected);
	text_free(&ticks);
}

TEST(ticks_are_round_and_cover_the_values)
{
	assert_ticks(scale_over(CHART_NS, false, 2280, 3900), "0, 1 µs, 2 µs, 3 µs, 4 µs");
	assert_ticks(scale_over(CHART_NS, false, -120, 300),
		     "-200 ns, -100 ns, 0, 100 ns, 200 ns, 300 ns");
	assert_ticks(scale_over(CHART_NS, true, 3000, 900000), "1 µs, 10 µs, 100 µs, 1 ms");
	assert_ticks(scale_over(CHART_NS, true, 2280, 35450), "2 µs, 5 µs, 10 µs, 20 µs, 50 µs");
	assert_ticks(scale_over(CHART_NS, true, -5, 700), "≤ 0, 500 ns, 1 µs");
	assert_ticks(scale_over(CHART_CHANGE, false, -0.4, 1.2), "-0.5%, 0, +0.5%, +1%, +1.5%");
	assert_ticks(scale_over(CHART_BYTES, true, 4096, 32768), "4k, 8k, 16k, 32k");
	assert_ticks(scale_over(CHART_PERCENTILE, false, 50, 99.99),
		     "P50, P90, P99, P99.9, P99.99");
}

TEST(size_zero_has_a_place_on_a_logarithmic_axis)
{
	struct scale scale = scale_over(CHART_BYTES, true, 0, 1);

	scale_tick_at(&scale, (const double[]){ 0, 4096, 16384, 65536 }, 4);
	assert_near(scale_place(&scale, 0), 0, 0);
	assert_near(scale_place(&scale, 4096), 0.15, 1e-9);
	assert_near(scale_place(&scale, 16384), 0.575, 1e-9);
	assert_near(scale_place(&scale, 65536), 1, 1e-9);
	assert_near(scale_place(&scale, -1), 0, 0);
}

TEST(no_values_or_absurd_ones_still_give_an_axis)
{
	const double values[] = { NAN, 0, 1e-320, 1e308, -1e308, 1e29 };

	for (size_t i = 0; i < 2 * COUNT_OF(values); i++) {
		const struct scale scale =
			scale_over(CHART_NS, i % 2, values[i / 2], values[i / 2]);

		assert_in_range(scale.tick_count, 2, SCALE_MOST_TICKS);
		assert_true(isfinite(scale_place(&scale, scale.ticks[1])));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ticks_are_round_and_cover_the_values),
		cmocka_unit_test(size_zero_has_a_place_on_a_logarithmic_axis),
		cmocka_unit_test(no_values_or_absurd_ones_still_give_an_axis),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
