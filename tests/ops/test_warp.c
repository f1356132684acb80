#include <stdlib.h>

#include "math/history.h"
#include "ops/warping.h"
#include "support/measures.h"

static calo_image *drawn(int width, int height, double (*value)(double x, double y))
{
    calo_image *image = flat_picture(width, height, 1, CALO_F32, 0);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            set_sample(image, x, y, 0, value(x, y));
    return image;
}

/* Where a pixel of a result came from, as its history says. */
static calo_point origin_of(const calo_image *result, double x, double y)
{
    const calo_homography back = calo_history_map(result);
    return calo_homography_apply(&back, (calo_point){x, y});
}

START_TEST(crops_flips_and_quarter_turns_move_samples)
{
    /* Pixel (x, y) of the result is (m0 x + m1 y + m2, m3 x + m4 y + m5) of a 9 by 6 picture. */
    static const struct {
        const char *options;
        int width, height, m[6];
    } cases[] = {
        {"", 9, 6, {1, 0, 0, 0, 1, 0}},
        {"--crop 2,1,4,3", 4, 3, {1, 0, 2, 0, 1, 1}},
        {"--flip horizontal", 9, 6, {-1, 0, 8, 0, 1, 0}},
        {"--flip vertical", 9, 6, {1, 0, 0, 0, -1, 5}},
        {"--rotate 90", 6, 9, {0, 1, 0, -1, 0, 5}},
        {"--rotate 180 --fit crop", 9, 6, {-1, 0, 8, 0, -1, 5}},
        {"--rotate -90", 6, 9, {0, -1, 8, 1, 0, 0}},
        {"--rotate 90 --flip h --crop 2,1,4,3", 3, 4, {0, -1, 5, -1, 0, 3}},
        {"--matrix 0,1,0,1,0,0 --fit whole", 6, 9, {0, 1, 0, 1, 0, 0}},
        {"--perspective 2,1,6,1,6,4,2,4", 4, 3, {1, 0, 2, 0, 1, 1}},
        {"--size 4,4", 4, 4, {1, 0, 2, 0, 1, 1}},
        {"--aspect 1", 6, 6, {1, 0, 2, 0, 1, 0}},
    };
    const calo_image *image = noise_picture(9, 6, _i % 4 + 1, (calo_type)(CALO_U8 + _i % 3), 1);
    for (int k = 0; k < CALO_COUNT(cases); k++) {
        const int *m = cases[k].m, width = cases[k].width, height = cases[k].height;
        calo_image *expected = flat_picture(width, height, image->channels, image->type, 0);
        for (int i = 0; i < width * height * image->channels; i++) {
            const int x = i % width, y = i / width % height, c = i / (width * height);
            set_sample(expected, x, y, c,
                       sample_at(image, m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5], c));
        }
        ck_assert_msg(worst_error(warped(image, cases[k].options), expected) == 0, "%s",
                      cases[k].options);
    }
}
END_TEST

START_TEST(a_whole_shift_keeps_its_samples_and_shows_background)
{
    const calo_image *image = noise_picture(20, 20, 1, CALO_U16, 1);
    const calo_image *result = warped(image, "--matrix 1,0,3,0,1,-2 --filter mitchell");
    ck_assert_double_eq(sample_at(result, 3, 0, 0), sample_at(image, 0, 2, 0));
    ck_assert_double_eq(sample_at(result, 3, 0, 1), 1);
    ck_assert_double_eq(sample_at(result, 2, 0, 1), 0);
}
END_TEST

START_TEST(each_step_moves_points_as_documented)
{
    static const struct {
        const char *options;
        calo_point result, input;
    } cases[] = {
        {"--rotate 30 --fit none", {50 + 8.660254, 30 + 5}, {60, 30}},
        {"--roll 30 --fit none", {50 + 8.660254, 30 + 5}, {60, 30}},
        {"--shear 45 --fit none", {60, 20}, {50, 20}},
        {"--shear 0,45 --fit none", {60, 20}, {60, 30}},
        {"--rotate 90 --scale 3,1", {30, 151 + 30}, {60, 30}},
        {"--matrix -2,0,-5,0,-1,0,-0.01,0,-1", {205 / 2.0, 20 / 2.0}, {100, 20}},
        {"--perspective 10,5,90,12,80,55,20,50 --size 40,30", {39.5, -0.5}, {89.5, 11.5}},
    };
    const calo_image *result = warped(flat_picture(101, 61, 1, CALO_U8, 1), cases[_i].options);
    const calo_point origin = origin_of(result, cases[_i].result.x, cases[_i].result.y);
    ck_assert_double_lt(hypot(origin.x - cases[_i].input.x, origin.y - cases[_i].input.y), 1e-5);
}
END_TEST

static double gentle_waves(double x, double y)
{
    return 0.5 + 0.2 * sin(x / 19) + 0.2 * cos(y / 23 + x / 41);
}

