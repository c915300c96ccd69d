/* From the kernel's binary records to events. */
#include "lat/trace/tracer.h"

#ifdef HAVE_LIBTRACEFS

#include <tracefs.h>

#include "common/list.h"
#include "common/parse.h"
#include "common/text.h"

#define SLEEPING_STATES 0xffU /* of prev_state; the bit above them marks preemption */
#define IN_INTERRUPT 0x58U    /* of common_flags: a hardirq, a softirq or an NMI */
#define TLB_REMOTE_SHOOTDOWN 1U

struct record {
	struct tracer *tracer;
	struct tep_event *format;
	struct tep_record *raw;
	struct trace_events *events;
	const struct decoder *decoder;
};

struct decoder {
	const char *name; /* of an event, or of its system */
	void (*decode)(const struct record *record);
	enum trace_event_kind kind; /* for the decoders that serve several */
	const char *field;	    /* likewise */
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
	struct trace_event *event = LIST_PUSH(*record->events);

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

static void decode_plain(const struct record *record)
{
	add_event(record, record->decoder->kind);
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

/* x86 has a pair of events for each of its own vectors: local_timer_entry, local_timer_exit. */
static void decode_vector(const struct record *record)
{
	const char *name = record->format->name;
	const char *last_word = strrchr(name, '_');

	if (!text_equal(last_word, "_entry")) {
		add_event(record, EVENT_HANDLER_EXIT);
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
	add_event(record, EVENT_HANDLER_EXIT);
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

static void decode_function(const struct record *record)
{
	const char *name = tep_find_function(record->format->tep, number_of(record, "ip"));

	if (text_equal(name, "schedule"))
		add_event(record, EVENT_SCHEDULE_ENTRY);
	else if (name && text_after(name, "finish_task_switch"))
		add_event(record, EVENT_SCHEDULE_RETURN);
}

/* The name stays empty if the kernel hides it, and loses a suffix such as ".cold". */
static void decode_call(const struct record *record)
{
	const uint64_t address = number_of(record, record->decoder->field);
	const char *name = tep_find_function(record->format->tep, address);
	struct trace_event *event = add_event(record, record->decoder->kind);

	event->key = event->kind == EVENT_WORK_START ? number_of(record, "work") : address;
	record->tracer->hides_symbols |= !name;
	if (name)
		snprintf(event->name, sizeof(event->name), "%.*s", (int)strcspn(name, "."), name);
}

/* The only kind of IPI that a kernel without the csd events tells from the others. */
static void decode_tlb_flush(const struct record *record)
{
	if (number_of(record, "reason") == TLB_REMOTE_SHOOTDOWN)
		strcpy(add_event(record, EVENT_IPI_FUNCTION)->name, "flush_tlb_func");
}

/* What an interrupt sends is not the doing of the task that it has interrupted. */
static void decode_sending(const struct record *record)
{
	struct trace_event *event = add_event(record, record->decoder->kind);

	event->key = number_of(record, record->decoder->field);
	if (event->kind == EVENT_IPI_SENT)
		event->other = (int)number_of(record, "cpu");
	if (number_of(record, "common_flags") & IN_INTERRUPT)
		event->pid = EVENT_IDLE_PID;
}

static void decode_reschedule(const struct record *record)
{
	if (!number_of(record, "callback"))
		decode_sending(record);
}

void decode_record(struct tracer *tracer, struct tep_record *raw, struct trace_events *events)
{
	static const struct decoder decoders[] = {
		{ "sched_switch", decode_switch },
		{ "sched_waking", decode_waking },
		{ KPROBE_ENTRY, decode_plain, EVENT_SCHEDULE_ENTRY },
		{ KPROBE_RETURN, decode_plain, EVENT_SCHEDULE_RETURN },
		{ "funcgraph_entry", decode_plain, EVENT_SCHEDULE_ENTRY },
		{ "funcgraph_exit", decode_plain, EVENT_SCHEDULE_RETURN },
		{ "function", decode_function },
		{ "irq_handler_entry", decode_handler },
		{ "irq_handler_exit", decode_plain, EVENT_HANDLER_EXIT },
		{ "softirq_entry", decode_softirq },
		{ "softirq_exit", decode_plain, EVENT_HANDLER_EXIT },
		{ "irq_vectors", decode_vector },
		{ "nmi_handler", decode_nmi },
		{ "print", decode_mark },
		{ "timer", decode_call, EVENT_TIMER_FUNCTION, "function" },
		{ "csd_function_entry", decode_call, EVENT_IPI_FUNCTION, "func" },
		{ "tlb_flush", decode_tlb_flush },
		{ "csd_queue_cpu", decode_sending, EVENT_IPI_SENT, "func" },
		{ "ipi_send_cpu", decode_reschedule, EVENT_IPI_SENT, "callback" },
		{ "workqueue_queue_work", decode_sending, EVENT_WORK_QUEUED, "work" },
		{ "workqueue_execute_start", decode_call, EVENT_WORK_START, "function" },
		{ "workqueue_execute_end", decode_plain, EVENT_WORK_END },
	};
	struct tep_event *format = tep_find_event_by_record(tracer->formats, raw);

	for (size_t i = 0; format && i < COUNT_OF(decoders); i++) {
		if (!text_equal(decoders[i].name, format->name) &&
		    !text_equal(decoders[i].name, format->system))
			continue;
		if (decoders[i].kind >= EVENT_FIRST_OF_EVERY_CPU ||
		    cpuset_has(&tracer->cpus, raw->cpu))
			decoders[i].decode(
				&(struct record){ tracer, format, raw, events, &decoders[i] });
		return;
	}
}

#endif
