/* Names and metadata are any bytes at all. These make text of them, which the caller frees. */
#ifndef TOOLS_ESCAPE_H
#define TOOLS_ESCAPE_H

#include <jansson.h>

/* Writes control characters, and bytes that are not UTF-8, as \x1b and the like. */
char *escape_for_terminal(const char *bytes);

enum {
    ESCAPE_LENGTH = sizeof "\\xff" - 1
};

/* The same into `text`, which has that much room for each byte and for the zero. Gives `text`. */
char *escape_line(char *text, const char *bytes);

/* Like escape_for_terminal, but leaves control characters to JSON's own escapes. NULL gives null.
 */
json_t *json_text(const char *bytes);

/* A value on one line, with its newline. */
char *json_line(const json_t *value);

/* From now on Jansson's memory is `needed`. Otherwise it would leave out what it has no room for.
 */
void json_needs_memory(void);

#endif
