#include "envcheck/tune/tune.h"

#include <fcntl.h>

#include "common/child.h"

#define LATENCY_DEVICE "/dev/cpu_dma_latency"

struct temporary_tuning {
	struct journal *journal;
	pid_t guardian; /* positive once it runs */
};

/* The file, not memory, says what there is to undo. */
static int undo(struct temporary_tuning *tuning, struct error *err)
{
	size_t restored = 0;
	const int rc = journal_reload(tuning->journal, err);

	return rc < 0 ? rc
		      : tune_undo(sysroot_live(), tuning->journal, JOURNAL_TEMPORARY, &restored,
				  err);
}

static void undo_for_the_dead(void *context)
{
	struct temporary_tuning *tuning = context;
	struct error err;

	if (undo(tuning, &err) < 0)
		error_print(&err);
	journal_close(tuning->journal);
}

/*
 * The request keeps every CPU out of slower idle states for as long as its descriptor is open. The
 * guardian alone keeps that, so the request ends with it.
 */
static int start_guardian(struct temporary_tuning *tuning, int32_t latency_us, struct host *host,
			  struct error *err)
{
	SCOPED_CLOSE const int fd = open(LATENCY_DEVICE, O_WRONLY | O_CLOEXEC);
	const bool is_held =
		fd >= 0 && write(fd, &latency_us, sizeof(latency_us)) == sizeof(latency_us);

	if (!is_held)
		error_note("cannot write " LATENCY_DEVICE ": %s", strerror(errno));

	const int rc =
		guardian_start("tune-guardian", undo_for_the_dead, tuning, &tuning->guardian, err);

	if (rc == 0 && is_held)
		*LIST_PUSH(host->tuned) = alloc_printf("cpu_dma_latency: held at %d", latency_us);
	return rc;
}

static void record_changes(const struct tune_plan *plan, struct host *host)
{
	list_for_each(step, plan->steps) {
		const size_t applied = tune_plan_count(plan, step->knob, TUNE_APPLIED);
		const size_t left = tune_plan_count(plan, step->knob, TUNE_FIXED) +
				    tune_plan_count(plan, step->knob, TUNE_REFUSED);

		if (applied > 0)
			*LIST_PUSH(host->tuned) =
				alloc_printf("%s: %s (%zu of %zu)", step->knob->name,
					     step->knob->effect, applied, applied + left);
	}
}

static int tune(struct temporary_tuning *tuning, const struct cpuset *targets, struct host *host,
		struct error *err)
{
	SCOPED(topology_free) struct topology topology;
	SCOPED(tune_plan_free) struct tune_plan plan;

	topology_read(sysroot_live(), &topology);
	tune_plan_make(&plan, sysroot_live(), &topology, targets, &check_defaults, 0);

	int rc = start_guardian(
		tuning,
		idle_latency_to_hold_us(sysroot_live(), &plan.subject->housekeeping.siblings), host,
		err);

	if (rc == 0)
		rc = tune_apply(&plan, tuning->journal, JOURNAL_TEMPORARY, err);
	record_changes(&plan, host);
	return rc;
}

int temporary_tuning_begin(const struct cpuset *targets, struct host *host,
			   struct temporary_tuning **tuning, struct error *err)
{
	struct temporary_tuning *begun = alloc_zeroed(1, sizeof(*begun));
	struct error later;
	int rc = journal_open(sysroot_live(), &begun->journal, err);

	*tuning = NULL;
	if (rc == 0) {
		tune_recover(sysroot_live(), begun->journal);
		rc = tune(begun, targets, host, err);
	}
	if (rc == 0) {
		*tuning = begun;
		return 0;
	}
	if (temporary_tuning_end(begun, &later) < 0)
		error_print(&later);
	return rc;
}

int temporary_tuning_end(struct temporary_tuning *tuning, struct error *err)
{
	int rc = 0;

	if (!tuning)
		return 0;
	if (tuning->guardian > 0) {
		rc = undo(tuning, err);
		if (!guardian_dismiss(tuning->guardian))
			error_note("the process that held " LATENCY_DEVICE
				   " was killed during the run");
	}
	journal_close(tuning->journal);
	free(tuning);
	return rc;
}
