#include <calotype/deblur.h>
#include <stdlib.h>

#include "core/numeric.h"
#include "core/space.h"
#include "ops/restore/bars.h"
#include "ops/restore/deblur/deconvolve.h"
#include "support/degraded.h"

enum {
    METHODS = CALO_DEBLUR_LEARNED + 1,
    REACH = 5, /* of the shake */
};

/* A hooked stroke, unlike itself turned half round. */
static calo_image *shake(void)
{
    const int path[][2] = {{0, 7}, {1, 7}, {2, 7}, {3, 6}, {4, 6}, {5, 5}, {5, 5},
                           {6, 4}, {7, 3}, {8, 3}, {9, 4}, {9, 5}, {5, 4}, {5, 5}};
    calo_image *kernel = flat_picture(2 * REACH + 1, 2 * REACH + 1, 1, CALO_F32, 0);
    for (int i = 0; i < CALO_COUNT(path); i++)
        set_sample(kernel, path[i][0], path[i][1], 0,
                   sample_at(kernel, path[i][0], path[i][1], 0) + 1. / CALO_COUNT(path));
    return kernel;
}

static calo_image *formula(const char *text)
{
    calo_image *kernel;
    OK(calo_load_kernel(ctx, text, NULL, &kernel));
    return keep(kernel);
}

/* Light that goes on beyond any frame: tinted, slanting tiles on a slope. */
static double tiles(int x, int y, int c)
{
    const int across = (3 * x + y + 999) / 53, down = (4 * y - x + 9999) / 91;
    const double shade = (across * 7 + down * 13 + across * down) % 11 / 10.;
    return (0.08 + 0.6 * shade * shade) * (1 - 0.1 * c * (across % 3)) + 0.1 * fmin(x, 200) / 200;
}

/* The same at dusk, with a lamp. */
static double dusk(int x, int y, int c)
{
    return hypot(x - 50, y - 48) < 3 ? 40 : tiles(x, y, c) / 5;
}

/* Blocks of several sizes, in no pattern, whose spectrum is like a photograph's. */
static double rubble(int x, int y, int c)
{
    double light = 0.05 + 0.01 * c;
    for (int side = 2; side <= 32; side *= 2) {
        uint64_t seed = ((uint64_t)(x + 99) / side * 1000 + (uint64_t)(y + 99) / side) * 99 + side;
        light += 0.15 * random_unit(&seed);
    }
    return light;
}

typedef struct shot {
    double (*scene)(int x, int y, int c);
    int width, height, channels;
    const calo_image *kernel; /* NULL: sharp */
    double noise;             /* where white is 255 */
} shot;

static double light_at(const shot *taken, int x, int y, int c)
{
    const calo_image *kernel = taken->kernel;
    if (!kernel)
        return taken->scene(x, y, c);
    double sum = 0;
    for (int j = 0; j < kernel->height; j++)
        for (int i = 0; i < kernel->width; i++) {
            const float weight = ((const float *)calo_image_row(kernel, j))[i];
            if (weight != 0)
                sum +=
                    weight * taken->scene(x + kernel->width / 2 - i, y + kernel->height / 2 - j, c);
        }
    return sum;
}

/* In 16-bit sRGB, clipped at white. */
static calo_image *photograph(shot taken)
{
    calo_image *image = flat_picture(taken.width, taken.height, taken.channels, CALO_U16, 1);
    uint64_t seed = 1;
    for (int y = 0; y < taken.height; y++)
        for (int x = 0; x < taken.width; x++)
            for (int c = 0; c < calo_colours(image); c++) {
                const float stored =
                    calo_curve_encode(&image->space.curve, light_at(&taken, x, y, c));
                set_sample(image, x, y, c,
                           calo_clampf(stored + taken.noise / 255 * random_normal(&seed), 0, 1));
            }
    return image;
}

