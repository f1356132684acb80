/* A vector of pixels' colours, for files in `simd_sources`. Grey has three alike. */
#ifndef CALO_OPS_LAYER_RGB_H
#define CALO_OPS_LAYER_RGB_H

#include "core/block.h"
#include "core/simd.h"
#include "math/shrink.h"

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

/* An area of a one-channel picture. */
VF_INLINE calo_plane load_grey(calo_tile *tile, const calo_image *image, calo_rect area)
{
    return calo_block_load(tile, (calo_view){image}, area).colour[0];
}

/* The way back, for a plane that covers the tile. */
VF_INLINE void store_grey(calo_tile *tile, const calo_image *image, calo_plane plane)
{
    calo_block_store(tile, (calo_view){image}, &(calo_block){tile->area, 1, {plane}});
}

/* An area of a picture, bilinearly from a copy that is `factor` times smaller. */
VF_INLINE calo_block load_enlarged(calo_tile *tile, calo_view small, int factor, calo_rect area)
{
    const calo_rect source = {area.x / factor - 1, area.y / factor - 1, area.width / factor + 4,
                              area.height / factor + 4};
    const calo_rect within = {area.x - source.x * factor, area.y - source.y * factor, area.width,
                              area.height};
    small.edge = CALO_REPEAT;
    calo_block block = calo_block_load(tile, small, source);
    for (int c = 0; c < small.image->channels; c++) {
        calo_plane *channel = calo_block_channel(&block, c);
        *channel = calo_enlarged(tile, *channel, factor, within);
    }
    block.area = area;
    return block;
}

/* 1 in the lanes that meet a condition and lie in the first `count`, for counting pixels. */
VF_INLINE vf vf_tally(vi condition, int count)
{
    return vf_keep(condition & vf_first(count), vf_splat(1));
}

/* Neither 0 nor 1: in a trimap, unknown. */
VF_INLINE vi vf_is_fraction(vf v)
{
    return (v > 0) & (v < 1);
}

VF_INLINE bool has_fractions(calo_plane plane)
{
    vi found = {0};
    CALO_EACH_VECTOR (x, y, plane)
        found |= vf_is_fraction(vf_at(plane, x, y)) & vf_first(plane.width - x);
    return vf_any(found);
}

/* A trimap's samples. Pixels that are claimed for both sides, or neither, are unknown. */
VF_INLINE vf vf_trimap(vi front, vi back)
{
    return 0.5f + 0.5f * vf_from_int(back - front); /* a true mask is -1 */
}

#endif
