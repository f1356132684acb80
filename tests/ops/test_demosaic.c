#include <calotype/demosaic.h>

#include "ops/camera/demosaic/bayer.h"
#include "support/degraded.h"
#include "support/parts.h"

enum {
    METHODS = CALO_DEMOSAIC_LEARNED + 1,
    PATTERNS = 4,
};

static int channel_at(int pattern, int x, int y)
{
    static const char *const names[] = {"RGGB", "GRBG", "GBRG", "BGGR"};
    const char colour = names[pattern][y % 2 * 2 + x % 2];
    return colour == 'R' ? 0 : colour == 'G' ? 1 : 2;
}

typedef double scene(int x, int y, int channel);

static calo_image *painted(scene *paint, int width, int height, calo_type type)
{
    calo_image *image = flat_picture(width, height, 3, type, 0);
    for (int i = 0; i < width * height * 3; i++)
        set_sample(image, i / 3 % width, i / 3 / width, i % 3,
                   paint(i / 3 % width, i / 3 / width, i % 3));
    return image;
}

static double orange(int x, int y, int channel)
{
    (void)x, (void)y;
    return 0.8 - 0.2 * channel - 0.2 * (channel > 0);
}

static double ramps(int x, int y, int channel)
{
    return 0.5 + 0.004 * (x - 20) * (channel - 0.7) + 0.003 * (y - 20) * (1.4 - channel);
}

/* Pale rings that get finer, up to a period of three sites, and saturated discs. */
static double rings_and_discs(int x, int y, int channel)
{
    const double from_centre = hypot(x % 24 - 11.3, y % 24 - 11.6);
    if (y < 48)
        return 0.5 - 0.05 * channel + 0.3 * cos((x * x + y * y) * 0.01);
    return channel == (x / 24 + y / 24) % 3 ? 0.1 + 0.8 / (1 + exp(2 * (from_centre - 8))) : 0.1;
}

static calo_demosaic_params with(int method, int pattern)
{
    calo_demosaic_params params = calo_demosaic_defaults();
    params.method = method;
    params.pattern = pattern;
    return params;
}

static calo_image *demosaiced(const calo_image *mosaic, calo_demosaic_params params)
{
    calo_result result;
    OK(calo_demosaic(ctx, mosaic, &params, &result));
    return keep_result(&result);
}

static calo_status try_demosaic(const calo_image *mosaic, calo_demosaic_params params)
{
    calo_result result;
    calo_status status = calo_demosaic(ctx, mosaic, &params, &result);
    calo_result_clear(&result);
    return status;
}

START_TEST(a_flat_colour_comes_back_to_the_very_edge)
{
    static const int sizes[][2] = {{2, 2}, {3, 2}, {2, 5}, {7, 9}, {227, 4}, {3, 99}};
    for (int i = 0; i < CALO_COUNT(sizes) * PATTERNS; i++) {
        const int *size = sizes[i / PATTERNS], pattern = i % PATTERNS;
        calo_image *truth = painted(orange, size[0], size[1], CALO_U8 + i % 3);
        calo_image *result = demosaiced(mosaic_of(truth, pattern), with(_i, pattern));
        ck_assert_double_le(worst_error(result, truth), 1e-6);
    }
}
END_TEST

START_TEST(a_single_line_has_no_stripes)
{
    for (int i = 0; i < 2 * PATTERNS; i++) {
        const int width = i % 2 ? 1 : 230, height = i % 2 ? 101 : 1, pattern = i / 2;
        calo_image *mosaic = mosaic_of(painted(orange, width, height, CALO_U8), pattern);
        const int other =
            channel_at(pattern, 0, 0) + channel_at(pattern, width > 1, height > 1) - 1;
        calo_image *truth = flat_picture(width, height, 3, CALO_U8, orange(0, 0, other));
        for (int k = 0; k < width * height; k++)
            set_sample(truth, k % width, k / width, 1, orange(0, 0, 1));
        ck_assert_double_eq(worst_error(demosaiced(mosaic, with(_i, pattern)), truth), 0);
    }
    calo_image *dot = demosaiced(flat_picture(1, 1, 1, CALO_U8, 0.4), with(_i, CALO_BAYER_GBRG));
    ck_assert_double_eq(worst_error(dot, flat_picture(1, 1, 3, CALO_U8, 0.4)), 0);
}
END_TEST

