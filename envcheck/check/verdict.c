#include "envcheck/check/check.h"

#define LONGEST_LIST_BYTES 60
#define ENOUGH_NAMES_BYTES 50

void verdict_add(struct verdict *verdict, size_t status, const char *format, ...)
{
	SCOPED_FREE char *seen = TEXT_FORMATTED(format);

	text_add_item(&verdict->observed[status], "; ", "%s", seen);
	if (!verdict->summary_bytes[status])
		verdict->summary_bytes[status] = strlen(seen);
}

void verdict_examples(struct verdict *verdict, enum check_status status, const char *examples,
		      bool has_more)
{
	text_add(&verdict->observed[status], " (%s%s)", examples, has_more ? ", ..." : "");
}

/* One fault is often the same in every CPU's file: the first name or two tell enough. */
void verdict_unknown(struct verdict *verdict, int rc, const struct error *err)
{
	const size_t kind = rc == -ENOENT ? VERDICT_UNSHOWN : CHECK_UNKNOWN;
	struct text *text = &verdict->observed[kind];

	if (verdict->has_enough_names[kind] || list_has_word(&verdict->scratch, err->message))
		return;
	list_add_word(&verdict->scratch, err->message);
	verdict->has_enough_names[kind] = text->length >= ENOUGH_NAMES_BYTES;
	if (verdict->has_enough_names[kind])
		text_add(text, ", among others");
	else
		verdict_add(verdict, kind, "%s", err->message);
}

bool verdict_required(struct verdict *verdict, int rc, const struct error *err)
{
	if (rc < 0)
		verdict_unknown(verdict, rc, err);
	return rc == 0;
}

bool verdict_optional(struct verdict *verdict, int rc, const struct error *err)
{
	return rc != -ENOENT && verdict_required(verdict, rc, err);
}

bool verdict_needs_cmdline(struct verdict *verdict)
{
	const struct boot *boot = &verdict->subject->boot;

	return verdict_required(verdict, boot->cmdline_rc, &boot->cmdline_err);
}

bool verdict_needs_tickless(struct verdict *verdict)
{
	const struct boot *boot = &verdict->subject->boot;

	return verdict_required(verdict, boot->tickless_rc, &boot->tickless_err);
}

const char *verdict_fact(struct verdict *verdict, const char *name)
{
	struct error err;
	char *value;

	if (!verdict_required(verdict, fact_read(fact_named(name), verdict->subject, &value, &err),
			      &err))
		return NULL;
	return verdict_keep(verdict, value);
}

void verdict_want_off(struct verdict *verdict, const char *fact, const char *name,
		      const char *caution)
{
	if (!text_equal(verdict_fact(verdict, fact), "1"))
		return;
	verdict_add(verdict, CHECK_WARN, "%s is on", name);

	const struct fact *known = fact_named(fact);

	if (known->unset_by)
		verdict_remedy(verdict, "%s", known->unset_by);
	else
		remedy_set(verdict, known->where, "0", caution);
}

void verdict_want_zero(struct verdict *verdict, const char *path, const char *finding,
		       const char *caution)
{
	int64_t value;

	if (!READ_OPTIONAL(verdict, sysroot_read_number, &value, "%s", path) || !value)
		return;
	verdict_add(verdict, CHECK_WARN, "%s", finding);
	remedy_set(verdict, path, "0", caution);
}

void verdict_list_irq(struct verdict *verdict, const struct check_irq *irq)
{
	if (verdict->lists)
		schema_copy(&check_irq_schema,
			    LIST_ADD_RECORD(verdict->lists->irqs, &check_irq_schema), irq);
}

bool verdict_blame_task(struct verdict *verdict, const struct check_task *task)
{
	struct cpuset cpus = cpuset_of_list(task->cpus);

	cpus = cpuset_and(&cpus, &verdict->subject->targets);
	if (cpuset_is_empty(&cpus))
		return false;
	verdict->cpus = cpuset_or(&verdict->cpus, &cpus);
	if (verdict->lists)
		schema_copy(&check_task_schema,
			    LIST_ADD_RECORD(verdict->lists->tasks, &check_task_schema), task);
	return true;
}

void verdict_find_tasks(struct verdict *verdict, task_finder *find, struct task_list *found)
{
	const struct subject *subject = verdict->subject;
	const bool is_capturing = sysroot_is_capturing(subject->root);
	struct error err;
	const int rc =
		find(subject->root, is_capturing ? &subject->topology->online : &subject->targets,
		     is_capturing || subject->is_named || subject->options->strict, found, &err);

	if (verdict_required(verdict, rc, &err) && found->is_partial)
		verdict_unshown(verdict, "there were too many tasks to search them all; --strict "
					 "or --only searches on");
}

