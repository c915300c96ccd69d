/* Which CPUs are isolated: what the command line asks for, and what is in force. */
#include <ctype.h>
#include <fnmatch.h>

#include "envcheck/host/kernel/kernel.h"
#include "envcheck/host/tasks.h"

enum isolation_type {
	TYPE_DOMAIN,
	TYPE_NOHZ,
	TYPE_MANAGED_IRQ,
	TYPE_COUNT,
};

static const char *const flag_names[TYPE_COUNT] = { "domain,", "nohz,", "managed_irq," };

#define FLAG_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define add_fault(request, ...) text_add_item(&(request)->faults, "; ", __VA_ARGS__)

/* Steps over the flags and returns them as bits; 0 if they void the parameter. */
static unsigned take_flags(const char **cursor, const char *word, struct isolation_request *request)
{
	const unsigned known = request->rules.lacks_flags	  ? 0
			       : request->rules.lacks_managed_irq ? TYPE_MANAGED_IRQ
								  : TYPE_COUNT;
	unsigned types = 0;

	while (isalpha((unsigned char)**cursor)) {
		const size_t length = strcspn(*cursor, ",");
		unsigned type = 0;

		while (type < TYPE_COUNT && !text_after(*cursor, flag_names[type]))
			type++;
		if (strspn(*cursor, FLAG_LETTERS) < length) {
			add_fault(request, "%s is ignored: '%.*s' is not a valid flag", word,
				  (int)length, *cursor);
			return 0;
		}
		if (type >= known && request->rules.lacks_managed_irq) {
			add_fault(request, "%s is ignored: this kernel has no flag '%.*s'", word,
				  (int)length, *cursor);
			return 0;
		}
		if (type < TYPE_COUNT)
			types |= 1U << type;
		else
			add_fault(request, "%s: the kernel skips '%.*s' as an unknown flag", word,
				  (int)length, *cursor);
		*cursor += length + ((*cursor)[length] == ',');
	}
	return types ? types : 1U << TYPE_DOMAIN;
}

static void apply(const struct boot_parameter *parameter, const char *word,
		  const struct cpuset *possible, const struct cpuset *present,
		  struct isolation_request *request)
{
	struct cpuset *const sets[TYPE_COUNT] = { &request->domain, &request->nohz,
						  &request->managed_irq };
	const bool has_flags = cmdline_is(parameter, "isolcpus");
	const char *list = parameter->value ? parameter->value : "";
	const unsigned types = has_flags ? take_flags(&list, word, request) : 1U << TYPE_NOHZ;
	struct cpuset cpus;
	struct error err;

	if (!types)
		return;
	if (cpuset_parse_list(list, cpuset_last(possible), &cpus, &err) < 0) {
		add_fault(request, "%s is ignored: %s", word, err.message);
		return;
	}
	if (cpuset_is_empty(&cpus)) {
		add_fault(request, "%s names no CPU", word);
		return;
	}
	if (!cpuset_is_empty(present) && cpuset_is_subset(present, &cpus)) {
		cpuset_remove(&cpus, cpuset_first(present));
		add_fault(request, "%s leaves no housekeeping CPU, so the boot CPU is left out",
			  word);
	}
	for (unsigned type = 0; type < TYPE_COUNT; type++) {
		if ((types >> type & 1 || request->rules.has_one_list) &&
		    !cpuset_is_empty(sets[type]) && !cpuset_equal(sets[type], &cpus)) {
			add_fault(request, "%s is ignored: an earlier parameter gave another list",
				  word);
			return;
		}
	}
	for (unsigned type = 0; type < TYPE_COUNT; type++)
		if (types >> type & 1)
			*sets[type] = cpus;
	request->nohz_by_flag |= has_flags && types >> TYPE_NOHZ & 1;
}

void cmdline_isolation(const struct cmdline *cmdline, const struct cpuset *possible,
		       const struct cpuset *present, struct isolation_rules rules,
		       struct isolation_request *request)
{
	*request = (struct isolation_request){ .rules = rules };
	list_for_each(parameter, *cmdline) {
		if (cmdline_is(parameter, "isolcpus") || cmdline_is(parameter, "nohz_full")) {
			SCOPED_FREE char *word = cmdline_format(parameter);

			apply(parameter, word, possible, present, request);
		}
	}
}

/* Bounds the search of a tree whose links go round in a circle. */
#define MOST_DESCENTS 1024U
#define SYSTEMD_CONF "/etc/systemd/system.conf"

