#include <fnmatch.h>

#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

#define CPUFREQ SYS_CPU "/cpu%d/cpufreq/"
#define COOLING "/sys/devices/virtual/thermal"
#define ACPI_PAD "/sys/bus/acpi/devices/ACPI000C:00/idlecpus"
#define MAX_PERF SYS_CPU "/intel_pstate/max_perf_pct"

/* A higher limit than this share of the top frequency is taken to be a choice. */
#define LOW_CAP_ONE_IN 3
#define MANY_EVENTS 100 /* of throttling. Healthy hosts have a few, as from their boot. */
#define MOST_PROBED 4U

/* 0 if it is not shown. */
static int64_t read_khz(struct sysroot *root, int cpu, const char *file)
{
	int64_t khz = 0;

	sysroot_read_number(root, &khz, NULL, CPUFREQ "%s", cpu, file);
	return khz;
}

/* Only the userspace governor has a number in the first file. */
static int64_t read_cap_khz(struct sysroot *root, int cpu)
{
	return read_khz(root, cpu, "scaling_setspeed") ?: read_khz(root, cpu, "scaling_max_freq");
}

static const char *describe(struct verdict *verdict, const struct cpuset *cpus, int64_t khz,
			    int64_t top_khz)
{
	return verdict_text(verdict, "%s at %.2f of %.2f GHz", verdict_cpus(verdict, cpus),
			    (double)khz / 1e6, (double)top_khz / 1e6);
}

/* A cap keeps the speed steady. But firmware and thermal daemons also throttle in this way. */
static void judge_caps(struct sysroot *root, const struct cpuset *steady, struct verdict *verdict)
{
	int64_t least_cap_khz = INT64_MAX;
	int64_t its_top_khz = 0;
	struct cpuset capped = { 0 };
	struct cpuset crawling = { 0 };
	int64_t percent = 100;

	cpuset_for_each(cpu, steady) {
		const int64_t cap_khz = read_cap_khz(root, cpu);
		const int64_t top_khz = read_khz(root, cpu, "cpuinfo_max_freq");

		if (cap_khz <= 0 || cap_khz >= top_khz)
			continue;
		cpuset_add(&capped, cpu);
		if (cap_khz < least_cap_khz) {
			least_cap_khz = cap_khz;
			its_top_khz = top_khz;
		}
		if ((cap_khz < top_khz / LOW_CAP_ONE_IN ||
		     cap_khz <= read_khz(root, cpu, "cpuinfo_min_freq")) &&
		    sysroot_reads_as(root, "performance", CPUFREQ "scaling_governor", cpu))
			cpuset_add(&crawling, cpu);
	}
	sysroot_read_number(root, &percent, NULL, MAX_PERF);
	if (percent <= 100 / LOW_CAP_ONE_IN) {
		verdict_add(verdict, CHECK_WARN, "max_perf_pct is %d", (int)percent);
		remedy_set(verdict, MAX_PERF, "100", NULL);
	} else if (!cpuset_is_empty(&crawling)) {
		verdict_blame(verdict, &crawling);
		verdict_add(verdict, CHECK_WARN, "a limit holds %s",
			    describe(verdict, &crawling, least_cap_khz, its_top_khz));
		remedy_set_per_cpu(verdict, &crawling,
				   verdict_text(verdict, "%lld", (long long)its_top_khz),
				   SYS_CPU "/cpu", "cpufreq/scaling_max_freq");
		verdict_remedy(verdict, "(if it stays low, the firmware or thermald has set it)");
	} else if (!cpuset_is_empty(&capped)) {
		verdict_add(verdict, CHECK_PASS, "a limit holds %s",
			    describe(verdict, &capped, least_cap_khz, its_top_khz));
	} else if (percent < 100) {
		verdict_add(verdict, CHECK_PASS, "max_perf_pct is %d", (int)percent);
	}
}

/*
 * With these drivers, an idle or tickless CPU shows a low frequency whatever it would run at. So
 * does one whose load ended with the latency tests. Only throttling halves the lowest one.
 */
static bool may_only_look_slow(const struct subject *subject, int cpu, int64_t khz)
{
	const struct cpu_time time = host_activity_time_of(subject->activity, cpu);

	return (sysroot_reads_as(subject->root, "intel_pstate", CPUFREQ "scaling_driver", cpu) ||
		sysroot_reads_as(subject->root, "amd-pstate-epp", CPUFREQ "scaling_driver", cpu)) &&
	       khz > read_khz(subject->root, cpu, "cpuinfo_min_freq") / 2 &&
	       (!time.total || time.busy < time.total || subject->options->whole_time ||
		cpuset_has(&subject->boot.tickless.cpus, cpu));
}

