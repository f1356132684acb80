#include <calotype/merge.h>
#include <math.h>

#include "ops/hdr/fuse/fusion.h"

#define AT(field) offsetof(calo_fuse_params, field)

static const calo_choice methods[] = {
    {"exposure", CALO_FUSE_EXPOSURE, "the best-exposed parts, with bright midtones"},
    {"mertens", CALO_FUSE_MERTENS, "exposure fusion as Mertens, Kautz and Van Reeth give it"},
    {"focus", CALO_FUSE_FOCUS, "the sharpest parts: focus stacking"},
    {"auto", CALO_FUSE_EXPOSURE},
    {"best", CALO_FUSE_EXPOSURE},
    {"fast", CALO_FUSE_EXPOSURE},
    {0},
};

/* What each method takes for the parameters that are not given. */
static const struct {
    double contrast, saturation, exposure, lift;
} method_defaults[] = {
    [CALO_FUSE_EXPOSURE] = {0, 0.3, 1, NAN},
    [CALO_FUSE_MERTENS] = {1, 1, 1, 0},
    [CALO_FUSE_FOCUS] = {8, 0, 0, 0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "what to keep of each frame"},
    {"lift", CALO_PARAM_NUMBER, AT(lift), "auto", -1.5, 1.5, .unit = "STOPS",
     .help = "brighten the midtones, keeping black and white"},
    {"contrast-weight", CALO_PARAM_NUMBER, AT(contrast_weight), "auto", 0, 10, .unit = "POWER",
     .help = "how much to favour sharp pixels"},
    {"saturation-weight", CALO_PARAM_NUMBER, AT(saturation_weight), "auto", 0, 10, .unit = "POWER",
     .help = "how much to favour colourful pixels"},
    {"exposure-weight", CALO_PARAM_NUMBER, AT(exposure_weight), "auto", 0, 10, .unit = "POWER",
     .help = "how much to favour pixels near middle grey"},
    CALO_STACK_PARAMS(calo_fuse_params),
    CALO_DEGHOST_PARAMS(calo_fuse_params),
    {0},
};

static double given_or(double given, double otherwise)
{
    return isnan(given) ? otherwise : given;
}

static calo_fuse_params completed(calo_fuse_params p)
{
    p.contrast_weight = given_or(p.contrast_weight, method_defaults[p.method].contrast);
    p.saturation_weight = given_or(p.saturation_weight, method_defaults[p.method].saturation);
    p.exposure_weight = given_or(p.exposure_weight, method_defaults[p.method].exposure);
    p.lift = given_or(p.lift, method_defaults[p.method].lift);
    return p;
}

/* For floats on a scale of their own, and a sensor's counts in a 16-bit file. A white that is only
 * a little short of 1 is the camera's look, and stays. */
static float gain_to_white(const calo_bracket *bracket)
{
    const float white = bracket->response.levels.white;
    return white > 1 || white < 0.55f ? 1 / white : 1;
}

static bool deghosts(const calo_fuse_params *params)
{
    return params->deghost && params->method != CALO_FUSE_FOCUS;
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_fuse_params *params = untyped;
    if (params->ghost_map && !deghosts(params))
        return calo_fail(ctx, CALO_BAD_USAGE, "--ghost-map needs deghosting, which is off");
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames frames, const void *untyped,
                       calo_result *result)
{
    const calo_fuse_params *params = untyped;
    const bool deghost = deghosts(params);
    CALO_SCOPED calo_stack stack = {0};
    CALO_TRY(calo_stack_prepare(ctx, frames, params->reference, params->align, &stack));
    CALO_SCOPED calo_bracket *bracket = NULL;
    const calo_image *reference = frames.images[stack.reference];
    const bool any_scale = params->method != CALO_FUSE_FOCUS && reference->type != CALO_U8;
    if (deghost || (any_scale && frames.count <= CALO_MAX_NUMBERS)) {
        calo_merge_params merge = calo_merge_defaults();
        merge.deghost = params->deghost;
        CALO_TRY(calo_bracket_new(ctx, &stack, &merge, &bracket));
    }
    if (params->ghost_map)
        CALO_TRY(CALO_DISPATCH(calo_bracket_ghost_map)(ctx, bracket, result));

    calo_fusion fusion = {
        .stack = &stack,
        .bracket = bracket,
        .params = completed(*params),
        .reference = reference,
        .colours = calo_colours(reference),
        .gain = bracket && any_scale ? gain_to_white(bracket) : 1,
        .linear = calo_curve_is_linear(&reference->space.curve),
    };
    return CALO_DISPATCH(calo_blend)(ctx, &fusion, result);
}

const calo_op calo_fuse_op = {
    .name = "fuse",
    .summary = "blend a bracket or a focus stack straight into a picture",
    .input_label = "FRAME",
    .description = "Aligns the frames, paints out whatever moved, and blends the best of each. It "
                   "needs no exposure times, and keeps the camera's own colours.",
    .examples = "# a hand-held bracket\n"
                "calo fuse IMG_42*.jpg -o church.jpg\n"
                "# a focus stack\n"
                "calo fuse beetle/*.tif --method focus -o beetle.tif\n"
                "# every bracket on a card\n"
                "calo fuse --group auto card/*.jpg -o fused/\n",
    .arity = CALO_MANY_TO_ONE,
    .raw = CALO_RAW_STEADY,
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_fuse_params),
    .check = check,
    .run = run,
};

calo_fuse_params calo_fuse_defaults(void)
{
    calo_fuse_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_fuse(calo_context *ctx, calo_frames frames, const calo_fuse_params *params,
                      calo_result *result)
{
    return calo_run(ctx, &calo_fuse_op, frames, params, result);
}
