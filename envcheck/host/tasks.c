#include "envcheck/host/tasks.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "common/parse.h"
#include "common/utf8.h"

#define RUNNABLE_SEARCH_NS (120 * NS_PER_MS)
#define MOVABLE_SEARCH_NS (60 * NS_PER_MS)
#define FIRST_PID_NAMESPACE 0xeffffffcU /* its inode */
#define PF_KTHREAD 0x00200000U
#define PF_NO_SETAFFINITY 0x04000000U
#define LEAST_SEARCHED 256 /* however long they take, as on a host that is starved of time */

/* The context of every observer here. Each uses the members that it needs. */
struct search {
	struct sysroot *root;
	const struct cpuset *cpus;
	uint64_t most_ns; /* 0 for no limit */
	const char *daemon;
	const char *prefix;
};

/* As sysroot_observe(), but a tree without the finding is searched: it may have processes. */
static int tasks_observe(struct sysroot *root, const char *name, sysroot_observer *observe,
			 struct search search, char **lines, struct error *err)
{
	struct text out = { 0 };

	search.root = sysroot_is_live(root) ? sysroot_live() : root;

	const int rc = sysroot_observe(root, name, observe, &search, lines, err);

	if (rc != -ENOENT)
		return rc;
	observe(&search, &out);
	*lines = text_take(&out);
	return 0;
}

char *tasks_read_file(struct sysroot *root, int pid, int tid, const char *name)
{
	char *text;

	sysroot_read(root, &text, NULL, "/proc/%d/task/%d/%s", pid, tid, name);
	return text;
}

char *tasks_read_status(struct sysroot *root, int pid, int tid, const char *key)
{
	SCOPED_FREE char *status = tasks_read_file(root, pid, tid, "status");

	return text_field(status, key);
}

/* "ID (NAME) STATE ...", where the name can hold anything, brackets and newlines included. */
bool tasks_read_stat(struct sysroot *root, int pid, int tid, struct task_stat *stat)
{
	SCOPED_FREE char *text = tasks_read_file(root, pid, tid, "stat");
	const char *name = strchr(text ? text : "", '(');
	const char *name_end = name ? strrchr(name, ')') : NULL;
	const char *field = name_end ? text_after(name_end, ") ") : NULL;
	bool is_number = false;

	if (!field)
		return false;
	*stat = (struct task_stat){ .state = *field };
	snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(name_end - name - 1), name + 1);
	for (int at = TASK_STATE + 1; at <= TASK_CPU; at++) {
		field = strchr(field, ' ');
		if (!field)
			return false;
		field++;
		is_number = parse_digits(&field, &stat->field[at]);
	}
	return is_number && stat->field[TASK_CPU] < LIMIT_CPUS;
}

/* Adds a thread's line, if it is wanted. False if the host does not show that of it. */
typedef bool task_visitor(const struct search *search, int pid, int tid, struct text *out);

/* Visits the threads of other processes, and gives the last word of the finding. */
static const char *visit_all(const struct search *search, task_visitor *visit, struct text *out)
{
	const bool is_live = sysroot_is_live(search->root);
	const uint64_t deadline_ns =
		is_live && search->most_ns ? clock_now_ns() + search->most_ns : UINT64_MAX;
	SCOPED(list_free_numbers) struct number_list processes = { 0 };
	size_t searched = 0;
	bool any_seen = false;

	/* The newest first: if time runs out, it is kernel threads that were not searched. */
	sysroot_list_numbered(search->root, "", &processes, NULL, "/proc");
	for (size_t i = processes.count; i--;) {
		const int process = (int)processes.items[i];
		SCOPED(list_free_numbers) struct number_list threads = { 0 };

		if (is_live && process == getpid())
			continue;
		sysroot_list_numbered(search->root, "", &threads, NULL, "/proc/%d/task", process);
		list_for_each(thread, threads) {
			if (searched++ >= LEAST_SEARCHED && clock_now_ns() >= deadline_ns)
				return "partial";
			any_seen |= visit(search, process, (int)*thread, out);
		}
	}
	return any_seen ? "end" : "hidden";
}

