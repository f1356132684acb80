#include "core/space.h"
#include "io/files.h"

#define THROUGH(image, ...) loaded(saved(image, (calo_save_options){__VA_ARGS__}))
#define TYPE_FOR(image, ...) calo_type_for_saving(image, &(calo_save_options){__VA_ARGS__})

static const double middle_grey = 0.2158605; /* the light of sRGB's 128 */

static calo_status try_saving(const calo_image *image, calo_save_options options)
{
    CALO_SCOPED const calo_blob *file = NULL;
    return calo_save_memory(ctx, image, &options, &file);
}

/* sRGB's pure red, as Display P3 has it. */
static calo_image *p3_red(void)
{
    calo_image *image = loaded(LITERAL("P3 1 1 65535 60128 13126 9081"));
    image->space = calo_space_named(CALO_DISPLAY_P3);
    return image;
}

START_TEST(the_depth_is_the_first_inputs_or_the_nearest)
{
    calo_image *image = flat_picture(1, 1, 3, CALO_U16, 0.5);
    ck_assert_int_eq(THROUGH(image, CALO_FORMAT_PNG)->type, CALO_U16);
    ck_assert_int_eq(THROUGH(image, CALO_FORMAT_PNG, CALO_F32)->type, CALO_U16);
    image->meta.depth = CALO_U8;
    ck_assert_int_eq(THROUGH(image, CALO_FORMAT_TIFF)->type, CALO_U8);
    calo_image *piped = THROUGH(image, CALO_FORMAT_PIPE);
    ck_assert(piped->type == CALO_U16 && piped->meta.depth == CALO_U8);
    image->meta.deep = true;
    ck_assert_int_eq(THROUGH(image, CALO_FORMAT_TIFF)->type, CALO_U16);
    ck_assert_int_eq(THROUGH(image, CALO_FORMAT_TIFF, CALO_U8)->type, CALO_U8);
    ck_assert_int_eq(THROUGH(image, CALO_FORMAT_PNG)->type, CALO_U8);
}
END_TEST

START_TEST(radiance_stays_float_and_linear_where_it_can)
{
    const calo_space p3 = calo_space_named(CALO_DISPLAY_P3);
    const calo_format formats[] = {CALO_FORMAT_TIFF, CALO_FORMAT_PIPE, CALO_FORMAT_HDR};
    calo_image *image = flat_picture(1, 1, 3, CALO_F32, 8);
    image->meta.depth = CALO_U8;
    calo_image *again = THROUGH(image, formats[_i], .space = &p3);
    HAS_SAMPLES(again, 1, 8, 8, 8);
    ck_assert(again->kind == CALO_RADIANCE && calo_same_primaries(&again->space, &p3));
}
END_TEST

START_TEST(radiance_that_fits_is_only_encoded)
{
    calo_image *image = flat_picture(2, 1, 1, CALO_F32, middle_grey);
    set_sample(image, 1, 0, 0, 1.004);
    HAS_SAMPLES(THROUGH(image, CALO_FORMAT_PNG, CALO_U8), 255, 128, 255);
    ck_assert_str_eq(notices, "");
}
END_TEST

START_TEST(radiance_that_is_merged_or_too_bright_is_tone_mapped)
{
    calo_image *image = flat_picture(64, 8, 3, CALO_F32, 0);
    for (int i = 0; i < 64 * 8 * 3; i++)
        ((float *)image->pixels)[i] = exp2f((float)(i / 3 % 64) / 8) * (_i ? 1e-7f : 2);
    image->meta.merged = _i;
    calo_image *mapped = THROUGH(image, CALO_FORMAT_PPM, CALO_U8);
    ck_assert_double_gt(sample_at(mapped, 48, 4, 1), sample_at(mapped, 16, 4, 1) + 0.1);
    ck_assert_ptr_nonnull(strstr(notices, "tone mapped"));
    ck_assert_int_eq(calo_context_settings(ctx)->type, CALO_TYPE_AUTO);
}
END_TEST

