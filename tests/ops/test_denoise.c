/* The operation, and the local methods. test_nonlocal.c has the other two. */
#include <calotype/denoise.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/numeric.h"
#include "math/sort.h"
#include "ops/noisy.h"
#include "support/parts.h"

enum {
    METHODS = CALO_DENOISE_DCT + 1
};

static calo_denoise_params options(calo_denoise_method method, double sigma)
{
    calo_denoise_params params = calo_denoise_defaults();
    params.method = method;
    params.sigma = sigma;
    return params;
}

/* White noise as a whole model, which does not call for a paper's settings. */
static calo_denoise_params modelled(calo_denoise_method method, double sigma)
{
    calo_denoise_params params = options(method, CALO_AUTO);
    while (params.noise.count < 15)
        params.noise.values[params.noise.count++] = sigma;
    return params;
}

static calo_image *denoised(const calo_image *image, calo_denoise_params params)
{
    calo_result result;
    OK(calo_denoise(ctx, image, &params, &result));
    return keep_result(&result);
}

START_TEST(each_method_removes_noise_untold)
{
    const double least_gain[METHODS] = {5, 4.5, 5.5, 5.5, 6.5, 7.5, 10.5};
    const calo_image *clean = still_life(256, 160, _i % 2 ? 3 : 1, CALO_U8);
    const calo_image *noisy = with_noise(clean, (test_noise){20, 20});
    const double gain =
        decibels(denoised(noisy, options(_i / 2, CALO_AUTO)), clean) - decibels(noisy, clean);
    ck_assert_double_gt(gain, least_gain[_i / 2]);
}

START_TEST(coarse_grain_goes_too)
{
    const calo_image *clean = still_life(256, 256, 3, CALO_U16);
    const calo_image *noisy = with_noise(clean, (test_noise){6, 6, 3});
    ck_assert_double_gt(decibels(denoised(noisy, options(CALO_DENOISE_DCT, CALO_AUTO)), clean),
                        decibels(noisy, clean) + 5);
}

START_TEST(a_clean_picture_stays_as_it_is)
{
    const calo_image *clean = still_life(256, 160, 3, CALO_U8);
    ck_assert_double_le(worst_error(denoised(clean, calo_denoise_defaults()), clean), 1.5 / 255);
}

START_TEST(clipping_leaves_no_bias)
{
    const double level = (_i ? 243. : 12.) / 255;
    const calo_image *noisy =
        with_noise(flat_picture(128, 128, 1, CALO_U8, level), (test_noise){30, 30});
    const calo_image *clean = denoised(noisy, options(CALO_DENOISE_DCT, _i ? 30 : CALO_AUTO));
    double sum = 0;
    for (int i = 0; i < 128 * 128; i++)
        sum += sample_at(clean, i % 128, i / 128, 0);
    ck_assert_double_eq_tol(sum / (128 * 128), level, 1.0 / 255); /* the noisy mean is 7 off */
}

START_TEST(tiles_leave_no_trace)
{
    const int shift = 24, margin = 56, width = 360, height = 320;
    calo_image *noisy = with_noise(still_life(width, height, 3, CALO_F32), (test_noise){20, 20});
    noisy->kind = CALO_DISPLAY; /* the scale of radiance would follow the crop */
    const calo_image *whole = denoised(noisy, modelled(_i, 20));
    const calo_image *part =
        denoised(part_of(noisy, shift, shift, width - shift, height - shift), modelled(_i, 20));
    const int skipped = shift + margin;
    ck_assert_double_lt(
        worst_error(part_of(whole, skipped, skipped, width - skipped, height - skipped),
                    part_of(part, margin, margin, width - skipped, height - skipped)),
        1e-5);
}

static const int sizes[][2] = {{1, 1}, {2, 9}, {37, 3}, {35, 41}};

START_TEST(any_size_and_type_keeps_flat_colour_and_alpha)
{
    for (int channels = 1; channels <= 4; channels++) {
        const int *size = sizes[(_i + channels) % 4];
        const calo_type type = (const calo_type[]){CALO_U8, CALO_U16, CALO_F32}[_i % 3];
        calo_image *flat = flat_picture(size[0], size[1], channels, type, 0.4);
        for (int i = 0; i < size[0] * size[1] && channels % 2 == 0; i++)
            set_sample(flat, i % size[0], i / size[0], channels - 1, i % 5 / 4.0);
        ck_assert_double_lt(
            worst_error(denoised(flat, options(_i / 4, _i % 2 ? 10 : CALO_AUTO)), flat), 1e-5);
    }
}

START_TEST(no_noise_changes_nothing)
{
    const calo_image *image = noise_picture(50, 40, 3, CALO_U8, 1);
    calo_denoise_params params = options(_i, _i == CALO_DENOISE_MEDIAN ? 20 : 0);
    params.strength = _i != CALO_DENOISE_MEDIAN;
    ck_assert_double_eq(worst_error(denoised(image, params), image), 0);
}

