#include <calotype/devignette.h>

#include "ops/shaded.h"
#include "support/cases.h"
#include "support/options.h"
#include "support/parts.h"

static calo_image *devignette(const calo_image *photo, calo_devignette_params params)
{
    calo_result result;
    OK(calo_devignette(ctx, photo, &params, &result));
    return keep_result(&result);
}

static calo_devignette_params options(const char *text)
{
    calo_devignette_params params = calo_devignette_defaults();
    set_options(&calo_devignette_op, text, &params);
    return params;
}

static calo_devignette_params with_flat(const calo_image *flat)
{
    calo_devignette_params params = calo_devignette_defaults();
    params.flat = flat;
    return params;
}

static void refused(const calo_image *photo, calo_devignette_params params, calo_status status,
                    const char *words)
{
    REFUSED(calo_devignette(ctx, photo, &params, &(calo_result){0}), status, words);
}

/* A blank through a lens that is darker to one side, and loses more blue than red. */
static calo_image *blank(int width, int height, double level, double noise)
{
    calo_image *image = flat_picture(width, height, 3, CALO_U16, 0);
    uint64_t seed = 1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 3; c++) {
                const double tilt = 1 + 0.2 * ((x + 0.5) / width - 0.5);
                const double light = tilt * cosine_fourth(radius2_at(image, x, y), 1.5 + 0.4 * c);
                set_light(image, x, y, c, level * light * (1 + noise * random_normal(&seed)));
            }
    return image;
}

static calo_image *even(int width, int height, double level)
{
    const calo_curve srgb = calo_curve_srgb();
    return flat_picture(width, height, 3, CALO_U16, calo_curve_encode(&srgb, (float)level));
}

static calo_image *cropped(const calo_image *whole)
{
    return rearranged(whole, whole->width * 2 / 3, whole->height - 20,
                      calo_homography_scale_shift(1, 0, 0));
}

static calo_image *turned(const calo_image *image, bool clockwise)
{
    const calo_homography right = {{{0, 1, 0}, {-1, 0, image->height - 1}, {0, 0, 1}}};
    const calo_homography left = {{{0, -1, image->width - 1}, {1, 0, 0}, {0, 0, 1}}};
    return rearranged(image, image->height, image->width, clockwise ? right : left);
}

static calo_image *without_history(calo_image *image)
{
    image->meta.history = (calo_history){0};
    return image;
}

/* Polynomials. */

START_TEST(coefficients_divide_the_light_and_keep_alpha)
{
    const int sizes[][2] = {{1, 1}, {2, 9}, {601, 131}};
    const calo_type type = CALO_U8 + _i % 3;
    const int channels = 1 + _i % 4;
    for (int i = 0; i < CALO_COUNT(sizes); i++) {
        const calo_image *photo = flat_picture(sizes[i][0], sizes[i][1], channels, type, 0.4);
        calo_image *wanted = flat_picture(sizes[i][0], sizes[i][1], channels, type, 0.4);
        for (int y = 0; y < photo->height; y++)
            for (int x = 0; x < photo->width; x++) {
                const double r2 = radius2_at(photo, x, y);
                const double gain = pow(1 - 0.9 * r2 + 0.3 * r2 * r2 - 0.05 * pow(r2, 3), -0.8);
                for (int c = 0; c < calo_colours(photo); c++)
                    set_light(wanted, x, y, c, light_at(photo, x, y, c) * gain);
            }
        calo_devignette_params params = options("--coeffs -0.9,0.3,-0.05");
        params.strength = 0.8;
        ck_assert_double_lt(worst_error(devignette(photo, params), wanted),
                            type == CALO_U8 ? 1.1 / 255 : 1e-4);
    }
}

START_TEST(highlights_keep_their_hue_and_radiance_is_not_clipped)
{
    const double orange[] = {0.9, 0.3, 0.1};
    calo_image *photo = flat_picture(40, 30, 3, _i ? CALO_F32 : CALO_U16, 0);
    for (int c = 0; c < 3; c++)
        set_light(photo, 0, 0, c, orange[c]);
    const calo_image *out = devignette(photo, options("--coeffs -0.7"));
    const double red = light_at(out, 0, 0, 0), blue = light_at(out, 0, 0, 2);
    ck_assert_double_eq_tol(red, _i ? 0.9 / (1 - 0.7 * radius2_at(photo, 0, 0)) : 1, 1e-3);
    ck_assert_double_eq_tol((light_at(out, 0, 0, 1) - blue) / (red - blue), 0.25, 1e-3);
}

