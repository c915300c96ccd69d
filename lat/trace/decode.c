/* From the kernel's binary records to events. */
#include "lat/trace/tracer.h"

#ifdef HAVE_LIBTRACEFS

#include <stdlib.h>
#include <tracefs.h>

#include "common/parse.h"
#include "common/text.h"

#define SLEEPING_STATES 0xffU /* of prev_state; the bit above them marks preemption */

struct record {
	struct tep_event *format;
	struct tep_record *raw;
	struct trace_events *events;
};

static uint64_t number_of(const struct record *record, const char *name)
{
	struct tep_format_field *field = tep_find_any_field(record->format, name);
	unsigned long long value = 0;

	if (field)
		tep_read_number_field(field, record->raw->data, &value);
	return value;
}

/* The result lasts until the next is added. */
static struct trace_event *add_event(const struct record *record, enum trace_event_kind kind)
{
	struct trace_event *event = ARRAY_PUSH(record->events->items, record->events->count);

	event->at_ns = record->raw->ts;
	event->kind = kind;
	event->cpu = record->raw->cpu;
	event->pid = (int)number_of(record, "common_pid");
	return event;
}

static void name_after_field(struct trace_event *event, const struct record *record,
			     const char *name)
{
	int length = 0;
	const char *text = tep_get_field_raw(NULL, record->format, name, record->raw, &length, 0);

	snprintf(event->name, sizeof(event->name), "%.*s", text ? length : 0, text ? text : "");
}

static void decode_switch(const struct record *record)
{
	struct trace_event *event = add_event(record, EVENT_SWITCH);

	event->pid = (int)number_of(record, "prev_pid");
	event->other = (int)number_of(record, "next_pid");
	event->preempted = !(number_of(record, "prev_state") & SLEEPING_STATES);
	name_after_field(event, record, "next_comm");
}

static void decode_waking(const struct record *record)
{
	add_event(record, EVENT_WAKING)->other = (int)number_of(record, "pid");
}

static void decode_handler(const struct record *record)
{
	name_after_field(add_event(record, EVENT_INTERRUPT_ENTRY), record, "name");
}

static void decode_softirq(const struct record *record)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };
	const uint64_t vector = number_of(record, "vec");
	struct trace_event *event = add_event(record, EVENT_SOFTIRQ_ENTRY);

	if (vector < COUNT_OF(names))
		snprintf(event->name, sizeof(event->name), "%s", names[vector]);
	else
		snprintf(event->name, sizeof(event->name), "vector %u", (unsigned)vector);
}

static void decode_exit(const struct record *record)
{
	add_event(record, EVENT_HANDLER_EXIT);
}

/* x86 has a pair of events for each of its own vectors: local_timer_entry, local_timer_exit. */
static void decode_vector(const struct record *record)
{
	const char *name = record->format->name;
	const char *last_word = strrchr(name, '_');

	if (!text_equal(last_word, "_entry")) {
		decode_exit(record);
		return;
	}

	struct trace_event *event = add_event(record, EVENT_INTERRUPT_ENTRY);

	snprintf(event->name, sizeof(event->name), "%.*s", (int)(last_word - name), name);
}

/* It is recorded when it is over, with its length. */
static void decode_nmi(const struct record *record)
{
	struct trace_event *event = add_event(record, EVENT_INTERRUPT_ENTRY);

	event->at_ns -= MIN(number_of(record, "delta_ns"), event->at_ns);
	snprintf(event->name, sizeof(event->name), "NMI");
	decode_exit(record);
}

static void decode_mark(const struct record *record)
{
	const struct tep_format_field *field = tep_find_field(record->format, "buf");
	const char *digits =
		field ? text_after((const char *)record->raw->data + field->offset, MEMBER_MARK)
		      : NULL;
	uint64_t task;

	if (digits && parse_digits(&digits, &task) && task < LIMIT_TASKS)
		add_event(record, EVENT_MEMBER)->other = (int)task;
}

static void decode_schedule_entry(const struct record *record)
{
	add_event(record, EVENT_SCHEDULE_ENTRY);
}

