/* The denoising methods. Each is a file with one of these functions, a row in methods.c and a
 * choice in denoise.c. It runs its own tiles, between calo_noisy_load and calo_noisy_store. */
#ifndef CALO_OPS_DENOISE_METHODS_H
#define CALO_OPS_DENOISE_METHODS_H

#include <calotype/denoise.h>

#include "ops/restore/denoise/noise.h"

/* `to` has the picture's size and channels. */
typedef calo_status calo_denoiser(calo_context *ctx, const calo_noisy *noisy, calo_image *to);

calo_denoiser calo_denoise_gaussian CALO_PER_ISA(calo_denoise_gaussian);
calo_denoiser calo_denoise_nlm CALO_PER_ISA(calo_denoise_nlm);
calo_denoiser calo_denoise_bm3d CALO_PER_ISA(calo_denoise_bm3d);
calo_denoiser calo_denoise_median CALO_PER_ISA(calo_denoise_median);
calo_denoiser calo_denoise_bilateral CALO_PER_ISA(calo_denoise_bilateral);
calo_denoiser calo_denoise_guided CALO_PER_ISA(calo_denoise_guided);
calo_denoiser calo_denoise_tv CALO_PER_ISA(calo_denoise_tv);
calo_denoiser calo_denoise_wavelet CALO_PER_ISA(calo_denoise_wavelet);
calo_denoiser calo_denoise_quick_dct CALO_PER_ISA(calo_denoise_quick_dct);
calo_denoiser calo_denoise_dct CALO_PER_ISA(calo_denoise_dct);
calo_denoiser calo_denoise_learned CALO_PER_ISA(calo_denoise_learned);
calo_denoiser calo_denoise_learned_twice CALO_PER_ISA(calo_denoise_learned_twice);

/* What `dct` is for white noise. */
calo_denoiser calo_denoise_dct_pyramid CALO_PER_ISA(calo_denoise_dct_pyramid);

/* Runs a method, on the visible colours alone. */
calo_status calo_denoise_by(calo_context *ctx, calo_denoise_method method, const calo_noisy *noisy,
                            calo_image *to) CALO_PER_ISA(calo_denoise_by);

#endif
