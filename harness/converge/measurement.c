#include "harness/converge/measurement.h"

#include <stdlib.h>

static double rounded(double value, double parts)
{
	return round(value * parts) / parts;
}

void sample_describe(struct sample *sample, const struct ring_spec *spec,
		     const struct member_report *reports, struct run *run)
{
	const struct cpuset pinned = ring_pinned_cpus(spec);
	const double hops = (double)sample->log.window_hops;
	uint64_t voluntary = 0, involuntary = 0, cpu_ns = 0, yields = 0;

	sample->on_one_cpu = cpuset_count(&pinned) == 1;
	sample->has_modes = cpuset_is_empty(&pinned) && spec->rings == 1;
	sample->uses_vectors = spec->working_set.dirty_registers != NULL;
	for (unsigned task = 0; task < ring_tasks(spec); task++) {
		voluntary += reports[task].voluntary_switches;
		involuntary += reports[task].involuntary_switches;
		yields += reports[task].yields;
		cpu_ns += reports[task].cpu_ns;
		sample->migrated |= reports[task].first_cpu != reports[task].last_cpu;
	}
	/* Members' windows start a hop apart, so the sum can pass the leader's by a hair. */
	if (sample->on_one_cpu)
		run->cpu_share =
			rounded(fmin((double)cpu_ns / (double)sample->log.window_ns, 1), 1e4);
	if (spec->transport->waiting == WAITING_YIELDS)
		run->yields_per_hop = rounded((double)yields / hops, 1e3);
	/* On one CPU no ring turns without a switch: a kernel that counts none is not counting. */
	if (spec->members > 1 && (voluntary + involuntary || !sample->on_one_cpu)) {
		run->switches_per_hop = rounded((double)(voluntary + involuntary) / hops, 1e3);
		run->involuntary_per_hop = rounded((double)involuntary / hops, 1e3);
	}
}

struct series *measurement_series(const struct measurement *measurement)
{
	return measurement->point ? &measurement->point->series : &measurement->op->series;
}

int measurement_run(struct measurement *measurement, double at_ns, struct error *err)
{
	struct sample sample = { 0 };
	struct run run;

	schema_init(&run_schema, &run);
	run.at_ns = rounded(at_ns, 1e-3);

	const int rc = measurement->take_run(measurement, &sample, &run, err);

	if (rc < 0) {
		run_log_free(&sample.log);
		return rc;
	}
	LIST_ADD(measurement->samples, sample);
	LIST_ADD(measurement_series(measurement)->runs, run);
	return 0;
}

const struct figure *measurement_summarise(const struct measurement *measurement)
{
	if (measurement->op) {
		op_result_summarise(measurement->op);
		return &measurement->op->ns;
	}
	point_summarise(measurement->point);
	return point_headline(measurement->point);
}

run_value *measurement_headline(const struct measurement *measurement)
{
	return measurement->op ? run_op_ns : point_run_headline(measurement->point);
}

void measurement_free(struct measurement *measurement)
{
	for (size_t i = 0; i < measurement->samples.count; i++)
		run_log_free(&measurement->samples.items[i].log);
	free(measurement->samples.items);
	free(measurement->source);
	*measurement = (struct measurement){ 0 };
}
