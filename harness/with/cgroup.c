/*
 * cgroup:DEPTH: each member sits at the end of its own chain of cgroups with the cpu controller.
 * The chains hang below our own cgroup, so that its cpuset and its limits still hold. They are
 * threaded, since only such children may have a controller while their parent has processes.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/child.h"
#include "common/clock.h"
#include "common/host/affinity.h"
#include "common/host/host_files.h"
#include "common/parse.h"
#include "common/text.h"
#include "harness/with/with.h"

#define MOST_DEPTH 32U
#define REMOVAL_PAUSE_NS (10 * NS_PER_MS)
#define REMOVAL_TRIES 1000U /* for members that are still dying */
#define ADVICE "try 'systemd-run --scope -p Delegate=yes ctxbench ...'"

struct chains {
	char *parent;
	pid_t owner;
	unsigned count, depth;
	bool enables_cpu; /* in the parent, which must be undone */
	pid_t guardian;
};

static int parse(const char *text, uint64_t *depth, struct error *err)
{
	return parse_count(text, 1, MOST_DEPTH, depth, err);
}

static char *format(uint64_t depth)
{
	return alloc_printf("%" PRIu64, depth);
}

/* Whether one of a cgroup's files has this word. */
static bool lists(struct sysroot *root, const char *group, const char *file, const char *word)
{
	SCOPED_FREE char *text = NULL;

	sysroot_read(root, &text, NULL, "%s/%s", group, file);
	return text_has_word(text, word, " \n");
}

static bool permits(const char *group, const char *file, int mode)
{
	SCOPED_FREE char *path = alloc_printf("%s/%s", group, file);

	return access(path, mode) == 0;
}

static int put(const char *group, const char *file, const char *value, struct error *err)
{
	SCOPED_FREE char *path = alloc_printf("%s/%s", group, file);
	SCOPED_CLOSE const int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || write(fd, value, strlen(value)) < 0)
		return with_refused(err, "writing '%s' to %s", value, path);
	return 0;
}

static int check_parent(struct sysroot *root, const struct cgroup *own, struct error *err)
{
	const char *path = own->directory;

	if (!own->is_v2)
		return error_set(err, -EOPNOTSUPP, "the cpu controller is not on cgroup v2");
	/* Only the root has no type. Enabling the controller there would change the whole host. */
	if (!lists(root, path,
		   permits(path, "cgroup.type", F_OK) ? "cgroup.controllers"
						      : "cgroup.subtree_control",
		   "cpu"))
		return error_set(err, -EOPNOTSUPP,
				 "the cpu controller is not enabled for %s; " ADVICE, path);
	if (!permits(path, ".", W_OK) || !permits(path, "cgroup.procs", W_OK))
		return error_set(err, -EOPNOTSUPP, "this user cannot make cgroups in %s; " ADVICE,
				 path);
	return 0;
}

/* The caller frees `*path`, whether or not this fails. */
static int find_parent(struct sysroot *root, char **path, struct error *err)
{
	SCOPED(cgroup_free) struct cgroup own;
	const int rc = cgroup_find(sysroot_files(root), "cpu", &own, err) < 0
			       ? -EOPNOTSUPP
			       : check_parent(root, &own, err);

	*path = alloc_string(own.directory);
	return rc;
}

static int check(const struct with_use *use, struct error *err)
{
	SCOPED_FREE char *path = NULL;

	return sysroot_is_live(use->machine->root) ? find_parent(use->machine->root, &path, err)
						   : 0;
}

/* PARENT/ctxbench-PID-TASK/2/3 at level 3. The caller frees it. */
static char *path_of(const struct chains *chains, unsigned task, unsigned level)
{
	struct text path = { 0 };

	text_add(&path, "%s/ctxbench-%d-%u", chains->parent, chains->owner, task);
	for (unsigned below = 2; below <= level; below++)
		text_add(&path, "/%u", below);
	return text_take(&path);
}

