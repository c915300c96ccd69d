#include "harness/invocation/result.h"

#include "common/clock.h"
#include "results/views/view.h"

#define SAVE_PERIOD_NS (2 * NS_PER_S)
#define LONGEST_SAVE_PERIOD_NS (6 * NS_PER_S)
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

static bool is_empty(const struct document *doc)
{
	list_for_each(point, doc->points)
		if (point->host == 0 && series_was_run(&point->series))
			return false;
	list_for_each(op, doc->ops)
		if (series_was_run(&op->series))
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

	result->save_at_ns = end_ns + MIN(MAX(SAVE_PERIOD_NS, WORK_PER_SAVE * (end_ns - start_ns)),
					  LONGEST_SAVE_PERIOD_NS);
}

enum status result_status(const struct result *result, bool explain)
{
	SCOPED(rule_results_free) struct rule_results results = { 0 };

	views_rules(&result->doc, &results);
	list_for_each(each, results) {
		if (explain && each->status == RULE_ERROR) {
			error_note("%s", each->observed);
			break;
		}
	}
	return rule_status_exit(rule_results_verdict(&results));
}
