/* A blur as it acts on a block that is taken to repeat: a factor for each frequency. */
#ifndef CALO_OPS_DEBLUR_OPTICS_H
#define CALO_OPS_DEBLUR_OPTICS_H

#include <math.h>

#include "math/convolve.h"

/* A block for CALO_SCOPED. Its planes are real factors, laid out as calo_spectrum_parts. */
typedef struct calo_optics {
    calo_fft_plan *fft;
    calo_spectrum blur;
    calo_plane power;     /* the blur's squared magnitude */
    calo_plane roughness; /* the gradient's */
    calo_spectrum spread; /* of a sample's variance over the sharpened picture; it sums to 1 */
    int length;           /* the kernel's longer side */
    float echo;           /* the share of `spread` that lies more than two lengths away */
} calo_optics;

calo_status calo_optics_new(calo_context *ctx, calo_plane kernel, int width, int height,
                            calo_optics **optics) CALO_PER_ISA(calo_optics_new);

/* Wiener's filter, in place. `caution` is the variance of the noise over that of the gradients. */
void calo_optics_invert(const calo_optics *optics, float caution, calo_spectrum spectrum)
    CALO_PER_ISA(calo_optics_invert);

/* The squared gain of a difference between neighbours, at a frequency in cycles a pixel. */
static inline float calo_difference_power(float frequency)
{
    return 2 - 2 * cosf(2 * (float)M_PI * frequency);
}

static inline float calo_bin_power(calo_bin bin)
{
    return bin.real * bin.real + bin.imaginary * bin.imaginary;
}

#endif
