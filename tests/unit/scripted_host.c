#include "tests/unit/scripted_host.h"

#include <string.h>

#include "common/random.h"
#include "lat/methods/method.h"

#define INTERVALS 5U
#define OVERHEAD_CYCLES 3000.0

struct scripted_host host;

double host_noise(void)
{
	return (double)random_below(&host.seed, 2001) / 1000 - 1;
}

void host_contend(struct moment *moment)
{
	moment->width = 4.2 + 1.2 * host_noise();
	moment->slowdown = 1.35 + 0.05 * host_noise();
}

static struct moment moment_of(const struct measurement *measurement, int cpu,
			       const struct run_log *log, bool is_interval)
{
	struct moment moment = {
		.point = (size_t)(measurement - host.measurements),
		.run = measurement->samples.count,
		.cpu = cpu,
		.probe = log->next_probe,
		.is_interval = is_interval,
		.clock_hz = HOST_HZ,
		.width = HOST_WIDTH + 0.01 * host_noise(),
		.call_cycles = 1400 + 40 * host_noise(),
		.slowdown = 1,
		.switch_factor = 1 + 0.01 * host_noise(),
		.cpu_share = 1,
		.step_ns = 1e6,
	};

	if (host.script)
		host.script(&moment);
	return moment;
}

static struct moment between_runs(void)
{
	return moment_of(host.measurements, 0, &(struct run_log){ 0 }, false);
}

static void probe_cpus(const struct measurement *measurement, int first, int cpus,
		       struct run_log *log)
{
	for (int cpu = first; cpu < first + cpus; cpu++) {
		const struct moment now = moment_of(measurement, cpu, log, false);
		const struct probe probe = { (float)now.clock_hz, (float)now.width,
					     (float)(now.call_cycles * now.slowdown) };

		LIST_ADD(log->probes,
			 ((struct cpu_probe){ probe, (uint16_t)cpu, (uint16_t)log->next_probe }));
	}
	log->next_probe++;
}

static int take_run(const struct measurement *measurement, struct sample *sample, struct run *run,
		    struct error *err)
{
	struct run_log *log = &sample->log;
	const struct moment start = moment_of(measurement, 0, log, false);
	const unsigned intervals = start.lmbench_method ? LMBENCH_REPETITIONS : INTERVALS;

	host.led[start.point] += host.runs++ % host.point_count == 0;
	for (unsigned i = 0; i < 2 * intervals; i++) {
		/* lat_ctx's method times all overheads first, in a process that is alone. */
		const bool is_hop = start.lmbench_method ? i >= intervals : i % 2 == 0;
		const bool is_apart = moment_of(measurement, 0, log, false).across_cpus &&
				      (is_hop || !start.lmbench_method);
		const int cpus = is_apart ? 2 : 1;

		if (i == 0 || (start.lmbench_method && i == intervals))
			probe_cpus(measurement, start.first_cpu, cpus, log);

		const struct moment first = moment_of(measurement, start.first_cpu, log, true);
		const struct moment last =
			moment_of(measurement, start.first_cpu + cpus - 1, log, true);
		const double cycles =
			OVERHEAD_CYCLES + (is_hop ? HOST_SWITCH_CYCLES * start.switch_factor : 0);

		LIST_ADD(
			log->intervals,
			((struct interval){
				cycles * fmax(first.slowdown, last.slowdown) / first.clock_hz * 1e9,
				is_hop ? INTERVAL_HOP : INTERVAL_OVERHEAD, log->next_probe }));
		host.now_ns += start.step_ns;
		probe_cpus(measurement, start.first_cpu, cpus, log);
	}
	sample->uses_vectors = start.uses_vectors;
	sample->log.realtime = start.realtime;
	sample->has_modes = start.unpinned;
	sample->on_one_cpu = !start.across_cpus && !start.unpinned;
	sample->load = start.load;
	sample->migrated = start.migrated;
	run->yields_per_hop = start.yields_per_hop > 0 ? start.yields_per_hop : NAN;
	run->cpu_share = sample->on_one_cpu || start.cpu_share < 1 ? start.cpu_share : NAN;
	return error_set(err, start.rc, "as scripted");
}

static double now_ns(UNUSED void *context)
{
	return host.now_ns;
}

static bool interrupted(UNUSED void *context)
{
	return host.now_ns >= host.interrupt_at_ns;
}

static bool others_runnable(UNUSED void *context)
{
	const struct moment now = between_runs();

	return host.without_proc || now.has_interference || now.sibling;
}

static bool find_busy(UNUSED void *context, struct cpuset *busy, struct cpuset *never_idle)
{
	const struct moment now = between_runs();

	*busy = *never_idle = (struct cpuset){ 0 };
	if (host.without_proc)
		return false;
	if (now.has_interference)
		cpuset_add(busy, host.busy_cpu);
	if (now.sibling)
		cpuset_add(busy, HOST_CORES);
	if (now.sibling == SIBLING_NEVER_IDLE)
		cpuset_add(never_idle, HOST_CORES);
	return true;
}

static char *name_task(UNUSED void *context, UNUSED int cpu)
{
	return alloc_string("hog (pid 7)");
}

int host_reset(UNUSED void **state)
{
	struct cpuset online = { 0 };

	for (size_t i = 0; i < HOST_MOST_POINTS; i++) {
		measurement_free(&host.measurements[i]);
		schema_clear(&point_schema, &host.points[i]);
	}
	cpu_speed_free(&host.speed);
	topology_free(&host.topology);
	memset(&host, 0, sizeof(host));
	for (int cpu = 0; cpu < 2 * HOST_CORES; cpu++)
		cpuset_add(&online, cpu);
	topology_init(&host.topology, &online);
	cpuset_for_each(cpu, &online)
		host.topology.cpus[cpu].core = cpu % HOST_CORES;
	host.rule = rule_start(&rule_usual_defaults);
	host.speed = (struct cpu_speed){ &host.topology, .least_width = 3.6, .usual_hz = HOST_HZ };
	host.interrupt_at_ns = INFINITY;
	host.take_run = take_run;
	return 0;
}

int host_play(script *play, size_t points)
{
	static const struct rounds_world world = { now_ns,	    interrupted, NULL,
						   others_runnable, find_busy,	 name_task };
	struct rounds rounds = { host.measurements, points, &host.rule,
				 &host.speed,	    &world, "governor" };
	struct error err;

	host.script = play;
	host.point_count = points;
	for (size_t i = 0; i < points; i++)
		host.measurements[i] = (struct measurement){
			host.take_run, .point = schema_init(&point_schema, &host.points[i])
		};
	for (size_t i = 1; host.compares && i < points; i++) {
		host.points[i].versus = schema_new(&versus_schema);
		host.points[i].versus->precision_percent = host.rule.precision_percent;
		host.measurements[i].reference = host.measurements;
		host.measurements[i - 1].next_in_group = &host.measurements[i];
	}

	const int rc = rounds_run(&rounds, &err);

	host.limit_ns = rounds.limit_ns;
	return rc;
}
