/* What the views of hosts share: their checks, and the rules of a policy. */
#pragma once

#include "results/views/view.h"

/* The kernel parameters for all that fails, if there are any. */
void check_list_boot_line(struct report *report, const struct host *host);

void validation_verdict(struct report *report, const struct document *doc, size_t host,
			const struct validation *validation);

/* Each rule with its remedy, the worst first. `host` is optional, and explains its checks. */
void validation_list(struct report *report, const struct validation *validation, bool with_passes,
		     const struct host *host);

/* With a NULL `key`, any limit of the test; with an unknown `cpu`, on any. */
bool validation_breaks(const struct validation *validation, const struct latency_test_spec *test,
		       const char *key, int64_t cpu);

/* The names of the broken rules, or else of the unknown ones; "" for a pass. */
ALLOCATES char *validation_deciding_rules(const struct validation *validation);

/* "pass", "fail" or "unknown". */
const char *validation_tag(enum rule_status status);
