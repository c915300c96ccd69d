#include "envcheck/tune/tune.h"

#include <sys/stat.h>

#include "common/utf8.h"

static int refuse_irq_numbers(const struct tune_plan *plan, struct error *err)
{
	list_for_each(word, plan->subject->options->own_irqs)
		if (!(*word)[strspn(*word, "0123456789")])
			return error_set(err, -EINVAL,
					 "own IRQ %s may get another number at the next boot; name "
					 "its device, as /proc/interrupts shows it",
					 *word);
	return 0;
}

/* Whether a word means only itself to a shell, GRUB, systemd and tuned. */
static bool is_plain(const char *word)
{
	return *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
					   "0123456789_-+=.,:/")];
}

/*
 * Those that are needed, and those in effect: the file that gets them is replaced, and must not
 * lose what it gave to this boot. NULL if there are none.
 */
static char *lasting_parameters(const struct tune_plan *plan)
{
	static const char *const names[] = {
		"isolcpus",
		"nohz_full",
		"rcu_nocbs",
		"irqaffinity",
		"systemd.cpu_affinity",
		"tsc",
		"audit",
		"preempt",
		"nodelayacct",
		"idle",
		"nohlt",
		"nosmt",
		"intel_pstate",
		"amd_pstate",
		"intel_idle.max_cstate",
		"processor.max_cstate",
	};
	const struct cmdline *cmdline = &plan->subject->boot.cmdline;
	SCOPED_FREE char *needed = boot_line_format(&plan->needs.boot_line);
	struct text words = { 0 };

	if (needed)
		text_add(&words, "%s", needed);
	list_for_each(parameter, *cmdline) {
		SCOPED_FREE char *word = cmdline_format(parameter);

		for (size_t n = 0; n < COUNT_OF(names); n++)
			if (cmdline_is(parameter, names[n]) &&
			    !text_has_word(needed, names[n], " =") && is_plain(word))
				text_add_item(&words, " ", "%s", word);
	}
	return words.length ? text_take(&words) : NULL;
}

static void print_boot_commands(const struct tune_plan *plan)
{
	SCOPED_FREE char *needed = boot_line_format(&plan->needs.boot_line);
	SCOPED_FREE char *lasting = lasting_parameters(plan);

	tune_print_boot_line(COMMENT, &plan->needs.boot_line);
	if (needed)
		printf("# On RHEL and Fedora:\n"
		       "#   grubby --update-kernel=ALL --args='%s'\n"
		       "# On Debian and Ubuntu%s:\n"
		       "#   echo 'GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX %s\"' > "
		       "/etc/default/grub.d/envcheck.cfg\n"
		       "#   update-grub\n",
		       needed,
		       plan->needs.boot_line.replaces
			       ? ", after removing the old values from /etc/default/grub"
			       : "",
		       lasting);
}

/* systemd has a quoting of its own, and expands % and $ inside it too. */
static void add_unit_word(struct text *line, const char *word)
{
	if (is_plain(word)) {
		text_add_item(line, " ", "%s", word);
		return;
	}
	text_add_item(line, " ", "\"");
	for (const unsigned char *c = (const unsigned char *)word; *c; c++)
		if (*c == '%' || *c == '$')
			text_add(line, "%c%c", *c, *c);
		else if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
			text_add(line, "\\x%02x", *c);
		else
			text_add(line, "%c", *c);
	text_add(line, "\"");
}

static void add_unit_option(struct text *line, const char *option, const char *value)
{
	add_unit_word(line, option);
	add_unit_word(line, value);
}

/* This program; for another host, or at a path that systemd refuses, whichever is installed. */
static char *locate_program(const struct tune_plan *plan)
{
	SCOPED_FREE char *self =
		sysroot_is_live(plan->subject->root) ? realpath("/proc/self/exe", NULL) : NULL;

	return alloc_string(self && is_plain(self) ? self : "/usr/bin/env envcheck");
}

