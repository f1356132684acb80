/* Pair i of a group holds its blocks i and i + size / 2. So the Haar transform along the group is
 * arithmetic between pairs, but for its last level, which is between neighbouring lanes. */
#include "ops/restore/denoise/bm3d/filter.h"

#include <assert.h>

#include "math/dct.h"
#include "ops/restore/denoise/bm3d/pair.h"

enum {
    SIDE = CALO_BM3D_SIDE,
    MOST_PAIRS = CALO_BM3D_LARGEST_GROUP / 2,
};

/* The paper's lambda, in sigmas. */
static const float threshold = 2.7f;

/* Kaiser's window for a beta of 2. */
static const float kaiser[SIDE] = {0.438676f, 0.681324f, 0.876840f, 0.985823f,
                                   0.985823f, 0.876840f, 0.681324f, 0.438676f};

/* Far below a step of 16 bits. It keeps the weights finite where there is no noise. */
static const float least_variance = 1e-14f;

/* The middle frequency of each basis vector, in half cycles across the block; and that of the noise
 * model's finest level, tuned on training photographs with simulated camera noise. */
static const float dct_frequency[SIDE] = {0.35f, 1, 2, 3, 4, 5, 6, 7};
static const float bior_frequency[SIDE] = {0.35f, 1, 2.5f, 2.5f, 5.5f, 5.5f, 5.5f, 5.5f};
static const float finest_frequency = 6;

struct calo_bm3d_filter {
    block_pair variance[CALO_NOISE_STEPS + 1]; /* along each unit basis vector, by brightness */
    block_pair squared_gain;                   /* of the 2-D transform */
    calo_plane noisy, pilot;
    calo_plane sums;
    calo_plane weights; /* each block's, at its top left */
};

static void set_coefficient(block_pair *pair, int u, int v, float value)
{
    pair->coefficients[u][v][0] = pair->coefficients[u][v][1] = value;
}

/* Each coefficient has the noise of the model's levels nearest to its frequency. */
static void tabulate_noise(const calo_noise *noise, int channel, const float *frequency,
                           const float *gain, calo_bm3d_filter *filter)
{
    for (int u = 0; u < SIDE; u++)
        for (int v = 0; v < SIDE; v++) {
            const float level = log2f(finest_frequency / hypotf(frequency[u], frequency[v]));
            for (int i = 0; i <= CALO_NOISE_STEPS; i++) {
                const float sigma =
                    calo_noise_between(noise, level, channel, (float)i / CALO_NOISE_STEPS);
                set_coefficient(&filter->variance[i], u, v,
                                calo_maxf(sigma * sigma, least_variance));
            }
            set_coefficient(&filter->squared_gain, u, v, powf(gain[u] * gain[v], 2));
        }
}

calo_bm3d_filter *calo_bm3d_filter_new(calo_tile *tile, calo_plane noisy, calo_plane pilot,
                                       const calo_noise *noise, int channel)
{
    calo_bm3d_filter *filter = calo_tile_alloc(tile, 1, sizeof *filter);
    filter->noisy = noisy;
    filter->pilot = pilot;
    filter->sums = calo_tile_plane(tile, noisy.width, noisy.height);
    filter->weights = calo_tile_plane(tile, noisy.width, noisy.height);
    assert(noisy.stride == filter->sums.stride && (!pilot.data || pilot.stride == noisy.stride));
    calo_plane_fill(filter->sums, 0);
    calo_plane_fill(filter->weights, 0);
    if (pilot.data)
        tabulate_noise(noise, channel, dct_frequency, calo_dct_gain, filter);
    else
        tabulate_noise(noise, channel, bior_frequency, bior_gain, filter);
    return filter;
}

/* Where a group's blocks lie in the planes. */
typedef struct places {
    int pairs;
    ptrdiff_t reference;
    const int16_t *offset[2]; /* of each pair's blocks from it */
} places;

