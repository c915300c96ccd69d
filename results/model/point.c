#include "results/model/point.h"

#include <stdlib.h>

static const struct field mode_fields[] = {
	FIELD(struct mode, share, FIELD_NUMBER),
	FIELD(struct mode, run_count, FIELD_COUNT),
	FIELD(struct mode, switch_ns, FIELD_RECORD, .schema = &figure_schema),
	FIELD(struct mode, hop_ns, FIELD_RECORD, .schema = &figure_schema),
	FIELD(struct mode, cv_percent, FIELD_NUMBER),
	{ 0 },
};
static const struct schema mode_schema = { sizeof(struct mode), mode_fields };

#define VERSUS(...) FIELD(struct versus, __VA_ARGS__)
#define VERSUS_FIGURE(member) VERSUS(member, FIELD_RECORD, .schema = &figure_schema, .always = true)

static const struct field versus_fields[] = {
	VERSUS(point, FIELD_COUNT),
	VERSUS(precision_percent, FIELD_NUMBER),
	VERSUS(pairs, FIELD_COUNT),
	VERSUS(verdict, FIELD_CHOICE, .names = direction_name),
	VERSUS(contended, FIELD_FLAG, .always = true),
	VERSUS_FIGURE(switch_ns),
	VERSUS_FIGURE(switch_percent),
	VERSUS_FIGURE(hop_ns),
	VERSUS_FIGURE(hop_percent),
	{ 0 },
};
const struct schema versus_schema = { sizeof(struct versus), versus_fields };

#define POINT(...) FIELD(struct point, __VA_ARGS__)

static const struct field point_fields[] = {
	POINT(host, FIELD_COUNT),
	FIELD_EMBEDDED(struct point, config, &config_schema),
	POINT(variant_command, FIELD_STRING),
	POINT(matrix, FIELD_FLAG),
	POINT(per_cpu, FIELD_FLAG),
	POINT(member_cpus, FIELD_COUNT, .is_list = true),
	POINT(member_nodes, FIELD_STRING, .is_list = true),
	POINT(mem_distance, FIELD_COUNT),
	POINT(cross_cpu, FIELD_FLAG),
	POINT(mixed_classes, FIELD_FLAG),
	POINT(below_resolution, FIELD_FLAG, .always = true),
	POINT(switch_ns, FIELD_RECORD, .schema = &figure_schema, .always = true),
	POINT(hop_ns, FIELD_RECORD, .schema = &figure_schema, .always = true),
	POINT(overhead_ns, FIELD_RECORD, .schema = &figure_schema, .always = true),
	POINT(switch_cycles, FIELD_RECORD, .schema = &figure_schema, .always = true),
	POINT(mode, FIELD_CHOICE, .names = run_mode_name),
	POINT(one_cpu, FIELD_POINTER, .schema = &mode_schema),
	POINT(apart, FIELD_POINTER, .schema = &mode_schema),
	POINT(versus, FIELD_POINTER, .schema = &versus_schema),
	POINT(tail_ns, FIELD_POINTER, .schema = &tail_schema),
	POINT(counters, FIELD_POINTER, .schema = &counters_schema),
	FIELD_EMBEDDED(struct point, series, &series_schema),
	{ 0 },
};
const struct schema point_schema = { sizeof(struct point), point_fields,
				     offsetof(struct point, later_keys) };

bool point_headline_is_hop(const struct point *point)
{
	return (point->cross_cpu || point->mixed_classes || point->below_resolution) &&
	       !isnan(point->hop_ns.median);
}

const struct figure *point_headline(const struct point *point)
{
	return point_headline_is_hop(point) ? &point->hop_ns : &point->switch_ns;
}

run_value *point_run_headline(const struct point *point)
{
	return point_headline_is_hop(point) ? run_hop_ns : run_switch_ns;
}

bool point_is_measured(const struct point *point)
{
	return series_has_figures(&point->series) && !isnan(point_headline(point)->median);
}

bool point_is_trusted(const struct point *point)
{
	return point_is_measured(point) && point->status != FIGURE_UNSTABLE;
}

/* With --keep-all the modes are still told apart. */
static bool counts_for_its_mode(const struct run *run)
{
	return run->mode && (!run->disturbed || run->disturbance == DISTURBANCE_OTHER_MODE);
}

/* NULL if it has no run. */
static struct mode *summarise_mode(const struct point *point, enum run_mode which)
{
	struct series series = { 0 };
	struct mode mode;
	size_t of_both = 0;

	for (size_t i = 0; i < point->runs.count; i++) {
		struct run run = point->runs.items[i];

		if (!counts_for_its_mode(&run))
			continue;
		of_both++;
		run.disturbed = false;
		if (run.mode == which)
			LIST_ADD(series.runs, run);
	}
	if (!series.runs.count)
		return NULL;
	series_summarise(&series, run_hop_ns);
	mode = (struct mode){
		.share = (double)series.runs.count / (double)of_both,
		.run_count = (int64_t)series.runs.count,
		.switch_ns = series_figure(&series, run_switch_ns),
		.hop_ns = series_figure(&series, run_hop_ns),
		.cv_percent = series.cv_percent,
	};
	free(series.runs.items);
	return alloc_copy(&mode, 1, sizeof(mode));
}

static void summarise_modes(struct point *point)
{
	bool is_kept[MODE_APART + 1] = { false };

	free(point->one_cpu);
	free(point->apart);
	point->one_cpu = summarise_mode(point, MODE_ONE_CPU);
	point->apart = summarise_mode(point, MODE_APART);
	list_for_each(run, point->runs)
		is_kept[run->mode] |= !run->disturbed;
	point->mode = is_kept[MODE_ONE_CPU] == is_kept[MODE_APART] ? MODE_NONE
		      : is_kept[MODE_APART]			   ? MODE_APART
								   : MODE_ONE_CPU;
}

void point_summarise(struct point *point)
{
	struct series *series = &point->series;

	point->hop_ns = series_figure(series, run_hop_ns);
	point->overhead_ns = series_figure(series, run_overhead_ns);
	point->switch_ns = point->mixed_classes ? NO_FIGURE : series_figure(series, run_switch_ns);
	point->switch_cycles =
		point->mixed_classes ? NO_FIGURE : series_figure(series, run_switch_cycles);
	point->below_resolution = point->switch_ns.median < POINT_RESOLUTION * point->hop_ns.median;
	series_summarise(series, point_run_headline(point));
	summarise_modes(point);
}
