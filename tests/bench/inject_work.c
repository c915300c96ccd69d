/*
 * For LD_PRELOAD: makes a switch in a ring of processes over pipes dearer by INJECT_WORK_NS, and
 * leaves the overhead alone. The overhead loop reads the very pipe that it has just written, which
 * a member of a ring never does. With INJECT_WORK_SWITCH, a ring does no work if that file is empty
 * when it is built.
 */
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"

#define MOST_DESCRIPTORS 4096
#define TOKEN_BYTES sizeof(uint32_t)
#define TIMED_STEPS 20000U
#define TIMINGS 200U

static ssize_t (*real_read)(int, void *, size_t);
static ssize_t (*real_write)(int, const void *, size_t);
static int (*real_pipe)(int[2]);

static int read_end_of[MOST_DESCRIPTORS];
static int just_fed; /* the read end of the pipe that this process wrote last */
static uint64_t work_steps;
static bool is_off;

/* Each step waits for the one before, so that its length varies little. */
__attribute__((noinline)) static void work(uint64_t steps)
{
	for (uint64_t value = 3; steps; steps--) {
		value *= value;
		__asm__ volatile("" : "+r"(value));
	}
}

__attribute__((constructor)) static void start(void)
{
	const char *wanted_ns = getenv("INJECT_WORK_NS");
	double least_ns = INFINITY;

	real_read = dlsym(RTLD_NEXT, "read");
	real_write = dlsym(RTLD_NEXT, "write");
	real_pipe = dlsym(RTLD_NEXT, "pipe");
	if (!wanted_ns || strcmp(program_invocation_short_name, "sh") == 0)
		return;
	for (unsigned i = 0; i < TIMINGS; i++) {
		const uint64_t began_ns = clock_now_ns();

		work(TIMED_STEPS);

		const double took_ns = (double)(clock_now_ns() - began_ns);

		least_ns = MIN(least_ns, took_ns);
	}
	work_steps = (uint64_t)(strtod(wanted_ns, NULL) * TIMED_STEPS / least_ns);
}

int pipe(int pipedes[2])
{
	const char *path = getenv("INJECT_WORK_SWITCH");
	struct stat file;

	is_off = path && stat(path, &file) == 0 && !file.st_size;

	const int rc = real_pipe(pipedes);

	if (rc == 0 && pipedes[1] < MOST_DESCRIPTORS)
		read_end_of[pipedes[1]] = pipedes[0];
	return rc;
}

ssize_t write(int fd, const void *buf, size_t n)
{
	if (fd >= 0 && fd < MOST_DESCRIPTORS)
		just_fed = read_end_of[fd];
	return real_write(fd, buf, n);
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
	const ssize_t moved = real_read(fd, buf, nbytes);

	if (nbytes == TOKEN_BYTES && fd != just_fed)
		work(is_off ? 0 : work_steps);
	return moved;
}
