/* How a policy's verdict and the status of a rule are shown. */
#pragma once

#include "results/model/document.h"
#include "results/report/report.h"

void validation_verdict(struct report *report, const struct document *doc, size_t host,
			const struct validation *validation);

/* "pass", "fail" or "unknown". */
const char *validation_tag(enum rule_status status);
