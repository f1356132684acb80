#include "io/pipe.h"

#include <string.h>

#include "core/space.h"
#include "io/tiff/head.h"

/* The signature lies between the TIFF header and the directory, where other readers don't look:
 * the name, then the size of all that precedes the samples. */
static const char name[] = "Calotype";

enum {
    NAME_OFFSET = 16,
    SIZE_OFFSET = 28,
    LARGEST_HEAD = 1 << 30,
    UNCOMPRESSED = 1,
};

/* The private tag is the name, a version, and records: a key, four bytes of length, and a value.
 * Readers pass over keys that they don't know, so the version rises only if one changes meaning. */
enum {
    VERSION = 1,
    RECORD_HEADER = 5,
};

typedef enum key {
    KEY_EXIF = 'e',
    KEY_NAME = 'n',
    KEY_NOTES = 't',
    KEY_KIND = 'k',   /* one byte, like all that follow: a calo_kind */
    KEY_DEPTH = 'd',  /* a calo_type */
    KEY_LINEAR = 'l', /* without a profile, whether the values are linear or sRGB */
    KEY_ASSUMED = 'a',
    KEY_MERGED = 'm',
    KEY_DEEP = 'p',
} key;

bool calo_pipe_recognise(calo_bytes start)
{
    if (start.size < CALO_PIPE_SIGNATURE || start.data[0] != (CALO_HOST_BIG_ENDIAN ? 'M' : 'I') ||
        memcmp(start.data + NAME_OFFSET, name, sizeof name) != 0)
        return false;
    int pointer = calo_get_unsigned(start.data + 2, 2, CALO_HOST_BIG_ENDIAN) == 43 ? 8 : 4;
    return calo_get_unsigned(start.data + pointer, pointer, CALO_HOST_BIG_ENDIAN) ==
           CALO_PIPE_SIGNATURE;
}

static calo_status replace_blob(calo_context *ctx, calo_bytes value, const calo_blob **blob)
{
    calo_blob_assign(blob, NULL);
    return calo_blob_new(ctx, value.data, value.size, blob);
}

static calo_status apply_record(calo_context *ctx, key which, calo_bytes value, calo_image *image)
{
    int number = value.data[0];
    switch (which) {
    case KEY_EXIF:
        return replace_blob(ctx, value, &image->meta.exif);
    case KEY_NAME:
        return replace_blob(ctx, value, &image->meta.name);
    case KEY_NOTES:
        return replace_blob(ctx, value, &image->meta.notes);
    case KEY_KIND:
        if (number <= CALO_DATA)
            image->kind = (calo_kind)number;
        break;
    case KEY_DEPTH:
        if (number <= CALO_F32)
            image->meta.depth = (calo_type)number;
        break;
    case KEY_LINEAR:
        if (!image->space.profile)
            image->space = calo_space_named(number ? CALO_LINEAR_SRGB : CALO_SRGB);
        break;
    case KEY_ASSUMED:
        image->meta.assumed = number;
        break;
    case KEY_MERGED:
        image->meta.merged = number;
        break;
    case KEY_DEEP:
        image->meta.deep = number;
        break;
    }
    return CALO_OK;
}

calo_status calo_pipe_read_tag(calo_context *ctx, calo_bytes tag, calo_image *image)
{
    if (tag.size <= sizeof name || memcmp(tag.data, name, sizeof name) != 0)
        return CALO_OK;
    if (tag.data[sizeof name] > VERSION)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "written by a newer Calotype; use one version throughout a pipeline");
    for (size_t at = sizeof name + 1; at + RECORD_HEADER <= tag.size;) {
        calo_bytes value = {tag.data + at + RECORD_HEADER,
                            calo_get_unsigned(tag.data + at + 1, 4, true)};
        if (value.size > tag.size - at - RECORD_HEADER)
            break;
        if (value.size > 0)
            CALO_TRY(apply_record(ctx, (key)tag.data[at], value, image));
        at += RECORD_HEADER + value.size;
    }
    /* Another program may have changed the samples and kept the tag. */
    if (image->kind == CALO_RADIANCE &&
        (image->type != CALO_F32 || !calo_curve_is_linear(&image->space.curve))) {
        if (image->type != CALO_F32 && !image->space.profile)
            image->space = calo_space_named(CALO_SRGB);
        image->kind = CALO_DISPLAY;
        image->meta.merged = false;
    }
    return CALO_OK;
}

static calo_status describe(calo_context *ctx, calo_bytes head, calo_image **image)
{
    calo_ifd main = calo_ifd_first(head);
    double width = calo_ifd_number(&main, CALO_TAG_WIDTH, 0);
    double height = calo_ifd_number(&main, CALO_TAG_HEIGHT, 0);
    double channels = calo_ifd_number(&main, CALO_TAG_CHANNELS, 0);
    double bits = calo_ifd_number(&main, CALO_TAG_BITS, 0);
    calo_type type = bits == 8 ? CALO_U8 : bits == 16 ? CALO_U16 : CALO_F32;
    if (width < 0 || width > UINT32_MAX || height < 0 || height > UINT32_MAX || channels < 1 ||
        channels > 4 || bits != 8. * (double)calo_type_size(type) ||
        calo_ifd_number(&main, CALO_TAG_COMPRESSION, 0) != UNCOMPRESSED ||
        calo_ifd_number(&main, CALO_TAG_STRIP_OFFSETS, 0) != (double)head.size)
        return calo_fail(ctx, CALO_BAD_INPUT, "the piped picture's header is damaged");
    return calo_image_describe(ctx, (int64_t)width, (int64_t)height, (int)channels, type, image);
}

