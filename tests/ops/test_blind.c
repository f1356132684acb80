#include <calotype/deblur.h>

#include "core/space.h"
#include "math/convolve.h"
#include "math/kernel.h"
#include "support/degraded.h"

/* Discs of many sizes and shades that cover one another: edges in every direction. */
static calo_image *leaves(int side, int channels)
{
    calo_image *image = flat_picture(side, side, channels, CALO_U16, 0.5);
    uint64_t state = 7;
    for (int leaf = 0; leaf < side * side / 250; leaf++) {
        const double cx = side * random_unit(&state), cy = side * random_unit(&state);
        const double radius = 4 + 26 * pow(random_unit(&state), 3);
        const double shade = 0.08 + 0.85 * random_unit(&state);
        const calo_rect near = calo_rect_clip(
            calo_rect_grow((calo_rect){(int)cx, (int)cy}, (int)radius + 2), side, side);
        for (int y = near.y; y < near.y + near.height; y++)
            for (int x = near.x; x < near.x + near.width; x++) {
                const double cover = fmin(fmax(radius - hypot(x - cx, y - cy), 0), 1);
                for (int c = 0; c < channels; c++) {
                    const double below = sample_at(image, x, y, c);
                    set_sample(image, x, y, c, below + cover * (shade - 0.04 * c - below));
                }
            }
    }
    return image;
}

/* A hook about `length` pixels long, unlike itself turned half round, and centred on its weight. */
static calo_plane hook(int length)
{
    enum {
        POINTS = 400
    };
    double x[POINTS], y[POINTS], mean_x = 0, mean_y = 0;
    for (int i = 0; i < POINTS; i++) {
        const double t = (double)i / POINTS;
        x[i] = length * sin(2.2 * t), y[i] = 0.6 * length * t * t;
        mean_x += x[i] / POINTS, mean_y += y[i] / POINTS;
    }
    CALO_SCOPED calo_plane weights = {0};
    OK(calo_plane_new(ctx, 2 * length + 1, 2 * length + 1, &weights));
    calo_plane_fill(weights, 0);
    for (int i = 0; i < POINTS; i++)
        calo_row(weights, length + (int)lround(y[i] - mean_y))[length + lround(x[i] - mean_x)]++;
    calo_plane kernel;
    OK(calo_kernel_tidy(ctx, weights, &kernel));
    keep(kernel.storage);
    return kernel;
}

static calo_plane formula(const char *text)
{
    calo_plane kernel;
    OK(calo_kernel_from_formula(ctx, text, &kernel));
    keep(kernel.storage);
    return kernel;
}

/* An 8-bit picture with a little noise. */
static calo_image *blurred(const calo_image *sharp, calo_plane kernel, calo_encoding encoding)
{
    calo_image *image = flat_picture(sharp->width, sharp->height, sharp->channels, CALO_U8, 0);
    OK(CALO_DISPATCH(calo_convolve)(ctx, (calo_view){sharp, encoding}, kernel,
                                    (calo_view){image, encoding}));
    return with_noise(image, 1);
}

/* Lays a round part of the subject over the background, and gives that back. */
static calo_image *portrait(const calo_image *subject, calo_image *background, double radius)
{
    EACH_PIXEL (background, x, y)
        if (hypot(x - 70, y - 90) < radius)
            set_sample(background, x, y, 0, sample_at(subject, x, y, 0));
    return background;
}

static calo_result deblurred(const calo_image *image, calo_deblur_cause cause)
{
    calo_deblur_params params = calo_deblur_defaults();
    params.cause = cause;
    params.method = CALO_DEBLUR_HYPER_LAPLACIAN;
    params.save_kernel = true;
    calo_result result;
    OK(calo_deblur(ctx, image, &params, &result));
    keep_result(&result);
    return result;
}

static calo_plane kernel_of(const calo_result *result)
{
    calo_plane kernel;
    OK(calo_kernel_from_image(ctx, result->extras[0].image, &kernel));
    keep(kernel.storage);
    return kernel;
}

