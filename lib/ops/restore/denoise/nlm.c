/* Non-local means, in the patchwise form of Buades, Coll and Morel, "Non-local means denoising"
 * (2011). Each patch becomes a weighted mean of those around it, and each pixel the mean of its
 * patches. The work goes one shift at a time, so that neighbouring patches share their sums.
 *
 * Departures: the picture is mirrored at its edges, and a patch's own weight has a floor, so that
 * one which resembles no other is left alone. */
#include "core/simd.h"
#include "ops/restore/denoise/methods.h"

enum {
    TILE_WIDTH = 240,
    TILE_HEIGHT = 48,
};

typedef struct settings {
    float up_to;       /* the greatest sigma that they suit, where white is 255 */
    int patch, search; /* radii */
    float decay;       /* the paper's h, in sigmas */
    float allowance;   /* the distance, in variances, that noise alone explains */
    float chroma;      /* how much it counts in a distance, beside luma */
} settings;

/* For a given sigma: the paper's two tables. */
static const settings for_colour[] = {
    {25, 1, 10, 0.55f, 2, 1},
    {55, 2, 17, 0.40f, 2, 1},
    {INFINITY, 3, 17, 0.35f, 2, 1},
};
static const settings for_grey[] = {
    {15, 1, 10, 0.40f, 2}, {30, 2, 10, 0.40f, 2},       {45, 3, 17, 0.35f, 2},
    {75, 4, 17, 0.35f, 2}, {INFINITY, 5, 17, 0.30f, 2},
};

/* For measured noise; tuned on training photographs, with white and with simulated camera noise. */
static const settings measured_colour = {INFINITY, 1, 5, 0.75f, 1.5f, 0.3f};
static const settings measured_grey = {INFINITY, 2, 5, 0.55f, 1.8f};

/* Noise that neighbours share makes distances scatter more than its variance suggests, so the
 * variance is drawn this far towards that of a coarse level. Tuned likewise. */
static const float coarse_share = 0.13f;
static const int coarse_level = 2;

static const float least_own_weight = 1e-8f;
static const float least_variance = 1e-14f; /* far below a step of 16 bits */

typedef struct nlm_job {
    const calo_noisy *noisy;
    settings settings;
    calo_image *to;
} nlm_job;

/* A tile under way. "Centres" are those of all the patches that touch it. */
typedef struct comparison {
    settings settings;
    int colours;
    calo_plane picture[3];   /* over the centres' patches, with the search's reach around */
    calo_plane per_variance; /* at the centres: turns a patch's squared difference into variances */
    calo_plane squares, weights; /* scratch: like `picture`, and at the centres */
    float *line;
} comparison;

/* Sums `side` rows from row `y`, so that sum_across can give sums over squares. */
VF_INLINE void sum_down(calo_plane from, int y, int side, float *line)
{
    for (int x = 0; x < from.width; x += VF_LANES) {
        vf sum = vf_at(from, x, y);
        for (int i = 1; i < side; i++)
            sum += vf_at(from, x, y + i);
        vf_store(line + x, sum);
    }
}

VF_INLINE vf sum_across(const float *line, int side)
{
    vf sum = vf_load(line);
    for (int i = 1; i < side; i++)
        sum += vf_load(line + i);
    return sum;
}

/* Weighs, for each centre, the patch that lies (dx, dy) from it. */
VF_INLINE void weigh(const comparison *work, int side, int dx, int dy)
{
    const float chroma = work->settings.chroma;
    CALO_EACH_VECTOR (x, y, work->squares) {
        vf sum = {0};
        for (int c = 0; c < work->colours; c++) {
            const vf change =
                vf_at(work->picture[c], x + dx, y + dy) - vf_at(work->picture[c], x, y);
            sum += (c ? chroma : 1) * change * change;
        }
        vf_put(work->squares, x, y, sum);
    }
    const float rate = -(float)M_LOG2E / (work->settings.decay * work->settings.decay);
    for (int y = 0; y < work->weights.height; y++) {
        sum_down(work->squares, y, side, work->line);
        for (int x = 0; x < work->weights.width; x += VF_LANES) {
            const vf distance = sum_across(work->line + x, side) * vf_at(work->per_variance, x, y);
            vf_put(work->weights, x, y,
                   vf_exp2(rate * vf_at_least(distance - work->settings.allowance, 0)));
        }
    }
}

/* Adds the shifted patches to `means`, each with its weight times `share`. */
VF_INLINE void add_patches(const comparison *work, int side, int dx, int dy, calo_plane share,
                           const calo_block *means)
{
    CALO_EACH_VECTOR (x, y, share)
        vf_put(work->weights, x, y, vf_at(work->weights, x, y) * vf_at(share, x, y));
    for (int y = 0; y < means->area.height; y++) {
        sum_down(work->weights, y, side, work->line);
        for (int x = 0; x < means->area.width; x += VF_LANES) {
            const vf weight = sum_across(work->line + x, side);
            for (int c = 0; c < work->colours; c++) {
                const vf other = vf_at(work->picture[c], x + side - 1 + dx, y + side - 1 + dy);
                vf_put(means->colour[c], x, y, vf_at(means->colour[c], x, y) + weight * other);
            }
        }
    }
}

