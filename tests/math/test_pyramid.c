#include "math/pyramid.h"

#include <stdlib.h>

#include "math/mix.h"
#include "math/shrink.h"
#include "support/planes.h"

static const int sizes[][2] = {{1, 1}, {2, 3}, {5, 1}, {33, 18}, {64, 7}, {2101, 5}};

static const double kernel[] = {1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};

START_TEST(reducing_is_the_five_tap_filter)
{
    const int width = sizes[_i][0], height = sizes[_i][1];
    CALO_SCOPED calo_pyramid pyramid = {0};
    OK(CALO_DISPATCH(calo_pyramid_of)(ctx, noise_plane(width, height, 1), 2, &pyramid));
    const calo_plane fine = pyramid.level[0], coarse = pyramid.level[1];
    double worst = 0;
    for (int y = 0; y < coarse.height; y++)
        for (int x = 0; x < coarse.width; x++) {
            double sum = 0;
            for (int k = 0; k < 25; k++)
                sum += kernel[k / 5] * kernel[k % 5] *
                       calo_row(fine, calo_mirror(2 * y + k / 5 - 2,
                                                  height))[calo_mirror(2 * x + k % 5 - 2, width)];
            worst = worse(worst, calo_row(coarse, y)[x] - sum);
        }
    ck_assert_double_lt(worst, 1e-6);
}
END_TEST

static double expanded_at(calo_plane coarse, int x, int y)
{
    double sum = 0;
    for (int k = 0; k < 25; k++) {
        int u = abs(x + k % 5 - 2), v = abs(y + k / 5 - 2);
        if (u % 2 == 0 && v % 2 == 0)
            sum += 4 * kernel[k / 5] * kernel[k % 5] *
                   calo_row(coarse, calo_mini(v / 2, coarse.height -
                                                         1))[calo_mini(u / 2, coarse.width - 1)];
    }
    return sum;
}

static void expand_tile(calo_tile *tile, const void *data)
{
    const calo_plane *planes = data;
    calo_plane_copy(CALO_DISPATCH(calo_expanded)(tile, (calo_patch){planes[0]}, tile->area),
                    calo_plane_crop(planes[1], tile->area));
}

static void expand(calo_plane coarse, calo_plane fine)
{
    OK(calo_tiles(ctx,
                  &(calo_job){fine.width, fine.height, expand_tile, (calo_plane[]){coarse, fine}}));
}

/* Expands an area that starts at odd coordinates, from no more than its source. */
static void expand_part(calo_tile *tile, const void *data)
{
    const calo_plane *planes = data, coarse = planes[0];
    calo_rect part = calo_rect_clip((calo_rect){3, 1, 45, 4}, planes[1].width, planes[1].height);
    if (part.width == 0 || part.height == 0)
        return;
    calo_patch source = calo_patch_crop((calo_patch){coarse},
                                        calo_expand_source(part, coarse.width, coarse.height));
    calo_plane_copy(CALO_DISPATCH(calo_expanded)(tile, source, part),
                    calo_plane_crop(planes[1], part));
}

START_TEST(expanding_is_its_transpose_whole_or_in_part)
{
    const int width = sizes[_i][0], height = sizes[_i][1];
    calo_plane fine = noise_plane(width, height, 1),
               coarse = noise_plane((width + 1) / 2, (height + 1) / 2, 2);
    expand(coarse, fine);
    OK(calo_tiles(ctx, &(calo_job){1, 1, expand_part, (calo_plane[]){coarse, fine}}));
    double worst = 0;
    for (int i = 0; i < width * height; i++)
        worst = worse(worst, calo_row(fine, i / width)[i % width] -
                                 expanded_at(coarse, i % width, i / width));
    ck_assert_double_lt(worst, 1e-6);
}
END_TEST

