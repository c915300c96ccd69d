/* lat_ctx: the drop-in for LMbench's program of that name. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/cli/program.h"
#include "common/cli/version.h"
#include "common/host/affinity.h"
#include "common/host/host_files.h"
#include "common/text.h"
#include "lat/lat_ctx/arguments.h"
#include "lat/ring/cpu_claim.h"
#include "lat/ring/ring.h"

#define EXIT_USAGE 255

static const char usage[] =
	"Usage: lat_ctx [-P rings] [-W warmup] [-N repetitions] [-s kbytes] processes...\n";

static const char help[] =
	"\n"
	"Passes a token round a ring of processes, and prints the cost of one context\n"
	"switch in microseconds for each count, on standard error as LMbench does.\n\n"
	"Options:\n"
	"  -P rings                run this many rings at once (default 1)\n"
	"  -W warmup               warm up for this many microseconds before timing\n"
	"  -N repetitions          take the median of this many intervals (default 11)\n"
	"  -s kbytes               each process reads this much memory at each hop\n"
	"  --help                  print this help\n"
	"  --version               print the version\n\n"
	"Environment:\n"
	"  ENOUGH                  the length of an interval, in microseconds\n"
	"  TIMING_O                microseconds to subtract from each interval\n"
	"  LOOP_O                  microseconds to subtract from each iteration\n"
	"  LMBENCH_SCHED           pinning: SINGLE, BALANCED, BALANCED_SPREAD, UNIQUE,\n"
	"                          UNIQUE_SPREAD, 'CUSTOM a b', 'CUSTOM_UNIQUE a b'\n\n"
	"Examples:\n"
	"  lat_ctx 2 4 8 16\n"
	"  taskset -c 1 lat_ctx -s 64 2 4 8 16 24 32 64 96\n"
	"  LMBENCH_SCHED=BALANCED lat_ctx -P 4 2\n";

struct job {
	const struct arguments *arguments;
	struct cpuset mask;
	int *cpus;	   /* of the latest ring */
	struct text notes; /* for a person at a terminal; scripts must see the rows alone */
	bool claim_noted;
};

static struct ring_spec spec_for(struct job *job, unsigned members)
{
	const unsigned rings = (unsigned)job->arguments->rings;
	const long online = sysconf(_SC_NPROCESSORS_ONLN);

	free(job->cpus);
	/* Without /sys, libc may say 1 or count the mask. */
	job->cpus = lmbench_sched_choose(getenv("LMBENCH_SCHED"), members, rings,
					 MAX((unsigned)MAX(online, 1), cpuset_count(&job->mask)),
					 &job->mask);
	return (struct ring_spec){
		.members = members,
		.rings = rings,
		.transport = &pipe_transport,
		.working_set = { .bytes = job->arguments->size_bytes, .access = access_read },
		.cpus = job->cpus,
	};
}

static void claim_cpus(struct job *job, const struct ring_spec *spec)
{
	const struct cpuset used =
		cpuset_count(&job->mask) == 1 ? job->mask : ring_pinned_cpus(spec);
	struct cpu_claim other;

	if (cpu_claim_check(&used, &other) && !job->claim_noted) {
		text_add(&job->notes, "lat_ctx: another measuring command was using CPU %d\n",
			 other.cpu);
		job->claim_noted = true;
	}
}

static int measure_overhead(struct job *job, unsigned links, double *overhead_ns, struct error *err)
{
	const struct ring_spec spec = spec_for(job, 1);
	struct run_log log = { 0 };

	claim_cpus(job, &spec);

	const int rc = lmbench_overhead(&spec, &job->arguments->settings, links, &log, err);

	*overhead_ns = run_log_median_ns(&log, INTERVAL_OVERHEAD, ALL_PROBES);
	run_log_free(&log);
	return rc;
}

static int print_row(struct job *job, unsigned members, double overhead_ns, struct error *err)
{
	const struct ring_spec spec = spec_for(job, members);
	struct run_log log = { 0 };
	const int rc = lmbench_hop(&spec, &job->arguments->settings, &log, NULL, err);
	const double hop_ns = run_log_median_ns(&log, INTERVAL_HOP, ALL_PROBES);
	const double switch_us = (hop_ns - overhead_ns) / NS_PER_US;

	run_log_free(&log);
	claim_cpus(job, &spec);
	if (rc < 0)
		return rc;
	if (switch_us >= 0.005) /* what prints as 0.00 is not positive either */
		fprintf(stderr, "%u %.2f\n", members, switch_us);
	else
		text_add(&job->notes,
			 "lat_ctx: no row for %u: a hop took %.2f us, no more than the overhead\n",
			 members, hop_ns / NS_PER_US);
	return 0;
}

static int measure(const struct arguments *arguments, struct error *err)
{
	struct job job = { .arguments = arguments };
	uint64_t largest = 0;
	double overhead_ns = 0;

	for (size_t i = 0; i < arguments->counts.count; i++)
		largest = MAX(largest, arguments->counts.items[i]);

	int rc = rlimits_check_size(
		largest, arguments->rings, arguments->size_bytes,
		arguments->size_bytes ? (uint64_t)meminfo_available_bytes(&host_files_live) : 0,
		err);

	if (rc == 0)
		rc = affinity_get(&job.mask, err);
	if (rc == 0)
		rc = measure_overhead(&job, (unsigned)largest, &overhead_ns, err);
	if (rc == 0)
		fprintf(stderr, "\n\"size=%" PRIu64 "k ovr=%.2f\n", arguments->size_bytes / KIB,
			overhead_ns / NS_PER_US);
	for (size_t i = 0; i < arguments->counts.count && rc == 0 && !ferror(stderr); i++)
		rc = print_row(&job, (unsigned)arguments->counts.items[i], overhead_ns, err);
	if (isatty(STDERR_FILENO))
		fputs(text_string(&job.notes), stderr);
	text_free(&job.notes);
	free(job.cpus);
	return rc;
}

static int run(struct arguments *arguments, int argc, char *const *argv)
{
	struct error err;

	if (arguments_parse(arguments, argc, argv, &err) < 0) {
		fputs(usage, stderr);
		error_print(&err);
		return EXIT_USAGE;
	}
	if (arguments->wants_help)
		return printf("%s%s", usage, help) < 0;
	if (arguments->wants_version) {
		version_print("lat_ctx");
		return EXIT_SUCCESS;
	}
	program_catch_interrupts();
	if (arguments_read_environment(&arguments->settings, &err) == 0 &&
	    measure(arguments, &err) == 0)
		return ferror(stderr) ? EXIT_FAILURE : EXIT_SUCCESS;
	if (!program_interrupted())
		error_print(&err);
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct arguments arguments;

	program_start(argv);
	alloc_failure_status = EXIT_FAILURE;

	const int status = run(&arguments, argc, argv);

	list_free_numbers(&arguments.counts);
	return program_finish(status);
}
