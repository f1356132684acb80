/* Raw files as inputs: recognition, the sensor's description, metadata, limits and brackets. */
#include <calotype/align.h>
#include <calotype/merge.h>

#include "core/machine.h"
#include "file/folder.h"
#include "io/dng.h"
#include "io/formats.h"
#include "io/metadata/exif.h"
#include "ops/camera/develop/development.h"
#include "scene.h"
#include "support/degraded.h"
#include "support/threads.h"

static const calo_load_options as_sensor = {.raw = CALO_RAW_SENSOR};

static calo_status try_with(const void *data, size_t size, calo_load_options options)
{
    CALO_SCOPED calo_image *image = NULL;
    return calo_load_memory(ctx, data, size, &options, &image);
}

static calo_format format_of(calo_bytes file)
{
    CALO_SCOPED calo_source *source = NULL;
    calo_format format;
    OK(calo_source_from_memory(ctx, file, &source));
    OK(calo_format_sniff(ctx, source, &format));
    return format;
}

START_TEST(any_tool_gets_sixteen_bits_with_the_default_look)
{
    const calo_blob *file = dng_shoot(dng_slopes(40, 30), (dng){0});
    const calo_image *image = dng_load(file, (calo_load_options){0});
    calo_result result;
    OK(calo_develop(ctx, dng_load(file, as_sensor), NULL, &result));
    ck_assert_double_eq(worst_error(image, keep_result(&result)), 0);
    ck_assert(image->type == CALO_U16 && image->kind == CALO_DISPLAY && !image->meta.sensor);
    ck_assert_int_eq(calo_type_for_saving(image, &(calo_save_options){CALO_FORMAT_TIFF}), CALO_U16);
    ck_assert_int_eq(calo_type_for_saving(image, &(calo_save_options){CALO_FORMAT_PNG}), CALO_U8);
}
END_TEST

START_TEST(the_header_agrees_with_the_picture)
{
    const dng cameras[] = {{0}, {.orientation = 6}, {.pixel_width = 2, .orientation = 8}, {"W"}};
    const calo_blob *file = dng_shoot(dng_slopes(40, 30), cameras[_i]);
    const calo_image *image = dng_load(file, (calo_load_options){0});
    const calo_image *header = dng_load(file, (calo_load_options){.header_only = true});
    ck_assert_int_eq(image->width, ((int[]){40, 30, 30, 40})[_i]);
    ck_assert_int_eq(image->height, ((int[]){30, 40, 80, 30})[_i]);
    ck_assert(header->width == image->width && header->height == image->height);
    ck_assert(header->channels == image->channels && header->kind == image->kind &&
              !header->pixels);
}
END_TEST

START_TEST(the_exif_travels_without_the_maker_note)
{
    const calo_blob *file = dng_shoot(dng_slopes(40, 30), (dng){.seconds = 0.5, .orientation = 6});
    CALO_SCOPED const calo_blob *jpeg = NULL;
    OK(calo_save_memory(ctx, dng_load(file, (calo_load_options){0}),
                        &(calo_save_options){CALO_FORMAT_JPEG}, &jpeg));
    const calo_image *again = dng_load(jpeg, (calo_load_options){0});
    ck_assert_int_eq(again->width, 30);
    ck_assert_str_eq(again->meta.shot.model, "Box");
    ck_assert_str_eq(again->meta.shot.lens, "Pinhole");
    ck_assert_double_eq(again->meta.shot.seconds, 0.5);
    ck_assert_double_eq(again->meta.shot.time, 1717243200);
    ck_assert_ptr_null(memmem(jpeg->data, jpeg->size, "maker's note", 12));
}
END_TEST

START_TEST(the_real_clip_level_is_found)
{
    const double clip = ((double[]){0.7, 0.9, 1})[_i];
    const calo_blob *file = dng_shoot(dng_slopes(80, 60), (dng){.seconds = 3.6, .clip = clip});
    const calo_sensor sensor = calo_sensor_of(dng_load(file, as_sensor));
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(sensor.clip[c], clip - 0.002, 0.003);
}
END_TEST

