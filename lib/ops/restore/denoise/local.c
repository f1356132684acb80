#include "ops/restore/denoise/local.h"

#include "core/simd.h"
#include "math/blur.h"

enum {
    TILE_WIDTH = 192,
    TILE_HEIGHT = 96,
};

typedef struct local_job {
    const calo_noisy *noisy;
    calo_local_filter *filter;
    int halo;
    calo_gaussian local_mean;
    calo_image *to;
} local_job;

static void local_tile(calo_tile *tile, const void *data)
{
    const float least_sigma = 1e-8f, least_scale = 1e-3f;
    const local_job *job = data;
    const int margin = job->local_mean.radius;
    const calo_rect area = calo_rect_grow(tile->area, job->halo);
    const calo_block block = calo_noisy_load(tile, job->noisy, calo_rect_grow(area, margin));

    calo_surroundings around = {job->noisy, block.colours,
                                .scale = calo_tile_plane(tile, area.width, area.height)};
    calo_blur_tile(tile, block.colour[0], &job->local_mean, around.scale);
    calo_noise_follow(job->noisy, around.scale);
    CALO_EACH_VECTOR (x, y, around.scale)
        vf_put(around.scale, x, y, vf_at_least(vf_at(around.scale, x, y), least_scale));
    for (int c = 0; c < block.colours; c++) {
        around.channel[c] = calo_plane_inset(block.colour[c], margin);
        around.sigma[c] =
            calo_maxf(calo_noise_per_sample(&job->noisy->noise, c, 0.5f), least_sigma);
    }

    calo_block clean = {tile->area, block.colours};
    job->filter(tile, &around, clean.colour);
    if (block.alpha.data)
        clean.alpha = calo_plane_inset(block.alpha, margin + job->halo);
    calo_noisy_store(tile, job->noisy, &clean, job->to);
}

calo_status calo_denoise_locally(calo_context *ctx, const calo_noisy *noisy,
                                 calo_local_filter *filter, int halo, calo_image *to)
{
    const float brightness_sigma = 1.5f; /* pixels */
    const local_job job = {noisy, filter, halo, calo_gaussian_of(brightness_sigma), to};
    return calo_tiles(ctx, &(calo_job){to->width, to->height, local_tile, &job, TILE_WIDTH,
                                       TILE_HEIGHT, .progress = true});
}
