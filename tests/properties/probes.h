/* Ways into the library that it knows nothing of: the linker passes some of its calls through
 * probes.c. */
#ifndef CALO_TESTS_PROPERTIES_PROBES_H
#define CALO_TESTS_PROPERTIES_PROBES_H

#include <stdatomic.h>

#include "core/cpu.h"

typedef struct library_probes {
    calo_isa highest; /* caps the instruction set, which CALO_CPU does only once for a process */
    int poison;       /* the byte that new memory is filled with */
    /* Samples that were NaN when the baseline stored them. It writes 0 for those, so that a result
     * does not show them. */
    atomic_int lost_samples;
} library_probes;

extern library_probes probes;

#endif
