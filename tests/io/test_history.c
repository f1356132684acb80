#include <calotype/file.h>

#include "io/files.h"
#include "io/metadata/exif.h"
#include "io/metadata/lens_name.h"
#include "io/png.h"
#include "math/history.h"

#define PACKET(attributes)                                                      \
    "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF"                              \
    " xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><rdf:Description" \
    " xmlns:c='urn:calotype:history/' xmlns:t='http://ns.adobe.com/tiff/1.0/'"  \
    " xmlns:aux='http://ns.adobe.com/exif/1.0/aux/' " attributes "/></rdf:RDF></x:xmpmeta>"

/* A 40x30 crop at (100, 50) of a 400x300 photograph. */
#define RECORD(version)                                                                     \
    PACKET("c:Version='" version "' c:Corrected='fringes later vignetting' c:Size='40 30' " \
           "c:TakenSize='400 300' c:Map='40 0 99.5 0 30 49.5 0 0 1' "                       \
           "c:Distortion='0 0 0 0 0 0 0 0 0' c:Camera='0 0 0 0 0 0 0 0 0'")

static const calo_blob *text_blob(const char *text)
{
    return blob_of(text, strlen(text));
}

static calo_image *through(calo_format format, const calo_image *image)
{
    return loaded(saved(image, (calo_save_options){format}));
}

/* As another program would have written it. */
static calo_image *with_packet(calo_image *image, const char *packet)
{
    calo_blob_assign(&image->meta.xmp, text_blob(packet));
    return loaded(encoded(calo_png_encode, image, (calo_encoding_options){0}));
}

static void assert_taken_at(const calo_image *image, calo_point pixel, calo_point taken)
{
    const calo_homography map = calo_history_map(image);
    const calo_point p = calo_homography_apply(&map, pixel);
    ck_assert_double_le(hypot(p.x - taken.x, p.y - taken.y), 1e-9);
}

static calo_image *derived(const calo_image *source, int width, int height, calo_homography map)
{
    calo_image *result = flat_picture(width, height, 3, CALO_U8, 0.5);
    calo_note_geometry(result, source, &map);
    return result;
}

START_TEST(a_record_survives_files_and_pipes_without_growing)
{
    const calo_format format =
        (calo_format[]){CALO_FORMAT_PNG, CALO_FORMAT_JPEG, CALO_FORMAT_TIFF, CALO_FORMAT_PIPE}[_i];
    const calo_image *photo = flat_picture(400, 300, 3, CALO_U8, 0.5);
    const calo_image *crop = derived(photo, 90, 60, calo_homography_scale_shift(1, 100, 50));
    calo_image *half = derived(crop, 45, 30, calo_homography_scale_shift(2, 0.5, 0.5));
    half->meta.history.corrected = CALO_DISTORTION | CALO_VIGNETTING;
    half->meta.history.removed = (calo_distortion){CALO_LENS_FISHEYE, {-1.0 / 3, 1e-9}};
    const calo_image *once = through(format, half), *twice = through(format, once);
    assert_taken_at(twice, (calo_point){10, 5}, (calo_point){120.5, 60.5});
    ck_assert_int_eq(twice->meta.history.width, 400);
    ck_assert_uint_eq(twice->meta.history.corrected, CALO_DISTORTION | CALO_VIGNETTING);
    ck_assert_int_eq(twice->meta.history.removed.model, CALO_LENS_FISHEYE);
    ck_assert(twice->meta.history.removed.k[0] == -1.0 / 3);
    ck_assert(same_blobs(once->meta.xmp, twice->meta.xmp));
}

START_TEST(nothing_is_written_that_the_size_says)
{
    const calo_image *photo = flat_picture(400, 300, 3, CALO_U8, 0.5);
    const calo_image *half = derived(photo, 200, 150, calo_homography_scale_shift(2, 0.5, 0.5));
    const calo_image *squeezed =
        derived(photo, 200, 300, (calo_homography){{{2, 0, 0.5}, {0, 1, 0}, {0, 0, 1}}});
    ck_assert_ptr_null(through(CALO_FORMAT_PNG, photo)->meta.xmp);
    ck_assert_ptr_null(through(CALO_FORMAT_PNG, half)->meta.xmp);
    ck_assert_int_eq(through(CALO_FORMAT_PNG, squeezed)->meta.history.width, 400);
}

START_TEST(only_stripping_all_drops_the_record)
{
    calo_image *image = flat_picture(8, 8, 3, CALO_U8, 0.5);
    image->meta.history.corrected = CALO_FRINGES;
    calo_save_options options = {CALO_FORMAT_PNG, .strip = CALO_STRIP_PRIVATE};
    ck_assert(loaded(saved(image, options))->meta.history.corrected);
    options.strip = CALO_STRIP_ALL;
    ck_assert(!loaded(saved(image, options))->meta.history.corrected);
}

