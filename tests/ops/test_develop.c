#include "core/space.h"
#include "io/dng.h"
#include "math/turn.h"
#include "support/bracket.h"
#include "support/light.h"
#include "support/options.h"
#include "support/parts.h"

static char estimates[sizeof((calo_result){0}.estimates)];

static calo_image *sensor_of(const calo_image *light, dng camera)
{
    return dng_load(dng_shoot(light, camera), (calo_load_options){.raw = CALO_RAW_SENSOR});
}

static calo_image *develop(const calo_image *raw, calo_develop_params params)
{
    calo_result result;
    OK(calo_develop(ctx, raw, &params, &result));
    memcpy(estimates, result.estimates, sizeof estimates);
    return keep_result(&result);
}

static calo_develop_params with_look(calo_develop_look look)
{
    calo_develop_params params = calo_develop_defaults();
    params.look = look;
    return params;
}

static calo_image *light_from(const calo_image *light, dng camera)
{
    return develop(sensor_of(light, camera), with_look(CALO_LOOK_LINEAR));
}

/* How far a pixel is from grey. */
static double cast_at(const calo_image *image, int x, int y)
{
    const double green = sample_at(image, x, y, 1);
    return fmax(fabs(sample_at(image, x, y, 0) - green), fabs(sample_at(image, x, y, 2) - green));
}

static const char x_trans[] = "GRGGBG"
                              "GBGGRG"
                              "RGRBGB"
                              "GBGGRG"
                              "GRGGBG"
                              "BGBRGR";

static const dng cameras[] = {
    {"RGGB"}, {"GRBG"}, {"GBRG"}, {"BGGR"}, {.black_step = 150}, {"RGB"}, {x_trans}, {"RGCB"},
};

START_TEST(every_kind_of_sensor_gives_back_the_light)
{
    const bool tiled = cameras[_i].filters == x_trans; /* LibRaw wants one whole tile of its own */
    const calo_image *light = tiled ? dng_slopes(516, 516) : dng_slopes(251, 103);
    ck_assert_double_lt(worst_error(light_from(light, cameras[_i]), light), 0.006);
}
END_TEST

START_TEST(a_monochrome_sensor_gives_a_grey_picture)
{
    const calo_image *grey = light_from(dng_flat(0.3, 0.3, 0.3), (dng){"W"});
    ck_assert_double_lt(worst_error(grey, flat_picture(32, 32, 1, CALO_F32, 0.3)), 1e-3);
}
END_TEST

START_TEST(every_orientation_comes_out_upright)
{
    const int orientation = 1 + _i % 8;
    const calo_image *light = dng_slopes(120 + _i / 8, 91 - _i / 8);
    CALO_SCOPED calo_image *upright = calo_retain(light);
    OK(calo_turn_upright(ctx, &upright, orientation));
    const dng camera = {"GRBG", .orientation = orientation, .black_step = 100};
    ck_assert_double_lt(worst_error(light_from(light, camera), upright), 0.006);
}
END_TEST

START_TEST(oblong_pixels_become_square)
{
    const calo_image *wide = light_from(dng_slopes(100, 80), (dng){.pixel_width = 2});
    ck_assert_double_lt(worst_error(wide, dng_slopes(200, 80)), 0.01);
}
END_TEST

START_TEST(without_a_look_all_frames_get_one_gain)
{
    const calo_curve srgb = calo_curve_srgb();
    const double seconds = exp2(-2 * _i);
    const calo_image *picture = develop(
        sensor_of(dng_flat(0.5, 0.5, 0.5), (dng){.seconds = seconds}), with_look(CALO_LOOK_NONE));
    const double wanted = calo_curve_encode(&srgb, (float)(0.5 * seconds));
    ck_assert_double_lt(worst_error(picture, flat_picture(32, 32, 3, CALO_F32, wanted)), 1e-3);
    ck_assert_str_eq(estimates, "");
}
END_TEST