START_TEST(a_bright_plain_surface_is_not_taken_for_the_clip_level)
{
    calo_degrade_params noise = calo_degrade_defaults();
    noise.shot_noise = 22000;
    const calo_image *light = degraded(flat_picture(200, 200, 3, CALO_F32, 0.8), noise);
    const calo_sensor sensor = calo_sensor_of(dng_load(dng_shoot(light, (dng){0}), as_sensor));
    ck_assert_double_gt(sensor.clip[1], 0.99);
}
END_TEST

START_TEST(makers_files_are_recognised_and_their_damage_is_named)
{
    static const char heads[][64] = {
        "II\x1a\0\0\0HEAPCCDR",
        "II*\0\x10\0\0\0CR\2",
        "\0\0\0\030ftypcrx ",
        "FUJIFILMCCD-RAW",
        "IIRO",
        "IIU",
        "\0MRM",
    };
    ck_assert_int_eq(format_of(CALO_BYTES(heads[_i])), CALO_FORMAT_RAW);
    REFUSED(try_with(heads[_i], sizeof heads[_i], as_sensor), CALO_BAD_INPUT, "damaged");
}
END_TEST

/* As in a NEF or an ARW: an ordinary first page, and the mosaic in a directory below it. */
START_TEST(a_tiff_is_raw_only_if_a_directory_says_so)
{
    /* clang-format off */
    const uint8_t file[] = {
        'I', 'I', 42, 0, 8, 0, 0, 0,
        1, 0, 0x4A, 1, 4, 0, 1, 0, 0, 0, 26, 0, 0, 0, 0, 0, 0, 0,
        1, 0, 0x06, 1, 3, 0, 1, 0, 0, 0, _i ? 0x23 : 2, _i ? 0x80 : 0, 0, 0, 8, 0, 0, 0, /* loops */
    };
    /* clang-format on */
    ck_assert_int_eq(format_of(CALO_BYTES(file)), _i ? CALO_FORMAT_RAW : CALO_FORMAT_TIFF);
}
END_TEST

START_TEST(a_file_cut_short_is_refused)
{
    const calo_blob *file = dng_shoot(dng_slopes(40, 30), (dng){0});
    for (size_t size = 9; size < file->size; size += size < file->size - 100 ? 97 : 1)
        ck_assert_int_eq(try_with(file->data, size, as_sensor), CALO_BAD_INPUT);
    REFUSED(try_with(file->data, 3000, as_sensor), CALO_BAD_INPUT, "cut short");
}
END_TEST

START_TEST(a_pattern_that_belies_its_size_is_refused)
{
    const calo_blob *file =
        dng_shoot(dng_slopes(40, 30), (dng){"GRGGBGGBGGRGBGRRGBGBGGRGGRGGBGRGBBGR"});
    const calo_ifd main = calo_ifd_first(calo_blob_bytes(file));
    calo_erase(calo_ifd_bytes(&main, 0x828D));
    REFUSED(try_with(file->data, file->size, as_sensor), CALO_BAD_INPUT, "damaged");
}
END_TEST

/* Each entry takes the place of the one for the Bayer pattern. */
START_TEST(a_long_pattern_is_refused_however_it_is_stated)
{
    static const struct {
        uint16_t tag, type;
        uint32_t count, offset;
    } entries[] = {
        {0x828E, CALO_BYTE, 36, 1 << 30}, /* outside the file */
        {0x828E, 99, 36, 8},              /* of no known type */
        {0xFD09, CALO_BYTE, 36, 8},       /* under Kodak's tag */
    };
    const calo_blob *file = dng_shoot(dng_slopes(40, 30), (dng){0});
    const uint16_t start[] = {0x828E, CALO_BYTE};
    memcpy(memmem(file->data, file->size, start, sizeof start), &entries[_i], sizeof *entries);
    REFUSED(try_with(file->data, file->size, as_sensor), CALO_BAD_INPUT, "damaged");
}
END_TEST

