#include <calotype/geometry.h>
#include <math.h>

#include "core/operation.h"
#include "ops/geometry/resampling.h"

#define AT(field) offsetof(calo_resize_params, field)

static const calo_choice fits[] = {
    {"inside", CALO_RESIZE_INSIDE, "keep the shape, and fit within both"},
    {"cover", CALO_RESIZE_COVER, "keep the shape, fill both, and cut off what overhangs"},
    {"stretch", CALO_RESIZE_STRETCH, "take exactly that shape"},
    {0},
};

static const calo_param table[] = {
    {"width", CALO_PARAM_INTEGER, AT(width), NULL, 0, CALO_MAX_SIDE, .unit = "PIXELS",
     .help = "the new width"},
    {"height", CALO_PARAM_INTEGER, AT(height), NULL, 0, CALO_MAX_SIDE, .unit = "PIXELS",
     .help = "the new height"},
    {"scale", CALO_PARAM_NUMBER, AT(scale), NULL, 1e-7, 1e7, .unit = "FACTOR",
     .help = "instead, a factor for both sides, such as 0.5 or 1/3"},
    {"fit", CALO_PARAM_CHOICE, AT(fit), "inside", .choices = fits, .unit = "NAME",
     .help = "what a width and a height together mean"},
    {"shrink-only", CALO_PARAM_FLAG, AT(shrink_only), .help = "never enlarge"},
    CALO_FILTER_PARAM(calo_resize_params),
    {0},
};

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_resize_params *params = untyped;
    const bool sized = params->width || params->height;
    if (sized == !isnan(params->scale))
        return calo_fail(ctx, CALO_BAD_USAGE, "give --width, --height or both, or else --scale");
    if (params->fit != CALO_RESIZE_INSIDE && !(params->width && params->height))
        return calo_fail(ctx, CALO_BAD_USAGE, "--fit needs both --width and --height");
    return CALO_OK;
}

/* The factors across and down, before the size is rounded. */
static calo_point factors_for(const calo_image *image, const calo_resize_params *params)
{
    /* NaN stands for a side that is not given, and fmin passes over it. */
    calo_point factor = {params->width ? (double)params->width / image->width : NAN,
                         params->height ? (double)params->height / image->height : NAN};
    if (params->fit == CALO_RESIZE_INSIDE)
        factor.x = factor.y = fmin(fmin(factor.x, factor.y), params->scale);
    if (params->fit == CALO_RESIZE_COVER)
        factor.x = factor.y = fmax(factor.x, factor.y);
    return factor;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *untyped,
                       calo_result *result)
{
    const calo_resize_params *params = untyped;
    const calo_image *image = inputs.images[0];
    calo_point factor = factors_for(image, params), shown = {image->width, image->height};
    if (params->fit == CALO_RESIZE_COVER)
        shown = (calo_point){params->width / factor.x, params->height / factor.y};
    if (params->shrink_only)
        factor = (calo_point){fmin(factor.x, 1), fmin(factor.y, 1)};

    const double width = calo_scaled_side(shown.x, factor.x);
    const double height = calo_scaled_side(shown.y, factor.y);
    calo_point corner = {(image->width - shown.x) / 2, (image->height - shown.y) / 2};
    if (factor.x == 1 && factor.y == 1) { /* at most a crop, so it falls on whole pixels */
        shown = (calo_point){width, height};
        corner = (calo_point){floor(corner.x), floor(corner.y)};
    }
    const calo_canvas canvas = {width, height,
                                calo_spanning(corner, shown.x / width, shown.y / height)};
    const calo_rect whole = {0, 0, image->width, image->height};
    return calo_resample(ctx, image, whole, &canvas, params->filter, &(calo_numbers){0},
                         &result->image);
}

static double magnification(const void *untyped, int width, int height)
{
    const calo_resize_params *params = untyped;
    const calo_point factor = factors_for(&(calo_image){width, height}, params);
    return fmin(sqrt(factor.x * factor.y), params->shrink_only ? 1 : INFINITY);
}

const calo_op calo_resize_op = {
    .name = "resize",
    .summary = "make a picture smaller or larger",
    .input_label = "PHOTO",
    .description = "Averages light rather than stored values, so that fine bright detail keeps its "
                   "brightness, and weighs colour by alpha, so that cut-outs get no fringe. The "
                   "default filter is sharp, and draws no rings around highlights.",
    .examples = "# a folder for the web, leaving small pictures as they are\n"
                "calo resize shoot/*.jpg --width 2048 --height 2048 --shrink-only -o web/\n"
                "# a square thumbnail\n"
                "calo resize face.jpg --width 256 --height 256 --fit cover -o thumb.png\n"
                "# the bicubic reduction of the super-resolution papers\n"
                "calo resize truth.png --scale 1/4 --filter bicubic --assume linear -o small.png\n",
    .params = table,
    .params_size = sizeof(calo_resize_params),
    .check = check,
    .run = run,
    .magnification = magnification,
};

calo_resize_params calo_resize_defaults(void)
{
    calo_resize_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_resize(calo_context *ctx, const calo_image *image,
                        const calo_resize_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_resize_op, image, params, result);
}
