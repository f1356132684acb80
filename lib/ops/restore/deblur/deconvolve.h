/* Deconvolution of a picture by a kernel that is known.
 *
 * A constant in this folder that is said to be tuned was fitted to 11 photographs under simulated
 * shake: with light, medium and heavy noise, linear and sRGB, as JPEG, and with faulty kernels. */
#ifndef CALO_OPS_DEBLUR_DECONVOLVE_H
#define CALO_OPS_DEBLUR_DECONVOLVE_H

#include <calotype/deblur.h>

#include "core/block.h"

enum {
    CALO_GRAIN_STOPS = 32,
    CALO_GRAIN_STEPS = 8 * CALO_GRAIN_STOPS,
    CALO_GRAIN_KNOTS = 9,   /* the factors in a noise curve */
    CALO_MOST_GRAIN = 1000, /* and the largest of them */
};

/* The noise. The methods' priors are stated in stored values, which the eye sees about evenly, but
 * they work in linear light, where bright parts have more noise and more contrast alike. */
typedef struct calo_grain {
    float sigma; /* in stored values at mid-grey, where white is 1 */
    /* In linear light, at even steps of the logarithm of light from `darkest` up. */
    float darkest, by_light[CALO_GRAIN_STEPS + 1];
} calo_grain;

typedef struct calo_deblur_plan {
    calo_plane kernel; /* first, for CALO_SCOPED; see math/kernel.h */
    bool inexact;      /* the kernel is an estimate */
    const calo_image *image;
    calo_deblur_method method;
    int iterations; /* 0: the method's own number */
    calo_grain grain;
    float white;        /* the light beyond which things count as lamps */
    float kernel_error; /* the RMS error of the kernel's spectrum, whose peak is 1 */
} calo_deblur_plan;

/* Fills in the plan's grain, from `sigma` and `noise_curve`. If `sigma` is NaN, both are first
 * measured in the picture. */
calo_status calo_model_grain(calo_context *ctx, calo_deblur_params *params, calo_deblur_plan *plan);

/* Then its `kernel_error`. */
calo_status calo_measure_mismatch(calo_context *ctx, calo_deblur_plan *plan)
    CALO_PER_ISA(calo_measure_mismatch);

/* And its `white`. */
calo_status calo_find_white(calo_context *ctx, calo_deblur_plan *plan)
    CALO_PER_ISA(calo_find_white);

calo_status calo_deconvolve(calo_context *ctx, const calo_deblur_plan *plan, calo_image *to)
    CALO_PER_ISA(calo_deconvolve);

#endif
