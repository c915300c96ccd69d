#include "envcheck/tune/tune.h"

#include <ctype.h>
#include <fcntl.h>

/* Above the longest list of LIMIT_CPUS, which names every other one. */
#define MOST_BYTES (32 * KIB)

/* NULL for a file. A tree has only files. */
static const struct setting_call *call_of(const struct sysroot *root, const char *path)
{
	static const struct setting_call *const calls[] = { &thread_call, &swap_call };

	for (size_t i = 0; sysroot_is_live(root) && i < COUNT_OF(calls); i++)
		if (text_after(path, calls[i]->prefix))
			return calls[i];
	return NULL;
}

char *setting_value(const char *text)
{
	const char *mark = strchr(text, '[');
	SCOPED_FREE char *value =
		mark ? alloc_substring(mark + 1, strcspn(mark + 1, "]")) : alloc_string(text);

	return alloc_string(text_trim(value));
}

static int read_file(const struct sysroot *root, const char *path, char **text, struct error *err)
{
	SCOPED_FREE char *bytes = alloc_resize(NULL, MOST_BYTES, 1);
	SCOPED_CLOSE const int fd = sysroot_open_file(root, O_RDONLY, err, "%s", path);

	*text = NULL;
	if (fd < 0)
		return fd;

	const ssize_t length = read(fd, bytes, MOST_BYTES);

	if (length < 0)
		return error_errno(err, "cannot read %s", path);
	if ((size_t)length == MOST_BYTES)
		return error_set(err, -EBADMSG, "%s is too long for a setting", path);
	for (ssize_t i = 0; i < length; i++)
		if (!isascii(bytes[i]))
			return error_set(err, -EBADMSG, "%s is not text", path);
	*text = alloc_substring(bytes, (size_t)length);
	return 0;
}

int setting_read(const struct sysroot *root, const char *path, char **text, struct error *err)
{
	const struct setting_call *call = call_of(root, path);

	if (!call)
		return read_file(root, path, text, err);
	*text = call->read(text_after(path, call->prefix));
	return *text ? 0 : error_set(err, -ENOENT, "%s is gone", path);
}

static int write_file(const struct sysroot *root, const char *path, const char *text,
		      struct error *err)
{
	if (sysroot_is_read_only(root, path))
		return error_set(err, -EPERM, "cannot write %s: it is read-only", path);

	SCOPED_CLOSE const int fd = sysroot_open_file(root, O_WRONLY | O_TRUNC, err, "%s", path);

	if (fd < 0)
		return fd;

	/* In one call: the kernel takes each write as a whole value. */
	const ssize_t written = write(fd, text, strlen(text));

	if (written < 0)
		return error_errno(err, "cannot write %s", path);
	if ((size_t)written < strlen(text))
		return error_set(err, -EMSGSIZE, "%s accepted only a part of its value", path);
	return 0;
}

/* A kernel shows all the choices, and takes one. A tree has to go on showing which is marked. */
int setting_write(const struct sysroot *root, const char *path, const char *text, struct error *err)
{
	const struct setting_call *call = call_of(root, path);
	const bool is_marked = strchr(text, '[');
	SCOPED_FREE char *value = setting_value(text);
	SCOPED_FREE char *now = NULL;

	if (call)
		return call->write(text_after(path, call->prefix), value, err);
	if (sysroot_is_live(root))
		return write_file(root, path, is_marked ? value : text, err);
	if (is_marked || read_file(root, path, &now, NULL) < 0 || !strchr(now, '['))
		return write_file(root, path, text, err);

	SCOPED_FREE char *marked = alloc_printf("[%s]\n", value);

	return write_file(root, path, marked, err);
}

/* NULL, with errno set, on failure. */
static char *locate(const struct sysroot *root, const char *path)
{
	SCOPED_CLOSE const int fd = sysroot_open_file(root, O_RDONLY, NULL, "%s", path);
	SCOPED_FREE char *link = alloc_printf("/proc/self/fd/%d", fd);

	return realpath(link, NULL);
}

int setting_add_command(const struct sysroot *root, const char *path, const char *value,
			struct text *command, struct error *err)
{
	const struct setting_call *call = call_of(root, path);
	SCOPED_FREE char *location =
		sysroot_is_live(root) ? alloc_string(path) : locate(root, path);

	if (call)
		call->add_command(command, text_after(path, call->prefix), value);
	else if (location)
		text_add_echo(command, value, location);
	return location ? 0 : error_errno(err, "cannot locate %s through /proc/self/fd", path);
}