/* Half a site's shift would be an error of 0.0026. At the border, the mirror bends the ramps. */
START_TEST(ramps_are_not_shifted)
{
    calo_image *truth = painted(ramps, 41, 39, CALO_U16);
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        calo_image *result = demosaiced(mosaic_of(truth, pattern), with(_i, pattern));
        ck_assert_double_le(worst_inside(result, truth, 12), 0.002);
        ck_assert_double_le(worst_error(result, truth), 0.02);
    }
}
END_TEST

START_TEST(measured_samples_are_kept)
{
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        calo_image *mosaic = noise_picture(35, 19, 1, CALO_U8 + pattern % 3, 1);
        calo_image *result = demosaiced(mosaic, with(_i, pattern));
        ck_assert_double_eq(worst_error(mosaic_of(result, pattern), mosaic), 0);
    }
}
END_TEST

/* The network's sums depend on where a tile starts. */
static double rounding_of(calo_demosaic_method method)
{
    return method == CALO_DEMOSAIC_LEARNED ? 1e-4 : 0;
}

/* A crop moves the tiles' seams and, by an odd offset, changes the pattern. */
START_TEST(the_result_does_not_depend_on_the_tiles)
{
    const int width = 261, height = 131, border = 22;
    calo_image *mosaic = noise_picture(width + 13, height + 13, 1, CALO_F32, 2);
    calo_image *whole = demosaiced(mosaic, with(_i, CALO_BAYER_RGGB));
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        const int x = 12 + pattern % 2, y = 10 + pattern / 2;
        calo_image *part = demosaiced(part_of(mosaic, x, y, width, height), with(_i, pattern));
        calo_image *expected = part_of(whole, x, y, width, height);
        ck_assert_double_le(worst_inside(part, expected, border), rounding_of(_i));
    }
}
END_TEST

typedef struct single_tile {
    const calo_image *mosaic, *colour;
    calo_demosaic_method method;
    calo_network *network;
} single_tile;

static void run_single_tile(calo_tile *tile, const void *data)
{
    const single_tile *job = data;
    const int halo = CALO_DISPATCH(calo_demosaic_halo)(job->method);
    const calo_rect area = {-1, -3, tile->area.width + 2, tile->area.height + 3};
    const calo_block stored =
        CALO_DISPATCH(calo_block_load)(tile, (calo_view){job->mosaic}, calo_rect_grow(area, halo));
    const calo_block colour = CALO_DISPATCH(calo_demosaic_tile)(
        tile, stored.colour[0], (calo_bayer){CALO_BAYER_GRBG, job->method, .network = job->network},
        area);
    CALO_DISPATCH(calo_block_store)(tile, (calo_view){job->colour}, &colour);
}

START_TEST(a_tile_may_be_wide_and_start_anywhere)
{
    single_tile job = {noise_picture(601, 7, 1, CALO_U16, 6), flat_picture(601, 7, 3, CALO_U16, 0),
                       _i};
    OK(CALO_DISPATCH(calo_demosaic_network)(ctx, _i, &job.network));
    keep(job.network);
    OK(calo_tiles(ctx, &(calo_job){601, 7, run_single_tile, &job, 601, 7}));
    ck_assert_double_le(worst_error(job.colour, demosaiced(job.mosaic, with(_i, CALO_BAYER_GRBG))),
                        rounding_of(_i));
}
END_TEST

START_TEST(malvar_has_the_papers_filters)
{
    calo_image *mosaic = flat_picture(12, 12, 1, CALO_F32, 0);
    set_sample(mosaic, 6, 6, 0, 8);
    calo_image *result = demosaiced(mosaic, with(CALO_DEMOSAIC_MALVAR, CALO_BAYER_RGGB));
    ck_assert_double_eq(sample_at(result, 6, 6, 1), 4);
    ck_assert_double_eq(sample_at(result, 6, 6, 2), 6);
    ck_assert_double_eq(sample_at(result, 8, 6, 2), -1.5);
    result = demosaiced(mosaic, with(CALO_DEMOSAIC_MALVAR, CALO_BAYER_GRBG));
    ck_assert_double_eq(sample_at(result, 6, 6, 0), 5);
    ck_assert_double_eq(sample_at(result, 8, 6, 0), -1);
    ck_assert_double_eq(sample_at(result, 6, 8, 0), 0.5);
}
END_TEST