static void decode_schedule_return(const struct record *record)
{
	add_event(record, EVENT_SCHEDULE_RETURN);
}

static void decode_function(const struct record *record)
{
	const char *name = tep_find_function(record->format->tep, number_of(record, "ip"));

	if (text_equal(name, "schedule"))
		decode_schedule_entry(record);
	else if (name && text_after(name, "finish_task_switch"))
		decode_schedule_return(record);
}

static int decode(struct tep_event *format, struct tep_record *raw, UNUSED int cpu, void *events)
{
	static const struct {
		const char *name; /* of an event, or of its system */
		void (*decode)(const struct record *record);
	} decoders[] = {
		{ "sched_switch", decode_switch },
		{ "sched_waking", decode_waking },
		{ KPROBE_ENTRY, decode_schedule_entry },
		{ KPROBE_RETURN, decode_schedule_return },
		{ "funcgraph_entry", decode_schedule_entry },
		{ "funcgraph_exit", decode_schedule_return },
		{ "function", decode_function },
		{ "irq_handler_entry", decode_handler },
		{ "irq_handler_exit", decode_exit },
		{ "softirq_entry", decode_softirq },
		{ "softirq_exit", decode_exit },
		{ "irq_vectors", decode_vector },
		{ "nmi_handler", decode_nmi },
		{ "print", decode_mark },
	};

	for (size_t i = 0; i < COUNT_OF(decoders); i++) {
		if (text_equal(decoders[i].name, format->name) ||
		    text_equal(decoders[i].name, format->system)) {
			decoders[i].decode(&(struct record){ format, raw, events });
			break;
		}
	}
	return 0;
}

static uint64_t counter_of(const char *stats, const char *label)
{
	const char *digits = strstr(stats, label);
	uint64_t count;

	digits = digits ? digits + strlen(label) : "";
	return parse_digits(&digits, &count) ? count : 0;
}

static uint64_t first_seen_ns(const struct trace_events *events, int cpu)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->items[i].cpu == cpu)
			return events->items[i].at_ns;
	return UINT64_MAX;
}

static uint64_t last_seen_ns(const struct trace_events *events, int cpu)
{
	for (size_t i = events->count; i-- > 0;)
		if (events->items[i].cpu == cpu)
			return events->items[i].at_ns;
	return 0;
}

/* Narrows the time for which the events are whole to what this CPU's buffer has kept. */
static int note_losses(const struct tracer *tracer, int cpu, struct trace_events *events,
		       struct error *err)
{
	char *path = alloc_printf("per_cpu/cpu%d/stats", cpu);
	char *stats = tracefs_instance_file_read(tracer->instance, path, NULL);
	const int rc = stats ? 0 : error_errno(err, "reading the tracer's %s", path);

	free(path);
	if (!stats)
		return rc;

	const uint64_t lost =
		counter_of(stats, "\ncommit overrun: ") + counter_of(stats, "\ndropped events: ");

	if (counter_of(stats, "\noverrun: "))
		events->whole_from_ns = MAX(events->whole_from_ns, first_seen_ns(events, cpu));
	if (lost)
		events->whole_until_ns = MIN(events->whole_until_ns, last_seen_ns(events, cpu));
	events->lost += lost;
	free(stats);
	return 0;
}

int tracer_read(const struct tracer *tracer, struct trace_events *events, struct error *err)
{
	const char *const systems[] = { "sched",  "irq",	"irq_vectors", "nmi",
					"ftrace", tracer->name, NULL };
	struct tep_handle *formats = tracefs_local_events_system(TRACEFS, systems);
	struct cpuset cpus = tracer->cpus;
	int rc = 0;

	*events = (struct trace_events){ .whole_until_ns = UINT64_MAX };
	if (!formats ||
	    tracefs_iterate_raw_events(formats, tracer->instance, (cpu_set_t *)cpus.words,
				       sizeof(cpus.words), decode, events) < 0)
		rc = error_errno(err, "reading the trace");
	tep_free(formats);
	cpuset_for_each(cpu, &cpus)
		if (rc == 0)
			rc = note_losses(tracer, cpu, events, err);
	return rc;
}

#endif
