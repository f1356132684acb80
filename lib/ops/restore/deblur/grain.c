/* How much noise a blurred picture has, at each amount of light. */
#include <assert.h>
#include <math.h>

#include "ops/restore/deblur/deconvolve.h"
#include "ops/restore/denoise/noise.h"

/* Light is taken to be no darker than this share of white: an sRGB curve's slope falls a long way
 * below it, and a camera's noise does not. */
static const float display_darkest = 0.02f;

/* An estimated kernel is never exact enough for less. Tuned on shaken pictures without noise. */
static const float least_for_estimates = 0.55f / 255;

/* Rounding to 8 bits; and for finer samples, the least that the arithmetic of floats can bear. */
static float least_sigma(const calo_image *image)
{
    return (image->type == CALO_U8 ? 0.29f : 0.05f) / 255;
}

/* The value that the noise model goes by. */
static float seen_as(const calo_noisy *noisy, float light)
{
    if (noisy->knee > 0)
        return asinhf(light / noisy->knee) / noisy->range;
    return calo_curve_encode(&noisy->image->space.curve, light);
}

/* The light that one unit of that value is worth. */
static float slope_at(const calo_noisy *noisy, float light)
{
    const float nudge = 1.05f;
    if (noisy->knee == 0)
        light = calo_minf(light, 1 / nudge);
    const float rise = seen_as(noisy, nudge * light) - seen_as(noisy, light);
    return rise > 0 ? (nudge - 1) * light / rise : 1;
}

/* Demosaicing and compression leave little noise at the finest scale, but deconvolution amplifies
 * the next one as much. */
static float sigma_at(const calo_noisy *noisy, float brightness)
{
    const float finest = calo_noise_at(&noisy->noise, 0, 0, brightness);
    const float next = calo_noise_at(&noisy->noise, 1, 0, brightness);
    return calo_maxf(finest, (finest + next) / 2);
}

/* The figures are rounded as they are printed, so that giving them back makes the same picture. */
static void write_down(const calo_noisy *noisy, float least, calo_deblur_params *params)
{
    const double middle = fmaxf(sigma_at(noisy, 0.5f), least);
    params->sigma = round(100 * 255 * fmin(middle, 1)) / 100;
    params->noise_curve.count = CALO_GRAIN_KNOTS;
    for (int i = 0; i < CALO_GRAIN_KNOTS; i++) {
        const double sigma = fmaxf(sigma_at(noisy, (float)i / (CALO_GRAIN_KNOTS - 1)), least);
        params->noise_curve.values[i] = round(100 * fmin(sigma / middle, CALO_MOST_GRAIN)) / 100;
    }
}

/* The same at every scale. */
static calo_noise noise_from(const calo_deblur_params *params)
{
    static_assert(CALO_GRAIN_KNOTS == CALO_NOISE_STEPS + 1, "one curve serves both");
    float bands[3 * CALO_NOISE_LEVELS], curve[CALO_GRAIN_KNOTS];
    for (int i = 0; i < CALO_COUNT(bands); i++)
        bands[i] = (float)params->sigma / 255;
    for (int i = 0; i < CALO_COUNT(curve); i++)
        curve[i] = params->noise_curve.count ? (float)params->noise_curve.values[i] : 1;
    return calo_noise_of(bands, curve);
}

calo_status calo_model_grain(calo_context *ctx, calo_deblur_params *params, calo_deblur_plan *plan)
{
    calo_noisy noisy = {plan->image};
    const float least = least_sigma(plan->image);
    if (isnan(params->sigma)) {
        CALO_TRY(CALO_DISPATCH(calo_estimate_noise)(ctx, &noisy));
        write_down(&noisy, plan->inexact ? least_for_estimates : least, params);
    } else {
        CALO_TRY(CALO_DISPATCH(calo_choose_compression)(ctx, &noisy));
    }
    noisy.noise = noise_from(params);
    calo_grain *grain = &plan->grain;
    grain->sigma = calo_maxf(sigma_at(&noisy, 0.5f), least);
    grain->darkest = noisy.knee > 0 ? noisy.knee / 4 : display_darkest;
    for (int i = 0; i <= CALO_GRAIN_STEPS; i++) {
        const float light = grain->darkest * exp2f((float)i * CALO_GRAIN_STOPS / CALO_GRAIN_STEPS);
        const float stored = calo_maxf(sigma_at(&noisy, seen_as(&noisy, light)), least);
        grain->by_light[i] = stored * slope_at(&noisy, light);
    }
    return CALO_OK;
}
