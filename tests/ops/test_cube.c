#include "adjusting.h"
#include "core/text.h"

#define IDENTITY "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"

static calo_image *look_up(const calo_image *image, const char *cube)
{
    calo_adjust_params params = calo_adjust_defaults();
    params.lut = cube;
    return adjust_with(image, params).image;
}

START_TEST(a_linear_table_gives_its_matrix)
{
    char cube[8192] = "LUT_3D_SIZE 5\n";
    for (int b = 0; b < 5; b++)
        for (int g = 0; g < 5; g++)
            for (int r = 0; r < 5; r++)
                calo_append(cube, sizeof cube, "%g %g %g\n", g / 4.0, (r + b) / 8.0, 1 - r / 4.0);
    const calo_image *noise = noise_picture(70, 30, 4, CALO_U8 + _i, 1);
    SAME(look_up(noise, cube), adjust(noise, "--matrix 0,1,0,0,.5,0,.5,0,-1,0,0,1"),
         _i ? 2e-5 : 1.01 / 255);
}

/* With only the white corner lit, tetrahedra give the least of the colours; cubes, their product.
 */
START_TEST(interpolation_is_tetrahedral)
{
    const char *cube = "LUT_3D_SIZE 2\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n1 1 1\n";
    SAME(look_up(rgb(0.5, 0.5, 0.5), cube), rgb(0.5, 0.5, 0.5), 0);
    SAME(look_up(rgb(0.9, 0.3, 0.6), cube), rgb(0.3, 0.3, 0.3), 0);
}

START_TEST(curves_domains_and_shapers_are_honoured)
{
    const calo_image *in = rgb(0.25, 0.5, 0.75);
    SAME(look_up(in, "LUT_1D_SIZE 3\n0 0 1\n1 0.2 0.5\n1 1 0\n"), rgb(0.5, 0.2, 0.25), 1e-4);
    SAME(look_up(in, "LUT_3D_SIZE 2\nDOMAIN_MIN -0.25 0 0\nDOMAIN_MAX 0.75 2 0.5\n" IDENTITY),
         rgb(0.5, 0.25, 1), 1e-4);
    SAME(look_up(in, "LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0.5 1\n" IDENTITY), rgb(0, 0, 0.5), 1e-4);
    SAME(look_up(in, "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 2\n"
                     "LUT_3D_INPUT_RANGE 0 4\n4 4 4\n0 0 0\n" IDENTITY),
         rgb(0.875, 0.75, 0.625), 1e-4);
}

START_TEST(video_range_is_honoured)
{
    const calo_image *full = rgb(0, 0.5, 1), *video = rgb(64 / 1023., 502 / 1023., 940 / 1023.);
    SAME(look_up(full, "LUT_IN_VIDEO_RANGE\nLUT_3D_SIZE 2\n" IDENTITY), video, 1e-4);
    SAME(look_up(video, "LUT_OUT_VIDEO_RANGE\nLUT_3D_SIZE 2\n" IDENTITY), full, 1e-4);
}

START_TEST(strength_goes_part_of_the_way_and_grey_takes_colour)
{
    calo_adjust_params params = options("--lut-strength 0.25");
    params.lut = "LUT_1D_SIZE 2\n1 0 0\n1 0 0\n";
    SAME(adjust_with(flat_picture(1, 1, 1, CALO_U16, 0.4), params).image, rgb(0.55, 0.3, 0.3),
         1e-4);
}

START_TEST(radiance_passes_beyond_the_domain)
{
    const calo_image *light = colour(CALO_F32, 80, 0.5, -0.2);
    SAME(look_up(light, "LUT_3D_SIZE 2\n" IDENTITY), light, 1e-3);
}

START_TEST(files_are_read_as_people_save_them)
{
    const char *forms[] = {
        "# a\r\nTITLE \"#1, 2\"\r\n\r\nLUT_1D_SIZE 2\r\n0 0.5 1\r\n1 0.5 0\r\n\r\n",
        "lut_1d_size\t2\r\t0\t.5\t1.\r+1  5e-1  -0",
        "LUT_1D_SIZE 2 # two\n0, 0.5, 1 # black\n# between\n1,0.5,0,\n",
        "LUT_1D_SIZE 2\nDOMAIN_MAX 1,0 1,0 1,0\n0,0 0,5 1,0\n1 0,5 0\n",
        "LUT_1D_SIZE;2;\n;;\n0;0,5;1\n1;0,5;0\n;;\n",
        "NUCODA_3D_CUBE 3\nLUT_1D_SIZE 2\n0 0.5 1\n1 0.5 0\n",
    };
    SAME(look_up(rgb(0.25, 0.25, 0.25), forms[_i]), rgb(0.25, 0.5, 0.75), 1e-4);
}

START_TEST(damage_is_named)
{
    const char *wrong[][2] = {
        {"", "no LUT_3D_SIZE"},
        {IDENTITY, "no LUT_3D_SIZE"},
        {"LUT_3D_SIZE 1\n0 0 0\n", "from 2 to 256"},
        {"LUT_3D_SIZE 2.5\n" IDENTITY, "whole number"},
        {"LUT_3D_SIZE 256\n" IDENTITY, "cut short"},
        {"LUT_3D_SIZE 3\n" IDENTITY, "27 rows"},
        {"LUT_1D_SIZE 2\n" IDENTITY, "line 4 follows"},
        {"LUT_1D_SIZE 2\nLUT_1D_SIZE 3\n", "line 2 gives LUT_1D_SIZE again"},
        {"LUT_1D_SIZE 2\n0 0\n1 1 1\n", "line 2 needs 3 numbers"},
        {"LUT_1D_SIZE 2\n0 0 0\n1 nan 1\n", "line 3"},
        {"LUT_1D_SIZE 2\n0 0 0\n1 1e30 1\n", "line 3"},
        {"LUT_1D_SIZE 2\n0 0 0\n1 0,5\n", "line 3"},
        {"LUT_3D_SIZE 2\nDOMAIN_MIN 0 1 0\n" IDENTITY, "above the minimum"},
        {"LUT_3D_SIZE 2\nDOMIAN_MAX 2 2 2\n" IDENTITY, "did you mean 'DOMAIN_MAX'"},
    };
    calo_adjust_params params = calo_adjust_defaults();
    calo_result result;
    for (int i = 0; i < CALO_COUNT(wrong); i++) {
        params.lut = wrong[i][0];
        REFUSED(calo_adjust(ctx, rgb(0, 0, 0), &params, &result), CALO_BAD_INPUT, wrong[i][1]);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_linear_table_gives_its_matrix, 0, 2);
    tcase_add_test(tests, interpolation_is_tetrahedral);
    tcase_add_test(tests, curves_domains_and_shapers_are_honoured);
    tcase_add_test(tests, video_range_is_honoured);
    tcase_add_test(tests, strength_goes_part_of_the_way_and_grey_takes_colour);
    tcase_add_test(tests, radiance_passes_beyond_the_domain);
    tcase_add_loop_test(tests, files_are_read_as_people_save_them, 0, 6);
    tcase_add_test(tests, damage_is_named);
}
