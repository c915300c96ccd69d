/* The part of the governor check that asks whether the targets get the speed that they request. */
#pragma once

#include "envcheck/check/check.h"

/* `steady` are the targets whose governor asks for one frequency. */
void throttling_judge(const struct subject *subject, const struct cpuset *steady,
		      struct verdict *verdict);
