#include <calotype/background.h>

#include "core/space.h"
#include "hairy.h"
#include "hidden.h"
#include "support/light.h"

static calo_image *background(const calo_image *subject, calo_background_params params)
{
    calo_result result;
    OK(calo_background(ctx, subject, &params, &result));
    return keep_result(&result);
}

START_TEST(mixes_light_wherever_the_subject_lands)
{
    const calo_image *subject = noise_picture(301, 70, 4, CALO_U16, 1);
    calo_background_params params = calo_background_defaults();
    params.picture = noise_picture(333, 90, 3, CALO_U16, 2);
    params.frame = CALO_FRAME_PICTURE;
    const int left = (int[]){0, 7, -45, 290}[_i], top = (int[]){0, 11, -9, 80}[_i];
    params.at = (calo_numbers){2, {left, top}};
    const calo_image *result = background(subject, params);
    double worst = 0;
    for (int y = 0; y < 90; y++)
        for (int x = 0; x < 333; x++)
            for (int c = 0, u = x - left, v = y - top; c < 3; c++) {
                double light = light_at(params.picture, x, y, c);
                if (u >= 0 && v >= 0 && u < 301 && v < 70)
                    light += sample_at(subject, u, v, 3) * (light_at(subject, u, v, c) - light);
                worst = fmax(worst, fabs(light_at(result, x, y, c) - light));
            }
    ck_assert_double_lt(worst, 1e-4);
    ck_assert_int_eq(result->channels, 3);
}
END_TEST

/* A mask is applied in the composing tiles, unless something else needs the cut-out whole. */
START_TEST(a_mask_gives_the_same_with_or_without_a_whole_cutout)
{
    const calo_image *photograph = noise_picture(500, 200, 3 + _i, CALO_U16, 1);
    calo_image *mask = flat_picture(500, 200, 1, CALO_U16, 0);
    for (int y = 0; y < 200; y++)
        for (int x = 250; x < 500; x++)
            set_sample(mask, x, y, 0, fmin((x - 250) / 20.0, 1));
    calo_background_params params = calo_background_defaults();
    params.mask = mask;
    params.picture = noise_picture(500, 200, 3, CALO_U16, 2);
    params.at = (calo_numbers){2, {-21, 5}};
    const calo_image *by_tiles = background(photograph, params);
    params.match = 1e-12;
    ck_assert_double_lt(worst_error(by_tiles, background(photograph, params)), 1e-3);
    ck_assert_double_eq(sample_at(by_tiles, 9, 9, 1), sample_at(params.picture, 9, 9, 1));
}
END_TEST

START_TEST(a_colour_may_be_typed_in_any_way)
{
    const struct {
        const char *text;
        int levels[3];
    } colours[] = {
        {NULL, {255, 255, 255}}, {"Blue", {0, 0, 255}},    {"#369", {51, 102, 153}},
        {"000080", {0, 0, 128}}, {"128", {128, 128, 128}}, {" 10, 200,30 ", {10, 200, 30}},
    };
    calo_background_params params = calo_background_defaults();
    params.colour = colours[_i].text;
    const calo_image *result = background(flat_picture(5, 4, 2, CALO_U8, 0), params);
    for (int c = 0; c < 3; c++)
        ck_assert_int_eq(lround(255 * sample_at(result, 4, 3, c % result->channels)),
                         colours[_i].levels[c]);
}
END_TEST

START_TEST(a_colour_is_brought_to_the_subjects_space)
{
    calo_image *subject = flat_picture(3, 3, 4, CALO_U8, 0);
    const calo_space p3 = calo_space_named(CALO_DISPLAY_P3);
    calo_image_set_space(subject, &p3);
    calo_background_params params = calo_background_defaults();
    params.colour = "red";
    const calo_image *result = background(subject, params);
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(255 * sample_at(result, 1, 1, c), ((double[]){234, 51, 35}[c]),
                                1.5);
}
END_TEST

START_TEST(a_picture_covers_the_frame_from_its_middle)
{
    calo_image *picture = flat_picture(90, 10, 1, CALO_U8, 0);
    for (int i = 0; i < 20 * 10; i++)
        set_sample(picture, 35 + i % 20, i / 20, 0, 1);
    calo_background_params params = calo_background_defaults();
    params.picture = picture;
    const calo_image *result = background(flat_picture(40, 40, 2, CALO_U8, 0), params);
    ck_assert_double_eq(worst_error(result, flat_picture(40, 40, 1, CALO_U8, 1)), 0);
}
END_TEST

