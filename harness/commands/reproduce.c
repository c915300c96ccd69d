/* ctxbench reproduce: measures here what was published elsewhere. */
#include <unistd.h>

#include "common/parse.h"
#include "envcheck/check/table.h"
#include "harness/commands/command.h"
#include "harness/measure/points.h"
#include "harness/plan/plan.h"
#include "results/analysis/reproduce.h"
#include "results/formats/input/input.h"
#include "results/formats/input/one_series.h"
#include "results/formats/lmbench/log/command.h"
#include "results/model/config.h"
#include "results/published/catalogue.h"

static const struct usage usage = {
	.name = "ctxbench reproduce",
	.most_used = "cpus dry-run output",
	.operands = "ID|FILE",
	.about = "Repeats a published measurement on this host, and shows the two sets of figures "
		 "side by side. It uses lat_ctx's own method, with the same sizes, process counts, "
		 "rings, pinning and scheduling policy. ID is one that 'ctxbench published' lists; "
		 "FILE is anything that 'ctxbench show' reads.",
	.examples =
		"  ctxbench reproduce phytium-n90-vhe\n"
		"  sudo ctxbench reproduce tuning-guide --cpus 6 --tune\n"
		"  ctxbench reproduce mail.txt --series after --placement same-cpu --format mail\n"
		"  ctxbench reproduce results/x86_64-linux-gnu/db1.0 -o db1.html\n",
};

/* What the author said only in prose. What no option gives is unknown. */
struct request {
	const char *series;
	struct config conditions;
};

static int set_placement(void *field, const char *value, struct error *err)
{
	struct config *conditions = field;
	struct settings settings;

	conditions->placement = (char *)value;
	return text_equal(value, PLACEMENT_BALANCED)
		       ? 0
		       : settings_parse_word(AXIS_PLACEMENT, value, &settings, err);
}

static int set_sched(void *field, const char *value, struct error *err)
{
	struct config *conditions = field;
	struct settings settings;
	const int rc = settings_parse_word(AXIS_SCHED, value, &settings, err);

	if (rc < 0)
		return rc;
	conditions->sched = (char *)settings.sched.name;
	conditions->priority = settings.sched.priority ? settings.sched.priority : UNKNOWN_COUNT;
	return 0;
}

static int set_rings(void *field, const char *value, struct error *err)
{
	uint64_t rings = 0;
	const int rc = parse_count(value, 1, LIMIT_TASKS, &rings, err);

	((struct config *)field)->rings = (int64_t)rings;
	return rc;
}

static const struct option_spec request_options[] = {
	{ "series", "NAME",
	  "the series of a FILE to use: give its caption, a part of its caption, or its number "
	  "(default: all)",
	  option_string, offsetof(struct request, series) },
	{ "placement", "NAME",
	  "how the author pinned the ring: same-cpu, unpinned, balanced or any other placement of "
	  "'ctxbench run'",
	  set_placement, offsetof(struct request, conditions) },
	{ "sched", "POLICY", "the author's scheduling policy, such as other or fifo:90", set_sched,
	  offsetof(struct request, conditions) },
	{ "rings", "N", "the number of rings that the author ran (lat_ctx -P)", set_rings,
	  offsetof(struct request, conditions) },
	{ 0 },
};

/* A model borrows its strings, and is overruled. A published point only has its gaps filled. */
static void apply_conditions(struct config *config, const struct config *given, bool is_model)
{
	if (given->placement && (is_model || !config->placement))
		config->placement = is_model ? given->placement : alloc_string(given->placement);
	if (given->sched && (is_model || !config->sched)) {
		config->sched = is_model ? given->sched : alloc_string(given->sched);
		config->priority = given->priority;
	}
	if (given->rings != UNKNOWN_COUNT && (is_model || config->rings == UNKNOWN_COUNT))
		config->rings = given->rings;
}

static int choose_series(const char *word, struct document *theirs, struct error *err)
{
	const int64_t host = one_series_find(theirs, word, err);
	struct document one;

	if (host < 0)
		return (int)host;
	one_series_copy(&one, theirs, host, true);
	document_clear(theirs);
	*theirs = one;
	return 0;
}

