#include <calotype/superres.h>
#include <math.h>

#include "core/operation.h"
#include "models/weights.h"
#include "ops/restore/superres/enlarge.h"
#include "ops/restore/superres/fusion.h"

#define AT(field) offsetof(calo_superres_params, field)

static const calo_choice methods[] = {
    {"auto", CALO_SUPERRES_LEARNED},
    {"fast", CALO_SUPERRES_BACKPROJECTION},
    {"best", CALO_SUPERRES_DEEP},
    {"learned", CALO_SUPERRES_LEARNED, "a small built-in network: crisp edges, no ringing"},
    {"deep", CALO_SUPERRES_DEEP,
     "a larger network, at twelve times the work: cleaner lines and patterns"},
    {"bicubic", CALO_SUPERRES_BICUBIC, "the baseline of the papers"},
    {"lanczos", CALO_SUPERRES_LANCZOS, "three lobes: a little sharper"},
    {"backprojection", CALO_SUPERRES_BACKPROJECTION,
     "sharpened until it shrinks back to the input (Irani and Peleg)"},
    {0},
};

static const calo_param table[] = {
    {"scale", CALO_PARAM_NUMBER, AT(scale), "2", 1, 16, .unit = "FACTOR",
     .help = "how much longer each side becomes, such as 3 or 1.5"},
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "how one picture is enlarged"},
    {"burst", CALO_PARAM_FLAG, AT(burst), .gathers = true,
     .help = "the inputs are hand-held frames of one scene: recover true detail from them"},
    {"blur", CALO_PARAM_NUMBER, AT(blur), "0", 0, 1, .unit = "PIXELS",
     .help = "for a burst, the lens's softness to undo, as a Gaussian's sigma"},
    {0},
};

static calo_status enlarge(calo_context *ctx, const calo_image *from, calo_superres_method method,
                           calo_image *to)
{
    calo_stage(ctx, "enlarging", 1);
    switch (method) {
    case CALO_SUPERRES_BICUBIC:
        return CALO_DISPATCH(calo_enlarge_by_filter)(ctx, from, CALO_BICUBIC, to);
    case CALO_SUPERRES_LANCZOS:
        return CALO_DISPATCH(calo_enlarge_by_filter)(ctx, from, CALO_LANCZOS, to);
    case CALO_SUPERRES_LEARNED:
        return CALO_DISPATCH(calo_enlarge_by_network)(ctx, from, calo_superres_small_weights, 1,
                                                      to);
    case CALO_SUPERRES_DEEP:
        return CALO_DISPATCH(calo_enlarge_by_network)(ctx, from, calo_superres_large_weights, 4,
                                                      to);
    default:
        return CALO_DISPATCH(calo_enlarge_by_backprojection)(ctx, from, to);
    }
}

static bool has_alias(calo_superres_method method)
{
    for (const calo_choice *choice = methods; choice->name; choice++)
        if (!choice->help && choice->value == (int)method)
            return true;
    return false;
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_superres_params *params = untyped;
    if (params->blur > 0 && !params->burst)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--blur needs --burst; for one picture, use calo deblur");
    /* An alias names no algorithm, so it suits a burst as well. */
    if (params->burst && !has_alias(params->method))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--method is for one picture, and a burst has its own; leave out "
                         "--method or --burst");
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *untyped,
                       calo_result *result)
{
    const calo_superres_params *params = untyped;
    const calo_image *image = inputs.images[0];
    const calo_layout size = {(int)lround(image->width * params->scale),
                              (int)lround(image->height * params->scale)};
    CALO_TRY(calo_image_like(ctx, image, size, &result->image));
    CALO_SCOPED calo_burst *burst = NULL;
    if (inputs.count > 1)
        CALO_TRY(CALO_DISPATCH(calo_burst_new)(ctx, inputs, 0.2, &burst));
    if (!burst || burst->count == 1) {
        if (params->burst)
            calo_report(ctx, CALO_NOTICE, "the burst has only one frame, which is enlarged alone");
        return enlarge(ctx, image, params->method, result->image);
    }
    result->image->meta.deep = true;
    return CALO_DISPATCH(calo_resolve_burst)(ctx, burst, (float)params->blur, result->image);
}

static double magnification(const void *params, int width, int height)
{
    (void)width, (void)height;
    return ((const calo_superres_params *)params)->scale;
}

const calo_op calo_superres_op = {
    .name = "superres",
    .summary = "enlarge a picture, with more detail than resizing gives",
    .input_label = "PHOTO",
    .description =
        "Works on stored values and lines up pixel centres as the papers do, so that "
        "its scores compare with theirs. With --burst it combines hand-held frames, whose "
        "pixels fall between one another's, into detail that none of them shows.",
    .examples = "# twice the width and height\n"
                "calo superres small.jpg -o large.jpg\n"
                "# true detail from a burst; the first frame sets the geometry\n"
                "calo superres --burst IMG_71*.jpg -o detailed.tif\n"
                "# the papers' baseline\n"
                "calo superres small.png --scale 4 --method bicubic -o baseline.png\n",
    .params = table,
    .params_size = sizeof(calo_superres_params),
    .check = check,
    .run = run,
    .magnification = magnification,
};

calo_superres_params calo_superres_defaults(void)
{
    calo_superres_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_superres(calo_context *ctx, const calo_image *image,
                          const calo_superres_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_superres_op, image, params, result);
}

calo_status calo_superres_burst(calo_context *ctx, calo_frames frames,
                                const calo_superres_params *params, calo_result *result)
{
    calo_superres_params own = params ? *params : calo_superres_defaults();
    own.burst = true;
    return calo_run(ctx, &calo_superres_op, frames, &own, result);
}