START_TEST(exposure_counts_stops)
{
    calo_develop_params params = with_look(CALO_LOOK_LINEAR);
    params.exposure = 3;
    const calo_image *bright = develop(sensor_of(dng_flat(0.5, 0.25, 0.125), (dng){0}), params);
    ck_assert_double_lt(worst_error(bright, dng_flat(4, 2, 1)), 0.01);
    ck_assert_int_eq(bright->kind, CALO_RADIANCE);
}
END_TEST

START_TEST(a_hot_pixel_goes_and_a_point_of_light_stays)
{
    calo_image *light = dng_slopes(64, 64);
    const dng camera = {.seconds = 0.25, .hot_x = 20 + _i % 2, .hot_y = 20 + _i / 2};
    const calo_image *clean = light_from(light, (dng){.seconds = 0.25});
    ck_assert_double_lt(worst_error(light_from(light, camera), clean), 0.002);

    calo_develop_params keeping = with_look(CALO_LOOK_LINEAR);
    keeping.keep_hot_pixels = true;
    ck_assert_double_gt(worst_error(develop(sensor_of(light, camera), keeping), clean), 0.5);
    for (int i = 0; i < 27; i++) /* a star, through a sharp lens */
        set_sample(light, camera.hot_x + i / 3 % 3 - 1, camera.hot_y + i / 9 - 1, i % 3,
                   i / 3 == 4 ? 3 : 1.2);
    const calo_image *star = sensor_of(light, (dng){.seconds = 0.25});
    ck_assert_double_eq(
        worst_error(develop(star, with_look(CALO_LOOK_LINEAR)), develop(star, keeping)), 0);
}
END_TEST

/* A ramp of one colour over six stops, from well below the clip level to far above. */
static calo_image *glow(double red, double green, double blue)
{
    calo_image *light = flat_picture(600, 24, 3, CALO_F32, 0);
    for (int i = 0; i < 600 * 24 * 3; i++)
        set_sample(light, i / 3 % 600, i / 1800, i % 3,
                   (double[]){red, green, blue}[i % 3] * exp2(i / 3 % 600 / 100.0 - 2));
    return light;
}

START_TEST(a_clipped_sky_fades_to_white_without_magenta_or_a_contour)
{
    const dng camera = {_i & 1 ? "RGB" : "RGGB", .clip = _i & 2 ? 0.8 : 1};
    calo_develop_params params = with_look(_i & 4 ? CALO_LOOK_NONE : CALO_LOOK_NATURAL);
    const calo_image *sky = develop(sensor_of(glow(0.55, 0.8, 1.2), camera), params);
    double magenta = 0, step = 0;
    for (int x = 1; x < 600; x++) {
        magenta = fmax(magenta, sample_at(sky, x, 12, 0) - sample_at(sky, x, 12, 1));
        for (int c = 0; c < 3; c++)
            step = fmax(step, fabs(sample_at(sky, x, 12, c) - sample_at(sky, x - 1, 12, c)));
    }
    ck_assert_double_lt(magenta, 0.005);
    ck_assert_double_lt(step, 0.02);
    ck_assert_double_lt(cast_at(sky, 590, 12), 0.002);
    ck_assert_double_gt(sample_at(sky, 590, 12, 1), 0.998);
}
END_TEST

START_TEST(a_grey_highlight_is_recovered_until_the_last_colour_clips)
{
    const calo_image *light = glow(1, 1, 1), *found = light_from(light, (dng){_i ? "RGB" : "RGGB"});
    double worst = 0;
    for (int i = 0; i < 290 * 3; i++) /* red clips at 2, which is at 300 */
        worst = fmax(worst,
                     fabs(sample_at(found, i / 3, 12, i % 3) / sample_at(light, i / 3, 12, 0) - 1));
    ck_assert_double_lt(worst, 0.02);
}
END_TEST

