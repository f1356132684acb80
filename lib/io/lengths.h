/* How long a file is by its own account, so that another can be found behind it. */
#ifndef CALO_IO_LENGTHS_H
#define CALO_IO_LENGTHS_H

#include <calotype/file.h>

#include "io/stream.h"

/* The end of all that the file at the start of `bytes` points to. It is more than their size if
 * the file goes on or is damaged, and 0 for a format that does not say. Unless `are_all`, more
 * bytes may follow. */
size_t calo_stated_length(calo_format format, calo_bytes bytes, bool are_all);

#endif
