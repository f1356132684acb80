#include "ops/restore/denoise/survey.h"

#include "core/random.h"
#include "core/simd.h"
#include "math/quantile.h"
#include "math/totals.h"

enum {
    SIDE = CALO_SURVEY_SIDE,
    MOST_PATCHES = 2048,
    GRID = 8, /* patches start on JPEG's grid, so that its blocks' edges are not fine detail */
};

/* One sample at CALO_HUGE gives a patch more than this. */
static const float wild_energy = 1e30f;

typedef struct survey_job {
    const calo_noisy *noisy;
    int across, down;
    calo_surveyed *patches;
} survey_job;

static float share_equal(calo_plane plane, float value)
{
    const float tolerance = 1e-6f * fabsf(value);
    vi equal = {0};
    CALO_EACH_VECTOR (x, y, plane)
        equal -= vf_abs(vf_at(plane, x, y) - value) <= tolerance;
    return vf_sum(vf_from_int(equal)) / (SIDE * SIDE);
}

typedef struct clipping {
    float variance_left; /* of the noise's */
    float pixels;        /* at most this share is cut off in every channel */
} clipping;

/* Where clipping cuts off a share p of Gaussian samples, it leaves (1 - p)^1.55 of their variance,
 * to within 0.02. */
static clipping clipping_of(const calo_block *block)
{
    clipping found = {0, 1};
    for (int c = 0; c < block->colours; c++) {
        const float left = 1 - share_equal(block->colour[c], 0) - share_equal(block->colour[c], 1);
        found.variance_left += powf(left, 1.55f);
        found.pixels = calo_minf(found.pixels, 1 - left);
    }
    found.variance_left /= (float)block->colours;
    return found;
}

/* Whether a whole side of the patch is of one value, as where it overlaps a frame or a caption. */
static bool meets_border(calo_plane plane)
{
    const float *top = calo_row(plane, 0), *bottom = calo_row(plane, SIDE - 1);
    bool plain[4] = {true, true, true, true};
    for (int i = 1; i < SIDE; i++) {
        plain[0] &= top[i] == top[0];
        plain[1] &= bottom[i] == bottom[0];
        plain[2] &= calo_row(plane, i)[0] == top[0];
        plain[3] &= calo_row(plane, i)[SIDE - 1] == top[SIDE - 1];
    }
    return plain[0] || plain[1] || plain[2] || plain[3];
}

/* The variance of the white noise whose calmest squares of 2 by 2 would be like the patch's. */
static float calm_energy(calo_plane plane, clipping clipped)
{
    /* The share passes over the squares that clipping flattens by chance. `gaussian` is about that
     * quantile of the mean of three squared Gaussians. */
    const float share = calo_minf(0.04f + 2 * powf(clipped.pixels, 4), 1);
    const float gaussian = 0.9f * powf(share, 2.f / 3) * clipped.variance_left;
    float energies[SIDE / 2 * SIDE / 2];
    for (int y = 0; y < SIDE; y += 2)
        for (int x = 0; x < SIDE; x += 2 * VF_LANES) {
            vf corner[4], sum = {0};
            for (int j = 0; j < 2; j++) {
                const vf first = vf_at(plane, x, y + j), second = vf_at(plane, x + VF_LANES, y + j);
                corner[2 * j] = vf_even(first, second);
                corner[2 * j + 1] = vf_odd(first, second);
            }
            const vf mean = (corner[0] + corner[1] + corner[2] + corner[3]) / 4;
            for (int k = 0; k < 4; k++)
                sum += (corner[k] - mean) * (corner[k] - mean);
            vf_store(energies + y * SIDE / 4 + x / 2, vf_clamp(sum / 3, 0, wild_energy));
        }
    return calo_select_quantile(energies, CALO_COUNT(energies), share) / gaussian;
}

typedef struct tally {
    vf sizes, squares;
} tally;

VF_INLINE void count_in(tally *sums, vf detail)
{
    sums->sizes += vf_abs(detail);
    sums->squares += detail * detail;
}

static calo_details details_of(const tally *sums, float count)
{
    const float size = vf_sum(sums->sizes) / count, energy = vf_sum(sums->squares) / count;
    return (calo_details){calo_clampf(energy, 0, wild_energy),
                          calo_clampf(size * size / energy, 0, 1)};
}

/* Half the sums and half the differences of neighbouring lanes. */
VF_INLINE void pair_up(vf first, vf second, vi inside, vf *sum, vf *difference)
{
    const vf left = vf_keep(inside, vf_even(first, second));
    const vf right = vf_keep(inside, vf_odd(first, second));
    *sum = (left + right) / 2;
    *difference = (left - right) / 2;
}

