#include <calotype/defocus.h>

#include "hidden.h"
#include "ops/depths.h"

static calo_defocus_params focused(const calo_image *disparity, double x, double y, double blur)
{
    calo_defocus_params params = calo_defocus_defaults();
    params.depth.disparity = disparity;
    params.focus = (calo_numbers){2, {x, y}};
    params.blur = blur;
    return params;
}

static calo_image *defocused(const calo_image *image, calo_defocus_params params)
{
    calo_result result;
    OK(calo_defocus(ctx, image, &params, &result));
    return keep_result(&result);
}

/* A far wall, with a near strip down the left to focus on. */
static calo_image *wall_map(int width, int height)
{
    calo_image *map = flat_picture(width, height, 1, CALO_F32, 0.5);
    paint(map, 0, 0, 8, height, 1);
    return map;
}

/* The blur of one bright pixel at (256, 192), on that wall. */
static calo_image *spread_point(double blur, int blades, bool in_front)
{
    calo_image *image = flat_picture(512, 384, 1, CALO_F32, 0), *map = wall_map(512, 384);
    set_sample(image, 256, 192, 0, 1);
    if (in_front) {
        paint(map, 0, 0, 512, 384, 1);
        paint(map, 0, 0, 8, 384, 0.5);
    }
    calo_defocus_params params = focused(map, 2, 2, blur);
    params.blades = blades;
    return defocused(image, params);
}

typedef struct moments {
    double sum, radius, peak, skew;
} moments;

static moments moments_of(const calo_image *image)
{
    double sum = 0, squares = 0, peak = 0, cubes = 0, centre = 0;
    for (int pass = 0; pass < 2; pass++, centre /= pass == 1 ? sum : 1)
        for (int y = 0; y < image->height; y++)
            for (int x = 0; x < image->width; x++) {
                const double v = sample_at(image, x, y, 0);
                if (pass == 0) {
                    sum += v;
                    centre += v * y;
                    peak = fmax(peak, v);
                } else {
                    squares += v * pow(y - centre, 2);
                    cubes += v * pow(y - centre, 3);
                }
            }
    return (moments){sum, 2 * sqrt(squares / sum), peak, cubes / sum / pow(squares / sum, 1.5)};
}

static const double radii[] = {3, 4.3, 7, 11.5, 20, 30, 60, 110};

START_TEST(a_point_becomes_an_even_disc_of_the_same_light)
{
    const double radius = radii[_i];
    const moments m = moments_of(spread_point(radius, 0, _i % 2));
    ck_assert_double_eq_tol(m.sum, 1, 0.01);
    ck_assert_double_eq_tol(m.radius, radius, 0.05 * radius);
    ck_assert_double_lt(m.peak * M_PI * radius * radius, 1.3); /* a Gaussian's is 2 */
}

START_TEST(blades_make_a_polygon_that_turns_about_through_the_focus)
{
    const moments behind = moments_of(spread_point(24, 3, false));
    const moments before = moments_of(spread_point(24, 3, true));
    const double triangle = 2 * sqrt(2) / 5; /* its skewness, apex up */
    ck_assert_double_eq_tol(behind.skew, -triangle, 0.12);
    ck_assert_double_eq_tol(before.skew, triangle, 0.12);
}

START_TEST(the_f_number_follows_the_thin_lens)
{
    calo_image *image = flat_picture(360, 240, 1, CALO_F32, 0);
    calo_image *metres = flat_picture(360, 240, 1, CALO_F32, 6);
    set_sample(image, 180, 120, 0, 1);
    paint(metres, 0, 0, 8, 240, 1.5);
    calo_defocus_params params = focused(NULL, 2, 2, CALO_AUTO);
    params.depth = (calo_depth_params){metres, .polarity = CALO_NEAR_DARK, .focal_length = 85};
    params.f_number = 1.4;
    const double diameter = 85 * 85 / (1.4 * (1500 - 85)) * (6 - 1.5) / 6; /* mm, of 10 pixels */
    ck_assert_double_eq_tol(moments_of(defocused(image, params)).radius, 10 * diameter / 2, 0.5);
}

/* The worst change to a picture of one rectangle, but for a pixel on either side of its outline. */
static double change_off_outline(const calo_image *image, calo_defocus_params params)
{
    const calo_image *out = defocused(image, params);
    double worst = 0;
    for (int y = 1; y < image->height - 1; y++)
        for (int x = 1; x < image->width - 1; x++) {
            const double own = sample_at(image, x, y, 0);
            bool even = true;
            for (int i = 0; i < 9; i++)
                even &= sample_at(image, x + i % 3 - 1, y + i / 3 - 1, 0) == own;
            worst = fmax(worst, even ? fabs(sample_at(out, x, y, 0) - own) : 0);
        }
    return worst;
}

