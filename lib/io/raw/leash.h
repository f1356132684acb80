/* LibRaw may be built with OpenMP, which knows nothing of a context's threads or of a control
 * group's quota, and under OMP_PROC_BIND pins the thread that calls it. */
#ifndef CALO_IO_RAW_LEASH_H
#define CALO_IO_RAW_LEASH_H

#include "core/machine.h"

/* The calling thread's settings, to put back. */
typedef struct calo_leash {
    calo_affinity affinity;
    void (*set_threads)(int count); /* NULL if no OpenMP is loaded */
    int threads;
} calo_leash;

/* Around loading LibRaw, and each call in which it may start threads. */
calo_leash calo_leash_on(const calo_context *ctx);
void calo_leash_off(const calo_leash *leash);

#endif
