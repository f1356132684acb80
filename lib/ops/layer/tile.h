/* Colours, alphas and trimaps within a tile, for files in `simd_sources`. */
#ifndef CALO_OPS_LAYER_TILE_H
#define CALO_OPS_LAYER_TILE_H

#include "math/rgb.h"
#include "math/shrink.h"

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
