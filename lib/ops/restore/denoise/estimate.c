#include <math.h>

#include "core/copy.h"
#include "math/quantile.h"
#include "ops/restore/bars.h"
#include "ops/restore/denoise/survey.h"

/* Light is logarithmic from the shadows up, so that one curve spans all its stops. It stays linear
 * where noise would carry it through zero. */
calo_status calo_choose_compression(calo_context *ctx, calo_noisy *noisy)
{
    const float shadows = 0.02f, highlights = 0.98f, sigmas = 4, dimmest = 1e-15f, widest = 1e5f;
    noisy->knee = noisy->range = 0;
    if (noisy->image->kind != CALO_RADIANCE)
        return CALO_OK;
    CALO_SCOPED calo_noise_survey *survey = NULL;
    CALO_TRY(calo_survey_noise(ctx, noisy, &survey));
    if (survey->count == 0)
        return CALO_OK;
    CALO_SCOPED float *light = calo_alloc(ctx, survey->count, sizeof *light);
    if (!light)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < survey->count; i++) {
        const calo_surveyed *patch = &survey->patches[i];
        light[i] = fabsf(patch->brightness) + sigmas * sqrtf(patch->bands[0][0].energy);
    }
    noisy->knee = calo_maxf(calo_select_quantile(light, survey->count, shadows), dimmest);
    const float top = calo_select_quantile(light, survey->count, highlights);
    noisy->range = asinhf(calo_clampf(top / noisy->knee, 1, widest));
    return CALO_OK;
}

calo_status calo_estimate_noise(calo_context *ctx, calo_noisy *noisy)
{
    CALO_TRY(calo_choose_compression(ctx, noisy));
    calo_rect area;
    CALO_TRY(calo_find_inside_bars(ctx, noisy->image, &area));
    float jpeg_step;
    CALO_TRY(calo_find_jpeg_step(ctx, noisy->image, &area, &jpeg_step));
    const calo_image part = calo_image_part(noisy->image, area);
    const calo_noisy inside = {&part, .knee = noisy->knee, .range = noisy->range};
    CALO_SCOPED calo_noise_survey *survey = NULL;
    CALO_TRY(calo_survey_noise(ctx, &inside, &survey));
    noisy->noise = (calo_noise){0};
    /* In less than a patch, nothing tells noise from a drawing. */
    const int64_t pixels = (int64_t)area.width * area.height;
    if (survey->count > 0 && pixels >= CALO_SURVEY_SIDE * CALO_SURVEY_SIDE)
        CALO_TRY(calo_fit_noise(ctx, survey, jpeg_step, &noisy->noise));
    calo_expect_clipping(noisy);
    return CALO_OK;
}
