/* Under `ulimit -v` or `ulimit -d`, whoever allocates next is the one who fails. Other libraries
 * take that badly: FFTW and GLib abort, and Little CMS calls a sound profile damaged. So Calotype
 * stops short of the limit, and leaves the rest to them. */
#ifndef CALO_CORE_HEADROOM_H
#define CALO_CORE_HEADROOM_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the process can take `bytes` more and still leave that room. Thread-safe. */
bool calo_has_headroom(size_t bytes);

#endif
