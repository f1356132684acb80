/* Filters of 3 by 3, a vector at a time. */
#ifndef CALO_MATH_NINE_H
#define CALO_MATH_NINE_H

#include "core/simd.h"

/* The binomial filter, over the square whose top left is (x, y). */
VF_INLINE vf calo_softened(calo_plane plane, int x, int y)
{
    vf rows[3];
    for (int j = 0; j < 3; j++)
        rows[j] =
            vf_at(plane, x, y + j) + 2 * vf_at(plane, x + 1, y + j) + vf_at(plane, x + 2, y + j);
    return (rows[0] + 2 * rows[1] + rows[2]) * (1.f / 16);
}

VF_INLINE vf vf_median_of_three(vf a, vf b, vf c)
{
    return vf_max(vf_min(a, b), vf_min(vf_max(a, b), c));
}

/* With each row sorted, it is the median of the greatest low, the middle middle and the least
 * high. */
VF_INLINE vf vf_median_of_nine(const vf square[9])
{
    vf low = vf_splat(-INFINITY), high = vf_splat(INFINITY), middle[3];
#pragma GCC unroll 3
    for (int row = 0; row < 3; row++, square += 3) {
        const vf a = square[0], b = square[1], c = square[2];
        low = vf_max(low, vf_min(vf_min(a, b), c));
        high = vf_min(high, vf_max(vf_max(a, b), c));
        middle[row] = vf_median_of_three(a, b, c);
    }
    return vf_median_of_three(low, vf_median_of_three(middle[0], middle[1], middle[2]), high);
}

#endif
