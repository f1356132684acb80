/* What the stages share, a vector of pixels at a time. */
#ifndef CALO_OPS_TONE_ADJUST_PIXELS_H
#define CALO_OPS_TONE_ADJUST_PIXELS_H

#include "math/rgb.h"
#include "ops/tone/adjust/adjustment.h"

/* A display picture's colours end at black and white; those of radiance do not. */
VF_INLINE rgb rgb_shown(rgb p, bool bounded)
{
    for (int c = 0; c < 3 && bounded; c++)
        p.c[c] = vf_clamp(p.c[c], 0, 1);
    return p;
}

/* What lies below zero: in radiance, a colour beyond the primaries, which a stage must keep. */
VF_INLINE vf below_zero(vf v)
{
    return vf_min(v, vf_splat(0));
}

#endif
