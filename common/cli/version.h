/* The release, and how it was built. */
#pragma once

#define VERSION "0.2.0"

/* Such as "gcc 12.2.0 -O2 -g". */
const char *version_build(void);

/* The answer to --version, for the program that the first word of `name` names. */
void version_print(const char *name);
