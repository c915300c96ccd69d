#include "harness/latency/record.h"

#include "results/model/source.h"

/* What starting and ending a test can cause: a few IPIs, and the fastest tick. */
#define SET_UP_INTERRUPTS 20
#define SET_UP_PER_S 1000
#define SHORTEST_INTERRUPT_NS 1000

static struct interference *add_source(struct latency *latency, enum source_kind kind,
				       const char *name)
{
	struct interference *source = LIST_ADD_RECORD(latency->sources, &interference_schema);

	source->kind = alloc_string(source_kind_name(kind));
	source->name = alloc_string(name);
	return source;
}

static int64_t count_of(const struct named_counts *rows, const char *label)
{
	list_for_each(row, *rows)
		if (text_equal(row->name, label))
			return row->count;
	return 0;
}

/* Under the names that a trace would give. Returns their sum, which is all if `latency` is NULL. */
static double add_interrupts(struct latency *latency, const struct named_counts *rows)
{
	static const struct {
		const char *label;
		enum source_kind kind;
		const char *name; /* NULL for a row that another one includes */
	} labels[] = {
		{ "LOC", SOURCE_TIMER, "local_timer" },
		{ "arch_timer", SOURCE_TIMER, "arch_timer" },
		{ "RES", SOURCE_IPI, "reschedule" },
		{ "CAL", SOURCE_IPI, "call_function" },
		{ "TLB", SOURCE_IPI, "flush_tlb_func" },
		{ "IWI", SOURCE_IPI, "irq_work" },
		{ "NMI", SOURCE_NMI, "NMI" },
		{ "PMI" },
		{ "MCP" },
	};
	double sum = 0;

	list_for_each(row, *rows) {
		enum source_kind kind = text_after(row->name, "IPI") ? SOURCE_IPI : SOURCE_IRQ;
		const char *name = row->name;
		const int64_t count =
			row->count - (text_equal(row->name, "CAL") ? count_of(rows, "TLB") : 0);

		for (size_t i = 0; i < COUNT_OF(labels); i++) {
			if (text_equal(labels[i].label, row->name)) {
				kind = labels[i].kind;
				name = labels[i].name;
			}
		}
		if (!name || count <= 0)
			continue;
		sum += (double)count;
		if (latency)
			add_source(latency, kind, name)->count = count;
	}
	return sum;
}

void counted_sources_fill(struct latency *latency, double settle_ns)
{
	const struct cpu_activity *activity = latency->activity;

	/* The time of a task that may run elsewhere need not have been taken from this CPU. */
	list_for_each(task, activity->tasks) {
		if (!task->confined)
			continue;

		struct interference *source = add_source(latency, SOURCE_TASK, task->name);

		source->pid = task->pid;
		source->count = task->count;
		source->total_ns = task->run_ns;
	}
	if (activity->interrupts == UNKNOWN_COUNT)
		return;

	const double counted = add_interrupts(latency, &activity->interrupt_sources);
	const double set_up_ns = fmax(activity->elapsed - latency->elapsed_ns - settle_ns, 0);
	const double before = SET_UP_INTERRUPTS + SET_UP_PER_S * set_up_ns / 1e9 +
			      2 * counted * (set_up_ns + settle_ns) / activity->elapsed;

	/* With a fast clock, every interruption is a spike. */
	const double most = latency->spike_threshold_ns <= SHORTEST_INTERRUPT_NS
				    ? fmin(counted, (double)latency->spike_count)
				    : counted;

	latency->interruptions_per_s = 1e9 * most / latency->elapsed_ns;
	latency->least_interruptions_per_s =
		1e9 * fmin(fmax(counted - before, 0), most) / latency->elapsed_ns;
}

void counted_sources_check(struct latency *latency, uint64_t traced)
{
	const double unseen =
		add_interrupts(NULL, &latency->activity->interrupt_sources) - (double)traced;
	struct text note = { 0 };

	if (unseen <= 0)
		return;
	latency->least_interruptions_per_s = latency->interruptions_per_s;
	latency->interruptions_per_s += 1e9 * unseen / latency->elapsed_ns;
	text_add(&note, "%s", latency->trace_note ?: "");
	text_add_item(&note, "; ", "the trace lacks %.0f of the interrupts in /proc/interrupts",
		      unseen);
	free(latency->trace_note);
	latency->trace_note = text_take(&note);
}
