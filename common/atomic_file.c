#include "common/atomic_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

#include "common/list.h"
#include "common/text.h"

#define MOST_LINKS 40

struct draft {
	char *target; /* the path, after symbolic links */
	char *folder;
	char *path;
	int fd;
	char link[32]; /* to a draft that has no name yet, in /proc; else "" */
};

struct protected_file {
	dev_t device;
	ino_t inode;
	const char *format;
	bool is_released;
};

static LIST_OF(struct protected_file) protected_files;

void atomic_file_protect(int fd, const char *format)
{
	struct stat file;

	if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode))
		LIST_ADD(protected_files,
			 ((struct protected_file){ file.st_dev, file.st_ino, format }));
}

static struct protected_file *find_protected(const char *path)
{
	struct stat file;

	if (stat(path, &file) < 0)
		return NULL;
	for (size_t i = 0; i < protected_files.count; i++)
		if (protected_files.items[i].device == file.st_dev &&
		    protected_files.items[i].inode == file.st_ino)
			return &protected_files.items[i];
	return NULL;
}

bool atomic_file_release(const char *path, const char *format)
{
	struct protected_file *file = find_protected(path);

	if (file && text_equal(file->format, format))
		file->is_released = true;
	return file && file->is_released;
}

/* A new file may get the inode of an input that has since been deleted, as an editor does. */
static void forget_inode(const char *path)
{
	struct protected_file *file = find_protected(path);

	if (file)
		file->is_released = true;
}

int atomic_file_refuse_input(const char *path, struct error *err)
{
	const struct protected_file *file = find_protected(path);

	if (!file || file->is_released)
		return 0;
	return error_set(err, -EINVAL,
			 "'%s' is an input of this command, and writing it would destroy it; name "
			 "another file",
			 path);
}

static bool is_open_as(const struct stat *file, int fd)
{
	struct stat open;

	return fstat(fd, &open) == 0 && open.st_dev == file->st_dev && open.st_ino == file->st_ino;
}

bool atomic_file_is_stream(const char *path)
{
	struct stat file;

	if (stat(path, &file) < 0 || S_ISDIR(file.st_mode))
		return false;
	return !S_ISREG(file.st_mode) || is_open_as(&file, STDOUT_FILENO) ||
	       is_open_as(&file, STDERR_FILENO);
}

bool atomic_file_has_content(const char *path)
{
	struct stat file;

	return !atomic_file_is_stream(path) && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
	       file.st_size > 0;
}

static char *folder_of(const char *path)
{
	SCOPED_FREE char *copy = alloc_string(path);

	return alloc_string(dirname(copy));
}

