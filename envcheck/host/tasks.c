#include "envcheck/host/tasks.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/parse.h"
#include "common/utf8.h"

#define RUNNABLE_SEARCH_NS (120 * NS_PER_MS)
#define MOVABLE_SEARCH_NS (60 * NS_PER_MS)
#define FIRST_PID_NAMESPACE 0xeffffffcU /* its inode */
#define PF_KTHREAD 0x00200000U
#define PF_NO_SETAFFINITY 0x04000000U
#define LEAST_SEARCHED 256 /* however long they take, as on a host that is starved of time */

/* Adds the text of a finding to `out`. */
typedef void task_search(struct sysroot *root, const void *context, struct text *out);

struct request {
	task_search *search;
	const void *context;
};

static int observe(const void *context, struct text *out)
{
	const struct request *request = context;

	request->search(sysroot_live(), request->context, out);
	return 0;
}

/* As sysroot_observe(), but a tree without the finding is searched: it may have processes. */
static int tasks_observe(struct sysroot *root, const char *name, task_search *search,
			 const void *context, char **lines, struct error *err)
{
	const int rc = sysroot_observe(root, name, observe, &(struct request){ search, context },
				       lines, err);
	struct text out = { 0 };

	if (rc != -ENOENT)
		return rc;
	search(root, context, &out);
	*lines = text_take(&out);
	return 0;
}

static void copy_printable(const char *name, const char *end, char *copy, size_t room)
{
	for (const char *start = name; name < end; start = name) {
		const bool is_printable = utf8_is_printable(utf8_next(&name));
		const size_t length = is_printable ? (size_t)(name - start) : 1;

		if (length >= room)
			break;
		copy = mempcpy(copy, is_printable ? start : "?", length);
		room -= length;
	}
	*copy = '\0';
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
	copy_printable(name + 1, name_end, stat->printable_name, sizeof(stat->printable_name));
	for (int at = TASK_STATE + 1; at <= TASK_CPU; at++) {
		field = strchr(field, ' ');
		if (!field)
			return false;
		field++;
		is_number = parse_digits(&field, &stat->field[at]);
	}
	return is_number && stat->field[TASK_CPU] < LIMIT_CPUS;
}

bool tasks_visit(struct sysroot *root, uint64_t most_ns, task_visitor *visit, void *context)
{
	const bool is_live = sysroot_is_live(root);
	const uint64_t deadline_ns = is_live && most_ns ? clock_now_ns() + most_ns : UINT64_MAX;
	SCOPED(list_free_numbers) struct number_list processes = { 0 };
	size_t searched = 0;
	bool in_time = true;

	/* The newest first: if time runs out, it is kernel threads that were not searched. */
	sysroot_list_numbered(root, "", &processes, NULL, "/proc");
	for (size_t i = processes.count; in_time && i--;) {
		const int process = (int)processes.items[i];
		SCOPED(list_free_numbers) struct number_list threads = { 0 };

		if (is_live && process == getpid())
			continue;
		sysroot_list_numbered(root, "", &threads, NULL, "/proc/%d/task", process);
		for (size_t j = 0; j < threads.count; j++) {
			in_time = searched++ < LEAST_SEARCHED || clock_now_ns() < deadline_ns;
			if (!in_time)
				break;
			visit(root, process, (int)threads.items[j], context);
		}
	}
	return in_time;
}

static void add_if_runnable(struct sysroot *root, int pid, int tid, void *out)
{
	struct task_stat stat;

	if (tasks_read_stat(root, pid, tid, &stat) && stat.state == 'R')
		text_add(out, "%d %d %s\n", (int)stat.field[TASK_CPU], tid, stat.printable_name);
}

/* The kernel's count of runnable tasks, as in "0.20 0.18 0.12 1/80 11206", includes the reader. */
static bool runs_alone(struct sysroot *root)
{
	SCOPED_FREE char *load = NULL;

	return sysroot_read_line(root, &load, NULL, "/proc/loadavg") == 0 && strstr(load, " 1/");
}

static void search_runnable(struct sysroot *root, const void *context, struct text *out)
{
	const bool *thorough = context;
	const bool whole =
		tasks_visit(root, *thorough ? 0 : RUNNABLE_SEARCH_NS, add_if_runnable, out) ||
		runs_alone(root);

	text_add(out, "%s\n", whole ? "end" : "partial");
}