static void advise_cooling(struct verdict *verdict)
{
	static const char advice[] =
		"check the cooling, the power supply and the firmware's power limits";

	if (!list_has_word(&verdict->scratch, advice))
		verdict_remedy(verdict, "%s", verdict_keep(verdict, alloc_string(advice)));
}

/* Before Linux 5.19, reading an x86 CPU's frequency interrupts it, and can take 10 ms. */
static unsigned most_to_probe(const struct subject *subject)
{
	const struct kernel *kernel = &subject->boot.kernel;

	return sysroot_is_live(subject->root) && kernel->may_be_x86 &&
			       kernel_is_before(kernel, 5, 19)
		       ? MOST_PROBED
		       : UINT_MAX;
}

/* Under half of what it should run at under load, without turbo. */
static bool is_low(struct sysroot *root, int cpu, int64_t khz)
{
	return khz > 0 && khz < read_cap_khz(root, cpu) / 2 &&
	       khz < (read_khz(root, cpu, "base_frequency") ?: INT64_MAX) / 2;
}

static void judge_clocks(const struct subject *subject, const struct cpuset *steady,
			 struct verdict *verdict)
{
	const bool has_window = subject->activity->times_rc == 0;
	const struct cpuset during = cpuset_and(&subject->activity->throttled, &subject->targets);
	unsigned probes = most_to_probe(subject);
	int64_t slow_khz = 0;
	struct cpuset slow = { 0 };
	struct cpuset unconfirmed = { 0 };
	int64_t most_events = 0;

	cpuset_for_each(cpu, steady) {
		const int64_t khz = probes ? read_khz(subject->root, cpu, "scaling_cur_freq") : 0;
		const int64_t events = host_activity_throttles(subject->root, NULL, cpu);
		const bool looks_slow = is_low(subject->root, cpu, khz);

		probes -= probes > 0;
		most_events = MAX(most_events, events);
		if (looks_slow &&
		    (events >= MANY_EVENTS || !may_only_look_slow(subject, cpu, khz))) {
			cpuset_add(&slow, cpu);
			slow_khz = khz;
		} else if (!has_window && (looks_slow ? events != 0 : !khz && events > 0)) {
			cpuset_add(&unconfirmed, cpu);
		}
	}
	if (!cpuset_is_empty(&during))
		verdict_add(verdict, CHECK_WARN,
			    "heat or a power limit throttled %s while sampling",
			    verdict_blame(verdict, &during));
	if (!cpuset_is_empty(&slow)) {
		verdict_blame(verdict, &slow);
		verdict_add(verdict, CHECK_WARN, "throttled: %s",
			    describe(verdict, &slow, slow_khz,
				     read_cap_khz(subject->root, cpuset_last(&slow))));
	}
	if (!cpuset_is_empty(&during) || !cpuset_is_empty(&slow))
		advise_cooling(verdict);
	if (!cpuset_is_empty(&unconfirmed))
		verdict_unshown(verdict, "%s may be throttled, which a copy cannot show",
				verdict_cpus(verdict, &unconfirmed));
	if (most_events)
		verdict_add(verdict, CHECK_PASS, "throttled %lld time%s since boot",
			    (long long)most_events, most_events == 1 ? "" : "s");
}

/* Other cooling devices, such as fans, take nothing from a CPU. */
static const struct {
	const char *type;
	bool injects_idle;
} coolers[] = {
	{ "intel_powerclamp", true },
	{ "*idle-*", true },
	{ "*cpufreq-*", false },
	{ "Processor", false },
};

/* From Linux 6.3 it can be kept to some CPUs. */
static bool clamp_spares_targets(const struct subject *subject)
{
	struct cpuset clamped = { 0 };

	sysroot_read_mask(subject->root, &clamped, NULL,
			  "/sys/module/intel_powerclamp/parameters/cpumask");
	return !cpuset_is_empty(&clamped) && !cpuset_intersects(&clamped, &subject->targets);
}

/* One that is at rest has the state 0, or -1. Each kind is told once, by `kinds_told`. */
static void judge_cooler(const struct subject *subject, const char *folder, unsigned *kinds_told,
			 struct verdict *verdict)
{
	SCOPED_FREE char *path = alloc_printf("%s/cur_state", folder);
	SCOPED_FREE char *type = NULL;
	int64_t state = 0;
	size_t kind = 0;

