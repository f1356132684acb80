#include "core/mend.h"
#include "support/test.h"

/* Its samples are their columns' numbers. */
static calo_image *ramp(void)
{
    calo_image *image = flat_picture(12, 9, 2, CALO_F32, 1);
    for (int i = 0; i < 12 * 9; i++)
        set_sample(image, i % 12, i / 12, 0, i % 12);
    return image;
}

static const calo_image *mended(const calo_image *image)
{
    calo_image *result;
    OK(calo_image_mend(ctx, image, &result));
    return keep(result);
}

START_TEST(a_sound_picture_is_not_copied)
{
    const calo_image *image = ramp();
    ck_assert_ptr_eq(mended(image)->pixels, image->pixels);
}
END_TEST

START_TEST(a_lone_sample_takes_after_its_neighbours)
{
    const double wild[] = {NAN, INFINITY, -INFINITY, 1e30};
    calo_image *image = ramp();
    set_sample(image, 5, 0, 0, wild[_i]);
    ck_assert_double_eq(worst_error(mended(image), ramp()), 0);
}
END_TEST

START_TEST(the_heart_of_a_sun_is_the_brightest_light_and_that_of_a_hole_stays_unknown)
{
    calo_image *image = ramp();
    for (int i = 0; i < 9; i++) {
        set_sample(image, 1 + i % 3, 1 + i / 3, 0, INFINITY);
        set_sample(image, 6 + i % 3, 1 + i / 3, 0, NAN);
    }
    const calo_image *result = mended(image);
    ck_assert_double_eq(sample_at(result, 2, 2, 0), 11);
    ck_assert_double_eq(sample_at(result, 3, 2, 0), 4);
    ck_assert_double_nan(sample_at(result, 7, 2, 0));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_sound_picture_is_not_copied);
    tcase_add_loop_test(tests, a_lone_sample_takes_after_its_neighbours, 0, 4);
    tcase_add_test(tests,
                   the_heart_of_a_sun_is_the_brightest_light_and_that_of_a_hole_stays_unknown);
}