START_TEST(a_wide_space_keeps_what_srgb_cannot_hold)
{
    const calo_space wide = calo_space_named(CALO_REC2020),
                     srgb = calo_space_named(CALO_LINEAR_SRGB);
    const calo_image *light = dng_flat(-0.08, 0.5, 0.02);
    const calo_image *raw =
        dng_load(dng_shoot(light, (dng){0}),
                 (calo_load_options){.raw = CALO_RAW_SENSOR, .raw_space = &wide});
    const calo_image *picture = develop(raw, with_look(CALO_LOOK_NONE));
    const calo_image *again = converted(picture, (calo_conversion){CALO_F32, .space = &srgb});
    ck_assert(picture->type == CALO_U16 && calo_space_equal(&picture->space, &wide));
    ck_assert_double_lt(worst_error(again, light), 0.002);
}
END_TEST

START_TEST(the_look_keeps_hues_and_locks_to_its_estimate)
{
    const calo_image *raw = sensor_of(glow(0.4, 0.16, 0.04), (dng){.seconds = 0.125});
    calo_context_settings(ctx)->type = CALO_F32;
    calo_develop_params params = calo_develop_defaults();
    const calo_image *picture = develop(raw, params);
    double worst = 0, last = 0;
    for (int x = 10; x < 590; x += 10) {
        double rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = light_at(picture, x, 12, c);
        worst = fmax(worst, fabs((rgb[1] - rgb[2]) / (rgb[0] - rgb[2]) - 1.0 / 3));
        ck_assert(rgb[0] > last && rgb[0] < 1);
        last = rgb[0];
    }
    ck_assert_double_lt(worst, 0.01);
    set_options(&calo_develop_op, estimates, &params);
    ck_assert_double_eq(worst_error(develop(raw, params), picture), 0);
}
END_TEST

START_TEST(the_look_lifts_a_dark_frame_part_of_the_way)
{
    double shown[2];
    for (int i = 0; i < 2; i++) {
        const calo_image *raw = sensor_of(dng_flat(0.1, 0.1, 0.1), (dng){.seconds = i ? 0.125 : 1});
        shown[i] = sample_at(develop(raw, calo_develop_defaults()), 9, 9, 1);
    }
    ck_assert_double_eq_tol(shown[0], 0.44, 0.05);
    ck_assert(shown[1] > 0.22 && shown[1] < 0.8 * shown[0]);
}
END_TEST

START_TEST(each_white_balance_makes_its_light_grey)
{
    static const double lamp[] = {1.8451, 0.8262, 0.2333}; /* CIE A, at 2856 K, in linear sRGB */
    calo_develop_params params = with_look(CALO_LOOK_LINEAR);
    const bool lamplit = _i >= 2;
    if (_i == 0)
        params.white_balance = CALO_BALANCE_DAYLIGHT;
    else if (_i == 1)
        params.multipliers = (calo_numbers){3, {7 / dng_neutral(0), 7, 7 / dng_neutral(2)}};
    else if (_i == 2)
        params.white_balance = CALO_BALANCE_ESTIMATE;
    else if (_i < 5)
        params.temperature = 2856;
    const dng camera = {_i == 4 ? "RGCB" : "RGGB", 0.03, .warmth = 1, .unbalanced = _i == 5};
    const calo_image *light = lamplit ? glow(lamp[0], lamp[1], lamp[2]) : glow(1, 1, 1);
    const calo_image *picture = develop(sensor_of(light, camera), params);
    ck_assert_double_lt(cast_at(picture, 500, 12) / sample_at(picture, 500, 12, 1), 0.01);
    ck_assert((strstr(estimates, "--multipliers") != NULL) == (_i == 2 || _i == 5));
    ck_assert((strstr(notices, "no white balance") != NULL) == (_i == 5));
}
END_TEST

