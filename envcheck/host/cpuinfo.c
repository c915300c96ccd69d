#include "envcheck/host/subject.h"

#include "common/parse.h"

static const char *section_of(const char *text, int cpu)
{
	for (const char *at = text; (at = strstr(at, "processor")); at++) {
		const char *digits = at + strlen("processor");
		uint64_t number;

		digits += strspn(digits, " \t:");
		if ((at == text || at[-1] == '\n') && parse_digits(&digits, &number) &&
		    number == (uint64_t)cpu)
			return at;
	}
	return text;
}

void cpuinfo_parse(const char *text, int cpu, struct cpuinfo *info)
{
	static const char *const model_keys[] = { "model name", "Model Name", "cpu model", "cpu",
						  "uarch" };
	const char *section = section_of(text, cpu);
	SCOPED_FREE char *implementer = text_field(section, "CPU implementer");
	SCOPED_FREE char *part = text_field(section, "CPU part");

	*info = (struct cpuinfo){ .flags = text_field(section, "flags"),
				  .microcode = text_field(section, "microcode"),
				  .platform = text_field(section, "platform") };
	for (size_t i = 0; !info->model && i < COUNT_OF(model_keys); i++)
		info->model = text_field(section, model_keys[i]);
	if (!info->model && implementer && part)
		info->model = alloc_printf("Arm implementer %s part %s", implementer, part);
	if (cpuinfo_has_flag(info, "lm"))
		info->arch = "x86_64";
	else if (implementer && strstr(section, " asimd"))
		info->arch = "aarch64";
}

/* Boards and some servers state their serial number here. */
static bool is_public(const char *line)
{
	return !text_after(line, "Serial");
}

int cpuinfo_read(struct sysroot *root, int cpu, struct cpuinfo *info, struct error *err)
{
	SCOPED_FREE char *text = NULL;
	int rc = sysroot_read(root, &text, err, "/proc/cpuinfo");

	*info = (struct cpuinfo){ 0 };
	if (rc < 0)
		return rc;
	if (!*text || text[strlen(text) - 1] != '\n') {
		rc = error_set(err, -EBADMSG, "/proc/cpuinfo is cut short");
	} else {
		cpuinfo_parse(text, cpu, info);
		sysroot_keep_lines(root, "/proc/cpuinfo", is_public);
	}
	return rc;
}

void cpuinfo_free(struct cpuinfo *info)
{
	free(info->model);
	free(info->flags);
	free(info->microcode);
	free(info->platform);
	*info = (struct cpuinfo){ 0 };
}

bool cpuinfo_has_flag(const struct cpuinfo *info, const char *flag)
{
	return text_has_word(info->flags, flag, " ");
}
