/*
 * forking_server SHAPE [NAPS]: a service whose work is a known number of naps, each of which is a
 * system call and a voluntary switch. Without NAPS it goes on until its parent ends.
 *
 *	workers		a master that only waits, and two workers that nap NAPS times each
 *	threads		the same in one process
 *	churn		a child for each request, one at a time, which naps ten times; NAPS in all
 *	discards	the same, but it ignores SIGCHLD, so that the kernel adds up no child's
 *counts
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/text.h"

#define WORKERS 2
#define NAPS_OF_A_REQUEST 10
#define NAP_US 200

static void *nap(void *count)
{
	prctl(PR_SET_NAME, "worker");
	for (uint64_t i = 0; i < *(const uint64_t *)count; i++)
		usleep(NAP_US);
	return NULL;
}

static void fork_worker(uint64_t naps)
{
	if (fork() != 0)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	nap(&naps);
	_exit(0);
}

int main(int argc, char **argv)
{
	const char *shape = argc > 1 ? argv[1] : "";
	uint64_t naps = argc > 2 ? strtoull(argv[2], NULL, 10) : UINT64_MAX;
	const bool threaded = text_equal(shape, "threads");
	const bool churns = text_equal(shape, "churn") || text_equal(shape, "discards");
	pthread_t threads[WORKERS] = { 0 };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = 0; i < WORKERS; i++) {
		if (text_equal(shape, "workers"))
			fork_worker(naps);
		else if (threaded && pthread_create(&threads[i], NULL, nap, &naps) != 0)
			return 1;
	}
	puts("ready");
	fflush(stdout);
	if (text_equal(shape, "discards"))
		signal(SIGCHLD, SIG_IGN);
	for (uint64_t i = 0; churns && i < naps / NAPS_OF_A_REQUEST; i++) {
		fork_worker(NAPS_OF_A_REQUEST);
		wait(NULL);
	}
	for (int i = 0; i < WORKERS; i++) {
		if (threaded)
			pthread_join(threads[i], NULL);
		else
			wait(NULL);
	}
	return 0;
}