START_TEST(the_adaptive_methods_beat_the_linear_ones)
{
    calo_image *truth = painted(rings_and_discs, 96, 96, CALO_U16);
    double scores[METHODS];
    for (int method = 0; method < METHODS; method++)
        scores[method] = decibels(demosaiced(mosaic_of(truth, 0), with(method, 0)), truth);
    ck_assert_double_ge(scores[CALO_DEMOSAIC_MALVAR], scores[CALO_DEMOSAIC_BILINEAR] + 3);
    for (int method = CALO_DEMOSAIC_AHD; method < METHODS; method++)
        ck_assert_double_ge(scores[method], scores[CALO_DEMOSAIC_MALVAR] + 1);
    ck_assert_double_ge(scores[CALO_DEMOSAIC_GUIDED], scores[CALO_DEMOSAIC_RCD] + 1);
    ck_assert_double_ge(scores[CALO_DEMOSAIC_REFINED], scores[CALO_DEMOSAIC_GUIDED]);
    ck_assert_double_ge(scores[CALO_DEMOSAIC_LEARNED], scores[CALO_DEMOSAIC_REFINED]);
}
END_TEST

/* AHD is left out: CIELAB has a white. */
START_TEST(exposure_changes_nothing_else)
{
    if (_i == CALO_DEMOSAIC_AHD)
        return;
    calo_image *mosaic = noise_picture(40, 30, 1, CALO_U16, 3);
    calo_context_settings(ctx)->type = CALO_F32;
    calo_demosaic_params params = with(_i, CALO_BAYER_RGGB);
    calo_image *bright = demosaiced(mosaic, params);
    params.white = 65535.0 * 4096;
    calo_image *dark = demosaiced(mosaic, params);
    for (int i = 0; i < 40 * 30 * 3; i++)
        ((float *)dark->pixels)[i] *= 4096;
    ck_assert_double_le(worst_error(dark, bright), 1e-5);
}
END_TEST

START_TEST(a_wild_sample_stays_where_it_is)
{
    const float wild[] = {NAN, INFINITY, -INFINITY, -5, 1e6f};
    calo_image *truth = painted(orange, 80, 20, CALO_F32);
    for (int i = 0; i < CALO_COUNT(wild); i++) {
        calo_image *mosaic = mosaic_of(truth, CALO_BAYER_RGGB);
        ((float *)calo_image_row(mosaic, 9))[9 + i] = wild[i];
        calo_image *result = demosaiced(mosaic, with(_i, CALO_BAYER_RGGB));
        ck_assert(isfinite(worst_error(result, truth)));
        ck_assert_double_le(
            worst_error(part_of(result, 40, 0, 40, 20), part_of(truth, 40, 0, 40, 20)), 1e-6);
    }
}
END_TEST

START_TEST(levels_count_in_the_sensors_bits)
{
    static const double black[] = {100, 200, 300, 400};
    calo_image *truth = painted(orange, 6, 6, CALO_U16);
    calo_demosaic_params params = with(CALO_DEMOSAIC_GUIDED, CALO_BAYER_GBRG);
    params.input_bits = 12;
    params.black = (calo_numbers){4, {black[0], black[1], black[2], black[3]}};
    calo_image *mosaic = mosaic_of(truth, params.pattern);
    for (int i = 0; i < 36; i++) {
        const double low = black[i / 6 % 2 * 2 + i % 2];
        const double level = low + sample_at(mosaic, i % 6, i / 6, 0) * (4095 - low);
        set_sample(mosaic, i % 6, i / 6, 0, level / (_i ? 4095 : 65535)); /* stretched, or not */
    }
    ck_assert_double_le(worst_error(demosaiced(mosaic, params), truth), 1e-4);
    params.white = 400;
    REFUSED(try_demosaic(mosaic, params), CALO_BAD_USAGE, "--black 400 is not below white");
    params.black.count = 3;
    REFUSED(try_demosaic(mosaic, params), CALO_BAD_USAGE, "one level or four");
}
END_TEST