static void add_name(struct text *out, const struct task_stat *stat)
{
	SCOPED_FREE char *name = utf8_take(alloc_string(stat->name), UTF8_KEEP_PRINTABLE);

	text_add(out, " %s\n", name);
}

static bool add_if_runnable(const struct search *search, int pid, int tid, struct text *out)
{
	struct task_stat stat;

	if (tasks_read_stat(search->root, pid, tid, &stat) && stat.state == 'R') {
		text_add(out, "%d %d", (int)stat.field[TASK_CPU], tid);
		add_name(out, &stat);
	}
	return true;
}

/* The kernel's count of runnable tasks, as in "0.20 0.18 0.12 1/80 11206", includes the reader. */
static bool runs_alone(struct sysroot *root)
{
	SCOPED_FREE char *load = NULL;

	return sysroot_read_line(root, &load, NULL, "/proc/loadavg") == 0 && strstr(load, " 1/");
}

static int search_runnable(const void *context, struct text *out)
{
	const struct search *search = context;
	const bool is_partial = text_equal(visit_all(search, add_if_runnable, out), "partial");

	text_add(out, "%s\n", is_partial && !runs_alone(search->root) ? "partial" : "end");
	return 0;
}

static bool add_if_movable(const struct search *search, int pid, int tid, struct text *out)
{
	SCOPED_FREE char *list = tasks_read_status(search->root, pid, tid, "Cpus_allowed_list");
	const struct cpuset allowed = cpuset_of_list(list);
	struct task_stat stat;

	if (cpuset_intersects(&allowed, search->cpus) &&
	    tasks_read_stat(search->root, pid, tid, &stat) && stat.state != 'Z' &&
	    (!(stat.field[TASK_FLAGS] & PF_NO_SETAFFINITY) || text_after(stat.name, "irq/"))) {
		text_add(out, "%d %d %d %s", pid, tid, !!(stat.field[TASK_FLAGS] & PF_KTHREAD),
			 list);
		add_name(out, &stat);
	}
	return list;
}

static int search_movable(const void *search, struct text *out)
{
	text_add(out, "%s\n", visit_all(search, add_if_movable, out));
	return 0;
}

static bool take_number(char **line, int64_t *number)
{
	const char *word = strsep(line, " ");
	uint64_t value = 0;
	const bool is_number = word && parse_count(word, 0, INT_MAX, &value, NULL) == 0;

	*number = (int64_t)value;
	return is_number;
}

/* "CPU TID NAME" */
static bool parse_runnable(char *line, struct check_task *task)
{
	task->cpus = strsep(&line, " ");
	return take_number(&line, &task->tid) && (task->name = line);
}

/* "PID TID IS_KERNEL CPUS NAME" */
static bool parse_movable(char *line, struct check_task *task)
{
	int64_t is_kernel_thread;

	if (!take_number(&line, &task->pid) || !take_number(&line, &task->tid) ||
	    !take_number(&line, &is_kernel_thread))
		return false;
	task->kernel_thread = is_kernel_thread;
	task->cpus = strsep(&line, " ");
	task->name = line;
	return line;
}

/* The finding has a line for each thread, and a last word on how the search went. */
static int find_tasks(struct sysroot *root, const char *name, sysroot_observer *observe,
		      struct search search, bool (*parse)(char *line, struct check_task *task),
		      struct task_list *found, struct error *err)
{
	*found = (struct task_list){ 0 };

	const int rc = tasks_observe(root, name, observe, search, &found->text, err);

	for (char *lines = found->text, *line; (line = strsep(&lines, "\r\n"));) {
		struct check_task task = { .pid = UNKNOWN_COUNT };

		found->is_partial = text_equal(line, "partial");
		found->is_hidden = text_equal(line, "hidden");
		if (found->is_partial || found->is_hidden || text_equal(line, "end"))
			return 0;
		if (parse(line, &task))
			LIST_ADD(found->tasks, task);
	}
	return rc < 0 ? rc : sysroot_cut_short(name, err);
}

