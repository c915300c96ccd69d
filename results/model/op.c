#include "results/model/op.h"

#define OP(...) FIELD(struct op_result, __VA_ARGS__)

static const struct field result_fields[] = {
	OP(host, FIELD_COUNT),
	OP(name, FIELD_STRING, .required = true),
	OP(group, FIELD_STRING),
	OP(cpu, FIELD_COUNT),
	OP(ns, FIELD_RECORD, .schema = &figure_schema, .always = true),
	OP(cycles, FIELD_RECORD, .schema = &figure_schema),
	OP(ticks, FIELD_NUMBER),
	OP(counter_hz, FIELD_NUMBER),
	OP(times_add, FIELD_NUMBER),
	OP(times_syscall, FIELD_NUMBER),
	OP(system_call, FIELD_STRING),
	FIELD_EMBEDDED(struct op_result, series, &series_schema),
	{ 0 },
};
const struct schema op_result_schema = { sizeof(struct op_result), result_fields,
					 offsetof(struct op_result, later_keys) };

static double run_cycles(const struct run *run)
{
	return round(run->ns * run->clock_hz / 1e6) / 1e3;
}

void op_result_summarise(struct op_result *result)
{
	result->ns = series_figure(&result->series, run_op_ns);
	result->cycles = series_figure(&result->series, run_cycles);
	series_summarise(&result->series, run_op_ns);
}

bool op_result_is_measured(const struct op_result *result)
{
	return result && !isnan(result->ns.median) && series_has_figures(&result->series);
}

bool op_result_is_trusted(const struct op_result *result)
{
	return op_result_is_measured(result) && result->status != FIGURE_UNSTABLE;
}
