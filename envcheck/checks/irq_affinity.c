#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

#define MOST_NAMED 3U

/* From the worst. */
enum exposure {
	EXPOSURE_FIRED,
	EXPOSURE_MOVABLE, /* directed at a target, though its mask allows housekeeping CPUs */
	EXPOSURE_BOUND,	  /* directed at a target, and perhaps one of its own queues */
	EXPOSURE_ALLOWED,
	EXPOSURE_LEAVING, /* directed at a target, which its mask no longer allows */
	EXPOSURE_NONE,
};

struct suspect {
	const struct interrupt *row;
	uint64_t count; /* on the targets: while sampling if it fired, else since boot */
	bool is_immovable;
	bool allows_target; /* by its mask */
	bool allows_housekeeping;
};

struct suspects {
	struct suspect *items;
	size_t count;
};

/* Newer kernels take the write bits from the mask of an IRQ that refuses to be moved. */
static int observe_immovable(const void *context, struct text *out)
{
	const struct interrupts *table = context;

	for (size_t i = 0; i < table->row_count; i++) {
		SCOPED_FREE char *path =
			alloc_printf("/proc/irq/%d/smp_affinity", table->rows[i].irq);
		struct stat status;

		if (table->rows[i].is_device && stat(path, &status) == 0 &&
		    !(status.st_mode & S_IWUSR))
			text_add_item(out, " ", "%d", table->rows[i].irq);
	}
	text_add(out, "\n");
	return 0;
}