/* The share of a kernel's weight that is within two pixels of the other's trail. */
static double share_near(calo_plane kernel, calo_plane trail)
{
    double share = 0;
    EACH_PIXEL (&kernel, x, y) {
        const calo_rect at = {x + (trail.width - kernel.width) / 2,
                              y + (trail.height - kernel.height) / 2, 1, 1};
        const calo_rect near = calo_rect_clip(calo_rect_grow(at, 2), trail.width, trail.height);
        if (calo_kernel_peak(calo_plane_crop(trail, near)) > 0)
            share += calo_row(kernel, y)[x];
    }
    return share;
}

static void assert_finds(const calo_result *result, calo_plane truth)
{
    const calo_plane found = kernel_of(result);
    ck_assert_double_gt(fmin(share_near(found, truth), share_near(truth, found)), 0.9);
}

static double squared_error(const calo_image *a, const calo_image *b)
{
    double sum = 0;
    EACH_PIXEL (a, x, y)
        sum += pow(sample_at(a, x, y, 0) - sample_at(b, x, y, 0), 2);
    return sum;
}

static void assert_unharmed(const calo_image *image)
{
    ck_assert_double_eq(worst_error(deblurred(image, CALO_DEBLUR_ANY).image, image), 0);
    ck_assert_ptr_nonnull(strstr(notices, "no blur"));
}

START_TEST(a_shake_is_found_and_undone_in_place)
{
    const calo_image *sharp = leaves(160, 3), *shaken = blurred(sharp, hook(13), CALO_LINEAR);
    const calo_result result = deblurred(shaken, CALO_DEBLUR_ANY);
    assert_finds(&result, hook(13));
    ck_assert_double_lt(squared_error(result.image, sharp), squared_error(shaken, sharp) / 3);
    ck_assert_ptr_null(strstr(result.estimates, "--stored"));
}

START_TEST(a_long_shake_finds_its_own_size)
{
    const calo_image *shaken = blurred(leaves(320, 1), hook(50), CALO_LINEAR);
    const calo_result result = deblurred(shaken, CALO_DEBLUR_ANY);
    assert_finds(&result, hook(50));
}

START_TEST(a_blur_of_stored_values_is_undone_on_them)
{
    const calo_image *sharp = leaves(160, 1), *shaken = blurred(sharp, hook(15), CALO_STORED);
    const calo_result result = deblurred(shaken, CALO_DEBLUR_ANY);
    ck_assert_ptr_nonnull(strstr(result.estimates, "--stored"));
    ck_assert(calo_space_is(&result.image->space, CALO_SRGB));
    ck_assert_double_lt(squared_error(result.image, sharp), squared_error(shaken, sharp) / 3);
}

START_TEST(clipped_lamps_do_not_mislead)
{
    calo_image *light;
    const calo_space srgb = leaves(1, 1)->space;
    const calo_space linear = calo_space_with_curve(&srgb, calo_curve_gamma(1));
    OK(calo_image_convert(ctx, leaves(192, 1), &(calo_conversion){CALO_F32, 1, &linear}, &light));
    keep(light);
    EACH_PIXEL (light, x, y)
        if (hypot(x % 96 - 48, y % 96 - 48) < 5)
            set_sample(light, x, y, 0, 30);
    const calo_result result = deblurred(blurred(light, hook(13), CALO_LINEAR), CALO_DEBLUR_ANY);
    assert_finds(&result, hook(13));
}

START_TEST(softness_is_a_gaussian_along_the_blur)
{
    const calo_image *sharp = leaves(160, 1);
    const calo_image *round = blurred(sharp, formula("gaussian:1"), CALO_LINEAR);
    const calo_result result = deblurred(round, CALO_DEBLUR_ANY);
    ck_assert_ptr_nonnull(strstr(result.estimates, "--cause softness"));
    ck_assert_double_lt(squared_error(result.image, sharp), squared_error(round, sharp) / 1.5);

    const calo_image *drawn = blurred(round, formula("motion:5,45"), CALO_LINEAR);
    const calo_result stretched = deblurred(drawn, CALO_DEBLUR_SOFTNESS);
    const calo_plane kernel = kernel_of(&stretched);
    const int x = kernel.width / 2, y = kernel.height / 2;
    ck_assert_double_gt(calo_row(kernel, y - 2)[x + 2], 3 * calo_row(kernel, y + 2)[x + 2]);
}

START_TEST(a_sharp_subject_keeps_its_defocused_background)
{
    const calo_image *sharp = leaves(192, 1);
    assert_unharmed(sharp);
    assert_unharmed(portrait(sharp, blurred(sharp, formula("disc:6"), CALO_LINEAR), 35));
}

