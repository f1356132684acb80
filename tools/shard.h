/* --shard: dividing work among runs that know nothing of each other. */
#ifndef TOOLS_SHARD_H
#define TOOLS_SHARD_H

#include "support.h"

/* Every `count`th piece of work, from the `number`th. The whole is shard 1 of 1. */
typedef struct shard {
    int number, count;
} shard;

/* `text` is --shard's, or NULL. Prints why it fails. */
calo_status read_shard(const char *text, shard *part);

/* For each piece of work, whether it falls to `part`. Pieces are dealt out in the natural order of
 * their paths, since the order in which a shell lists files changes with its locale. The caller
 * frees the array. */
bool *new_shard_members(shard part, char *const *paths, int count);

#endif
