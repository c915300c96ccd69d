/* Sampling the rate of context switches, while nothing of ours runs. */
#include <inttypes.h>
#include <sys/wait.h>

#include "common/cli/program.h"
#include "common/clock.h"
#include "common/launch.h"
#include "common/units.h"
#include "envcheck/host/activity.h"
#include "harness/measure/budget/budget.h"
#include "harness/tasks/tasks.h"
#include "results/model/document.h"

struct service {
	const struct budget_request *request;
	struct members members;
	struct polling polling;
	struct service_events events;
	struct launch launch;

	double sampled_ns;
	double stopped_ns; /* of a command, which is no part of that time */
	bool ended;	   /* all its processes, by themselves, and the sample with them */
	bool command_ended;

	/* The events' time lies within the sample, so they count more only if /proc missed some. */
	struct event_counts counted;
	double counted_ns;
};

#define MOST_BUSIEST 10U

static double per_second(const struct service *service, double count)
{
	return count * NS_PER_S / service->sampled_ns;
}

static double switches_of(struct task_counts counts)
{
	return counts.voluntary + counts.involuntary;
}

static double timeval_ns(struct timeval time)
{
	return (double)time.tv_sec * NS_PER_S + (double)time.tv_usec * NS_PER_US;
}

/* Each source can only miss something, so the higher count is the better one. */
static struct task_counts add_usage(struct task_counts seen, const struct rusage *usage)
{
	return (struct task_counts){
		fmax(seen.voluntary, (double)usage->ru_nvcsw),
		fmax(seen.involuntary, (double)usage->ru_nivcsw),
		fmax(seen.faults, (double)(usage->ru_minflt + usage->ru_majflt)),
		fmax(seen.cpu_ns, timeval_ns(usage->ru_utime) + timeval_ns(usage->ru_stime)),
	};
}

static double event_rate(const struct service *service, enum service_event_kind kind)
{
	return service->counted.of[kind] * NS_PER_S / service->counted_ns;
}

static double best_rate(const struct service *service, enum service_event_kind kind, double seen)
{
	const bool missed = isnan(seen) || service->counted.of[kind] > seen;

	return missed ? fmax(event_rate(service, kind), per_second(service, seen))
		      : per_second(service, seen);
}

static void add_part(struct budget *budget, const char *name, double rate)
{
	struct budget_part *part = LIST_ADD_RECORD(budget->parts, &budget_part_schema);

	part->name = alloc_string(name);
	part->per_second = rate;
}

static void add_rates(const struct service *service, struct budget *budget)
{
	const bool has_usage = service->command_ended && service->ended;
	const struct task_counts polled = polling_total(&service->polling);
	const struct task_counts seen =
		has_usage ? add_usage(polled, &service->launch.usage) : polled;
	const double seen_rate = per_second(service, switches_of(seen));
	const bool has_events = !isnan(service->counted.of[EVENT_SWITCHES]);

	budget->counted_by = alloc_string(has_events ? "perf" : "proc");
	budget->rate_per_second = best_rate(service, EVENT_SWITCHES, switches_of(seen));
	budget->faults_per_second = best_rate(service, EVENT_FAULTS, seen.faults);
	budget->cpu_percent = 100 * best_rate(service, EVENT_CPU_NS, seen.cpu_ns) / NS_PER_S;
	budget->syscalls_per_second = event_rate(service, EVENT_SYSCALLS);
	if (service->events.of[EVENT_SYSCALLS].refusal)
		budget->missing = alloc_printf("system calls: %s",
					       service->events.of[EVENT_SYSCALLS].refusal);
	budget->incomplete = !has_events && (service->polling.discards_children ||
					     (service->polling.lost_some && !has_usage));
	add_part(budget, "voluntary", per_second(service, seen.voluntary));
	add_part(budget, "involuntary", per_second(service, seen.involuntary));
	if (budget->rate_per_second > seen_rate)
		add_part(budget, BUDGET_OF_ENDED_TASKS, budget->rate_per_second - seen_rate);
}

