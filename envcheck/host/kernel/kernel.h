/* A host's kernel: what uname says of it, and how it was built. */
#pragma once

#include "envcheck/host/sysroot/sysroot.h"

/* A string is NULL if unknown. */
struct kernel {
	struct sysroot *root;
	char *host_name;
	char *release; /* "6.1.0-13-amd64" */
	char *version; /* "#1 SMP PREEMPT_DYNAMIC ..." */
	char *arch;
	bool may_be_x86; /* false only if the host shows another architecture */
	bool may_be_arm; /* of 32 or 64 bits */
};

/* Fails, naming the file, if `version` is unknown. Always pair with kernel_free(). */
int kernel_read(struct sysroot *root, struct kernel *kernel, struct error *err);
void kernel_free(struct kernel *kernel);

/* Both are false if the release is unknown. */
bool kernel_is_before(const struct kernel *kernel, unsigned major, unsigned minor);
bool kernel_is_at_least(const struct kernel *kernel, unsigned major, unsigned minor);

/* Whether it is that stable release, or a later one of the same series. */
bool kernel_has_update(const struct kernel *kernel, unsigned major, unsigned minor,
		       unsigned update);

/* 193 for "4.18.0-193.el8" and `major` 8; 0 for any other kernel. */
uint64_t kernel_rhel_build(const struct kernel *kernel, unsigned major);

/* 1 if the kernel's configuration sets `option` ("CONFIG_X"), 0 if not, else -errno. */
int kernel_has_option(const struct kernel *kernel, const char *option);

/* Its value, which the caller frees; NULL if it is not set, and on failure. */
int kernel_read_option(const struct kernel *kernel, const char *option, char **value);

/* True if the kernel is known to have no such file. A tree may only have left it out. */
bool kernel_lacks(struct sysroot *root, const char *path);
