#include <calotype/align.h>
#include <math.h>

#include "math/history.h"
#include "math/resample.h"
#include "ops/hdr/stack.h"

/* An upright rectangle of the reference that every frame covers. Each side stops at the innermost
 * corner of any frame on that side. */
static calo_rect common_area(const calo_stack *stack)
{
    const int width = stack->frames.images[0]->width, height = stack->frames.images[0]->height;
    calo_point low = {0, 0}, high = {width - 1, height - 1};
    for (int i = 0; i < stack->frames.count; i++) {
        calo_homography back;
        if (!calo_homography_invert(&stack->maps[i], &back))
            return (calo_rect){0};
        for (int k = 0; k < 4; k++) {
            const bool right = k & 1, bottom = k & 2;
            const calo_point corner = calo_homography_apply(
                &back, (calo_point){right ? width - 1 : 0, bottom ? height - 1 : 0});
            if (right)
                high.x = fmin(high.x, corner.x);
            else
                low.x = fmax(low.x, corner.x);
            if (bottom)
                high.y = fmin(high.y, corner.y);
            else
                low.y = fmax(low.y, corner.y);
        }
    }
    const double rounding = 1e-6;
    const int x = (int)ceil(low.x - rounding), y = (int)ceil(low.y - rounding);
    return (calo_rect){x, y, (int)floor(high.x + rounding) + 1 - x,
                       (int)floor(high.y + rounding) + 1 - y};
}

typedef struct warp_job {
    calo_view from, to;
    calo_homography map;
    calo_filter filter;
} warp_job;

/* Premultiplied colour fades with alpha, so that storing divides the coverage out again. */
static void fade(calo_block *block, calo_plane coverage, bool premultiplied)
{
    if (!block->alpha.data) {
        block->alpha = coverage;
        return;
    }
    for (int c = -1; c < (premultiplied ? block->colours : 0); c++)
        for (int y = 0; y < coverage.height; y++) {
            float *row = calo_row(c < 0 ? block->alpha : block->colour[c], y);
            for (int x = 0; x < coverage.width; x++)
                row[x] *= calo_row(coverage, y)[x];
        }
}

static void warp_tile(calo_tile *tile, const void *data)
{
    const warp_job *job = data;
    calo_plane coverage = {0};
    calo_block block =
        CALO_DISPATCH(calo_block_warp)(tile, job->from, &job->map, tile->area, job->filter,
                                       calo_has_alpha(job->to.image) ? &coverage : NULL);
    if (coverage.data)
        fade(&block, coverage, job->from.encoding == CALO_PREMULTIPLIED);
    CALO_DISPATCH(calo_block_store)(tile, job->to, &block);
}

/* Stored values are interpolated, not light: nothing is averaged in so slight a warp, and in linear
 * light a sharp filter draws dark lines around highlights. Radiance takes the filter that cannot.
 */
static calo_status warp_frame(calo_context *ctx, const calo_image *frame,
                              const calo_homography *map, calo_rect area, bool add_alpha,
                              calo_image **aligned)
{
    const calo_layout layout = {area.width, area.height, add_alpha ? calo_colours(frame) + 1 : 0};
    CALO_TRY(calo_image_like(ctx, frame, layout, aligned));
    int dx, dy;
    const bool mixes_alpha =
        calo_has_alpha(frame) && !calo_homography_is_whole_shift(map, &dx, &dy);
    const calo_encoding encoding = mixes_alpha ? CALO_PREMULTIPLIED : CALO_STORED;
    const calo_homography crop = calo_homography_scale_shift(1, area.x, area.y);
    const warp_job job = {{frame, encoding},
                          {*aligned, encoding},
                          calo_homography_compose(&crop, map),
                          frame->kind == CALO_RADIANCE ? CALO_TENT : CALO_LANCZOS};
    calo_note_geometry(*aligned, frame, &job.map);
    return calo_tiles(ctx, &(calo_job){area.width, area.height, warp_tile, &job, 256, 64});
}

static calo_status run(calo_context *ctx, calo_frames frames, const void *untyped,
                       calo_result *result)
{
    const calo_align_params *params = untyped;
    CALO_SCOPED calo_stack stack = {0};
    CALO_TRY(calo_stack_prepare(ctx, frames, params->reference, params->align, &stack));
    if (params->reference == 0)
        calo_estimated(result, "--reference %d", stack.reference + 1);

    const calo_rect whole = {0, 0, frames.images[0]->width, frames.images[0]->height};
    const calo_rect area = params->keep_size ? whole : common_area(&stack);
    if (area.width <= 0 || area.height <= 0)
        return calo_fail(ctx, CALO_BAD_INPUT, "no area is in all the frames; use --keep-size");

    calo_stage(ctx, "warping", 0.8);
    CALO_TRY(calo_result_reserve_frames(ctx, result, frames.count));
    for (int i = 0; i < frames.count; i++) {
        /* With alpha to be had, painted margins become transparent too. */
        const calo_image *frame = (params->keep_size ? stack.frames : frames).images[i];
        CALO_TRY(
            warp_frame(ctx, frame, &stack.maps[i], area, params->keep_size, &result->frames[i]));
        calo_progress(ctx, (i + 1.0) / frames.count);
    }
    return CALO_OK;
}

static const calo_param table[] = {
    CALO_STACK_PARAMS(calo_align_params),
    {"keep-size", CALO_PARAM_FLAG, offsetof(calo_align_params, keep_size),
     .help = "do not crop; what a frame does not cover becomes transparent"},
    {0},
};

const calo_op calo_align_op = {
    .name = "align",
    .summary = "bring hand-held frames of one scene into register",
    .input_label = "FRAME",
    .description = "Finds how the camera moved between the frames, to a fraction of a pixel, and "
                   "writes each as the reference frame saw it, with its own EXIF. The frames may "
                   "differ in exposure and focus, and things in them may move. They are cropped to "
                   "the area that all of them cover. A frame that did not move is not resampled.",
    .examples = "# a bracket, for blending in another program\n"
                "calo align IMG_42*.jpg -o 'aligned/{name}.tif'\n"
                "# a focus stack, matched to its first frame and at full size\n"
                "calo align stack/*.tif --reference 1 --keep-size -o aligned/\n"
                "# how far the camera moved\n"
                "calo align -v IMG_42*.jpg -o aligned/\n",
    .arity = CALO_MANY_TO_MANY,
    .raw = CALO_RAW_PLAIN,
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_align_params),
    .run = run,
};

calo_align_params calo_align_defaults(void)
{
    calo_align_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_align(calo_context *ctx, calo_frames frames, const calo_align_params *params,
                       calo_result *result)
{
    return calo_run(ctx, &calo_align_op, frames, params, result);
}
