/* stamp_cost CPU: prints the median ratio of a stamped hop to a bare one, from rings in turn. */
#include <stdio.h>

#include "common/cli/program.h"
#include "common/parse.h"
#include "common/quantile.h"
#include "lat/ring/leader.h"
#include "lat/ring/ring.h"

#define PAIRS 300U
#define LAPS 1000U
#define STAMP_LAPS 4096U

static void lead(struct leader *leader, void *elapsed_ns)
{
	leader_warm_up(leader, NS_PER_MS);
	*(double *)elapsed_ns = (double)leader_time_laps(leader, LAPS);
}

static int measure(int cpu, struct error *err)
{
	const int cpus[] = { cpu, cpu };
	const struct ring_spec spec = { 2, 1, .transport = &pipe_transport, .cpus = cpus };
	double *elapsed_ns = shared_map(2, sizeof(*elapsed_ns), err);
	double ratios[PAIRS];
	int rc = elapsed_ns ? 0 : -ENOMEM;

	for (unsigned pair = 0; pair < PAIRS && rc == 0; pair++) {
		for (unsigned turn = 0; turn < 2 && rc == 0; turn++) {
			const unsigned stamped = (pair + turn) % 2;
			const struct ring_pass pass = { lead, &elapsed_ns[stamped],
							.stamp_laps = stamped * STAMP_LAPS };

			rc = ring_run(&spec, &pass, NULL, err);
		}
		ratios[pair] = elapsed_ns[1] / elapsed_ns[0];
	}
	if (rc == 0)
		printf("%.4f\n", quantile_median(ratios, PAIRS));
	shared_unmap(elapsed_ns);
	return rc;
}

int main(int argc, char **argv)
{
	struct error err = { "usage: stamp_cost CPU" };
	uint64_t cpu;

	program_start(argv);
	if (argc != 2 || parse_count(argv[1], 0, LIMIT_CPUS - 1, &cpu, &err) < 0 ||
	    measure((int)cpu, &err) < 0)
		return (int)program_fail(&err);
	return program_finish(STATUS_FINE);
}
