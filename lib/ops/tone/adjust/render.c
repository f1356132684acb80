/* The one pass: a tile goes through every stage while it is in the cache. */
#include <string.h>

#include "core/simd.h"
#include "math/histogram.h"
#include "ops/tone/adjust/adjustment.h"

static const struct {
    void (*apply)(calo_adjusting *work);
    bool linear;
    bool separable; /* a sample's result depends on that sample alone */
} stages[CALO_STAGES] = {
    [CALO_STAGE_BALANCE] = {calo_adjust_white, .linear = true},
    [CALO_STAGE_EXPOSURE] = {calo_adjust_exposure, .linear = true, .separable = true},
    [CALO_STAGE_LIGHTING] = {calo_adjust_lighting, .linear = true},
    [CALO_STAGE_MATRIX] = {calo_adjust_matrix},
    [CALO_STAGE_LEVELS] = {calo_adjust_levels, .separable = true},
    [CALO_STAGE_CONTRAST] = {calo_adjust_contrast, .separable = true},
    [CALO_STAGE_CURVES] = {calo_adjust_curves, .separable = true},
    [CALO_STAGE_HSV] = {calo_adjust_hsv},
    [CALO_STAGE_LUT] = {calo_adjust_lut},
    [CALO_STAGE_SHARPEN] = {calo_adjust_sharpness},
    [CALO_STAGE_VISION] = {calo_adjust_vision, .linear = true},
};

typedef struct rendering {
    const calo_adjustment *plan;
    const calo_image *from, *to;
    bool from_linear, to_linear; /* else they are under the plan's display curve */
} rendering;

static void recode(calo_adjusting *work, bool from_linear, bool to_linear)
{
    for (int c = 0; c < work->block.colours && from_linear != to_linear; c++)
        (to_linear ? calo_plane_decode : calo_plane_encode)(work->block.colour[c],
                                                            &work->plan->display);
}

static void render_tile(calo_tile *tile, const void *data)
{
    const rendering *job = data;
    const calo_rect area = calo_rect_grow(tile->area, job->plan->gaussian.radius);
    calo_adjusting work = {tile, job->plan, job->from,
                           calo_block_load(tile, (calo_view){job->from}, area)};
    bool linear = job->from_linear;
    for (int stage = 0; stage < CALO_STAGES; stage++)
        if (job->plan->wanted[stage]) {
            recode(&work, linear, stages[stage].linear);
            linear = stages[stage].linear;
            stages[stage].apply(&work);
        }
    recode(&work, linear, job->to_linear);
    calo_block_store(tile, (calo_view){job->to}, &work.block);
}

/* An 8-bit picture has only 256 levels. Where every stage is separable, those are rendered, and the
 * samples look their results up: several times quicker than decoding and encoding each. */

enum {
    BYTE_LEVELS = 256
};

static bool is_separable(const calo_adjustment *plan)
{
    for (int stage = 0; stage < CALO_STAGES; stage++)
        if (plan->wanted[stage] && !stages[stage].separable)
            return false;
    return true;
}

typedef struct translating {
    const calo_image *from, *table, *to;
} translating;

/* Inlined so that `size`, of a result's sample, is a constant. */
VF_INLINE void translate_row(translating job, calo_rect area, int y, size_t size)
{
    const size_t channels = job.from->channels, end = (area.x + area.width) * channels;
    const uint8_t *from = calo_image_row(job.from, y);
    uint8_t *to = calo_image_row(job.to, y);
    for (size_t c = 0; c < channels; c++) {
        const uint8_t *column = (const uint8_t *)job.table->pixels + c * size;
        for (size_t i = area.x * channels + c; i < end; i += channels)
            memcpy(to + i * size, column + from[i] * channels * size, size);
    }
}

static void translate_tile(calo_tile *tile, const void *data)
{
    const translating job = *(const translating *)data;
    for (int y = tile->area.y; y < tile->area.y + tile->area.height; y++)
        if (job.to->type == CALO_U8)
            translate_row(job, tile->area, y, sizeof(uint8_t));
        else if (job.to->type == CALO_U16)
            translate_row(job, tile->area, y, sizeof(uint16_t));
        else
            translate_row(job, tile->area, y, sizeof(float));
}

static calo_status render_by_table(calo_context *ctx, rendering job)
{
    const calo_image *from = job.from, *to = job.to;
    CALO_SCOPED calo_image *levels = NULL;
    CALO_SCOPED calo_image *table = NULL;
    CALO_TRY(calo_image_new(ctx, BYTE_LEVELS, 1, from->channels, CALO_U8, &levels));
    CALO_TRY(calo_image_new(ctx, BYTE_LEVELS, 1, to->channels, to->type, &table));
    for (int i = 0; i < BYTE_LEVELS * from->channels; i++)
        ((uint8_t *)levels->pixels)[i] = (uint8_t)(i / from->channels);
    job.from = levels;
    job.to = table;
    CALO_TRY(calo_tiles(ctx, &(calo_job){BYTE_LEVELS, 1, render_tile, &job}));
    return calo_tiles(ctx, &(calo_job){to->width, to->height, translate_tile,
                                       &(translating){from, table, to}, .progress = true});
}

calo_status calo_render_adjusted(calo_context *ctx, const calo_adjustment *plan,
                                 const calo_image *from, const calo_image *to)
{
    const bool linear = calo_curve_is_linear(&plan->space.curve);
    const rendering job = {plan, from, to, linear, linear};
    if (from->type == CALO_U8 && (int64_t)from->width * from->height > BYTE_LEVELS &&
        is_separable(plan))
        return render_by_table(ctx, job);
    calo_job tiles = {to->width, to->height, render_tile, &job, .progress = true};
    if (plan->wanted[CALO_STAGE_SHARPEN]) {
        tiles.tile_width = CALO_BLUR_TILE_WIDTH;
        tiles.tile_height = CALO_BLUR_TILE_HEIGHT;
    }
    return calo_tiles(ctx, &tiles);
}

/* Pixels, not means: those would hide the darkest and the brightest, and cost a whole pass. */
static calo_status sample(calo_context *ctx, const calo_image *image, calo_image **samples)
{
    const int step = calo_histogram_step(image->width, image->height);
    const int width = calo_pieces(image->width, step), height = calo_pieces(image->height, step);
    const int left = (image->width - 1) % step / 2, top = (image->height - 1) % step / 2;
    const size_t size = calo_pixel_size(image);
    CALO_TRY(calo_image_new(ctx, width, height, image->channels, image->type, samples));
    for (int y = 0; y < height; y++) {
        const uint8_t *from = calo_image_row(image, top + y * step);
        uint8_t *to = calo_image_row(*samples, y);
        for (int x = 0; x < width; x++)
            memcpy(to + x * size, from + (left + x * step) * size, size);
    }
    return CALO_OK;
}

calo_status calo_survey(calo_context *ctx, const calo_adjustment *plan, const calo_image *image,
                        calo_adjust_stage stage, calo_image **survey)
{
    CALO_SCOPED calo_image *samples = NULL;
    CALO_TRY(sample(ctx, image, &samples));
    CALO_TRY(calo_image_new(ctx, samples->width, samples->height, 4, CALO_F32, survey));
    const rendering job = {plan, samples, *survey, calo_curve_is_linear(&plan->space.curve),
                           stages[stage].linear};
    return calo_tiles(ctx, &(calo_job){samples->width, samples->height, render_tile, &job});
}
