#include <string.h>

#include "core/numeric.h"
#include "core/space.h"
#include "core/tiles.h"
#include "io/bytes.h"
#include "io/config.h"
#include "io/exr.h"
#include "io/exr/module.h"
#include "io/library.h"
#include "io/metadata/exif.h"
#include "io/stored_colour.h"

#define FUNCTIONS(f) f(calo_exr_inspect) f(calo_exr_read_rows)
CALO_LIBRARY(module, CALO_EXR_MODULE, "reading OpenEXR", FUNCTIONS);

enum {
    FLAGS_BYTE = 5,
    TILED = 0x02,
    MANY_PARTS = 0x10,
    FIRST_ATTRIBUTE = 8,     /* after the magic number and the version */
    TASK_PIXELS = 128 << 10, /* enough to be worth opening the file again */
};

/* The header is walked here too, because the library allocates whatever sizes it finds there. An
 * attribute is a name, a type, a size and a value; an empty name ends a part's attributes. */
typedef struct walk {
    calo_bytes file;
    size_t at;
    const char *name;
    calo_bytes value;
} walk;

/* False at the end of the attributes, where `at` is on the empty name, and at one that is cut
 * short. */
static bool next_attribute(walk *w)
{
    size_t at = w->at;
    if (at >= w->file.size || w->file.data[at] == 0)
        return false;
    w->name = (const char *)w->file.data + at;
    for (int text = 0; text < 2 && at < w->file.size; text++)
        at += strnlen((const char *)w->file.data + at, w->file.size - at) + 1;
    if (at + 4 > w->file.size)
        return false;
    w->value = (calo_bytes){w->file.data + at + 4, calo_get_unsigned(w->file.data + at, 4, false)};
    if (w->value.size > w->file.size - at - 4)
        return false;
    w->at = at + 4 + w->value.size;
    return true;
}

static calo_bytes attribute(calo_bytes file, const char *wanted)
{
    for (walk w = {file, FIRST_ATTRIBUTE}; next_attribute(&w);)
        if (strcmp(w.name, wanted) == 0)
            return w.value;
    return (calo_bytes){0};
}

static bool has_flag(calo_bytes file, int flag)
{
    return file.size > FLAGS_BYTE && file.data[FLAGS_BYTE] & flag;
}

/* 0 unless each part's attributes lie within the file, and give it just one size. */
static size_t end_of_headers(calo_bytes file)
{
    const bool many_parts = has_flag(file, MANY_PARTS);
    walk w = {file, FIRST_ATTRIBUTE};
    do {
        int windows = 0;
        while (next_attribute(&w))
            windows += strcmp(w.name, "dataWindow") == 0;
        if (windows != 1 || w.at >= file.size || file.data[w.at++] != 0)
            return 0;
    } while (many_parts && w.at < file.size && file.data[w.at] != 0);
    return w.at + many_parts;
}

/* False unless the attribute is `count` numbers of four bytes. */
static bool read_numbers(calo_bytes file, const char *name, calo_field_type type, size_t count,
                         double *numbers)
{
    calo_bytes value = attribute(file, name);
    for (size_t i = 0; i < count; i++)
        numbers[i] = calo_field_number((calo_field){0, type, value.size / 4, value.data}, i);
    return value.size == 4 * count;
}

static calo_status explain(calo_context *ctx, calo_status status, const calo_exr_file *file)
{
    if (status == CALO_OK)
        return CALO_OK;
    return calo_fail(ctx, status, "cannot read the OpenEXR file (%s)", file->error);
}

/* "exif", which starts with its own size, and "xmp" are as darktable writes them. */
static calo_status read_metadata(calo_context *ctx, calo_bytes file, calo_image *image)
{
    double xy[8];
    if (read_numbers(file, "chromaticities", CALO_FLOAT, 8, xy)) {
        calo_chromaticities stated = {
            {xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}, {xy[6], xy[7]}};
        calo_space_from_chromaticities(&stated, calo_curve_gamma(1), &image->space);
    }
    CALO_TRY(calo_exif_blob(ctx, calo_bytes_after(attribute(file, "exif"), 4), &image->meta.exif));
    return calo_keep_bytes(ctx, attribute(file, "xmp"), &image->meta.xmp);
}

