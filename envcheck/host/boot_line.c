#include "envcheck/host/subject.h"

#define BOOT_CPU 0

static void add_parameter(struct boot_line *line, const char *start, const struct cpuset *cpus)
{
	SCOPED_FREE char *list = cpuset_format_list(cpus);

	text_add_item(&line->cpu_lists, " ", "%s%s", start, list);
}

static void note_cpus(struct boot_line *line, const char *start, const struct cpuset *cpus)
{
	SCOPED_FREE char *list = cpuset_format_list(cpus);

	LIST_ADD(line->notes,
		 alloc_printf("%s CPU%s %s", start, cpuset_count(cpus) == 1 ? "" : "s", list));
}

/* Without CONFIG_NO_HZ_FULL, this flag would void the parameter. */
static bool keeps_nohz_flag(const struct boot *boot)
{
	return boot->request.nohz_by_flag && !cpuset_is_empty(&boot->tickless.listed);
}

static bool needs_one_list(const struct boot *boot)
{
	return boot->request.rules.has_one_list || !boot->kernel.release;
}

/* Where the two lists must be equal, the kernel drops whichever parameter comes second. */
static bool restates_nohz_full(const struct boot *boot)
{
	return cmdline_value(&boot->cmdline, "nohz_full") &&
	       (keeps_nohz_flag(boot) || needs_one_list(boot));
}

/* Adds only a note if `cpus` cannot be isolated safely. */
static void isolate(const struct boot *boot, const struct housekeeping *housekeeping,
		    const struct cpuset *cpus, bool with_nohz_full, struct boot_line *line)
{
	const bool keeps_boot_cpu = !cpuset_has(&boot->isolation.by_boot, BOOT_CPU);
	struct cpuset list = housekeeping->to_isolate;

	if (!cpuset_is_subset(&housekeeping->reserved, &list)) {
		note_cpus(line, "some CPU must stay for housekeeping: choose the targets among",
			  &housekeeping->reserved);
		return;
	}
	if (keeps_boot_cpu && cpuset_has(cpus, BOOT_CPU)) {
		list_add_word(&line->notes, "CPU 0 keeps time and does the kernel's own work: "
					    "choose targets on another core");
		return;
	}
	if (keeps_boot_cpu)
		cpuset_remove(&list, BOOT_CPU);

	SCOPED_FREE char *start =
		alloc_printf("isolcpus=%s%s%s", keeps_nohz_flag(boot) ? "nohz," : "",
			     boot->request.rules.lacks_flags ? "" : "domain,",
			     boot->request.rules.lacks_managed_irq ? "" : "managed_irq,");

	add_parameter(line, start, &list);
	if (with_nohz_full)
		add_parameter(line, "nohz_full=", &list);
	line->replaces |= cmdline_value(&boot->cmdline, "isolcpus") ||
			  (with_nohz_full && cmdline_value(&boot->cmdline, "nohz_full"));
	if (!cpuset_is_empty(&housekeeping->bystanders))
		note_cpus(line, "that also stops load balancing on", &housekeeping->bystanders);
	if (!boot->kernel.release)
		list_add_word(
			&line->notes,
			"the kernel's version is unknown: before Linux 5.6, leave managed_irq out");
}

static bool may_have_nohz_full(const struct boot *boot)
{
	return kernel_has_option(&boot->kernel, "CONFIG_NO_HZ_FULL") &&
	       !kernel_lacks(boot->kernel.root, SYS_CPU "/nohz_full");
}

/* True if nohz_full= must come with isolcpus=. If it can come alone, it is added. */
static bool stop_tick(const struct subject *subject, bool isolates, struct boot_line *line)
{
	const struct boot *boot = &subject->boot;
	const struct housekeeping *housekeeping = &subject->housekeeping;
	struct cpuset list = housekeeping->to_isolate;

	if (!may_have_nohz_full(boot) ||
	    (cmdline_value(&boot->cmdline, "nohz_full") &&
	     cpuset_is_empty(&boot->tickless.listed) && !boot->request.faults.length)) {
		list_add_word(&line->notes, "this needs a kernel with CONFIG_NO_HZ_FULL");
		return false;
	}
	if (cpuset_has(&subject->targets, BOOT_CPU)) {
		list_add_word(&line->notes, "CPU 0 must keep its tick: choose another CPU");
		return false;
	}
	if (!cpuset_is_subset(&housekeeping->reserved, &list) || boot->request.nohz_by_flag ||
	    isolates || (needs_one_list(boot) && cmdline_value(&boot->cmdline, "isolcpus")))
		return true;
	cpuset_remove(&list, BOOT_CPU);
	add_parameter(line, "nohz_full=", &list);
	line->replaces |= cmdline_value(&boot->cmdline, "nohz_full") != NULL;
	return false;
}

