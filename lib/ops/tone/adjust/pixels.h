/* What the stages share, a vector of pixels at a time. */
#ifndef CALO_OPS_TONE_ADJUST_PIXELS_H
#define CALO_OPS_TONE_ADJUST_PIXELS_H

#include "ops/layer/rgb.h"
#include "ops/tone/adjust/adjustment.h"

VF_INLINE void rgb_put(const calo_block *block, int x, int y, rgb p)
{
    vf_put(block->colour[0], x, y, p.c[0]);
    if (block->colours == 1)
        return;
    vf_put(block->colour[1], x, y, p.c[1]);
    vf_put(block->colour[2], x, y, p.c[2]);
}

VF_INLINE vf rgb_weighted(rgb p, const float weight[3])
{
    return rgb_dot(p, rgb_splat(weight));
}

VF_INLINE rgb rgb_times(rgb p, vf factor)
{
    return (rgb){p.c[0] * factor, p.c[1] * factor, p.c[2] * factor};
}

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