static int add_policy(struct text *line, const char *policy, struct error *err)
{
	SCOPED_FREE char *path = realpath(policy, NULL);
	struct stat file;

	if (!path || stat(path, &file) < 0 || !S_ISREG(file.st_mode))
		return error_set(err, -EINVAL,
				 "the unit reads the policy at each boot, so %s must be a file",
				 policy);
	if (text_after(path, "/tmp/") || text_after(path, "/run/"))
		error_note("the unit reads %s at each boot, which may remove it; keep it in /etc",
			   path);
	add_unit_option(line, "--policy", path);
	return 0;
}

/* It runs tune again at each boot, which finds the IRQs and threads of that boot. */
static int export_unit(const struct tune_plan *plan, const struct policy *policy, struct error *err)
{
	const struct check_options *options = plan->subject->options;
	SCOPED_FREE char *program = locate_program(plan);
	SCOPED_FREE char *cpus = cpuset_format_list(&plan->subject->targets);
	SCOPED(text_free) struct text arguments = { 0 };
	const int rc = policy->path ? add_policy(&arguments, policy->path, err) : 0;

	if (rc < 0)
		return rc;
	add_unit_option(&arguments, "--cpus", cpus);
	if (options->idle_latency_ns != policy->own_idle_latency_ns)
		text_add(&arguments, " --max-exit-latency %.0fns", options->idle_latency_ns);
	for (size_t i = policy->own_irq_count; i < options->own_irqs.count; i++)
		add_unit_option(&arguments, "--own-irqs", options->own_irqs.items[i]);
	puts("# Save this as /etc/systemd/system/envcheck-tune.service, and run:\n"
	     "#   systemctl enable envcheck-tune.service");
	print_boot_commands(plan);
	printf("\n[Unit]\n"
	       "Description=Low-latency tuning for CPUs %s\n"
	       "# A network device asks for its IRQs when it comes up.\n"
	       "Wants=network-online.target\n"
	       "After=network-online.target irqbalance.service tuned.service\n"
	       "\n[Service]\n"
	       "Type=oneshot\n"
	       "RemainAfterExit=yes\n"
	       "ExecStart=%s tune %s\n"
	       "ExecStop=%s restore\n"
	       "\n[Install]\n"
	       "WantedBy=multi-user.target\n",
	       cpus, program, arguments.bytes, program);
	return 0;
}

/*
 * What a check reads, and tuning may have set already. A profile has to hold these even though
 * nothing asks for them now, unless they have the value that a boot gives them.
 */
static const struct {
	const char *check;
	const char *path; /* with `per_cpu`, what comes before the number of a target */
	const char *at_boot;
	const char *per_cpu;
} kept[] = {
	{ "workqueues", "/sys/devices/virtual/workqueue/cpumask" },
	{ "cstates", SYS_CPU "/cpu", "0", "/power/pm_qos_resume_latency_us" },
	{ "turbo", SYS_CPU "/intel_pstate/no_turbo", "0" },
	{ "turbo", SYS_CPU "/cpufreq/boost", "1" },
	{ "turbo", SYS_CPU "/cpu", "1", "/cpufreq/boost" },
	{ "rt-throttling", "/proc/sys/kernel/sched_rt_runtime_us" },
	{ "rt-throttling", "/sys/kernel/debug/sched/fair_server/cpu", "50000000", "/runtime" },
	{ "rt-throttling", "/sys/kernel/debug/sched/ext_server/cpu", "50000000", "/runtime" },
	{ "numa", "/proc/sys/kernel/numa_balancing" },
	{ "memory", "/sys/kernel/mm/transparent_hugepage/enabled" },
	{ "memory", "/proc/sys/vm/compaction_proactiveness", "20" },
	{ "memory", "/proc/sys/vm/compact_unevictable_allowed", "1" },
	{ "watchdogs", "/proc/sys/kernel/nmi_watchdog", "1" },
	{ "watchdogs", "/proc/sys/kernel/soft_watchdog", "1" },
	{ "watchdogs", "/sys/devices/system/machinecheck/machinecheck0/check_interval", "300" },
	{ "watchdogs", "/sys/devices/system/machinecheck/machinecheck0/ignore_ce", "0" },
	{ "timers", "/proc/sys/vm/stat_interval", "1" },
	{ "timers", "/proc/sys/kernel/timer_migration", "1" },
};

