/* What a host's checks add up to: the one verdict behind the exit status and every report. */
#pragma once

#include "results/model/document.h"

/* NULL for a host that no policy judged. If one did, only its rules decide the verdict. */
const struct validation *host_validation(const struct document *doc, const struct host *host);

/* What a check gives in the verdict. It is skipped where it is no pass, and yet does not count. */
enum rule_status host_check_status(const struct document *doc, const struct host *host,
				   const struct check_result *check);
bool host_check_fails(const struct document *doc, const struct host *host,
		      const struct check_result *check);
enum rule_status host_verdict(const struct document *doc, const struct host *host);
