#include <math.h>

#include "core/operation.h"
#include "core/text.h"
#include "ops/restore/denoise/burst.h"
#include "ops/restore/denoise/methods.h"

#define AT(field) offsetof(calo_denoise_params, field)

enum {
    BANDS = 3 * CALO_NOISE_LEVELS,
    KNOTS = CALO_NOISE_STEPS + 1,
    MOST_NOISE = 10000,
};

static const calo_choice methods[] = {
    {"gaussian", CALO_DENOISE_GAUSSIAN, "a plain blur"},
    {"median", CALO_DENOISE_MEDIAN, "the middle value of a square: for specks and hot pixels"},
    {"bilateral", CALO_DENOISE_BILATERAL, "a blur that stops at edges"},
    {"guided", CALO_DENOISE_GUIDED, "the same by local linear fits"},
    {"tv", CALO_DENOISE_TV, "total variation: flat areas with sharp edges"},
    {"wavelet", CALO_DENOISE_WAVELET, "thresholds Haar's wavelets at every shift"},
    {"dct", CALO_DENOISE_DCT, "multi-scale sliding DCT"},
    {"quick-dct", CALO_DENOISE_QUICK_DCT, "its light form, even with --sigma: quick and good"},
    {"nlm", CALO_DENOISE_NLM, "non-local means: averages patches that look alike"},
    {"bm3d", CALO_DENOISE_BM3D, "filters stacks of similar blocks; the best without a network"},
    {"learned", CALO_DENOISE_LEARNED,
     "a small built-in network, mixed with quick-dct where the noise is faint"},
    {"learned-twice", CALO_DENOISE_LEARNED_TWICE,
     "the mean of that for the picture upright and on its side: a little cleaner"},
    {"auto", CALO_DENOISE_LEARNED_TWICE},
    {"best", CALO_DENOISE_LEARNED_TWICE},
    {"fast", CALO_DENOISE_QUICK_DCT},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "the algorithm"},
    {"sigma", CALO_PARAM_NUMBER, AT(sigma), "auto", 0, 255, .unit = "LEVELS",
     .help =
         "white noise of this standard deviation, of 255; gives each method its paper's settings"},
    {"strength", CALO_PARAM_NUMBER, AT(strength), "1", 0, 10, .unit = "FACTOR",
     .help = "multiplies the noise: more is smoother, less leaves some grain"},
    {"radius", CALO_PARAM_NUMBER, AT(radius), "auto", 0.1, 8, .unit = "PIXELS",
     .help = "the sigma of gaussian and bilateral; the window's radius in median and guided"},
    {"noise", CALO_PARAM_NUMBERS, AT(noise), NULL, 0, MOST_NOISE, .count = BANDS, .unit = "LEVELS",
     .help = "the noise at mid-grey as -v prints it: luma and two chromas at each of five scales"},
    {"noise-curve", CALO_PARAM_NUMBERS, AT(noise_curve), NULL, 0, MOST_NOISE, .count = KNOTS,
     .unit = "FACTORS", .help = "multiplies --noise, at nine brightnesses from black to white"},
    {"burst", CALO_PARAM_FLAG, AT(burst), .gathers = true,
     .help = "the inputs are hand-held frames of one scene: align and average them first"},
    {0},
};

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_denoise_params *params = untyped;
    if (params->noise.count && !isnan(params->sigma))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--sigma and --noise both say how much noise there "
                         "is; give one of them");
    if (params->noise_curve.count && !params->noise.count)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--noise-curve multiplies --noise; give that as well");
    if (!isnan(params->radius) && params->method > CALO_DENOISE_GUIDED)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--radius is for the methods gaussian, median, bilateral and guided; "
                         "choose one of them, or use --strength");
    return CALO_OK;
}

