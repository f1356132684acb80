/* The built-in networks of denoise and superres. test_demosaic.c has the third. */
#include <calotype/denoise.h>
#include <calotype/file.h>
#include <calotype/superres.h>

#include "support/degraded.h"
#include "support/parts.h"

static const calo_superres_method networks[] = {CALO_SUPERRES_LEARNED, CALO_SUPERRES_DEEP};

/* Dark rings on a shaded ground, and coloured discs, with edges a pixel wide. */
static calo_image *drawing(int width, int height, int channels, calo_type type)
{
    calo_image *image = flat_picture(width, height, channels, type, 1);
    EACH_PIXEL (image, x, y)
        for (int c = 0; c < calo_colours(image); c++) {
            const double ring = fmin(fmax(fabs(fmod(hypot(x + 9, y + 30), 23) - 11) - 2, 0), 1);
            const double disc = fmin(fmax(12 - hypot(x % 60 - 29.6, y % 60 - 30.2), 0), 1);
            const double ground = 0.15 + ring * (0.5 + 0.2 * sin(x * 0.02));
            set_sample(image, x, y, c, ground + disc * (0.9 - 0.3 * c - ground));
        }
    return image;
}

static calo_image *enlarged(const calo_image *image, double scale, calo_superres_method method)
{
    calo_result result;
    calo_superres_params params = calo_superres_defaults();
    params.scale = scale;
    params.method = method;
    OK(calo_superres(ctx, image, &params, &result));
    return keep_result(&result);
}

static calo_image *reduced(const calo_image *image, int scale)
{
    calo_degrade_params params = calo_degrade_defaults();
    params.reduce = scale;
    return degraded(image, params);
}

START_TEST(superres_beats_backprojection_at_each_scale)
{
    const calo_image *truth = drawing(120, 96, 1, CALO_U16);
    for (int scale = 2; scale <= 4; scale++) {
        const calo_image *small = reduced(truth, scale);
        ck_assert_double_gt(decibels(enlarged(small, scale, networks[_i]), truth),
                            decibels(enlarged(small, scale, CALO_SUPERRES_BACKPROJECTION), truth) +
                                2);
    }
}

START_TEST(superres_leaves_a_ramp_in_place_at_any_scale)
{
    calo_image *ramp = flat_picture(40, 30, 1, CALO_U16, 0);
    EACH_PIXEL (ramp, x, y)
        set_sample(ramp, x, y, 0, (x + y + 1) / 70.0);
    const double scale = (const double[]){1, 1.3, 2.5, 3, 5.5}[_i / 2];
    const calo_image *large = enlarged(ramp, scale, networks[_i % 2]);
    double worst = 0;
    for (int y = large->height / 4; y < large->height * 3 / 4; y++)
        for (int x = large->width / 4; x < large->width * 3 / 4; x++)
            worst = fmax(worst, fabs(sample_at(large, x, y, 0) * 70 - (x + y + 1) / scale));
    ck_assert_double_lt(worst, 0.06); /* of a pixel, over both axes */
}

START_TEST(superres_does_not_amplify_jpeg_blocks)
{
    const calo_image *truth = drawing(192, 192, 1, CALO_U8);
    const calo_blob *file;
    OK(calo_save_memory(ctx, reduced(truth, 2),
                        &(calo_save_options){CALO_FORMAT_JPEG, .quality = 40}, &file));
    calo_image *blocky;
    OK(calo_load_memory(ctx, file->data, file->size, NULL, &blocky));
    keep(file), keep(blocky);
    ck_assert_double_gt(decibels(enlarged(blocky, 2, networks[_i]), truth),
                        decibels(enlarged(blocky, 2, CALO_SUPERRES_BICUBIC), truth));
}

START_TEST(superres_treats_the_faintest_detail_like_the_boldest)
{
    const double contrast = 1.0 / 256, level = 0.7;
    const calo_image *bold = drawing(48, 40, 1, CALO_F32);
    calo_image *faint = drawing(48, 40, 1, CALO_F32);
    ((calo_image *)bold)->kind = faint->kind = CALO_DISPLAY;
    EACH_PIXEL (faint, x, y)
        set_sample(faint, x, y, 0, level + contrast * sample_at(bold, x, y, 0));
    calo_image *large = enlarged(faint, 2, networks[_i]);
    EACH_PIXEL (large, x, y)
        set_sample(large, x, y, 0, (sample_at(large, x, y, 0) - level) / contrast);
    ck_assert_double_lt(worst_error(large, enlarged(bold, 2, networks[_i])),
                        2.0 / 256); /* two 16-bit levels */
}

