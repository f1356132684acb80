#include "io/formats.h"

#include <string.h>
#include <strings.h>

#include "io/bmp.h"
#include "io/bytes.h"
#include "io/config.h"
#include "io/dump.h"
#include "io/exr.h"
#include "io/hdr.h"
#include "io/heif.h"
#include "io/jpeg.h"
#include "io/pfs.h"
#include "io/pipe.h"
#include "io/png.h"
#include "io/pnm.h"
#include "io/raw.h"
#include "io/tiff.h"
#include "io/webp.h"

#define INTEGERS CALO_HOLDS_INTEGERS
#define FLOAT CALO_HOLDS_FLOAT
#define GREY CALO_HOLDS_GREY
#define RGB CALO_HOLDS_RGB
#define ANY CALO_HOLDS_ANY_CHANNELS

#define IF_OPENEXR(function) (CALO_HAS_OPENEXR ? (function) : NULL)
#define IF_WEBP(function) (CALO_HAS_WEBP ? (function) : NULL)
#define IF_HEIF(function) (CALO_HAS_HEIF ? (function) : NULL)
#define IF_LIBRAW(function) (CALO_HAS_LIBRAW ? (function) : NULL)

/* clang-format off */
static const calo_format_info formats[CALO_FORMAT_COUNT] = {
    [CALO_FORMAT_PNG] = {"png", {"png"}, calo_png_decode, calo_png_encode,
        INTEGERS, ANY, CALO_TAGS_PROFILE},

    [CALO_FORMAT_JPEG] = {"jpeg", {"jpg", "jpe", "jfif"}, calo_jpeg_decode, calo_jpeg_encode,
        CALO_HOLDS_U8, GREY | RGB, CALO_TAGS_PROFILE, .lossy = true, .gain_map = true},

    [CALO_FORMAT_TIFF] = {"tiff", {"tif"}, calo_tiff_decode, calo_tiff_encode,
        INTEGERS | FLOAT, ANY, CALO_TAGS_PROFILE},

    [CALO_FORMAT_PIPE] = {"pipe", {"tif"}, calo_pipe_decode, calo_pipe_encode,
        INTEGERS | FLOAT, ANY, CALO_TAGS_PROFILE, .chains = true},

    [CALO_FORMAT_PNM] = {"pnm", {"pnm"}, calo_pnm_decode, calo_pnm_encode,
        INTEGERS, GREY | RGB, .chains = true},

    [CALO_FORMAT_PGM] = {"pgm", {"pgm"}, calo_pnm_decode, calo_pnm_encode,
        INTEGERS, GREY, .chains = true},

    [CALO_FORMAT_PPM] = {"ppm", {"ppm"}, calo_pnm_decode, calo_pnm_encode,
        INTEGERS, RGB, .chains = true},

    [CALO_FORMAT_PAM] = {"pam", {"pam"}, calo_pnm_decode, calo_pam_encode,
        INTEGERS, ANY, .chains = true},

    [CALO_FORMAT_PFM] = {"pfm", {"pfm"}, calo_pfm_decode, calo_pfm_encode,
        FLOAT, GREY | RGB, .linear = true, .chains = true},

    [CALO_FORMAT_HDR] = {"hdr", {"hdr", "pic", "rgbe"}, calo_hdr_decode, calo_hdr_encode,
        FLOAT, RGB, CALO_TAGS_PRIMARIES, .linear = true},

    [CALO_FORMAT_PFS] = {"pfs", {"pfs"}, calo_pfs_decode, calo_pfs_encode,
        FLOAT, RGB | CALO_HOLDS_RGBA, .chains = true},

    [CALO_FORMAT_BMP] = {"bmp", {"bmp", "dib"}, calo_bmp_decode},

    [CALO_FORMAT_DUMP] = {"dump", {"dump"}, calo_dump_decode},

    [CALO_FORMAT_EXR] = {"exr", {"exr"}, IF_OPENEXR(calo_exr_decode), IF_OPENEXR(calo_exr_encode),
        FLOAT, ANY, CALO_TAGS_PRIMARIES, .linear = true},

    [CALO_FORMAT_WEBP] = {"webp", {"webp"}, IF_WEBP(calo_webp_decode), IF_WEBP(calo_webp_encode),
        CALO_HOLDS_U8, RGB | CALO_HOLDS_RGBA, CALO_TAGS_PROFILE, .lossy = true},

    [CALO_FORMAT_HEIC] = {"heic", {"heic", "heif", "hif"}, IF_HEIF(calo_heif_decode)},

    [CALO_FORMAT_AVIF] = {"avif", {"avif"}, IF_HEIF(calo_heif_decode)},

    [CALO_FORMAT_RAW] = {"raw", {"dng"}, IF_LIBRAW(calo_raw_decode)},
};
/* clang-format on */

