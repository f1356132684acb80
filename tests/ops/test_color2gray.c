#include <calotype/tone.h>

#include "core/space.h"
#include "core/text.h"
#include "scene.h"
#include "support/test.h"

enum {
    METHODS = CALO_GREY_LU + 1
};

static const calo_color2gray_method fitted[] = {CALO_GREY_HUE, CALO_GREY_GRUNDLAND, CALO_GREY_LU};

/* 8-bit sRGB. The first two have nearly one luminance. */
static const double red[3] = {220, 70, 70}, green[3] = {30, 142, 60}, white[3] = {255, 255, 255};

static calo_color2gray_params method(int which)
{
    calo_color2gray_params params = calo_color2gray_defaults();
    params.method = which;
    return params;
}

static calo_image *grey_of(const calo_image *image, calo_color2gray_params params)
{
    calo_result result;
    OK(calo_color2gray(ctx, image, &params, &result));
    return keep_result(&result);
}

static void paint(calo_image *image, int from, int to, const double colour[3])
{
    for (int y = 0; y < image->height; y++)
        for (int x = from; x < to; x++)
            for (int c = 0; c < 3; c++)
                set_sample(image, x, y, c, colour[c] / 255);
}

/* One colour on the left and the other on the right. */
static calo_image *halves(const double left[3], const double right[3])
{
    calo_image *image = flat_picture(64, 32, 3, CALO_U16, 0);
    paint(image, 0, 32, left);
    paint(image, 32, 64, right);
    return image;
}

static double lightness_at(const calo_image *grey, int x)
{
    double light = calo_curve_decode(&grey->space.curve, sample_at(grey, x, 0, 0));
    return 116 * cbrt(light) - 16;
}

static calo_image *room(void)
{
    calo_image *radiance = NULL;
    OK(scene_radiance(ctx, 120, 80, SCENE_DRAFT, &radiance));
    return keep(radiance);
}

START_TEST(plain_methods_give_their_formulas)
{
    const calo_image *image = halves((double[]){255, 0, 0}, white);
    const double of_red[] = {
        [CALO_GREY_LUMA] = 0.299, [CALO_GREY_LUMINANCE] = 0.4984, [CALO_GREY_LIGHTNESS] = 0.5324};
    const calo_image *grey = grey_of(image, method(_i));
    ck_assert_double_eq_tol(sample_at(grey, 0, 0, 0), of_red[_i], 2e-4);
    ck_assert_double_eq(sample_at(grey, 63, 0, 0), 1);
}
END_TEST

START_TEST(grey_passes_through_even_as_rgb)
{
    for (calo_type type = CALO_U8; type <= CALO_F32; type++)
        for (int channels = 1; channels <= 2; channels++) {
            calo_image *grey = noise_picture(37, 5, channels, type, 1), *rgb;
            OK(calo_image_convert(ctx, grey, &(calo_conversion){.channels = channels + 2}, &rgb));
            ck_assert_double_eq(worst_error(grey_of(grey, method(_i)), grey), 0);
            ck_assert_double_eq(worst_error(grey_of(keep(rgb), method(_i)), grey), 0);
        }
}
END_TEST

START_TEST(any_picture_keeps_its_type_and_alpha)
{
    for (calo_type type = CALO_U8; type <= CALO_F32; type++) {
        const int side = type == CALO_U16 ? 19 : 1;
        const calo_image *image = noise_picture(side, side, 4, type, 2 + type);
        const calo_image *grey = grey_of(image, method(_i));
        ck_assert(grey->channels == 2 && grey->type == type);
        ck_assert_double_gt(sample_at(grey, 0, 0, 0), 0);
        for (int x = 0; x < side; x++)
            ck_assert_double_eq(sample_at(grey, x, 0, 1), sample_at(image, x, 0, 3));
    }
}
END_TEST

START_TEST(colours_of_one_luminance_come_apart)
{
    const calo_image *image = halves(red, green);
    const calo_image *plain = grey_of(image, method(CALO_GREY_LUMINANCE));
    const calo_image *grey = grey_of(image, method(fitted[_i]));
    ck_assert_double_eq_tol(lightness_at(plain, 0), lightness_at(plain, 63), 1.5);
    ck_assert_double_gt(fabs(lightness_at(grey, 0) - lightness_at(grey, 63)), 30);
}
END_TEST

/* Two colours far apart in chroma: the target difference is alpha, about their mean lightness. */
START_TEST(gooch_meets_its_target_difference)
{
    const calo_image *image = halves(red, green);
    const calo_image *plain = grey_of(image, method(CALO_GREY_LUMINANCE));
    calo_color2gray_params params = method(CALO_GREY_GOOCH);
    params.alpha = 15;
    params.theta = _i ? 180 : 0;
    const calo_image *grey = grey_of(image, params);
    ck_assert_double_eq_tol(lightness_at(grey, 0) - lightness_at(grey, 63), _i ? -15 : 15, 1.5);
    ck_assert_double_eq_tol(lightness_at(grey, 0) + lightness_at(grey, 63),
                            lightness_at(plain, 0) + lightness_at(plain, 63), 1.5);
}
END_TEST

