/* A small U-Net removes the noise that the model describes. It works on 2x2 blocks: in come each
 * channel's four samples and four maps of the noise, and out go twelve corrections. It has learnt
 * what clipping does, so no bias is left to undo. See docs/models.md. */
#include "core/simd.h"
#include "math/network.h"
#include "models/weights.h"
#include "ops/restore/denoise/methods.h"

enum {
    VALUES = 12, /* in a block of colour */
    MAPS = 4,
    /* Large, as the network looks some 35 pixels beyond a tile. */
    TILE_WIDTH = 800,
    TILE_HEIGHT = 1504,
};

static const float root_three = 1.7320508f;
/* Outside this range of noise, thresholds do better. Found on the held-out photographs. */
static const float faintest = 7.f / 255, strongest = 80.f / 255;
/* Brighter samples are shown to it as this, and keep the rest. */
static const float widest_input = 4;

/* Each map is the RMS over some levels, in luma or in both chromas. */
static const struct {
    int first_level, last_level, first_channel, last_channel;
} map_parts[MAPS] = {{0, 0, 0, 0}, {1, 2, 0, 0}, {0, 1, 1, 2}, {2, 2, 1, 2}};

typedef struct denoising {
    const calo_network *network;
    calo_noisy noisy;
    calo_noise maps; /* in luma, one to a level */
    float gain;      /* makes grey the luma of a colour picture */
    calo_image *to;
} denoising;

static calo_rect doubled(calo_rect blocks)
{
    return (calo_rect){2 * blocks.x, 2 * blocks.y, 2 * blocks.width, 2 * blocks.height};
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

static void fetch(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *inputs)
{
    const denoising *job = data;
    const calo_block block = calo_noisy_load(tile, &job->noisy, doubled(strip));
    for (int c = 0; c < block.colours; c++)
        split_blocks(block.colour[c], job->gain, c ? 0 : root_three / 2, inputs + 4 * c);
    for (int i = 4 * block.colours; i < VALUES; i++)
        calo_plane_fill(inputs[i], 0);

    const calo_plane brightness = inputs[VALUES + MAPS - 1];
    CALO_EACH_VECTOR (x, y, brightness) {
        vf sum = {0};
        for (int i = 0; i < 4; i++)
            sum += vf_at(inputs[i], x, y);
        vf_put(brightness, x, y, 0.5f + sum * (1 / (4 * root_three)));
    }
    for (int map = 0; map < MAPS; map++)
        calo_noise_lookup(&job->maps, map, 0, brightness, inputs[VALUES + map]);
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

static void deliver(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *outputs)
{
    const denoising *job = data;
    calo_tile part = *tile;
    part.area = calo_rect_clip(doubled(strip), job->to->width, job->to->height);
    calo_block block = calo_noisy_load(tile, &job->noisy, part.area);
    for (int c = 0; c < block.colours; c++)
        add_blocks(outputs + 4 * c, 1 / job->gain, block.colour[c]);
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
static float tabulate_maps(const calo_noise *noise, bool grey, float gain, calo_noise *maps)
{
    float highest = 0;
    for (int map = 0; map < MAPS; map++)
        for (int step = 0; step <= CALO_NOISE_STEPS; step++) {
            const float figure =
                grey && map_parts[map].first_channel ? 0 : map_figure(noise, map, step);
            maps->sigma[map][0][step] = gain * figure;
            highest = calo_maxf(highest, figure);
        }
    return highest;
}

static calo_status denoise(calo_context *ctx, const calo_noisy *noisy, int turns, calo_image *to)
{
    const bool grey = calo_colours(noisy->image) == 1;
    denoising job = {.noisy = *noisy, .gain = grey ? root_three : 1, .to = to};
    job.noisy.clipped[0] = job.noisy.clipped[1] = 0;
    const float highest = tabulate_maps(&noisy->noise, grey, job.gain, &job.maps);
    if (highest < faintest || highest > strongest)
        return calo_denoise_quick_dct(ctx, noisy, to);

    CALO_SCOPED calo_network *network = NULL;
    const calo_model model = {calo_denoise_weights, 0, grey ? 4 : VALUES, turns, 2, VALUES};
    CALO_TRY(calo_network_load(ctx, model, &network));
    job.network = network;
    return calo_tiles(ctx, &(calo_job){to->width, to->height, denoise_tile, &job, TILE_WIDTH,
                                       TILE_HEIGHT, .progress = true});
}

calo_status calo_denoise_learned(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    return denoise(ctx, noisy, 1, to);
}

calo_status calo_denoise_learned_twice(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    return denoise(ctx, noisy, 2, to);
}
