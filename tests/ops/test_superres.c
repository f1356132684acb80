#include <calotype/geometry.h>
#include <calotype/superres.h>

#include "support/test.h"

static const calo_superres_method classical[] = {CALO_SUPERRES_BICUBIC, CALO_SUPERRES_LANCZOS,
                                                 CALO_SUPERRES_BACKPROJECTION};

static calo_image *enlarged(const calo_image *image, double scale, calo_superres_method method)
{
    calo_superres_params params = calo_superres_defaults();
    params.scale = scale;
    params.method = method;
    calo_result result;
    OK(calo_superres(ctx, image, &params, &result));
    return keep_result(&result);
}

START_TEST(bicubic_has_the_weights_of_the_papers)
{
    const double weights[] = {-3, -9, 29, 111, 111, 29, -9, -3}; /* Keys's, in 128ths */
    calo_image *spike = flat_picture(9, 1, 1, CALO_U16, 0.25);
    set_sample(spike, 4, 0, 0, 0.75);
    calo_image *wanted = flat_picture(18, 2, 1, CALO_U16, 0.25);
    for (int i = 0; i < 16; i++)
        set_sample(wanted, 5 + i / 2, i % 2, 0, 0.25 + 0.5 * weights[i / 2] / 128);
    ck_assert_double_lt(worst_error(enlarged(spike, 2, CALO_SUPERRES_BICUBIC), wanted), 1e-4);
}

START_TEST(a_ramp_stays_in_place_at_any_scale)
{
    calo_image *ramp = flat_picture(40, 30, 1, CALO_U16, 0);
    for (int y = 0; y < 30; y++)
        for (int x = 0; x < 40; x++)
            set_sample(ramp, x, y, 0, (x + 0.5 + y + 0.5) / 70);
    const double scales[] = {1, 1.5, 2.7, 4};
    for (int i = 0; i < CALO_COUNT(scales); i++) {
        const double scale = scales[i];
        const calo_image *large = enlarged(ramp, scale, classical[_i]);
        ck_assert_int_eq(large->width, lround(40 * scale));
        double worst = 0;
        for (int y = large->height / 4; y < large->height * 3 / 4; y++)
            for (int x = large->width / 4; x < large->width * 3 / 4; x++)
                worst = fmax(worst, fabs(sample_at(large, x, y, 0) * 70 - (x + y + 1) / scale));
        ck_assert_double_lt(worst, 0.06); /* of a pixel, over both axes */
    }
}

static double error_on_shrinking_back(calo_image *small, calo_superres_method method)
{
    calo_resize_params params = calo_resize_defaults();
    params.width = small->width;
    params.filter = CALO_BICUBIC;
    calo_result result;
    OK(calo_resize(ctx, enlarged(small, 3, method), &params, &result));
    return worst_error(keep_result(&result), small);
}

START_TEST(backprojection_shrinks_back_to_its_input)
{
    calo_image *small = noise_picture(90, 70, 3, CALO_F32, 1);
    small->kind = CALO_DATA;
    ck_assert_double_lt(error_on_shrinking_back(small, CALO_SUPERRES_BACKPROJECTION), 0.02);
    ck_assert_double_gt(error_on_shrinking_back(small, CALO_SUPERRES_LANCZOS), 0.1);
}

START_TEST(flat_pictures_of_every_form_stay_flat)
{
    for (int channels = 1; channels <= 4; channels++)
        for (calo_type type = CALO_U8; type <= CALO_F32; type++) {
            const int width = channels % 2 ? 1 : 70;
            const calo_image *large =
                enlarged(flat_picture(width, 1, channels, type, 0.6), 3, classical[_i]);
            ck_assert_double_lt(worst_error(large, flat_picture(3 * width, 3, channels, type, 0.6)),
                                1e-4);
        }
}

START_TEST(hidden_colours_stay_hidden)
{
    calo_image *cut_out = flat_picture(12, 1, 2, CALO_U16, 1);
    for (int x = 0; x < 6; x++) {
        set_sample(cut_out, x, 0, 0, 0.3);
        set_sample(cut_out, x + 6, 0, 1, 0);
    }
    const calo_image *large = enlarged(cut_out, 2, classical[_i]);
    for (int x = 0; x <= 12; x++)
        ck_assert_double_eq_tol(sample_at(large, x, 0, 0), 0.3, 1e-3);
}

START_TEST(a_highlight_in_radiance_draws_no_negative_light)
{
    calo_image *night = flat_picture(16, 16, 3, CALO_F32, 0.01);
    set_sample(night, 5, 5, 1, 1000);
    set_sample(night, 11, 11, 1, INFINITY);
    set_sample(night, 2, 12, 0, NAN);
    const calo_image *large = enlarged(night, 2, classical[_i]);
    int wrong = 0;
    for (int i = 0; i < 32 * 32 * 3; i++) {
        const double value = sample_at(large, i % 32, i / 32 % 32, i / 1024);
        wrong += !isfinite(value) || value < -1e-4;
    }
    ck_assert_int_eq(wrong, 0);
}

START_TEST(a_highlight_in_radiance_does_not_ring)
{
    calo_image *light = flat_picture(24, 24, 1, CALO_F32, 0.2);
    set_sample(light, 4, 12, 0, 1e6);
    const calo_image *large = enlarged(light, 2, CALO_SUPERRES_BACKPROJECTION);
    for (int x = 12; x < 48; x++)
        ck_assert_double_eq_tol(sample_at(large, x, 24, 0), 0.2, 1e-3);
}

START_TEST(a_result_beyond_the_limit_is_refused)
{
    calo_context_settings(ctx)->max_pixels = 10000;
    calo_result result;
    REFUSED(calo_superres(ctx, flat_picture(60, 60, 1, CALO_U8, 0), NULL, &result), CALO_BAD_INPUT,
            "120x120");
}

void add_tests(TCase *tests)
{
    const int methods = CALO_COUNT(classical);
    tcase_add_test(tests, bicubic_has_the_weights_of_the_papers);
    tcase_add_loop_test(tests, a_ramp_stays_in_place_at_any_scale, 0, methods);
    tcase_add_test(tests, backprojection_shrinks_back_to_its_input);
    tcase_add_loop_test(tests, flat_pictures_of_every_form_stay_flat, 0, methods);
    tcase_add_loop_test(tests, hidden_colours_stay_hidden, 0, methods);
    tcase_add_loop_test(tests, a_highlight_in_radiance_draws_no_negative_light, 0, methods);
    tcase_add_test(tests, a_highlight_in_radiance_does_not_ring);
    tcase_add_test(tests, a_result_beyond_the_limit_is_refused);
}
