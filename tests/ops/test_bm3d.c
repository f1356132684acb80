/* BM3D's two steps, each against its definition. test_nonlocal.c has the method as a whole. */
#include <stdlib.h>

#include "math/sort.h"
#include "ops/restore/denoise/bm3d/filter.h"
#include "support/planes.h"

enum {
    SIDE = CALO_BM3D_SIDE,
    REFERENCES = 5,
};

typedef struct matching {
    calo_plane guide;
    calo_bm3d_search search;
    calo_bm3d_group *groups;
    float handicap; /* for the first reference */
} matching;

static void match_tile(calo_tile *tile, const void *data)
{
    const matching *job = data;
    const float handicaps[REFERENCES] = {job->handicap};
    const int corner = job->search.radius;
    CALO_DISPATCH(calo_bm3d_match)
    (tile, job->guide, job->search, corner, corner, handicaps, REFERENCES, job->groups);
}

static double distance(const float *a, const float *b, ptrdiff_t stride)
{
    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += pow(a[i / SIDE * stride + i % SIDE] - b[i / SIDE * stride + i % SIDE], 2);
    return sum / (SIDE * SIDE);
}

static const calo_bm3d_search searches[] = {{3, 19, 32}, {3, 19, 16}, {4, 15, 16}, {6, 7, 16}};

START_TEST(groups_hold_the_nearest_blocks_within_the_limit)
{
    calo_bm3d_search search = searches[_i / 2];
    search.limit = _i % 2 ? 0.115f : 1;
    const int radius = search.radius, side = 2 * radius + 1;
    const calo_plane guide = noise_plane(side + SIDE + REFERENCES * search.step, side + SIDE, 1);
    calo_bm3d_group groups[REFERENCES];
    const matching job = {guide, search, groups};
    OK(calo_tiles(ctx, &(calo_job){1, 1, match_tile, &job}));

    double worst = 0, *all = keep(calo_alloc(ctx, (size_t)side * side, sizeof *all));
    for (int i = 0; i < REFERENCES; i++) {
        const float *corner = guide.data + i * search.step;
        const float *own = corner + radius * (guide.stride + 1);
        for (int k = 0; k < side * side; k++)
            all[k] = distance(own, corner + k / side * guide.stride + k % side, guide.stride);
        qsort(all, (size_t)side * side, sizeof *all, calo_compare_doubles);
        const int size = groups[i].size;
        ck_assert(all[size - 1] < search.limit * 1.001);
        ck_assert(size == search.largest || all[2 * size - 1] > search.limit * 0.999);
        for (int k = 0; k < size; k++)
            worst =
                fmax(worst, fabs(distance(own, own + groups[i].offset[k], guide.stride) - all[k]));
    }
    ck_assert_double_lt(worst, 1e-4);
}

/* The reference must be in its group, or a pixel might be in none. */
START_TEST(among_copies_the_reference_is_first_and_its_neighbours_last)
{
    const calo_plane guide = noise_plane(64, 24, 1);
    calo_plane_fill(guide, 0.5f);
    calo_bm3d_group groups[REFERENCES];
    OK(calo_tiles(ctx,
                  &(calo_job){1, 1, match_tile, &(matching){guide, {4, 7, 16, 1}, groups, 0.1f}}));
    ck_assert(groups[0].size == 16 && groups[0].offset[0] == 0 && groups[1].offset[0] == 0);
    for (int k = 1; k < 16; k++)
        ck_assert_int_gt(abs(groups[0].offset[k]), 5 * guide.stride);
}

/* Orthonormal, for any power of two. */
static double haar(int size, int k, int at)
{
    if (k == 0)
        return 1 / sqrt(size);
    const int count = 1 << (int)log2(k), span = size / count;
    return at / span != k - count ? 0 : (at % span < span / 2 ? 1 : -1) / sqrt(span);
}

static double cosine(int k, int at)
{
    return sqrt((k ? 2. : 1.) / SIDE) * cos(M_PI * k * (at + 0.5) / SIDE);
}

