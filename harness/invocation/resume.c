#include "harness/invocation/job.h"

#include "common/atomic_file.h"
#include "common/text.h"
#include "results/analysis/analysis.h"
#include "results/analysis/compare/compare.h"
#include "results/formats/format.h"
#include "results/model/config.h"

const struct option_spec resume_options[] = {
	{ "resume", "FILE",
	  "keep the stable points of this JSON result, measure the others and any new ones, and "
	  "write it again",
	  option_string, offsetof(struct job_options, resume) },
	{ 0 },
};

/* None of these runs a command, writes a file or changes the host: a file must not do that. */
static const char *const inherited_options[] = {
	"--cpus",   "--require-tuned", "--cv",	 "--min-time",	"--keep-all", "--baseline",
	"--versus", "--precision",     "--tail", "--tail-time", "--max-p999", "--counters",
};

static bool is_option(const char *word, const char *option)
{
	const char *rest = word ? text_after(word, option) : NULL;

	return rest && (!*rest || *rest == '=');
}

static bool has_option(const struct tool *tool, const char *option)
{
	list_for_each(word, tool->command)
		if (is_option(*word, option))
			return true;
	return false;
}

/* The recorded command gets them too, so that the next --resume finds them there. */
static int inherit_options(struct job *job, const struct usage *usage,
			   const struct option_group *groups, struct error *err)
{
	const struct tool *earlier = &job->resumed.tool;
	struct tool *own = &job->result.doc.tool;
	const size_t given = own->command.count;

	for (size_t i = 0; i < COUNT_OF(inherited_options); i++) {
		const size_t count =
			has_option(own, inherited_options[i]) ? 0 : earlier->command.count;
		char *const *words = earlier->command.items;

		for (size_t at = 0; at < count; at++) {
			if (!is_option(words[at], inherited_options[i]))
				continue;

			/* The command has no operands, so a word without a dash is a value. */
			const char *value = at + 1 < count ? words[at + 1] : NULL;

			LIST_ADD(own->command, alloc_string(words[at]));
			if (value && (*value != '-' || !value[1]))
				LIST_ADD(own->command, alloc_string(value));
		}
	}
	return options_parse(usage, groups, (int)(own->command.count - given + 1),
			     own->command.items + given - 1, NULL, err);
}

static int read_sweep(const char *path, struct document *doc, struct error *err)
{
	const int rc = input_read(path, doc, err);

	if (rc < 0)
		return rc;
	if (!atomic_file_release(path, "json") || doc->hosts.count != 1 || !doc->points.count ||
	    !(text_equal(doc->tool.subcommand, "run") ||
	      text_equal(doc->tool.subcommand, "matrix")))
		return error_set(err, -EINVAL,
				 "%s is not a JSON file that 'ctxbench run' or 'matrix' has saved",
				 input_name(path));
	list_for_each(point, doc->points)
		if (config_unusual(point) & AXIS_BIT(AXIS_UNKNOWN))
			return error_set(err, -EINVAL, "%s has points of a later release", path);
	return 0;
}

/* An interrupted --resume of a complete file has saved its progress beside that file. */
static void take_up_progress(struct job *job)
{
	SCOPED_FREE char *path = output_partial_path(job->options.resume);
	SCOPED(document_clear) struct document progress;
	struct document file = job->resumed;
	struct error ignored;

	if (read_sweep(path, &progress, &ignored) < 0 || !has_option(&progress.tool, "--resume") ||
	    !text_equal(progress.started, file.started) ||
	    progress.points.count < file.points.count)
		return;
	error_note("going on from '%s'", path);
	job->resumed = progress;
	progress = file;
}

int resume_open(struct job *job, const struct usage *usage, const struct option_group *groups,
		struct error *err)
{
	const char *path = job->options.resume;

	if (!path)
		return 0;
	if (read_sweep(path, &job->resumed, err) < 0)
		return error_wrap(err, -EINVAL, "--resume");
	job->resumes_whole = !job->resumed.partial && job->resumed.kind != DOCUMENT_PLAN;
	if (job->resumes_whole)
		take_up_progress(job);
	if (!job->options.dry_run)
		LIST_ADD(job->result.output.files,
			 ((struct output_file){ format_of_path("result.json"), path }));
	if (inherit_options(job, usage, groups, err) < 0)
		return error_wrap(err, -EINVAL, "the command that is recorded in %s", path);
	return 0;
}

static bool has_figures(const struct document *doc)
{
	list_for_each(point, doc->points)
		if (point_is_measured(point))
			return true;
	return false;
}

static bool mixes_figures(const struct job *job)
{
	return has_figures(&job->resumed) && !job->options.dry_run;
}

/* A check is an observation, which may differ from one minute to the next. A setting may not. */
static int judge_difference(const struct job *job, const struct host_difference *difference,
			    struct error *err)
{
	const char *then = difference->base_value, *now = difference->new_value;
	const bool is_tuning = text_equal(difference->name, "tuned");
	const bool is_identity = text_equal(difference->kind, "host") && !is_tuning;

