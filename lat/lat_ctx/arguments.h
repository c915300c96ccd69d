/* lat_ctx's command line and its variables, as scripts written for the original use them. */
#pragma once

#include "common/list.h"
#include "lat/methods/method.h"

struct arguments {
	uint64_t rings;
	uint64_t size_bytes;
	struct number_list counts; /* the caller frees it */
	struct lmbench_settings settings;
	bool wants_help;
	bool wants_version;
};

/* Both return 0, or -EINVAL with the cause. */
int arguments_parse(struct arguments *arguments, int argc, char *const *argv, struct error *err);
int arguments_read_environment(struct lmbench_settings *settings, struct error *err);

/*
 * For LMBENCH_SCHED: the CPU of `mask` for each task, ring after ring, which the caller frees; or
 * NULL if `setting` pins nothing. `online` is the number of CPUs online.
 */
int *lmbench_sched_choose(const char *setting, unsigned members, unsigned rings, unsigned online,
			  const struct cpuset *mask);
