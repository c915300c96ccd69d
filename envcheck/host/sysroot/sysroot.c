#include "envcheck/host/sysroot/sysroot.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "common/atomic_file.h"
#include "common/parse.h"
#include "common/utf8.h"
#include "envcheck/host/sysroot/tree.h"

struct sysroot {
	char *directory; /* NULL for the running host */
	int tree_fd;
	struct host_files files;
	bool is_capturing;
	struct capture known; /* the reads so far, and what a capture could not read */
	int64_t edition;      /* of a tree that is a capture; else 0 */
	char *left_out;	      /* see sysroot_take_left_out() */
};

static int open_path(const struct sysroot *root, const char *path, int flags)
{
	int fd;

	if (root->directory) {
		fd = open_beneath(root->tree_fd, path, flags);
		if (fd >= 0 && flags == O_RDONLY)
			atomic_file_protect(fd, NULL);
	} else {
		fd = open(path, flags | O_CLOEXEC | O_NOCTTY, 0600);
		fd = fd < 0 ? error_code() : fd;
	}
	return fd == -ENOTDIR ? -ENOENT : fd;
}

static int explain(struct sysroot *root, int code, const char *path, struct error *err)
{
	if (code == -ENOENT && root->edition && !root->left_out &&
	    capture_left_out(root->edition, path))
		root->left_out = alloc_string(path);
	if (code == -ENOENT)
		return error_set(err, code, "%s is missing", path);
	if (code == -ENODEV)
		return error_set(err, code, "%s is not a regular file", path);
	if (code == -EFBIG)
		return error_set(err, code, "%s is over the limit of %u MiB", path,
				 (unsigned)(LIMIT_INPUT_BYTES / MIB));
	return error_cause(err, code, "%s is unreadable", path);
}

/* The size that /sys and /proc state for a file says nothing of its content. */
static int read_bytes(const struct sysroot *root, const char *path, struct text *content)
{
	SCOPED_CLOSE const int fd = open_path(root, path, O_RDONLY);
	char block[4 * KIB];
	int rc = 0;

	if (fd < 0)
		return fd;
	for (ssize_t length; rc == 0 && (length = read(fd, block, sizeof(block)));) {
		if (length < 0) {
			rc = errno == EINTR ? 0 : error_code();
			continue;
		}
		text_add_bytes(content, block, (size_t)length);
		if (content->length > LIMIT_INPUT_BYTES)
			rc = -EFBIG;
		else if (content->length > 16 * KIB && memchr(block, 0, (size_t)length))
			break; /* binary, however long it is */
	}
	return rc;
}

static bool is_blank(char c)
{
	return !c || isspace((unsigned char)c);
}

/* A stray byte in a device's or a mount's name does not make a whole table binary. */
static bool is_binary(const char *bytes, size_t length)
{
	size_t odd = 0;

	if (memchr(bytes, 0, length))
		return true;
	for (const char *cursor = bytes; cursor < bytes + length;)
		if ((*cursor >= ' ' && *cursor <= '~') || is_blank(*cursor))
			cursor++;
		else
			odd += !utf8_is_printable(utf8_next(&cursor));
	return odd > length / 8;
}

static int take_text(struct text *content, const char *path, char **text, struct error *err)
{
	if (!content->length)
		return error_set(err, -ENODATA, "%s is empty", path);

	const char *after_mark = text_after(content->bytes, "\xef\xbb\xbf");
	const char *start = after_mark ? after_mark : content->bytes;
	const char *end = content->bytes + content->length;
	const bool ends_line = end[-1] == '\n';

	while (start < end && is_blank(*start))
		start++;
	while (start < end && is_blank(end[-1]))
		end--;

	size_t length = (size_t)(end - start);

	if (length ? is_binary(start, length) : !end[-1])
		return error_set(err, -EBADMSG, "%s is binary, not text", path);
	memmove(content->bytes, start, length);
	if (ends_line && memchr(content->bytes, '\n', length))
		content->bytes[length++] = '\n';
	content->bytes[length] = '\0';
	*text = text_take(content);
	return 0;
}

/*
 * `path` is where a tree has the content, and `name` what a message calls it. The running host's
 * comes from `observe`, if given.
 */
