#include "results/model/derived/comparison.h"

CHOICE_NAMES(change_verdict_name, "inconclusive", "pass", "regression", "unjudged");
CHOICE_NAMES(change_cause_name, "none", "straddles", "unstable", "host-speed", "missing",
	     "incomparable", "added", "skipped", "contended", "one-boot");
CHOICE_NAMES(change_quantity_name, "switch", "hop", "p99", "p999", "max", "op");

const char *change_metric_name(size_t index)
{
	return index < QUANTITY_OP ? change_quantity_name(index) : NULL;
}

static const struct field shift_fields[] = {
	FIELD(struct shift, base_ns, FIELD_NUMBER),
	FIELD(struct shift, new_ns, FIELD_NUMBER),
	FIELD(struct shift, percent, FIELD_NUMBER),
	{ 0 },
};
static const struct schema shift_schema = { sizeof(struct shift), shift_fields };

#define SHIFT(type, member) FIELD(type, member, FIELD_RECORD, .schema = &shift_schema)

static const struct field tail_shifts_fields[] = {
	SHIFT(struct tail_shifts, p50),
	SHIFT(struct tail_shifts, p99),
	SHIFT(struct tail_shifts, p999),
	SHIFT(struct tail_shifts, max),
	{ 0 },
};
static const struct schema tail_shifts_schema = { sizeof(struct tail_shifts), tail_shifts_fields };

static const struct field count_change_fields[] = {
	FIELD(struct count_change, name, FIELD_STRING, .required = true),
	FIELD(struct count_change, base_per_hop, FIELD_NUMBER),
	FIELD(struct count_change, new_per_hop, FIELD_NUMBER),
	{ 0 },
};
static const struct schema count_change_schema = { sizeof(struct count_change),
						   count_change_fields };

static const struct field part_change_fields[] = {
	FIELD(struct part_change, name, FIELD_STRING, .required = true),
	FIELD(struct part_change, base_ns, FIELD_NUMBER, .always = true),
	FIELD(struct part_change, new_ns, FIELD_NUMBER, .always = true),
	FIELD(struct part_change, change_ns, FIELD_RECORD, .schema = &figure_schema,
	      .always = true),
	{ 0 },
};
static const struct schema part_change_schema = { sizeof(struct part_change), part_change_fields };

#define CHANGE(...) FIELD(struct change, __VA_ARGS__)

static const struct field change_fields[] = {
	CHANGE(name, FIELD_STRING, .required = true),
	CHANGE(host, FIELD_COUNT),
	CHANGE(base_host, FIELD_COUNT),
	CHANGE(base_index, FIELD_COUNT, .always = true),
	CHANGE(new_index, FIELD_COUNT, .always = true),
	CHANGE(verdict, FIELD_CHOICE, .names = change_verdict_name),
	CHANGE(cause, FIELD_CHOICE, .names = change_cause_name),
	CHANGE(reason, FIELD_STRING, .always = true),
	CHANGE(quantity, FIELD_CHOICE, .names = change_quantity_name),
	CHANGE(base_ns, FIELD_NUMBER, .always = true),
	CHANGE(new_ns, FIELD_NUMBER, .always = true),
	CHANGE(change_percent, FIELD_NUMBER, .always = true),
	CHANGE(change_low_percent, FIELD_NUMBER, .always = true),
	CHANGE(change_high_percent, FIELD_NUMBER, .always = true),
	CHANGE(judged_low_percent, FIELD_NUMBER, .always = true),
	CHANGE(judged_high_percent, FIELD_NUMBER, .always = true),
	CHANGE(clock_percent, FIELD_NUMBER),
	CHANGE(in_cycles, FIELD_FLAG),
	CHANGE(unjudged_changes, FIELD_CHOICE, .is_list = true, .names = change_quantity_name),
	CHANGE(base_contended, FIELD_FLAG),
	CHANGE(new_contended, FIELD_FLAG),
	CHANGE(by_medians, FIELD_FLAG, .always = true),
	CHANGE(unstated, FIELD_STRING),
	SHIFT(struct change, hop),
	SHIFT(struct change, overhead),
	SHIFT(struct change, quiet),
	CHANGE(tail, FIELD_POINTER, .schema = &tail_shifts_schema),
	CHANGE(direction, FIELD_CHOICE, .names = direction_name),
	CHANGE(base_boots, FIELD_COUNT),
	CHANGE(new_boots, FIELD_COUNT),
	CHANGE(more_boots, FIELD_COUNT),
	CHANGE(disturbed_results, FIELD_COUNT),
	CHANGE(across_boots, FIELD_FLAG),
	CHANGE(counts, FIELD_RECORDS(&count_change_schema)),
	CHANGE(parts, FIELD_RECORDS(&part_change_schema)),
	CHANGE(parts_change_ns, FIELD_NUMBER),
	CHANGE(parts_slowed, FIELD_FLAG),
	CHANGE(main_part, FIELD_STRING),
	{ 0 },
};
const struct schema change_schema = { sizeof(struct change), change_fields };

#define DIFFERENCE(...) FIELD(struct host_difference, __VA_ARGS__)

static const struct field host_difference_fields[] = {
	DIFFERENCE(base_host, FIELD_COUNT),
	DIFFERENCE(new_host, FIELD_COUNT),
	DIFFERENCE(kind, FIELD_STRING, .required = true),
	DIFFERENCE(name, FIELD_STRING, .required = true),
	DIFFERENCE(base_value, FIELD_STRING, .always = true),
	DIFFERENCE(new_value, FIELD_STRING, .always = true),
	DIFFERENCE(drift, FIELD_FLAG),
	{ 0 },
};
const struct schema host_difference_schema = { sizeof(struct host_difference),
					       host_difference_fields };

#define COMPARISON(...) FIELD(struct comparison, __VA_ARGS__)

static const struct field comparison_fields[] = {
	COMPARISON(base_file, FIELD_STRING),
	COMPARISON(new_file, FIELD_STRING),
	COMPARISON(threshold_percent, FIELD_NUMBER),
	COMPARISON(metrics, FIELD_CHOICE, .is_list = true, .names = change_quantity_name),
	COMPARISON(overall, FIELD_CHOICE, .names = change_verdict_name),
	COMPARISON(changes, FIELD_RECORDS(&change_schema), .always = true),
	COMPARISON(differences, FIELD_RECORDS(&host_difference_schema), .always = true),
	{ 0 },
};
const struct schema comparison_schema = { sizeof(struct comparison), comparison_fields };

struct shift shift_of(double base_ns, double new_ns)
{
	return (struct shift){ base_ns, new_ns,
			       base_ns > 0 ? 100 * (new_ns - base_ns) / base_ns : NAN };
}

double percent_scaled(double percent, double factor)
{
	return percent * factor + 100 * (factor - 1);
}
