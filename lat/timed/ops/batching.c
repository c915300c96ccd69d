/* Ways to fetch the same small records of a cached file. The operation is one record. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/clock.h"
#include "lat/timed/ops/repeat.h"

#define RECORD_BYTES 64U
#define RECORDS 256U /* a multiple of OP_BATCH */

/* Where the record of that number starts, going round and round the file. */
static inline off_t records_offset(uint64_t number)
{
	return (off_t)(number % RECORDS * RECORD_BYTES);
}

/* A memfd is on the same file system on every host, and nothing of it outlives a SIGKILL. */
static int records_open(struct op_state *state, struct error *err)
{
	char content[RECORDS * RECORD_BYTES];

	memset(content, 'x', sizeof(content));
	state->bytes = sizeof(content);
	state->fd = memfd_create("ctxbench", MFD_CLOEXEC);
	if (state->fd < 0)
		return error_errno(err, "a file in memory cannot be made here");
	errno = EFBIG; /* what a short write means */
	if (write(state->fd, content, sizeof(content)) != (ssize_t)sizeof(content))
		return error_errno(err, "a file in memory cannot be filled here");
	/* Else io_uring takes tmpfs for a file system that may block, and wakes a worker thread. */
	if (fcntl(state->fd, F_SETFL, O_NONBLOCK) < 0)
		return error_errno(err, "a file in memory cannot be made non-blocking here");
	return 0;
}

static int read_1_loop(struct op_state *state, uint64_t batches)
{
	char byte;

	OP_REPEAT_CHECKED(batches, pread(state->fd, &byte, 1, 0) != 1);
	return 0;
}

static int read_each_loop(struct op_state *state, uint64_t batches)
{
	_Alignas(RECORD_BYTES) char record[RECORD_BYTES];
	uint64_t next = 0;

	OP_REPEAT_CHECKED(batches, pread(state->fd, record, RECORD_BYTES, records_offset(next++)) !=
					   RECORD_BYTES);
	return 0;
}

static int readv_loop(struct op_state *state, uint64_t batches)
{
	_Alignas(RECORD_BYTES) char records[OP_BATCH][RECORD_BYTES];
	struct iovec parts[OP_BATCH];

	for (unsigned i = 0; i < OP_BATCH; i++)
		parts[i] = (struct iovec){ records[i], RECORD_BYTES };
	for (uint64_t batch = 0; batch < batches; batch++)
		if (preadv(state->fd, parts, OP_BATCH, records_offset(batch * OP_BATCH)) !=
		    (ssize_t)sizeof(records))
			return error_code();
	return 0;
}

static int mmap_open(struct op_state *state, struct error *err)
{
	const int rc = records_open(state, err);

	if (rc < 0)
		return rc;
	state->memory =
		mmap(NULL, state->bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, state->fd, 0);
	return state->memory == MAP_FAILED ? error_errno(err, "mapping the file") : 0;
}

static int mmap_loop(struct op_state *state, uint64_t batches)
{
	_Alignas(RECORD_BYTES) char record[RECORD_BYTES];
	const char *const file = state->memory;
	uint64_t next = 0;

	OP_REPEAT(batches, memcpy(record, file + records_offset(next++), RECORD_BYTES);
		  OP_USE_MEMORY(record));
	return 0;
}

const struct op read_1_op = { .name = "read-1", .open = records_open, .loop = read_1_loop };
const struct op read_each_op = {
	.name = "read-each",
	.open = records_open,
	.loop = read_each_loop,
};
const struct op readv_op = { .name = "readv", .open = records_open, .loop = readv_loop };
const struct op mmap_op = { .name = "mmap", .open = mmap_open, .loop = mmap_loop };

/* Through io_uring: a request for each record, and a system call for each batch. */
#ifdef HAVE_LIBURING

#include <liburing.h>

#define SET_UP_TRIES 10U
#define SET_UP_PAUSE_NS (20 * NS_PER_MS)

static struct io_uring ring;

static int uring_open(struct op_state *state, struct error *err)
{
	int rc = io_uring_queue_init(OP_BATCH, &ring, 0);

	/* Earlier runs' rings count against RLIMIT_MEMLOCK until the kernel has freed them. */
	for (unsigned tries = 1; rc == -ENOMEM && tries < SET_UP_TRIES; tries++) {
		clock_sleep_ns(SET_UP_PAUSE_NS);
		rc = io_uring_queue_init(OP_BATCH, &ring, 0);
	}
	if (rc < 0)
		return error_cause(
			err, rc,
			"the kernel, a sandbox or kernel.io_uring_disabled refuses io_uring");
	return records_open(state, err);
}

static int collect_batch(void)
{
	struct io_uring_cqe *done[OP_BATCH];

	if (io_uring_peek_batch_cqe(&ring, done, OP_BATCH) != OP_BATCH)
		return -EIO;
	for (unsigned i = 0; i < OP_BATCH; i++)
		if (done[i]->res != RECORD_BYTES)
			return done[i]->res < 0 ? done[i]->res : -EIO;
	io_uring_cq_advance(&ring, OP_BATCH);
	return 0;
}

static int uring_loop(struct op_state *state, uint64_t batches)
{
	static _Alignas(RECORD_BYTES) char records[OP_BATCH][RECORD_BYTES];
	uint64_t next = 0;
	int rc = 0;

	for (; batches && rc == 0; batches--) {
		for (unsigned i = 0; i < OP_BATCH; i++)
			io_uring_prep_read(io_uring_get_sqe(&ring), state->fd, records[i],
					   RECORD_BYTES, (uint32_t)records_offset(next++));
		rc = io_uring_submit_and_wait(&ring, OP_BATCH);
		if (rc >= 0)
			rc = collect_batch();
	}
	return rc;
}

const struct op io_uring_op = { .name = "io-uring", .open = uring_open, .loop = uring_loop };

#else

const struct op io_uring_op = {
	.name = "io-uring",
	.lacking =
		"built without liburing: install liburing-dev (or liburing-devel) and build again",
};

#endif
