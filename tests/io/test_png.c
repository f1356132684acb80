#include <alloca.h>
#include <png.h>
#include <zlib.h>

#include "core/profile.h"
#include "core/space.h"
#include "io/in_memory.h"
#include "io/png.h"
#include "io/png/chunks.h"

static const calo_load_options whole = {0};

enum {
    AFTER_HEADER = 33, /* the signature and IHDR */
    EMPTY_CHUNK = 12,
};

/* How libpng is to write a file. */
typedef struct form {
    int type, depth;
    bool interlaced;
    bool keyed; /* the sample or index 1 is transparent */
    int filter;
} form;

static void gather(png_structp png, png_bytep bytes, size_t size)
{
    OK(calo_sink_write(ctx, png_get_io_ptr(png), bytes, size));
}

/* `samples` has a byte for each sample below 16 bits. Entry i of the palette is (i, 0, 255 - i). */
static calo_bytes libpng_file(const calo_image *samples, form f)
{
    calo_sink *sink = NULL;
    OK(calo_sink_to_memory(ctx, &sink));
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, sink, gather, NULL);
    png_set_IHDR(png, info, samples->width, samples->height, f.depth, f.type, f.interlaced, 0, 0);
    png_color palette[256];
    for (int i = 0; i < 256; i++)
        palette[i] = (png_color){i, 0, 255 - i};
    if (f.type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, 1 << f.depth);
    if (f.keyed)
        png_set_tRNS(png, info, (png_byte[]){255, 0}, 2, &(png_color_16){.gray = 1});
    png_set_filter(png, 0, PNG_FILTER_NONE << f.filter);
    png_set_compression_level(png, 1);
    png_write_info(png, info);
    png_set_packing(png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    for (int row = 0, passes = png_set_interlace_handling(png); row < passes * samples->height;
         row++)
        png_write_row(png, calo_image_row(samples, row % samples->height));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return calo_sink_bytes(keep(sink));
}

static form form_of(const calo_image *image)
{
    const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                         PNG_COLOR_TYPE_RGBA};
    return (form){types[image->channels - 1], image->type == CALO_U8 ? 8 : 16};
}

static void supply(png_structp png, png_bytep to, size_t size)
{
    calo_bytes *rest = png_get_io_ptr(png);
    memcpy(to, rest->data, size);
    *rest = calo_bytes_after(*rest, size);
}

static void complain(png_structp png, png_const_charp cause)
{
    (void)png;
    ck_abort_msg("libpng: %s", cause);
}

/* Fails the test unless libpng reads `image` from the file without so much as a warning. */
static void check_with_libpng(calo_bytes file, const calo_image *image)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, complain, complain);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, supply);
    png_read_png(png, info,
                 __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? PNG_TRANSFORM_SWAP_ENDIAN : 0, NULL);
    bool same = png_get_rowbytes(png, info) == image->stride &&
                (int)png_get_image_height(png, info) == image->height;
    for (int y = 0; same && y < image->height; y++)
        same = memcmp(png_get_rows(png, info)[y], calo_image_row(image, y), image->stride) == 0;
    png_destroy_read_struct(&png, &info, NULL);
    ck_assert(same);
}

static calo_bytes our_file(const calo_image *image)
{
    return encoded(calo_png_encode, image, (calo_encoding_options){0});
}

static calo_bytes small_file(void)
{
    return our_file(noise_picture(5, 4, 3, CALO_U8, 1));
}

static calo_bytes with_chunk(calo_bytes file, size_t offset, const char *type, calo_bytes body)
{
    CALO_SCOPED calo_sink *sink = NULL;
    OK(calo_sink_to_memory(ctx, &sink));
    OK(calo_png_write_chunk(ctx, sink, type, (calo_bytes){0}, body));
    return spliced(file, offset, 0, calo_sink_bytes(sink));
}

START_TEST(every_filter_is_undone)
{
    calo_image *image = noise_picture(131, 67, 1 + _i % 4, _i < 4 ? CALO_U8 : CALO_U16, 1);
    for (form f = form_of(image); f.filter <= PNG_FILTER_VALUE_PAETH; f.filter++) {
        calo_image *back = decoded(calo_png_decode, libpng_file(image, f), whole);
        ck_assert(back->type == image->type && worst_error(back, image) == 0);
    }
    form interlaced = form_of(image);
    interlaced.interlaced = true;
    ck_assert(worst_error(decoded(calo_png_decode, libpng_file(image, interlaced), whole), image) ==
              0);
}
END_TEST