	if (!then || !now || !(is_identity || mixes_figures(job)) || (is_tuning && *then && *now) ||
	    text_equal(difference->kind, "check") || text_equal(difference->kind, "label") ||
	    text_equal(difference->name, "cpus_target"))
		return 0;
	if (is_tuning)
		return error_set(err, -EINVAL, "%s was measured %s --tune", job->options.resume,
				 *then ? "with" : "without");
	return error_set(err, -EINVAL,
			 "%s is from another host, kernel or setting: its %s is '%s', and "
			 "here it is '%s'",
			 job->options.resume, difference->name, then, now);
}

/* The checks stand for all points, so one that did not pass for the earlier ones still does not. */
static void keep_worse_checks(struct job *job)
{
	struct document *doc = &job->result.doc;
	const struct host *earlier = job->resumed.hosts.items;

	for (size_t i = 0; i < doc->hosts.items[0].checks.count; i++) {
		struct check_result *now = &doc->hosts.items[0].checks.items[i];
		const struct check_result *then = host_check(earlier, now->id);
		const enum rule_status status = host_check_status(doc, doc->hosts.items, now);
		const enum rule_status was =
			then ? host_check_status(&job->resumed, earlier, then) : status;

		if (was == RULE_PASS || rule_status_worse(status, was) == status)
			continue;
		document_add_finding(
			doc, 0, "resumed-check", true,
			"The check %s is as it was for the earlier points. Its status now is: %s.",
			now->id, check_status_name(now->status));
		schema_clear(&check_result_schema, now);
		schema_copy(&check_result_schema, now, then);
	}
}

static int check_host(const struct job *job, struct error *err)
{
	const struct host *then = job->resumed.hosts.items;
	struct host *now = job->result.doc.hosts.items;
	struct comparison found;
	int rc = 0;

	schema_init(&comparison_schema, &found);
	differences_of_hosts(&found.differences, then, now, 0, 0);
	list_for_each(difference, found.differences)
		rc = rc ?: judge_difference(job, difference, err);
	schema_clear(&comparison_schema, &found);

	/* Figures from two boots belong to neither. */
	if (has_figures(&job->resumed) && !text_equal(then->boot_id, now->boot_id)) {
		free(now->boot_id);
		now->boot_id = NULL;
	}
	return rc;
}

/* What no longer holds of an earlier point, under this command's rule and method. */
static void review_point(const struct job *job, struct point *point)
{
	const struct rule_record *then = job->resumed.rule;

	if (!text_equal(document_estimator(&job->resumed), RULE_ESTIMATOR))
		point->probe_quiet_ns = NAN;
	if (point->status == FIGURE_STABLE && then && job->rule.cv_percent < then->cv_percent &&
	    rule_lack(&job->rule, &point->series, point_headline(point), false))
		series_set_status(&point->series, FIGURE_UNSTABLE, SERIES_UNFINISHED,
				  alloc_string("it was stable only under a wider --cv"));
}

static bool is_finished(const struct point *earlier, const struct point *planned)
{
	const struct versus *has = earlier->versus, *wants = planned->versus;

	return earlier->status == FIGURE_STABLE &&
	       (!wants || (has && has->point == wants->point && versus_is_settled(has) &&
			   has->precision_percent <= wants->precision_percent));
}

static size_t group_of(const struct point *points, size_t index)
{
	return points[index].versus ? (size_t)points[index].versus->point : index;
}

static void exchange(struct point *a, struct point *b)
{
	const struct point was = *a;

	*a = *b;
	*b = was;
}

/* If the ring cannot be set up as it was, nothing may be added to the earlier record. */
static void put_back(struct job *job, struct point *point, struct point *earlier)
{
	const size_t index = (size_t)(point - job->result.doc.points.items);
	struct planned_point *planned = &job->plan.points.items[index];

	planned->is_closed = point->status == FIGURE_SKIPPED;
	for (size_t i = 0; i < MIN(planned->cpus.count, earlier->member_cpus.count); i++)
		planned->is_closed |= planned->cpus.items[i] != earlier->member_cpus.items[i];
	exchange(point, earlier);
}

/* Runs pair only within one command, so a group of --versus is kept or measured as a whole. */
static size_t keep_finished(struct job *job)
{
	struct point *points = job->result.doc.points.items;
	struct point *earlier = job->resumed.points.items;
	SCOPED_FREE bool *is_open = alloc_zeroed(job->result.doc.points.count, sizeof(*is_open));
	size_t kept = 0;

	for (size_t i = 0; i < job->resumed.points.count; i++)
		review_point(job, &earlier[i]);
	for (size_t i = 0; i < job->result.doc.points.count; i++)
		is_open[group_of(points, i)] |=
			points[i].status == FIGURE_PLANNED &&
			!(i < job->resumed.points.count && is_finished(&earlier[i], &points[i]));
	for (size_t i = 0; i < job->resumed.points.count; i++) {
		if (points[i].status == FIGURE_PLANNED ? is_open[group_of(points, i)]
						       : !point_is_measured(&earlier[i]))
			continue;
		put_back(job, &points[i], &earlier[i]);
		kept++;
	}
	return kept;
}

