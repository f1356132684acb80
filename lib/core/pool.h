/* The threads that the tile engine borrows. */
#ifndef CALO_CORE_POOL_H
#define CALO_CORE_POOL_H

#include <stdbool.h>

/* Runs `work` on the calling thread, and at the same time on up to `threads` - 1 others: fewer if
 * they cannot be started, or come too late. Each call of `work` must therefore take pieces from a
 * common queue until none is left. Within work that is shared like this, nothing is shared again.
 */
void calo_share_work(int threads, void (*work)(void *data), void *data);

/* Whether the calling thread is within such work. */
bool calo_is_sharing_work(void);

#endif
