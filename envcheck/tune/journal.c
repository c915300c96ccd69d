/* The file is {"version": 1, "boot_id": "...", "tune": {PATH: VALUE, ...}, "lease": {...}}. */
#include "envcheck/tune/tune.h"

#include <fcntl.h>
#include <jansson.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "common/utf8.h"

#define DRAFT_NAME "draft"

/* Long enough for another command to end, or for a guardian to finish restoring. */
#define LOCK_PATIENCE_NS (2 * NS_PER_S)
#define LOCK_RETRY_NS (10 * NS_PER_MS)

static int open_folder(const struct sysroot *root, const char *path, struct error *err)
{
	return sysroot_open_file(root, O_RDONLY | O_DIRECTORY, err, "%s", path);
}

static int make_folder(const struct sysroot *root, const char *parent, const char *name,
		       mode_t mode, struct error *err)
{
	SCOPED_CLOSE const int fd = open_folder(root, parent, err);

	if (fd < 0)
		return fd;
	if (mkdirat(fd, name, mode) == 0)
		fsync(fd);
	else if (errno != EEXIST)
		return error_errno(err, "cannot make " JOURNAL_DIR);
	return 0;
}

static void remove_folder_if_empty(const struct sysroot *root, const char *parent, const char *name)
{
	SCOPED_CLOSE const int fd = open_folder(root, parent, NULL);

	if (fd >= 0)
		unlinkat(fd, name, AT_REMOVEDIR);
}

/* Root later writes to the kernel what it finds here, so the folder must be root's alone. */
static int check_private(int fd, struct error *err)
{
	struct stat folder;

	if (fstat(fd, &folder) < 0)
		return error_errno(err, "cannot examine " JOURNAL_DIR);
	if (folder.st_uid != geteuid() || folder.st_mode & (S_IWGRP | S_IWOTH))
		return error_set(err, -EPERM,
				 "cannot trust " JOURNAL_DIR ": others can write to it");
	return 0;
}

static int lock(int fd, struct error *err)
{
	const uint64_t deadline_ns = clock_now_ns() + LOCK_PATIENCE_NS;

	while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
		if (errno != EWOULDBLOCK)
			return error_errno(err, "cannot lock " JOURNAL_DIR);
		if (clock_now_ns() > deadline_ns)
			return error_set(err, -EBUSY,
					 "another command is tuning this host, such as "
					 "ctxbench run --tune; try again when it has ended");
		clock_sleep_ns(LOCK_RETRY_NS);
	}
	return 0;
}

/* Another command may have removed the folder while we waited for its lock. */
static int check_in_place(const struct sysroot *root, int fd, struct error *err)
{
	SCOPED_CLOSE const int named_fd = open_folder(root, JOURNAL_DIR, err);
	struct stat named;
	struct stat held;

	if (named_fd < 0)
		return named_fd;
	if (fstat(fd, &held) < 0 || fstat(named_fd, &named) < 0 || held.st_ino != named.st_ino)
		return error_set(err, -ENOENT, JOURNAL_DIR " was removed");
	return 0;
}

static int make_and_lock(const struct sysroot *root, struct error *err)
{
	int rc = make_folder(root, "/", &JOURNAL_DIR_PARENT[1], 0755, err);

	if (rc == 0)
		rc = make_folder(root, JOURNAL_DIR_PARENT, JOURNAL_DIR_NAME, 0700, err);

	const int fd = rc < 0 ? rc : open_folder(root, JOURNAL_DIR, err);

	if (fd < 0)
		return fd;
	rc = check_private(fd, err);
	if (rc == 0)
		rc = lock(fd, err);
	if (rc == 0)
		rc = check_in_place(root, fd, err);
	if (rc < 0)
		close(fd);
	return rc < 0 ? rc : fd;
}

static int journal_dir_open(const struct sysroot *root, struct error *err)
{
	const uint64_t deadline_ns = clock_now_ns() + LOCK_PATIENCE_NS;
	int fd;

	if (sysroot_is_live(root) && geteuid() != 0)
		return error_set(err, -EPERM, "only root can change this host's settings");
	do
		fd = make_and_lock(root, err);
	while (fd == -ENOENT && clock_now_ns() < deadline_ns);
	return fd;
}

/*
 * With NULL `text`, removes the file. Else as atomic_file_write(), but a link is replaced: in a
 * tree, it could lead outside.
 */