/* The background's blur is real, but would make the subject ring. */
START_TEST(a_soft_subject_keeps_its_blurred_background)
{
    const calo_image *sharp = leaves(160, 1);
    const calo_image *subject = blurred(sharp, formula("gaussian:1"), CALO_LINEAR);
    const calo_image *panned = portrait(subject, blurred(sharp, hook(15), CALO_STORED), 30);
    const calo_result result = deblurred(panned, CALO_DEBLUR_ANY);
    ck_assert_double_eq(worst_error(result.image, panned), 0);
    ck_assert(calo_space_is(&result.image->space, CALO_SRGB));
    ck_assert_ptr_nonnull(strstr(notices, "--cause shake"));
}

/* The background's blur sharpens every cell, and a small subject's edges hardly count. */
START_TEST(a_defocused_background_is_not_taken_for_a_shake)
{
    const char *blurs[][2] = {
        {"gaussian:1", "disc:4"}, {"gaussian:1.5", "disc:4"}, {"gaussian:1", "gaussian:2.2"}};
    const calo_image *sharp = leaves(192, 1);
    assert_unharmed(portrait(blurred(sharp, formula(blurs[_i][0]), CALO_LINEAR),
                             blurred(sharp, formula(blurs[_i][1]), CALO_LINEAR), 22));
}

START_TEST(stripes_are_not_taken_for_a_shake_along_them)
{
    calo_image *cloth = leaves(192, 1);
    EACH_PIXEL (cloth, x, y) {
        const double across = x + 3 * sin(y / 23.0 + x / 41.0);
        const double stripe = fmod(across + 99, 9) < 4 ? 0.6 : 0.1;
        set_sample(cloth, x, y, 0, stripe + 0.2 * sample_at(cloth, x, y, 0));
    }
    const calo_image *soft = blurred(cloth, formula("gaussian:1.5"), CALO_LINEAR);
    ck_assert_ptr_null(strstr(deblurred(soft, CALO_DEBLUR_ANY).estimates, "--cause shake"));
}

START_TEST(a_very_soft_picture_is_not_taken_for_a_shake)
{
    const calo_image *sharp = leaves(192, 1);
    const calo_image *soft = blurred(sharp, formula("gaussian:2.2"), CALO_LINEAR);
    const calo_result result = deblurred(soft, CALO_DEBLUR_ANY);
    ck_assert_ptr_nonnull(strstr(notices, "no shake"));
    ck_assert_double_lt(squared_error(result.image, sharp), squared_error(soft, sharp) / 1.5);
}

/* Only the subject grows sharp, but the background bears the trail's mark too. */
START_TEST(a_shake_is_found_in_front_of_a_defocused_background)
{
    const calo_image *sharp = leaves(192, 1);
    const calo_image *still = portrait(sharp, blurred(sharp, formula("disc:5"), CALO_LINEAR), 60);
    const calo_result result = deblurred(blurred(still, hook(19), CALO_LINEAR), CALO_DEBLUR_ANY);
    assert_finds(&result, hook(19));
}

/* A second search at half this length would have no room for a kernel. */
START_TEST(the_shortest_search_stays_in_bounds)
{
    calo_deblur_params params = calo_deblur_defaults();
    params.cause = CALO_DEBLUR_SHAKE;
    params.method = CALO_DEBLUR_WIENER;
    params.max_shake = 5;
    params.save_kernel = true;
    calo_result result;
    OK(calo_deblur(ctx, blurred(leaves(64, 1), hook(20), CALO_LINEAR), &params, &result));
    keep_result(&result);
    ck_assert_int_le(kernel_of(&result).width, 2 * 5);
}

START_TEST(pictures_without_edges_are_unharmed)
{
    assert_unharmed(flat_picture(1, 1, 4, CALO_U8, 0.3));
    assert_unharmed(flat_picture(100, 70, 3, CALO_U16, 0.3));
    assert_unharmed(flat_picture(70, 100, 1, CALO_U8, 1));
    assert_unharmed(noise_picture(300, 5, 2, CALO_U8, 1));
    assert_unharmed(noise_picture(100, 100, 3, CALO_F32, 2));
    calo_image *ramp = flat_picture(100, 100, 1, CALO_F32, 0);
    EACH_PIXEL (ramp, x, y)
        set_sample(ramp, x, y, 0, (x + y) / 200.0);
    assert_unharmed(ramp);
}

