/* The lenses here are made up, and reach Lensfun as a user's own additions to its database. */
#include <lensfun.h>
#include <locale.h>
#include <sys/stat.h>

#include "file/folder.h"
#include "ops/lens/database.h"
#include "ops/lens/undistort/map.h"

#define CAMERA(model, mount, crop)                                                      \
    "<camera><maker>Acme Corp.</maker><model>" model "</model><mount>" mount "</mount>" \
    "<cropfactor>" crop "</cropfactor></camera>"
#define LENS(model, mount, crop, rest)                                          \
    "<lens><maker>Acme</maker><model>" model "</model><mount>" mount "</mount>" \
    "<cropfactor>" crop "</cropfactor>" rest "</calibration></lens>"
#define POLY3(focal, k1) "<calibration><distortion model='poly3' focal='" focal "' k1='" k1 "'/>"

/* clang-format off */
static const char *const entries[] = {
    "<lensdatabase version='1'><mount><name>Acme A</name></mount>",
    CAMERA("Acme A1", "Acme A", "1.5"),
    CAMERA("Acme A9", "Acme A", "1"),
    CAMERA("Acme Pocket", "acmePocket", "5"),
    CAMERA("Acme Toy", "acmeToy", "7"),
    LENS("Acme Vario 21-63mm f/2.9", "Acme A", "1", "<calibration>"
         "<distortion model='ptlens' focal='21' a='0.02' b='-0.07' c='0.03'/>"
         "<distortion model='ptlens' focal='63' a='0' b='0.01' c='0'/>"
         "<tca model='poly3' focal='21' vr='1.002' vb='0.999' cr='0.001' bb='-0.002'/>"
         "<vignetting model='pa' focal='21' aperture='4' distance='1000' k1='-0.7' k2='0.3' k3='-0.1'/>"),
    LENS("Acme Fish 9mm f/2.9", "Acme A", "1.5", "<type>equisolid</type>" POLY3("9", "-0.02")),
    LENS("Acme Globe 9mm f/3.9", "Acme A", "1.5", "<type>stereographic</type>" POLY3("9", "0.01")
         "<real-focal-length focal='9' real-focal='9.6'/>"),
    LENS("Acme Kit 19-57mm f/3.3-5.1", "Acme A", "1.5", POLY3("19", "-0.01")),
    LENS("Acme Kit 19-57mm f/3.3-5.1 II", "Acme A", "1.5", POLY3("19", "-0.02")),
    LENS("Acme Kit 19-57mm f/3.3-5.1 III", "Acme A", "1.5", POLY3("19", "-0.04")),
    LENS("Pocket, with converter", "acmePocket", "5", POLY3("6", "-0.05")),
    LENS("Pocket (Standard)", "acmePocket", "5", "<aspect-ratio>4:3</aspect-ratio><calibration>"
         "<distortion model='poly5' focal='6' k1='-0.04' k2='0.005'/>"),
    "</lensdatabase>",
};
/* clang-format on */

static void install_database(void)
{
    enter_folder();
    ck_assert(mkdir("lensfun", 0700) == 0 && setenv("XDG_DATA_HOME", folder, true) == 0);
    FILE *file = fopen("lensfun/acme.xml", "w");
    ck_assert_ptr_nonnull(file);
    for (int i = 0; i < CALO_COUNT(entries); i++)
        fputs(entries[i], file);
    ck_assert_int_eq(fclose(file), 0);
}

static calo_image *photo(const char *camera, const char *lens, double focal_length)
{
    calo_image *image = noise_picture(900, 600, 3, CALO_U8, 1);
    image->meta.shot = (calo_shot){.f_number = 4, .focal_length = focal_length, .make = "ACME"};
    snprintf(image->meta.shot.model, sizeof image->meta.shot.model, "%s", camera);
    snprintf(image->meta.shot.lens, sizeof image->meta.shot.lens, "%s", lens);
    return image;
}

static calo_status look_up(const calo_image *image, calo_lens_query query, calo_lens *lens)
{
    return calo_lens_look_up(ctx, image, &query, lens);
}

