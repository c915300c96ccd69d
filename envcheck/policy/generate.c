/* The policy that a golden host meets, as a file to edit. */

#include "common/utf8.h"
#include "envcheck/policy/policy.h"

#define LINE_COLUMNS 78U
#define comment(out, ...) utf8_put_line(out, "# ", __VA_ARGS__)

/* A host in service is busy, and one that only reports always passes. */
static bool is_worth_requiring(const struct check_result *check)
{
	return check->judged && !text_equal(check->id, "load");
}

static void write_checks(FILE *out, const struct host *host, const struct check_options *options)
{
	size_t column = strlen("require =");
	const char *separator = "";

	fprintf(out, "\n[checks]\ncpus = %s\nmax-exit-latency = %.9gus\n", host->cpus_target,
		options->idle_latency_ns / NS_PER_US);
	for (size_t i = 0; i < options->own_irqs.count; i++)
		fprintf(out, "%s%s%s", i ? ", " : "own-irqs = ", options->own_irqs.items[i],
			i + 1 == options->own_irqs.count ? "\n" : "");
	fputc('\n', out);
	comment(out, "Each of these must pass. 'envcheck --list' describes them.");
	fputs("require =", out);
	list_for_each(check, host->checks) {
		if (!check->core && (check->status != CHECK_PASS || !is_worth_requiring(check)))
			continue;
		column += strlen(", ") + strlen(check->id);
		fprintf(out, "%s%s %s", separator, column > LINE_COLUMNS ? "\n   " : "", check->id);
		if (column > LINE_COLUMNS)
			column = strlen("    ") + strlen(check->id);
		separator = ",";
	}
	fputc('\n', out);
	list_for_each(check, host->checks) {
		if (check->status != CHECK_PASS && is_worth_requiring(check))
			comment(out, "%s: %s (%s: %s)",
				check->core ? "Required, but not met here" : "Left out", check->id,
				check_status_name(check->status), check->summary);
	}
}

static bool holds_targets(const char *list, const struct host *host)
{
	const struct cpuset targets = cpuset_of_list(host->cpus_target);
	const struct cpuset cpus = cpuset_of_list(list);

	return cpuset_is_subset(&targets, &cpus);
}

/* The core checks are always required. What one of them fails for cannot be a rule as well. */
static const char *failed_check_of(const struct fact *fact, const struct host *host)
{
	const struct check_result *check =
		fact->changed_by ? host_check(host, fact->changed_by) : NULL;

	return check && check->status == CHECK_FAIL ? check->id : NULL;
}

static void write_fact(FILE *out, const struct fact *fact, const struct host *host)
{
	const char *value = host_fact(host, fact->name);
	const char *failed = failed_check_of(fact, host);

	if (value && fact->kind == FACT_CPUS && holds_targets(value, host))
		value = POLICY_TARGETS;

	/* The process may be another next time, and a list cannot hold every character. */
	const bool is_rule = value && !failed && fact->kind != FACT_PROCESS &&
			     !strpbrk(value, fact->kind == FACT_CPUS ? "" : ",#;\"'");
	char *line = alloc_printf("%s%s = %s", is_rule ? "" : "# ", fact->name, value ? value : "");
	SCOPED_FREE char *printable = utf8_take(line, UTF8_KEEP_PRINTABLE);

	if (value && failed)
		fprintf(out, "%-33s # must change for the check %s\n", printable, failed);
	else
		fprintf(out, "%-33s # %s%s\n", printable, value ? "" : "not shown: ", fact->about);
}

void policy_write(FILE *out, const struct host *host, const struct check_options *options)
{
	comment(out, "A policy made on %s. Remove what you do not care about, then run:",
		host->name ? host->name : "this host");
	comment(out, "  envcheck --policy FILE");
	comment(out, "Run that as the same user: some checks and facts show only to root.");
	write_checks(out, host, options);
	fputs("\n[facts]\n", out);
	comment(out,
		"The allowed values, separated by commas. For a list of CPUs, \"" POLICY_TARGETS
		"\" means that it");
	comment(out, "holds every target.");
	for (size_t i = 0; fact_at(i); i++)
		if (fact_at(i)->kind != FACT_WORDS)
			write_fact(out, fact_at(i), host);
	fputc('\n', out);
	comment(out, "The tests of 'ctxbench validate'. Keep those that resemble your work, and "
		     "set its");
	comment(out, "limits. Each also takes sched, max-p99 and max-p999.");
	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++)
		fprintf(out, "\n[%s]\n# The %s test: %s.\ntime = %gs\nmax = %gus\n",
			latency_tests[i].section, latency_tests[i].name, latency_tests[i].sample,
			POLICY_DEFAULT_TIME_NS / 1e9, POLICY_DEFAULT_MAX_NS / 1e3);
}
