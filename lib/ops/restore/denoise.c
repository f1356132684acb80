#include <math.h>

#include "core/operation.h"
#include "ops/restore/denoise/burst.h"
#include "ops/restore/denoise/methods.h"

#define AT(field) offsetof(calo_denoise_params, field)

static const calo_choice methods[] = {
    {"gaussian", CALO_DENOISE_GAUSSIAN, "a plain blur"},
    {"nlm", CALO_DENOISE_NLM, "non-local means: averages patches that look alike"},
    {"bm3d", CALO_DENOISE_BM3D, "filters stacks of similar blocks; the best without a network"},
    {"auto", CALO_DENOISE_GAUSSIAN},
    {"best", CALO_DENOISE_GAUSSIAN},
    {"fast", CALO_DENOISE_GAUSSIAN},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "the algorithm"},
    {"sigma", CALO_PARAM_NUMBER, AT(sigma), "auto", 0, 255, .unit = "LEVELS",
     .help = "take the noise for white, of this standard deviation where white is 255"},
    {"strength", CALO_PARAM_NUMBER, AT(strength), "1", 0, 10, .unit = "FACTOR",
     .help = "multiplies the noise: more is smoother, less leaves some grain"},
    {"burst", CALO_PARAM_FLAG, AT(burst), .gathers = true,
     .help = "the inputs are hand-held frames of one scene: align and average them first"},
    {0},
};

static void assume_white(float sigma, calo_noisy *noisy)
{
    for (int level = 0; level < CALO_NOISE_LEVELS; level++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i <= CALO_NOISE_STEPS; i++)
                noisy->noise.sigma[level][c][i] = sigma;
    noisy->noise.white = true;
    if (noisy->image->type != CALO_F32)
        noisy->clipped[0] = noisy->clipped[1] = sigma;
}

static void scale_noise(float factor, calo_noise *noise)
{
    for (int level = 0; level < CALO_NOISE_LEVELS; level++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i <= CALO_NOISE_STEPS; i++)
                noise->sigma[level][c][i] *= factor;
}

/* Finds the noise that the method is to remove. */
static calo_status model_noise(calo_context *ctx, const calo_denoise_params *params,
                               calo_noisy *noisy, calo_result *result)
{
    if (isnan(params->sigma)) {
        calo_stage(ctx, "measuring the noise", 0.1);
        CALO_TRY(CALO_DISPATCH(calo_estimate_noise)(ctx, noisy));
        calo_estimated(result, "--sigma %.3g", 255 * calo_noise_at(&noisy->noise, 0, 0, 0.5f));
    } else {
        assume_white((float)params->sigma / 255, noisy);
    }
    scale_noise((float)params->strength, &noisy->noise);
    return CALO_OK;
}

/* Makes the mean of a burst, and turns `noisy` from the first frame into that. */
static calo_status average(calo_context *ctx, calo_frames frames, const calo_denoise_params *params,
                           calo_noisy *noisy, calo_image **mean)
{
    CALO_SCOPED calo_burst *burst = NULL;
    CALO_TRY(CALO_DISPATCH(calo_burst_new)(ctx, frames, 0.2, &burst));
    if (burst->count == 1)
        return CALO_OK;
    const calo_noisy first = *noisy;
    const calo_layout deep = {.type = first.image->type == CALO_F32 ? CALO_F32 : CALO_U16};
    CALO_SCOPED calo_image *calm = NULL;
    CALO_TRY(calo_image_like(ctx, first.image, deep, &calm));
    CALO_TRY(calo_image_like(ctx, first.image, deep, mean));
    (*mean)->meta.deep = true;

    /* Averaging keeps the bias that clipping gave each frame, so that is undone once, last. */
    calo_stage(ctx, "denoising the first frame", 0.1);
    noisy->clipped[0] = noisy->clipped[1] = 0;
    CALO_TRY(CALO_DISPATCH(calo_denoise_by)(ctx, CALO_DENOISE_GAUSSIAN, noisy, calm));
    calo_stage(ctx, "averaging", 0.2);
    CALO_TRY(CALO_DISPATCH(calo_average_burst)(ctx, burst, calm, *mean));

    calo_denoise_params remaining = *params;
    remaining.sigma /= sqrt(burst->count);
    *noisy = (calo_noisy){*mean};
    CALO_TRY(model_noise(ctx, &remaining, noisy, &(calo_result){0}));
    noisy->clipped[0] = first.clipped[0];
    noisy->clipped[1] = first.clipped[1];
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_denoise_params *params = data;
    calo_noisy noisy = {inputs.images[0]};
    CALO_TRY(model_noise(ctx, params, &noisy, result));
    CALO_SCOPED calo_image *mean = NULL;
    if (inputs.count > 1)
        CALO_TRY(average(ctx, inputs, params, &noisy, &mean));

    calo_stage(ctx, "denoising", 1);
    CALO_TRY(calo_image_like(ctx, noisy.image, (calo_layout){0}, &result->image));
    return CALO_DISPATCH(calo_denoise_by)(ctx, params->method, &noisy, result->image);
}

const calo_op calo_denoise_op = {
    .name = "denoise",
    .summary = "remove noise from a photograph",
    .input_label = "PICTURE",
    .description = "Measures the noise at each brightness and scale, in luma and in colour, and "
                   "removes that much. A clean picture stays as it is.",
    .examples = "# a photograph taken in poor light\n"
                "calo denoise night.jpg -o clean.jpg\n"
                "# a whole shoot, quickly, leaving a little grain\n"
                "calo denoise shoot/*.jpg --method fast --strength 0.7 -o clean/\n"
                "# several shots in a row, into one\n"
                "calo denoise --burst IMG_71*.jpg -o clean.tif\n",
    .params = table,
    .params_size = sizeof(calo_denoise_params),
    .run = run,
};

calo_denoise_params calo_denoise_defaults(void)
{
    calo_denoise_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_denoise(calo_context *ctx, const calo_image *image,
                         const calo_denoise_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_denoise_op, image, params, result);
}

calo_status calo_denoise_burst(calo_context *ctx, calo_frames frames,
                               const calo_denoise_params *params, calo_result *result)
{
    calo_denoise_params own = params ? *params : calo_denoise_defaults();
    own.burst = true;
    return calo_run(ctx, &calo_denoise_op, frames, &own, result);
}