START_TEST(a_sharp_subject_leaves_no_halo)
{
    calo_image *image = flat_picture(300, 200, 3, CALO_F32, 0.02);
    calo_image *map = flat_picture(300, 200, 1, CALO_U8, 0.3);
    paint(image, 101, 63, 90, 70, 1);
    paint(map, 101, 63, 90, 70, 0.9);
    ck_assert_double_lt(change_off_outline(image, focused(map, 150, 100, radii[_i])), 1e-4);
}

START_TEST(a_small_map_follows_the_edges_of_the_photograph)
{
    calo_image *image = flat_picture(320, 200, 3, CALO_F32, 0.02);
    calo_image *map = flat_picture(40, 25, 1, CALO_U8, 0.3);
    paint(image, 99, 62, 91, 69, 1);
    paint(map, 12, 8, 12, 8, 0.9);
    ck_assert_double_lt(change_off_outline(image, focused(map, 150, 100, 10)), 0.01);
}

START_TEST(holes_are_filled_from_behind)
{
    calo_image *image = flat_picture(300, 200, 3, CALO_F32, 0.02);
    calo_image *map = flat_picture(300, 200, 1, CALO_U8, 0.3);
    paint(image, 100, 60, 90, 70, 1);
    paint(map, 100, 60, 90, 70, 0.9);
    set_sample(image, 96, 90, 0, 1); /* detail that must not stay sharp */
    const calo_image *clean = defocused(image, focused(map, 150, 100, 8));
    paint(map, 91, 60, 9, 70, 0);
    paint(map, 140, 90, 12, 12, 0);
    ck_assert_double_lt(worst_error(defocused(image, focused(map, 150, 100, 8)), clean), 0.01);
}

/* Distances that are scaled to run from 0, and a renderer's negative ones. */
START_TEST(nan_is_a_hole_where_zero_is_a_value)
{
    const calo_image *image = noise_picture(120, 80, 1, CALO_F32, 7);
    calo_image *map = flat_picture(120, 80, 1, CALO_F32, _i ? -5 : 1);
    paint(map, 0, 0, 8, 80, _i ? -2 : 0.01);
    calo_defocus_params params = focused(NULL, 2, 2, 6);
    params.depth.map = map;
    params.depth.polarity = _i ? CALO_NEAR_BRIGHT : CALO_NEAR_DARK;
    const calo_image *clean = defocused(image, params);
    paint(map, 50, 30, 20, 20, NAN);
    ck_assert_double_lt(worst_error(defocused(image, params), clean), 1e-3);
}

/* The share of a disc that lies beyond a line, `offset` radii from its centre. */
static double segment(double offset)
{
    const double t = fmax(-1, fmin(offset, 1));
    return (acos(t) - t * sqrt(1 - t * t)) / M_PI;
}

START_TEST(a_blurred_foreground_spills_over_what_is_behind)
{
    const double radius = radii[_i];
    calo_image *image = flat_picture(512, 40, 1, CALO_F32, 0);
    calo_image *map = flat_picture(512, 40, 1, CALO_F32, 0.5);
    paint(image, 0, 0, 250, 40, 1);
    paint(map, 0, 0, 250, 40, 1);
    const calo_image *result = defocused(image, focused(map, 500, 20, radius));
    double worst = 0;
    for (int x = 0; x < 512; x++)
        worst = fmax(worst, fabs(sample_at(result, x, 20, 0) - segment((x - 249.5) / radius)));
    ck_assert_double_lt(worst, 0.05);
}

START_TEST(flat_colour_stays_flat_over_the_rendered_room)
{
    calo_defocus_params params = calo_defocus_defaults();
    params.depth.map = room_geometry(_i, 300, 200).depth;
    params.blur = 40;
    const calo_image *flat = flat_picture(300, 200, 3, CALO_F32, 0.4);
    ck_assert_double_lt(worst_error(defocused(flat, params), flat), 1e-4);
}

