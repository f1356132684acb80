/* A vector of pixels' colours, for files in `simd_sources`. Grey has three alike. */
#ifndef CALO_MATH_RGB_H
#define CALO_MATH_RGB_H

#include "core/block.h"
#include "core/simd.h"

typedef struct rgb {
    vf c[3];
} rgb;

VF_INLINE calo_plane rgb_plane(const calo_block *block, int channel)
{
    return block->colour[calo_mini(channel, block->colours - 1)];
}

VF_INLINE rgb rgb_at(const calo_block *block, int x, int y)
{
    return (rgb){{vf_at(rgb_plane(block, 0), x, y), vf_at(rgb_plane(block, 1), x, y),
                  vf_at(rgb_plane(block, 2), x, y)}};
}

VF_INLINE void rgb_put(const calo_block *block, int x, int y, rgb p)
{
    vf_put(block->colour[0], x, y, p.c[0]);
    if (block->colours == 1)
        return;
    vf_put(block->colour[1], x, y, p.c[1]);
    vf_put(block->colour[2], x, y, p.c[2]);
}

VF_INLINE rgb rgb_splat(const float colour[3])
{
    return (rgb){{vf_splat(colour[0]), vf_splat(colour[1]), vf_splat(colour[2])}};
}

VF_INLINE rgb rgb_minus(rgb a, rgb b)
{
    return (rgb){{a.c[0] - b.c[0], a.c[1] - b.c[1], a.c[2] - b.c[2]}};
}

VF_INLINE vf rgb_dot(rgb a, rgb b)
{
    return a.c[0] * b.c[0] + a.c[1] * b.c[1] + a.c[2] * b.c[2];
}

VF_INLINE vf rgb_weighted(rgb p, const float weight[3])
{
    return rgb_dot(p, rgb_splat(weight));
}

VF_INLINE rgb rgb_times(rgb p, vf factor)
{
    return (rgb){p.c[0] * factor, p.c[1] * factor, p.c[2] * factor};
}

VF_INLINE vf rgb_mean(rgb a)
{
    return (a.c[0] + a.c[1] + a.c[2]) * (1.f / 3);
}

VF_INLINE vf rgb_highest(rgb a)
{
    return vf_max(a.c[0], vf_max(a.c[1], a.c[2]));
}

VF_INLINE vf rgb_lowest(rgb a)
{
    return vf_min(a.c[0], vf_min(a.c[1], a.c[2]));
}

/* Squared. */
VF_INLINE vf rgb_distance(rgb a, rgb b)
{
    const rgb apart = rgb_minus(a, b);
    return rgb_dot(apart, apart);
}

#endif
