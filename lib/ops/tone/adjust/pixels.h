/* A block's pixels, a vector at a time. A grey block reads as three equal colours. */
#ifndef CALO_OPS_TONE_ADJUST_PIXELS_H
#define CALO_OPS_TONE_ADJUST_PIXELS_H

#include "core/simd.h"
#include "ops/tone/adjust/adjustment.h"

typedef struct pixels {
    vf c[3];
} pixels;

VF_INLINE pixels pixels_at(const calo_block *block, int x, int y)
{
    const vf first = vf_at(block->colour[0], x, y);
    if (block->colours == 1)
        return (pixels){first, first, first};
    return (pixels){first, vf_at(block->colour[1], x, y), vf_at(block->colour[2], x, y)};
}

VF_INLINE void pixels_put(const calo_block *block, int x, int y, pixels p)
{
    vf_put(block->colour[0], x, y, p.c[0]);
    if (block->colours == 1)
        return;
    vf_put(block->colour[1], x, y, p.c[1]);
    vf_put(block->colour[2], x, y, p.c[2]);
}

VF_INLINE vf pixels_highest(pixels p)
{
    return vf_max(p.c[0], vf_max(p.c[1], p.c[2]));
}

VF_INLINE vf pixels_lowest(pixels p)
{
    return vf_min(p.c[0], vf_min(p.c[1], p.c[2]));
}

VF_INLINE vf pixels_dot(pixels p, const float weight[3])
{
    return weight[0] * p.c[0] + weight[1] * p.c[1] + weight[2] * p.c[2];
}

VF_INLINE pixels pixels_times(pixels p, vf factor)
{
    return (pixels){p.c[0] * factor, p.c[1] * factor, p.c[2] * factor};
}

/* A display picture's colours end at black and white; those of radiance do not. */
VF_INLINE pixels pixels_shown(pixels p, bool bounded)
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