static void take_string(char **to, const char *from)
{
	if (!from)
		return;
	free(*to);
	*to = alloc_string(from);
}

/* Advice on unstable points is given anew if it still holds. */
static bool is_needless(const struct document *doc, const struct finding *earlier)
{
	list_for_each(finding, doc->findings)
		if (text_equal(finding->text, earlier->text))
			return true;
	return text_equal(earlier->id, "try-fifo");
}

/* The result stays the file's: its start, its labels, and what was found on the way. */
static void carry_over(struct job *job)
{
	const struct document *earlier = &job->resumed;
	struct document *doc = &job->result.doc;
	struct host *host = doc->hosts.items;
	const bool is_other_method =
		has_figures(earlier) && !text_equal(document_estimator(earlier), RULE_ESTIMATOR);
	SCOPED(text_free) struct text command = { 0 };

	list_for_each(finding, earlier->findings)
		if (earlier->kind != DOCUMENT_PLAN && !is_needless(doc, finding))
			document_add_finding(doc, finding->host, finding->id, finding->warning,
					     "%s", finding->text);
	list_for_each(word, earlier->tool.command) {
		text_add(&command, " ");
		text_add_shell_word(&command, *word ?: "");
	}
	document_add_finding(doc, 0, "resumed", false, "Resumed at %s, after:%s", doc->started,
			     text_string(&command));
	if (is_other_method)
		document_add_finding(doc, 0, "resumed-method", true,
				     "The earlier points are from a release that chose its runs in "
				     "another way.");
	list_for_each(label, earlier->hosts.items[0].labels)
		if (label->value && !host_label(host, label->key))
			host_set_label(host, label->key, label->value);
	take_string(&doc->started, earlier->started);
	take_string(&doc->tool.subcommand, earlier->tool.subcommand);
	take_string(&doc->later_keys, earlier->later_keys);
	take_string(&host->later_keys, earlier->hosts.items[0].later_keys);
	job->result.began_ns -= (uint64_t)fmin(fmax(earlier->elapsed_ns, 0), 1e18);
}

int resume_begin(struct job *job, struct error *err)
{
	struct output *output = &job->result.output;

	if (!job->options.resume)
		return 0;
	if (check_host(job, err) < 0)
		return error_wrap(err, -EINVAL, "--resume");
	for (size_t i = 0; i < output->files.count; i++)
		if (atomic_file_is_same(output->files.items[i].path, job->options.resume))
			output->files.items[i].needs_whole = job->resumes_whole;
	if (mixes_figures(job))
		keep_worse_checks(job);
	carry_over(job);
	job->runs += keep_finished(job); /* so that there is something to save */
	return 0;
}

static bool is_worse(const struct point *point, const struct point *earlier)
{
	const bool is_cut_short = point->status == FIGURE_PLANNED ||
				  point->cause == SERIES_INTERRUPTED ||
				  point->cause == SERIES_UNFINISHED;

	if (point->status == FIGURE_STABLE || !point_is_measured(earlier))
		return false;
	return earlier->status == FIGURE_STABLE || point->status == FIGURE_SKIPPED ||
	       (is_cut_short && point->runs.count < earlier->runs.count);
}

/* A difference comes from its own pairs of runs, so the one with more pairs can be kept. */
static void keep_more_pairs(struct point *point, struct point *other)
{
	struct versus *own = point->versus;

	if (!other->versus ||
	    (own && own->point == other->versus->point && own->pairs >= other->versus->pairs))
		return;
	point->versus = other->versus;
	other->versus = own;
}

void resume_checkpoint(struct job *job, uint64_t start_ns)
{
	struct document *doc = &job->result.doc;
	struct point *own = doc->points.items;
	SCOPED_FREE struct point *best = alloc_copy(own, doc->points.count, sizeof(*own));

	for (size_t i = 0; i < job->resumed.points.count; i++)
		if (is_worse(&own[i], &job->resumed.points.items[i]))
			best[i] = job->resumed.points.items[i];
	doc->points.items = best;
	result_checkpoint(&job->result, start_ns);
	doc->points.items = own;
}

void resume_end(struct job *job)
{
	for (size_t i = 0; i < job->resumed.points.count; i++) {
		struct point *point = &job->result.doc.points.items[i];
		struct point *earlier = &job->resumed.points.items[i];

		if (!is_worse(point, earlier))
			continue;
		if (point->status == FIGURE_FAILED)
			error_note("a point keeps its earlier figure: %s", point->reason);
		put_back(job, point, earlier);
		keep_more_pairs(point, earlier);
	}
}
