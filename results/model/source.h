/* The kinds of interference, and what is known about its common sources. */
#pragma once

#include "results/model/host.h"
#include "results/model/latency.h"

enum source_kind {
	SOURCE_TASK,
	SOURCE_IRQ,
	SOURCE_IPI,
	SOURCE_TIMER,
	SOURCE_SOFTIRQ,
	SOURCE_WORKQUEUE,
	SOURCE_NMI,
	SOURCE_OUTSIDE, /* the kernel saw nothing */
};

choice_names source_kind_name;

/* Names that are not the kernel's. */
#define SOURCE_NAME_TICK "tick"
#define SOURCE_NAME_IDLE "<idle>" /* has the CPU while a spin test is throttled */
#define SOURCE_NAME_OUTSIDE "outside"
#define SOURCE_NAME_OTHERS "(others)" /* all of one kind for which the list had no room */

struct known_source {
	enum source_kind kind;
	const char *names; /* patterns of the shell, with a space between them */
	const char
		*phrase; /* follows "interrupted by". If it ends with a space, so does the name */
	struct {
		const char *ids;  /* NULL, or the checks that cover it */
		const char *word; /* in the step of its remedy that does */
	} check;
	const char *remedy; /* where that check has none to give; NULL if there is none */
};

/* NULL only for a kind that this release does not know. */
const struct known_source *source_of(const struct interference *source);

/* What the host's check says to do about it, or else what is usually done. NULL if nothing is. */
char *source_remedy(const struct interference *source, const struct host *host);

/* The one to fix first, for a limit that the record has broken. NULL if none is known. */
const struct interference *source_at_fault(const struct latency *latency, enum latency_limit limit);
