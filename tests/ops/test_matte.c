#include <calotype/matte.h>
#include <stdlib.h>

#include "hairy.h"
#include "hidden.h"
#include "math/linear.h"

static calo_image *photo_of_head(void)
{
    return head_before(garden, WIDTH, HEIGHT, CALO_U8);
}

static double trimap_at(const calo_image *image, int x, int y)
{
    const double reach = reach_at(image, x, y);
    return reach < 0.9 ? 1 : reach > 1.7 ? 0 : 0.5;
}

static calo_matte_params with_trimap(const calo_image *photo)
{
    calo_matte_params params = calo_matte_defaults();
    params.trimap = grey_like(photo, trimap_at);
    return params;
}

static calo_image *matte(const calo_image *photo, calo_matte_params params)
{
    calo_result result;
    OK(calo_matte(ctx, photo, &params, &result));
    return keep_result(&result);
}

/* The error of the last channel, summed and divided by the area that has hair. */
static double alpha_error(const calo_image *result)
{
    double error = 0, hairy = 0;
    for (int y = 0; y < result->height; y++)
        for (int x = 0; x < result->width; x++) {
            error += fabs(sample_at(result, x, y, result->channels - 1) - hair_alpha(result, x, y));
            hairy += trimap_at(result, x, y) == 0.5;
        }
    return error / hairy;
}

START_TEST(finds_hair_better_than_closed_form)
{
    const calo_image *photo = photo_of_head();
    calo_matte_params params = with_trimap(photo);
    const double sampled = alpha_error(matte(photo, params));
    params.method = CALO_MATTE_CLOSED_FORM;
    ck_assert_double_lt(sampled, 0.8 * alpha_error(matte(photo, params)));
    ck_assert_double_lt(sampled, 0.025);
}
END_TEST

enum {
    SIDE = 19, /* more than a cell */
    PIXELS = SIDE * SIDE
};

/* Equation 12 of the paper, for the window whose top left pixel is `corner`. */
static void add_window(const calo_image *photo, int corner, double epsilon, double *laplacian)
{
    int pixel[9];
    double offset[9][3], mean[3] = {0}, covariance[3][3] = {0};
    for (int i = 0; i < 9; i++) {
        pixel[i] = corner + i / 3 * SIDE + i % 3;
        for (int c = 0; c < 3; c++)
            mean[c] += (offset[i][c] = sample_at(photo, pixel[i] % SIDE, pixel[i] / SIDE, c)) / 9;
    }
    for (int i = 0; i < 27; i++)
        offset[i / 3][i % 3] -= mean[i % 3];
    for (int k = 0; k < 9; k++) {
        covariance[k / 3][k % 3] = k / 3 == k % 3 ? epsilon / 9 : 0;
        for (int i = 0; i < 9; i++)
            covariance[k / 3][k % 3] += offset[i][k / 3] * offset[i][k % 3] / 9;
    }
    for (int i = 0; i < 9; i++) {
        double scrap[9], v[3];
        memcpy(scrap, covariance, sizeof scrap);
        memcpy(v, offset[i], sizeof v);
        ck_assert(calo_solve(3, scrap, v));
        for (int j = 0; j < 9; j++)
            laplacian[pixel[i] * PIXELS + pixel[j]] +=
                (i == j) -
                (1 + v[0] * offset[j][0] + v[1] * offset[j][1] + v[2] * offset[j][2]) / 9;
    }
}