static const struct {
    const char *camera, *exif, *name;
    double focal_length, crop_factor;
} shots[] = {
    {"ACME A9", "Vario21-63mmF2.9", "Acme Vario 21-63mm f/2.9", 21, 1},
    {"A1", "21.0-63.0 mm f/2,9", "Acme Vario 21-63mm f/2.9", 30, 1.5},
    {"A1", "Acme Fish 9mm F2.9 | Special", "Acme Fish 9mm f/2.9", 9, 1.5},
    {"A1", "9mm f/3.9", "Acme Globe 9mm f/3.9", 9, 1.5},
    {"Pocket", "", "Pocket (Standard)", 6, 5},
};

static lfModifier *modifier_for(lfDatabase *database, int shot)
{
    const lfLens *const *entry = lf_db_get_lenses(database);
    while (strcmp((*entry)->Model, shots[shot].name) != 0)
        entry++;
    lfModifier *modifier = lf_modifier_new(*entry, (float)shots[shot].crop_factor, 900, 600);
    lf_modifier_initialize(modifier, *entry, LF_PF_F32, (float)shots[shot].focal_length, 4, 1000, 1,
                           LF_RECTILINEAR, LF_MODIFY_ALL, false);
    return modifier;
}

START_TEST(the_correction_is_that_of_lensfuns_own_modifier)
{
    const calo_image *image = photo(shots[_i].camera, shots[_i].exif, shots[_i].focal_length);
    calo_correction c = {0};
    OK(look_up(image, (calo_lens_query){0}, &c.lens));
    ck_assert_str_eq(c.lens.name, shots[_i].name);
    c.lens.known |= CALO_FRINGES;
    c.camera = calo_camera_matrix(&c.lens.camera);
    OK(calo_correction_frame(ctx, image, CALO_UNDISTORT_NONE, &c));

    lfDatabase *database = lf_db_new();
    ck_assert_int_eq(lf_db_load_file(database, "lensfun/acme.xml"), LF_NO_ERROR);
    lfModifier *modifier = modifier_for(database, _i);
    double worst_place = 0, worst_light = 0, ours[7];
    for (int i = 0; i < 100; i++) {
        const float x = (float)(i % 10 * 99), y = (float)(i - i % 10) * 6.5f;
        _Alignas(16) float theirs[8], light[4] = {1};
        ck_assert(lf_modifier_apply_subpixel_geometry_distortion(modifier, x, y, 1, 1, theirs));
        calo_correction_values(&c, (calo_point){x, y}, ours);
        for (int k = 0; k < 6; k++)
            worst_place = fmax(worst_place, fabs(ours[k] - theirs[k < 4 ? k ^ 2 : k]));
        lf_modifier_apply_color_modification(modifier, light, x, y, 1, 1, LF_CR_1(INTENSITY), 0);
        worst_light = fmax(worst_light,
                           fabs(light[0] * calo_lens_brightness(&c.lens, (calo_point){x, y}) - 1));
    }
    lf_modifier_destroy(modifier);
    lf_db_destroy(database);
    /* Lensfun measures a picture between its outermost centres, and Calotype between its edges. */
    ck_assert_double_le(worst_place, _i == 2 || _i == 3 ? 0.35 : 0.1);
    ck_assert_double_le(worst_light, 0.005);
}

START_TEST(of_lenses_that_exif_cannot_tell_apart_the_typical_one_is_named)
{
    calo_lens lens;
    OK(look_up(photo("A1", "19-57mm f/3.3-5.1", 19), (calo_lens_query){0}, &lens));
    ck_assert_str_eq(lens.name, "Acme Kit 19-57mm f/3.3-5.1 II");
    ck_assert_ptr_nonnull(strstr(notices, "5.1 III'"));
    OK(look_up(photo("A1", "Kit 19-57mm f/3.3-5.1", 19), (calo_lens_query){0}, &lens));
    ck_assert_str_eq(lens.name, "Acme Kit 19-57mm f/3.3-5.1");
}

