#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

#define SIBLINGS SYS_CPU "/cpu%d/topology/thread_siblings_list"
#define BUSY_ONE_IN 10U /* of the window, which is two of /proc/stat's ticks */

/* The topology passes over a bad file for the next evidence; a verdict has to name it. */
static bool has_known_core(const struct subject *subject, int cpu, struct verdict *verdict)
{
	struct cpuset listed;
	struct error err;
	int64_t active = 1;
	int rc = sysroot_read_cpus(subject->root, &listed, &err, SIBLINGS, cpu);

	if (rc == -ENOENT && subject->topology->cpus[cpu].core != TOPOLOGY_UNKNOWN)
		return true;
	if (rc == -ENOENT)
		sysroot_read_number(subject->root, &active, NULL, SYS_CPU "/smt/active");
	if (rc == 0 && !cpuset_has(&listed, cpu))
		rc = error_set(&err, -EBADMSG, SIBLINGS " lacks its own CPU", cpu);
	return active && verdict_required(verdict, rc, &err);
}

/* The online CPUs that share a core with a target other than themselves. */
static struct cpuset find_siblings(const struct subject *subject, struct verdict *verdict)
{
	struct cpuset known = { 0 };

	cpuset_for_each(cpu, &subject->targets)
		if (has_known_core(subject, cpu, verdict))
			cpuset_add(&known, cpu);
	return topology_siblings(subject->topology, &known);
}

/* Not nosmt, which would take away a target that is its core's second thread. */
static void advise(const struct subject *subject, const struct cpuset *busy,
		   struct verdict *verdict)
{
	if (cpuset_is_subset(&subject->housekeeping.cpus, &subject->housekeeping.siblings)) {
		verdict_remedy(
			verdict,
			"leave a whole core for housekeeping, separate from the targets' cores");
		return;
	}
	remedy_boot(verdict, busy, BOOT_ISOLCPUS);

	/* The boot CPU can seldom go offline. */
	if (cpuset_intersects(busy, &subject->targets) || cpuset_has(busy, 0))
		return;
	verdict_remedy(verdict,
		       "or take the sibling%s offline:", cpuset_count(busy) == 1 ? "" : "s");
	remedy_per_cpu(verdict, busy, "0", SYS_CPU "/cpu", "online");
}

static void judge_time(const struct subject *subject, const struct cpuset *spare,
		       struct verdict *verdict)
{
	struct cpuset working = { 0 };

	if (subject->activity->times_rc < 0) {
		verdict_unshown(verdict,
				"only a running host or a capture shows whether a target's "
				"sibling, %s, is idle",
				verdict_cpus(verdict, spare));
		return;
	}
	cpuset_for_each(cpu, spare) {
		const struct cpu_time time = host_activity_time_of(subject->activity, cpu);

		if (time.busy && time.busy * BUSY_ONE_IN >= time.total)
			cpuset_add(&working, cpu);
		if (!time.total)
			verdict_unshown(verdict,
					"/proc/stat counted no time for the sibling CPU %d", cpu);
	}
	if (cpuset_is_empty(&working))
		return;
	verdict_add(verdict, CHECK_WARN, "a target shares its core with %s, isolated but busy",
		    verdict_cpus(verdict, &working));
	verdict_remedy(verdict, "move that work to another core: taskset -apc %s PID",
		       verdict_list(verdict, &subject->housekeeping.destination));
}

/* Without a window, the counts since boot tell of the IRQs that are still directed there. */
static void judge_irqs(const struct subject *subject, const struct cpuset *spare,
		       struct verdict *verdict)
{
	SCOPED(interrupts_free) struct interrupts since_boot = { 0 };
	const struct interrupts *table = &subject->activity->interrupts;
	const struct interrupt *busiest = NULL;

	if (subject->activity->interrupts_rc < 0) {
		interrupts_read(subject->root, NULL, &since_boot, NULL);
		table = &since_boot;
	}
	list_for_each(row, table->rows) {
		struct cpuset directed = *spare;

		if (!row->is_device || interrupts_on(table, row, spare) <=
					       (busiest ? interrupts_on(table, busiest, spare) : 0))
			continue;
		if (table == &since_boot &&
		    irq_read_cpus(subject->root, row->irq, "effective_affinity", &directed, NULL) <
			    0)
			irq_read_cpus(subject->root, row->irq, "smp_affinity", &directed, NULL);
		if (cpuset_intersects(&directed, spare))
			busiest = row;
	}
	if (!busiest)
		return;
	verdict_add(verdict, CHECK_WARN, "IRQ %d (%.40s) fired %llu×%s on a target's sibling",
		    busiest->irq, busiest->name,
		    (unsigned long long)interrupts_on(table, busiest, spare),
		    table == &since_boot ? " since boot" : "");
	if (irq_is_own(subject->root, &subject->options->own_irqs, busiest->irq, busiest->name))
		verdict_remedy(verdict,
			       "if the work needs that IRQ there, add the sibling to --cpus");
	else
		remedy_tune(verdict, "   # moves all that can be moved");
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct cpuset siblings = find_siblings(subject, verdict);
	const struct cpuset busy = cpuset_minus(&siblings, &subject->housekeeping.clear);
	const struct cpuset targets = cpuset_and(&busy, &subject->targets);
	const struct cpuset others = cpuset_minus(&busy, &targets);
	const struct isolation *isolation = &subject->boot.isolation;
	struct cpuset spare = cpuset_minus(&siblings, &busy);

	/* What runs on a sibling that is itself a target is the user's own work. */
	spare = cpuset_minus(&spare, &subject->targets);
	if (!cpuset_is_empty(&spare)) {
		judge_time(subject, &spare, verdict);
		judge_irqs(subject, &spare, verdict);
	}
	if (cpuset_is_empty(&busy)) {
		verdict_else_pass(verdict, "%s",
				  cpuset_is_empty(&siblings)
					  ? "no target shares its core"
					  : "every sibling of a target is isolated");
		return;
	}
	if (isolation->is_partial) {
		verdict_unshown(verdict, "%s %s a target's core, and %s",
				verdict_cpus(verdict, &busy),
				cpuset_count(&busy) == 1 ? "shares" : "share",
				isolation->why_partial.message);
		return;
	}
	if (!cpuset_is_empty(&others))
		verdict_add(verdict, CHECK_WARN,
			    "a target shares its core with %s, online and not isolated",
			    verdict_cpus(verdict, &others));
	if (!cpuset_is_empty(&targets))
		verdict_add(verdict, CHECK_WARN,
			    "targets share a core with each other, and %s %s not isolated",
			    verdict_cpus(verdict, &targets),
			    cpuset_count(&targets) == 1 ? "is" : "are");
	advise(subject, &busy, verdict);
}

const struct check smt_check = {
	.id = "smt",
	.summary = "no target shares its core with a CPU that takes other work",
	.why = "a busy sibling thread takes execution units, cache and TLB entries from a target",
	.needs_activity = true,
	.judge = judge,
};