const calo_format_info *calo_format_info_of(calo_format format)
{
    return &formats[(unsigned)format < CALO_FORMAT_COUNT ? format : CALO_FORMAT_UNKNOWN];
}

calo_format calo_format_named(const char *name)
{
    for (calo_format format = 1; name && format < CALO_FORMAT_COUNT; format++) {
        const calo_format_info *info = &formats[format];
        if (strcasecmp(name, info->name) == 0)
            return format;
        for (const char *const *extension = info->extensions; *extension; extension++)
            if (strcasecmp(name, *extension) == 0)
                return format;
    }
    return CALO_FORMAT_UNKNOWN;
}

calo_format calo_format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? calo_format_named(dot + 1) : CALO_FORMAT_UNKNOWN;
}

const char *calo_format_name(calo_format format)
{
    const char *name = calo_format_info_of(format)->name;
    return name ? name : "unknown";
}

const char *calo_format_extension(calo_format format)
{
    const char *extension = calo_format_info_of(format)->extensions[0];
    return extension ? extension : "";
}

bool calo_format_writable(calo_format format)
{
    return calo_format_info_of(format)->encode != NULL;
}

/* Recognising by content. */

typedef struct signature {
    const char *bytes; /* "?" stands for any byte */
    size_t size;
    calo_format format;
    const char *stranger; /* what the file is, where that is no format of ours */
} signature;

#define STARTS(bytes) bytes, sizeof(bytes) - 1

/* Short signatures of formats that chain come first: waiting for more bytes than a tiny frame has
 * would stall a stream. */
static const signature signatures[] = {
    {STARTS("P1"), CALO_FORMAT_PNM},
    {STARTS("P2"), CALO_FORMAT_PGM},
    {STARTS("P3"), CALO_FORMAT_PPM},
    {STARTS("P4"), CALO_FORMAT_PNM},
    {STARTS("P5"), CALO_FORMAT_PGM},
    {STARTS("P6"), CALO_FORMAT_PPM},
    {STARTS("P7"), CALO_FORMAT_PAM},
    {STARTS("PFS1"), CALO_FORMAT_PFS},
    {STARTS("PF"), CALO_FORMAT_PFM},
    {STARTS("Pf"), CALO_FORMAT_PFM},
    {STARTS("\x89PNG"), CALO_FORMAT_PNG},
    {STARTS("\xff\xd8\xff"), CALO_FORMAT_JPEG},
    {STARTS("II*\0????CR\2"), CALO_FORMAT_RAW}, /* Canon CR2 */
    {STARTS("II*\0????IIII"), CALO_FORMAT_RAW}, /* Phase One */
    {STARTS("II*\0"), CALO_FORMAT_TIFF},
    {STARTS("MM\0*"), CALO_FORMAT_TIFF},
    {STARTS("II+\0"), CALO_FORMAT_TIFF},
    {STARTS("MM\0+"), CALO_FORMAT_TIFF},
    {STARTS("v/1\x01"), CALO_FORMAT_EXR},
    {STARTS("#?RADIANCE"), CALO_FORMAT_HDR},
    {STARTS("#?RGBE"), CALO_FORMAT_HDR},
    {STARTS("#?AUTOPANO"), CALO_FORMAT_HDR},
    {STARTS("RIFF????WEBP"), CALO_FORMAT_WEBP},
    {STARTS("BM?????????????\0\0\0"), CALO_FORMAT_BMP},
    {STARTS("????ftypavi"), CALO_FORMAT_AVIF},
    {STARTS("????ftypmif1????avif"), CALO_FORMAT_AVIF},
    {STARTS("????ftypmif1????mif1avif"), CALO_FORMAT_AVIF},
    {STARTS("????ftyphe"), CALO_FORMAT_HEIC},
    {STARTS("????ftypm?f1"), CALO_FORMAT_HEIC},
    {STARTS("????ftypcrx"), CALO_FORMAT_RAW},    /* Canon CR3 */
    {STARTS("??????HEAPCCDR"), CALO_FORMAT_RAW}, /* Canon CRW */
    {STARTS("FUJIFILM"), CALO_FORMAT_RAW},
    {STARTS("IIRO"), CALO_FORMAT_RAW}, /* Olympus, in three forms */
    {STARTS("IIRS"), CALO_FORMAT_RAW},
    {STARTS("MMOR"), CALO_FORMAT_RAW},
    {STARTS("IIU\0"), CALO_FORMAT_RAW}, /* Panasonic */
    {STARTS("\0MRM"), CALO_FORMAT_RAW}, /* Minolta */
    {STARTS("FOVb"), CALO_FORMAT_RAW},  /* Sigma */
    {STARTS("????ftyp"), .stranger = "a video"},
    {STARTS("GIF8"), .stranger = "a GIF picture"},
    {STARTS("\xff\x0a"), .stranger = "a JPEG XL picture"},
    {STARTS("\0\0\0\x0cJXL "), .stranger = "a JPEG XL picture"},
    {STARTS("\0\0\0\x0cjP  "), .stranger = "a JPEG 2000 picture"},
    {STARTS("\xff\x4f\xff\x51"), .stranger = "a JPEG 2000 picture"},
    {STARTS("II\xbc\x01"), .stranger = "a JPEG XR picture"},
    {STARTS("8BPS"), .stranger = "a Photoshop document"},
    {STARTS("gimp xcf"), .stranger = "a GIMP document"},
    {STARTS("qoif"), .stranger = "a QOI picture"},
    {STARTS("SIMPLE  ="), .stranger = "a FITS file"},
    {STARTS("%PDF"), .stranger = "a PDF document"},
    {STARTS("<svg"), .stranger = "an SVG drawing"},
};

