#include "harness/tasks/tasks.h"

#include <dirent.h>
#include <inttypes.h>

#include "common/parse.h"
#include "envcheck/host/tasks.h"

/* 0 if the process has gone, or is hidden from us. */
static uint64_t status_number(struct sysroot *root, uint64_t pid, const char *key)
{
	SCOPED_FREE char *value = tasks_read_status(root, (int)pid, (int)pid, key);

	return value ? strtoull(value, NULL, 10) : 0;
}

ASCENDING(by_pid, struct known_process, pid)

static const struct known_process *find(const struct members *members, uint64_t pid)
{
	return LIST_SEARCH(members->known, &(struct known_process){ pid }, by_pid);
}

int members_add_process(struct members *members, struct sysroot *root, uint64_t pid,
			struct error *err)
{
	const uint64_t process = status_number(root, pid, "Tgid");
	SCOPED(polling_free) struct polling polling = { 0 };
	const int rc = polling_look(&polling, root, &(struct number_list){ &pid, 1 }, err);

	if (rc < 0)
		return rc;
	if (!process || !polling.running)
		return error_set(err, -ESRCH, "there is no running process %" PRIu64, pid);
	if (!find(members, process))
		LIST_ADD(members->known, ((struct known_process){ process, .is_member = true }));
	LIST_SORT(members->known, by_pid);
	return 0;
}

static bool is_cgroup(const char *directory)
{
	SCOPED_FREE char *file = alloc_printf("%s/cgroup.procs", directory);

	return access(file, F_OK) == 0;
}

int members_set_cgroup(struct members *members, struct sysroot *root, const char *path,
		       struct error *err)
{
	SCOPED(cgroup_free) struct cgroup ours;

	cgroup_find(sysroot_files(root), "perf_event", &ours, NULL);

	SCOPED_FREE char *below_mount = alloc_printf("%s/%s", ours.mount ? ours.mount : "", path);

	members->cgroup = realpath(is_cgroup(path) ? path : below_mount, NULL);
	if (!members->cgroup || !is_cgroup(members->cgroup))
		return error_set(err, -ENOENT,
				 "there is no cgroup '%s'; give its directory, or its name in "
				 "/proc/PID/cgroup",
				 path);
	return 0;
}

/* A group that cannot be read has gone, or is threaded, and then its parent lists its processes. */
static void list_group(struct members *members, struct sysroot *root, const char *directory,
		       struct number_list *pids)
{
	uint64_t pid;
	SCOPED_FREE char *text = NULL;

	if (sysroot_read(root, &text, NULL, "%s/cgroup.procs", directory) < 0)
		return;
	for (const char *at = text; parse_digits(&at, &pid); at += strspn(at, "\n")) {
		if (pid == (uint64_t)getpid())
			members->cgroup_holds_us = true;
		else if (pid) /* 0 stands for one in another pid namespace */
			LIST_ADD(*pids, pid);
	}
}

static struct number_list list_cgroup(struct members *members, struct sysroot *root)
{
	struct number_list pids = { 0 };
	SCOPED(list_free_words) struct word_list groups = { 0 };

	list_add_word(&groups, members->cgroup);
	for (size_t i = 0; i < groups.count; i++) {
		DIR *directory = opendir(groups.items[i]);

		if (!directory)
			continue;
		list_group(members, root, groups.items[i], &pids);
		for (const struct dirent *entry; (entry = readdir(directory));)
			if (entry->d_type == DT_DIR && !text_equal(entry->d_name, ".") &&
			    !text_equal(entry->d_name, ".."))
				LIST_ADD(groups,
					 alloc_printf("%s/%s", groups.items[i], entry->d_name));
		closedir(directory);
	}
	return pids;
}

/* More than one pass is needed only where pids have wrapped, so that a child comes first. */
static void adopt_children(struct members *members)
{
	for (bool grew = true; grew;) {
		grew = false;
		for (size_t i = 0; i < members->known.count; i++) {
			struct known_process *process = &members->known.items[i];
			const struct known_process *parent = find(members, process->parent);

			if (!process->is_member && parent && parent->is_member)
				grew = process->is_member = true;
		}
	}
}

/* Not every kernel has /proc/PID/task/TID/children, so this reads the parent of each new process.
 */
static struct number_list list_descendants(struct members *members, struct sysroot *root)
{
	struct members now = { 0 };
	struct number_list all, pids = { 0 };

	sysroot_list_numbered(root, "", &all, NULL, "/proc");
	for (size_t i = 0; i < all.count; i++) {
		const uint64_t pid = all.items[i];
		const struct known_process *known = find(members, pid);
		const uint64_t parent = known ? 0 : status_number(root, pid, "PPid");
		const struct known_process met = { pid, parent,
						   parent && parent == members->keeper };

		if (pid != (uint64_t)getpid())
			LIST_ADD(now.known, known ? *known : met);
	}
	list_free_numbers(&all);
	adopt_children(&now);
	free(members->known.items);
	members->known = now.known;
	for (size_t i = 0; i < now.known.count; i++)
		if (now.known.items[i].is_member)
			LIST_ADD(pids, now.known.items[i].pid);
	return pids;
}

struct number_list members_list(struct members *members, struct sysroot *root)
{
	return members->cgroup ? list_cgroup(members, root) : list_descendants(members, root);
}

void members_free(struct members *members)
{
	free(members->cgroup);
	free(members->known.items);
	*members = (struct members){ 0 };
}
