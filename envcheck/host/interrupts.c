#include "envcheck/host/interrupts.h"

#include <ctype.h>

#include "common/parse.h"

#define BLANKS " \t\r"

static const char *skip_blanks(const char *cursor)
{
	while (*cursor == ' ' || *cursor == '\t' || *cursor == '\r')
		cursor++;
	return cursor;
}

static int parse_header(const char **cursor, struct interrupts *table, struct error *err)
{
	for (const char *digits; (digits = text_after(skip_blanks(*cursor), "CPU"));) {
		uint64_t cpu;

		if (!parse_digits(&digits, &cpu) || cpu >= LIMIT_CPUS ||
		    (table->cpus.count && (int)cpu <= table->cpus.items[table->cpus.count - 1]))
			break;
		*LIST_PUSH(table->cpus) = (int)cpu;
		*cursor = digits;
	}
	*cursor = skip_blanks(*cursor);
	if (!table->cpus.count || (**cursor && **cursor != '\n'))
		return error_set(err, -EBADMSG, "the first line does not name CPUs");
	return 0;
}

/* The handlers follow the chip, its line and the trigger: "IO-APIC 4-edge ttyS0". */
static char *handlers_of(char *tail)
{
	static const char *const triggers[] = { "-edge ", "-fasteoi ", "-level ", "-virq ",
						"-ipi ",  "-event ",   " Edge ",  " Level " };
	char *name = NULL;

	for (size_t i = 0; i < COUNT_OF(triggers); i++) {
		char *trigger = strstr(tail, triggers[i]);

		if (trigger && (!name || trigger + strlen(triggers[i]) > name))
			name = trigger + strlen(triggers[i]);
	}

	/* Older kernels name no trigger, and only a gap comes before the handlers: "GIC  29  twd".
	 */
	for (char *gap = name ? NULL : text_trim(tail); gap && (gap = strstr(gap, "  "));)
		name = ++gap;
	return name ? name : tail;
}

/*
 * By the start of a row's label or handler. Arm, POWER, RISC-V and Xen give numbers to what x86
 * lists as LOC, RES, CAL and PMI.
 */
static const struct per_cpu {
	const char *start;
	enum interrupt_kind kind;
} per_cpu[] = {
	{ "LOC", INTERRUPT_TIMER },
	{ "HVS", INTERRUPT_TIMER },
	{ "arch_timer", INTERRUPT_TIMER },
	{ "riscv-timer", INTERRUPT_TIMER },
	{ "clint-timer", INTERRUPT_TIMER },
	{ "twd", INTERRUPT_TIMER },
	{ "local_timer", INTERRUPT_TIMER },
	{ "mct_tick", INTERRUPT_TIMER },
	{ "armada_370_xp_per_cpu_tick", INTERRUPT_TIMER },
	{ "RES", INTERRUPT_IPI },
	{ "CAL", INTERRUPT_IPI },
	{ "IWI", INTERRUPT_IPI },
	{ "DBL", INTERRUPT_IPI },
	{ "IPI", INTERRUPT_IPI },
	{ "TLB", INTERRUPT_TLB },
	{ "arch_mem_timer" },
	{ "riscv-pmu" },
	{ "arm-pmu" },
	{ "arm_spe_pmu" },
	{ "vgic" },
	{ "kvm guest " },
};

static const struct per_cpu *find_per_cpu(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(per_cpu); i++)
		if (text_after(name, per_cpu[i].start))
			return &per_cpu[i];
	return NULL;
}

static void describe(struct interrupt *row, const char *rest)
{
	SCOPED_FREE char *tail = alloc_substring(rest, strcspn(rest, "\n"));
	const char *digits = row->label;
	uint64_t irq;
	const bool numbered = parse_digits(&digits, &irq) && !*digits && irq <= INT_MAX;

	row->irq = numbered ? (int)irq : INTERRUPT_NAMED;
	row->name = alloc_string(text_trim(numbered ? handlers_of(tail) : tail));

	const struct per_cpu *own = find_per_cpu(numbered ? row->name : row->label);

	/* A device's handler may well start like a label of x86's. */
	if (own && numbered && isupper((unsigned char)*own->start) &&
	    !text_equal(own->start, "IPI"))
		own = NULL;
	row->is_device = numbered && !own && !strstr(tail, "xen-percpu");
	row->kind = own ? own->kind : INTERRUPT_OTHER;
	if (strstr(tail, "xen-percpu") && text_after(row->name, "timer"))
		row->kind = INTERRUPT_TIMER;
}

static size_t take_counts(const char **cursor, uint32_t *counts, size_t most)
{
	size_t taken = 0;

	for (uint64_t count; taken < most; taken++) {
		const char *after = skip_blanks(*cursor);

		if (!parse_digits(&after, &count) || (*after && !isspace((unsigned char)*after)))
			break;
		counts[taken] = (uint32_t)count;
		*cursor = after;
	}
	return taken;
}

