#include "harness/measure/ops/ops.h"

#include "common/units.h"

/* Above what the instruction takes on bare metal, and below the fastest exit to a hypervisor. */
#define CPUID_TRAP_NS 250.0
#define RDTSCP_TRAP_NS 150.0

/* One finding while it is being written. */
struct draft {
	const struct document *doc;
	enum guest guest;
	struct text text;
	bool warning;
	bool unstable, contended; /* it quotes a figure that is */
};

/* NULL unless it was measured. */
static const struct op_result *quote(struct draft *draft, const struct op *op)
{
	const struct op_result *result = ops_find(draft->doc, op);

	if (!op_result_is_measured(result))
		return NULL;
	draft->unstable |= !op_result_is_trusted(result);
	draft->contended |= result->contended;
	return result;
}

static struct quantity time_of(const struct op_result *result)
{
	return units_time(result->ns.median);
}

/* Names those of `ops`, which ends with NULL, whose proof came out as `call`. Gives their count. */
static size_t add_proved(struct draft *draft, const struct op *const *ops, const char *call)
{
	size_t count = 0;

	for (; *ops; ops++) {
		const struct op_result *result = ops_find(draft->doc, *ops);

		if (!result || !text_equal(result->system_call, call) || !quote(draft, *ops))
			continue;
		text_add_item(&draft->text, count++ ? " and " : " ", "%s (%s)", result->name,
			      time_of(result).text);
	}
	return count;
}

static void add_route(struct draft *draft, const struct op *const *ops, const struct op *forced_op,
		      const char *why_it_enters)
{
	struct text *text = &draft->text;
	size_t count = add_proved(draft, ops, OP_CALL_NONE);

	if (count)
		text_add(text,
			 " stay%s out of the kernel: a seccomp filter that traps every system call "
			 "caught none.",
			 count == 1 ? "s" : "");
	count = add_proved(draft, ops, OP_CALL_MADE);
	if (count)
		text_add(text, " enter%s the kernel: a seccomp filter trapped the system call. %s",
			 count == 1 ? "s" : "", why_it_enters);
	draft->warning = count > 0;
	if (add_proved(draft, ops, NULL))
		text_add(text, " may or may not enter the kernel: no seccomp filter can be set "
			       "here to prove it.");

	const struct op_result *forced = text->length ? quote(draft, forced_op) : NULL;

	if (forced)
		text_add(text, " As a real system call, it takes %s.", time_of(forced).text);
}

static void clock_route(struct draft *draft)
{
	add_route(draft, (const struct op *[]){ &clock_vdso_op, &gettimeofday_op, NULL },
		  &clock_syscall_op, "The clock source has no vDSO path, or the vDSO is off.");
}

static void getcpu_route(struct draft *draft)
{
	add_route(draft, (const struct op *[]){ &sched_getcpu_op, &getcpu_vdso_op, NULL },
		  &getcpu_syscall_op, "Neither rseq nor the vDSO provides it here.");
}

static void getpid_cache(struct draft *draft)
{
	const struct op_result *libc = quote(draft, &getpid_libc_op);
	const struct op_result *bare = quote(draft, &getpid_syscall_op);

	if (!libc)
		return;
	if (libc->system_call) {
		const bool caches = text_equal(libc->system_call, OP_CALL_NONE);

		text_add(&draft->text, "libc %s getpid: a seccomp filter trapped %s system call.",
			 caches ? "caches" : "does not cache", caches ? "no" : "its");
	} else if (bare) {
		text_add(&draft->text, "Judging only by its time, libc %s getpid.",
			 libc->ns.median < bare->ns.median / 4 ? "caches" : "does not cache");
	} else {
		return;
	}
	text_add(&draft->text, " It takes %s", time_of(libc).text);
	if (bare)
		text_add(&draft->text, ", and the direct system call %s", time_of(bare).text);
	text_add(&draft->text, ".");
}

