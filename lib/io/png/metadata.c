/* The ancillary chunks of the PNG specification, section 11.3. They are read here, not by libpng,
 * which reaches those after the pixels only by decoding them, and discards some sound profiles.
 *
 * PNG has no chunk for IPTC, and long had none for EXIF. By ImageMagick's convention they travel as
 * a "raw profile": a text of a name, a size and hexadecimal digits. */
#include "io/png/metadata.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#include "core/space.h"
#include "io/bytes.h"
#include "io/codec.h"
#include "io/metadata/exif.h"
#include "io/metadata/notes.h"
#include "io/metadata/photoshop.h"
#include "io/png/chunks.h"

enum {
    MAX_INFLATED = 64 << 20,
    FIXED_ONE = 100000, /* the unit of gAMA and cHRM */
    PER_METRE = 1,      /* a unit of pHYs */
    DIGITS_PER_LINE = 72,
};

static const double metres_per_inch = 0.0254;

#define XMP_KEYWORD "XML:com.adobe.xmp"
#define RAW_KEYWORD "Raw profile type "

/* Reading. */

/* Cuts `bytes` after its first `end`, or empties it. */
static void cut_through(calo_bytes *bytes, int end)
{
    const uint8_t *found = memchr(bytes->data, end, bytes->size);
    *bytes = calo_bytes_after(*bytes, found ? (size_t)(found + 1 - bytes->data) : bytes->size);
}

static bool is_sound(calo_context *ctx, calo_png_chunk chunk)
{
    bool sound = calo_png_chunk_sound(chunk);
    if (!sound)
        calo_report(ctx, CALO_NOTICE, "a damaged %.4s chunk was ignored", chunk.type);
    return sound;
}

/* The body of the first chunk of a type. Empty if there is none. */
static calo_bytes find_chunk(calo_context *ctx, calo_bytes chunks, const char *type)
{
    for (calo_png_chunk chunk; calo_png_next_chunk(&chunks, &chunk);)
        if (calo_png_chunk_is(chunk, type))
            return is_sound(ctx, chunk) ? chunk.body : (calo_bytes){0};
    return (calo_bytes){0};
}

/* Leaves *blob alone if the bytes are damaged or grow too large. */
static calo_status inflate_blob(calo_context *ctx, calo_bytes packed, const calo_blob **blob)
{
    CALO_SCOPED calo_sink *sink = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &sink));
    z_stream stream = {.next_in = packed.data, .avail_in = packed.size};
    calo_status status = CALO_OK;
    int state = inflateInit(&stream);
    while (state == Z_OK && status == CALO_OK && stream.total_out <= MAX_INFLATED) {
        uint8_t buffer[16 << 10];
        stream.next_out = buffer;
        stream.avail_out = sizeof buffer;
        state = inflate(&stream, Z_NO_FLUSH);
        status = calo_sink_write(ctx, sink, buffer, sizeof buffer - stream.avail_out);
    }
    inflateEnd(&stream);
    CALO_TRY(status);
    if (state == Z_MEM_ERROR)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "out of memory");
    if (state == Z_STREAM_END)
        return calo_keep_bytes(ctx, calo_sink_bytes(sink), blob);
    calo_report(ctx, CALO_NOTICE, "metadata that are damaged or over %d MB were ignored",
                MAX_INFLATED >> 20);
    return CALO_OK;
}

/* The first text under a keyword, from any of the three kinds of text chunk. */
static calo_status find_text(calo_context *ctx, calo_bytes chunks, const char *keyword,
                             const calo_blob **text)
{
    for (calo_png_chunk chunk; calo_png_next_chunk(&chunks, &chunk);) {
        bool international = calo_png_chunk_is(chunk, "iTXt");
        bool packed = calo_png_chunk_is(chunk, "zTXt");
        calo_bytes body = chunk.body;
        if (!(international || packed || calo_png_chunk_is(chunk, "tEXt")) ||
            !calo_bytes_cut(&body, keyword, strlen(keyword) + 1))
            continue;
        if (!is_sound(ctx, chunk))
            break;
        body = calo_bytes_after(body, packed); /* the method */
        if (international) {
            packed = body.size > 0 && body.data[0];
            body = calo_bytes_after(body, 2); /* that flag, and the method */
            cut_through(&body, 0);            /* the language */
            cut_through(&body, 0);            /* the keyword in that language */
        }
        return (packed ? inflate_blob : calo_keep_bytes)(ctx, body, text);
    }
    return CALO_OK;
}

