/* Files to read are written by OpenEXR, which also reads those that the library writes. */
#include <ImfCRgbaFile.h>

#include "core/space.h"
#include "file/folder.h"
#include "io/exr.h"

static const calo_load_options whole = {0};

enum {
    WIDTH = 500,
    HEIGHT = 600, /* several bands */
    LEFT = -6,
    TOP = 10,
};

static const struct {
    int stored, compression;
    bool tiled;
    int channels;
    double tolerance;
} forms[] = {
    {IMF_WRITE_RGB, IMF_PIZ_COMPRESSION, false, 3, 0.002},
    {IMF_WRITE_RGBA, IMF_ZIP_COMPRESSION, true, 4, 0.002},
    {IMF_WRITE_RGB, IMF_DWAB_COMPRESSION, false, 3, 0.1},
    {IMF_WRITE_YC, IMF_RLE_COMPRESSION, false, 3, 0.05},
    {IMF_WRITE_YCA, IMF_NO_COMPRESSION, false, 4, 0.05},
    {IMF_WRITE_Y, IMF_ZIPS_COMPRESSION, true, 1, 0.005},
    {IMF_WRITE_G, IMF_ZIP_COMPRESSION, false, 1, 0.002},
};

static double ramp(int x, int y, int channel, int channels)
{
    return channel == 3 ? 0.5 : 1 + (double)y / HEIGHT + (channels > 1) * channel * x / 1000.;
}

static void write_file(const char *path, int form, const ImfRgba *origin)
{
    ImfHeader *header = ImfNewHeader();
    ImfHeaderSetDataWindow(header, LEFT, TOP, LEFT + WIDTH - 1, TOP + HEIGHT - 1);
    ImfHeaderSetCompression(header, forms[form].compression);
    if (forms[form].tiled) {
        ImfTiledOutputFile *file = ImfOpenTiledOutputFile(path, header, forms[form].stored, 100, 50,
                                                          IMF_ONE_LEVEL, IMF_ROUND_DOWN);
        ImfTiledOutputSetFrameBuffer(file, origin, 1, WIDTH);
        ck_assert(ImfTiledOutputWriteTiles(file, 0, WIDTH / 100 - 1, 0, HEIGHT / 50 - 1, 0, 0));
        ImfCloseTiledOutputFile(file);
    } else {
        ImfOutputFile *file = ImfOpenOutputFile(path, header, forms[form].stored);
        ImfOutputSetFrameBuffer(file, origin, 1, WIDTH);
        ck_assert(ImfOutputWritePixels(file, HEIGHT));
        ImfCloseOutputFile(file);
    }
    ImfDeleteHeader(header);
}

START_TEST(every_form_is_read_from_its_data_window)
{
    const int channels = forms[_i].channels;
    calo_image *expected = flat_picture(WIDTH, HEIGHT, channels, CALO_F32, 0);
    ImfHalf(*halves)[4] = keep(calo_alloc(ctx, (size_t)WIDTH * HEIGHT, sizeof *halves));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        for (int c = 0; c < 4; c++) {
            double value = ramp(i % WIDTH, i / WIDTH, c, channels);
            ImfFloatToHalf((float)(channels == 4 && c < 3 ? value / 2 : value), &halves[i][c]);
            if (c < channels)
                set_sample(expected, i % WIDTH, i / WIDTH, c, value);
        }
    enter_folder();
    write_file("form.exr", _i, (ImfRgba *)halves - LEFT - TOP * WIDTH);
    calo_image *image = NULL;
    use_threads(3);
    calo_status status = calo_load(ctx, "form.exr", NULL, &image);
    leave_folder();
    OK(status);
    ck_assert_double_le(worst_error(expected, keep(image)), forms[_i].tolerance);
    ck_assert_int_eq(image->kind, CALO_RADIANCE);
}
END_TEST

static calo_bytes written(const calo_image *image, calo_type depth)
{
    return encoded(calo_exr_encode, image, (calo_encoding_options){.depth = depth});
}

START_TEST(floats_are_exact_when_asked_for_at_any_thread_count)
{
    const calo_image *image =
        noise_picture(_i < 4 ? 1 : 67, _i < 4 ? 1 : 53, 1 + _i % 4, CALO_F32, 1);
    use_threads(1);
    calo_bytes file = written(image, CALO_F32);
    use_threads(3);
    ck_assert(same_bytes(file, written(image, CALO_F32)));
    ck_assert_double_le(worst_error(image, decoded(calo_exr_decode, file, whole)),
                        calo_has_alpha(image) ? 1.2e-7 : 0);
}
END_TEST