START_TEST(a_mosaic_stored_as_rgba_gives_the_same_and_keeps_its_alpha)
{
    const int pattern = _i % PATTERNS;
    const bool grey = _i >= PATTERNS;
    calo_image *mosaic = noise_picture(21, 9, 1, CALO_U8, 4);
    calo_image *plain = demosaiced(mosaic, with(CALO_DEMOSAIC_REFINED, pattern));
    calo_image *stored = noise_picture(21, 9, 4, CALO_U8, 5);
    calo_image *expected = noise_picture(21, 9, 4, CALO_U8, 5);
    for (int i = 0; i < 21 * 9 * 3; i++) {
        const int x = i / 3 % 21, y = i / 3 / 21, c = i % 3;
        const bool filled = grey || c == channel_at(pattern, x, y);
        set_sample(stored, x, y, c, filled ? sample_at(mosaic, x, y, 0) : 0);
        set_sample(expected, x, y, c, sample_at(plain, x, y, c));
    }
    calo_demosaic_params params = with(CALO_DEMOSAIC_REFINED, grey ? pattern : CALO_BAYER_UNKNOWN);
    ck_assert_double_eq(worst_error(demosaiced(stored, params), expected), 0);
    ck_assert_str_eq(notices, "");
    params.pattern = pattern ^ 3;
    if (!grey)
        REFUSED(try_demosaic(stored, params), CALO_BAD_INPUT, "has its colours laid out as");
}
END_TEST

START_TEST(the_greens_of_a_grey_mosaic_are_found_and_the_guess_is_told)
{
    calo_image *mosaic = mosaic_of(painted(rings_and_discs, 96, 96, CALO_U8), _i);
    calo_result result;
    OK(calo_demosaic(ctx, mosaic, NULL, &result));
    keep_result(&result);
    const bool green_first = channel_at(_i, 0, 0) == 1;
    ck_assert_str_eq(result.estimates, green_first ? "--pattern GRBG" : "--pattern RGGB");
    ck_assert_ptr_nonnull(strstr(notices, green_first ? "--pattern GBRG" : "--pattern BGGR"));
}
END_TEST

START_TEST(a_colour_picture_is_refused)
{
    REFUSED(try_demosaic(painted(ramps, 40, 40, CALO_U8), with(CALO_DEMOSAIC_RCD, CALO_BAYER_RGGB)),
            CALO_BAD_INPUT, "is already in colour");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_flat_colour_comes_back_to_the_very_edge, 0, METHODS);
    tcase_add_loop_test(tests, a_single_line_has_no_stripes, 0, METHODS);
    tcase_add_loop_test(tests, ramps_are_not_shifted, 0, METHODS);
    tcase_add_loop_test(tests, measured_samples_are_kept, 0, METHODS);
    tcase_add_loop_test(tests, the_result_does_not_depend_on_the_tiles, 0, METHODS);
    tcase_add_loop_test(tests, a_tile_may_be_wide_and_start_anywhere, 0, METHODS);
    tcase_add_test(tests, malvar_has_the_papers_filters);
    tcase_add_test(tests, the_adaptive_methods_beat_the_linear_ones);
    tcase_add_loop_test(tests, exposure_changes_nothing_else, 0, METHODS);
    tcase_add_loop_test(tests, a_wild_sample_stays_where_it_is, 0, METHODS);
    tcase_add_loop_test(tests, levels_count_in_the_sensors_bits, 0, 2);
    tcase_add_loop_test(tests, a_mosaic_stored_as_rgba_gives_the_same_and_keeps_its_alpha, 0,
                        2 * PATTERNS);
    tcase_add_loop_test(tests, the_greens_of_a_grey_mosaic_are_found_and_the_guess_is_told, 0,
                        PATTERNS);
    tcase_add_test(tests, a_colour_picture_is_refused);
}
