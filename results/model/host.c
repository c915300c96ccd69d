#include "results/model/host.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"

CHOICE_NAMES(check_status_name, "unknown", "pass", "warn", "fail");

static const struct field irq_fields[] = {
	FIELD(struct check_irq, irq, FIELD_COUNT),
	FIELD(struct check_irq, name, FIELD_STRING),
	FIELD(struct check_irq, state, FIELD_STRING),
	FIELD(struct check_irq, count, FIELD_COUNT),
	FIELD(struct check_irq, per_second, FIELD_NUMBER),
	{ 0 },
};
const struct schema check_irq_schema = { sizeof(struct check_irq), irq_fields };

static const struct field task_fields[] = {
	FIELD(struct check_task, pid, FIELD_COUNT),
	FIELD(struct check_task, tid, FIELD_COUNT),
	FIELD(struct check_task, name, FIELD_STRING),
	FIELD(struct check_task, cpus, FIELD_STRING),
	FIELD(struct check_task, kernel_thread, FIELD_FLAG),
	{ 0 },
};
const struct schema check_task_schema = { sizeof(struct check_task), task_fields };

static const struct field check_fields[] = {
	FIELD(struct check_result, id, FIELD_STRING, .required = true),
	FIELD(struct check_result, status, FIELD_CHOICE, .names = check_status_name),
	FIELD(struct check_result, core, FIELD_FLAG),
	FIELD(struct check_result, judged, FIELD_FLAG, .always = true, .is_true = true),
	FIELD(struct check_result, cpus, FIELD_STRING, .always = true),
	FIELD(struct check_result, value, FIELD_STRING),
	FIELD(struct check_result, summary, FIELD_STRING),
	FIELD(struct check_result, observed, FIELD_STRING, .always = true),
	FIELD(struct check_result, why, FIELD_STRING),
	FIELD(struct check_result, remedy, FIELD_STRING, .always = true),
	FIELD(struct check_result, first_step, FIELD_STRING),
	FIELD(struct check_result, boot_line, FIELD_STRING),
	FIELD(struct check_result, brief_remedy, FIELD_STRING),
	FIELD(struct check_result, irqs, FIELD_RECORDS(&check_irq_schema)),
	FIELD(struct check_result, tasks, FIELD_RECORDS(&check_task_schema)),
	{ 0 },
};
const struct schema check_result_schema = { sizeof(struct check_result), check_fields };

static const struct field node_fields[] = {
	FIELD(struct host_node, id, FIELD_COUNT),
	FIELD(struct host_node, cpus, FIELD_STRING),
	FIELD(struct host_node, memory_bytes, FIELD_COUNT),
	{ 0 },
};
const struct schema host_node_schema = { sizeof(struct host_node), node_fields };

static const struct field cache_fields[] = {
	FIELD(struct host_cache, level, FIELD_COUNT),
	FIELD(struct host_cache, size_bytes, FIELD_COUNT),
	{ 0 },
};
const struct schema host_cache_schema = { sizeof(struct host_cache), cache_fields };

static const struct field host_fields[] = {
	FIELD(struct host, name, FIELD_STRING, .always = true),
	FIELD(struct host, source, FIELD_STRING),
	FIELD(struct host, kernel, FIELD_STRING, .always = true),
	FIELD(struct host, kernel_build, FIELD_STRING),
	FIELD(struct host, arch, FIELD_STRING),
	FIELD(struct host, cpu_model, FIELD_STRING, .always = true),
	FIELD(struct host, labels, FIELD_LABELS, .always = true),
	FIELD(struct host, cpus_online, FIELD_STRING, .always = true),
	FIELD(struct host, cpus_isolated, FIELD_STRING, .always = true),
	FIELD(struct host, cpus_target, FIELD_STRING),
	FIELD(struct host, nodes, FIELD_RECORDS(&host_node_schema)),
	FIELD(struct host, caches, FIELD_RECORDS(&host_cache_schema)),
	FIELD(struct host, boot_parameters, FIELD_STRING, .is_list = true),
	FIELD(struct host, mitigations, FIELD_LABELS),
	FIELD(struct host, facts, FIELD_LABELS),
	FIELD(struct host, tuned, FIELD_STRING, .is_list = true),
	FIELD(struct host, checks, FIELD_RECORDS(&check_result_schema), .always = true),
	FIELD(struct host, boot_line, FIELD_STRING),
	FIELD(struct host, boot_notes, FIELD_STRING, .is_list = true),
	FIELD(struct host, validation, FIELD_POINTER, .schema = &validation_schema),
	FIELD(struct host, explanation, FIELD_POINTER, .schema = &explanation_schema),
	FIELD(struct host, require_tuned, FIELD_FLAG),
	FIELD(struct host, strict, FIELD_FLAG),
	FIELD(struct host, started, FIELD_STRING),
	FIELD(struct host, boot_id, FIELD_STRING),
	{ 0 },
};
const struct schema host_schema = { sizeof(struct host), host_fields,
				    offsetof(struct host, later_keys) };

void host_set_label(struct host *host, const char *key, const char *value)
{
	for (size_t i = 0; i < host->labels.count; i++) {
		struct label *label = &host->labels.items[i];

		if (text_equal(label->key, key)) {
			free(label->value);
			label->value = alloc_string(value);
			return;
		}
	}
	LIST_ADD(host->labels, ((struct label){ alloc_string(key), alloc_string(value) }));
}

const char *labels_value(struct labels labels, const char *key)
{
	list_for_each(label, labels)
		if (text_equal(label->key, key))
			return label->value;
	return NULL;
}

const char *host_label(const struct host *host, const char *key)
{
	return labels_value(LABELS(host->labels), key);
}

const char *host_fact(const struct host *host, const char *name)
{
	return labels_value(LABELS(host->facts), name);
}

const struct check_result *host_check(const struct host *host, const char *id)
{
	list_for_each(check, host->checks)
		if (text_equal(check->id, id))
			return check;
	return NULL;
}

static double number_of(const char *value)
{
	char *end;
	const double number = strtod(value, &end);

	return end > value && !*end && isfinite(number) ? number : INFINITY;
}

int fact_compare(const char *a, const char *b)
{
	const double x = number_of(a), y = number_of(b);

	return isinf(x) && isinf(y) ? strcmp(a, b) : (x > y) - (x < y);
}