START_TEST(closed_form_solves_the_papers_equations)
{
    const calo_image *photo = head_before(garden, SIDE, SIDE, CALO_U16);
    calo_matte_params params = with_trimap(photo);
    params.method = CALO_MATTE_CLOSED_FORM;
    params.emit = CALO_MATTE_ALPHA;
    params.epsilon = (double[]){1e-7, 1e-3}[_i];

    double *laplacian = keep(calo_alloc_zeroed(ctx, PIXELS * PIXELS, sizeof(double)));
    double alpha[PIXELS] = {0};
    for (int corner = 0; corner < PIXELS - 2 * SIDE; corner++)
        if (corner % SIDE < SIDE - 2)
            add_window(photo, corner, params.epsilon, laplacian);
    for (int i = 0; i < PIXELS; i++) {
        const double given = trimap_at(photo, i % SIDE, i / SIDE);
        for (int j = 0; j < PIXELS && given != 0.5; j++)
            laplacian[i * PIXELS + j] = i == j;
        alpha[i] = given == 1;
    }
    ck_assert(calo_solve(PIXELS, laplacian, alpha));
    calo_image *expected = flat_picture(SIDE, SIDE, 1, CALO_U16, 0);
    for (int i = 0; i < PIXELS; i++)
        set_sample(expected, i % SIDE, i / SIDE, 0, fmin(fmax(alpha[i], 0), 1));
    ck_assert_double_lt(worst_error(matte(photo, params), expected), 0.003);
}
END_TEST

/* The mean error of the colours in the hair, each pixel weighted by its true alpha. */
static double fringe_of(const calo_image *image)
{
    double error = 0, total = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double alpha = hair_alpha(image, x, y);
            for (int c = 0; c < 3 && alpha < 1; c++) {
                error += alpha * fabs(sample_at(image, x, y, c) - hair_colour(x, y, c));
                total += alpha;
            }
        }
    return error / total;
}

START_TEST(hair_has_its_own_colour)
{
    const calo_image *photo = photo_of_head();
    ck_assert_double_lt(fringe_of(matte(photo, with_trimap(photo))), 0.25 * fringe_of(photo));
}
END_TEST

START_TEST(opaque_pixels_are_kept_and_clear_ones_wiped)
{
    const calo_image *photo = photo_of_head();
    calo_context_settings(ctx)->type = CALO_U16;
    const calo_image *cutout = matte(photo, with_trimap(photo));
    double worst = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double alpha = sample_at(cutout, x, y, 3), given = trimap_at(photo, x, y);
            worst = fmax(worst, given == 0.5 ? 0 : fabs(alpha - given));
            /* Also where alpha would only vanish in an 8-bit file. */
            for (int c = 0; c < 3 && (alpha == 1 || alpha <= 0.5 / 255); c++)
                worst = fmax(worst, fabs(sample_at(cutout, x, y, c) -
                                         (alpha == 1 ? sample_at(photo, x, y, c) : 0)));
        }
    ck_assert_double_lt(worst, 1e-9);
}
END_TEST

/* The hair is redder than it is blue, and all of the garden is the opposite. */
START_TEST(nearly_clear_pixels_do_not_hold_the_background)
{
    const calo_image *photo = photo_of_head();
    const calo_image *cutout = matte(photo, with_trimap(photo));
    double least = 1;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            if (sample_at(cutout, x, y, 3) > 0 && sample_at(cutout, x, y, 3) < 0.05)
                least = fmin(least, sample_at(cutout, x, y, 0) - sample_at(cutout, x, y, 2));
    ck_assert_double_gt(least, 0.2);
    ck_assert_double_lt(least, 1);
}
END_TEST

START_TEST(a_trimap_may_be_saved_in_any_way)
{
    const calo_image *photo = photo_of_head();
    calo_matte_params params = with_trimap(photo);
    const calo_image *clean = matte(photo, params);
    /* RGB with a JPEG's ringing, 16 bits with a darker grey, and an alpha channel. */
    calo_image *saved =
        flat_picture(WIDTH, HEIGHT, (int[]){3, 1, 4}[_i], _i == 1 ? CALO_U16 : CALO_U8, 0.3);
    uint64_t seed = 2;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = _i == 2 ? 3 : 0; c < saved->channels; c++) {
                const double given = trimap_at(photo, x, y);
                const double ringing = _i == 0 ? 0.3 * (random_unit(&seed) - 0.5) : 0;
                set_sample(saved, x, y, c,
                           given == 0.5 ? 0.4 + ringing : fmin(fmax(given + ringing, 0), 1));
            }
    params.trimap = saved;
    ck_assert_double_eq(worst_error(matte(photo, params), clean), 0);
}
END_TEST

enum {
    ON_CLEAR,
    ON_GREY,
    ON_PHOTOGRAPH,
    IN_COLOUR,
    WAYS_TO_SCRIBBLE
};

