/* What may come next on a command line, for the shells' scripts in completion/. */
#ifndef TOOLS_COMPLETE_H
#define TOOLS_COMPLETE_H

#include <calotype/context.h>

/* `words` follow the program's name, up to the one that is being typed, and end with NULL. `tool`
 * is the one that the program is named after, or NULL.
 *
 * Prints a line "files" or "words", for whether file names fit too, and then a line for each word
 * that fits: the word, a tab and its meaning. */
calo_status print_completions(const char *tool, char *const *words);

#endif
