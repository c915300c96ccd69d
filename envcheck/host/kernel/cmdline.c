#include "envcheck/host/kernel/kernel.h"

#include <ctype.h>

#include "common/cli/choice.h"

#define LIST_COUNT 5 /* the first so many take a list of CPUs */

static const char *const names[] = {
	/* clang-format off */
	"isolcpus", "nohz_full", "rcu_nocbs", "irqaffinity", "workqueue.unbound_cpus",
	"nohz", "rcu_nocb_poll", "rcutree.kthread_prio", "skew_tick", "highres", "threadirqs",
	"preempt", "rt_group_sched", "kthread_cpus", "systemd.cpu_affinity", "tuned.non_isolcpus",
	"hlt", "nohlt",
	"idle", "cpuidle.off", "cpuidle.governor", "intel_idle.max_cstate", "intel_idle.states_off",
	"processor.max_cstate", "haltpoll.guest_halt_poll_ns", "cpuidle_haltpoll.force",
	"intel_pstate", "amd_pstate", "cpufreq.off", "cpufreq.default_governor",
	"nosmt", "maxcpus", "nr_cpus", "numa", "numa_balancing", "transparent_hugepage",
	"clocksource", "tsc", "vdso", "nosoftlockup", "nowatchdog", "nmi_watchdog", "mce", "audit",
	"schedstats", "delayacct", "nodelayacct", "noautogroup", "tsa", "vmscape", "l1d_flush", "indirect_target_selection",
	"psi", "mitigations", "pti", "nopti", "kpti", "nopcid", "noinvpcid", "nospectre_v1",
	"nospectre_v2", "nospectre_bhb", "spectre_v2", "spectre_v2_user", "spectre_bhi",
	"spec_store_bypass_disable", "nospec_store_bypass_disable", "spec_rstack_overflow", "ssbd",
	"retbleed", "l1tf", "mds", "tsx", "tsx_async_abort", "mmio_stale_data",
	/* clang-format on */
};

static bool same_name(const char *written, const char *name)
{
	for (; *written && *name; written++, name++)
		if ((*written == '-' ? '_' : *written) != *name)
			return false;
	return *written == *name;
}

static bool is_among_first(const char *written, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (same_name(written, names[i]))
			return true;
	return false;
}

const char *cmdline_misspelling_of(const struct boot_parameter *parameter)
{
	struct nearest nearest = { .typed = parameter->name };

	if (is_among_first(parameter->name, COUNT_OF(names)))
		return NULL;
	for (size_t i = 0; i < COUNT_OF(names); i++)
		choice_offer(&nearest, names[i]);
	if (!nearest.best)
		return NULL;

	/* Short names have real neighbours: nosmp, nosmt; nopat, nopti; nopcid, noacpi. */
	const size_t length = strlen(nearest.best);

	return nearest.distance <= (length >= 8 ? 2U : length >= 7 ? 1U : 0U) ? nearest.best : NULL;
}

/* Cuts the next word out of `*cursor`, in place; NULL at the end. */
static char *next_word(char **cursor)
{
	char *word = *cursor + strspn(*cursor, " \t\r\n");
	char *end = word;

	for (bool quoted = false; *end && (quoted || !isspace((unsigned char)*end)); end++)
		quoted ^= *end == '"';
	*cursor = *end ? end + 1 : end;
	*end = '\0';
	return *word ? word : NULL;
}

static char *unquote(char *word)
{
	if (*word != '"')
		return word;

	const size_t length = strlen(++word);

	if (length && word[length - 1] == '"')
		word[length - 1] = '\0';
	return word;
}

void cmdline_parse(const char *text, struct cmdline *cmdline)
{
	SCOPED_FREE char *copy = alloc_string(text);
	bool after_list = false;
	bool for_init = false;

	*cmdline = (struct cmdline){ 0 };
	for (char *cursor = copy, *word; (word = next_word(&cursor));) {
		char *value = unquote(word);
		char *name = strsep(&value, "=");
		const struct boot_parameter found = { .name = name };

		for_init |= !value && text_equal(name, "--");
		if (after_list && !value && !for_init && !name[strspn(name, "0123456789,-")])
			cmdline->items[cmdline->count - 1].split = true;
		after_list = is_among_first(name, LIST_COUNT);
		if (is_among_first(name, COUNT_OF(names)) ||
		    (!for_init && cmdline_misspelling_of(&found)))
			*LIST_PUSH(*cmdline) = (struct boot_parameter){
				.name = alloc_string(name),
				.value = value ? alloc_string(unquote(value)) : NULL,
				.for_init = for_init,
			};
	}
}

char *cmdline_format(const struct boot_parameter *parameter)
{
	if (!parameter->value)
		return alloc_string(parameter->name);
	return alloc_printf(strpbrk(parameter->value, " \t") ? "%s=\"%s\"" : "%s=%s",
			    parameter->name, parameter->value);
}

/* A capture gets a line that is judged as `cmdline` is, and holds nothing else. */
static void redact(struct sysroot *root, const struct cmdline *cmdline)
{
	SCOPED(text_free) struct text line = { 0 };

	text_add(&line, "[redacted]");
	for (size_t i = 0; i < cmdline->count; i++) {
		const struct boot_parameter *parameter = &cmdline->items[i];
		const bool first_for_init = parameter->for_init && (!i || !parameter[-1].for_init);
		const bool is_ours =
			!parameter->for_init && is_among_first(parameter->name, COUNT_OF(names));
		SCOPED_FREE char *word =
			is_ours ? cmdline_format(parameter) : alloc_string(parameter->name);

		text_add(&line, "%s %s%s", first_for_init ? " --" : "", word,
			 parameter->split ? " ," : "");
	}
	sysroot_redact(root, "/proc/cmdline", line.bytes);
}

int cmdline_read(struct sysroot *root, struct cmdline *cmdline, struct error *err)
{
	SCOPED_FREE char *text = NULL;
	const int rc = sysroot_read(root, &text, err, "/proc/cmdline");

	*cmdline = (struct cmdline){ 0 };
	if (rc < 0)
		return rc;
	cmdline_parse(text, cmdline);
	redact(root, cmdline);
	return 0;
}

void cmdline_free(struct cmdline *cmdline)
{
	for (size_t i = 0; i < cmdline->count; i++) {
		free(cmdline->items[i].name);
		free(cmdline->items[i].value);
	}
	free(cmdline->items);
	*cmdline = (struct cmdline){ 0 };
}

bool cmdline_is(const struct boot_parameter *parameter, const char *name)
{
	return !parameter->for_init && same_name(parameter->name, name);
}

const char *cmdline_value(const struct cmdline *cmdline, const char *name)
{
	for (size_t i = cmdline->count; i--;)
		if (cmdline_is(&cmdline->items[i], name))
			return cmdline->items[i].value ? cmdline->items[i].value : "";
	return NULL;
}

bool cmdline_is_off(const struct cmdline *cmdline, const char *name)
{
	const char *value = cmdline_value(cmdline, name);

	return value && *value && (strchr("0nNfF", *value) || strncasecmp(value, "of", 2) == 0);
}
