#include "results/analysis/host_verdict.h"

const struct validation *host_validation(const struct document *doc, const struct host *host)
{
	return host->validation || host != doc->hosts.items ? host->validation : doc->validation;
}

bool host_check_fails(const struct document *doc, const struct host *host,
		      const struct check_result *check)
{
	return !check->advisory && !host_validation(doc, host) &&
	       (check->status == CHECK_FAIL ||
		((doc->strict || host->strict) && check->status != CHECK_PASS));
}

enum host_verdict host_verdict(const struct document *doc, const struct host *host)
{
	enum host_verdict verdict = host->checks.count ? HOST_PASS : HOST_UNCHECKED;
	const struct validation *validation = host_validation(doc, host);

	if (validation && validation->verdict == RULE_PASS)
		return HOST_PASS;
	if (validation)
		return validation->verdict == RULE_FAIL ? HOST_FAIL : HOST_INCONCLUSIVE;
	list_for_each(check, host->checks) {
		if (host_check_fails(doc, host, check))
			return HOST_FAIL;
		if (check->core && check->status == CHECK_UNKNOWN)
			verdict = HOST_INCONCLUSIVE;
	}
	return verdict;
}

enum status host_verdict_status(const struct document *doc, const struct host *host)
{
	static const enum status statuses[] = {
		[HOST_INCONCLUSIVE] = STATUS_INCONCLUSIVE,
		[HOST_FAIL] = STATUS_FINDING,
	};

	return statuses[host_verdict(doc, host)];
}
