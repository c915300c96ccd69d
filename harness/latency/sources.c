#include "harness/latency/record.h"

#include <stdatomic.h>

#include "harness/trace/replay.h"

/* Many seconds of a busy CPU's events; a timer test adds its own. */
#define BUFFER_BYTES (4 * MIB)
#define TIMER_BUFFER_BYTES (16 * MIB)

struct named_spike {
	uint64_t at_ns;
	char source[EVENT_NAME_BYTES];
};

struct target {
	const struct soak *soak;
	struct attribution attribution;
	uint64_t seen_ns;     /* the soak's, before the trace was last read */
	uint64_t spike_count; /* the same */
	uint64_t charged;     /* so many spikes are done with */
	uint64_t lost_spikes;
	uint64_t interrupts; /* in the whole trace, and the visit of the latest: */
	uint64_t interrupt_visit;
	bool has_lost_events;
	LIST_OF(struct named_spike) names; /* of the record's spikes, and newer ones */
};

struct source_watch {
	const struct soaks *soaks;
	struct tracer tracer;
	bool is_open;
	struct error failure; /* of the tracer, if there is no replay */
	struct replay *replay;
	struct member_hook hook;
	uint64_t lost_events;
	struct target *targets;
	struct target *on_cpu[LIMIT_CPUS];
};

static void take_slice(void *context, const struct slice *slice)
{
	struct source_watch *watch = context;
	struct target *target = watch->on_cpu[slice->cpu];

	if (slice->actor == ACTOR_INTERRUPT && slice->visit > target->interrupt_visit) {
		target->interrupt_visit = slice->visit;
		target->interrupts++;
	}
	attribution_add_slice(&target->attribution, slice);
}

struct source_watch *sources_start(enum latency_test test, const struct cpuset *cpus,
				   const struct soaks *soaks, struct ring_spec *spec)
{
	const struct tracer_request request = {
		.cpus = *cpus,
		.buffer_bytes = test == LATENCY_TIMER ? TIMER_BUFFER_BYTES : BUFFER_BYTES,
		.overwrites = true,
		.hides_members = test == LATENCY_RING,
		.method = SCHEDULE_OFF,
	};
	struct source_watch *watch = alloc_zeroed(1, sizeof(*watch));

	watch->soaks = soaks;
	watch->targets = alloc_zeroed(soaks->count, sizeof(*watch->targets));
	for (unsigned i = 0; i < soaks->count; i++) {
		watch->targets[i].soak = &soaks->items[i];
		watch->targets[i].attribution.test = test;
		watch->on_cpu[cpuset_nth(cpus, i)] = &watch->targets[i];
	}
	watch->is_open = tracer_prepare(&watch->tracer, &watch->failure) == 0;
	if (!watch->is_open || tracer_open(&watch->tracer, &request, &watch->failure) < 0 ||
	    tracer_record(&watch->tracer, true, &watch->failure) < 0)
		return watch;
	watch->replay = replay_new(cpus, take_slice, watch);
	watch->hook = (struct member_hook){ .ready = tracer_mark_member,
					    .context = &watch->tracer,
					    .next = spec->hooks };
	spec->hooks = &watch->hook;
	return watch;
}

static void charge_spikes(struct target *target)
{
	const struct sample_log *log = &target->soak->log;
	const double usual_ns = fmin(fmax(histogram_percentile_ns(&log->samples, 2), 0),
				     (double)log->spike_threshold_ns);

	for (; target->charged < target->spike_count; target->charged++) {
		const struct spike spike = log->latest[target->charged % SAMPLE_LOG_LATEST];
		const uint64_t from_ns = target->soak->began_ns + spike.at_ns;

		atomic_thread_fence(memory_order_acquire);
		if (log->spike_count - target->charged >= SAMPLE_LOG_LATEST) {
			target->lost_spikes++; /* a later one has taken its place */
			continue;
		}

		const char *source =
			attribution_charge(&target->attribution, from_ns, from_ns + spike.ns,
					   (double)spike.ns - usual_ns);
		struct named_spike *named = LIST_PUSH(target->names);

		named->at_ns = spike.at_ns;
		snprintf(named->source, sizeof(named->source), "%s", source ?: "");
	}
}

