#include <calotype/file.h>
#include <calotype/tonemap.h>

#include "math/shrink.h"
#include "support/bracket.h"
#include "support/light.h"
#include "support/options.h"

#define METHODS (CALO_TONEMAP_FILMIC + 1)

static calo_result result;

static calo_tonemap_params by(int method)
{
    calo_tonemap_params params = calo_tonemap_defaults();
    params.method = method;
    return params;
}

static calo_image *mapped(const calo_image *radiance, calo_tonemap_params params)
{
    calo_context_settings(ctx)->type = CALO_F32;
    OK(calo_tonemap(ctx, radiance, &params, &result));
    return keep_result(&result);
}

static calo_image *shrunk(const calo_image *image, int factor)
{
    calo_image *small = NULL;
    OK(CALO_DISPATCH(calo_shrink)(ctx, (calo_view){image}, factor, &small));
    small->kind = image->kind;
    return keep(small);
}

static calo_image *scaled(const calo_image *radiance, double gain)
{
    calo_image *copy = copy_of(radiance);
    for (int i = 0; i < copy->width * copy->height * copy->channels; i++)
        ((float *)copy->pixels)[i] *= (float)gain;
    return copy;
}

START_TEST(each_method_sets_its_own_exposure)
{
    calo_image *radiance = room(150, 100), *picture = mapped(radiance, by(_i));
    ck_assert(picture->kind == CALO_DISPLAY && calo_space_is(&picture->space, CALO_SRGB));
    ck_assert_double_eq_tol(mean_luminance(picture), 0.45, 0.1);
    ck_assert_double_le(worst_error(picture, flat_picture(150, 100, 3, CALO_F32, 0.5)), 0.5001);
    ck_assert_double_lt(rms_error(mapped(scaled(radiance, 1e5), by(_i)), picture), 0.004);
    ck_assert_double_lt(rms_error(mapped(scaled(radiance, 1e-7), by(_i)), picture), 0.004);
}
END_TEST

/* Tiles of lighting that differ by whole stops, with texture at two scales, over any size. */
static calo_image *patchwork(int width, int height)
{
    calo_image *radiance = NULL;
    OK(calo_image_new(ctx, width, height, 1, CALO_F32, &radiance));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            double u = (x + 0.5) / width, v = (y + 0.5) / height;
            double stops = (int)(u * 4) * 3 % 5 * 2 + (int)(v * 3) +
                           0.4 * sin(40 * u) * sin(31 * v) + 0.2 * sin(300 * u + 200 * v);
            set_sample(radiance, x, y, 0, exp2(stops));
        }
    return keep(radiance);
}

START_TEST(a_scene_looks_the_same_at_two_sizes)
{
    calo_image *large = mapped(patchwork(1920, 1200), by(_i)); /* beyond the working size */
    ck_assert_double_lt(rms_error(shrunk(large, 4), mapped(patchwork(480, 300), by(_i))), 0.025);
}
END_TEST

START_TEST(a_few_broken_samples_leave_the_rest_alone)
{
    calo_image *radiance = room(150, 100), *expected = mapped(radiance, by(_i));
    const double broken[] = {NAN, INFINITY, -INFINITY, -5};
    for (int i = 0; i < 12; i++)
        set_sample(radiance, 20 + 30 * (i / 3), 70, i % 3, broken[i / 3]);
    calo_image *picture = mapped(radiance, by(_i));
    for (int i = 0; i < 12; i++)
        set_sample(expected, 20 + 30 * (i / 3), 70, i % 3, i / 3 == 1);
    ck_assert_double_lt(rms_error(picture, expected), 0.004);
}
END_TEST

START_TEST(the_estimates_lock_the_look)
{
    calo_image *radiance = room(150, 100), *picture = mapped(radiance, by(_i));
    calo_tonemap_params locked = by(_i);
    set_options(&calo_tonemap_op, result.estimates, &locked);
    ck_assert_double_lt(worst_error(mapped(radiance, locked), picture), 0.004);
    ck_assert_double_lt(mean_luminance(mapped(scaled(radiance, 0.25), locked)),
                        mean_luminance(picture) - 0.08);
}
END_TEST

