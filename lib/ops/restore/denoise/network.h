/* The denoising network, a small U-Net; see docs/models.md. It works on 2x2 blocks of the opponent
 * channels: in come each channel's four samples and four maps of the noise, and out go twelve
 * corrections. */
#ifndef CALO_OPS_DENOISE_NETWORK_H
#define CALO_OPS_DENOISE_NETWORK_H

#include "core/block.h"
#include "math/network.h"

enum {
    CALO_DENOISER_VALUES = 12,
    /* These follow the values: fine and coarse luma, then fine and coarse chroma. */
    CALO_DENOISER_MAPS = 4,
};

calo_status calo_denoiser_load(calo_context *ctx, int colours, int turns, calo_network **network)
    CALO_PER_ISA(calo_denoiser_load);

/* Grey is shown as the luma of a colour picture, so its maps need this factor. */
static inline float calo_denoiser_gain(int colours)
{
    return colours == 1 ? 1.7320508f : 1;
}

/* The pixels of an area of blocks. */
static inline calo_rect calo_denoiser_pixels(calo_rect blocks)
{
    return (calo_rect){2 * blocks.x, 2 * blocks.y, 2 * blocks.width, 2 * blocks.height};
}

/* Fills in a strip's values from its pixels. */
void calo_denoiser_show(const calo_block *pixels, const calo_plane *inputs)
    CALO_PER_ISA(calo_denoiser_show);

/* Adds a strip's outputs to its pixels. */
void calo_denoiser_correct(const calo_plane *outputs, const calo_block *pixels)
    CALO_PER_ISA(calo_denoiser_correct);

#endif
