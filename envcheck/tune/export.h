/* Tuning that lasts: a systemd unit, or a profile for tuned. */
#pragma once

#include "envcheck/policy/policy.h"
#include "envcheck/tune/tune.h"

choice_names export_name;

/* Prints a plan that was made to last. `policy` is what it was made from. */
int export_print(size_t format, const struct tune_plan *plan, const struct policy *policy,
		 struct error *err);