START_TEST(the_fast_method_stays_light_under_a_given_sigma)
{
    const calo_image *noisy = with_noise(still_life(96, 64, 3, CALO_U8), (test_noise){20, 20});
    calo_denoise_params params = options(CALO_DENOISE_DCT, 20);
    OK(calo_param_parse(ctx, calo_param_find(calo_denoise_op.params, "method"), "fast", &params));
    ck_assert_double_eq(
        worst_error(denoised(noisy, params), denoised(noisy, modelled(CALO_DENOISE_DCT, 20))), 0);
}

START_TEST(wild_samples_stay_finite_and_local)
{
    const calo_image *clean = still_life(256, 96, 3, CALO_F32);
    calo_image *noisy = with_noise(clean, (test_noise){8, 8});
    for (int i = 0; i < 3; i++)
        set_sample(noisy, 4, 10 + 20 * i, i, (const double[]){NAN, INFINITY, -1e30}[i]);
    const calo_image *result = denoised(noisy, options(_i / 2, _i % 2 ? 8 : CALO_AUTO));
    ck_assert(isfinite(worst_error(result, clean)));
    ck_assert_double_gt(decibels(part_of(result, 96, 44, 160, 52), part_of(clean, 96, 44, 160, 52)),
                        29.5);
}

START_TEST(radiance_is_denoised_at_every_stop_and_any_scale)
{
    const int width = 384, height = 128;
    calo_image *light = flat_picture(width, height, 3, CALO_F32, 0);
    const double darkest = (const double[]){30, 1e-4, 1e11}[_i], stops = 12, noise = 0.05;
    uint64_t seed = 1;
    for (int i = 0; i < 3 * width * height; i++)
        set_sample(light, i / 3 % width, i / 3 / width, i % 3,
                   darkest * exp2(stops * (i / 3 % width) / width) *
                       (1 + noise * random_normal(&seed)));
    const calo_image *clean = denoised(light, options(CALO_DENOISE_DCT, CALO_AUTO));
    double worst = 0;
    for (int x = 16; x < width - 16; x += 32) {
        double squares = 0;
        for (int y = 0; y < height; y++)
            squares += pow(sample_at(clean, x, y, 1) / (darkest * exp2(stops * x / width)) - 1, 2);
        worst = fmax(worst, sqrt(squares / height));
    }
    ck_assert_double_lt(worst, noise / 2);
}

START_TEST(the_median_is_exact)
{
    const calo_image *image = noise_picture(21, 9, 1, _i % 2 ? CALO_U8 : CALO_F32, 1);
    calo_denoise_params params = options(CALO_DENOISE_MEDIAN, CALO_AUTO);
    params.radius = _i;
    const int side = 2 * _i + 1;
    calo_image *truth = flat_picture(21, 9, 1, image->type, 0);
    for (int i = 0; i < 21 * 9; i++) {
        double values[17 * 17];
        for (int k = 0; k < side * side; k++)
            values[k] = sample_at(image, calo_mirror(i % 21 + k % side - _i, 21),
                                  calo_mirror(i / 21 + k / side - _i, 9), 0);
        qsort(values, (size_t)side * side, sizeof *values, calo_compare_doubles);
        set_sample(truth, i % 21, i / 21, 0, values[side * side / 2]);
    }
    ck_assert_double_eq(worst_error(denoised(image, params), truth), 0);
}

START_TEST(total_variation_lowers_a_stripe_by_twice_the_weight_over_its_width)
{
    calo_image *stripe = flat_picture(64, 8, 1, CALO_F32, 0);
    for (int i = 0; i < 8 * 4; i++)
        set_sample(stripe, 30 + i % 4, i / 4, 0, 1);
    const calo_image *result = denoised(stripe, modelled(CALO_DENOISE_TV, 25.5));
    ck_assert_double_eq_tol(sample_at(result, 31, 4, 0), 1 - 2 * 0.6 * 0.1 / 4, 1e-3);
}

START_TEST(total_variation_removes_exactly_the_given_sigma)
{
    const calo_image *noisy =
        with_noise(still_life(200, 100, _i ? 3 : 1, CALO_F32), (test_noise){20, 20});
    const double removed = -decibels(denoised(noisy, options(CALO_DENOISE_TV, 20)), noisy);
    ck_assert_double_eq_tol(255 * pow(10, removed / 20), 20, 0.1);
}

START_TEST(wavelets_have_the_universal_threshold_for_a_given_sigma)
{
    /* A chessboard of amplitude a has finest details of 2a, and no others. */
    const double sigma = 10, amplitude = (_i ? 0.51 : 0.49) * sqrt(2 * log(40 * 30)) * sigma / 255;
    calo_image *board = flat_picture(40, 30, 1, CALO_F32, 0);
    for (int i = 0; i < 40 * 30; i++)
        set_sample(board, i % 40, i / 40, 0, 0.5 + ((i + i / 40) % 2 ? amplitude : -amplitude));
    ck_assert_double_lt(worst_error(denoised(board, options(CALO_DENOISE_WAVELET, sigma)),
                                    _i ? board : flat_picture(40, 30, 1, CALO_F32, 0.5)),
                        1e-5);
}

