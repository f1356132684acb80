/* How much noise a blurred picture has, at each amount of light. */
#include <math.h>

#include "core/operation.h"
#include "ops/restore/deblur/deconvolve.h"
#include "ops/restore/denoise/noise.h"

/* Any less, and the rounding of floats is what gets amplified. */
static const float least_sigma = 0.05f / 255;

/* The value that the noise model goes by. */
static float seen_as(const calo_noisy *noisy, float light)
{
    if (noisy->knee > 0)
        return asinhf(light / noisy->knee) / noisy->range;
    return calo_curve_encode(&noisy->image->space.curve, calo_minf(light, 1));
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

calo_status calo_deblur_model_noise(calo_context *ctx, double sigma, calo_deblur_plan *plan,
                                    calo_result *result)
{
    calo_noisy noisy = {plan->image};
    if (isnan(sigma)) {
        calo_stage(ctx, "measuring the noise", 0.03);
        CALO_TRY(CALO_DISPATCH(calo_estimate_noise)(ctx, &noisy));
        sigma = 255 * calo_noise_at(&noisy.noise, 0, 0, 0.5f);
        calo_estimated(result, "--sigma %.3g", sigma);
    }
    calo_grain *grain = &plan->grain;
    grain->sigma = calo_maxf((float)sigma / 255, least_sigma);
    grain->darkest = noisy.knee > 0 ? noisy.knee / 4 : 1.f / 256;
    for (int i = 0; i <= CALO_GRAIN_STEPS; i++) {
        const float light = grain->darkest * exp2f((float)i * CALO_GRAIN_STOPS / CALO_GRAIN_STEPS);
        grain->by_light[i] = grain->sigma * slope_at(&noisy, light);
    }
    return CALO_OK;
}
