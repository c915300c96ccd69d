/* A host's kernel: what uname says of it, how it was built, and how it was booted. */
#pragma once

#include "envcheck/host/sysroot/sysroot.h"

/* A string is NULL if unknown. */
struct kernel {
	struct sysroot *root;
	char *host_name;
	char *release; /* "6.1.0-13-amd64" */
	char *version; /* "#1 SMP PREEMPT_DYNAMIC ..." */
	char *arch;
	bool may_be_x86; /* false only if the host shows another architecture */
	bool may_be_arm; /* of 32 or 64 bits */
};

/* Fails, naming the file, if `version` is unknown. Always pair with kernel_free(). */
int kernel_read(struct sysroot *root, struct kernel *kernel, struct error *err);
void kernel_free(struct kernel *kernel);

/* Both are false if the release is unknown. */
bool kernel_is_before(const struct kernel *kernel, unsigned major, unsigned minor);
bool kernel_is_at_least(const struct kernel *kernel, unsigned major, unsigned minor);

/* Whether it is that stable release, or a later one of the same series. */
bool kernel_has_update(const struct kernel *kernel, unsigned major, unsigned minor,
		       unsigned update);

/* 193 for "4.18.0-193.el8" and `major` 8; 0 for any other kernel. */
uint64_t kernel_rhel_build(const struct kernel *kernel, unsigned major);

/* 1 if the kernel's configuration sets `option` ("CONFIG_X"), 0 if not, else -errno. */
int kernel_has_option(const struct kernel *kernel, const char *option);

/* Its value, which the caller frees; NULL if it is not set, and on failure. */
int kernel_read_option(const struct kernel *kernel, const char *option, char **value);

/* True if the kernel is known to have no such file. A tree may only have left it out. */
bool kernel_lacks(struct sysroot *root, const char *path);

/* The kernel's command line, split as the kernel splits it. */

struct boot_parameter {
	char *name;    /* as it was written */
	char *value;   /* NULL without "=" */
	bool for_init; /* after a lone "--", where the kernel does not look */
	bool split;    /* a CPU list that goes on after a space */
};

/* Only parameters that concern tuning, and misspellings of them: the rest can hold secrets. */
struct cmdline {
	struct boot_parameter *items;
	size_t count;
};

void cmdline_parse(const char *text, struct cmdline *cmdline);

/* On failure `cmdline` is empty. */
int cmdline_read(struct sysroot *root, struct cmdline *cmdline, struct error *err);
void cmdline_free(struct cmdline *cmdline);

/* In names, "-" equals "_". False of a parameter that is for init. */
bool cmdline_is(const struct boot_parameter *parameter, const char *name);

/* The value of the last `name`: "" if it has none, NULL if it is absent. */
const char *cmdline_value(const struct cmdline *cmdline, const char *name);

/* Whether `name` is given a value that the kernel takes for false: off, no, 0. */
bool cmdline_is_off(const struct cmdline *cmdline, const char *name);

/* The tuning parameter that this one was probably meant to be, or NULL if it is spelt right. */
const char *cmdline_misspelling_of(const struct boot_parameter *parameter);

/* "name=value", which the caller frees. */
ALLOCATES char *cmdline_format(const struct boot_parameter *parameter);

/* How a kernel differs from today's. */
struct isolation_rules {
	bool lacks_flags;	/* before 4.15 */
	bool lacks_managed_irq; /* before 5.6, when an unknown flag also voided the parameter */
	bool has_one_list;	/* before 5.18, all the parameters must name the same CPUs */
};

/* What isolcpus= and nohz_full= ask for, by the kernel's rules for flags and repeats. */
struct isolation_request {
	struct isolation_rules rules;
	struct cpuset domain;
	struct cpuset nohz;
	struct cpuset managed_irq;
	bool nohz_by_flag;  /* asked for by isolcpus=nohz, which needs CONFIG_NO_HZ_FULL */
	struct text faults; /* what the kernel would skip or drop, and why; the caller frees it */
};

/* `possible` gives N its meaning. The boot CPU is left out of a list that covers `present`. */
void cmdline_isolation(const struct cmdline *cmdline, const struct cpuset *possible,
		       const struct cpuset *present, struct isolation_rules rules,
		       struct isolation_request *request);

/* How a host was booted. Read once, and shared by the facts, the checks and tuning. */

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
