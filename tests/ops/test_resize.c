#include <calotype/geometry.h>

#include "math/history.h"
#include "support/filters.h"
#include "support/test.h"

static calo_image *resized(const calo_image *image, calo_resize_params params)
{
    calo_result result;
    OK(calo_resize(ctx, image, &params, &result));
    return keep_result(&result);
}

static calo_image *stretched(const calo_image *image, int width, int height, calo_filter filter)
{
    return resized(image, (calo_resize_params){width, height, CALO_AUTO, CALO_RESIZE_STRETCH,
                                               .filter = filter});
}

/* The weight of old sample `j` in new sample `i`, before normalising. */
static double weight_of(calo_filter filter, int i, int j, double step)
{
    if (filter == CALO_NEAREST)
        return j == (int)floor((i + 0.5) * step + 1e-9);
    if (filter == CALO_BOX)
        return fmax(fmin(j + 1, (i + 1) * step) - fmax(j, i * step), 0);
    return reference_filter(filter, (j + 0.5 - (i + 0.5) * step) / fmax(step, 1));
}

static int reflected(int index, int size)
{
    while (index < 0 || index >= size)
        index = index < 0 ? -1 - index : 2 * size - 1 - index;
    return index;
}

static double expected_at(const calo_image *from, const calo_image *to, calo_filter filter, int x,
                          int y)
{
    const double dx = (double)from->width / to->width, dy = (double)from->height / to->height;
    double sum = 0, total = 0;
    for (int j = (int)((y - 3) * dy) - 4; j < (y + 4) * dy + 4; j++) {
        const double down = weight_of(filter, y, j, dy);
        for (int i = (int)((x - 3) * dx) - 4; down != 0 && i < (x + 4) * dx + 4; i++) {
            const double weight = down * weight_of(filter, x, i, dx);
            sum +=
                weight * sample_at(from, reflected(i, from->width), reflected(j, from->height), 0);
            total += weight;
        }
    }
    return sum / total;
}

START_TEST(each_filter_follows_its_formula)
{
    const calo_filter filter = (calo_filter)_i;
    const calo_image *image = noise_picture(600, 72, 1, CALO_F32, 1);
    const int sizes[][2] = {{150, 18}, {431, 131}, {700, 5}, {7, 2}};
    for (int s = 0; s < CALO_COUNT(sizes); s++) {
        const calo_image *result = stretched(image, sizes[s][0], sizes[s][1], filter);
        double worst = 0;
        for (int i = 0; i < result->width * result->height; i += 1 + result->width / 40) {
            const int x = i % result->width, y = i / result->width;
            worst = fmax(
                worst, fabs(sample_at(result, x, y, 0) - expected_at(image, result, filter, x, y)));
        }
        const bool two_stages = s == 3 && filter >= CALO_TENT;
        ck_assert_double_lt(worst, two_stages ? 1e-3 : 5e-5);
    }
}
END_TEST

START_TEST(sizes_follow_the_request)
{
    static const struct {
        calo_resize_params params;
        int width, height;
    } cases[] = {
        {{60, 0, CALO_AUTO}, 60, 40},
        {{0, 100, CALO_AUTO}, 150, 100},
        {{60, 60, CALO_AUTO}, 60, 40},
        {{0, 0, 1.0 / 3}, 30, 20},
        {{0, 0, 1e-6}, 1, 1},
        {{25, 25, CALO_AUTO, CALO_RESIZE_COVER}, 25, 25},
        {{25, 70, CALO_AUTO, CALO_RESIZE_STRETCH}, 25, 70},
        {{500, 500, CALO_AUTO, .shrink_only = true}, 90, 60},
        {{500, 30, CALO_AUTO, .shrink_only = true}, 45, 30},
        {{500, 500, CALO_AUTO, CALO_RESIZE_COVER, true}, 60, 60},
    };
    for (int i = 0; i < CALO_COUNT(cases); i++) {
        const calo_image *result = resized(flat_picture(90, 60, 1, CALO_U8, 1), cases[i].params);
        ck_assert_msg(result->width == cases[i].width && result->height == cases[i].height,
                      "case %d gave %dx%d", i, result->width, result->height);
    }
}
END_TEST