/* Of two that switch alike, the one with more CPU time is the busier. */
static int by_switches(const void *left, const void *right)
{
	const struct task_counts a = task_counts(left), b = task_counts(right);

	return COMPARE(switches_of(b), switches_of(a)) ?: COMPARE(b.cpu_ns, a.cpu_ns);
}

/*
 * Only a thread that still runs has an exact count. The other switches might all be those of one
 * thread, so a thread with fewer cannot be called one of the busiest.
 */
static void add_busiest(const struct service *service, struct budget *budget)
{
	const struct polling *polling = &service->polling;
	SCOPED_FREE struct task *running = alloc_zeroed(polling->seen.count, sizeof(*running));
	double other_switches = round(budget->rate_per_second * service->sampled_ns / NS_PER_S);
	size_t count = 0;

	list_for_each(task, polling->seen) {
		if (task->is_running && task->look == polling->looks) {
			running[count++] = *task;
			other_switches -= switches_of(task_counts(task));
		}
	}
	qsort(running, count, sizeof(*running), by_switches);
	for (size_t i = 0; i < MIN(count, MOST_BUSIEST) && !budget->incomplete; i++) {
		const struct task_counts counts = task_counts(&running[i]);

		if (switches_of(counts) >= other_switches &&
		    (switches_of(counts) > 0 || counts.cpu_ns > 0))
			LIST_ADD(budget->busiest,
				 ((struct budget_thread){
					 (int64_t)running[i].pid, (int64_t)running[i].tid,
					 alloc_string(running[i].name),
					 per_second(service, switches_of(counts)),
					 per_second(service, counts.involuntary),
					 100 * counts.cpu_ns / service->sampled_ns }));
	}
}

/* It is threaded if most switches, or without any most threads, are in processes with several. */
static void add_shape(const struct polling *polling, struct budget *budget)
{
	const bool is_idle = switches_of(polling_total(polling)) == 0;
	double lead_of_threads = 0;

	budget->threads = (int64_t)polling->seen.count;
	budget->process_count = 0;
	list_for_each(task, polling->seen) {
		const double weight = is_idle ? 1 : switches_of(task_counts(task));

		budget->process_count += task->tid == task->pid;
		lead_of_threads += task->has_siblings ? weight : -weight;
		if ((int64_t)task->tid == budget->pid && !budget->process_name)
			budget->process_name = alloc_string(task->name);
	}
	budget->threaded = lead_of_threads > 0;
}

static void add_subject(const struct service *service, struct budget *budget)
{
	const struct budget_request *request = service->request;
	struct text command = { 0 };

	budget->rate_source = alloc_string(request->command  ? BUDGET_COMMAND
					   : request->cgroup ? BUDGET_CGROUP
							     : BUDGET_PROCESS);
	for (size_t i = 0; i < request->pids.count; i++)
		LIST_ADD(budget->pids, (int64_t)request->pids.items[i]);
	if (request->pids.count == 1)
		budget->pid = budget->pids.items[0];
	if (request->cgroup)
		budget->cgroup = alloc_string(service->members.cgroup);
	for (char *const *word = request->command; word && *word; word++) {
		text_add(&command, "%s", command.length ? " " : "");
		text_add_shell_word(&command, *word);
	}
	if (request->command)
		budget->command = text_take(&command);
}

static void add_findings(const struct service *service, const struct budget *budget,
			 struct document *doc)
{
	const int status = service->launch.status;

