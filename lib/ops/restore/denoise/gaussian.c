/* The Gaussian blur: the baseline that every other method should beat. */
#include <math.h>

#include "math/blur.h"
#include "ops/restore/denoise/local.h"

static calo_gaussian gaussian_for(const calo_noisy *noisy, int channel)
{
    /* Pixels for each root of the noise, in luma and chroma; tuned on photographs. */
    const float width[2] = {2.3f, 4};
    const float chosen =
        width[channel > 0] * sqrtf(calo_noise_per_sample(&noisy->noise, channel, 0.5f));
    return calo_gaussian_of(noisy->radius > 0 ? noisy->radius
                                              : calo_minf(chosen, CALO_GAUSSIAN_MAX_SIGMA));
}

static void blur(calo_tile *tile, const calo_surroundings *around, calo_plane clean[3])
{
    const int halo = (around->scale.width - tile->area.width) / 2;
    for (int c = 0; c < around->colours; c++) {
        const calo_gaussian gaussian = gaussian_for(around->noisy, c);
        clean[c] = calo_tile_plane(tile, tile->area.width, tile->area.height);
        calo_blur_tile(tile, calo_plane_inset(around->channel[c], halo - gaussian.radius),
                       &gaussian, clean[c]);
    }
}

calo_status calo_denoise_gaussian(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    int halo = 0;
    for (int c = 0; c < calo_colours(to); c++)
        halo = calo_maxi(halo, gaussian_for(noisy, c).radius);
    return calo_denoise_locally(ctx, noisy, blur, halo, to);
}
