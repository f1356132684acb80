#include "math/sliding_dct.h"
#include "support/planes.h"

enum {
    SIDE = CALO_DCT_SIDE
};

/* The orthonormal basis; frequencies and samples are both numbered row by row. */
static double basis[SIDE * SIDE][SIDE * SIDE];

static double cosine(int frequency, int at)
{
    return sqrt((frequency ? 2. : 1.) / SIDE) * cos(M_PI * frequency * (at + 0.5) / SIDE);
}

static double coefficient(calo_plane plane, int left, int top, int k)
{
    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += basis[k][i] * calo_row(plane, top + i / SIDE)[left + i % SIDE];
    return sum;
}

static void add_patch(calo_plane from, const calo_sliding_dct *settings, int left, int top,
                      double (*sums)[2])
{
    const calo_plane scale = settings->scale;
    double patch[SIDE * SIDE] = {0}, noise = 0;
    for (int k = 0; k < SIDE * SIDE; k++) {
        const double sigma = settings->sigma[k / SIDE][k % SIDE] *
                             (scale.data ? calo_row(scale, top + SIDE / 2)[left + SIDE / 2] : 1);
        const double value = coefficient(from, left, top, k);
        double gain = k == 0 || fabs(value) >= 2.7 * sigma;
        if (k > 0 && settings->pilot.data)
            gain = 1 / (1 + pow(sigma / coefficient(settings->pilot, left, top, k), 2));
        noise += gain * gain;
        for (int i = 0; i < SIDE * SIDE; i++)
            patch[i] += gain * value * basis[k][i];
    }
    for (int i = 0; i < SIDE * SIDE; i++) {
        double *sum = sums[(top + i / SIDE) * from.width + left + i % SIDE];
        sum[0] += patch[i] / noise;
        sum[1] += 1 / noise;
    }
}

typedef struct slide_job {
    calo_plane plane;
    calo_sliding_dct settings;
} slide_job;

static void slide_in_place(calo_tile *tile, const void *data)
{
    const slide_job *job = data;
    const size_t mark = calo_tile_mark(tile), dirty = 1 << 18; /* scratch may hold anything */
    memset(calo_tile_alloc(tile, 1, dirty), 0x7e, dirty);
    calo_tile_rewind(tile, mark);
    CALO_DISPATCH(calo_slide_dct)(tile, job->plane, &job->settings, job->plane);
}

static double error_from_the_definition(int width, int height, const calo_sliding_dct *settings)
{
    const calo_plane from = noise_plane(width, height, 1);
    double(*sums)[2] = keep(calo_alloc_zeroed(ctx, (size_t)width * height, sizeof *sums));
    for (int k = 0; k < SIDE * SIDE; k++)
        for (int i = 0; i < SIDE * SIDE; i++)
            basis[k][i] = cosine(k / SIDE, i / SIDE) * cosine(k % SIDE, i % SIDE);
    for (int top = 0; top + SIDE <= height; top += settings->step)
        for (int left = 0; left + SIDE <= width; left += settings->step)
            add_patch(from, settings, left, top, sums);

    slide_job job = {noise_plane(width, height, 1), *settings};
    OK(calo_tiles(ctx, &(calo_job){1, 1, slide_in_place, &job}));
    double worst = 0;
    for (int i = 0; i < width * height; i++) {
        const int x = i % width, y = i / width;
        const double truth = sums[i][1] > 0 ? sums[i][0] / sums[i][1] : calo_row(from, y)[x];
        worst = worse(worst, calo_row(job.plane, y)[x] - truth);
    }
    return worst;
}

static const int sizes[][2] = {{1, 1}, {8, 8}, {7, 20}, {75, 19}, {136, 12}};

START_TEST(follows_its_definition)
{
    const int width = sizes[_i / 6][0], height = sizes[_i / 6][1];
    calo_sliding_dct settings = CALO_DISPATCH(calo_sliding_dct_white)(0.15f, 1 << _i % 3);
    if (_i % 2) {
        settings.pilot = noise_plane(width, height, 2);
        settings.scale = noise_plane(width, height, 3);
    }
    for (int column = 0; column < SIDE; column++)
        settings.sigma[1][column] = 0.04f * (float)column;
    ck_assert_double_lt(error_from_the_definition(width, height, &settings), 1e-5);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, follows_its_definition, 0, 6 * CALO_COUNT(sizes));
}
