#include <stdlib.h>

#include "math/homography.h"
#include "ops/warping.h"
#include "support/bracket.h"

#define DEGREE (M_PI / 180)

static double estimate(const calo_result *result, const char *option)
{
    const char *found = strstr(result->estimates, option);
    ck_assert_msg(found, "no %s in '%s'", option, result->estimates);
    return strtod(found + strlen(option), NULL);
}

/* A tiled corridor, at an angle to a camera that is held as given. */
static double corridor_along(double x, double y, double z)
{
    const double turned[3] = {0.8 * x + 0.6 * z, y, 0.8 * z - 0.6 * x};
    const double reach = fmax(fabs(turned[0]), fabs(turned[2]));
    int tile = 0;
    for (int k = 0; k < 3; k++)
        tile += (int)floor(turned[k] / reach * 5.5 + 0.25);
    return tile & 1 ? 0.1 : 0.5;
}

static double sea_along(double x, double y, double z)
{
    return y > 0.1 * z + 0 * x ? 0.1 : 0.6;
}

static calo_image *photographed(double (*scene)(double x, double y, double z), double pitch,
                                double roll, double millimetres)
{
    const double focal = millimetres / 43.267 * 500;
    const double cp = cos(pitch * DEGREE), sp = sin(pitch * DEGREE);
    const double cr = cos(roll * DEGREE), sr = sin(roll * DEGREE);
    calo_image *image = flat_picture(400, 300, 1, CALO_F32, 0);
    for (int i = 0; i < 400 * 300; i++) {
        const int column = i % 400, row = i / 400;
        double sum = 0;
        for (int k = 0; k < 8; k++) {
            const double u = column - 200 + (k + 0.5) / 8, v = row - 150 + (k * 3 % 8 + 0.5) / 8;
            const double x = cr * u - sr * v, y = sr * u + cr * v;
            sum += scene(x, cp * y - sp * focal, sp * y + cp * focal);
        }
        set_sample(image, column, row, 0, sum / 8);
    }
    return image;
}

START_TEST(the_pose_and_the_focal_length_are_found)
{
    const double *truth = (const double[][3]){{14, 3, 20}, {-9, -6, 28}, {22, 0, 40}}[_i];
    const calo_result result =
        warp_result(photographed(corridor_along, truth[0], truth[1], truth[2]), "--upright");
    ck_assert_double_eq_tol(estimate(&result, "--pitch"), truth[0], 0.6);
    ck_assert_double_eq_tol(estimate(&result, "--roll"), truth[1], 0.05);
    ck_assert_double_eq_tol(estimate(&result, "--focal"), truth[2], 0.04 * truth[2]);

    const calo_result again = warp_result(result.image, "--upright");
    ck_assert_double_eq_tol(estimate(&again, "--pitch"), 0, 0.15);
    ck_assert_double_eq_tol(estimate(&again, "--roll"), 0, 0.05);
}
END_TEST

START_TEST(exif_gives_the_focal_length_even_after_a_crop)
{
    calo_image *image = photographed(corridor_along, 12, 2, 24);
    image->meta.shot = (calo_shot){.focal_length = 16, .crop_factor = 1.5};
    const calo_result result = warp_result(warped(image, "--crop 0,0,300,200"), "--upright");
    ck_assert_double_eq(estimate(&result, "--focal"), 24);
    ck_assert_double_eq_tol(estimate(&result, "--pitch"), 12, 0.15);
    ck_assert_double_eq_tol(estimate(&result, "--roll"), 2, 0.1);
}
END_TEST

START_TEST(the_estimates_give_the_same_picture_again)
{
    const calo_image *image = photographed(corridor_along, 7, -2, 35);
    const calo_result result = warp_result(image, "--upright");
    ck_assert_int_eq(result.image->channels, 1);
    ck_assert_double_eq(worst_error(warped(image, result.estimates), result.image), 0);
}
END_TEST

/* A level picture, as a camera that was pitched and rolled would have seen it. */
static calo_image *tilted(const calo_image *level, double pitch, double roll)
{
    const double f = 28 / 43.267 * 500, c = cos(pitch * DEGREE), s = sin(pitch * DEGREE);
    const calo_homography to_rays = calo_homography_scale_shift(1 / f, -199.5 / f, -149.5 / f);
    const calo_homography back = calo_homography_scale_shift(f, 199.5, 149.5);
    const calo_homography tilt = {{{1, 0, 0}, {0, c, s}, {0, -s, c}}};
    calo_homography map = calo_homography_compose(&to_rays, &tilt);
    map = calo_homography_compose(&map, &back);
    char options[256] = "";
    calo_append(options, sizeof options, "--fit none --rotate %g --matrix ", -roll);
    for (int i = 0; i < 9; i++)
        calo_append(options, sizeof options, "%s%.9g", i ? "," : "", map.m[i / 3][i % 3]);
    return warped(level, options);
}

START_TEST(the_sample_room_is_stood_upright)
{
    const calo_image *level = room_radiance(400, 300, SCENE_DRAFT);
    const double poses[][2] = {{8, 3}, {-12, -2}, {15, -7}};
    for (int i = 0; i < CALO_COUNT(poses); i++) {
        const calo_result result =
            warp_result(tilted(level, poses[i][0], poses[i][1]), "--upright --focal 28");
        ck_assert_double_eq_tol(estimate(&result, "--pitch"), poses[i][0], 0.5);
        ck_assert_double_eq_tol(estimate(&result, "--roll"), poses[i][1], 0.2);
    }
}
END_TEST

START_TEST(a_horizon_alone_is_levelled)
{
    const double roll = _i ? 8 : -3.5;
    const calo_result result = warp_result(photographed(sea_along, 0, roll, 28), "--upright");
    ck_assert_double_eq(estimate(&result, "--pitch"), 0);
    ck_assert_double_eq_tol(estimate(&result, "--roll"), roll, 0.03);
}
END_TEST

/* It runs out of the picture at the bottom, two thirds of the way across. */
static double path_along(double x, double y, double z)
{
    return y > 0.44 * z + 0.13 * x ? 0.6 : 0.1;
}

START_TEST(a_slanting_path_is_no_horizon)
{
    const calo_image *image = photographed(path_along, 0, 0, 28);
    ck_assert_double_eq(worst_error(warped(image, "--upright"), image), 0);
}
END_TEST

static double rings_along(double x, double y, double z)
{
    return 0.5 + 0.4 * sin(hypot(x, y) / z * 60);
}

START_TEST(a_picture_without_lines_is_left_alone)
{
    const calo_image *image = _i == 0   ? noise_picture(400, 300, 3, CALO_U8, 1)
                              : _i == 1 ? flat_picture(400, 300, 1, CALO_U8, 0)
                                        : photographed(rings_along, 10, 5, 28);
    ck_assert_double_eq(worst_error(warped(image, "--upright"), image), 0);
    ck_assert_ptr_nonnull(strstr(notices, "no convincing"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_pose_and_the_focal_length_are_found, 0, 3);
    tcase_add_test(tests, exif_gives_the_focal_length_even_after_a_crop);
    tcase_add_test(tests, the_estimates_give_the_same_picture_again);
    tcase_add_test(tests, the_sample_room_is_stood_upright);
    tcase_add_loop_test(tests, a_horizon_alone_is_levelled, 0, 2);
    tcase_add_test(tests, a_slanting_path_is_no_horizon);
    tcase_add_loop_test(tests, a_picture_without_lines_is_left_alone, 0, 3);
}
