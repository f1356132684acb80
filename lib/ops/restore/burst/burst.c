/* Preparing a burst, and reading its frames. Each frame is registered as a whole; then, with the
 * exposures and the noise roughly known, cell by cell; and then those are measured again. */
#include "core/operation.h"
#include "math/opponent.h"
#include "math/register.h"
#include "ops/restore/burst/parts.h"
#include "ops/restore/encoded.h"

enum {
    LEVELS = 5, /* of the search for drift, which reaches a pixel or two of the coarsest */
    SMALLEST_LEVEL = 20,
};

/* Samples are held within this, so that products of four stay finite. */
static const float largest_value = 1e6f;

static calo_block in_channels(calo_block block, const float gain[3])
{
    for (int c = 0; c < block.colours; c++)
        CALO_EACH_VECTOR (x, y, block.area) {
            const vf value = gain[c] * vf_at(block.colour[c], x, y);
            vf_put(block.colour[c], x, y, vf_clamp(value, -largest_value, largest_value));
        }
    if (block.colours == 3)
        calo_block_transform(&block, &calo_to_opponent);
    return block;
}

calo_block calo_burst_load(calo_tile *tile, const calo_image *image, calo_rect area)
{
    return in_channels(calo_block_load(tile, (calo_view){image, CALO_LINEAR}, area),
                       (float[]){1, 1, 1});
}

calo_block calo_burst_sample(calo_tile *tile, const calo_burst_frame *frame,
                             const calo_positions *positions, calo_filter filter)
{
    const calo_view view = {&frame->image, CALO_LINEAR};
    return in_channels(calo_block_resample(tile, view, positions, filter), frame->gain);
}

void calo_burst_store(calo_tile *tile, calo_block *block, calo_image *to)
{
    if (block->colours == 3)
        calo_block_transform(block, &calo_from_opponent);
    const calo_image target = calo_encoded(to);
    calo_block_store(tile, (calo_view){&target, CALO_LINEAR}, block);
}

calo_positions calo_burst_positions(calo_tile *tile, const calo_burst_frame *frame, calo_rect area)
{
    const calo_positions positions = calo_positions_of(tile, &frame->map, area);
    if (frame->drift[0].data)
        calo_add_drift(tile, frame->drift, &positions);
    return positions;
}

calo_plane calo_burst_variance(calo_tile *tile, const calo_burst *burst, int channel,
                               calo_plane luma)
{
    const calo_plane variance = calo_tile_plane(tile, luma.width, luma.height);
    CALO_EACH_VECTOR (x, y, luma) {
        const vf brightness = vf_clamp(vf_at(luma, x, y) * (1 / burst->white), 0, 1);
        const vf sigma = vf_interpolate(burst->noise[channel], CALO_BURST_STEPS, brightness);
        vf_put(variance, x, y, sigma * sigma);
    }
    return variance;
}

/* Adds the frames of the first one's scene to the burst. */
static calo_status register_frames(calo_context *ctx, calo_frames frames, calo_burst *burst)
{
    CALO_SCOPED calo_survey *first = NULL;
    CALO_TRY(calo_survey_new(ctx, frames.images[0], &first));
    for (int i = 0; i < frames.count; i++) {
        const calo_image *image = frames.images[i];
        calo_registration found = {calo_homography_identity()};
        CALO_SCOPED calo_survey *survey = NULL;
        if (i > 0) {
            CALO_TRY(calo_survey_new(ctx, image, &survey));
            CALO_TRY(calo_register(ctx, first, survey, CALO_PERSPECTIVE, &found));
        }
        if (found.kinship == CALO_OTHER_SCENE) {
            calo_report(ctx, CALO_NOTICE, "frame %d (%s) shows another scene, and is left out",
                        i + 1, calo_image_name(image));
            continue;
        }
        calo_image alike = *image; /* radiance and display pictures may be mixed */
        alike.kind = frames.images[0]->kind;
        burst->frames[burst->count++] =
            (calo_burst_frame){calo_encoded(&alike), found.map, .gain = {1, 1, 1}};
    }
    return CALO_OK;
}

typedef struct luma_job {
    const calo_burst_frame *frame;
    calo_plane luma;
} luma_job;

static void soften_luma(calo_tile *tile, const void *data)
{
    const luma_job *job = data;
    const calo_view view = {&job->frame->image, CALO_LINEAR};
    const calo_block block =
        in_channels(calo_block_load(tile, view, calo_rect_grow(tile->area, 1)), job->frame->gain);
    const calo_plane out = calo_plane_crop(job->luma, tile->area);
    CALO_EACH_VECTOR (x, y, out)
        vf_put(out, x, y, calo_softened(block.colour[0], x, y));
}

static calo_status fill_pyramid(calo_context *ctx, const calo_burst_frame *frame,
                                const calo_pyramid *pyramid)
{
    const luma_job job = {frame, pyramid->level[0]};
    CALO_TRY(
        calo_tiles(ctx, &(calo_job){job.luma.width, job.luma.height, soften_luma, &job, 512, 32}));
    return calo_pyramid_reduce(ctx, pyramid);
}

static calo_status follow_frames(calo_context *ctx, calo_burst *burst)
{
    const int width = burst->frames->image.width, height = burst->frames->image.height;
    const int levels = calo_mini(calo_pyramid_depth(width, height, SMALLEST_LEVEL), LEVELS);
    CALO_SCOPED calo_pyramid first = {0}, other = {0};
    CALO_TRY(calo_pyramid_new(ctx, width, height, levels, &first));
    CALO_TRY(calo_pyramid_new(ctx, width, height, levels, &other));
    CALO_TRY(fill_pyramid(ctx, burst->frames, &first));
    const float sigma = burst->noise[0][CALO_BURST_STEPS / 2];
    const calo_frame_pair pair = {first, other, CALO_SOFTENED_VARIANCE * sigma * sigma};
    for (int i = 1; i < burst->count; i++) {
        calo_burst_frame *frame = &burst->frames[i];
        CALO_TRY(fill_pyramid(ctx, frame, &other));
        CALO_TRY(calo_find_drift(ctx, &pair, frame));
        calo_progress(ctx, (i + 1.0) / burst->count);
    }
    return CALO_OK;
}

static void release_drifts(void *object)
{
    const calo_burst *burst = object;
    for (int i = 0; i < burst->count; i++)
        for (int axis = 0; axis < 2; axis++)
            calo_release(burst->frames[i].drift[axis].storage);
}

calo_status calo_burst_new(calo_context *ctx, calo_frames frames, double share, calo_burst **burst)
{
    CALO_TRY(calo_check_same_size(ctx, frames));
    calo_stage(ctx, "aligning", share);
    CALO_SCOPED calo_burst *made = calo_alloc_object(
        ctx, sizeof *made + frames.count * sizeof(calo_burst_frame), release_drifts);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(register_frames(ctx, frames, made));
    if (made->count > 1) {
        CALO_TRY(calo_burst_measure(ctx, made));
        CALO_TRY(follow_frames(ctx, made));
        CALO_TRY(calo_burst_measure(ctx, made));
    }
    *burst = CALO_TAKE(made);
    return CALO_OK;
}
