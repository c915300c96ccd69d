#include "harness/invocation/result.h"

#include "common/clock.h"
#include "results/analysis/host_verdict.h"

#define SAVE_PERIOD_NS (2 * NS_PER_S)
#define WORK_PER_SAVE 10U /* a large document is saved less often */

void result_init(struct result *result)
{
	*result = (struct result){ .began_ns = clock_now_ns() };
	document_start(&result->doc);
	LIST_ADD_RECORD(result->doc.hosts, &host_schema);
}

void result_free(struct result *result)
{
	output_free(&result->output);
	document_clear(&result->doc);
}

static bool has_figure(enum figure_status status)
{
	return status == FIGURE_STABLE || status == FIGURE_UNSTABLE;
}

static bool is_empty(const struct document *doc)
{
	for (size_t i = 0; i < doc->points.count; i++)
		if (doc->points.items[i].host == 0 && has_figure(doc->points.items[i].status))
			return false;
	for (size_t i = 0; i < doc->ops.count; i++)
		if (has_figure(doc->ops.items[i].status))
			return false;
	list_for_each(budget, doc->budgets)
		if (!isnan(budget->cost_ns.median) || !isnan(budget->rate_per_second))
			return false;
	return !doc->validation && !doc->traces.count && !doc->budgets.count;
}

int result_write(struct result *result, struct error *err)
{
	result->output.measured_nothing = is_empty(&result->doc);
	return output_write(&result->output, &result->doc, err);
}

bool result_checkpoint_is_due(struct result *result)
{
	if (!result->save_at_ns)
		result->save_at_ns = clock_now_ns() + SAVE_PERIOD_NS;
	return result->output.files.count && clock_now_ns() >= result->save_at_ns;
}

/* A failure is left for the final write to report: there may be room by then. */
void result_checkpoint(struct result *result, uint64_t start_ns)
{
	struct error ignored;

	result->doc.partial = true;
	if (!is_empty(&result->doc))
		output_checkpoint(&result->output, &result->doc, &ignored);

	const uint64_t end_ns = clock_now_ns();

	result->save_at_ns = end_ns + MAX(SAVE_PERIOD_NS, WORK_PER_SAVE * (end_ns - start_ns));
}

struct outcomes {
	enum status status;
	size_t count;
	size_t skipped;
	const char *skip_reason;
	const char *first_failure;
};

static void count_outcome(struct outcomes *outcomes, enum figure_status status, const char *reason)
{
	outcomes->count++;
	if (status == FIGURE_UNSTABLE)
		outcomes->status = status_worse(outcomes->status, STATUS_INCONCLUSIVE);
	if (status == FIGURE_SKIPPED && outcomes->skipped++ == 0)
		outcomes->skip_reason = reason;
	if (status != FIGURE_FAILED)
		return;
	if (!outcomes->first_failure)
		outcomes->first_failure = reason;
	outcomes->status = STATUS_ERROR;
}

enum status result_status(const struct result *result, bool explain)
{
	const struct document *doc = &result->doc;
	struct outcomes outcomes = { STATUS_FINE };

	for (size_t i = 0; i < doc->points.count; i++) {
		const struct point *point = &doc->points.items[i];

		if (point->host == 0)
			count_outcome(&outcomes, point->status, point->reason);
		if (point->host == 0 && point->status == FIGURE_STABLE && point->versus &&
		    point->versus->verdict == VERSUS_INCONCLUSIVE)
			outcomes.status = status_worse(outcomes.status, STATUS_INCONCLUSIVE);
	}
	for (size_t i = 0; i < doc->ops.count; i++)
		count_outcome(&outcomes, doc->ops.items[i].status, doc->ops.items[i].reason);
	if (explain && outcomes.first_failure)
		error_note("%s", outcomes.first_failure);
	if (outcomes.skipped && outcomes.skipped == outcomes.count) {
		if (explain)
			error_note("nothing can be measured: %s", outcomes.skip_reason);
		return STATUS_ERROR;
	}
	if (doc->hosts.items[0].require_tuned)
		return status_worse(outcomes.status,
				    host_verdict_status(doc, &doc->hosts.items[0]));
	return outcomes.status;
}
