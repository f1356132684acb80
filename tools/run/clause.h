/* One step of `calo run`, made from its words as its own tool would read them. */
#ifndef TOOLS_RUN_CLAUSE_H
#define TOOLS_RUN_CLAUSE_H

#include "command.h"
#include "run/recipe.h"
#include "step.h"

/* Where a step stands. */
typedef struct position {
    const char *file;   /* the recipe's name in messages; NULL for a chain in an argument */
    const char *folder; /* of the companions, with its last slash; may be empty */
    int index, count;
} position;

/* Holds what the step borrows, and must stay where it is. Start with {0}. */
typedef struct clause {
    step made;
    common_options common;
    char *label;
    text_list given, paths;
} clause;

/* Borrows the words, and prints why it fails. The caller ends with clause_clear in any case. */
calo_status clause_read(calo_context *ctx, const phrase *written, position at, clause *read);
void clause_clear(clause *read);

#endif
