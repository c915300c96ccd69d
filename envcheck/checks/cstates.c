#include <fcntl.h>

#include "common/parse.h"
#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

#define STATE SYS_CPU "/cpu%d/cpuidle/state%d/"
#define RESUME_LIMIT "power/pm_qos_resume_latency_us"
#define NO_LIMIT INT64_MAX
#define NO_REQUEST_US 2000000000 /* what /dev/cpu_dma_latency reads while nobody holds it */

struct global_limit {
	bool is_hidden; /* from this user */
	int64_t latency_us;
};

/* Some CPUs, and the slowest state that any of them can reach. */
struct reach {
	struct cpuset cpus;
	int cpu;
	int state;
	int64_t latency_us;
};

struct idle_states {
	struct global_limit global;
	struct reach shallow, deep, perhaps_deep;
	struct reach first; /* too slow, though state 0 is where a CPU goes when all is forbidden */
	struct cpuset halting; /* in a guest, for as long as the hypervisor likes */
	struct cpuset stateless;
};

/* Opening the device adds a request that asks for nothing, and closing it takes that away. */
static int observe_global_limit(UNUSED const void *context, struct text *out)
{
	SCOPED_CLOSE const int fd = open("/dev/cpu_dma_latency", O_RDONLY | O_CLOEXEC);
	int32_t latency_us;

	if (fd >= 0 && read(fd, &latency_us, sizeof(latency_us)) == sizeof(latency_us))
		text_add(out, "%d\n", latency_us);
	else
		text_add(out, "hidden\n");
	return 0;
}

static void read_global_limit(struct sysroot *root, struct global_limit *limit,
			      struct verdict *verdict)
{
	uint64_t latency_us = NO_LIMIT;
	struct error err;
	SCOPED_FREE char *text = NULL;
	int rc = sysroot_observe(root, "cpu-dma-latency", observe_global_limit, NULL, &text, &err);

	limit->is_hidden = text_equal(text, "hidden");
	if (rc == 0 && !limit->is_hidden && parse_count(text, 0, INT32_MAX, &latency_us, &err) < 0)
		rc = error_wrap(&err, -EBADMSG, SYSROOT_FINDINGS "/cpu-dma-latency");
	verdict_optional(verdict, rc, &err);
	limit->is_hidden |= rc < 0 && rc != -ENOENT;
	limit->latency_us = rc == 0 ? (int64_t)latency_us : NO_LIMIT;
}

/* Here "0" is no limit, and "n/a" allows no latency at all. */
static int read_resume_limit(struct sysroot *root, int cpu, int64_t *latency_us, struct error *err)
{
	uint64_t value = 0;
	SCOPED_FREE char *text = NULL;
	int rc = sysroot_read_line(root, &text, err, SYS_CPU "/cpu%d/" RESUME_LIMIT, cpu);
	const bool allows_none = text_equal(text, "n/a");

	if (rc == 0 && !allows_none && parse_count(text, 0, INT32_MAX, &value, err) < 0)
		rc = error_wrap(err, -EBADMSG, SYS_CPU "/cpu%d/" RESUME_LIMIT, cpu);
	*latency_us = value || allows_none ? (int64_t)value : NO_LIMIT;
	return rc == -ENOENT ? 0 : rc;
}

static void add_reach(struct reach *reach, int cpu, int state, int64_t latency_us)
{
	if (cpuset_is_empty(&reach->cpus) || latency_us > reach->latency_us) {
		reach->cpu = cpu;
		reach->state = state;
		reach->latency_us = latency_us;
	}
	cpuset_add(&reach->cpus, cpu);
}

static int classify_state(const struct subject *subject, int cpu, int state, int64_t limit_us,
			  struct idle_states *idle, struct error *err)
{
	int64_t disabled = 0;
	int64_t latency_us;
	int rc = sysroot_read_number(subject->root, &disabled, err, STATE "disable", cpu, state);

