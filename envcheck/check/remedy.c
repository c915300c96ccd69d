#include "envcheck/check/check.h"

void remedy_make_room(struct verdict *verdict)
{
	verdict_remedy(verdict, "%s",
		       cpuset_count(&verdict->subject->topology->online) == 1
			       ? "give the host a second CPU: its only CPU has to do all the work"
			       : "choose --cpus that leave a core for housekeeping");
}

void remedy_tune(struct verdict *verdict, const char *more)
{
	SCOPED(text_free) struct text own = { 0 };

	list_for_each(word, verdict->subject->options->own_irqs)
		text_add(&own, "%s%s", own.length ? "," : " --own-irqs ",
			 verdict_quote(verdict, *word));
	verdict_remedy(verdict, "envcheck tune --cpus %s%s%s",
		       verdict_list(verdict, &verdict->subject->targets), text_string(&own), more);
}

void remedy_set(struct verdict *verdict, const char *path, const char *value, const char *caution)
{
	SCOPED_FREE char *sysctl = sysctl_name(path);
	const char *word = verdict_quote(verdict, value);
	const char *command =
		sysctl ? verdict_text(verdict, "sysctl %s=%s", sysctl, word)
		       : verdict_text(verdict, "echo %s > %s", word, verdict_quote(verdict, path));

	verdict_remedy(verdict, "%s%s%s", command, caution ? "   # " : "", caution ?: "");
	needs_add_setting(&verdict->needs, path, value, caution);
}

void remedy_set_per_cpu(struct verdict *verdict, const struct cpuset *cpus, const char *value,
			const char *prefix, const char *file)
{
	remedy_per_cpu(verdict, cpus, value, prefix, file);
	cpuset_for_each(cpu, cpus) {
		SCOPED_FREE char *path = alloc_printf("%s%d/%s", prefix, cpu, file);

		needs_add_setting(&verdict->needs, path, value, NULL);
	}
}

void remedy_per_cpu(struct verdict *verdict, const struct cpuset *cpus, const char *value,
		    const char *prefix, const char *file)
{
	SCOPED(text_free) struct text words = { 0 };

	if (cpuset_count(cpus) == 1) {
		verdict_remedy(verdict, "echo %s > %s%d/%s", value, prefix, cpuset_first(cpus),
			       file);
		return;
	}
	for (int first = cpuset_first(cpus), last; first != CPU_NONE;
	     first = cpuset_next(cpus, last)) {
		for (last = first; cpuset_has(cpus, last + 1);)
			last++;
		if (last - first > 3)
			text_add_item(&words, " ", "$(seq %d %d)", first, last);
		else
			for (int cpu = first; cpu <= last; cpu++)
				text_add_item(&words, " ", "%d", cpu);
	}
	verdict_remedy(verdict, "for n in %s; do echo %s > %s$n/%s; done", text_string(&words),
		       value, prefix, file);
}

void remedy_boot(struct verdict *verdict, const struct cpuset *cpus, unsigned parameters)
{
	struct boot_line *line = &verdict->needs.boot_line;

	boot_line_add(line, verdict->subject, cpus, parameters);

	SCOPED_FREE char *words = boot_line_format(line);

	if (!words) {
		list_for_each(note, line->notes)
			verdict_remedy(verdict, "%s", *note);
		return;
	}
	if (!verdict->first_step)
		verdict->first_step = alloc_printf("boot with %s", words);
	text_add_item(&verdict->remedy, "\n", "%s the kernel command line, and reboot:\n  %s",
		      line->replaces ? "replace every old value of these on" : "add to", words);
	list_for_each(note, line->notes)
		text_add(&verdict->remedy, "\n(%s)", *note);
}

void remedy_boot_with(struct verdict *verdict, const char *parameter, const char *caution)
{
	text_add_item(&verdict->remedy, "\n", "boot with %s   # %s", parameter, caution);
	if (!verdict->first_step)
		verdict->first_step = alloc_string(verdict->remedy.bytes);
	boot_line_add_other(&verdict->needs.boot_line, parameter, caution);
}

void remedy_tickless(struct verdict *verdict)
{
	if (cpuset_is_empty(&verdict->subject->housekeeping.cpus))
		remedy_make_room(verdict);
	else
		remedy_boot(verdict, &verdict->subject->targets, BOOT_NOHZ_FULL);
}

void remedy_warn_of_starving(struct verdict *verdict)
{
	verdict_remedy(
		verdict,
		"# A real-time task that never sleeps can then starve the kernel's threads,\n"
		"# and stall the host. Run stalld, or keep such tasks on isolated CPUs.");
}
