#include "harness/trace/replay.h"

#include "common/text.h"

#define DEEPEST 8U /* a task, a softirq, an interrupt, its handler, an NMI, and room to spare */
#define MEMO_BITS 12

struct member {
	int pid;
	int number;
};

struct cpu {
	struct slice stack[DEEPEST]; /* the running task, then what has interrupted it */
	unsigned depth;		     /* 0 until a switch or a mark shows who is there */
	uint64_t since_ns;	     /* of the top one's slice */
};

/* Who set something off. A table of these forgets one when another key takes its place. */
struct memo {
	uint64_t key;
	struct sender sender;
	char function[EVENT_NAME_BYTES]; /* of a worker's work item */
};

struct replay {
	slice_sink *sink;
	void *context;
	LIST_OF(struct member) members; /* by pid */
	struct cpu *cpus[LIMIT_CPUS];	/* NULL for one that is not watched */
	uint64_t visits;
	struct memos {
		struct memo ipis[1 << MEMO_BITS];    /* by CPU and function */
		struct memo works[1 << MEMO_BITS];   /* that are queued, by address */
		struct memo workers[1 << MEMO_BITS]; /* that are at work, by pid */
	} memos;
};

CHOICE_NAMES(actor_name, "idle", "member", "task", "interrupt", "softirq")

static struct memo *place_of(struct memo *table, uint64_t key)
{
	return &table[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MEMO_BITS)];
}

/* Its key is 0 if the table does not have it. */
static struct memo recall(struct memo *table, uint64_t key)
{
	const struct memo *memo = place_of(table, key);

	return memo->key == key ? *memo : (struct memo){ 0 };
}

/* Kernel addresses are all alike in their top bits. */
static uint64_t ipi_key(int cpu, uint64_t function)
{
	return function ^ ((uint64_t)cpu + 1) << 48;
}

/* A worker only does what it was asked to, so the sender is whoever queued its work item. */
static void remember_sender(struct replay *replay, struct memo *table, uint64_t key,
			    const struct trace_event *event)
{
	struct memo memo = { key, recall(replay->memos.workers, (uint64_t)event->pid).sender };

	if (!memo.sender.pid) {
		memo.sender.pid = event->pid;
		snprintf(memo.sender.name, sizeof(memo.sender.name), "%.15s", event->name);
	}
	*place_of(table, key) = memo;
}

ASCENDING(by_pid, struct member, pid)

int replay_member(const struct replay *replay, int pid)
{
	const struct member *member = LIST_SEARCH(replay->members, &(struct member){ pid }, by_pid);

	return member ? member->number : NO_MEMBER;
}

static void add_member(struct replay *replay, struct member member)
{
	if (replay_member(replay, member.pid) != NO_MEMBER)
		return;
	LIST_ADD(replay->members, member);
	LIST_SORT(replay->members, by_pid);
}

static struct slice *top_of(struct cpu *cpu)
{
	return cpu->depth ? &cpu->stack[cpu->depth - 1] : NULL;
}

static void end_slice(const struct replay *replay, struct cpu *cpu, uint64_t at_ns)
{
	struct slice *top = top_of(cpu);

	if (at_ns <= cpu->since_ns)
		return;
	if (top) {
		top->from_ns = cpu->since_ns;
		top->to_ns = at_ns;
		replay->sink(replay->context, top);
	}
	cpu->since_ns = at_ns;
}

static void set_name(struct slice *slice, const char *name)
{
	snprintf(slice->name, sizeof(slice->name), "%s", name);
}

static struct slice *begin_visit(struct replay *replay, struct cpu *cpu,
				 const struct trace_event *event, enum actor actor,
				 enum source_kind kind)
{
	struct slice *slice = &cpu->stack[cpu->depth++];

	*slice = (struct slice){
		.visit = ++replay->visits, .cpu = event->cpu, .actor = actor, .kind = kind
	};
	set_name(slice, event->name);
	return slice;
}

