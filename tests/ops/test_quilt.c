#include <calotype/quilt.h>

#include "ops/edit/quilt/parts.h"
#include "support/test.h"

static calo_quilt_params sized(int width, int height)
{
    calo_quilt_params params = calo_quilt_defaults();
    params.width = width;
    params.height = height;
    return params;
}

static calo_image *quilt(const calo_image *texture, calo_quilt_params params)
{
    calo_result result;
    OK(calo_quilt(ctx, texture, &params, &result));
    return keep_result(&result);
}

enum {
    PERIOD_X = 20,
    PERIOD_Y = 15,
};

/* One smooth motif, repeated exactly. */
static calo_image *wallpaper(int side)
{
    calo_image *image = flat_picture(side, side, 3, CALO_U8, 0);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const double u = 2 * M_PI * (x % PERIOD_X) / PERIOD_X,
                         v = 2 * M_PI * (y % PERIOD_Y) / PERIOD_Y;
            set_sample(image, x, y, 0, 0.5 + 0.4 * sin(u));
            set_sample(image, x, y, 1, 0.5 + 0.4 * sin(v));
            set_sample(image, x, y, 2, 0.5 + 0.2 * cos(u) + 0.2 * cos(v));
        }
    return image;
}

/* The largest difference between the picture and itself moved, with its edges joined. */
static double change_under_shift(const calo_image *image, int dx, int dy)
{
    double worst = 0;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            for (int c = 0; c < image->channels; c++) {
                const double moved =
                    sample_at(image, (x + dx) % image->width, (y + dy) % image->height, c);
                worst = fmax(worst, fabs(sample_at(image, x, y, c) - moved));
            }
    return worst;
}

/* The larger sample is searched on a reduced level. */
START_TEST(a_pattern_is_continued_exactly)
{
    calo_quilt_params params = sized(12 * PERIOD_X, 11 * PERIOD_Y);
    params.tileable = _i % 2;
    params.block = 36;
    const calo_image *result = quilt(wallpaper(_i < 2 ? 64 : 300), params);
    ck_assert_double_eq(change_under_shift(result, PERIOD_X, 0), 0);
    ck_assert_double_eq(change_under_shift(result, 0, PERIOD_Y), 0);
}

/* Smooth, and nowhere repeated. */
static calo_image *swell(int side)
{
    calo_image *image = flat_picture(side, side, 1, CALO_U16, 0);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            set_sample(image, x, y, 0,
                       0.5 + 0.2 * sin(0.21 * x + 2 * sin(0.07 * y)) +
                           0.2 * sin(0.17 * y + 2 * sin(0.09 * x)));
    return image;
}

/* The root mean square step to the pixels right and below, the last column and row's too. */
static double roughness(const calo_image *image, calo_rect area)
{
    double sum = 0;
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            sum +=
                pow(sample_at(image, (x + 1) % image->width, y, 0) - sample_at(image, x, y, 0), 2) +
                pow(sample_at(image, x, (y + 1) % image->height, 0) - sample_at(image, x, y, 0), 2);
    return sqrt(sum / area.width / area.height);
}

START_TEST(matching_and_cutting_each_hide_the_joins_better)
{
    const calo_image *texture = swell(96);
    calo_quilt_params params = sized(200, 200);
    double rough[3];
    for (params.method = 0; params.method < 3; params.method++)
        rough[params.method] = roughness(quilt(texture, params), (calo_rect){0, 0, 199, 199});
    ck_assert(rough[CALO_QUILT_CUT] < rough[CALO_QUILT_OVERLAP] &&
              rough[CALO_QUILT_OVERLAP] < rough[CALO_QUILT_RANDOM]);
    ck_assert_double_lt(rough[CALO_QUILT_CUT],
                        1.15 * roughness(texture, (calo_rect){0, 0, 95, 95}));
}

