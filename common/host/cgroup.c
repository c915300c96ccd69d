#include "common/host/host_files.h"

#include "common/text.h"

#define USUAL_MOUNT "/sys/fs/cgroup"

static void find_mount(const struct host_files *files, const char *controller, struct cgroup *group)
{
	SCOPED_FREE char *mounts = NULL;

	if (files->read(files->context, "/proc/mounts", &mounts, NULL) < 0)
		files->read(files->context, "/proc/self/mounts", &mounts, NULL);
	for (char *lines = mounts, *line; (line = strsep(&lines, "\n"));) {
		strsep(&line, " ");

		const char *mount = strsep(&line, " ");
		const char *type = strsep(&line, " ");
		const char *options = strsep(&line, " ");
		const bool is_v2 = text_equal(type, "cgroup2");

		if (!options || *mount != '/' || !TEXT_MATCHES(type, "cgroup2", "cgroup", "cpuset"))
			continue;
		if (is_v2 ? !group->mount
			  : group->is_v2 && text_has_word(options, controller, ",")) {
			free(group->mount);
			group->mount = text_unescape_path(mount);
			group->is_v2 = is_v2;
			if (text_has_word(options, "noprefix", ","))
				group->cpuset_prefix = "";
		}
	}
}

/* Each line is "ID:CONTROLLERS:PATH", with no controllers for v2. */
static const char *find_membership(char *lines, const char *controller, bool is_v2)
{
	for (char *line; (line = strsep(&lines, "\r\n"));) {
		strsep(&line, ":");

		const char *controllers = strsep(&line, ":");

		if (line && *line == '/' &&
		    (is_v2 ? !*controllers : text_has_word(controllers, controller, ",")))
			return line;
	}
	return NULL;
}

int cgroup_find(const struct host_files *files, const char *controller, struct cgroup *group,
		struct error *err)
{
	SCOPED_FREE char *memberships = NULL;

	*group = (struct cgroup){ .is_v2 = true, .cpuset_prefix = "cpuset." };
	find_mount(files, controller, group);
	if (!group->mount)
		group->mount = alloc_string(USUAL_MOUNT);

	int rc = files->read(files->context, "/proc/self/cgroup", &memberships, err);
	const char *path = rc < 0 ? NULL : find_membership(memberships, controller, group->is_v2);

	/* A path that climbs is outside this cgroup namespace, and so outside the mount. */
	if (rc == 0 && (!path || strstr(path, "/..")))
		rc = error_set(err, -ENOENT,
			       "/proc/self/cgroup names no %s group that is visible here",
			       controller);
	group->directory = alloc_printf("%s%s", group->mount, rc < 0 || !path[1] ? "" : path);
	return rc;
}

bool cgroup_climb(struct cgroup *group)
{
	char *slash = strrchr(group->directory + strlen(group->mount), '/');

	if (slash)
		*slash = '\0';
	return slash != NULL;
}

void cgroup_free(struct cgroup *group)
{
	free(group->mount);
	free(group->directory);
	*group = (struct cgroup){ 0 };
}