START_TEST(every_form_of_the_rooms_depth_gives_one_picture)
{
    const calo_image *depth = room_geometry(0, 240, 160).depth;
    const calo_image *image = noise_picture(240, 160, 1, CALO_F32, 1);
    calo_image *millimetres = flat_picture(240, 160, 1, CALO_U16, 0);
    for (int y = 0; y < 160; y++)
        for (int x = 0; x < 240; x++)
            set_sample(millimetres, x, y, 0,
                       isinf(sample_at(depth, x, y, 0)) ? 0 : sample_at(depth, x, y, 0) / 65.535);
    const calo_image *forms[] = {millimetres, disparity_of(depth, CALO_F32, 1),
                                 disparity_of(room_geometry(0, 720, 480).depth, CALO_U16, 1)};
    calo_defocus_params params = focused(NULL, 120, 150, 6);
    params.depth.map = depth;
    const calo_image *truth = defocused(image, params);
    params.depth.map = forms[_i];
    params.depth.zero = CALO_ZERO_SKY;
    ck_assert_double_lt(mean_error(defocused(image, params), truth), _i < 2 ? 0.001 : 0.01);
}

START_TEST(a_cutout_mask_serves_as_a_map_and_the_subject_is_found)
{
    calo_image *map = flat_picture(120, 90, 1, CALO_U8, 0);
    paint(map, 25, 30, 30, 60, 1);
    calo_image *image = noise_picture(120, 90, 1, CALO_F32, 2);
    calo_defocus_params params = calo_defocus_defaults();
    params.depth.map = map;
    calo_result result;
    OK(calo_defocus(ctx, image, &params, &result));
    const calo_image *out = keep_result(&result);
    ck_assert_ptr_nonnull(strstr(result.estimates, "--near bright --zero sky"));
    ck_assert_double_eq_tol(sample_at(out, 40, 50, 0), sample_at(image, 40, 50, 0), 1e-6);
    ck_assert_double_ne_tol(sample_at(out, 90, 50, 0), sample_at(image, 90, 50, 0), 1e-3);
}

START_TEST(small_clipped_spots_glow_and_large_ones_do_not)
{
    calo_image *image = flat_picture(400, 300, 3, CALO_U8, 0.1);
    paint(image, 100, 150, 3, 3, 1);
    paint(image, 250, 0, 150, 300, 1);
    calo_defocus_params params = focused(wall_map(400, 300), 2, 2, 12);
    const calo_image *glowing = defocused(image, params);
    params.highlights = 0;
    const calo_image *plain = defocused(image, params);
    ck_assert_double_gt(sample_at(glowing, 105, 150, 0), 2 * sample_at(plain, 105, 150, 0));
    ck_assert_double_eq_tol(sample_at(glowing, 245, 150, 0), sample_at(plain, 245, 150, 0), 0.005);
}

START_TEST(tilt_shift_keeps_a_band_sharp)
{
    const calo_image *image = noise_picture(200, 200, 1, CALO_F32, 3);
    calo_defocus_params params = focused(NULL, 100, 100, 12);
    params.tilt_shift = true;
    params.angle = 45;
    const calo_image *out = defocused(image, params);
    ck_assert_double_eq_tol(sample_at(out, 170, 32, 0), sample_at(image, 170, 32, 0), 1e-6);
    ck_assert_double_eq_tol(sample_at(out, 20, 20, 0), 0.5, 0.06);
    ck_assert_double_eq_tol(sample_at(out, 180, 180, 0), 0.5, 0.06);
}

START_TEST(clear_pixels_lend_no_colour)
{
    calo_image *image = flat_picture(80, 60, 2, CALO_F32, 0.25);
    for (int y = 0; y < 60; y++)
        for (int x = 40; x < 80; x++) {
            set_sample(image, x, y, 0, 1);
            set_sample(image, x, y, 1, 0);
        }
    const calo_image *out = defocused(image, focused(wall_map(80, 60), 2, 2, 9));
    ck_assert_double_eq_tol(sample_at(out, 42, 30, 0), 0.25, 1e-4);
    ck_assert_double_gt(sample_at(out, 42, 30, 1), 0.05);
}

START_TEST(any_size_and_type_is_taken)
{
    static const int sizes[][2] = {{1, 1}, {1, 9}, {2, 2}, {17, 1}, {257, 129}};
    const int width = sizes[_i % 5][0], height = sizes[_i % 5][1];
    const calo_image *image = flat_picture(width, height, 1 + _i % 4, CALO_U8 + _i % 3, 0.6);
    calo_image *map = noise_picture(1 + _i, 1 + _i, 1, CALO_F32, 4);
    if (_i > 0) {
        set_sample(map, 0, 0, 0, NAN);
        set_sample(map, 1, 0, 0, INFINITY);
    }
    calo_defocus_params params = focused(map, 0, 0, _i % 2 ? 1000 : 5);
    params.blades = 3 * (_i % 3);
    ck_assert_double_lt(worst_error(defocused(image, params), image), 1e-3);
}

