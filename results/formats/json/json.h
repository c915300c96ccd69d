/* Single JSON values, for writers that stream. */
#pragma once

#include <stdio.h>

/* NULL, NaN and the infinities are null. A byte that is not UTF-8 becomes the text \xNN. */
void json_put_string(FILE *out, const char *string);
void json_put_number(FILE *out, double number);
