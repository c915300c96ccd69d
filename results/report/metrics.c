
#include <stdlib.h>

#include "results/report/report.h"

struct metric *metrics_add(struct metrics *metrics, int64_t host, double value, const char *name,
			   const char *help)
{
	struct metric *metric = LIST_PUSH(metrics->list);

	*metric = (struct metric){ name, help, host, .value = value, .low = NAN, .high = NAN };
	return metric;
}

void metric_label(struct metric *metric, const char *key, const char *value)
{
	if (value)
		LIST_ADD(metric->labels,
			 ((struct label){ alloc_string(key), alloc_string(value) }));
}

void metric_track(struct metric *metric, const char *format, ...)
{
	free(metric->benchmark);
	metric->benchmark = printable_take(TEXT_FORMATTED(format));
}

void metrics_free(struct metrics *metrics)
{
	for (size_t i = 0; i < metrics->list.count; i++) {
		struct metric *metric = &metrics->list.items[i];

		list_for_each(label, metric->labels) {
			free(label->key);
			free(label->value);
		}
		free(metric->labels.items);
		free(metric->benchmark);
	}
	free(metrics->list.items);
	*metrics = (struct metrics){ 0 };
}