static calo_noise given_noise(const calo_denoise_params *params)
{
    float bands[BANDS], curve[KNOTS];
    for (int i = 0; i < BANDS; i++)
        bands[i] = (float)(params->noise.count ? params->noise.values[i] : params->sigma) / 255;
    for (int i = 0; i < KNOTS; i++)
        curve[i] = params->noise_curve.count ? (float)params->noise_curve.values[i] : 1;
    calo_noise noise = calo_noise_of(bands, curve);
    noise.white = !params->noise.count;
    return noise;
}

static void record_noise(const calo_noise *noise, calo_result *result)
{
    char bands[256] = "", curve[256] = "";
    for (int i = 0; i < BANDS; i++)
        calo_append(bands, sizeof bands, ",%.3g",
                    fmin(255 * noise->sigma[i / 3][i % 3][CALO_MID_GREY], MOST_NOISE));
    const float *luma = noise->sigma[0][0];
    for (int i = 0; i < KNOTS; i++)
        calo_append(curve, sizeof curve, ",%.3g",
                    luma[CALO_MID_GREY] > 0 ? fmin(luma[i] / luma[CALO_MID_GREY], MOST_NOISE) : 1);
    calo_estimated(result, "--noise %s --noise-curve %s", bands + 1, curve + 1);
}

static void scale_noise(float factor, calo_noisy *noisy)
{
    calo_noise_scale(&noisy->noise, factor);
    /* Smoothing more makes no more bias. */
    for (int end = 0; end < 2; end++)
        noisy->clipped[end] *= calo_minf(factor, 1);
}

static bool is_measured(const calo_denoise_params *params)
{
    return isnan(params->sigma) && !params->noise.count;
}

/* Finds the noise that the method is to remove. */
static calo_status model_noise(calo_context *ctx, const calo_denoise_params *params,
                               calo_noisy *noisy, calo_result *result)
{
    if (is_measured(params)) {
        calo_stage(ctx, "measuring the noise", 0.03);
        CALO_TRY(CALO_DISPATCH(calo_estimate_noise)(ctx, noisy));
        record_noise(&noisy->noise, result);
    } else {
        if (params->noise.count)
            CALO_TRY(CALO_DISPATCH(calo_choose_compression)(ctx, noisy));
        noisy->noise = given_noise(params);
        calo_expect_clipping(noisy);
    }
    scale_noise((float)params->strength, noisy);
    noisy->radius = isnan(params->radius) ? 0 : (float)params->radius;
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
    CALO_TRY(CALO_DISPATCH(calo_denoise_by)(ctx, CALO_DENOISE_QUICK_DCT, noisy, calm));
    calo_stage(ctx, "averaging", 0.2);
    CALO_TRY(CALO_DISPATCH(calo_average_burst)(ctx, burst, calm, *mean));

    calo_denoise_params remaining = *params;
    remaining.sigma /= sqrt(burst->count);
    for (int i = 0; i < remaining.noise.count; i++)
        remaining.noise.values[i] /= sqrt(burst->count);
    *noisy = (calo_noisy){*mean};
    CALO_TRY(model_noise(ctx, &remaining, noisy, &(calo_result){0}));
    if (is_measured(params) && first.knee == 0) { /* radiance is on another scale in a burst */
        (CALO_DISPATCH(calo_limit_burst_noise))(burst, &first.noise, (float)params->strength,
                                                &noisy->noise);
    }
    noisy->clipped[0] = first.clipped[0];
    noisy->clipped[1] = first.clipped[1];
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_denoise_params *params = data;
    calo_noisy noisy = {inputs.images[0]};
    if (inputs.count == 1 && params->method == CALO_DENOISE_MEDIAN && !isnan(params->radius))
        noisy.radius = (float)params->radius; /* all that the noise would have decided */
    else
        CALO_TRY(model_noise(ctx, params, &noisy, result));
    CALO_SCOPED calo_image *mean = NULL;
    if (inputs.count > 1)
        CALO_TRY(average(ctx, inputs, params, &noisy, &mean));

    calo_stage(ctx, "denoising", 1);
    if (params->strength == 0)
        return calo_image_share(ctx, noisy.image, &result->image);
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
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_denoise_params),
    .check = check,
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
