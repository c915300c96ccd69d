/* For sysroot's own files: opening the files of a tree, and writing a capture as one. */
#pragma once

#include "common/map.h"
#include "envcheck/host/sysroot/sysroot.h"

/*
 * Opens `path` as if the tree were the root directory, and gives a descriptor or -errno.
 * Absolute links start again from `tree_fd`, and ".." stops there. Opens
 * a regular file, or with O_DIRECTORY a directory: a device or a pipe gives -ENODEV, unopened.
 */
int open_beneath(int tree_fd, const char *path, int flags);

/*
 * Opens the tree that `path` is, or else the only one below it, and gives a descriptor or -errno.
 * For an archive or for several trees, the message says what to do.
 */
int tree_find(const char *path, struct error *err);

/* Lines of "ERRNO PATH": a tree cannot hold a file that refuses to be read. */
#define CAPTURE_UNREADABLE SYSROOT_FINDINGS "/unreadable"

/* There while a tree is being written, so that half a capture is never judged. */
#define CAPTURE_UNFINISHED SYSROOT_FINDINGS "/unfinished"

/* A number, which rises with each release whose checks read more files. The first had none. */
#define CAPTURE_EDITION SYSROOT_FINDINGS "/edition"

struct capture_record {
	char *path;
	int code; /* 0, or the -errno that reading gave */
	bool is_directory;
	struct text content;
};

/* Start from { 0 }. */
struct capture {
	LIST_OF(struct capture_record) records;
	struct map by_path;
};

/* NULL if there is none. */
const struct capture_record *capture_find(const struct capture *capture, const char *path);

/* The record of `path`, new or emptied. Other records may move. */
struct capture_record *capture_add(struct capture *capture, const char *path);

/* Adds the failures that a CAPTURE_UNREADABLE file lists. */
void capture_add_unreadable(struct capture *capture, char *lines);

/* Whether captures of this edition left the file out, even where the host had it. */
bool capture_left_out(int64_t edition, const char *path);
int capture_save(const struct capture *capture, const char *directory, size_t *file_count,
		 struct error *err);
void capture_free(struct capture *capture);