static int read_theirs(const char *operand, const char *series, struct document *theirs,
		       struct error *err)
{
	int rc = catalogue_find(operand, theirs, err);

	if (rc == 0 && series)
		return error_set(err, -EINVAL,
				 "--series is for a file; a published id is one series");
	if (rc != -ENOENT)
		return rc;
	if (!text_equal(operand, "-") && access(operand, F_OK) < 0 && errno == ENOENT)
		return error_wrap(err, rc, "'%s' is neither a published id nor a file", operand);
	document_clear(theirs);
	rc = input_read(operand, theirs, err);
	if (rc == 0 && series)
		rc = choose_series(series, theirs, err);
	return rc < 0 ? rc : agreement_prepare(theirs, input_name(operand), err);
}

/* A configuration that several of their hosts share is measured once. */
static int plan_rows(struct job *job, struct document *theirs, const struct config *given,
		     struct error *err)
{
	struct config_index seen = { .axes = AXES_ALL };
	const size_t count = theirs->reproduction->figures.count;
	SCOPED_FREE int64_t *planned = alloc_zeroed(count, sizeof(*planned));
	int rc = 0;

	for (size_t i = 0; i < count && rc == 0; i++) {
		struct reproduced *row = &theirs->reproduction->figures.items[i];

		apply_conditions(&theirs->points.items[row->published_index].config, given, false);

		struct point model = agreement_model(theirs, row);

		apply_conditions(&model.config, given, true);

		const size_t known = seen.firsts.count;
		const size_t number = config_index_add(&seen, &model);

		if (number == known) {
			planned[number] = (int64_t)job->result.doc.points.count;
			rc = plan_add(&job->plan, &model.config, err);
		}
		row->measured_index = planned[number];
	}
	config_index_free(&seen);
	return rc;
}

static int reproduce(struct job *job, const char *operand, const struct request *request,
		     struct error *err)
{
	struct document theirs;

	document_init(&theirs);

	int rc = read_theirs(operand, request->series, &theirs, err);

	if (rc == 0)
		rc = job_open(job, err);
	if (rc == 0)
		rc = plan_rows(job, &theirs, &request->conditions, err);
	if (rc == 0)
		rc = points_measure(job, err);

	/* Also after an interrupt: what was measured until then is still saved. */
	if (job->begun && !job->options.dry_run)
		agreement_conclude(&job->result.doc, &theirs, input_name(operand));
	document_clear(&theirs);
	return rc;
}

static int suggest(struct job *job, struct error *err)
{
	struct host *host = &job->result.doc.hosts.items[0];
	const int rc = job_open(job, err);

	if (rc < 0)
		return rc;
	host_describe(job->machine.root, &job->machine.topology, &job->machine.candidates, host);

	SCOPED_FREE char *nearest = catalogue_nearest(host);

	error_format(err, "name one file, or one id of 'ctxbench published'%s%s",
		     *nearest ? ". Nearest to this host: " : "", nearest);
	return -EINVAL;
}

static enum status reproduce_main(int argc, char *const *argv)
{
	SCOPED(list_free_words) struct word_list operands = { 0 };
	struct request request = { 0 };
	struct job job;
	struct error err;
	const struct option_group groups[] = {
		{ "Conditions that the source states in its text", request_options, &request },
		{ "Planning", job_plan_options, &job.options },
		JOB_OPTION_GROUPS(&job),
		{ 0 },
	};

	job_init(&job, &rule_usual_defaults);
	schema_init(&config_schema, &request.conditions);

	int rc = options_parse(&usage, groups, argc, argv, &operands, &err);

	if (rc == 0 && !operands.count)
		rc = suggest(&job, &err);
	if (rc == 0 && operands.count != 1)
		rc = error_set(&err, -EINVAL, "name one file, or one id of 'ctxbench published'");
	if (rc == 0)
		rc = reproduce(&job, operands.items[0], &request, &err);
	return job_close(&job, rc, &err);
}

const struct command reproduce_command = { "reproduce",
					   "repeat a published measurement on this host",
					   reproduce_main };
