#include "harness/latency/signoff.h"

#include <math.h>
#include <sys/wait.h>

#include "common/cli/program.h"
#include "common/clock.h"
#include "common/host/affinity.h"
#include "common/units.h"

#define HEAD_START_NS (250 * NS_PER_MS) /* so that the first sample is taken under load too */
#define LONGEST_PAUSE_NS 0.5e9		/* after Ctrl-Z, we do not stop at the same moment */
#define LEAST_FINAL_REST_NS 2e9

int load_plan(struct load *load, const char *command, const struct cpuset *housekeeping,
	      struct error *err)
{
	*load = (struct load){ command, *housekeeping };
	if (command && !command[strspn(command, " \t\n")])
		return error_set(err, -EINVAL, "--load: the command is empty");
	if (command && cpuset_is_empty(housekeeping))
		return error_set(
			err, -EINVAL,
			"--load needs a housekeeping CPU, but every CPU is a target; leave "
			"one out with --cpus");
	return 0;
}

/* The shell can outlive its workers, as in "worker & sleep 1000". */
static void look_for_work(struct load *load)
{
	SCOPED(list_free_numbers)
	struct number_list pids = members_list(&load->members, sysroot_live());
	uint64_t work = 0;

	list_for_each(pid, pids)
		work += clock_process_ns((pid_t)*pid);
	if (work != load->work) {
		load->work = work;
		load->worked_at_ns = load->ran_ns;
		load->longest_rest_ns = fmax(load->longest_rest_ns, load->rest_ns);
	}
	load->rest_ns = load->ran_ns - load->worked_at_ns;
}

static void look(struct load *load)
{
	if (load->state != LOAD_RUNNING || load->has_ended_early)
		return;
	load->ran_ns = (double)(program_running_ns() - load->own_began_ns);
	load->paused_ns =
		load->ran_ns - (double)(launch_running_ns(&load->launch) - load->began_ns);
	look_for_work(load);
	load->has_ended_early = launch_wait(&load->launch, LAUNCH_RUNNING, 0) != LAUNCH_RUNNING;
	if (!load->has_ended_early || program_interrupted())
		return;
	progress_clear();
	error_note("the load has ended before the tests, so the verdict cannot be a pass");
}

int load_start(struct load *load, struct error *err)
{
	if (!load->command)
		return 0;

	const int rc = affinity_set(&load->cpus, err)
			       ?: launch_prepare_shell(&load->launch, load->command, err)
			       ?: launch_go(&load->launch, "/bin/sh", err);

	if (rc < 0)
		return error_wrap(err, rc, "--load");
	load->state = LOAD_RUNNING;
	load->members.keeper = (uint64_t)load->launch.keeper;
	load->began_ns = launch_running_ns(&load->launch);
	load->own_began_ns = program_running_ns();
	launch_wait(&load->launch, LAUNCH_COMMAND_ENDED, HEAD_START_NS);
	look(load);
	return 0;
}

void load_stop(struct load *load)
{
	look(load);
	launch_end(&load->launch);
	members_free(&load->members);
	if (load->state == LOAD_RUNNING)
		load->state = LOAD_STOPPED;
}

/* NULL for a load that ran for the whole time. */
static char *shortfall_of(const struct load *load)
{
	const struct quantity time = units_time(load->ran_ns);
	const int status = load->launch.status;

	if (!load->has_ended_early && load->paused_ns > LONGEST_PAUSE_NS)
		return alloc_printf("it was suspended for %s", units_time(load->paused_ns).text);
	/* A load that works in bursts may end in one of its usual rests. */
	if (!load->has_ended_early &&
	    load->rest_ns > fmax(LEAST_FINAL_REST_NS, 2 * load->longest_rest_ns))
		return alloc_printf("none of its processes ran in the last %s",
				    units_time(load->rest_ns).text);
	if (!load->has_ended_early)
		return load->state == LOAD_STOPPED ? NULL
						   : alloc_string("the tests have not ended");
	if (load->state != LOAD_STOPPED)
		return alloc_printf("it ended within %s", time.text);
	return alloc_printf("it ended within %s, %s %d", time.text,
			    WIFSIGNALED(status) ? "by signal" : "with status",
			    WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

void load_judge(struct load *load, struct validation *validation)
{
	if (!load->command)
		return;
	look(load);

	SCOPED_FREE char *observed = shortfall_of(load);
	const enum rule_status status = observed ? RULE_INCONCLUSIVE : RULE_PASS;

	if (!observed)
		observed = alloc_printf("it ran for %s", units_time(load->ran_ns).text);
	validation->load = alloc_string(load->command);
	validation->load_cpus = cpuset_format_list(&load->cpus);
	validation_add(validation,
		       &(struct rule_result){
			       .section = "load",
			       .rule = "--load",
			       .status = status,
			       .cpus = validation->load_cpus,
			       .wanted = "that it outlasts the tests",
			       .observed = observed,
			       .remedy = load->has_ended_early
						 ? "give a command that stays in the foreground "
						   "until it is ended"
						 : NULL });
}
