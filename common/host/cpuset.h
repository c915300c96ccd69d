/* Sets of CPUs (or NUMA nodes) as plain values, and the kernel's two ways to write them. */
#pragma once

#include <limits.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/limits.h"

#define CPUSET_WORD_BITS (CHAR_BIT * sizeof(unsigned long))
#define CPU_NONE (-1)

/* Laid out as the kernel's masks are. { 0 } is the empty set. */
struct cpuset {
	unsigned long words[LIMIT_CPUS / CPUSET_WORD_BITS];
};

/* `cpu` is declared by the loop, as an int. */
#define cpuset_for_each(cpu, set) \
	for (int(cpu) = cpuset_first(set); (cpu) != CPU_NONE; (cpu) = cpuset_next(set, cpu))

/* A CPU that is negative or past the limit is in no set, and adding it does nothing. */
bool cpuset_has(const struct cpuset *set, int cpu);
void cpuset_add(struct cpuset *set, int cpu);
void cpuset_remove(struct cpuset *set, int cpu);
struct cpuset cpuset_of(int cpu);

/* These give CPU_NONE where there is no such CPU. */
int cpuset_first(const struct cpuset *set);
int cpuset_next(const struct cpuset *set, int after);
int cpuset_last(const struct cpuset *set);
int cpuset_nth(const struct cpuset *set, unsigned index);

unsigned cpuset_count(const struct cpuset *set);
bool cpuset_is_empty(const struct cpuset *set);
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);
bool cpuset_intersects(const struct cpuset *a, const struct cpuset *b);
bool cpuset_is_subset(const struct cpuset *part, const struct cpuset *whole);
struct cpuset cpuset_and(const struct cpuset *a, const struct cpuset *b);
struct cpuset cpuset_or(const struct cpuset *a, const struct cpuset *b);
struct cpuset cpuset_minus(const struct cpuset *a, const struct cpuset *b);

/*
 * The kernel's list grammar: a, a-b, a-b:used/group, all and N, between commas or white space.
 * `last_cpu` is what N means and the highest CPU allowed; with CPU_NONE, N and all are errors.
 */
int cpuset_parse_list(const char *text, int last_cpu, struct cpuset *set, struct error *err);

/* For a list that needs no error: NULL, or one that cannot be parsed, gives the empty set. */
static inline struct cpuset cpuset_of_list(const char *text)
{
	struct cpuset set;

	return text && cpuset_parse_list(text, CPU_NONE, &set, NULL) == 0 ? set
									  : (struct cpuset){ 0 };
}

/* Comma-separated 32-bit hexadecimal words, the highest first. */
int cpuset_parse_mask(const char *text, struct cpuset *set, struct error *err);

/* "0-3,8" and "1,0000010f". The caller frees the string. */
ALLOCATES char *cpuset_format_list(const struct cpuset *set);
ALLOCATES char *cpuset_format_mask(const struct cpuset *set);
