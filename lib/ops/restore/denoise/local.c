#include "ops/restore/denoise/local.h"

#include "core/random.h"
#include "core/simd.h"
#include "math/blur.h"

enum {
    TILE_WIDTH = 192,
    TILE_HEIGHT = 96,
    TRIAL_TILES = 32, /* about so many stand for a larger picture */
};

typedef struct local_job {
    const calo_noisy *noisy;
    calo_local_filter *filter;
    int halo;
    calo_image *to;
} local_job;

/* Also gives the tile's own alpha, if there is any. */
static calo_surroundings surroundings_of(calo_tile *tile, const local_job *job, calo_plane *alpha)
{
    const float brightness_sigma = 1.5f; /* pixels */
    const float least_sigma = 1e-8f, least_scale = 1e-3f;
    const calo_gaussian local_mean = calo_gaussian_of(brightness_sigma);
    const int margin = local_mean.radius;
    const calo_rect area = calo_rect_grow(tile->area, job->halo);
    const calo_block block = calo_noisy_load(tile, job->noisy, calo_rect_grow(area, margin));

    calo_surroundings around = {job->noisy, block.colours,
                                .scale = calo_tile_plane(tile, area.width, area.height)};
    calo_blur_tile(tile, block.colour[0], &local_mean, around.scale);
    calo_noise_follow(job->noisy, around.scale);
    CALO_EACH_VECTOR (x, y, around.scale)
        vf_put(around.scale, x, y, vf_at_least(vf_at(around.scale, x, y), least_scale));
    for (int c = 0; c < block.colours; c++) {
        around.channel[c] = calo_plane_inset(block.colour[c], margin);
        around.sigma[c] =
            calo_maxf(calo_noise_per_sample(&job->noisy->noise, c, 0.5f), least_sigma);
    }
    if (block.alpha.data)
        *alpha = calo_plane_inset(block.alpha, margin + job->halo);
    return around;
}

static void local_tile(calo_tile *tile, const void *data)
{
    const local_job *job = data;
    calo_block clean = {tile->area, calo_colours(job->to)};
    const calo_surroundings around = surroundings_of(tile, job, &clean.alpha);
    job->filter(tile, &around, clean.colour);
    calo_noisy_store(tile, job->noisy, &clean, job->to);
}

calo_status calo_denoise_locally(calo_context *ctx, const calo_noisy *noisy,
                                 calo_local_filter *filter, int halo, calo_image *to)
{
    const local_job job = {noisy, filter, halo, to};
    return calo_tiles(ctx, &(calo_job){to->width, to->height, local_tile, &job, TILE_WIDTH,
                                       TILE_HEIGHT, .progress = true});
}

/* Sums the squared changes to visible samples, and counts them. */
static void trial_tile(calo_tile *tile, const void *data)
{
    const local_job *job = data;
    const calo_image *image = job->noisy->image;
    const int tiles =
        calo_pieces(image->width, TILE_WIDTH) * calo_pieces(image->height, TILE_HEIGHT);
    if (calo_random_below(0, tile->index, tiles) >= TRIAL_TILES)
        return;
    calo_plane alpha = {0}, clean[3];
    const calo_surroundings around = surroundings_of(tile, job, &alpha);
    job->filter(tile, &around, clean);
    vf squares = {0}, count = {0};
    for (int c = 0; c < around.colours; c++) {
        const calo_plane noisy = calo_plane_inset(around.channel[c], job->halo);
        CALO_EACH_VECTOR (x, y, noisy) {
            const vi inside = vf_first(noisy.width - x);
            const vi counted = alpha.data ? inside & (vf_at(alpha, x, y) > 0) : inside;
            const vf change = vf_keep(counted, vf_at(noisy, x, y) - vf_at(clean[c], x, y));
            squares += change * change;
            count += vf_keep(counted, vf_splat(1));
        }
    }
    tile->sums[0] = vf_sum(squares);
    tile->sums[1] = vf_sum(count);
}

calo_status calo_try_locally(calo_context *ctx, const calo_noisy *noisy, calo_local_filter *filter,
                             int halo, float *removed)
{
    const local_job job = {noisy, filter, halo};
    double sums[2];
    CALO_TRY(calo_tiles(ctx, &(calo_job){noisy->image->width, noisy->image->height, trial_tile,
                                         &job, TILE_WIDTH, TILE_HEIGHT, sums, CALO_COUNT(sums)}));
    *removed = (float)sqrt(sums[0] / fmax(sums[1], 1));
    return CALO_OK;
}
