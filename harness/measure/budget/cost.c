#include "harness/measure/budget/budget.h"

#include "harness/measure/ops/ops.h"

/* A switch is measured as a request of one switch. */
static struct budget_items items_of(const struct budget_request *request,
				    const struct budget *budget)
{
	static struct budget_item process_switch = { &context_switch_op, 1 };
	static struct budget_item thread_switch = { &thread_switch_op, 1 };

	if (request->items.list.count)
		return request->items;
	return (struct budget_items){ { budget->threaded ? &thread_switch : &process_switch, 1 } };
}

/* A sum with a part missing would look like an answer. */
static int require(const struct op_result *result, struct error *err)
{
	if (result->status == FIGURE_PLANNED || op_result_is_measured(result))
		return 0;
	return error_set(err, -EOPNOTSUPP, "%s cannot be measured: %s", result->name,
			 result->reason ? result->reason : "it has no figure");
}

/* What a service does beside switching. The budget stands without them. */
static int add_service_ops(struct job *job, const struct budget *budget, struct error *err)
{
	int rc = 0;

	if (!isnan(budget->syscalls_per_second))
		rc = ops_add(job, &getppid_op, err);
	if (rc == 0 && !isnan(budget->faults_per_second))
		rc = ops_add(job, &page_fault_op, err);
	return rc;
}

static double median_of(const struct document *doc, const struct op *op)
{
	const struct op_result *result = ops_find(doc, op);

	return op_result_is_measured(result) ? result->ns.median : NAN;
}

static int measure_items(struct job *job, struct budget_items items, const struct budget *budget,
			 struct error *err)
{
	int rc = 0;

	for (size_t i = 0; i < items.list.count && rc == 0; i++) {
		rc = ops_add(job, items.list.items[i].op, err);
		if (rc == 0)
			rc = require(&job->result.doc.ops.items[i], err);
	}
	if (rc == 0)
		rc = add_service_ops(job, budget, err);
	if (rc == 0)
		rc = ops_measure(job, false, err);
	for (size_t i = 0; i < items.list.count && rc == 0; i++)
		rc = require(&job->result.doc.ops.items[i], err);
	return rc;
}

/* `result` is NULL where the cost was given. */
static void add_cost(struct budget *budget, const struct budget_request *request,
		     const struct budget_item *item, const struct op_result *result)
{
	const struct figure each =
		result ? result->ns : (struct figure){ request->cost_ns, NAN, NAN, NAN };

	budget->cost_ns.median += item->count * each.median;
	budget->cost_ns.ci_low += item->count * each.ci_low;
	budget->cost_ns.ci_high += item->count * each.ci_high;
	budget->cost_ns.min += item->count * each.min;
	if (request->items.list.count)
		LIST_ADD(budget->parts, ((struct budget_part){ alloc_string(item->op->name),
							       item->count, each.median }));
}

/* For each switch or request. The items are the document's first operations. */
static double count_of(const struct budget *budget, const struct document *doc,
		       struct budget_items items, size_t op)
{
	if (op < items.list.count)
		return items.list.items[op].count;
	return (&doc->ops.items[op] == ops_find(doc, &getppid_op) ? budget->syscalls_per_second
								  : budget->faults_per_second) /
	       fmax(budget->rate_per_second, 1);
}

/* Of several unstable operations, the one that weighs most in the sum gives the reason. */
static void add_status(struct budget *budget, const struct document *doc, struct budget_items items)
{
	const struct op_result *heaviest = NULL;
	double most_ns = 0;

	for (size_t i = 0; i < doc->ops.count; i++) {
		const struct op_result *result = &doc->ops.items[i];

		budget->contended |= result->contended;
		if (result->status != FIGURE_UNSTABLE)
			continue;

		const double ns = count_of(budget, doc, items, i) * fabs(result->ns.median);

		if (!heaviest || ns > most_ns) {
			heaviest = result;
			most_ns = ns;
		}
	}
	if (heaviest) {
		budget->status = FIGURE_UNSTABLE;
		budget->reason = alloc_printf("%s: %s", heaviest->name, heaviest->reason);
	}
}

int cost_find(struct job *job, const struct budget_request *request, struct budget *budget,
	      struct error *err)
{
	const struct budget_items items = items_of(request, budget);
	const bool given = !isnan(request->cost_ns);
	const int rc = given ? 0 : measure_items(job, items, budget, err);

	if (rc < 0)
		return rc;
	budget->cost_source = alloc_string(given ? BUDGET_GIVEN : BUDGET_MEASURED);
	budget->status = given ? FIGURE_IMPORTED : FIGURE_STABLE;
	budget->cost_ns = (struct figure){ 0 };
	for (size_t i = 0; i < items.list.count; i++)
		add_cost(budget, request, &items.list.items[i],
			 ops_find(&job->result.doc, items.list.items[i].op));
	if (budget_request_service(request)) {
		budget->syscall_ns = median_of(&job->result.doc, &getppid_op);
		budget->fault_ns = median_of(&job->result.doc, &page_fault_op);
	}
	add_status(budget, &job->result.doc, items);
	return 0;
}
