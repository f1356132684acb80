/* Local statistics under the window of Wang, Bovik, Sheikh and Simoncelli: a Gaussian of sigma 1.5,
 * cut off at 11 by 11. Only windows that lie wholly inside a pair count. For files in
 * `simd_sources`.
 *
 * Deviations are taken from the window's middle before they are squared. The usual mean square less
 * the squared mean would lose a smooth, bright area's variance in a float's rounding. */
#ifndef CALO_OPS_MEASURE_COMPARE_WINDOW_H
#define CALO_OPS_MEASURE_COMPARE_WINDOW_H

#include "core/simd.h"
#include "ops/measure/compare/pair.h"

enum {
    CALO_WINDOW_RADIUS = 5,
    CALO_WINDOW = 2 * CALO_WINDOW_RADIUS + 1,
    CALO_SCALES = 5,
};

/* What each scale counts for, from the finest: Wang, Simoncelli and Bovik (2003). */
static const double calo_scale_weights[CALO_SCALES] = {0.0448, 0.2856, 0.3001, 0.2363, 0.1333};

typedef struct calo_moments {
    vf mean[2], variance[2], covariance;
} calo_moments;

/* Of the 11 samples that lie `step` apart around `a`, and around `b`. */
VF_INLINE calo_moments calo_line_moments(const float *a, const float *b, ptrdiff_t step,
                                         const float *weights)
{
    const vf middle_a = vf_load(a), middle_b = vf_load(b);
    vf sum_a = {0}, sum_b = {0}, aa = {0}, bb = {0}, ab = {0};
#pragma GCC unroll 11
    for (int i = -CALO_WINDOW_RADIUS; i <= CALO_WINDOW_RADIUS; i++) {
        if (i == 0)
            continue;
        const float weight = weights[i < 0 ? -i : i];
        const vf da = vf_load(a + i * step) - middle_a, db = vf_load(b + i * step) - middle_b;
        sum_a += weight * da;
        sum_b += weight * db;
        aa += weight * da * da;
        bb += weight * db * db;
        ab += weight * da * db;
    }
    return (calo_moments){{middle_a + sum_a, middle_b + sum_b},
                          {aa - sum_a * sum_a, bb - sum_b * sum_b},
                          ab - sum_a * sum_b};
}

VF_INLINE vf calo_line_mean(const float *middle, const float *weights)
{
    vf sum = weights[0] * vf_load(middle);
#pragma GCC unroll 5
    for (int i = 1; i <= CALO_WINDOW_RADIUS; i++)
        sum += weights[i] * (vf_load(middle - i) + vf_load(middle + i));
    return sum;
}

/* Sets what one or two maps come to in a window. */
typedef void calo_window_maps(calo_moments window, const void *data, vf maps[2]);

/* Adds the maps over one row of windows to `sums`. A window's variance is the mean of its columns'
 * variances, plus the variance of their means. `columns` has a row for each moment. */
VF_INLINE void calo_sum_window_row(const float *a, const float *b, calo_plane shape,
                                   calo_plane columns, calo_window_maps *maps_of, const void *data,
                                   double sums[2])
{
    static const float weights[] = {0.266011725f,  0.213005538f,   0.109360690f,
                                    0.0360007721f, 0.00759875814f, 0.00102838008f};
    for (int x = 0; x < shape.width; x += VF_LANES) {
        const calo_moments column = calo_line_moments(a + x, b + x, shape.stride, weights);
        const vf moments[] = {column.mean[0], column.mean[1], column.variance[0],
                              column.variance[1], column.covariance};
        for (int k = 0; k < CALO_COUNT(moments); k++)
            vf_put(columns, x, k, moments[k]);
    }
    const int windows = shape.width - 2 * CALO_WINDOW_RADIUS;
    vf totals[2] = {0};
    for (int x = 0; x < windows; x += VF_LANES) {
        const float *at = columns.data + x + CALO_WINDOW_RADIUS;
        calo_moments window = calo_line_moments(at, at + columns.stride, 1, weights);
        window.variance[0] += calo_line_mean(at + 2 * columns.stride, weights);
        window.variance[1] += calo_line_mean(at + 3 * columns.stride, weights);
        window.covariance += calo_line_mean(at + 4 * columns.stride, weights);
        vf maps[2] = {0};
        maps_of(window, data, maps);
        for (int k = 0; k < 2; k++)
            totals[k] += vf_keep(vf_first(windows - x), maps[k]);
    }
    for (int k = 0; k < 2; k++)
        sums[k] += vf_sum(totals[k]);
}

/* The body of a tile's function. It gives two sums for each plane. */
VF_INLINE void calo_sum_windows(calo_tile *tile, const calo_pair *pair, calo_window_maps *maps_of,
                                const void *data)
{
    calo_rect area = tile->area;
    area.width += 2 * CALO_WINDOW_RADIUS;
    area.height += 2 * CALO_WINDOW_RADIUS;
    const calo_block reference = calo_pair_load(tile, pair, CALO_REFERENCE, area);
    const calo_block picture = calo_pair_load(tile, pair, CALO_PICTURE, area);
    const calo_plane columns = calo_tile_plane(tile, area.width, 5);
    for (int c = 0; c < calo_pair_planes(pair); c++) {
        const calo_plane a = *calo_block_channel(&reference, c),
                         b = *calo_block_channel(&picture, c);
        for (int y = CALO_WINDOW_RADIUS; y < area.height - CALO_WINDOW_RADIUS; y++)
            calo_sum_window_row(calo_row(a, y), calo_row(b, y), a, columns, maps_of, data,
                                tile->sums + 2 * (ptrdiff_t)c);
    }
}

/* The mean of each plane's two maps, from a tile function that calls calo_sum_windows. NaN if the
 * pair is smaller than a window. */
static inline calo_status calo_window_means(calo_context *ctx, const calo_pair *pair,
                                            void (*run)(calo_tile *tile, const void *data),
                                            const void *data, double means[4][2])
{
    const int width = pair->area.width - 2 * CALO_WINDOW_RADIUS;
    const int height = pair->area.height - 2 * CALO_WINDOW_RADIUS;
    const bool fits = width > 0 && height > 0;
    double sums[4 * 2] = {0};
    if (fits)
        CALO_TRY(calo_tiles(
            ctx, &(calo_job){width, height, run, data, 240, 64, sums, CALO_COUNT(sums)}));
    for (int i = 0; i < CALO_COUNT(sums); i++)
        means[i / 2][i % 2] = fits ? sums[i] / width / height : NAN;
    return CALO_OK;
}

#endif
