#include "common/host/cpuset.h"

#define WORDS COUNT_OF(((struct cpuset *)0)->words)

static bool in_range(int cpu)
{
	return cpu >= 0 && (unsigned)cpu < LIMIT_CPUS;
}

static unsigned long bit_of(int cpu)
{
	return 1UL << (unsigned)cpu % CPUSET_WORD_BITS;
}

bool cpuset_has(const struct cpuset *set, int cpu)
{
	return in_range(cpu) && (set->words[(unsigned)cpu / CPUSET_WORD_BITS] & bit_of(cpu));
}

void cpuset_add(struct cpuset *set, int cpu)
{
	if (in_range(cpu))
		set->words[(unsigned)cpu / CPUSET_WORD_BITS] |= bit_of(cpu);
}

void cpuset_remove(struct cpuset *set, int cpu)
{
	if (in_range(cpu))
		set->words[(unsigned)cpu / CPUSET_WORD_BITS] &= ~bit_of(cpu);
}

struct cpuset cpuset_of(int cpu)
{
	struct cpuset set = { 0 };

	cpuset_add(&set, cpu);
	return set;
}

int cpuset_next(const struct cpuset *set, int after)
{
	if (!in_range(after + 1))
		return CPU_NONE;

	size_t at = (unsigned)(after + 1) / CPUSET_WORD_BITS;
	unsigned long word = set->words[at] & ~(bit_of(after + 1) - 1);

	while (!word && ++at < WORDS)
		word = set->words[at];
	return word ? (int)(at * CPUSET_WORD_BITS) + __builtin_ctzl(word) : CPU_NONE;
}

int cpuset_first(const struct cpuset *set)
{
	return cpuset_next(set, CPU_NONE);
}

int cpuset_last(const struct cpuset *set)
{
	for (size_t at = WORDS; at > 0; at--)
		if (set->words[at - 1])
			return (int)(at * CPUSET_WORD_BITS) - 1 -
			       __builtin_clzl(set->words[at - 1]);
	return CPU_NONE;
}

int cpuset_nth(const struct cpuset *set, unsigned index)
{
	cpuset_for_each(cpu, set)
		if (index-- == 0)
			return cpu;
	return CPU_NONE;
}

unsigned cpuset_count(const struct cpuset *set)
{
	unsigned count = 0;

	for (size_t at = 0; at < WORDS; at++)
		if (set->words[at])
			count += (unsigned)__builtin_popcountl(set->words[at]);
	return count;
}

bool cpuset_is_empty(const struct cpuset *set)
{
	return cpuset_first(set) == CPU_NONE;
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
	return memcmp(a->words, b->words, sizeof(a->words)) == 0;
}

bool cpuset_intersects(const struct cpuset *a, const struct cpuset *b)
{
	const struct cpuset both = cpuset_and(a, b);

	return !cpuset_is_empty(&both);
}

bool cpuset_is_subset(const struct cpuset *part, const struct cpuset *whole)
{
	const struct cpuset outside = cpuset_minus(part, whole);

	return cpuset_is_empty(&outside);
}

struct cpuset cpuset_and(const struct cpuset *a, const struct cpuset *b)
{
	struct cpuset result;

	for (size_t at = 0; at < WORDS; at++)
		result.words[at] = a->words[at] & b->words[at];
	return result;
}

struct cpuset cpuset_or(const struct cpuset *a, const struct cpuset *b)
{
	struct cpuset result;

	for (size_t at = 0; at < WORDS; at++)
		result.words[at] = a->words[at] | b->words[at];
	return result;
}

struct cpuset cpuset_minus(const struct cpuset *a, const struct cpuset *b)
{
	struct cpuset result;

	for (size_t at = 0; at < WORDS; at++)
		result.words[at] = a->words[at] & ~b->words[at];
	return result;
}