static int digit_value(uint8_t digit)
{
    uint8_t letter = digit | 0x20;
    return digit >= '0' && digit <= '9'     ? digit - '0'
           : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                            : -1;
}

/* Does nothing if *blob is set already, so that places can be tried in order of preference. */
static calo_status find_raw_profile(calo_context *ctx, calo_bytes chunks, const char *keyword,
                                    const calo_blob **blob)
{
    CALO_SCOPED const calo_blob *text = NULL;
    if (!*blob)
        CALO_TRY(find_text(ctx, chunks, keyword, &text));
    if (!text)
        return CALO_OK;
    calo_bytes digits = calo_bytes_after(calo_blob_bytes(text), 1);
    cut_through(&digits, '\n'); /* the name */
    cut_through(&digits, '\n'); /* the size */
    CALO_SCOPED uint8_t *bytes = calo_alloc_zeroed(ctx, 1, digits.size / 2 + 1);
    if (!bytes)
        return CALO_SYSTEM_FAILURE;
    size_t count = 0;
    for (size_t i = 0; i < digits.size; i++) {
        int value = digit_value(digits.data[i]);
        if (value >= 0) {
            bytes[count / 2] = (uint8_t)(bytes[count / 2] << 4 | value);
            count++;
        }
    }
    return calo_keep_bytes(ctx, (calo_bytes){bytes, count / 2}, blob);
}

static void read_gamma_and_primaries(calo_context *ctx, calo_bytes chunks, calo_image *image)
{
    calo_space space = image->space;
    calo_bytes chrm = find_chunk(ctx, chunks, "cHRM"), gama = find_chunk(ctx, chunks, "gAMA");
    if (chrm.size == 32 && calo_colours(image) == 3) {
        calo_chromaticities xy;
        double *points[] = {xy.white, xy.red, xy.green, xy.blue};
        for (int i = 0; i < 8; i++)
            points[i / 2][i % 2] = (double)calo_get_be32(chrm.data + 4 * i) / FIXED_ONE;
        calo_space_from_chromaticities(&xy, space.curve, &space);
    }
    /* 1/2.2 is what programs write for sRGB, whose curve gAMA cannot express. */
    double exponent = gama.size == 4 ? (double)calo_get_be32(gama.data) / FIXED_ONE : 0;
    bool means_srgb = fabs(exponent - 1 / 2.2) < 0.005 && calo_space_is(&space, CALO_SRGB);
    if (exponent >= 0.1 && exponent <= 10 && !means_srgb)
        space.curve = calo_curve_gamma((float)(1 / exponent));
    calo_image_set_space(image, &space);
}

/* cICP names primaries and a curve by their codes in ITU-T H.273. Rarer codes count as sRGB's. */
static calo_status read_codes(calo_context *ctx, int primaries, int curve, calo_image *image)
{
    const int rec2020 = 9, p3 = 12;
    calo_space space = calo_space_named(primaries == rec2020 ? CALO_REC2020
                                        : primaries == p3    ? CALO_DISPLAY_P3
                                                             : CALO_SRGB);
    CALO_TRY(calo_coded_curve(ctx, curve, &space.curve));
    calo_image_set_space(image, &space);
    return CALO_OK;
}

/* A profile comes before cICP, as it can be written out again. */
static calo_status read_space(calo_context *ctx, calo_bytes chunks, calo_image *image)
{
    CALO_SCOPED const calo_blob *profile = NULL;
    calo_bytes iccp = find_chunk(ctx, chunks, "iCCP");
    if (iccp.size > 0) {
        cut_through(&iccp, 0); /* the name; then comes the method */
        CALO_TRY(inflate_blob(ctx, calo_bytes_after(iccp, 1), &profile));
    }
    CALO_TRY(find_raw_profile(ctx, chunks, RAW_KEYWORD "icc", &profile));
    if (profile)
        CALO_TRY(calo_attach_profile(ctx, image, calo_blob_bytes(profile)));
    if (image->space.profile)
        return CALO_OK;
    calo_bytes cicp = find_chunk(ctx, chunks, "cICP");
    if (cicp.size == 4)
        return read_codes(ctx, cicp.data[0], cicp.data[1], image);
    if (find_chunk(ctx, chunks, "sRGB").size == 0)
        read_gamma_and_primaries(ctx, chunks, image);
    return CALO_OK;
}

