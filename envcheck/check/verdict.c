#include "envcheck/check/check.h"

#include <stdlib.h>
#include <string.h>

#include "envcheck/host/facts.h"

#define LONGEST_LIST_BYTES 60
#define ENOUGH_NAMES_BYTES 50

__attribute__((format(printf, 3, 0))) static void observe(struct verdict *verdict, size_t kind,
							  const char *format, va_list args)
{
	struct text *text = &verdict->observed[kind];

	if (text->length)
		text_add(text, "; ");
	text_add_va(text, format, args);
	if (!verdict->summary_bytes[kind])
		verdict->summary_bytes[kind] = text->length;
}

void verdict_add(struct verdict *verdict, enum check_status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	observe(verdict, status, format, args);
	va_end(args);
}

void verdict_unshown(struct verdict *verdict, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	observe(verdict, VERDICT_UNSHOWN, format, args);
	va_end(args);
}

void verdict_examples(struct verdict *verdict, enum check_status status,
		      const struct text *examples, bool has_more)
{
	text_add(&verdict->observed[status], " (%s%s)", text_string(examples),
		 has_more ? ", ..." : "");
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
	else if (kind == VERDICT_UNSHOWN)
		verdict_unshown(verdict, "%s", err->message);
	else
		verdict_add(verdict, CHECK_UNKNOWN, "%s", err->message);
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

const char *verdict_fact(struct verdict *verdict, const struct subject *subject, const char *name)
{
	struct error err;
	char *value;

	if (!verdict_required(verdict, fact_read(fact_named(name), subject, &value, &err), &err))
		return NULL;
	return verdict_keep(verdict, value);
}

void verdict_want_off(struct verdict *verdict, const struct subject *subject, const char *fact,
		      const char *name, const char *caution)
{
	if (!text_equal(verdict_fact(verdict, subject, fact), "1"))
		return;
	verdict_add(verdict, CHECK_WARN, "%s is on", name);

	const struct fact *known = fact_named(fact);

	if (known->unset_by)
		verdict_remedy(verdict, "%s", known->unset_by);
	else
		remedy_set(verdict, known->where, "0", caution);
}

void verdict_list_irq(struct verdict *verdict, const struct check_irq *irq)
{
	if (verdict->lists)
		schema_copy(&check_irq_schema,
			    LIST_ADD_RECORD(verdict->lists->irqs, &check_irq_schema), irq);
}

bool verdict_blame_task(struct verdict *verdict, const struct subject *subject,
			const struct check_task *task)
{
	struct cpuset cpus = cpuset_of_list(task->cpus);

	cpus = cpuset_and(&cpus, &subject->targets);
	if (cpuset_is_empty(&cpus))
		return false;
	verdict->cpus = cpuset_or(&verdict->cpus, &cpus);
	if (verdict->lists)
		schema_copy(&check_task_schema,
			    LIST_ADD_RECORD(verdict->lists->tasks, &check_task_schema), task);
	return true;
}

static bool searches_all(const struct subject *subject)
{
	return subject->is_named || subject->options->strict || sysroot_is_capturing(subject->root);
}

static void judge_search(struct verdict *verdict, const struct task_list *found, int rc,
			 const struct error *err)
{
	if (verdict_required(verdict, rc, err) && found->is_partial)
		verdict_unshown(verdict, "there were too many tasks to search them all; --strict "
					 "or --only searches on");
}

void verdict_find_runnable(struct verdict *verdict, const struct subject *subject,
			   struct task_list *found)
{
	struct error err;
	const int rc = tasks_find_runnable(subject->root, searches_all(subject), found, &err);

	judge_search(verdict, found, rc, &err);
}

void verdict_find_tasks(struct verdict *verdict, const struct subject *subject,
			struct task_list *found)
{
	const struct cpuset *watched = sysroot_is_capturing(subject->root)
					       ? &subject->topology->online
					       : &subject->targets;
	struct error err;
	const int rc =
		tasks_find_movable(subject->root, watched, searches_all(subject), found, &err);

	judge_search(verdict, found, rc, &err);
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

const char *verdict_list(struct verdict *verdict, const struct cpuset *cpus)
{
	return verdict_keep(verdict, cpuset_format_list(cpus));
}

const char *verdict_cpus(struct verdict *verdict, const struct cpuset *cpus)
{
	const char *list = verdict_list(verdict, cpus);
	const unsigned count = cpuset_count(cpus);

	if (strlen(list) <= LONGEST_LIST_BYTES)
		return verdict_keep(verdict, alloc_printf("CPU%s %s", count == 1 ? "" : "s", list));

	const char *cut = memrchr(list, ',', LONGEST_LIST_BYTES);

	return verdict_keep(verdict,
			    alloc_printf("%u CPUs (%.*s,...)", count, (int)(cut - list), list));
}

const char *verdict_blame(struct verdict *verdict, const struct cpuset *cpus)
{
	verdict->cpus = cpuset_or(&verdict->cpus, cpus);
	return verdict_cpus(verdict, cpus);
}

bool verdict_is_clean(const struct verdict *verdict)
{
	return !verdict->observed[CHECK_FAIL].length && !verdict->observed[CHECK_UNKNOWN].length &&
	       !verdict->observed[CHECK_WARN].length && !verdict->observed[VERDICT_UNSHOWN].length;
}

void verdict_conclude(struct verdict *verdict, const struct check *check,
		      const struct subject *subject, struct check_result *result)
{
	const size_t worst_first[] = { CHECK_FAIL, CHECK_UNKNOWN,
				       check->core ? VERDICT_UNSHOWN : CHECK_WARN,
				       check->core ? CHECK_WARN : VERDICT_UNSHOWN, CHECK_PASS };
	const char *left_out = verdict_keep(verdict, sysroot_take_left_out(subject->root));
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
	result->cpus = cpuset_format_list(cpuset_is_empty(&verdict->cpus) ? &subject->targets
									  : &verdict->cpus);
}

void verdict_free(struct verdict *verdict)
{
	text_free(&verdict->other_steps);
	needs_free(&verdict->needs);
	list_free_words(&verdict->scratch);
}