/* Unlike realpath(), also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
	char *target = alloc_string(path);

	for (int links = 0; links < MOST_LINKS; links++) {
		char link[PATH_MAX] = "";

		if (readlink(target, link, sizeof(link) - 1) < 0)
			break;

		SCOPED_FREE char *folder = folder_of(target);

		free(target);
		target = link[0] == '/' ? alloc_string(link) : alloc_printf("%s/%s", folder, link);
	}
	return target;
}

static bool is_same_inode(const char *a, const char *b)
{
	struct stat in_a, in_b;

	return stat(a, &in_a) == 0 && stat(b, &in_b) == 0 && in_a.st_dev == in_b.st_dev &&
	       in_a.st_ino == in_b.st_ino;
}

static const char *last_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

bool atomic_file_is_same(const char *a, const char *b)
{
	SCOPED_FREE char *target_a = follow_links(a), *target_b = follow_links(b);
	SCOPED_FREE char *folder_a = folder_of(target_a), *folder_b = folder_of(target_b);

	if (is_same_inode(a, b))
		return !atomic_file_is_stream(a);
	return is_same_inode(folder_a, folder_b) &&
	       text_equal(last_name(target_a), last_name(target_b));
}

/* A draft without a name cannot be left behind. NFS has none such, and naming one takes /proc. */
static int open_unnamed(struct draft *draft)
{
	const int fd = open(draft->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	snprintf(draft->link, sizeof(draft->link), "/proc/self/fd/%d", fd);
	if (fd >= 0 && access(draft->link, F_OK) == 0 &&
	    strlen(last_name(draft->target)) < NAME_MAX - 32)
		return fd;
	close_if_open(&fd);
	draft->link[0] = '\0';
	return -1;
}

/*
 * Only rename() replaces a file, so the draft has a name for a moment. It is the same each time,
 * so that the next write clears one that was left. Two writers of one file may take each other's.
 */
static int draft_publish(struct draft *draft)
{
	if (!*draft->link)
		return rename(draft->path, draft->target);
	free(draft->path);
	draft->path = alloc_printf("%s/.ctxbench-%u-%s", draft->folder, geteuid(),
				   last_name(draft->target));
	while (linkat(AT_FDCWD, draft->link, AT_FDCWD, draft->path, AT_SYMLINK_FOLLOW) < 0)
		if (errno != EEXIST || (unlink(draft->path) < 0 && errno != ENOENT))
			return -1;
	if (rename(draft->path, draft->target) == 0 || errno == ENOENT)
		return 0;
	draft->link[0] = '\0';
	return -1;
}

static mode_t mode_of_new_file(void)
{
	const mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* Call draft_close() whether or not this fails. */
static int draft_open(struct draft *draft, const char *path, struct error *err)
{
	struct stat old;

	*draft = (struct draft){ .target = follow_links(path), .fd = -1 };
	draft->folder = folder_of(draft->target);
	draft->path = alloc_printf("%s/.ctxbench-XXXXXX", draft->folder);

	const bool exists = stat(draft->target, &old) == 0;

	if (!*path || (!exists && errno != ENOENT))
		return error_errno(err, "cannot write '%s'", path);
	if (exists ? S_ISDIR(old.st_mode) : path[strlen(path) - 1] == '/')
		return error_set(err, -EISDIR, "cannot write '%s': it names a directory", path);
	if (exists && access(draft->target, W_OK) < 0)
		return error_errno(err, "cannot write '%s'", path);
	draft->fd = open_unnamed(draft);
	if (draft->fd < 0)
		draft->fd = mkostemp(draft->path, O_CLOEXEC);
	if (draft->fd < 0)
		return error_errno(err, "cannot write '%s'", path);
	/* Best effort: only root can give a file away, and some file systems have no modes. */
	if (exists)
		(void)!fchown(draft->fd, old.st_uid, old.st_gid);
	fchmod(draft->fd, exists ? old.st_mode & 0777 : mode_of_new_file());
	return 0;
}

static void draft_close(struct draft *draft)
{
	close_if_open(&draft->fd);
	if (draft->fd >= 0 && !*draft->link)
		unlink(draft->path); /* gone already if it was renamed */
	free(draft->target);
	free(draft->folder);
	free(draft->path);
}

int atomic_file_check(const char *path, struct error *err)
{
	struct draft draft;

	if (atomic_file_refuse_input(path, err) < 0)
		return -EINVAL;
	if (atomic_file_is_stream(path))
		return access(path, W_OK) < 0 ? error_errno(err, "cannot write '%s'", path) : 0;

	int rc = draft_open(&draft, path, err);

	if (rc == 0 && write(draft.fd, "\n", 1) < 0)
		rc = error_errno(err, "cannot write '%s'", path);
	draft_close(&draft);
	return rc;
}

/* Closes `out`, which may be NULL with errno set. */
static int fill(FILE *out, const char *path, atomic_file_content *content, const void *context,
		struct error *err)
{
	if (!out)
		return error_errno(err, "cannot write '%s'", path);

	int rc = content(out, context, err);
	const bool failed = ferror(out);

	if ((fclose(out) != 0 || failed) && rc == 0)
		rc = error_errno(err, "cannot write '%s'", path);
	return rc;
}

static void sync_folder(const char *folder)
{
	SCOPED_CLOSE const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		fsync(fd);
}

int atomic_file_write(const char *path, atomic_file_content *content, const void *context,
		      struct error *err)
{
	struct draft draft;

	if (atomic_file_refuse_input(path, err) < 0)
		return -EINVAL;
	if (atomic_file_is_stream(path))
		return fill(fopen(path, "ae"), path, content, context, err);

	int rc = draft_open(&draft, path, err);

	if (rc == 0)
		rc = fill(fdopen(dup(draft.fd), "w"), path, content, context, err);
	if (rc == 0 && (fsync(draft.fd) < 0 || draft_publish(&draft) < 0))
		rc = error_errno(err, "cannot write '%s'", path);
	if (rc == 0) {
		forget_inode(path);
		sync_folder(draft.folder);
	}
	draft_close(&draft);
	return rc;
}

int atomic_file_write_now(const char *path, atomic_file_content *content, const void *context,
			  struct error *err)
{
	struct stat file;

	if (stat(path, &file) < 0 || !S_ISFIFO(file.st_mode))
		return atomic_file_write(path, content, context, err);

	const int fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return errno == ENXIO ? error_set(err, -EWOULDBLOCK, "'%s' has no reader", path)
				      : error_errno(err, "cannot write '%s'", path);
	fcntl(fd, F_SETFL, 0);
	return fill(fdopen(fd, "w"), path, content, context, err);
}