START_TEST(palettes_low_depths_and_keys_are_expanded)
{
    const bool paletted = _i & 1, keyed = _i & 2;
    const int depth = 1 << _i / 4, levels = 1 << depth;
    calo_image *samples = flat_picture(levels, 3, 1, CALO_U8, 0);
    calo_image *truth = flat_picture(levels, 3, (paletted ? 3 : 1) + keyed, CALO_U8, 0);
    for (int i = 0; i < 3 * levels; i++) {
        int x = i % levels, y = i / levels;
        set_sample(samples, x, y, 0, x / 255.0);
        set_sample(truth, x, y, 0, x / (paletted ? 255.0 : levels - 1));
        if (paletted)
            set_sample(truth, x, y, 2, 1 - x / 255.0);
        if (keyed)
            set_sample(truth, x, y, truth->channels - 1, x != 1);
    }
    form f = {paletted ? PNG_COLOR_TYPE_PALETTE : PNG_COLOR_TYPE_GRAY, depth, .keyed = keyed};
    ck_assert(worst_error(decoded(calo_png_decode, libpng_file(samples, f), whole), truth) == 0);
}
END_TEST

/* Thirds of noise, of a smooth slope with some noise, and of a repeated pattern. */
static calo_image *varied_picture(int width, int height, int channels, calo_type type)
{
    calo_image *image = noise_picture(width, height, channels, type, 3);
    for (int y = height / 3; y < height; y++)
        for (int i = 0; i < width * channels; i++) {
            int x = i / channels, c = i % channels;
            double slope = 0.4 * x / width + 0.5 * y / height + sample_at(image, x, y, c) / 50;
            set_sample(image, x, y, c,
                       y < 2 * height / 3 ? slope : sample_at(image, x % 7, y % 3, c));
        }
    return image;
}

START_TEST(what_is_written_is_read_by_libpng_and_by_us)
{
    const int channels = 1 + _i % 4;
    const calo_type type = _i < 4 ? CALO_U8 : CALO_U16;
    const int sizes[][2] = {
        {1, 1}, {1, 9}, {33, 1}, {1400 / channels / (type == CALO_U8 ? 1 : 2), 1700}};
    for (int i = 0; i < CALO_COUNT(sizes); i++) {
        calo_image *image = varied_picture(sizes[i][0], sizes[i][1], channels, type);
        use_threads(1);
        calo_bytes file = our_file(image);
        check_with_libpng(file, image);
        use_threads(3);
        ck_assert(same_bytes(our_file(image), file));
        ck_assert(worst_error(decoded(calo_png_decode, file, whole), image) == 0);
    }
}
END_TEST

static calo_bytes our_file_from_down_the_stack(const calo_image *image, size_t depth)
{
    volatile char *above = alloca(depth);
    above[0] = 0;
    return our_file(image);
}

/* ISA-L can hash an address in place of the third byte. That shows where those bytes recur, and
 * most often in a tiny picture, whose hash table is tiny too. */
START_TEST(the_bytes_do_not_depend_on_where_the_stack_is)
{
    use_threads(1);
    int differing = 0;
    for (int seed = 1; seed <= 40; seed++) {
        calo_image *image = noise_picture(60, 1, 1, CALO_U8, seed);
        for (int x = 8; x < image->width; x++)
            set_sample(image, x, 0, 0, sample_at(image, x - 8, 0, 0));
        calo_bytes file = our_file(image);
        for (size_t step = 1; step <= 32; step++)
            differing += !same_bytes(our_file_from_down_the_stack(image, step << 16), file);
    }
    ck_assert_int_eq(differing, 0);
}
END_TEST

START_TEST(sizes_stand_comparison_with_libpng)
{
    calo_image *image = varied_picture(500, 900, 3, CALO_U8);
    form f = form_of(image);
    f.filter = PNG_FILTER_VALUE_PAETH;
    ck_assert_uint_lt(our_file(image).size, libpng_file(image, f).size);
    ck_assert_uint_lt(our_file(flat_picture(1000, 1000, 3, CALO_U8, 0.3)).size, 6000);
}
END_TEST

START_TEST(a_cut_or_a_changed_byte_is_refused)
{
    calo_image *image = noise_picture(5, 4, 3, CALO_U8, 1);
    calo_bytes file = libpng_file(image, (form){PNG_COLOR_TYPE_RGB, 8, .interlaced = _i});
    for (size_t size = 0; size < file.size; size++)
        REFUSED(try_decoding(calo_png_decode, calo_bytes_before(file, size), whole, NULL),
                CALO_BAD_INPUT, "cut short");
    for (size_t at = 0; at < file.size - CALO_PNG_CHUNK_TAIL; at++) {
        calo_bytes changed = spliced(file, at, 1, CALO_BYTES((uint8_t[]){file.data[at] ^ 0x10}));
        ck_assert_msg(try_decoding(calo_png_decode, changed, whole, NULL) == CALO_BAD_INPUT,
                      "byte %zu", at);
    }
}
END_TEST

