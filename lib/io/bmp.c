/* A file header, an information header that has grown by versions, a palette or masks, and rows
 * padded to four bytes, from the bottom up unless the height is negative. All is little-endian. */
#include "io/bmp.h"

#include <math.h>
#include <stdlib.h>

#include "core/tiles.h"
#include "io/bytes.h"

/* Offsets in the file. */
enum {
    FILE_SIZE_AT = 2,
    RASTER_OFFSET_AT = 10,
    INFO_AT = 14,
    WIDTH_AT = 18,
    HEIGHT_AT = 22,
    BITS_AT = 28,
    COMPRESSION_AT = 30,
    RASTER_SIZE_AT = 34,
    PIXELS_PER_METRE_AT = 38,
    PALETTE_SIZE_AT = 46,
    MASKS_AT = 54,
    SPACE_TYPE_AT = 70,
    PROFILE_OFFSET_AT = 126, /* from INFO_AT */
    PROFILE_SIZE_AT = 130,
    OS2_HEIGHT_AT = 20,
    OS2_BITS_AT = 24,
};

/* Sizes of the information header. */
enum {
    OS2_INFO = 12,
    OS2_LONG_INFO = 64,
    ALPHA_INFO = 56,
    V5_INFO = 124
};

enum {
    PLAIN,
    RLE8,
    RLE4,
    MASKS,
    JPEG,
    PNG,
    MASKS_WITH_ALPHA
};

typedef struct field {
    int shift;
    uint32_t largest; /* 0 if the field is missing */
} field;

typedef struct bitmap {
    int64_t width, height;
    bool top_down;
    uint32_t info_size, bits, compression;
    uint8_t palette[256][3];
    field fields[4];
    calo_bytes raster;
    size_t pitch;
    const calo_image *image;
} bitmap;

/* What lies beyond the bytes is zero, which is the default of a field that a header lacks. */
static uint32_t number_at(calo_bytes bytes, size_t offset, int size)
{
    uint32_t value = 0;
    for (int i = 0; i < size && offset + i < bytes.size; i++)
        value |= (uint32_t)bytes.data[offset + i] << 8 * i;
    return value;
}

static calo_status damaged(calo_context *ctx, const char *what)
{
    return calo_fail(ctx, CALO_BAD_INPUT, "damaged BMP file: %s", what);
}

static calo_status check_form(calo_context *ctx, const bitmap *bmp)
{
    uint32_t bits = bmp->bits, compression = bmp->compression;
    bool masked = (compression == MASKS || compression == MASKS_WITH_ALPHA) &&
                  bmp->info_size != OS2_LONG_INFO; /* where the same numbers mean other things */
    bool plain_bits = bits == 24 || (bits > 0 && bits <= 32 && 32 % bits == 0);
    if ((compression == PLAIN && plain_bits) || (masked && (bits == 16 || bits == 32)) ||
        (compression == RLE8 && bits == 8) || (compression == RLE4 && bits == 4))
        return CALO_OK;
    return calo_fail(ctx, CALO_BAD_INPUT,
                     "a BMP of %u bits with compression %u cannot be read; export it as PNG", bits,
                     compression);
}

static void read_layout(calo_bytes file, bitmap *bmp)
{
    calo_bytes info = calo_bytes_before(file, INFO_AT + (size_t)bmp->info_size);
    if (bmp->info_size == OS2_INFO) {
        bmp->width = number_at(info, WIDTH_AT, 2);
        bmp->height = number_at(info, OS2_HEIGHT_AT, 2);
    } else {
        bmp->width = (int32_t)number_at(info, WIDTH_AT, 4);
        bmp->height = (int32_t)number_at(info, HEIGHT_AT, 4);
    }
    bmp->top_down = bmp->height < 0;
    bmp->height = llabs(bmp->height);
    bmp->bits = number_at(info, bmp->info_size == OS2_INFO ? OS2_BITS_AT : BITS_AT, 2);
    bmp->compression = number_at(info, COMPRESSION_AT, 4);
    bmp->pitch = ((size_t)llabs(bmp->width) * bmp->bits + 31) / 32 * 4;
}

static calo_status read_info(calo_context *ctx, calo_bytes file, bitmap *bmp)
{
    bmp->info_size = number_at(file, INFO_AT, 4);
    if (bmp->info_size < OS2_INFO || INFO_AT + (size_t)bmp->info_size > file.size)
        return damaged(ctx, "its header is cut short");
    read_layout(file, bmp);
    size_t offset = number_at(file, RASTER_OFFSET_AT, 4);
    if (offset < INFO_AT + (size_t)bmp->info_size)
        return damaged(ctx, "its pixels start inside its header");
    bmp->raster = calo_bytes_after(file, offset);
    return check_form(ctx, bmp);
}

