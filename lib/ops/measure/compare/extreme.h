/* The greatest of the values that tiles find, for files in `simd_sources`. Unlike a sum, it comes
 * out the same in any order. */
#ifndef CALO_OPS_MEASURE_COMPARE_EXTREME_H
#define CALO_OPS_MEASURE_COMPARE_EXTREME_H

#include <stdatomic.h>

#include "core/simd.h"

static inline void calo_raise_to(_Atomic float *greatest, vf values)
{
    float value = values[0], seen = *greatest;
    for (int i = 1; i < VF_LANES; i++)
        value = calo_maxf(value, values[i]);
    while (value > seen && !atomic_compare_exchange_weak(greatest, &seen, value))
        continue;
}

#endif