/* `counts` is room for one row. */
static int parse_row(const char *line, struct interrupts *table, uint32_t *counts,
		     struct error *err)
{
	const size_t label_length = strcspn(line, ":\n" BLANKS);
	const bool numbered = isdigit((unsigned char)*line);

	if (!label_length || line[label_length] != ':')
		return error_set(err, -EBADMSG, "a row is cut short or has no label");

	const char *cursor = line + label_length + 1;
	const size_t taken = take_counts(&cursor, counts, table->cpus.count);
	const char *tail = skip_blanks(cursor);
	const bool ended = strchr(tail, '\n');

	if (!numbered && taken == 1 &&
	    (*tail == '\n' || !*tail || (ended && table->cpus.count > 1)))
		return 0;
	if (taken < table->cpus.count || (numbered && !ended))
		return error_set(err, -EBADMSG, "row %.*s is cut short", (int)MIN(label_length, 20),
				 line);

	struct interrupt *row = LIST_PUSH(table->rows);

	row->label = alloc_substring(line, label_length);
	row->counts = alloc_copy(counts, taken, sizeof(*counts));
	describe(row, tail);
	return 0;
}

int interrupts_parse(const char *text, struct interrupts *table, struct error *err)
{
	*table = (struct interrupts){ 0 };

	int rc = parse_header(&text, table, err);
	SCOPED_FREE uint32_t *counts = alloc_zeroed(table->cpus.count + 1, sizeof(*counts));

	while (rc == 0 && (text = strchr(text, '\n'))) {
		text = skip_blanks(text + 1);
		if (*text && *text != '\n')
			rc = parse_row(text, table, counts, err);
	}
	if (rc == 0 && !table->rows.count)
		rc = error_set(err, -EBADMSG, "the table has no rows");
	if (rc < 0)
		interrupts_free(table);
	return rc;
}

int interrupts_read(struct sysroot *root, const char *moment, struct interrupts *table,
		    struct error *err)
{
	SCOPED_FREE char *text = NULL;
	int rc = sysroot_sample(root, moment, "/proc/interrupts", &text, err);

	*table = (struct interrupts){ 0 };
	if (rc < 0)
		return rc;
	rc = interrupts_parse(text, table, err);
	return rc < 0 ? error_wrap(err, rc, "/proc/interrupts") : 0;
}

void interrupts_free(struct interrupts *table)
{
	list_for_each(row, table->rows) {
		free(row->label);
		free(row->name);
		free(row->counts);
	}
	free(table->rows.items);
	free(table->cpus.items);
	*table = (struct interrupts){ 0 };
}

uint64_t interrupts_on(const struct interrupts *table, const struct interrupt *row,
		       const struct cpuset *cpus)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < table->cpus.count; i++)
		if (row->counts[i] && cpuset_has(cpus, table->cpus.items[i]))
			sum += row->counts[i];
	return sum;
}

int64_t interrupts_of_kind(const struct interrupts *table, enum interrupt_kind kind, int cpu)
{
	const struct cpuset one = cpuset_of(cpu);
	int64_t sum = -1;

	list_for_each(row, table->rows)
		if (row->kind == kind)
			sum = MAX(sum, 0) + (int64_t)interrupts_on(table, row, &one);
	return sum;
}

/* Both tables have their rows in one order, so the search starts after the last match. */
static const struct interrupt *find_row(const struct interrupts *table, const char *label,
					size_t *next)
{
	for (size_t i = 0; i < table->rows.count; i++) {
		const size_t at = (*next + i) % table->rows.count;

		if (text_equal(table->rows.items[at].label, label)) {
			*next = at + 1;
			return &table->rows.items[at];
		}
	}
	return NULL;
}

void interrupts_subtract(struct interrupts *later, const struct interrupts *earlier)
{
	size_t next = 0;

	for (size_t i = 0; i < later->rows.count; i++) {
		uint32_t *counts = later->rows.items[i].counts;
		const struct interrupt *old = find_row(earlier, later->rows.items[i].label, &next);

		for (size_t column = 0, at = 0; column < later->cpus.count; column++) {
			while (at < earlier->cpus.count &&
			       earlier->cpus.items[at] < later->cpus.items[column])
				at++;
			if (at == earlier->cpus.count ||
			    earlier->cpus.items[at] != later->cpus.items[column])
				counts[column] = 0; /* it was offline, and has kept older counts */
			else if (old && counts[column] - old->counts[at] <= INT32_MAX)
				counts[column] -= old->counts[at]; /* a wrap; more is a reset */
		}
	}
}
