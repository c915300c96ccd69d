/*
 * The path is walked here, a name at a time, and the kernel never follows a link or "..".
 * openat2() could do the same, but only since Linux 5.6, and seccomp filters often refuse it.
 */
#include "envcheck/host/sysroot/tree.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#define MOST_LINKS 40U
#define MOST_DEPTH 64U

struct walk {
	int directories[MOST_DEPTH]; /* from the tree's own, which is borrowed, to the current */
	unsigned depth;
	unsigned links;
	char rest[PATH_MAX];
	size_t at;
};

static void climb_to(struct walk *walk, unsigned depth)
{
	while (walk->depth > depth)
		close(walk->directories[walk->depth--]);
}

/* Puts the target of the link `name` in front of what is left to walk. */
static int follow(struct walk *walk, const char *name)
{
	char path[PATH_MAX];
	const size_t rest_bytes = strlen(walk->rest + walk->at) + 1;
	const ssize_t length = readlinkat(walk->directories[walk->depth], name, path, sizeof(path));

	if (length < 0)
		return errno == EINVAL ? -ENOTDIR : error_code();
	if (++walk->links > MOST_LINKS)
		return -ELOOP;
	if ((size_t)length + rest_bytes > sizeof(path))
		return -ENAMETOOLONG;
	memcpy(path + length, walk->rest + walk->at, rest_bytes);
	memcpy(walk->rest, path, (size_t)length + rest_bytes);
	walk->at = 0;
	if (path[0] == '/')
		climb_to(walk, 0);
	return 0;
}

static int enter(struct walk *walk, const char *name)
{
	if (walk->depth + 1 == MOST_DEPTH)
		return -ENAMETOOLONG;

	const int fd = openat(walk->directories[walk->depth], name,
			      O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0)
		return errno == ENOTDIR || errno == ELOOP ? follow(walk, name) : error_code();
	walk->directories[++walk->depth] = fd;
	return 0;
}

static int open_here(const struct walk *walk, const char *name, int flags)
{
	const int fd = openat(walk->directories[walk->depth], name,
			      flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600);

	return fd < 0 ? error_code() : fd;
}

static int walk_and_open(struct walk *walk, int flags)
{
	for (int rc = 0;;) {
		char name[NAME_MAX + 1];
		struct stat status;

		if (rc < 0)
			return rc;
		walk->at += strspn(walk->rest + walk->at, "/");

		const size_t length = strcspn(walk->rest + walk->at, "/");

		if (!length)
			return flags & O_DIRECTORY ? open_here(walk, ".", flags) : -EISDIR;
		if (length > NAME_MAX)
			return -ENAMETOOLONG;
		memcpy(name, walk->rest + walk->at, length);
		name[length] = '\0';
		walk->at += length;

		if (strcmp(name, "..") == 0)
			climb_to(walk, walk->depth ? walk->depth - 1 : 0);
		else if (strcmp(name, ".") == 0)
			continue;
		else if (walk->rest[walk->at] || flags & O_DIRECTORY)
			rc = enter(walk, name);
		else if (fstatat(walk->directories[walk->depth], name, &status,
				 AT_SYMLINK_NOFOLLOW) < 0)
			return flags & O_CREAT ? open_here(walk, name, flags) : error_code();
		else if (S_ISLNK(status.st_mode))
			rc = follow(walk, name);
		else if (S_ISREG(status.st_mode))
			return open_here(walk, name, flags);
		else
			return S_ISDIR(status.st_mode) ? -EISDIR : -ENODEV;
	}
}

int open_beneath(int tree_fd, const char *path, int flags)
{
	struct walk walk = { .directories = { tree_fd } };

	if (snprintf(walk.rest, sizeof(walk.rest), "%s", path) >= (int)sizeof(walk.rest))
		return -ENAMETOOLONG;

	const int fd = walk_and_open(&walk, flags);

	climb_to(&walk, 0);
	return fd;
}