	if (sysroot_read_line(subject->root, &type, NULL, "%s/type", folder) < 0)
		return;
	while (kind < COUNT_OF(coolers) && fnmatch(coolers[kind].type, type, 0))
		kind++;
	if (kind == COUNT_OF(coolers) || *kinds_told >> kind & 1 ||
	    sysroot_read_number(subject->root, &state, NULL, "%s", path) < 0 || state <= 0 ||
	    (text_equal(type, "intel_powerclamp") && clamp_spares_targets(subject)))
		return;
	*kinds_told |= 1U << kind;
	if (coolers[kind].injects_idle) {
		verdict_add(verdict, CHECK_WARN, "%.40s forces CPUs to idle for %d%% of the time",
			    type, (int)state);
		remedy_set(verdict, path, "0",
			   "the host then runs hotter; thermald may set it again");
	} else {
		verdict_add(verdict, CHECK_WARN, "the cooling device '%.40s' slows a CPU", type);
	}
	advise_cooling(verdict);
}

static void judge_cooling(const struct subject *subject, struct verdict *verdict)
{
	SCOPED(list_free_numbers) struct number_list devices;
	const char *parent = COOLING;
	struct cpuset padded = { 0 };
	unsigned kinds_told = 0;

	if (sysroot_list_numbered(subject->root, "cooling_device", &devices, NULL, "%s", parent) <
	    0)
		sysroot_list_numbered(subject->root, "cooling_device", &devices, NULL, "%s",
				      parent = "/sys/class/thermal");
	list_for_each(device, devices) {
		SCOPED_FREE char *folder =
			alloc_printf("%s/cooling_device%d", parent, (int)*device);

		judge_cooler(subject, folder, &kinds_told, verdict);
	}

	/* Its real-time threads move from CPU to CPU, isolated or not. */
	sysroot_read_mask(subject->root, &padded, NULL, ACPI_PAD);
	if (cpuset_is_empty(&padded))
		return;
	verdict_add(verdict, CHECK_WARN, "acpi_pad forces CPUs to idle, as the firmware asks");
	advise_cooling(verdict);
}

/* Whether the targets get the speed that they ask for. `steady` are those that ask for one. */
static void judge_throttling(const struct subject *subject, const struct cpuset *steady,
			     struct verdict *verdict)
{
	judge_clocks(subject, steady, verdict);
	if (!cpuset_is_empty(steady))
		judge_caps(subject->root, steady, verdict);
	judge_cooling(subject, verdict);
}

enum speed {
	SPEED_PERFORMANCE,
	SPEED_FIXED,
	SPEED_SCALING,
	SPEED_KINDS,
};

/* Any name can be a governor's, so only the start of a usual one shows a file to be cut short. */
static bool is_cut_short(const char *governor)
{
	static const char *const usual[] = { "performance", "powersave", "schedutil",
					     "ondemand",    "userspace", "conservative" };

	for (size_t i = 0; i < COUNT_OF(usual); i++) {
		const char *rest = text_after(usual[i], governor);

		if (rest && *rest)
			return true;
	}
	return false;
}

/* 1 if the frequency cannot move, 0 if it can or the limits are not shown, else -errno. */
static int is_fixed(struct sysroot *root, int cpu, const char *governor, struct error *err)
{
	int64_t least_khz = 0;
	int64_t most_khz = 0;

	if (text_equal(governor, "userspace") &&
	    sysroot_read_number(root, &least_khz, err, CPUFREQ "scaling_setspeed", cpu) == 0)
		return 1;

	int rc = sysroot_read_number(root, &least_khz, err, CPUFREQ "scaling_min_freq", cpu);

	if (rc == 0)
		rc = sysroot_read_number(root, &most_khz, err, CPUFREQ "scaling_max_freq", cpu);
	if (rc < 0)
		return rc == -ENOENT ? 0 : rc;
	return least_khz > 0 && least_khz == most_khz;
}