static calo_image *truth_of(shot taken)
{
    return photograph((shot){taken.scene, taken.width, taken.height, taken.channels});
}

static calo_deblur_params by(const calo_image *kernel, calo_deblur_method method)
{
    calo_deblur_params params = calo_deblur_defaults();
    params.kernel = kernel;
    params.method = method;
    return params;
}

static calo_image *deblur(const calo_image *image, calo_deblur_params params)
{
    calo_result result;
    OK(calo_deblur(ctx, image, &params, &result));
    return keep_result(&result);
}

/* Where white is 255. */
static double rms_in(const calo_image *a, const calo_image *b, int left, int top, int width,
                     int height)
{
    double sum = 0;
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            for (int c = 0; c < calo_colours(a); c++)
                sum += pow(sample_at(a, x, y, c) - sample_at(b, x, y, c), 2);
    return 255 * sqrt(sum / (width * height * calo_colours(a)));
}

static double rms(const calo_image *a, const calo_image *b)
{
    return rms_in(a, b, 0, 0, a->width, a->height);
}

START_TEST(every_method_brings_the_scene_back)
{
    const double share_left[METHODS] = {0.4, 0.6, 0.7, 0.45, 0.4, 0.4};
    const shot taken = {tiles, 100, 90, 3, shake(), 1.5};
    const calo_image *blurred = photograph(taken), *truth = truth_of(taken);
    const double before = rms(blurred, truth);
    ck_assert_double_lt(rms(deblur(blurred, by(taken.kernel, _i)), truth) / before, share_left[_i]);
}

START_TEST(the_network_moves_the_result_by_less_than_the_noise)
{
    const calo_image *truth = room_photograph(160, 120);
    calo_degrade_params spoiling = calo_degrade_defaults();
    spoiling.blur = shake();
    spoiling.noise = 5;
    const calo_image *blurred = degraded(truth, spoiling);
    const calo_image *plain = deblur(blurred, by(shake(), CALO_DEBLUR_DCT));
    const double change = rms(deblur(blurred, by(shake(), CALO_DEBLUR_LEARNED)), plain);
    ck_assert(change > 0.1 && change < spoiling.noise);
}

/* The picture's edge cuts through the scene; wrapping or mirroring there would ring. */
START_TEST(no_ringing_creeps_in_from_the_borders)
{
    const shot taken = {tiles, 96, 96, 1, shake(), 0.3};
    calo_deblur_params params = by(taken.kernel, _i);
    params.iterations = _i == CALO_DEBLUR_RICHARDSON_LUCY ? 400 : 40;
    const calo_image *sharp = deblur(photograph(taken), params), *truth = truth_of(taken);
    const double top = rms_in(sharp, truth, REACH, REACH, 86, 10);
    const double left = rms_in(sharp, truth, REACH, REACH, 10, 86);
    ck_assert_double_lt(fmax(top, left), 5.5);
}

/* A post against an even sky, which a straight line's lost frequencies would repeat. */
static double post(int x, int y, int c)
{
    return x + y / 8 >= 20 && x + y / 8 < 34 ? 0.02 : 0.6 + 0.01 * c;
}

START_TEST(a_long_straight_motion_leaves_no_echoes)
{
    const shot taken = {post, 260, 48, 1, formula("motion:41"), 0.5};
    const calo_image *sharp = deblur(photograph(taken), by(taken.kernel, CALO_DEBLUR_DCT));
    ck_assert_double_lt(rms_in(sharp, truth_of(taken), 100, 0, 160, 48), 1);
}