START_TEST(what_is_missing_is_named)
{
    calo_lens lens;
    const calo_lens_query none = {0};
    REFUSED(look_up(photo("A1", "Tele 21-63mm f/2.9", 21), none, &lens), CALO_BAD_INPUT,
            "nearest for --lens are 'Acme Vario 21-63mm f/2.9'");
    REFUSED(look_up(photo("A1", "57mm", 57), none, &lens), CALO_BAD_INPUT, "does not know");
    REFUSED(look_up(photo("A1", "", 19), (calo_lens_query){"acme kit"}, &lens), CALO_BAD_USAGE,
            "several lenses");
    REFUSED(look_up(photo("A1", "", 19), none, &lens), CALO_BAD_INPUT, "names no lens");
    REFUSED(look_up(photo("Toy", "", 6), none, &lens), CALO_BAD_INPUT,
            "no data on this camera's lens");
    REFUSED(look_up(photo("Toy", "Zzz", 6), none, &lens), CALO_BAD_INPUT,
            "'Zzz'; name one like it");
    REFUSED(look_up(photo("A1", "Acme Vario", 0), none, &lens), CALO_BAD_INPUT, "--focal-length");
    REFUSED(look_up(photo("A7", "Acme Vario", 21), none, &lens), CALO_BAD_INPUT, "--crop-factor");
    REFUSED(look_up(photo("A9", "Acme Fish", 9), none, &lens), CALO_BAD_INPUT, "smaller sensor");
}

START_TEST(exif_tells_the_size_of_a_new_or_cropped_sensor)
{
    calo_lens known, lens;
    OK(look_up(photo("A1", "Acme Fish", 9), (calo_lens_query){0}, &known));
    calo_image *image = photo(_i ? "A7" : "A9", "Acme Fish", 0);
    image->meta.shot.crop_factor = 1.5;
    OK(look_up(image, (calo_lens_query){0}, &lens));
    ck_assert_double_eq_tol(lens.camera.fx, known.camera.fx, 1e-6);
}

START_TEST(fringes_that_the_camera_has_removed_are_not_put_back)
{
    calo_image *image = photo("A9", "Acme Vario", 21);
    for (int i = 0; i < 900 * 600 * 3; i++)
        ((uint8_t *)image->pixels)[i] = ((uint8_t *)image->pixels)[i - i % 3];
    calo_undistort_params params = calo_undistort_defaults();
    calo_result result;
    OK(calo_undistort(ctx, image, &params, &result));
    ck_assert_uint_eq(keep_result(&result)->meta.history.corrected, CALO_DISTORTION);

    params.inverse = true;
    OK(calo_undistort(ctx, image, &params, &result));
    OK(calo_undistort(ctx, keep_result(&result), NULL, &result));
    ck_assert_uint_eq(keep_result(&result)->meta.history.corrected, CALO_DISTORTION | CALO_FRINGES);
    ck_assert_str_eq(result.estimates, "--lens 'Acme Vario 21-63mm f/2.9' --ca lens");
}

START_TEST(the_callers_locale_is_left_as_it_was)
{
    const char *name = setlocale(LC_NUMERIC, "C.UTF-8") ? "C.UTF-8" : "C";
    calo_lens lens;
    OK(look_up(photo("Pocket", "", 6), (calo_lens_query){0}, &lens));
    ck_assert_str_eq(setlocale(LC_NUMERIC, NULL), name);
    ck_assert(uselocale((locale_t)0) == LC_GLOBAL_LOCALE);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, install_database, leave_folder);
    tcase_add_loop_test(tests, the_correction_is_that_of_lensfuns_own_modifier, 0,
                        CALO_COUNT(shots));
    tcase_add_test(tests, of_lenses_that_exif_cannot_tell_apart_the_typical_one_is_named);
    tcase_add_test(tests, what_is_missing_is_named);
    tcase_add_loop_test(tests, exif_tells_the_size_of_a_new_or_cropped_sensor, 0, 2);
    tcase_add_test(tests, fringes_that_the_camera_has_removed_are_not_put_back);
    tcase_add_test(tests, the_callers_locale_is_left_as_it_was);
}
