#include "envcheck/check/check.h"

#define CPUFREQ SYS_CPU "/cpu%d/cpufreq/"
#define NO_TURBO SYS_CPU "/intel_pstate/no_turbo"
#define BOOST SYS_CPU "/cpufreq/boost"

/* In the order in which they overrule one another. */
enum turbo_switch {
	SWITCH_NO_TURBO,
	SWITCH_POLICY,
	SWITCH_GLOBAL,
};

/* 1 if on, 0 if off, else -errno. */
static int read_switch(struct sysroot *root, int cpu, enum turbo_switch *which, struct error *err)
{
	int64_t value = 0;
	int rc = sysroot_read_number(root, &value, err, NO_TURBO);

	*which = SWITCH_NO_TURBO;
	if (rc != -ENOENT)
		return rc < 0 ? rc : !value;
	*which = SWITCH_POLICY;
	rc = sysroot_read_number(root, &value, err, CPUFREQ "boost", cpu);
	if (rc == -ENOENT) {
		*which = SWITCH_GLOBAL;
		rc = sysroot_read_number(root, &value, err, BOOST);
	}
	return rc < 0 ? rc : value != 0;
}

/* From Linux 6.6 to 6.10, acpi-cpufreq's policies could say 0 while boost was on. */
static bool may_hide_boost(const struct subject *subject, int cpu)
{
	int64_t global = 0;
	SCOPED_FREE char *driver = NULL;

	sysroot_read_number(subject->root, &global, NULL, BOOST);
	sysroot_read_line(subject->root, &driver, NULL, CPUFREQ "scaling_driver", cpu);
	return global && (!driver || text_equal(driver, "acpi-cpufreq")) &&
	       !kernel_is_before(&subject->boot.kernel, 6, 6) &&
	       !kernel_is_at_least(&subject->boot.kernel, 6, 11);
}

static bool is_capped_at_base(struct sysroot *root, int cpu)
{
	int64_t base_khz;
	int64_t cap_khz;

	return sysroot_read_number(root, &base_khz, NULL, CPUFREQ "base_frequency", cpu) == 0 &&
	       sysroot_read_number(root, &cap_khz, NULL, CPUFREQ "scaling_max_freq", cpu) == 0 &&
	       cap_khz <= base_khz;
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	enum turbo_switch remedy = SWITCH_GLOBAL;
	struct cpuset boosted = { 0 };
	bool capped = false;
	bool hidden = false;
	bool may_boost = false;

	cpuset_for_each(cpu, &subject->targets) {
		enum turbo_switch which;
		struct error err;
		const int on = read_switch(subject->root, cpu, &which, &err);

		hidden |= on == -ENOENT;
		if (on >= 0 && which == SWITCH_POLICY && may_hide_boost(subject, cpu)) {
			may_boost |= !on;
			which = SWITCH_GLOBAL;
		}
		if (on <= 0) {
			verdict_optional(verdict, on, &err);
		} else if (is_capped_at_base(subject->root, cpu)) {
			capped = true;
		} else {
			cpuset_add(&boosted, cpu);
			remedy = which;
		}
	}
	if (hidden)
		verdict_unshown(verdict, "not visible: there is no no_turbo or boost file");
	if (may_boost && cpuset_is_empty(&boosted)) {
		verdict_unshown(verdict, "the global switch is on, and on this kernel a policy's 0 "
					 "cannot be trusted");
		remedy_set(verdict, BOOST, "0", NULL);
	}
	if (cpuset_is_empty(&boosted)) {
		verdict_else_pass(verdict, "%s",
				  capped ? "the targets are capped at their base frequency"
					 : "off");
		return;
	}
	verdict_add(verdict, CHECK_WARN, "on for %s", verdict_blame(verdict, &boosted));
	if (remedy == SWITCH_POLICY)
		remedy_set_per_cpu(verdict, &boosted, "0", SYS_CPU "/cpu", "cpufreq/boost");
	else if (remedy == SWITCH_NO_TURBO)
		remedy_set(verdict, NO_TURBO, "1", NULL);
	else
		remedy_set(verdict, BOOST, "0", NULL);
}

const struct check turbo_check = {
	.id = "turbo",
	.summary = "the targets do not boost above their base frequency",
	.why = "a boosted clock depends on heat and on what the other cores are doing",
	.judge = judge,
};
