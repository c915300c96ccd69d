#include <string.h>

#include "envcheck/check/throttling.h"

#define CPUFREQ SYS_CPU "/cpu%d/cpufreq/"

enum speed {
	SPEED_PERFORMANCE,
	SPEED_FIXED,
	SPEED_SCALING,
	SPEED_KINDS,
};

/* Any name can be a governor's, so only the start of a usual one shows a file to be cut short. */
static bool is_cut_short(const char *governor)
{
	static const char *const usual[] = { "performance", "powersave", "schedutil",
					     "ondemand",    "userspace", "conservative" };

	for (size_t i = 0; i < COUNT_OF(usual); i++) {
		const char *rest = text_after(usual[i], governor);

		if (rest && *rest)
			return true;
	}
	return false;
}

/* 1 if the frequency cannot move, 0 if it can or the limits are not shown, else -errno. */
static int is_fixed(struct sysroot *root, int cpu, const char *governor, struct error *err)
{
	int64_t least_khz = 0;
	int64_t most_khz = 0;

	if (text_equal(governor, "userspace") &&
	    sysroot_read_number(root, &least_khz, err, CPUFREQ "scaling_setspeed", cpu) == 0)
		return 1;

	int rc = sysroot_read_number(root, &least_khz, err, CPUFREQ "scaling_min_freq", cpu);

	if (rc == 0)
		rc = sysroot_read_number(root, &most_khz, err, CPUFREQ "scaling_max_freq", cpu);
	if (rc < 0)
		return rc == -ENOENT ? 0 : rc;
	return least_khz > 0 && least_khz == most_khz;
}

/* An enum speed, or -errno. The name of a governor that scales is added to `governors`. */
static int read_speed(struct sysroot *root, int cpu, struct word_list *governors, struct error *err)
{
	SCOPED_FREE char *governor = NULL;
	int rc = sysroot_read_line(root, &governor, err, CPUFREQ "scaling_governor", cpu);

	if (rc < 0)
		return rc;
	if (text_equal(governor, "performance"))
		rc = SPEED_PERFORMANCE;
	else if (is_cut_short(governor))
		rc = error_set(err, -EBADMSG, CPUFREQ "scaling_governor is cut short", cpu);
	else if ((rc = is_fixed(root, cpu, governor, err)) >= 0)
		rc = rc ? SPEED_FIXED : SPEED_SCALING;
	if (rc == SPEED_SCALING && !list_has_word(governors, governor))
		list_add_word(governors, governor);
	return rc;
}

static bool lacks_performance(struct sysroot *root, int cpu)
{
	SCOPED_FREE char *available = NULL;

	sysroot_read_line(root, &available, NULL, CPUFREQ "scaling_available_governors", cpu);
	return available && !strstr(available, "performance");
}

static void report_scaling(struct sysroot *root, struct verdict *verdict, enum check_status status,
			   const struct cpuset *cpus, const struct word_list *governors)
{
	SCOPED(text_free) struct text names = { 0 };

	for (size_t i = 0; i < MIN(governors->count, 3); i++)
		text_add_item(&names, " or ", "%.40s", governors->items[i]);
	verdict_add(verdict, status, "%s on %s%s", text_string(&names),
		    status == CHECK_WARN ? "other " : "", verdict_blame(verdict, cpus));
	if (lacks_performance(root, cpuset_first(cpus)))
		verdict_remedy(verdict, "modprobe cpufreq_performance   # or set scaling_min_freq "
					"to scaling_max_freq");
	remedy_per_cpu(verdict, cpus, "performance", SYS_CPU "/cpu", "cpufreq/scaling_governor");
}

static void judge_others(const struct subject *subject, struct verdict *verdict)
{
	const struct cpuset others = cpuset_minus(&subject->topology->online, &subject->targets);
	SCOPED(list_free_words) struct word_list governors = { 0 };
	struct cpuset scaling = { 0 };

	cpuset_for_each(cpu, &others)
		if (read_speed(subject->root, cpu, &governors, NULL) == SPEED_SCALING)
			cpuset_add(&scaling, cpu);
	if (governors.count)
		report_scaling(subject->root, verdict, CHECK_WARN, &scaling, &governors);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct cpuset cpus[SPEED_KINDS] = { 0 };
	SCOPED(list_free_words) struct word_list governors = { 0 };
	struct cpuset hidden = { 0 };
	struct error err;

	cpuset_for_each(cpu, &subject->targets) {
		const int speed = read_speed(subject->root, cpu, &governors, &err);

		if (speed >= 0)
			cpuset_add(&cpus[speed], cpu);
		else if (speed == -ENOENT)
			cpuset_add(&hidden, cpu);
		else
			verdict_unknown(verdict, speed, &err);
	}
	if (!cpuset_is_empty(&hidden)) {
		verdict_unshown(verdict, "not visible: " CPUFREQ "scaling_governor is missing",
				cpuset_first(&hidden));
		verdict_remedy(verdict,
			       "check the power profile of the firmware or the hypervisor");
	}
	if (governors.count)
		report_scaling(subject->root, verdict, CHECK_FAIL, &cpus[SPEED_SCALING],
			       &governors);
	if (!cpuset_is_empty(&cpus[SPEED_PERFORMANCE]))
		verdict_add(verdict, CHECK_PASS, "performance on %s",
			    verdict_cpus(verdict, &cpus[SPEED_PERFORMANCE]));
	if (!cpuset_is_empty(&cpus[SPEED_FIXED]))
		verdict_add(verdict, CHECK_PASS, "a fixed frequency on %s",
			    verdict_cpus(verdict, &cpus[SPEED_FIXED]));

	const struct cpuset steady = cpuset_or(&cpus[SPEED_PERFORMANCE], &cpus[SPEED_FIXED]);

	if (cpuset_is_empty(&hidden) && !verdict->observed[CHECK_UNKNOWN].length)
		verdict->value = verdict_fact(verdict, "governor");
	if (verdict_is_clean(verdict))
		judge_others(subject, verdict);
	throttling_judge(subject, &steady, verdict);
}

const struct check governor_check = {
	.id = "governor",
	.summary = "the targets run at a steady frequency, without throttling",
	.why = "if the frequency follows the load, a CPU is slow just after it has been idle",
	.core = true,
	.needs_activity = true,
	.counts_over_tests = true,
	.judge = judge,
};
