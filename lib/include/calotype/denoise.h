/* Denoising. */
#ifndef CALOTYPE_DENOISE_H
#define CALOTYPE_DENOISE_H

#include <calotype/operation.h>

typedef enum calo_denoise_method {
    CALO_DENOISE_GAUSSIAN,
    CALO_DENOISE_MEDIAN,
    CALO_DENOISE_BILATERAL,
    CALO_DENOISE_GUIDED,
    CALO_DENOISE_TV,
    CALO_DENOISE_WAVELET,
    CALO_DENOISE_DCT,
    CALO_DENOISE_NLM,
    CALO_DENOISE_BM3D,
    CALO_DENOISE_LEARNED,
    CALO_DENOISE_QUICK_DCT, /* as DCT is for measured noise, whether or not sigma is given */
    CALO_DENOISE_LEARNED_TWICE,
} calo_denoise_method;

typedef struct calo_denoise_params {
    calo_denoise_method method;

    /* The standard deviation of white noise in each channel, where white is 255. More is smoother.
     * CALO_AUTO: the noise is measured, for each channel, scale and brightness. */
    double sigma;
    double strength; /* multiplies the noise, given or measured: more is smoother, 0 does nothing */
    bool burst;      /* the inputs are frames of one scene; calo_denoise_burst sets it */

    /* In place of `sigma`, a whole model, as the estimates give it. At mid-grey, where white is
     * 255: luma, red minus blue and magenta minus green, at each of five scales from the finest. */
    calo_numbers noise;
    calo_numbers noise_curve; /* its factors at nine even steps from black to white; empty: all 1 */

    /* Pixels, for the first four methods; more is smoother. It is the Gaussian's sigma for gaussian
     * and bilateral, and is rounded up to the window's radius for median and guided. */
    double radius;
} calo_denoise_params;

CALO_API calo_denoise_params calo_denoise_defaults(void);

/* Works on the stored values. Alpha is kept as it is. */
CALO_API calo_status calo_denoise(calo_context *ctx, const calo_image *image,
                                  const calo_denoise_params *params, calo_result *result);

/* From frames of one size, whatever `burst` says. The first sets the geometry and the exposure, and
 * `sigma` is the noise in each. */
CALO_API calo_status calo_denoise_burst(calo_context *ctx, calo_frames frames,
                                        const calo_denoise_params *params, calo_result *result);

CALO_API const calo_op calo_denoise_op;

#endif