START_TEST(a_forced_search_survives_any_picture)
{
    calo_image *wild = noise_picture(64, 50, 3, CALO_F32, 3);
    set_sample(wild, 9, 9, 1, INFINITY);
    set_sample(wild, 30, 20, 1, -1e30);
    const calo_image *pictures[] = {wild, flat_picture(48, 48, 1, CALO_U8, 0),
                                    flat_picture(50, 90, 3, CALO_U8, 1),
                                    noise_picture(49, 700, 4, CALO_U16, 4)};
    for (int i = 0; i < CALO_COUNT(pictures); i++) {
        const calo_result result = deblurred(pictures[i], CALO_DEBLUR_SHAKE);
        ck_assert_double_finite(calo_kernel_peak(kernel_of(&result)));
        ck_assert_int_le(kernel_of(&result).width, pictures[i]->width);
    }
}

START_TEST(threads_do_not_change_the_kernel)
{
    calo_image *wide = flat_picture(480, 64, 1, CALO_U8, 0);
    const calo_image *shaken = blurred(leaves(160, 1), hook(9), CALO_STORED);
    EACH_PIXEL (wide, x, y)
        set_sample(wide, x, y, 0, sample_at(shaken, calo_mirror(x, 160), y + 40, 0));
    calo_deblur_params params = calo_deblur_defaults();
    params.cause = CALO_DEBLUR_SHAKE;
    params.method = CALO_DEBLUR_WIENER;
    calo_result results[2];
    for (int i = 0; i < 2; i++) {
        calo_context *own = calo_context_new(&(calo_settings){.threads = 1 + 2 * i});
        OK(calo_deblur(own, wide, &params, &results[i]));
        calo_context_free(own);
    }
    ck_assert_double_eq(worst_error(keep_result(&results[0]), keep_result(&results[1])), 0);
}

START_TEST(a_kernel_and_a_search_exclude_each_other)
{
    calo_deblur_params params = calo_deblur_defaults();
    params.kernel = flat_picture(3, 3, 1, CALO_F32, 1);
    params.max_shake = 20;
    calo_result result;
    REFUSED(calo_deblur(ctx, leaves(8, 1), &params, &result), CALO_BAD_USAGE, "--max-shake");
}

START_TEST(a_wild_sample_does_not_stop_the_search)
{
    calo_image *shaken;
    OK(calo_image_convert(ctx, blurred(leaves(160, 1), hook(13), CALO_LINEAR),
                          &(calo_conversion){CALO_F32}, &shaken));
    set_sample(keep(shaken), 70, 90, 0, _i ? INFINITY : NAN);
    const calo_result result = deblurred(shaken, CALO_DEBLUR_ANY);
    assert_finds(&result, hook(13));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_shake_is_found_and_undone_in_place);
    tcase_add_test(tests, a_long_shake_finds_its_own_size);
    tcase_add_test(tests, a_blur_of_stored_values_is_undone_on_them);
    tcase_add_test(tests, clipped_lamps_do_not_mislead);
    tcase_add_test(tests, softness_is_a_gaussian_along_the_blur);
    tcase_add_test(tests, a_sharp_subject_keeps_its_defocused_background);
    tcase_add_test(tests, a_soft_subject_keeps_its_blurred_background);
    tcase_add_loop_test(tests, a_defocused_background_is_not_taken_for_a_shake, 0, 3);
    tcase_add_test(tests, stripes_are_not_taken_for_a_shake_along_them);
    tcase_add_test(tests, a_very_soft_picture_is_not_taken_for_a_shake);
    tcase_add_test(tests, a_shake_is_found_in_front_of_a_defocused_background);
    tcase_add_test(tests, the_shortest_search_stays_in_bounds);
    tcase_add_test(tests, pictures_without_edges_are_unharmed);
    tcase_add_test(tests, a_forced_search_survives_any_picture);
    tcase_add_test(tests, threads_do_not_change_the_kernel);
    tcase_add_test(tests, a_kernel_and_a_search_exclude_each_other);
    tcase_add_loop_test(tests, a_wild_sample_does_not_stop_the_search, 0, 2);
}
