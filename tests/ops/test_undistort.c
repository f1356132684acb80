#include <calotype/lens.h>
#include <stdio.h>

#include "ops/lens/model.h"
#include "support/options.h"
#include "support/parts.h"

enum {
    WIDTH = 300,
    HEIGHT = 200,
};

static const char profile[] =
    "{\"format\": \"calotype-lens\", \"version\": 1, \"size\": [600, 400],"
    " \"matrix\": {\"fx\": 500, \"fy\": 510, \"cx\": 310, \"cy\": 190},"
    " \"distortion\": {\"model\": \"brown\", \"coefficients\": [-0.2, 0.05, 0.004, -0.003]},"
    " \"fringes\": {\"red\": [0.002], \"blue\": [-0.003, 0, 0.001]},"
    " \"vignetting\": {\"coefficients\": [-0.5]}}";

static calo_result last;

/* --profile needs no value: it is the one above. */
static calo_status attempt(const calo_image *image, const char *options)
{
    calo_undistort_params params = calo_undistort_defaults();
    set_options(&calo_undistort_op, options, &params);
    if (params.profile)
        params.profile = profile;
    CALO_TRY(calo_undistort(ctx, image, &params, &last));
    keep_result(&last);
    return CALO_OK;
}

static calo_image *undistorted(const calo_image *image, const char *options)
{
    OK(attempt(image, options));
    return last.image;
}

static calo_image *painted(int width, int height, double (*value)(double x, double y, int channel))
{
    calo_image *image = flat_picture(width, height, 3, CALO_F32, 0);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 3; c++)
                set_sample(image, x, y, c, value(x, y, c));
    return image;
}

/* A result made from this says where each of its pixels came from. */
static double coordinates(double x, double y, int channel)
{
    return channel == 0 ? x : channel == 1 ? y : 1;
}

static double waves(double x, double y, int channel)
{
    return 0.4 + 0.05 * channel + 0.1 * sin(x / 9 + channel) + 0.1 * cos(y / 7 - x / 23);
}

static double darkest(const calo_image *image, int channel)
{
    double least = INFINITY;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            least = fmin(least, sample_at(image, x, y, channel));
    return least;
}

START_TEST(pixels_come_from_where_opencvs_model_says)
{
    const int size = _i ? 4 : 1; /* which sets how fine the mesh is */
    char options[128];
    snprintf(options, sizeof options,
             "--camera %d,%d,%d,%d --coeffs -0.2,0.05,0.004,-0.003 --fit none", 250 * size,
             260 * size, 155 * size, 95 * size);
    const calo_image *result =
        undistorted(painted(WIDTH * size, HEIGHT * size, coordinates), options);
    double worst = 0;
    for (int y = 0; y < result->height; y += size + 1)
        for (int x = 0; x < result->width; x += size + 1) {
            const double u = ((double)x / size - 155) / 250, v = ((double)y / size - 95) / 260;
            const double r2 = u * u + v * v, radial = 1 - 0.2 * r2 + 0.05 * r2 * r2;
            const double across = u * radial + 0.008 * u * v - 0.003 * (r2 + 2 * u * u);
            const double down = v * radial + 0.004 * (r2 + 2 * v * v) - 0.006 * u * v;
            worst = fmax(worst, hypot(sample_at(result, x, y, 0) - size * (155 + 250 * across),
                                      sample_at(result, x, y, 1) - size * (95 + 260 * down)));
        }
    ck_assert_double_le(worst, 0.03);
}

START_TEST(no_distortion_changes_nothing)
{
    const calo_image *image = noise_picture(131, 77, 3, CALO_U8, 1);
    const char *const options[] = {"--coeffs 0", "--coeffs 0 --fit all",
                                   "--coeffs 0 --model ptlens --fit none"};
    ck_assert(worst_error(undistorted(image, options[_i]), image) == 0);
}

START_TEST(correcting_undoes_the_inverse)
{
    const char *const lenses[] = {
        "--profile --vignetting", "--model ptlens --coeffs 0.01,-0.04,0.02",
        "--model fisheye --camera 300,300,150,100 --coeffs 0.1 --ca 1.01,0.99"};
    const calo_image *scene = painted(WIDTH, HEIGHT, waves);
    char options[128];
    snprintf(options, sizeof options, "%s --fit none --inverse", lenses[_i]);
    const calo_image *photo = undistorted(scene, options);
    ck_assert_double_gt(worst_inside(photo, scene, 30), 0.005);
    *strrchr(options, ' ') = 0;
    ck_assert_double_le(worst_inside(undistorted(photo, options), scene, 8), 0.002);
}

static const char *const hard_lenses[] = {
    "--coeffs -0.1",
    "--coeffs 0.3",
    "--coeffs -0.3", /* folds just outside the frame */
    "--coeffs -1.5", /* and well inside it */
    "--coeffs 0.2,-0.6,0.01,0.01 --camera 200,200,120,110",
    "--coeffs 0,0,0,0,0,-1.2", /* a pole */
    "--model fisheye --camera 90,90,150,100",
    "--coeffs -0.3 --inverse",
};

