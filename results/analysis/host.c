/* What follows from one host: the verdict of its checks, and the mitigations that it uses. */
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "results/analysis/analysis.h"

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

/* A file of /sys/devices/system/cpu/vulnerabilities also lists what is off, or not needed. */
static bool is_applied(const char *part)
{
	return *part && !strcasestr(part, "not affected") && !strcasestr(part, "vulnerable") &&
	       !strstr(part, ": disabled") && !text_after(part, "SMT ");
}

char *mitigations_in_use(const struct host *host)
{
	SCOPED(list_free_words) struct word_list names = { 0 };

	for (size_t i = 0; i < host->mitigations.count; i++) {
		const char *state = host->mitigations.items[i].value;
		const char *list = state ? strstr(state, "Mitigation: ") : NULL;
		SCOPED_FREE char *copy = alloc_string(list ? list + strlen("Mitigation: ") : NULL);

		for (char *rest = copy; rest;) {
			const char *part = text_trim(strsep(&rest, ",;"));

			if (is_applied(part) && !list_has_word(&names, part))
				list_add_word(&names, part);
		}
	}
	return names.count ? LIST_JOIN(names, ", ")
			   : alloc_string(host->mitigations.count ? "none" : NULL);
}
