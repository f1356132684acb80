#include "core/random.h"
#include "math/blur.h"
#include "math/distance.h"
#include "support/planes.h"

static calo_plane distance_of(const calo_image *mask, float limit)
{
    calo_plane distance;
    OK(CALO_DISPATCH(calo_signed_distance)(ctx, mask, limit, &distance));
    keep(distance.storage);
    return distance;
}

/* By trying every pair of neighbours that the outline passes between. */
static double searched_distance(const calo_image *mask, int x, int y, double limit)
{
    double least = limit;
    for (int i = 0; i < mask->width * mask->height; i++)
        for (int down = 0; down < 2; down++) {
            int u = i % mask->width, v = i / mask->width, across = !down;
            if (u + across == mask->width || v + down == mask->height)
                continue;
            double a = sample_at(mask, u, v, 0), b = sample_at(mask, u + across, v + down, 0);
            double t = (a - 0.5) / (a - b);
            if ((a >= 0.5) != (b >= 0.5))
                least = fmin(least, hypot(u + t * across - x, v + t * down - y));
        }
    return sample_at(mask, x, y, 0) >= 0.5 ? least : -least;
}

static double worst_distance_error(const calo_image *mask, float limit)
{
    calo_plane distance = distance_of(mask, limit);
    double worst = 0;
    for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x++)
            worst = worse(worst, calo_row(distance, y)[x] - searched_distance(mask, x, y, limit));
    return worst;
}

static const struct {
    int width, height;
    float sigma, limit;
} blobs[] = {{1, 1, 0, 9},    {1, 70, 2, 99},    {70, 1, 2, 99},  {19, 17, 0, 99},
             {41, 35, 5, 99}, {41, 35, 5, 2.5f}, {41, 35, 5, 500}};

START_TEST(it_agrees_with_a_full_search)
{
    const calo_image *noise = noise_picture(blobs[_i].width, blobs[_i].height, 1, CALO_F32, 3);
    const calo_image *mask = flat_picture(noise->width, noise->height, 1, CALO_F32, 0);
    OK(CALO_DISPATCH(calo_blur_image)(ctx, (calo_view){noise}, blobs[_i].sigma, (calo_view){mask}));
    ck_assert_double_lt(worst_distance_error(mask, blobs[_i].limit), 1e-4);
}

/* A short limit is met tile by tile, and a long one across the whole picture. */
START_TEST(a_short_limit_only_cuts_the_distances_off)
{
    const float limit = (float[]){1, 7.5f, 30}[_i];
    calo_image *mask = flat_picture(600, 400, 1, CALO_F32, 0.1);
    for (int i = 0; i < 40; i++)
        set_sample(mask, calo_random_below(1, i, 300), calo_random_below(2, i, 400), 0, 0.9);
    const calo_plane near = distance_of(mask, limit), far = distance_of(mask, 1000);
    double worst = 0;
    for (int y = 0; y < 400; y++)
        for (int x = 0; x < 600; x++)
            worst = worse(worst, calo_row(near, y)[x] - fmaxf(calo_row(far, y)[x], -limit));
    ck_assert_double_lt(worst, 1e-4);
}

START_TEST(a_pixel_of_exactly_half_grey_is_on_the_outline)
{
    calo_image *mask = flat_picture(40, 20, 1, CALO_F32, 0);
    set_sample(mask, 7, 5, 0, 0.5);
    ck_assert_double_lt(worst_distance_error(mask, 100), 1e-4);
}

START_TEST(a_mask_without_an_outline_is_at_the_limit)
{
    ck_assert_float_eq(calo_row(distance_of(flat_picture(9, 9, 1, CALO_U8, 1), 50), 0)[0], 50);
    ck_assert_float_eq(calo_row(distance_of(flat_picture(9, 9, 1, CALO_U8, 0), 50), 8)[8], -50);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_agrees_with_a_full_search, 0, CALO_COUNT(blobs));
    tcase_add_loop_test(tests, a_short_limit_only_cuts_the_distances_off, 0, 3);
    tcase_add_test(tests, a_pixel_of_exactly_half_grey_is_on_the_outline);
    tcase_add_test(tests, a_mask_without_an_outline_is_at_the_limit);
}
