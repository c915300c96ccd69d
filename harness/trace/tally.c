#include "harness/trace/replay.h"

#include "common/text.h"

struct task_share {
	int pid;
	double ns;
};

struct sender_count {
	struct sender sender;
	int64_t count; /* of all of that name */
	int64_t lead;  /* of this pid over the others: Boyer and Moore's majority vote */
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

static struct tally_entry *add_entry(struct tally *tally, const char *kind, const char *name)
{
	struct tally_entry *entry = LIST_PUSH(tally->entries);

	entry->kind = kind;
	entry->name = alloc_string(name);
	return entry;
}

static void free_entry(struct tally_entry *entry)
{
	free(entry->name);
	free(entry->tasks.items);
	free(entry->senders.items);
}

/* A full list gives up its least, here and below: the worst source may be the last to come. */
static void make_room(struct tally *tally, const char *kind)
{
	struct tally_entry *least = NULL;
	size_t count = 0;

	for (size_t i = 0; i < tally->entries.count; i++) {
		struct tally_entry *entry = &tally->entries.items[i];

		if (entry->kind != kind || text_equal(entry->name, SOURCE_NAME_OTHERS))
			continue;
		count++;
		if (!least || entry->total_ns < least->total_ns)
			least = entry;
	}
	if (count < TALLY_MOST_SOURCES)
		return;

	struct tally_entry dropped = *least;

	*least = tally->entries.items[--tally->entries.count];

	struct tally_entry *others = find_entry(tally, kind, SOURCE_NAME_OTHERS)
					     ?: add_entry(tally, kind, SOURCE_NAME_OTHERS);

	others->count += dropped.count;
	others->total_ns += dropped.total_ns;
	others->longest_ns = fmax(others->longest_ns, dropped.longest_ns);
	free_entry(&dropped);
}

static struct tally_entry *entry_of(struct tally *tally, const struct slice *slice)
{
	const char *kind =
		tally->is_by_actor ? actor_name(slice->actor) : source_kind_name(slice->kind);
	struct tally_entry *entry = find_entry(tally, kind, slice->name);

	if (entry)
		return entry;
	make_room(tally, kind);
	return add_entry(tally, kind, slice->name);
}

static void add_task(struct tally_entry *entry, int pid, double ns)
{
	struct task_share *least = NULL;

	for (size_t i = 0; i < entry->tasks.count; i++) {
		struct task_share *known = &entry->tasks.items[i];

		if (known->pid == pid) {
			known->ns += ns;
			return;
		}
		if (!least || known->ns < least->ns)
			least = known;
	}
	*(entry->tasks.count < TALLY_MOST_TASKS ? LIST_PUSH(entry->tasks) : least) =
		(struct task_share){ pid, ns };
}

/* By name, since a script starts a new process each time. */
static void add_sender(struct tally_entry *entry, const struct sender *sender)
{
	size_t least = 0;

	for (size_t i = 0; i < entry->senders.count; i++) {
		struct sender_count *known = &entry->senders.items[i];

		if (text_equal(known->sender.name, sender->name)) {
			if (!known->lead)
				known->sender.pid = sender->pid;
			known->lead += known->sender.pid == sender->pid ? 1 : -1;
			known->count++;
			return;
		}
		if (known->count < entry->senders.items[least].count)
			least = i;
	}
	if (entry->senders.count < TALLY_MOST_TASKS)
		LIST_ADD(entry->senders, ((struct sender_count){ *sender, 1, 1 }));
	else
		entry->senders.items[least] = (struct sender_count){ *sender, 1, 1 };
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
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int most_often_first(const void *a, const void *b)
{
	const struct interference_sender *first = a, *second = b;

	return COMPARE(second->count, first->count) ?: strcmp(first->name, second->name);
}

static int by_time_taken(const void *a, const void *b)
{
	const struct interference *first = a, *second = b;

	return COMPARE(second->total_ns, first->total_ns) ?: strcmp(first->name, second->name);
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
	LIST_SORT(source->pids, lowest_first);
	LIST_SORT(source->senders, most_often_first);
}

struct interference_list tally_sources(const struct tally *tally)
{
	struct interference_list sources = { 0 };

	list_for_each(entry, tally->entries)
		describe(LIST_ADD_RECORD(sources, &interference_schema), entry);
	LIST_SORT(sources, by_time_taken);
	return sources;
}

void tally_free(struct tally *tally)
{
	for (size_t i = 0; i < tally->entries.count; i++)
		free_entry(&tally->entries.items[i]);
	free(tally->entries.items);
}
