/* Deblurring: undoing camera shake, motion or a missed focus. */
#ifndef CALOTYPE_DEBLUR_H
#define CALOTYPE_DEBLUR_H

#include <calotype/file.h>
#include <calotype/operation.h>

typedef enum calo_deblur_method {
    CALO_DEBLUR_DCT, /* deconvolution and a sliding-DCT denoiser in turn */
    CALO_DEBLUR_WIENER,
    CALO_DEBLUR_RICHARDSON_LUCY,
    CALO_DEBLUR_TV,
    CALO_DEBLUR_HYPER_LAPLACIAN,
    CALO_DEBLUR_LEARNED, /* as DCT, and then the denoising network */
} calo_deblur_method;

/* What to look for when there is no kernel. */
typedef enum calo_deblur_cause {
    CALO_DEBLUR_ANY,      /* either of the others, or nothing if the picture is sharp */
    CALO_DEBLUR_SHAKE,    /* the best trail that can be found, however doubtful */
    CALO_DEBLUR_SOFTNESS, /* a Gaussian that may be stretched: quick */
} calo_deblur_cause;

typedef struct calo_deblur_params {
    /* What a point of light at (width / 2, height / 2) became, at any scale. NULL: estimate it. */
    const calo_image *kernel;
    calo_deblur_method method;
    double sigma;        /* the noise, where white is 255: smoother and softer */
    double kernel_error; /* the RMS error of the kernel's spectrum, 0 to 1: softer, with less
                            ringing */
    double iterations;   /* Richardson-Lucy grows sharper and noisier; the others settle */
    bool
        save_kernel; /* asks for an extra: the kernel as a text, and as a picture whose peak is 1 */
    calo_deblur_cause cause;
    double max_shake; /* in pixels: finds longer shakes, and is more easily misled by patterns */
    /* Multiplies `sigma`, at nine even steps from black to white; empty: all 1. */
    calo_numbers noise_curve;
    bool stored; /* the blur mixed the stored values, not their light */
} calo_deblur_params;

CALO_API calo_deblur_params calo_deblur_defaults(void);

/* Works in linear light, unless `stored` is set or found to fit better. Alpha is kept as it is. */
CALO_API calo_status calo_deblur(calo_context *ctx, const calo_image *image,
                                 const calo_deblur_params *params, calo_result *result);
CALO_API const calo_op calo_deblur_op;

/* The kernel that a user means by a text: "gaussian:SIGMA", "disc:RADIUS", "motion:LENGTH,ANGLE",
 * or a file that holds a matrix of numbers or a picture. It is grey and float, has odd sides, and
 * sums to 1. Of `options`, which may be NULL, only `accept` counts. */
CALO_API calo_status calo_load_kernel(calo_context *ctx, const char *file_or_formula,
                                      const calo_load_options *options, calo_image **kernel);

#endif