	if (service->ended && isfinite(budget_request_interval_ns(service->request)))
		document_add_finding(doc, 0, "process-ended", true,
				     "The service ended during the sample, so the rate covers only "
				     "the first %s.",
				     units_time(service->sampled_ns).text);
	if (budget->incomplete)
		document_add_finding(
			doc, 0, "threads-ended", true,
			"Threads or processes may have ended unseen, so the rate is a lower bound. "
			"Their last switches are not counted because %s.",
			service->events.of[EVENT_SWITCHES].refusal ?: "perf events failed");
	if (service->stopped_ns > NS_PER_MS)
		document_add_finding(
			doc, 0, "command-stopped", false,
			"The command was stopped for %s, which is left out of the sample.",
			units_time(service->stopped_ns).text);
	if (service->command_ended && status != 0 && !program_interrupted())
		document_add_finding(doc, 0, "command-failed", true,
				     "The command ended with %s %d.",
				     WIFEXITED(status) ? "status" : "signal",
				     WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
	if (service->command_ended && !service->ended)
		document_add_finding(
			doc, 0, "command-left-processes", true,
			"The command left processes running. They were sampled with it, "
			"and then ended. To sample them for longer, raise --interval.");
}

static void service_describe(const struct service *service, struct budget *budget,
			     struct document *doc)
{
	budget->sampled_ns = service->sampled_ns;
	add_subject(service, budget);
	add_shape(&service->polling, budget);
	add_rates(service, budget);
	add_busiest(service, budget);
	add_findings(service, budget, doc);
}

/* A thread's counts end with it, so a service is looked at often, as long as that costs little. */
#define LOOK_PERIOD_NS (50 * NS_PER_MS)
#define REST_PER_LOOK 9U

/* Each waking of ours adds two switches to the host's count. */
#define HOST_PERIOD_NS NS_PER_S

/* Ctrl-Z does not use it up. */
struct window {
	uint64_t start_ns;
	double length_ns;
};

static double elapsed_ns(const struct window *window)
{
	return (double)(program_running_ns() - window->start_ns);
}

static bool is_open(const struct window *window)
{
	return elapsed_ns(window) < window->length_ns && !program_interrupted();
}

static uint64_t next_sleep_ns(const struct window *window, uint64_t period_ns)
{
	const double left_ns = window->length_ns - elapsed_ns(window);

	return (uint64_t)fmin(fmax(left_ns, 0), (double)period_ns) + 1;
}

static void rest(const struct window *window, uint64_t period_ns)
{
	progress_show("sampling the switch rate", elapsed_ns(window), window->length_ns);
	clock_sleep_ns(next_sleep_ns(window, period_ns));
}

/* Since boot. */
static int switches_of_host(struct sysroot *root, uint64_t *count, struct error *err)
{
	struct cpu_times times;
	int rc = proc_stat_read(root, NULL, &times, err);

	free(times.items);
	*count = times.switches;

	/* A sandbox's /proc can hold a 0 for ever. */
	if (rc == -EBADMSG || (rc == 0 && !*count))
		rc = error_set(err, -ENODATA, "/proc/stat counts no switches here; give --rate");
	return rc;
}

static int sample_host(const struct machine *machine, double length_ns, struct budget *budget,
		       struct error *err)
{
	const struct window window = { program_running_ns(), length_ns };
	const uint64_t start_ns = clock_now_ns();
	uint64_t before = 0, after = 0;
	int rc = switches_of_host(machine->root, &before, err);

