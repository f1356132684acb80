/* Lines of text, an empty line, a line with the size and direction, then scanlines of RGBE. */
#include "io/hdr.h"

#include <limits.h>
#include <math.h>

#include "core/space.h"
#include "core/text.h"
#include "core/tiles.h"
#include "io/bytes.h"
#include "io/pieces.h"
#include "io/rgbe.h"

enum {
    LINE_SIZE = 256,
    /* Run-length coding by component is for scanlines of these lengths. */
    SHORTEST_CODED = 8,
    LONGEST_CODED = 0x7fff,
    RUN_MARK = 128, /* a count above it repeats one byte; any other copies that many */
    PIECE_PIXELS = 1 << 16,
};

static bool may_be_coded(int width)
{
    return width >= SHORTEST_CODED && width <= LONGEST_CODED;
}

/* The header. */

typedef struct header {
    calo_space space;
    bool xyz;
    double gain[3]; /* by which the stored values have been multiplied */
} header;

static bool parse_numbers(calo_span text, int count, double *values)
{
    calo_span field;
    for (int i = 0; i < count; i++)
        if (!calo_next_field(&text, " \t", &field) || !calo_parse_number(field, &values[i]))
            return false;
    return true;
}

/* Lines that say nothing about the pixels, such as the commands that made them, are passed over. */
static calo_status parse_line(calo_context *ctx, const char *line, header *head)
{
    const char *equals = strchr(line, '=');
    if (!equals)
        return CALO_OK;
    calo_span name = {line, (int)(equals - line)}, value = calo_span_trim(calo_span_of(equals + 1));
    bool overall = calo_span_is(name, "EXPOSURE"), sound = true;
    double v[8];
    if (calo_span_is(name, "FORMAT")) {
        head->xyz = calo_span_is(value, "32-bit_rle_xyze");
        if (!head->xyz && !calo_span_is(value, "32-bit_rle_rgbe"))
            return calo_fail(ctx, CALO_BAD_INPUT, "this Radiance file is neither RGBE nor XYZE");
    } else if (overall || calo_span_is(name, "COLORCORR")) {
        sound = parse_numbers(value, overall ? 1 : 3, v);
        for (int c = 0; c < 3 && sound; c++) {
            double gain = head->gain[c] * v[overall ? 0 : c];
            sound = gain > 1e-30 && gain < 1e30;
            head->gain[c] = sound ? gain : head->gain[c];
        }
    } else if (calo_span_is(name, "PRIMARIES")) {
        sound = parse_numbers(value, 8, v) &&
                calo_space_from_chromaticities(
                    &(calo_chromaticities){{v[0], v[1]}, {v[2], v[3]}, {v[4], v[5]}, {v[6], v[7]}},
                    calo_curve_gamma(1), &head->space);
    }
    if (!sound)
        calo_report(ctx, CALO_NOTICE, "ignored the header's %.*s, which is damaged", name.length,
                    name.start);
    return CALO_OK;
}

/* Such as "-Y 768 +X 512": the scanlines' direction and number, then those of their pixels.
 * Gives the orientation as in EXIF, or 0 if the line is no size. */
static int parse_size(calo_span line, double count[2])
{
    static const char *const directions[8][2] = {
        {"-Y", "+X"}, {"-Y", "-X"}, {"+Y", "-X"}, {"+Y", "+X"},
        {"+X", "-Y"}, {"-X", "-Y"}, {"-X", "+Y"}, {"+X", "+Y"},
    };
    calo_span rest = line, axis[2], number;
    bool sound = true;
    for (int i = 0; i < 2 && sound; i++)
        sound = calo_next_field(&rest, " \t", &axis[i]) && calo_next_field(&rest, " \t", &number) &&
                calo_parse_number(number, &count[i]) && fabs(count[i]) < 1e15;
    for (int i = 0; i < 8 && sound; i++)
        if (calo_span_is(axis[0], directions[i][0]) && calo_span_is(axis[1], directions[i][1]))
            return i + 1;
    return 0;
}

/* From stored values to the picture's. Radiance's white is that of equal energy. */
static calo_matrix decoding_matrix(const header *head)
{
    calo_matrix matrix = {0};
    for (int c = 0; c < 3; c++)
        matrix.m[c][c] = (float)(1 / head->gain[c]);
    if (!head->xyz)
        return matrix;
    const calo_chromaticities axes = {{1, 0}, {0, 1}, {0, 0}, {1 / 3.0, 1 / 3.0}};
    calo_space xyz = head->space;
    calo_space_from_chromaticities(&axes, xyz.curve, &xyz);
    calo_matrix to_rgb = calo_matrix_between(&xyz, &head->space);
    return calo_matrix_product(&to_rgb, &matrix);
}

/* Reading scanlines. Each function consumes one from `in`, or fails; with `to` NULL it only checks.
 */