START_TEST(no_effect_leaves_the_plain_grey)
{
    const calo_image *image = noise_picture(40, 30, 3, CALO_U16, 4);
    calo_color2gray_params params = method(_i ? CALO_GREY_GRUNDLAND : CALO_GREY_HUE);
    params.effect = 0;
    const calo_image *plain = grey_of(image, method(_i ? CALO_GREY_LUMA : CALO_GREY_LUMINANCE));
    ck_assert_double_lt(worst_error(grey_of(image, params), plain), 3e-4);
}
END_TEST

START_TEST(by_default_greys_stay_and_light_stays_above_dark)
{
    const double yellow[3] = {250, 230, 90}, navy[3] = {20, 30, 110};
    calo_image *image = flat_picture(456, 8, 3, CALO_U8, 0);
    for (int x = 0; x < 256; x++)
        paint(image, x, x + 1, (double[]){x, x, x});
    const double *bands[] = {yellow, red, green, navy};
    for (int i = 0; i < 4; i++)
        paint(image, 256 + 50 * i, 306 + 50 * i, bands[i]);
    const calo_image *grey = grey_of(image, calo_color2gray_defaults());
    for (int x = 0; x < 256; x++)
        ck_assert_double_eq(sample_at(grey, x, 0, 0), x / 255.0);
    ck_assert_double_gt(lightness_at(grey, 256), 80);
    ck_assert_double_lt(sample_at(grey, 455, 0, 0), 0.25);
    ck_assert_double_gt(fabs(lightness_at(grey, 306) - lightness_at(grey, 356)), 15);
}
END_TEST

/* A ramp through grey, where hue jumps: a contour would be a sudden change of slope. */
START_TEST(by_default_a_gradient_stays_smooth)
{
    enum {
        WIDTH = 400
    };
    calo_image *image = flat_picture(WIDTH, 4, 3, CALO_U16, 0);
    for (int x = 0; x < WIDTH; x++) {
        double t = 2.0 * x / WIDTH - 1;
        paint(image, x, x + 1, (double[]){128 + 90 * t, 128 - 25 * t, 128 - 60 * t});
    }
    const calo_image *grey = grey_of(image, calo_color2gray_defaults());
    double sharpest = 0;
    for (int x = 1; x < WIDTH - 1; x++)
        sharpest = fmax(sharpest, fabs(lightness_at(grey, x - 1) - 2 * lightness_at(grey, x) +
                                       lightness_at(grey, x + 1)));
    ck_assert_double_lt(sharpest, 0.03);
    ck_assert_double_gt(fabs(lightness_at(grey, 0) - lightness_at(grey, WIDTH - 1)), 40);
}
END_TEST

/* Both ends of this ramp want to be far from the grey around it, which a step between them would
 * achieve. It runs through about 100 units of CIELAB. */
START_TEST(by_default_a_gradient_gains_no_step)
{
    enum {
        LENGTH = 200,
        STRIDE = 10
    };
    calo_image *image = flat_picture(2 * LENGTH, 4, 3, CALO_U16, 0.57);
    for (int x = 0; x < LENGTH; x++) {
        double t = (double)x / LENGTH;
        paint(image, x, x + 1, (double[]){110 + 130 * t, 140 - 40 * t, 240 - 180 * t});
    }
    const calo_image *grey = grey_of(image, calo_color2gray_defaults());
    double steepest = 0;
    for (int x = STRIDE; x < LENGTH; x++)
        steepest = fmax(steepest, fabs(lightness_at(grey, x) - lightness_at(grey, x - STRIDE)));
    ck_assert_double_lt(steepest, 2.5 * 100 * STRIDE / LENGTH);
}
END_TEST

/* In light surroundings, the most contrast would come from making it nearly black. */
START_TEST(by_default_a_vivid_red_stays_well_off_black)
{
    calo_image *image = flat_picture(200, 8, 3, CALO_U8, 0);
    for (int x = 0; x < 170; x++)
        paint(image, x, x + 1, (double[]){85 + x, 85 + x, 85 + x});
    paint(image, 170, 200, (double[]){220, 30, 30});
    const calo_image *plain = grey_of(image, method(CALO_GREY_LUMINANCE));
    const calo_image *grey = grey_of(image, calo_color2gray_defaults());
    ck_assert_double_gt(lightness_at(grey, 199), lightness_at(plain, 199) / 2);
}
END_TEST

/* Red, green, blue and magenta of nearly one lightness. */
static const double inks[4][3] = {{240, 80, 60}, {40, 170, 60}, {90, 130, 255}, {215, 80, 200}};

