#include "harness/trace/tally.h"

#include <string.h>

#include "common/text.h"

struct task_share {
	int pid;
	double ns;
};

struct sender_count {
	struct sender sender; /* the latest of that name */
	int64_t count;
};

struct tally_entry {
	const char *kind;
	char *name;
	int64_t count;
	double total_ns;
	double longest_ns;
	uint64_t visit; /* the latest, and its time so far: */
	double visit_ns;
	LIST_OF(struct task_share) tasks;
	LIST_OF(struct sender_count) senders;
};

static struct tally_entry *find_entry(const struct tally *tally, const char *kind, const char *name)
{
	for (size_t i = 0; i < tally->entries.count; i++)
		if (tally->entries.items[i].kind == kind &&
		    text_equal(tally->entries.items[i].name, name))
			return &tally->entries.items[i];
	return NULL;
}

static struct tally_entry *entry_of(struct tally *tally, const struct slice *slice)
{
	const char *kind =
		tally->is_by_actor ? actor_name(slice->actor) : source_kind_name(slice->kind);
	const char *name =
		tally->entries.count < TALLY_MOST_SOURCES ? slice->name : SOURCE_NAME_OTHERS;
	struct tally_entry *entry =
		find_entry(tally, kind, slice->name) ?: find_entry(tally, kind, name);

	if (!entry) {
		entry = LIST_PUSH(tally->entries);
		entry->kind = kind;
		entry->name = alloc_string(name);
	}
	return entry;
}

static void add_task(struct tally_entry *entry, int pid, double ns)
{
	for (size_t i = 0; i < entry->tasks.count; i++) {
		if (entry->tasks.items[i].pid == pid) {
			entry->tasks.items[i].ns += ns;
			return;
		}
	}
	if (entry->tasks.count < TALLY_MOST_TASKS)
		LIST_ADD(entry->tasks, ((struct task_share){ pid, ns }));
}

/* By name, since a script starts a new process each time. */
static void add_sender(struct tally_entry *entry, const struct sender *sender)
{
	for (size_t i = 0; i < entry->senders.count; i++) {
		struct sender_count *known = &entry->senders.items[i];

		if (text_equal(known->sender.name, sender->name)) {
			*known = (struct sender_count){ *sender, known->count + 1 };
			return;
		}
	}
	if (entry->senders.count < TALLY_MOST_TASKS)
		LIST_ADD(entry->senders, ((struct sender_count){ *sender, 1 }));
}

void tally_add(struct tally *tally, const struct slice *slice, double ns)
{
	struct tally_entry *entry = entry_of(tally, slice);

	if (entry->visit != slice->visit) {
		entry->visit = slice->visit;
		entry->visit_ns = 0;
		entry->count++;
		if (slice->sender.pid)
			add_sender(entry, &slice->sender);
	}
	entry->visit_ns += ns;
	entry->total_ns += ns;
	entry->longest_ns = fmax(entry->longest_ns, entry->visit_ns);
	if (slice->actor == ACTOR_TASK)
		add_task(entry, slice->number, ns);
}

static int lowest_first(const void *a, const void *b)
{
	const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;

	return (first > second) - (first < second);
}

static int most_often_first(const void *a, const void *b)
{
	const struct interference_sender *first = a, *second = b;

	return -lowest_first(&first->count, &second->count) ?: strcmp(first->name, second->name);
}

static int by_time_taken(const void *a, const void *b)
{
	const struct interference *first = a, *second = b;

	if (first->total_ns == second->total_ns)
		return strcmp(first->name, second->name);
	return first->total_ns < second->total_ns ? 1 : -1;
}

static void describe(struct interference *source, const struct tally_entry *entry)
{
	double most_ns = -1;

	source->kind = alloc_string(entry->kind);
	source->name = alloc_string(entry->name);
	source->count = entry->count;
	source->total_ns = round(entry->total_ns);
	source->longest_ns = round(entry->longest_ns);
	list_for_each(task, entry->tasks) {
		LIST_ADD(source->pids, task->pid);
		source->pid = task->ns > most_ns ? task->pid : source->pid;
		most_ns = fmax(most_ns, task->ns);
	}
	list_for_each(known, entry->senders)
		LIST_ADD(source->senders,
			 ((struct interference_sender){ alloc_string(known->sender.name),
							known->sender.pid, known->count }));
	if (source->pids.count)
		qsort(source->pids.items, source->pids.count, sizeof(int64_t), lowest_first);
	if (source->senders.count)
		qsort(source->senders.items, source->senders.count, sizeof(*source->senders.items),
		      most_often_first);
}

struct interference_list tally_sources(const struct tally *tally)
{
	struct interference_list sources = { 0 };

	list_for_each(entry, tally->entries)
		describe(LIST_ADD_RECORD(sources, &interference_schema), entry);
	if (sources.count)
		qsort(sources.items, sources.count, sizeof(*sources.items), by_time_taken);
	return sources;
}

void tally_free(struct tally *tally)
{
	list_for_each(entry, tally->entries) {
		free(entry->name);
		free(entry->tasks.items);
		free(entry->senders.items);
	}
	free(tally->entries.items);
}
