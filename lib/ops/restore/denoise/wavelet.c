/* Coifman and Donoho, "Translation-invariant de-noising" (1995): a hard threshold on Haar's details
 * at every shift, and the mean of all the inverses.
 *
 * A given sigma has the paper's universal threshold. That grows with the picture, to nearly 6
 * sigmas at 12 megapixels, and leaves little of a photograph; so for measured noise it is fixed. */
#include "core/simd.h"
#include "ops/restore/denoise/local.h"

enum {
    LEVELS = 4,
    HALO = (1 << LEVELS) - 1,
};

/* In sigmas. */
static float threshold_for(const calo_noisy *noisy, int level)
{
    /* Tuned on photographs, whose coarse details are more often signal. */
    static const float fixed[LEVELS] = {3, 2.4f, 2, 1.7f};
    const float pixels = (float)noisy->image->width * (float)noisy->image->height;
    return noisy->noise.white ? sqrtf(2 * logf(pixels)) : fixed[level];
}

/* The orthonormal Haar transform of a square's corners, in reading order. It is its own inverse. */
VF_INLINE void haar(vf v[4])
{
    const vf top = v[0] + v[1], top_step = v[0] - v[1], low = v[2] + v[3], low_step = v[2] - v[3];
    v[0] = (top + low) / 2;
    v[1] = (top_step + low_step) / 2;
    v[2] = (top - low) / 2;
    v[3] = (top_step - low_step) / 2;
}

/* Denoises this level and those beyond it. The result lacks their reach on every side. */
static calo_plane denoise_level(calo_tile *tile, const calo_noisy *noisy, int channel, int level,
                                calo_plane plane, calo_plane scale)
{
    if (level == LEVELS)
        return plane;
    const float threshold =
        threshold_for(noisy, level) * calo_noise_at(&noisy->noise, level, channel, 0.5f);
    const int side = 1 << level, further = HALO + 1 - 2 * side;
    const calo_rect squares = {side / 2, side / 2, plane.width - side, plane.height - side};
    scale = calo_plane_crop(scale, squares);

    calo_plane bands[4];
    for (int k = 0; k < 4; k++)
        bands[k] = calo_tile_plane(tile, squares.width, squares.height);
    CALO_EACH_VECTOR (x, y, squares) {
        vf v[4];
        for (int k = 0; k < 4; k++)
            v[k] = vf_at(plane, x + k % 2 * side, y + k / 2 * side);
        haar(v);
        vf_put(bands[0], x, y, v[0]);
        for (int k = 1; k < 4; k++)
            vf_put(bands[k], x, y, vf_keep(vf_abs(v[k]) >= threshold * vf_at(scale, x, y), v[k]));
    }

    bands[0] = denoise_level(tile, noisy, channel, level + 1, bands[0], scale);
    for (int k = 1; k < 4; k++)
        bands[k] = calo_plane_inset(bands[k], further);

    /* A sample is a different corner of each of four squares. */
    const calo_plane clean = calo_plane_inset(plane, further + side);
    CALO_EACH_VECTOR (x, y, clean) {
        vf sum = {0};
        for (int corner = 0; corner < 4; corner++) {
            vf v[4];
            for (int k = 0; k < 4; k++)
                v[k] = vf_at(bands[k], x + !(corner % 2) * side, y + !(corner / 2) * side);
            haar(v);
            sum += v[corner];
        }
        vf_put(clean, x, y, sum / 4);
    }
    return clean;
}

static void filter(calo_tile *tile, const calo_surroundings *around, calo_plane clean[3])
{
    for (int c = 0; c < around->colours; c++) {
        const size_t mark = calo_tile_mark(tile);
        clean[c] = denoise_level(tile, around->noisy, c, 0, around->channel[c], around->scale);
        calo_tile_rewind(tile, mark);
    }
}

calo_status calo_denoise_wavelet(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    return calo_denoise_locally(ctx, noisy, filter, HALO, to);
}