static calo_image *scribbled(int way)
{
    calo_image *sheet = way == ON_PHOTOGRAPH ? photo_of_head()
                        : way == ON_GREY     ? flat_picture(WIDTH, HEIGHT, 1, CALO_U8, 0.5)
                                             : flat_picture(WIDTH, HEIGHT, 4, CALO_U8, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const bool front = y == HEIGHT / 2 && reach_at(sheet, x, y) < 0.8;
            const bool back = x == 12 || x == WIDTH - 12 || y == 3;
            for (int c = 0; c < sheet->channels && (front || back); c++)
                set_sample(sheet, x, y, c, c == 3 || (way == IN_COLOUR ? c == front : front));
        }
    return sheet;
}

START_TEST(thin_strokes_suffice_on_any_sheet)
{
    calo_matte_params params = calo_matte_defaults();
    params.scribbles = scribbled(_i);
    ck_assert_double_lt(alpha_error(matte(photo_of_head(), params)), 0.03);
}
END_TEST

START_TEST(ringing_beside_a_stroke_is_no_stroke)
{
    calo_matte_params params = calo_matte_defaults();
    params.scribbles = scribbled(ON_PHOTOGRAPH);
    const calo_image *clean = matte(photo_of_head(), params);
    calo_image *ringing = scribbled(ON_PHOTOGRAPH);
    for (int x = WIDTH / 2 - 20; x < WIDTH / 2 + 20; x++)
        set_sample(ringing, x, HEIGHT / 2 + 3, 0, 0.92); /* the hair turns vivid red */
    params.scribbles = ringing;
    ck_assert_double_eq(worst_error(matte(photo_of_head(), params), clean), 0);
}
END_TEST

/* It leaves out most of the hair. */
static double tight_at(const calo_image *image, int x, int y)
{
    return reach_at(image, x + image->width / 100, y) < 1.2;
}

START_TEST(a_rough_mask_grows_into_the_hair)
{
    const calo_image *photo = photo_of_head();
    calo_matte_params params = calo_matte_defaults();
    params.mask = grey_like(_i ? flat_picture(102, 79, 1, CALO_U8, 0) : photo, tight_at);
    ck_assert_double_lt(alpha_error(matte(photo, params)), 0.03);
}
END_TEST

static double pole_at(const calo_image *image, int x, int y)
{
    return x < 40 || (abs(y - image->height / 2) < 5 && x < 180);
}

START_TEST(a_limb_narrower_than_the_band_is_kept)
{
    calo_image *photo = flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 0);
    calo_matte_params params = calo_matte_defaults();
    params.mask = grey_like(photo, pole_at);
    params.band = 12;
    params.method = CALO_MATTE_CLOSED_FORM;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 3; c++) /* the limb's colour is not the body's */
                set_sample(photo, x, y, c, x < 40 ? c == 0 : pole_at(photo, x, y) ? 0.4 : 0.5);
    ck_assert_double_gt(sample_at(matte(photo, params), 150, HEIGHT / 2 + 3, 3), 0.95);
}
END_TEST

/* Screens whose light falls to a half at one side. */

static double green_screen(int x, int y, int channel)
{
    return (double[]){0.15, 0.7, 0.3}[channel] * (1 - (x + y) / 720.0);
}

static double blue_screen(int x, int y, int channel)
{
    return (double[]){0.1, 0.25, 0.8}[channel] * (1 - (x + y) / 720.0);
}

START_TEST(keys_an_unevenly_lit_screen)
{
    const calo_image *photo =
        head_before(_i % 2 ? blue_screen : green_screen, WIDTH, HEIGHT, CALO_U8);
    calo_matte_params params = calo_matte_defaults();
    params.key = (const char *[]){"auto", "auto", "0,255,0", "#0047BB"}[_i];
    const calo_image *cutout = matte(photo, params);
    ck_assert_double_lt(alpha_error(cutout), 0.02);
    ck_assert_double_lt(fringe_of(cutout), 0.2 * fringe_of(photo));
}
END_TEST

/* Bands of solid brown hair, of hair that lets a fifth of the screen through, of the screen, and of
 * a ribbed olive cloth that has the thin hair's mean colour. */
