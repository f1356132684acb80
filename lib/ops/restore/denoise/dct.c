/* Pierazzo, Morel and Facciolo, "Multi-scale DCT denoising" (2017): a hard threshold and then
 * Wiener's gains on sliding patches, at more than one scale, since a patch cannot see noise that is
 * larger than itself.
 *
 * The paper denoises each scale apart and then mixes their spectra, which needs the whole picture
 * in float: that is dct_pyramid.c, for a given sigma. Here the noise found in one small copy is
 * subtracted before the picture itself is denoised. For speed, patches start on every second pixel,
 * or every fourth in chroma's first stage. */
#include "core/simd.h"
#include "math/planes.h"
#include "math/shrink.h"
#include "math/sliding_dct.h"
#include "ops/restore/denoise/methods.h"

enum {
    STEP = 2,
    CHROMA_PILOT_STEP = 4,
    REACH = CALO_DCT_SIDE - STEP, /* of one stage */
    HALO = 2 * REACH,
    TILE_WIDTH = 224, /* with the halo, nearly a whole number of strips */
    TILE_HEIGHT = 192,
    SMALL_LEVEL = 2, /* at half size, it did no better */
    FACTOR = 1 << SMALL_LEVEL,
    BAND_PIXELS = 1 << 24, /* whose small copies take 25 MB */
    BAND_HALO = 20,        /* in small rows: their own halo, and the tiles' */
};

/* Tuned on photographs with white noise and with a simulated camera's. */
static const float finest_frequency = 7; /* the DCT's frequency that level 0 stands for */
static const float small_share = 0.8f;   /* of its noise, that the small copy is told of */
static const float blotch_share = 0.5f;  /* of the coarsest noise, that is gone with the blotches */
static const float wiener_share = 0.85f; /* of the noise, since the pilot has lost detail */

/* A large picture is taken in bands of rows, so that no small copy of it all is held. */
typedef struct dct_job {
    const calo_noisy *noisy;
    int top, small_top;     /* the first rows of the band, and of its small copy */
    calo_plane small[3];    /* the band and its halo at SMALL_LEVEL */
    calo_plane blotches[3]; /* the noise found in it */
    calo_image *to;
} dct_job;

/* For the first stage: the noise in each coefficient of a patch at `level`, at mid-grey. */
static calo_sliding_dct settings_for(const calo_noise *noise, int level, int channel)
{
    calo_sliding_dct settings = {.step = level == 0 && channel > 0 ? CHROMA_PILOT_STEP : STEP};
    for (int v = 0; v < CALO_DCT_SIDE; v++)
        for (int u = v == 0; u < CALO_DCT_SIDE; u++) {
            const float frequency = hypotf((float)u, (float)v);
            const float between = (float)level + log2f(finest_frequency / frequency);
            const float in_small_copy = expf(-powf(frequency * FACTOR / CALO_DCT_SIDE, 2));
            const float share =
                level == 0 ? 1 - blotch_share * in_small_copy : small_share / FACTOR;
            settings.sigma[v][u] = share * calo_noise_between(noise, between, channel, 0.5f);
        }
    return settings;
}

/* Fills `to` but for its halo. */
static void denoise_plane(calo_tile *tile, calo_sliding_dct settings, calo_plane scale,
                          calo_plane from, calo_plane to)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_plane pilot = calo_tile_plane(tile, from.width, from.height);
    settings.scale = scale;
    calo_slide_dct(tile, from, &settings, pilot);

    settings.step = STEP;
    settings.scale = calo_plane_inset(scale, REACH);
    settings.pilot = calo_plane_inset(pilot, REACH);
    for (int v = 0; v < CALO_DCT_SIDE; v++)
        for (int u = 0; u < CALO_DCT_SIDE; u++)
            settings.sigma[v][u] *= wiener_share;
    calo_slide_dct(tile, calo_plane_inset(from, REACH), &settings, calo_plane_inset(to, REACH));
    calo_tile_rewind(tile, mark);
}

static void subtract(calo_plane from, calo_plane what, calo_plane to)
{
    CALO_EACH_VECTOR (x, y, to)
        vf_put(to, x, y, vf_at(from, x, y) - vf_at(what, x, y));
}

static calo_rect lowered(calo_rect area, int rows)
{
    return (calo_rect){area.x, area.y + rows, area.width, area.height};
}

