#include "results/model/derived/versus.h"

#define VERSUS(...) FIELD(struct versus, __VA_ARGS__)
#define VERSUS_FIGURE(member) VERSUS(member, FIELD_RECORD, .schema = &figure_schema, .always = true)

static const struct field versus_fields[] = {
	VERSUS(point, FIELD_COUNT),
	VERSUS(precision_percent, FIELD_NUMBER),
	VERSUS(pairs, FIELD_COUNT),
	VERSUS(verdict, FIELD_CHOICE, .names = direction_name),
	VERSUS(contended, FIELD_FLAG, .always = true),
	VERSUS_FIGURE(switch_ns),
	VERSUS_FIGURE(switch_percent),
	VERSUS_FIGURE(hop_ns),
	VERSUS_FIGURE(hop_percent),
	{ 0 },
};
const struct schema versus_schema = { sizeof(struct versus), versus_fields };
