/* Loading and saving while memory runs out. */
#include <calotype/deblur.h>
#include <calotype/mask.h>

#include "core/profile.h"
#include "faults/starve.h"
#include "file/folder.h"
#include "io/config.h"
#include "io/dng.h"
#include "io/metadata/exif.h"
#include "io/metadata/xmp.h"

/* With a profile and each kind of metadata, one of them too long for a JPEG segment. */
static calo_image *photograph(int channels, calo_type type)
{
    static char description[70000];
    snprintf(description, sizeof description,
             "<rdf:Description xmlns:t=\"urn:test\" t:City=\"Bath\" t:long=\"%0*d\"/>", 66000, 0);
    calo_image *image = noise_picture(40, 24, channels, type, 1);
    if (type != CALO_F32)
        image->space = calo_space_named(CALO_DISPLAY_P3);
    OK(calo_exif_from_shot(ctx, &(calo_shot){.seconds = 0.01, .iso = 200}, &image->meta.exif));
    OK(calo_xmp_add(ctx, NULL, channels == 3 ? description : "", &image->meta.xmp));
    OK(calo_blob_new(ctx, "\x1c\x02\x5a\0\4Bath", 9, &image->meta.iptc));
    const char notes[] = "Title\0Bath\0Comment\0wet";
    OK(calo_blob_new(ctx, notes, sizeof notes, &image->meta.notes));
    image->meta.history.corrected = CALO_VIGNETTING;
    return image;
}

typedef struct saving {
    const calo_image *image;
    calo_save_options options;
} saving;

static calo_status save(calo_context *own, const void *data, calo_result *made)
{
    const saving *job = data;
    return calo_save_memory(own, job->image, &job->options, &made->text);
}

typedef struct loading {
    calo_bytes file;
    calo_load_options options;
} loading;

static calo_status load(calo_context *own, const void *data, calo_result *made)
{
    const loading *job = data;
    return calo_load_memory(own, job->file.data, job->file.size, &job->options, &made->image);
}

static void starve_both_ways(const calo_image *image, calo_save_options options)
{
    const char *name = calo_format_name(options.format);
    starve((trial){name, save, &(saving){image, options}});
    const calo_load_options lifting = {.gain_map = image->meta.gain_map.map};
    starve((trial){name, load, &(loading){saved(image, options), lifting}});
}

START_TEST(each_format_is_saved_and_loaded)
{
    if (calo_format_writable(_i))
        starve_both_ways(photograph(3, CALO_U8), (calo_save_options){_i});
    else
        REFUSED(save(ctx, &(saving){photograph(3, CALO_U8), {_i}}, &(calo_result){0}),
                CALO_BAD_USAGE, "cannot be written");
}
END_TEST

START_TEST(pictures_are_conformed_on_the_way)
{
    const calo_space adobe = calo_space_named(CALO_ADOBE_RGB);
    calo_image *radiance = photograph(4, CALO_F32), *lifted = photograph(1, CALO_U8);
    radiance->meta.merged = true;
    lifted->meta.gain_map = (calo_gain_map){calo_retain(photograph(1, CALO_U8)), 0, 3, 0.01f};
    const saving ways[] = {
        {radiance, {CALO_FORMAT_JPEG, .strip = CALO_STRIP_PRIVATE}},
        {photograph(4, CALO_U16), {CALO_FORMAT_PNG, .space = &adobe}},
        {photograph(2, CALO_U16), {CALO_FORMAT_TIFF, CALO_F32, .strip = CALO_STRIP_ALL}},
        {photograph(1, CALO_U8), {CALO_FORMAT_JPEG, .max_bytes = 2800}},
        {lifted, {CALO_FORMAT_JPEG}},
    };
    starve_both_ways(ways[_i].image, ways[_i].options);
}
END_TEST

START_TEST(formats_that_are_only_read)
{
    const calo_bytes bitmap =
        LITERAL("BM\0\0\0\0\0\0\0\0\x1a\0\0\0\x0c\0\0\0\1\0\1\0\1\0\x18\0rgb\0");
    starve((trial){"bmp", load, &(loading){bitmap}});
    starve((trial){"dump", load, &(loading){LITERAL("12345678"), {.dump = {2, 2, 16}}}});
    starve((trial){"plain pnm", load, &(loading){LITERAL("P2 2 1 9 3 4\n")}});
}
END_TEST

#if CALO_HAS_LIBRAW
START_TEST(raw_files_are_developed)
{
    const dng cameras[] = {
        {.orientation = 6},
        {"RGCB", .unbalanced = true},
        {"RGB", .pixel_width = 2},
    };
    const calo_blob *file = dng_shoot(dng_slopes(48, 36), cameras[_i]);
    starve((trial){"raw", load, &(loading){calo_blob_bytes(file)}});
}
END_TEST
#endif

/* Parent and child would share an open file's position, but a child that fails reads no more. */

static calo_status load_two(calo_context *own, const void *path, calo_result *made)
{
    calo_image *images[2];
    const calo_status status = calo_load_all(own, (const char *[]){path, path}, 2, NULL, images);
    made->image = images[0];
    made->extras[0].image = images[1];
    return status;
}

static calo_status load_second(calo_context *own, const void *path, calo_result *made)
{
    CALO_SCOPED calo_reader *reader = NULL;
    CALO_SCOPED calo_image *first = NULL;
    const int fd = open(path, O_RDONLY);
    calo_status status = calo_reader_new(own, fd, NULL, &reader);
    for (int i = 0; i < 2 && status == CALO_OK; i++)
        status = calo_reader_next(own, reader, NULL, i == 0 ? &first : &made->image);
    close(fd);
    return status;
}

static calo_status load_text(calo_context *own, const void *path, calo_result *made)
{
    return calo_load_text(own, path, &made->text);
}

static calo_status load_kernel(calo_context *own, const void *name, calo_result *made)
{
    return calo_load_kernel(own, name, NULL, &made->image);
}

static calo_status load_mask(calo_context *own, const void *name, calo_result *made)
{
    return calo_load_mask(own, name, 40, 24, &made->image);
}

START_TEST(files_are_read_by_name)
{
    const calo_bytes png = saved(photograph(4, CALO_U8), (calo_save_options){CALO_FORMAT_PNG});
    put_file("a.png", png);
    put_file("two.png", joined(png, png));
    put_file("wide.txt", LITERAL("\xff\xfe\x31\0 \0\x32\0"));
    const trial calls[] = {
        {"several files", load_two, "a.png"},
        {"a stream", load_second, "two.png"},
        {"a text", load_text, "wide.txt"},
        {"a kernel's text", load_kernel, "wide.txt"},
        {"a kernel's picture", load_kernel, "a.png"},
        {"a kernel's formula", load_kernel, "shake:9,1"},
        {"a mask", load_mask, "a.png"},
        {"a shape", load_mask, "circle:9,9,7 path:M0,0C9,0,9,9,30,20Z grow:2 feather:2"},
    };
    starve(calls[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_loop_test(tests, each_format_is_saved_and_loaded, CALO_FORMAT_PNG, CALO_FORMAT_COUNT);
    tcase_add_loop_test(tests, pictures_are_conformed_on_the_way, 0, 5);
    tcase_add_test(tests, formats_that_are_only_read);
#if CALO_HAS_LIBRAW
    tcase_add_loop_test(tests, raw_files_are_developed, 0, 3);
#endif
    tcase_add_loop_test(tests, files_are_read_by_name, 0, 8);
}