static void gather(calo_plane from, const places *at, block_pair *pairs)
{
    for (int i = 0; i < at->pairs; i++)
        for (int b = 0; b < 2; b++) {
            const float *block = from.data + at->reference + at->offset[b][i];
#pragma GCC unroll 8
            for (int y = 0; y < SIDE; y++)
                pairs[i].rows[y][b] = *(const block_row *)(block + y * from.stride);
        }
}

static void aggregate(const calo_bm3d_filter *filter, const places *at, const block_pair *pairs,
                      float weight)
{
    block_row window[SIDE];
    for (int y = 0; y < SIDE; y++)
        window[y] = *(const block_row *)kaiser * (kaiser[y] * weight);
    const calo_plane sums = filter->sums, weights = filter->weights;
    for (int i = 0; i < at->pairs; i++)
        for (int b = 0; b < 2; b++) {
            float *block = sums.data + at->reference + at->offset[b][i];
#pragma GCC unroll 8
            for (int y = 0; y < SIDE; y++)
                *(block_row *)(block + y * sums.stride) += window[y] * pairs[i].rows[y][b];
            weights.data[at->reference + at->offset[b][i]] += weight;
        }
}

/* The Haar transform is left unscaled: a coefficient that spans n blocks has n times their noise's
 * variance, and is divided by n on the way back. `pairs` is a constant, so that all loops unroll.
 */

VF_INLINE void butterflies(vf *line, int pairs, int apart)
{
#pragma GCC unroll 8
    for (int i = 0; i < pairs; i += 2 * apart) {
        const vf sum = line[i] + line[i + apart];
        line[i + apart] = line[i] - line[i + apart];
        line[i] = sum;
    }
}

#define OTHER_BLOCK(i, k) ((i) ^ 1)
#define BLOCK_SIGN(i, k) (1 - 2 * ((i) % 2))
VF_INLINE vf lane_butterflies(vf v)
{
    return VF_SHUFFLE(v, v, OTHER_BLOCK, 0) + v * (vf){VF_EACH(BLOCK_SIGN, 0)};
}

VF_INLINE void haar_forward(const block_pair *group, int k, int pairs, vf *line)
{
#pragma GCC unroll 16
    for (int i = 0; i < pairs; i++)
        line[i] = group[i].vectors[k];
#pragma GCC unroll 4
    for (int level = 0; level < __builtin_ctz(pairs); level++)
        butterflies(line, pairs, 1 << level);
    line[0] = lane_butterflies(line[0]);
}

VF_INLINE void haar_inverse(vf *line, int pairs, block_pair *group, int k)
{
    line[0] = lane_butterflies(line[0]);
#pragma GCC unroll 4
    for (int level = __builtin_ctz(pairs) - 1; level >= 0; level--)
        butterflies(line, pairs, 1 << level);
#pragma GCC unroll 16
    for (int i = 0; i < pairs; i++)
        group[i].vectors[k] = line[i];
}

/* Shrinks the group's 3-D spectrum, and gives the variance of the noise that is left in it. */
VF_INLINE float shrink_pairs(block_pair *group, const block_pair *pilot, int pairs,
                             const block_pair *variance, const calo_bm3d_filter *filter)
{
    vf left = {0};
    for (int k = 0; k < PAIR_VECTORS; k++) {
        vf line[MOST_PAIRS], signal[MOST_PAIRS], passed = {0};
        const vf in_block = variance->vectors[k] * filter->squared_gain.vectors[k];
        haar_forward(group, k, pairs, line);
        if (pilot)
            haar_forward(pilot, k, pairs, signal);
#pragma GCC unroll 16
        for (int i = 0; i < pairs; i++) {
            const float span = i == 0 ? 2 * pairs : 2 * (i & -i);
            const vf noise = span * in_block;
            vf gain =
                pilot ? 1 - noise / (signal[i] * signal[i] + noise)
                      : vf_keep(line[i] * line[i] > noise * (threshold * threshold), vf_splat(1));
            if (i == 0) /* the group's mean is always kept */
                gain = vf_select(vf_first(k == 0), vf_splat(1), gain);
            passed += gain * gain;
            line[i] *= gain * (1 / (span * SIDE * SIDE));
        }
        haar_inverse(line, pairs, group, k);
        left += passed * variance->vectors[k];
    }
    return vf_sum(left);
}