START_TEST(a_crop_is_corrected_at_the_radii_of_the_whole)
{
    const calo_image *photo = patchwork(150, 100, CALO_U16, 1, 1);
    const calo_devignette_params params =
        _i ? with_flat(blank(90, 60, 0.5, 0)) : options("--coeffs -0.5");
    ck_assert_double_lt(
        worst_error(devignette(cropped(photo), params), cropped(devignette(photo, params))), 2e-3);
}

START_TEST(nothing_is_corrected_twice)
{
    const calo_devignette_params params = options("--coeffs -0.5");
    const calo_image *once = devignette(even(30, 20, 0.2), params);
    ck_assert_double_eq(worst_error(devignette(once, params), once), 0);
    ck_assert_ptr_nonnull(strstr(notices, "already been corrected"));
}

START_TEST(contradictions_and_slips_are_refused)
{
    const calo_image *photo = even(30, 20, 0.2);
    calo_devignette_params params = options("--coeffs -0.5");
    params.flat = photo;
    refused(photo, params, CALO_BAD_USAGE, "--flat and --coeffs");
    params.method = CALO_DEVIGNETTE_ESTIMATE;
    refused(photo, params, CALO_BAD_USAGE, "--method and --flat");
    refused(photo, options("--method profile"), CALO_BAD_USAGE, "needs --profile");
    refused(photo, options("--method lensfun"), CALO_BAD_INPUT, "the picture: ");
    refused(photo, options("--coeffs -1.5"), CALO_BAD_USAGE, "no light");
    refused(photo, options("--coeffs 0,0,0,0"), CALO_BAD_USAGE, "one to three");
}

/* Lensfun has this lens most of a stop dark when wide open. */
START_TEST(the_default_takes_lensfun_unless_the_camera_has_corrected_the_picture)
{
    calo_image *photo = patchwork(240, 160, CALO_U8, _i ? 0 : 0.8, 2);
    photo->meta.shot = (calo_shot){.f_number = 3.5,
                                   .focal_length = 18,
                                   .make = "Canon",
                                   .model = "Canon EOS 600D",
                                   .lens = "EF-S18-55mm f/3.5-5.6 IS II"};
    if (!has_lensfun) {
        refused(photo, options("--method lensfun"), CALO_BAD_INPUT, "Lensfun");
        return;
    }
    const calo_image *insisted = devignette(photo, options("--method lensfun"));
    ck_assert_double_gt(corner_gain(insisted, photo), 0.6);
    const calo_image *out = devignette(photo, calo_devignette_defaults());
    ck_assert_double_eq(worst_error(out, _i ? photo : insisted), 0);
    ck_assert_ptr_nonnull(strstr(notices, _i ? "corrected before" : "by Lensfun's data"));
}

/* Flat frames. */

START_TEST(a_flat_frame_of_any_size_evens_out_light_and_colour)
{
    const int scale = (int[]){15, 67, 200}[_i];
    const calo_image *flat = blank(3 * scale, 2 * scale, 0.6, 0);
    const calo_image *out = devignette(blank(300, 200, 0.3, 0), with_flat(flat));
    ck_assert_double_lt(worst_error(out, even(300, 200, 0.3)), 1.0 / 255);
    ck_assert_str_eq(notices, "");
}

START_TEST(the_noise_of_a_flat_frame_is_not_printed)
{
    const calo_image *out =
        devignette(blank(300, 200, 0.3, 0), with_flat(blank(600, 400, 0.6, 0.05)));
    ck_assert_double_lt(worst_error(out, even(300, 200, 0.3)), 2.0 / 255);
}

