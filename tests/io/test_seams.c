#include "io/seams.h"

#include "io/dng.h"
#include "io/formats.h"
#include "io/in_memory.h"

static calo_bytes behind(calo_bytes first, calo_bytes second)
{
    return spliced(first, first.size, 0, second);
}

static calo_bytes file_of(calo_format format, int width)
{
    const calo_blob *file = NULL;
    OK(calo_save_memory(ctx, noise_picture(width, 20, 3, CALO_U8, 1), &(calo_save_options){format},
                        &file));
    return calo_blob_bytes(keep(file));
}

/* However little of a stream has arrived, the seam is either not found yet or right. */
static void check_seam(calo_format format, calo_bytes first, calo_bytes second)
{
    enum {
        SIGNATURE = 20
    };
    const calo_bytes both = behind(first, second);
    int wrong = 0;
    for (size_t size = SIGNATURE; size < both.size; size++) {
        const size_t at = calo_find_seam(format, calo_bytes_before(both, size), false).at;
        wrong += at != 0 && at != first.size;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_uint_eq(calo_find_seam(format, both, true).at, first.size);
}

static void check_known_length(calo_format format, calo_bytes file)
{
    check_seam(format, file, file);
    check_seam(format, file, file_of(CALO_FORMAT_PNG, 3));
    ck_assert(!calo_find_seam(format, behind(file, file), true).doubtful);
    const calo_seam alone = calo_find_seam(format, file, true);
    ck_assert(!alone.at && !alone.doubtful);
    const calo_bytes padded = behind(file, CALO_BYTES("\r\n\0\0\0\0"));
    ck_assert_uint_eq(calo_find_seam(format, behind(padded, file), true).at, padded.size);
    ck_assert(calo_find_seam(format, behind(file, CALO_BYTES("GIF89a")), true).doubtful);
}

START_TEST(written_files_say_where_they_end)
{
    const calo_format formats[] = {CALO_FORMAT_PNG, CALO_FORMAT_WEBP, CALO_FORMAT_TIFF,
                                   CALO_FORMAT_HDR, CALO_FORMAT_EXR};
    for (int i = 0; i < CALO_COUNT(formats); i++)
        if (calo_format_writable(formats[i])) {
            check_known_length(formats[i], file_of(formats[i], 3));
            check_known_length(formats[i], file_of(formats[i], 12));
        }
}
END_TEST

START_TEST(a_bmp_need_not_state_its_size)
{
    const uint8_t file[58] = {
        'B', 'M', [10] = 54, [14] = 40, [18] = 1, [22] = 1, [26] = 1, [28] = 24, [54] = 'P', '6'};
    check_known_length(CALO_FORMAT_BMP, CALO_BYTES(file));
}
END_TEST

START_TEST(a_file_within_a_box_is_no_picture)
{
    static const char file[] = "\0\0\0\x10"
                               "ftypheic\0\0\0\0"
                               "\0\0\0\1"
                               "mdat\0\0\0\0\0\0\0\x1d"
                               "\0\0\0\x0c"
                               "ftypheic";
    check_known_length(CALO_FORMAT_HEIC, CALO_BYTES(file));
}
END_TEST

START_TEST(the_pages_of_a_tiff_are_one_file)
{
    /* The second page's strip comes last, and starts like a TIFF. */
    /* clang-format off */
    static const char file[] = "II*\0\x08\0\0\0"
                               "\1\0" "\0\1\3\0\1\0\0\0\1\0\0\0" "\x1a\0\0\0"
                               "\2\0" "\x11\1\4\0\1\0\0\0\x38\0\0\0" "\x17\1\4\0\1\0\0\0\4\0\0\0" "\0\0\0\0"
                               "II*";
    /* clang-format on */
    check_known_length(CALO_FORMAT_TIFF, CALO_BYTES(file));
    const calo_bytes circle =
        spliced(CALO_BYTES(file), 52, 1, (calo_bytes){(const uint8_t *)"\x08", 1});
    ck_assert_uint_eq(calo_find_seam(CALO_FORMAT_TIFF, behind(circle, circle), true).at,
                      circle.size);
}
END_TEST

/* Were each file to cost millions of visits, this would not end. */
START_TEST(a_circle_of_directories_costs_no_more_than_its_own_bytes)
{
    enum {
        FILES = 20000
    };
    /* clang-format off */
    static const char file[] = "II*\0\x08\0\0\0"
                               "\1\0" "\0\1\3\0\1\0\0\0\1\0\0\0" "\x08\0\0";
    /* clang-format on */
    static char stream[FILES][sizeof file];
    for (int i = 0; i < FILES; i++)
        memcpy(stream[i], file, sizeof file);
    int found = 0;
    for (int i = 0; i < FILES; i++) {
        const calo_bytes rest = calo_bytes_after(CALO_BYTES(stream), i * sizeof file);
        found += calo_find_seam(CALO_FORMAT_TIFF, rest, true).at == sizeof file;
    }
    ck_assert_int_eq(found, FILES - 1);
}
END_TEST

START_TEST(a_raw_file_keeps_what_no_directory_lists)
{
    const calo_bytes raw = calo_blob_bytes(dng_shoot(dng_slopes(24, 24), (dng){0}));
    check_known_length(CALO_FORMAT_TIFF, raw);
    const calo_bytes tails[] = {file_of(CALO_FORMAT_JPEG, 8), CALO_BYTES("P5 and more samples")};
    for (int i = 0; i < CALO_COUNT(tails); i++) {
        const calo_bytes whole = behind(raw, tails[i]);
        const calo_seam alone = calo_find_seam(CALO_FORMAT_TIFF, whole, true);
        ck_assert(!alone.at && alone.doubtful);
        check_seam(CALO_FORMAT_TIFF, whole, raw);
    }
}
END_TEST

START_TEST(a_raw_file_without_a_length_ends_at_its_like)
{
    const calo_bytes file = CALO_BYTES("FUJIFILMCCD-RAW 0201 \xff\xd8\xff made by FUJIFILM");
    check_seam(CALO_FORMAT_RAW, file, file);
    ck_assert(
        calo_find_seam(CALO_FORMAT_RAW, behind(file, file_of(CALO_FORMAT_PNG, 3)), true).doubtful);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, written_files_say_where_they_end);
    tcase_add_test(tests, a_bmp_need_not_state_its_size);
    tcase_add_test(tests, a_file_within_a_box_is_no_picture);
    tcase_add_test(tests, the_pages_of_a_tiff_are_one_file);
    tcase_add_test(tests, a_circle_of_directories_costs_no_more_than_its_own_bytes);
    tcase_add_test(tests, a_raw_file_keeps_what_no_directory_lists);
    tcase_add_test(tests, a_raw_file_without_a_length_ends_at_its_like);
}