static void shrink_tile(calo_tile *tile, const void *data)
{
    const dct_job *job = data;
    const calo_rect source = calo_shrink_source(lowered(tile->area, job->small_top), FACTOR,
                                                job->to->width, job->to->height);
    const calo_block block = calo_noisy_load(tile, job->noisy, source);
    for (int c = 0; c < block.colours; c++)
        calo_shrink_plane(tile, block.colour[c], FACTOR,
                          calo_plane_crop(job->small[c], tile->area));
}

static calo_rect with_halo(calo_rect area)
{
    area.width = calo_pieces(area.width, CHROMA_PILOT_STEP) * CHROMA_PILOT_STEP;
    area.height = calo_pieces(area.height, CHROMA_PILOT_STEP) * CHROMA_PILOT_STEP;
    return calo_rect_grow(area, HALO);
}

static void small_tile(calo_tile *tile, const void *data)
{
    const dct_job *job = data;
    const calo_rect area = with_halo(tile->area);
    const calo_rect inner = {HALO, HALO, tile->area.width, tile->area.height};
    const calo_plane scale = calo_tile_plane(tile, area.width, area.height);
    const calo_plane clean = calo_tile_plane(tile, area.width, area.height);
    calo_plane_extract(job->small[0], area.x, area.y, CALO_MIRROR, scale);
    calo_noise_follow(job->noisy, scale);
    for (int c = 0; c < calo_colours(job->to); c++) {
        const calo_plane small = calo_tile_window(tile, job->small[c], area, CALO_MIRROR);
        denoise_plane(tile, settings_for(&job->noisy->noise, SMALL_LEVEL, c), scale, small, clean);
        subtract(calo_plane_crop(small, inner), calo_plane_crop(clean, inner),
                 calo_plane_crop(job->blotches[c], tile->area));
    }
}

static void full_tile(calo_tile *tile, const void *data)
{
    const dct_job *job = data;
    tile->area = lowered(tile->area, job->top);
    calo_block block = calo_noisy_load(tile, job->noisy, with_halo(tile->area));
    const calo_rect area = lowered(block.area, -FACTOR * job->small_top);
    const calo_plane scale = calo_enlarged(tile, job->small[0], FACTOR, area);
    calo_noise_follow(job->noisy, scale);
    for (int c = 0; c < block.colours; c++) {
        const size_t mark = calo_tile_mark(tile);
        const calo_plane plane = block.colour[c];
        subtract(plane, calo_enlarged(tile, job->blotches[c], FACTOR, area), plane);
        calo_tile_rewind(tile, mark);
        denoise_plane(tile, settings_for(&job->noisy->noise, 0, c), scale, plane, plane);
    }
    calo_noisy_store(tile, job->noisy, &block, job->to);
}

static calo_status denoise_band(calo_context *ctx, const calo_noisy *noisy, calo_rect band,
                                calo_image *to)
{
    const calo_rect held =
        calo_rect_clip(calo_rect_grow(band, FACTOR * BAND_HALO), to->width, to->height);
    dct_job job = {noisy, band.y, held.y / FACTOR, .to = to};
    calo_job shrink = calo_shrink_job(held.width, held.height, FACTOR);
    const int colours = calo_colours(to);
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, shrink.width, shrink.height, 2 * colours, &planes));
    for (int c = 0; c < colours; c++) {
        job.small[c] = calo_planes_take(&planes);
        job.blotches[c] = calo_planes_take(&planes);
    }
    shrink.run = shrink_tile;
    shrink.data = &job;
    CALO_TRY(calo_tiles(ctx, &shrink));
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){shrink.width, shrink.height, small_tile, &job, TILE_WIDTH, TILE_HEIGHT}));
    return calo_tiles(ctx, &(calo_job){band.width, band.height, full_tile, &job, TILE_WIDTH,
                                       TILE_HEIGHT, .progress = band.height == to->height});
}

calo_status calo_denoise_quick_dct(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    const int rows = TILE_HEIGHT * calo_pieces(BAND_PIXELS / TILE_HEIGHT, to->width);
    for (int top = 0; top < to->height; top += rows) {
        const calo_rect band = {0, top, to->width, calo_mini(rows, to->height - top)};
        CALO_TRY(denoise_band(ctx, noisy, band, to));
        calo_progress(ctx, (double)(top + band.height) / to->height);
    }
    return CALO_OK;
}

calo_status calo_denoise_dct(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    return (noisy->noise.white ? calo_denoise_dct_pyramid : calo_denoise_quick_dct)(ctx, noisy, to);
}
