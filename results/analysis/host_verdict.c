#include "results/analysis/host_verdict.h"

const struct validation *host_validation(const struct document *doc, const struct host *host)
{
	return host->validation || host != doc->hosts.items ? host->validation : doc->validation;
}

bool host_check_fails(const struct document *doc, const struct host *host,
		      const struct check_result *check)
{
	return !host_validation(doc, host) &&
	       (check->status == CHECK_FAIL ||
		((doc->strict || host->strict) && check->status != CHECK_PASS));
}

enum rule_status host_check_status(const struct document *doc, const struct host *host,
				   const struct check_result *check)
{
	if (host_check_fails(doc, host, check))
		return RULE_FAIL;
	if (check->status == CHECK_UNKNOWN && check->core && !host_validation(doc, host))
		return RULE_INCONCLUSIVE;
	return check->status == CHECK_PASS || check->status == CHECK_WARN ? RULE_PASS
									  : RULE_SKIPPED;
}

enum rule_status host_verdict(const struct document *doc, const struct host *host)
{
	const struct validation *validation = host_validation(doc, host);
	enum rule_status verdict = host->checks.count ? RULE_PASS : RULE_SKIPPED;

	if (validation)
		return validation->verdict;
	list_for_each(check, host->checks)
		verdict = rule_status_worse(verdict, host_check_status(doc, host, check));
	return verdict;
}
