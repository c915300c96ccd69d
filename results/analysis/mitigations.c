#include "results/analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"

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
