/* One number from many, on the calling thread, for files in `simd_sources`. A plane's padding never
 * counts. Sums are kept in floats, which suits a tile but not a whole picture. */
#ifndef CALO_MATH_TOTALS_H
#define CALO_MATH_TOTALS_H

#include "core/simd.h"

VF_INLINE float vf_greatest(vf v)
{
    float greatest = v[0];
    for (int i = 1; i < VF_LANES; i++)
        greatest = calo_maxf(greatest, v[i]);
    return greatest;
}

VF_INLINE float vf_least(vf v)
{
    return -vf_greatest(-v);
}

static inline float calo_plane_sum(calo_plane plane)
{
    vf sum = {0};
    CALO_EACH_VECTOR (x, y, plane)
        sum += vf_keep(vf_first(plane.width - x), vf_at(plane, x, y));
    return vf_sum(sum);
}

static inline float calo_plane_mean(calo_plane plane)
{
    return calo_plane_sum(plane) / (float)(plane.width * plane.height);
}

static inline float calo_sum_of_products(calo_plane a, calo_plane b)
{
    vf sum = {0};
    CALO_EACH_VECTOR (x, y, a)
        sum += vf_keep(vf_first(a.width - x), vf_at(a, x, y) * vf_at(b, x, y));
    return vf_sum(sum);
}

typedef struct calo_range {
    float low, high;
} calo_range;

static inline calo_range calo_plane_range(calo_plane plane)
{
    const vf first = vf_splat(*plane.data);
    vf low = first, high = first;
    CALO_EACH_VECTOR (x, y, plane) {
        const vf sample = vf_select(vf_first(plane.width - x), vf_at(plane, x, y), first);
        low = vf_min(low, sample);
        high = vf_max(high, sample);
    }
    return (calo_range){vf_least(low), vf_greatest(high)};
}

#endif
