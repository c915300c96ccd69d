#include "envcheck/host/kernel/kernel.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/utsname.h>
#include <zlib.h>

#include "common/parse.h"
#include "envcheck/host/subject.h"

/* The system call needs no /proc, and gives the architecture on any kernel. */
static int observe_uname(UNUSED const void *context, struct text *out)
{
	struct utsname names;

	if (uname(&names) < 0)
		return error_code();
	text_add(out, "%s\n%s\n%s\n%s\n", names.machine, names.release, names.version,
		 names.nodename);
	return 0;
}

static char *take_line(char **lines)
{
	char *line = strsep(lines, "\n");

	return line && *(line = text_trim(line)) ? alloc_string(line) : NULL;
}

/* "Linux version RELEASE (builder) (compiler) #1 SMP ..." */
static int read_banner(struct sysroot *root, struct kernel *kernel, struct error *err)
{
	SCOPED_FREE char *banner = NULL;
	int rc = sysroot_read_line(root, &banner, err, "/proc/version");

	if (rc < 0)
		return rc;

	const char *release = text_after(banner, "Linux version ");
	const char *version = strstr(banner, " #");

	if (release && version && !kernel->release)
		kernel->release = alloc_substring(release, strcspn(release, " "));
	if (release && version)
		kernel->version = alloc_string(version + 1);
	else
		rc = error_set(err, -EBADMSG, "/proc/version is cut short");
	return rc;
}

static int read_names(struct sysroot *root, struct kernel *kernel, struct error *err)
{
	char *text;

	*kernel = (struct kernel){ 0 };
	if (sysroot_observe(root, "uname", observe_uname, NULL, &text, err) == 0) {
		char *lines = text;

		kernel->arch = take_line(&lines);
		kernel->release = take_line(&lines);
		kernel->version = take_line(&lines);
		kernel->host_name = take_line(&lines);
		free(text);
		if (kernel->version)
			return 0;
		kernel_free(kernel);
	}
	sysroot_read_line(root, &kernel->host_name, err, "/proc/sys/kernel/hostname");
	sysroot_read_line(root, &kernel->release, err, "/proc/sys/kernel/osrelease");
	sysroot_read_line(root, &kernel->arch, err, "/proc/sys/kernel/arch");
	if (sysroot_read_line(root, &kernel->version, err, "/proc/sys/kernel/version") == 0)
		return 0;
	return read_banner(root, kernel, err);
}

int kernel_read(struct sysroot *root, struct kernel *kernel, struct error *err)
{
	SCOPED(cpuinfo_free) struct cpuinfo info = { 0 };
	const int rc = read_names(root, kernel, err);

	kernel->root = root;
	if (!kernel->arch && cpuinfo_read(root, 0, &info, NULL) == 0)
		kernel->arch = alloc_string(info.arch);
	kernel->may_be_x86 = kernel->arch ? !fnmatch("*86*", kernel->arch, 0) : !info.platform;
	kernel->may_be_arm =
		kernel->arch ? !fnmatch("a[ar][rm]*", kernel->arch, 0) : !info.platform;
	return rc;
}

void kernel_free(struct kernel *kernel)
{
	free(kernel->host_name);
	free(kernel->release);
	free(kernel->version);
	free(kernel->arch);
	*kernel = (struct kernel){ 0 };
}

/* As major * 1000 + minor; 0 if unknown. */
static uint64_t release_number(const struct kernel *kernel)
{
	const char *cursor = kernel->release;
	uint64_t major;
	uint64_t minor;

	if (!cursor || !parse_digits(&cursor, &major) || *cursor++ != '.' ||
	    !parse_digits(&cursor, &minor))
		return 0;
	return major * 1000 + minor;
}

bool kernel_is_at_least(const struct kernel *kernel, unsigned major, unsigned minor)
{
	return release_number(kernel) >= major * 1000 + minor;
}

bool kernel_is_before(const struct kernel *kernel, unsigned major, unsigned minor)
{
	return release_number(kernel) && !kernel_is_at_least(kernel, major, minor);
}

bool kernel_has_update(const struct kernel *kernel, unsigned major, unsigned minor, unsigned update)
{
	SCOPED_FREE char *series = alloc_printf("%u.%u.", major, minor);
	const char *digits = kernel->release ? text_after(kernel->release, series) : NULL;
	uint64_t its;

	return digits && parse_digits(&digits, &its) && its >= update;
}

uint64_t kernel_rhel_build(const struct kernel *kernel, unsigned major)
{
	const char mark[] = { '.', 'e', 'l', (char)('0' + major), '\0' };
	const char *dash = kernel->release && strstr(kernel->release, mark)
				   ? strchr(kernel->release, '-')
				   : NULL;
	uint64_t build = 0;

	if (dash)
		parse_digits(&(const char *){ dash + 1 }, &build);
	return build;
}

static int unpack_config(const void *root, struct text *out)
{
	const int fd = sysroot_open_file(root, O_RDONLY, NULL, "/proc/config.gz");
	char block[4 * KIB];
	int length;

	if (fd < 0)
		return fd;

	gzFile file = gzdopen(fd, "r");

	if (!file)
		alloc_fail();
	while ((length = gzread(file, block, sizeof(block))) > 0 && out->length < LIMIT_INPUT_BYTES)
		text_add_bytes(out, block, (size_t)length);
	return gzclose(file) == Z_OK && !length && strstr(text_string(out), "CONFIG_") ? 0
										       : -EBADMSG;
}

static int read_config(struct sysroot *root, const char *release, char **config)
{
	struct error err;

	if (!release || strchr(release, '/'))
		return -ENOENT;
	if (sysroot_read(root, config, &err, "/boot/config-%s", release) == 0)
		return 0;
	if (sysroot_read(root, config, &err, "/lib/modules/%s/config", release) == 0)
		return 0;
	return sysroot_derive(root, "kernel-config", unpack_config, root, config, &err);
}

int kernel_read_option(const struct kernel *kernel, const char *option, char **value)
{
	SCOPED_FREE char *config = NULL;
	const int rc = read_config(kernel->root, kernel->release, &config);
	SCOPED_FREE char *start = alloc_printf("%s=", option);
	const char *line = config ? strstr(config, start) : NULL;

	*value = line ? alloc_substring(line + strlen(start), strcspn(line + strlen(start), "\r\n"))
		      : NULL;
	return rc;
}

int kernel_has_option(const struct kernel *kernel, const char *option)
{
	SCOPED_FREE char *value = NULL;
	const int rc = kernel_read_option(kernel, option, &value);

	return rc < 0 ? rc : text_equal(value, "y");
}

static int observe_absence(const void *path, struct text *out)
{
	if (access(path, F_OK) == 0 || errno != ENOENT || access("/sys/kernel/mm", F_OK) < 0 ||
	    access("/proc/sys/kernel", F_OK) < 0)
		return -ENOENT;
	text_add(out, "absent\n");
	return 0;
}

bool kernel_lacks(struct sysroot *root, const char *path)
{
	SCOPED_FREE char *name = alloc_printf("absent%s", path);
	SCOPED_FREE char *text = NULL;

	return sysroot_observe(root, name, observe_absence, path, &text, NULL) == 0;
}
