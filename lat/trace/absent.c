/* The part of the tracer that needs no library, and the tracer of a build without it. */
#include "lat/trace/tracer.h"

const char *schedule_method_name(size_t index)
{
	static const char *const names[] = {
		[SCHEDULE_AUTO] = "auto",   [SCHEDULE_KPROBE] = "kprobe",
		[SCHEDULE_GRAPH] = "graph", [SCHEDULE_FUNCTION] = "function",
		[SCHEDULE_OFF] = "off",
	};

	return index < COUNT_OF(names) ? names[index] : NULL;
}

#ifndef HAVE_LIBTRACEFS

static int absent(struct error *err)
{
	return error_set(
		err, -ENOSYS,
		"this build cannot trace: install libtracefs-dev (or libtracefs-devel) 1.6 or "
		"later, and build again");
}

int tracer_prepare(UNUSED struct tracer *tracer, struct error *err)
{
	return absent(err);
}

int tracer_open(UNUSED struct tracer *tracer, UNUSED const struct tracer_request *request,
		struct error *err)
{
	return absent(err);
}

int tracer_record(UNUSED const struct tracer *tracer, UNUSED bool on, struct error *err)
{
	return absent(err);
}

int tracer_mark_member(UNUSED void *context, UNUSED unsigned task,
		       UNUSED const struct working_set *set, struct error *err)
{
	return absent(err);
}

int tracer_read(UNUSED struct tracer *tracer, UNUSED struct trace_events *events, struct error *err)
{
	return absent(err);
}

int tracer_close(UNUSED struct tracer *tracer, struct error *err)
{
	return absent(err);
}

#endif