START_TEST(a_crop_is_never_empty_or_mirrored_and_wastes_no_room)
{
    const calo_image *result = undistorted(painted(WIDTH, HEIGHT, coordinates), hard_lenses[_i]);
    ck_assert(result->width == WIDTH && result->height == HEIGHT);
    double least_step = INFINITY, nearest_edge = INFINITY;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 2; x < WIDTH; x++) {
            const double from_x = sample_at(result, x, y, 0), from_y = sample_at(result, x, y, 1);
            least_step = fmin(least_step, from_x - sample_at(result, x - 2, y, 0));
            nearest_edge = fmin(nearest_edge, fmin(fmin(from_x, WIDTH - 1 - from_x),
                                                   fmin(from_y, HEIGHT - 1 - from_y)));
        }
    ck_assert_double_gt(least_step, 0); /* a repeated edge would stand still */
    ck_assert_double_gt(darkest(result, 2), 0.999);
    const bool endless = _i == 3 || _i == 6;
    ck_assert(nearest_edge < 1.5 || endless);
}

START_TEST(gaps_are_black_or_transparent)
{
    const calo_image *opaque = flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 1);
    ck_assert(sample_at(undistorted(opaque, "--coeffs 0.3 --fit none"), 0, 0, 1) == 0);
    const calo_image *all =
        undistorted(flat_picture(WIDTH, HEIGHT, 2, CALO_U8, 1), "--coeffs -0.1 --fit all");
    ck_assert(all->width > WIDTH * 1.1 && all->height > HEIGHT * 1.1);
    ck_assert(sample_at(all, all->width / 2, 0, 1) == 0 && sample_at(all, 1, 1, 1) == 1);
}

START_TEST(a_crop_or_a_turn_is_corrected_as_part_of_the_whole)
{
    const calo_homography map = _i ? (calo_homography){{{0, 1, 140}, {-1, 0, 179}, {0, 0, 1}}}
                                   : calo_homography_scale_shift(1, 150, 10);
    const calo_image *photo = painted(WIDTH, HEIGHT, waves);
    const char *options = "--profile --vignetting --fit none";
    const calo_image *crop_first = undistorted(rearranged(photo, 130, 140, map), options);
    const calo_image *crop_last = rearranged(undistorted(photo, options), 130, 140, map);
    ck_assert_double_le(worst_inside(crop_first, crop_last, 4), 1e-3);
}

START_TEST(faults_can_be_corrected_one_after_another)
{
    const calo_image *photo = painted(WIDTH, HEIGHT, waves);
    const calo_image *straight = undistorted(photo, "--profile --ca off");
    const calo_image *later = undistorted(straight, "--profile --ca lens --vignetting");
    ck_assert_double_le(worst_inside(later, undistorted(photo, "--profile --vignetting"), 3), 3e-3);
}

START_TEST(nothing_is_corrected_twice)
{
    const calo_image *once = undistorted(painted(WIDTH, HEIGHT, waves), "--profile --vignetting");
    ck_assert_str_eq(notices, "");
    ck_assert(worst_error(undistorted(once, "--profile --vignetting"), once) == 0);
    ck_assert(worst_error(undistorted(once, "--coeffs 0.1 --ca auto"), once) == 0);
    ck_assert(worst_error(undistorted(once, ""), once) == 0);
    ck_assert_ptr_nonnull(strstr(notices, "distortion has already been corrected"));
}

/* Tilted squares in many colours, of which red is drawn 1.004 times as large, and blue from 0.997
 * in the middle to 0.994 in the corners. */
static double fringed_squares(double x, double y, int channel)
{
    x -= 399.5;
    y -= 299.5;
    const double scale = (double[]){1.004, 1, 0.997 - 0.003 * (x * x + y * y) / 250000}[channel];
    const double u = (0.9 * x + 0.3 * y) / scale / 7, v = (0.9 * y - 0.3 * x) / scale / 9;
    const double tint = 0.7 + 0.3 * sin(x / 90 + 2 * channel) * cos(y / 70);
    return tint * (0.5 + 0.3 * tanh(4 * sin(u + sin(v / 3))) * tanh(4 * sin(v)));
}

START_TEST(fringes_are_measured_without_any_lens)
{
    const calo_image *photo = painted(800, 600, fringed_squares);
    const calo_image *measured = undistorted(photo, "--ca auto");
    calo_numbers scales;
    const calo_param list = {"ca", CALO_PARAM_NUMBERS, .max = 2, .count = 4};
    OK(calo_param_parse(ctx, &list, last.estimates + strlen("--ca "), &scales));
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq_tol(scales.values[i], ((double[]){1.004, 0.997, 1.004, 0.994})[i],
                                2e-4);
    ck_assert_double_le(worst_error(undistorted(photo, last.estimates), measured), 1e-3);
    ck_assert_uint_eq(measured->meta.history.corrected, CALO_FRINGES);
}

