#include "common/utf8.h"
#include "envcheck/tune/tune.h"

#define say(prefix, ...) utf8_put_line(stdout, prefix, __VA_ARGS__)

static void say_heading(const char *prefix, const struct tune_plan *plan,
			const struct tune_step *step, enum tune_state changed)
{
	const struct tune_knob *knob = step->knob;
	const char *summary = "nothing to change";

	if (tune_plan_count(plan, knob, changed) > 0)
		summary = knob->effect;
	else if (tune_plan_count(plan, knob, TUNE_REFUSED) > 0)
		summary = "refused";
	else if (tune_plan_count(plan, knob, TUNE_UNREADABLE) > 0)
		summary = "cannot be read, so not changed";
	else if (!step->is_seen)
		summary = "not visible on this host";
	say(prefix, "%s: %s", knob->name, summary);
}

static void say_change(const char *prefix, const struct tune_change *change)
{
	SCOPED_FREE char *old = setting_value(change->old);

	if (change->state == TUNE_FIXED)
		say(prefix, "%s: stays %s; the kernel refuses to move it", change->subject, old);
	else if (change->caution)
		say(prefix, "%s: %s -> %s (%s)", change->subject, old, change->wanted,
		    change->caution);
	else
		say(prefix, "%s: %s -> %s", change->subject, old, change->wanted);
}

void tune_print_boot_line(const char *prefix, const struct boot_line *line)
{
	SCOPED_FREE char *needed = boot_line_format(line);

	if (needed || line->notes.count)
		putchar('\n');
	if (needed) {
		say(prefix, "The rest needs a reboot, with this on the kernel's command line%s:",
		    line->replaces ? ", in place of the old values" : "");
		say(prefix, "  %s", needed);
	}
	list_for_each(note, line->notes)
		say(prefix, "(%s)", *note);
}

/* By checking again. What is left needs a reboot, or a person to weigh it. */
static void say_unmet(const struct tune_plan *plan)
{
	SCOPED(needs_free) struct needs needs = checks_find_needs(plan->subject);
	SCOPED(text_free) struct text names = { 0 };

	list_for_each(name, needs.unmet)
		text_add_item(&names, ", ", "%s", *name);
	if (names.length)
		printf("\nNot met yet: %s.\n'envcheck --policy FILE' says what each needs.\n",
		       names.bytes);
	boot_line_add(&needs.boot_line, plan->subject, &needs.boot_line.cpus,
		      needs.boot_line.wanted);
	tune_print_boot_line("", &needs.boot_line);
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
	list_for_each(step, plan->steps) {
		say_heading("", plan, step, TUNE_APPLIED);
		list_for_each(change, *plan) {
			if (change->knob == step->knob &&
			    (change->state == TUNE_APPLIED || change->state == TUNE_FIXED))
				say_change("  ", change);
		}
	}
	if (tune_plan_count(plan, NULL, TUNE_APPLIED) > 0)
		puts("\nThis lasts until envcheck restore, or the next boot. To keep it, see "
		     "--export.");
	if (plan->scope & TUNE_BY_POLICY)
		say_unmet(plan);
	else
		tune_print_boot_line("", &plan->needs.boot_line);
}

static int print_command(const struct tune_plan *plan, const struct tune_change *change,
			 struct error *err)
{
	SCOPED(text_free) struct text command = { 0 };
	const int rc = setting_add_command(plan->subject->root, change->path, change->wanted,
					   &command, err);

	if (rc < 0)
		return rc;
	printf("%s ", command.bytes);
	say_change(COMMENT, change);
	return 0;
}

int tune_print_script(const struct tune_plan *plan, struct error *err)
{
	int rc = 0;

	puts("#!/bin/sh");
	say_targets(COMMENT, plan);
	say(COMMENT, "Run as root. This script keeps no journal: envcheck restore cannot undo it.");
	list_for_each(step, plan->steps) {
		putchar('\n');
		say_heading(COMMENT, plan, step, TUNE_PLANNED);
		for (size_t i = 0; i < plan->count && rc == 0; i++) {
			const struct tune_change *change = &plan->items[i];

			if (change->knob == step->knob && change->state == TUNE_PLANNED)
				rc = print_command(plan, change, err);
			else if (change->knob == step->knob && change->state == TUNE_FIXED)
				say_change(COMMENT, change);
		}
	}
	tune_print_boot_line(COMMENT, &plan->needs.boot_line);
	return rc;
}