/* Each centre's own weight, which is its best neighbour's; and the share of a pixel that a unit of
 * its weights is worth. */
VF_INLINE void total_weights(const comparison *work, int side, calo_plane own, calo_plane share)
{
    const int search = work->settings.search;
    const calo_plane weights = work->weights;
    calo_plane_fill(own, least_own_weight);
    calo_plane_fill(share, 0);
    for (int dy = -search; dy <= search; dy++)
        for (int dx = -search; dx <= search; dx++) {
            if (dx == 0 && dy == 0)
                continue;
            weigh(work, side, dx, dy);
            CALO_EACH_VECTOR (x, y, weights) {
                vf_put(own, x, y, vf_max(vf_at(own, x, y), vf_at(weights, x, y)));
                vf_put(share, x, y, vf_at(share, x, y) + vf_at(weights, x, y));
            }
        }
    CALO_EACH_VECTOR (x, y, share)
        vf_put(share, x, y, 1 / ((vf_at(share, x, y) + vf_at(own, x, y)) * (float)(side * side)));
}

VF_INLINE void average_patches(calo_tile *tile, const comparison *work, int side,
                               const calo_block *means)
{
    const int search = work->settings.search;
    const calo_plane weights = work->weights;
    const calo_plane own = calo_tile_plane(tile, weights.width, weights.height);
    const calo_plane share = calo_tile_plane(tile, weights.width, weights.height);
    total_weights(work, side, own, share);
    for (int dy = -search; dy <= search; dy++)
        for (int dx = -search; dx <= search; dx++) {
            if (dx == 0 && dy == 0)
                calo_plane_copy(own, weights);
            else
                weigh(work, side, dx, dy);
            add_patches(work, side, dx, dy, share, means);
        }
}

static float expected_variance(const calo_noise *noise, int channel, int step)
{
    const float fine = calo_noise_per_sample(noise, channel, (float)step / CALO_NOISE_STEPS);
    const float coarse = noise->sigma[coarse_level][channel][step];
    return calo_lerpf(fine * fine, coarse * coarse, coarse_share);
}

static void find_variances(const calo_noise *noise, const comparison *work)
{
    const int side = 2 * work->settings.patch + 1;
    float variance[CALO_NOISE_STEPS + 1];
    for (int i = 0; i <= CALO_NOISE_STEPS; i++) {
        variance[i] = least_variance;
        for (int c = 0; c < work->colours; c++)
            variance[i] += (c ? work->settings.chroma : 1) * expected_variance(noise, c, i);
    }
    const float per_sum = calo_brightness_per_luma(work->colours) / (float)(side * side);
    for (int y = 0; y < work->per_variance.height; y++) {
        sum_down(work->picture[0], y, side, work->line);
        for (int x = 0; x < work->per_variance.width; x += VF_LANES) {
            const vf brightness = vf_clamp(sum_across(work->line + x, side) * per_sum, 0, 1);
            const vf expected = vf_interpolate(variance, CALO_NOISE_STEPS, brightness);
            vf_put(work->per_variance, x, y, 1 / (expected * (float)(side * side)));
        }
    }
}

static void nlm_tile(calo_tile *tile, const void *data)
{
    const nlm_job *job = data;
    const int patch = job->settings.patch, search = job->settings.search;
    const calo_rect centres = calo_rect_grow(tile->area, patch),
                    patches = calo_rect_grow(centres, patch);
    const calo_block block = calo_noisy_load(tile, job->noisy, calo_rect_grow(patches, search));
    comparison work = {job->settings, block.colours};
    work.per_variance = calo_tile_plane(tile, centres.width, centres.height);
    work.weights = calo_tile_plane(tile, centres.width, centres.height);
    work.squares = calo_tile_plane(tile, patches.width, patches.height);
    work.line = calo_tile_plane(tile, patches.width, 1).data;
    calo_block means = calo_block_new(tile, tile->area, block.colours, false);
    for (int c = 0; c < block.colours; c++) {
        work.picture[c] = calo_plane_inset(block.colour[c], search);
        calo_plane_fill(means.colour[c], 0);
    }
    if (block.alpha.data)
        means.alpha = calo_plane_inset(block.alpha, 2 * patch + search);

    find_variances(&job->noisy->noise, &work);
    if (patch == 1) /* the usual sizes are constants, so that their sums unroll */
        average_patches(tile, &work, 3, &means);
    else if (patch == 2)
        average_patches(tile, &work, 5, &means);
    else
        average_patches(tile, &work, 2 * patch + 1, &means);
    calo_noisy_store(tile, job->noisy, &means, job->to);
}

static settings choose_settings(const calo_noise *noise, bool colour)
{
    if (!noise->white)
        return colour ? measured_colour : measured_grey;
    const settings *row = colour ? for_colour : for_grey;
    while (noise->sigma[0][0][0] > row->up_to / 255)
        row++;
    return *row;
}

calo_status calo_denoise_nlm(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    nlm_job job = {noisy, choose_settings(&noisy->noise, calo_colours(to) == 3), to};
    return calo_tiles(ctx, &(calo_job){to->width, to->height, nlm_tile, &job, TILE_WIDTH,
                                       TILE_HEIGHT, .progress = true});
}
