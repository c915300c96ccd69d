/*
 * Process 1 or a service of the test guest: runs the shell scripts that arrive on a serial port,
 * one at a time.
 *
 *   request  "UID BYTES\n" and the script
 *   reply    "STATUS OUT_BYTES ERR_BYTES\n", then standard output and standard error
 */
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "common/alloc.h"
#include "common/parse.h"

#define STATUS_NOT_RUN 127
#define STATUS_SIGNAL_BASE 128

/* The kernel panics when process 1 ends, and the test then shows the console. */
static void require(bool success, const char *what)
{
	if (success)
		return;
	perror(what);
	exit(EXIT_FAILURE);
}

static int open_port(const char *path)
{
	const int fd = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct termios settings;

	require(fd >= 0 && tcgetattr(fd, &settings) == 0, path);
	cfmakeraw(&settings);
	cfsetspeed(&settings, B115200);
	require(tcsetattr(fd, TCSANOW, &settings) == 0, path);
	return fd;
}

/* The caller frees the script. */
static char *read_request(FILE *in, uid_t *user)
{
	char header[64];
	const char *cursor = header;
	uint64_t id = 0;
	uint64_t bytes = 0;

	require(fgets(header, sizeof(header), in) && parse_digits(&cursor, &id) &&
			*cursor++ == ' ' && parse_digits(&cursor, &bytes),
		"reading a request");

	char *script = alloc_zeroed((size_t)bytes + 1, 1);

	require(fread(script, 1, (size_t)bytes, in) == bytes, "reading a script");
	*user = (uid_t)id;
	return script;
}

/* A file, not a pipe: a job left in the background must not hold the reply back. */
static int open_capture(void)
{
	const int fd = memfd_create("output", MFD_CLOEXEC);

	require(fd >= 0 && fcntl(fd, F_SETFL, O_APPEND) == 0, "capturing output");
	return fd;
}

static int run(const char *script, uid_t user, int out_fd, int err_fd)
{
	const pid_t shell = fork();
	int status = 0;

	require(shell >= 0, "fork");
	if (shell == 0) {
		if (dup2(out_fd, STDOUT_FILENO) >= 0 && dup2(err_fd, STDERR_FILENO) >= 0 &&
		    setsid() >= 0 && setgroups(0, NULL) == 0 && setgid(user) == 0 &&
		    setuid(user) == 0)
			execl("/bin/sh", "sh", "-c", script, NULL);
		perror("starting the shell");
		_exit(STATUS_NOT_RUN);
	}
	while (wait(&status) != shell) /* orphans are ours to reap too */
		continue;
	return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

static size_t size_of(int fd)
{
	struct stat file;

	require(fstat(fd, &file) == 0, "fstat");
	return (size_t)file.st_size;
}

static void send_capture(FILE *out, int fd, size_t bytes)
{
	char *content = alloc_zeroed(bytes + 1, 1);

	require(pread(fd, content, bytes, 0) >= 0, "reading captured output");
	fwrite(content, 1, bytes, out);
	free(content);
	close(fd);
}

static void serve(FILE *in, FILE *out)
{
	uid_t user = 0;
	char *script = read_request(in, &user);
	const int out_fd = open_capture();
	const int err_fd = open_capture();
	const int status = run(script, user, out_fd, err_fd);
	const size_t out_bytes = size_of(out_fd);
	const size_t err_bytes = size_of(err_fd);

	fprintf(out, "%d %zu %zu\n", status, out_bytes, err_bytes);
	send_capture(out, out_fd, out_bytes);
	send_capture(out, err_fd, err_bytes);
	free(script);
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("usage: guest_agent PORT, in the test guest\n", stderr);
		return EXIT_FAILURE;
	}

	FILE *in = fdopen(open_port(argv[1]), "r");
	FILE *out = fdopen(open_port(argv[1]), "w");

	require(in && out, argv[1]);
	fputs("ready\n", out);
	while (fflush(out) == 0)
		serve(in, out);
	return EXIT_FAILURE;
}
