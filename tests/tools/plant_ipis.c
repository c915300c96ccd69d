/*
 * plant_ipis KIND CPU COUNT EVERY_US: a planted sender, named "planted-sender". It gets ready,
 * prints a line, and then acts COUNT times. It leaves no setting changed.
 *
 *   counter  reads a perf counter of that CPU: one IPI
 *   msr      reads that CPU's time stamp counter through /dev/cpu: one IPI
 *   stamps   opens or closes the host's only socket with time stamps. A worker then flips a static
 *            key: three IPIs to every CPU. A newer kernel with nohz_full holds the key on
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/parse.h"
#include "common/text.h"

#define MSR_TSC 0x10

static int open_counter(int cpu)
{
	struct perf_event_attr clock = { .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(clock),
					 .config = PERF_COUNT_SW_CPU_CLOCK };

	return (int)syscall(SYS_perf_event_open, &clock, -1, cpu, -1, 0);
}

static int open_msr(int cpu)
{
	SCOPED_FREE char *path = alloc_printf("/dev/cpu/%d/msr", cpu);

	return open(path, O_RDONLY);
}

/* The socket is never bound or connected. One for datagrams would be freed only some time later. */
static bool flip_stamps(void)
{
	static int fd = -1;

	if (fd >= 0) {
		close(fd);
		fd = -1;
		return true;
	}
	fd = socket(AF_INET, SOCK_STREAM, 0);
	return setsockopt(fd, SOL_SOCKET, SO_TIMESTAMP, &(int){ 1 }, sizeof(int)) == 0;
}

int main(int argc, char **argv)
{
	struct error err = { "usage: plant_ipis counter|msr|stamps CPU COUNT EVERY_US" };
	uint64_t cpu, count, every_us, value;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "planted-sender");
	if (argc != 5 || parse_count(argv[2], 0, LIMIT_CPUS - 1, &cpu, &err) < 0 ||
	    parse_count(argv[3], 1, UINT32_MAX, &count, &err) < 0 ||
	    parse_count(argv[4], 1, UINT32_MAX, &every_us, &err) < 0) {
		error_print(&err);
		return 1;
	}

	const bool is_msr = text_equal(argv[1], "msr"), is_stamps = text_equal(argv[1], "stamps");
	const int fd = is_stamps ? 0 : is_msr ? open_msr((int)cpu) : open_counter((int)cpu);
	bool works = fd >= 0;

	if (works)
		puts("planted");
	fflush(stdout);
	for (uint64_t i = 0; works && i < count; i++) {
		clock_sleep_ns(every_us * NS_PER_US);
		works = is_stamps ? flip_stamps()
			: is_msr  ? pread(fd, &value, sizeof(value), MSR_TSC) > 0
				  : read(fd, &value, sizeof(value)) > 0;
	}
	if (!works)
		perror(argv[1]);
	return !works;
}
