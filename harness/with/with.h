/*
 * The axis `with`: conditions that members run under, such as a seccomp filter. Each is a file of
 * this folder and a row in with.c. What this host cannot do is -EOPNOTSUPP, with the reason.
 */
#pragma once

#include "harness/converge/measurement.h"
#include "harness/invocation/machine.h"

#define WITH_MOST_KINDS 16U

/* "seccomp+spin:1us", parsed. */
struct with_setting {
	unsigned kinds; /* a bit for each row */
	uint64_t arguments[WITH_MOST_KINDS];
};

/* One kind on one ring. It is the context of the kind's hook. */
struct with_use {
	const struct machine *machine;
	const struct ring_spec *spec;
	struct cpuset cpus; /* that members are pinned to */
	uint64_t argument;
	const void *variant;	 /* of the kind */
	void *state;		 /* the kind's own, from open() to close() */
	enum intended_load load; /* that open() has started */
	struct member_hook hook;
};

/* All but the name is optional. */
struct with_kind {
	const char *name;

	/* For NAME:ARGUMENT. The caller frees what format() gives. */
	const char *example;
	int (*parse)(const char *text, uint64_t *argument, struct error *err);
	char *(*format)(uint64_t argument);

	/* While planning: changes the ring, and says whether the host can do it. Neither acts. */
	void (*configure)(struct ring_spec *spec, uint64_t argument);
	int (*check)(const struct with_use *use, struct error *err);

	/* In the supervisor, around a ring's life. close() is called even if open() fails. */
	int (*open)(struct with_use *use, struct error *err);
	void (*close)(struct with_use *use);

	const void *variant;	 /* for functions that serve several kinds */
	struct member_hook hook; /* in each member: applies it, and confirms that it took effect */

	/* After a pass: the share of a CPU that its own task got, if that was too little; else NaN.
	 */
	double (*short_cpu_share)(const struct with_use *use);
};

extern const struct with_kind with_seccomp, with_ibpb, with_ssbd, with_vector, with_namespaces,
	with_cgroup, with_neighbour, with_spin;

choice_names with_name;

/* Also makes its changes to `spec`. */
int with_parse(const char *text, struct with_setting *with, struct ring_spec *spec,
	       struct error *err);

/* In the one way that a point keeps it. The caller frees it. */
ALLOCATES char *with_format(const struct with_setting *with);

/* For members of `spec` on `cpus`, which is empty if they are unpinned. */
int with_check(const struct with_setting *with, const struct machine *machine,
	       const struct ring_spec *spec, const struct cpuset *cpus, struct error *err);

/* Start from { 0 }. */
struct with_uses {
	struct with_use *uses;
	unsigned opened; /* a bit for each row */
	enum intended_load load;
};

/* Chains the hooks after `last`. Call with_close() whether or not this fails. */
int with_open(struct with_uses *uses, const struct with_setting *with,
	      const struct machine *machine, const struct ring_spec *spec, struct member_hook *last,
	      struct error *err);
void with_close(struct with_uses *uses);

/* After a pass. NaN, unless a task that was to run beside the ring was kept off its CPU. */
double with_short_cpu_share(const struct with_uses *uses);

/* After a libc call has failed: -EOPNOTSUPP, with "message: text of errno". */
#define with_refused(err, ...) ((void)error_errno(err, __VA_ARGS__), -EOPNOTSUPP)