START_TEST(highlights_keep_their_hue_and_end_white)
{
    const double orange[] = {1, 0.4, 0.1};
    calo_image *ramp = flat_picture(400, 20, 3, CALO_F32, 0);
    for (int i = 0; i < 400 * 20 * 3; i++)
        set_sample(ramp, i % 400, i / 400 % 20, i / 8000, orange[i / 8000] * exp2(i % 400 / 30.0));
    calo_image *picture = mapped(ramp, by(_i));
    double worst = 0, light[3];
    for (int x = 0; x < 400; x++) {
        for (int c = 0; c < 3; c++)
            light[c] = light_at(picture, x, 10, c);
        worst = fmax(worst, fabs((light[1] - light[2]) - (light[0] - light[2]) / 3));
    }
    ck_assert_double_lt(worst, 1e-4);
    ck_assert_double_gt(light_at(picture, 200, 10, 0), 2 * light_at(picture, 200, 10, 2));
    ck_assert_double_gt(luminance_at(picture, 399, 10), 0.9);
}
END_TEST

START_TEST(snow_stays_bright)
{
    calo_image *snow = flat_picture(90, 60, 1, CALO_F32, 0.8);
    for (int i = 0; i < 10 * 60; i++)
        set_sample(snow, 40 + i % 10, i / 10, 0, 0.03);
    ck_assert_double_gt(sample_at(mapped(snow, by(CALO_TONEMAP_LAPLACIAN)), 5, 30, 0), 0.75);
}
END_TEST

START_TEST(reinhard_is_the_papers_formula)
{
    calo_image *radiance = flat_picture(100, 1, 1, CALO_F32, 1e-4);
    for (int x = 50; x < 100; x++)
        set_sample(radiance, x, 0, 0, exp2((x - 75) / 6.0));
    calo_tonemap_params params = by(CALO_TONEMAP_REINHARD);
    params.grey = 0.36;
    params.white = 6;
    calo_image *picture = mapped(radiance, params);
    double worst = 0;
    for (int x = 50; x < 100; x++) {
        double scaled_light = sample_at(radiance, x, 0, 0) / 2, white = 0.18 * 64;
        double expected = scaled_light * (1 + scaled_light / white / white) / (1 + scaled_light);
        worst = fmax(worst, fabs(light_at(picture, x, 0, 0) - expected));
    }
    ck_assert_double_lt(worst, 2e-4);
}
END_TEST

/* Ten stops between two plain halves. */
START_TEST(the_default_draws_no_halo_at_an_edge)
{
    const int width = _i ? 2400 : 300, height = _i ? 1000 : 200;
    calo_image *radiance = flat_picture(width, height, 1, CALO_F32, 1);
    for (int i = 0; i < width / 3 * height; i++)
        set_sample(radiance, i % (width / 3) + 1, i / (width / 3), 0, 1024);
    calo_image *picture = mapped(radiance, by(CALO_TONEMAP_LAPLACIAN));
    double worst = 0;
    for (int x = width / 6; x < width;
         x += x == width / 3 - 2 ? 5 : 1) { /* the edge itself may ring a little */
        int far = x <= width / 3 ? width / 6 : width - 1;
        worst = fmax(worst, fabs(sample_at(picture, x, height / 2, 0) -
                                 sample_at(picture, far, height / 2, 0)));
    }
    ck_assert_double_lt(worst, 0.04);
}
END_TEST

static double texture(const calo_image *picture)
{
    double sum = 0;
    for (int x = 10; x < 100; x++)
        sum += fabs(sample_at(picture, x, 50, 0) - sample_at(picture, x + 1, 50, 0));
    return sum;
}