/* One level of the orthonormal Haar transform, which leaves the approximation in `plane`. */
static calo_details split_off_details(calo_plane *plane, calo_details *diagonals_alone)
{
    const calo_plane fine = *plane;
    plane->width /= 2;
    plane->height /= 2;
    tally all = {0}, diagonals = {0};
    vf all_across = {0}, all_down = {0};
    CALO_EACH_VECTOR (x, y, *plane) {
        const vf top[2] = {vf_at(fine, 2 * x, 2 * y), vf_at(fine, 2 * x + VF_LANES, 2 * y)};
        const vf low[2] = {vf_at(fine, 2 * x, 2 * y + 1), vf_at(fine, 2 * x + VF_LANES, 2 * y + 1)};
        const vi inside = vf_first(plane->width - x);
        vf coarse, across, down, diagonal;
        pair_up(top[0] + low[0], top[1] + low[1], inside, &coarse, &across);
        pair_up(top[0] - low[0], top[1] - low[1], inside, &down, &diagonal);
        vf_put(*plane, x, y, coarse);
        count_in(&all, across);
        count_in(&all, down);
        count_in(&all, diagonal);
        count_in(&diagonals, diagonal);
        all_across += across;
        all_down += down;
    }
    const float count = (float)(plane->width * plane->height);
    const float ramp = (powf(vf_sum(all_across), 2) + powf(vf_sum(all_down), 2)) / count;
    *diagonals_alone = details_of(&diagonals, count);
    calo_details details = details_of(&all, 3 * count);
    details.energy = calo_maxf((3 * count * details.energy - ramp) / (3 * count - 2), 0);
    return details;
}

static calo_surveyed survey_patch(calo_tile *tile, const calo_noisy *noisy, int x, int y)
{
    const float least_unclipped = 0.25f, most_transparent = 0.05f, least_covered = 0.02f;
    const float few_clipped = 0.03f;
    calo_block block = calo_block_load(tile, (calo_view){noisy->image, CALO_STORED},
                                       (calo_rect){x, y, SIDE, SIDE});
    const clipping clipped = clipping_of(&block);
    const float unclipped = clipped.variance_left;
    if (unclipped < least_unclipped ||
        (block.alpha.data && share_equal(block.alpha, 0) > most_transparent))
        return (calo_surveyed){0};

    calo_noisy_convert(noisy, &block);
    calo_surveyed patch = {calo_plane_mean(block.colour[0]) *
                           calo_brightness_per_luma(block.colours)};
    const bool bordered = meets_border(block.colour[0]);
    patch.calm = calm_energy(block.colour[0], clipped);
    patch.clips = clipped.pixels > few_clipped;
    calo_details unwanted;
    for (int c = 0; c < block.colours; c++)
        for (int level = 0; level < CALO_SURVEY_LEVELS; level++)
            patch.bands[level][c] =
                split_off_details(&block.colour[c], c + level == 0 ? &patch.diagonal : &unwanted);

    if (patch.diagonal.energy >= wild_energy) /* it holds an infinite sample */
        return (calo_surveyed){0};

    /* Noise that covers part of a patch has that much of its energy, and of its evenness. */
    const float covered =
        bordered
            ? calo_clampf(patch.bands[1][0].evenness / CALO_GAUSSIAN_EVENNESS, least_covered, 1)
            : 1;
    for (int band = 0; band < 3 * CALO_SURVEY_LEVELS; band++)
        patch.bands[band / 3][band % 3].energy /= unclipped * covered;
    patch.diagonal.energy /= unclipped * covered;
    patch.usable = patch.bands[0][0].energy + patch.bands[CALO_SURVEY_LEVELS - 1][0].energy > 0;
    return patch;
}

static int places_along(int length)
{
    return calo_maxi(length - SIDE, 0) / GRID + 1;
}

/* Somewhere in one of `count` equal stretches, so that no regular pattern is met in step. */
static int place(int length, int stretch, int count, uint64_t seed)
{
    const int64_t places = places_along(length);
    const int first = (int)(places * stretch / count), end = (int)(places * (stretch + 1) / count);
    return GRID * (first + calo_random_below(seed, stretch, end - first));
}

static void survey_tile(calo_tile *tile, const void *data)
{
    const survey_job *job = data;
    const calo_image *image = job->noisy->image;
    const size_t mark = calo_tile_mark(tile);
    for (int i = 0, row = tile->area.y; i < job->across; i++) {
        job->patches[row * job->across + i] =
            survey_patch(tile, job->noisy, place(image->width, i, job->across, row),
                         place(image->height, row, job->down, MOST_PATCHES + i));
        calo_tile_rewind(tile, mark);
    }
}

calo_status calo_survey_noise(calo_context *ctx, const calo_noisy *noisy,
                              calo_noise_survey **survey)
{
    const int columns = places_along(noisy->image->width),
              rows = places_along(noisy->image->height);
    const int down = calo_clampi((int)sqrt((double)MOST_PATCHES * rows / columns), 1,
                                 calo_mini(rows, MOST_PATCHES));
    const int across = calo_mini(columns, MOST_PATCHES / down);
    CALO_SCOPED calo_noise_survey *made =
        calo_alloc_zeroed(ctx, 1, sizeof *made + (size_t)across * down * sizeof(calo_surveyed));
    if (!made)
        return CALO_SYSTEM_FAILURE;
    const survey_job job = {noisy, across, down, made->patches};
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, down, survey_tile, &job, 1, 1}));

    made->colours = calo_colours(noisy->image);
    for (int i = 0; i < across * down; i++)
        if (made->patches[i].usable)
            made->patches[made->count++] = made->patches[i];
    *survey = CALO_TAKE(made);
    return CALO_OK;
}
