/* The pictures of a latency test: its latency plot, and its spikes over time. */
#pragma once

#include "results/model/latency.h"
#include "results/report/report.h"

/* The records of one test, at least one. */
struct test_records {
	const struct latency_test_spec *test;
	LIST_OF(const struct latency *) of_cpus;
};

void test_records_sort_worst_first(struct test_records *records);
void latency_charts(struct report *report, const struct test_records *records);