START_TEST(superres_leaves_no_seams)
{
    const int scale = 2 + _i, shift = 37, margin = 16, width = 300, height = 20;
    const calo_image *small = noise_picture(width, height, 3, CALO_U16, 1);
    const calo_image *whole = enlarged(small, scale, networks[_i % 2]);
    const calo_image *part =
        enlarged(part_of(small, shift, 0, width - shift, height), scale, networks[_i % 2]);
    const int common = scale * (width - shift - margin);
    ck_assert_double_lt(
        worst_error(part_of(whole, scale * (shift + margin), 0, common, scale * height),
                    part_of(part, scale * margin, 0, common, scale * height)),
        1e-4);
}

START_TEST(superres_keeps_flat_pictures_of_every_form_flat)
{
    for (int i = 0; i < 12; i++) {
        const int channels = 1 + i % 4, scale = 2 + i % 3, width = i % 2 ? 1 : 70;
        const calo_type type = CALO_U8 + i / 4;
        ck_assert_double_lt(
            worst_error(enlarged(flat_picture(width, 1, channels, type, 0.6), scale, networks[_i]),
                        flat_picture(scale * width, scale, channels, type, 0.6)),
            1e-4);
    }
}

START_TEST(superres_gives_a_cut_out_no_fringe)
{
    calo_image *cut_out = flat_picture(24, 24, 2, CALO_U16, 0);
    EACH_PIXEL (cut_out, x, y) {
        const bool inside = hypot(x - 11, y - 12) < 8;
        set_sample(cut_out, x, y, 0, inside ? 0.6 : 1);
        set_sample(cut_out, x, y, 1, inside);
    }
    const calo_image *large = enlarged(cut_out, 3, networks[_i]);
    double worst = 0;
    EACH_PIXEL (large, x, y)
        worst = fmax(worst, sample_at(large, x, y, 1) * fabs(sample_at(large, x, y, 0) - 0.6));
    ck_assert_double_lt(worst, 0.03);
    ck_assert_double_eq_tol(sample_at(large, 34, 37, 1), 1, 0.01);
}

START_TEST(superres_draws_no_dark_ring_round_a_light)
{
    calo_image *night = flat_picture(48, 16, 3, CALO_F32, 0.01);
    set_sample(night, 5, 5, 1, 1000);
    set_sample(night, 41, 11, 1, INFINITY);
    set_sample(night, 24, 12, 0, NAN);
    const calo_image *large = enlarged(night, 2, networks[_i]);
    int wrong = 0;
    EACH_PIXEL (large, x, y) {
        const double green = sample_at(large, x, y, 1);
        wrong += !isfinite(green) || green < 0.002;
    }
    ck_assert_int_eq(wrong, 0);
}

static calo_image *denoised(const calo_image *image, calo_denoise_method method, double sigma)
{
    calo_result result;
    calo_denoise_params params = calo_denoise_defaults();
    params.method = method;
    params.sigma = sigma;
    OK(calo_denoise(ctx, image, &params, &result));
    return keep_result(&result);
}

/* From far below the noise that the network is used for, to above it. */
START_TEST(denoise_is_at_least_as_good_as_thresholds)
{
    const double sigma = (const double[]){0.05, 1.5, 25, 110}[_i / 2];
    const calo_image *clean = drawing(120, 90, _i % 2 ? 3 : 1, CALO_U16);
    const calo_image *noisy = with_noise(clean, sigma);
    ck_assert_double_ge(decibels(denoised(noisy, CALO_DENOISE_LEARNED, sigma), clean),
                        decibels(denoised(noisy, CALO_DENOISE_QUICK_DCT, sigma), clean) +
                            (sigma == 25));
}

START_TEST(denoise_gains_from_a_mix_where_noise_is_faint)
{
    const calo_image *clean = room_photograph(160, 120), *noisy = with_noise(clean, 8);
    ck_assert_double_gt(decibels(denoised(noisy, CALO_DENOISE_LEARNED, 8), clean),
                        decibels(denoised(noisy, CALO_DENOISE_QUICK_DCT, 8), clean) + 0.1);
}