static calo_status read_exif(calo_context *ctx, calo_bytes chunks, calo_metadata *meta)
{
    CALO_SCOPED const calo_blob *found = NULL;
    CALO_TRY(calo_keep_bytes(ctx, find_chunk(ctx, chunks, "eXIf"), &found));
    CALO_TRY(find_raw_profile(ctx, chunks, RAW_KEYWORD "exif", &found));
    CALO_TRY(find_raw_profile(ctx, chunks, RAW_KEYWORD "APP1", &found));
    return calo_exif_blob(ctx, calo_blob_bytes(found), &meta->exif);
}

static calo_status read_iptc(calo_context *ctx, calo_bytes chunks, calo_metadata *meta)
{
    const uint8_t record_marker = 0x1c;
    CALO_SCOPED const calo_blob *found = NULL;
    CALO_TRY(find_raw_profile(ctx, chunks, RAW_KEYWORD "iptc", &found));
    CALO_TRY(find_raw_profile(ctx, chunks, RAW_KEYWORD "8bim", &found));
    calo_bytes iptc = calo_blob_bytes(found);
    if (found && iptc.data[0] != record_marker)
        iptc = calo_photoshop_iptc(iptc);
    return calo_keep_bytes(ctx, iptc, &meta->iptc);
}

static calo_status read_notes(calo_context *ctx, calo_bytes chunks, calo_metadata *meta)
{
    CALO_SCOPED calo_sink *found = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &found));
    for (int i = 0; calo_note_keyword(i); i++) {
        CALO_SCOPED const calo_blob *text = NULL;
        CALO_TRY(find_text(ctx, chunks, calo_note_keyword(i), &text));
        CALO_TRY(
            calo_add_note(ctx, found, (calo_note){calo_note_keyword(i), calo_blob_bytes(text)}));
    }
    return calo_keep_bytes(ctx, calo_sink_bytes(found), &meta->notes);
}

static void read_resolution(calo_bytes phys, calo_metadata *meta)
{
    for (int i = 0; i < 2 && phys.size == 9 && phys.data[8] == PER_METRE; i++) {
        double dpi = calo_get_be32(phys.data + 4 * i) * metres_per_inch;
        meta->dpi[i] = fabs(dpi - round(dpi)) < metres_per_inch ? round(dpi) : dpi;
    }
}

calo_status calo_png_read_metadata(calo_context *ctx, calo_bytes chunks, calo_image *image)
{
    read_resolution(find_chunk(ctx, chunks, "pHYs"), &image->meta);
    CALO_TRY(read_space(ctx, chunks, image));
    CALO_TRY(read_exif(ctx, chunks, &image->meta));
    CALO_TRY(find_text(ctx, chunks, XMP_KEYWORD, &image->meta.xmp));
    CALO_TRY(find_raw_profile(ctx, chunks, RAW_KEYWORD "xmp", &image->meta.xmp));
    CALO_TRY(read_notes(ctx, chunks, &image->meta));
    return read_iptc(ctx, chunks, &image->meta);
}

/* Writing. A prefix is a keyword and then fields that are all zero. */

static calo_status write_deflated(calo_context *ctx, calo_sink *sink, const char *type,
                                  calo_bytes prefix, calo_bytes body)
{
    uLongf size = compressBound(body.size);
    CALO_SCOPED uint8_t *packed = calo_alloc(ctx, 1, size);
    if (!packed)
        return CALO_SYSTEM_FAILURE;
    if (compress(packed, &size, body.data, body.size) != Z_OK)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "out of memory");
    return calo_png_write_chunk(ctx, sink, type, prefix, (calo_bytes){packed, size});
}

/* False for primaries as far out as ProPhoto's, on which libpng discards the profile as well. */
static bool spell_primaries(const calo_space *space, uint8_t chrm[32])
{
    const long least_y = FIXED_ONE / 1000;
    calo_chromaticities xy = calo_space_chromaticities(space);
    const double *points[] = {xy.white, xy.red, xy.green, xy.blue};
    for (int i = 0; i < CALO_COUNT(points); i++) {
        long x = lround(points[i][0] * FIXED_ONE), y = lround(points[i][1] * FIXED_ONE);
        if (x < 0 || y < least_y || x > FIXED_ONE - y)
            return false;
        calo_put_be32(chrm + 8 * i, x);
        calo_put_be32(chrm + 8 * i + 4, y);
    }
    return true;
}