START_TEST(display_pictures_are_linearised_for_float_formats)
{
    calo_image *image = loaded(LITERAL("P2 1 1 255 128"));
    HAS_SAMPLES(THROUGH(image, CALO_FORMAT_PFM), 1, middle_grey);
    HAS_SAMPLES(THROUGH(image, CALO_FORMAT_TIFF, CALO_F32, .strip = CALO_STRIP_ALL), 1,
                middle_grey);
    calo_image *tagged = THROUGH(image, CALO_FORMAT_TIFF, CALO_F32);
    HAS_SAMPLES(tagged, 255, 128);
    ck_assert_int_eq(tagged->kind, CALO_DISPLAY);
}
END_TEST

START_TEST(assumed_values_are_written_as_they_are_even_after_a_pipe)
{
    calo_image *image = loaded_with(LITERAL("P2 1 1 255 128"), (calo_load_options){_i});
    const calo_format formats[] = {CALO_FORMAT_PFM, CALO_FORMAT_PNG, CALO_FORMAT_PGM,
                                   CALO_FORMAT_TIFF};
    for (int i = 0; i < 2 * CALO_COUNT(formats); i++) {
        calo_image *again =
            THROUGH(i % 2 ? THROUGH(image, CALO_FORMAT_PIPE) : image, formats[i / 2]);
        HAS_SAMPLES(again, 255, 128);
        ck_assert_ptr_null(again->space.profile);
    }
    ck_assert_str_eq(notices, "");
}
END_TEST

START_TEST(data_is_never_converted_or_tone_mapped)
{
    const calo_space p3 = calo_space_named(CALO_DISPLAY_P3);
    calo_image *depth = flat_picture(2, 1, 1, CALO_F32, 0.2);
    set_sample(depth, 1, 0, 0, 7);
    depth->kind = CALO_DATA;
    calo_image *again = THROUGH(depth, CALO_FORMAT_PNG, .space = &p3);
    HAS_SAMPLES(again, 1, 0.2, 1);
    ck_assert_ptr_null(again->space.profile);
    ck_assert_ptr_nonnull(strstr(notices, "clipped"));
}
END_TEST

START_TEST(pixels_agree_with_the_profile)
{
    calo_image *kept = THROUGH(p3_red(), CALO_FORMAT_PNG);
    ck_assert(calo_space_is(&kept->space, CALO_DISPLAY_P3) && worst_error(kept, p3_red()) == 0);
    calo_image *stripped = THROUGH(kept, CALO_FORMAT_PNG, CALO_U8, .strip = CALO_STRIP_ALL);
    HAS_SAMPLES(stripped, 1, 1, 0, 0);
    ck_assert_ptr_null(stripped->space.profile);
    HAS_SAMPLES(THROUGH(kept, CALO_FORMAT_PPM, CALO_U8), 1, 1, 0, 0);
    ck_assert_double_le(ERROR_FROM(THROUGH(kept, CALO_FORMAT_PFM), 1, 1, 0, 0), 1e-3);
    ck_assert_str_eq(notices, "");
}
END_TEST

START_TEST(a_space_that_was_asked_for_is_given)
{
    const calo_space p3 = calo_space_named(CALO_DISPLAY_P3);
    calo_image *red = loaded(LITERAL("P3 1 1 255 255 0 0"));
    calo_image *piped = THROUGH(red, CALO_FORMAT_PIPE, .space = &p3, .strip = CALO_STRIP_ALL);
    ck_assert(calo_space_equal(&piped->space, &p3) && piped->meta.depth == CALO_U8);
    ck_assert_double_le(worst_error(piped, p3_red()), 2e-4);
    HAS_SAMPLES(THROUGH(red, CALO_FORMAT_PPM, .space = &p3), 255, 234, 51, 35);
    ck_assert_ptr_nonnull(strstr(notices, "taken for sRGB"));
}
END_TEST

START_TEST(channels_fit_the_format)
{
    HAS_SAMPLES(THROUGH(loaded(LITERAL("P2 1 1 255 7")), CALO_FORMAT_PPM), 255, 7, 7, 7);
    HAS_SAMPLES(THROUGH(loaded(LITERAL("P3 1 1 255 255 0 0")), CALO_FORMAT_PGM), 255, 127);
    ck_assert_str_eq(notices, "");
    HAS_SAMPLES(THROUGH(flat_picture(1, 1, 2, CALO_U8, 0), CALO_FORMAT_PPM), 1, 1, 1, 1);
    ck_assert_ptr_nonnull(strstr(notices, "over white"));
}
END_TEST

