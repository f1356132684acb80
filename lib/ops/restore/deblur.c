#include <math.h>

#include "core/copy.h"
#include "core/operation.h"
#include "core/text.h"
#include "math/kernel.h"
#include "ops/restore/bars.h"
#include "ops/restore/deblur/blind/blind.h"
#include "ops/restore/deblur/deconvolve.h"

#define AT(field) offsetof(calo_deblur_params, field)

static const calo_choice methods[] = {
    {"auto", CALO_DEBLUR_DCT},
    {"fast", CALO_DEBLUR_HYPER_LAPLACIAN},
    {"best", CALO_DEBLUR_LEARNED},
    {"dct", CALO_DEBLUR_DCT, "deconvolution and a sliding-DCT denoiser in turn"},
    {"learned", CALO_DEBLUR_LEARNED,
     "dct, then a round with the denoising network: a little cleaner"},
    {"wiener", CALO_DEBLUR_WIENER, "one linear filter"},
    {"richardson-lucy", CALO_DEBLUR_RICHARDSON_LUCY, "keeps light positive; suits stars"},
    {"tv", CALO_DEBLUR_TV, "total variation: flat areas and crisp edges"},
    {"hyper-laplacian", CALO_DEBLUR_HYPER_LAPLACIAN, "sparse gradients, as photographs have"},
    {0},
};

static const calo_choice causes[] = {
    {"any", CALO_DEBLUR_ANY, "a shake, else softness; a sharp picture is left alone"},
    {"shake", CALO_DEBLUR_SHAKE, "the best trail that can be found, however doubtful"},
    {"softness", CALO_DEBLUR_SOFTNESS, "a lens's mild blur; quick"},
    {0},
};

static const calo_param table[] = {
    {"kernel", CALO_PARAM_KERNEL, AT(kernel), .unit = "KERNEL",
     .help = "the blur: a matrix in a text file, a picture, gaussian:SIGMA, disc:RADIUS or "
             "motion:LENGTH,ANGLE"},
    {"cause", CALO_PARAM_CHOICE, AT(cause), "any", .choices = causes, .unit = "NAME",
     .help = "without --kernel: the kind of blur to look for"},
    {"max-shake", CALO_PARAM_NUMBER, AT(max_shake), "auto", 5, 500, .unit = "PIXELS",
     .help = "without --kernel: the longest shake to look for"},
    {"stored", CALO_PARAM_FLAG, AT(stored),
     .help = "the blur mixed the stored values, as an editor's does, and not their light"},
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "the algorithm"},
    {"sigma", CALO_PARAM_NUMBER, AT(sigma), "auto", 0, 255, .unit = "LEVELS",
     .help = "the noise, where white is 255: more is smoother"},
    {"noise-curve", CALO_PARAM_NUMBERS, AT(noise_curve), NULL, 0, CALO_MOST_GRAIN,
     .count = CALO_GRAIN_KNOTS, .unit = "FACTORS",
     .help = "multiplies --sigma, at nine brightnesses from black to white"},
    {"kernel-error", CALO_PARAM_NUMBER, AT(kernel_error), "auto", 0, 1, .unit = "SHARE",
     .help = "how far the kernel may be from the true blur: more rings less, and is softer"},
    {"iterations", CALO_PARAM_NUMBER, AT(iterations), "auto", 1, 10000, .unit = "COUNT",
     .help = "the steps of any method but wiener"},
    {"save-kernel", CALO_PARAM_OUTPUT, AT(save_kernel), .unit = "KERNEL", .is_text = true,
     .or_picture = true,
     .help = "also write the kernel: a picture or a text, as the file's name says"},
    {0},
};

/* If it has to be estimated, the plan's picture becomes one that `found` holds. */
static calo_status find_kernel(calo_context *ctx, const calo_deblur_params *params,
                               calo_found_blur *found, calo_deblur_plan *plan, calo_result *result)
{
    if (params->kernel)
        return calo_kernel_from_image(ctx, params->kernel, &plan->kernel);
    CALO_TRY(CALO_DISPATCH(calo_find_blur)(ctx, plan->image, params, found, &plan->kernel));
    if (found->doubtful)
        calo_report(ctx, CALO_NOTICE,
                    "found no blur that fits the whole picture, so it is unchanged; "
                    "--cause shake or --cause softness undoes the best guess");
    else if (found->cause == CALO_DEBLUR_ANY)
        calo_report(ctx, CALO_NOTICE, "found no blur to undo, so the picture is unchanged");
    else
        calo_estimated(result, "--cause %s", causes[found->cause].name);
    if (found->cause == CALO_DEBLUR_SOFTNESS && params->cause == CALO_DEBLUR_ANY)
        calo_report(ctx, CALO_NOTICE,
                    "found no shake, so only the softness of the edges is undone");
    if (!calo_curve_equal(&found->image->space.curve, &plan->image->space.curve))
        calo_estimated(result, "--stored");
    plan->image = found->image;
    plan->inexact = true;
    return CALO_OK;
}

