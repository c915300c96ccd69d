/* lat_ctx's blocks, wherever they are in a log, and also when several hosts' are interleaved. */
#pragma once

#include "results/formats/lmbench/log/captions.h"

ALLOCATES struct blocks *blocks_new(struct input_file *file, struct import *import,
				    struct captions *captions);
void blocks_read(struct blocks *blocks, const struct line *line);

/* Frees it. Returns the first line that looked like a row and had no header, or 0. */
size_t blocks_finish(struct blocks *blocks);
