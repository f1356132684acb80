/* Between a picture and the channels that are denoised.
 *
 * Clipping is undone as in Foi, "Clipped noisy images: heteroskedastic modeling and practical
 * denoising" (2009): a denoiser finds the mean of the clipped samples, which is then inverted. */
#include "core/simd.h"
#include "math/opponent.h"
#include "ops/restore/denoise/hidden.h"
#include "ops/restore/denoise/noise.h"

static void compress(const calo_noisy *noisy, calo_plane plane)
{
    const float per_knee = 1 / noisy->knee, per_range = (float)M_LN2 / noisy->range;
    CALO_EACH_VECTOR (x, y, plane) {
        const vf light = vf_at(plane, x, y), t = vf_clamp(vf_abs(light) * per_knee, 0, CALO_HUGE);
        vf_put(plane, x, y, vf_with_sign(vf_log2(t + vf_sqrt(t * t + 1)) * per_range, light));
    }
}

static void expand(const calo_noisy *noisy, calo_plane plane)
{
    const float half_knee = noisy->knee / 2, stops = noisy->range * (float)M_LOG2E;
    CALO_EACH_VECTOR (x, y, plane) {
        const vf rise = vf_exp2(vf_at(plane, x, y) * stops);
        vf_put(plane, x, y, half_knee * (rise - 1 / rise));
    }
}

/* How far clipping has pushed a mean that lies `distance` from the limit, both in sigmas. A mean
 * nearer than that of noise around the limit itself belongs at the limit. */
VF_INLINE vf clipping_bias(vf distance)
{
    /* Fitted to the inverse of z Phi(z) + phi(z), within 0.001. */
    const float at_limit = 0.39894228f, reach = 3.3726f;
    const vf beyond = vf_clamp(distance - at_limit, 0, reach);
    const vf root = (1 - beyond * (1 / reach)) *
                    (1 + beyond * (-0.31168f + beyond * (0.16272f + beyond * -0.046906f)));
    return vf_min(at_limit * (root * root) * (root * root), vf_at_least(distance, 0));
}

static void unclip(const float sigma[2], calo_plane plane)
{
    const float least = 1e-6f, black = calo_maxf(sigma[0], least),
                white = calo_maxf(sigma[1], least);
    CALO_EACH_VECTOR (x, y, plane) {
        const vf mean = vf_at(plane, x, y);
        const vf raised = black * clipping_bias(mean * (1 / black));
        const vf lowered = white * clipping_bias((1 - mean) * (1 / white));
        vf_put(plane, x, y, mean - raised + lowered);
    }
}

void calo_noisy_convert(const calo_noisy *noisy, calo_block *block)
{
    for (int c = 0; c < block->colours && noisy->knee > 0; c++)
        compress(noisy, block->colour[c]);
    if (block->colours == 3)
        calo_block_transform(block, &calo_to_opponent);
}

calo_block calo_noisy_load(calo_tile *tile, const calo_noisy *noisy, calo_rect area)
{
    calo_block block = calo_load_covered(tile, noisy->image, noisy->cover, area);
    calo_noisy_convert(noisy, &block);
    return block;
}

void calo_noisy_store(calo_tile *tile, const calo_noisy *noisy, calo_block *block, calo_image *to)
{
    const calo_rect area = tile->area;
    const calo_rect part = {area.x - block->area.x, area.y - block->area.y, area.width,
                            area.height};
    calo_block inner = {area, block->colours};
    for (int c = 0; c < block->colours; c++)
        inner.colour[c] = calo_plane_crop(block->colour[c], part);
    if (block->alpha.data)
        inner.alpha = calo_plane_crop(block->alpha, part);

    if (inner.colours == 3)
        calo_block_transform(&inner, &calo_from_opponent);
    for (int c = 0; c < inner.colours; c++) {
        if (noisy->clipped[0] > 0 || noisy->clipped[1] > 0)
            unclip(noisy->clipped, inner.colour[c]);
        if (noisy->knee > 0)
            expand(noisy, inner.colour[c]);
    }
    calo_block_store(tile, (calo_view){to, CALO_STORED}, &inner);
}

/* Interpolates figures times `gain`, at `from` times `per_unit`. A sum of ramps, one for each step,
 * is quicker than gathering. */
static void interpolate(const float *figure, float gain, calo_plane from, float per_unit,
                        calo_plane to)
{
    float rise[CALO_NOISE_STEPS];
    for (int i = 0; i < CALO_NOISE_STEPS; i++)
        rise[i] = figure[i + 1] - figure[i];
    CALO_EACH_VECTOR (x, y, to) {
        const vf position = vf_at(from, x, y) * (per_unit * CALO_NOISE_STEPS);
        vf sum = vf_splat(figure[0]);
        for (int i = 0; i < CALO_NOISE_STEPS; i++)
            sum += rise[i] * vf_clamp(position - (float)i, 0, 1);
        vf_put(to, x, y, vf_at_least(gain * sum, 0));
    }
}

void calo_noise_lookup(const calo_noise *noise, int level, int channel, calo_plane brightness,
                       calo_plane sigma)
{
    interpolate(noise->sigma[level][channel], 1, brightness, 1, sigma);
}

void calo_noise_follow(const calo_noisy *noisy, calo_plane luma)
{
    const float *largest = noisy->noise.sigma[0][0]; /* any band but an empty one has the curve */
    for (int band = 1; band < 3 * CALO_NOISE_LEVELS; band++) {
        const float *figure = noisy->noise.sigma[band / 3][band % 3];
        largest = figure[CALO_MID_GREY] > largest[CALO_MID_GREY] ? figure : largest;
    }
    interpolate(largest, 1 / calo_maxf(largest[CALO_MID_GREY], 1e-20f), luma,
                calo_brightness_per_luma(calo_colours(noisy->image)), luma);
}
