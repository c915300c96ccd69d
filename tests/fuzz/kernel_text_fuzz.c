/* /proc/interrupts, cmdline, cpuinfo, stat and meminfo, which --root takes from anyone's tree. */
#include "tests/fuzz/fuzz.h"

#include "common/host/host_files.h"
#include "envcheck/host/activity.h"
#include "envcheck/host/kernel/kernel.h"
#include "envcheck/host/subject.h"

static void try_interrupts(const char *text, const struct cpuset *cpus)
{
	struct interrupts earlier, later;
	struct error err;

	if (interrupts_parse(text, &earlier, &err) < 0)
		return;
	REQUIRE(interrupts_parse(text, &later, &err) == 0);
	interrupts_subtract(&later, &earlier);
	for (size_t i = 0; i < later.rows.count; i++)
		interrupts_on(&later, &later.rows.items[i], cpus);
	interrupts_free(&earlier);
	interrupts_free(&later);
}

static void try_cmdline(const char *text, const struct cpuset *cpus)
{
	struct isolation_request request;
	struct cmdline cmdline;

	cmdline_parse(text, &cmdline);
	for (size_t i = 0; i < cmdline.count; i++) {
		cmdline_misspelling_of(&cmdline.items[i]);
		free(cmdline_format(&cmdline.items[i]));
	}
	cmdline_isolation(&cmdline, cpus, cpus, (struct isolation_rules){ 0 }, &request);
	REQUIRE(cpuset_is_subset(&request.domain, cpus) && cpuset_is_subset(&request.nohz, cpus));
	text_free(&request.faults);
	cmdline_free(&cmdline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct cpu_times times;
	struct cpuinfo info;
	struct cpuset cpus;
	struct error err;

	REQUIRE(cpuset_parse_list("0-7", CPU_NONE, &cpus, &err) == 0);
	try_interrupts(text, &cpus);
	try_cmdline(text, &cpus);
	cpuinfo_parse(text, 1, &info);
	cpuinfo_has_flag(&info, "pcid");
	cpuinfo_free(&info);
	if (proc_stat_parse(text, &times, &err) == 0)
		free(times.items);
	REQUIRE(meminfo_field_bytes(text, "MemTotal:") >= -1);
	free(text);
	return 0;
}
