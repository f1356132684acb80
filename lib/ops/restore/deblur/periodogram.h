/* The power that a patch of a blurred picture has at each frequency, beside what a kernel would let
 * through. For files in `simd_sources`. */
#ifndef CALO_OPS_DEBLUR_PERIODOGRAM_H
#define CALO_OPS_DEBLUR_PERIODOGRAM_H

#include "core/block.h"
#include "ops/restore/deblur/optics.h"

/* The most, up to `wanted`, that a picture's side holds in whole vectors and that suits the FFT.
 * Zero if the kernel is as long. */
int calo_patch_side(int length, int kernel_side, int wanted) CALO_PER_ISA(calo_patch_side);

/* Whether a block from calo_load_light obeys the blur: all of it shown, and little clipped. */
bool calo_patch_is_sound(const calo_image *image, const calo_block *block)
    CALO_PER_ISA(calo_patch_is_sound);

/* Takes `mean` from a patch, and fades it towards its edges. White noise keeps its power, times
 * the square of `gain`. */
void calo_fade_patch(calo_tile *tile, calo_plane patch, float mean, float gain)
    CALO_PER_ISA(calo_fade_patch);

/* The mean power in the highest quarter of the frequencies, both ways, where a blur leaves little
 * but noise. */
float calo_noise_power(calo_spectrum spectrum) CALO_PER_ISA(calo_noise_power);

/* Fading a patch mixes each frequency with its neighbours, which fills in the kernel's zeros. */
float calo_leaked_power(calo_spectrum blur, int u, int v) CALO_PER_ISA(calo_leaked_power);

/* Frequencies at which the scene's power is one level times `falloff`. The arrays have room for
 * whole vectors. */
typedef struct calo_band {
    int count;
    float *seen; /* where the noise has 1 */
    float *kernel, *falloff;
    float *weight; /* of each in the misfit */
} calo_band;

/* An empty one. `room` is a multiple of CALO_MAX_LANES. */
calo_band calo_band_new(calo_tile *tile, int room) CALO_PER_ISA(calo_band_new);

/* What may be in the picture where the kernel lets nothing through. */
typedef struct calo_account {
    float error, noise; /* the noise's power is 1 if it was measured rightly */
} calo_account;

/* How far what was seen lies from level * falloff * (kernel + error^2) + noise, at the best level.
 * The search for that starts at `level`. */
float calo_band_misfit(const calo_band *band, calo_account guess, float level)
    CALO_PER_ISA(calo_band_misfit);

#endif
