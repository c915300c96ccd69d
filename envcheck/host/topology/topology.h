/* A host's CPUs and NUMA nodes as plain data, which a test can fill by hand. */
#pragma once

#include "envcheck/host/sysroot/sysroot.h"

#define TOPOLOGY_UNKNOWN (-1)
#define TOPOLOGY_CACHE_LEVELS 4

/* Other work on a CPU, from the least reason to avoid it to the most. */
enum cpu_use {
	CPU_IDLE, /* or nobody has looked: topology_read() does not */
	CPU_SIBLING_BUSY,
	CPU_BUSY,
	CPU_SIBLING_TAKEN,
	CPU_TAKEN, /* it is reserved, and in use */
};

/* Any field can be TOPOLOGY_UNKNOWN. Two CPUs share a thing if its number is known and equal. */
struct topology_cpu {
	int core; /* the lowest CPU among its SMT siblings, itself included */
	int llc;  /* the lowest CPU among those that share its last cache */
	int package;
	int node;	    /* an id, not an index; unknown if no listed node has the CPU */
	int core_class;	    /* 0 is the fastest; known for all online CPUs or for none */
	int64_t interrupts; /* of devices, since boot */
	enum cpu_use use;
};

struct topology_node {
	int id;
	struct cpuset cpus;   /* online ones; empty for a node of memory alone */
	int64_t memory_bytes; /* 0 for a node without memory; or TOPOLOGY_UNKNOWN */
	int *distances;	      /* to each of the topology's nodes, by index; NULL if unknown */
};

struct topology {
	struct cpuset online;	   /* empty only for a tree that shows no CPU */
	struct cpuset isolated;	   /* online, and out of load balancing */
	struct cpuset reserved;	   /* those, and the others that are kept for special work */
	struct cpuset permitted;   /* online, and in this process's cpuset; in a tree, all online */
	struct topology_cpu *cpus; /* indexed by CPU number, up to the last online one */
	size_t cpu_count;
	LIST_OF(struct topology_node) nodes; /* by rising id; none where the host shows no NUMA */
	const char *class_source;	     /* what told the core classes apart; static */
};

/* Never fails: what the host does not show is unknown. Works without /proc and /sys. */
void topology_read(struct sysroot *root, struct topology *topology);

/* The CPUs of `online`, all permitted, with everything else unknown: a start for a test. */
void topology_init(struct topology *topology, const struct cpuset *online);
void topology_free(struct topology *topology);

/* NULL, and TOPOLOGY_UNKNOWN, where the host does not show it. Nodes are given by id. */
const struct topology_node *topology_find_node(const struct topology *topology, int id);
int topology_distance(const struct topology *topology, int from_node, int to_node);

/* The online CPUs that share their core with another CPU of `cpus`. */
struct cpuset topology_siblings(const struct topology *topology, const struct cpuset *cpus);

/* The sizes of `cpu`'s data or unified caches: level 1 first, 0 where absent or unknown. */
void topology_read_caches(struct sysroot *root, int cpu, uint64_t bytes[TOPOLOGY_CACHE_LEVELS]);

/*
 * The online CPUs of `among`, best first, in an array that the caller frees: idle ones, then
 * isolated ones, then the faster class, then fewer interrupts, then the higher number. Interrupt
 * counts within a factor of two of the quietest are a tie, so that the order holds from one command
 * to the next.
 */
ALLOCATES int *topology_rank(const struct topology *topology, const struct cpuset *among,
			     size_t *count);

/* The first of that ranking, or CPU_NONE. */
int topology_best_cpu(const struct topology *topology, const struct cpuset *among);

/*
 * The CPUs to check or tune: `list` as typed after --cpus, all of which must be online; for NULL
 * the reserved ones, else the best permitted one that is not CPU 0 or on its core.
 */
int topology_choose_targets(const struct topology *topology, const char *list,
			    struct cpuset *targets, struct error *err);