/* Gives the number of channels needed. Entries that the file lacks are black. */
static int read_palette(calo_bytes file, bitmap *bmp)
{
    calo_bytes head = calo_bytes_before(file, file.size - bmp->raster.size);
    size_t entry = INFO_AT + (size_t)bmp->info_size;
    bool grey = true;
    for (int i = 0; i < 1 << bmp->bits; i++, entry += bmp->info_size == OS2_INFO ? 3 : 4) {
        uint8_t *rgb = bmp->palette[i];
        for (int c = 0; c < 3; c++)
            rgb[c] = (uint8_t)number_at(head, entry + 2 - c, 1);
        grey &= rgb[0] == rgb[1] && rgb[1] == rgb[2];
    }
    return grey ? 1 : 3;
}

/* Gives the number of channels needed. Without a mask for it, a fourth byte is padding. */
static int read_fields(calo_bytes file, bitmap *bmp)
{
    static const uint32_t usual[2][4] = {{0x7c00, 0x3e0, 0x1f}, {0xff0000, 0xff00, 0xff}};
    bool alpha = bmp->compression == MASKS_WITH_ALPHA || bmp->info_size >= ALPHA_INFO;
    for (int c = 0; c < (alpha ? 4 : 3); c++) {
        uint32_t mask = bmp->compression == PLAIN
                            ? usual[bmp->bits > 16][c]
                            : number_at(file, MASKS_AT + 4 * c, bmp->bits / 8);
        if (mask)
            bmp->fields[c] = (field){__builtin_ctz(mask), mask >> __builtin_ctz(mask)};
    }
    return bmp->fields[3].largest ? 4 : 3;
}

static calo_status describe(calo_context *ctx, calo_bytes file, bitmap *bmp, calo_image **image)
{
    int channels = bmp->bits <= 8 ? read_palette(file, bmp) : read_fields(file, bmp);
    bool deep = false;
    for (int c = 0; c < 4; c++)
        deep |= bmp->fields[c].largest > UINT8_MAX;
    CALO_TRY(calo_image_describe(ctx, bmp->width, bmp->height, channels, deep ? CALO_U16 : CALO_U8,
                                 image));
    calo_bytes info = calo_bytes_before(file, INFO_AT + (size_t)bmp->info_size);
    for (int i = 0; i < 2; i++)
        (*image)->meta.dpi[i] = round(number_at(info, PIXELS_PER_METRE_AT + 4 * i, 4) * 0.0254);
    if (bmp->info_size < V5_INFO || memcmp(file.data + SPACE_TYPE_AT, "DEBM", 4) != 0)
        return CALO_OK;
    calo_bytes rest =
        calo_bytes_after(file, INFO_AT + (size_t)number_at(info, PROFILE_OFFSET_AT, 4));
    return calo_attach_profile(ctx, *image,
                               calo_bytes_before(rest, number_at(info, PROFILE_SIZE_AT, 4)));
}

/* Index `i` among those of `bits` each, packed from the high end of each byte. */
static uint8_t index_at(const uint8_t *packed, size_t i, uint32_t bits)
{
    return packed[i * bits / 8] >> (8 - bits - i * bits % 8) & ((1 << bits) - 1);
}

/* Expands runs into a byte for each pixel; with `indices` NULL it only checks. A pair is a count
 * and what to repeat, or a zero and an escape. What falls outside the picture is dropped. */
static bool expand_runs(const bitmap *bmp, uint8_t *indices)
{
    enum {
        END_OF_ROW,
        END_OF_PICTURE,
        MOVE
    };
    calo_bytes in = bmp->raster;
    int64_t x = 0, y = 0;
    while (y < bmp->height && in.size >= 2) {
        const uint8_t *pair = in.data;
        bool repeats = pair[0] > 0, copies = !repeats && pair[1] > MOVE;
        int count = repeats ? pair[0] : copies ? pair[1] : 0;
        size_t size = copies                        ? 2 + (count * bmp->bits + 15) / 16 * 2
                      : !repeats && pair[1] == MOVE ? 4
                                                    : 2;
        if (size > in.size)
            return false;
        for (int i = 0; i < count && x + i < bmp->width && indices; i++)
            indices[y * bmp->width + x + i] =
                copies ? index_at(pair + 2, i, bmp->bits)
                       : index_at(pair + 1, i % (8 / bmp->bits), bmp->bits);
        if (count == 0 && pair[1] == END_OF_PICTURE)
            return true;
        x = count ? x + count : pair[1] == MOVE ? x + pair[2] : 0;
        y += count ? 0 : pair[1] == MOVE ? pair[3] : 1;
        in = calo_bytes_after(in, size);
    }
    return y >= bmp->height || (y == bmp->height - 1 && x >= bmp->width);
}

