/* ctxbench ops: what system calls and other small operations cost. */

#include "harness/measure/ops/ops.h"
#include "envcheck/host/subject.h"
#include "harness/commands/command.h"

/* The caller frees it. */
static char *describe(void)
{
	struct text about = { 0 };

	text_add(&about, "Measures what small operations cost on one pinned CPU, from an addition "
			 "to a context switch, and explains what the figures show. Without a NAME "
			 "it measures them all:");
	for (size_t i = 0; op_name(i); i++)
		text_add(&about, " %s%s", op_name(i), op_name(i + 1) ? "," : ".");
	return text_take(&about);
}

static int parse(struct job *job, int argc, char *const *argv, struct word_list *names,
		 struct error *err)
{
	SCOPED_FREE char *about = describe();
	const struct usage usage = {
		.name = "ctxbench ops",
		.most_used = "cpus output",
		.operands = "[NAME...]",
		.about = about,
		.examples = "  ctxbench ops\n"
			    "  ctxbench ops clock-vdso clock-syscall --cpus 6\n"
			    "  ctxbench ops -o ops.json -o ops.html\n",
	};
	const struct option_group groups[] = { JOB_OPTION_GROUPS(job), { 0 } };
	SCOPED(list_free_words) struct word_list operands = { 0 };
	int rc = options_parse(&usage, groups, argc, argv, &operands, err);

	for (size_t i = 0; i < operands.count && rc == 0; i++)
		rc = list_parse_words(operands.items[i], names, err);
	for (size_t i = 0; i < names->count && rc == 0; i++)
		if (choice_find(op_name, "operation", names->items[i], err) < 0)
			rc = -EINVAL;
	return rc;
}

/* Those that were named; else the baseline's; else all. */
static bool is_wanted(const struct job *job, const struct word_list *names, const struct op *op)
{
	if (names->count)
		return list_has_word(names, op->name);
	return !job->baseline.ops.count || ops_find(&job->baseline, op);
}

static enum guest read_guest(const struct job *job)
{
	SCOPED(cpuinfo_free) struct cpuinfo info;

	cpuinfo_read(job->machine.root, cpuset_first(&job->targets), &info, NULL);
	if (!info.flags)
		return GUEST_UNKNOWN;
	return cpuinfo_has_flag(&info, "hypervisor") ? GUEST_YES : GUEST_NO;
}

static int measure(struct job *job, const struct word_list *names, struct error *err)
{
	int rc = ops_begin(job, err);

	for (size_t i = 0; op_at(i) && rc == 0; i++)
		if (is_wanted(job, names, op_at(i)))
			rc = ops_add(job, op_at(i), err);
	if (rc == 0 && !job->result.doc.ops.count)
		rc = error_set(err, -EINVAL,
			       "the baseline has no operation that this release knows");
	if (rc < 0)
		return rc;
	rc = ops_measure(job, true, err);
	findings_draw(&job->result.doc, read_guest(job));
	return rc;
}

static enum status ops_main(int argc, char *const *argv)
{
	SCOPED(list_free_words) struct word_list names = { 0 };
	struct job job;
	struct error err;

	job_init(&job, &ops_defaults);

	int rc = parse(&job, argc, argv, &names, &err);

	if (rc == 0)
		rc = job_open(&job, &err);
	if (rc == 0)
		rc = measure(&job, &names, &err);
	return job_close(&job, rc, &err);
}

const struct command ops_command = { "ops",
				     "measure system calls, clocks and other small operations",
				     ops_main };
