#include "harness/measure/points.h"

#include <stdlib.h>

#include "harness/converge/rounds.h"
#include "harness/plan/plan.h"
#include "lat/methods/method.h"
#include "results/model/merge.h"

/* lat_ctx takes one overhead for a command, over as many links as its largest ring has. */
static unsigned lmbench_links(const struct job *job, const struct point *point)
{
	int64_t most = 0;

	list_for_each(other, job->result.doc.points)
		if (other->host == 0 && other->status != FIGURE_SKIPPED &&
		    other->config.size_bytes == point->config.size_bytes &&
		    text_equal(other->config.method, point->config.method))
			most = MAX(most, other->config.processes);
	return (unsigned)most;
}

static int time_ring(const struct measurement *measurement, const struct ring_setup *setup,
		     struct run_log *log, struct error *err)
{
	const struct lmbench_settings settings = { LMBENCH_REPETITIONS, .probed = true };

	if (!setup->settings->lmbench_method)
		return paired_measure(&setup->spec, log, setup->reports, err);

	const unsigned links = lmbench_links(measurement->context, measurement->point);
	const int rc = lmbench_overhead(&setup->spec, &settings, links, log, err);

	return rc < 0 ? rc : lmbench_hop(&setup->spec, &settings, log, setup->reports, err);
}

static int take_run(const struct measurement *measurement, struct sample *sample, struct run *run,
		    struct error *err)
{
	struct job *job = measurement->context;
	struct ring_setup setup;
	int rc = ring_setup_open(&setup, job, plan_of(&job->plan, measurement->point), err);

	if (rc == 0)
		rc = time_ring(measurement, &setup, &sample->log, err);
	if (rc == 0)
		rc = ring_setup_verify(&setup, measurement->point, err);
	if (rc == 0) {
		sample_describe(sample, &setup.spec, setup.reports, run);
		sample->load = setup.with.load;
		run->cpu_share = fmin(run->cpu_share, with_short_cpu_share(&setup.with));
	}
	ring_setup_close(&setup);
	return rc;
}

/* Not for matrix or reproduce, which have no --sched, or a sign-off, which it would weaken. */
static bool fifo_could_help(const struct job *job, const struct measurement *measurement)
{
	const struct point *point = measurement->point;
	const struct settings *settings = &plan_of(&job->plan, point)->settings;

	return point->status == FIGURE_UNSTABLE && point->cause == SERIES_CPU_SHARED &&
	       measurement->source && !settings->sched.priority && !point->matrix &&
	       !settings->lmbench_method && job->result.doc.kind != DOCUMENT_SIGNOFF;
}

static void suggest_fifo(struct job *job, const struct measurement *measurements, size_t count)
{
	struct sched_setting fifo;
	size_t helped = 0;

	for (size_t i = 0; i < count; i++)
		helped += fifo_could_help(job, &measurements[i]);
	if (helped && sched_parse("fifo", &fifo, NULL) == 0 &&
	    machine_require_sched(&job->machine, &fifo, NULL) == 0)
		document_add_finding(
			&job->result.doc, 0, FINDING_TRY_FIFO, true,
			"Try --sched fifo, which this user may use: ordinary tasks cannot "
			"disturb a real-time ring. They wait while it runs.");
}

int points_measure(struct job *job, struct error *err)
{
	const struct cpuset targets = plan_targets(&job->plan);
	LIST_OF(struct measurement) measurements = { 0 };
	int rc = plan_check(&job->plan, job->options.dry_run, err);

	if (rc == 0 && job->rule.versus)
		rc = groups_plan(&job->result.doc, &job->rule, err);
	if (rc == 0)
		rc = job_begin(job, &targets, err);
	if (rc < 0)
		return rc;
	plan_add_findings(&job->plan);
	if (resume_begin(job, err) < 0)
		return -EINVAL;
	if (job->options.dry_run) {
		plan_list_members(&job->plan);
		job->result.doc.estimated_ns = plan_estimate_ns(&job->plan, &job->rule);
		return 0;
	}
	plan_warn_of_length(&job->plan, &job->rule);
	for (size_t i = 0; i < job->result.doc.points.count; i++)
		if (job->result.doc.points.items[i].status == FIGURE_PLANNED)
			LIST_ADD(measurements,
				 ((struct measurement){ take_run, job,
							&job->result.doc.points.items[i] }));
	groups_link(&job->result.doc, measurements.items, measurements.count);
	rc = job_converge(job, measurements.items, measurements.count, err);
	suggest_fifo(job, measurements.items, measurements.count);
	for (size_t i = 0; i < measurements.count; i++)
		measurement_free(&measurements.items[i]);
	free(measurements.items);
	resume_end(job);
	return rc;
}
