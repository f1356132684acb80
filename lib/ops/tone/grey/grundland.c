/* Grundland and Dodgson, "Decolorize: fast, contrast enhancing, color to grayscale conversion"
 * (2007). The paper's lambda is `effect`, and its sigma and eta keep their defaults. Its sums and
 * quantiles are taken over a sample, not over every pixel. */
#include "ops/tone/grey.h"

#include "core/simd.h"
#include "math/quantile.h"
#include "math/totals.h"

/* All the steps before the last are linear, and fold into these weights. */
enum {
    ON_Y,
    ON_P,
    ON_Q,
    OFFSET,
    WEIGHTS
};

static const float outliers = 0.001f; /* eta */
static const float y_axis = 0.6686f;  /* the length of the luminance axis in RGB */
static const float most_chroma = 1.118f;

/* Luminance, yellow against blue, and red against green. */
typedef struct ypq {
    vf y, p, q;
} ypq;

VF_INLINE ypq ypq_at(const calo_plane rgb[3], int x, int y)
{
    vf r = vf_at(rgb[0], x, y), g = vf_at(rgb[1], x, y), b = vf_at(rgb[2], x, y);
    return (ypq){0.2989f * r + 0.5870f * g + 0.1141f * b, (r + g) * 0.5f - b, r - g};
}

VF_INLINE vf combine(const float weights[WEIGHTS], ypq c)
{
    return weights[ON_Y] * c.y + weights[ON_P] * c.p + weights[ON_Q] * c.q + weights[OFFSET];
}

/* Gaussian pairing, at a mean distance of sigma. */
static calo_grey_step partner(int width, int height, uint64_t seed)
{
    const float sigma = sqrtf(2.0f * calo_mini(width, height));
    return calo_grey_nearby(sigma * sqrtf(2 / (float)M_PI), seed);
}

/* Predominant component analysis: the chromatic direction in which luminance loses most contrast,
 * pointing the way that luminance rises. */
static void find_axis(const calo_plane rgb[3], float axis[WEIGHTS])
{
    vf p = {0}, q = {0};
    for (int i = 0; i < CALO_GREY_PAIRS; i += VF_LANES) {
        ypq one = ypq_at(rgb, i, 0), other = ypq_at(rgb, i, 1);
        vf dy = one.y - other.y;
        vf loss = 1 - vf_abs(dy) / (y_axis * calo_grey_distance(rgb, i));
        vf oriented = vf_keep(dy != 0, loss * vf_with_sign(vf_splat(1), dy));
        p += oriented * (one.p - other.p);
        q += oriented * (one.q - other.q);
    }
    axis[ON_P] = vf_sum(p);
    axis[ON_Q] = vf_sum(q);
}

/* The range of a combination over the sample, or of its magnitude, without the outliers. */
static calo_range robust_range(const calo_plane rgb[3], const float weights[WEIGHTS],
                               bool magnitude, float *scratch)
{
    for (int i = 0; i < CALO_GREY_PAIRS; i += VF_LANES) {
        vf value = combine(weights, ypq_at(rgb, i, 0));
        vf_store(scratch + i, magnitude ? vf_abs(value) : value);
    }
    const float low = calo_select_quantile(scratch, CALO_GREY_PAIRS, outliers);
    return (calo_range){low, calo_select_quantile(scratch, CALO_GREY_PAIRS, 1 - outliers)};
}

static calo_status fit(calo_context *ctx, const calo_grey_sample *sample, calo_grey_map *map)
{
    CALO_SCOPED float *scratch = calo_alloc(ctx, CALO_GREY_PAIRS, sizeof(float));
    if (!scratch)
        return CALO_SYSTEM_FAILURE;
    const calo_plane *rgb = sample->colour;
    const float effect = map->params->effect, negligible = 1e-3f;
    float *weights = map->weights;

    /* Add the predominant chromatic channel, scaled to reach 1, to luminance. */
    find_axis(rgb, weights);
    const float reach = robust_range(rgb, weights, true, scratch).high;
    const bool chromatic = reach > negligible * hypotf(weights[ON_P], weights[ON_Q]);
    weights[ON_P] *= chromatic ? effect / reach : 0;
    weights[ON_Q] *= chromatic ? effect / reach : 0;
    weights[ON_Y] = 1;

    /* Stretch the sum over a range between that of luminance and the whole. */
    const calo_range from = robust_range(rgb, weights, false, scratch);
    const calo_range luminance = robust_range(rgb, (float[WEIGHTS]){[ON_Y] = 1}, false, scratch);
    const calo_range to = {(1 - effect) * luminance.low, effect + (1 - effect) * luminance.high};
    if (from.high - from.low < negligible)
        return CALO_OK;
    const float gain = (to.high - to.low) / (from.high - from.low);
    for (int k = 0; k < OFFSET; k++)
        weights[k] *= gain;
    weights[OFFSET] = to.low - gain * from.low;
    return CALO_OK;
}

/* Saturation bounds how far a pixel moves from its luminance. */
static void apply(const calo_grey_map *map, const calo_block *block)
{
    const float allowance = map->params->effect / most_chroma;
    CALO_EACH_VECTOR (x, y, block->area) {
        ypq c = ypq_at(block->colour, x, y);
        vf limit = allowance * vf_sqrt(c.p * c.p + c.q * c.q);
        vf grey = vf_min(vf_max(combine(map->weights, c), c.y - limit), c.y + limit);
        vf_put(block->colour[0], x, y, vf_clamp(grey, 0, 1));
    }
}

calo_grey_method calo_grey_grundland(void)
{
    return (calo_grey_method){
        CALO_GREY_IN_DISPLAY, CALO_GREY_IN_DISPLAY, WEIGHTS, partner, fit, apply};
}