START_TEST(a_picture_without_edges_is_left_alone)
{
    const calo_image *blank = flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 0.5);
    ck_assert_uint_eq(undistorted(blank, "--ca auto")->meta.history.corrected, 0);
    ck_assert_ptr_nonnull(strstr(notices, "too few edges"));
}

/* Grey, but for red being drawn 3% too large. */
static double fringed_grey(double x, double y, int channel)
{
    const double scale = channel == 0 ? 1.03 : 1;
    return waves(149.5 + (x - 149.5) / scale, 99.5 + (y - 99.5) / scale, 0);
}

START_TEST(strong_fringes_leave_no_coloured_border)
{
    const calo_image *result = undistorted(painted(WIDTH, HEIGHT, fringed_grey), "--ca 1.03,1");
    double worst = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            worst = fmax(worst, fabs(sample_at(result, x, y, 0) - sample_at(result, x, y, 1)));
    ck_assert_double_le(worst, 0.012);
}

static double lamp(double x, double y, int channel)
{
    return hypot(x - 40, y - 40) < 4 ? 500 + channel : 0.2;
}

START_TEST(a_highlight_gets_no_dark_rim)
{
    const calo_image *image = painted(WIDTH, HEIGHT, lamp);
    const calo_image *result =
        undistorted(image, _i ? "--coeffs -0.2 --ca 1.003,0.997" : "--coeffs -0.2");
    for (int c = 0; c < 3; c++)
        ck_assert_double_gt(darkest(result, c), 0.19);
}
END_TEST

START_TEST(hidden_colour_does_not_bleed)
{
    calo_image *image = flat_picture(WIDTH, HEIGHT, 4, CALO_U8, 1);
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++)
        if (i / 4 % WIDTH < 40)
            ((uint8_t *)image->pixels)[i] = 0;
    const calo_image *result = undistorted(image, "--coeffs -0.1 --ca 1.02,0.98");
    for (int x = 0; x < WIDTH; x++)
        for (int c = 0; c < 3 && sample_at(result, x, 50, 3) > 0.05; c++)
            ck_assert_double_gt(sample_at(result, x, 50, c), 0.99);
    ck_assert_double_eq(sample_at(result, WIDTH / 2, 50, 3), 1);
}

START_TEST(options_that_make_no_sense_are_refused)
{
    const calo_image *image = flat_picture(30, 20, 3, CALO_U8, 0.5);
    REFUSED(attempt(image, ""), CALO_BAD_INPUT, "--profile");
    REFUSED(attempt(image, "--profile --coeffs 0.1"), CALO_BAD_USAGE, "in one way");
    REFUSED(attempt(image, "--camera 9,9,9,9"), CALO_BAD_USAGE, "needs --coeffs");
    REFUSED(attempt(image, "--model fisheye"), CALO_BAD_USAGE, "needs --camera");
    REFUSED(attempt(image, "--camera 0,9,9,9 --coeffs 1"), CALO_BAD_USAGE, "fx and fy");
    REFUSED(attempt(image, "--model ptlens --coeffs 1,2,3,4,5,6"), CALO_BAD_USAGE, "at most 5");
    REFUSED(attempt(image, "--ca 1.001"), CALO_BAD_USAGE, "scales of red and blue");
    REFUSED(attempt(image, "--ca auto --inverse"), CALO_BAD_USAGE, "cannot measure");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pixels_come_from_where_opencvs_model_says, 0, 2);
    tcase_add_loop_test(tests, no_distortion_changes_nothing, 0, 3);
    tcase_add_loop_test(tests, correcting_undoes_the_inverse, 0, 3);
    tcase_add_loop_test(tests, a_crop_is_never_empty_or_mirrored_and_wastes_no_room, 0,
                        CALO_COUNT(hard_lenses));
    tcase_add_test(tests, gaps_are_black_or_transparent);
    tcase_add_loop_test(tests, a_crop_or_a_turn_is_corrected_as_part_of_the_whole, 0, 2);
    tcase_add_test(tests, faults_can_be_corrected_one_after_another);
    tcase_add_test(tests, nothing_is_corrected_twice);
    tcase_add_test(tests, fringes_are_measured_without_any_lens);
    tcase_add_test(tests, a_picture_without_edges_is_left_alone);
    tcase_add_test(tests, strong_fringes_leave_no_coloured_border);
    tcase_add_loop_test(tests, a_highlight_gets_no_dark_rim, 0, 2);
    tcase_add_test(tests, hidden_colour_does_not_bleed);
    tcase_add_test(tests, options_that_make_no_sense_are_refused);
}