typedef struct reading {
    calo_bytes file;
    const calo_image *image;
    int task_rows;
} reading;

static calo_status read_band(calo_context *ctx, int index, void *data)
{
    const reading *r = data;
    const int top = index * r->task_rows, rows = calo_mini(r->task_rows, r->image->height - top);
    calo_exr_file file = {r->file.data, r->file.size};
    return explain(ctx, module.calo_exr_read_rows(&file, top, rows, r->image), &file);
}

static calo_status read_pixels(calo_context *ctx, calo_bytes file, int band, calo_image *image)
{
    band = calo_clampi(band, 1, image->height);
    reading r = {file, image, band * calo_pieces(calo_pieces(TASK_PIXELS, image->width), band)};
    CALO_TRY(calo_image_allocate(ctx, image));
    CALO_TRY(calo_tasks(ctx, calo_pieces(image->height, r.task_rows), read_band, &r));
    return calo_has_alpha(image) ? CALO_DISPATCH(calo_unassociate_alpha)(ctx, image) : CALO_OK;
}

calo_status calo_exr_decode(calo_context *ctx, calo_source *source,
                            const calo_load_options *options, calo_decoded *decoded)
{
    calo_bytes bytes;
    CALO_TRY(calo_source_rest(ctx, source, &bytes));
    double window[4];
    if (!end_of_headers(bytes) || !read_numbers(bytes, "dataWindow", CALO_SLONG, 4, window))
        return calo_fail(ctx, CALO_BAD_INPUT, "the OpenEXR header is damaged or cut short");
    int64_t width = (int64_t)(window[2] - window[0]) + 1,
            height = (int64_t)(window[3] - window[1]) + 1;
    CALO_TRY(calo_check_size(ctx, width, height));

    CALO_TRY(calo_library_load(ctx, &module.library));
    calo_exr_file file = {bytes.data, bytes.size};
    int channels, band;
    CALO_TRY(explain(ctx, module.calo_exr_inspect(&file, &channels, &band), &file));
    CALO_TRY(calo_image_describe(ctx, width, height, channels, CALO_F32, &decoded->image));
    CALO_TRY(read_metadata(ctx, bytes, decoded->image));
    return options->header_only ? CALO_OK : read_pixels(ctx, bytes, band, decoded->image);
}

/* The file's length. After the headers come the offsets of its chunks, and then those chunks. */

static bool part_is_tiled(calo_bytes file, uint64_t part)
{
    walk w = {file, FIRST_ATTRIBUTE};
    for (uint64_t index = 0; index <= part; index++) {
        while (next_attribute(&w))
            if (index == part && strcmp(w.name, "tiles") == 0)
                return true;
        if (w.at >= file.size || file.data[w.at++] != 0)
            break;
    }
    return false;
}

/* A chunk has its part's number if there are several, then a row or else a tile's column, row and
 * two levels, and then the size of its pixels. */
static size_t chunk_length(calo_bytes file, calo_bytes chunk)
{
    const bool many_parts = has_flag(file, MANY_PARTS);
    const bool tiled =
        many_parts ? chunk.size >= 4 && part_is_tiled(file, calo_get_unsigned(chunk.data, 4, false))
                   : has_flag(file, TILED);
    const size_t head = (many_parts ? 4 : 0) + (tiled ? 16 : 4) + 4;
    return head + (chunk.size < head ? 0 : calo_get_unsigned(chunk.data + head - 4, 4, false));
}

size_t calo_exr_length(calo_bytes bytes)
{
    uint64_t first = UINT64_MAX, last = 0;
    for (size_t at = end_of_headers(bytes); at < first; at += 8) {
        if (at == 0 || at + 8 > bytes.size)
            return SIZE_MAX;
        const uint64_t offset = calo_get_unsigned(bytes.data + at, 8, false);
        if (offset <= at || offset >= bytes.size)
            return SIZE_MAX;
        first = offset < first ? offset : first;
        last = offset > last ? offset : last;
    }
    return last + chunk_length(bytes, calo_bytes_after(bytes, last));
}