/* The way into a handler or a worker belongs to its first call. A later call is a new visit. */
static void begin_call(struct replay *replay, struct cpu *cpu, uint64_t at_ns,
		       enum source_kind kind, const char *function, struct sender sender)
{
	struct slice *top = top_of(cpu);

	if (top->has_called) {
		end_slice(replay, cpu, at_ns);
		top->visit = ++replay->visits;
	}
	top->has_called = true;
	top->kind = kind;
	top->sender = sender;
	if (*function)
		set_name(top, function);
}

static void on_switch(struct replay *replay, struct cpu *cpu, const struct trace_event *event)
{
	const int member = replay_member(replay, event->other);
	const struct memo work = recall(replay->memos.workers, (uint64_t)event->other);
	const enum actor actor = member != NO_MEMBER		  ? ACTOR_MEMBER
				 : event->other == EVENT_IDLE_PID ? ACTOR_IDLE
								  : ACTOR_TASK;

	end_slice(replay, cpu, event->at_ns);
	cpu->depth = 0;

	struct slice *task = begin_visit(replay, cpu, event, actor, SOURCE_TASK);

	task->number = actor == ACTOR_MEMBER ? member : event->other;
	if (actor == ACTOR_IDLE)
		set_name(task, SOURCE_NAME_IDLE);
	if (work.key)
		begin_call(replay, cpu, event->at_ns, SOURCE_WORKQUEUE, work.function, work.sender);
}

/* The switch to a member comes before the mark that tells us of it. */
static void on_member(struct replay *replay, struct cpu *cpu, const struct trace_event *event)
{
	add_member(replay, (struct member){ event->pid, event->other });
	if (cpu->depth && cpu->stack->actor == ACTOR_TASK && cpu->stack->number == event->pid) {
		cpu->stack->actor = ACTOR_MEMBER;
		cpu->stack->number = event->other;
	}
}

static enum source_kind kind_of_interrupt(const char *name)
{
	if (text_equal(name, "NMI"))
		return SOURCE_NMI;
	if (TEXT_MATCHES(name, "local_timer", "arch_timer"))
		return SOURCE_TIMER;
	if (TEXT_MATCHES(name, "reschedule", "irq_work", "IPI", "call_function*"))
		return SOURCE_IPI;
	return SOURCE_IRQ;
}

static void on_handler(struct replay *replay, struct cpu *cpu, const struct trace_event *event)
{
	end_slice(replay, cpu, event->at_ns);
	if (event->kind == EVENT_HANDLER_EXIT) {
		cpu->depth -= cpu->depth && top_of(cpu)->actor > ACTOR_TASK;
	} else if (cpu->depth < DEEPEST && event->kind == EVENT_SOFTIRQ_ENTRY) {
		begin_visit(replay, cpu, event, ACTOR_SOFTIRQ, SOURCE_SOFTIRQ);
	} else if (cpu->depth < DEEPEST) {
		struct slice *handler = begin_visit(replay, cpu, event, ACTOR_INTERRUPT,
						    kind_of_interrupt(event->name));

		if (text_equal(event->name, "reschedule"))
			handler->sender = recall(replay->memos.ipis, ipi_key(event->cpu, 0)).sender;
	}
}

/* The tick's function has had three names. */
static bool is_tick(const char *function)
{
	return text_equal(function, "tick_sched_timer") || text_after(function, "tick_nohz_");
}

/*
 * Some interrupts, such as a hypervisor's timer, have no events of their own: all that shows of one
 * is the moment of its call. But another task may call an IPI's function for its own CPU.
 */
