/* envcheck's commands. argv[0] is the command's name. */
#pragma once

#include "envcheck/check/table.h"
#include "results/model/document.h"

enum status check_main(int argc, char *const *argv);
enum status capture_main(int argc, char *const *argv);
enum status policy_main(int argc, char *const *argv);
enum status tune_main(int argc, char *const *argv);
enum status restore_main(int argc, char *const *argv);

/* Which host to look at, and how. The strings are NULL for the defaults. */
struct examination {
	const char *root;
	const char *cpus;
	struct check_options checks;
};

/* Describes and checks the host, as the next of `doc`. The second has the host open already. */
int check_examine(const struct examination *request, struct document *doc, struct error *err);
int check_examine_in(struct sysroot *root, const struct examination *request, struct document *doc,
		     struct error *err);

/* A capture's finding: the list of CPUs that it was made for, which a replay judges by default. */
#define CAPTURED_TARGETS "targets"