static int make_group(const struct chains *chains, unsigned task, unsigned level, struct error *err)
{
	SCOPED_FREE char *path = path_of(chains, task, level);
	int rc = mkdir(path, 0755) < 0 ? with_refused(err, "making the cgroup %s", path)
				       : put(path, "cgroup.type", "threaded", err);

	if (rc == 0 && level < chains->depth)
		rc = put(path, "cgroup.subtree_control", "+cpu", err);
	return rc;
}

static void remove_chains(void *context)
{
	const struct chains *chains = context;
	unsigned tries = REMOVAL_TRIES;

	for (unsigned task = 0; task < chains->count; task++) {
		for (unsigned level = chains->depth; level; level--) {
			SCOPED_FREE char *path = path_of(chains, task, level);

			while (rmdir(path) < 0 && errno != ENOENT) {
				if (errno != EBUSY || !tries) {
					error_note("cannot remove the cgroup %s: %s", path,
						   strerror(errno));
					break;
				}
				tries--;
				clock_sleep_ns(REMOVAL_PAUSE_NS);
			}
		}
	}
	if (chains->enables_cpu)
		put(chains->parent, "cgroup.subtree_control", "-cpu", NULL);
}

static int open_chains(struct with_use *use, struct error *err)
{
	struct chains *chains = use->state = alloc_zeroed(1, sizeof(*chains));
	int rc = find_parent(use->machine->root, &chains->parent, err);

	if (rc < 0)
		return rc;
	chains->owner = getpid();
	chains->count = ring_tasks(use->spec);
	chains->depth = (unsigned)use->argument;
	chains->enables_cpu =
		!lists(use->machine->root, chains->parent, "cgroup.subtree_control", "cpu");
	rc = guardian_start("cgroup-cleanup", remove_chains, chains, &chains->guardian, err);
	if (rc == 0 && chains->enables_cpu)
		rc = put(chains->parent, "cgroup.subtree_control", "+cpu", err);
	for (unsigned task = 0; task < chains->count && rc == 0; task++)
		for (unsigned level = 1; level <= chains->depth && rc == 0; level++)
			rc = make_group(chains, task, level, err);
	return rc;
}

static void close_chains(struct with_use *use)
{
	SCOPED_FREE struct chains *chains = use->state;

	if (chains->guardian > 0) {
		remove_chains(chains);
		guardian_dismiss(chains->guardian);
	}
	free(chains->parent);
}

static int confirm(void *context, unsigned task, UNUSED const struct working_set *set,
		   struct error *err)
{
	const struct with_use *use = context;
	const struct chains *chains = use->state;
	SCOPED_FREE char *path = path_of(chains, task, chains->depth);
	SCOPED_FREE char *tid = alloc_printf("%ld", syscall(SYS_gettid));

	if (lists(use->machine->root, path, "cgroup.threads", tid) &&
	    lists(use->machine->root, path, "cgroup.controllers", "cpu"))
		return 0;
	return error_set(err, -EXDEV, "member %u was not found in %s with the cpu controller", task,
			 path);
}

/* Before Linux 6.2, entering a cpuset resets the affinity. */
static int join(void *context, unsigned task, UNUSED const struct working_set *set,
		struct error *err)
{
	const struct chains *chains = ((const struct with_use *)context)->state;
	SCOPED_FREE char *path = path_of(chains, task, chains->depth);
	struct cpuset cpus;
	int rc = affinity_get(&cpus, err);

	if (rc == 0)
		rc = put(path, "cgroup.threads", "0", err); /* the calling thread */
	return rc < 0 ? rc : affinity_set(&cpus, err);
}

/* Members join early: from namespaces of their own they might not be allowed to. */
const struct with_kind with_cgroup = {
	"cgroup",
	"cgroup:2",
	parse,
	format,
	.check = check,
	.open = open_chains,
	.close = close_chains,
	.hook = { .prepare = join, .finish = confirm },
};
