#include "ops/restore/denoise/methods.h"

#include "ops/restore/denoise/hidden.h"

static calo_denoiser *const methods[] = {
    [CALO_DENOISE_GAUSSIAN] = calo_denoise_gaussian,
    [CALO_DENOISE_MEDIAN] = calo_denoise_median,
    [CALO_DENOISE_BILATERAL] = calo_denoise_bilateral,
    [CALO_DENOISE_GUIDED] = calo_denoise_guided,
    [CALO_DENOISE_TV] = calo_denoise_tv,
    [CALO_DENOISE_WAVELET] = calo_denoise_wavelet,
    [CALO_DENOISE_DCT] = calo_denoise_dct,
    [CALO_DENOISE_NLM] = calo_denoise_nlm,
    [CALO_DENOISE_BM3D] = calo_denoise_bm3d,
    [CALO_DENOISE_LEARNED] = calo_denoise_learned,
    [CALO_DENOISE_QUICK_DCT] = calo_denoise_quick_dct,
    [CALO_DENOISE_LEARNED_TWICE] = calo_denoise_learned_twice,
};

calo_status calo_denoise_by(calo_context *ctx, calo_denoise_method method, const calo_noisy *noisy,
                            calo_image *to)
{
    CALO_SCOPED calo_cover *cover = NULL;
    CALO_TRY(calo_cover_new(ctx, noisy->image, &cover));
    calo_noisy visible = *noisy;
    visible.cover = cover;
    CALO_TRY(methods[method](ctx, &visible, to));
    return cover ? calo_restore_hidden(ctx, noisy->image, to) : CALO_OK;
}
