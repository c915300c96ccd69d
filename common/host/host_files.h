/* How code that lat_ctx shares reads /proc and /sys: directly, or through envcheck's sysroot. */
#pragma once

#include "common/error.h"

struct host_files {
	/* The whole text, which the caller frees; NULL on failure. */
	int (*read)(void *context, const char *path, char **text, struct error *err);
	void *context;
};

/* The running host's. */
extern const struct host_files host_files_live;

/* Where a controller's hierarchy is mounted, and this process's place in it. */

struct cgroup {
	bool is_v2;
	const char *cpuset_prefix; /* of the cpuset files: "" under `mount -t cpuset`, as by cset */
	char *mount;
	char *directory; /* at or under `mount`; in a container only its ancestors may be there */
};

/*
 * The v1 hierarchy of `controller` ("cpu", "cpuset", "memory"), else the v2 one. Fails if the host
 * does not show the process's group; `directory` is then the mount. Always pair with cgroup_free().
 */
int cgroup_find(const struct host_files *files, const char *controller, struct cgroup *group,
		struct error *err);

/* Steps `directory` to its parent; false at the mount. */
bool cgroup_climb(struct cgroup *group);
void cgroup_free(struct cgroup *group);

/* How much memory this process could still use. */

/*
 * The least of MemAvailable and what is left under each cgroup limit (v1 or v2) above this
 * process, page cache counted as free. Without /proc, all of the RAM. -1 if unknown.
 */
int64_t meminfo_available_bytes(const struct host_files *files);

/* The number after `key` ("MemTotal:") in meminfo or memory.stat, in bytes; -1 if it is absent. */
int64_t meminfo_field_bytes(const char *text, const char *key);
