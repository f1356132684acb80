#include "ops/restore/denoise/network.h"

#include "core/simd.h"
#include "models/weights.h"

static const float mid_grey = 0.8660254f; /* in luma; the network sees it as zero */
/* Brighter samples are shown to it as this, and keep the rest. */
static const float widest_input = 4;

calo_status calo_denoiser_load(calo_context *ctx, int colours, int turns, calo_network **network)
{
    const calo_model model = {calo_denoise_weights, 0, 4 * colours, turns, 2, CALO_DENOISER_VALUES};
    return calo_network_load(ctx, model, network);
}

/* Spreads a channel over four planes, one for each site of a block. */
static void split_blocks(calo_plane channel, float gain, float offset, const calo_plane *sites)
{
    CALO_EACH_VECTOR (x, y, sites[0])
        for (int row = 0; row < 2; row++) {
            vf halves[2];
            for (int i = 0; i < 2; i++)
                halves[i] =
                    vf_clamp(gain * vf_at(channel, 2 * x + i * VF_LANES, 2 * y + row) - offset,
                             -widest_input, widest_input);
            vf_put(sites[2 * row], x, y, vf_even(halves[0], halves[1]));
            vf_put(sites[2 * row + 1], x, y, vf_odd(halves[0], halves[1]));
        }
}

void calo_denoiser_show(const calo_block *pixels, const calo_plane *inputs)
{
    const float gain = calo_denoiser_gain(pixels->colours);
    for (int c = 0; c < pixels->colours; c++)
        split_blocks(pixels->colour[c], gain, c ? 0 : mid_grey, inputs + 4 * c);
    for (int i = 4 * pixels->colours; i < CALO_DENOISER_VALUES; i++)
        calo_plane_fill(inputs[i], 0);
}

static void add_blocks(const calo_plane *sites, float gain, calo_plane channel)
{
    CALO_EACH_VECTOR (x, y, channel) {
        const int left = x / (2 * VF_LANES) * VF_LANES;
        const vf even = vf_at(sites[y % 2 * 2], left, y / 2);
        const vf odd = vf_at(sites[y % 2 * 2 + 1], left, y / 2);
        const vf woven = x == 2 * left ? vf_zip_low(even, odd) : vf_zip_high(even, odd);
        vf_put(channel, x, y, vf_at(channel, x, y) + gain * woven);
    }
}

void calo_denoiser_correct(const calo_plane *outputs, const calo_block *pixels)
{
    for (int c = 0; c < pixels->colours; c++)
        add_blocks(outputs + 4 * c, 1 / calo_denoiser_gain(pixels->colours), pixels->colour[c]);
}
