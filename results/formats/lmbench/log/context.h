/* What the text around lat_ctx's output says of it: LMbench's header, prompts and commands. */
#pragma once

#include "results/formats/lmbench/log/captions.h"
#include "results/formats/lmbench/log/command.h"

struct context {
	struct host host;	      /* as far as the log has named it */
	struct conditions configured; /* by the header of an LMbench result file */
	struct map settings;	      /* each "KEY: value" of that header */
	bool in_result_file;
	const char *exported_placement; /* by the shell's LMBENCH_SCHED */
	struct conditions command;	/* the latest, which holds for the blocks below it */
	struct shape command_shape;	/* of its whole line, which starts with its rows' prefix */
	size_t command_line;		/* 0 for none */
	size_t command_end;		/* its line, or the last row of its blocks */
};

void context_init(struct context *context);
void context_clear(struct context *context);

/* Learns from a line. Any but ROLE_TEXT starts something new, and so ends the output before it. */
enum line_role context_read(struct context *context, struct captions *captions,
			    const struct line *line);

/* As the header of a result file of ours lists them. */
void context_mark_caveats(const struct context *context, struct point *point);

/* Whether a command, or a row of its output, came just before this line. */
bool context_awaits_block(const struct context *context, size_t line);

/* The conditions of a block that starts on `line`. `size_bytes` is its header's, or unknown. */
struct conditions context_start_block(const struct context *context, size_t line,
				      int64_t size_bytes);

/* Says that a block goes on to this line. */
void context_continue_block(struct context *context, size_t line);
