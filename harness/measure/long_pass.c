#include "harness/measure/long_pass.h"

#include "common/clock.h"
#include "common/host/affinity.h"
#include "harness/invocation/job.h"

int long_pass_open(struct long_pass *pass, struct job *job, const struct planned_point *planned,
		   struct error *err)
{
	*pass = (struct long_pass){ 0 };

	const int rc = ring_setup_open(&pass->setup, job, planned, err);

	if (rc < 0)
		return rc;
	pass->cpus = pass->setup.cpus ? ring_pinned_cpus(&pass->setup.spec) : job->machine.roaming;
	pass->left_cpus = affinity_leave(&pass->cpus, &pass->own_cpus);
	return 0;
}

void long_pass_close(struct long_pass *pass)
{
	struct error ignored;

	progress_clear();
	if (pass->left_cpus)
		affinity_set(&pass->own_cpus, &ignored);
	ring_setup_close(&pass->setup);
}

static int show_progress(void *context, UNUSED struct error *err)
{
	const struct long_pass *pass = context;

	progress_show(pass->what, (double)(clock_now_ns() - pass->began_ns), pass->expected_ns);
	return 0;
}

void long_pass_announce(struct long_pass *pass, const char *what, double expected_ns)
{
	pass->what = what;
	pass->began_ns = clock_now_ns();
	pass->expected_ns = expected_ns;
	pass->setup.spec.tick = show_progress;
	pass->setup.spec.tick_context = pass;
	progress_show(what, 0, expected_ns);
}

bool long_pass_suits(const struct point *point)
{
	return point->host == 0 && !isnan(point->hop_ns.median) &&
	       (point->status == FIGURE_STABLE || point->status == FIGURE_UNSTABLE);
}