	limit_us = MIN(limit_us, idle->global.latency_us);

	/*
	 * The latency that haltpoll lists leaves out the hypervisor's part in the wake-up. Its
	 * governor ignores `disable`, and every latency limit but 0.
	 */
	if (sysroot_reads_as(subject->root, "haltpoll idle", STATE "name", cpu, state) &&
	    limit_us > 0)
		cpuset_add(&idle->halting, cpu);
	if ((disabled && state) || (rc < 0 && rc != -ENOENT))
		return rc;
	rc = sysroot_read_number(subject->root, &latency_us, err, STATE "latency", cpu, state);
	if (rc < 0 || (latency_us > limit_us && state))
		return rc;
	if ((double)latency_us * NS_PER_US <= subject->options->idle_latency_ns)
		add_reach(&idle->shallow, cpu, state, latency_us);
	else if (!state)
		add_reach(&idle->first, cpu, state, latency_us);
	else if (idle->global.is_hidden && !host_activity_entered(subject->activity, cpu, state))
		add_reach(&idle->perhaps_deep, cpu, state, latency_us);
	else
		add_reach(&idle->deep, cpu, state, latency_us);
	return 0;
}

static void classify_cpu(const struct subject *subject, int cpu, struct idle_states *idle,
			 struct verdict *verdict)
{
	SCOPED(list_free_numbers) struct number_list states;
	struct error err;
	int64_t limit_us;
	const int rc = sysroot_list_numbered(subject->root, "state", &states, &err,
					     SYS_CPU "/cpu%d/cpuidle", cpu);

	if (rc == -ENOENT || (rc == 0 && !states.count))
		cpuset_add(&idle->stateless, cpu);
	else if (verdict_required(verdict, rc, &err) &&
		 verdict_required(verdict, read_resume_limit(subject->root, cpu, &limit_us, &err),
				  &err))
		for (size_t i = 0; i < states.count; i++)
			verdict_required(verdict,
					 classify_state(subject, cpu, (int)states.items[i],
							limit_us, idle, &err),
					 &err);
}

/* The boot parameter by which idle CPUs spin, or NULL. */
static const char *polling_parameter(const struct boot *boot)
{
	const struct cmdline *cmdline = &boot->cmdline;

	if (text_equal(cmdline_value(cmdline, "idle"), "poll") && boot->kernel.may_be_x86)
		return "idle=poll";
	if (cmdline_value(cmdline, "nohlt") && !cmdline_value(cmdline, "hlt") &&
	    boot->kernel.may_be_arm)
		return "nohlt";
	return NULL;
}

/* "C6 (133 µs)" */
static const char *name_state(struct sysroot *root, const struct reach *reach,
			      struct verdict *verdict)
{
	char *name;

	if (sysroot_read_line(root, &name, NULL, STATE "name", reach->cpu, reach->state) < 0)
		name = alloc_printf("state%d", reach->state);
	return verdict_text(verdict, "%.40s (%lld µs)", verdict_keep(verdict, name),
			    (long long)reach->latency_us);
}

/* The file came in Linux 4.11, and has had its present meaning since 4.15. */
static bool has_resume_limit(const struct subject *subject, int cpu)
{
	SCOPED_FREE char *text = NULL;

	return sysroot_read(subject->root, &text, NULL, SYS_CPU "/cpu%d/" RESUME_LIMIT, cpu) == 0 &&
	       !kernel_is_before(&subject->boot.kernel, 4, 15);
}

static void report_first(const struct subject *subject, const struct reach *first,
			 struct verdict *verdict)
{
	if (cpuset_is_empty(&first->cpus))
		return;
	verdict_add(verdict, CHECK_FAIL, "%s can always enter state 0, %s, over the limit of %g µs",
		    verdict_blame(verdict, &first->cpus), name_state(subject->root, first, verdict),
		    subject->options->idle_latency_ns / NS_PER_US);
	verdict_remedy(verdict, "accept it with --max-exit-latency %lldus",
		       (long long)first->latency_us);
	verdict_remedy(
		verdict,
		"or boot with nohlt (Arm) or idle=poll (x86); a polling CPU slows its SMT sibling");
}

