/* The Gaussian blur: the baseline that every other method should beat. */
#include "math/blur.h"
#include "ops/restore/denoise/methods.h"

typedef struct gaussian_job {
    const calo_noisy *noisy;
    calo_gaussian gaussian;
    calo_image *to;
} gaussian_job;

static void gaussian_tile(calo_tile *tile, const void *data)
{
    const gaussian_job *job = data;
    const calo_rect area = tile->area;
    const int radius = job->gaussian.radius;
    calo_block block = calo_noisy_load(tile, job->noisy, calo_rect_grow(area, radius));
    for (int c = 0; c < block.colours; c++) {
        calo_plane blurred = calo_tile_plane(tile, area.width, area.height);
        calo_blur_tile(tile, block.colour[c], &job->gaussian, blurred);
        calo_plane_copy(
            blurred,
            calo_plane_crop(block.colour[c], (calo_rect){radius, radius, area.width, area.height}));
    }
    calo_noisy_store(tile, job->noisy, &block, job->to);
}

calo_status calo_denoise_gaussian(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    const float sigma = 10 * calo_noise_at(&noisy->noise, 0, 0, 0.5f);
    gaussian_job job = {noisy, calo_gaussian_of(calo_minf(sigma, CALO_GAUSSIAN_MAX_SIGMA)), to};
    return calo_tiles(ctx,
                      &(calo_job){to->width, to->height, gaussian_tile, &job, CALO_BLUR_TILE_WIDTH,
                                  CALO_BLUR_TILE_HEIGHT, .progress = true});
}
