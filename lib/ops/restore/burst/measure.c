/* Exposure, merit and noise, from small patches that each frame shares with the first. Noise is
 * what differs between frames where the scene is flattest, so grain that belongs to the scene is
 * not taken for it. Medians keep moving things out of all three. */
#include <stdlib.h>

#include "math/quantile.h"
#include "math/sort.h"
#include "ops/restore/burst/parts.h"

enum {
    SIDE = 12, /* of a patch */
    GRID = 16, /* patches along each side of a frame */
    PATCHES = GRID * GRID,
    FEWEST = 6, /* patches of one brightness that give a figure of its own */
};

typedef struct patch {
    /* The variance of both frames' mean luma, whose noise is independent of their difference's. It
     * comes first, for sorting. */
    float detail;
    float luma;
    float gain[3];     /* 0 where it cannot be told */
    float variance[3]; /* of the noise, by channel; 0 where it cannot be told */
} patch;

typedef struct moments {
    float mean, variance;
} moments;

/* Of a patch with a margin of 1, once softened. */
static moments moments_of(calo_plane plane)
{
    const float near = calo_row(plane, SIDE / 2)[SIDE / 2]; /* keeps the sums small */
    vf sum = {0}, squares = {0};
    CALO_EACH_VECTOR (x, y, ((calo_rect){0, 0, SIDE, SIDE})) {
        const vf value = vf_keep(vf_first(SIDE - x), calo_softened(plane, x, y) - near);
        sum += value;
        squares += value * value;
    }
    const float mean = vf_sum(sum) / (SIDE * SIDE);
    return (moments){near + mean, calo_maxf(vf_sum(squares) / (SIDE * SIDE) - mean * mean, 0)};
}

static calo_plane mixed(calo_tile *tile, calo_plane a, float of_a, calo_plane b, float of_b)
{
    const calo_plane mix = calo_tile_plane(tile, a.width, a.height);
    CALO_EACH_VECTOR (x, y, mix)
        vf_put(mix, x, y, of_a * vf_at(a, x, y) + of_b * vf_at(b, x, y));
    return mix;
}

/* The patches of each frame lie differently in their cells, so that together they see more. */
static calo_rect place_patch(const calo_image *image, int frame, int index)
{
    const int column = index % GRID, row = index / GRID;
    const double across = (column + fmod(frame * 0.755, 1)) / GRID;
    const double down = (row + fmod(frame * 0.570, 1)) / GRID;
    return (calo_rect){(int)(across * (image->width - SIDE - 2)),
                       (int)(down * (image->height - SIDE - 2)), SIDE + 2, SIDE + 2};
}

static void measure_gain(calo_tile *tile, const calo_image *first, const calo_image *other,
                         const calo_positions *positions, patch *out)
{
    const calo_block a = calo_block_load(tile, (calo_view){first, CALO_LINEAR}, positions->area);
    const calo_block b =
        calo_block_resample(tile, (calo_view){other, CALO_LINEAR}, positions, CALO_TENT);
    const float clipped = first->kind == CALO_RADIANCE ? INFINITY : 0.98f;
    for (int c = 0; c < a.colours; c++) {
        const float wanted = moments_of(a.colour[c]).mean, seen = moments_of(b.colour[c]).mean;
        if (calo_minf(wanted, seen) > 0 && calo_maxf(wanted, seen) < clipped)
            out->gain[c] = wanted / seen;
    }
}

typedef struct patch_job {
    const calo_burst *burst;
    patch *patches; /* PATCHES for each frame after the first */
} patch_job;

static void measure_patch(calo_tile *tile, const void *data)
{
    const patch_job *job = data;
    const int index = 1 + tile->index / PATCHES;
    const calo_burst_frame *frame = &job->burst->frames[index];
    const calo_image *image = &job->burst->frames->image;
    const calo_rect area = place_patch(image, index, tile->index % PATCHES);
    const calo_positions positions = calo_burst_positions(tile, frame, area);
    const calo_block first = calo_burst_load(tile, image, area);
    const calo_block other = calo_burst_sample(tile, frame, &positions, CALO_BICUBIC);
    const moments luma = moments_of(mixed(tile, first.colour[0], 0.5f, other.colour[0], 0.5f));
    patch *out = &job->patches[tile->index];
    *out = (patch){luma.variance, luma.mean};
    measure_gain(tile, image, &frame->image, &positions, out);
    if (out->gain[0] + out->gain[1] + out->gain[2] == 0)
        return; /* black or blown */
    for (int c = 0; c < first.colours; c++) {
        /* Blotchy noise moves a whole patch, but a large offset is a change of light. */
        const moments d = moments_of(mixed(tile, first.colour[c], 1, other.colour[c], -1));
        out->variance[c] =
            (d.variance + calo_minf(d.mean * d.mean, d.variance)) / CALO_SOFTENED_VARIANCE;
    }
}