/* A grey file of 2x2 whose chunks are sound. The stream's last byte is XORed with `spoil`. */
static calo_bytes file_of_rows(const char *rows, size_t size, int spoil)
{
    calo_bytes file = our_file(flat_picture(2, 2, 1, CALO_U8, 0));
    file = spliced(file, AFTER_HEADER, file.size - AFTER_HEADER - EMPTY_CHUNK, (calo_bytes){0});
    uint8_t packed[64];
    uLongf packed_size = sizeof packed;
    compress(packed, &packed_size, (const uint8_t *)rows, size);
    packed[packed_size - 1] ^= spoil;
    for (size_t i = 0; i < packed_size; i++) /* a chunk for each byte, and empty ones between */
        for (size_t count = 0; count < 2; count++)
            file =
                with_chunk(file, file.size - EMPTY_CHUNK, "IDAT", (calo_bytes){packed + i, count});
    return file;
}

START_TEST(bad_rows_in_sound_chunks_are_refused)
{
    calo_image *image = decoded(calo_png_decode, file_of_rows("\0ab\0cd", 6, 0), whole);
    ck_assert_mem_eq(image->pixels, "abcd", 4);
    REFUSED(try_decoding(calo_png_decode, file_of_rows("\0ab\5cd", 6, 0), whole, NULL),
            CALO_BAD_INPUT, "unknown filter");
    REFUSED(try_decoding(calo_png_decode, file_of_rows("\0ab\0c", 5, 0), whole, NULL),
            CALO_BAD_INPUT, "end too soon");
    REFUSED(try_decoding(calo_png_decode, file_of_rows("\0ab\0cd", 6, 1), whole, NULL),
            CALO_BAD_INPUT, "do not decompress");
}
END_TEST

START_TEST(metadata_survive)
{
    calo_image *image = flat_picture(3, 3, _i ? 3 : 1, CALO_U8, 0.5);
    calo_space space = calo_space_named(CALO_ADOBE_RGB);
    space.curve = calo_curve_gamma(1.8f);
    calo_image_set_space(image, &space);
    CALO_SCOPED const calo_blob *profile = NULL;
    OK(calo_space_to_profile(ctx, &space, image->channels, &profile));
    calo_blob_assign(&image->meta.exif, blob_starting("II*", 70001));
    calo_blob_assign(&image->meta.xmp, blob_of("<x/>", 4));
    calo_blob_assign(&image->meta.iptc, blob_starting("\x1c\x02", 333));
    image->meta.dpi[0] = 300;
    image->meta.dpi[1] = 72;
    calo_bytes file = encoded(calo_png_encode, image, (calo_encoding_options){.profile = profile});
    check_with_libpng(file, image);

    calo_image *back = decoded(calo_png_decode, file, (calo_load_options){.header_only = true});
    ck_assert(!back->pixels && same_blobs(back->space.profile, profile));
    ck_assert(same_blobs(back->meta.exif, image->meta.exif));
    ck_assert(same_blobs(back->meta.xmp, image->meta.xmp));
    ck_assert(same_blobs(back->meta.iptc, image->meta.iptc));
    ck_assert(back->meta.dpi[0] == 300 && back->meta.dpi[1] == 72);

    find_in(file, "iCCP")[20] ^= 1; /* gAMA and cHRM say the same */
    back = decoded(calo_png_decode, file, whole);
    ck_assert(strstr(notices, "damaged iCCP") && !back->space.profile);
    ck_assert(calo_curve_equal(&back->space.curve, &space.curve));
    ck_assert(calo_same_primaries(&back->space, &space) == _i);
}
END_TEST

START_TEST(libpng_accepts_the_profile_of_any_gamut)
{
    const calo_chromaticities gamuts[] = {
        {{0.7347, 0.2653}, {0.1596, 0.8404}, {0.0366, 0.0001}, {0.3457, 0.3585}}, /* ProPhoto */
        {{0.7347, 0.2653}, {0, 1}, {0.0001, -0.077}, {0.32168, 0.33767}},         /* ACES */
        {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, {0.3127, 0.3290}},       /* Rec. 2020 */
    };
    calo_image *image = flat_picture(3, 3, 3, CALO_U8, 0.5);
    ck_assert(calo_space_from_chromaticities(&gamuts[_i], calo_curve_gamma(1.8f), &image->space));
    CALO_SCOPED const calo_blob *profile = NULL;
    OK(calo_space_to_profile(ctx, &image->space, 3, &profile));
    check_with_libpng(encoded(calo_png_encode, image, (calo_encoding_options){.profile = profile}),
                      image);
}
END_TEST