struct search {
	struct sysroot *root;
	struct isolation *isolation;
	const char *prefix; /* of the cpuset files */
	struct cpuset found;
	unsigned descents;
	bool failed;
	int cpu; /* whose owner is wanted */
	struct cpuset_owner owner;
};

static struct cpuset read_possible(struct sysroot *root, const struct cpuset *online)
{
	struct cpuset cpus = { 0 };

	if (sysroot_read_cpus(root, &cpus, NULL, SYS_CPU "/possible") < 0 &&
	    sysroot_read_cpus(root, &cpus, NULL, SYS_CPU "/offline") < 0)
		sysroot_read_cpus(root, &cpus, NULL, SYS_CPU "/present");
	return cpuset_or(&cpus, online);
}

/* Red Hat's kernels have managed_irq from RHEL 8.2, and a list for each flag from 9.1. */
static struct isolation_rules rules_by_version(const struct kernel *kernel)
{
	return (struct isolation_rules){
		.lacks_flags = kernel_is_before(kernel, 4, 15),
		.lacks_managed_irq =
			kernel_is_before(kernel, 5, 6) && kernel_rhel_build(kernel, 8) < 193,
		.has_one_list =
			kernel_is_before(kernel, 5, 18) && kernel_rhel_build(kernel, 9) < 162,
	};
}

/* Whether sysfs shows what today's rules give, and not what the old ones do. */
static bool shows_backport(struct sysroot *root, const char *file, const struct cpuset *by_old,
			   const struct cpuset *by_new)
{
	struct cpuset in_force;

	return !cpuset_equal(by_old, by_new) &&
	       sysroot_read_cpus(root, &in_force, NULL, SYS_CPU "/%s", file) == 0 &&
	       cpuset_equal(&in_force, by_new);
}

static void read_request(struct sysroot *root, const struct cpuset *online, struct boot *boot)
{
	struct isolation_request *request = &boot->request;
	struct cpuset present = *online;
	struct isolation_request today;

	sysroot_read_cpus(root, &present, NULL, SYS_CPU "/present");
	cmdline_isolation(&boot->cmdline, &boot->possible, &present,
			  rules_by_version(&boot->kernel), request);
	cmdline_isolation(&boot->cmdline, &boot->possible, &present, (struct isolation_rules){ 0 },
			  &today);
	if (shows_backport(root, "isolated", &request->domain, &today.domain) ||
	    shows_backport(root, "nohz_full", &request->nohz, &today.nohz)) {
		/* One backport says nothing of another, so a new line still has one list. */
		today.rules.has_one_list = request->rules.has_one_list;
		text_free(&request->faults);
		*request = today;
	} else {
		text_free(&today.faults);
	}
}

static void read_boot(struct sysroot *root, struct boot *boot)
{
	struct isolation *isolation = &boot->isolation;
	struct error err;
	const int rc = sysroot_read_cpus(root, &isolation->by_boot, &err, SYS_CPU "/isolated");

	isolation->from_cmdline = rc == -ENOENT && boot->cmdline_rc == 0;
	isolation->is_partial = rc < 0 && !isolation->from_cmdline;
	if (isolation->from_cmdline)
		isolation->by_boot = boot->request.domain;
	else if (rc == -ENOENT)
		error_format(&isolation->why_partial, "%s, and %s", err.message,
			     boot->cmdline_err.message);
	else if (rc < 0)
		isolation->why_partial = err;
}

/* True if the read worked. A group without the file is no failure. */
static bool note(struct search *search, int rc, const struct error *err)
{
	if (rc < 0 && rc != -ENOENT) {
		if (!search->isolation->is_partial)
			search->isolation->why_partial = *err;
		search->isolation->is_partial = true;
		search->failed = true;
	}
	return rc == 0;
}

#define SEARCH_READ(search, ...) SYSROOT_READ_FOR(note, search, (search)->root, __VA_ARGS__)

static struct cpuset cpus_of(struct search *search, const char *group, const char *effective)
{
	struct cpuset cpus = { 0 };
	struct error err;
	int rc = sysroot_read_cpus(search->root, &cpus, &err, "%s/%s%s", group, search->prefix,
				   effective);

	if (rc == -ENOENT)
		rc = sysroot_read_cpus(search->root, &cpus, &err, "%s/%scpus", group,
				       search->prefix);
	note(search, rc, &err);
	return cpus;
}

static void visit_children(struct search *search, const char *group,
			   void (*visit)(struct search *search, const char *group))
{
	SCOPED(list_free_words) struct word_list names = { 0 };
	struct error err;

	if (++search->descents > MOST_DESCENTS) {
		note(search, error_set(&err, -ELOOP, "there are too many cpusets to search"), &err);
		return;
	}
	SEARCH_READ(search, sysroot_list, &names, "%s", group);
	for (size_t i = 0; i < names.count; i++) {
		SCOPED_FREE char *child = alloc_printf("%s/%s", group, names.items[i]);

		visit(search, child);
	}
}

