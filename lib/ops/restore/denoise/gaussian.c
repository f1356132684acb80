/* The Gaussian blur: the baseline that every other method should beat. */
#include <math.h>

#include "math/blur.h"
#include "ops/restore/denoise/methods.h"

static calo_gaussian gaussian_for(const calo_noisy *noisy, int channel)
{
    /* Pixels for each root of the noise, in luma and chroma; tuned on photographs. */
    const float width[2] = {2.3f, 4};
    const float chosen =
        width[channel > 0] * sqrtf(calo_noise_per_sample(&noisy->noise, channel, 0.5f));
    return calo_gaussian_of(noisy->radius > 0 ? noisy->radius
                                              : calo_minf(chosen, CALO_GAUSSIAN_MAX_SIGMA));
}

typedef struct gaussian_job {
    const calo_noisy *noisy;
    calo_gaussian gaussian[3];
    int halo;
    calo_image *to;
} gaussian_job;

static void blur_tile(calo_tile *tile, const void *data)
{
    const gaussian_job *job = data;
    const calo_block block =
        calo_noisy_load(tile, job->noisy, calo_rect_grow(tile->area, job->halo));
    calo_block clean = calo_block_new(tile, tile->area, block.colours, false);
    for (int c = 0; c < block.colours; c++)
        calo_blur_tile(tile, calo_plane_inset(block.colour[c], job->halo - job->gaussian[c].radius),
                       &job->gaussian[c], clean.colour[c]);
    if (block.alpha.data)
        clean.alpha = calo_plane_inset(block.alpha, job->halo);
    calo_noisy_store(tile, job->noisy, &clean, job->to);
}

calo_status calo_denoise_gaussian(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    gaussian_job job = {noisy, .to = to};
    for (int c = 0; c < calo_colours(to); c++) {
        job.gaussian[c] = gaussian_for(noisy, c);
        job.halo = calo_maxi(job.halo, job.gaussian[c].radius);
    }
    return calo_tiles(ctx, &(calo_job){to->width, to->height, blur_tile, &job, CALO_BLUR_TILE_WIDTH,
                                       CALO_BLUR_TILE_HEIGHT, .progress = true});
}
