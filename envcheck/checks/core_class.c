#include "envcheck/check/check.h"

/* The topology passes over a bad file for the next evidence; a verdict has to name it. */
static void name_bad_files(const struct subject *subject, struct verdict *verdict)
{
	static const char *const pmus[] = { "cpu_core", "cpu_atom" };
	static const char *const figures[] = { "cpu_capacity", "cpufreq/cpuinfo_max_freq" };
	struct cpuset cpus;
	int64_t figure;

	for (size_t i = 0; i < COUNT_OF(pmus); i++)
		READ_OPTIONAL(verdict, sysroot_read_cpus, &cpus, "/sys/devices/%s/cpus", pmus[i]);
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		cpuset_for_each(cpu, &subject->topology->online)
			READ_OPTIONAL(verdict, sysroot_read_number, &figure, SYS_CPU "/cpu%d/%s",
				      cpu, figures[i]);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct topology *topology = subject->topology;
	const int first_class = topology->cpus[cpuset_first(&subject->targets)].core_class;
	struct cpuset fastest = { 0 };
	bool mixed = false;
	int class_count = 0;

	name_bad_files(subject, verdict);
	if (first_class == TOPOLOGY_UNKNOWN) {
		verdict_unshown(verdict,
				"not visible: no hybrid PMU, capacity or maximum frequency");
		return;
	}
	cpuset_for_each(cpu, &topology->online) {
		const int core_class = topology->cpus[cpu].core_class;

		class_count = MAX(class_count, core_class + 1);
		mixed |= cpuset_has(&subject->targets, cpu) && core_class != first_class;
		if (core_class == 0)
			cpuset_add(&fastest, cpu);
	}

	const struct cpuset slow = cpuset_minus(&subject->targets, &fastest);

	if (class_count == 1) {
		verdict_add(verdict, CHECK_PASS, "all cores are alike, by %s",
			    topology->class_source);
	} else if (cpuset_is_empty(&slow)) {
		verdict_add(verdict, CHECK_PASS,
			    "the targets are in the fastest of %d core classes (%s)", class_count,
			    verdict_cpus(verdict, &fastest));
	} else {
		verdict_add(verdict, CHECK_WARN,
			    "%s%s %s not in the fastest of %d core classes, by %s",
			    mixed ? "the targets are in different core classes: " : "",
			    verdict_blame(verdict, &slow), cpuset_count(&slow) == 1 ? "is" : "are",
			    class_count, topology->class_source);
		verdict_remedy(verdict, "choose among --cpus %s", verdict_list(verdict, &fastest));
	}
}

const struct check core_class_check = {
	.id = "core-class",
	.summary = "the targets are all of the fastest kind of core",
	.why = "the same work takes far longer on an efficiency core",
	.judge = judge,
};
