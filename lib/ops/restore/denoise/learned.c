/* The network removes the noise that the model describes. It has learnt what clipping does, so no
 * bias is left to undo. */
#include "core/simd.h"
#include "ops/restore/denoise/methods.h"
#include "ops/restore/denoise/network.h"

enum {
    MAPS = CALO_DENOISER_MAPS,
    /* Large, as the network looks some 35 pixels beyond a tile. */
    TILE_WIDTH = 800,
    TALLEST_TILE = 752,
    SHORTEST_TILE = 240, /* for a small picture, which would otherwise get one thread */
};

/* Outside this range of noise, thresholds alone do better. Where it is faint they err otherwise
 * than the network, so a mix beats both. All were found on the held-out photographs. */
static const float faintest = 2.f / 255, strongest = 80.f / 255;
static const float faintest_mix = 0.48f, mix_fall = 0.13f; /* for each doubling of the noise */
static const float least_mix = 0.1f;                       /* that is worth its time */

/* Each map is the RMS over some levels, in luma or in both chromas. */
static const struct {
    int first_level, last_level, first_channel, last_channel;
} map_parts[MAPS] = {{0, 0, 0, 0}, {1, 2, 0, 0}, {0, 1, 1, 2}, {2, 2, 1, 2}};

typedef struct denoising {
    const calo_network *network;
    calo_noisy noisy;
    calo_noise maps; /* in luma, one to a level */
    float mix;       /* the share of what `to` holds already */
    calo_image *to;
} denoising;

static void fetch(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *inputs)
{
    const denoising *job = data;
    const calo_block block = calo_noisy_load(tile, &job->noisy, calo_denoiser_pixels(strip));
    calo_denoiser_show(&block, inputs);

    const calo_plane *maps = inputs + CALO_DENOISER_VALUES, brightness = maps[MAPS - 1];
    CALO_EACH_VECTOR (x, y, brightness) {
        vf sum = {0};
        for (int i = 0; i < 4; i++)
            sum += vf_at(inputs[i], x, y);
        vf_put(brightness, x, y, 0.5f + sum * (calo_brightness_per_luma(3) / 4));
    }
    for (int map = 0; map < MAPS; map++)
        calo_noise_lookup(&job->maps, map, 0, brightness, maps[map]);
}

static void mix_in_thresholds(calo_tile *tile, const denoising *job, const calo_block *block)
{
    calo_noisy thresholded = job->noisy;
    thresholded.image = job->to;
    thresholded.cover = NULL; /* hidden pixels get their own colours back in the end */
    const calo_block other = calo_noisy_load(tile, &thresholded, block->area);
    for (int c = 0; c < block->colours; c++)
        CALO_EACH_VECTOR (x, y, block->area)
            vf_put(block->colour[c], x, y,
                   vf_lerp(vf_at(block->colour[c], x, y), vf_at(other.colour[c], x, y),
                           vf_splat(job->mix)));
}

static void deliver(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *outputs)
{
    const denoising *job = data;
    calo_tile part = *tile;
    part.area = calo_rect_clip(calo_denoiser_pixels(strip), job->to->width, job->to->height);
    calo_block block = calo_noisy_load(tile, &job->noisy, part.area);
    calo_denoiser_correct(outputs, &block);
    if (job->mix > 0)
        mix_in_thresholds(tile, job, &block);
    calo_noisy_store(&part, &job->noisy, &block, job->to);
}

static void denoise_tile(calo_tile *tile, const void *data)
{
    const denoising *job = data;
    const calo_rect area = tile->area;
    calo_network_run(tile, &(calo_inference){job->network, fetch, deliver, job},
                     (calo_rect){area.x / 2, area.y / 2, calo_pieces(area.width, 2),
                                 calo_pieces(area.height, 2)});
}

static float map_figure(const calo_noise *noise, int map, int step)
{
    float power = 0, count = 0;
    for (int level = map_parts[map].first_level; level <= map_parts[map].last_level; level++)
        for (int c = map_parts[map].first_channel; c <= map_parts[map].last_channel; c++, count++)
            power += noise->sigma[level][c][step] * noise->sigma[level][c][step];
    return sqrtf(power / count);
}

/* Fills in the maps, and returns their highest figure before the gain. Grey has no chroma noise. */
static float tabulate_maps(const calo_noise *noise, int colours, calo_noise *maps)
{
    float highest = 0;
    for (int map = 0; map < MAPS; map++)
        for (int step = 0; step <= CALO_NOISE_STEPS; step++) {
            const float figure =
                map_parts[map].first_channel >= colours ? 0 : map_figure(noise, map, step);
            maps->sigma[map][0][step] = calo_denoiser_gain(colours) * figure;
            highest = calo_maxf(highest, figure);
        }
    return highest;
}

/* It would take the stage's progress to its end, with most of the work still to come. */
static calo_status threshold_unseen(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    calo_settings *settings = calo_context_settings(ctx), usual = *settings;
    settings->progress = NULL;
    const calo_status status = calo_denoise_quick_dct(ctx, noisy, to);
    *settings = usual;
    return status;
}

static calo_status denoise(calo_context *ctx, const calo_noisy *noisy, int turns, calo_image *to)
{
    const int colours = calo_colours(noisy->image);
    denoising job = {.noisy = *noisy, .to = to};
    job.noisy.clipped[0] = job.noisy.clipped[1] = 0;
    const float highest = tabulate_maps(&noisy->noise, colours, &job.maps);
    if (highest < faintest || highest > strongest)
        return calo_denoise_quick_dct(ctx, noisy, to);
    const float mix = faintest_mix - mix_fall * log2f(highest / faintest);
    if (mix >= least_mix) {
        CALO_TRY(threshold_unseen(ctx, noisy, to));
        job.mix = mix;
    }

    CALO_SCOPED calo_network *network = NULL;
    CALO_TRY(calo_denoiser_load(ctx, colours, turns, &network));
    job.network = network;
    const int quarter = 8 * calo_pieces(to->height, 4 * 8);
    const int tile_height = calo_clampi(quarter, SHORTEST_TILE, TALLEST_TILE);
    return calo_tiles(ctx, &(calo_job){to->width, to->height, denoise_tile, &job, TILE_WIDTH,
                                       tile_height, .progress = true});
}

calo_status calo_denoise_learned(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    return denoise(ctx, noisy, 1, to);
}

calo_status calo_denoise_learned_twice(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    return denoise(ctx, noisy, 2, to);
}
