#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

#define MOST_NAMED 3U

/* From the worst. */
enum exposure {
	EXPOSURE_FIRED,
	EXPOSURE_MOVABLE,
	EXPOSURE_SHARED,    /* a managed queue, which other CPUs use too */
	EXPOSURE_UNWATCHED, /* a target's own queue, in a copy that has no window */
	EXPOSURE_ALLOWED,
	EXPOSURE_LEAVING, /* directed at a target, which its mask no longer allows */
	EXPOSURE_SILENT,  /* a target's own queue */
	EXPOSURE_OWN,
	EXPOSURE_NONE,
};

static const struct {
	enum check_status status;
	const char *one, *many;
	char *state;
} exposures[] = {
	[EXPOSURE_FIRED] = { CHECK_FAIL, "fired on a target", "fired on a target", "fired" },
	[EXPOSURE_MOVABLE] = { CHECK_FAIL, "is directed at a target and can be moved",
			       "are directed at a target and can be moved", "movable" },
	[EXPOSURE_SHARED] = { CHECK_WARN, "is bound to a target and serves other CPUs too",
			      "are bound to a target and serve other CPUs too", "bound" },
	[EXPOSURE_UNWATCHED] = { CHECK_WARN, "has fired on a target, and a copy cannot show when",
				 "have fired on a target, and a copy cannot show when", "bound" },
	[EXPOSURE_ALLOWED] = { CHECK_WARN, "has a mask that allows a target",
			       "have masks that allow a target", "allowed" },
	[EXPOSURE_LEAVING] = { CHECK_WARN, "leaves a target when it next fires",
			       "leave a target when they next fire", "leaving" },
	[EXPOSURE_SILENT] = { CHECK_PASS, "is a target's own queue, and silent",
			      "are the targets' own queues, and silent", "bound" },
	[EXPOSURE_OWN] = { CHECK_PASS, "is the work's own", "are the work's own", "own" },
};

struct exposed_irq {
	const struct interrupt *row;
	enum exposure exposure;
	uint64_t count; /* on the targets: while sampling if it fired, else since boot */
	bool is_managed;
	bool allows_target; /* by its mask */
};

struct exposed_irqs {
	struct exposed_irq *items; /* the worst first */
	size_t count;
};

static enum exposure find_exposure(const struct subject *subject, struct exposed_irq *irq,
				   struct verdict *verdict)
{
	const int number = irq->row->irq;
	struct cpuset effective = { 0 };
	struct cpuset allowed;
	struct error err;
	int rc = irq_read_cpus(subject->root, number, "smp_affinity", &allowed, &err);

	if (rc == 0 && cpuset_is_empty(&allowed))
		rc = error_set(&err, -ENODATA, "/proc/irq/%d/smp_affinity_list names no CPU",
			       number);
	if (!verdict_required(verdict, rc, &err))
		return EXPOSURE_NONE;
	/* An IRQ that has not been started has no effective CPU, and old kernels do not say. */
	rc = irq_read_cpus(subject->root, number, "effective_affinity", &effective, &err);
	if (rc != -ENODATA)
		verdict_optional(verdict, rc, &err);
	allowed = cpuset_and(&allowed, &subject->topology->online);
	if (cpuset_is_empty(&effective) && cpuset_is_subset(&allowed, &subject->targets))
		effective = allowed;
	irq->allows_target = cpuset_intersects(&allowed, &subject->targets);
	if (!cpuset_intersects(&effective, &subject->targets))
		return irq->allows_target && (!irq->is_managed || cpuset_is_empty(&effective))
			       ? EXPOSURE_ALLOWED
			       : EXPOSURE_NONE;
	if (!irq->allows_target)
		return EXPOSURE_LEAVING;
	if (!irq->is_managed)
		return EXPOSURE_MOVABLE;
	if (cpuset_intersects(&allowed, &subject->housekeeping.destination))
		return EXPOSURE_SHARED;
	return irq->count && subject->activity->interrupts_rc < 0 ? EXPOSURE_UNWATCHED
								  : EXPOSURE_SILENT;
}

