#include <math.h>

#include "math/quantile.h"
#include "ops/restore/denoise/survey.h"

calo_status calo_choose_compression(calo_context *ctx, calo_noisy *noisy)
{
    /* The shadows stay linear, as long as they are within some 16 stops of the highlights. */
    const float shadows = 0.25f, highlights = 0.995f, deepest = 1.5e-5f, dimmest = 1e-15f;
    noisy->knee = noisy->range = 0;
    if (noisy->image->kind != CALO_RADIANCE)
        return CALO_OK;
    CALO_SCOPED calo_survey *survey = NULL;
    CALO_TRY(calo_survey_noise(ctx, noisy, &survey));
    if (survey->count == 0)
        return CALO_OK;
    CALO_SCOPED float *light = calo_alloc(ctx, survey->count, sizeof *light);
    if (!light)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < survey->count; i++)
        light[i] = fabsf(survey->patches[i].brightness);
    const float top = calo_maxf(calo_select_quantile(light, survey->count, highlights), dimmest);
    noisy->knee = calo_maxf(calo_select_quantile(light, survey->count, shadows), deepest * top);
    noisy->range = asinhf(top / noisy->knee);
    return CALO_OK;
}

calo_status calo_estimate_noise(calo_context *ctx, calo_noisy *noisy)
{
    CALO_TRY(calo_choose_compression(ctx, noisy));
    CALO_SCOPED calo_survey *survey = NULL;
    CALO_TRY(calo_survey_noise(ctx, noisy, &survey));
    noisy->noise = (calo_noise){0};
    if (survey->count > 0) {
        float jpeg_step;
        CALO_TRY(calo_find_jpeg_step(ctx, noisy->image, &jpeg_step));
        CALO_TRY(calo_fit_noise(ctx, survey, jpeg_step, &noisy->noise));
    }
    calo_expect_clipping(noisy);
    return CALO_OK;
}
