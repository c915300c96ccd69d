#include "results/model/derived/explanation.h"

#include "common/text.h"

CHOICE_NAMES(hop_part_name, "kernel-entry", "pipe", "switch", "wake-up", "address-space");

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
