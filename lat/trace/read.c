/* Emptying the buffers of all CPUs into one list in time order, while they go on filling. */
#include "lat/trace/tracer.h"

#ifdef HAVE_LIBTRACEFS

#include <kbuffer.h>
#include <sys/stat.h>
#include <tracefs.h>

#include "common/clock.h"
#include "common/host/host_files.h"
#include "common/list.h"
#include "common/parse.h"
#include "common/text.h"

#define FIRST_PID_NAMESPACE_INODE 0xeffffffcU
#define RECENT_SENDERS 256U

/* Returns the time of its last record. */
static uint64_t read_page(struct tracer *tracer, struct kbuffer *page, int cpu,
			  struct trace_events *events)
{
	struct tep_record raw = { .cpu = cpu };
	const uint64_t ahead_ns = (uint64_t)tracer->clock_ahead_ns;
	uint64_t last_ns = 0;

	if (kbuffer_missed_events(page))
		*LIST_PUSH(*events) =
			(struct trace_event){ kbuffer_timestamp(page) + ahead_ns, EVENT_LOST, cpu };
	for (raw.data = kbuffer_read_event(page, &raw.ts); raw.data;
	     raw.data = kbuffer_next_event(page, &raw.ts)) {
		raw.size = kbuffer_event_size(page);
		raw.ts += ahead_ns;
		last_ns = raw.ts;
		decode_record(tracer, &raw, events);
	}
	return last_ns;
}

/*
 * Ends with the page that holds `until_ns`, or a busy CPU would keep it going for ever. It never
 * waits: the kernel wakes a waiting reader by an interrupt on the CPU that wrote.
 */
