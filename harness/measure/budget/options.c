#include "harness/measure/budget/budget.h"

#include "common/parse.h"
#include "common/text.h"

#define DIGITS "0123456789"
#define MOST_RATE 1e15
#define MOST_COUNT 1e9
#define SHORTEST_INTERVAL_NS 1e7

const struct budget_request budget_request_defaults = { .rate_per_second = NAN,
							.cost_ns = NAN,
							.interval_ns = NAN };

/* "1,250,000" and "50_000" lose their marks; in "1,5" or "0,500" the comma stays, to be refused. */
static void drop_thousands_marks(char *number)
{
	size_t at = strspn(number, DIGITS);

	if (at < 1 || at > 3 || number[0] == '0')
		return;
	for (; (number[at] == ',' || number[at] == '_') && strspn(number + at + 1, DIGITS) == 3;
	     at += 3)
		memmove(number + at, number + at + 1, strlen(number + at));
}

/* Cuts "k", "M" or "G", and "/s", from the end, and gives what they multiply by. */
static double cut_rate_unit(char *number)
{
	size_t length = strlen(number);

	if (length >= 2 && text_equal(number + length - 2, "/s"))
		number[length -= 2] = '\0';

	const int unit = length ? number[length - 1] : 0;
	const double factor = unit == 'k' || unit == 'K' ? 1e3
			      : unit == 'M'		 ? 1e6
			      : unit == 'G'		 ? 1e9
							 : 1;

	if (factor > 1)
		number[length - 1] = '\0';
	return factor;
}

static int option_rate(void *field, const char *value, struct error *err)
{
	SCOPED_FREE char *number = alloc_string(value);
	const double factor = cut_rate_unit(number);
	double rate = 0;

	drop_thousands_marks(number);

	const int rc = parse_number(number, &rate, err);

	if (rc < 0 || signbit(rate) || rate * factor > MOST_RATE)
		return error_set(err, -EINVAL,
				 "'%.80s' is not a rate per second, such as 50000, 50k or 1.5M",
				 value);
	*(double *)field = rate * factor;
	return 0;
}

/* With commas or blanks between them, as pgrep and pidof print them. */
static int option_pids(void *field, const char *value, struct error *err)
{
	struct number_list *pids = field;
	SCOPED_FREE char *copy = alloc_string(value);
	int rc = 0;

	for (char *rest = text_trim(copy); rest && rc == 0;) {
		uint64_t pid;

		rest += strspn(rest, " \n");
		rc = parse_count(strsep(&rest, ", \n"), 1, INT32_MAX, &pid, err);
		if (rc == 0)
			LIST_ADD(*pids, pid);
	}
	return rc;
}

static int add_item(struct budget_items *items, char *text, struct error *err)
{
	const char *name = text_trim(strsep(&text, ":"));
	const int row = choice_find(op_name, "operation", name, err);
	double count = 1;

	if (row < 0)
		return row;
	if (text &&
	    (parse_number(text_trim(text), &count, err) < 0 || count <= 0 || count > MOST_COUNT))
		return error_set(
			err, -EINVAL,
			"the count of %s, '%.80s', must be a number above 0 and at most %.0f", name,
			text, MOST_COUNT);
	for (size_t i = 0; i < items->list.count; i++) {
		if (items->list.items[i].op == op_at((size_t)row)) {
			items->list.items[i].count += count;
			return 0;
		}
	}
	LIST_ADD(items->list, ((struct budget_item){ op_at((size_t)row), count }));
	return 0;
}

/* Not a word list, which would drop a repeat: an operation that is named twice is done twice. */
static int option_items(void *field, const char *value, struct error *err)
{
	SCOPED_FREE char *copy = alloc_string(value);
	int rc = 0;

	for (char *rest = copy; rest && rc == 0;)
		rc = add_item(field, strsep(&rest, ","), err);
	return rc;
}

const struct option_spec budget_options[] = {
	{ "rate", "PER_SECOND",
	  "use this rate of switches (with --op, of requests) instead of sampling it", option_rate,
	  offsetof(struct budget_request, rate_per_second) },
	{ "cost", "TIME",
	  "use this cost of one switch or operation, such as 1.8us, instead of measuring it",
	  option_time, offsetof(struct budget_request, cost_ns) },
	{ "pid", "LIST",
	  "sample these processes, with their threads and descendants, instead of the host",
	  option_pids, offsetof(struct budget_request, pids) },
	{ "cgroup", "DIR", "sample a cgroup and those below it, such as system.slice/nginx.service",
	  option_string, offsetof(struct budget_request, cgroup) },
	{ "interval", "T",
	  "sample for this long, and then end a COMMAND (default 1s, or until a COMMAND ends)",
	  option_time, offsetof(struct budget_request, interval_ns) },
	{ "op", "NAME[:COUNT],...", "the operations that each request makes", option_items,
	  offsetof(struct budget_request, items), op_name },
	{ 0 },
};

bool budget_request_needs_sample(const struct budget_request *request)
{
	return isnan(request->rate_per_second) && !request->items.list.count;
}

int budget_request_take_command(struct budget_request *request, int argc, char *const *argv)
{
	for (int i = 1; i < argc; i++) {
		if (text_equal(argv[i], "--")) {
			request->command = i + 1 < argc ? argv + i + 1 : NULL;
			return i;
		}
	}
	return argc;
}

const char *budget_request_service(const struct budget_request *request)
{
	return request->pids.count ? "--pid"
	       : request->cgroup   ? "--cgroup"
	       : request->command  ? "a command"
				   : NULL;
}

double budget_request_interval_ns(const struct budget_request *request)
{
	if (!isnan(request->interval_ns))
		return request->interval_ns;
	return request->command ? INFINITY : BUDGET_INTERVAL_NS;
}

int budget_request_check(const struct budget_request *request, struct error *err)
{
	const char *service = budget_request_service(request);

	if ((request->pids.count > 0) + (request->cgroup != NULL) + (request->command != NULL) > 1)
		return error_set(err, -EINVAL, "give only one of --pid, --cgroup and a command");
	if (!budget_request_needs_sample(request) && (service || !isnan(request->interval_ns)))
		return error_set(err, -EINVAL,
				 "%s is for sampling switches, but with %s nothing is sampled",
				 service ? service : "--interval",
				 request->items.list.count ? "--op" : "--rate");
	if (request->interval_ns < SHORTEST_INTERVAL_NS)
		return error_set(err, -EINVAL, "--interval must be 10ms or more");
	if (!isnan(request->cost_ns) && request->items.list.count > 1)
		return error_set(err, -EINVAL,
				 "--cost is the cost of one operation, and --op names several");
	return 0;
}

void budget_request_free(struct budget_request *request)
{
	free(request->items.list.items);
	list_free_numbers(&request->pids);
	*request = budget_request_defaults;
}
