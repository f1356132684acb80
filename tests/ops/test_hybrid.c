#include <calotype/hybrid.h>

#include "support/test.h"

/* Stripes about mid grey that run down the picture, with crests on its first and last columns. */
static calo_image *stripes(int width, int height, double cycles, double amplitude)
{
    calo_image *image = flat_picture(width, height, 1, CALO_U16, 0);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            set_sample(image, x, y, 0, 0.5 + amplitude * cos(2 * M_PI * cycles * x / (width - 1)));
    return image;
}

static calo_image *grey(int width, int height)
{
    return flat_picture(width, height, 1, CALO_U16, 0.5);
}

static calo_hybrid_params with_near(const calo_image *near)
{
    calo_hybrid_params params = calo_hybrid_defaults();
    params.near = near;
    return params;
}

static calo_image *hybrid(const calo_image *far, calo_hybrid_params params)
{
    calo_result result;
    OK(calo_hybrid(ctx, far, &params, &result));
    return keep_result(&result);
}

START_TEST(each_filter_passes_half_at_its_cut_off)
{
    calo_hybrid_params params = with_near(grey(301, 300));
    params.cycles_far = 6;
    params.cycles_near = 20;
    const calo_image *low = hybrid(stripes(301, 300, 6, 0.4), params);
    ck_assert_double_lt(worst_error(low, stripes(301, 300, 6, 0.2)), 1e-3);
    params.near = stripes(301, 300, 20, 0.4);
    params.gain = 1.5;
    ck_assert_double_lt(worst_error(hybrid(grey(301, 300), params), stripes(301, 300, 20, 0.3)),
                        1e-3);
}

START_TEST(a_picture_with_itself_at_one_cut_off_is_unchanged)
{
    const int sizes[][2] = {{1, 1}, {2, 9}, {300, 70}};
    const calo_type type = CALO_U8 + _i % 3;
    for (int i = 0; i < CALO_COUNT(sizes); i++) {
        const calo_image *image = noise_picture(sizes[i][0], sizes[i][1], _i < 3 ? 1 : 3, type, 1);
        calo_hybrid_params params = with_near(image);
        params.sigma_far = params.sigma_near = 5;
        ck_assert_double_lt(worst_error(hybrid(image, params), image), 1e-4);
    }
}

START_TEST(cut_offs_follow_the_size_and_each_other)
{
    calo_hybrid_params params = with_near(grey(8, 8));
    for (int side = 101; side < 500; side += 300) {
        const calo_image *low = hybrid(stripes(side, side - 1, 10, 0.4), params);
        ck_assert_double_lt(worst_error(low, stripes(side, side - 1, 10, 0.2)), 1e-3);
    }
    params.cycles_near = 28;
    calo_result result;
    OK(calo_hybrid(ctx, grey(8, 8), &params, &result));
    keep_result(&result);
    ck_assert_str_eq(result.estimates, "--cycles-far 20");
}

START_TEST(a_near_picture_that_shrinks_does_not_alias)
{
    /* 0.8 cycles a pixel of the result, which would fold back to 0.2 at full strength. */
    calo_hybrid_params params = with_near(stripes(370, 74, 80, 0.3));
    ck_assert_double_lt(worst_error(hybrid(grey(100, 20), params), grey(100, 20)), 0.02);
    params.points_far = (calo_numbers){4, {10, 8, 50, 10}};
    params.points_near = (calo_numbers){4, {110, 37, 258, 37}};
    ck_assert_double_lt(worst_error(hybrid(grey(60, 16), params), grey(60, 16)), 0.02);
}

static calo_image *with_spot(calo_image *image, double x, double y, double radius)
{
    for (int v = 0; v < image->height; v++)
        for (int u = 0; u < image->width; u++)
            set_sample(image, u, v, 0, 0.5 + 0.4 * exp(-pow(hypot(u - x, v - y) / radius, 2)));
    return image;
}

START_TEST(without_points_the_near_picture_covers_from_the_centre)
{
    const calo_image *far = grey(120, 80);
    const calo_image *expected = hybrid(far, with_near(with_spot(grey(120, 80), 79.5, 29.5, 6)));
    const calo_image *tall = with_spot(grey(60, 90), 39.5, 39.5, 3);
    ck_assert_double_lt(worst_error(hybrid(far, with_near(tall)), expected), 3e-3);
}

START_TEST(points_lay_one_picture_on_the_other)
{
    /* A quarter turn at half the size, which covers only part of the frame. Mirrored copies of the
     * spot lie in the rest. */
    const calo_image *far = grey(200, 80);
    calo_hybrid_params params = with_near(with_spot(grey(120, 120), 60, 70, 10));
    params.points_near = (calo_numbers){4, {60, 70, 60, 30}};
    params.points_far = (calo_numbers){4, {50, 40, 70, 40}};
    const calo_image *expected = hybrid(far, with_near(with_spot(grey(200, 80), 50, 40, 5)));
    ck_assert_double_lt(worst_error(hybrid(far, params), expected), 3e-3);
}

static calo_image *tinted(int channel)
{
    calo_image *image = flat_picture(9, 9, 3, CALO_U16, 0.4);
    for (int i = 0; i < 81; i++)
        set_sample(image, i % 9, i / 9, channel, 0.6);
    return image;
}