/* Haar's, but that the first halving has the wavelet's own low-pass filter, wrapped around. */
static double bior(int k, int at)
{
    static const double taps[] = {3, -3, -22, 22, 128, 128, 22, -22, -3, 3};
    if (k >= SIDE / 2)
        return haar(SIDE, k, at);
    double row[SIDE] = {0}, length = 0;
    for (int i = 0; i < SIDE / 2; i++)
        for (int t = 0; t < CALO_COUNT(taps); t++)
            row[(2 * i + t + SIDE - 4) % SIDE] += haar(SIDE / 2, k, i) * taps[t];
    for (int i = 0; i < SIDE; i++)
        length = hypot(length, row[i]);
    return row[at] / length;
}

/* Of the blocks that lie in a row from (SIDE, SIDE). */
static double coefficient(calo_plane plane, int size, double (*basis)(int, int), int k)
{
    double across[SIDE], down[SIDE], sum = 0;
    for (int i = 0; i < SIDE; i++) {
        across[i] = basis(k % SIDE, i);
        down[i] = basis(k / SIDE % SIDE, i);
    }
    for (int x = 0; x < size * SIDE; x++) {
        const double along = haar(size, k / (SIDE * SIDE), x / SIDE) * across[x % SIDE];
        for (int y = 0; y < SIDE; y++)
            sum += calo_row(plane, SIDE + y)[SIDE + x] * along * down[y];
    }
    return sum;
}

typedef struct filtering {
    calo_plane noisy, pilot, result;
    calo_noise noise;
    calo_bm3d_group group;
} filtering;

static void filter_tile(calo_tile *tile, const void *data)
{
    const filtering *job = data;
    const calo_bm3d_filter *filter =
        CALO_DISPATCH(calo_bm3d_filter_new)(tile, job->noisy, job->pilot, &job->noise, 0);
    CALO_DISPATCH(calo_bm3d_filter_group)(filter, SIDE, SIDE, &job->group, 0);
    const calo_rect blocks = {SIDE, SIDE, job->group.size * SIDE, SIDE};
    CALO_DISPATCH(calo_bm3d_filter_finish)(tile, filter, blocks, job->result);
}

START_TEST(a_group_is_shrunk_in_its_spectrum)
{
    const int size = 1 << _i / 2, width = (size + 2) * SIDE, wiener = _i % 2;
    const float sigma = 0.1f;
    filtering job = {noise_plane(width, 2 * SIDE, 1), .result = noise_plane(width, 2 * SIDE, 2)};
    if (wiener)
        job.pilot = noise_plane(width, 2 * SIDE, 3);
    for (int level = 0; level < CALO_NOISE_LEVELS; level++)
        job.noise.sigma[level][0][0] = sigma;
    job.group.size = size;
    for (int i = 0; i < size; i++)
        job.group.offset[i] = (int16_t)(i * SIDE);
    OK(calo_tiles(ctx, &(calo_job){1, 1, filter_tile, &job}));

    double (*basis)(int, int) = wiener ? cosine : bior;
    double total = 0;
    for (int k = 0; k < size * SIDE * SIDE; k++) {
        const double before = coefficient(job.noisy, size, basis, k);
        const double gain = k == 0 ? 1
                            : wiener
                                ? 1 / (1 + pow(sigma / coefficient(job.pilot, size, basis, k), 2))
                                : fabs(before) > 2.7 * sigma;
        total = hypot(total, coefficient(job.result, size, basis, k) - gain * before);
    }
    ck_assert_double_lt(total, 1e-4);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, groups_hold_the_nearest_blocks_within_the_limit, 0,
                        2 * CALO_COUNT(searches));
    tcase_add_test(tests, among_copies_the_reference_is_first_and_its_neighbours_last);
    tcase_add_loop_test(tests, a_group_is_shrunk_in_its_spectrum, 0, 12);
}