START_TEST(the_dct_pyramid_removes_noise_that_is_larger_than_a_patch)
{
    const calo_image *flat = flat_picture(251, 203, 1, CALO_F32, 0.5);
    const calo_image *noisy = with_noise(flat, (test_noise){20, 20});
    const calo_image *clean = denoised(noisy, options(CALO_DENOISE_DCT, 20));
    /* One scale keeps the patches' means, and with them a twelfth of the noise: 21.5 dB less. */
    ck_assert_double_gt(decibels(clean, flat) - decibels(noisy, flat), 30);
}

START_TEST(hidden_colours_neither_bleed_nor_change)
{
    const int channels = _i % 2 ? 4 : 2, width = 96, height = 40, edge = 37;
    calo_image *cut_out = flat_picture(width, height, channels, CALO_U16, 1);
    for (int i = 0; i < width * height; i++) {
        const bool shows = i % width < edge;
        for (int c = 0; c < channels - 1; c++)
            set_sample(cut_out, i % width, i / width, c, shows ? 0.5 : 0.45 - 0.02 * c);
        set_sample(cut_out, i % width, i / width, channels - 1, shows);
    }
    ck_assert_double_lt(worst_error(denoised(cut_out, modelled(_i / 2, 20)), cut_out), 1e-3);
}

START_TEST(the_estimates_give_the_same_look_again)
{
    const calo_image *noisy =
        with_noise(still_life(256, 160, 3, _i ? CALO_F32 : CALO_U16), (test_noise){12, 4, 2});
    calo_denoise_params params = options(CALO_DENOISE_DCT, CALO_AUTO);
    calo_result first;
    OK(calo_denoise(ctx, noisy, &params, &first));
    char bands[256], curve[256];
    ck_assert_int_eq(sscanf(first.estimates, "--noise %255s --noise-curve %255s", bands, curve), 2);
    OK(calo_param_parse(ctx, calo_param_find(calo_denoise_op.params, "noise"), bands, &params));
    OK(calo_param_parse(ctx, calo_param_find(calo_denoise_op.params, "noise-curve"), curve,
                        &params));
    ck_assert_double_gt(decibels(denoised(noisy, params), keep_result(&first)), 70);
}

START_TEST(options_that_clash_are_refused)
{
    const calo_image *image = flat_picture(4, 4, 3, CALO_U8, 0.5);
    calo_result result;
    calo_denoise_params params = options(CALO_DENOISE_DCT, 10);
    params.radius = 2;
    REFUSED(calo_denoise(ctx, image, &params, &result), CALO_BAD_USAGE, "--radius is for");
    params.noise_curve.count = 9;
    REFUSED(calo_denoise(ctx, image, &params, &result), CALO_BAD_USAGE, "multiplies --noise");
    params.noise.count = 15;
    REFUSED(calo_denoise(ctx, image, &params, &result), CALO_BAD_USAGE, "give one of them");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_fast_method_stays_light_under_a_given_sigma);
    tcase_add_loop_test(tests, each_method_removes_noise_untold, 0, 2 * METHODS);
    tcase_add_test(tests, coarse_grain_goes_too);
    tcase_add_test(tests, a_clean_picture_stays_as_it_is);
    tcase_add_loop_test(tests, clipping_leaves_no_bias, 0, 2);
    tcase_add_loop_test(tests, tiles_leave_no_trace, 0, METHODS);
    tcase_add_loop_test(tests, any_size_and_type_keeps_flat_colour_and_alpha, 0, 4 * METHODS);
    tcase_add_loop_test(tests, no_noise_changes_nothing, 0, METHODS);
    tcase_add_loop_test(tests, wild_samples_stay_finite_and_local, 0, 2 * METHODS);
    tcase_add_loop_test(tests, radiance_is_denoised_at_every_stop_and_any_scale, 0, 3);
    tcase_add_loop_test(tests, the_median_is_exact, 1, 9);
    tcase_add_test(tests, total_variation_lowers_a_stripe_by_twice_the_weight_over_its_width);
    tcase_add_loop_test(tests, total_variation_removes_exactly_the_given_sigma, 0, 2);
    tcase_add_loop_test(tests, wavelets_have_the_universal_threshold_for_a_given_sigma, 0, 2);
    tcase_add_test(tests, the_dct_pyramid_removes_noise_that_is_larger_than_a_patch);
    tcase_add_loop_test(tests, hidden_colours_neither_bleed_nor_change, 0,
                        2 * (CALO_DENOISE_BM3D + 1));
    tcase_add_loop_test(tests, the_estimates_give_the_same_look_again, 0, 2);
    tcase_add_test(tests, options_that_clash_are_refused);
}
