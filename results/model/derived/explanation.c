#include "results/model/derived/explanation.h"

#include "common/text.h"

const struct hop_part_spec hop_parts[] = {
	[HOP_KERNEL_ENTRY] = { "kernel-entry", "the kernel's entry", "two empty system calls" },
	[HOP_PIPE] = { "pipe", "the pipe", "a write and a read, without a switch" },
	[HOP_SWITCH] = { "switch", "the bare switch", "a bare switch between two threads" },
	[HOP_WAKE_UP] = { "wake-up", "the wake-up", "blocking, and being woken" },
	[HOP_ADDRESS_SPACE] = { "address-space", "the address space",
				"processes instead of threads" },
};

struct hop_part_spec hop_part_spec(const char *name)
{
	for (size_t id = 0; id < HOP_PART_COUNT; id++)
		if (text_equal(name, hop_parts[id].name))
			return hop_parts[id];
	return (struct hop_part_spec){ name, name, "" };
}

static const struct field part_fields[] = {
	FIELD(struct hop_part, name, FIELD_STRING, .required = true),
	FIELD(struct hop_part, ns, FIELD_RECORD, .schema = &figure_schema, .always = true),
	FIELD(struct hop_part, reason, FIELD_STRING),
	{ 0 },
};
const struct schema hop_part_schema = { sizeof(struct hop_part), part_fields };

#define EXPLANATION(...) FIELD(struct explanation, __VA_ARGS__)

static const struct field explanation_fields[] = {
	EXPLANATION(status, FIELD_CHOICE, .names = figure_status_name),
	EXPLANATION(reason, FIELD_STRING),
	EXPLANATION(contended, FIELD_FLAG, .always = true),
	EXPLANATION(rounds, FIELD_COUNT),
	EXPLANATION(hop_ns, FIELD_RECORD, .schema = &figure_schema, .always = true),
	EXPLANATION(unknown_ns, FIELD_RECORD, .schema = &figure_schema),
	EXPLANATION(perf_pipe_ns, FIELD_RECORD, .schema = &figure_schema, .always = true),
	EXPLANATION(parts, FIELD_RECORDS(&hop_part_schema), .always = true),
	{ 0 },
};
const struct schema explanation_schema = { sizeof(struct explanation), explanation_fields };

const struct hop_part *explanation_part(const struct explanation *explanation, const char *name)
{
	list_for_each(part, explanation->parts)
		if (text_equal(part->name, name))
			return part;
	return NULL;
}