START_TEST(a_clipped_lamp_shrinks_and_does_not_ring)
{
    const shot taken = {dusk, 100, 96, 3, shake(), 1};
    const calo_image *blurred = photograph(taken), *truth = truth_of(taken);
    const calo_image *sharp = deblur(blurred, by(taken.kernel, _i));
    ck_assert_double_lt(rms_in(sharp, truth, 0, 0, 100, 36),
                        0.7 * rms_in(blurred, truth, 0, 0, 100, 36));
    ck_assert_double_lt(rms_in(sharp, truth, 62, 0, 38, 96),
                        0.7 * rms_in(blurred, truth, 62, 0, 38, 96));
    ck_assert_double_lt(rms_in(sharp, truth, 38, 36, 24, 24),
                        0.7 * rms_in(blurred, truth, 38, 36, 24, 24));
}

static calo_image *part_of(const calo_image *image, int left, int width)
{
    calo_image *part;
    OK(calo_image_wrap(ctx, width, image->height, image->channels, image->type,
                       (uint8_t *)image->pixels + left * calo_pixel_size(image), image->stride,
                       &part));
    return keep(part);
}

/* The long picture is cut somewhere in the part that the short one solves whole. */
START_TEST(tiles_leave_no_seams_and_threads_no_trace)
{
    const calo_image *blurred = photograph((shot){tiles, 800, 48, 1, shake(), 1.5});
    calo_deblur_params params = by(shake(), _i);
    params.sigma = 1.5;
    params.kernel_error = 0;
    calo_context_settings(ctx)->threads = 1;
    const calo_image *tiled = deblur(blurred, params);
    const calo_image *whole = deblur(part_of(blurred, 200, 400), params);
    double worst = 0;
    for (int x = 100; x < 300; x++)
        worst =
            fmax(worst, rms_in(part_of(tiled, 200, 400), whole, x, 2 * REACH, 1, 48 - 4 * REACH));
    ck_assert_double_lt(worst, 1);
    calo_context_settings(ctx)->threads = 3;
    ck_assert_double_eq(worst_error(deblur(blurred, params), tiled), 0);
}

/* Upright bars on the left, whose echoes run on into an even sky. */
static double fence(int x, int y, int c)
{
    return x < 70 && (x + 990) % 37 < 15 ? 0.02 : 0.5 + 0.01 * c + 1e-5 * y;
}

/* Nothing in the scene changes from row to row, so a row that differs from the last is a seam. */
START_TEST(echoes_do_not_jump_where_tiles_meet)
{
    const shot taken = {fence, 150, 900, 1, formula("motion:45,20"), 0.3};
    const calo_image *sharp = deblur(photograph(taken), by(taken.kernel, CALO_DEBLUR_DCT));
    double worst = 0, mean = 0;
    for (int y = 50; y < 850; y++) {
        double jump = 0;
        for (int x = 0; x < taken.width; x++)
            jump += fabs(sample_at(sharp, x, y, 0) - sample_at(sharp, x, y - 1, 0));
        worst = fmax(worst, jump);
        mean += jump / 800;
    }
    ck_assert_double_lt(worst / mean, 6);
}

/* Wherever tiles overlap, their shares add up to the whole and each lies in its place. */
START_TEST(a_faint_blur_leaves_a_picture_of_many_tiles_as_it_was)
{
    const calo_image *image = noise_picture(1203, 701, 2 * _i + 1, _i ? CALO_U16 : CALO_U8, 1);
    calo_deblur_params params = by(formula("gaussian:0.15"), CALO_DEBLUR_RICHARDSON_LUCY);
    params.iterations = 1;
    ck_assert_double_lt(worst_error(deblur(image, params), image), 1.1 / 255);
}

static double estimate(const calo_image *image, const calo_image *kernel, const char *option)
{
    const calo_deblur_params params = by(kernel, CALO_DEBLUR_WIENER);
    calo_result result;
    OK(calo_deblur(ctx, image, &params, &result));
    keep_result(&result);
    return strtod(strstr(result.estimates, option) + strlen(option), NULL);
}

START_TEST(the_noise_is_measured)
{
    const calo_image *blurred = photograph((shot){tiles, 160, 160, 3, formula("disc:3"), 4});
    ck_assert_double_eq_tol(estimate(blurred, formula("disc:3"), "--sigma"), 4, 0.5);
}