START_TEST(the_controls_do_what_they_say)
{
    calo_image *radiance = patchwork(480, 300), *plain = mapped(radiance, by(_i));
    calo_tonemap_params brighter = by(_i), harder = by(_i), smoother = by(_i), grey = by(_i);
    brighter.exposure = 1;
    harder.contrast = 1.5;
    smoother.detail = 0.3;
    grey.saturation = 0;
    ck_assert_double_gt(mean_luminance(mapped(radiance, brighter)), mean_luminance(plain) + 0.05);
    calo_image *middle = flat_picture(480, 300, 1, CALO_F32, 0.46);
    ck_assert_double_gt(rms_error(mapped(radiance, harder), middle),
                        1.1 * rms_error(plain, middle));
    ck_assert_double_lt(texture(mapped(radiance, smoother)), 0.6 * texture(plain));
    calo_image *colourless = mapped(room(30, 20), grey);
    ck_assert_double_eq_tol(sample_at(colourless, 2, 10, 0), sample_at(colourless, 2, 10, 2), 1e-5);
}
END_TEST

START_TEST(a_gain_map_gives_the_highlights_back)
{
    calo_image *radiance = room(150, 100), *back = NULL;
    calo_tonemap_params params = by(CALO_TONEMAP_LAPLACIAN);
    params.gain_map = true;
    params.headroom = 12;
    params.grey = 0.18;
    const calo_blob *file = NULL;
    OK(calo_save_memory(ctx, mapped(radiance, params),
                        &(calo_save_options){CALO_FORMAT_JPEG, .quality = 100}, &file));
    keep(file);
    OK(calo_load_memory(ctx, file->data, file->size, &(calo_load_options){.gain_map = true},
                        &back));
    keep(back);
    double worst = 0;
    int count = 0;
    for (int i = 0; i < 150 * 100; i++) {
        double light = luminance_at(radiance, i % 150, i / 150);
        if (light > 4 && light < 30) {
            worst = fmax(worst, fabs(log2(luminance_at(back, i % 150, i / 150) / light)));
            count++;
        }
    }
    ck_assert_int_gt(count, 200);
    ck_assert_double_lt(worst, 0.3);
}
END_TEST

START_TEST(tiny_flat_and_black_pictures_keep_their_layout)
{
    for (int i = 0; i < 12; i++) {
        const double value = i % 3 * 0.4;
        calo_image *image =
            flat_picture(1 + i / 2 * 7, 1 + i % 5, i % 4 + 1, CALO_U8 + i / 4, value);
        calo_image *picture = mapped(image, by(_i));
        ck_assert(picture->channels == image->channels && is_finite(picture));
        ck_assert_double_eq_tol(mean_luminance(picture), value > 0 ? 0.5 : 0,
                                value > 0 ? 0.2 : 1e-6);
        if (calo_has_alpha(image))
            ck_assert_double_eq_tol(sample_at(picture, 0, 0, image->channels - 1), value, 1e-6);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_method_sets_its_own_exposure, 0, METHODS);
    tcase_add_loop_test(tests, a_scene_looks_the_same_at_two_sizes, 0, METHODS);
    tcase_add_loop_test(tests, a_few_broken_samples_leave_the_rest_alone, 0, METHODS);
    tcase_add_loop_test(tests, the_estimates_lock_the_look, 0, METHODS);
    tcase_add_loop_test(tests, highlights_keep_their_hue_and_end_white, 0, METHODS);
    tcase_add_test(tests, snow_stays_bright);
    tcase_add_test(tests, reinhard_is_the_papers_formula);
    tcase_add_loop_test(tests, the_default_draws_no_halo_at_an_edge, 0, 2);
    tcase_add_loop_test(tests, the_controls_do_what_they_say, 0, METHODS);
    tcase_add_test(tests, a_gain_map_gives_the_highlights_back);
    tcase_add_loop_test(tests, tiny_flat_and_black_pictures_keep_their_layout, 0, METHODS);
}