START_TEST(a_long_pattern_before_its_size_is_refused)
{
    const calo_blob *file =
        dng_shoot(dng_slopes(40, 30), (dng){"GRGGBGGBGGRGBGRRGBGBGGRGGRGGBGRGBBGR"});
    const uint16_t start[] = {0x828D, CALO_SHORT};
    uint8_t size[12], *pair = memmem(file->data, file->size, start, sizeof start);
    memcpy(size, pair, sizeof size);
    memcpy(pair, pair + sizeof size, sizeof size);
    memcpy(pair + sizeof size, size, sizeof size);
    REFUSED(try_with(file->data, file->size, as_sensor), CALO_BAD_INPUT, "damaged");
}
END_TEST

START_TEST(the_limits_hold)
{
    const calo_blob *file = dng_shoot(dng_slopes(400, 300), (dng){0});
    calo_load_options options = {.accept = 1u << CALO_FORMAT_TIFF};
    REFUSED(try_with(file->data, file->size, options), CALO_BAD_INPUT, "format is raw");
    options.accept = 1u << calo_format_named("raw");
    OK(try_with(file->data, file->size, options));
    calo_context_settings(ctx)->max_memory = 2000000; /* most of which the test holds */
    REFUSED(try_with(file->data, file->size, options), CALO_SYSTEM_FAILURE, "--max-memory");
    calo_context_settings(ctx)->max_pixels = 1000;
    REFUSED(try_with(file->data, file->size, options), CALO_BAD_INPUT, "--max-pixels");
}
END_TEST

START_TEST(a_preview_is_small_and_alike)
{
    const calo_blob *file = dng_shoot(dng_slopes(240, 160), (dng){_i ? "RGB" : "GBRG"});
    const calo_image *small =
        dng_load(file, (calo_load_options){.preview = 60, .raw = CALO_RAW_LINEAR});
    ck_assert_double_lt(worst_error(small, dng_slopes(60, 40)), 0.006);
}
END_TEST

/* Brackets. */

enum {
    FRAMES = 4
};

static calo_image *room(void)
{
    calo_image *light;
    OK(scene_radiance(ctx, 160, 120, SCENE_DRAFT, &light));
    return keep(light);
}

/* The camera clips early, and wavers in its white balance about the true one. */
static calo_frames load_bracket(const calo_image *light, const char *filters,
                                calo_load_options options)
{
    static const char *const paths[FRAMES] = {"a.dng", "b.dng", "c.dng", "d.dng"};
    static calo_image *images[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        const dng camera = {filters, exp2(3 * i - 9), .clip = 0.8, .warmth = i % 2 ? 0.2 : -0.2,
                            .time = i};
        put_file(paths[i], calo_blob_bytes(dng_shoot(light, camera)));
    }
    OK(calo_load_all(ctx, paths, FRAMES, &options, images));
    for (int i = 0; i < FRAMES; i++)
        keep(images[i]);
    return (calo_frames){(const calo_image *const *)images, FRAMES};
}

START_TEST(a_raw_bracket_merges_to_the_light_that_made_it)
{
    const calo_image *light = room();
    const calo_frames frames =
        load_bracket(light, "RGB", (calo_load_options){.raw = calo_merge_op.raw});
    calo_merge_params params = calo_merge_defaults();
    params.deghost = CALO_OFF;
    calo_result result;
    OK(calo_merge(ctx, frames, &params, &result));
    const calo_image *merged = keep_result(&result);
    const double scale = sample_at(light, 80, 60, 1) / sample_at(merged, 80, 60, 1);
    double worst = 0;
    for (int i = 0; i < 160 * 120 * 3; i++) {
        const int x = i / 3 % 160, y = i / 480;
        const double truth = sample_at(light, x, y, i % 3), green = sample_at(light, x, y, 1);
        if (green < 200) /* the darkest frame holds it */
            worst =
                fmax(worst, fabs(scale * sample_at(merged, x, y, i % 3) - truth) / (truth + green));
    }
    ck_assert_double_lt(worst, 0.02);
}
END_TEST

