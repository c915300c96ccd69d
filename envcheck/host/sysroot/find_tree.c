/* From what --root names to the tree: a sosreport or a must-gather has it some folders down. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "envcheck/host/sysroot/tree.h"

#define MOST_DEPTH 5	   /* must-gather.local.N/IMAGE/nodes/NODE/, and one to spare */
#define MOST_FOLDERS 20000 /* it may have been given a whole disk */
#define MOST_NAMED 3

struct search {
	struct word_list trees;
	struct word_list archives;
	size_t folders;
};

static bool has_folder(const char *path, const char *name)
{
	SCOPED_FREE char *inner = alloc_printf("%s/%s", path, name);
	struct stat file;

	return lstat(inner, &file) == 0 && !S_ISREG(file.st_mode);
}

static bool is_tree(const char *path)
{
	return has_folder(path, "proc") || has_folder(path, "sys");
}

static bool is_archive(const char *path)
{
	return TEXT_MATCHES(path, "*.tar", "*.tgz", "*.txz", "*.zip", "*.tar.?z", "*.tar.bz2",
			    "*.tar.zst");
}

/* Follows no link. */
static void search_below(const char *folder, int depth, struct search *search)
{
	struct dirent **entries = NULL;
	const int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		SCOPED_FREE struct dirent *entry = entries[i];
		SCOPED_FREE char *path =
			alloc_printf("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
				     entry->d_name);
		struct stat file;

		if (*entry->d_name == '.' || search->folders > MOST_FOLDERS ||
		    lstat(path, &file) < 0)
			continue;
		search->folders += S_ISDIR(file.st_mode);
		if (S_ISREG(file.st_mode) && is_archive(path))
			list_add_word(&search->archives, path);
		else if (S_ISDIR(file.st_mode) && is_tree(path))
			list_add_word(&search->trees, path);
		else if (S_ISDIR(file.st_mode) && depth < MOST_DEPTH)
			search_below(path, depth + 1, search);
	}
	free(entries);
}

/* A must-gather's sysinfo.tgz has no top folder, so it gets one. */
static int refuse_archive(const char *path, struct error *err)
{
	SCOPED(text_free) struct text word = { 0 };

	text_add_shell_word(&word, path);
	return error_set(err, -ENOTDIR,
			 "unpack the archive, and use --root host: mkdir host && %s %s %s host",
			 fnmatch("*.zip", path, 0) ? "tar -xf" : "unzip", word.bytes,
			 fnmatch("*.zip", path, 0) ? "-C" : "-d");
}

static int refuse_several(const char *path, const struct word_list *trees, struct error *err)
{
	SCOPED(text_free) struct text names = { 0 };

	for (size_t i = 0; i < MIN(trees->count, MOST_NAMED); i++)
		text_add_item(&names, ", ", "%s",
			      trees->items[i] + strlen(path) +
				      (trees->items[i][strlen(path)] == '/'));
	return error_set(err, -EINVAL, "%s holds %zu hosts; name one of them: %s%s", path,
			 trees->count, names.bytes, trees->count > MOST_NAMED ? ", ..." : "");
}

static int open_folder(const char *path, struct error *err)
{
	const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 && errno == ENOTDIR && is_archive(path))
		return refuse_archive(path, err);
	return fd < 0 ? error_errno(err, "%s", path) : fd;
}

int tree_find(const char *path, struct error *err)
{
	struct search search = { 0 };
	int rc;

	if (!is_tree(path))
		search_below(path, 1, &search);
	if (search.trees.count > 1) {
		rc = refuse_several(path, &search.trees, err);
	} else if (search.trees.count && search.folders <= MOST_FOLDERS) {
		error_note("using the host in %s", search.trees.items[0]);
		rc = open_folder(search.trees.items[0], err);
	} else if (search.archives.count) {
		rc = refuse_archive(search.archives.items[0], err);
	} else {
		rc = open_folder(path, err);
	}
	list_free_words(&search.trees);
	list_free_words(&search.archives);
	return rc;
}