START_TEST(a_cover_shows_the_middle_and_records_it)
{
    calo_image *ramp = flat_picture(90, 30, 1, CALO_F32, 0);
    for (int i = 0; i < 90 * 30; i++)
        set_sample(ramp, i % 90, i / 90, 0, i % 90);
    const calo_image *result = resized(
        ramp, (calo_resize_params){10, 10, CALO_AUTO, CALO_RESIZE_COVER, .filter = CALO_TENT});
    const calo_homography back = calo_history_map(result);
    ck_assert_double_eq_tol(sample_at(result, 0, 0, 0), 31, 1e-4);
    ck_assert_double_eq_tol(calo_homography_apply(&back, (calo_point){0, 0}).x, 31, 1e-6);
    ck_assert_int_eq(resized(ramp, (calo_resize_params){40, 0, CALO_AUTO})->meta.history.width, 0);
}
END_TEST

START_TEST(the_same_size_changes_no_sample)
{
    const calo_image *image = noise_picture(33, 21, 4, CALO_U8, 2);
    ck_assert_double_eq(worst_error(stretched(image, 33, 21, CALO_MITCHELL), image), 0);
}
END_TEST

START_TEST(resolution_stays_unless_pixels_are_being_squared)
{
    calo_image *image = flat_picture(40, 20, 1, CALO_U8, 0);
    image->meta.dpi[0] = 200;
    image->meta.dpi[1] = _i ? 100 : 200;
    const double *dpi = stretched(image, 20, 20, CALO_TENT)->meta.dpi;
    ck_assert(dpi[0] == 200 && dpi[1] == 200);
}
END_TEST

START_TEST(light_is_averaged_but_data_is_not_decoded)
{
    calo_image *board = flat_picture(64, 64, 1, CALO_U8, 0);
    for (int i = 0; i < 64 * 64; i++)
        set_sample(board, i % 64, i / 64, 0, (i + i / 64) % 2);
    board->kind = _i ? CALO_DATA : CALO_DISPLAY;
    const calo_image *result = stretched(board, 16, 16, CALO_LANCZOS_CLAMPED);
    ck_assert_double_eq_tol(sample_at(result, 8, 8, 0) * 255, _i ? 127.5 : 187.5, 0.6);
}
END_TEST

START_TEST(hidden_colours_do_not_bleed)
{
    calo_image *image = flat_picture(40, 40, 2, CALO_F32, 1);
    for (int i = 0; i < 40 * 40; i++)
        set_sample(image, i % 40, i / 40, i % 40 < 17 ? 1 : 0, i % 40 < 17 ? 0 : 0.25);
    const int side = _i % 2 ? 13 : 90;
    const calo_image *result =
        stretched(image, side, side, _i / 2 ? CALO_LANCZOS_CLAMPED : CALO_LANCZOS);
    for (int x = 0; x < side; x++) {
        const double alpha = sample_at(result, x, 5, 1);
        ck_assert(alpha >= 0 && alpha <= 1);
        ck_assert(alpha < 1e-4 || fabs(sample_at(result, x, 5, 0) - 0.25) < 1e-4);
    }
    ck_assert_double_eq_tol(sample_at(result, side - 1, 5, 1), 1, 1e-4);
}
END_TEST

START_TEST(a_highlight_gets_no_rings)
{
    calo_image *image = flat_picture(400, 400, 1, CALO_F32, 0.01);
    for (int i = 0; i < 400 * 400; i++)
        if (hypot(i % 400 - 200, i / 400.0 - 200) < 60)
            set_sample(image, i % 400, i / 400, 0, 1000);
    const int side = (int[]){20, 130, 390, 700}[_i];
    const calo_image *result = stretched(image, side, side, calo_resize_defaults().filter);
    for (int x = 1; x < side / 2; x++)
        ck_assert_double_ge(sample_at(result, x, side / 2, 0) * 1.0001,
                            fmin(sample_at(result, x - 1, side / 2, 0), 900));
}
END_TEST

