/* What a measuring command produces: its document, and where that goes. */
#pragma once

#include "common/cli/status.h"
#include "results/formats/output.h"

struct result {
	struct document doc; /* this host is hosts[0] */
	struct output output;
	uint64_t began_ns;
	uint64_t save_at_ns; /* of the next checkpoint */
};

void result_init(struct result *result);
void result_free(struct result *result);

/* Writes every output. If nothing was measured, files that hold an earlier result are spared. */
int result_write(struct result *result, struct error *err);

/* Checkpoints keep the JSON files up to date, within a tenth of the time. */
bool result_checkpoint_is_due(struct result *result);

/* `start_ns` is when the caller began to bring the document up to date. */
void result_checkpoint(struct result *result, uint64_t start_ns);

/* The exit status of the document. With `explain`, says on standard error why it is 2. */
enum status result_status(const struct result *result, bool explain);
