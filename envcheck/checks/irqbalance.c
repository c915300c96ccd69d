#include "envcheck/check/check.h"

#define BANNED_LIST "IRQBALANCE_BANNED_CPULIST="
#define BANNED_MASK "IRQBALANCE_BANNED_CPUS="

/* In the order in which its service reads them: a later one overrules. */
static const char *const files[] = {
	"/usr/lib/irqbalance/defaults.env",
	"/usr/etc/irqbalance.env",
	"/etc/irqbalance.env",
	"/etc/default/irqbalance.env",
	"/etc/sysconfig/irqbalance.env",
	"/etc/default/irqbalance",
	"/etc/sysconfig/irqbalance",
};

/* The strings last as long as the verdict. A variable that is not set is NULL. */
struct settings {
	const char *file; /* the last that is there, and so the one to edit */
	const char *mask;
	const char *list;
};

static bool is_set(const char *value)
{
	return value && *value;
}

static const char *unquoted(const char *value, struct verdict *verdict)
{
	value += strspn(value, "\"'");
	return text_trim(
		(char *)verdict_keep(verdict, alloc_substring(value, strcspn(value, "\"'#\r"))));
}

/* The last assignment stands. */
static void parse_settings(char *lines, struct settings *settings, struct verdict *verdict)
{
	for (const char *line; (line = strsep(&lines, "\n"));) {
		line += strspn(line, " \t");
		if (text_after(line, "export "))
			line += strlen("export ");
		if (text_after(line, BANNED_LIST))
			settings->list = unquoted(line + strlen(BANNED_LIST), verdict);
		if (text_after(line, BANNED_MASK))
			settings->mask = unquoted(line + strlen(BANNED_MASK), verdict);
	}
}

/* What the daemon was started with is the truth, but only root can read that. */
static struct settings read_settings(struct sysroot *root, struct verdict *verdict)
{
	struct settings settings = { 0 };
	struct error err;
	char *text;

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		const int rc = sysroot_read(root, &text, &err, "%s", files[i]);

		if (rc != -ENOENT && text_after(files[i], "/etc/"))
			settings.file = files[i];
		if (rc != -ENODATA && verdict_optional(verdict, rc, &err))
			parse_settings(text, &settings, verdict);
		free(text);
	}
	text = tasks_daemon_environment(root, "irqbalance", "IRQBALANCE_BANNED_");
	if (text) {
		settings.mask = settings.list = NULL;
		parse_settings(text, &settings, verdict);
	}
	free(text);
	return settings;
}

/*
 * A mask overrules a list, and either replaces the default. The list "-" bans nothing. The default
 * comes from sysfs, so it knows nothing of cpuset partitions.
 */
static int read_avoided(const struct subject *subject, const struct settings *settings,
			struct cpuset *avoided, struct error *err)
{
	*avoided = (struct cpuset){ 0 };
	if (is_set(settings->mask))
		return cpuset_parse_mask(settings->mask, avoided, err);
	if (!is_set(settings->list))
		*avoided =
			cpuset_or(&subject->boot.isolation.by_boot, &subject->boot.tickless.listed);
	else if (!text_equal(settings->list, "-"))
		return cpuset_parse_list(settings->list, CPU_NONE, avoided, err);
	return 0;
}

static void advise(const struct subject *subject, const struct settings *settings,
		   const struct cpuset *avoided, struct verdict *verdict)
{
	const struct cpuset wanted = cpuset_or(&subject->targets, avoided);
	const char *mask = verdict_keep(verdict, cpuset_format_mask(&wanted));
	const char *file = settings->file ? settings->file : "its environment";

	verdict_remedy(verdict, "systemctl disable --now irqbalance");
	if (cpuset_is_subset(&subject->topology->online, &wanted))
		return;

	/* The mask works in every version, and the list from 1.8. Keep to what the host uses. */
	if (settings->list && !is_set(settings->mask))
		verdict_remedy(verdict, "or set " BANNED_LIST "%s in %s, and restart it",
			       verdict_list(verdict, &wanted), file);
	else
		verdict_remedy(verdict, "or set " BANNED_MASK "%s in %s, and restart it", mask,
			       file);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct cpuset avoided;
	struct error err;
	bool running = false;

	if (!verdict_required(verdict,
			      tasks_find_daemon(subject->root, "irqbalance", &running, &err), &err))
		return;
	if (!running) {
		if (tasks_all_visible(subject->root))
			verdict_add(verdict, CHECK_PASS, "not running");
		else
			verdict_unshown(verdict, "the host's processes are not visible");
		return;
	}

	const struct settings settings = read_settings(subject->root, verdict);
	const bool bans = is_set(settings.mask) || is_set(settings.list);

	if (read_avoided(subject, &settings, &avoided, &err) < 0) {
		verdict_add(verdict, CHECK_UNKNOWN, "%s: %s",
			    settings.file ? settings.file : "its environment", err.message);
		return;
	}

	const struct cpuset exposed = cpuset_minus(&subject->targets, &avoided);

	if (!cpuset_is_empty(&exposed))
		verdict_add(verdict, CHECK_WARN, "running, and free to move IRQs onto %s%s",
			    verdict_blame(verdict, &exposed),
			    is_set(settings.mask) && is_set(settings.list)
				    ? ": its mask overrides its list"
				    : "");
	else if (!bans && settings.list)
		verdict_unshown(
			verdict,
			"running with an empty list, which bans nothing in its newest versions");
	else
		verdict_add(verdict, CHECK_PASS, "running, and %s",
			    bans ? "banned from the targets" : "avoids the targets by default");
	if (!verdict_is_clean(verdict))
		advise(subject, &settings, &avoided, verdict);
}

const struct check irqbalance_check = {
	.id = "irqbalance",
	.summary = "no daemon will move interrupts onto the targets",
	.why = "irqbalance rewrites the affinities every few seconds, undoing any set by hand",
	.judge = judge,
};