static bool expand_component(calo_bytes *in, int width, uint8_t *to)
{
    const uint8_t *from = in->data, *end = from + in->size;
    for (int x = 0; x < width;) {
        if (from == end)
            return false;
        bool repeats = *from > RUN_MARK;
        int count = *from++ - (repeats ? RUN_MARK : 0), size = repeats ? 1 : count;
        if (count > width - x || size > end - from)
            return false;
        if (to && repeats)
            memset(to + x, *from, count);
        else if (to)
            memcpy(to + x, from, count);
        from += size;
        x += count;
    }
    *in = (calo_bytes){from, end - from};
    return true;
}

/* Whole pixels. In the older coding, 1 1 1 n repeats the last one n times, and each such mark in a
 * row counts 256 times as much as the one before. */
static bool expand_pixels(calo_bytes *in, int width, uint8_t *to)
{
    const size_t pitch = calo_rgbe_pitch(width);
    for (int x = 0, shift = 0; x < width; *in = calo_bytes_after(*in, 4)) {
        if (in->size < 4)
            return false;
        bool repeats = x > 0 && memcmp(in->data, "\1\1\1", 3) == 0;
        int64_t count = repeats ? (int64_t)in->data[3] << shift : 1;
        if (count > width - x || shift > 24)
            return false;
        for (int c = 0; c < 4 && to; c++)
            if (repeats)
                memset(to + c * pitch + x, to[c * pitch + x - 1], count);
            else
                to[c * pitch + x] = in->data[c];
        x += (int)count;
        shift = repeats ? shift + 8 : 0;
    }
    return true;
}

static bool expand_scanline(calo_bytes *in, int width, uint8_t *to)
{
    const uint8_t *mark = in->data;
    if (!may_be_coded(width) || in->size < 4 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128)
        return expand_pixels(in, width, to);
    *in = calo_bytes_after(*in, 4);
    bool sound = calo_get_be16(mark + 2) == (uint32_t)width;
    for (int c = 0; c < 4 && sound; c++)
        sound = expand_component(in, width, to ? to + c * calo_rgbe_pitch(width) : NULL);
    return sound;
}

typedef struct decoding {
    const calo_image *image;
    const calo_bytes *scanlines; /* the rest of the file from the start of each */
    calo_matrix matrix;
} decoding;

static void decode_rows(calo_tile *tile, const void *data)
{
    const decoding *job = data;
    uint8_t *scanline = calo_tile_alloc(tile, 4, calo_rgbe_pitch(job->image->width));
    for (int y = tile->area.y; y < tile->area.y + tile->area.height; y++) {
        calo_bytes in = job->scanlines[y];
        expand_scanline(&in, job->image->width, scanline);
        CALO_DISPATCH(calo_rgbe_to_row)(scanline, &job->matrix, job->image, y);
    }
}

/* One quick pass finds and checks the scanlines, so that all threads can then expand them. */
static calo_status read_raster(calo_context *ctx, calo_source *source, const header *head,
                               calo_image *image)
{
    calo_bytes in;
    CALO_TRY(calo_source_expect(ctx, source, 4 * (uint64_t)image->height));
    CALO_TRY(calo_source_rest(ctx, source, &in));
    CALO_SCOPED calo_bytes *scanlines = calo_alloc(ctx, image->height, sizeof *scanlines);
    if (!scanlines)
        return CALO_SYSTEM_FAILURE;
    for (int y = 0; y < image->height; y++) {
        scanlines[y] = in;
        if (!expand_scanline(&in, image->width, NULL))
            return calo_fail(ctx, CALO_BAD_INPUT,
                             "the Radiance file is damaged or cut short at scanline %d", y + 1);
    }
    CALO_TRY(calo_image_allocate(ctx, image));
    decoding job = {image, scanlines, decoding_matrix(head)};
    return calo_tiles(ctx, &(calo_job){image->width, image->height, decode_rows, &job,
                                       .tile_width = image->width});
}

calo_status calo_hdr_decode(calo_context *ctx, calo_source *source,
                            const calo_load_options *options, calo_decoded *decoded)
{
    header head = {calo_space_named(CALO_LINEAR_SRGB), .gain = {1, 1, 1}};
    char line[LINE_SIZE];
    do {
        CALO_TRY(calo_source_line(ctx, source, line, sizeof line));
        CALO_TRY(parse_line(ctx, line, &head));
    } while (line[0]);
    CALO_TRY(calo_source_line(ctx, source, line, sizeof line));
    double count[2];
    decoded->orientation = parse_size(calo_span_of(line), count);
    if (!decoded->orientation)
        return calo_fail(ctx, CALO_BAD_INPUT, "damaged Radiance file: no size follows the header");
    CALO_TRY(calo_image_describe(ctx, (int64_t)count[1], (int64_t)count[0], 3, CALO_F32,
                                 &decoded->image));
    if (head.xyz)
        head.space = calo_space_named(CALO_LINEAR_SRGB);
    calo_image_set_space(decoded->image, &head.space);
    return options->header_only ? CALO_OK : read_raster(ctx, source, &head, decoded->image);
}

