/* How a host was booted. Read once, and shared by the facts, the checks and tuning. */
#pragma once

#include "envcheck/host/kernel/cmdline.h"
#include "envcheck/host/kernel/kernel.h"

struct isolation {
	struct cpuset by_boot;	 /* isolcpus=domain; may include offline CPUs */
	struct cpuset by_cpuset; /* a v2 isolated partition, or v1 cpusets without balancing */
	struct cpuset by_domain; /* SD_LOAD_BALANCE is cleared, as tuned does on RHEL 7 and 8 */
	struct cpuset
		off_init;      /* outside the affinity that every service inherits from process 1 */
	bool off_init_is_seen; /* else it is what the settings of systemd or tuned ask for */
	bool has_partitions;   /* the cpusets are those of cgroup v2 */
	bool from_cmdline;     /* sysfs was silent, so `by_boot` is what was asked for */
	bool is_partial;       /* other CPUs could be isolated too, as `why_partial` says */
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

/* The CPUs that are out of load balancing, and those that are reserved in any way. */
struct cpuset boot_isolated(const struct boot *boot, const struct cpuset *online);
struct cpuset boot_reserved(const struct boot *boot, const struct cpuset *online);

/* The cpuset that has a CPU for itself, or was meant to. Free it with cpuset_owner_free(). */
struct cpuset_owner {
	char *directory; /* NULL if there is none */
	char *partition; /* "isolated", "root invalid (why)"; NULL in cgroup v1 */
};

struct cpuset_owner cpuset_owner_find(struct sysroot *root, int cpu);
void cpuset_owner_free(struct cpuset_owner *owner);

/* The command that runs a program in that cpuset, which the caller frees. */
ALLOCATES char *cpuset_owner_entry(const struct cpuset_owner *owner);

/* The step of boot_read() that fills `possible`, `request` and `isolation`. */
void isolation_read(struct sysroot *root, const struct cpuset *online, struct boot *boot);

/* Its strings are static. Fails if the kernel's version is unknown, or a file is bad. */
int preempt_read(const struct boot *boot, struct preempt *preempt, struct error *err);

/* `word` as a static string if preempt= takes it on some kernel, else NULL. */
const char *preempt_mode_named(const char *word);