bool boot_line_lost_cpus(const struct subject *subject)
{
	const struct cpuset *isolated = &subject->boot.isolation.by_boot;
	struct cpuset present = *isolated;

	sysroot_read_cpus(subject->root, &present, NULL, SYS_CPU "/present");
	return cpuset_intersects(isolated, &present) &&
	       cpuset_is_empty(&subject->topology->reserved);
}

void boot_line_add(struct boot_line *line, const struct subject *subject, const struct cpuset *cpus,
		   unsigned wanted)
{
	const struct boot *boot = &subject->boot;
	const bool isolates = wanted & BOOT_ISOLCPUS;

	list_for_each(caution, line->cautions)
		list_add_word(&line->notes, *caution);
	if (wanted && boot_line_lost_cpus(subject)) {
		note_cpus(line, "first bring the isolated CPUs online:", &boot->isolation.by_boot);
		return;
	}

	const bool needs_both = wanted & BOOT_NOHZ_FULL && stop_tick(subject, isolates, line);

	line->wanted = wanted;
	line->cpus = *cpus;
	if (needs_both || isolates)
		isolate(boot, &subject->housekeeping, cpus, needs_both || restates_nohz_full(boot),
			line);
	if (wanted & BOOT_NOHZ_FULL && strstr(text_string(&line->cpu_lists), "nohz_full="))
		list_add_word(&line->notes, "nohz_full= makes each system call slower: it suits a "
					    "task that seldom makes one");
	if (wanted & BOOT_RCU_NOCBS && !strstr(text_string(&line->cpu_lists), "nohz_full=")) {
		const struct cpuset list = cpuset_or(&boot->tickless.offloaded, &subject->targets);

		add_parameter(line, "rcu_nocbs=", &list);
		line->replaces |= cmdline_value(&boot->cmdline, "rcu_nocbs") != NULL;
	}
	if (wanted & BOOT_IRQAFFINITY && !kernel_is_before(&boot->kernel, 4, 6)) {
		add_parameter(line, "irqaffinity=", &subject->housekeeping.destination);
		line->replaces |= cmdline_value(&boot->cmdline, "irqaffinity") != NULL;
		if (cpuset_has(&subject->targets, BOOT_CPU))
			list_add_word(
				&line->notes,
				"the kernel adds CPU 0 to irqaffinity=: prefer other targets");
	}
}

void boot_line_add_other(struct boot_line *line, const char *parameter, const char *caution)
{
	if (list_has_word(&line->others, parameter))
		return;
	list_add_word(&line->others, parameter);
	if (caution)
		LIST_ADD(line->cautions, alloc_printf("%s: %s", parameter, caution));
}

char *boot_line_format(const struct boot_line *line)
{
	struct text words = { 0 };

	if (line->cpu_lists.length)
		text_add(&words, "%s", line->cpu_lists.bytes);
	list_for_each(word, line->others)
		text_add_item(&words, " ", "%s", *word);
	return words.length ? text_take(&words) : NULL;
}

void boot_line_free(struct boot_line *line)
{
	text_free(&line->cpu_lists);
	list_free_words(&line->others);
	list_free_words(&line->cautions);
	list_free_words(&line->notes);
}

unsigned boot_line_missing(const struct subject *subject, const struct cpuset *cpus)
{
	const struct boot *boot = &subject->boot;
	const char *list = cmdline_value(&boot->cmdline, "irqaffinity");
	struct cpuset for_new = subject->topology->online;
	unsigned missing = 0;

	if (list)
		cpuset_parse_list(list, cpuset_last(&boot->possible), &for_new, NULL);
	if (cpuset_intersects(&for_new, cpus))
		missing |= BOOT_IRQAFFINITY;
	if (!boot->request.rules.lacks_managed_irq &&
	    !cpuset_is_subset(cpus, &boot->request.managed_irq))
		missing |= BOOT_ISOLCPUS;
	return missing;
}