static void add_trap(struct draft *draft, const struct op *op, double trap_ns)
{
	static const char *const slow[] = {
		[GUEST_UNKNOWN] = "is slow enough for a trap to a hypervisor, if there is one",
		[GUEST_NO] = "is slowed by microcode, or by a hypervisor that hides itself",
		[GUEST_YES] = "traps to the hypervisor",
	};
	const struct op_result *result = quote(draft, op);

	if (!result)
		return;

	const bool is_slow = result->ns.median > trap_ns;

	text_add(&draft->text, "%s %s: it takes %s, where bare metal takes under %s.", op->name,
		 is_slow ? slow[draft->guest] : "shows no sign of a trap to a hypervisor",
		 time_of(result).text, units_time(trap_ns).text);
	if (is_slow)
		text_add(&draft->text, " Keep it off hot paths.");
}

static void cpuid_trap(struct draft *draft)
{
	add_trap(draft, &cpuid_op, CPUID_TRAP_NS);
}

static void rdtscp_trap(struct draft *draft)
{
	add_trap(draft, &rdtscp_op, RDTSCP_TRAP_NS);
}

static void seccomp_cost(struct draft *draft)
{
	const struct op_result *with = quote(draft, &getpid_seccomp_op);
	const struct op_result *without = quote(draft, &getpid_syscall_op);

	if (!with || !without)
		return;

	const double added_ns = with->ns.median - without->ns.median;

	if (added_ns <= 0 || with->ns.ci_low <= without->ns.ci_high)
		text_add(&draft->text, "The time that a seccomp filter adds to a system call is "
				       "smaller than the noise");
	else
		text_add(&draft->text, "A short seccomp filter adds %s (%.0f%%) to a system call",
			 units_time(added_ns).text, 100 * added_ns / without->ns.median);
	text_add(&draft->text, ": %s with it, %s without.", time_of(with).text,
		 time_of(without).text);
}

static void batching_gain(struct draft *draft)
{
	static const struct op *const ways[] = { &readv_op, &io_uring_op, &mmap_op };
	const struct op_result *each = quote(draft, &read_each_op);
	SCOPED(text_free) struct text gains = { 0 };

	for (size_t i = 0; each && i < COUNT_OF(ways); i++) {
		const struct op_result *way = quote(draft, ways[i]);

		if (!way)
			continue;

		const double saved_ns = each->ns.median - way->ns.median;

		text_add_item(&gains, "; ", "%s %s %s (%.1f%%)", way->name,
			      saved_ns < 0 ? "adds" : "saves", units_time(fabs(saved_ns)).text,
			      100 * fabs(saved_ns) / each->ns.median);
	}
	if (gains.length)
		text_add(&draft->text,
			 "Compared with one system call for each small read (%s): %s.",
			 time_of(each).text, text_string(&gains));
}

/* The check has read them, and knows where each one costs. */
static void mitigations_paid(struct draft *draft)
{
	const struct check_result *check = host_check(draft->doc->hosts.items, "mitigations");
	const struct op_result *call = quote(draft, &getpid_syscall_op);

	if (call && check && check->status == CHECK_PASS)
		text_add(
			&draft->text,
			"Mitigations that cost time on this host: %s. A system call takes %s here.",
			check->observed, time_of(call).text);
}

void findings_draw(struct document *doc, enum guest guest)
{
	static const struct {
		const char *id;
		void (*write)(struct draft *draft); /* adds no text without evidence */
	} findings[] = {
		{ "clock-route", clock_route },	    { "getcpu-route", getcpu_route },
		{ "getpid-cache", getpid_cache },   { "cpuid-trap", cpuid_trap },
		{ "rdtscp-trap", rdtscp_trap },	    { "seccomp-cost", seccomp_cost },
		{ "batching-gain", batching_gain }, { "mitigations-paid", mitigations_paid },
	};

	for (size_t i = 0; i < COUNT_OF(findings); i++) {
		struct draft draft = { doc, guest };

		findings[i].write(&draft);
		if (draft.text.length)
			document_add_finding(doc, 0, findings[i].id, draft.warning, "%s%s",
					     text_string(&draft.text),
					     draft.unstable    ? " (From unstable figures.)"
					     : draft.contended ? " (From contended figures.)"
							       : "");
		text_free(&draft.text);
	}
}
