#include "harness/measure/ops/ops.h"

#include "common/units.h"
#include "harness/measure/points.h"
#include "lat/methods/method.h"

/* The limit for points would let one restless operation hold the list up for half a minute. */
const struct rule_defaults ops_defaults = { .min_time_ns = 1e9, .max_time_ns = 9e9 };

/* The ring that measures one operation: of one member, or of two for `context-switch`. */
struct op_ring {
	struct job *job;
	const struct op *op;
	struct op_result *result;     /* borrowed */
	struct planned_point planned; /* in no document, so that no figure is shown twice */
};

struct reference {
	const struct op *op;
	struct op_result unlisted; /* where the document has no record of it */
	const struct op_result *result;
};

struct batch {
	struct job *job;
	LIST_OF(struct op_ring) rings;
	struct reference add, syscall;
	double counter_hz;
};

int ops_begin(struct job *job, struct error *err)
{
	const struct cpuset best =
		cpuset_of(topology_best_cpu(&job->machine.topology, &job->machine.candidates));

	if (cpuset_is_empty(&best))
		return error_set(err, -EINVAL, "no CPU can be used");
	return job_begin(job, &best, err);
}

const struct op_result *ops_find(const struct document *doc, const struct op *op)
{
	for (size_t i = 0; i < doc->ops.count; i++)
		if (text_equal(doc->ops.items[i].name, op->name))
			return &doc->ops.items[i];
	return NULL;
}

/* Without a proof, the answer stays unknown. */
static int watch(const struct op *op, struct op_result *result, struct error *err)
{
	const int made = try_op_makes_system_call(op, err);

	if (made >= 0)
		result->system_call = alloc_string(made ? OP_CALL_MADE : OP_CALL_NONE);
	return made >= 0 || made == -EOPNOTSUPP ? 0 : made;
}

static int try_op(const struct job *job, const struct op *op, struct op_result *result,
		  struct error *err)
{
	const int rc = op_is_switch(op) ? 0 : try_op_run(op, err);

	result->host = 0;
	result->name = alloc_string(op->name);
	result->group = alloc_string(op_group(op));
	result->cpu = cpuset_first(&job->targets);
	result->status = FIGURE_PLANNED;
	if (rc == -EOPNOTSUPP) {
		series_set_status(&result->series, FIGURE_SKIPPED, SERIES_UNSUPPORTED,
				  alloc_string(err->message));
		return 0;
	}
	return rc == 0 && op->watched ? watch(op, result, err) : rc;
}

int ops_add(struct job *job, const struct op *op, struct error *err)
{
	return try_op(job, op, LIST_ADD_RECORD(job->result.doc.ops, &op_result_schema), err);
}

static int take_run(const struct measurement *measurement, struct sample *sample, struct run *run,
		    struct error *err)
{
	const struct op_ring *ring = measurement->context;
	struct ring_setup setup;
	int rc = ring_setup_open(&setup, ring->job, &ring->planned, err);

	if (rc == 0)
		rc = op_is_switch(ring->op)
			     ? paired_measure(&setup.spec, &sample->log, setup.reports, err)
			     : timing_run(&setup.spec, ring->op, &sample->log, setup.reports, err);
	if (rc == 0)
		rc = ring_setup_verify(&setup, NULL, err);
	if (rc == 0)
		sample_describe(sample, &setup.spec, setup.reports, run);
	ring_setup_close(&setup);
	return rc;
}

/* On the ring's CPU; NaN if there is no counter that can be read. */
static int op_ring_counter_hz(const struct op_ring *ring, double *hz, struct error *err)
{
	struct ring_setup setup;
	int rc = try_op_run(&cycle_counter_op, err);

	*hz = NAN;
	if (rc < 0)
		return rc == -EOPNOTSUPP ? 0 : rc;
	rc = ring_setup_open(&setup, ring->job, &ring->planned, err);
	if (rc == 0)
		rc = timing_counter_hz(&setup.spec, hz, err);
	ring_setup_close(&setup);
	return rc;
}

static void add_ring(struct batch *batch, const struct op *op, struct op_result *result)
{
	if (result->status != FIGURE_PLANNED)
		return;

	struct op_ring ring = { batch->job, op, result,
				plan_on_cpu(op_is_switch(op) ? 2 : 1, (int)result->cpu) };

	ring.planned.settings.spec.threads = op == &thread_switch_op;
	LIST_ADD(batch->rings, ring);
}