calo_status calo_pipe_decode(calo_context *ctx, calo_source *source,
                             const calo_load_options *options, calo_decoded *decoded)
{
    uint8_t start[CALO_PIPE_SIGNATURE];
    CALO_TRY(calo_source_read(ctx, source, start, sizeof start));
    uint64_t size = calo_get_unsigned(start + SIZE_OFFSET, 4, true);
    if (size < sizeof start || size > LARGEST_HEAD)
        return calo_fail(ctx, CALO_BAD_INPUT, "the piped picture's header is damaged");
    CALO_TRY(calo_source_expect(ctx, source, size - sizeof start));
    CALO_SCOPED uint8_t *head = calo_alloc(ctx, 1, size);
    if (!head)
        return CALO_SYSTEM_FAILURE;
    memcpy(head, start, sizeof start);
    CALO_TRY(calo_source_read(ctx, source, head + sizeof start, size - sizeof start));
    CALO_TRY(describe(ctx, (calo_bytes){head, size}, &decoded->image));
    CALO_TRY(calo_tiff_read_head(ctx, (calo_bytes){head, size}, decoded));

    calo_image *image = decoded->image;
    const size_t raster = image->height * image->stride;
    CALO_TRY(calo_source_expect(ctx, source, raster));
    if (options->header_only)
        return calo_source_read(ctx, source, NULL, raster);
    CALO_TRY(calo_image_allocate(ctx, image));
    return calo_source_read_rows(ctx, source, image, CALO_TOP_DOWN);
}

static calo_status write_record(calo_context *ctx, calo_sink *tag, key which, const void *value,
                                size_t size)
{
    uint8_t header[RECORD_HEADER] = {which};
    calo_put_unsigned(header + 1, 4, true, size);
    CALO_TRY(calo_sink_write(ctx, tag, header, sizeof header));
    return calo_sink_write(ctx, tag, value, size);
}

static calo_status write_tag(calo_context *ctx, const calo_image *image, calo_sink *tag)
{
    const calo_metadata *meta = &image->meta;
    const uint8_t numbers[][2] = {
        {KEY_KIND, image->kind},
        {KEY_DEPTH, meta->depth},
        {KEY_LINEAR, calo_curve_is_linear(&image->space.curve)},
        {KEY_ASSUMED, meta->assumed},
        {KEY_MERGED, meta->merged},
        {KEY_DEEP, meta->deep},
    };
    CALO_TRY(calo_sink_write(ctx, tag, name, sizeof name));
    CALO_TRY(calo_sink_write(ctx, tag, &(uint8_t){VERSION}, 1));
    for (int i = 0; i < CALO_COUNT(numbers); i++)
        CALO_TRY(write_record(ctx, tag, numbers[i][0], &numbers[i][1], 1));
    if (meta->name)
        CALO_TRY(write_record(ctx, tag, KEY_NAME, meta->name->data, meta->name->size));
    if (meta->notes)
        CALO_TRY(write_record(ctx, tag, KEY_NOTES, meta->notes->data, meta->notes->size));
    if (meta->exif)
        CALO_TRY(write_record(ctx, tag, KEY_EXIF, meta->exif->data, meta->exif->size));
    return CALO_OK;
}

static calo_status write_head(calo_context *ctx, const calo_image *image, const calo_blob *profile,
                              calo_sink *sink)
{
    CALO_SCOPED calo_sink *tag = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &tag));
    CALO_TRY(write_tag(ctx, image, tag));
    calo_bytes tag_bytes = calo_sink_bytes(tag);
    calo_plan plan = {.big_endian = CALO_HOST_BIG_ENDIAN, .first_offset = CALO_PIPE_SIGNATURE};
    calo_plan_values(&plan, CALO_MAIN_IFD, CALO_TAG_PIPE, CALO_BYTE, tag_bytes.size,
                     tag_bytes.data);
    calo_plan_number(&plan, CALO_MAIN_IFD, CALO_TAG_COMPRESSION, CALO_SHORT, UNCOMPRESSED);

    CALO_SCOPED const calo_blob *head = NULL;
    CALO_TRY(calo_tiff_write_head(ctx, image, profile, NULL, &plan, &head));
    uint8_t *bytes = (uint8_t *)head->data;
    memcpy(bytes + NAME_OFFSET, name, sizeof name);
    calo_put_unsigned(bytes + SIZE_OFFSET, 4, true, head->size);
    return calo_sink_write(ctx, sink, bytes, head->size);
}

calo_status calo_pipe_encode(calo_context *ctx, const calo_image *image,
                             const calo_encoding_options *options, calo_sink *sink)
{
    CALO_TRY(write_head(ctx, image, options->profile, sink));
    return calo_sink_write_rows(ctx, sink, image, CALO_TOP_DOWN);
}

calo_status calo_pipe_pass(calo_context *ctx, const calo_image *image, const calo_blob *profile,
                           calo_decoded *decoded)
{
    CALO_SCOPED calo_sink *head = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &head));
    CALO_TRY(write_head(ctx, image, profile, head));
    CALO_TRY(describe(ctx, calo_sink_bytes(head), &decoded->image));
    decoded->image->pixels = image->pixels;
    decoded->image->stride = image->stride;
    decoded->image->storage = calo_retain(image->storage);
    return calo_tiff_read_head(ctx, calo_sink_bytes(head), decoded);
}