START_TEST(tiles_and_threads_leave_no_trace)
{
    const calo_image *raw = sensor_of(room_radiance(300, 140, SCENE_DRAFT),
                                      (dng){.seconds = 0.3, .hot_x = 224, .hot_y = 96});
    calo_develop_params params = calo_develop_defaults();
    params.gain = 1;
    calo_context_settings(ctx)->threads = 1;
    const calo_image *whole = develop(raw, params);
    calo_context_settings(ctx)->threads = 3;
    ck_assert_double_eq(worst_error(develop(raw, params), whole), 0);

    /* With a corner cut off, the tiles' edges fall elsewhere. */
    const int cut = 20, margin = 16;
    CALO_SCOPED calo_image *part = NULL;
    OK(calo_image_share(ctx, raw, &part));
    part->pixels = (uint16_t *)calo_image_row(raw, cut) + cut;
    part->width -= cut;
    part->height -= cut;
    const calo_image *rest = develop(part, params);
    double worst = 0;
    for (int y = margin; y < rest->height; y++)
        for (int i = 3 * margin; i < 3 * rest->width; i++)
            worst = fmax(worst, fabs(sample_at(rest, i / 3, y, i % 3) -
                                     sample_at(whole, i / 3 + cut, y + cut, i % 3)));
    ck_assert_double_lt(worst, 1e-4);
}
END_TEST

START_TEST(the_smallest_and_the_blackest_pictures_develop)
{
    calo_image *raw =
        sensor_of(dng_flat(0, 0, 0), (dng){_i % 2 ? "RGB" : "RGGB", .unbalanced = true});
    raw->width = raw->height = 1 + _i / 2;
    calo_context_settings(ctx)->type = CALO_F32;
    ck_assert_double_lt(worst_error(develop(raw, calo_develop_defaults()),
                                    flat_picture(raw->width, raw->height, 3, CALO_F32, 0)),
                        1e-4);
}
END_TEST

START_TEST(what_makes_no_sense_is_refused)
{
    calo_result result;
    REFUSED(calo_develop(ctx, dng_flat(1, 1, 1), NULL, &result), CALO_BAD_INPUT,
            "not a camera's raw");
    const calo_image *raw = sensor_of(dng_flat(0.1, 0.1, 0.1), (dng){"RGCB"});
    calo_develop_params params = calo_develop_defaults();
    params.multipliers = (calo_numbers){3, {2, 1, 1}};
    REFUSED(calo_develop(ctx, raw, &params, &result), CALO_BAD_USAGE, "has 4 colours");
    params.temperature = 5000;
    REFUSED(calo_develop(ctx, raw, &params, &result), CALO_BAD_USAGE, "only one of");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_kind_of_sensor_gives_back_the_light, 0, CALO_COUNT(cameras));
    tcase_add_test(tests, a_monochrome_sensor_gives_a_grey_picture);
    tcase_add_loop_test(tests, every_orientation_comes_out_upright, 0, 16);
    tcase_add_test(tests, oblong_pixels_become_square);
    tcase_add_loop_test(tests, without_a_look_all_frames_get_one_gain, 0, 3);
    tcase_add_test(tests, exposure_counts_stops);
    tcase_add_loop_test(tests, a_hot_pixel_goes_and_a_point_of_light_stays, 0, 4);
    tcase_add_loop_test(tests, a_clipped_sky_fades_to_white_without_magenta_or_a_contour, 0, 8);
    tcase_add_loop_test(tests, a_grey_highlight_is_recovered_until_the_last_colour_clips, 0, 2);
    tcase_add_test(tests, a_wide_space_keeps_what_srgb_cannot_hold);
    tcase_add_test(tests, the_look_keeps_hues_and_locks_to_its_estimate);
    tcase_add_test(tests, the_look_lifts_a_dark_frame_part_of_the_way);
    tcase_add_loop_test(tests, each_white_balance_makes_its_light_grey, 0, 6);
    tcase_add_test(tests, tiles_and_threads_leave_no_trace);
    tcase_add_loop_test(tests, the_smallest_and_the_blackest_pictures_develop, 0, 6);
    tcase_add_test(tests, what_makes_no_sense_is_refused);
}