static int fetch(struct sysroot *root, const char *path, const char *name,
		 sysroot_observer *observe, const void *context, char **text, struct error *err)
{
	const struct capture_record *known = capture_find(&root->known, path);
	SCOPED(text_free) struct text content = { 0 };
	int rc;

	*text = NULL;
	if (known) {
		rc = known->is_directory ? -EISDIR : known->code;
		text_add_bytes(&content, text_string(&known->content), known->content.length);
	} else {
		rc = observe && !root->directory ? observe(context, &content)
						 : read_bytes(root, path, &content);
	}
	if (!known && root->is_capturing && rc != -ENOENT) {
		struct capture_record *record = capture_add(&root->known, path);

		record->code = rc;
		text_add_bytes(&record->content, text_string(&content), rc ? 0 : content.length);
	}
	return rc < 0 ? explain(root, rc, name, err) : take_text(&content, name, text, err);
}

int sysroot_read(struct sysroot *root, char **text, struct error *err, const char *path, ...)
{
	SCOPED_FREE char *file = TEXT_FORMATTED(path);

	return fetch(root, file, file, NULL, NULL, text, err);
}

static void record_directory(struct sysroot *root, const char *path, int code)
{
	if (!root->is_capturing || code == -ENOENT)
		return;

	struct capture_record *record = capture_add(&root->known, path);

	record->is_directory = true;
	record->code = code;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

int sysroot_list(struct sysroot *root, struct word_list *names, struct error *err, const char *path,
		 ...)
{
	SCOPED_FREE char *directory = TEXT_FORMATTED(path);
	const struct capture_record *known = capture_find(&root->known, directory);
	const int fd = known && known->code ? known->code
					    : open_path(root, directory, O_RDONLY | O_DIRECTORY);

	*names = (struct word_list){ 0 };
	record_directory(root, directory, MIN(fd, 0));
	if (fd < 0)
		return explain(root, fd, directory, err);

	DIR *entries = fdopendir(fd);

	if (!entries)
		alloc_fail();
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			*LIST_PUSH(*names) = alloc_string(entry->d_name);
	closedir(entries);
	LIST_SORT(*names, compare_names);
	return 0;
}

int sysroot_list_numbered(struct sysroot *root, const char *prefix, struct number_list *numbers,
			  struct error *err, const char *path, ...)
{
	SCOPED_FREE char *directory = TEXT_FORMATTED(path);
	SCOPED(list_free_words) struct word_list names = { 0 };
	const int rc = sysroot_list(root, &names, err, "%s", directory);

	*numbers = (struct number_list){ 0 };
	for (size_t i = 0; i < names.count; i++) {
		const char *digits = text_after(names.items[i], prefix);
		uint64_t number;

		if (!digits || (digits[0] == '0' && digits[1]) || !parse_digits(&digits, &number) ||
		    *digits || number > INT_MAX)
			continue;

		SCOPED_FREE char *entry = alloc_printf("%s/%s", directory, names.items[i]);

		*LIST_PUSH(*numbers) = number;
		record_directory(root, entry, 0);
	}
	return rc;
}

int sysroot_open_file(const struct sysroot *root, int flags, struct error *err, const char *path,
		      ...)
{
	SCOPED_FREE char *file = TEXT_FORMATTED(path);
	const int fd = open_path(root, file, flags);

	return fd < 0 ? error_cause(err, fd, "%s", file) : fd;
}

int sysroot_observe(struct sysroot *root, const char *name, sysroot_observer *observe,
		    const void *context, char **text, struct error *err)
{
	SCOPED_FREE char *path = alloc_printf(SYSROOT_FINDINGS "/%s", name);

	return fetch(root, path, path, observe, context, text, err);
}

int sysroot_derive(struct sysroot *root, const char *name, sysroot_observer *observe,
		   const void *context, char **text, struct error *err)
{
	SCOPED_FREE char *path = alloc_printf(SYSROOT_FINDINGS "/%s", name);
	const int rc = root->directory ? fetch(root, path, path, NULL, NULL, text, err) : -ENOENT;

	if (rc != -ENOENT)
		return rc;
	if (!capture_find(&root->known, path)) {
		struct text content = { 0 };
		const int code = observe(context, &content);
		struct capture_record *record = capture_add(&root->known, path);

		record->code = code;
		record->content = content;
	}
	return fetch(root, path, path, NULL, NULL, text, err);
}

static int observe_file(const void *path, struct text *out)
{
	return read_bytes(sysroot_live(), path, out);
}

int sysroot_sample(struct sysroot *root, const char *moment, const char *path, char **text,
		   struct error *err)
{
	SCOPED_FREE char *kept =
		moment ? alloc_printf(SYSROOT_FINDINGS "/%s%s", moment, path) : alloc_string(path);

	return fetch(root, kept, path, observe_file, path, text, err);
}

static int open_tree(struct sysroot *root, const char *directory, struct error *err)
{
	SCOPED(text_free) struct text content = { 0 };

	root->tree_fd = tree_find(directory, err);
	if (root->tree_fd < 0)
		return root->tree_fd;
	root->directory = alloc_string(directory);
	root->edition = sysroot_has(root, SYSROOT_FINDINGS "/uname");
	sysroot_read_number(root, &root->edition, NULL, CAPTURE_EDITION);
	if (read_bytes(root, CAPTURE_UNREADABLE, &content) == 0)
		capture_add_unreadable(&root->known, content.bytes);

	const bool unfinished = read_bytes(root, CAPTURE_UNFINISHED, &content) == 0;

	return unfinished ? error_set(err, -EBADMSG, "%s is an unfinished capture", directory) : 0;
}

static bool is_cgroup_mount(const char *line)
{
	return strstr(line, " cgroup ") || strstr(line, " cgroup2 ") || strstr(line, " cpuset ");
}

/* Only the cgroups of a table of mounts are captured, since other mounts can name accounts. */
static int read_for_common(void *root, const char *path, char **text, struct error *err)
{
	const int rc = sysroot_read(root, text, err, "%s", path);

	if (rc == 0 && fnmatch("/proc*/mounts", path, 0) == 0)
		sysroot_keep_lines(root, path, is_cgroup_mount);
	return rc;
}

const struct host_files *sysroot_files(const struct sysroot *root)
{
	return root->directory || root->is_capturing ? &root->files : &host_files_live;
}

int sysroot_open(const char *directory, struct sysroot **root, struct error *err)
{
	*root = alloc_zeroed(1, sizeof(**root));
	(*root)->files = (struct host_files){ read_for_common, *root };

	const int rc = directory ? open_tree(*root, directory, err) : 0;

	if (rc < 0) {
		sysroot_close(*root);
		*root = NULL;
	}
	return rc;
}

void sysroot_close(struct sysroot *root)
{
	if (!root)
		return;
	if (root->directory)
		close(root->tree_fd);
	capture_free(&root->known);
	free(root->left_out);
	free(root->directory);
	free(root);
}

struct sysroot *sysroot_live(void)
{
	static struct sysroot live;

	return &live;
}

bool sysroot_is_live(const struct sysroot *root)
{
	return !root->directory;
}

char *sysroot_take_left_out(struct sysroot *root)
{
	char *path = root->left_out;

	root->left_out = NULL;
	return path;
}

void sysroot_start_capture(struct sysroot *root)
{
	root->is_capturing = true;
}

bool sysroot_is_capturing(const struct sysroot *root)
{
	return root->is_capturing;
}

void sysroot_redact(struct sysroot *root, const char *path, const char *text)
{
	if (root->is_capturing)
		text_add(&capture_add(&root->known, path)->content, "%s\n", text);
}

void sysroot_keep_lines(struct sysroot *root, const char *path, bool (*keeps)(const char *line))
{
	const struct capture_record *record = capture_find(&root->known, path);
	SCOPED(text_free) struct text kept = { 0 };

	if (!record || !root->is_capturing)
		return;
	for (char *lines = record->content.bytes, *line; (line = strsep(&lines, "\n"));)
		if (keeps(line) && (lines || *line))
			text_add_item(&kept, "\n", "%s", line);
	sysroot_redact(root, path, text_string(&kept));
}

int sysroot_save(const struct sysroot *root, const char *directory, size_t *file_count,
		 struct error *err)
{
	return capture_save(&root->known, directory, file_count, err);
}

int sysroot_read_line(struct sysroot *root, char **line, struct error *err, const char *path, ...)
{
	SCOPED_FREE char *file = TEXT_FORMATTED(path);
	int rc = sysroot_read(root, line, err, "%s", file);

	if (rc < 0)
		return rc;
	if (!**line)
		rc = error_set(err, -ENODATA, "%s is empty", file);
	for (const char *cursor = *line; rc == 0 && *cursor;)
		if (*cursor == '\t')
			cursor++;
		else if (!utf8_is_printable(utf8_next(&cursor)))
			rc = error_set(err, -EBADMSG, "%s is not one line of text", file);
	if (rc < 0) {
		free(*line);
		*line = NULL;
	}
	return rc;
}

bool sysroot_reads_as(struct sysroot *root, const char *line, const char *path, ...)
{
	SCOPED_FREE char *file = TEXT_FORMATTED(path);
	SCOPED_FREE char *text = NULL;

	return sysroot_read_line(root, &text, NULL, "%s", file) == 0 && text_equal(text, line);
}

int sysroot_read_choice(struct sysroot *root, char **word, struct error *err, const char *path, ...)
{
	SCOPED_FREE char *file = TEXT_FORMATTED(path);
	SCOPED_FREE char *line = NULL;
	const int rc = sysroot_read_line(root, &line, err, "%s", file);
	const char *mark = rc < 0 ? NULL : strpbrk(line, "[(");

	*word = mark && strpbrk(mark, "])") ? alloc_substring(mark + 1, strcspn(mark + 1, "])"))
					    : NULL;
	return rc < 0 || *word
		       ? rc
		       : error_set(err, -EBADMSG, "%s does not mark any value as selected", file);
}

int sysroot_read_number(struct sysroot *root, int64_t *value, struct error *err, const char *path,
			...)
{
	SCOPED_FREE char *file = TEXT_FORMATTED(path);
	uint64_t size;
	SCOPED_FREE char *line = NULL;
	const int rc = sysroot_read_line(root, &line, err, "%s", file);

	if (rc < 0)
		return rc;

	const char *cursor = line + (*line == '-');

	if (!parse_digits(&cursor, &size) || *cursor || size > INT64_MAX)
		return error_set(err, -EBADMSG, "%s holds '%.40s', not a number", file, line);
	*value = *line == '-' ? -(int64_t)size : (int64_t)size;
	return 0;
}

int sysroot_observe_count(struct sysroot *root, const char *name, sysroot_observer *observe,
			  const void *context, uint64_t most, uint64_t *count, struct error *err)
{
	SCOPED_FREE char *text = NULL;
	const int rc = sysroot_observe(root, name, observe, context, &text, err);

	if (rc == 0 && parse_count(text, 0, most, count, err) < 0)
		return error_wrap(err, -EBADMSG, SYSROOT_FINDINGS "/%s", name);
	return rc;
}

static int fetch_set(struct sysroot *root, const char *path, bool is_mask, struct cpuset *set,
		     struct error *err)
{
	SCOPED_FREE char *text = NULL;
	int rc = sysroot_read(root, &text, err, "%s", path);

	if (rc < 0)
		return rc;
	if (is_mask)
		rc = cpuset_parse_mask(text, set, err);
	else if (*text && text[strlen(text) - 1] == ',')
		rc = error_set(err, -EINVAL, "the list is cut short");
	else
		rc = cpuset_parse_list(text_equal(text, "(null)") ? "" : text, CPU_NONE, set, err);
	return rc < 0 ? error_wrap(err, -EBADMSG, "%s", path) : 0;
}

int sysroot_read_cpus(struct sysroot *root, struct cpuset *set, struct error *err, const char *path,
		      ...)
{
	SCOPED_FREE char *file = TEXT_FORMATTED(path);

	return fetch_set(root, file, false, set, err);
}

int sysroot_read_mask(struct sysroot *root, struct cpuset *set, struct error *err, const char *path,
		      ...)
{
	SCOPED_FREE char *file = TEXT_FORMATTED(path);

	return fetch_set(root, file, true, set, err);
}

bool sysroot_has(struct sysroot *root, const char *path)
{
	SCOPED_CLOSE const int fd = open_path(root, path, O_RDONLY);

	if (fd < 0)
		return fd == -EACCES;
	sysroot_redact(root, path, "");
	return true;
}

bool sysroot_is_read_only(const struct sysroot *root, const char *path)
{
	struct stat file;
	SCOPED_CLOSE const int fd = open_path(root, path, O_RDONLY);

	return fd >= 0 && fstat(fd, &file) == 0 && !(file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
}
