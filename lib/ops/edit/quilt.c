#include <math.h>

#include "core/operation.h"
#include "ops/edit/quilt/parts.h"
#include "ops/hdr/companion.h"
#include "ops/idle.h"

#define AT(field) offsetof(calo_quilt_params, field)

/* A sample is taken to hold at least three of its features along a side. Over a target, blocks must
 * also be small beside the target's features. Chosen by eye. */
static const double blocks_in_texture = 3, blocks_in_target = 14;
static const double least_block = 12;

static const calo_choice methods[] = {
    {"cut", CALO_QUILT_CUT, "blocks that fit their neighbours, joined where they differ least"},
    {"overlap", CALO_QUILT_OVERLAP, "the same, with straight joins"},
    {"random", CALO_QUILT_RANDOM, "any blocks, with straight joins"},
    {"auto", CALO_QUILT_CUT},
    {"best", CALO_QUILT_CUT},
    {"fast", CALO_QUILT_CUT},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "the algorithm"},
    {"width", CALO_PARAM_INTEGER, AT(width), NULL, 0, CALO_MAX_SIDE, .unit = "PIXELS",
     .help = "of the result"},
    {"height", CALO_PARAM_INTEGER, AT(height), NULL, 0, CALO_MAX_SIDE, .unit = "PIXELS",
     .help = "of the result"},
    {"block", CALO_PARAM_NUMBER, AT(block), "auto", 1, CALO_MAX_SIDE, .unit = "PIXELS",
     .help = "the side of the pieces; a little more than the texture's largest features"},
    {"overlap", CALO_PARAM_NUMBER, AT(overlap), "1/6", 0, 0.5, .unit = "SHARE",
     .help = "how much of a block lies over its neighbour"},
    {"tolerance", CALO_PARAM_NUMBER, AT(tolerance), "0.1", 0, 100, .unit = "SHARE",
     .help = "how much worse than the best a block may fit: more gives more variety"},
    {"tileable", CALO_PARAM_FLAG, AT(tileable), .help = "make opposite edges join"},
    {"seed", CALO_PARAM_INTEGER, AT(seed), "0", 0, INT32_MAX, .unit = "N",
     .help = "picks among the blocks that fit"},
    {"target", CALO_PARAM_PICTURE, AT(target), .unit = "PICTURE", .only_guides = true,
     .help = "a picture to render in the texture"},
    {"likeness", CALO_PARAM_NUMBER, AT(likeness), "1", 0, 100, .unit = "FACTOR",
     .help = "how closely the target is followed"},
    {"passes", CALO_PARAM_INTEGER, AT(passes), "3", 1, 8, .unit = "COUNT",
     .help = "over the target, each with blocks a third smaller"},
    {0},
};

static calo_status choose_size(calo_context *ctx, const calo_image *texture,
                               const calo_quilt_params *params, calo_layout *layout)
{
    const calo_image *model = params->target ? params->target : texture;
    const double scale = params->width    ? (double)params->width / model->width
                         : params->height ? (double)params->height / model->height
                         : params->target ? 1
                                          : 2;
    const int64_t width = params->width ? params->width : llround(fmax(scale * model->width, 1));
    const int64_t height =
        params->height ? params->height : llround(fmax(scale * model->height, 1));
    CALO_TRY(calo_check_size(ctx, width, height));
    *layout = (calo_layout){(int)width, (int)height};
    return CALO_OK;
}

static calo_status choose_block(calo_context *ctx, const calo_image *texture,
                                calo_quilt_params *params, calo_result *result)
{
    const int shorter = calo_mini(texture->width, texture->height);
    if (round(params->block) > shorter)
        return calo_fail(ctx, CALO_BAD_USAGE, "--block %g does not fit in %s, which is %dx%d",
                         params->block, calo_image_name(texture), texture->width, texture->height);
    if (!isnan(params->block))
        return CALO_OK;
    double block = shorter / blocks_in_texture;
    if (params->target) {
        const int side = calo_mini(result->image->width, result->image->height);
        block = fmin(block, side / blocks_in_target);
    }
    params->block = ceil(fmax(block, fmin(least_block, shorter / 2.)));
    calo_estimated(result, "--block %g", params->block);
    return CALO_OK;
}

static void note_idle_options(calo_context *ctx, const calo_quilt_params *params)
{
    const calo_quilt_params usual = calo_quilt_defaults();
    calo_note_idle(ctx, !params->target && params->likeness != usual.likeness, "likeness",
                   "without --target");
    calo_note_idle(ctx, !params->target && params->passes != usual.passes, "passes",
                   "without --target");
    calo_note_idle(ctx, params->method == CALO_QUILT_RANDOM && params->tolerance != usual.tolerance,
                   "tolerance", "with --method random");
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_quilt_params *params = untyped;
    if (params->target && params->method == CALO_QUILT_RANDOM)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--method random cannot follow a --target; leave out one of them");
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    calo_quilt_params params = *(const calo_quilt_params *)data;
    const calo_image *texture = inputs.images[0];
    note_idle_options(ctx, &params);
    CALO_SCOPED calo_image *target = NULL;
    CALO_TRY(calo_fit_companion(ctx, params.target, texture, &target));
    params.target = target;
    calo_layout layout;
    CALO_TRY(choose_size(ctx, texture, &params, &layout));
    CALO_TRY(calo_image_like(ctx, texture, layout, &result->image));
    CALO_TRY(choose_block(ctx, texture, &params, result));
    return CALO_DISPATCH(calo_quilt_sew)(ctx, texture, &params, result->image);
}

const calo_op calo_quilt_op = {
    .name = "quilt",
    .summary = "grow a texture to any size, or render a picture in it",
    .input_label = "TEXTURE",
    .description =
        "Pieces together blocks of the texture that fit one another, and joins them "
        "along the paths where they differ least. The result is twice the texture's size "
        "unless a size is given. With a target, the blocks also follow its light and "
        "dark, and the result has its size.",
    .examples = "# a large piece of a small sample\n"
                "calo quilt gravel.png --width 1024 --height 1024 -o yard.png\n"
                "# a tile that repeats without a seam\n"
                "calo quilt bark.jpg --width 512 --height 512 --tileable -o tile.png\n"
                "# a portrait in rice\n"
                "calo quilt rice.png --target face.jpg --width 1200 -o portrait.png\n",
    .keeps_samples = true,
    .params = table,
    .params_size = sizeof(calo_quilt_params),
    .check = check,
    .run = run,
};

calo_quilt_params calo_quilt_defaults(void)
{
    calo_quilt_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_quilt(calo_context *ctx, const calo_image *texture,
                       const calo_quilt_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_quilt_op, texture, params, result);
}