void verdict_remedy(struct verdict *verdict, const char *format, ...)
{
	SCOPED_FREE char *line = TEXT_FORMATTED(format);

	text_add_item(&verdict->remedy, "\n", "%s", line);
	text_add(&verdict->other_steps, "\n%s", line);
	if (!verdict->first_step)
		verdict->first_step = alloc_string(line);
}

const char *verdict_keep(struct verdict *verdict, char *allocated)
{
	*LIST_PUSH(verdict->scratch) = allocated;
	return allocated;
}

const char *verdict_quote(struct verdict *verdict, const char *word)
{
	struct text quoted = { 0 };

	text_add_shell_word(&quoted, word);
	return verdict_keep(verdict, quoted.bytes);
}

const char *verdict_list(struct verdict *verdict, const struct cpuset *cpus)
{
	return verdict_keep(verdict, cpuset_format_list(cpus));
}

const char *verdict_cpus(struct verdict *verdict, const struct cpuset *cpus)
{
	const char *list = verdict_list(verdict, cpus);
	const unsigned count = cpuset_count(cpus);

	if (strlen(list) <= LONGEST_LIST_BYTES)
		return verdict_text(verdict, "CPU%s %s", count == 1 ? "" : "s", list);

	const char *cut = memrchr(list, ',', LONGEST_LIST_BYTES);

	return verdict_text(verdict, "%u CPUs (%.*s,...)", count, (int)(cut - list), list);
}

const char *verdict_blame(struct verdict *verdict, const struct cpuset *cpus)
{
	verdict->cpus = cpuset_or(&verdict->cpus, cpus);
	return verdict_cpus(verdict, cpus);
}

bool verdict_has_fault(const struct verdict *verdict)
{
	return verdict->observed[CHECK_FAIL].length || verdict->observed[CHECK_WARN].length;
}

bool verdict_is_clean(const struct verdict *verdict)
{
	return !verdict_has_fault(verdict) && !verdict->observed[CHECK_UNKNOWN].length &&
	       !verdict->observed[VERDICT_UNSHOWN].length;
}

void verdict_conclude(struct verdict *verdict, const struct check *check,
		      struct check_result *result)
{
	const size_t worst_first[] = { CHECK_FAIL, CHECK_UNKNOWN,
				       check->core ? VERDICT_UNSHOWN : CHECK_WARN,
				       check->core ? CHECK_WARN : VERDICT_UNSHOWN, CHECK_PASS };
	const char *left_out = verdict_keep(verdict, sysroot_take_left_out(verdict->subject->root));
	struct text observed = { 0 };

	if (left_out && verdict_is_clean(verdict) && !check->only_reports) {
		text_free(&verdict->observed[CHECK_PASS]);
		verdict_unshown(verdict, "an older release made this capture, and did not save %s",
				left_out);
		verdict_remedy(verdict, "capture the host again");
	}
	for (size_t i = 0; i < COUNT_OF(worst_first); i++) {
		const size_t kind = worst_first[i];
		struct text *part = &verdict->observed[kind];

		if (part->length && !observed.length) {
			result->status =
				kind == VERDICT_UNSHOWN ? CHECK_UNKNOWN : (enum check_status)kind;
			result->summary =
				alloc_substring(part->bytes, verdict->summary_bytes[kind]);
		}
		if (part->length)
			text_add_item(&observed, "; ", "%s", part->bytes);
		text_free(part);
	}
	result->id = alloc_string(check->id);
	result->core = check->core;
	result->judged = !check->only_reports;
	result->value = result->status == CHECK_UNKNOWN ? NULL : alloc_string(verdict->value);
	result->first_step = verdict->first_step;
	result->boot_line = boot_line_format(&verdict->needs.boot_line);
	result->why = alloc_string(check->why);
	result->observed = text_take(&observed);
	result->remedy = verdict->remedy.length ? text_take(&verdict->remedy) : NULL;
	result->cpus = cpuset_format_list(
		cpuset_is_empty(&verdict->cpus) ? &verdict->subject->targets : &verdict->cpus);
}

void verdict_free(struct verdict *verdict)
{
	text_free(&verdict->other_steps);
	needs_free(&verdict->needs);
	list_free_words(&verdict->scratch);
}
