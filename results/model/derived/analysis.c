#include "results/model/derived/analysis.h"

CHOICE_NAMES(host_verdict_name, "inconclusive", "pass", "fail", "unchecked");

static const struct field odd_setting_fields[] = {
	FIELD(struct odd_setting, kind, FIELD_STRING),
	FIELD(struct odd_setting, name, FIELD_STRING),
	FIELD(struct odd_setting, value, FIELD_STRING),
	FIELD(struct odd_setting, usual_value, FIELD_STRING),
	{ 0 },
};
static const struct schema odd_setting_schema = { sizeof(struct odd_setting), odd_setting_fields };

#define HOST(...) FIELD(struct host_analysis, __VA_ARGS__)

static const struct field host_fields[] = {
	HOST(name, FIELD_STRING),
	HOST(verdict, FIELD_CHOICE, .names = host_verdict_name),
	HOST(ratio, FIELD_NUMBER),
	HOST(shared_points, FIELD_COUNT),
	HOST(odd, FIELD_FLAG),
	{ "departures", offsetof(struct host_analysis, odd_settings),
	  FIELD_RECORDS(&odd_setting_schema) },
	{ 0 },
};
const struct schema host_analysis_schema = { sizeof(struct host_analysis), host_fields };

static const struct field size_cost_fields[] = {
	FIELD(struct size_cost, point, FIELD_COUNT),
	FIELD(struct size_cost, base_point, FIELD_COUNT),
	FIELD(struct size_cost, rise_ns, FIELD_NUMBER),
	{ "in_doubt", offsetof(struct size_cost, is_unsure), FIELD_FLAG },
	{ 0 },
};
static const struct schema size_cost_schema = { sizeof(struct size_cost), size_cost_fields };

static const struct field best_pair_fields[] = {
	FIELD(struct best_pair, host, FIELD_COUNT),
	FIELD(struct best_pair, point, FIELD_COUNT, .always = true),
	FIELD(struct best_pair, cpus, FIELD_COUNT, .is_list = true),
	FIELD(struct best_pair, hop_ns, FIELD_NUMBER),
	{ 0 },
};
const struct schema best_pair_schema = { sizeof(struct best_pair), best_pair_fields };

static const struct field analysis_fields[] = {
	FIELD(struct analysis, most_results, FIELD_COUNT),
	FIELD(struct analysis, hosts, FIELD_RECORDS(&host_analysis_schema)),
	FIELD(struct analysis, size_costs, FIELD_RECORDS(&size_cost_schema)),
	FIELD(struct analysis, best_pairs, FIELD_RECORDS(&best_pair_schema)),
	{ 0 },
};
const struct schema analysis_schema = { sizeof(struct analysis), analysis_fields };