START_TEST(a_wrong_kernel_is_told_from_the_right_one)
{
    const calo_image *right = formula("motion:11,20"), *wrong = formula("motion:13,25");
    const calo_image *blurred = photograph((shot){rubble, 192, 192, 1, right, 0.5});
    ck_assert_double_lt(estimate(blurred, right, "--kernel-error"), 0.01);
    ck_assert_double_gt(estimate(blurred, wrong, "--kernel-error"), 0.04);
}

static double chessboard(int x, int y, int c)
{
    return ((x + 160) / 16 + (y + 160) / 16) % 2 ? 0.65 : 0.05 + 0.01 * c;
}

START_TEST(a_pattern_is_not_taken_for_a_wrong_kernel)
{
    const shot taken = {chessboard, 256, 256, 1, formula("motion:15,20"), 1};
    ck_assert_double_lt(estimate(photograph(taken), taken.kernel, "--kernel-error"), 0.01);
}

START_TEST(a_speck_or_a_hole_is_not_taken_for_a_wrong_kernel)
{
    const shot taken = {rubble, 192, 192, 2, formula("motion:11,20"), 0.3};
    calo_image *blurred = photograph(taken);
    set_sample(blurred, 96, 96, 0, 0);
    ck_assert_double_lt(estimate(blurred, taken.kernel, "--kernel-error"), 0.01);
    for (int i = 0; i < 40 * 40; i++)
        set_sample(blurred, 80 + i % 40, 80 + i / 40, 1, 0);
    ck_assert_double_lt(estimate(blurred, taken.kernel, "--kernel-error"), 0.01);
}

START_TEST(a_wrong_kernel_rings_less_for_being_noticed)
{
    const shot taken = {tiles, 192, 192, 1, formula("motion:11,20"), 0.5};
    const calo_image *blurred = photograph(taken), *truth = truth_of(taken);
    calo_deblur_params params = by(formula("motion:13,25"), CALO_DEBLUR_DCT);
    const double wary = rms(deblur(blurred, params), truth);
    params.kernel_error = 0;
    ck_assert_double_lt(wary, 0.7 * rms(deblur(blurred, params), truth));
}

START_TEST(what_is_transparent_does_not_show)
{
    calo_image *cut = photograph((shot){tiles, 64, 64, 4, shake(), 1});
    calo_deblur_params params = by(shake(), CALO_DEBLUR_DCT);
    params.sigma = 1;
    const calo_image *results[2];
    for (int hidden = 0; hidden < 2; hidden++) {
        for (int i = 0; i < 20 * 20 * 4; i++)
            set_sample(cut, 30 + i / 4 % 20, 10 + i / 80, i % 4, i % 4 < 3 ? hidden : 0);
        results[hidden] = deblur(cut, params);
    }
    ck_assert_double_eq(worst_error(results[0], results[1]), 0);
    ck_assert_double_eq(sample_at(results[0], 30, 10, 3), 0);
    ck_assert_double_eq(sample_at(results[0], 29, 10, 3), 1);
}

static calo_image *in_border(const calo_image *image, int border, double shade)
{
    calo_image *framed = flat_picture(image->width + 2 * border, image->height + 2 * border,
                                      image->channels, image->type, shade);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            for (int c = 0; c < image->channels; c++)
                set_sample(framed, x + border, y + border, c, sample_at(image, x, y, c));
    return framed;
}

START_TEST(a_border_stays_as_it_is_and_leaves_no_echo)
{
    const calo_image *shaken = photograph((shot){tiles, 80, 64, 3, shake(), 1});
    const calo_deblur_params params = by(shake(), CALO_DEBLUR_DCT);
    const double shade = _i / 2.;
    ck_assert_double_eq(worst_error(deblur(in_border(shaken, 13, shade), params),
                                    in_border(deblur(shaken, params), 13, shade)),
                        0);
}

