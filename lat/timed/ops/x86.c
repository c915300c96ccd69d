/* The instructions by which an x86 CPU tells which one it is. */
#include "lat/timed/ops/repeat.h"

#if defined(__x86_64__) || defined(__i386__)

#include <cpuid.h>

#define EDX_HAS_RDTSCP (1U << 27) /* of leaf 0x80000001 */
#define ECX_HAS_RDPID (1U << 22)  /* of leaf 7 */

static int rdtscp_open(UNUSED struct op_state *state, struct error *err)
{
	unsigned a, b, c, d;

	if (!__get_cpuid(0x80000001, &a, &b, &c, &d) || !(d & EDX_HAS_RDTSCP))
		return error_set(err, -EOPNOTSUPP, "this CPU has no rdtscp instruction");
	return 0;
}

static int rdtscp_loop(UNUSED struct op_state *state, uint64_t batches)
{
	OP_REPEAT(batches, __asm__ volatile("rdtscp" : : : "eax", "ecx", "edx"));
	return 0;
}

/* Trying it is not enough: an older CPU can take the same bytes for rdseed. */
static int rdpid_open(UNUSED struct op_state *state, struct error *err)
{
	unsigned a, b, c, d;

	if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(c & ECX_HAS_RDPID))
		return error_set(err, -EOPNOTSUPP, "this CPU has no rdpid instruction");
	return 0;
}

static int rdpid_loop(UNUSED struct op_state *state, uint64_t batches)
{
	unsigned long id;

	OP_REPEAT(batches, __asm__ volatile("rdpid %0" : "=r"(id)));
	return 0;
}

/* Leaf 1 holds the APIC id. The compiler's __cpuid() is not volatile in every release. */
static inline void read_apic_id(void)
{
	unsigned a = 1, b, c = 0, d;

	__asm__ volatile("cpuid" : "+a"(a), "=b"(b), "+c"(c), "=d"(d));
}

static int cpuid_loop(UNUSED struct op_state *state, uint64_t batches)
{
	OP_REPEAT(batches, read_apic_id());
	return 0;
}

#define ON_X86(...) __VA_ARGS__
#else
#define ON_X86(...) .lacking = "this is an x86 instruction"
#endif

const struct op rdtscp_op = { .name = "rdtscp", ON_X86(.open = rdtscp_open, .loop = rdtscp_loop) };
const struct op rdpid_op = { .name = "rdpid", ON_X86(.open = rdpid_open, .loop = rdpid_loop) };
const struct op cpuid_op = { .name = "cpuid", ON_X86(.loop = cpuid_loop) };
