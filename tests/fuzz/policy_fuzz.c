/* The reader of policies. A refusal names the file; what it accepts can judge a host. */
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/text.h"
#include "envcheck/policy/policy.h"

/* No policy wants this value of every fact, so the remedies are made too. */
static void judge(const struct policy *policy)
{
	struct host host;

	schema_init(&host_schema, &host);
	host.cpus_target = alloc_string("2-3");
	for (size_t i = 0; fact_name(i); i++)
		LIST_ADD(host.facts,
			 ((struct label){ alloc_string(fact_name(i)), alloc_string("3") }));

	struct validation *validation = policy_judge(policy, &host);
	size_t facts = 0;

	list_for_each(rule, validation->rules) {
		facts += text_equal(rule->section, "facts");
		REQUIRE(!text_equal(rule->section, "checks") ||
			rule->status != RULE_PASS); /* none ran */
	}
	REQUIRE(facts == policy->checks.facts.count);
	schema_clear(&validation_schema, validation);
	free(validation);
	schema_clear(&host_schema, &host);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("policy", MFD_CLOEXEC);
	char *path = alloc_printf("/proc/self/fd/%d", fd);
	struct policy policy;
	struct error err;

	REQUIRE(fd >= 0 && write(fd, data, size) == (ssize_t)size);
	if (policy_read(path, &policy, &err) < 0)
		REQUIRE(text_after(err.message, path));
	else
		judge(&policy);
	policy_free(&policy);
	free(path);
	close(fd);
	return 0;
}