static int compare_irqs(const void *first, const void *second)
{
	const struct exposed_irq *a = first;
	const struct exposed_irq *b = second;

	return COMPARE(a->exposure, b->exposure) ?: COMPARE(b->count, a->count) ?: a->row->irq - b->row->irq;
}

static struct exposed_irqs gather(const struct subject *subject, const struct interrupts *table,
				  struct verdict *verdict)
{
	const struct interrupts *rises = &subject->activity->interrupts;
	/* A capture's two tables can differ in their rows; the sampled one is the later. */
	const struct interrupts *listed = subject->activity->interrupts_rc == 0 ? rises : table;
	SCOPED(list_free_numbers) struct number_list managed;
	struct exposed_irqs irqs = { 0 };
	struct error err;

	verdict_optional(verdict, irqs_find_managed(subject, listed, &managed, &err), &err);
	for (size_t i = 0; i < listed->rows.count; i++) {
		const struct interrupt *row = &listed->rows.items[i];
		const uint64_t fired =
			listed == rises ? interrupts_on(rises, row, &subject->targets) : 0;
		struct exposed_irq irq = { row, .count = fired };

		if (!row->is_device)
			continue;
		irq.is_managed = list_has_number(&managed, (uint64_t)row->irq);
		if (!fired && i < table->rows.count && table->rows.items[i].irq == row->irq)
			irq.count = interrupts_on(table, &table->rows.items[i], &subject->targets);
		/* Also for one that fired: a capture needs its masks, to judge other targets. */
		irq.exposure = find_exposure(subject, &irq, verdict);
		if (fired)
			irq.exposure = EXPOSURE_FIRED;
		if (irq.exposure == EXPOSURE_NONE)
			continue;
		if (irq_is_own(subject->root, &subject->options->own_irqs, row->irq, row->name))
			irq.exposure = EXPOSURE_OWN;
		LIST_ADD(irqs, irq);
	}
	LIST_SORT(irqs, compare_irqs);
	return irqs;
}

static void report(const struct exposed_irqs *irqs, enum exposure exposure, double seconds,
		   struct verdict *verdict)
{
	const bool fired = exposure == EXPOSURE_FIRED;
	SCOPED(text_free) struct text names = { 0 };
	size_t count = 0;

	list_for_each(irq, *irqs) {
		if (irq->exposure != exposure)
			continue;
		verdict_list_irq(verdict, &(struct check_irq){
						  irq->row->irq, irq->row->name,
						  exposures[exposure].state, (int64_t)irq->count,
						  fired ? (double)irq->count / seconds : NAN });
		if (count++ >= MOST_NAMED)
			continue;
		text_add_item(&names, ", ", "%d%s%.40s", irq->row->irq, *irq->row->name ? " " : "",
			      irq->row->name);
		if (irq->count && exposures[exposure].status != CHECK_PASS)
			text_add(&names, " %llu×%s", (unsigned long long)irq->count,
				 fired ? "" : " since boot");
	}
	if (!count)
		return;
	verdict_add(verdict, exposures[exposure].status, "%zu IRQ%s %s", count,
		    count == 1 ? "" : "s",
		    count == 1 ? exposures[exposure].one : exposures[exposure].many);
	verdict_examples(verdict, exposures[exposure].status, names.bytes, count > MOST_NAMED);
}

/* A receive queue with RPS hands its packets to other CPUs, by an IPI and a softirq. */
static bool judge_steering(const struct subject *subject, struct verdict *verdict)
{
	SCOPED(list_free_words)
	struct word_list paths = irqs_list_steering(subject->root, &subject->options->own_irqs);
	const char *first = NULL;
	size_t count = 0;

	list_for_each(path, paths) {
		struct cpuset cpus;

		if (READ_OPTIONAL(verdict, sysroot_read_mask, &cpus, "%s", *path) &&
		    cpuset_intersects(&cpus, &subject->targets) && !count++)
			first = *path;
	}
	if (!count)
		return false;
	verdict_add(verdict, CHECK_WARN,
		    "rps_cpus of %zu receive queue%s steers packets to a target", count,
		    count == 1 ? "" : "s");
	verdict_examples(verdict, CHECK_WARN, first, count > 1);
	return true;
}