START_TEST(a_large_subject_is_fitted_and_stands_on_the_bottom_edge)
{
    calo_background_params params = calo_background_defaults();
    params.picture = flat_picture(60, 20, 1, CALO_U8, 0);
    params.frame = CALO_FRAME_PICTURE;
    params.scale = _i ? 0.1 : CALO_AUTO;
    const int side = _i ? 10 : 20;
    calo_image *expected = flat_picture(60, 20, 1, CALO_U8, 0);
    for (int i = 0; i < side * side; i++)
        set_sample(expected, 30 - side / 2 + i % side, 19 - i / side, 0, 1);
    const calo_image *result = background(flat_picture(100, 100, 2, CALO_U8, 1), params);
    ck_assert_double_eq(worst_error(result, expected), 0);
}
END_TEST

static double wall(int x, int y, int channel)
{
    return (double[]){0.1, 0.2, 0.3}[channel] + 0.01 * ((x + y) % 2);
}

/* The worst departure from the wall's mean colour, where the hair does not reach. */
static double halo_of(const calo_image *image)
{
    double worst = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 3 && hair_alpha(image, x, y) == 0; c++)
                worst = fmax(worst, fabs(sample_at(image, x, y, c) - wall(0, 0, c) - 0.005));
    return worst;
}

/* The photograph with alpha. Where that is zero, its colours are kept or wiped. */
static calo_image *cutout_of(const calo_image *photo, bool wiped)
{
    calo_image *cutout = flat_picture(WIDTH, HEIGHT, 4, CALO_U16, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double alpha = hair_alpha(photo, x, y);
            for (int c = 0; c < 4 && (alpha > 0 || !wiped); c++)
                set_sample(cutout, x, y, c, c < 3 ? sample_at(photo, x, y, c) : alpha);
        }
    return cutout;
}

START_TEST(a_clear_corner_stays_clear_and_lends_the_blur_no_colour)
{
    const calo_image *grey = flat_picture(WIDTH, HEIGHT, 3, CALO_U16, 0.5);
    const calo_image *photo = with_clear_corner(grey, 90, 1);
    calo_background_params params = calo_background_defaults();
    params.blur = _i < 2 ? 3 : 12;
    params.mask = grey_like(photo, hair_alpha);
    params.picture = _i % 2 ? photo : NULL;
    const calo_image *result = background(photo, params);
    ck_assert_int_eq(result->channels, 4);
    ck_assert_double_lt(sample_at(result, 0, 0, 3), 0.001);
    ck_assert_double_gt(sample_at(result, WIDTH - 1, HEIGHT - 1, 3), 0.999);
    ck_assert_double_lt(worst_visible_error(result, grey), 0.01);
}
END_TEST

START_TEST(the_blurred_background_has_no_halo)
{
    const calo_image *photo = head_before(wall, WIDTH, HEIGHT, CALO_U16);
    calo_background_params params = calo_background_defaults();
    params.blur = _i < 3 ? 3 : 25;
    params.mask = _i % 3 == 0 ? grey_like(photo, hair_alpha) : NULL;
    params.picture = _i % 3 == 1 ? photo : NULL;
    const calo_image *input = params.mask ? photo : cutout_of(photo, params.picture);
    ck_assert_double_lt(halo_of(background(input, params)), 0.003);
}
END_TEST

/* The subject's own photograph is blurred at a smaller size than any other. */
START_TEST(an_edge_is_blurred_by_the_sigma)
{
    calo_image *picture = flat_picture(WIDTH, HEIGHT, 1, CALO_F32, 0);
    for (int i = 0; i < 100 * HEIGHT; i++)
        set_sample(picture, i % 100, i / 100, 0, 1);
    calo_image *subject = flat_picture(WIDTH, HEIGHT, 2, CALO_F32, 0);
    set_sample(subject, 0, 0, 0, _i); /* as in the picture, or not */
    set_sample(subject, 0, 0, 1, 1);
    calo_background_params params = calo_background_defaults();
    params.picture = picture;
    params.blur = 12;
    const calo_image *result = background(subject, params);
    double worst = 0;
    for (int x = 0; x < WIDTH; x++)
        worst =
            fmax(worst, fabs(sample_at(result, x, 80, 0) - erfc((x - 99.5) / 12 / M_SQRT2) / 2));
    ck_assert_double_lt(worst, 0.006);
}
END_TEST

START_TEST(a_mask_leaves_no_fringe_of_the_old_background)
{
    const calo_image *photo = head_before(garden, WIDTH, HEIGHT, CALO_U8);
    calo_background_params params = calo_background_defaults();
    params.mask = grey_like(photo, hair_alpha);
    params.colour = "black";
    const calo_image *result = background(photo, params);
    double bluest = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            bluest = fmax(bluest, sample_at(result, x, y, 2) - sample_at(result, x, y, 0));
    ck_assert_double_eq(bluest, 0);
    const int x = WIDTH / 2, y = HEIGHT / 2;
    ck_assert_double_eq_tol(sample_at(result, x, y, 0), hair_colour(x, y, 0), 0.01);
}
END_TEST