static int compare_irqs(const void *a, const void *b)
{
	const uint64_t first = *(const uint64_t *)a;
	const uint64_t second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

/* In rising order, as /proc/interrupts lists them. */
static struct number_list read_immovable(struct sysroot *root, const struct interrupts *table,
					 struct verdict *verdict)
{
	struct number_list irqs = { 0 };
	struct error err;
	SCOPED_FREE char *text = NULL;

	verdict_optional(
		verdict,
		sysroot_observe(root, "immovable-irqs", observe_immovable, table, &text, &err),
		&err);
	for (char *words = text, *word; (word = strsep(&words, " "));)
		if (*word)
			*ARRAY_PUSH(irqs.items, irqs.count) = strtoull(word, NULL, 10);
	return irqs;
}

/* From `file`_list, or else from the mask in `file`. */
static int read_affinity(struct sysroot *root, int irq, const char *file, struct cpuset *cpus,
			 struct error *err)
{
	struct error mask_err;
	const int rc = sysroot_read_cpus(root, cpus, err, "/proc/irq/%d/%s_list", irq, file);

	if (rc != -ENOENT)
		return rc;

	const int mask_rc = sysroot_read_mask(root, cpus, &mask_err, "/proc/irq/%d/%s", irq, file);

	if (mask_rc < 0 && mask_rc != -ENOENT)
		*err = mask_err;
	return mask_rc;
}

static enum exposure find_exposure(const struct subject *subject, struct suspect *suspect,
				   struct verdict *verdict)
{
	const int irq = suspect->row->irq;
	struct cpuset effective = { 0 };
	struct cpuset allowed;
	struct error err;
	int rc = read_affinity(subject->root, irq, "smp_affinity", &allowed, &err);

	if (rc == 0 && cpuset_is_empty(&allowed))
		rc = error_set(&err, -ENODATA, "/proc/irq/%d/smp_affinity_list names no CPU", irq);
	if (!verdict_required(verdict, rc, &err))
		return EXPOSURE_NONE;

	/* An IRQ that has not been started has no effective CPU, and old kernels do not say. */
	rc = read_affinity(subject->root, irq, "effective_affinity", &effective, &err);
	if (rc != -ENODATA)
		verdict_optional(verdict, rc, &err);
	allowed = cpuset_and(&allowed, &subject->topology->online);
	if (cpuset_is_empty(&effective) && cpuset_is_subset(&allowed, &subject->targets))
		effective = allowed;
	suspect->allows_target = cpuset_intersects(&allowed, &subject->targets);
	suspect->allows_housekeeping = cpuset_intersects(&allowed, &subject->housekeeping.cpus);

	if (cpuset_intersects(&effective, &subject->targets)) {
		if (suspect->is_immovable)
			return EXPOSURE_BOUND;
		if (!suspect->allows_target)
			return EXPOSURE_LEAVING;
		return suspect->allows_housekeeping ? EXPOSURE_MOVABLE : EXPOSURE_BOUND;
	}
	if (suspect->is_immovable && !cpuset_is_empty(&effective))
		return EXPOSURE_NONE;
	return suspect->allows_target ? EXPOSURE_ALLOWED : EXPOSURE_NONE;
}

static int compare_suspects(const void *first, const void *second)
{
	const struct suspect *a = first;
	const struct suspect *b = second;

	return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
				    : a->row->irq - b->row->irq;
}

static void report(enum exposure exposure, struct suspects *suspects, double seconds,
		   struct verdict *verdict)
{
	static const struct {
		enum check_status status;
		const char *one, *many;
		char *state;
	} wording[] = {
		[EXPOSURE_FIRED] = { CHECK_FAIL, "fired on a target", "fired on a target",
				     "fired" },
		[EXPOSURE_MOVABLE] = { CHECK_FAIL, "is directed at a target and can be moved",
				       "are directed at a target and can be moved", "movable" },
		[EXPOSURE_BOUND] = { CHECK_WARN, "did not fire but is bound to a target",
				     "did not fire but are bound to a target", "bound" },
		[EXPOSURE_ALLOWED] = { CHECK_WARN, "has a mask that allows a target",
				       "have masks that allow a target", "allowed" },
		[EXPOSURE_LEAVING] = { CHECK_WARN, "leaves a target when it next fires",
				       "leave a target when they next fire", "leaving" },
	};
	const bool one = suspects->count == 1;
	SCOPED(text_free) struct text names = { 0 };

	qsort(suspects->items, suspects->count, sizeof(*suspects->items), compare_suspects);
	for (size_t i = 0; i < suspects->count; i++) {
		const struct suspect *suspect = &suspects->items[i];

		verdict_list_irq(verdict, &(struct check_irq){
						  suspect->row->irq, suspect->row->name,
						  wording[exposure].state, (int64_t)suspect->count,
						  exposure == EXPOSURE_FIRED
							  ? (double)suspect->count / seconds
							  : NAN });
		if (i >= MOST_NAMED)
			continue;
		text_add_item(&names, ", ", "%d%s%.40s", suspect->row->irq,
			      *suspect->row->name ? " " : "", suspect->row->name);
		if (exposure == EXPOSURE_FIRED)
			text_add(&names, " %llu×", (unsigned long long)suspect->count);
	}
	if (suspects->count > MOST_NAMED)
		text_add(&names, ", ...");
	verdict_add(verdict, wording[exposure].status, "%zu IRQ%s %s", suspects->count,
		    one ? "" : "s", one ? wording[exposure].one : wording[exposure].many);
	verdict_examples(verdict, wording[exposure].status, text_string(&names));
}

/* Older kernels place a disk's queues without marking them. An NVMe disk's q0 can be moved. */
static bool has_to_stay(const struct suspect *suspect)
{
	const char *name = suspect->row->name;
	const bool is_disk_queue = fnmatch("nvme[0-9]*q[1-9]*", name, 0) == 0 ||
				   fnmatch("virtio[0-9]*-req.[0-9]*", name, 0) == 0;

	return suspect->is_immovable || (is_disk_queue && !suspect->allows_housekeeping);
}

/* The worst IRQ whose mask could be worth a write, or NULL. */
static const struct suspect *first_to_move(const struct suspects *by_exposure)
{
	for (int exposure = 0; exposure < EXPOSURE_NONE; exposure++)
		for (size_t i = 0; i < by_exposure[exposure].count; i++)
			if (by_exposure[exposure].items[i].allows_target &&
			    !has_to_stay(&by_exposure[exposure].items[i]))
				return &by_exposure[exposure].items[i];
	return NULL;
}

static void advise(const struct subject *subject, const struct suspects *by_exposure,
		   bool new_may_come, struct verdict *verdict)
{
	const struct cpuset destination = subject->housekeeping.destination;
	const struct suspect *first = first_to_move(by_exposure);
	const struct suspects *fired = &by_exposure[EXPOSURE_FIRED];
	const unsigned parameters = boot_line_missing(subject, &subject->targets);

	if (cpuset_is_empty(&destination)) {
		remedy_make_room(verdict, subject);
		return;
	}
	if (first)
		verdict_remedy(verdict, "echo %s > /proc/irq/%d/smp_affinity_list%s",
			       verdict_list(verdict, &destination), first->row->irq,
			       first->allows_housekeeping ? ""
							  : "   # a per-CPU queue refuses this");
	if (first || new_may_come)
		verdict_remedy(verdict, "envcheck tune --cpus %s   # moves all that can be moved",
			       verdict_list(verdict, &subject->targets));
	if (parameters)
		remedy_boot(verdict, subject, &subject->targets, parameters);
	if (by_exposure[EXPOSURE_BOUND].count || (fired->count && has_to_stay(fired->items)))
		verdict_remedy(verdict, "these IRQs fire only if a task on that CPU does I/O");
	if (!verdict->remedy.length)
		verdict_remedy(verdict, "nothing more to do: the masks are correct");
}

static void gather(const struct subject *subject, const struct interrupts *table,
		   struct suspects *by_exposure, struct verdict *verdict)
{
	const struct interrupts *rises = &subject->activity->interrupts;
	SCOPED(list_free_numbers)
	struct number_list immovable = read_immovable(subject->root, table, verdict);

	/* A capture's two tables can differ in their rows; the sampled one is the later. */
	const struct interrupts *listed = rises->row_count ? rises : table;

	for (size_t i = 0; i < listed->row_count; i++) {
		const struct interrupt *row = &listed->rows[i];
		const uint64_t irq = (uint64_t)row->irq;
		struct suspect suspect = { .row = row };

		if (!row->is_device)
			continue;

		/* The PC's legacy timer stays on CPU 0, whatever its mask says. */
		suspect.is_immovable =
			(irq == 0 && text_equal(row->name, "timer")) ||
			(immovable.count && bsearch(&irq, immovable.items, immovable.count,
						    sizeof(irq), compare_irqs));

		/* Also for one that fired: a capture needs its masks, to judge other targets. */
		enum exposure exposure = find_exposure(subject, &suspect, verdict);

		if (listed == rises)
			suspect.count = interrupts_on(rises, row, &subject->targets);
		if (suspect.count)
			exposure = EXPOSURE_FIRED;
		else if (i < table->row_count && table->rows[i].irq == row->irq)
			suspect.count = interrupts_on(table, &table->rows[i], &subject->targets);
		if (exposure != EXPOSURE_NONE)
			*ARRAY_PUSH(by_exposure[exposure].items, by_exposure[exposure].count) =
				suspect;
	}
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct host_activity *activity = subject->activity;
	struct suspects by_exposure[EXPOSURE_NONE] = { 0 };
	bool exposed = false;
	SCOPED(interrupts_free) struct interrupts table = { 0 };
	struct cpuset for_new = { 0 };
	struct error err;

	if (!verdict_required(verdict, interrupts_read(subject->root, &table, &err), &err))
		return;
	verdict_optional(verdict, activity->interrupts_rc, &activity->interrupts_err);
	gather(subject, &table, by_exposure, verdict);
	for (int exposure = 0; exposure < EXPOSURE_NONE; exposure++) {
		if (!by_exposure[exposure].count)
			continue;
		report((enum exposure)exposure, &by_exposure[exposure], activity->seconds, verdict);
		exposed = true;
	}
	verdict_optional(
		verdict,
		sysroot_read_mask(subject->root, &for_new, &err, "/proc/irq/default_smp_affinity"),
		&err);

	const bool new_may_come = cpuset_intersects(&for_new, &subject->targets);

	if (new_may_come)
		verdict_add(verdict, CHECK_WARN,
			    "default_smp_affinity lets new IRQs onto a target");
	if (exposed || new_may_come)
		advise(subject, by_exposure, new_may_come, verdict);
	if (verdict_is_clean(verdict))
		verdict_add(verdict, CHECK_PASS, "no device IRQ %s a target",
			    activity->interrupts_rc == 0 ? "fired on, or may go to," : "may go to");
	for (int exposure = 0; exposure < EXPOSURE_NONE; exposure++)
		free(by_exposure[exposure].items);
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
