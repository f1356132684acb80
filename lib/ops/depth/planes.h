/* Small steps on tile planes, for files in `simd_sources`. */
#ifndef CALO_OPS_DEPTH_PLANES_H
#define CALO_OPS_DEPTH_PLANES_H

#include "core/simd.h"
#include "math/shrink.h"
#include "math/totals.h"
#include "ops/layer/rgb.h"

VF_INLINE vf rgb_brightest(rgb colour)
{
    return vf_max(vf_max(colour.c[0], colour.c[1]), colour.c[2]);
}

#endif