START_TEST(matching_lends_the_subject_the_backgrounds_light)
{
    const calo_image *subject = flat_picture(8, 8, 4, CALO_U8, 1);
    calo_background_params params = calo_background_defaults();
    params.match = 1;
    ck_assert_double_eq(worst_error(background(subject, params), flat_picture(8, 8, 3, CALO_U8, 1)),
                        0);
    params.colour = "150,90,50";
    const calo_image *dusk = background(subject, params);
    ck_assert(sample_at(dusk, 3, 3, 0) < 0.9 &&
              sample_at(dusk, 3, 3, 0) > sample_at(dusk, 3, 3, 2) + 0.1);
}
END_TEST

START_TEST(radiance_behind_a_photograph_is_not_clipped)
{
    calo_image *sky = flat_picture(WIDTH, HEIGHT, 3, CALO_F32, 0);
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        ((float *)sky->pixels)[i] = 10 * exp2f((float)(i / 3 % WIDTH) / 40);
    calo_background_params params = calo_background_defaults();
    params.picture = sky;
    const calo_image *result = background(flat_picture(WIDTH, HEIGHT, 4, CALO_U8, 0), params);
    ck_assert_double_lt(sample_at(result, 50, 50, 0), sample_at(result, 150, 50, 0) - 0.1);
    ck_assert(strstr(notices, "tone mapped"));
}
END_TEST

START_TEST(layers_with_alpha_stack)
{
    calo_background_params params = calo_background_defaults();
    params.picture = flat_picture(4, 4, 2, CALO_F32, 0.5);
    const calo_image *result = background(flat_picture(4, 4, 2, CALO_F32, 0.25), params);
    ck_assert_double_eq_tol(sample_at(result, 2, 2, 1), 0.625, 1e-6);
    ck_assert_double_eq_tol(sample_at(result, 2, 2, 0), 0.4, 1e-6);
}
END_TEST

START_TEST(refuses_what_it_cannot_do)
{
    const calo_image *photo = head_before(wall, WIDTH, HEIGHT, CALO_U8),
                     *cutout = cutout_of(photo, true);
    calo_background_params params = calo_background_defaults();
    calo_result result;
    REFUSED(calo_background(ctx, photo, &params, &result), CALO_BAD_INPUT, "no alpha");
    params.blur = 5;
    REFUSED(calo_background(ctx, cutout, &params, &result), CALO_BAD_INPUT, "--picture");
    params.blur = 0;
    const char *mistakes[] = {"", "1,2", "1,2,3,4", "300,0,0", "12345", "#12", "fff;3", "pink"};
    for (int i = 0; i < CALO_COUNT(mistakes); i++) {
        params.colour = mistakes[i];
        REFUSED(calo_background(ctx, cutout, &params, &result), CALO_BAD_USAGE, "not a colour");
    }
    params.colour = NULL;
    params.at = (calo_numbers){2, {WIDTH, 0}};
    REFUSED(calo_background(ctx, cutout, &params, &result), CALO_BAD_USAGE, "outside");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_mask_gives_the_same_with_or_without_a_whole_cutout, 0, 2);
    tcase_add_loop_test(tests, mixes_light_wherever_the_subject_lands, 0, 4);
    tcase_add_loop_test(tests, a_colour_may_be_typed_in_any_way, 0, 6);
    tcase_add_test(tests, a_colour_is_brought_to_the_subjects_space);
    tcase_add_test(tests, a_picture_covers_the_frame_from_its_middle);
    tcase_add_loop_test(tests, a_large_subject_is_fitted_and_stands_on_the_bottom_edge, 0, 2);
    tcase_add_loop_test(tests, a_clear_corner_stays_clear_and_lends_the_blur_no_colour, 0, 4);
    tcase_add_loop_test(tests, the_blurred_background_has_no_halo, 0, 6);
    tcase_add_loop_test(tests, an_edge_is_blurred_by_the_sigma, 0, 2);
    tcase_add_test(tests, a_mask_leaves_no_fringe_of_the_old_background);
    tcase_add_test(tests, matching_lends_the_subject_the_backgrounds_light);
    tcase_add_test(tests, radiance_behind_a_photograph_is_not_clipped);
    tcase_add_test(tests, layers_with_alpha_stack);
    tcase_add_test(tests, refuses_what_it_cannot_do);
}