static void report_deep(const struct subject *subject, const struct idle_states *idle,
			struct verdict *verdict)
{
	const struct cpuset at_fault = cpuset_or(&idle->deep.cpus, &idle->perhaps_deep.cpus);
	const double limit_us = subject->options->idle_latency_ns / NS_PER_US;

	if (cpuset_is_empty(&at_fault))
		return;
	if (!cpuset_is_empty(&idle->deep.cpus))
		verdict_add(verdict, CHECK_FAIL, "%s %s %s, over the limit of %g µs",
			    verdict_blame(verdict, &idle->deep.cpus),
			    idle->global.is_hidden ? "entered" : "can enter",
			    name_state(subject->root, &idle->deep, verdict), limit_us);
	else
		verdict_add(verdict, CHECK_WARN,
			    "%s is enabled on %s but was not entered; only root can read whether "
			    "/dev/cpu_dma_latency forbids it",
			    name_state(subject->root, &idle->perhaps_deep, verdict),
			    verdict_blame(verdict, &at_fault));
	if (!has_resume_limit(subject, cpuset_first(&at_fault))) {
		remedy_tune(verdict, verdict_text(verdict, " --max-exit-latency %gus", limit_us));
		return;
	}
	remedy_per_cpu(verdict, &at_fault,
		       limit_us < 1 ? "n/a"
				    : verdict_text(verdict, "%d", (int)MIN(limit_us, INT32_MAX)),
		       SYS_CPU "/cpu", RESUME_LIMIT);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct idle_states idle = { 0 };
	const char *parameter = polling_parameter(&subject->boot);

	if (parameter) {
		verdict_add(verdict, CHECK_PASS, "%s: idle CPUs spin", parameter);
		return;
	}
	read_global_limit(subject->root, &idle.global, verdict);
	cpuset_for_each(cpu, &subject->targets)
		classify_cpu(subject, cpu, &idle, verdict);
	report_deep(subject, &idle, verdict);
	report_first(subject, &idle.first, verdict);
	if (!cpuset_is_empty(&idle.halting) && verdict_is_clean(verdict)) {
		verdict_unshown(verdict,
				"haltpoll halts %s, and a guest cannot see how long the hypervisor "
				"takes to wake it",
				verdict_cpus(verdict, &idle.halting));
		remedy_set_per_cpu(verdict, &idle.halting, "n/a", SYS_CPU "/cpu", RESUME_LIMIT);
	}
	if (!cpuset_is_empty(&idle.stateless)) {
		verdict_optional(verdict, subject->boot.cmdline_rc, &subject->boot.cmdline_err);
		verdict_unshown(verdict,
				"no idle state is listed in " SYS_CPU
				"/cpu%d/cpuidle, yet without idle=poll a CPU still halts",
				cpuset_first(&idle.stateless));
		verdict_remedy(verdict, "check the idle states of the firmware or the hypervisor");
	}
	if (!verdict_is_clean(verdict))
		return;
	if (cpuset_is_empty(&idle.shallow.cpus))
		verdict_add(verdict, CHECK_PASS, "no idle state can be entered");
	else
		verdict_add(verdict, CHECK_PASS, "the deepest state that can be entered is %s",
			    name_state(subject->root, &idle.shallow, verdict));
	if (idle.global.latency_us < NO_REQUEST_US)
		verdict_add(verdict, CHECK_PASS, "/dev/cpu_dma_latency is held at %lld µs",
			    (long long)idle.global.latency_us);
}

const struct check cstates_check = {
	.id = "cstates",
	.summary = "no target can enter an idle state that is slow to leave",
	.why = "a task that wakes a sleeping CPU waits for the state's exit latency",
	.core = true,
	.needs_activity = true,
	.judge = judge,
};