START_TEST(a_clipped_pixel_has_a_channel_at_white)
{
    const calo_space wide = calo_space_named(CALO_REC2020);
    const calo_load_options options = {.raw = CALO_RAW_LINEAR, .raw_space = &wide};
    const calo_image *frame = load_bracket(dng_flat(0.4, 9, 0.9), "RGGB", options).images[2];
    ck_assert_double_gt(sample_at(frame, 9, 9, 1), 0.995);
}
END_TEST

START_TEST(frames_for_fusion_keep_their_exposures_and_share_a_balance)
{
    const calo_load_options options = {.raw = calo_op_find("fuse")->raw};
    const calo_frames frames = load_bracket(dng_flat(2, 2, 2), "RGGB", options);
    double last = 0;
    for (int i = 0; i < FRAMES; i++) {
        const double green = sample_at(frames.images[i], 9, 9, 1);
        ck_assert_double_eq_tol(sample_at(frames.images[i], 9, 9, 0), green, 0.002);
        ck_assert_double_gt(green, 1.3 * last);
        last = green;
    }
    ck_assert_double_gt(last, 0.998);
}
END_TEST

/* Its OpenMP reads the variables when it is loaded, and interpolates four colours in parallel. */
START_TEST(libraw_keeps_to_the_contexts_threads_and_pins_nothing)
{
    setenv("OMP_NUM_THREADS", "7", true);
    setenv("OMP_PROC_BIND", "true", true);
    calo_affinity before, after;
    sched_getaffinity(0, sizeof before, before);
    calo_context_settings(ctx)->threads = 1;
    const int threads = threads_alive();
    dng_load(dng_shoot(dng_slopes(40, 30), (dng){"RGCB"}), (calo_load_options){0});
    sched_getaffinity(0, sizeof after, after);
    ck_assert_int_eq(threads_alive(), threads);
    ck_assert(CPU_EQUAL_S(sizeof after, before, after));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_test(tests, any_tool_gets_sixteen_bits_with_the_default_look);
    tcase_add_loop_test(tests, the_header_agrees_with_the_picture, 0, 4);
    tcase_add_test(tests, the_exif_travels_without_the_maker_note);
    tcase_add_loop_test(tests, the_real_clip_level_is_found, 0, 3);
    tcase_add_test(tests, a_bright_plain_surface_is_not_taken_for_the_clip_level);
    tcase_add_loop_test(tests, makers_files_are_recognised_and_their_damage_is_named, 0, 7);
    tcase_add_loop_test(tests, a_tiff_is_raw_only_if_a_directory_says_so, 0, 2);
    tcase_add_test(tests, a_file_cut_short_is_refused);
    tcase_add_test(tests, a_pattern_that_belies_its_size_is_refused);
    tcase_add_loop_test(tests, a_long_pattern_is_refused_however_it_is_stated, 0, 3);
    tcase_add_test(tests, a_long_pattern_before_its_size_is_refused);
    tcase_add_test(tests, the_limits_hold);
    tcase_add_loop_test(tests, a_preview_is_small_and_alike, 0, 2);
    tcase_add_test(tests, a_raw_bracket_merges_to_the_light_that_made_it);
    tcase_add_test(tests, a_clipped_pixel_has_a_channel_at_white);
    tcase_add_test(tests, frames_for_fusion_keep_their_exposures_and_share_a_balance);
    tcase_add_test(tests, libraw_keeps_to_the_contexts_threads_and_pins_nothing);
}