static bool matches(const signature *wanted, calo_bytes start)
{
    for (size_t i = 0; i < start.size; i++)
        if (wanted->bytes[i] != '?' && (uint8_t)wanted->bytes[i] != start.data[i])
            return false;
    return start.size == wanted->size;
}

calo_format calo_format_of_start(calo_bytes bytes)
{
    for (int i = 0; i < CALO_COUNT(signatures); i++)
        if (matches(&signatures[i], calo_bytes_before(bytes, signatures[i].size)))
            return signatures[i].format;
    return CALO_FORMAT_UNKNOWN;
}

static calo_status check_readable(calo_context *ctx, calo_format format, const char *stranger)
{
    if (stranger)
        return calo_fail(ctx, CALO_BAD_INPUT, "%s cannot be read; export it as TIFF or PNG first",
                         stranger);
    if (!formats[format].decode)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "this build cannot read %s; install that library and build again",
                         formats[format].name);
    return CALO_OK;
}

static calo_status tell_pipe_from_tiff(calo_context *ctx, calo_source *source, calo_format *format)
{
    calo_bytes start;
    CALO_TRY(calo_source_peek(ctx, source, CALO_PIPE_SIGNATURE, &start));
    *format = calo_pipe_recognise(start) ? CALO_FORMAT_PIPE : CALO_FORMAT_TIFF;
    return CALO_OK;
}

calo_status calo_format_glance(calo_context *ctx, calo_source *source, calo_format *format)
{
    calo_bytes start;
    for (int i = 0; i < CALO_COUNT(signatures); i++) {
        CALO_TRY(calo_source_peek(ctx, source, signatures[i].size, &start));
        if (matches(&signatures[i], start)) {
            *format = signatures[i].format;
            if (*format == CALO_FORMAT_TIFF)
                CALO_TRY(tell_pipe_from_tiff(ctx, source, format));
            return check_readable(ctx, *format, signatures[i].stranger);
        }
    }
    return calo_fail(ctx, CALO_BAD_INPUT, "%s",
                     start.size == 0 ? "is empty; check the step that made it"
                                     : "is not a picture in any known format");
}

calo_status calo_format_sniff(calo_context *ctx, calo_source *source, calo_format *format)
{
    CALO_TRY(calo_format_glance(ctx, source, format));
    if (*format != CALO_FORMAT_TIFF)
        return CALO_OK;
    /* Both a plain TIFF and a raw file are read whole in any case, into this same buffer. */
    calo_bytes file;
    CALO_TRY(calo_source_peek(ctx, source, SIZE_MAX, &file));
    *format = calo_tiff_is_raw(file) ? CALO_FORMAT_RAW : CALO_FORMAT_TIFF;
    return check_readable(ctx, *format, NULL);
}
