/* Commands and paths with {placeholders}. A doubled brace stands for itself. */
#ifndef TOOLS_EVAL_TEMPLATE_H
#define TOOLS_EVAL_TEMPLATE_H

#include "bindings.h"

/* Splits a command at blanks, minding quotes, backslashes, ~/ and a leading NAME=VALUE as a shell
 * does. Placeholders are filled in afterwards, so no value can become two words. Prints why it
 * fails. */
calo_status split_command(const char *command, text_list *words);

/* Adds the names of the text's placeholders that `names` lacks. */
void add_placeholders(text_list *names, const char *text);

/* Refuses a placeholder that is not bound, with a message. */
calo_status check_placeholders(const char *option, const char *text, const bindings *known);

/* A placeholder that is not bound stays as it is. The caller frees the text. */
char *fill_placeholders(const char *text, const bindings *values);

#endif
