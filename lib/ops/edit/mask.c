#include <calotype/mask.h>
#include <math.h>

#include "core/operation.h"
#include "core/text.h"
#include "ops/edit/shape.h"

#define AT(field) offsetof(calo_mask_params, field)

static const calo_param table[] = {
    {"shape", CALO_PARAM_TEXT, AT(shape), .unit = "SHAPE", .help = "what to draw or select"},
    {"size", CALO_PARAM_TEXT, AT(size), .unit = "WxH",
     .help = "the mask's size, where there is no picture to take it from"},
    {"mask", CALO_PARAM_MASK, AT(mask), .sized_like = "size", .unit = "MASK",
     .help = "a mask to start from"},
    {"grow", CALO_PARAM_NUMBER, AT(grow), "0", -100000, 100000, .unit = "PIXELS",
     .help = "move the outline outwards, or inwards if negative"},
    {"feather", CALO_PARAM_NUMBER, AT(feather), "0", 0, 100000, .unit = "PIXELS",
     .help = "then soften it, with a Gaussian of this sigma"},
    {"invert", CALO_PARAM_FLAG, AT(invert), .help = "then swap inside and outside"},
    {0},
};

static calo_status read_size(calo_context *ctx, const char *size, calo_canvas *canvas)
{
    if (size && !calo_parse_size(size, CALO_MAX_SIDE, &canvas->width, &canvas->height))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--size takes a width and a height, such as 800x600, not '%s'", size);
    return CALO_OK;
}

static calo_status settle_size(calo_context *ctx, const char *size, calo_canvas *canvas)
{
    CALO_TRY(read_size(ctx, size, canvas));
    const calo_image *sized[] = {canvas->picture, canvas->start};
    for (int i = 0; i < CALO_COUNT(sized); i++) {
        const calo_image *image = sized[i];
        if (!image)
            continue;
        if (canvas->width && (image->width != canvas->width || image->height != canvas->height))
            return calo_fail(ctx, CALO_BAD_INPUT, "%s is %dx%d, not %dx%d; give them one size",
                             calo_image_name(image), image->width, image->height, canvas->width,
                             canvas->height);
        canvas->width = image->width;
        canvas->height = image->height;
    }
    if (!canvas->width)
        return calo_fail(ctx, CALO_BAD_USAGE, "the mask has no size; give a picture or --size WxH");
    return CALO_OK;
}

static calo_status draw(calo_context *ctx, const calo_mask_params *params, calo_canvas canvas,
                        calo_image **mask)
{
    CALO_SCOPED calo_step *shape = NULL;
    if (params->shape)
        CALO_TRY(calo_shape_parse(ctx, params->shape, &canvas, &shape));
    else if (!canvas.start)
        canvas.start = canvas.picture;
    if (!shape && !canvas.start)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "there is nothing to draw; give --shape, such as circle:X,Y,RADIUS");
    CALO_TRY(CALO_DISPATCH(calo_shape_draw)(ctx, shape, &canvas, mask));

    calo_step invert = {CALO_STEP_INVERT};
    calo_step feather = {CALO_STEP_FEATHER, .pixels = params->feather,
                         .next = params->invert ? &invert : NULL};
    calo_step grow = {CALO_STEP_GROW, .pixels = params->grow, .next = &feather};
    return CALO_DISPATCH(calo_shape_continue)(ctx, &grow, &canvas, mask);
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_mask_params *params = untyped;
    calo_canvas canvas = {1, 1, .picture_may_start = true};
    CALO_SCOPED calo_step *shape = NULL;
    CALO_TRY(read_size(ctx, params->size, &canvas));
    return params->shape ? calo_shape_parse(ctx, params->shape, &canvas, &shape) : CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_mask_params *params = data;
    calo_canvas canvas = {.picture = inputs.count ? inputs.images[0] : NULL,
                          .start = params->mask,
                          .picture_may_start = inputs.count > 0};
    CALO_TRY(settle_size(ctx, params->size, &canvas));
    calo_stage(ctx, "draw", 1);
    CALO_SCOPED calo_image *mask = NULL;
    CALO_TRY(draw(ctx, params, canvas, &mask));

    const calo_image *picture = canvas.picture;
    mask->meta.depth = !picture              ? CALO_U8
                       : picture->meta.depth ? picture->meta.depth
                                             : picture->type;
    const calo_conversion wanted = {calo_context_settings(ctx)->type};
    return calo_image_convert(ctx, mask, &wanted, &result->image);
}

const calo_op calo_mask_op = {
    .name = "mask",
    .summary = "draw a mask, or select one from a picture's colours",
    .input_label = "PICTURE",
    .description =
        "Makes a grey picture that is white inside and black outside. Every --mask option takes "
        "the same shapes. Numbers are pixels from the top left, or a share of the picture, as in "
        "50%.\n"
        "\n"
        "rect:X,Y,WIDTH,HEIGHT\n"
        "circle:X,Y,RADIUS\n"
        "ellipse:X,Y,RX,RY[,DEGREES]\n"
        "polygon:X,Y,X,Y,X,Y...\n"
        "path:M X,Y C X,Y X,Y X,Y Z (any SVG path)\n"
        "colour:RRGGBB[,TOLERANCE[,SOFTNESS]] (pixels near this colour)\n"
        "like:X,Y[,TOLERANCE[,SOFTNESS]] (pixels near the colour at this point)\n"
        "brightness:LOW,HIGH[,SOFTNESS] (from 0 for black to 100 for white)\n"
        "input (the picture itself, read as a mask)\n"
        "\n"
        "Join them from left to right with + (union), - (difference) and & (intersection), and "
        "group them with brackets. The words invert, grow:PIXELS, shrink:PIXELS and feather:PIXELS "
        "change all that came before. Without a shape to start from, they change --mask, or else "
        "the picture.",
    .examples = "# a soft oval, at the size of a photo\n"
                "calo mask photo.jpg --shape ellipse:50%,50%,30%,40% --feather 20 -o oval.png\n"
                "# a ring\n"
                "calo mask --size 800x600 --shape 'circle:400,300,200 - circle:400,300,150' "
                "-o ring.png\n"
                "# the sky: the colour near the top, in the upper half only\n"
                "calo mask photo.jpg --shape 'like:50%,5%,30 & rect:0,0,100%,50%' -o sky.png\n"
                "# all but a mask and a margin around it\n"
                "calo mask subject.png --grow 12 --invert -o background.png\n",
    .arity = CALO_NONE_TO_ONE,
    .params = table,
    .params_size = sizeof(calo_mask_params),
    .check = check,
    .run = run,
};

calo_mask_params calo_mask_defaults(void)
{
    calo_mask_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_mask(calo_context *ctx, const calo_image *picture, const calo_mask_params *params,
                      calo_result *result)
{
    return calo_run(ctx, &calo_mask_op, (calo_frames){&picture, picture != NULL}, params, result);
}