START_TEST(denoise_gains_from_a_second_turn)
{
    const calo_image *clean = drawing(120, 90, _i ? 3 : 1, CALO_U16);
    const calo_image *noisy = with_noise(clean, 15);
    ck_assert_double_gt(decibels(denoised(noisy, CALO_DENOISE_LEARNED_TWICE, 15), clean),
                        decibels(denoised(noisy, CALO_DENOISE_LEARNED, 15), clean) + 0.1);
}

START_TEST(denoise_undoes_clipping)
{
    const double sigma = 30, level = fabs(_i - 0.4 * sigma / 255);
    const calo_image *noisy = with_noise(flat_picture(96, 96, 3, CALO_U8, level), sigma);
    const calo_image *clean = denoised(noisy, CALO_DENOISE_LEARNED, sigma);
    double sum = 0;
    EACH_PIXEL (clean, x, y)
        sum += sample_at(clean, x, y, 1);
    ck_assert_double_eq_tol(sum / (96 * 96), level, 0.06 * sigma / 255); /* a quarter of the bias */
}

START_TEST(denoise_leaves_no_seams)
{
    const int shift = 24, margin = 48, width = 900, height = 11, common = width - shift - margin;
    const calo_image *noisy = with_noise(drawing(width, height, 3, CALO_U16), 20);
    const calo_image *whole = denoised(noisy, CALO_DENOISE_LEARNED, 20);
    const calo_image *part =
        denoised(part_of(noisy, shift, 0, width - shift, height), CALO_DENOISE_LEARNED, 20);
    ck_assert_double_lt(worst_error(part_of(whole, shift + margin, 0, common, height),
                                    part_of(part, margin, 0, common, height)),
                        1e-4);
}

START_TEST(denoise_keeps_flat_colour_and_alpha_at_any_size)
{
    const int width = (const int[]){1, 2, 37, 35}[_i % 4], height = (const int[]){1, 9, 4}[_i % 3];
    const int channels = 1 + _i / 3;
    calo_image *flat = flat_picture(width, height, channels, CALO_U8 + _i % 3, 0.4);
    flat->kind = CALO_DISPLAY;
    for (int x = 0; x < width && channels % 2 == 0; x++)
        set_sample(flat, x, 0, channels - 1, 1 - x % 3 / 5.0);
    ck_assert_double_lt(worst_error(denoised(flat, CALO_DENOISE_LEARNED, 10), flat), 1.1 / 255);
}

START_TEST(denoise_keeps_wild_samples_local)
{
    const calo_image *clean = drawing(160, 60, 3, CALO_F32);
    calo_image *noisy = with_noise(clean, 8);
    noisy->kind = CALO_DISPLAY;
    for (int i = 0; i < 3; i++)
        set_sample(noisy, 4, 10 + 20 * i, i, (const double[]){NAN, INFINITY, -1e30}[i]);
    const calo_image *result = denoised(noisy, CALO_DENOISE_LEARNED, 8);
    ck_assert(isfinite(worst_error(result, clean)));
    ck_assert_double_gt(decibels(part_of(result, 20, 0, 140, 60), part_of(clean, 20, 0, 140, 60)),
                        37);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, superres_beats_backprojection_at_each_scale, 0, 2);
    tcase_add_loop_test(tests, superres_leaves_a_ramp_in_place_at_any_scale, 0, 10);
    tcase_add_loop_test(tests, superres_does_not_amplify_jpeg_blocks, 0, 2);
    tcase_add_loop_test(tests, superres_treats_the_faintest_detail_like_the_boldest, 0, 2);
    tcase_add_loop_test(tests, superres_leaves_no_seams, 0, 3);
    tcase_add_loop_test(tests, superres_keeps_flat_pictures_of_every_form_flat, 0, 2);
    tcase_add_loop_test(tests, superres_gives_a_cut_out_no_fringe, 0, 2);
    tcase_add_loop_test(tests, superres_draws_no_dark_ring_round_a_light, 0, 2);
    tcase_add_loop_test(tests, denoise_is_at_least_as_good_as_thresholds, 0, 8);
    tcase_add_test(tests, denoise_gains_from_a_mix_where_noise_is_faint);
    tcase_add_loop_test(tests, denoise_gains_from_a_second_turn, 0, 2);
    tcase_add_loop_test(tests, denoise_undoes_clipping, 0, 2);
    tcase_add_test(tests, denoise_leaves_no_seams);
    tcase_add_loop_test(tests, denoise_keeps_flat_colour_and_alpha_at_any_size, 0, 12);
    tcase_add_test(tests, denoise_keeps_wild_samples_local);
}