/* A spike is logged when it is over, so a trace that is read afterwards has all its events. */
void sources_follow(struct source_watch *watch)
{
	if (!watch || !watch->replay)
		return;

	struct target *const end = watch->targets + watch->soaks->count;
	struct trace_events events;

	for (struct target *target = watch->targets; target < end; target++) {
		target->seen_ns = target->soak->seen_ns;
		atomic_thread_fence(memory_order_acquire);
		target->attribution.began_ns = target->soak->resumed_ns;
		target->spike_count = target->soak->log.spike_count;
	}
	if (tracer_read(&watch->tracer, &events, &watch->failure) < 0) {
		replay_free(watch->replay);
		watch->replay = NULL;
		free(events.items);
		return;
	}
	list_for_each(event, events) {
		struct target *target =
			event->cpu < (int)LIMIT_CPUS ? watch->on_cpu[event->cpu] : NULL;

		replay_event(watch->replay, event);
		if (target && event->kind == EVENT_LOST) {
			target->attribution.unknown_until_ns = event->at_ns;
			target->has_lost_events = true;
		}
	}
	for (struct target *target = watch->targets; target < end; target++) {
		target->has_lost_events |= events.lost > 0;
		charge_spikes(target);
		attribution_settle(&target->attribution, target->seen_ns);
	}
	watch->lost_events = events.lost + events.overwritten;
	free(events.items);
}

ASCENDING(by_time, struct latency_spike, at_ns)

/* Forgets the names of the spikes that the record has dropped. */
static void name_spikes(struct target *target, struct latency_spikes *spikes)
{
	__typeof__(target->names) kept = { 0 };

	list_for_each(named, target->names) {
		struct latency_spike *spike = LIST_SEARCH(
			*spikes, &(struct latency_spike){ (double)named->at_ns }, by_time);

		if (!spike || spike->source || !*named->source)
			continue;
		spike->source = alloc_string(named->source);
		LIST_ADD(kept, *named);
	}
	free(target->names.items);
	target->names = kept;
}

static char *blind_spots_of(const struct tracer *tracer)
{
	struct text note = { 0 };

	if (!tracer->names_ipis)
		text_add(&note, "this kernel shows neither the function nor the sender of an IPI, "
				"which needs Linux 6.5");
	if (tracer->hides_symbols)
		text_add_item(&note, "; ", "some functions have no name: see kernel.kptr_restrict");
	return note.bytes;
}

static void record_trace(const struct source_watch *watch, struct target *target,
			 struct latency *latency)
{
	latency->traced = true;
	latency->trace_note = blind_spots_of(&watch->tracer);
	latency->lost_events =
		(int64_t)(target->lost_spikes +
			  (target->has_lost_events ? MAX(watch->lost_events, 1) : 0));
	latency->sources = tally_sources(&target->attribution.tally);
	name_spikes(target, &latency->spikes);
	if (target->attribution.test != LATENCY_SPIN)
		return;
	latency->interruptions_per_s =
		1e9 * (double)target->attribution.interruptions / latency->elapsed_ns;
	if (latency->activity && !latency->lost_events)
		counted_sources_check(latency, target->interrupts);
}

void sources_record(struct source_watch *watch, size_t index, const struct host *host,
		    struct latency *latency)
{
	struct target *target = &watch->targets[index];

	if (latency->samples <= 0)
		return;
	if (watch->replay)
		record_trace(watch, target, latency);
	else
		latency->trace_note = alloc_string(watch->failure.message);
	if (!watch->replay && target->attribution.test == LATENCY_SPIN && latency->activity)
		counted_sources_fill(latency, (double)watch->soaks->goal.settle_ns);
	for (size_t i = 0; i < latency->sources.count; i++)
		latency->sources.items[i].remedy = source_remedy(&latency->sources.items[i], host);
}

void sources_stop(struct source_watch *watch)
{
	struct error late;

	if (!watch)
		return;
	if (watch->is_open && tracer_close(&watch->tracer, &late) < 0)
		error_print(&late);
	for (size_t i = 0; i < watch->soaks->count; i++) {
		attribution_free(&watch->targets[i].attribution);
		free(watch->targets[i].names.items);
	}
	replay_free(watch->replay);
	free(watch->targets);
	free(watch);
}
