/* A noisy picture, and the model of its noise.
 *
 * Methods see the picture in orthonormal opponent channels: luma (R + G + B) / sqrt 3, then the
 * chromas (R - B) / sqrt 2 and (R - 2G + B) / sqrt 6. Grey is its own luma. */
#ifndef CALO_OPS_DENOISE_NOISE_H
#define CALO_OPS_DENOISE_NOISE_H

#include "core/block.h"

enum {
    CALO_NOISE_LEVELS = 5,
    CALO_NOISE_STEPS = 8,
    CALO_MID_GREY = CALO_NOISE_STEPS / 2,
};

/* Level l is the picture reduced l times by 2x2 means, and its figure is the RMS of the noise in
 * that level's orthonormal Haar details. White noise of sigma in each of R, G and B therefore has
 * sigma everywhere, while the samples of level l vary by sigma / 2^l. The figures are those from
 * before any clipping, and all of them follow brightness by one curve. */
typedef struct calo_noise {
    /* By level, opponent channel, and brightness in even steps from 0 to 1. White is 1. */
    float sigma[CALO_NOISE_LEVELS][3][CALO_NOISE_STEPS + 1];
    bool white; /* all the figures are the same, because the user gave one */
} calo_noise;

typedef struct calo_noisy {
    const calo_image *image;
    calo_noise noise;
    /* The noise in one sample before black and white cut it off. Zero: nothing to undo. */
    float clipped[2];
    /* Radiance is seen as asinh(light / knee) / range, mostly within 0 to 1. Zero: as it is. */
    float knee, range;
    float radius; /* of a method's window in pixels, if the user chose one; else zero */
    const struct calo_cover *cover; /* for what is transparent, or NULL: see hidden.h */
} calo_noisy;

/* Any area in opponent channels, with its alpha. Beyond the picture it is mirrored. */
calo_block calo_noisy_load(calo_tile *tile, const calo_noisy *noisy, calo_rect area)
    CALO_PER_ISA(calo_noisy_load);

/* The same for a block of the picture's stored values, in place. */
void calo_noisy_convert(const calo_noisy *noisy, calo_block *block)
    CALO_PER_ISA(calo_noisy_convert);

/* Stores the tile's part of a denoised block, which it spoils: back to RGB, and rid of the bias
 * that clipping gave the noise. The block has the alpha that was loaded. */
void calo_noisy_store(calo_tile *tile, const calo_noisy *noisy, calo_block *block, calo_image *to)
    CALO_PER_ISA(calo_noisy_store);

/* The brightness that the model goes by is the mean of R, G and B: luma times this. */
static inline float calo_brightness_per_luma(int colours)
{
    return colours == 3 ? 0.57735027f : 1;
}

/* Fills `sigma` with the figures for a plane of brightness, which it may replace. That should be a
 * local mean or a first estimate, so that the noise does not choose its own figure. */
void calo_noise_lookup(const calo_noise *noise, int level, int channel, calo_plane brightness,
                       calo_plane sigma) CALO_PER_ISA(calo_noise_lookup);

/* The same for one brightness. */
static inline float calo_noise_at(const calo_noise *noise, int level, int channel, float brightness)
{
    const float position = calo_clampf(brightness, 0, 1) * CALO_NOISE_STEPS;
    const int step = calo_mini((int)position, CALO_NOISE_STEPS - 1);
    const float *sigma = noise->sigma[level][channel];
    return calo_lerpf(sigma[step], sigma[step + 1], position - (float)step);
}

/* Turns a plane of luma into the model's curve: how much noise there is, as a multiple of that at
 * mid-grey. */
void calo_noise_follow(const calo_noisy *noisy, calo_plane luma) CALO_PER_ISA(calo_noise_follow);

/* The figure between levels, or beyond them that of the nearest. */
float calo_noise_between(const calo_noise *noise, float level, int channel, float brightness);

/* The standard deviation of a single sample, to which every level adds. */
float calo_noise_per_sample(const calo_noise *noise, int channel, float brightness);

/* The model whose figures are `mid_grey`, by level and channel, times `curve`, by brightness. */
calo_noise calo_noise_of(const float mid_grey[CALO_NOISE_LEVELS * 3],
                         const float curve[CALO_NOISE_STEPS + 1]);

/* Multiplies every figure. */
void calo_noise_scale(calo_noise *noise, float factor);

/* Sets `clipped` from the model. Only integer samples are taken to have been clipped. */
void calo_expect_clipping(calo_noisy *noisy);

/* Sets `knee` and `range`, if the picture is radiance. */
calo_status calo_choose_compression(calo_context *ctx, calo_noisy *noisy)
    CALO_PER_ISA(calo_choose_compression);

/* Measures all of `noisy` from its `image`. Any figure may be zero. */
calo_status calo_estimate_noise(calo_context *ctx, calo_noisy *noisy)
    CALO_PER_ISA(calo_estimate_noise);

#endif
