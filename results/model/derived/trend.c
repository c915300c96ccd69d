#include "results/model/derived/trend.h"

#define VALUE(...) FIELD(struct trend_value, __VA_ARGS__)

static const struct field value_fields[] = {
	VALUE(started, FIELD_STRING),
	VALUE(ns, FIELD_NUMBER, .always = true),
	VALUE(status, FIELD_CHOICE, .names = figure_status_name),
	VALUE(contended, FIELD_FLAG),
	VALUE(level_ns, FIELD_NUMBER),
	VALUE(step_percent, FIELD_NUMBER),
	VALUE(outlier, FIELD_FLAG),
	VALUE(file, FIELD_STRING),
	VALUE(kernel, FIELD_STRING),
	VALUE(commit, FIELD_STRING),
	{ 0 },
};
const struct schema trend_value_schema = { sizeof(struct trend_value), value_fields };

#define HISTORY(...) FIELD(struct trend_history, __VA_ARGS__)

static const struct field history_fields[] = {
	HISTORY(host, FIELD_COUNT),
	HISTORY(name, FIELD_STRING, .required = true),
	HISTORY(quantity, FIELD_CHOICE, .names = change_quantity_name),
	HISTORY(first_ns, FIELD_NUMBER, .always = true),
	HISTORY(newest_ns, FIELD_NUMBER, .always = true),
	HISTORY(change_percent, FIELD_NUMBER, .always = true),
	HISTORY(change_low_percent, FIELD_NUMBER),
	HISTORY(change_high_percent, FIELD_NUMBER),
	HISTORY(noise_percent, FIELD_NUMBER),
	HISTORY(verdict, FIELD_CHOICE, .names = change_verdict_name),
	HISTORY(reason, FIELD_STRING),
	HISTORY(values, FIELD_RECORDS(&trend_value_schema)),
	{ 0 },
};
const struct schema trend_history_schema = { sizeof(struct trend_history), history_fields };

#define CHANGE(...) FIELD(struct trend_change, __VA_ARGS__)

static const struct field change_fields[] = {
	CHANGE(host, FIELD_COUNT),
	CHANGE(name, FIELD_STRING, .required = true),
	CHANGE(series, FIELD_COUNT),
	CHANGE(file, FIELD_STRING, .required = true),
	CHANGE(started, FIELD_STRING, .always = true),
	CHANGE(labels, FIELD_LABELS, .always = true),
	CHANGE(base_file, FIELD_STRING, .required = true),
	CHANGE(base_started, FIELD_STRING, .always = true),
	CHANGE(base_ns, FIELD_NUMBER),
	CHANGE(new_ns, FIELD_NUMBER),
	CHANGE(percent, FIELD_NUMBER),
	CHANGE(differences, FIELD_RECORDS(&host_difference_schema), .always = true),
	{ 0 },
};
const struct schema trend_change_schema = { sizeof(struct trend_change), change_fields };

#define TREND(...) FIELD(struct trend, __VA_ARGS__)

static const struct field trend_fields[] = {
	TREND(results, FIELD_COUNT),
	TREND(threshold_percent, FIELD_NUMBER),
	TREND(overall, FIELD_CHOICE, .names = change_verdict_name),
	TREND(changes, FIELD_RECORDS(&trend_change_schema), .always = true),
	TREND(drifts, FIELD_RECORDS(&trend_change_schema), .always = true),
	TREND(series, FIELD_RECORDS(&trend_history_schema), .always = true),
	{ 0 },
};
const struct schema trend_schema = { sizeof(struct trend), trend_fields };
