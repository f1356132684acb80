/* The parts of a path, and the files in a folder. */
#ifndef TOOLS_FOLDERS_H
#define TOOLS_FOLDERS_H

#include "support.h"

bool is_folder(const char *path);
bool is_same_file(const char *first, const char *second);

/* The folder that holds `path`: "." for a bare name. The caller frees it. */
char *folder_of(const char *path);

/* What follows the last slash. */
const char *base_name(const char *path);

/* The path without its extension. The caller frees it. */
char *without_extension(const char *path);

/* Adds the path of each file that `wanted` takes by its name, in natural order: 2 before 10. Hidden
 * files and folders within are passed over. Prints why it fails. */
calo_status list_folder(const char *folder, bool (*wanted)(const char *name), text_list *paths);

/* Whether the extension is a picture's. */
bool is_picture_name(const char *name);

#endif
