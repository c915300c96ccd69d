/* How a host was booted. Read once, and shared by the facts, the checks and tuning. */
#pragma once

#include "envcheck/host/kernel/cmdline.h"
#include "envcheck/host/kernel/kernel.h"

struct isolation {
	struct cpuset by_boot;	 /* isolcpus=domain; may include offline CPUs */
	struct cpuset by_cpuset; /* a v2 isolated partition, or v1 cpusets without balancing */
	bool from_cmdline;	 /* sysfs was silent, so `by_boot` is what was asked for */
	bool is_partial;	 /* other CPUs could be isolated too, as `why_partial` says */
	struct error why_partial;
};

/* The preemption mode in effect, from the best evidence that the host gives. */
struct preempt {
	const char *mode;   /* "none", "voluntary", "full" or "lazy"; NULL if unknown */
	const char *source; /* what told the mode */
	bool is_rt;
	bool is_preemptible; /* built for full or lazy alone */
	bool is_dynamic;     /* preempt= and debugfs can change the mode */
	bool refused;	     /* the kernel does not take the preempt= that it was given */
};

/* The CPUs whose tick can stop under one task, and those whose RCU callbacks run elsewhere. */
struct tickless {
	struct cpuset listed; /* by nohz_full, as sysfs shows it */
	struct cpuset cpus;   /* the same, unless `is_off` */
	struct cpuset offloaded;
	bool from_cmdline;	 /* sysfs is silent, so `listed` is what was asked for */
	bool is_off;		 /* nohz=off keeps the tick whatever else is set */
	bool offload_is_known;	 /* false without the command line */
	bool offload_is_unbuilt; /* rcu_nocbs= is given to a kernel that lacks it */
};

/* A part that could not be read is empty, and its code and error say why. */
struct boot {
	struct kernel kernel;
	int kernel_rc;
	struct error kernel_err;
	struct cpuset possible; /* those that a boot parameter may name */
	struct isolation_request request;
	struct isolation isolation;

	struct cmdline cmdline;
	int cmdline_rc;
	struct error cmdline_err;

	struct tickless tickless;
	int tickless_rc;
	struct error tickless_err;
};

void boot_read(struct sysroot *root, const struct cpuset *online, struct boot *boot);
void boot_free(struct boot *boot);

/* The step of boot_read() that fills `possible`, `request` and `isolation`. */
void isolation_read(struct sysroot *root, const struct cpuset *online, struct boot *boot);

/* Its strings are static. Fails if the kernel's version is unknown, or a file is bad. */
int preempt_read(struct sysroot *root, const struct boot *boot, struct preempt *preempt,
		 struct error *err);

/* `word` as a static string if preempt= takes it on some kernel, else NULL. */
const char *preempt_mode_named(const char *word);
