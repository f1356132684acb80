/* Wang, Bovik, Sheikh and Simoncelli, "Image quality assessment: from error visibility to
 * structural similarity" (2004), and Wang, Simoncelli and Bovik, "Multiscale structural similarity
 * for image quality assessment" (2003). Both are for grey pictures: here each plane is scored
 * alone, and the scores are averaged. */
#include "ops/measure/compare/metrics.h"
#include "ops/measure/compare/window.h"

enum {
    SIMILARITY, /* of luminance, contrast and structure */
    STRUCTURE,  /* of contrast and structure alone */
};

VF_INLINE void similarity(calo_moments window, const void *data, vf maps[2])
{
    (void)data;
    const float c1 = 0.01f * 0.01f, c2 = 0.03f * 0.03f;
    const vf a = window.mean[0], b = window.mean[1];
    const vf luminance = 1 - (a - b) * (a - b) / (a * a + b * b + c1);
    maps[STRUCTURE] = (2 * window.covariance + c2) / (window.variance[0] + window.variance[1] + c2);
    maps[SIMILARITY] = luminance * maps[STRUCTURE];
}

static void similarity_tile(calo_tile *tile, const void *pair)
{
    calo_sum_windows(tile, pair, similarity, NULL);
}

/* `means` are those of the finest scale, and are overwritten. A scale whose structure is opposed
 * counts as having none in common, since a negative number has no fractional power. */
static calo_status over_scales(calo_context *ctx, const calo_pair *pair, double means[4][2],
                               double *score)
{
    const int planes = calo_pair_planes(pair), least = ((CALO_WINDOW - 1) << (CALO_SCALES - 1)) + 1;
    *score = NAN;
    if (calo_mini(pair->area.width, pair->area.height) < least)
        return CALO_OK;

    CALO_SCOPED calo_pair level = *pair;
    double products[4] = {1, 1, 1, 1};
    for (int scale = 0; scale < CALO_SCALES; scale++) {
        if (scale > 0) {
            CALO_TRY(calo_pair_halve(ctx, &level, true));
            CALO_TRY(calo_window_means(ctx, &level, similarity_tile, &level, means));
        }
        const int map = scale == CALO_SCALES - 1 ? SIMILARITY : STRUCTURE;
        for (int c = 0; c < planes; c++)
            products[c] *= pow(fmax(means[c][map], 0), calo_scale_weights[scale]);
    }
    double sum = 0;
    for (int c = 0; c < planes; c++)
        sum += products[c];
    *score = sum / planes;
    return CALO_OK;
}

calo_status calo_measure_ssim(calo_context *ctx, const calo_pair *pair, double *single,
                              double *multi_scale)
{
    double means[4][2], sum = 0;
    CALO_TRY(calo_window_means(ctx, pair, similarity_tile, pair, means));
    for (int c = 0; c < calo_pair_planes(pair); c++)
        sum += means[c][SIMILARITY];
    *single = sum / calo_pair_planes(pair);
    return multi_scale ? over_scales(ctx, pair, means, multi_scale) : CALO_OK;
}
