#include <lcms2.h>

#include "core/profile.h"
#include "core/space.h"
#include "support/parts.h"

static calo_space space_of(const calo_blob *profile)
{
    calo_space space;
    OK(calo_space_from_profile(ctx, profile, &space));
    keep(space.profile);
    keep(space.curve.table);
    return space;
}

static const calo_blob *profile_of(const calo_space *space, int colours)
{
    const calo_blob *profile = NULL;
    OK(calo_space_to_profile(ctx, space, colours, &profile));
    return keep(profile);
}

/* A screen's profile, with a gamma for each colour. */
static calo_space monitor(double red, double green, double blue)
{
    cmsToneCurve *curves[] = {cmsBuildGamma(NULL, red), cmsBuildGamma(NULL, green),
                              cmsBuildGamma(NULL, blue)};
    cmsCIExyYTRIPLE primaries = {{0.66, 0.33, 1}, {0.28, 0.65, 1}, {0.14, 0.07, 1}};
    cmsHPROFILE built = cmsCreateRGBProfile(&(cmsCIExyY){0.3127, 0.329, 1}, &primaries, curves);
    uint8_t bytes[4096];
    cmsUInt32Number size = sizeof bytes;
    ck_assert(cmsSaveProfileToMem(built, bytes, &size));
    cmsCloseProfile(built);
    cmsFreeToneCurveTriple(curves);
    const calo_blob *profile = NULL;
    OK(calo_blob_new(ctx, bytes, size, &profile));
    return space_of(keep(profile));
}

START_TEST(srgb_has_the_published_luminance)
{
    calo_space srgb = calo_space_named(CALO_SRGB);
    calo_luminance y = calo_space_luminance(&srgb);
    ck_assert_double_lt(
        fabs(y.weight[0] - 0.2126) + fabs(y.weight[1] - 0.7152) + fabs(y.weight[2] - 0.0722), 2e-4);
}
END_TEST

START_TEST(srgb_red_has_the_published_place_in_display_p3)
{
    calo_image *red = flat_picture(1, 1, 3, CALO_U16, 0);
    set_sample(red, 0, 0, 0, 1);
    calo_space p3 = calo_space_named(CALO_DISPLAY_P3);
    calo_image *wide = converted(red, (calo_conversion){.space = &p3});
    const double expected[] = {0.9175, 0.2003, 0.1386};
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(sample_at(wide, 0, 0, c), expected[c], 3e-4);
}
END_TEST

START_TEST(a_space_returns_from_its_own_profile)
{
    calo_space named = calo_space_named(_i);
    const calo_blob *profile = profile_of(&named, 3), *again = profile_of(&named, 3);
    ck_assert(profile->size == again->size && memcmp(profile->data, again->data, again->size) == 0);
    calo_space read = space_of(profile), grey = space_of(profile_of(&named, 1));
    ck_assert(!read.approximate && !read.curve.table && calo_space_equal(&read, &named));
    ck_assert(calo_curve_equal(&grey.curve, &named.curve));
    for (int other = 0; other <= CALO_REC2020; other++)
        ck_assert_int_eq(calo_space_is(&read, other), other == _i);
}
END_TEST

START_TEST(conversions_agree_with_little_cms)
{
    calo_space from = monitor(1.8, _i ? 2.2 : 1.8, _i ? 2.5 : 1.8),
               to = calo_space_named(CALO_REC2020);
    ck_assert_int_eq(from.approximate, _i);
    calo_image *image = noise_picture(33, 9, 4, CALO_F32, 1),
               *expected = flat_picture(33, 9, 4, CALO_F32, 0);
    calo_image_set_space(image, &from);
    calo_image_set_space(expected, &to);
    OK(calo_profile_transform(ctx, image, from.profile, expected));
    ck_assert_double_lt(worst_error(converted(image, (calo_conversion){.space = &to}), expected),
                        1e-3);
}
END_TEST

static float odd_curve(const void *data, float stored)
{
    (void)data;
    return (exp2f(6 * stored) - 1) / 63;
}

START_TEST(a_tabulated_curve_survives_a_profile_and_linear_light)
{
    calo_space space = calo_space_named(CALO_SRGB), linear = calo_space_named(CALO_LINEAR_SRGB);
    OK(calo_curve_tabulate(ctx, odd_curve, NULL, &space.curve));
    keep(space.curve.table);
    space = space_of(profile_of(&space, 3));
    ck_assert_float_eq_tol(calo_curve_decode(&space.curve, 0.5f), 7 / 63.f, 1e-4f);
    calo_image *image = noise_picture(40, 20, 3, CALO_U8, 2);
    calo_image_set_space(image, &space);
    calo_image *light = converted(image, (calo_conversion){CALO_F32, .space = &linear});
    ck_assert_double_eq(
        worst_error(converted(light, (calo_conversion){CALO_U8, .space = &space}), image), 0);
}
END_TEST

START_TEST(alpha_is_removed_over_white_in_linear_light)
{
    calo_image *veil = flat_picture(1, 1, 2, CALO_U8, 0);
    set_sample(veil, 0, 0, 1, 128 / 255.0);
    calo_image *flat = converted(veil, (calo_conversion){.channels = 3});
    ck_assert_double_eq(worst_error(flat, flat_picture(1, 1, 3, CALO_U8, 187 / 255.0)), 0);
}
END_TEST

START_TEST(a_conversion_to_the_same_form_shares_the_pixels)
{
    calo_image *image = noise_picture(5, 5, 3, CALO_U8, 3);
    calo_space srgb = calo_space_named(CALO_SRGB);
    srgb = space_of(profile_of(&srgb, 3));
    ck_assert_ptr_eq(converted(image, (calo_conversion){.space = &srgb})->pixels, image->pixels);
}
END_TEST

START_TEST(a_damaged_profile_is_refused)
{
    calo_space space = calo_space_named(CALO_SRGB);
    const calo_blob *cut = NULL;
    OK(calo_blob_new(ctx, profile_of(&space, 3)->data, 200, &cut));
    REFUSED(calo_space_from_profile(ctx, keep(cut), &space), CALO_BAD_INPUT, "damaged");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, srgb_has_the_published_luminance);
    tcase_add_test(tests, srgb_red_has_the_published_place_in_display_p3);
    tcase_add_loop_test(tests, a_space_returns_from_its_own_profile, 0, CALO_REC2020 + 1);
    tcase_add_loop_test(tests, conversions_agree_with_little_cms, 0, 2);
    tcase_add_test(tests, a_tabulated_curve_survives_a_profile_and_linear_light);
    tcase_add_test(tests, alpha_is_removed_over_white_in_linear_light);
    tcase_add_test(tests, a_conversion_to_the_same_form_shares_the_pixels);
    tcase_add_test(tests, a_damaged_profile_is_refused);
}