START_TEST(a_laplacian_pyramid_collapses_to_its_picture)
{
    calo_plane picture = noise_plane(70, 45, 1), base = noise_plane(70, 45, 1);
    CALO_SCOPED calo_pyramid pyramid = {0};
    const int levels = CALO_DISPATCH(calo_pyramid_depth)(70, 45, 1);
    OK(CALO_DISPATCH(calo_pyramid_of)(ctx, base, levels, &pyramid));
    ck_assert_int_eq(pyramid.level[levels - 1].height, 1);
    for (int l = 0; l + 1 < levels; l++) {
        calo_plane level = pyramid.level[l], smooth = noise_plane(level.width, level.height, 1);
        expand(pyramid.level[l + 1], smooth);
        OK(CALO_DISPATCH(calo_plane_mix)(ctx, (calo_mix){1, level, -1, smooth}, level));
    }
    OK(CALO_DISPATCH(calo_pyramid_collapse)(ctx, &pyramid));
    OK(CALO_DISPATCH(calo_plane_mix)(ctx, (calo_mix){1, base, -1, picture, 2}, base));
    double squares;
    OK(CALO_DISPATCH(calo_plane_dot)(ctx, base, base, &squares));
    ck_assert_double_eq_tol(squares, 4 * 70 * 45, 0.01);
}
END_TEST

START_TEST(a_small_copy_holds_the_means_of_squares)
{
    calo_image *image = noise_picture(101, 23, 2, CALO_U8, 1), *small = NULL;
    OK(CALO_DISPATCH(calo_shrink)(ctx, (calo_view){image}, _i, &small));
    keep(small);
    double worst = 0;
    for (int y = 0; y < small->height; y++)
        for (int x = 0; x < small->width; x++) {
            calo_rect square = calo_shrink_source((calo_rect){x, y, 1, 1}, _i, 101, 23);
            double sum = 0;
            for (int k = 0; k < square.width * square.height; k++)
                sum += sample_at(image, square.x + k % square.width, square.y + k / square.width,
                                 x % 2);
            worst =
                worse(worst, sample_at(small, x, y, x % 2) - sum / square.width / square.height);
        }
    ck_assert_double_lt(worst, 1e-6);
}
END_TEST

static void measure_enlargement(calo_tile *tile, const void *data)
{
    const int factor = *(const int *)data;
    calo_plane small = calo_tile_plane(tile, 30, 4);
    for (int i = 0; i < 30 * 4; i++)
        calo_row(small, i / 30)[i % 30] = (float)(i % 30 + 2 * (int)(i / 30));
    calo_rect area = {-23, -23, 30 * factor + 30, 4 * factor + 30};
    calo_plane large = CALO_DISPATCH(calo_enlarged)(tile, small, factor, area);
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++) {
            float u = calo_clampf(((float)(area.x + x) + 0.5f) / (float)factor - 0.5f, 0, 29);
            float v = calo_clampf(((float)(area.y + y) + 0.5f) / (float)factor - 0.5f, 0, 3);
            tile->sums[0] = worse(tile->sums[0], calo_row(large, y)[x] - (u + 2 * v));
        }
}

START_TEST(enlarging_a_ramp_gives_the_ramp_and_repeats_its_edges)
{
    double worst;
    OK(calo_tiles(ctx,
                  &(calo_job){1, 1, measure_enlargement, &_i, .sums = &worst, .sum_count = 1}));
    ck_assert_double_lt(worst, 1e-4);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reducing_is_the_five_tap_filter, 0, CALO_COUNT(sizes));
    tcase_add_loop_test(tests, expanding_is_its_transpose_whole_or_in_part, 0, CALO_COUNT(sizes));
    tcase_add_test(tests, a_laplacian_pyramid_collapses_to_its_picture);
    tcase_add_loop_test(tests, a_small_copy_holds_the_means_of_squares, 1, 13);
    tcase_add_loop_test(tests, enlarging_a_ramp_gives_the_ramp_and_repeats_its_edges, 1, 8);
}