/* Reorders the values, of which there may be none. */
static float quantile(float *values, int count, float share, float otherwise)
{
    return count > 0 ? calo_select_quantile(values, count, share) : otherwise;
}

static void choose_gain(const patch *patches, calo_burst_frame *frame)
{
    for (int c = 0; c < 3; c++) {
        float gains[PATCHES];
        int count = 0;
        for (int i = 0; i < PATCHES; i++)
            if (patches[i].gain[c] > 0)
                gains[count++] = patches[i].gain[c];
        frame->gain[c] = calo_clampf(quantile(gains, count, 0.5f, 1), 0.25f, 4);
    }
}

/* How a frame differs from the first in its most detailed patches, which are the last. */
static float misfit_of(const patch *patches)
{
    float variances[PATCHES / 4];
    for (int i = 0; i < CALO_COUNT(variances); i++)
        variances[i] = patches[PATCHES - 1 - i].variance[0];
    return quantile(variances, CALO_COUNT(variances), 0.5f, 0);
}

/* A frame that is shaken or out of focus is wrong at every edge, also where it seems to match. Some
 * misfit more than the median frame's is chance: aliasing differs with each frame's shift. */
static void choose_merits(const patch *patches, float *misfits, calo_burst *burst)
{
    const float by_chance = 2;
    const int others = burst->count - 1;
    for (int i = 0; i < others; i++)
        misfits[i] = misfit_of(patches + (ptrdiff_t)i * PATCHES);
    const float fair = by_chance * quantile(misfits, others, 0.5f, 0);
    for (int i = 0; i < others; i++) {
        const float misfit = misfit_of(patches + (ptrdiff_t)i * PATCHES);
        burst->frames[i + 1].merit = fair > 0 && misfit > fair ? powf(fair / misfit, 2) : 1;
    }
}

/* All the patches, from the flattest on, and room for a number from each. */
typedef struct census {
    const patch *patches;
    int count;
    float *values;
} census;

/* The noise in the flattest third of the patches whose luma is within `reach` of `luma`. */
static float noise_near(const census *all, int channel, float luma, float reach, float otherwise)
{
    int count = 0;
    for (const patch *p = all->patches; p < all->patches + all->count; p++)
        if (p->variance[0] > 0 && fabsf(p->luma - luma) <= reach)
            all->values[count++] = sqrtf(p->variance[channel]);
    return quantile(all->values, count >= FEWEST ? count / 3 : 0, 0.5f, otherwise);
}

static void choose_noise(const census *all, calo_burst *burst)
{
    const int tame =
        all->count - all->count / 10; /* a patch with a wild sample is among the last */
    for (int i = 0; i < tame; i++)
        all->values[i] = all->patches[i].luma;
    burst->white = calo_maxf(quantile(all->values, tame, 0.98f, 1), 1e-6f);

    /* No less than 8-bit rounding: resampling is not that exact either. And where one brightness
     * seems far noisier than the rest, it has only detail to show. */
    const float least = burst->white / 1000, most_times = 2.5f;
    const float step = burst->white / CALO_BURST_STEPS;
    for (int c = 0; c < 3; c++) {
        const float usual = noise_near(all, c, 0, INFINITY, 0);
        for (int k = 0; k <= CALO_BURST_STEPS; k++) {
            const float sigma = noise_near(all, c, (float)k * step, step, usual);
            burst->noise[c][k] = calo_maxf(calo_minf(sigma, most_times * usual), least);
        }
    }
}

calo_status calo_burst_measure(calo_context *ctx, calo_burst *burst)
{
    const int count = (burst->count - 1) * PATCHES;
    CALO_SCOPED patch *patches = calo_alloc(ctx, count, sizeof *patches);
    CALO_SCOPED float *values = calo_alloc(ctx, count, sizeof *values);
    if (!patches || !values)
        return CALO_SYSTEM_FAILURE;
    const patch_job job = {burst, patches};
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, count, measure_patch, &job, 1, 1}));
    for (int i = 1; i < burst->count; i++) {
        patch *own = patches + (ptrdiff_t)(i - 1) * PATCHES;
        qsort(own, PATCHES, sizeof *own, calo_compare_floats);
        choose_gain(own, &burst->frames[i]);
    }
    choose_merits(patches, values, burst);
    qsort(patches, count, sizeof *patches, calo_compare_floats);
    choose_noise(&(census){patches, count, values}, burst);
    return CALO_OK;
}