static calo_image *hair_and_cloth(void)
{
    const double brown[] = {0.38, 0.22, 0.12}, green[] = {0.15, 0.7, 0.3};
    calo_image *photo = flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double wave = sin(x * 0.9 + y * 0.1);
            const double alpha = x < 40 ? 1 : x < 110 ? 0.8 + 0.05 * wave : x < 160 ? 0 : 0.8;
            for (int c = 0; c < 3; c++)
                set_sample(photo, x, y, c,
                           (green[c] + alpha * (brown[c] - green[c])) *
                               (x < 160 ? 1 : 1 + 0.1 * wave));
        }
    return photo;
}

START_TEST(dense_hair_is_not_taken_for_olive_cloth)
{
    calo_matte_params params = calo_matte_defaults();
    params.key = "green";
    const calo_image *cutout = matte(hair_and_cloth(), params);
    ck_assert_double_eq_tol(sample_at(cutout, 70, 80, 3), 0.8, 0.1);
    ck_assert_double_gt(sample_at(cutout, 70, 80, 0), sample_at(cutout, 70, 80, 1) + 0.1);
    ck_assert_double_eq(sample_at(cutout, 190, 80, 3), 1);
}
END_TEST

START_TEST(says_when_the_hints_are_unlikely_to_serve)
{
    calo_matte_params params = calo_matte_defaults();
    params.mask = flat_picture(20, 20, 1, CALO_U8, 0);
    matte(flat_picture(20, 20, 3, CALO_U8, 0.5), params);
    params.mask = NULL;
    params.key = "green";
    matte(head_before(green_screen, 40, 40, CALO_U8), params);
    ck_assert_str_eq(notices, "the mask selects none of the picture\n");
    matte(noise_picture(40, 40, 3, CALO_U8, 1), params);
    ck_assert(strstr(notices, "varies too much"));
}
END_TEST

START_TEST(spill_is_removed_and_other_colours_are_not)
{
    calo_image *photo = head_before(green_screen, WIDTH, HEIGHT, CALO_U8);
    const int x = WIDTH / 2, y = HEIGHT / 2;
    for (int i = 0; i < 3 * 81; i++) /* a white collar that has caught the screen's light */
        set_sample(photo, x + i / 3 % 9, y + i / 27, i % 3, (double[]){0.78, 0.86, 0.8}[i % 3]);
    calo_matte_params params = calo_matte_defaults();
    params.key = "green";
    const calo_image *cutout = matte(photo, params);
    ck_assert_double_lt(fabs(sample_at(cutout, x, y, 1) - sample_at(cutout, x, y, 2)), 0.005);
    ck_assert_double_eq(sample_at(cutout, x - 9, y, 1), sample_at(photo, x - 9, y, 1));
    params.spill = 0;
    ck_assert_double_eq(sample_at(matte(photo, params), x, y, 1), sample_at(photo, x, y, 1));
}
END_TEST

START_TEST(radiance_is_matted_alike_at_any_scale)
{
    calo_image *photo = head_before(garden, WIDTH, HEIGHT, CALO_F32);
    calo_matte_params params = with_trimap(photo);
    params.emit = CALO_MATTE_ALPHA;
    const calo_image *alpha = matte(photo, params);
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        ((float *)photo->pixels)[i] *= 4096;
    ck_assert_double_lt(worst_error(matte(photo, params), alpha), 0.02);
    ck_assert_double_lt(alpha_error(alpha), 0.06);
}
END_TEST

static double two_walls_at(const calo_image *image, int x, int y)
{
    (void)y;
    return x < 8 ? 1 : x >= image->width - 8 ? 0 : 0.5;
}