static void decode_indexed_row(const bitmap *bmp, const uint8_t *from, uint8_t *to)
{
    const int channels = bmp->image->channels;
    for (int x = 0; x < bmp->width; x++, to += channels) {
        const uint8_t *rgb = bmp->palette[index_at(from, x, bmp->bits)];
        for (int c = 0; c < channels; c++)
            to[c] = rgb[c];
    }
}

static void decode_field(const bitmap *bmp, int channel, const uint8_t *from, void *to)
{
    const field f = bmp->fields[channel];
    const size_t width = bmp->width, step = bmp->bits / 8, channels = bmp->image->channels;
    const bool deep = bmp->image->type == CALO_U16;
    if (!deep && f.largest == UINT8_MAX && f.shift % 8 == 0) { /* a whole byte, as most are */
        for (size_t x = 0; x < width; x++)
            ((uint8_t *)to)[x * channels + channel] = from[x * step + f.shift / 8];
        return;
    }
    const double scale = f.largest ? (double)(deep ? UINT16_MAX : UINT8_MAX) / f.largest : 0;
    for (size_t x = 0; x < width; x++) {
        uint32_t pixel = number_at((calo_bytes){from + x * step, step}, 0, 4);
        double value = (pixel >> f.shift & f.largest) * scale + 0.5;
        if (deep)
            ((uint16_t *)to)[x * channels + channel] = (uint16_t)value;
        else
            ((uint8_t *)to)[x * channels + channel] = (uint8_t)value;
    }
}

static void decode_rows(calo_tile *tile, const void *data)
{
    const bitmap *bmp = data;
    for (int y = tile->area.y; y < tile->area.y + tile->area.height; y++) {
        const uint8_t *from =
            bmp->raster.data + (bmp->top_down ? y : bmp->height - 1 - y) * bmp->pitch;
        if (bmp->bits <= 8)
            decode_indexed_row(bmp, from, calo_image_row(bmp->image, y));
        else
            for (int c = 0; c < bmp->image->channels; c++)
                decode_field(bmp, c, from, calo_image_row(bmp->image, y));
    }
}

static calo_status decode_raster(calo_context *ctx, bitmap *bmp, calo_image *image)
{
    CALO_SCOPED uint8_t *indices = NULL;
    bool coded = bmp->compression == RLE8 || bmp->compression == RLE4;
    size_t unpadded = (bmp->width * bmp->bits + 7) / 8; /* as the last row may be */
    if (coded ? !expand_runs(bmp, NULL)
              : bmp->raster.size < (bmp->height - 1) * bmp->pitch + unpadded)
        return damaged(ctx, "its pixels are cut short");
    if (coded) {
        indices = calo_alloc_zeroed(ctx, image->height, image->width);
        if (!indices)
            return CALO_SYSTEM_FAILURE;
        expand_runs(bmp, indices);
        bmp->raster = (calo_bytes){indices, (size_t)image->height * image->width};
        bmp->pitch = image->width;
        bmp->bits = 8;
    }
    CALO_TRY(calo_image_allocate(ctx, image));
    bmp->image = image;
    return calo_tiles(ctx, &(calo_job){image->width, image->height, decode_rows, bmp,
                                       .tile_width = image->width});
}

calo_status calo_bmp_decode(calo_context *ctx, calo_source *source,
                            const calo_load_options *options, calo_decoded *decoded)
{
    calo_bytes file;
    bitmap bmp = {0};
    CALO_TRY(calo_source_rest(ctx, source, &file));
    CALO_TRY(read_info(ctx, file, &bmp));
    CALO_TRY(describe(ctx, file, &bmp, &decoded->image));
    return options->header_only ? CALO_OK : decode_raster(ctx, &bmp, decoded->image);
}

/* Some writers leave the file's size at 0, or count only the headers. */
size_t calo_bmp_length(calo_bytes bytes)
{
    bitmap bmp = {.info_size = number_at(bytes, INFO_AT, 4)};
    read_layout(bytes, &bmp);
    const bool is_coded = bmp.compression == RLE8 || bmp.compression == RLE4;
    const double raster =
        is_coded ? number_at(bytes, RASTER_SIZE_AT, 4) : (double)bmp.pitch * (double)bmp.height;
    const double end =
        fmax(number_at(bytes, FILE_SIZE_AT, 4), number_at(bytes, RASTER_OFFSET_AT, 4) + raster);
    return end > (double)bytes.size ? SIZE_MAX : (size_t)end;
}
