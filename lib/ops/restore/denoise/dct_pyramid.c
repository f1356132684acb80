/* Pierazzo, Morel and Facciolo, "Multi-scale DCT denoising" (2017), as published, for white noise.
 * Each scale is a corner of the whole picture's cosine transform. It is denoised on its own, and
 * the lower half of its frequencies replaces those of the finer scales.
 *
 * Departures: each channel weighs its own patches; and what lies far beyond white, which would ring
 * across the picture, is denoised at the finest scale alone. */
#include "core/simd.h"
#include "math/fft.h"
#include "math/planes.h"
#include "math/sliding_dct.h"
#include "ops/restore/denoise/methods.h"

enum {
    SCALES = 4,
    REACH = CALO_DCT_SIDE - 1, /* of one stage */
    TILE_WIDTH = 224,
    TILE_HEIGHT = 192,
};

static const float threshold = 3; /* in sigmas */
static const float far_beyond_white = 4;

typedef struct scale_job {
    calo_plane from, to;
    float sigma;
} scale_job;

static void two_stage_tile(calo_tile *tile, const void *data)
{
    const scale_job *job = data;
    const calo_rect area = calo_rect_grow(tile->area, 2 * REACH);
    const calo_plane noisy = calo_tile_window(tile, job->from, area, CALO_MIRROR);
    const calo_plane clean = calo_tile_plane(tile, area.width, area.height);
    calo_sliding_dct stage = calo_sliding_dct_white(job->sigma * threshold / CALO_DCT_THRESHOLD, 1);
    calo_slide_dct(tile, noisy, &stage, clean);

    stage = calo_sliding_dct_white(job->sigma, 1);
    stage.pilot = calo_plane_inset(clean, REACH);
    calo_slide_dct(tile, calo_plane_inset(noisy, REACH), &stage, stage.pilot);
    calo_plane_copy(calo_plane_inset(clean, 2 * REACH), calo_plane_crop(job->to, tile->area));
}

/* Makes `clean`. */
static calo_status denoise_scale(calo_context *ctx, calo_plane noisy, float sigma,
                                 calo_plane *clean)
{
    CALO_TRY(calo_plane_new(ctx, noisy.width, noisy.height, clean));
    const scale_job job = {noisy, *clean, sigma};
    return calo_tiles(
        ctx, &(calo_job){noisy.width, noisy.height, two_stage_tile, &job, TILE_WIDTH, TILE_HEIGHT});
}

/* Denoises the scale that `corner` of the noisy spectrum holds, into the `clean` spectrum. */
static calo_status merge_scale(calo_context *ctx, calo_plane noisy, calo_rect corner, float sigma,
                               calo_plane clean)
{
    CALO_SCOPED calo_plane small = {0}, denoised = {0};
    CALO_TRY(calo_plane_new(ctx, corner.width, corner.height, &small));
    calo_plane_copy(calo_plane_crop(noisy, corner), small);
    CALO_TRY(calo_cosine_inverse(ctx, small));
    const double share = (double)corner.width * corner.height / noisy.width / noisy.height;
    CALO_TRY(denoise_scale(ctx, small, sigma * (float)sqrt(share), &denoised));
    CALO_TRY(calo_cosine_transform(ctx, denoised));
    const calo_rect kept = {0, 0, calo_pieces(corner.width, 2), calo_pieces(corner.height, 2)};
    calo_plane_copy(calo_plane_crop(denoised, kept), calo_plane_crop(clean, kept));
    return CALO_OK;
}

static calo_status denoise_channel(calo_context *ctx, calo_plane plane, float sigma)
{
    CALO_SCOPED calo_plane finest = {0}, merged = {0};
    CALO_TRY(denoise_scale(ctx, plane, sigma, &finest));
    CALO_TRY(calo_plane_new(ctx, plane.width, plane.height, &merged));
    const calo_plane excess = finest;
    CALO_EACH_VECTOR (x, y, plane) {
        vf_put(plane, x, y, vf_clamp(vf_at(plane, x, y), -far_beyond_white, far_beyond_white));
        vf_put(merged, x, y, vf_clamp(vf_at(finest, x, y), -far_beyond_white, far_beyond_white));
        vf_put(excess, x, y, vf_at(finest, x, y) - vf_at(merged, x, y));
    }

    CALO_TRY(calo_cosine_transform(ctx, plane));
    CALO_TRY(calo_cosine_transform(ctx, merged));
    for (int level = 1; level < SCALES && calo_mini(plane.width, plane.height) >> level; level++) {
        const calo_rect corner = {0, 0, plane.width >> level, plane.height >> level};
        CALO_TRY(merge_scale(ctx, plane, corner, sigma, merged));
    }
    CALO_TRY(calo_cosine_inverse(ctx, merged));
    CALO_EACH_VECTOR (x, y, plane)
        vf_put(plane, x, y, vf_at(merged, x, y) + vf_at(excess, x, y));
    return CALO_OK;
}

typedef struct picture_job {
    const calo_noisy *noisy;
    calo_plane channels[3];
    calo_image *to;
} picture_job;

static void load_tile(calo_tile *tile, const void *data)
{
    const picture_job *job = data;
    const calo_block block = calo_noisy_load(tile, job->noisy, tile->area);
    for (int c = 0; c < block.colours; c++)
        calo_plane_copy(block.colour[c], calo_plane_crop(job->channels[c], tile->area));
}

static void store_tile(calo_tile *tile, const void *data)
{
    const picture_job *job = data;
    calo_block block = calo_block_load(tile, (calo_view){job->noisy->image}, tile->area);
    for (int c = 0; c < block.colours; c++) /* only alpha stays */
        block.colour[c] = calo_plane_crop(job->channels[c], tile->area);
    calo_noisy_store(tile, job->noisy, &block, job->to);
}

calo_status calo_denoise_dct_pyramid(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    const int colours = calo_colours(to);
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, to->width, to->height, colours, &planes));
    picture_job job = {noisy, .to = to};
    for (int c = 0; c < colours; c++)
        job.channels[c] = calo_planes_take(&planes);
    CALO_TRY(calo_tiles(ctx, &(calo_job){to->width, to->height, load_tile, &job}));
    for (int c = 0; c < colours; c++) {
        CALO_TRY(denoise_channel(ctx, job.channels[c], noisy->noise.sigma[0][0][0]));
        calo_progress(ctx, (c + 1.0) / colours);
    }
    return calo_tiles(ctx, &(calo_job){to->width, to->height, store_tile, &job});
}
