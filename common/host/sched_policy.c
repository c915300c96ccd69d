#include "common/host/sched_policy.h"

#include <sched.h>
#include <sys/syscall.h>

#include "common/alloc.h"
#include "common/parse.h"

#define DEFAULT_PRIORITY 80
#define NOT_OFFERED (-1) /* these rows come last */

static const struct sched_setting policies[] = {
	{ "other", SCHED_OTHER },
	{ "batch", SCHED_BATCH },
	{ "fifo", SCHED_FIFO, DEFAULT_PRIORITY },
	{ "rr", SCHED_RR, DEFAULT_PRIORITY },
	{ "idle", NOT_OFFERED },
	{ "deadline", NOT_OFFERED },
};

const char *sched_known_name(size_t index)
{
	return index < COUNT_OF(policies) ? policies[index].name : NULL;
}

const char *sched_name(size_t index)
{
	return policies[index].policy == NOT_OFFERED ? NULL : policies[index].name;
}

int sched_parse(const char *text, struct sched_setting *sched, struct error *err)
{
	const char *colon = strchrnul(text, ':');
	SCOPED_FREE char *name = alloc_substring(text, (size_t)(colon - text));
	const int index = choice_find(sched_name, "scheduling policy", name, err);
	uint64_t priority;

	if (index < 0)
		return index;
	*sched = policies[index];
	if (!*colon)
		return 0;
	if (!sched->priority)
		return error_set(err, -EINVAL, "%s takes no priority", name);
	if (parse_count(colon + 1, 1, 99, &priority, err) < 0)
		return error_wrap(err, -EINVAL, "the priority in '%s'", text);
	sched->priority = (int)priority;
	return 0;
}

char *sched_format(const struct sched_setting *sched)
{
	return sched->priority ? alloc_printf("%s:%d", sched->name, sched->priority)
			       : alloc_string(sched->name);
}

int sched_set(int policy, int priority)
{
	const struct sched_param param = { .sched_priority = priority };

	return syscall(SYS_sched_setscheduler, 0, policy, &param) < 0 ? error_code() : 0;
}

bool sched_is_realtime(pid_t tid)
{
	const long policy = syscall(SYS_sched_getscheduler, tid) & ~(long)SCHED_RESET_ON_FORK;

	return policy == SCHED_FIFO || policy == SCHED_RR || policy == SCHED_DEADLINE;
}
