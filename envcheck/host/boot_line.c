#include "envcheck/host/boot_line.h"

#include <stdlib.h>

#define BOOT_CPU 0

static void add_parameter(struct text *line, const char *start, const struct cpuset *cpus)
{
	SCOPED_FREE char *list = cpuset_format_list(cpus);

	text_add_item(line, " ", "%s%s", start, list);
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

/* NULL if the boot CPU can be in the list. */
static const char *why_boot_cpu_stays(const struct boot *boot, bool with_nohz_full)
{
	const struct cpuset *in_force = &boot->isolation.by_boot;

	if (cpuset_has(in_force, BOOT_CPU))
		return NULL;
	if (cpuset_has(&boot->request.domain, BOOT_CPU) && !boot->isolation.is_partial)
		return "this kernel keeps CPU 0 for housekeeping, whatever the boot parameters "
		       "say: choose another CPU and core";
	if (keeps_nohz_flag(boot) || with_nohz_full)
		return "CPU 0 must keep its tick, and this kernel uses one CPU list for both "
		       "isolation and the tick: choose another CPU and core";
	return NULL;
}

/* Returns the list; empty if `cpus` cannot be isolated safely. */
static struct cpuset isolate(const struct boot *boot, const struct housekeeping *housekeeping,
			     const struct cpuset *cpus, bool with_nohz_full,
			     struct text *parameters, struct boot_line *line)
{
	const char *why_not = why_boot_cpu_stays(boot, with_nohz_full);
	struct cpuset list = housekeeping->to_isolate;

	if (!cpuset_is_subset(&housekeeping->reserved, &list)) {
		note_cpus(line, "some CPU must stay for housekeeping: choose the targets among",
			  &housekeeping->reserved);
		return (struct cpuset){ 0 };
	}
	if (why_not && cpuset_has(cpus, BOOT_CPU)) {
		list_add_word(&line->notes, why_not);
		return (struct cpuset){ 0 };
	}
	if (why_not)
		cpuset_remove(&list, BOOT_CPU);

	char *start = alloc_printf("isolcpus=%s%s%s", keeps_nohz_flag(boot) ? "nohz," : "",
				   boot->request.rules.lacks_flags ? "" : "domain,",
				   boot->request.rules.lacks_managed_irq ? "" : "managed_irq,");

	add_parameter(parameters, start, &list);
	free(start);
	if (with_nohz_full)
		add_parameter(parameters, "nohz_full=", &list);
	line->replaces |= cmdline_value(&boot->cmdline, "isolcpus") ||
			  (with_nohz_full && cmdline_value(&boot->cmdline, "nohz_full"));
	if (!cpuset_is_empty(&housekeeping->bystanders))
		note_cpus(line, "that also stops load balancing on", &housekeeping->bystanders);
	if (!boot->kernel.release)
		list_add_word(
			&line->notes,
			"the kernel's version is unknown: before Linux 5.6, leave managed_irq out");
	return list;
}

static bool may_have_nohz_full(struct sysroot *root, const struct boot *boot)
{
	return kernel_has_option(root, &boot->kernel, "CONFIG_NO_HZ_FULL") &&
	       !kernel_lacks(root, SYS_CPU "/nohz_full");
}

/* `isolated` is the list that isolcpus= will have, if any. The boot CPU keeps time for the others.
 */
static char *tickless_parameter(const struct subject *subject, const struct cpuset *isolated)
{
	const struct boot *boot = &subject->boot;
	struct cpuset list = subject->housekeeping.to_isolate;
	struct cpuset wanted = subject->targets;
	struct text parameter = { 0 };

	cpuset_remove(&list, BOOT_CPU);
	cpuset_remove(&wanted, BOOT_CPU);
	if (boot->request.nohz_by_flag || cpuset_is_subset(&wanted, &boot->request.nohz) ||
	    (needs_one_list(boot) && !cpuset_is_empty(isolated) && !cpuset_equal(isolated, &list)))
		return NULL;
	add_parameter(&parameter, "nohz_full=", &list);
	return text_take(&parameter);
}

/* True if nohz_full= must come with isolcpus=. If it can come alone, `parameters` gets it. */
static bool stop_tick(const struct subject *subject, struct text *parameters,
		      struct boot_line *line)
{
	const struct boot *boot = &subject->boot;
	const struct housekeeping *housekeeping = &subject->housekeeping;
	struct cpuset list = housekeeping->to_isolate;

	if (!may_have_nohz_full(subject->root, boot) ||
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
	    (needs_one_list(boot) && cmdline_value(&boot->cmdline, "isolcpus")))
		return true;
	cpuset_remove(&list, BOOT_CPU);
	add_parameter(parameters, "nohz_full=", &list);
	line->replaces = cmdline_value(&boot->cmdline, "nohz_full");
	return false;
}

struct boot_line boot_line_make(const struct subject *subject, const struct cpuset *cpus,
				unsigned wanted)
{
	const struct boot *boot = &subject->boot;
	const struct housekeeping *housekeeping = &subject->housekeeping;
	struct boot_line line = { 0 };
	struct text parameters = { 0 };
	const bool needs_both = wanted & BOOT_NOHZ_FULL && stop_tick(subject, &parameters, &line);
	const bool with_nohz_full = needs_both || restates_nohz_full(boot);
	const bool isolates = needs_both || wanted & BOOT_ISOLCPUS;
	const struct cpuset isolated =
		isolates ? isolate(boot, housekeeping, cpus, with_nohz_full, &parameters, &line)
			 : cpuset_or(&boot->request.domain, &boot->request.managed_irq);

	if (may_have_nohz_full(subject->root, boot) &&
	    !(isolates && (!parameters.length || with_nohz_full)))
		line.tickless = tickless_parameter(subject, &isolated);
	if (wanted & BOOT_IRQAFFINITY && !kernel_is_before(&boot->kernel, 4, 6)) {
		add_parameter(&parameters, "irqaffinity=", &housekeeping->destination);
		line.replaces |= cmdline_value(&boot->cmdline, "irqaffinity") != NULL;
		if (cpuset_has(&subject->targets, BOOT_CPU))
			list_add_word(
				&line.notes,
				"the kernel adds CPU 0 to irqaffinity=: prefer other targets");
	}
	if (wanted & BOOT_NOHZ_FULL && parameters.length)
		list_add_word(&line.notes, "that makes each system call slower: it suits a task "
					   "that seldom makes one");
	line.parameters = parameters.length ? text_take(&parameters) : NULL;
	return line;
}

void boot_line_free(struct boot_line *line)
{
	free(line->parameters);
	free(line->tickless);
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