static const char *const warps[] = {
    "--rotate 33",
    "--pitch 30 --roll -4",
    "--rotate 70 --scale 0.15",
    "--scale 1.5,0.3 --shear 20",
    "--matrix 0.5,-0.3,40,0,0.4,0,0,0.004,1 --fit whole",
    "--scale 0.5,2 --rotate 90 --flip v",
};

START_TEST(the_picture_lands_where_its_history_says)
{
    const calo_image *result = warped(drawn(400, 300, gentle_waves), warps[_i]);
    double worst = 0;
    for (int y = 0; y < result->height; y++)
        for (int x = 0; x < result->width; x++) {
            const calo_point p = origin_of(result, x, y);
            if (p.x > 30 && p.x < 370 && p.y > 30 && p.y < 270)
                worst = fmax(worst, fabs(sample_at(result, x, y, 0) - gentle_waves(p.x, p.y)));
        }
    ck_assert(worst > 0 && worst < 0.003);
}
END_TEST

/* The frequency is r / 512 cycles a pixel, at r from the middle. */
static double zone_plate(double x, double y)
{
    return 2 + cos(M_PI * (pow(x - 255.5, 2) + pow(y - 255.5, 2)) / 512);
}

START_TEST(a_zone_plate_keeps_what_fits_and_loses_the_rest)
{
    const char *const options[] = {"--rotate 40 --scale 0.3", "--rotate 5 --scale 0.5",
                                   "--rotate 20 --scale 1,0.2",
                                   "--perspective -400,0,912,0,512,512,0,512 --size 400,200"};
    const calo_image *result = warped(drawn(512, 512, zone_plate), options[_i]);
    double blur = 0, alias = 0;
    for (int y = 0; y < result->height; y++)
        for (int x = 0; x < result->width; x++) {
            const calo_point p = origin_of(result, x, y), r = {p.x - 255.5, p.y - 255.5};
            const calo_point across = origin_of(result, x + 1, y),
                             down = origin_of(result, x, y + 1);
            const double cycles = fmax(fabs(r.x * (across.x - p.x) + r.y * (across.y - p.y)),
                                       fabs(r.x * (down.x - p.x) + r.y * (down.y - p.y))) /
                                  512;
            if (cycles < 0.2 && hypot(r.x, r.y) < 100)
                blur = fmax(blur, fabs(sample_at(result, x, y, 0) - zone_plate(p.x, p.y)));
            if (cycles > 0.75 && hypot(r.x, r.y) < 220)
                alias = fmax(alias, fabs(sample_at(result, x, y, 0) - 2));
        }
    ck_assert_msg(blur > 0 && blur < 0.12 && alias > 0 && alias < 0.06, "blur %g, alias %g", blur,
                  alias);
}
END_TEST

static double chequers(double x, double y)
{
    return ((int)x / 8 + (int)y / 8) % 2;
}

static double stripes(double x, double y)
{
    return chequers(x, 0 * y);
}

/* Far off, squares are thinner than a pixel and must be grey; but they are still wide, so stripes
 * that run into the distance must stay, where a plain mip map would blur them away. */
START_TEST(a_receding_floor_is_filtered_along_its_depth_alone)
{
    const char *options = "--matrix 1,0.25,0,0,0.06,0,0,0.002,1 --size 256,24";
    const calo_image *floor = warped(drawn(256, 1024, _i ? stripes : chequers), options);
    double low = 1, high = 0;
    for (int x = 90; x < 160; x++) {
        low = fmin(low, sample_at(floor, x, 15, 0));
        high = fmax(high, sample_at(floor, x, 15, 0));
    }
    ck_assert_msg(_i ? high - low > 0.9 : low > 0.48 && high < 0.52, "%g to %g", low, high);
}
END_TEST

START_TEST(the_whole_picture_keeps_its_area_and_a_crop_has_no_background)
{
    const calo_image *image = flat_picture(120, 80, 3, CALO_U16, 0.6);
    const calo_image *whole = warped(image, "--rotate 25"), *crop = warped(image, "--roll 25");
    double area = 0;
    for (int i = 0; i < whole->width * whole->height; i++) {
        const int x = i % whole->width, y = i / whole->width;
        area += sample_at(whole, x, y, 3);
        ck_assert(sample_at(whole, x, y, 3) == 0 || fabs(sample_at(whole, x, y, 0) - 0.6) < 1e-4);
    }
    ck_assert_double_eq_tol(area, 120 * 80, 1);
    ck_assert_double_lt(
        worst_error(crop, flat_picture(crop->width, crop->height, 3, CALO_U16, 0.6)), 1e-4);
    ck_assert_int_gt(crop->width * crop->height, 4000);
}
END_TEST

START_TEST(a_background_takes_the_place_of_alpha)
{
    calo_image *image = flat_picture(30, 30, 1, CALO_U8, 1);
    const calo_image *grey = warped(image, "--rotate 45 --background 51");
    ck_assert(grey->channels == 1 && sample_at(grey, 0, 0, 0) == 0.2);
    const calo_image *blue = warped(image, "--rotate 45 --background 0,51,255");
    ck_assert(blue->channels == 3 && sample_at(blue, 0, 0, 1) == 0.2);
    ck_assert(sample_at(blue, 0, 0, 0) == 0 && sample_at(blue, 20, 20, 0) == 1);
    image->kind = CALO_DATA;
    const calo_image *mask = warped(image, "--rotate 45");
    ck_assert(mask->channels == 1 && sample_at(mask, 0, 0, 0) == 0);
}
END_TEST

