/* What blocks are compared by. The paper's correspondence map, here the "tone", is blurred
 * brightness; the target's is stretched to the range that the texture can render. */
#include <stdlib.h>

#include "core/random.h"
#include "core/simd.h"
#include "math/blur.h"
#include "math/mix.h"
#include "math/rescale.h"
#include "math/sort.h"
#include "ops/edit/quilt/parts.h"

enum {
    TONE_SAMPLES = 4096,
    TONE_OUTLIERS = TONE_SAMPLES / 50, /* at each end */
};

static const float radiance_gamma = 2.2f;
static const float greatest_value = 1e6f; /* sums of squares stay finite */

/* Chosen by eye: the blur, in blocks, that hides a texture's grain but not its light and dark. */
static const float tone_blur = 1.f / 16;
/* Likewise: the weight of a tone that has lost no contrast by it, and the most that is made up. */
static const float plain_tone_weight = 1.5f, greatest_loss = 8;

static const float least_span = 1.f / 255;

typedef struct load_job {
    const calo_image *image;
    bool radiance;
    const calo_pyramid *channels; /* or NULL */
    calo_plane tone;              /* or none */
} load_job;

/* Roughly as the eye sees them: radiance is given a gamma, and colour hidden by alpha is black. */
static void make_comparable(const calo_block *block, bool radiance)
{
    for (int c = 0; c < block->colours; c++)
        CALO_EACH_VECTOR (x, y, block->area) {
            vf value = vf_clamp(vf_at(block->colour[c], x, y), 0, greatest_value);
            if (radiance)
                value = vf_pow(value, 1 / radiance_gamma);
            if (block->alpha.data) {
                vf_put(block->alpha, x, y, vf_clamp(vf_at(block->alpha, x, y), 0, 1));
                value *= vf_at(block->alpha, x, y);
            }
            vf_put(block->colour[c], x, y, value);
        }
}

static void load_tile(calo_tile *tile, const void *data)
{
    const load_job *job = data;
    const calo_block block =
        calo_block_load(tile, (calo_view){job->image, CALO_STORED}, tile->area);
    make_comparable(&block, job->radiance);
    for (int c = 0; job->channels && c < job->image->channels; c++)
        calo_plane_copy(*calo_block_channel(&block, c),
                        calo_plane_crop(job->channels[c].level[0], tile->area));
    if (job->tone.data)
        calo_block_luminance(&block, calo_space_luminance(&job->image->space),
                             calo_plane_crop(job->tone, tile->area));
}

static calo_status load(calo_context *ctx, load_job job)
{
    return calo_tiles(ctx, &(calo_job){job.image->width, job.image->height, load_tile, &job});
}

/* The target covers the result, centred. */
static calo_status load_target(calo_context *ctx, const calo_image *target, calo_plane tone)
{
    const double step =
        fmin((double)target->width / tone.width, (double)target->height / tone.height);
    const double width = step * tone.width, height = step * tone.height;
    const calo_axis across =
        calo_axis_spanning((target->width - width) / 2, width, tone.width, target->width);
    const calo_axis down =
        calo_axis_spanning((target->height - height) / 2, height, tone.height, target->height);
    CALO_SCOPED calo_image *fitted = NULL;
    CALO_TRY(calo_rescaled(ctx, (calo_view){target, CALO_STORED}, across, down, CALO_BICUBIC,
                           tone.width, tone.height, &fitted));
    return load(ctx, (load_job){fitted, target->kind == CALO_RADIANCE, NULL, tone});
}

typedef struct range {
    float low, span;
} range;

static range tone_range(calo_plane tone)
{
    float samples[TONE_SAMPLES];
    for (int i = 0; i < TONE_SAMPLES; i++)
        samples[i] = calo_row(
            tone, calo_random_below(0, i, tone.height))[calo_random_below(1, i, tone.width)];
    qsort(samples, TONE_SAMPLES, sizeof *samples, calo_compare_floats);
    const float low = samples[TONE_OUTLIERS], high = samples[TONE_SAMPLES - 1 - TONE_OUTLIERS];
    return (range){low, high - low};
}

static calo_status match_tones(calo_context *ctx, calo_plane texture, int block,
                               calo_quilt_features *features)
{
    const calo_plane target = features->target;
    const range sharp = tone_range(texture);
    CALO_TRY(calo_blur_plane(ctx, texture, tone_blur * (float)block, texture));
    CALO_TRY(calo_blur_plane(ctx, target, tone_blur * (float)block, target));
    const range has = tone_range(texture), wants = tone_range(target);
    const float loss = calo_clampf(sharp.span / calo_maxf(has.span, least_span), 1, greatest_loss);
    features->tone_weight = plain_tone_weight * loss * loss;
    const bool flat = wants.span < least_span; /* then it has only its own level to go by */
    const float gain = flat ? has.span : has.span / wants.span;
    const float constant = has.low - (flat ? 0 : gain * wants.low);
    return calo_plane_mix(ctx, (calo_mix){gain, target, .constant = constant}, target);
}

calo_status calo_quilt_describe(calo_context *ctx, const calo_image *texture,
                                const calo_image *target, const calo_image *result, int block,
                                calo_quilt_features *features)
{
    features->channels = texture->channels;
    features->count = texture->channels + (target != NULL);
    const int levels = calo_pyramid_depth(block, block, CALO_QUILT_LEAST_SIDE);
    for (int i = 0; i < features->count; i++)
        CALO_TRY(
            calo_pyramid_new(ctx, texture->width, texture->height, levels, &features->pyramid[i]));
    const calo_plane tone = features->pyramid[features->channels].level[0];
    CALO_TRY(
        load(ctx, (load_job){texture, texture->kind == CALO_RADIANCE, features->pyramid, tone}));
    if (target) {
        CALO_TRY(calo_plane_new(ctx, result->width, result->height, &features->target));
        CALO_TRY(load_target(ctx, target, features->target));
        CALO_TRY(match_tones(ctx, tone, block, features));
    }
    for (int i = 0; i < features->count; i++)
        CALO_TRY(calo_pyramid_reduce(ctx, &features->pyramid[i]));
    return CALO_OK;
}