/* Until Linux 6.7, which lists them in one file, a partition's parent had to be one too. */
static void find_partitions(struct search *search, const char *group)
{
	SCOPED_FREE char *kind = NULL;

	if (!SEARCH_READ(search, sysroot_read_line, &kind, "%s/cpuset.cpus.partition", group))
		return;
	if (text_equal(kind, "isolated")) {
		const struct cpuset cpus = cpus_of(search, group, "cpus.effective");

		search->found = cpuset_or(&search->found, &cpus);
	}
	if (text_equal(kind, "isolated") || text_equal(kind, "root"))
		visit_children(search, group, find_partitions);
}

/* In v1 a CPU is balanced if any cpuset that has it, and another, asks for balancing. */
static void drop_balanced(struct search *search, const char *group)
{
	int64_t balances;

	if (!SEARCH_READ(search, sysroot_read_number, &balances, "%s/%ssched_load_balance", group,
			 search->prefix))
		return;
	if (!balances) {
		visit_children(search, group, drop_balanced);
		return;
	}

	const struct cpuset cpus = cpus_of(search, group, "effective_cpus");

	if (cpuset_count(&cpus) > 1)
		search->found = cpuset_minus(&search->found, &cpus);
}

static void search_v1(struct search *search, const char *mount)
{
	int64_t balances = 1;

	SEARCH_READ(search, sysroot_read_number, &balances, "%s/%ssched_load_balance", mount,
		    search->prefix);
	if (balances)
		return;
	search->found = cpus_of(search, mount, "effective_cpus");
	visit_children(search, mount, drop_balanced);
	if (search->failed)
		search->found = (struct cpuset){ 0 };
}

static void search_v2(struct search *search, const char *mount)
{
	if (SEARCH_READ(search, sysroot_read_cpus, &search->found, "%s/cpuset.cpus.isolated",
			mount))
		return;
	find_partitions(search, mount); /* in a container, the mount is a group like any other */
	visit_children(search, mount, find_partitions);
}

/* Until Linux 5.8, bit 0 of a domain's flags was SD_LOAD_BALANCE. */
static bool has_balanced_domain(struct sysroot *root, int cpu)
{
	int64_t flags = 0;
	int level = 0;

	while (!(flags & 1) &&
	       sysroot_read_number(root, &flags, NULL,
				   "/proc/sys/kernel/sched_domain/cpu%d/domain%d/flags", cpu,
				   level) == 0)
		level++;
	return !level || flags & 1;
}

static void read_domains(struct sysroot *root, const struct cpuset *online, struct boot *boot)
{
	struct cpuset unbalanced = { 0 };

	if (!kernel_is_before(&boot->kernel, 5, 8))
		return;
	cpuset_for_each(cpu, online)
		if (!has_balanced_domain(root, cpu))
			cpuset_add(&unbalanced, cpu);
	if (!cpuset_equal(&unbalanced, online))
		boot->isolation.by_domain = unbalanced;
}

static bool is_affinity_line(const char *line)
{
	return text_after(line, "Cpus_allowed_list:") || text_after(line, "CPUAffinity");
}

/* Each CPUAffinity= adds to those before it, and an empty one starts again. */
static void read_systemd_file(struct sysroot *root, const char *path, struct cpuset *allowed)
{
	SCOPED_FREE char *text = NULL;

	sysroot_read(root, &text, NULL, "%s", path);
	sysroot_keep_lines(root, path, is_affinity_line);
	for (char *lines = text, *line; (line = strsep(&lines, "\n"));) {
		const char *name = text_trim(strsep(&line, "="));
		struct cpuset more;

		if (line && text_equal(name, "CPUAffinity") &&
		    cpuset_parse_list(line, CPU_NONE, &more, NULL) == 0)
			*allowed = cpuset_is_empty(&more) ? more : cpuset_or(allowed, &more);
	}
}

/* Empty if nothing asks for one. */
static struct cpuset requested_init_affinity(struct sysroot *root, const struct cmdline *cmdline)
{
	const char *list = cmdline_value(cmdline, "systemd.cpu_affinity");
	const char *mask = cmdline_value(cmdline, "tuned.non_isolcpus");
	SCOPED(list_free_words) struct word_list files = { 0 };
	struct cpuset allowed = { 0 };

