/* Files to read. */
#ifndef CALO_FILE_INPUT_H
#define CALO_FILE_INPUT_H

#include "io/stream.h"

typedef calo_status calo_consumer(calo_context *ctx, calo_source *source, void *data);

/* Opens a file for `consume`, and puts its name before any message. */
calo_status calo_read_file(calo_context *ctx, const char *path, calo_consumer *consume, void *data);

/* The consumer behind calo_load_text. `data` is a `const calo_blob **`. */
calo_status calo_read_text(calo_context *ctx, calo_source *source, void *data);

#endif