	if (rc < 0)
		return rc;
	do
		rest(&window, HOST_PERIOD_NS);
	while (is_open(&window));
	budget->sampled_ns = (double)(clock_now_ns() - start_ns);
	rc = switches_of_host(machine->root, &after, err);
	if (rc < 0)
		return rc;
	if (after <= before) /* our own sleep was one */
		return error_set(
			err, -ENODATA,
			"the count of switches in /proc/stat does not advance here; give --rate");
	budget->rate_source = alloc_string(BUDGET_HOST);
	budget->rate_per_second = (double)(after - before) * NS_PER_S / budget->sampled_ns;
	budget->cpus = cpuset_count(&machine->topology.online);
	return 0;
}

static int look(struct service *service, struct sysroot *root, struct error *err)
{
	SCOPED(list_free_numbers) struct number_list pids = members_list(&service->members, root);

	return polling_look(&service->polling, root, &pids, err);
}

static int find_members(struct service *service, struct sysroot *root, struct error *err)
{
	const struct budget_request *request = service->request;
	int rc = 0;

	if (request->cgroup)
		return members_set_cgroup(&service->members, root, request->cgroup, err);
	if (request->command) {
		rc = launch_prepare(&service->launch, request->command, err);
		service->members.keeper = (uint64_t)service->launch.keeper;
		return rc;
	}
	for (size_t i = 0; i < request->pids.count && rc == 0; i++)
		rc = members_add_process(&service->members, root, request->pids.items[i], err);
	return rc;
}

/* The events of a cgroup that holds us would count our own looks at /proc. */
static int open_events(struct service *service, const struct machine *machine, struct error *err)
{
	const struct members *members = &service->members;
	const int rc = look(service, machine->root, err);

	if (rc < 0)
		return rc;
	if (!service->polling.running)
		return error_set(err, -ESRCH, "there is no running process in %s",
				 members->cgroup ?: "the service");
	if (!members->cgroup || members->cgroup_holds_us ||
	    !events_open_cgroup(&service->events, machine->root, members->cgroup,
				&machine->topology.online))
		events_open_tasks(&service->events, machine->root, &service->polling);
	polling_free(&service->polling);
	return 0;
}

/* A command has the terminal to itself. What it leaves behind is followed for a usual interval. */
static void await_command(struct service *service, struct window *window, uint64_t period_ns)
{
	const enum launch_progress progress = launch_wait(
		&service->launch, service->command_ended ? LAUNCH_ALL_ENDED : LAUNCH_COMMAND_ENDED,
		next_sleep_ns(window, period_ns));

	service->command_ended = progress >= LAUNCH_COMMAND_ENDED;
	service->ended = progress == LAUNCH_ALL_ENDED;
	if (service->command_ended && isinf(window->length_ns))
		window->length_ns = fmax(BUDGET_INTERVAL_NS, elapsed_ns(window) + LOOK_PERIOD_NS);
}

static uint64_t service_clock_ns(const struct service *service)
{
	return service->request->command ? launch_running_ns(&service->launch) : clock_now_ns();
}

/* A cgroup may be empty for a while, as when its service restarts. */
static int follow(struct service *service, struct sysroot *root, struct error *err)
{
	const struct budget_request *request = service->request;
	struct window window = { program_running_ns(), budget_request_interval_ns(request) };
	const uint64_t start_ns = service_clock_ns(service);
	int rc = look(service, root, err);
	const struct event_counts first = events_read(&service->events);
	const uint64_t first_look_ns = service_clock_ns(service) - start_ns;
	uint64_t look_ns = first_look_ns;

	if (rc == 0 && request->command)
		rc = launch_go(&service->launch, request->command[0], err);
	for (bool is_last = false; rc == 0 && !is_last && !service->ended;) {
		const uint64_t period_ns = MAX(LOOK_PERIOD_NS, REST_PER_LOOK * look_ns);

		if (request->command)
			await_command(service, &window, period_ns);
		else
			rest(&window, period_ns);
		is_last = !is_open(&window);
		service->counted = events_read(&service->events);
		service->sampled_ns = (double)(service_clock_ns(service) - start_ns);
		look_ns = program_running_ns();
		rc = look(service, root, err);
		look_ns = program_running_ns() - look_ns;
		service->ended |= request->pids.count && !service->polling.running;
	}
	if (request->command) {
		const uint64_t now_ns = clock_now_ns();

		service->polling.lost_some |= launch_has_reaped(&service->launch);
		service->stopped_ns = (double)now_ns - (double)service_clock_ns(service);
	}
	service->counted_ns = service->sampled_ns - (double)first_look_ns;
	for (size_t kind = 0; kind < EVENT_KINDS; kind++)
		service->counted.of[kind] -= first.of[kind];
	return rc;
}

static int sample_service(struct job *job, const struct budget_request *request,
			  struct budget *budget, struct error *err)
{
	struct service service = { request };
	int rc = find_members(&service, job->machine.root, err);

	if (rc == 0)
		rc = open_events(&service, &job->machine, err);
	if (rc == 0)
		rc = follow(&service, job->machine.root, err);
	launch_end(&service.launch);
	if (rc == 0)
		service_describe(&service, budget, &job->result.doc);
	events_close(&service.events);
	polling_free(&service.polling);
	members_free(&service.members);
	return rc;
}

int sample_rate(struct job *job, const struct budget_request *request, struct budget *budget,
		struct error *err)
{
	const int rc = budget_request_service(request)
			       ? sample_service(job, request, budget, err)
			       : sample_host(&job->machine, budget_request_interval_ns(request),
					     budget, err);

	progress_clear();
	return rc;
}