START_TEST(the_edges_of_a_tile_join)
{
    const calo_image *texture = swell(96);
    calo_quilt_params params = sized(173, 131);
    params.tileable = true;
    if (_i)
        params.target = swell(40);
    const calo_image *tile = quilt(texture, params);
    const double edges = fmax(roughness(tile, (calo_rect){172, 0, 1, 131}),
                              roughness(tile, (calo_rect){0, 130, 173, 1}));
    ck_assert_double_lt(edges, 1.5 * roughness(tile, (calo_rect){0, 0, 172, 130}));
}

typedef struct cutting {
    calo_plane error;
    calo_quilt_overlaps overlaps;
    int *wrong;
} cutting;

/* The depth of a winding valley. */
static int valley(int along)
{
    return (int)lround(3.5 + 3 * sin(along / 4.));
}

/* How far a pixel lies beyond the valley on the one side that overlaps. */
static int beyond_valley(const cutting *job, int x, int y)
{
    return job->overlaps.left    ? x - valley(y)
           : job->overlaps.top   ? y - valley(x)
           : job->overlaps.right ? job->error.width - 1 - x - valley(y)
                                 : job->error.height - 1 - y - valley(x);
}

static void cut_tile(calo_tile *tile, const void *data)
{
    const cutting *job = data;
    const calo_plane error = job->error;
    for (int y = 0; y < error.height; y++)
        for (int x = 0; x < error.width; x++)
            calo_row(error, y)[x] = beyond_valley(job, x, y) != 0;
    const bool *inside = calo_quilt_cut(tile, error, job->overlaps, true);
    for (int y = 0; y < error.height; y++)
        for (int x = 0; x < error.width; x++)
            *job->wrong += inside[y * error.stride + x] != (beyond_valley(job, x, y) >= 0);
}

START_TEST(a_seam_follows_the_least_error)
{
    int wrong = 0;
    cutting job = {.overlaps = {8 * (_i == 0), 8 * (_i == 1), 8 * (_i == 2), 8 * (_i == 3)},
                   .wrong = &wrong};
    OK(calo_plane_new(ctx, 37, 29, &job.error));
    keep(job.error.storage);
    OK(calo_tiles(ctx, &(calo_job){1, 1, cut_tile, &job}));
    ck_assert_int_eq(wrong, 0);
}

/* The texture runs from dark to light; the dim target has a light disc. */
START_TEST(the_result_follows_a_target)
{
    calo_image *texture = noise_picture(96, 96, 3, CALO_U8, 1);
    for (int i = 0; i < 96 * 96 * 3; i++) {
        const int x = i / 3 % 96, y = i / 3 / 96;
        set_sample(texture, x, y, i % 3, 0.3 * sample_at(texture, x, y, i % 3) + 0.7 * x / 96);
    }
    calo_image *target = flat_picture(60, 40, 1, CALO_U8, 0.1);
    for (int y = 0; y < 40; y++)
        for (int x = 0; x < 60; x++)
            set_sample(target, x, y, 0, hypot(x - 20, y - 20) < 14 ? 0.3 : 0.1);
    calo_quilt_params params = sized(180, 0);
    params.target = target;
    params.passes = 1 + 2 * _i;
    const calo_image *result = quilt(texture, params);
    ck_assert(result->width == 180 && result->height == 120 && result->channels == 3);
    int wrong = 0;
    for (int y = 0; y < 120; y++)
        for (int x = 0; x < 180; x++)
            wrong +=
                (sample_at(result, x, y, 1) > 0.5) != (sample_at(target, x / 3, y / 3, 0) > 0.2);
    ck_assert_int_lt(wrong, 180 * 120 / 10);
}

START_TEST(the_seed_decides_and_the_threads_do_not)
{
    const calo_image *texture = noise_picture(50, 40, 4, CALO_U8, 1);
    calo_quilt_params params = sized(190, 110);
    params.tileable = _i & 1;
    params.target = _i & 2 ? swell(30) : NULL;
    calo_context_settings(ctx)->threads = 1;
    const calo_image *alone = quilt(texture, params);
    calo_context_settings(ctx)->threads = 3;
    ck_assert_double_eq(worst_error(quilt(texture, params), alone), 0);
    params.seed++;
    ck_assert_double_gt(worst_error(quilt(texture, params), alone), 0.5);
}