START_TEST(options_without_effect_get_a_notice)
{
    const calo_image *image = flat_picture(60, 40, 3, CALO_U8, 0.5);
    calo_defocus_params params = calo_defocus_defaults();
    params.tilt_shift = true;
    defocused(image, params);
    ck_assert_str_eq(notices, "");
    params.rotation = params.nearest = 10;
    params.depth.polarity = CALO_NEAR_DARK;
    defocused(image, params);
    ck_assert_ptr_nonnull(strstr(notices, "--rotation does nothing without --blades"));
    ck_assert_ptr_nonnull(strstr(notices, "--nearest does nothing without --f-number"));
    ck_assert_ptr_nonnull(strstr(notices, "--near does nothing without --depth"));
}

START_TEST(mistakes_are_named)
{
    const calo_image *image = flat_picture(60, 40, 3, CALO_U8, 0.5);
    calo_result result;
    REFUSED(calo_defocus(ctx, image, NULL, &result), CALO_BAD_USAGE, "--tilt-shift");
    calo_defocus_params params = focused(wall_map(60, 40), 70, 2, 3);
    REFUSED(calo_defocus(ctx, image, &params, &result), CALO_BAD_USAGE, "outside");
    params = focused(wall_map(40, 60), 2, 2, 3);
    REFUSED(calo_defocus(ctx, image, &params, &result), CALO_BAD_INPUT, "upright");
    params.depth.disparity = noise_picture(60, 40, 3, CALO_U8, 6);
    REFUSED(calo_defocus(ctx, image, &params, &result), CALO_BAD_INPUT, "in colour");
    params.depth.disparity = flat_picture(60, 40, 1, CALO_F32, INFINITY);
    REFUSED(calo_defocus(ctx, image, &params, &result), CALO_BAD_INPUT, "all holes");
    params.depth.disparity = flat_picture(60, 40, 1, CALO_F32, NAN);
    REFUSED(calo_defocus(ctx, image, &params, &result), CALO_BAD_INPUT, "all holes");
    params.f_number = 2;
    REFUSED(calo_defocus(ctx, image, &params, &result), CALO_BAD_USAGE, "give one");
}

START_TEST(a_map_may_hide_any_colour)
{
    const calo_image *image = noise_picture(60, 40, 3, CALO_U8, 1);
    const calo_image *map = flat_picture(60, 40, 3, CALO_U8, 0.5);
    const calo_image *over_black =
        defocused(image, focused(with_clear_corner(map, 45, 0), 50, 30, 3));
    const calo_image *over_magenta =
        defocused(image, focused(with_clear_corner(map, 45, 1), 50, 30, 3));
    ck_assert_double_eq(worst_error(over_black, over_magenta), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_point_becomes_an_even_disc_of_the_same_light, 0,
                        CALO_COUNT(radii));
    tcase_add_test(tests, blades_make_a_polygon_that_turns_about_through_the_focus);
    tcase_add_test(tests, the_f_number_follows_the_thin_lens);
    tcase_add_loop_test(tests, a_sharp_subject_leaves_no_halo, 0, CALO_COUNT(radii));
    tcase_add_test(tests, a_small_map_follows_the_edges_of_the_photograph);
    tcase_add_test(tests, holes_are_filled_from_behind);
    tcase_add_loop_test(tests, nan_is_a_hole_where_zero_is_a_value, 0, 2);
    tcase_add_loop_test(tests, a_blurred_foreground_spills_over_what_is_behind, 0,
                        CALO_COUNT(radii));
    tcase_add_loop_test(tests, flat_colour_stays_flat_over_the_rendered_room, 0, 4);
    tcase_add_loop_test(tests, every_form_of_the_rooms_depth_gives_one_picture, 0, 3);
    tcase_add_test(tests, a_cutout_mask_serves_as_a_map_and_the_subject_is_found);
    tcase_add_test(tests, small_clipped_spots_glow_and_large_ones_do_not);
    tcase_add_test(tests, tilt_shift_keeps_a_band_sharp);
    tcase_add_test(tests, clear_pixels_lend_no_colour);
    tcase_add_loop_test(tests, any_size_and_type_is_taken, 0, 12);
    tcase_add_test(tests, options_without_effect_get_a_notice);
    tcase_add_test(tests, mistakes_are_named);
    tcase_add_test(tests, a_map_may_hide_any_colour);
}
