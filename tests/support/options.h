/* Options as they are typed, or as a result gives its estimates: "--rotate 90 --upright". A value
 * runs to the next option, and is not quoted. */
#ifndef CALO_TESTS_OPTIONS_H
#define CALO_TESTS_OPTIONS_H

#include "support/test.h"

typedef struct typed_option {
    const calo_param *param;
    const char *value;
} typed_option;

/* Cuts the first option off `*text`, which it changes. False once there is none. */
bool next_option(const calo_op *op, char **text, typed_option *option);

/* Changes only the parameters that are named. Their texts last until the test ends. */
void set_options(const calo_op *op, const char *text, void *params);

#endif