static bool has_pixel(const calo_image *image, const void *pixel)
{
    const size_t size = calo_pixel_size(image);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            if (memcmp((const uint8_t *)calo_image_row(image, y) + x * size, pixel, size) == 0)
                return true;
    return false;
}

START_TEST(any_shape_is_filled_with_the_textures_own_pixels)
{
    static const calo_type types[] = {CALO_U8, CALO_U16, CALO_F32};
    static const int sides[] = {1, 2, 3, 5, 8, 13, 27};
    uint64_t seed = 1;
    calo_context_settings(ctx)->threads = 1;
    int strangers = 0;
    for (int i = 0; i < 400; i++) {
        int side[4];
        for (int k = 0; k < 4; k++)
            side[k] = sides[(int)(random_unit(&seed) * CALO_COUNT(sides))];
        const calo_image *texture = noise_picture(side[0], side[1], 1 + i % 4, types[i % 3], i);
        calo_quilt_params params = sized(side[2], side[3]);
        params.tileable = random_unit(&seed) < 0.5;
        params.target = i % 5 == 0 ? noise_picture(side[1], side[2], 1 + i % 2, CALO_U8, i) : NULL;
        params.overlap = (int)(random_unit(&seed) * 3) / 4.;
        if (i % 7 < 3)
            params.block = calo_mini(side[0], side[1]);
        const calo_image *result = quilt(texture, params);
        for (int k = 0; k < side[2] * side[3]; k++)
            strangers += !has_pixel(texture, (const uint8_t *)calo_image_row(result, k / side[2]) +
                                                 k % side[2] * calo_pixel_size(result));
    }
    ck_assert_int_eq(strangers, 0);
}

START_TEST(sizes_follow_the_texture)
{
    const calo_image *texture = noise_picture(30, 20, 1, CALO_U8, 1);
    const calo_image *plain = quilt(texture, sized(0, 0)), *tall = quilt(texture, sized(0, 50));
    ck_assert(plain->width == 60 && plain->height == 40 && tall->width == 75);
}

START_TEST(mistakes_are_named)
{
    const calo_image *texture = noise_picture(30, 20, 1, CALO_U8, 1);
    calo_result result;
    calo_quilt_params params = sized(CALO_MAX_SIDE, 0);
    REFUSED(calo_quilt(ctx, texture, &params, &result), CALO_BAD_INPUT, "pixels");
    params = sized(0, 0);
    params.block = 21;
    REFUSED(calo_quilt(ctx, texture, &params, &result), CALO_BAD_USAGE, "30x20");
    params = sized(0, 0);
    params.target = texture;
    params.method = CALO_QUILT_RANDOM;
    REFUSED(calo_quilt(ctx, texture, &params, &result), CALO_BAD_USAGE, "--target");
}

START_TEST(a_grey_texture_stays_grey_over_a_colour_target)
{
    calo_quilt_params params = sized(30, 30);
    params.target = wallpaper(30);
    ck_assert_int_eq(quilt(swell(30), params)->channels, 1);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_pattern_is_continued_exactly, 0, 4);
    tcase_add_test(tests, matching_and_cutting_each_hide_the_joins_better);
    tcase_add_loop_test(tests, the_edges_of_a_tile_join, 0, 2);
    tcase_add_loop_test(tests, a_seam_follows_the_least_error, 0, 4);
    tcase_add_loop_test(tests, the_result_follows_a_target, 0, 2);
    tcase_add_loop_test(tests, the_seed_decides_and_the_threads_do_not, 0, 4);
    tcase_add_test(tests, any_shape_is_filled_with_the_textures_own_pixels);
    tcase_add_test(tests, sizes_follow_the_texture);
    tcase_add_test(tests, mistakes_are_named);
    tcase_add_test(tests, a_grey_texture_stays_grey_over_a_colour_target);
}
