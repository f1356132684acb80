/* JPEG comments and PNG texts. */
#include <zlib.h>

#include "io/files.h"
#include "io/metadata/xmp.h"
#include "io/png/chunks.h"

#define DUBLIN_CORE "http://purl.org/dc/elements/1.1/"

static calo_bytes plain(calo_format format)
{
    return saved(flat_picture(4, 3, 3, CALO_U8, 0.5), (calo_save_options){format});
}

/* Before the last chunk. */
static calo_bytes with_chunk(calo_bytes png, const char *type, calo_bytes body)
{
    calo_sink *chunk = NULL;
    OK(calo_sink_to_memory(ctx, &chunk));
    OK(calo_png_write_chunk(ctx, keep(chunk), type, (calo_bytes){0}, body));
    return spliced(png, png.size - CALO_PNG_CHUNK_HEAD - CALO_PNG_CHUNK_TAIL, 0,
                   calo_sink_bytes(chunk));
}

static const calo_image *annotated(void)
{
    uint8_t packed[64] = "Comment\0";
    uLongf size = 48;
    ck_assert_int_eq(compress(packed + 9, &size, (const uint8_t *)"at home", 7), Z_OK);
    calo_bytes png = with_chunk(plain(CALO_FORMAT_PNG), "zTXt", (calo_bytes){packed, 9 + size});
    png = with_chunk(png, "tEXt", LITERAL("Copyright\0\xa9 <A> & B\1"));
    png = with_chunk(png, "iTXt", LITERAL("Title\0\0\0ja\0\0富士"));
    png = with_chunk(png, "tEXt", LITERAL("exif:GPSLatitude\0north"));
    return loaded(png);
}

static bool holds(calo_bytes file, calo_bytes part)
{
    return memmem(file.data, file.size, part.data, part.size) != NULL;
}

static const char *property(const calo_image *image, const char *space, const char *name)
{
    static char value[64];
    calo_xmp_find(calo_blob_bytes(image->meta.xmp), space, name, 0, value, sizeof value);
    return value;
}

START_TEST(a_png_keeps_its_standard_texts_through_a_pipe)
{
    const calo_image *piped = loaded(saved(annotated(), (calo_save_options){CALO_FORMAT_PIPE}));
    const calo_bytes png = saved(piped, (calo_save_options){CALO_FORMAT_PNG});
    ck_assert(holds(png, LITERAL("tEXtCopyright\0\xa9 <A> & B\1")));
    ck_assert(holds(png, LITERAL("iTXtTitle\0\0\0\0\0富士")));
    ck_assert(holds(png, LITERAL("tEXtComment\0at home")));
    ck_assert(!find_in(png, "north") && !loaded(png)->meta.xmp);
}
END_TEST

START_TEST(a_jpeg_keeps_its_comments_byte_for_byte)
{
    const calo_bytes comments = LITERAL("\xff\xfe\0\5one\xff\xfe\0\6\x93\xfa\x96\x7b");
    const calo_image *image = loaded(spliced(plain(CALO_FORMAT_JPEG), 2, 0, comments));
    const calo_bytes again = saved(image, (calo_save_options){CALO_FORMAT_JPEG});
    ck_assert(holds(again, comments) && !loaded(again)->meta.xmp);
    ck_assert(holds(saved(image, (calo_save_options){CALO_FORMAT_PNG}), LITERAL("Comment\0one")));
}
END_TEST

START_TEST(other_formats_get_them_as_xmp)
{
    const calo_format format = _i ? CALO_FORMAT_TIFF : CALO_FORMAT_JPEG;
    const calo_bytes file = saved(annotated(), (calo_save_options){format});
    const calo_image *image = loaded(file);
    ck_assert_str_eq(property(image, DUBLIN_CORE, "title"), "富士");
    ck_assert_str_eq(property(image, DUBLIN_CORE, "rights"), "© <A> & B");
    ck_assert_str_eq(property(image, "http://ns.adobe.com/exif/1.0/", "UserComment"),
                     _i ? "at home" : "");
    ck_assert(find_in(file, "at home"));
}
END_TEST

START_TEST(xmp_that_is_there_wins)
{
    calo_image *image = (calo_image *)annotated();
    OK(calo_xmp_add(ctx, NULL, "<rdf:Description xmlns:d=\"" DUBLIN_CORE "\" d:title=\"Fuji\"/>",
                    &image->meta.xmp));
    const calo_bytes file = saved(image, (calo_save_options){CALO_FORMAT_JPEG});
    ck_assert(find_in(file, "Fuji") && !find_in(file, "富士"));
}
END_TEST

START_TEST(stripping_takes_comments_and_then_the_rest)
{
    calo_save_options options = {
        (calo_format[]){CALO_FORMAT_PNG, CALO_FORMAT_JPEG, CALO_FORMAT_TIFF, CALO_FORMAT_PIPE}[_i],
        .strip = CALO_STRIP_PRIVATE};
    const calo_bytes public = saved(annotated(), options);
    ck_assert(find_in(public, "富士") && !find_in(public, "at home"));
    options.strip = CALO_STRIP_ALL;
    ck_assert(!find_in(saved(annotated(), options), "富士"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_png_keeps_its_standard_texts_through_a_pipe);
    tcase_add_test(tests, a_jpeg_keeps_its_comments_byte_for_byte);
    tcase_add_loop_test(tests, other_formats_get_them_as_xmp, 0, 2);
    tcase_add_test(tests, xmp_that_is_there_wins);
    tcase_add_loop_test(tests, stripping_takes_comments_and_then_the_rest, 0, 4);
}