/* Waves at and around the rate of the copy that a long reduction passes through. */
START_TEST(a_long_reduction_does_not_alias)
{
    calo_image *image = flat_picture(4000, 60, 1, CALO_F32, 0);
    for (int y = 0; y < 60; y++)
        for (int x = 0; x < 4000; x++)
            set_sample(image, x, y, 0, cos(2 * M_PI * (8 + y) * x / 1000));
    const calo_image *result = stretched(image, 40, 60, CALO_LANCZOS_CLAMPED);
    double worst = 0;
    for (int i = 0; i < 32 * 60; i++)
        worst = fmax(worst, fabs(sample_at(result, 4 + i % 32, i / 32, 0)));
    ck_assert_double_lt(worst, 0.02);
}
END_TEST

START_TEST(every_layout_and_extreme_shape_stays_flat)
{
    const int channels = _i % 4 + 1, sides[] = {1, 2, 3000};
    const calo_type type = (calo_type)(CALO_U8 + _i / 4);
    for (int k = 0; k < 9; k++) {
        const int from = sides[k % 3], to = sides[k / 3];
        const calo_image *result = stretched(flat_picture(from, to, channels, type, 0.6), to, from,
                                             (calo_filter)((_i + k) % (CALO_LANCZOS_CLAMPED + 1)));
        ck_assert_double_lt(worst_error(result, flat_picture(to, from, channels, type, 0.6)), 2e-5);
    }
}
END_TEST

START_TEST(no_full_size_copy_is_made)
{
    const calo_image *image = flat_picture(3000, 2000, 1, CALO_U8, 0.2);
    *calo_context_settings(ctx) =
        (calo_settings){.threads = 1, .max_memory = 3000 * 2000 + (5 << 20)};
    const calo_image *result =
        resized(image, (calo_resize_params){_i ? 30 : 1000, 0, CALO_AUTO, .filter = CALO_LANCZOS});
    ck_assert_double_eq(sample_at(result, 9, 9, 0), 0.2);
}
END_TEST

START_TEST(unclear_and_oversized_requests_are_refused)
{
    const calo_image *image = flat_picture(90, 60, 1, CALO_U8, 0);
    calo_result result;
    REFUSED(calo_resize(ctx, image, NULL, &result), CALO_BAD_USAGE, "give --width");
    REFUSED(calo_resize(ctx, image, &(calo_resize_params){9, 0, 2}, &result), CALO_BAD_USAGE,
            "or else --scale");
    REFUSED(
        calo_resize(ctx, image, &(calo_resize_params){9, 0, CALO_AUTO, CALO_RESIZE_COVER}, &result),
        CALO_BAD_USAGE, "needs both");
    REFUSED(calo_resize(ctx, image, &(calo_resize_params){0, 0, 1e4}, &result), CALO_BAD_INPUT,
            "megapixels");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_filter_follows_its_formula, CALO_NEAREST, CALO_LANCZOS + 1);
    tcase_add_test(tests, sizes_follow_the_request);
    tcase_add_test(tests, a_cover_shows_the_middle_and_records_it);
    tcase_add_test(tests, the_same_size_changes_no_sample);
    tcase_add_loop_test(tests, resolution_stays_unless_pixels_are_being_squared, 0, 2);
    tcase_add_loop_test(tests, light_is_averaged_but_data_is_not_decoded, 0, 2);
    tcase_add_loop_test(tests, hidden_colours_do_not_bleed, 0, 4);
    tcase_add_loop_test(tests, a_highlight_gets_no_rings, 0, 4);
    tcase_add_test(tests, a_long_reduction_does_not_alias);
    tcase_add_loop_test(tests, every_layout_and_extreme_shape_stays_flat, 0, 12);
    tcase_add_loop_test(tests, no_full_size_copy_is_made, 0, 2);
    tcase_add_test(tests, unclear_and_oversized_requests_are_refused);
}
