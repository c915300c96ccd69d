#include "envcheck/check/check.h"

/* `word` is the whole parameter, and `value` is "" where it has none. */
typedef void parameter_audit(struct verdict *verdict, const char *word, const char *value);

/* NULL if the host does not show it. */
static const char *state_in(struct verdict *verdict, const char *path)
{
	char *line;

	READ_OPTIONAL(verdict, sysroot_read_line, &line, "%s", path);
	return verdict_keep(verdict, line);
}

static bool take_list(struct verdict *verdict, const char *word, const char *value,
		      struct cpuset *cpus)
{
	struct error err;

	if (cpuset_parse_list(value, cpuset_last(&verdict->subject->boot.possible), cpus, &err) ==
	    0)
		return true;
	verdict_add(verdict, CHECK_FAIL, "%s is malformed: %s", word, err.message);
	return false;
}

static void audit_list(struct verdict *verdict, const char *word, const char *value)
{
	take_list(verdict, word, value, &(struct cpuset){ 0 });
}

static void audit_rcu_nocbs(struct verdict *verdict, const char *word, const char *value)
{
	audit_list(verdict, word, value);
	if (verdict->subject->boot.tickless.offload_is_unbuilt)
		verdict_add(verdict, CHECK_WARN, "%s needs CONFIG_RCU_NOCB_CPU", word);
}

static void audit_irqaffinity(struct verdict *verdict, const char *word, const char *value)
{
	struct cpuset asked;
	struct cpuset mask;

	if (!take_list(verdict, word, value, &asked) ||
	    sysroot_read_mask(verdict->subject->root, &mask, NULL,
			      "/proc/irq/default_smp_affinity") < 0)
		return;
	cpuset_add(&asked, 0); /* the kernel always adds the boot CPU */
	mask = cpuset_and(&mask, &verdict->subject->topology->online);
	if (!cpuset_is_subset(&mask, &asked))
		verdict_add(verdict, CHECK_WARN,
			    "%s is not in effect: default_smp_affinity allows %s", word,
			    verdict_cpus(verdict, &mask));
}

static void audit_idle(struct verdict *verdict, const char *word, const char *value)
{
	if (!verdict->subject->boot.kernel.may_be_x86)
		verdict_add(verdict, CHECK_FAIL, "%s has an effect on x86 only", word);
	else if (!TEXT_MATCHES(value, "poll", "halt", "nomwait"))
		verdict_add(verdict, CHECK_FAIL, "%s is not one of poll, halt or nomwait", word);
}

static bool take_number(struct verdict *verdict, const char *word, const char *value)
{
	const bool is_number = *value && !value[strspn(value, "0123456789")];

	if (!is_number)
		verdict_add(verdict, CHECK_FAIL, "%s is malformed: it takes a number", word);
	return is_number;
}

static void audit_number(struct verdict *verdict, const char *word, const char *value)
{
	take_number(verdict, word, value);
}

/* Each limit binds one driver, and tuning guides give both so that either may be in use. */
static void audit_max_cstate(struct verdict *verdict, const char *word, const char *value)
{
	if (!take_number(verdict, word, value))
		return;

	const char *driver = state_in(verdict, SYS_CPU "/cpuidle/current_driver");
	const char *needed = text_equal(driver, "intel_idle")  ? "intel_idle.max_cstate"
			     : text_equal(driver, "acpi_idle") ? "processor.max_cstate"
							       : NULL;

	if (needed && !cmdline_value(&verdict->subject->boot.cmdline, needed))
		verdict_add(verdict, CHECK_WARN,
			    "%s does not limit %s, the driver in use, which takes %s=", word,
			    driver, needed);
}

static void audit_intel_pstate(struct verdict *verdict, const char *word, const char *value)
{
	const char *status = state_in(verdict, SYS_CPU "/intel_pstate/status");

	if (status && ((text_equal(value, "disable") && !text_equal(status, "off")) ||
		       (text_equal(value, "passive") && text_equal(status, "active"))))
		verdict_add(verdict, CHECK_WARN, "%s is not in effect: the driver is %s", word,
			    status);
}

static void audit_nosmt(struct verdict *verdict, const char *word, UNUSED const char *value)
{
	if (text_equal(state_in(verdict, SYS_CPU "/smt/active"), "1"))
		verdict_add(verdict, CHECK_WARN, "%s is not in effect: SMT is active", word);
}

static void audit_clocksource(struct verdict *verdict, const char *word, const char *value)
{
	const char *current = state_in(verdict, SYS_CLOCKS "current_clocksource");

	if (current && !text_equal(current, value))
		verdict_add(verdict, CHECK_WARN, "%s is not in effect: the clock is %s", word,
			    current);
}

static void audit_preempt(struct verdict *verdict, const char *word, const char *value)
{
	struct preempt preempt;

	preempt_read(&verdict->subject->boot, &preempt, NULL);
	if (!preempt_mode_named(value))
		verdict_add(verdict, CHECK_FAIL, "%s is not one of none, voluntary, full or lazy",
			    word);
	else if (preempt.mode && !text_equal(preempt.mode, value))
		verdict_add(verdict, CHECK_WARN, "%s is not in effect: the mode is %s", word,
			    preempt.mode);
	else if (preempt.refused && !preempt.mode)
		verdict_add(verdict, CHECK_WARN, "%s %s", word,
			    preempt.is_dynamic || preempt.is_rt ? "is a mode that this kernel lacks"
								: "needs a PREEMPT_DYNAMIC kernel");
}

