/* Small steps on tile planes, for files in `simd_sources`. */
#ifndef CALO_OPS_DEPTH_PLANES_H
#define CALO_OPS_DEPTH_PLANES_H

#include "core/simd.h"
#include "math/pyramid.h"
#include "ops/layer/rgb.h"

VF_INLINE vf rgb_brightest(rgb colour)
{
    return vf_max(vf_max(colour.c[0], colour.c[1]), colour.c[2]);
}

/* calo_enlarged for an area that may overhang the top or the left. */
static inline calo_plane calo_enlarged_anywhere(calo_tile *tile, calo_plane small, int factor,
                                                calo_rect area)
{
    const int margin = 1 + calo_pieces(calo_maxi(0, -calo_mini(area.x, area.y)), factor);
    const calo_rect source = {area.x / factor - margin, area.y / factor - margin,
                              area.width / factor + 2 * margin + 2,
                              area.height / factor + 2 * margin + 2};
    area.x -= source.x * factor;
    area.y -= source.y * factor;
    return calo_enlarged(tile, calo_tile_window(tile, small, source, CALO_REPEAT), factor, area);
}

typedef struct calo_range {
    float low, high;
} calo_range;

/* The lowest of one vector's lanes, and the highest of another's. */
VF_INLINE calo_range calo_lanes_range(vf low, vf high)
{
    calo_range range = {low[0], high[0]};
    for (int i = 1; i < VF_LANES; i++)
        range = (calo_range){calo_minf(range.low, low[i]), calo_maxf(range.high, high[i])};
    return range;
}

static inline calo_range calo_plane_range(calo_plane plane)
{
    const vf first = vf_splat(*plane.data);
    vf low = first, high = first;
    CALO_EACH_VECTOR (x, y, plane) {
        const vf sample = vf_select(vf_first(plane.width - x), vf_at(plane, x, y), first);
        low = vf_min(low, sample);
        high = vf_max(high, sample);
    }
    return calo_lanes_range(low, high);
}

#endif
