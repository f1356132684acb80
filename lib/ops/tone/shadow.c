#include <calotype/shadow.h>
#include <math.h>

#include "core/operation.h"
#include "ops/layer/fit.h"
#include "ops/tone/shadow/parts.h"

#define AT(field) offsetof(calo_shadow_params, field)

static const calo_param table[] = {
    {"mask", CALO_PARAM_MASK, AT(mask), .unit = "MASK",
     .help = "roughly where the shadow is, in white; without one, the picture is a page"},
    {"amount", CALO_PARAM_NUMBER, AT(amount), "auto", -4, 1, .unit = "SHARE",
     .help = "how much shadow to take away; negative deepens it; 1, or 0 with --soften"},
    {"soften", CALO_PARAM_NUMBER, AT(soften), "0", 0, 1000, .unit = "PIXELS",
     .help = "the sigma to blur the shadow's edge by"},
    {"whiten", CALO_PARAM_FLAG, AT(whiten), .help = "make a page's paper white"},
    {0},
};

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_shadow_params *params = untyped;
    if (params->soften > 0 && !params->mask)
        return calo_fail(ctx, CALO_BAD_USAGE, "--soften needs the shadow's place; give --mask");
    if (params->soften > 0 && params->amount == 1)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--amount 1 leaves no shadow to soften; give a lower one, or none");
    if (params->whiten && params->mask)
        return calo_fail(ctx, CALO_BAD_USAGE, "--whiten is for a whole page; leave out --mask");
    return CALO_OK;
}

static calo_status find_shade(calo_context *ctx, const calo_image *image,
                              const calo_shadow_params *params, calo_shade *shade)
{
    if (!params->mask)
        return CALO_DISPATCH(calo_find_page_shade)(ctx, image, params->whiten, shade);
    CALO_SCOPED calo_image *mask = NULL;
    CALO_TRY(calo_fit_mask(ctx, params->mask, image, &mask));
    return CALO_DISPATCH(calo_find_cast_shade)(ctx, image, mask, (float)params->soften, shade);
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_shadow_params *params = data;
    const calo_image *image = inputs.images[0];
    calo_stage(ctx, "measure", 0.7);
    CALO_SCOPED calo_shade shade = {0};
    CALO_TRY(find_shade(ctx, image, params, &shade));

    calo_stage(ctx, "lift", 1);
    const double amount = isnan(params->amount) ? params->soften == 0 : params->amount;
    CALO_TRY(calo_image_like(ctx, image, (calo_layout){0}, &result->image));
    return CALO_DISPATCH(calo_lift_shade)(ctx, image, &shade, (float)amount, result->image);
}

const calo_op calo_shadow_op = {
    .name = "shadow",
    .summary = "remove, soften or deepen a cast shadow, or even out the light on a page",
    .input_label = "PICTURE",
    .description = "Finds a shadow's true edge, softness, depth and colour from a rough mask, and "
                   "gives back the light that it took, so the texture under it is kept. Without a "
                   "mask it lights a photographed page evenly, keeping its ink and pictures.",
    .examples = "# take the photographer's shadow off the pavement\n"
                "calo shadow street.jpg --mask rough.png -o out.jpg\n"
                "# a lighter shadow with a softer edge\n"
                "calo shadow vase.jpg --mask ellipse:240,250,120,45 --amount 0.4 --soften 20 "
                "-o out.jpg\n"
                "# photographed pages, as if scanned\n"
                "calo shadow pages/*.jpg --whiten -o scans/\n",
    .params = table,
    .params_size = sizeof(calo_shadow_params),
    .check = check,
    .run = run,
};

calo_shadow_params calo_shadow_defaults(void)
{
    calo_shadow_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_shadow(calo_context *ctx, const calo_image *image,
                        const calo_shadow_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_shadow_op, image, params, result);
}