static int read_cpu(struct tracer *tracer, int cpu, uint64_t until_ns, struct trace_events *events)
{
	SCOPED_FREE char *path = alloc_printf("per_cpu/cpu%d/trace_pipe_raw", cpu);
	SCOPED_FREE char *bytes = alloc_zeroed(1, (size_t)getpagesize());
	const int fd = tracefs_instance_file_open(tracer->instance, path, O_RDONLY | O_NONBLOCK);

	if (fd < 0)
		return -errno;

	struct kbuffer *page = kbuffer_alloc(
		tep_get_header_page_size(tracer->formats) == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
		tep_is_bigendian() ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	ssize_t length;

	if (!page)
		alloc_fail();
	while ((length = read(fd, bytes, (size_t)getpagesize())) > 0 &&
	       kbuffer_load_subbuffer(page, bytes) == 0 &&
	       read_page(tracer, page, cpu, events) <= until_ns)
		continue;

	const int rc = length < 0 && errno != EAGAIN ? -errno : 0;

	kbuffer_free(page);
	close(fd);
	return rc;
}

static int earlier_first(const void *a, const void *b)
{
	const struct trace_event *first = a, *second = b;

	return COMPARE(first->at_ns, second->at_ns) ?: COMPARE(first->order, second->order);
}

/* Sorts the events, and moves those after `until_ns` to `later`. */
static void sort_until(uint64_t until_ns, struct trace_events *events, struct trace_events *later)
{
	size_t kept = 0;

	for (size_t i = 0; i < events->count; i++)
		events->items[i].order = (uint32_t)i;
	LIST_SORT(*events, earlier_first);
	for (size_t i = 0; i < events->count; i++) {
		if (events->items[i].at_ns <= until_ns)
			kept++;
		else
			*LIST_PUSH(*later) = events->items[i];
	}
	events->count = kept;
}

/* The tracer saves a task's name when it leaves its CPU, and so also has those that have ended. */
static void name_sender(struct trace_event *event, const char *saved_names, bool proc_has_it)
{
	SCOPED_FREE char *path = alloc_printf("/proc/%d/comm", event->pid);
	SCOPED_FREE char *label = alloc_printf("\n%d ", event->pid);
	SCOPED_FREE char *comm = NULL;
	const char *saved = strstr(saved_names, label);

	if (proc_has_it)
		host_files_live.read(NULL, path, &comm, NULL);
	snprintf(event->name, sizeof(event->name), "%s",
		 comm
			 ?: saved ? saved + strlen(label)
				  : "a task");
	/* To a worker's name, /proc adds that of its latest queue. */
	event->name[strcspn(event->name, text_after(event->name, "kworker/") ? "+-\n" : "\n")] =
		'\0';
}

static void name_senders(struct trace_events *events)
{
	const struct trace_event *recent[RECENT_SENDERS] = { 0 };
	SCOPED_FREE char *saved_names = NULL;
	struct stat pids;
	const bool proc_has_them =
		stat("/proc/self/ns/pid", &pids) == 0 && pids.st_ino == FIRST_PID_NAMESPACE_INODE;

	for (size_t i = 0; i < events->count; i++) {
		struct trace_event *event = &events->items[i];
		const struct trace_event **known = &recent[(unsigned)event->pid % RECENT_SENDERS];

		if ((event->kind != EVENT_IPI_SENT && event->kind != EVENT_WORK_QUEUED) ||
		    event->pid == EVENT_IDLE_PID)
			continue;
		if (!saved_names) {
			SCOPED_FREE char *lines =
				tracefs_instance_file_read(NULL, "saved_cmdlines", NULL);

			saved_names = alloc_printf("\n%s", lines ?: "");
		}
		if (*known && (*known)->pid == event->pid)
			memcpy(event->name, (*known)->name, sizeof(event->name));
		else
			name_sender(event, saved_names, proc_has_them);
		*known = event;
	}
}

static uint64_t counter_of(const char *stats, const char *label)
{
	const char *digits = strstr(stats, label);
	uint64_t count;

	digits = digits ? digits + strlen(label) : "";
	return parse_digits(&digits, &count) ? count : 0;
}

/* Narrows the time for which the events are whole to what this CPU's buffer has kept. */
static int note_losses(const struct tracer *tracer, int cpu, struct trace_events *events,
		       struct error *err)
{
	SCOPED_FREE char *path = alloc_printf("per_cpu/cpu%d/stats", cpu);
	SCOPED_FREE char *stats = tracefs_instance_file_read(tracer->instance, path, NULL);
	uint64_t first_ns = UINT64_MAX, last_ns = 0;

	if (!stats)
		return error_errno(err, "reading the tracer's %s", path);

	const uint64_t overwritten = counter_of(stats, "\noverrun: ");
	const uint64_t lost =
		counter_of(stats, "\ncommit overrun: ") + counter_of(stats, "\ndropped events: ");

	for (size_t i = 0; (overwritten || lost) && i < events->count; i++) {
		if (events->items[i].cpu == cpu) {
			first_ns = MIN(first_ns, events->items[i].at_ns);
			last_ns = events->items[i].at_ns;
		}
	}
	if (overwritten)
		events->whole_from_ns = MAX(events->whole_from_ns, first_ns);
	if (lost)
		events->whole_until_ns = MIN(events->whole_until_ns, last_ns);
	events->overwritten += overwritten;
	events->lost += lost;
	return 0;
}

int tracer_read(struct tracer *tracer, struct trace_events *events, struct error *err)
{
	const uint64_t until_ns = clock_now_ns();
	int rc = 0;

	*events = (struct trace_events){ tracer->early.items, tracer->early.count,
					 .whole_until_ns = UINT64_MAX };
	tracer->early = (struct trace_events){ 0 };
	cpuset_for_each(cpu, &tracer->all_cpus) {
		const int code = read_cpu(tracer, cpu, until_ns, events);

		/* A CPU that has never been online has no buffer. */
		if (code < 0 && cpuset_has(&tracer->cpus, cpu))
			rc = error_set(err, code, "reading the trace of CPU %d: %s", cpu,
				       strerror(-code));
	}
	sort_until(until_ns, events, &tracer->early);
	name_senders(events);
	cpuset_for_each(cpu, &tracer->cpus)
		if (rc == 0)
			rc = note_losses(tracer, cpu, events, err);
	return rc;
}

#endif
