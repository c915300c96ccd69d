#include "envcheck/check/table.h"

char *sysctl_name(const char *path)
{
	char *name = alloc_string(text_after(path, "/proc/sys/"));

	for (char *slash = name; slash && (slash = strchr(slash, '/'));)
		*slash = '.';
	return name;
}

void needs_add_setting(struct needs *needs, const char *path, const char *value,
		       const char *caution)
{
	list_for_each(setting, needs->settings)
		if (text_equal(setting->path, path))
			return;
	LIST_ADD(needs->settings, ((struct needed_setting){ alloc_string(path), alloc_string(value),
							    alloc_string(caution) }));
}

void needs_add_boot_line(struct needs *needs, const struct boot_line *line)
{
	needs->boot_line.wanted |= line->wanted;
	needs->boot_line.cpus = cpuset_or(&needs->boot_line.cpus, &line->cpus);
	for (size_t i = 0; i < line->others.count; i++)
		boot_line_add_other(&needs->boot_line, line->others.items[i], NULL);
	for (size_t i = 0; i < line->cautions.count; i++)
		list_add_word(&needs->boot_line.cautions, line->cautions.items[i]);
}

/* Lists of other CPUs than the targets are left to the rule's own remedy. */
static void add_cpus(struct boot_line *line, const struct subject *subject, const char *name,
		     const char *list)
{
	const struct cpuset cpus = cpuset_of_list(list);

	if (!cpuset_is_subset(&subject->targets, &cpus) ||
	    cpuset_is_empty(&subject->housekeeping.cpus))
		return;
	line->wanted |= text_equal(name, "isolated")	? BOOT_ISOLCPUS
			: text_equal(name, "nohz_full") ? BOOT_NOHZ_FULL
							: BOOT_RCU_NOCBS;
	line->cpus = cpuset_or(&line->cpus, &subject->targets);
}

void needs_add_fact(struct needs *needs, const struct subject *subject,
		    const struct fact_rule *rule)
{
	const struct fact *fact = rule->fact;
	SCOPED_FREE char *value = NULL;
	SCOPED_FREE char *wanted = fact_read(fact, subject, &value, NULL) == 0
					   ? fact_rule_correction(rule, value, &subject->targets)
					   : NULL;
	SCOPED(list_free_words) struct word_list files = fact_files(fact, &subject->targets);
	struct preempt preempt;

	if (!wanted)
		return;
	list_add_word(&needs->unmet, fact->name);
	list_for_each(path, files)
		needs_add_setting(needs, *path, wanted, NULL);
	if (fact->kind == FACT_CPUS) {
		add_cpus(&needs->boot_line, subject, fact->name, wanted);
	} else if (text_equal(fact->name, "preempt") &&
		   preempt_read(&subject->boot, &preempt, NULL) == 0 && preempt.is_dynamic &&
		   preempt_mode_named(wanted)) {
		SCOPED_FREE char *parameter = alloc_printf("preempt=%s", wanted);

		boot_line_add_other(&needs->boot_line, parameter, NULL);
	}
}

void needs_free(struct needs *needs)
{
	list_for_each(setting, needs->settings) {
		free(setting->path);
		free(setting->value);
		free(setting->caution);
	}
	free(needs->settings.items);
	list_free_words(&needs->unmet);
	boot_line_free(&needs->boot_line);
}