static void keep(struct needs *profile, const struct tune_plan *plan, const char *path,
		 const char *at_boot)
{
	SCOPED_FREE char *text = NULL;
	SCOPED_FREE char *value = setting_read(plan->subject->root, path, &text, NULL) == 0
					  ? setting_value(text)
					  : NULL;

	if (value && !text_equal(value, at_boot) &&
	    !sysroot_is_read_only(plan->subject->root, path))
		needs_add_setting(profile, path, value, NULL);
}

/* The number of an IRQ or of a cooling device can mean another after a boot, such as a fan. */
static bool has_lasting_name(const char *path)
{
	return (text_after(path, "/sys/") || text_after(path, "/proc/sys/")) &&
	       !strstr(path, "/cooling_device");
}

/* The files as tuning would leave them. Free the result. */
static struct needs list_settings(const struct tune_plan *plan)
{
	struct needs profile = { 0 };

	list_for_each(change, *plan) {
		if (change->state == TUNE_PLANNED && has_lasting_name(change->path))
			needs_add_setting(&profile, change->path, change->wanted, change->caution);
	}
	list_for_each(rule, plan->subject->options->facts) {
		SCOPED(list_free_words)
		struct word_list files = fact_files(rule->fact, &plan->subject->targets);

		list_for_each(path, files)
			keep(&profile, plan, *path, NULL);
	}
	for (size_t i = 0; i < COUNT_OF(kept); i++) {
		if (!tune_plan_covers(plan, kept[i].check))
			continue;
		if (!kept[i].per_cpu) {
			keep(&profile, plan, kept[i].path, kept[i].at_boot);
			continue;
		}
		cpuset_for_each(cpu, &plan->subject->targets) {
			SCOPED_FREE char *path =
				alloc_printf("%s%d%s", kept[i].path, cpu, kept[i].per_cpu);

			keep(&profile, plan, path, kept[i].at_boot);
		}
	}
	return profile;
}

static void print_settings(const struct needs *profile, bool sysctls)
{
	bool is_first = true;

	list_for_each(setting, profile->settings) {
		SCOPED_FREE char *sysctl = sysctl_name(setting->path);

		if (sysctls != (sysctl != NULL))
			continue;
		if (is_first)
			puts(sysctls ? "\n[sysctl]" : "\n[sysfs]");
		is_first = false;
		if (setting->caution)
			printf(COMMENT "%s\n", setting->caution);
		printf("%s=%s\n", sysctls ? sysctl : setting->path, setting->value);
	}
}

/* isolated_cores would move the work's own IRQs too, and without the blacklist its tasks. */
static void print_scheduler(const struct tune_plan *plan, const char *cores)
{
	SCOPED_FREE char *mask = cpuset_format_mask(&plan->subject->housekeeping.destination);
	const bool has_own = plan->subject->options->own_irqs.count > 0;
	const bool moves_irqs = tune_plan_covers(plan, irq_knob.name) && !has_own;
	const bool moves_threads = tune_plan_covers(plan, thread_knob.name);

	if (has_own)
		puts("\n# tuned cannot spare the work's own IRQs, so only irqaffinity= moves the "
		     "others.\n# If a driver ignores that, use --export systemd.");
	if (!moves_irqs && !moves_threads)
		return;
	puts("\n[scheduler]\n"
	     "# This needs Python's perf module. On Debian: apt-get install linux-perf\n"
	     "runtime=0");
	if (moves_irqs)
		printf("isolated_cores=%s\nps_blacklist=.*\n", cores);
	if (moves_threads)
		printf("group.kernel_threads=0:*:*:%s:^\\[(?!irq/)\n", mask);
}

