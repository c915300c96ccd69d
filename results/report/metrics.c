#include "results/report/metrics.h"

#include <stdlib.h>

#include "results/report/report.h"

struct metric *metrics_add(struct metrics *metrics, const struct metric_family *family,
			   int64_t host, double value)
{
	struct metric *metric = ARRAY_PUSH(metrics->list.items, metrics->list.count);

	*metric = (struct metric){ family, host, .value = value, .low = NAN, .high = NAN };
	return metric;
}

struct metric *metrics_add_figure(struct metrics *metrics, const struct metric_family *family,
				  int64_t host, const struct figure *figure,
				  enum figure_status status)
{
	const bool measured =
		status == FIGURE_STABLE || status == FIGURE_UNSTABLE || status == FIGURE_IMPORTED;
	struct metric *metric = metrics_add(metrics, family, host, measured ? figure->median : NAN);

	metric->low = figure->ci_low;
	metric->high = figure->ci_high;
	metric->caveat = status == FIGURE_UNSTABLE ? "unstable" : NULL;
	metric_label(metric, "status", figure_status_name(status));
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
	va_list args;

	va_start(args, format);
	free(metric->benchmark);
	metric->benchmark = printable_format(format, args);
	va_end(args);
}

void metrics_free(struct metrics *metrics)
{
	for (size_t i = 0; i < metrics->list.count; i++) {
		struct metric *metric = &metrics->list.items[i];

		for (size_t j = 0; j < metric->labels.count; j++) {
			free(metric->labels.items[j].key);
			free(metric->labels.items[j].value);
		}
		free(metric->labels.items);
		free(metric->benchmark);
	}
	free(metrics->list.items);
	*metrics = (struct metrics){ 0 };
}