static int add_reference(struct batch *batch, struct reference *reference, struct error *err)
{
	reference->result = ops_find(&batch->job->result.doc, reference->op);
	if (reference->result)
		return 0;
	reference->result = &reference->unlisted;

	const int rc = try_op(batch->job, reference->op, &reference->unlisted, err);

	if (rc == 0)
		add_ring(batch, reference->op, &reference->unlisted);
	return rc;
}

static int prepare(struct batch *batch, bool multiples, struct error *err)
{
	struct document *doc = &batch->job->result.doc;
	int rc = 0;

	for (size_t i = 0; i < doc->ops.count; i++) {
		const char *name = doc->ops.items[i].name;
		const bool of_threads = text_equal(name, thread_switch_op.name);
		const int row = of_threads ? 0 : choice_find(op_name, "operation", name, err);

		if (row < 0)
			return row;
		add_ring(batch, of_threads ? &thread_switch_op : op_at((size_t)row),
			 &doc->ops.items[i]);
	}
	if (!batch->rings.count)
		return 0;
	if (multiples)
		rc = add_reference(batch, &batch->add, err);
	if (multiples && rc == 0)
		rc = add_reference(batch, &batch->syscall, err);
	return rc < 0 ? rc : op_ring_counter_hz(&batch->rings.items[0], &batch->counter_hz, err);
}

/* A stable figure's row holds nothing that is not stable too, and at the same speed. */
static double multiple_of(const struct op_result *result, const struct op_result *reference)
{
	const bool usable = op_result_is_trusted(result)
				    ? op_result_is_trusted(reference) &&
					      reference->contended == result->contended
				    : op_result_is_measured(reference);

	return usable ? result->ns.median / reference->ns.median : NAN;
}

/* A point falls back on its hop time here; `context-switch` has nothing to fall back on. */
static void check_resolution(struct op_result *result)
{
	const double hop_ns = series_figure(&result->series, run_hop_ns).median;

	if (result->status != FIGURE_STABLE || !(result->ns.median < POINT_RESOLUTION * hop_ns))
		return;
	result->contended = false;
	series_set_status(&result->series, FIGURE_UNSTABLE, SERIES_BELOW_RESOLUTION,
			  alloc_printf("below resolution: under a tenth of the hop time of %s",
				       units_time(hop_ns).text));
}

static void derive(const struct batch *batch, struct op_result *result)
{
	if (!op_result_is_measured(result))
		return;
	result->counter_hz = round(batch->counter_hz);
	result->ticks = result->ns.median * batch->counter_hz / NS_PER_S;
	result->times_add = multiple_of(result, batch->add.result);
	result->times_syscall = multiple_of(result, batch->syscall.result);
}

static int converge(struct batch *batch, struct error *err)
{
	struct job *job = batch->job;
	const size_t count = batch->rings.count;
	SCOPED_FREE struct measurement *measurements = alloc_zeroed(count, sizeof(*measurements));

	for (size_t i = 0; i < count; i++)
		measurements[i] = (struct measurement){ take_run, &batch->rings.items[i],
							.op = batch->rings.items[i].result };

	const int rc = job_converge(job, measurements, count, err);

	for (size_t i = 0; i < count; i++)
		check_resolution(measurements[i].op);
	for (size_t i = 0; i < count; i++) {
		derive(batch, batch->rings.items[i].result);
		measurement_free(&measurements[i]);
	}
	return rc;
}

int ops_measure(struct job *job, bool multiples, struct error *err)
{
	struct batch batch = { job, .add.op = &add_op, .syscall.op = &getpid_syscall_op };

	schema_init(&op_result_schema, &batch.add.unlisted);
	schema_init(&op_result_schema, &batch.syscall.unlisted);

	int rc = prepare(&batch, multiples, err);

	if (rc == 0 && batch.rings.count)
		rc = converge(&batch, err);
	list_for_each(ring, batch.rings)
		free(ring->planned.cpus.items);
	free(batch.rings.items);
	schema_clear(&op_result_schema, &batch.add.unlisted);
	schema_clear(&op_result_schema, &batch.syscall.unlisted);
	return rc;
}