static int store(int fd, const char *text, struct error *err)
{
	unlinkat(fd, DRAFT_NAME, 0); /* left by a command that was killed */
	if (!text)
		return (unlinkat(fd, JOURNAL_NAME, 0) < 0 && errno != ENOENT) || fsync(fd) < 0
			       ? error_errno(err, "cannot remove " JOURNAL_PATH)
			       : 0;

	SCOPED_CLOSE const int draft_fd =
		openat(fd, DRAFT_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	const int rc = draft_fd < 0 || dprintf(draft_fd, "%s\n", text) < 0 || fsync(draft_fd) < 0 ||
				       renameat(fd, DRAFT_NAME, fd, JOURNAL_NAME) < 0 ||
				       fsync(fd) < 0
			       ? error_errno(err, "cannot write " JOURNAL_PATH)
			       : 0;

	if (rc < 0)
		unlinkat(fd, DRAFT_NAME, 0);
	return rc;
}

#define JOURNAL_VERSION 1

struct journal {
	struct sysroot *root;
	int dir_fd;
	char *boot_id; /* "" if the host shows none */
	json_t *layers[JOURNAL_TEMPORARY + 1];
};

static json_t *allocated(json_t *value)
{
	if (!value)
		alloc_fail();
	return value;
}

bool journal_takes(const char *path)
{
	return TEXT_MATCHES(path, "/sys/devices/*", "/sys/class/net/*", "/sys/kernel/mm/*",
			    "/sys/kernel/debug/sched/*", "/sys/kernel/tracing/*", "/proc/irq/*",
			    "/proc/sys/vm/*", "/proc/sys/net/core/rps_default_mask",
			    "/proc/sys/kernel/stack_tracer_enabled", "/proc/sys/kernel/sched_*",
			    "/proc/sys/kernel/numa_balancing*", "/proc/sys/kernel/nmi_watchdog",
			    "/proc/sys/kernel/soft_watchdog", "/proc/sys/kernel/timer_migration",
			    "/proc/sys/kernel/task_delayacct", "thread:*", "swap:/*");
}

static bool holds_settings(json_t *layer)
{
	const char *path = NULL;
	json_t *value = NULL;

	json_object_foreach(layer, path, value)
		if (!json_is_string(value) || strstr(path, "/..") || !journal_takes(path))
			return false;
	return json_is_object(layer);
}

static int adopt(struct journal *journal, json_t *document, struct error *err)
{
	const json_int_t version = json_integer_value(json_object_get(document, "version"));
	const char *boot_id = json_string_value(json_object_get(document, "boot_id"));
	json_t *tune = json_object_get(document, "tune");
	json_t *temporary = json_object_get(document, "lease");

	if (version > JOURNAL_VERSION)
		return error_set(err, -EBADMSG, "a later release wrote it");
	if (version < 1 || !boot_id || !holds_settings(tune) || !holds_settings(temporary))
		return error_set(err, -EBADMSG, "it is not a list of settings");
	/* Where /run is on a disk. Interrupts are numbered again at each boot. */
	if (*boot_id && *journal->boot_id && !text_equal(boot_id, journal->boot_id)) {
		error_note("ignoring " JOURNAL_PATH ": the host has rebooted since");
		return 0;
	}
	if (json_object_update(journal->layers[JOURNAL_TUNE], tune) < 0 ||
	    json_object_update(journal->layers[JOURNAL_TEMPORARY], temporary) < 0)
		alloc_fail();
	return 0;
}

int journal_reload(struct journal *journal, struct error *err)
{
	SCOPED_FREE char *text = NULL;
	json_error_t fault;
	int rc = sysroot_read(journal->root, &text, err, JOURNAL_PATH);

	for (size_t i = 0; i < COUNT_OF(journal->layers); i++)
		json_object_clear(journal->layers[i]);
	if (rc < 0)
		return rc == -ENOENT ? 0 : rc;

	json_auto_t *document = json_loads(text, 0, &fault);

	rc = document ? adopt(journal, document, err) : error_set(err, -EBADMSG, "%s", fault.text);
	return rc < 0 ? error_wrap(err, rc, "cannot use " JOURNAL_PATH) : 0;
}

int journal_open(struct sysroot *root, struct journal **journal, struct error *err)
{
	const int dir_fd = journal_dir_open(root, err);

	*journal = NULL;
	if (dir_fd < 0)
		return dir_fd;

	SCOPED_FREE char *boot_id = NULL;

	sysroot_read_line(root, &boot_id, NULL, "/proc/sys/kernel/random/boot_id");
	*journal = alloc_zeroed(1, sizeof(**journal));
	**journal = (struct journal){
		.root = root,
		.dir_fd = dir_fd,
		.boot_id = utf8_repair(boot_id ? boot_id : ""),
		.layers = { allocated(json_object()), allocated(json_object()) },
	};

	const int rc = journal_reload(*journal, err);

	if (rc < 0) {
		journal_close(*journal);
		*journal = NULL;
	}
	return rc;
}

int journal_save(struct journal *journal, struct error *err)
{
	json_t *tune = journal->layers[JOURNAL_TUNE];
	json_t *temporary = journal->layers[JOURNAL_TEMPORARY];

	if (json_object_size(tune) + json_object_size(temporary) == 0)
		return store(journal->dir_fd, NULL, err);

	json_auto_t *document =
		allocated(json_pack("{si ss sO sO}", "version", JOURNAL_VERSION, "boot_id",
				    journal->boot_id, "tune", tune, "lease", temporary));
	SCOPED_FREE char *text = json_dumps(document, JSON_INDENT(1));

	if (!text)
		alloc_fail();
	return store(journal->dir_fd, text, err);
}

void journal_close(struct journal *journal)
{
	if (!journal)
		return;
	if (!sysroot_is_live(journal->root)) {
		remove_folder_if_empty(journal->root, JOURNAL_DIR_PARENT, JOURNAL_DIR_NAME);
		remove_folder_if_empty(journal->root, "/", &JOURNAL_DIR_PARENT[1]);
	}
	flock(journal->dir_fd, LOCK_UN);
	close(journal->dir_fd);
	for (size_t i = 0; i < COUNT_OF(journal->layers); i++)
		json_decref(journal->layers[i]);
	free(journal->boot_id);
	free(journal);
}

const char *journal_value(const struct journal *journal, enum journal_layer layer, const char *path)
{
	return json_string_value(json_object_get(journal->layers[layer], path));
}

struct word_list journal_paths(const struct journal *journal, enum journal_layer layer)
{
	struct word_list paths = { 0 };
	const char *path = NULL;
	json_t *value = NULL;

	json_object_foreach(journal->layers[layer], path, value)
		*LIST_PUSH(paths) = alloc_string(path);
	return paths;
}

bool journal_remember(struct journal *journal, enum journal_layer layer, const char *path,
		      const char *value)
{
	if (journal_value(journal, layer, path))
		return false;
	if (json_object_set_new(journal->layers[layer], path, json_string(value)) < 0)
		alloc_fail();
	return true;
}

void journal_forget(struct journal *journal, enum journal_layer layer, const char *path)
{
	json_object_del(journal->layers[layer], path);
}