/* Beside a profile of our own making, for readers that know no ICC, if they can say the same. */
static calo_status write_gamma_and_primaries(calo_context *ctx, const calo_image *image,
                                             calo_sink *sink)
{
    const calo_space *space = &image->space;
    uint8_t gama[4], chrm[32];
    if (space->profile || space->curve.table || space->curve.knee > 0 ||
        !spell_primaries(space, chrm))
        return CALO_OK;
    if (calo_colours(image) == 3)
        CALO_TRY(calo_png_write_chunk(ctx, sink, "cHRM", (calo_bytes){0}, CALO_BYTES(chrm)));
    calo_put_be32(gama, lround(FIXED_ONE / (double)space->curve.gamma));
    return calo_png_write_chunk(ctx, sink, "gAMA", (calo_bytes){0}, CALO_BYTES(gama));
}

static calo_status write_iptc(calo_context *ctx, const calo_blob *iptc, calo_sink *sink)
{
    const size_t head_room = 32;
    CALO_SCOPED char *text = calo_alloc(ctx, 1, head_room + 3 * iptc->size);
    if (!text)
        return CALO_SYSTEM_FAILURE;
    size_t size = (size_t)snprintf(text, head_room, "\niptc\n%8zu", iptc->size);
    for (size_t i = 0; i < 2 * iptc->size; i++) {
        if (i % DIGITS_PER_LINE == 0)
            text[size++] = '\n';
        text[size++] = "0123456789abcdef"[iptc->data[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    }
    text[size++] = '\n';
    return write_deflated(ctx, sink, "zTXt", CALO_BYTES(RAW_KEYWORD "iptc\0"),
                          (calo_bytes){(uint8_t *)text, size});
}

static calo_status write_notes(calo_context *ctx, calo_bytes notes, calo_sink *sink)
{
    for (calo_note note; calo_next_note(&notes, &note);) {
        const bool international = calo_note_is_unicode(note);
        char prefix[32] = "";
        const size_t size = snprintf(prefix, sizeof prefix, "%s", note.keyword);
        CALO_TRY(calo_png_write_chunk(
            ctx, sink, international ? "iTXt" : "tEXt",
            (calo_bytes){(uint8_t *)prefix, size + (international ? 5 : 1)}, note.text));
    }
    return CALO_OK;
}

static calo_status write_resolution(calo_context *ctx, const double dpi[2], calo_sink *sink)
{
    uint8_t phys[9] = {[8] = PER_METRE};
    for (int i = 0; i < 2; i++) {
        double density = round(dpi[i] / metres_per_inch);
        if (!(density >= 1 && density <= INT32_MAX))
            return CALO_OK;
        calo_put_be32(phys + 4 * i, (uint32_t)density);
    }
    return calo_png_write_chunk(ctx, sink, "pHYs", (calo_bytes){0}, CALO_BYTES(phys));
}

calo_status calo_png_write_metadata(calo_context *ctx, const calo_image *image,
                                    const calo_blob *profile, calo_sink *sink)
{
    const calo_metadata *meta = &image->meta;
    if (profile) {
        CALO_TRY(write_deflated(ctx, sink, "iCCP", CALO_BYTES("ICC profile\0"),
                                calo_blob_bytes(profile)));
        CALO_TRY(write_gamma_and_primaries(ctx, image, sink));
    }
    if (meta->exif)
        CALO_TRY(
            calo_png_write_chunk(ctx, sink, "eXIf", (calo_bytes){0}, calo_blob_bytes(meta->exif)));
    if (meta->xmp)
        CALO_TRY(calo_png_write_chunk(ctx, sink, "iTXt", CALO_BYTES(XMP_KEYWORD "\0\0\0\0"),
                                      calo_blob_bytes(meta->xmp)));
    if (meta->iptc)
        CALO_TRY(write_iptc(ctx, meta->iptc, sink));
    CALO_TRY(write_notes(ctx, calo_blob_bytes(meta->notes), sink));
    return write_resolution(ctx, meta->dpi, sink);
}
