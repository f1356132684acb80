#include <calotype/devignette.h>

#include "ops/lens/devignette/evidence.h"
#include "ops/lens/profile.h"
#include "ops/shaded.h"

static const char *measure(const calo_image *const *photos, int count, const char *profile)
{
    calo_result result;
    OK(calo_vignetting(ctx, (calo_frames){photos, count}, &(calo_vignetting_params){profile},
                       &result));
    return (const char *)((const calo_blob *)keep(result.text))->data;
}

static double corner_stops(const char *profile)
{
    calo_lens lens;
    OK(calo_lens_from_json(ctx, profile, &lens));
    return calo_stops_lost(&lens.vignetting, 1);
}

START_TEST(a_set_outvotes_a_misleading_photograph_and_its_profile_corrects_another)
{
    const calo_image *photos[6] = {patchwork(150, 100, CALO_U8, 3.5, 1)};
    for (int i = 1; i < CALO_COUNT(photos); i++)
        photos[i] =
            i % 2 ? patchwork(150, 100, CALO_U8, 1.2, i) : patchwork(120, 180, CALO_U16, 1.2, i);
    calo_devignette_params params = calo_devignette_defaults();
    params.profile = measure(photos, CALO_COUNT(photos), NULL);
    calo_result result;
    OK(calo_devignette(ctx, patchwork(90, 60, CALO_U16, 1.2, 9), &params, &result));
    ck_assert_double_lt(worst_error(keep_result(&result), patchwork(90, 60, CALO_U16, 0, 9)),
                        0.025);
}

START_TEST(one_plain_wall_is_enough)
{
    calo_image *wall = flat_picture(150, 100, 1, CALO_U8, 0);
    for (int y = 0; y < wall->height; y++)
        for (int x = 0; x < wall->width; x++)
            set_light(wall, x, y, 0, 0.5 * cosine_fourth(radius2_at(wall, x, y), 1.7));
    ck_assert_double_eq_tol(corner_stops(measure((const calo_image *[]){wall}, 1, NULL)), 1.7,
                            0.12);
}

START_TEST(the_vignetting_is_added_to_a_profile_that_lacks_it)
{
    const calo_image *photo = patchwork(150, 100, CALO_U8, 1.5, 1);
    calo_lens lens = calo_lens_ideal(600, 400);
    lens.known = CALO_DISTORTION;
    lens.distortion = (calo_distortion){CALO_LENS_BROWN, {-0.25}};
    const calo_blob *text;
    OK(calo_lens_to_json(ctx, &lens, NULL, &text));
    keep(text);
    calo_devignette_params params = calo_devignette_defaults();
    params.profile = (const char *)text->data;
    REFUSED(calo_devignette(ctx, photo, &params, &(calo_result){0}), CALO_BAD_INPUT,
            "holds no vignetting");
    OK(calo_lens_from_json(ctx, measure(&photo, 1, params.profile), &lens));
    ck_assert_int_eq(lens.known, CALO_DISTORTION | CALO_VIGNETTING);
    ck_assert_double_eq(lens.distortion.k[0], -0.25);
}

START_TEST(a_mixed_set_is_noticed_and_a_corrected_photograph_refused)
{
    calo_image *open = patchwork(30, 20, CALO_U8, 2, 1), *shut = patchwork(30, 20, CALO_U8, 0, 2);
    const calo_image *photos[] = {open, shut};
    open->meta.shot.f_number = 2;
    shut->meta.shot.f_number = 8;
    measure(photos, 2, NULL);
    ck_assert_ptr_nonnull(strstr(notices, "differ in focal length or aperture"));
    shut->meta.history.corrected = CALO_VIGNETTING;
    REFUSED(calo_vignetting(ctx, (calo_frames){photos, 2}, NULL, &(calo_result){0}), CALO_BAD_INPUT,
            "already been corrected");
}

/* A gain that fell again towards the corners, or shot up there, would draw a ring. */
START_TEST(every_verdict_darkens_steadily_and_to_about_its_depth)
{
    double fall = 0, miss = 0;
    for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
        for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++) {
            calo_falloff_evidence evidence = {0};
            evidence.support[s][d] = 1000;
            const calo_falloff falloff = calo_evidence_verdict(&evidence);
            for (int i = 0; i < 50; i++)
                fall = fmax(fall, calo_stops_lost(&falloff, i / 50.0) -
                                      calo_stops_lost(&falloff, (i + 1) / 50.0));
            const double depth = calo_falloff_depth((float)d);
            miss = fmax(miss, fabs(calo_stops_lost(&falloff, 1) - depth) - 0.1 * depth);
        }
    ck_assert_double_lt(fall, 0.002);
    ck_assert_double_lt(miss, 0.01);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_set_outvotes_a_misleading_photograph_and_its_profile_corrects_another);
    tcase_add_test(tests, one_plain_wall_is_enough);
    tcase_add_test(tests, the_vignetting_is_added_to_a_profile_that_lacks_it);
    tcase_add_test(tests, a_mixed_set_is_noticed_and_a_corrected_photograph_refused);
    tcase_add_test(tests, every_verdict_darkens_steadily_and_to_about_its_depth);
}
