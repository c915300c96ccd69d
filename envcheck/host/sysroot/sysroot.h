/*
 * The one door to a host: the running one, or a tree that stands for one (--root). In a tree,
 * links resolve as under chroot, so none leads outside, and only regular files are opened.
 *
 * Paths are printf formats that give an absolute path as the host sees it. Every message names the
 * file. Failures are told apart: -ENOENT missing, -ENODATA empty (no bytes at all), -EBADMSG binary
 * or malformed, anything else unreadable. On failure the output is NULL, empty or untouched.
 */
#pragma once

#include "common/host/cpuset.h"
#include "common/host/host_files.h"
#include "common/list.h"
#include "common/text.h"

#define SYS_CPU "/sys/devices/system/cpu"
#define SYS_NODE "/sys/devices/system/node"
#define SYS_CLOCKS "/sys/devices/system/clocksource/clocksource0/"

struct sysroot;

/* `directory` is NULL for the running host, which never fails. Closing NULL does nothing. */
int sysroot_open(const char *directory, struct sysroot **root, struct error *err);
void sysroot_close(struct sysroot *root);

/* The running host, for reads that no capture is to keep. It is never closed. */
struct sysroot *sysroot_live(void);

bool sysroot_is_live(const struct sysroot *root);

/* The same host, for the readers in common/. */
const struct host_files *sysroot_files(const struct sysroot *root);

/*
 * The text without the blanks and NULs around it, so perhaps "". Text of several lines keeps its
 * last newline, which shows that it was not cut short. The caller frees it.
 */
int sysroot_read(struct sysroot *root, char **text, struct error *err, const char *path, ...)
	PRINTF_LIKE(4);

/* The same for a value of one line that cannot be blank. */
int sysroot_read_line(struct sysroot *root, char **line, struct error *err, const char *path, ...)
	PRINTF_LIKE(4);

/* Whether there is such a file. A capture keeps none of its content. */
bool sysroot_has(struct sysroot *root, const char *path);

/* True if the file's mode lets nobody write it, which is how a kernel marks what is fixed. */
bool sysroot_is_read_only(const struct sysroot *root, const char *path);

/* Whether a file can be read, and is that one line. */
bool sysroot_reads_as(struct sysroot *root, const char *line, const char *path, ...) PRINTF_LIKE(3);

/* The marked word of "always [madvise] never" or "none (full)". */
int sysroot_read_choice(struct sysroot *root, char **word, struct error *err, const char *path, ...)
	PRINTF_LIKE(4);

int sysroot_read_number(struct sysroot *root, int64_t *value, struct error *err, const char *path,
			...) PRINTF_LIKE(4);

/* A list ("0-3,8"; a blank line and "(null)" are the empty set), and a hexadecimal mask. */
int sysroot_read_cpus(struct sysroot *root, struct cpuset *set, struct error *err, const char *path,
		      ...) PRINTF_LIKE(4);
int sysroot_read_mask(struct sysroot *root, struct cpuset *set, struct error *err, const char *path,
		      ...) PRINTF_LIKE(4);

/* Calls a reader of this file, and yields what `take(taker, rc, &err)` makes of the outcome. */
#define SYSROOT_READ_FOR(take, taker, root, read, out, ...)              \
	({                                                               \
		struct error err_;                                       \
		take(taker, read(root, out, &err_, __VA_ARGS__), &err_); \
	})

/* The names in a directory, sorted. The caller frees the list. */
int sysroot_list(struct sysroot *root, struct word_list *names, struct error *err, const char *path,
		 ...) PRINTF_LIKE(4);

/* The N of each entry that is named `prefix`N ("cpu", "state", ""), in rising order. */
int sysroot_list_numbered(struct sysroot *root, const char *prefix, struct number_list *numbers,
			  struct error *err, const char *path, ...) PRINTF_LIKE(5);

/*
 * A descriptor or -errno, for those who write: `flags` are open()'s, and O_CLOEXEC is added. With
 * O_CREAT the mode is 0600; O_DIRECTORY opens a directory. A file in a tree needs O_TRUNC, which
 * /sys and /proc ignore. Captures do not see what is read this way.
 */
int sysroot_open_file(const struct sysroot *root, int flags, struct error *err, const char *path,
		      ...) PRINTF_LIKE(4);

/*
 * What only a running host can tell: a test, a sample over time. There, `observe` adds the
 * finding to `out`. A capture keeps it as the file SYSROOT_FINDINGS/`name`, which is what a tree
 * answers with, so that both are judged by the same code. -ENOENT in a tree that has none.
 */
#define SYSROOT_FINDINGS "/envcheck"

typedef int sysroot_observer(const void *context, struct text *out); /* 0 or -errno */

int sysroot_observe(struct sysroot *root, const char *name, sysroot_observer *observe,
		    const void *context, char **text, struct error *err);

/* The same for a finding that is one number. On failure `*count` is untouched. */
int sysroot_observe_count(struct sysroot *root, const char *name, sysroot_observer *observe,
			  const void *context, uint64_t most, uint64_t *count, struct error *err);

/* Gives -EBADMSG, for a finding that lacks its end. */
#define sysroot_cut_short(name, err) \
	error_set(err, -EBADMSG, SYSROOT_FINDINGS "/%s is cut short", name)

/* A finding that any host can tell, a tree too, but at a cost. It is worked out only once. */
int sysroot_derive(struct sysroot *root, const char *name, sysroot_observer *observe,
		   const void *context, char **text, struct error *err);

/* Reads a counter file at a `moment` ("before", "after"), which a capture keeps apart; or NULL. */
int sysroot_sample(struct sysroot *root, const char *moment, const char *path, char **text,
		   struct error *err);

/*
 * The first file since the last call that was missing only because an older release made this
 * capture, or NULL. The host may have had it. The caller frees the path.
 */
char *sysroot_take_left_out(struct sysroot *root);

/* From now on each read is kept, and a second read of the same file repeats the first. */
void sysroot_start_capture(struct sysroot *root);
bool sysroot_is_capturing(const struct sysroot *root);

/* Has the capture keep `text` for `path`, where the rest of that file could hold secrets. */
void sysroot_redact(struct sysroot *root, const char *path, const char *text);

/* The same for a file that has just been read, of which only some lines are kept. */
void sysroot_keep_lines(struct sysroot *root, const char *path, bool (*keeps)(const char *line));

/* Writes the capture as a tree, into a directory that is new or empty. */
int sysroot_save(const struct sysroot *root, const char *directory, size_t *file_count,
		 struct error *err);