	if ((list && cpuset_parse_list(list, CPU_NONE, &allowed, NULL) == 0) ||
	    (mask && cpuset_parse_mask(mask, &allowed, NULL) == 0))
		return allowed;
	allowed = (struct cpuset){ 0 };
	read_systemd_file(root, SYSTEMD_CONF, &allowed);
	sysroot_list(root, &files, NULL, SYSTEMD_CONF ".d");
	list_for_each(file, files) {
		SCOPED_FREE char *path = alloc_printf(SYSTEMD_CONF ".d/%s", *file);

		if (fnmatch("*.conf", *file, 0) == 0)
			read_systemd_file(root, path, &allowed);
	}
	return allowed;
}

/* A container's process 1 says nothing of the host's. */
static void read_init(struct sysroot *root, const struct cpuset *online, struct boot *boot)
{
	SCOPED_FREE char *status = NULL;
	struct cpuset allowed = { 0 };

	if (tasks_all_visible(root) && sysroot_read(root, &status, NULL, "/proc/1/status") == 0)
		sysroot_keep_lines(root, "/proc/1/status", is_affinity_line);

	SCOPED_FREE char *list = text_field(status, "Cpus_allowed_list");

	boot->isolation.off_init_is_seen =
		list && cpuset_parse_list(list, CPU_NONE, &allowed, NULL) == 0;
	if (!boot->isolation.off_init_is_seen)
		allowed = requested_init_affinity(root, &boot->cmdline);
	if (cpuset_intersects(&allowed, online))
		boot->isolation.off_init = cpuset_minus(online, &allowed);
}

void isolation_read(struct sysroot *root, const struct cpuset *online, struct boot *boot)
{
	struct isolation *isolation = &boot->isolation;
	struct search search = { .root = root, .isolation = isolation };
	SCOPED(cgroup_free) struct cgroup group;

	boot->possible = read_possible(root, online);
	read_request(root, online, boot);
	read_boot(root, boot);
	read_domains(root, online, boot);
	read_init(root, online, boot);
	cgroup_find(sysroot_files(root), "cpuset", &group, NULL);
	search.prefix = group.cpuset_prefix;
	isolation->has_partitions = group.is_v2;
	(group.is_v2 ? search_v2 : search_v1)(&search, group.mount);
	isolation->by_cpuset = cpuset_minus(&search.found, &isolation->by_boot);
}

static bool lists_cpu(struct search *search, const char *group, const char *file)
{
	struct cpuset cpus;

	return sysroot_read_cpus(search->root, &cpus, NULL, "%s/%s%s", group, search->prefix,
				 file) == 0 &&
	       cpuset_has(&cpus, search->cpu);
}

/* The deepest wins. From Linux 6.7, plain members can lie above a partition. */
static void find_owner(struct search *search, const char *group)
{
	SCOPED_FREE char *partition = NULL;

	if (!lists_cpu(search, group, "cpus") && !lists_cpu(search, group, "cpus.exclusive") &&
	    !lists_cpu(search, group, "cpus.effective"))
		return;
	sysroot_read_line(search->root, &partition, NULL, "%s/cpuset.cpus.partition", group);
	if (!text_equal(partition, "member")) {
		cpuset_owner_free(&search->owner);
		search->owner =
			(struct cpuset_owner){ alloc_string(group), alloc_string(partition) };
	} else if (!lists_cpu(search, group, "cpus.exclusive")) {
		return;
	}
	visit_children(search, group, find_owner);
}

struct cpuset_owner cpuset_owner_find(struct sysroot *root, int cpu)
{
	struct isolation ignored = { 0 };
	struct search search = { .root = root, .isolation = &ignored, .cpu = cpu };
	SCOPED(cgroup_free) struct cgroup group;

	cgroup_find(sysroot_files(root), "cpuset", &group, NULL);
	search.prefix = group.cpuset_prefix;
	visit_children(&search, group.mount, find_owner);
	return search.owner;
}

void cpuset_owner_free(struct cpuset_owner *owner)
{
	free(owner->directory);
	free(owner->partition);
}

/* A slice of systemd's holds other cgroups, and so can hold no process itself. */
char *cpuset_owner_entry(const struct cpuset_owner *owner)
{
	const bool is_slice = owner->partition && fnmatch("*.slice", owner->directory, 0) == 0;
	struct text command = { 0 };

	text_add(&command, is_slice ? "systemd-run --scope --slice " : "echo $$ > ");
	text_add_shell_word(&command, is_slice ? basename(owner->directory) : owner->directory);
	text_add(&command, is_slice ? " COMMAND" : "/cgroup.procs");
	return text_take(&command);
}
