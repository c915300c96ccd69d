#include "envcheck/host/kernel/kernel.h"

#define DEBUGFS_FILE "/sys/kernel/debug/sched/preempt"

static const struct {
	const char *name, *option;
} modes[] = {
	{ "none", "CONFIG_PREEMPT_NONE" },
	{ "voluntary", "CONFIG_PREEMPT_VOLUNTARY" },
	{ "lazy", "CONFIG_PREEMPT_LAZY" },
	{ "full", "CONFIG_PREEMPT" },
};

const char *preempt_mode_named(const char *word)
{
	for (size_t i = 0; i < COUNT_OF(modes); i++)
		if (text_equal(word, modes[i].name))
			return modes[i].name;
	return NULL;
}

/* "none (voluntary) full". Only root can read it, so a refusal is no failure. */
static int read_debugfs(struct sysroot *root, const char **mode, struct error *err)
{
	SCOPED_FREE char *word = NULL;
	const int rc = sysroot_read_choice(root, &word, err, DEBUGFS_FILE);

	*mode = preempt_mode_named(word);
	return rc == -ENOENT || rc == -EACCES || rc == -EPERM ? 0 : rc;
}

/* 1 if the kernel has the lazy mode, which came in Linux 6.13; 0 if not; negative if unknown. */
static int has_lazy(const struct kernel *kernel)
{
	const int built = kernel_has_option(kernel, "CONFIG_ARCH_HAS_PREEMPT_LAZY");

	return built < 0 && kernel_is_before(kernel, 6, 13) ? 0 : built;
}

/* The same for whether preempt= takes `mode`. From 7.0, a kernel with lazy has only it and full. */
static int takes_mode(const struct kernel *kernel, bool is_rt, const char *mode)
{
	const int lazy = has_lazy(kernel);

	if (text_equal(mode, "full"))
		return 1;
	if (text_equal(mode, "lazy"))
		return lazy < 0 && kernel_is_at_least(kernel, 6, 13) && kernel->may_be_x86 ? 1
											   : lazy;
	if (is_rt || kernel_is_before(kernel, 7, 0))
		return !is_rt;
	return lazy < 0 ? lazy : !lazy;
}

static const char *built_mode(const struct kernel *kernel, const struct preempt *preempt)
{
	for (size_t i = 0; i < COUNT_OF(modes); i++)
		if (kernel_has_option(kernel, modes[i].option) > 0)
			return modes[i].name;
	if (preempt->is_rt && kernel_has_option(kernel, "CONFIG_PREEMPT_RT") > 0)
		return "full";
	if (preempt->is_preemptible && !has_lazy(kernel))
		return "full";
	return NULL;
}

static int deduce(const struct boot *boot, struct preempt *preempt, struct error *err)
{
	const struct kernel *kernel = &boot->kernel;
	const int rc = boot->cmdline_rc;
	const char *asked = preempt_mode_named(cmdline_value(&boot->cmdline, "preempt"));
	int taken = asked ? takes_mode(kernel, preempt->is_rt, asked) : 0;

	/* A real-time kernel's version does not say whether it is dynamic too. */
	if (taken && !preempt->is_dynamic)
		taken = preempt->is_rt
				? MIN(taken, kernel_has_option(kernel, "CONFIG_PREEMPT_DYNAMIC"))
				: 0;
	preempt->refused = asked && !taken;
	preempt->mode = taken > 0 ? asked : taken ? NULL : built_mode(kernel, preempt);
	preempt->source = taken ? "by preempt=" : "as built";
	if (rc < 0 && preempt->is_dynamic)
		preempt->mode = NULL;
	return rc < 0 && rc != -ENOENT && preempt->is_dynamic
		       ? error_set(err, rc, "%s", boot->cmdline_err.message)
		       : 0;
}

/* It came in Linux 5.12, where x86 always has it. The version says just PREEMPT until 5.18. */
static bool is_quietly_dynamic(const struct kernel *kernel)
{
	if (!kernel_is_at_least(kernel, 5, 12) || kernel_is_at_least(kernel, 5, 18))
		return false;

	const int built = kernel_has_option(kernel, "CONFIG_PREEMPT_DYNAMIC");

	return built < 0 ? kernel->may_be_x86 : built;
}

int preempt_read(const struct boot *boot, struct preempt *preempt, struct error *err)
{
	const char *version = boot->kernel.version;

	*preempt = (struct preempt){ .source = "by debugfs" };
	if (!version)
		return error_set(err, boot->kernel_rc, "%s", boot->kernel_err.message);
	preempt->is_rt = strstr(version, "PREEMPT_RT") || strstr(version, "PREEMPT RT");
	preempt->is_dynamic = strstr(version, "PREEMPT_DYNAMIC") ||
			      (!preempt->is_rt && strstr(version, "PREEMPT") &&
			       is_quietly_dynamic(&boot->kernel));
	preempt->is_preemptible = !preempt->is_dynamic && strstr(version, "PREEMPT");

	const int rc = read_debugfs(boot->kernel.root, &preempt->mode, err);

	return rc < 0 || preempt->mode ? rc : deduce(boot, preempt, err);
}