START_TEST(less_smoothing_removes_dust)
{
    calo_image *dusty = even(300, 200, 0.4);
    for (int y = 0; y < 200; y++)
        for (int x = 0; x < 300 * 3; x++)
            set_light(dusty, x / 3, y, x % 3,
                      0.4 - 0.08 * exp(-pow(hypot(floor(x / 3.0) - 70, y - 50) / 9, 2)));
    calo_devignette_params params = with_flat(dusty);
    ck_assert_double_gt(worst_error(devignette(dusty, params), even(300, 200, 0.4)), 5.0 / 255);
    params.smooth = 0.3;
    ck_assert_double_lt(worst_error(devignette(dusty, params), even(300, 200, 0.4)), 1.0 / 255);
}

START_TEST(a_flat_frame_is_turned_with_the_camera)
{
    const calo_image *flat = blank(90, 60, 0.6, 0), *photo = blank(150, 100, 0.3, 0);
    const calo_image *pairs[][2] = {
        {turned(photo, true), flat},
        {turned(photo, false), flat},
        {turned(photo, false), turned(flat, true)},
        {turned(photo, false), without_history(turned(flat, false))},
        {without_history(turned(photo, true)), flat},
    };
    const calo_image *out = devignette(pairs[_i][0], with_flat(pairs[_i][1]));
    ck_assert_double_lt(worst_error(out, even(100, 150, 0.3)), 1.0 / 255);
    ck_assert_int_eq(strstr(notices, "which way") != NULL, _i == 4);
}

START_TEST(colour_shading_tints_neither_monochrome_nor_clipped_white)
{
    calo_image *photo = even(90, 60, _i ? 1 : 0.1);
    set_sample(photo, 45, 30, 0, _i ? 0.5 : sample_at(photo, 45, 30, 0));
    const calo_image *out = devignette(photo, with_flat(blank(90, 60, 0.6, 0)));
    ck_assert_double_eq(sample_at(out, 0, 0, 0), sample_at(out, 0, 0, 2));
    ck_assert_double_gt(light_at(out, 0, 0, 0), 0.3);
}

START_TEST(an_even_flat_frame_changes_nothing_at_any_size)
{
    const int sizes[][2] = {{1, 1}, {2, 2}, {1, 40}, {301, 2}};
    for (int i = 0; i < CALO_COUNT(sizes); i++) {
        const int width = sizes[i][0], height = sizes[i][1];
        const calo_image *photo = noise_picture(width, height, 1 + _i % 4, CALO_U8 + _i % 3, 1);
        const calo_image *flat = flat_picture(width, height, 1, CALO_U8, 0.7);
        ck_assert_double_lt(worst_error(devignette(photo, with_flat(flat)), photo), 1e-4);
    }
}

START_TEST(an_unsuitable_flat_frame_is_named)
{
    const calo_image *photo = even(150, 100, 0.3), *flat = blank(150, 100, 0.6, 0);
    refused(photo, with_flat(even(100, 100, 0.5)), CALO_BAD_INPUT, "same shape");
    refused(photo, with_flat(even(150, 100, 0)), CALO_BAD_INPUT, "black at its centre");
    refused(photo, with_flat(cropped(flat)), CALO_BAD_INPUT, "was cropped");
    refused(photo, with_flat(devignette(flat, with_flat(flat))), CALO_BAD_INPUT,
            "corrected itself");
    devignette(photo, with_flat(even(150, 100, 1)));
    ck_assert_ptr_nonnull(strstr(notices, "is clipped"));
}

/* Estimates. */

START_TEST(an_estimate_finds_the_falloff_and_does_not_overshoot)
{
    const double stops = 0.8 + 0.7 * _i;
    const calo_image *photo = patchwork(240, 160, CALO_U8 + _i, stops, _i + 1);
    const double gain = corner_gain(devignette(photo, options("--method estimate")), photo);
    ck_assert_msg(gain > stops - 0.3 && gain < stops + 0.2, "%g for %g", gain, stops);
}

START_TEST(an_estimate_of_a_crop_uses_the_true_centre)
{
    const calo_image *photo = cropped(patchwork(300, 200, CALO_U16, 2, 7));
    const calo_image *out = devignette(photo, options("--method estimate"));
    ck_assert_double_eq_tol(corner_gain(out, photo), 2, 0.3);
}