/* An enum speed, or -errno. The name of a governor that scales is added to `governors`. */
static int read_speed(struct sysroot *root, int cpu, struct word_list *governors, struct error *err)
{
	SCOPED_FREE char *governor = NULL;
	int rc = sysroot_read_line(root, &governor, err, CPUFREQ "scaling_governor", cpu);

	if (rc < 0)
		return rc;
	if (text_equal(governor, "performance"))
		rc = SPEED_PERFORMANCE;
	else if (is_cut_short(governor))
		rc = error_set(err, -EBADMSG, CPUFREQ "scaling_governor is cut short", cpu);
	else if ((rc = is_fixed(root, cpu, governor, err)) >= 0)
		rc = rc ? SPEED_FIXED : SPEED_SCALING;
	if (rc == SPEED_SCALING && !list_has_word(governors, governor))
		list_add_word(governors, governor);
	return rc;
}

static bool lacks_performance(struct sysroot *root, int cpu)
{
	SCOPED_FREE char *available = NULL;

	sysroot_read_line(root, &available, NULL, CPUFREQ "scaling_available_governors", cpu);
	return available && !strstr(available, "performance");
}

static void report_scaling(struct sysroot *root, struct verdict *verdict, enum check_status status,
			   const struct cpuset *cpus, const struct word_list *governors)
{
	SCOPED(text_free) struct text names = { 0 };

	for (size_t i = 0; i < MIN(governors->count, 3); i++)
		text_add_item(&names, " or ", "%.40s", governors->items[i]);
	verdict_add(verdict, status, "%s on %s%s", text_string(&names),
		    status == CHECK_WARN ? "other " : "", verdict_blame(verdict, cpus));
	if (lacks_performance(root, cpuset_first(cpus)))
		verdict_remedy(verdict, "modprobe cpufreq_performance   # or set scaling_min_freq "
					"to scaling_max_freq");
	remedy_per_cpu(verdict, cpus, "performance", SYS_CPU "/cpu", "cpufreq/scaling_governor");
}

static void judge_others(const struct subject *subject, struct verdict *verdict)
{
	const struct cpuset others = cpuset_minus(&subject->topology->online, &subject->targets);
	SCOPED(list_free_words) struct word_list governors = { 0 };
	struct cpuset scaling = { 0 };

	cpuset_for_each(cpu, &others)
		if (read_speed(subject->root, cpu, &governors, NULL) == SPEED_SCALING)
			cpuset_add(&scaling, cpu);
	if (governors.count)
		report_scaling(subject->root, verdict, CHECK_WARN, &scaling, &governors);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct cpuset cpus[SPEED_KINDS] = { 0 };
	SCOPED(list_free_words) struct word_list governors = { 0 };
	struct cpuset hidden = { 0 };
	struct error err;

	cpuset_for_each(cpu, &subject->targets) {
		const int speed = read_speed(subject->root, cpu, &governors, &err);

		if (speed >= 0)
			cpuset_add(&cpus[speed], cpu);
		else if (speed == -ENOENT)
			cpuset_add(&hidden, cpu);
		else
			verdict_unknown(verdict, speed, &err);
	}
	if (!cpuset_is_empty(&hidden)) {
		verdict_unshown(verdict, "not visible: " CPUFREQ "scaling_governor is missing",
				cpuset_first(&hidden));
		verdict_remedy(verdict,
			       "check the power profile of the firmware or the hypervisor");
	}
	if (governors.count)
		report_scaling(subject->root, verdict, CHECK_FAIL, &cpus[SPEED_SCALING],
			       &governors);
	if (!cpuset_is_empty(&cpus[SPEED_PERFORMANCE]))
		verdict_add(verdict, CHECK_PASS, "performance on %s",
			    verdict_cpus(verdict, &cpus[SPEED_PERFORMANCE]));
	if (!cpuset_is_empty(&cpus[SPEED_FIXED]))
		verdict_add(verdict, CHECK_PASS, "a fixed frequency on %s",
			    verdict_cpus(verdict, &cpus[SPEED_FIXED]));

	const struct cpuset steady = cpuset_or(&cpus[SPEED_PERFORMANCE], &cpus[SPEED_FIXED]);

	if (cpuset_is_empty(&hidden) && !verdict->observed[CHECK_UNKNOWN].length)
		verdict->value = verdict_fact(verdict, "governor");
	if (verdict_is_clean(verdict))
		judge_others(subject, verdict);
	judge_throttling(subject, &steady, verdict);
}

const struct check governor_check = {
	.id = "governor",
	.summary = "the targets run at a steady frequency, without throttling",
	.why = "if the frequency follows the load, a CPU is slow just after it has been idle",
	.core = true,
	.needs_activity = true,
	.counts_over_tests = true,
	.judge = judge,
};
