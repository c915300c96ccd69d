#include "common/parse.h"
#include "envcheck/check/check.h"
#include "envcheck/host/interrupts.h"

#define MOST_NAMED 3U

enum thread_kind {
	THREAD_USER,
	THREAD_KERNEL,
	THREAD_IRQ,
	THREAD_KINDS,
};

/* Of "irq/167-pps0"; INTERRUPT_NAMED for any other thread. */
static int irq_of(const struct check_task *task)
{
	const char *digits = task->kernel_thread ? text_after(task->name, "irq/") : NULL;
	uint64_t irq;

	return digits && parse_digits(&digits, &irq) && irq <= INT_MAX ? (int)irq : INTERRUPT_NAMED;
}

/* The IRQs that belong on the targets. A thread has only the start of its IRQ's name. */
static struct number_list find_welcome_irqs(const struct subject *subject)
{
	SCOPED(interrupts_free) struct interrupts table;
	struct number_list irqs;

	interrupts_read(subject->root, NULL, &table, NULL);
	irqs_find_managed(subject, &table, &irqs, NULL);
	list_for_each(row, table.rows)
		if (row->is_device &&
		    irq_is_own(subject->root, &subject->options->own_irqs, row->irq, row->name))
			LIST_ADD(irqs, (uint64_t)row->irq);
	return irqs;
}

/* Returns the first of this kind, or NULL. */
static const struct check_task *report(const struct subject *subject, const struct task_list *found,
				       enum thread_kind kind, struct verdict *verdict)
{
	static const char *const kinds[THREAD_KINDS] = { "task", "movable kernel thread",
							 "IRQ thread" };
	SCOPED(list_free_numbers)
	struct number_list welcome =
		kind == THREAD_IRQ ? find_welcome_irqs(subject) : (struct number_list){ 0 };
	SCOPED(text_free) struct text names = { 0 };
	const struct check_task *first = NULL;
	size_t count = 0;

	list_for_each(task, found->tasks) {
		const int irq = irq_of(task);
		const enum thread_kind own_kind = irq != INTERRUPT_NAMED ? THREAD_IRQ
						  : task->kernel_thread	 ? THREAD_KERNEL
									 : THREAD_USER;

		if (own_kind != kind || list_has_number(&welcome, (uint64_t)irq) ||
		    (kind == THREAD_IRQ &&
		     irq_is_own(subject->root, &subject->options->own_irqs, irq, task->name)) ||
		    !verdict_blame_task(verdict, task))
			continue;
		first = first ? first : task;
		if (count++ < MOST_NAMED)
			text_add_item(&names, ", ", "%.40s %d", task->name, (int)task->tid);
	}
	if (count) {
		verdict_add(verdict, CHECK_WARN, "%zu %s%s may run on a target", count, kinds[kind],
			    count == 1 ? "" : "s");
		verdict_examples(verdict, CHECK_WARN, names.bytes, count > MOST_NAMED);
	}
	return first;
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const char *destination = verdict_list(verdict, &subject->housekeeping.destination);
	SCOPED(task_list_free) struct task_list found;
	const struct check_task *first[THREAD_KINDS];

	verdict_find_tasks(verdict, tasks_find_movable, &found);
	for (enum thread_kind kind = 0; kind < THREAD_KINDS; kind++)
		first[kind] = report(subject, &found, kind, verdict);
	if (!tasks_all_visible(subject->root) || found.is_hidden)
		verdict_unshown(verdict, "the host's processes are not all visible");
	verdict_else_pass(verdict, "only the targets' own kernel threads may run on them");
	if (!*destination && verdict->observed[CHECK_WARN].length) {
		remedy_make_room(verdict);
		return;
	}
	if (first[THREAD_USER] || first[THREAD_KERNEL])
		verdict_remedy(verdict,
			       "taskset -apc %s PID   # each that is not meant to be there; -o "
			       "FILE.json lists them",
			       destination);
	if (first[THREAD_IRQ])
		verdict_remedy(verdict,
			       "echo %s > /proc/irq/%d/smp_affinity_list   # %.40s follows when it "
			       "next fires",
			       destination, irq_of(first[THREAD_IRQ]), first[THREAD_IRQ]->name);
}

const struct check tasks_check = {
	.id = "tasks",
	.summary = "no task or movable kernel thread may run on a target",
	.why = "a sleeping task can wake on any CPU that its affinity allows",
	.judge = judge,
};