START_TEST(halves_round_as_the_librarys_do)
{
    calo_image *image = flat_picture(0x7BFF, 3, 3, CALO_F32, 1);
    calo_image *expected = flat_picture(0x7BFF, 3, 3, CALO_F32, 1);
    for (int code = 0; code < image->width; code++)
        for (int y = 0; y < 3; y++) {
            float low = ImfHalfToFloat(code), step = ImfHalfToFloat(code + 1) - low;
            float value = -(low + step * (float[]){0, 0.5f, 0.51f}[y]);
            ImfHalf half;
            ImfFloatToHalf(value, &half);
            set_sample(image, code, y, 0, value);
            set_sample(expected, code, y, 0, ImfHalfToFloat(half));
        }
    const calo_image *back = decoded(calo_exr_decode, written(image, CALO_TYPE_AUTO), whole);
    ck_assert_double_eq(worst_error(expected, back), 0);
}
END_TEST

START_TEST(what_halves_cannot_hold_is_written_as_floats)
{
    calo_image *image = noise_picture(8, 8, 1, CALO_F32, 1);
    set_sample(image, 3, 3, 0, (double[]){65600, -1e30, 1e-9}[_i]);
    const calo_image *back = decoded(calo_exr_decode, written(image, CALO_TYPE_AUTO), whole);
    ck_assert_double_eq(worst_error(image, back), 0);
}
END_TEST

START_TEST(primaries_are_kept)
{
    calo_image *image = noise_picture(2, 2, 3, CALO_F32, 1);
    image->space = calo_space_named(_i ? CALO_REC2020 : CALO_SRGB);
    image->space.curve = calo_curve_gamma(1);
    const calo_image *back = decoded(calo_exr_decode, written(image, CALO_TYPE_AUTO),
                                     (calo_load_options){.header_only = true});
    ck_assert(calo_space_equal(&image->space, &back->space) && !back->pixels);
}
END_TEST

START_TEST(a_file_that_is_cut_short_or_too_large_is_refused)
{
    calo_bytes file = written(noise_picture(3, 20, 3, CALO_F32, 1), CALO_TYPE_AUTO);
    for (size_t size = 0; size < file.size; size++)
        REFUSED(try_decoding(calo_exr_decode, calo_bytes_before(file, size), whole, NULL),
                CALO_BAD_INPUT, "OpenEXR");
    calo_context_settings(ctx)->max_pixels = 59;
    REFUSED(try_decoding(calo_exr_decode, file, whole, NULL), CALO_BAD_INPUT, "--max-pixels");
}
END_TEST

/* The library would allocate a gigabyte for it before finding that the file ends. */
START_TEST(an_attribute_larger_than_the_file_is_refused_from_the_header)
{
    calo_bytes file = written(noise_picture(3, 2, 3, CALO_F32, 1), CALO_TYPE_AUTO);
    uint8_t *copy = memcpy(keep(calo_alloc(ctx, file.size, 1)), file.data, file.size);
    const char last[] = "screenWindowWidth\0float";
    uint8_t *found = memmem(copy, file.size, last, sizeof last);
    ck_assert_ptr_nonnull(found);
    found[sizeof last + 3] = 0x40;
    REFUSED(try_decoding(calo_exr_decode, (calo_bytes){copy, file.size}, whole, NULL),
            CALO_BAD_INPUT, "header is damaged");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_attribute_larger_than_the_file_is_refused_from_the_header);
    tcase_add_loop_test(tests, every_form_is_read_from_its_data_window, 0, CALO_COUNT(forms));
    tcase_add_loop_test(tests, floats_are_exact_when_asked_for_at_any_thread_count, 0, 8);
    tcase_add_test(tests, halves_round_as_the_librarys_do);
    tcase_add_loop_test(tests, what_halves_cannot_hold_is_written_as_floats, 0, 3);
    tcase_add_loop_test(tests, primaries_are_kept, 0, 2);
    tcase_add_test(tests, a_file_that_is_cut_short_or_too_large_is_refused);
}