static double card_on_black(int x, int y, int c)
{
    return abs(x - 40) < 20 && abs(y - 32) < 15 ? tiles(x, y, c) : 0;
}

START_TEST(a_plain_ground_that_was_blurred_too_is_no_border)
{
    const calo_image *kernel = _i ? formula(_i == 1 ? "gaussian:0.6" : "disc:3") : shake();
    calo_rect inside;
    OK(CALO_DISPATCH(calo_find_inside_bars)(
        ctx, photograph((shot){card_on_black, 80, 64, 3, kernel}), &inside));
    ck_assert_int_eq(inside.width, 80);
    ck_assert_int_eq(inside.height, 64);
}

enum {
    SIDE = 192
};

static calo_image *radiance_of(double (*scene)(int x, int y, int c), const calo_image *kernel,
                               double exposure)
{
    const shot taken = {scene, SIDE, SIDE, 1, kernel};
    calo_image *image = flat_picture(SIDE, SIDE, 1, CALO_F32, 0);
    uint64_t seed = 1;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            set_sample(image, x, y, 0,
                       exposure * light_at(&taken, x, y, 0) * (1 + 0.01 * random_normal(&seed)));
    return image;
}

/* The mean relative error away from the lamp; infinite if any light is negative. */
static double radiance_error(const calo_image *image, double exposure)
{
    double error = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const double light = sample_at(image, x, y, 0) / exposure;
            error += hypot(x - 50, y - 48) > 12 ? fabs(light / dusk(x, y, 0) - 1) : 0;
            error += light < 0 ? INFINITY : 0;
        }
    return error / (SIDE * SIDE);
}

START_TEST(radiance_is_restored_at_any_scale)
{
    const double exposure = _i ? 1e4 : 1e-3;
    const calo_image *blurred = radiance_of(dusk, shake(), exposure);
    ck_assert_double_lt(radiance_error(deblur(blurred, by(shake(), CALO_DEBLUR_DCT)), exposure),
                        0.6 * radiance_error(blurred, exposure));
}

START_TEST(an_infinite_or_nan_sample_spoils_nothing)
{
    const double faults[] = {INFINITY, -INFINITY, NAN};
    calo_image *blurred = radiance_of(dusk, shake(), 1);
    blurred->kind = _i % 2 ? CALO_RADIANCE : CALO_DISPLAY;
    const double clean = radiance_error(deblur(blurred, by(shake(), CALO_DEBLUR_DCT)), 1);
    set_sample(blurred, 120, 80, 0, faults[_i / 2]);
    set_sample(blurred, 0, 150, 0, faults[_i / 2]);
    const calo_image *sharp = deblur(blurred, by(shake(), CALO_DEBLUR_DCT));
    ck_assert_double_lt(radiance_error(sharp, 1), 1.1 * clean);
    ck_assert_double_eq_tol(sample_at(sharp, 120, 80, 0) / dusk(120, 80, 0), 1, 0.2);
}

/* A room, and a window that is a hundred times brighter. */
static double room(int x, int y, int c)
{
    return x < 96 ? 100 * rubble(x, y, c) : 0.3;
}

START_TEST(a_window_does_not_ring_in_a_dark_room)
{
    const calo_image *line = formula("motion:15,20");
    const calo_image *sharp = deblur(radiance_of(room, line, 1), by(line, CALO_DEBLUR_DCT));
    double error = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 120; x < SIDE; x++)
            error += fabs(sample_at(sharp, x, y, 0) / room(x, y, 0) - 1) / (SIDE * (SIDE - 120));
    ck_assert_double_lt(error, 0.02);
}

/* Sunlit blocks beside shaded ones, within the range of a screen. */
static double yard(int x, int y, int c)
{
    return rubble(x, y, c) * (x < 64 ? 1 : 0.1);
}

