/* The greatest of the values that tiles find. Unlike a sum, it comes out the same in any order. */
#ifndef CALO_OPS_MEASURE_COMPARE_EXTREME_H
#define CALO_OPS_MEASURE_COMPARE_EXTREME_H

#include <stdatomic.h>

static inline void calo_raise_to(_Atomic float *greatest, float value)
{
    float seen = *greatest;
    while (value > seen && !atomic_compare_exchange_weak(greatest, &seen, value))
        continue;
}

#endif