START_TEST(every_orientation_leads_back_to_the_stored_pixel)
{
    char packet[] = PACKET("t:Orientation='?'");
    *strchr(packet, '?') = (char)('0' + _i);
    calo_image *stored = noise_picture(7, 5, 1, CALO_U16, 1);
    const calo_image *upright = through(CALO_FORMAT_PNG, with_packet(stored, packet));
    const calo_homography map = calo_history_map(upright);
    const calo_point p = calo_homography_apply(&map, (calo_point){1, 3});
    ck_assert(sample_at(upright, 1, 3, 0) == sample_at(stored, lround(p.x), lround(p.y), 0));
    ck_assert_int_eq(calo_history_of(upright).width, 7);
}

START_TEST(version_1_is_read_also_after_another_program_scaled_the_picture)
{
    const calo_image *image = with_packet(flat_picture(80, 60, 1, CALO_U8, 0), RECORD("1"));
    assert_taken_at(image, (calo_point){0.5, 2.5}, (calo_point){100, 51});
    ck_assert_uint_eq(image->meta.history.corrected, CALO_FRINGES | CALO_VIGNETTING);
    ck_assert_str_eq(notices, "");
}

START_TEST(a_stale_or_newer_record_keeps_only_what_was_corrected)
{
    const calo_image *image =
        with_packet(flat_picture(40, _i ? 30 : 20, 1, CALO_U8, 0), _i ? RECORD("2") : RECORD("1"));
    ck_assert_int_eq(image->meta.history.width, 0);
    ck_assert_uint_eq(image->meta.history.corrected, CALO_FRINGES | CALO_VIGNETTING);
    ck_assert_ptr_nonnull(strstr(notices, _i ? "newer Calotype" : "another program"));
}

/* Lens names. */

static calo_shot shot_with_note(const char *make, calo_bytes note, const calo_blob *xmp)
{
    calo_plan plan = {.big_endian = true};
    calo_plan_values(&plan, CALO_MAIN_IFD, CALO_TAG_MAKE, CALO_ASCII, strlen(make) + 1, make);
    calo_plan_values(&plan, CALO_EXIF_IFD, CALO_TAG_MAKER_NOTE, CALO_UNDEFINED, note.size,
                     note.data);
    const calo_blob *blob = NULL;
    OK(calo_plan_write(ctx, &plan, &blob));
    const calo_exif exif = calo_exif_open(calo_blob_bytes(keep(blob)));
    calo_shot shot = calo_exif_shot(&exif);
    calo_find_lens_name(&exif, xmp, &shot);
    return shot;
}

START_TEST(canon_names_its_lens_in_a_note_that_has_been_moved)
{
    /* Once at 0x1000, with the name 18 bytes in. */
    static const char note[] = "\x01\0\x95\0\x02\0\x0a\0\0\0\x12\x10\0\0\0\0\0\0"
                               "EF50mm II\0II*\0\0\x10\0";
    const calo_shot shot = shot_with_note("Canon", CALO_BYTES(note), NULL);
    ck_assert_str_eq(shot.lens, "EF50mm II");
    for (size_t size = 1; size < 18; size++)
        ck_assert(
            !shot_with_note("Canon", calo_bytes_before(CALO_BYTES(note), size), NULL).lens[0]);
}

START_TEST(nikon_gives_the_ranges_of_its_lens)
{
    const uint32_t ranges[] = {180, 10, 550, 10, 35, 10, 56, 10};
    calo_plan plan = {.big_endian = CALO_HOST_BIG_ENDIAN};
    calo_plan_values(&plan, CALO_MAIN_IFD, 0x83, CALO_BYTE, 1, "\x0e");
    calo_plan_values(&plan, CALO_MAIN_IFD, 0x84, CALO_RATIONAL, 4, ranges);
    const calo_blob *directory = NULL;
    OK(calo_plan_write(ctx, &plan, &directory));
    const calo_bytes note =
        spliced(calo_blob_bytes(keep(directory)), 0, 0, CALO_BYTES("Nikon\0\x02\x10\0"));
    const calo_shot shot = shot_with_note("NIKON", note, NULL);
    ck_assert_str_eq(shot.lens, "18-55mm f/3.5-5.6 VR");
}

START_TEST(an_editor_names_the_lens_in_xmp)
{
    const calo_shot shot =
        shot_with_note("NIKON", (calo_bytes){0}, text_blob(PACKET("aux:Lens='35.0 mm f/2.0'")));
    ck_assert_str_eq(shot.lens, "35.0 mm f/2.0");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_record_survives_files_and_pipes_without_growing, 0, 4);
    tcase_add_test(tests, nothing_is_written_that_the_size_says);
    tcase_add_test(tests, only_stripping_all_drops_the_record);
    tcase_add_loop_test(tests, every_orientation_leads_back_to_the_stored_pixel, 1, 9);
    tcase_add_test(tests, version_1_is_read_also_after_another_program_scaled_the_picture);
    tcase_add_loop_test(tests, a_stale_or_newer_record_keeps_only_what_was_corrected, 0, 2);
    tcase_add_test(tests, canon_names_its_lens_in_a_note_that_has_been_moved);
    tcase_add_test(tests, nikon_gives_the_ranges_of_its_lens);
    tcase_add_test(tests, an_editor_names_the_lens_in_xmp);
}
