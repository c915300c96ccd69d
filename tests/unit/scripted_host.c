#include "tests/unit/scripted_host.h"

#include <string.h>

#include "common/random.h"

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

static struct moment moment_of(const struct measurement *measurement, int cpu)
{
	struct moment moment = {
		.point = (size_t)(measurement - host.measurements),
		.run = measurement->samples.count,
		.cpu = cpu,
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

static void probe_cpus(const struct measurement *measurement, int cpus, struct run_log *log)
{
	for (int cpu = 0; cpu < cpus; cpu++) {
		const struct moment now = moment_of(measurement, cpu);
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
	const struct moment start = moment_of(measurement, 0);
	const int cpus = start.across_cpus ? 2 : 1;

	host.led[start.point] += host.runs++ % HOST_MOST_POINTS == 0;
	probe_cpus(measurement, cpus, &sample->log);
	for (unsigned i = 0; i < 2 * INTERVALS; i++) {
		const struct moment first = moment_of(measurement, 0);
		const double slowdown =
			fmax(first.slowdown, moment_of(measurement, cpus - 1).slowdown);
		const double cycles =
			OVERHEAD_CYCLES + (i % 2 ? 0 : HOST_SWITCH_CYCLES * start.switch_factor);

		LIST_ADD(sample->log.intervals,
			 ((struct interval){ cycles * slowdown / first.clock_hz * 1e9,
					     i % 2 ? INTERVAL_OVERHEAD : INTERVAL_HOP,
					     sample->log.next_probe }));
		host.now_ns += start.step_ns;
		probe_cpus(measurement, cpus, &sample->log);
	}
	sample->log.realtime = start.realtime;
	sample->has_modes = start.unpinned;
	sample->on_one_cpu = !start.across_cpus && !start.unpinned;
	sample->load = start.load;
	sample->migrated = start.migrated;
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
	return host.without_proc || moment_of(host.measurements, 0).has_interference;
}

static bool find_busy(UNUSED void *context, struct cpuset *busy)
{
	*busy = host.without_proc ? (struct cpuset){ 0 } : cpuset_of(host.busy_cpu);
	return !host.without_proc;
}

static char *name_task(UNUSED void *context, UNUSED int cpu)
{
	return alloc_string("hog (pid 7)");
}

int host_reset(UNUSED void **state)
{
	for (size_t i = 0; i < HOST_MOST_POINTS; i++) {
		measurement_free(&host.measurements[i]);
		schema_clear(&point_schema, &host.points[i]);
	}
	cpu_speed_free(&host.speed);
	memset(&host, 0, sizeof(host));
	host.rule = rule_start(&rule_usual_defaults);
	host.speed.least_width = 3.7;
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
