#include "envcheck/tune/tune.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Above the longest list of LIMIT_CPUS, which names every other one. */
#define MOST_BYTES (32 * KIB)

int setting_read(const struct sysroot *root, const char *path, char **text, struct error *err)
{
	SCOPED_FREE char *bytes = alloc_resize(NULL, MOST_BYTES, 1);
	const int fd = sysroot_open_file(root, O_RDONLY, err, "%s", path);

	*text = NULL;
	if (fd < 0)
		return fd;

	const ssize_t length = read(fd, bytes, MOST_BYTES);
	const int rc = length < 0 ? error_errno(err, "cannot read %s", path) : 0;

	close(fd);
	if (rc < 0)
		return rc;
	if ((size_t)length == MOST_BYTES)
		return error_set(err, -EBADMSG, "%s is too long for a setting", path);
	for (ssize_t i = 0; i < length; i++)
		if (!isascii(bytes[i]))
			return error_set(err, -EBADMSG, "%s is not text", path);
	*text = alloc_substring(bytes, (size_t)length);
	return 0;
}

int setting_write(const struct sysroot *root, const char *path, const char *text, struct error *err)
{
	if (sysroot_is_read_only(root, path))
		return error_set(err, -EPERM, "cannot write %s: it is read-only", path);

	const int fd = sysroot_open_file(root, O_WRONLY | O_TRUNC, err, "%s", path);

	if (fd < 0)
		return fd;

	/* In one call: the kernel takes each write as a whole value. */
	const ssize_t written = write(fd, text, strlen(text));
	int rc = 0;

	if (written < 0)
		rc = error_errno(err, "cannot write %s", path);
	else if ((size_t)written < strlen(text))
		rc = error_set(err, -EMSGSIZE, "%s accepted only a part of its value", path);
	close(fd);
	return rc;
}

int setting_locate(const struct sysroot *root, const char *path, char **location, struct error *err)
{
	*location = sysroot_is_live(root) ? alloc_string(path) : NULL;
	if (*location)
		return 0;

	const int fd = sysroot_open_file(root, O_RDONLY, err, "%s", path);

	if (fd < 0)
		return fd;

	SCOPED_FREE char *link = alloc_printf("/proc/self/fd/%d", fd);

	*location = realpath(link, NULL);

	const int rc = *location ? 0 : error_errno(err, "cannot locate %s through %s", path, link);

	close(fd);
	return rc;
}