static const struct {
	const char *name;
	parameter_audit *audit;
} audits[] = {
	{ "rcu_nocbs", audit_rcu_nocbs },
	{ "workqueue.unbound_cpus", audit_list },
	{ "irqaffinity", audit_irqaffinity },
	{ "idle", audit_idle },
	{ "intel_idle.max_cstate", audit_max_cstate },
	{ "processor.max_cstate", audit_max_cstate },
	{ "intel_pstate", audit_intel_pstate },
	{ "nosmt", audit_nosmt },
	{ "clocksource", audit_clocksource },
	{ "preempt", audit_preempt },
	{ "skew_tick", audit_number },
	{ "rcutree.kthread_prio", audit_number },
};

/* A newer kernel may know more, so another only warns. */
static const struct {
	const char *name;
	const char *words;
} vocabularies[] = {
	{ "intel_pstate", "disable,active,passive,force,no_hwp,hwp_only,no_cas,per_cpu_perf_limits,"
			  "support_acpi_ppc" },
	{ "amd_pstate", "disable,active,passive,guided" },
	{ "numa_balancing", "enable,disable" },
	{ "transparent_hugepage", "always,madvise,never" },
};

static void audit_parameter(struct verdict *verdict, const struct boot_parameter *parameter)
{
	const char *meant = cmdline_misspelling_of(parameter);
	const char *word = verdict_keep(verdict, cmdline_format(parameter));
	const char *value = parameter->value ? parameter->value : "";

	/* If it is no misspelling after all, its value is not ours to publish. */
	if (meant)
		verdict_add(verdict, CHECK_WARN, "'%s' looks like a misspelling of '%s'",
			    parameter->name, meant);
	if (parameter->for_init)
		verdict_add(verdict, CHECK_WARN,
			    "'%s' comes after '--', so it goes to init and not to the kernel",
			    parameter->name);
	if (parameter->split)
		verdict_add(verdict, CHECK_FAIL, "a space ends the list of %s too early", word);
	for (size_t i = 0; i < COUNT_OF(audits); i++)
		if (cmdline_is(parameter, audits[i].name))
			audits[i].audit(verdict, word, value);
	for (size_t i = 0; i < COUNT_OF(vocabularies); i++)
		if (cmdline_is(parameter, vocabularies[i].name) &&
		    !text_has_word(vocabularies[i].words, value, ","))
			verdict_add(verdict, CHECK_WARN, "%s is not one of %s", word,
				    vocabularies[i].words);
}

static void audit_isolation(struct verdict *verdict)
{
	const struct cpuset *online = &verdict->subject->topology->online;
	const struct boot *boot = &verdict->subject->boot;
	struct cpuset in_force;

	if (boot->request.faults.length)
		verdict_add(verdict, CHECK_FAIL, "%s", text_string(&boot->request.faults));

	struct cpuset lost = cpuset_and(&boot->request.domain, online);

	if (!cpuset_is_empty(&lost) &&
	    READ_OPTIONAL(verdict, sysroot_read_cpus, &in_force, SYS_CPU "/isolated") &&
	    !cpuset_is_subset(&lost, &in_force)) {
		lost = cpuset_minus(&lost, &in_force);
		verdict_add(verdict, CHECK_FAIL, "isolcpus= did not take effect on %s",
			    verdict_blame(verdict, &lost));
	}
	lost = cpuset_and(&boot->request.nohz, online);
	if (cpuset_is_empty(&lost) ||
	    !verdict_optional(verdict, boot->tickless_rc, &boot->tickless_err))
		return;
	if (boot->tickless.is_off)
		verdict_add(verdict, CHECK_WARN, "nohz=off keeps the tick on the nohz_full CPUs");
	in_force = boot->tickless.listed;
	lost = cpuset_minus(&lost, &in_force);
	if (cpuset_last(&lost) == 0 && !cpuset_is_empty(&in_force))
		verdict_add(verdict, CHECK_WARN,
			    "nohz_full= lists CPU 0, which must keep its tick");
	else if (!cpuset_is_empty(&lost))
		verdict_add(verdict, CHECK_FAIL, "%s did not take effect on %s%s",
			    boot->request.nohz_by_flag ? "isolcpus=nohz" : "nohz_full=",
			    verdict_blame(verdict, &lost),
			    cpuset_is_empty(&in_force) ? ": it needs CONFIG_NO_HZ_FULL" : "");
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	if (!verdict_needs_cmdline(verdict))
		return;
	audit_isolation(verdict);
	for (size_t i = 0; i < subject->boot.cmdline.count; i++)
		audit_parameter(verdict, &subject->boot.cmdline.items[i]);
	if (verdict_has_fault(verdict))
		verdict_remedy(verdict,
			       "correct the kernel's command line in the boot loader, and reboot");
	verdict_else_pass(verdict, "no fault found in %zu tuning parameter%s",
			  subject->boot.cmdline.count, subject->boot.cmdline.count == 1 ? "" : "s");
}

const struct check boot_params_check = {
	.id = "boot-params",
	.summary = "each tuning parameter is well formed, and took effect",
	.why = "the kernel ignores a parameter that it cannot use, and still boots",
	.judge = judge,
};