/* The profile takes the place of one, such as cpu-partitioning, that may have set this. */
static void print_init_affinity(const struct subject *subject)
{
	const struct cpuset *off_init = &subject->boot.isolation.off_init;
	const struct cpuset allowed = cpuset_minus(&subject->topology->online, off_init);
	SCOPED_FREE char *list = cpuset_format_list(&allowed);

	if (!cpuset_is_subset(&subject->targets, &subject->boot.isolation.by_boot) &&
	    cpuset_is_subset(&subject->targets, off_init))
		printf("\n[systemd]\ncpu_affinity=%s\n", list);
}

static int export_profile(const struct tune_plan *plan, UNUSED const struct policy *policy,
			  struct error *err)
{
	const struct housekeeping *housekeeping = &plan->subject->housekeeping;
	const struct cpuset spared =
		cpuset_minus(&plan->subject->topology->online, &housekeeping->destination);
	SCOPED(needs_free) struct needs profile = list_settings(plan);
	SCOPED_FREE char *targets = cpuset_format_list(&plan->subject->targets);
	SCOPED_FREE char *cores = cpuset_format_list(&spared);
	SCOPED_FREE char *parameters = lasting_parameters(plan);

	/* tuned has no quoting, and would run the command in a value such as ${f:exec:...}. */
	list_for_each(setting, profile.settings)
		if (!is_plain(setting->path) || !is_plain(setting->value))
			return error_set(err, -EINVAL, "a tuned profile cannot hold '%s' for %s",
					 setting->value, setting->path);
	if (sysroot_is_live(plan->subject->root) && geteuid() != 0)
		error_note("only root can read some settings, so the profile may lack them");
	printf("# Save this as /etc/tuned/envcheck/tuned.conf (from tuned 2.23, in\n"
	       "# /etc/tuned/profiles/envcheck). Run these, and then reboot:\n"
	       "#   systemctl enable --now tuned\n"
	       "#   tuned-adm profile envcheck\n"
	       "%s"
	       "\n[main]\n"
	       "summary=Low-latency tuning for CPUs %s\n",
	       plan->scope & TUNE_BY_POLICY && swap_knob.is_wanted(plan)
		       ? "# tuned cannot turn swap off. If there is any, remove it from "
			 "/etc/fstab.\n"
		       : "",
	       targets);
	if (parameters) {
		puts("\n[bootloader]");
		if (plan->needs.boot_line.replaces)
			puts(COMMENT
			     "Remove the old values of these from the boot loader's settings.");
		list_for_each(note, plan->needs.boot_line.notes)
			utf8_put_line(stdout, COMMENT, "%s", *note);
		printf("cmdline=%s\n", parameters);
	}
	print_settings(&profile,
		       true); /* first: the fair server needs the real-time limit lifted */
	print_settings(&profile, false);
	print_init_affinity(plan->subject);
	if (cpuset_is_empty(&housekeeping->destination))
		return 0;
	if (tune_plan_covers(plan, "irqbalance"))
		printf("\n[irqbalance]\nbanned_cpus=%s\n", cores);
	print_scheduler(plan, cores);
	return 0;
}

static const struct {
	const char *name;
	int (*print)(const struct tune_plan *plan, const struct policy *policy, struct error *err);
} formats[] = {
	{ "tuned", export_profile },
	{ "systemd", export_unit },
};

const char *export_name(size_t index)
{
	return index < COUNT_OF(formats) ? formats[index].name : NULL;
}

int export_print(size_t format, const struct tune_plan *plan, const struct policy *policy,
		 struct error *err)
{
	const int rc = refuse_irq_numbers(plan, err);

	return rc < 0 ? rc : formats[format].print(plan, policy, err);
}