START_TEST(colour_comes_from_the_picture_that_is_named)
{
    /* A red far picture; a blue near one, with a green speck that is nearly all detail. */
    calo_image *near = tinted(2);
    set_sample(near, 4, 4, 1, 0.6);
    calo_hybrid_params params = with_near(near);
    params.sigma_near = 9;
    params.colour = _i;
    const calo_image *result = hybrid(tinted(0), params);
    const double expected[][3] = {[CALO_HYBRID_BOTH] = {0.2, 0.2, 0},
                                  [CALO_HYBRID_FAR] = {0.2, 0, 0},
                                  [CALO_HYBRID_NEAR] = {0, 0.2, 0.2},
                                  [CALO_HYBRID_GREY] = {0, 0, 0}};
    for (int c = 0; c < 2; c++)
        ck_assert_double_eq_tol(sample_at(result, 4, 4, c) - sample_at(result, 4, 4, 2),
                                expected[_i][c] - expected[_i][2], 5e-3);
}

/* Opaque mid grey on the left; on the right, noise that cannot be seen. */
static calo_image *cut_out(void)
{
    calo_image *image = noise_picture(60, 40, 2, CALO_U16, 1);
    for (int y = 0; y < 40; y++)
        for (int x = 0; x < 60; x++) {
            set_sample(image, x, y, 1, x < 30);
            if (x < 30)
                set_sample(image, x, y, 0, 0.5);
        }
    return image;
}

START_TEST(hidden_pixels_stay_hidden)
{
    ck_assert_double_lt(worst_error(hybrid(grey(60, 40), with_near(cut_out())), grey(60, 40)),
                        1e-4);
    const calo_image *result = hybrid(cut_out(), with_near(grey(60, 40)));
    ck_assert_double_eq_tol(sample_at(result, 30, 9, 0), 0.5, 1e-3);
    ck_assert_double_eq_tol(sample_at(result, 29, 9, 1) + sample_at(result, 30, 9, 1), 1, 1e-3);
}

static const calo_image *extra(const calo_image *far, const calo_image *near, const char *name)
{
    calo_hybrid_params params = with_near(near);
    params.preview = params.spectrum = true;
    calo_result result;
    OK(calo_hybrid(ctx, far, &params, &result));
    keep_result(&result);
    return calo_result_extra(&result, name)->image;
}

START_TEST(the_preview_loses_the_near_picture_as_it_shrinks)
{
    const calo_image *sheet = extra(grey(128, 128), stripes(128, 128, 40, 0.1), "preview");
    ck_assert_int_eq(sheet->width, 128 + 2 + 64 + 2 + 32 + 2 + 16);
    ck_assert_double_eq_tol(sample_at(sheet, 0, 0, 0), 0.6, 0.01);
    ck_assert_double_eq(sample_at(sheet, sheet->width - 1, 0, 0), 1);
    for (int x = sheet->width - 15; x < sheet->width - 1; x++) /* the edges reflect the wave */
        ck_assert_double_eq_tol(sample_at(sheet, x, 127, 0), 0.5, 0.01);
    ck_assert_int_eq(extra(grey(1, 1), grey(1, 1), "preview")->height, 1);
}

START_TEST(the_spectra_show_each_wave_where_it_is_kept)
{
    const calo_image *sheet =
        extra(stripes(128, 128, 4, 0.2), stripes(128, 128, 40, 0.2), "spectrum");
    const bool slow[] = {1, 1, 0, 0, 1}, fast[] = {0, 0, 1, 1, 1};
    for (int panel = 0; panel < 5; panel++) {
        const int middle = panel * 130 + 64;
        ck_assert_int_eq(sample_at(sheet, middle + 4, 64, 0) > 0.9, slow[panel]);
        ck_assert_int_eq(sample_at(sheet, middle - 40, 64, 0) > 0.9, fast[panel]);
    }
    ck_assert_int_eq(extra(grey(1, 1), grey(1, 1), "spectrum")->height, 1);
}

START_TEST(mistakes_are_named)
{
    const calo_image *far = grey(50, 40);
    calo_result result;
    REFUSED(calo_hybrid(ctx, far, NULL, &result), CALO_BAD_USAGE, "--near");
    calo_hybrid_params params = with_near(far);
    params.points_far = (calo_numbers){4, {1, 1, 9, 9}};
    REFUSED(calo_hybrid(ctx, far, &params, &result), CALO_BAD_USAGE, "--points-near too");
    params.points_near = (calo_numbers){4, {5, 5, 5, 5}};
    REFUSED(calo_hybrid(ctx, far, &params, &result), CALO_BAD_USAGE, "coincide");
    params.points_near = (calo_numbers){4, {5, 5, 5, 45}};
    REFUSED(calo_hybrid(ctx, far, &params, &result), CALO_BAD_USAGE, "which is 50x40");
    params.sigma_near = params.cycles_near = 3;
    REFUSED(calo_hybrid(ctx, far, &params, &result), CALO_BAD_USAGE, "give one");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_filter_passes_half_at_its_cut_off);
    tcase_add_loop_test(tests, a_picture_with_itself_at_one_cut_off_is_unchanged, 0, 6);
    tcase_add_test(tests, cut_offs_follow_the_size_and_each_other);
    tcase_add_test(tests, a_near_picture_that_shrinks_does_not_alias);
    tcase_add_test(tests, without_points_the_near_picture_covers_from_the_centre);
    tcase_add_test(tests, points_lay_one_picture_on_the_other);
    tcase_add_loop_test(tests, colour_comes_from_the_picture_that_is_named, 0, 4);
    tcase_add_test(tests, hidden_pixels_stay_hidden);
    tcase_add_test(tests, the_preview_loses_the_near_picture_as_it_shrinks);
    tcase_add_test(tests, the_spectra_show_each_wave_where_it_is_kept);
    tcase_add_test(tests, mistakes_are_named);
}