START_TEST(an_estimate_leaves_an_even_picture_alone)
{
    calo_image *sunset = even(240, 160, 0);
    for (int y = 0; y < 160; y++)
        for (int x = 0; x < 240 * 3; x++)
            set_light(sunset, x / 3, y, x % 3, 0.2 * exp2(y / 160.0) / (1 + x % 3));
    calo_image *lamp = flat_picture(240, 160, 1, CALO_U16, 0);
    for (int y = 0; y < 160; y++)
        for (int x = 0; x < 240; x++)
            set_light(lamp, x, y, 0,
                      hypot(x - 170, y - 100) < 15 ? 0.5 * exp2(-3 * radius2_at(lamp, x, y)) : 0);
    const calo_image *photos[] = {
        patchwork(240, 160, CALO_U8, 0, 1),
        lamp,
        sunset,
        even(240, 160, 0),
        even(240, 160, 1),
        flat_picture(240, 160, 2, CALO_F32, 0),
        noise_picture(1, 1, 1, CALO_U8, 1),
        noise_picture(900, 3, 4, CALO_U8, 1),
    };
    for (int i = 0; i < CALO_COUNT(photos); i++) {
        const calo_image *out = devignette(photos[i], calo_devignette_defaults());
        ck_assert_msg(worst_error(out, photos[i]) < 4.0 / 255, "picture %d", i);
    }
}

START_TEST(the_default_names_its_source_and_its_estimate_repeats_the_picture)
{
    const calo_image *photo = patchwork(240, 160, CALO_U16, 1.5, 3);
    calo_result result;
    OK(calo_devignette(ctx, photo, NULL, &result));
    const calo_image *estimated = keep_result(&result);
    ck_assert_ptr_nonnull(strstr(notices, "by an estimate"));
    ck_assert_double_eq(worst_error(devignette(photo, options(result.estimates)), estimated), 0);
}

START_TEST(a_grey_photograph_stays_grey_under_a_colour_flat)
{
    const calo_image *photo = flat_picture(90, 60, 1, CALO_U8, 0.3);
    const calo_image *out = devignette(photo, with_flat(blank(90, 60, 0.6, 0)));
    ck_assert_int_eq(out->channels, 1);
    ck_assert_double_gt(sample_at(out, 0, 0, 0), 0.4);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, coefficients_divide_the_light_and_keep_alpha, 0, 6);
    tcase_add_loop_test(tests, highlights_keep_their_hue_and_radiance_is_not_clipped, 0, 2);
    tcase_add_loop_test(tests, a_crop_is_corrected_at_the_radii_of_the_whole, 0, 2);
    tcase_add_test(tests, nothing_is_corrected_twice);
    tcase_add_test(tests, contradictions_and_slips_are_refused);
    tcase_add_loop_test(
        tests, the_default_takes_lensfun_unless_the_camera_has_corrected_the_picture, 0, 2);
    tcase_add_loop_test(tests, a_flat_frame_of_any_size_evens_out_light_and_colour, 0, 3);
    tcase_add_test(tests, the_noise_of_a_flat_frame_is_not_printed);
    tcase_add_test(tests, less_smoothing_removes_dust);
    tcase_add_loop_test(tests, a_flat_frame_is_turned_with_the_camera, 0, 5);
    tcase_add_loop_test(tests, colour_shading_tints_neither_monochrome_nor_clipped_white, 0, 2);
    tcase_add_loop_test(tests, an_even_flat_frame_changes_nothing_at_any_size, 0, 4);
    tcase_add_test(tests, an_unsuitable_flat_frame_is_named);
    tcase_add_loop_test(tests, an_estimate_finds_the_falloff_and_does_not_overshoot, 0, 3);
    tcase_add_test(tests, an_estimate_of_a_crop_uses_the_true_centre);
    tcase_add_test(tests, an_estimate_leaves_an_even_picture_alone);
    tcase_add_test(tests, the_default_names_its_source_and_its_estimate_repeats_the_picture);
    tcase_add_test(tests, a_grey_photograph_stays_grey_under_a_colour_flat);
}