static float white_of(const calo_image *image)
{
    calo_deblur_plan plan = {.image = image};
    calo_deblur_params params = calo_deblur_defaults();
    OK(calo_model_grain(ctx, &params, &plan));
    OK(CALO_DISPATCH(calo_find_white)(ctx, &plan));
    return plan.white;
}

START_TEST(a_window_counts_as_a_lamp_and_a_photographs_sunlight_does_not)
{
    const calo_image *blurred = photograph((shot){yard, SIDE, SIDE, 1, shake(), 2});
    calo_image *radiance = flat_picture(SIDE, SIDE, 1, CALO_F32, 0);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            set_sample(radiance, x, y, 0,
                       calo_curve_decode(&blurred->space.curve, sample_at(blurred, x, y, 0)));
    ck_assert_float_gt(white_of(radiance), 0.8);
    ck_assert_float_lt(white_of(radiance_of(room, shake(), 1)), 10);
}

START_TEST(a_flat_picture_of_any_kind_stays_flat)
{
    const int sizes[][2] = {{1, 1}, {2, 19}, {40, 33}};
    for (int i = 0; i < 12; i++) {
        const calo_image *flat =
            flat_picture(sizes[i % 3][0], sizes[i % 3][1], 1 + i % 4, CALO_U8 + i / 4, i % 5 / 4.);
        if (!calo_has_alpha(flat) || i % 5 != 0)
            ck_assert_double_lt(worst_error(deblur(flat, by(shake(), _i)), flat), 1. / 255);
    }
}

START_TEST(a_point_changes_nothing)
{
    const calo_image *image = noise_picture(20, 10, 3, CALO_U8, 1);
    ck_assert_double_eq(worst_error(deblur(image, by(formula("motion:1"), CALO_DEBLUR_DCT)), image),
                        0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_method_brings_the_scene_back, 0, METHODS);
    tcase_add_test(tests, the_network_moves_the_result_by_less_than_the_noise);
    tcase_add_loop_test(tests, no_ringing_creeps_in_from_the_borders, 0, METHODS);
    tcase_add_test(tests, a_long_straight_motion_leaves_no_echoes);
    tcase_add_loop_test(tests, a_clipped_lamp_shrinks_and_does_not_ring, 0, METHODS);
    tcase_add_loop_test(tests, tiles_leave_no_seams_and_threads_no_trace, 0, METHODS);
    tcase_add_test(tests, echoes_do_not_jump_where_tiles_meet);
    tcase_add_loop_test(tests, a_faint_blur_leaves_a_picture_of_many_tiles_as_it_was, 0, 2);
    tcase_add_test(tests, the_noise_is_measured);
    tcase_add_test(tests, a_wrong_kernel_is_told_from_the_right_one);
    tcase_add_test(tests, a_pattern_is_not_taken_for_a_wrong_kernel);
    tcase_add_test(tests, a_speck_or_a_hole_is_not_taken_for_a_wrong_kernel);
    tcase_add_test(tests, a_wrong_kernel_rings_less_for_being_noticed);
    tcase_add_test(tests, what_is_transparent_does_not_show);
    tcase_add_loop_test(tests, a_border_stays_as_it_is_and_leaves_no_echo, 0, 3);
    tcase_add_loop_test(tests, a_plain_ground_that_was_blurred_too_is_no_border, 0, 3);
    tcase_add_loop_test(tests, radiance_is_restored_at_any_scale, 0, 2);
    tcase_add_loop_test(tests, an_infinite_or_nan_sample_spoils_nothing, 0, 6);
    tcase_add_test(tests, a_window_does_not_ring_in_a_dark_room);
    tcase_add_test(tests, a_window_counts_as_a_lamp_and_a_photographs_sunlight_does_not);
    tcase_add_loop_test(tests, a_flat_picture_of_any_kind_stays_flat, 0, METHODS);
    tcase_add_test(tests, a_point_changes_nothing);
}
