#include "lat/ring/member.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/host/affinity.h"

void member_fail(const struct ring *ring, int code, const struct error *err)
{
	if (atomic_exchange(&ring->shared->failing, true))
		member_retire();
	ring->shared->failure = *err;
	ring->shared->failure_code = code;
	_exit(1);
}

void member_retire(void)
{
	for (;;)
		pause();
}

void member_check_link(const struct member *member, int rc)
{
	struct error err;

	if (rc == 0)
		return;
	/* A neighbour has died. If we went too, the supervisor could not tell who was first. */
	if (rc == -EPIPE)
		member_retire();
	error_format(&err, "passing the token");
	error_append_cause(&err, rc);
	member_fail(member->ring, rc, &err);
}

void member_detach(const struct ring *ring)
{
	static const int handled[] = {
		SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCHLD, SIGCONT, SIGALRM
	};
	sigset_t none;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != ring->supervisor)
		_exit(1); /* it died before the line above */
	for (size_t i = 0; i < COUNT_OF(handled); i++)
		if (signal(handled[i], SIG_DFL) == SIG_IGN)
			signal(handled[i], SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Calls one stage of each of the spec's hooks. */
#define CALL_HOOKS(member, stage)                                                \
	for (const struct member_hook *hook = (member)->ring->spec->hooks; hook; \
	     hook = hook->next)                                                  \
	call_hook(member, hook->stage, hook->context)

static void call_hook(const struct member *member, member_hook_step *step, void *context)
{
	struct error err;
	const int rc = step ? step(context, member->task, &member->endpoints.set, &err) : 0;

	if (rc < 0)
		member_fail(member->ring, rc, &err);
}

static int take_place(const struct member *member, struct error *err)
{
	const struct ring_spec *spec = member->ring->spec;

	if (spec->cpus && spec->cpus[member->task] != CPU_NONE)
		return affinity_pin(spec->cpus[member->task], err);
	return spec->allowed ? affinity_set(spec->allowed, err) : 0;
}

/* Done twice, this leaves the difference between the two readings in the report. */
static void read_counters(struct member_report *report)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	report->voluntary_switches = (uint64_t)usage.ru_nvcsw - report->voluntary_switches;
	report->involuntary_switches = (uint64_t)usage.ru_nivcsw - report->involuntary_switches;
	report->cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - report->cpu_ns;
}

/*
 * A fresh process faults in this code at first use. In the counter window, that time would be on
 * the leader's clock and in no member's, and a large ring would seem to have shared its CPU.
 */
static void rehearse_counters(struct member_report *report)
{
	report->first_cpu = sched_getcpu();
	read_counters(&(struct member_report){ 0 });
}

static void set_up(struct member *member)
{
	const struct ring *ring = member->ring;
	const size_t stamp_laps = ring->pass->stamp_laps;
	struct endpoints *endpoints = &member->endpoints;
	struct error err;

	ring->reports[member->task].tid = (pid_t)syscall(SYS_gettid);

	int rc = take_place(member, &err);

	if (rc == 0)
		rc = working_set_map(&endpoints->set, &ring->spec->working_set, &err);
	if (rc < 0)
		member_fail(ring, rc, &err);
	CALL_HOOKS(member, prepare);
	working_set_fill(&endpoints->set, &ring->spec->working_set);
	if (stamp_laps) {
		endpoints->stamps = ring->stamps + member->task * stamp_laps;
		endpoints->stamp_mask = stamp_laps - 1;
		memset(endpoints->stamps, 0, stamp_laps * sizeof(*endpoints->stamps));
	}
	if (ring->wants_reports)
		rehearse_counters(&ring->reports[member->task]);
	CALL_HOOKS(member, ready);
}

/* The first member that the token finds on a CPU probes it. */
static void probe_cpu(const struct ring *ring)
{
	struct ring_shared *shared = ring->shared;
	const uint8_t next_probe = (uint8_t)shared->next_probe;
	const int cpu = sched_getcpu();

	if (cpu >= 0 && cpu < (int)LIMIT_CPUS &&
	    atomic_exchange(&shared->probed[cpu], next_probe) != next_probe)
		ring->probes[shared->probe_count++] =
			(struct cpu_probe){ probe_take(), (uint16_t)cpu,
					    (uint16_t)(next_probe - 1) };
}

void member_obey(struct member *member, enum token token)
{
	struct member_report *report = &member->ring->reports[member->task];

	if (token == TOKEN_PROBE) {
		probe_cpu(member->ring);
	} else if (token == TOKEN_WINDOW_OPEN) {
		report->first_cpu = sched_getcpu();
		member->endpoints.in.yields = 0;
		CALL_HOOKS(member, open);
		read_counters(report);
	} else if (token == TOKEN_WINDOW_CLOSE) {
		read_counters(report);
		CALL_HOOKS(member, close);
		report->yields = member->endpoints.in.yields;
		report->last_cpu = sched_getcpu();
	} else if (token == TOKEN_FAREWELL) {
		CALL_HOOKS(member, finish);
	}
}

void member_main(struct member *member)
{
	const struct ring_spec *spec = member->ring->spec;

	set_up(member);
	if (member->task % spec->members == 0)
		leader_main(member);
	for (uint32_t token = TOKEN_PASS;;) {
		member_check_link(member,
				  spec->transport->loops->follow(&member->endpoints, &token));
		member_obey(member, token);
		member_check_link(member,
				  spec->transport->loops->post(&member->endpoints.out, token));
	}
}