static calo_space space_with_gamma(uint32_t gamma, bool with_srgb)
{
    uint8_t body[4];
    calo_put_be32(body, gamma);
    calo_bytes file = with_chunk(small_file(), AFTER_HEADER, "gAMA", CALO_BYTES(body));
    if (with_srgb)
        file = with_chunk(file, AFTER_HEADER, "sRGB", CALO_BYTES(""));
    return decoded(calo_png_decode, file, whole)->space;
}

START_TEST(gamma_counts_unless_it_stands_for_srgb)
{
    calo_space linear = space_with_gamma(100000, false), steep = space_with_gamma(40000, false);
    ck_assert(calo_space_is(&linear, CALO_LINEAR_SRGB));
    ck_assert_float_eq_tol(steep.curve.gamma, 2.5, 1e-5);
    calo_space others[] = {space_with_gamma(45455, false), space_with_gamma(0, false),
                           space_with_gamma(100000, true)};
    for (int i = 0; i < CALO_COUNT(others); i++)
        ck_assert(calo_space_is(&others[i], CALO_SRGB));
}
END_TEST

START_TEST(coded_spaces_are_honoured_or_named)
{
    const uint8_t p3[] = {12, 13, 0, 1}, pq[] = {9, 16, 0, 1}, steep[] = {1, 5, 0, 1};
    calo_bytes file = with_chunk(small_file(), AFTER_HEADER, "cICP", CALO_BYTES(p3));
    ck_assert(calo_space_is(&decoded(calo_png_decode, file, whole)->space, CALO_DISPLAY_P3));
    file = with_chunk(small_file(), AFTER_HEADER, "cICP", CALO_BYTES(steep));
    ck_assert_float_eq(decoded(calo_png_decode, file, whole)->space.curve.gamma, 2.8f);
    file = with_chunk(small_file(), AFTER_HEADER, "cICP", CALO_BYTES(pq));
    REFUSED(try_decoding(calo_png_decode, file, whole, NULL), CALO_BAD_INPUT, "PQ");
}
END_TEST

START_TEST(late_and_legacy_metadata_are_found)
{
    const char exif[] = "Raw profile type APP1\0\ngeneric profile\n  10\n457869660000\n49492A00\n";
    const char iptc[] = "Raw profile type 8bim\0\n8bim\n  32\n3842494d03ed0141000000017f00"
                        "3842494d04040000000000051c0200000000\n";
    calo_bytes file = small_file();
    file = with_chunk(file, file.size - EMPTY_CHUNK, "tEXt", CALO_BYTES(exif));
    file = with_chunk(file, file.size - EMPTY_CHUNK, "tEXt", CALO_BYTES(iptc));
    const calo_metadata *meta = &decoded(calo_png_decode, file, whole)->meta;
    ck_assert(same_blobs(meta->exif, blob_of("II*", 4)));
    ck_assert(same_blobs(meta->iptc, blob_of("\x1c\x02\0\0", 5)));

    file = with_chunk(file, file.size - EMPTY_CHUNK, "eXIf", CALO_BYTES("MM\0*"));
    meta = &decoded(calo_png_decode, file, (calo_load_options){.header_only = true})->meta;
    ck_assert(same_blobs(meta->exif, blob_of("MM\0*", 5)));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_filter_is_undone, 0, 8);
    tcase_add_loop_test(tests, palettes_low_depths_and_keys_are_expanded, 0, 16);
    tcase_add_loop_test(tests, what_is_written_is_read_by_libpng_and_by_us, 0, 8);
    tcase_add_test(tests, the_bytes_do_not_depend_on_where_the_stack_is);
    tcase_add_test(tests, sizes_stand_comparison_with_libpng);
    tcase_add_loop_test(tests, a_cut_or_a_changed_byte_is_refused, 0, 2);
    tcase_add_test(tests, bad_rows_in_sound_chunks_are_refused);
    tcase_add_loop_test(tests, metadata_survive, 0, 2);
    tcase_add_loop_test(tests, libpng_accepts_the_profile_of_any_gamut, 0, 3);
    tcase_add_test(tests, gamma_counts_unless_it_stands_for_srgb);
    tcase_add_test(tests, coded_spaces_are_honoured_or_named);
    tcase_add_test(tests, late_and_legacy_metadata_are_found);
}