START_TEST(a_gain_map_is_carried_or_missed)
{
    calo_image *image = flat_picture(16, 16, 3, CALO_U16, 1);
    image->meta.gain_map = (calo_gain_map){calo_retain(flat_picture(4, 4, 1, CALO_U8, 1)), 0, 2};
    calo_bytes file = saved(image, (calo_save_options){CALO_FORMAT_JPEG});
    calo_image *lifted = loaded_with(file, (calo_load_options){.gain_map = true});
    ck_assert_double_eq_tol(sample_at(lifted, 8, 8, 1), 4, 0.05);
    saved(image, (calo_save_options){CALO_FORMAT_PNG});
    ck_assert_ptr_nonnull(strstr(notices, "png cannot hold the gain map"));
}
END_TEST

START_TEST(operations_are_asked_for_the_narrowest_safe_type)
{
    const calo_space p3 = calo_space_named(CALO_DISPLAY_P3);
    calo_image *photo = flat_picture(1, 1, 3, CALO_U8, 0),
               *scene = flat_picture(1, 1, 3, CALO_F32, 0);
    ck_assert_int_eq(calo_type_for_saving(photo, NULL), CALO_U8);
    ck_assert_int_eq(TYPE_FOR(photo, CALO_FORMAT_JPEG, CALO_U16), CALO_U8);
    ck_assert_int_eq(TYPE_FOR(photo, CALO_FORMAT_PNG, CALO_U16), CALO_U16);
    ck_assert_int_eq(TYPE_FOR(photo, CALO_FORMAT_PIPE), CALO_U16);
    ck_assert_int_eq(TYPE_FOR(photo, CALO_FORMAT_PFM), CALO_F32);
    ck_assert_int_eq(TYPE_FOR(photo, CALO_FORMAT_JPEG, .space = &p3), CALO_F32);
    ck_assert_int_eq(TYPE_FOR(flat_picture(1, 1, 4, CALO_U8, 0), CALO_FORMAT_JPEG), CALO_U16);
    ck_assert_int_eq(TYPE_FOR(scene, CALO_FORMAT_JPEG), CALO_U8);
    ck_assert_int_eq(TYPE_FOR(scene, CALO_FORMAT_PIPE), CALO_U16);
    scene->kind = CALO_DISPLAY;
    ck_assert_int_eq(TYPE_FOR(scene, CALO_FORMAT_PIPE), CALO_F32);
}
END_TEST

START_TEST(finds_the_best_quality_under_a_size)
{
    calo_image *image = noise_picture(96, 64, 3, CALO_U8, 1);
    const int qualities[] = {4, 30, 71, 89, 92};
    calo_bytes wanted =
        saved(image, (calo_save_options){CALO_FORMAT_JPEG, .quality = qualities[_i]});
    calo_save_options options = {CALO_FORMAT_JPEG, .max_bytes = wanted.size};
    ck_assert(same_bytes(saved(image, options), wanted));
}
END_TEST

START_TEST(refuses_what_cannot_be_done)
{
    calo_image *image = noise_picture(8, 8, 3, CALO_U8, 1);
    REFUSED(try_saving(image, (calo_save_options){CALO_FORMAT_JPEG, .max_bytes = 50}),
            CALO_BAD_INPUT, "even at quality 1");
    REFUSED(try_saving(image, (calo_save_options){CALO_FORMAT_PNG, .max_bytes = 5000}),
            CALO_BAD_USAGE, "no quality");
    REFUSED(try_saving(image, (calo_save_options){CALO_FORMAT_JPEG, .quality = 101}),
            CALO_BAD_USAGE, "1 to 100");
    REFUSED(try_saving(image, (calo_save_options){CALO_FORMAT_BMP}), CALO_BAD_USAGE, "bmp cannot");
    REFUSED(calo_save(ctx, image, "a.gif", NULL), CALO_BAD_USAGE, "a.gif: no format");
}
END_TEST

