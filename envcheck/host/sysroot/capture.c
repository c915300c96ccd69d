#include "envcheck/host/sysroot/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "common/parse.h"

#define HIGHEST_ERRNO 4095
#define EDITION "2"

bool capture_left_out(int64_t edition, const char *path)
{
	return edition < 2 &&
	       TEXT_MATCHES(path, "/proc/sys/vm/compact*", "*/shmem_enabled", "/sys/class/net",
			    "/sys/class/thermal", "*/available_clocksource", "*/ext_server/*",
			    "*/stack_tracer_enabled", "*/systemd-journal");
}

const struct capture_record *capture_find(const struct capture *capture, const char *path)
{
	const size_t *index = map_find(&capture->by_path, path);

	return index ? &capture->records.items[*index] : NULL;
}

struct capture_record *capture_add(struct capture *capture, const char *path)
{
	const size_t index = *map_add(&capture->by_path, path, capture->records.count);

	if (index == capture->records.count)
		LIST_ADD(capture->records, (struct capture_record){ .path = alloc_string(path) });

	struct capture_record *record = &capture->records.items[index];

	text_free(&record->content);
	*record = (struct capture_record){ .path = record->path };
	return record;
}

void capture_add_unreadable(struct capture *capture, char *lines)
{
	for (const char *line; (line = strsep(&lines, "\r\n"));) {
		uint64_t code;

		if (parse_digits(&line, &code) && code && code <= HIGHEST_ERRNO && *line == ' ')
			capture_add(capture, line + 1)->code = -(int)code;
	}
}

/* Makes each directory of `path` that a slash follows, from the one that holds byte `from`. */
static int make_directories(char *path, size_t from, struct error *err)
{
	for (char *slash = path + from; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';

		const int rc = mkdir(path, 0777) < 0 && errno != EEXIST
				       ? error_errno(err, "creating %s", path)
				       : 0;

		*slash = '/';
		if (rc < 0)
			return rc;
	}
	return 0;
}

static int write_new_file(const char *path, const struct text *content, struct error *err)
{
	FILE *out = fopen(path, "wxe");

	if (!out)
		return error_errno(err, "creating %s", path);

	const bool whole = fwrite(text_string(content), 1, content->length, out) == content->length;

	return fclose(out) == 0 && whole ? 0 : error_errno(err, "writing %s", path);
}

/* With NULL `content`, a directory. */
static int save(const char *directory, const char *path, const struct text *content,
		struct error *err)
{
	SCOPED_FREE char *whole = alloc_printf("%s%s%s", directory, path, content ? "" : "/");
	int rc = strstr(whole + strlen(directory), "/../")
			 ? error_set(err, -EINVAL, "%s would point outside the capture", path)
			 : make_directories(whole, strlen(directory), err);

	if (rc == 0 && content)
		rc = write_new_file(whole, content, err);
	return rc;
}

static int claim(const char *directory, struct error *err)
{
	SCOPED_FREE char *path = alloc_printf("%s/", directory);
	int rc = make_directories(path, 0, err);

	if (rc < 0)
		return rc;

	DIR *entries = opendir(directory);

	if (!entries)
		return error_errno(err, "%s", directory);
	for (const struct dirent *entry; rc == 0 && (entry = readdir(entries));)
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			rc = error_set(err, -ENOTEMPTY,
				       "%s is not empty; a capture needs a new or empty directory",
				       directory);
	closedir(entries);
	return rc;
}

int capture_save(const struct capture *capture, const char *directory, size_t *file_count,
		 struct error *err)
{
	SCOPED(text_free) struct text unreadable = { 0 };
	SCOPED_FREE char *marker = alloc_printf("%s%s", directory, CAPTURE_UNFINISHED);
	int rc = claim(directory, err);

	*file_count = 0;
	if (rc == 0)
		rc = save(directory, CAPTURE_UNFINISHED, &(struct text){ 0 }, err);
	if (rc == 0)
		rc = save(directory, CAPTURE_EDITION,
			  &(struct text){ EDITION "\n", sizeof(EDITION) }, err);
	for (size_t i = 0; rc == 0 && i < capture->records.count; i++) {
		const struct capture_record *record = &capture->records.items[i];

		if (record->code < 0) {
			text_add(&unreadable, "%d %s\n", -record->code, record->path);
			continue;
		}
		rc = save(directory, record->path, record->is_directory ? NULL : &record->content,
			  err);
		*file_count += !record->is_directory;
	}
	if (rc == 0 && unreadable.length)
		rc = save(directory, CAPTURE_UNREADABLE, &unreadable, err);
	if (rc == 0 && unlink(marker) < 0)
		rc = error_errno(err, "removing %s", marker);
	return rc;
}

void capture_free(struct capture *capture)
{
	for (size_t i = 0; i < capture->records.count; i++) {
		text_free(&capture->records.items[i].content);
		free(capture->records.items[i].path);
	}
	free(capture->records.items);
	map_free(&capture->by_path);
	*capture = (struct capture){ 0 };
}
