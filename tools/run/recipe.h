/* The text of a chain, split into steps and words. docs/run.md defines it. */
#ifndef TOOLS_RUN_RECIPE_H
#define TOOLS_RUN_RECIPE_H

#include "support.h"

/* One step as it was written. */
typedef struct phrase {
    int line;        /* where it starts, from 1 */
    text_list words; /* one or more, without their quoting */
} phrase;

typedef struct recipe {
    phrase *steps;
    int count; /* 1 or more, if it was read */
} recipe;

/* `file` is the text's name in messages; NULL if it is an argument. Prints why it fails. The caller
 * ends with recipe_clear in any case. */
calo_status recipe_read(const char *text, const char *file, recipe *read);
void recipe_clear(recipe *read);

/* The word, in quotes if a recipe needs them to give it back. The caller frees it. */
char *new_quoted(const char *word);

#endif