static void on_function(struct replay *replay, struct cpu *cpu, const struct trace_event *event)
{
	const bool is_ipi = event->kind == EVENT_IPI_FUNCTION;
	const enum actor below = cpu->depth ? top_of(cpu)->actor : ACTOR_MEMBER;
	const struct memo sent =
		is_ipi ? recall(replay->memos.ipis, ipi_key(event->cpu, event->key))
		       : (struct memo){ 0 };

	if (below == ACTOR_TASK)
		return;
	if (below < ACTOR_TASK) {
		end_slice(replay, cpu, event->at_ns);
		set_name(begin_visit(replay, cpu, event, ACTOR_INTERRUPT, SOURCE_IRQ),
			 is_ipi ? "IPI" : "local_timer");
	}
	begin_call(replay, cpu, event->at_ns, is_ipi ? SOURCE_IPI : SOURCE_TIMER,
		   !is_ipi && is_tick(event->name) ? SOURCE_NAME_TICK : event->name, sent.sender);
	if (below < ACTOR_TASK) {
		end_slice(replay, cpu, event->at_ns + 1);
		cpu->depth--;
	}
}

/* `cpu` may be NULL. */
static void on_work_start(struct replay *replay, struct cpu *cpu, const struct trace_event *event)
{
	struct memo *worker = place_of(replay->memos.workers, (uint64_t)event->pid);

	*worker = (struct memo){ (uint64_t)event->pid,
				 recall(replay->memos.works, event->key).sender };
	memcpy(worker->function, event->name, sizeof(worker->function));
	if (cpu && cpu->depth == 1 && cpu->stack->actor == ACTOR_TASK)
		begin_call(replay, cpu, event->at_ns, SOURCE_WORKQUEUE, event->name,
			   worker->sender);
}

void replay_event(struct replay *replay, const struct trace_event *event)
{
	struct cpu *cpu = event->cpu < (int)LIMIT_CPUS ? replay->cpus[event->cpu] : NULL;
	struct memos *memos = &replay->memos;

	if (!cpu && event->kind < EVENT_FIRST_OF_EVERY_CPU)
		return;
	switch (event->kind) {
	case EVENT_MEMBER:
		on_member(replay, cpu, event);
		break;
	case EVENT_SWITCH:
		on_switch(replay, cpu, event);
		break;
	case EVENT_INTERRUPT_ENTRY:
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_HANDLER_EXIT:
		on_handler(replay, cpu, event);
		break;
	case EVENT_TIMER_FUNCTION:
	case EVENT_IPI_FUNCTION:
		on_function(replay, cpu, event);
		break;
	case EVENT_IPI_SENT:
		remember_sender(replay, memos->ipis, ipi_key(event->other, event->key), event);
		break;
	case EVENT_WORK_QUEUED:
		remember_sender(replay, memos->works, event->key, event);
		break;
	case EVENT_WORK_START:
		on_work_start(replay, cpu, event);
		break;
	case EVENT_WORK_END:
		*place_of(memos->workers, (uint64_t)event->pid) = (struct memo){ 0 };
		break;
	case EVENT_LOST: /* What is remembered may be out of date now. */
		memset(memos, 0, sizeof(*memos));
		if (cpu)
			cpu->depth = 0;
		break;
	default:
		break;
	}
}

void replay_flush(struct replay *replay, uint64_t at_ns)
{
	for (size_t i = 0; i < COUNT_OF(replay->cpus); i++)
		if (replay->cpus[i])
			end_slice(replay, replay->cpus[i], at_ns);
}

struct replay *replay_new(const struct cpuset *cpus, slice_sink *sink, void *context)
{
	struct replay *replay = alloc_zeroed(1, sizeof(*replay));

	replay->sink = sink;
	replay->context = context;
	cpuset_for_each(cpu, cpus)
		replay->cpus[cpu] = alloc_zeroed(1, sizeof(struct cpu));
	return replay;
}

void replay_free(struct replay *replay)
{
	if (!replay)
		return;
	for (size_t i = 0; i < COUNT_OF(replay->cpus); i++)
		free(replay->cpus[i]);
	free(replay->members.items);
	free(replay);
}
