/* Yeganeh and Wang, "Objective quality assessment of tone-mapped images" (2013). The constants are
 * the paper's. Structural fidelity is held within -1 and 1, which rounding could leave. */
#include "math/totals.h"
#include "ops/measure/compare/metrics.h"
#include "ops/measure/compare/window.h"

/* Structural fidelity. */

typedef struct fidelity_job {
    const calo_pair *pair;
    float threshold; /* the deviation that is seen half of the time */
} fidelity_job;

/* The standard normal distribution, to 1e-7: Abramowitz and Stegun's 26.2.17. */
VF_INLINE vf normal_below(vf z)
{
    const vf size = vf_clamp(vf_abs(z), 0, 8), t = 1 / (1 + 0.2316419f * size);
    const vf series =
        0.319381530f +
        t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f)));
    const vf tail = 0.398942280f * vf_exp2(size * size * (float)(-M_LOG2E / 2)) * t * series;
    return vf_select(z < 0, tail, 1 - tail);
}

VF_INLINE void local_fidelity(calo_moments window, const void *data, vf maps[2])
{
    const fidelity_job *job = data;
    const float c1 = 0.01f, c2 = 10;
    vf deviation[2], seen[2];
    for (int side = 0; side < 2; side++) {
        deviation[side] = vf_sqrt(vf_at_least(window.variance[side], 0));
        seen[side] = normal_below(deviation[side] * (3 / job->threshold) - 3);
    }
    const vf strength = (2 * seen[0] * seen[1] + c1) / (seen[0] * seen[0] + seen[1] * seen[1] + c1);
    const vf structure = (window.covariance + c2) / (deviation[0] * deviation[1] + c2);
    maps[0] = strength * vf_clamp(structure, -1, 1);
}

static void fidelity_tile(calo_tile *tile, const void *data)
{
    const fidelity_job *job = data;
    calo_sum_windows(tile, job->pair, local_fidelity, job);
}

/* From Mannos and Sakrison's contrast sensitivity, for a mean level of 128. */
static float visible_deviation(double cycles_per_degree)
{
    const double f = 0.114 * cycles_per_degree;
    const double sensitivity = 100 * 2.6 * (0.0192 + f) * exp(-pow(f, 1.1));
    return (float)(128 / (1.4 * sensitivity));
}

static calo_status structural_fidelity(calo_context *ctx, const calo_pair *pair, double *fidelity)
{
    const int finest_cycles = 16;
    CALO_SCOPED calo_pair level = *pair;
    *fidelity = 1;
    for (int scale = 0; scale < CALO_SCALES; scale++) {
        if (scale > 0)
            CALO_TRY(calo_pair_halve(ctx, &level, false));
        const fidelity_job job = {&level, visible_deviation(finest_cycles >> scale)};
        double means[4][2];
        CALO_TRY(calo_window_means(ctx, &level, fidelity_tile, &job, means));
        *fidelity *= pow(fmax(means[0][0], 0), calo_scale_weights[scale]);
    }
    return CALO_OK;
}

/* Statistical naturalness. */

enum {
    BRIGHTNESS,
    CONTRAST,
    SUM_COUNT,
    PATCH = 11,
};

static float patch_deviation(calo_plane plane, int left, int top)
{
    const float first = calo_row(plane, top)[left];
    vf sum = {0}, squares = {0};
    CALO_EACH_VECTOR (x, y, ((calo_rect){left, top, PATCH, PATCH})) {
        const vf value = vf_keep(vf_first(PATCH - x), vf_at(plane, left + x, top + y) - first);
        sum += value;
        squares += value * value;
    }
    const float mean = vf_sum(sum) / (PATCH * PATCH);
    return sqrtf(calo_maxf(vf_sum(squares) / (PATCH * PATCH) - mean * mean, 0));
}

static void naturalness_tile(calo_tile *tile, const void *pair)
{
    const calo_plane luma = calo_pair_load(tile, pair, CALO_PICTURE, tile->area).colour[0];
    tile->sums[BRIGHTNESS] = calo_plane_sum(luma);
    for (int y = 0; y + PATCH <= luma.height; y += PATCH)
        for (int x = 0; x + PATCH <= luma.width; x += PATCH)
            tile->sums[CONTRAST] += patch_deviation(luma, x, y);
}

/* How likely the brightness and the contrast are in a photograph, against the likeliest: by a
 * Gaussian and a beta distribution. */
static calo_status statistical_naturalness(calo_context *ctx, const calo_pair *pair,
                                           double *naturalness)
{
    const int width = pair->area.width, height = pair->area.height;
    const int across = width / PATCH, down = height / PATCH;
    double sums[SUM_COUNT];
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, naturalness_tile, pair,
                                         PATCH * CALO_MAX_LANES, PATCH * 4, sums, SUM_COUNT}));
    const double z = (sums[BRIGHTNESS] / width / height - 115.94) / 27.99;
    const double contrast = fmin(sums[CONTRAST] / across / down / 64.29, 1);
    const double alpha = 4.4, beta = 10.1, mode = (alpha - 1) / (alpha + beta - 2);
    *naturalness = exp(-z * z / 2) * pow(contrast / mode, alpha - 1) *
                   pow((1 - contrast) / (1 - mode), beta - 1);
    return CALO_OK;
}

calo_status calo_measure_tmqi(calo_context *ctx, const calo_image *radiance,
                              const calo_image *picture, calo_rect area, double *quality)
{
    *quality = NAN;
    if (calo_mini(area.width, area.height) < CALO_WINDOW << (CALO_SCALES - 1))
        return CALO_OK;
    const calo_side scene = {{radiance, CALO_LINEAR},
                             CALO_READ_GREY,
                             calo_space_luminance(&radiance->space),
                             .gain = 1,
                             .nonnegative = true};
    const calo_side shown = {
        {picture}, CALO_READ_GREY, calo_space_luminance(&picture->space), .gain = 255};
    calo_pair pair = {NULL, {scene, shown}, area, 1};

    /* The scene's luminance is stretched over the range of 32 bits. */
    float range[2];
    CALO_TRY(calo_pair_range(ctx, &pair, CALO_REFERENCE, range));
    pair.side[CALO_REFERENCE].black = range[0];
    pair.side[CALO_REFERENCE].gain = 0x1p32f / calo_maxf(range[1] - range[0], 1e-20f);

    double fidelity, naturalness;
    CALO_TRY(structural_fidelity(ctx, &pair, &fidelity));
    CALO_TRY(statistical_naturalness(ctx, &pair, &naturalness));
    *quality = 0.8012 * pow(fidelity, 0.3046) + 0.1988 * pow(naturalness, 0.7088);
    return CALO_OK;
}