VF_INLINE float shrink(block_pair *group, const block_pair *pilot, int pairs,
                       const block_pair *variance, const calo_bm3d_filter *filter)
{
    switch (pairs) {
    case 1:
        return shrink_pairs(group, pilot, 1, variance, filter);
    case 2:
        return shrink_pairs(group, pilot, 2, variance, filter);
    case 4:
        return shrink_pairs(group, pilot, 4, variance, filter);
    case 8:
        return shrink_pairs(group, pilot, 8, variance, filter);
    default:
        return shrink_pairs(group, pilot, MOST_PAIRS, variance, filter);
    }
}

static float hard_threshold(const calo_bm3d_filter *filter, const places *at,
                            const block_pair *variance, block_pair *group)
{
    for (int i = 0; i < at->pairs; i++)
        transform_pair(&group[i], bior, deal);
    const float left = shrink(group, NULL, at->pairs, variance, filter);
    for (int i = 0; i < at->pairs; i++)
        transform_pair(&group[i], inverse_bior, undeal);
    return left;
}

static float wiener(const calo_bm3d_filter *filter, const places *at, const block_pair *variance,
                    block_pair *group)
{
    block_pair pilot[MOST_PAIRS];
    gather(filter->pilot, at, pilot);
    for (int i = 0; i < at->pairs; i++) {
        transform_pair(&group[i], calo_dct8, deal);
        transform_pair(&pilot[i], calo_dct8, deal);
    }
    const float left = shrink(group, pilot, at->pairs, variance, filter);
    for (int i = 0; i < at->pairs; i++)
        transform_pair(&group[i], calo_inverse_dct8, undeal);
    return left;
}

void calo_bm3d_filter_group(const calo_bm3d_filter *filter, int x, int y,
                            const calo_bm3d_group *group, float brightness)
{
    /* A lone block is paired with itself. Its noise then adds up, and counts double. */
    const int half = group->size / 2;
    const float copies = half ? 1 : 2;
    const places at = {
        calo_maxi(half, 1), y * filter->noisy.stride + x, {group->offset, group->offset + half}};

    const float position = calo_clampf(brightness, 0, 1) * CALO_NOISE_STEPS;
    const int step = calo_mini((int)position, CALO_NOISE_STEPS - 1);
    block_pair variance, blocks[MOST_PAIRS];
    for (int k = 0; k < PAIR_VECTORS; k++)
        variance.vectors[k] = copies * vf_lerp(filter->variance[step].vectors[k],
                                               filter->variance[step + 1].vectors[k],
                                               vf_splat(position - (float)step));

    gather(filter->noisy, &at, blocks);
    const float left = filter->pilot.data ? wiener(filter, &at, &variance, blocks)
                                          : hard_threshold(filter, &at, &variance, blocks);
    aggregate(filter, &at, blocks, 1 / left);
}

void calo_bm3d_filter_finish(calo_tile *tile, const calo_bm3d_filter *filter, calo_rect area,
                             calo_plane to)
{
    const calo_plane sums = calo_plane_crop(filter->sums, area);
    const calo_plane weights = calo_plane_crop(filter->weights, area);
    /* Each weight is spread over its block by the window, which is its own mirror image. */
    float *spread = calo_tile_plane(tile, area.width + SIDE, 1).data + SIDE;
    to = calo_plane_crop(to, area);
    for (int y = 0; y < area.height; y++) {
        for (int x = -SIDE; x < area.width; x += VF_LANES) {
            vf down = {0};
            for (int i = 0; i < SIDE; i++)
                down += kaiser[i] * vf_at(weights, x, y - i);
            vf_store(spread + x, down);
        }
        for (int x = 0; x < area.width; x += VF_LANES) {
            vf total = {0};
            for (int i = 0; i < SIDE; i++)
                total += kaiser[i] * vf_load(spread + x - i);
            vf_put(to, x, y, vf_at(sums, x, y) / total);
        }
    }
}