/* As broad as a pie's slices, as bars, and as thin as a graph's lines; on white, and on black. */
START_TEST(by_default_each_colour_of_a_chart_has_its_own_grey)
{
    const int breadth = (int[]){50, 15, 2}[_i % 3];
    calo_image *image = flat_picture(500, 4, 3, CALO_U8, _i < 3);
    for (int i = 0; i < 4; i++)
        paint(image, 100 * i + 100, 100 * i + 100 + breadth, inks[i]);
    const calo_image *grey = grey_of(image, calo_color2gray_defaults());
    double nearest = INFINITY, faintest = INFINITY;
    for (int x = 100; x < 500; x += 100) {
        faintest = fmin(faintest, fabs(lightness_at(grey, x) - lightness_at(grey, 0)));
        for (int other = 100; other < x; other += 100)
            nearest = fmin(nearest, fabs(lightness_at(grey, x) - lightness_at(grey, other)));
    }
    ck_assert_double_gt(nearest, 11);
    ck_assert_double_gt(faintest, 25);
}
END_TEST

START_TEST(hidden_pixels_do_not_sway_the_fit)
{
    const calo_image *greys[2];
    for (int i = 0; i < 2; i++) {
        calo_image *image = flat_picture(96, 1, 4, CALO_U8, 1);
        paint(image, 0, 32, red);
        paint(image, 32, 64, green);
        paint(image, 64, 96, i ? white : (double[]){0, 0, 255});
        for (int x = 64; x < 96; x++)
            set_sample(image, x, 0, 3, 0);
        greys[i] = grey_of(image, calo_color2gray_defaults());
    }
    for (int x = 0; x < 64; x += 32)
        ck_assert_double_eq(sample_at(greys[0], x, 0, 0), sample_at(greys[1], x, 0, 0));
}
END_TEST

START_TEST(radiance_has_one_look_at_any_scale)
{
    calo_image *radiance = room();
    const calo_image *grey = grey_of(radiance, calo_color2gray_defaults());
    for (int i = 0; i < 120 * 80 * 3; i++)
        ((float *)radiance->pixels)[i] /= 1024;
    const calo_image *dim = grey_of(radiance, calo_color2gray_defaults());
    double mean_error = 0;
    for (int y = 0; y < 80; y++)
        for (int x = 0; x < 120; x++)
            mean_error +=
                fabs(log(1024 * sample_at(dim, x, y, 0) / sample_at(grey, x, y, 0))) / 9600;
    ck_assert_int_eq(dim->kind, CALO_RADIANCE);
    ck_assert_double_lt(mean_error, 0.01);
}
END_TEST

/* Sets each "--name=value" of a result's estimates. */
static void give_back(const char *estimates, calo_color2gray_params *params)
{
    calo_span rest = calo_span_of(estimates), name, value;
    while (calo_next_field(&rest, "- =", &name) && calo_next_field(&rest, "= ", &value)) {
        char option[32] = "", text[256] = "";
        calo_append(option, sizeof option, "%.*s", name.length, name.start);
        calo_append(text, sizeof text, "%.*s", value.length, value.start);
        OK(calo_param_parse(ctx, calo_param_find(calo_color2gray_op.params, option), text, params));
    }
}

START_TEST(estimates_lock_the_look)
{
    const calo_image *radiance = room();
    calo_color2gray_params params = method(fitted[_i]);
    calo_result first, second;
    OK(calo_color2gray(ctx, radiance, &params, &first));
    give_back(first.estimates, &params);
    params.seed = 99;
    OK(calo_color2gray(ctx, radiance, &params, &second));
    ck_assert_str_eq(second.estimates, "");
    ck_assert_double_eq(worst_error(keep_result(&first), keep_result(&second)), 0);
}
END_TEST

START_TEST(another_methods_weights_are_refused)
{
    calo_color2gray_params params = calo_color2gray_defaults();
    params.weights = (calo_numbers){4, {1, 0, 0, 0}};
    calo_result result;
    REFUSED(calo_color2gray(ctx, halves(red, green), &params, &result), CALO_BAD_USAGE,
            "takes 10 numbers");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, plain_methods_give_their_formulas, CALO_GREY_LUMA,
                        CALO_GREY_LIGHTNESS + 1);
    tcase_add_loop_test(tests, grey_passes_through_even_as_rgb, 0, METHODS);
    tcase_add_loop_test(tests, any_picture_keeps_its_type_and_alpha, 0, METHODS);
    tcase_add_loop_test(tests, colours_of_one_luminance_come_apart, 0, CALO_COUNT(fitted));
    tcase_add_loop_test(tests, gooch_meets_its_target_difference, 0, 2);
    tcase_add_loop_test(tests, no_effect_leaves_the_plain_grey, 0, 2);
    tcase_add_test(tests, by_default_greys_stay_and_light_stays_above_dark);
    tcase_add_test(tests, by_default_a_gradient_stays_smooth);
    tcase_add_test(tests, by_default_a_gradient_gains_no_step);
    tcase_add_test(tests, by_default_a_vivid_red_stays_well_off_black);
    tcase_add_loop_test(tests, by_default_each_colour_of_a_chart_has_its_own_grey, 0, 6);
    tcase_add_test(tests, hidden_pixels_do_not_sway_the_fit);
    tcase_add_test(tests, radiance_has_one_look_at_any_scale);
    tcase_add_loop_test(tests, estimates_lock_the_look, 0, CALO_COUNT(fitted));
    tcase_add_test(tests, another_methods_weights_are_refused);
}
