/* GNU-style arguments, read by parameter tables. */
#ifndef TOOLS_OPTIONS_H
#define TOOLS_OPTIONS_H

#include <calotype/operation.h>

#include "support.h"

/* A table, and where its values go. A list of sets ends with an empty one. */
typedef struct option_set {
    const char *title; /* in help */
    const calo_param *table;
    void *values;
    /* For each row, the value as it was typed, or NULL. An option that may name a file is only
     * recorded here. NULL for a table that has no such option, and none that is required. */
    const char **typed;
    text_list *repeated; /* for each row, every value that was typed, in order; may be NULL */
} option_set;

/* A set for an operation's table, with its defaults. The caller ends with own_options_free. */
option_set own_options_new(const calo_op *op);
void own_options_free(option_set *own);

int table_length(const calo_param *table);

/* Whether an option may name a file to read. */
bool may_name_file(const calo_param *param);

/* The letter that stands for an option, or 0. */
char short_option(const calo_param *param);

/* Reads the `words` after a tool's name, which end with NULL, and adds those that are not options
 * to `operands`. Texts are borrowed from `words`. `advice`, which may be NULL, goes with an unknown
 * option. Both functions print why they fail. */
calo_status parse_options(calo_context *ctx, const char *tool, const char *advice,
                          const option_set *sets, char *const *words, text_list *operands);
calo_status check_required(const option_set *set);

#endif