/* Solving all of its three million unknown pixels would take 400 MB. */
START_TEST(memory_does_not_follow_a_large_unknown_region)
{
    const int width = 2000, height = 1500, edge = 1111;
    calo_image *photo, *trimap;
    OK(calo_image_new(ctx, width, height, 1, CALO_U8, &photo));
    OK(calo_image_new(ctx, width, height, 1, CALO_U8, &trimap));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            ((uint8_t *)calo_image_row(photo, y))[x] = x < edge ? 200 : 40;
            ((uint8_t *)calo_image_row(trimap, y))[x] = 255 * two_walls_at(trimap, x, y);
        }
    calo_matte_params params = calo_matte_defaults();
    params.trimap = keep(trimap);
    calo_context_settings(ctx)->max_memory = 100 << 20;
    const calo_image *cutout = matte(keep(photo), params);
    double worst = 0;
    for (int x = 0; x < width; x++)
        worst = fmax(worst, fabs(sample_at(cutout, x, 700, 1) - (x < edge)));
    ck_assert_double_lt(worst, 0.02);
}
END_TEST

START_TEST(refuses_what_does_not_mark_a_subject)
{
    const calo_image *photo = photo_of_head();
    calo_matte_params params = calo_matte_defaults();
    calo_result result;
    REFUSED(calo_matte(ctx, photo, &params, &result), CALO_BAD_USAGE, "nothing marks");
    params.key = "grean";
    REFUSED(calo_matte(ctx, photo, &params, &result), CALO_BAD_USAGE, "not a colour");
    params.key = "white";
    REFUSED(calo_matte(ctx, photo, &params, &result), CALO_BAD_USAGE, "no hue");
    params.key = "magenta";
    REFUSED(calo_matte(ctx, photo, &params, &result), CALO_BAD_INPUT, "no magenta screen");
    params.trimap = flat_picture(WIDTH, HEIGHT, 1, CALO_U8, 0.5);
    REFUSED(calo_matte(ctx, photo, &params, &result), CALO_BAD_USAGE, "several ways");
    params.key = NULL;
    REFUSED(calo_matte(ctx, photo, &params, &result), CALO_BAD_INPUT, "marks no subject");
    params.trimap = flat_picture(HEIGHT, WIDTH, 1, CALO_U8, 0.5);
    REFUSED(calo_matte(ctx, photo, &params, &result), CALO_BAD_INPUT, "157x203");
    params.mask = params.trimap;
    params.trimap = NULL;
    REFUSED(calo_matte(ctx, photo, &params, &result), CALO_BAD_INPUT, "proportions");
}
END_TEST

START_TEST(hidden_colours_have_no_effect)
{
    const calo_image *photo = photo_of_head();
    const calo_matte_params params = with_trimap(photo);
    const calo_image *over_black = matte(with_clear_corner(photo, 150, 0), params);
    const calo_image *over_magenta = matte(with_clear_corner(photo, 150, 1), params);
    ck_assert_double_eq(worst_error(over_black, over_magenta), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_hair_better_than_closed_form);
    tcase_add_loop_test(tests, closed_form_solves_the_papers_equations, 0, 2);
    tcase_add_test(tests, hair_has_its_own_colour);
    tcase_add_test(tests, opaque_pixels_are_kept_and_clear_ones_wiped);
    tcase_add_test(tests, nearly_clear_pixels_do_not_hold_the_background);
    tcase_add_loop_test(tests, a_trimap_may_be_saved_in_any_way, 0, 3);
    tcase_add_loop_test(tests, thin_strokes_suffice_on_any_sheet, 0, WAYS_TO_SCRIBBLE);
    tcase_add_test(tests, ringing_beside_a_stroke_is_no_stroke);
    tcase_add_loop_test(tests, a_rough_mask_grows_into_the_hair, 0, 2);
    tcase_add_test(tests, a_limb_narrower_than_the_band_is_kept);
    tcase_add_loop_test(tests, keys_an_unevenly_lit_screen, 0, 4);
    tcase_add_test(tests, dense_hair_is_not_taken_for_olive_cloth);
    tcase_add_test(tests, says_when_the_hints_are_unlikely_to_serve);
    tcase_add_test(tests, spill_is_removed_and_other_colours_are_not);
    tcase_add_test(tests, radiance_is_matted_alike_at_any_scale);
    tcase_add_test(tests, memory_does_not_follow_a_large_unknown_region);
    tcase_add_test(tests, refuses_what_does_not_mark_a_subject);
    tcase_add_test(tests, hidden_colours_have_no_effect);
}