struct movable_search {
	const struct cpuset *cpus;
	bool thorough;
	bool any_seen;
	struct text *out;
};

static void add_if_movable(struct sysroot *root, int pid, int tid, void *context)
{
	struct movable_search *search = context;
	SCOPED_FREE char *list = tasks_read_status(root, pid, tid, "Cpus_allowed_list");
	struct task_stat stat = { 0 };
	struct cpuset allowed;

	search->any_seen |= list != NULL;
	if (list && cpuset_parse_list(list, CPU_NONE, &allowed, NULL) == 0 &&
	    cpuset_intersects(&allowed, search->cpus) && tasks_read_stat(root, pid, tid, &stat) &&
	    stat.state != 'Z' &&
	    (!(stat.field[TASK_FLAGS] & PF_NO_SETAFFINITY) || text_after(stat.name, "irq/")))
		text_add(search->out, "%d %d %d %s %s\n", pid, tid,
			 !!(stat.field[TASK_FLAGS] & PF_KTHREAD), list, stat.printable_name);
}

static void search_movable(struct sysroot *root, const void *context, struct text *out)
{
	const struct movable_search *wanted = context;
	struct movable_search search = { wanted->cpus, .out = out };
	const bool whole = tasks_visit(root, wanted->thorough ? 0 : MOVABLE_SEARCH_NS,
				       add_if_movable, &search);

	text_add(out, "%s\n", !whole ? "partial" : search.any_seen ? "end" : "hidden");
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
static int find_tasks(struct sysroot *root, const char *name, const struct request *request,
		      bool (*parse)(char *line, struct check_task *task), struct task_list *found,
		      struct error *err)
{
	*found = (struct task_list){ 0 };

	const int rc =
		tasks_observe(root, name, request->search, request->context, &found->text, err);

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

int tasks_find_runnable(struct sysroot *root, bool thorough, struct task_list *found,
			struct error *err)
{
	return find_tasks(root, "runnable-tasks", &(struct request){ search_runnable, &thorough },
			  parse_runnable, found, err);
}

int tasks_find_movable(struct sysroot *root, const struct cpuset *cpus, bool thorough,
		       struct task_list *found, struct error *err)
{
	const struct movable_search search = { cpus, thorough };

	return find_tasks(root, "movable-tasks", &(struct request){ search_movable, &search },
			  parse_movable, found, err);
}

void task_list_free(struct task_list *found)
{
	free(found->tasks.items);
	free(found->text);
}

/* 0 if there is none. */
static int process_named(struct sysroot *root, const char *name)
{
	SCOPED(list_free_numbers) struct number_list processes;
	int found = 0;

	sysroot_list_numbered(root, "", &processes, NULL, "/proc");
	for (size_t i = 0; !found && i < processes.count; i++)
		if (sysroot_reads_as(root, name, "/proc/%d/comm", (int)processes.items[i]))
			found = (int)processes.items[i];
	return found;
}

static void search_daemon(struct sysroot *root, const void *name, struct text *out)
{
	text_add(out, "%s\n", process_named(root, name) ? "running" : "absent");
}

struct variables {
	const char *daemon;
	const char *prefix;
};

static void search_environment(struct sysroot *root, const void *context, struct text *out)
{
	const struct variables *wanted = context;
	const int fd = sysroot_open_file(root, O_RDONLY, NULL, "/proc/%d/environ",
					 process_named(root, wanted->daemon));
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	SCOPED_FREE char *variable = NULL;
	size_t room = 0;
	bool is_readable = false;

	for (; file && getdelim(&variable, &room, '\0', file) > 0; is_readable = true)
		if (text_after(variable, wanted->prefix))
			text_add(out, "%s\n", variable);
	text_add(out, "%s\n", is_readable ? "end" : "hidden");
	if (file)
		fclose(file);
}

char *tasks_daemon_environment(struct sysroot *root, const char *name, const char *prefix)
{
	SCOPED_FREE char *finding = alloc_printf("%s-environment", name);
	char *text = NULL;

	tasks_observe(root, finding, search_environment, &(struct variables){ name, prefix }, &text,
		      NULL);
	if (text && !text_after(text, "hidden"))
		return text;
	free(text);
	return NULL;
}

int tasks_find_daemon(struct sysroot *root, const char *name, bool *running, struct error *err)
{
	SCOPED_FREE char *text = NULL;
	int rc = tasks_observe(root, name, search_daemon, name, &text, err);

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
