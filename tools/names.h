/* The names of outputs, made from patterns with {dir}, {name} and {ext}. */
#ifndef TOOLS_NAMES_H
#define TOOLS_NAMES_H

#include <calotype/file.h>

/* Whether a pattern gives each input a name of its own. */
bool is_per_input(const char *pattern);
bool has_placeholder(const char *pattern);

/* Whether an output's name is a folder's: one that exists, or any that ends in a slash. */
bool names_folder(const char *path);

/* Refuses a mistyped placeholder, with a message. Other braces are part of the name. */
calo_status check_pattern(const char *option, const char *pattern);

/* The output's path for an input. {ext} is that of `format`; without one it is the input's, or
 * "jpg" if that format cannot be written. `accept` is as for loading, since the input may have to
 * be looked into. The caller frees it. */
char *expand_pattern(const char *pattern, const char *path, calo_format format, uint32_t accept);

#endif