static void advise_own(const struct exposed_irq *irq, struct verdict *verdict)
{
	const char *name = irq->row->name;
	SCOPED_FREE char *word =
		*name ? alloc_substring(name, strcspn(name, ", ")) : alloc_string(irq->row->label);

	verdict_remedy(verdict, "or, if the work needs that IRQ there: --own-irqs %s",
		       verdict_quote(verdict, word));
}

static void advise(const struct subject *subject, const struct exposed_irqs *irqs,
		   bool needs_tuning, struct verdict *verdict)
{
	const struct cpuset *destination = &subject->housekeeping.destination;
	const struct exposed_irq *to_move = NULL;
	const struct exposed_irq *queue = NULL;
	unsigned helpful = BOOT_IRQAFFINITY;

	if (cpuset_is_empty(destination)) {
		remedy_make_room(verdict);
		return;
	}
	list_for_each(irq, *irqs) {
		if (exposures[irq->exposure].status == CHECK_PASS)
			break;
		if (irq->is_managed || irq_is_disk_queue(irq->row))
			helpful |= BOOT_ISOLCPUS;
		if (irq->is_managed && irq->exposure != EXPOSURE_LEAVING && !queue)
			queue = irq;
		if (!irq->is_managed && irq->allows_target && !to_move)
			to_move = irq;
	}
	helpful &= boot_line_missing(subject, &subject->targets);
	if (to_move)
		verdict_remedy(verdict, "echo %s > /proc/irq/%d/smp_affinity_list   # %.40s",
			       verdict_list(verdict, destination), to_move->row->irq,
			       to_move->row->name);
	if (to_move || needs_tuning)
		remedy_tune(verdict, "   # moves all that can be moved");
	if (helpful)
		remedy_boot(verdict, &subject->targets, helpful);
	if (queue)
		verdict_remedy(verdict,
			       "IRQs such as %.40s fire only if a task on their CPUs does I/O",
			       queue->row->name);
	if (to_move && to_move->exposure <= EXPOSURE_MOVABLE)
		advise_own(to_move, verdict);
	if (!verdict->remedy.length)
		verdict_remedy(verdict, "nothing more to do: the masks are correct");
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct host_activity *activity = subject->activity;
	SCOPED(interrupts_free) struct interrupts table = { 0 };
	struct cpuset for_new = { 0 };
	struct error err;

	if (!verdict_required(verdict, interrupts_read(subject->root, NULL, &table, &err), &err))
		return;
	verdict_optional(verdict, activity->interrupts_rc, &activity->interrupts_err);

	const struct exposed_irqs irqs = gather(subject, &table, verdict);

	for (enum exposure exposure = 0; exposure < EXPOSURE_NONE; exposure++)
		report(&irqs, exposure, activity->seconds, verdict);
	READ_OPTIONAL(verdict, sysroot_read_mask, &for_new, "/proc/irq/default_smp_affinity");

	const bool new_may_come = cpuset_intersects(&for_new, &subject->targets);
	const bool is_steered = judge_steering(subject, verdict);

	if (new_may_come)
		verdict_add(verdict, CHECK_WARN,
			    "default_smp_affinity lets new IRQs onto a target");
	if (verdict_has_fault(verdict))
		advise(subject, &irqs, new_may_come || is_steered, verdict);
	verdict_else_pass(verdict, "no %sdevice IRQ %s a target", irqs.count ? "other " : "",
			  activity->interrupts_rc == 0 ? "fired on, or may go to," : "may go to");
	free(irqs.items);
}

const struct check irq_affinity_check = {
	.id = "irq-affinity",
	.summary = "device interrupts stay away from the targets",
	.why = "an interrupt and its softirq stop whatever is running, and evict its cache lines",
	.core = true,
	.needs_activity = true,
	.counts_over_tests = true,
	.judge = judge,
};
