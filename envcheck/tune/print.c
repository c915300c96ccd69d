
#include "common/utf8.h"
#include "envcheck/host/boot_line.h"
#include "envcheck/tune/tune.h"

#define COMMENT "# "
#define say(prefix, ...) utf8_put_line(stdout, prefix, __VA_ARGS__)

static void say_heading(const char *prefix, const struct tune_plan *plan,
			const struct tune_knob *knob, enum tune_state changed)
{
	const char *summary = "nothing to change";

	if (tune_plan_count(plan, knob, changed) > 0)
		summary = knob->effect;
	else if (tune_plan_count(plan, knob, TUNE_REFUSED) > 0)
		summary = "refused";
	else if (tune_plan_count(plan, knob, TUNE_UNREADABLE) > 0)
		summary = "cannot be read, so not changed";
	else if (!tune_plan_saw(plan, knob))
		summary = "not visible on this host";
	say(prefix, "%s: %s", knob->name, summary);
}

static void say_change(const char *prefix, const struct tune_change *change)
{
	SCOPED_FREE char *old = alloc_string(change->old);

	if (change->state == TUNE_FIXED)
		say(prefix, "%s: stays %s; the kernel refuses to move it", change->subject,
		    text_trim(old));
	else
		say(prefix, "%s: %s -> %s", change->subject, text_trim(old), change->wanted);
}

static void say_boot_line(const char *prefix, const struct tune_plan *plan)
{
	const struct housekeeping *housekeeping = &plan->subject->housekeeping;

	if (cpuset_is_empty(&housekeeping->cpus))
		return;

	const bool in_force =
		cpuset_is_subset(&housekeeping->cores, &plan->subject->topology->isolated) &&
		!boot_line_missing(plan->subject, &housekeeping->cores);
	SCOPED(boot_line_free) struct boot_line line = { 0 };

	if (in_force)
		return;
	boot_line_add(&line, plan->subject, &plan->subject->targets,
		      BOOT_ISOLCPUS | BOOT_IRQAFFINITY);
	putchar('\n');
	if (line.cpu_lists.length) {
		say(prefix, "The rest needs a reboot, with this on the kernel's command line%s:",
		    line.replaces ? ", in place of the old values" : "");
		say(prefix, "  %s", line.cpu_lists.bytes);
	}
	list_for_each(note, line.notes)
		say(prefix, "(%s)", *note);
}

static void say_targets(const char *prefix, const struct tune_plan *plan)
{
	SCOPED_FREE char *list = cpuset_format_list(&plan->subject->targets);

	say(prefix, "Tuning for CPU%s %s", cpuset_count(&plan->subject->targets) == 1 ? "" : "s",
	    list);
}

void tune_print_outcome(const struct tune_plan *plan)
{
	say_targets("", plan);
	putchar('\n');
	for (const struct tune_knob *const *knob = tune_knobs; *knob; knob++) {
		say_heading("", plan, *knob, TUNE_APPLIED);
		for (size_t i = 0; i < plan->count; i++) {
			const struct tune_change *change = &plan->changes[i];

			if (change->knob == *knob &&
			    (change->state == TUNE_APPLIED || change->state == TUNE_FIXED))
				say_change("  ", change);
		}
	}
	if (tune_plan_count(plan, NULL, TUNE_APPLIED) > 0)
		puts("\nThis lasts until envcheck restore, or the next boot.");
	say_boot_line("", plan);
}

static int print_command(const struct tune_plan *plan, const struct tune_change *change,
			 struct error *err)
{
	SCOPED(text_free) struct text command = { 0 };
	SCOPED_FREE char *location = NULL;
	const int rc = setting_locate(plan->subject->root, change->path, &location, err);

	if (rc < 0)
		return rc;
	text_add_shell_word(&command, change->wanted);
	text_add(&command, " > ");
	text_add_shell_word(&command, location);
	printf("echo %s ", text_string(&command));
	say_change(COMMENT, change);
	return 0;
}

int tune_print_script(const struct tune_plan *plan, struct error *err)
{
	int rc = 0;

	puts("#!/bin/sh");
	say_targets(COMMENT, plan);
	say(COMMENT, "Run as root. This script keeps no journal: envcheck restore cannot undo it.");
	for (const struct tune_knob *const *knob = tune_knobs; *knob; knob++) {
		putchar('\n');
		say_heading(COMMENT, plan, *knob, TUNE_PLANNED);
		for (size_t i = 0; i < plan->count && rc == 0; i++) {
			const struct tune_change *change = &plan->changes[i];

			if (change->knob == *knob && change->state == TUNE_PLANNED)
				rc = print_command(plan, change, err);
			else if (change->knob == *knob && change->state == TUNE_FIXED)
				say_change(COMMENT, change);
		}
	}
	say_boot_line(COMMENT, plan);
	return rc;
}
