/* A timeline as Chrome trace-event JSON. */
#include "harness/trace/timeline.h"

#include <inttypes.h>

#include "results/formats/json/json.h"

/* The format knows processes and threads. These two stand for groups of tracks. */
#define RING_GROUP 1
#define CPU_GROUP 2

/* Track 0 would be taken for the idle task. */
#define HOP_TRACK 1
#define CPU_TRACK(cpu) ((cpu) + 2)

/*
 * Opens an event, which its caller names and closes. The format's unit is the microsecond, which
 * readers hold as a double. Their rounding could carry a slice past the start of the next, and
 * Perfetto drops such a slice, so each ends a nanosecond early.
 */
static void begin_event(FILE *out, int group, int track, uint64_t at_ns, uint64_t length_ns)
{
	const uint64_t ns = length_ns ? length_ns - 1 : 0;

	fprintf(out,
		",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRIu64 ".%03u,\"dur\":%" PRIu64
		".%03u,",
		group, track, at_ns / NS_PER_US, (unsigned)(at_ns % NS_PER_US), ns / NS_PER_US,
		(unsigned)(ns % NS_PER_US));
}

static void put_slice(FILE *out, const struct slice *slice, const struct hop_span *whole)
{
	const uint64_t from_ns = MAX(slice->from_ns, whole->from_ns);
	const uint64_t to_ns = MIN(slice->to_ns, whole->to_ns);

	if (slice->actor == ACTOR_IDLE || to_ns <= from_ns)
		return;
	begin_event(out, CPU_GROUP, CPU_TRACK(slice->cpu), from_ns - whole->from_ns,
		    to_ns - from_ns);
	fprintf(out, "\"cat\":\"%s\",\"name\":", actor_name(slice->actor));
	if (slice->actor == ACTOR_MEMBER)
		fprintf(out, "\"member %d\"", slice->number);
	else
		json_put_string(out, slice->name);
	if (slice->actor == ACTOR_TASK)
		fprintf(out, ",\"args\":{\"tid\":%d}", slice->number);
	fputc('}', out);
}

#define NAMING(what) \
	"{\"ph\":\"M\",\"name\":\"" what "_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":"

int chrome_write(FILE *out, const void *context, UNUSED struct error *err)
{
	const struct timeline *timeline = context;
	const struct hop_span whole = { timeline->hops[0].from_ns,
					timeline->hops[timeline->hop_count - 1].to_ns };
	struct cpuset cpus = { 0 };

	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
	fprintf(out, NAMING("process") "\"ring\"}},\n", RING_GROUP, 0);
	fprintf(out, NAMING("process") "\"CPUs\"}},\n", CPU_GROUP, 0);
	fprintf(out, NAMING("thread") "\"hops\"}}", RING_GROUP, HOP_TRACK);
	for (size_t i = 0; i < timeline->slices.count; i++)
		cpuset_add(&cpus, timeline->slices.items[i].cpu);
	cpuset_for_each(cpu, &cpus)
		fprintf(out, ",\n" NAMING("thread") "\"CPU %d\"}}", CPU_GROUP, CPU_TRACK(cpu), cpu);
	for (size_t i = 0; i < timeline->hop_count; i++) {
		const struct stamped_hop *hop = &timeline->hops[i];

		begin_event(out, RING_GROUP, HOP_TRACK, hop->from_ns - whole.from_ns,
			    hop->to_ns - hop->from_ns);
		fprintf(out, "\"cat\":\"hop\",\"name\":\"hop to %u\"}", hop->to_member);
	}
	for (size_t i = 0; i < timeline->slices.count; i++)
		put_slice(out, &timeline->slices.items[i], &whole);
	fputs("\n]}\n", out);
	return 0;
}