int tasks_find_runnable(struct sysroot *root, UNUSED const struct cpuset *cpus, bool thorough,
			struct task_list *found, struct error *err)
{
	return find_tasks(root, "runnable-tasks", search_runnable,
			  (struct search){ .most_ns = thorough ? 0 : RUNNABLE_SEARCH_NS },
			  parse_runnable, found, err);
}

int tasks_find_movable(struct sysroot *root, const struct cpuset *cpus, bool thorough,
		       struct task_list *found, struct error *err)
{
	const struct search search = { .cpus = cpus, .most_ns = thorough ? 0 : MOVABLE_SEARCH_NS };

	return find_tasks(root, "movable-tasks", search_movable, search, parse_movable, found, err);
}

void task_list_free(struct task_list *found)
{
	free(found->tasks.items);
	free(found->text);
}

/* 0 if there is none. */
static int find_daemon(const struct search *search)
{
	SCOPED(list_free_numbers) struct number_list processes;

	sysroot_list_numbered(search->root, "", &processes, NULL, "/proc");
	list_for_each(pid, processes)
		if (sysroot_reads_as(search->root, search->daemon, "/proc/%d/comm", (int)*pid))
			return (int)*pid;
	return 0;
}

static int search_daemon(const void *search, struct text *out)
{
	text_add(out, "%s\n", find_daemon(search) ? "running" : "absent");
	return 0;
}

static int search_environment(const void *context, struct text *out)
{
	const struct search *search = context;
	const int fd = sysroot_open_file(search->root, O_RDONLY, NULL, "/proc/%d/environ",
					 find_daemon(search));
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	SCOPED_FREE char *variable = NULL;
	size_t room = 0;
	bool is_readable = false;

	for (; file && getdelim(&variable, &room, '\0', file) > 0; is_readable = true)
		if (text_after(variable, search->prefix))
			text_add(out, "%s\n", variable);
	text_add(out, "%s\n", is_readable ? "end" : "hidden");
	if (file)
		fclose(file);
	return 0;
}

char *tasks_daemon_environment(struct sysroot *root, const char *name, const char *prefix)
{
	SCOPED_FREE char *finding = alloc_printf("%s-environment", name);
	char *text = NULL;

	tasks_observe(root, finding, search_environment,
		      (struct search){ .daemon = name, .prefix = prefix }, &text, NULL);
	if (text && !text_after(text, "hidden"))
		return text;
	free(text);
	return NULL;
}

int tasks_find_daemon(struct sysroot *root, const char *name, bool *running, struct error *err)
{
	SCOPED_FREE char *text = NULL;
	int rc = tasks_observe(root, name, search_daemon, (struct search){ .daemon = name }, &text,
			       err);

	if (rc < 0)
		return rc;
	*running = text_equal(text_trim(text), "running");
	if (!*running && !text_equal(text, "absent"))
		rc = sysroot_cut_short(name, err);
	return rc;
}

bool tasks_all_visible(struct sysroot *root)
{
	return sysroot_reads_as(root, "kthreadd", "/proc/2/comm");
}

static int observe_container(UNUSED const void *context, struct text *out)
{
	struct stat namespace;

	text_add(out, "own PID namespace\n");
	return stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino != FIRST_PID_NAMESPACE
		       ? 0
		       : -ENOENT;
}

/* Docker and Podman leave a file, also where they share the host's processes. */
bool tasks_in_container(struct sysroot *root)
{
	SCOPED_FREE char *text = NULL;

	return sysroot_observe(root, "container", observe_container, NULL, &text, NULL) == 0 ||
	       sysroot_has(root, "/.dockerenv") || sysroot_has(root, "/run/.containerenv");
}