/* A square on the ground, seen from above at a slant, is a square again. */
START_TEST(four_points_give_the_true_shape)
{
    const double focal = 50 / 43.267 * 500, c = cos(0.8), s = sin(0.8);
    char options[256] = "--focal 50 --perspective ";
    for (int i = 0; i < 4; i++) {
        const double x = i == 1 || i == 2 ? 1 : -1, y = i < 2 ? -1 : 1, depth = 5 - s * y;
        calo_append(options, sizeof options, "%s%g,%g", i ? "," : "", 200 + focal * x / depth,
                    150 + focal * c * y / depth);
    }
    const calo_image *result = warped(flat_picture(400, 300, 1, CALO_U8, 1), options);
    ck_assert(abs(result->width - result->height) <= 1 && result->channels == 1);
}
END_TEST

START_TEST(any_picture_survives_any_warp)
{
    const char *const more[] = {"--upright",
                                "--rotate 10 --scale 1e-6",
                                "--shear 89 --fit crop",
                                "--matrix 1,0,0,0,1,0,0,-0.4,1",
                                "--matrix 1,0,0,0,1,0,0.3,-0.4,1e-9",
                                "--matrix 1,0,1e9,0,1,0",
                                "--rotate 1 --scale 1e6 --fit none"};
    calo_image *image = noise_picture(_i % 3 * 9 + 1, _i % 2 * 6 + 1, _i % 4 + 1, CALO_F32, 1);
    set_sample(image, 0, 0, 0, _i % 2 ? NAN : INFINITY);
    for (int k = 0; k < CALO_COUNT(warps) + CALO_COUNT(more); k++) {
        const char *options = k < CALO_COUNT(warps) ? warps[k] : more[k - CALO_COUNT(warps)];
        calo_warp_params params = warp_options(options);
        params.filter = (calo_filter)((_i + k) % (CALO_LANCZOS_CLAMPED + 1));
        calo_result result;
        OK(calo_warp(ctx, image, &params, &result));
        ck_assert_msg(is_finite(result.image), "%s", options);
        calo_result_clear(&result);
    }
}
END_TEST

START_TEST(senseless_requests_are_refused)
{
    static const char *const cases[][2] = {
        {"--crop 0,0,0,5", "1 or more"},
        {"--crop 0,0,2.5,5", "whole pixels"},
        {"--matrix 1,0,0,1", "6 or 9"},
        {"--matrix 1,2,0,2,4,0", "flattens"},
        {"--matrix 1,0,0,0,1,0,0,-0.1,1 --fit whole", "without end"},
        {"--pitch 80", "without end"},
        {"--perspective 0,0,9,0,0,9,9,9", "convex"},
        {"--upright --matrix 1,0,0,0,1,0", "only one"},
        {"--size 5,5 --fit crop", "sets the canvas"},
        {"--aspect 1 --fit whole", "goes with"},
    };
    const calo_image *image = flat_picture(40, 30, 1, CALO_U8, 0);
    calo_result result;
    for (int i = 0; i < CALO_COUNT(cases); i++) {
        const calo_warp_params params = warp_options(cases[i][0]);
        REFUSED(calo_warp(ctx, image, &params, &result), CALO_BAD_USAGE, cases[i][1]);
    }
    const calo_warp_params outside = warp_options("--crop 40,0,5,5");
    REFUSED(calo_warp(ctx, image, &outside, &result), CALO_BAD_INPUT, "outside the 40x30");
    ck_assert_int_eq(warped(image, "--crop 38,0,5,5")->width, 2);
    ck_assert_ptr_nonnull(strstr(notices, "overhangs"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, crops_flips_and_quarter_turns_move_samples, 0, 4);
    tcase_add_test(tests, a_whole_shift_keeps_its_samples_and_shows_background);
    tcase_add_loop_test(tests, each_step_moves_points_as_documented, 0, 7);
    tcase_add_loop_test(tests, the_picture_lands_where_its_history_says, 0, CALO_COUNT(warps));
    tcase_add_loop_test(tests, a_zone_plate_keeps_what_fits_and_loses_the_rest, 0, 4);
    tcase_add_loop_test(tests, a_receding_floor_is_filtered_along_its_depth_alone, 0, 2);
    tcase_add_test(tests, the_whole_picture_keeps_its_area_and_a_crop_has_no_background);
    tcase_add_test(tests, a_background_takes_the_place_of_alpha);
    tcase_add_test(tests, four_points_give_the_true_shape);
    tcase_add_loop_test(tests, any_picture_survives_any_warp, 0, 12);
    tcase_add_test(tests, senseless_requests_are_refused);
}