/* Consumes a line as calo_source_line does. False if it does not end. */
static bool cut_line(calo_bytes *in, calo_span *line)
{
    const uint8_t *end = memchr(in->data, '\n', in->size);
    if (!end)
        return false;
    const size_t length = (size_t)(end - in->data);
    const size_t kept = length - (length > 0 && end[-1] == '\r');
    *line = (calo_span){(const char *)in->data, kept < LINE_SIZE ? (int)kept : LINE_SIZE - 1};
    *in = calo_bytes_after(*in, length + 1);
    return true;
}

size_t calo_hdr_length(calo_bytes bytes)
{
    calo_bytes in = bytes;
    calo_span line;
    while (cut_line(&in, &line) && line.length > 0) {
    }
    double count[2];
    if (!cut_line(&in, &line) || !parse_size(line, count) || count[1] < 1 || count[1] > INT_MAX)
        return SIZE_MAX;
    for (int64_t y = 0; y < (int64_t)count[0]; y++)
        if (!expand_scanline(&in, (int)count[1], NULL))
            return SIZE_MAX;
    return bytes.size - in.size;
}

/* Writing. Each function gives the end of what it has put at `to`. */

static uint8_t *put_literals(const uint8_t *from, int count, uint8_t *to)
{
    for (int done = 0; done < count; done += RUN_MARK) {
        int size = calo_mini(RUN_MARK, count - done);
        *to = (uint8_t)size;
        to = mempcpy(to + 1, from + done, size);
    }
    return to;
}

/* Runs are looked for four bytes at a time. That finds each of seven or more, and the shorter ones
 * that it misses would save little. */
static uint8_t *put_component(const uint8_t *from, int width, uint8_t *to)
{
    int written = 0;
    for (int x = 0; x + 4 <= width;) {
        uint32_t four;
        memcpy(&four, from + x, 4);
        if (four != (four << 8 | four >> 24)) {
            x += 4;
            continue;
        }
        int start = x, end = x + 4;
        while (start > written && from[start - 1] == from[x])
            start--;
        while (end < width && end - start < RUN_MARK - 1 && from[end] == from[x])
            end++;
        to = put_literals(from + written, start - written, to);
        *to++ = (uint8_t)(RUN_MARK + end - start);
        *to++ = from[x];
        x = written = end;
    }
    return put_literals(from + written, width - written, to);
}

static uint8_t *put_scanline(const uint8_t *scanline, int width, uint8_t *to)
{
    const size_t pitch = calo_rgbe_pitch(width);
    if (!may_be_coded(width)) {
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 4; c++)
                *to++ = scanline[c * pitch + x];
        return to;
    }
    calo_put_be32(to, 0x02020000 | width);
    to += 4;
    for (int c = 0; c < 4; c++)
        to = put_component(scanline + c * pitch, width, to);
    return to;
}

static int rows_in_piece(const calo_image *image)
{
    return calo_pieces(PIECE_PIXELS, image->width);
}

static calo_status encode_piece(calo_context *ctx, int index, const void *data,
                                const calo_blob **piece)
{
    const calo_image *image = data;
    const int top = index * rows_in_piece(image);
    const int rows = calo_mini(rows_in_piece(image), image->height - top);
    const size_t longest = 4 * (size_t)(image->width + image->width / RUN_MARK + 2);
    CALO_SCOPED uint8_t *scanline = calo_alloc(ctx, 4, calo_rgbe_pitch(image->width));
    if (!scanline)
        return CALO_SYSTEM_FAILURE;
    calo_blob *blob;
    uint8_t *to;
    CALO_TRY(calo_blob_reserve(ctx, rows * longest, &blob, &to));
    for (int y = top; y < top + rows; y++) {
        CALO_DISPATCH(calo_rgbe_from_row)(image, y, scanline);
        to = put_scanline(scanline, image->width, to);
    }
    blob->size = to - blob->data;
    *piece = blob;
    return CALO_OK;
}

calo_status calo_hdr_encode(calo_context *ctx, const calo_image *image,
                            const calo_encoding_options *options, calo_sink *sink)
{
    (void)options;
    const calo_space srgb = calo_space_named(CALO_SRGB);
    CALO_TRY(calo_sink_print(ctx, sink, "#?RADIANCE\n"));
    if (!calo_same_primaries(&image->space, &srgb)) {
        calo_chromaticities xy = calo_space_chromaticities(&image->space);
        CALO_TRY(calo_sink_print(ctx, sink, "PRIMARIES= %.5f %.5f %.5f %.5f %.5f %.5f %.5f %.5f\n",
                                 xy.red[0], xy.red[1], xy.green[0], xy.green[1], xy.blue[0],
                                 xy.blue[1], xy.white[0], xy.white[1]));
    }
    CALO_TRY(calo_sink_print(ctx, sink, "FORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", image->height,
                             image->width));
    return calo_write_pieces(ctx, sink, calo_pieces(image->height, rows_in_piece(image)),
                             encode_piece, image);
}