static calo_status save_kernel(calo_context *ctx, calo_plane kernel, calo_result *result)
{
    calo_extra *extra = calo_result_add(result, "save-kernel");
    CALO_TRY(calo_kernel_to_text(ctx, kernel, &extra->text));
    return calo_kernel_to_image(ctx, kernel, 1 / calo_kernel_peak(kernel), &extra->image);
}

static void record_noise(const calo_deblur_params *measured, calo_result *result)
{
    char curve[128] = "";
    for (int i = 0; i < measured->noise_curve.count; i++)
        calo_append(curve, sizeof curve, ",%g", measured->noise_curve.values[i]);
    calo_estimated(result, "--sigma %g --noise-curve %s", measured->sigma, curve + 1);
}

/* The noise and the kernel's error, which limit what can be brought back. */
static calo_status measure_faults(calo_context *ctx, const calo_deblur_params *params,
                                  calo_deblur_plan *plan, calo_result *result)
{
    calo_stage(ctx, "measuring the noise", 0.03);
    calo_deblur_params measured = *params;
    CALO_TRY(calo_model_grain(ctx, &measured, plan));
    if (isnan(params->sigma))
        record_noise(&measured, result);
    plan->kernel_error = (float)params->kernel_error;
    if (isnan(params->kernel_error)) {
        CALO_TRY(CALO_DISPATCH(calo_measure_mismatch)(ctx, plan));
        plan->kernel_error = roundf(1e4f * plan->kernel_error) / 1e4f; /* as it is printed */
        calo_estimated(result, "--kernel-error %g", plan->kernel_error);
    }
    return CALO_OK;
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_deblur_params *params = untyped;
    /* A cause may stand beside a kernel: it is among the estimates that go with a saved one. */
    if (params->kernel && !isnan(params->max_shake))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--max-shake is for finding a kernel; leave out --kernel");
    if (params->noise_curve.count && isnan(params->sigma))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--noise-curve multiplies --sigma; give that as well");
    if (params->iterations != floor(params->iterations) && !isnan(params->iterations))
        return calo_fail(ctx, CALO_BAD_USAGE, "--iterations takes a whole number");
    return CALO_OK;
}

/* The plan's picture is the `inside` of the `whole` one, whose bars stay as they are. */
static calo_status deconvolve(calo_context *ctx, const calo_deblur_plan *plan,
                              const calo_image *whole, calo_rect inside, calo_image **sharp)
{
    if (inside.width < whole->width || inside.height < whole->height)
        CALO_TRY(calo_image_copy(ctx, whole, CALO_TYPE_AUTO, sharp));
    else
        CALO_TRY(calo_image_like(ctx, whole, (calo_layout){0}, sharp));
    calo_image part = calo_image_part(*sharp, inside);
    part.space = plan->image->space;
    return CALO_DISPATCH(calo_deconvolve)(ctx, plan, &part);
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_deblur_params *params = data;
    CALO_SCOPED calo_image *image = NULL;
    CALO_TRY(calo_image_share(ctx, inputs.images[0], &image));
    calo_rect inside;
    CALO_TRY(CALO_DISPATCH(calo_find_inside_bars)(ctx, image, &inside));
    *image = calo_image_part(image, inside);
    if (params->stored)
        calo_image_set_curve(image, calo_curve_gamma(1));
    CALO_SCOPED calo_deblur_plan plan = {.image = image, .method = params->method};
    plan.iterations = isnan(params->iterations) ? 0 : (int)params->iterations;
    CALO_SCOPED calo_found_blur found = {0};
    CALO_TRY(find_kernel(ctx, params, &found, &plan, result));
    if (params->save_kernel)
        CALO_TRY(save_kernel(ctx, plan.kernel, result));
    if (plan.kernel.width == 1 && plan.kernel.height == 1)
        return calo_image_share(ctx, inputs.images[0], &result->image);

    CALO_TRY(measure_faults(ctx, params, &plan, result));
    calo_stage(ctx, "deconvolving", 1);
    CALO_TRY(CALO_DISPATCH(calo_find_white)(ctx, &plan));
    return deconvolve(ctx, &plan, inputs.images[0], inside, &result->image);
}

const calo_op calo_deblur_op = {
    .name = "deblur",
    .summary = "undo camera shake, motion or a missed focus",
    .input_label = "PICTURE",
    .description =
        "Undoes a blur that is the same all over the picture. The kernel shows what the "
        "blur made of a point of light; if none is given, it is found from the picture. The noise is measured, and sets how much detail "
        "can be brought back.",
    .examples = "# a shaky hand\n"
                "calo deblur shaken.jpg -o sharp.jpg\n"
                "# a car that moved 21 pixels, 10 degrees above the level\n"
                "calo deblur car.jpg --kernel motion:21,10 -o sharp.jpg\n"
                "# a missed focus\n"
                "calo deblur portrait.jpg --kernel disc:4 -o sharp.jpg\n"
                "# the night sky, by the picture of one star\n"
                "calo deblur sky.tif --kernel star.png --method richardson-lucy -o sharp.tif\n",
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_deblur_params),
    .check = check,
    .run = run,
};

calo_deblur_params calo_deblur_defaults(void)
{
    calo_deblur_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_deblur(calo_context *ctx, const calo_image *image,
                        const calo_deblur_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_deblur_op, image, params, result);
}