START_TEST(a_wide_gamut_photo_comes_back_from_floats_as_it_was)
{
    calo_image *image = loaded(LITERAL("P3 2 1 255 255 0 0 128 128 128"));
    image->space = calo_space_named(CALO_DISPLAY_P3);
    const calo_format formats[] = {CALO_FORMAT_PFM, CALO_FORMAT_TIFF, CALO_FORMAT_HDR};
    for (int i = 0; i < CALO_COUNT(formats); i++) {
        calo_image *light = THROUGH(image, formats[i], CALO_F32, .strip = CALO_STRIP_ALL);
        calo_image *again = THROUGH(light, CALO_FORMAT_PNG, CALO_U8);
        ck_assert_double_eq_tol(255 * sample_at(again, 1, 0, 1), 128, 1.5);
    }
    ck_assert_str_eq(notices, "");
}
END_TEST

START_TEST(a_depth_that_cannot_be_given_gets_a_notice)
{
    OK(try_saving(p3_red(), (calo_save_options){CALO_FORMAT_JPEG}));
    ck_assert_str_eq(notices, "");
    OK(try_saving(p3_red(), (calo_save_options){CALO_FORMAT_JPEG, CALO_U16}));
    ck_assert_str_eq(notices, "jpeg cannot have 16 bits, and gets 8\n");
}
END_TEST

START_TEST(opaque_alpha_is_dropped_without_a_notice)
{
    const calo_blob *file = NULL;
    OK(calo_save_memory(ctx, flat_picture(3, 2, 4, CALO_U8, 1),
                        &(calo_save_options){CALO_FORMAT_JPEG}, &file));
    keep(file);
    ck_assert_str_eq(notices, "");
}
END_TEST

START_TEST(a_relayed_picture_is_the_piped_one_on_the_same_samples)
{
    calo_image *image = p3_red(), *relayed;
    image->meta.depth = CALO_U8;
    const calo_image *piped = THROUGH(image, CALO_FORMAT_PIPE);
    ck_assert_int_eq(calo_relay(ctx, image, NULL, CALO_ASSUME_NOTHING, &relayed), CALO_OK);
    ck_assert(relayed->pixels == image->pixels && relayed->meta.depth == CALO_U8);
    ck_assert(calo_space_equal(&relayed->space, &piped->space) && relayed->space.profile);
    calo_image_free(relayed);

    const calo_save_options as_ppm = {CALO_FORMAT_PPM};
    ck_assert_int_eq(calo_relay(ctx, image, &as_ppm, CALO_ASSUME_DATA, &relayed), CALO_OK);
    HAS_SAMPLES(relayed, 1, 1, 0, 0);
    ck_assert(relayed->type == CALO_U8 && relayed->kind == CALO_DATA);
    calo_image_free(relayed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, opaque_alpha_is_dropped_without_a_notice);
    tcase_add_test(tests, the_depth_is_the_first_inputs_or_the_nearest);
    tcase_add_loop_test(tests, radiance_stays_float_and_linear_where_it_can, 0, 3);
    tcase_add_test(tests, radiance_that_fits_is_only_encoded);
    tcase_add_loop_test(tests, radiance_that_is_merged_or_too_bright_is_tone_mapped, 0, 2);
    tcase_add_test(tests, display_pictures_are_linearised_for_float_formats);
    tcase_add_loop_test(tests, assumed_values_are_written_as_they_are_even_after_a_pipe,
                        CALO_ASSUME_SRGB, CALO_ASSUME_DATA + 1);
    tcase_add_test(tests, data_is_never_converted_or_tone_mapped);
    tcase_add_test(tests, pixels_agree_with_the_profile);
    tcase_add_test(tests, a_space_that_was_asked_for_is_given);
    tcase_add_test(tests, channels_fit_the_format);
    tcase_add_test(tests, a_gain_map_is_carried_or_missed);
    tcase_add_test(tests, operations_are_asked_for_the_narrowest_safe_type);
    tcase_add_loop_test(tests, finds_the_best_quality_under_a_size, 0, 5);
    tcase_add_test(tests, refuses_what_cannot_be_done);
    tcase_add_test(tests, a_wide_gamut_photo_comes_back_from_floats_as_it_was);
    tcase_add_test(tests, a_depth_that_cannot_be_given_gets_a_notice);
    tcase_add_test(tests, a_relayed_picture_is_the_piped_one_on_the_same_samples);
}
